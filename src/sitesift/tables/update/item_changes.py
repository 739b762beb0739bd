"""The change list by item: one line for each real change, whichever of the item's pages show it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal

from sitesift.extraction.markup.outline import spread
from sitesift.models import RawCell
from sitesift.tables.matching import gist
from sitesift.tables.table import as_text
from sitesift.tables.update.changes import Change
from sitesift.tables.update.copies import Copies
from sitesift.tables.update.items import BUY_BUTTON, TableItems
from sitesift.tables.update.row_changes import Edit, RowChange
from sitesift.tables.update.sheets import Row, Sheet
from sitesift.urls import split_paging

LISTED = "_listed"  # what a line is about where an item leaves its list, or comes back, and its page stays
_ROWS_COMPARED, _NEARLY_ALL = 50, 0.9


@dataclass(frozen=True, slots=True)
class Watched:
    """A sheet whose changes are wanted."""

    sheet: Sheet
    name: str
    columns: Mapping[str, str]  # their names, by id


@dataclass(slots=True)
class _ItemChange:
    listed: list[RowChange] = field(default_factory=list)
    own: RowChange | None = None  # of the item's own page


def item_changes(
    watched: Sequence[Watched], changed: Mapping[TableItems, Sequence[RowChange]], copies: Copies
) -> Iterator[list[Change]]:
    """The lines of each row that came, went or changed."""
    for each in watched:
        sheet, lister = each.sheet, _Lister(each, changed, copies)
        parent = _Lister(_whole(sheet.parent), changed, copies) if sheet.parent else None
        if sheet.join and sheet.join.replaces:
            yield from lister.of_joined_rows(sheet.variants)
        elif not sheet.stands_beside:  # its two tables list its changes
            yield from lister.of_plain_rows(parent)


def _whole(sheet: Sheet) -> Watched:
    return Watched(sheet, sheet.spec.name, {column.id: column.name for column in sheet.spec.shown})


class _Lister:
    def __init__(
        self, watched: Watched, changed: Mapping[TableItems, Sequence[RowChange]], copies: Copies
    ) -> None:
        self._sheet, self._name, self._columns = watched.sheet, watched.name, watched.columns
        self._changed, self._copies = changed, copies
        self._specs = {column.id: column for column in watched.sheet.spec.columns}
        self._is_of_author = cache(self._find_if_of_author)

    def of_plain_rows(self, parent: "_Lister | None") -> Iterator[list[Change]]:
        sheet = self._sheet
        for change in self._changed.get(sheet.source, ()):
            url = change.item.version.url
            if sheet.parent and sheet.parent.variants is sheet and url not in sheet.parent_keys:
                continue  # it is one of the parent's own
            cells = self._by_id(sheet.source, change.cells)
            if url in sheet.strays or (sheet.takes and not sheet.takes(cells)):
                continue
            title = parent.title_at(url) if parent and not sheet.has_own_pages else ""
            title = title or sheet.title(cells)
            if change.change != "changed":
                yield [self._whole_row(change.change, change.key, url, cells, title)]
            elif lines := self._lines(change.key, url, self._edits(sheet.source, change), title):
                yield lines

    def of_joined_rows(self, variants: Sheet | None) -> Iterator[list[Change]]:
        for key, item in self._by_item().items():
            if not (variants and item.own and item.own.item.version.url in variants.parent_keys):
                yield from filter(None, self._of_item(key, item))

    def title_at(self, url: str) -> str:
        """Of the item whose page this is, or was."""
        key = self._sheet.owners.of(url) if self._sheet.owners else None
        if row := self._rows.get(key or ""):
            return self._sheet.title(self._sheet.cells(row))
        return next((title for gone, title in self._gone.items() if url.startswith(gone)), "")

    def _of_item(self, key: str, item: _ItemChange) -> Iterator[list[Change]]:
        sheet, own = self._sheet, item.own
        row, details = self._rows.get(key), sheet.details or sheet.source
        own_change = own.change if own else None
        for further in item.listed[1:]:  # rows that lead to the same page
            yield from self._of_item(further.key, _ItemChange([further]))
        listed = item.listed[0] if item.listed else None
        listed_change = listed.change if listed else None
        if row is None and "removed" not in (own_change, listed_change):
            return  # a page in the items' markup that is none of them
        if row is None and not (listed or details.table.is_main) and split_paging(key):
            return  # a further page of a board or a topic
        if row is None:
            cells = self._by_id(sheet.source, listed.cells) if listed else {}
            cells |= self._by_id(details, own.cells) if own else {}
            page = (own or item.listed[0]).item.version.url
            yield [self._whole_row("removed", key, page, cells, sheet.title(cells))]
            return
        cells, page = dict(sheet.cells(row)), row.item.version.url
        is_new_to_list = listed_change == "added" or not row.listed
        is_new_page = own_change == "added" or not row.detail or row.shares_page
        if "added" in (listed_change, own_change) and is_new_to_list and is_new_page:
            yield [self._whole_row("added", row.key, page, cells, sheet.title(cells))]
            return
        edits = self._edits(details, own) if own else {}
        on_page = details.cells(row.detail) if row.detail and not is_new_page else {}
        if listed and sheet.join:
            from_list = {sheet.join.repeats[id] for id in sheet.join.from_list}
            on_page = {id: cell for id, cell in on_page.items() if id not in from_list}
            edits |= {id: edit for id, edit in self._edits(sheet.source, listed).items() if id not in on_page}
        lines = self._lines(row.key, page, edits, sheet.title(cells))
        if not edits and listed_change in ("added", "removed"):
            old, new = ("no", "yes") if listed_change == "added" else ("yes", "no")
            lines = [Change(self._name, "changed", row.key, LISTED, old, new, page, sheet.title(cells))]
        elif own and own_change == "removed":
            gone = own.item.version.url
            lines = [Change(self._name, "changed", row.key, "_page", gone, None, page, sheet.title(cells))]
        yield lines

    def _by_item(self) -> dict[str, _ItemChange]:
        sheet, items = self._sheet, defaultdict[str, _ItemChange](_ItemChange)
        assert sheet.join
        assert sheet.details
        for change in self._changed.get(sheet.details, ()):
            items[change.key].own = change
        keys = {row.listed: row.key for row in sheet.rows}
        link = next(column.name for column in sheet.source.spec.columns if column.id == sheet.join.link)
        for change in self._changed.get(sheet.source, ()):
            is_key = sheet.join.link == sheet.source.link
            address = self._copies.key(as_text(change.cells.get(link))) or change.key
            items[keys.get(change.item) or (change.key if is_key else address)].listed.append(change)
        return items

    def _lines(self, key: str, page: str, edits: Mapping[str, Edit], title: str) -> list[Change]:
        """A price that the page shows with and without tax has changed once."""
        edited = [id for id in self._columns if id in edits and not self._is_of_author(id)]
        if any(self._specs[id].role == "availability" for id in edited):
            edited = [
                id for id in edited if not (self._specs[id].hidden and self._specs[id].role == BUY_BUTTON)
            ]
        kept: list[str] = []
        # A link changes with the name that it stands for.
        for id in [id for id in edited if self._specs[id].source != "link"] or edited:
            if not any(self._echoes(id, other, edits) for other in kept):
                kept.append(id)
        texts = ((self._columns[id], _text(edits[id].old), _text(edits[id].new)) for id in kept)
        return [Change(self._name, "changed", key, name, old, new, page, title) for name, old, new in texts]

    def _find_if_of_author(self, column: str) -> bool:
        """Whether a comment's column is about who wrote it, as "Posts: 52" is: the same on all of theirs."""
        if not self._sheet.parent or self._sheet.has_own_pages:
            return False
        values = [as_text(row.get(column)) for row in self._sample]
        for other in (id for id in self._specs if id != column and self._specs[id].source == "text"):
            names = [as_text(row.get(other)) for row in self._sample]
            pairs = set(zip(names, values, strict=True))
            is_shared = all(names) and 2 * len(set(names)) <= len(names) and len(set(values)) > 2
            if is_shared and len(pairs) == len(set(names)) and not any(_holds(*pair) for pair in pairs):
                return True
        return False

    def _echoes(self, one: str, other: str, edits: Mapping[str, Edit]) -> bool:
        if not all(_holds(a, b) for a, b in zip(edits[one][1:], edits[other][1:], strict=True)):
            return False
        pairs = [(row[one], row[other]) for row in self._sample if row.get(one) and row.get(other)]
        return sum(_holds(*pair) for pair in pairs) >= _NEARLY_ALL * len(pairs)

    def _whole_row(
        self,
        change: Literal["added", "removed"],
        key: str,
        page: str,
        cells: Mapping[str, RawCell],
        title: str,
    ) -> Change:
        ids = (id for id in self._columns if id in cells and self._specs[id].role != BUY_BUTTON)
        text = "; ".join(f"{self._columns[id]}: {as_text(cells[id])}" for id in ids if cells.get(id))
        old, new = (None, text) if change == "added" else (text, None)
        return Change(self._name, change, key, None, old, new, page, title)

    def _edits(self, source: TableItems, change: RowChange) -> dict[str, Edit]:
        ids = self._sheet.column_ids(source)
        return {ids[edit.column]: edit for edit in change.edits if edit.column in ids}

    def _by_id(self, source: TableItems, cells: Mapping[str, RawCell]) -> dict[str, RawCell]:
        ids = self._sheet.column_ids(source)
        return {ids[name]: cell for name, cell in cells.items() if name in ids}

    @cached_property
    def _rows(self) -> dict[str, Row]:
        return {row.key: row for row in self._sheet.rows}

    @cached_property
    def _sample(self) -> list[Mapping[str, RawCell]]:
        return [self._sheet.cells(row) for row in spread(self._sheet.rows, _ROWS_COMPARED)]

    @cached_property
    def _gone(self) -> dict[str, str]:
        """The titles of the items that have been removed, by their keys, the longest first."""
        titles = {
            change.key: self._sheet.title(self._by_id(source, change.cells))
            for source in self._sheet.sources
            for change in self._changed.get(source, ())
            if change.change == "removed"
        }
        return dict(sorted(titles.items(), key=lambda pair: -len(pair[0])))


def _holds(one: RawCell, other: RawCell) -> bool:
    """Whether one says all that the other does: "In stock (9 available)" and "9"."""
    short, long = sorted((as_text(one), as_text(other)), key=len)
    return gist(one) == gist(other) or (bool(short) and short in long)


def _text(cell: RawCell) -> str | None:
    return as_text(cell) or None
