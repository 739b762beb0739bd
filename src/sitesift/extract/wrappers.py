"""Seeing through an element that only some pages put around the usual children."""

import re
from collections import Counter
from collections.abc import Sequence

from sitesift.extract.features import features, form_of
from sitesift.extract.furniture import names_furniture
from sitesift.extract.parts import Part, is_blank, parts_of
from sitesift.page.parse import Element

WRAPPING_TAGS = frozenset(("div", "section", "span", "main", "article", "form", "center", "header"))


def _spelling(element: Element) -> str:
    name = element.attr("id")
    return f"{form_of(element)}#{name}" if name and not re.search(r"\d", name) else form_of(element)


def usual_spellings(levels: Sequence[list[Part]]) -> set[str]:
    """The children that most of these parents have. Empty unless some have a class or id to go by."""
    counts = Counter(s for parts in levels for s in {_spelling(p) for p in parts if isinstance(p, Element)})
    usual = {spelling for spelling, count in counts.items() if count > len(levels) / 2}
    return set() if all(spelling.isalnum() for spelling in usual) else usual


def unwrapped(parts: list[Part], usual: set[str]) -> list[Part]:
    out: list[Part] = []
    for part in parts:
        if isinstance(part, Element) and part.tag in WRAPPING_TAGS and _spelling(part) not in usual:
            inside = parts_of(part)
            spellings = [_spelling(p) if isinstance(p, Element) else "" for p in inside if not is_blank(p)]
            marked = not all(spelling.isalnum() for spelling in spellings)
            if marked and usual.issuperset(spellings) and not any(map(names_furniture, features(part))):
                out += inside
                continue
        out.append(part)
    return out
