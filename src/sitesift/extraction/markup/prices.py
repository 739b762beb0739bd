"""Of the sums of money in one place, which is the price to pay and which the price before a discount."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sitesift.extraction.markup.parts import Item, Run, parts_of
from sitesift.extraction.markup.shapes import MONEY, amount_of, shape_of
from sitesift.extraction.markup.text import STRUCK, text_of
from sitesift.lazy_pattern import lazy
from sitesift.page.hidden import is_unseen
from sitesift.page.parse import Element

_OLD = lazy(
    r"(?<![a-z])(?:old|was|before|previous|orig(?:inal)?|compare|strike|struck|crossed|line-?through"
    r"|rrp|msrp|uvp|statt)|list[-_ ]?price|price[-_ ]{0,2}list",
    re.IGNORECASE,
)
# A saving, a fee, an instalment or a price for each kilo.
_OTHER_WORDING = lazy(
    r"\bsav(?:e|ing)|\boff\b|ship|deliver|\bfees?\b|month|\bmo\b|instal|^\s*[-+]"
    r"|\bper\b|(?<!\d)\s?/\s?[\d ]*[^\W\d]|\d\s?[^\W\d]+\s?=\s?(?:\$|$)",
    re.IGNORECASE,
)
_OTHER_CLASS = lazy(
    r"sav(?:e|ing)|ship|deliver|unit|base[-_]?price|(?<![a-z])(?:tax|vat|fee)(?![a-z])|month|instal|financ",
    re.IGNORECASE,
)
_RANGE = lazy(r"\$ ?(?:[-–—~]|to) ?\$")
# Below this share of a price, a sum beside it is a fee or a saving rather than its replacement.
DEEPEST_CUT = 0.1
_LONGEST_BOX = 2000
_MOST_WRAPPERS = 3


class Sum(NamedTuple):
    text: str
    amount: float
    old: bool  # struck out, or called the former price
    other: bool


def is_old(element: Element) -> bool:
    return element.matches(STRUCK) or _names_old(element.attr("class") or "")


@lru_cache(maxsize=1024)
def _names_old(classes: str) -> bool:
    return any(_OLD.search(name) and not name.startswith(("with", "has", "no-")) for name in classes.split())


def is_other_sum(wording: str, classes: str) -> bool:
    return (
        _OTHER_WORDING.search(MONEY.sub("$", wording)) is not None or _OTHER_CLASS.search(classes) is not None
    )


def prices_in(item: Item) -> list[Sum]:
    """Its sums; or where it has none, the words in their place, such as "Call us"."""
    return sums_in(item) or [Sum(text, 0, False, True) for text in [text_of(item)] if text]


def _is_within_old(element: Element) -> bool:
    """It is old itself, or something that wraps nothing else is."""
    if is_old(element):
        return True
    length = len(element.text)
    for _ in range(_MOST_WRAPPERS):
        parent = element.parent
        if type(parent) is not Element or len(parent.text.strip()) > length:
            break
        if is_old(element := parent):
            return True
    return False


def sums_in(item: Item, old: bool = False, classes: str = "") -> list[Sum]:
    """Each sum with the wording beside it, as in "From $5". A range is one sum."""
    if isinstance(item, Element):
        old, classes = old or _is_within_old(item), f"{classes} {item.attr('class') or ''}"
    text = text_of(item)[:_LONGEST_BOX]
    plain = isinstance(item, str) or (isinstance(item, Element) and item.select_one("*") is None)
    if not plain and (_holds_old(item) or len(MONEY.findall(text)) > 1):
        return [each for piece in _pieces(item) for each in sums_in(piece, old, classes)]
    return list(_sums_of(text, old, classes))


@lru_cache(maxsize=4096)
def _sums_of(text: str, old: bool, classes: str) -> list[Sum]:
    found = list(MONEY.finditer(text))
    if len(found) == 1 or (len(found) == 2 and _RANGE.search(MONEY.sub("$", text))):
        old = old or _OLD.search(text[: found[0].start()]) is not None
        shown = text if len(found) > 1 or (not old and shape_of(text) == "price") else found[0][0]
        return [Sum(shown, amount_of(text) or 0, old, is_other_sum(text, classes))]
    before = [text[a.end() if a else 0 : b.start()] for a, b in zip([None, *found], found, strict=False)]
    return [
        Sum(each[0], amount_of(each[0]) or 0, old or bool(_OLD.search(words)), is_other_sum(words, classes))
        for each, words in zip(found, before, strict=True)
    ]


def _holds_old(item: Item) -> bool:
    return any(
        is_old(each) and each.text.strip()
        for part in parts_of(item)
        if not isinstance(part, str)
        for each in part.iter_elements(include_self=True)
    )


def _pieces(item: Item) -> Iterator[Item]:
    """Each child that holds a whole sum, and the runs between them, which may hold one in pieces."""
    run = Run()
    for part in parts_of(item):
        if isinstance(part, Element) and is_unseen(part):
            continue
        if isinstance(part, Element) and (MONEY.search(part.text) or is_old(part)):
            yield from ([text_of(run)] if run else []) + [part]
            run = Run()
        else:
            run.append(part)
    if run:
        yield text_of(run)


def payable(sums: Sequence[Sum]) -> Sum | None:
    """The lowest of those that stand."""
    standing = [each for each in sums if not each.old]
    if len(standing) < 2:
        return standing[0] if standing else None
    proper = [each for each in standing if not each.other] or [
        max(standing, key=lambda each: each.amount > 0)
    ]
    least = DEEPEST_CUT * max(each.amount for each in proper)
    return min((each for each in proper if each.amount >= least), key=lambda each: each.amount)


def former(sums: Sequence[Sum]) -> Sum | None:
    price = payable(sums)
    higher = (
        each
        for each in sums
        if (each.old or not each.other) and each.amount and (not price or each.amount > price.amount)
    )
    return max(higher, key=lambda each: (each.old, each.amount), default=None)
