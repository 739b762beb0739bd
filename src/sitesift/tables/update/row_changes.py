"""What changed in the rows that one kind of page gives, less what changes only because we looked."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from sitesift.cells.types import form_of
from sitesift.models import RawCell
from sitesift.page.sameness import same_value
from sitesift.tables.table import as_text
from sitesift.tables.update.comparison import Comparison, Snapshots
from sitesift.tables.update.crawl_state import CrawlState
from sitesift.tables.update.items import VISITS, Item, TableItems
from sitesift.tables.update.readings import Readings

H = TypeVar("H", bound=Hashable)

_MENU_WORDS, _FEWEST_ALIKE = 8, 3
_SHORTEST_POST = 40
RENDER_TIME = re.compile(r"\d+(?:[.,]\d+)?\s?(?:[mµ]s|milliseconds)\b|\d[.,]\d{2,}\s?s(?:ec\w*)?\b")
_CLOCK = re.compile(r"\d\d?:\d\d")


class Edit(NamedTuple):
    column: str  # its name, which outlasts a redesign
    old: RawCell
    new: RawCell


@dataclass(frozen=True, slots=True)
class RowChange:
    change: Literal["added", "removed", "changed"]
    key: str
    item: Item
    cells: dict[str, RawCell]  # by name, as they last were
    edits: Sequence[Edit] = ()


def changed_rows(
    comparisons: Sequence[Comparison], snapshots: Snapshots
) -> dict[TableItems, list[RowChange]]:
    crawl = snapshots.crawl
    is_first = not any(version.is_read for version in snapshots.old)
    has_gone_further = not crawl.is_refresh and not any(each.changed or each.removed for each in comparisons)
    if is_first or has_gone_further or not crawl.has_run:
        return {}
    known = {version.url for version in snapshots.old}
    not_new = crawl.backlog(known).union(*(comparison.beyond_known() for comparison in comparisons))
    left = crawl.passed_over(known) if any(each.added for each in comparisons) else set()

    def is_new(rows: TableItems, item: Item) -> bool:
        if item.key in not_new or item.version.url in not_new:
            return False
        if item.version.url not in left:
            return True
        # A list that was left may have a new item by now, and that has an address which no run has met.
        may_have_grown = rows.is_list and not rows.is_on_item_pages
        return may_have_grown and not (rows.link and crawl.has_met(item.key))

    return {
        each.rows: list(_row_changes(each, [it for it in each.added if is_new(each.rows, it)], snapshots))
        for each in comparisons
    }


def _row_changes(comparison: Comparison, added: Sequence[Item], snapshots: Snapshots) -> Iterator[RowChange]:
    """`added` lacks the rows that are new only to the collection, and not to the site."""
    rows = comparison.rows
    keys = {item: key for key, item in rows.rows()} if comparison.changed or comparison.added else {}
    names = {column.id: column.name for column in rows.spec.columns}

    def cells(item: Item) -> dict[str, RawCell]:
        return {names[id]: cell for id, cell in rows.cells(item).items() if id in names}

    def edits_of(was: Item, item: Item) -> list[Edit]:
        edits = [Edit(names[id], old, new) for id, old, new in rows.differences(was, item) if id != rows.link]
        said = _rows_that_came_or_went(was, item, snapshots.readings) if rows.spec.per == "page" else set()
        return [edit for edit in edits if not _echoes_a_list(edit, said)]

    reworded = _reworded(comparison)
    edited = {item: edits_of(was, item) for was, item in (*comparison.changed, *reworded)}
    noise = _noise([edit for edits in edited.values() for edit in edits], len(comparison.items))
    counters = _visit_counters(edited, len(comparison.items), snapshots.crawl)
    for item, edits in edited.items():
        if real := [edit for edit in edits if id(edit) not in noise and edit.column not in counters]:
            yield RowChange("changed", keys[item], item, cells(item), real)
    pages = len({item.version.url for alike in comparison.items.values() for item in alike})
    paired = {item for pair in reworded for item in pair}
    for items, is_new in ((added, True), (comparison.removed, False)):
        # A box of recent posts gains the same row on every page.
        everywhere = _common((item.digest for item in items if rows.is_inner), pages)
        for item in items:
            if item.digest not in everywhere and item not in paired:
                yield RowChange("added" if is_new else "removed", keys.get(item, item.key), item, cells(item))


def _reworded(comparison: Comparison) -> list[tuple[Item, Item]]:
    """A post that is known by its words, and was edited: its place, author and date have stayed."""
    rows = comparison.rows
    if rows.is_unique:
        return []
    gone = {(item.version.url, item.place): item for item in comparison.removed}
    pairs = ((gone.get((item.version.url, item.place)), item) for item in comparison.added)

    def is_edited(was: Item, item: Item) -> bool:
        old, new = rows.cells(was), rows.cells(item)
        texts = {column.id: as_text(old.get(column.id)) for column in rows.spec.shown if column.id in old}
        words = max(texts, key=lambda id: len(texts[id]), default="")
        kept = [id for id in texts if id != words and same_value(old[id], new.get(id))]
        is_dated = any(form_of(texts[id], ()).kind in ("date", "datetime", "instant") for id in kept)
        return is_dated and len(kept) >= max(2, len(texts) - 2) and len(texts[words]) >= _SHORTEST_POST

    return [(was, item) for was, item in pairs if was and is_edited(was, item)]


def _rows_that_came_or_went(was: Item, item: Item, readings: Readings) -> set[frozenset[str]]:
    """The cells of each row that only one of a page's two versions has in its lists."""
    before, after = (
        {
            frozenset(map(as_text, row.values()))
            for spec in (page.kind.specs.values() if page.kind else ())
            if spec.per == "record"
            for row in readings.rows(page, spec)
        }
        for page in (was.version, item.version)
    )
    return before ^ after


