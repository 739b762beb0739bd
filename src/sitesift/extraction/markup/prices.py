"""Reading a price: the sum that is payable, never one that is struck out."""

import re
from collections.abc import Sequence

from sitesift.extraction.markup.parts import UNSEEN, Item, elements_of, has_words, parts_of, text_of
from sitesift.extraction.markup.shapes import MONEY, amount_of, shape_of
from sitesift.page.parse import Element

STRUCK_TAGS = ("del", "s", "strike")
OLD = re.compile(
    r"(?<![a-z])(?:old|was|before|previous|orig(?:inal)?|compare|strike|struck|crossed|line-?through|rrp|msrp|uvp)"
    r"|list[-_ ]?price|price[-_ ]{0,2}list",
    re.IGNORECASE,
)
REGULAR = re.compile(r"regular|standard|normal", re.IGNORECASE)  # old only beside a lower price
PAYABLE = re.compile(
    r"(?<![a-z])(?:sale|special|now|new|current|final|discounted|reduced|offer|promo|deal|our|actual)",
    re.IGNORECASE,
)
OTHER_SUM = re.compile(r"sav(?:e|ing)|ship|deliver|unit|deposit|tax|vat|fee|month|instal", re.IGNORECASE)
# Below this share of a price, a sum beside it is a fee or a saving rather than its replacement.
DEEPEST_CUT = 0.1
_ELEMENTS_READ = 60
_RANGE = re.compile(r"\$ ?[-–—~] ?\$")


def is_struck(element: Element) -> bool:
    if element.tag in STRUCK_TAGS or "line-through" in (element.attr("style") or ""):
        return True
    names = (element.attr("class") or "").split()
    return any(OLD.search(name) and not name.startswith(("with", "has", "no-")) for name in names)


def price_text(item: Item) -> str:
    """The item's text; but where it shows both an old and a new price, the new one."""
    if isinstance(item, Element) and item.select_one("*") is None:
        return " ".join(item.text.split())
    text = text_of(item)
    if len(MONEY.findall(text)) > 1:
        kept = " ".join(_unstruck(item).split())
        if (found := MONEY.search(kept)) and kept != text:
            return kept if shape_of(kept) == "price" else found[0]
    cents = next(
        (e for top in elements_of(item) for e in top.select("sup,[class*=cents],[class*=fraction]")), None
    )
    if cents is not None and re.fullmatch(r"\d\d", figures := cents.text.strip()):
        return re.sub(rf"(?<=\d)\s?{figures}(?!.*\d)", f".{figures}", text, count=1)
    return text


def _unstruck(item: Item) -> str:
    kept = (p for p in parts_of(item) if isinstance(p, str) or not (is_struck(p) or p.matches(UNSEEN)))
    return "".join(part if isinstance(part, str) else _unstruck(part) for part in kept)


def payable_near(scope: Element, price: Element | None = None) -> Element | None:
    """In markup that the template never saw, the lower price that has replaced `price`.

    With no `price`, the scope must show one that is struck out.
    """
    sums = [element for element in scope.select("*")[:_ELEMENTS_READ] if _is_lone_sum(element)]
    old = [e for e in sums if e == price or any(is_struck(up) or _is_regular(up) for up in _up_to(e, scope))]
    dearest = amount_of(old[0].text) or 0 if old else 0
    for element in sums:
        lower = DEEPEST_CUT * dearest < (amount_of(element.text) or 0) < dearest
        if lower and element not in old and not _is_other_sum(element, scope):
            return element
    return None


def only_price(scope: Element) -> Element | None:
    """The scope, if all that it shows is one price or range that stands."""
    text = text_of(scope) if len(scope.text) < 1000 else ""
    if shape_of(text) != "price" or len(MONEY.findall(text)) != 1 + bool(_RANGE.search(MONEY.sub("$", text))):
        return None
    if has_words(MONEY.sub("", text)) and len(list(scope.stripped_strings)) > 1:
        return None  # a short name beside the price
    marked = (e for e in scope.select("*") if e.text.strip() and (is_struck(e) or _is_other_sum(e, scope)))
    return None if any(marked) or OTHER_SUM.search(text) else scope


def cheaper_of(items: Sequence[Item]) -> Item | None:
    """Of two prices in the same markup, where there is usually one."""
    amounts = [amount_of(text_of(item)) or 0 for item in items]
    discounted = len(items) == 2 and min(amounts) > DEEPEST_CUT * max(amounts)
    return items[amounts.index(min(amounts))] if discounted else None


def _is_regular(element: Element) -> bool:
    return REGULAR.search(element.attr("class") or "") is not None


def _is_other_sum(element: Element, scope: Element) -> bool:
    names = " ".join(each.attr("class") or "" for each in _up_to(element, scope))
    return OTHER_SUM.search(f"{names} {element.text}") is not None


def _is_lone_sum(element: Element) -> bool:
    def is_sum(each: Element) -> bool:
        return shape_of(" ".join(each.text[:200].split())) == "price"

    return is_sum(element) and not any(map(is_sum, element.select("*")))


def _up_to(element: Element, scope: Element) -> list[Element]:
    chain = [element]
    while isinstance(parent := chain[-1].parent, Element) and parent != scope:
        chain.append(parent)
    return chain
