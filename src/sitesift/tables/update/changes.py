"""What a refresh changed: rows added, removed and changed, with their old and new values."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from sitesift.extraction.schema import TableSpec
from sitesift.models import RawCell
from sitesift.store.rows import timestamp
from sitesift.store.verdict import Verdict
from sitesift.tables.builder import build_table
from sitesift.tables.keys import Cells
from sitesift.tables.table import Table, TableColumn, as_text
from sitesift.tables.update.comparison import Comparison
from sitesift.tables.update.ledger import Ledger
from sitesift.tables.update.oai_records import RecordRows

_COLUMNS = "id, date, added, removed, changed, checked, unchecked"
_MENU_WORDS, _FEWEST_ALIKE = 8, 3


class Change(NamedTuple):
    """One changed cell, or a whole row that came or went."""

    table: str
    change: Literal["added", "removed", "changed"]
    key: str
    column: str | None
    old: str | None
    new: str | None
    page: str


@dataclass(frozen=True, slots=True)
class ChangeList:
    folder: Path
    number: int
    date: str
    added: int
    removed: int
    changed: int  # rows, as the other two
    checked: int  # pages
    unchecked: int  # pages that failed or were not asked for, and so may have changed too

    @property
    def complete(self) -> bool:
        return not self.unchecked

    @property
    def path(self) -> Path:
        return self.folder / "changes" / f"{self.date[:10]}_{self.number:04}.csv"

    @property
    def table(self) -> Table:
        columns = [TableColumn(name, name) for name in Change._fields]
        return build_table("changes", "changes", columns, (change._asdict() for change in self)).raw()

    def count(self) -> int:
        """How many entries it has: a changed row has one for each column."""
        with Ledger.open(self.folder) as ledger:
            return int(
                ledger.db.execute("SELECT count(*) FROM changes WHERE list = ?", (self.number,)).fetchone()[0]
            )

    def read(self, offset: int = 0, limit: int = -1) -> list[Change]:
        return list(self._read(offset, limit))

    def __iter__(self) -> Iterator[Change]:
        return self._read(0, -1)

    def _read(self, offset: int, limit: int) -> Iterator[Change]:
        with Ledger.open(self.folder) as ledger:
            query = "SELECT * FROM changes WHERE list = ? ORDER BY rowid LIMIT ? OFFSET ?"
            yield from (Change(*row[1:]) for row in ledger.db.execute(query, (self.number, limit, offset)))


def change_lists(ledger: Ledger, *, unwritten: bool = False) -> list[ChangeList]:
    """Newest first."""
    rows = ledger.db.execute(
        f"SELECT {_COLUMNS} FROM change_lists WHERE NOT (written AND ?) ORDER BY id DESC", (unwritten,)
    )
    return [ChangeList(ledger.folder, *row) for row in rows]


def mark_written(ledger: Ledger) -> None:
    ledger.db.execute("UPDATE change_lists SET written = 1")


def save_changes(ledger: Ledger, rows: Sequence[Sequence[Change]], verdict: Verdict) -> ChangeList:
    """`rows` holds the entries of each row that came, went or changed."""
    number = ledger.db.execute("SELECT coalesce(max(id), 0) + 1 FROM change_lists").fetchone()[0]
    entries = (change for row in rows for change in row)
    ledger.db.executemany(f"INSERT INTO changes VALUES ({number}, ?, ?, ?, ?, ?, ?, ?)", entries)
    counts = Counter(row[0].change for row in rows)
    unchecked = sum(verdict.failed.values()) + verdict.left
    totals = (counts["added"], counts["removed"], counts["changed"], verdict.checked, unchecked)
    saved = (number, timestamp(), *totals)
    ledger.db.execute(
        f"INSERT INTO change_lists ({_COLUMNS}, written) VALUES (?, ?, ?, ?, ?, ?, ?, 0)", saved
    )
    return ChangeList(ledger.folder, *saved)


def list_changes(comparison: Comparison, not_new: Collection[str]) -> Iterator[list[Change]]:
    """`not_new` holds the keys and URLs of what is new only to the collection, and not to the site."""
    rows, spec = comparison.rows, comparison.rows.spec
    keys = {item: key for key, item in rows.rows()} if comparison.changed or comparison.added else {}
    names = {column.id: column.name for column in spec.columns}
    edits = [(item, list(rows.differences(was, item))) for was, item in comparison.changed]
    menus = _menu_edits((edit for _, row in edits for edit in row), len(comparison.items))
    for item, row in edits:
        if changes := [
            Change(spec.name, "changed", keys[item], names[column], _text(was), _text(now), item.version.url)
            for column, was, now in row
            if not menus or _edit(column, was, now) not in menus
        ]:
            yield changes
    pages = len({item.version.url for alike in comparison.items.values() for item in alike})
    for items, is_new in ((comparison.added, True), (comparison.removed, False)):
        # A box of recent posts gains the same row on every page.
        everywhere = _common((item.digest for item in items if rows.is_inner), pages)
        for item in items:
            url = item.version.url
            if item.digest not in everywhere and not (is_new and (item.key in not_new or url in not_new)):
                yield [_whole_row(spec, keys.get(item, item.key), url, rows.cells(item), is_new=is_new)]


def record_changes(spec: TableSpec, old: RecordRows, new: RecordRows) -> Iterator[list[Change]]:
    for (page, key), cells in (old | new).items():
        if (was := old.get((page, key))) is None or (page, key) not in new:
            yield [_whole_row(spec, key, page, cells, is_new=was is None)]
        elif columns := [column for column in spec.shown if was.get(column.id) != cells.get(column.id)]:
            yield [
                Change(spec.name, "changed", key, c.name, _text(was.get(c.id)), _text(cells.get(c.id)), page)
                for c in columns
            ]


def _whole_row(spec: TableSpec, key: str, page: str, cells: Cells, *, is_new: bool) -> Change:
    text = "; ".join(f"{c.name}: {as_text(cells[c.id])}" for c in spec.shown if cells.get(c.id))
    if is_new:
        return Change(spec.name, "added", key, None, None, text, page)
    return Change(spec.name, "removed", key, None, text, None, page)


def _menu_edits(edits: Iterable[tuple[str, RawCell, RawCell]], rows: int) -> set[Hashable]:
    """When the same words come and go in a long cell of most rows, the cell holds a menu."""
    long = (edit for edit in edits if all(len(_words(cell)) >= _MENU_WORDS for cell in edit[1:]))
    return _common((_edit(*edit) for edit in long), rows)


def _common(values: Iterable[Hashable], among: int) -> set[Hashable]:
    return {value for value, count in Counter(values).items() if count >= _FEWEST_ALIKE and 2 * count > among}


def _edit(column: str, was: RawCell, now: RawCell) -> Hashable:
    return column, _words(was) ^ _words(now)


def _words(cell: RawCell) -> frozenset[str]:
    return frozenset(as_text(cell).split())


def _text(cell: RawCell) -> str | None:
    return as_text(cell) or None
