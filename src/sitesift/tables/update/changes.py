"""What a refresh changed: rows added, removed and changed, with their old and new values."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from sitesift.extraction.schema import TableSpec
from sitesift.store.rows import timestamp
from sitesift.store.verdict import Verdict
from sitesift.tables.builder import build_table
from sitesift.tables.table import Table, TableColumn, as_text
from sitesift.tables.update.ledger import Ledger
from sitesift.tables.update.oai_records import RecordRows

_COLUMNS = "id, date, added, removed, changed, checked, unchecked"


class Change(NamedTuple):
    """One changed cell, or a whole row that came or went."""

    table: str
    change: Literal["added", "removed", "changed"]
    key: str
    column: str | None
    old: str | None
    new: str | None
    page: str
    title: str | None = None  # of the item; for a review or a comment, of the item that it belongs to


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
    ledger.db.executemany(f"INSERT INTO changes VALUES ({number}, ?, ?, ?, ?, ?, ?, ?, ?)", entries)
    counts = Counter(row[0].change for row in rows)
    unchecked = sum(verdict.failed.values()) + verdict.left
    totals = (counts["added"], counts["removed"], counts["changed"], verdict.checked, unchecked)
    saved = (number, timestamp(), *totals)
    ledger.db.execute(
        f"INSERT INTO change_lists ({_COLUMNS}, written) VALUES (?, ?, ?, ?, ?, ?, ?, 0)", saved
    )
    return ChangeList(ledger.folder, *saved)


def record_changes(spec: TableSpec, old: RecordRows, new: RecordRows) -> Iterator[list[Change]]:
    for (page, key), cells in (old | new).items():
        title = as_text(cells.get(spec.title))
        text = "; ".join(f"{c.name}: {as_text(cells[c.id])}" for c in spec.shown if cells.get(c.id))
        if (was := old.get((page, key))) is None:
            yield [Change(spec.name, "added", key, None, None, text, page, title)]
        elif (page, key) not in new:
            yield [Change(spec.name, "removed", key, None, text, None, page, title)]
        elif columns := [column for column in spec.shown if was.get(column.id) != cells.get(column.id)]:
            texts = ((c.name, as_text(was.get(c.id)), as_text(cells.get(c.id))) for c in columns)
            yield [
                Change(spec.name, "changed", key, name, before or None, now or None, page, title)
                for name, before, now in texts
            ]