def _echoes_a_list(edit: Edit, rows: Collection[frozenset[str]]) -> bool:
    """A cell that holds the page's reviews, or its "recently viewed", changes with them.

    A title that an event quotes, as in "changed the title to …", is only one of that row's cells.
    """
    old, new = as_text(edit.old), as_text(edit.new)
    words = Counter(old.split()), Counter(new.split())
    differing = ((words[0] - words[1]) + (words[1] - words[0])).keys() - {"|"}
    held = [
        row
        for row in rows
        if any(
            sum(len(cell) > 2 and cell in text and cell != text for cell in row) > 1 for text in (old, new)
        )
    ]
    return bool(held) and differing <= {word for row in held for cell in row for word in cell.split()}


def _visit_counters(edited: Mapping[Item, Sequence[Edit]], rows: int, crawl: CrawlState) -> set[str]:
    """The columns that are called views, or that rose in most rows by no more than our own requests."""
    named, risen = set(), []
    for item, edits in edited.items():
        for column, old, new in edits:
            texts = as_text(old), as_text(new)
            if VISITS.search(column):
                named.add(column)
            elif all(text.isdecimal() and len(text) < 10 for text in texts):
                rise = int(texts[1]) - int(texts[0])
                risen += [column] if 0 < rise <= crawl.recent_requests(item.key) else []
    return named | _common(risen, rows)


def _noise(edits: Sequence[Edit], rows: int) -> set[int]:
    """The identities of the edits that say nothing of an item."""
    by_column, noise = defaultdict(list), list[Edit]()
    for edit in edits:
        by_column[edit.column].append(edit)
    for own in by_column.values():
        noise += filter(_is_render_time, own)
        for sign in (_menu_words, _time_of_visit):
            common = _common(filter(None, map(sign, own)), rows)
            noise += (edit for edit in own if common and sign(edit) in common)
    return set(map(id, noise))


def _is_render_time(edit: Edit) -> bool:
    """As in "Page: 12ms, Template: 3ms". A monitor's response time of "5 ms" has no such company."""
    old, new = (RENDER_TIME.sub("", as_text(cell)) for cell in (edit.old, edit.new))
    return old == new and bool(re.search(r"(?i)page|template|render|generat|quer|load", edit.column + old))


def _menu_words(edit: Edit) -> Hashable:
    """When the same words come and go in a long cell of most rows, the cell holds a menu."""
    old, new = (frozenset(as_text(cell).split()) for cell in (edit.old, edit.new))
    return min(len(old), len(new)) >= _MENU_WORDS and old ^ new


def _time_of_visit(edit: Edit) -> Hashable:
    """When most rows go from one time of day to another, each the same in all, the site shows a clock."""
    old, new = as_text(edit.old), as_text(edit.new)
    are_times = _CLOCK.search(old) and _CLOCK.search(new)
    return are_times and (_CLOCK.split(old)[0], _CLOCK.split(new)[0], _CLOCK.findall(new)[0][:2])


def _common(values: Iterable[H], among: int) -> set[H]:
    return {value for value, count in Counter(values).items() if count >= _FEWEST_ALIKE and 2 * count > among}
