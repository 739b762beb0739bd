"""How many items a page says that its list has: "1–20 of 480", "480 results"."""

import re
from typing import NamedTuple

from sitesift.lazy_pattern import lazy
from sitesift.page.parse import Document, Element

_NUMBER = r"(?<![\w.,/-])(\d{1,3}(?:[,.\xa0 ]\d{3})+|\d{1,9})"
_OF = r"(?:of|von|sur|de|di|van|av|z|из|out of)"
_RANGE = lazy(
    rf"{_NUMBER}\s?(?:[-–—]|\.\.|to|bis|à)\s?(\d[\d,.]*)\s+(?:\w+ )?{_OF}\s+{_NUMBER}(?![\w+%]|[.,]\d)",
    re.IGNORECASE,
)
_SHOWING = lazy(
    rf"(?:show|display|view)\w*\s+{_NUMBER}\s+(?:\w+ )?{_OF}\s+{_NUMBER}(?![\w+%])", re.IGNORECASE
)
_THINGS = (
    "results|items|products|matches|records|entries|rows|hits|listings|jobs|articles|books|offers|ads|properties"
    "|ergebnisse|treffer|artikel|produkte|résultats|produits|annonces|resultados|productos|risultati|prodotti"
    "|resultaten|producten|wyników|товаров|результатов"
)
# The whole of a short line: "480 results", "Found 480 products.", "Total: 480 items".
_COUNT = lazy(
    rf"\W*(?:(?:found|showing|all|total|there are|we found)\W+)*{_NUMBER}\s+(?:{_THINGS})"
    r"(?:\s+(?:found|in total|total|available|gefunden|trouvés))?"
    r"(?:\W*|\s*[,(·|–-]\s*(?:page|showing)\b.*|\s+for\b.*)",
    re.IGNORECASE,
)
_SIGN = lazy(rf"\d\s+(?:{_THINGS}|(?:\w+ )?{_OF}\s+\d)", re.IGNORECASE)
_LINES = "p, div, span, h1, h2, h3, form, caption, small, strong, b, td, nav"
_ELSEWHERE = (
    "a, label, option, aside, footer, body > header, article, li, "
    "[class*=cart i], [class*=basket i], [class*=carousel i], [class*=slide i], [class*=facet i]"
)
_LONGEST_LINE = 120
# "1-2 of 3 cups" is too few for a page of a list.
_SHORTEST_PAGE = 5


class Total(NamedTuple):
    items: int
    on_page: int  # how many it says that this page shows, or 0
    words: str


def stated_total(document: Document) -> Total | None:
    """None where it states none, or several that differ, as a page of categories does."""
    if not _SIGN.search(" ".join(document.strings)):
        return None
    found = [total for element in document.select(_LINES) if (total := _total_in(element))]
    ranges = [total for total in found if total.on_page]
    return (ranges or found)[-1] if len({total.items for total in ranges or found}) == 1 else None


def _total_in(element: Element) -> Total | None:
    if len(element.text) > 10 * _LONGEST_LINE:
        return None
    line = " ".join(element.text.split())
    if len(line) > _LONGEST_LINE or not _SIGN.search(line) or element.closest(_ELSEWHERE):
        return None
    if found := _RANGE.search(line):
        first, last, count = map(_number, found.groups())
        is_page = first <= last <= count and (last - first + 1 >= _SHORTEST_PAGE or first > _SHORTEST_PAGE)
        is_page &= last == count or (first - 1) % max(last - first + 1, 1) == 0  # unlike "open 9-17 de 2024"
        return Total(count, last - first + 1, found[0]) if is_page else None
    if found := _SHOWING.search(line):
        shown, count = map(_number, found.groups())
        return (
            Total(count, shown, found[0])
            if _SHORTEST_PAGE <= shown <= count and "page" not in found[0].lower()
            else None
        )
    found = _COUNT.fullmatch(line)
    return Total(_number(found[1]), 0, line) if found and not element.select_one("a") else None


def _number(text: str) -> int:
    return int(re.sub(r"\D", "", text))
