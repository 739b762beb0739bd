"""Tables that might be: the pages themselves, and each list of records on them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sitesift.extraction.choosing.candidates import Candidate, candidates_for
from sitesift.extraction.markup.fields import Field, Trail
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.matching.reader import Found
from sitesift.extraction.matching.recipes import table_rows

_ROWS_STUDIED = 200
# A cell counts toward a table's weight up to this length, so that one essay does not outweigh many records.
LONG_CELL = 120
_COLUMNS_WEIGHED = 6  # nor does a wide table of figures
_CELL_BONUS = 8  # a figure says more than its length
# Records found by their markup replace those found in their place only if they are this many more.
_SCATTERED_GAIN = 1.1


@dataclass(eq=False)
class Draft:
    paths: list[list[str]]  # the lists that give its rows; [[]] for the pages themselves
    trail: Trail
    rows: Sequence[Found]  # a sample
    count: int  # of all its rows
    pages: int  # how many gave rows
    candidates: list[Candidate]
    weight: float = 0.0
    hidden: bool = False
    optional: bool = False
    covers: list[list[str]] = field(default_factory=list)  # other lists that find its records, and gave way

    @property
    def per_page(self) -> bool:
        return self.paths == [[]]

    @property
    def is_scattered(self) -> bool:
        return bool(self.trail) and self.trail[0].scattered

    def texts(self) -> list[Candidate]:
        """Its own text columns that vary."""
        return [
            c
            for c in self.candidates
            if c.field.is_text and c.distinct > 1 and list(c.field.lists) in self.paths
        ]

    def weigh(self, columns: Sequence[Candidate], pages: int) -> float:
        """How much that is new these columns say on an average page."""
        each = sorted(sum(min(len(text), LONG_CELL) + _CELL_BONUS for text in set(c.filled)) for c in columns)
        return sum(each if self.per_page else each[-_COLUMNS_WEIGHED:]) * self.count / len(self.rows) / pages


def make_draft(paths: list[list[str]], fields: Sequence[Field], pages: Sequence[Found]) -> Draft:
    by_page = [table_rows(page, paths) for page in pages]
    every = [row for rows in by_page for row in rows]
    rows = spread(every, _ROWS_STUDIED)
    own = [each for each in fields if list(each.lists) in paths]
    trails = (
        f.trail[: i + 1] for f in fields for i, step in enumerate(f.trail) if [step.list_id] == paths[0][-1:]
    )
    candidates = list(candidates_for(own, paths, rows))
    trail = next(trails, ()) if paths[0] else ()
    return Draft(
        paths, trail, rows, len(every), sum(map(bool, by_page)), candidates, optional=not all(by_page)
    )


def record_lists(fields: Sequence[Field], pages: Sequence[Found]) -> list[Draft]:
    inside: dict[tuple[str, ...], list[Field]] = defaultdict(list)
    for each in fields:
        for depth in range(1, len(each.lists) + 1):
            inside[each.lists[:depth]].append(each)
    drafts = {
        path: _weighed(make_draft([list(path)], each, pages), len(pages)) for path, each in inside.items()
    }
    chosen = [
        draft for path in drafts if len(path) == 1 for draft in _innermost(path, drafts) if draft.weight
    ]
    return _one_of_each(_join_variants(chosen, fields, pages))


def _weighed(draft: Draft, pages: int) -> Draft:
    texts = draft.texts()
    usual = sum(c.fill > 0.3 for c in texts)
    once_a_page = sum(len(c.filled) for c in texts if c.label and len(c.filled) <= draft.pages)
    # Where each label comes once a page, these are blocks of the page's own facts.
    are_blocks = (
        once_a_page > 0.4 * sum(len(c.filled) for c in texts) and draft.count > 1.5 * draft.pages > 1.5
    )
    if usual and not are_blocks:
        breadth = math.sqrt(min(usual, 4) / 4) if usual > 1 else 0.25
        draft.weight = draft.weigh(texts, pages) * breadth * draft.pages / pages
    return draft


def _innermost(path: tuple[str, ...], drafts: dict[tuple[str, ...], Draft]) -> list[Draft]:
    """A list of groups, such as the rows of a grid or a menu's courses, gives way to the records in them."""
    outer = drafts[path]
    inner = [draft for each in drafts if each[:-1] == path for draft in _innermost(each, drafts)]
    best = max(inner, key=lambda draft: draft.weight, default=None)
    own = sum(c.fill > 0.5 for c in outer.texts())
    return inner if best and best.weight > outer.weight and len(best.texts()) > min(own, 2) else [outer]


def _join_variants(drafts: list[Draft], fields: Sequence[Field], pages: Sequence[Found]) -> list[Draft]:
    """The same records in two places, where no page has both, are one list in two layouts."""
    joined: list[Draft] = []
    for draft in sorted(drafts, key=lambda each: -each.weight):
        place = next((i for i, home in enumerate(joined) if _are_variants(draft, home, pages)), None)
        if place is None:
            joined.append(draft)
        else:
            joined[place] = _weighed(make_draft(joined[place].paths + draft.paths, fields, pages), len(pages))
    return joined


def _are_variants(first: Draft, second: Draft, pages: Sequence[Found]) -> bool:
    mine, its = ({tuple(step.key for step in c.steps) for c in draft.texts()} for draft in (first, second))
    alike = len(mine & its) >= max(2, 0.6 * len(mine | its))
    return alike and not any(
        table_rows(page, first.paths) and table_rows(page, second.paths) for page in pages
    )


def _one_of_each(drafts: list[Draft]) -> list[Draft]:
    """Records may be found both in their place and by their markup. Their place is surer."""
    kept: list[Draft] = []
    for draft in sorted(drafts, key=lambda each: -each.count / (_SCATTERED_GAIN if each.is_scattered else 1)):
        if home := next((d for d in kept if _finds_again(draft, d) or _finds_again(d, draft)), None):
            home.covers += draft.paths
        else:
            kept.append(draft)
    return kept


def _finds_again(scattered: Draft, placed: Draft) -> bool:
    mark = scattered.trail[0]
    steps = (step for candidate in placed.candidates for step in candidate.field.trail)
    # A labelled value's step has its label's tag, so it may be the same element too.
    same = (s.label or (s.tag == mark.tag and _may_share(s.features, mark.features)) for s in steps)
    if not scattered.is_scattered or not any(same):
        return False
    mine, its = (
        {text for c in d.texts() if c.variety > 0.5 for text in c.filled} for d in (scattered, placed)
    )
    return len(mine & its) > 0.3 * min(len(mine), len(its))


def _may_share(features: Sequence[str], others: Sequence[str]) -> bool:
    return not features or not set(features).isdisjoint(others)
