"""Whether two layouts are of one kind of page."""

from dataclasses import replace
from typing import NamedTuple

from sitesift.extraction.kinds.signature import Signature

# Pages at least this similar are of one kind.
SAME_KIND = 0.5

# Pages of one site share more than this of their parts, whatever their kinds.
_SHARED_BY_A_SITE = 0.5
# This many parts are not shared, or lacked, by chance.
_MANY_PARTS = 10
# Two pages that each have this share of their parts to themselves come from two designs.
_OWN_DESIGN = 0.25
# A block with this many parts, and these shares of a page's parts and content, is no optional extra.
_BULK_PARTS, _BULK_OF_PARTS, _BULK_OF_CONTENT = 20, 0.35, 0.7
# Two layouts are alternatives once each keeps this share of its content in parts that the other lacks.
_ALTERNATIVE = 0.4
# A part that differs alone is a state, such as a category's name used as a class, and not a layout.
_FEWEST_OWN_PARTS = 2
# Where pages share this much of their parts, alternatives of fewer characters are badges and buttons.
_NEARLY_ALL_PARTS, _SHORTEST_CONTENT = 0.7, 60
_NEARLY_ALL_CONTENT = 0.9
# This many parts are more than a badge. With this share of the content, they are no aside to plain prose.
_RECORD_PARTS, _RECORD_OF_CONTENT = 3, 0.6


def similarity(one: Signature, other: Signature) -> float:
    """From 0 to 1, where `SAME_KIND` divides pages of one kind from pages of two.

    Kinds are alternatives: each holds its content in parts that the other lacks. An optional block
    differs on one side only, and a "sold out" notice holds too little of the content.
    """
    sides = _difference(one, other), _difference(other, one)
    shared = 1 - sum(side.parts for side in sides) / (len(one.within) + len(other.within))
    contained = (
        min(side.parts for side in sides) == 0 and min(len(one.within), len(other.within)) >= _MANY_PARTS
    )
    alternatives = all(side.is_content for side in sides) and (
        shared < _NEARLY_ALL_PARTS
        or any(side.characters >= _SHORTEST_CONTENT for side in sides)
        or all(side.parts >= _RECORD_PARTS for side in sides)
    )
    apart = (
        (shared < _SHARED_BY_A_SITE and not contained)
        or alternatives
        or all(side.parts >= _MANY_PARTS and side.share_of_parts >= _OWN_DESIGN for side in sides)
        or any(side.is_bulk for side in sides)
        or (sides[0].is_record and _is_plain_prose(other, one))
        or (sides[1].is_record and _is_plain_prose(one, other))
    )
    return shared * SAME_KIND if apart else SAME_KIND + shared * (1 - SAME_KIND)


def differ_in_content(one: Signature, other: Signature) -> bool:
    """Whether either keeps much of its content in parts that the other lacks."""
    sides = _difference(one, other), _difference(other, one)
    return any(side.is_content and side.characters >= _SHORTEST_CONTENT for side in sides)


def shares_only_the_frame(pages: Signature, kind: Signature) -> bool:
    """Whether nearly all of the kind's content is in parts that these pages do not typically have."""
    lacking = _difference(kind, replace(pages, known=frozenset(pages.within)))
    return lacking.share_of_content >= _NEARLY_ALL_CONTENT and lacking.characters >= _SHORTEST_CONTENT


def is_prose_beside(page: Signature, kind: Signature) -> bool:
    """Whether the page is plain prose, and lacks a part that holds some of the kind's content."""
    return _is_plain_prose(page, kind) and bool(_content(kind, page).keys() - page.known)


class _Difference(NamedTuple):
    """What one layout has and another lacks."""

    parts: int
    share_of_parts: float
    characters: int = 0
    share_of_content: float = 0

    @property
    def is_content(self) -> bool:
        return self.share_of_content >= _ALTERNATIVE

    @property
    def is_record(self) -> bool:
        return self.parts >= _RECORD_PARTS and self.share_of_content >= _RECORD_OF_CONTENT

    @property
    def is_bulk(self) -> bool:
        many = self.parts >= _BULK_PARTS and self.share_of_parts >= _BULK_OF_PARTS
        return many and self.share_of_content >= _BULK_OF_CONTENT


def _difference(layout: Signature, other: Signature) -> _Difference:
    own = layout.within.keys() - other.known
    if len(own) < _FEWEST_OWN_PARTS:
        return _Difference(len(own), len(own) / len(layout.within))
    held = max(max(layout.within[part] for part in own), sum(layout.direct[part] for part in own))
    held -= sum(layout.direct[part] for part in own & layout.fixed)
    content = sum(_content(layout, other).values())
    return _Difference(len(own), len(own) / len(layout.within), held, held / max(1, content))


def _content(layout: Signature, other: Signature) -> dict[int, int]:
    """Text of the same length in the same part is a menu or footer, and says nothing of the kind."""
    furniture = layout.fixed | {part for part, _ in layout.direct.items() & other.direct.items()}
    return {part: length for part, length in layout.direct.items() if length and part not in furniture}


def _is_plain_prose(layout: Signature, other: Signature) -> bool:
    """Such as an "about" page. It has so little markup that it would pass for every kind, and join them."""
    return _content(layout, other).keys() <= layout.prose and bool(
        _content(other, layout).keys() - other.prose
    )
