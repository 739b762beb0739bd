"""How much a user is likely to want a column. The scale is a sum of signs; about 1 is worth showing."""

import re
from collections import Counter
from collections.abc import Sequence

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.naming import class_name, own_name
from sitesift.extraction.choosing.titles import linked_trails
from sitesift.extraction.markup.furniture import shared_steps
from sitesift.extraction.markup.parts import HEADINGS
from sitesift.extraction.matching.layout import PROSE, TEXT

_BUTTONS = frozenset((".btn", ".button"))
_CONTROL_TAGS = HEADINGS | {"a", "button", "label", "th"}
_TOKEN = re.compile(r"[\w+/=-]{32,}")
_LONG_TEXT = 200
_SHORT_TEXT = 30


def rank(candidates: Sequence[Candidate], title: Candidate | None, per_page: bool) -> list[Candidate]:
    """Score those that hold any data, and return them best first."""
    data = [candidate for candidate in candidates if not _is_fixed_wording(candidate, per_page)]
    for candidate in data:
        candidate.score = (
            _coverage(candidate, per_page) + _source(candidate, per_page) - _faults(candidate, per_page)
        )
    if per_page and title:
        _favour_the_subject([c for c in data if not c.is_metadata], title)
    return sorted(data, key=lambda c: (c is not title, -c.score, c.field.order))


def _coverage(candidate: Candidate, per_page: bool) -> float:
    """From -1 to 2, for how often it is filled and how much it varies. A class excuses a rare field."""
    classed = (
        candidate.field.is_text
        and class_name(candidate.steps[-1])[0]
        and (own_name(candidate)[1] or not per_page)
    )
    return 2 * max(candidate.fill, 0.55 if classed else 0) + min(1.0, 2 * candidate.variety) - 1


def _source(candidate: Candidate, per_page: bool) -> float:
    """Displayed text first, and the better named the better."""
    reads = candidate.field.reads
    if candidate.is_metadata:
        return -0.25 if candidate.field.id.startswith("ld:") else -0.9
    named = own_name(candidate)[1]
    if candidate.field.is_text:
        return (
            1
            + (1.5 if candidate.label else 0.75 * named)
            + 0.75 * (candidate.shape in ("price", "date", "phone"))
        )
    if reads in ("@class", "@datetime") or (named and reads in ("@content", "@title", "@aria-label")):
        return 0.5
    return -0.8 if reads in ("@href", "@src") and not per_page else -1.8


def _faults(candidate: Candidate, per_page: bool) -> float:
    steps, recipe = candidate.steps, candidate.recipe
    known = bool(candidate.label or candidate.shape)
    cost = 3.0 * candidate.aside
    if recipe.within and recipe.pick != "one":
        cost += len(recipe.within) - 0.7 + (recipe.pick == "aligned") * (3 if per_page else 1)
        if steps[-1].key.startswith(TEXT) and not candidate.label and candidate.length < _SHORT_TEXT:
            cost += 2  # the words between a run of links
    if candidate.field.is_text and any(step.hidden for step in steps):
        cost += 1.5 if known else 2.5
    if any(step.tag in ("button", "option") or not _BUTTONS.isdisjoint(step.features) for step in steps[-3:]):
        cost += 1.5
    if per_page and candidate.distinct == 1 and candidate.fill == 1 and not candidate.label:
        cost += 1.5
    return cost + 2 * (not known and _TOKEN.fullmatch(candidate.filled[0]) is not None)


def _is_fixed_wording(candidate: Candidate, per_page: bool) -> bool:
    """Words that never change are template, unless a label or a class calls them a value."""
    steps, filled = candidate.steps, candidate.filled
    bare = (
        bool(steps) and steps[-1].key.startswith((TEXT, PROSE)) and not (candidate.label or candidate.shape)
    )
    if bare and max(Counter(filled).values()) > max(2, 0.8 * len(filled)):
        return True
    if candidate.distinct > 1:
        return False
    if not candidate.field.is_text:
        return len(filled) > 1 or candidate.field.reads not in ("@class", "@content")
    if candidate.label:
        return not any(step.label for step in steps[-candidate.alone :])
    if any(step.tag in _CONTROL_TAGS for step in steps[-min(2, candidate.alone) :]):
        return True
    if candidate.shape == "price" or (len(filled) == 1 and candidate.shape):
        return False
    if filled[0].endswith(":") or not class_name(steps[-1])[0] or any(step.hidden for step in steps):
        return True
    short = candidate.length < _SHORT_TEXT
    is_badge = short and candidate.fill < 0.7 and len(filled) > 1
    return not (is_badge or (own_name(candidate)[1] and (short or not per_page or candidate.fill < 1)))


def _favour_the_subject(candidates: Sequence[Candidate], title: Candidate) -> None:
    """A page's own values stand near its title and mostly after it, in the block with its longest text."""
    trail = title.field.trail
    texts = (c for c in candidates if c.field.is_text and c.distinct > 1 and not (c.aside or c.recipe.within))
    longest = max(texts, key=lambda c: c.length * c.fill, default=title)
    block = shared_steps(longest.field.trail, trail) if longest.length > _LONG_TEXT else 0
    linked = linked_trails(candidates)
    for candidate in candidates:
        shared = shared_steps(candidate.field.trail, trail)
        distance = candidate.field.order - title.field.order
        candidate.score += min(1.0, shared / max(1, len(trail) - 1)) - 1.3
        candidate.score += 1 / (1 + (distance / 60 if distance >= 0 else -distance / 15))
        candidate.score += 0 < distance <= 6 and candidate.field.is_text and candidate.variety > 0.2
        if shared < block and not candidate.label:
            # Out there, a link's words are mostly another page's title.
            candidate.score -= 0.4 + 1.2 * (candidate.field.trail in linked and candidate.length > 20)
