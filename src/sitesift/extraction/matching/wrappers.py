"""Seeing through an element that only some pages put around the usual children."""

import re
from collections import Counter
from collections.abc import Sequence

from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.furniture import is_furniture_element
from sitesift.extraction.markup.parts import BLOCKS, Part, is_blank, parts_of
from sitesift.page.parse import Element

WRAPPING_TAGS = frozenset(("div", "section", "span", "main", "article", "form", "center", "header"))
_EMPHASIS = frozenset(("b", "i", "u", "em", "strong", "font"))


def _spelling(element: Element) -> str:
    name = element.attr("id")
    return f"{form_of(element)}#{name}" if name and not re.search(r"\d", name) else form_of(element)


def usual_spellings(levels: Sequence[list[Part]]) -> dict[str, bool]:
    """The children that most of these parents have, and whether each repeats."""
    counted = [Counter(_spelling(part) for part in parts if isinstance(part, Element)) for parts in levels]
    holders = Counter(spelling for counts in counted for spelling in counts)
    usual = [spelling for spelling, count in holders.items() if count > len(levels) / 2]
    return {spelling: any(counts[spelling] > 1 for counts in counted) for spelling in usual}


def unwrapped(parts: list[Part], usual: dict[str, bool]) -> list[Part]:
    out: list[Part] = []
    present = {_spelling(part) for part in parts if isinstance(part, Element)}
    for part in parts:
        if isinstance(part, Element) and _is_stray_emphasis(part, usual):
            out += unwrapped(parts_of(part), usual)
        elif isinstance(part, Element) and _is_new_wrapper(part, usual, present):
            out += parts_of(part)
        else:
            out.append(part)
    return out


def _is_stray_emphasis(element: Element, usual: dict[str, bool]) -> bool:
    """A `<b>` that a page leaves open is put around all that follows it."""
    if element.tag not in _EMPHASIS or element.attrs or element.tag in usual:
        return False
    return element.select_one(f"{BLOCKS},[class]") is not None or any(
        e.tag in usual for e in element.select("*")[:5]
    )


def _is_new_wrapper(element: Element, usual: dict[str, bool], present: set[str]) -> bool:
    """It holds only usual children, and none that its parent has already: that would be another thing's."""
    if element.tag not in WRAPPING_TAGS or _spelling(element) in usual or is_furniture_element(element):
        return False
    inside = [
        _spelling(part) if isinstance(part, Element) else ""
        for part in parts_of(element)
        if not is_blank(part)
    ]
    if all(spelling.isalnum() for spelling in inside):
        return False
    return all(spelling in usual and (usual[spelling] or spelling not in present) for spelling in inside)
