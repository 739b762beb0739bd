"""Which tables a template gives: one of its pages, and one for each list of records."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sitesift.extract.candidates import Candidate, candidates_for
from sitesift.extract.columns import choose_columns
from sitesift.extract.fields import Field, Trail
from sitesift.extract.furniture import is_aside, is_fact, words_of
from sitesift.extract.naming import snake_case
from sitesift.extract.ranking import find_title
from sitesift.extract.reader import Found
from sitesift.extract.recipes import table_rows

_MOST_LISTS = 3
_LEAST_WEIGHT = 80  # a list that says less on a page is a column of arrays, not a table
_DEEPEST_ARRAY = 2
_ROWS_STUDIED = 300
_REMARKS = re.compile("(?<!p)review|comment", re.IGNORECASE)  # about the page's subject, so second to it
# A cell counts toward a table's weight up to this length, so that one essay does not outweigh many records.
_CELL_WEIGHT = 120
_COLUMNS_WEIGHED = 6  # nor does a wide table of figures


@dataclass(eq=False)
class Draft:
    """A table that might be."""

    paths: list[list[str]]  # the lists that give its rows; [[]] for the pages themselves
    trail: Trail
    rows: Sequence[Found]
    candidates: list[Candidate]
    pages: int  # how many gave rows
    count: int = 0  # of its rows
    weight: float = 0.0
    hidden: bool = False

    @property
    def per_page(self) -> bool:
        return self.paths == [[]]

    def said(self) -> set[str]:
        return {text for candidate in self.own_texts() if candidate.variety > 0.5 for text in candidate.filled}

    def own_texts(self) -> list[Candidate]:
        own = (c for c in self.candidates if c.field.is_text and list(c.field.lists) in self.paths)
        return [c for c in own if c.distinct > 1]


def choose_tables(fields: Sequence[Field], pages: Sequence[Found], titles: Sequence[str]) -> list[Draft]:
    """The main table comes first."""
    page = Draft([[]], (), pages, list(candidates_for([f for f in fields if not f.lists], [[]], pages)), len(pages))
    title = find_title(page.candidates, titles) if len(pages) > 1 else None
    lists = _record_lists(fields, pages)
    heaviest = max(lists, key=lambda draft: draft.weight, default=None)
    content = title.field.trail if title else heaviest.trail[:-2] if heaviest else ()
    for draft in lists:
        if is_aside(draft.trail, content):
            draft.weight *= 0.1
        elif title and any(_REMARKS.search(f"{step.key} {step.label}") for step in draft.trail[-4:]):
            draft.weight *= 0.3
    if len(pages) == 1:
        lists = [draft for draft in lists if _stands_alone(draft, content)]
    lists = sorted(lists, key=lambda draft: -draft.weight)[:_MOST_LISTS]
    own = [c for c in page.own_texts() if is_fact(c.field.trail) or not is_aside(c.field.trail, content)]
    page.weight = _weigh(own, len(pages), len(pages))
    listing = bool(lists) and (len(pages) == 1 or _is_listing(lists[0], page, own, title))
    main = lists[0] if listing else page
    lists = [d for d in lists if d is main or (len(d.own_texts()) > 1 and d.weight >= max(_LEAST_WEIGHT, 0.25 * main.weight))]
    for draft in (page, *lists):
        # A list that is a table of its own is not also a column of arrays.
        apart = {path[-1] for other in lists if other is not draft for path in other.paths}
        usable = [f for f in fields if apart.isdisjoint(f.lists) and len(f.lists) <= len(draft.paths[0]) + _DEEPEST_ARRAY]
        draft.candidates = list(candidates_for(usable, draft.paths, draft.rows))
    drafts = [main, *(draft for draft in [page, *lists] if draft is not main)]
    for draft in drafts:
        draft.candidates = choose_columns(
            draft.candidates, draft.rows, titles if draft.per_page else None, content
        )
    worthy = sum(not c.hidden and c.field.is_text and c.score > 2 and c.variety > 0.3 for c in page.candidates)
    page.hidden = listing and (title is None or worthy < 3)
    return [
        d for d in drafts if any(not c.hidden for c in d.candidates) and (len(pages) > 1 or not d.per_page)
    ]


def _stands_alone(records: Draft, content: Trail) -> bool:
    """With no other page to compare, a menu or a table of facts must not pass for a list of records."""
    texts = records.own_texts()
    facts = len(texts) == 2 and (any(s.tag == "th" for s in texts[0].steps) or texts[0].filled[0].endswith(":"))
    menu = is_aside(records.trail, content) or any(step.tag in ("nav", "header", "footer") for step in records.trail)
    return not (facts or menu) and records.count * len(texts) >= 4


def _weigh(columns: Sequence[Candidate], rows: int, pages: int) -> float:
    """How much that is new these columns say on an average page."""
    each = sorted(sum(min(len(text), _CELL_WEIGHT) + 8 for text in set(column.filled)) for column in columns)
    said = sum(each if rows == pages else each[-_COLUMNS_WEIGHED:])
    return said * rows / max(1, min(rows, _ROWS_STUDIED)) / pages


def _record_lists(fields: Sequence[Field], pages: Sequence[Found]) -> list[Draft]:
    inside: dict[tuple[str, ...], list[Field]] = {}
    for field in fields:
        for depth in range(1, len(field.lists) + 1):
            inside.setdefault(field.lists[:depth], []).append(field)
    drafts = {path: _draft([list(path)], inside[path], pages) for path in inside}
    chosen = [_innermost(path, drafts) for path in drafts if len(path) == 1]
    return _one_of_each(_join_variants([draft for each in chosen for draft in each if draft.weight], fields, pages))


def _one_of_each(drafts: list[Draft]) -> list[Draft]:
    """Records may be found both in their place and by their markup. Their place is surer, if it has them all."""
    kept: list[Draft] = []
    for draft in sorted(drafts, key=lambda each: -each.count * (0.9 if each.trail[0].list_id else 1)):
        if not any(_finds_again(draft, other) or _finds_again(other, draft) for other in kept):
            kept.append(draft)
    return kept


def _finds_again(anywhere: Draft, placed: Draft) -> bool:
    mark = anywhere.trail[0]
    there = any(step.tag == mark.tag and set(mark.features) >= set(step.features) for c in placed.candidates for step in c.field.trail)
    said = anywhere.said() & placed.said()
    return bool(mark.list_id) and there and len(said) > 0.5 * min(len(anywhere.said()), len(placed.said()))


def _draft(paths: list[list[str]], fields: Sequence[Field], pages: Sequence[Found]) -> Draft:
    by_page = [table_rows(page, paths) for page in pages]
    every = [row for rows in by_page for row in rows]
    rows = (
        every
        if len(every) <= _ROWS_STUDIED
        else [every[i * len(every) // _ROWS_STUDIED] for i in range(_ROWS_STUDIED)]
    )
    trail = next(
        f.trail[: i + 1] for f in fields for i, step in enumerate(f.trail) if step.list_id == paths[0][-1]
    )
    own = [field for field in fields if list(field.lists) in paths]
    candidates = list(candidates_for(own, paths, rows)) if rows else []
    draft = Draft(paths, trail, rows, candidates, sum(map(bool, by_page)), len(every))
    once = sum(len(c.filled) <= draft.pages and bool(c.label) for c in draft.own_texts())
    if once > max(1, len(draft.own_texts()) / 2) and len(every) > 1.5 * draft.pages > 1.5:
        return draft  # each label comes once a page: these are blocks of the page's own facts, not records
    if texts := [c for c in draft.own_texts() if c.fill > 0.3]:
        draft.weight = _weigh(draft.own_texts(), len(every), len(pages)) * draft.pages / len(pages)
        draft.weight *= math.sqrt(min(len(texts), 4) / 4) * (1 if len(texts) > 1 else 0.5)
    return draft


def _innermost(path: tuple[str, ...], drafts: dict[tuple[str, ...], Draft]) -> list[Draft]:
    """A list of groups, such as the rows of a grid or a menu's courses, gives way to the records in them."""
    outer = drafts[path]
    inner = [d for each in drafts if each[:-1] == path for d in _innermost(each, drafts)]
    best = max(inner, key=lambda draft: draft.weight, default=None)
    usual = [c for c in outer.own_texts() if c.fill > 0.5]
    if best and best.weight > outer.weight and len(best.own_texts()) > min(len(usual), 2) - (not usual):
        return inner
    return [outer]


