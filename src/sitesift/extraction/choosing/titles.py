"""Finding the column that names each row."""

import re
from collections.abc import Sequence

from sitesift.extraction.choosing.candidates import Candidate, comparable
from sitesift.extraction.markup.fields import Trail
from sitesift.extraction.markup.furniture import is_furniture
from sitesift.extraction.markup.parts import HEADINGS

_LEAST_CLAIM = 1.7
_LONGEST = 200
_TITLE_CLASS = re.compile("title|name|headline", re.IGNORECASE)


def find_title(candidates: Sequence[Candidate], page_titles: Sequence[str] | None) -> Candidate | None:
    """`page_titles` is given where the rows are pages."""
    titles = [comparable(title) for title in page_titles or ()]
    linked = linked_trails(candidates)

    def claim(candidate: Candidate) -> float:
        signs = _markup(candidate) + (_echo(candidate, titles) if titles else _in_record(candidate, linked))
        return (signs + candidate.variety) * candidate.fill

    best = max(filter(_could_be_title, candidates), key=claim, default=None)
    return best if best and claim(best) >= _LEAST_CLAIM else None


def linked_trails(candidates: Sequence[Candidate]) -> set[Trail]:
    return {candidate.field.trail for candidate in candidates if candidate.field.reads == "@href"}


def _could_be_title(candidate: Candidate) -> bool:
    single_text = candidate.field.is_text and not candidate.recipe.within and not candidate.shape
    return single_text and candidate.distinct > 1 and candidate.length < _LONGEST and candidate.fill >= 0.5


def _markup(candidate: Candidate) -> float:
    near = candidate.steps[-3:]
    levels = [int(step.tag[1]) for step in near if step.tag in HEADINGS and not step.label]
    heading = 3 - 0.4 * min(levels) if levels else 0.0
    classed = any(_TITLE_CLASS.search(feature) for step in near[-2:] for feature in step.features)
    hidden = any(step.hidden for step in candidate.steps)
    return heading + 1.2 * classed - 2 * hidden - 1.5 * any(map(is_furniture, candidate.steps))


def _echo(candidate: Candidate, titles: Sequence[str]) -> float:
    """How often the page's `title` repeats it, and how much of that it makes up."""
    found = [key for key, title in zip(candidate.keys, titles, strict=True) if key and key in title]
    return 2 * len(found) / len(titles) + 2 * sum(map(len, found)) / max(1, sum(map(len, titles)))


def _in_record(candidate: Candidate, linked: set[Trail]) -> float:
    near = {step.tag for step in candidate.steps[-2:]}
    is_link = candidate.field.trail in linked or "a" in near
    is_term = "dt" in near and "dd" not in near  # a record with no wrapper goes by its first tag
    alone = candidate.alone >= len(candidate.steps)
    return 0.8 * (is_link or is_term) + 0.3 * (candidate.length > 12 or is_term) + 0.5 * alone