def _join_variants(drafts: list[Draft], fields: Sequence[Field], pages: Sequence[Found]) -> list[Draft]:
    """The same records in two places, where no page has both, are one list in two layouts."""
    joined: list[Draft] = []
    for draft in sorted(drafts, key=lambda each: -each.weight):
        for place, home in enumerate(joined):
            mine, its = ({tuple(s.key for s in c.steps) for c in d.own_texts()} for d in (draft, home))
            if len(mine & its) >= max(2, 0.6 * len(mine | its)) and not any(
                table_rows(page, draft.paths) and table_rows(page, home.paths) for page in pages
            ):
                joined[place] = _draft(home.paths + draft.paths, fields, pages)
                break
        else:
            joined.append(draft)
    return joined


def _is_listing(records: Draft, page: Draft, own: Sequence[Candidate], title: Candidate | None) -> bool:
    """Whether the pages are there to show this list, rather than a subject with a list beside it."""
    if records.pages < 0.6 * page.pages:
        return not own
    facts = sum(c.fill > 0.5 and c.length < _CELL_WEIGHT for c in own)
    if title is None or title.variety < 0.5:
        return records.weight > 0.5 * page.weight
    teasers = any(c.field.reads == "@src" and c.fill > 0.7 for c in records.candidates)
    if teasers and facts >= 4 and any(c.shape == "price" and c.fill > 0.5 for c in own):
        return False  # an offer, with others beside it
    if any(step.label for step in records.trail) and sum(bool(c.label) and c.length > _CELL_WEIGHT for c in own) > 2:
        facts += 10  # one section among several
    return records.weight > page.weight * (0.6 + facts / 10)


def list_name(draft: Draft) -> str:
    """What the page calls its records: the heading over them, or their class."""
    for step in draft.trail[::-1][:4]:
        words = [
            w for feature in step.features for w in words_of(feature) if w in _THINGS or w[:-1] in _THINGS
        ]
        if step.label and len(name := snake_case(step.label)) > 2:
            return name
        if words:
            return words[0] if words[0].endswith("s") else f"{words[0]}s"
    return "records"


_THINGS = frozenset(
    "product article post job event result review comment quote team player book movie film game offer listing "
    "recipe course member method directive question car hotel restaurant paper project store".split()
)
