"""What a refresh changed: rows added, removed and changed, with their old and new values."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Literal, NamedTuple

from sitesift.extraction.schema import Column, TableSpec
from sitesift.store.rows import timestamp
from sitesift.tables.builder import build_table
from sitesift.tables.table import Table, TableColumn, as_text
from sitesift.tables.upkeep.ledger import Ledger, Row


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
        "SELECT * FROM change_lists WHERE NOT (written AND ?) ORDER BY id DESC", (unwritten,)
    )
    return [ChangeList(ledger.folder, *row[:-1]) for row in rows]


def mark_written(ledger: Ledger) -> None:
    ledger.db.execute("UPDATE change_lists SET written = 1")


def record_changes(
    ledger: Ledger, specs: Mapping[str, TableSpec], new_columns: Collection[str]
) -> ChangeList:
    """Compare the rows with the ledger's snapshot. A column that has only now been learned is no change."""
    number = ledger.db.execute("SELECT coalesce(max(id), 0) + 1 FROM change_lists").fetchone()[0]
    counts = Counter[str]()
    for table, spec in specs.items():
        columns = [column for column in spec.shown if column.id not in new_columns]
        for old, new in _pairs(ledger, table, columns):
            changes = list(_describe(spec, columns, old, new))
            counts[changes[0].change] += 1
            ledger.db.executemany(f"INSERT INTO changes VALUES ({number}, ?, ?, ?, ?, ?, ?, ?)", changes)
    totals = (number, timestamp(), counts["added"], counts["removed"], counts["changed"])
    ledger.db.execute("INSERT INTO change_lists VALUES (?, ?, ?, ?, ?, 0)", totals)
    return ChangeList(ledger.folder, *totals)


def _pairs(ledger: Ledger, table: str, columns: list[Column]) -> Iterator[tuple[Row | None, Row | None]]:
    """Rows that differ, paired by key. Which page a row is on, and how often it is listed, do not count."""
    rows = ledger.db.execute(
        """SELECT 0, * FROM before WHERE tbl = ?1 UNION ALL SELECT 1, * FROM rows WHERE tbl = ?1
        ORDER BY key, page""",
        (table,),
    )
    for _, same_key in groupby(rows, key=lambda row: row[3]):
        sides: tuple[dict[bytes, Row], dict[bytes, Row]] = ({}, {})
        for side, *row in same_key:
            sides[side].setdefault(row[3], Row(*row))
        if sides[0].keys() == sides[1].keys():
            continue
        old, new = ({_shown(row, columns): row for row in side.values()} for side in sides)
        went = [row for values, row in old.items() if values not in new]
        came = [row for values, row in new.items() if values not in old]
        if old and new:  # the item is still there, though a page that failed to load may list it as it was
            standing = next(iter(old.values()))
            yield from ((was or standing, now) for was, now in zip_longest(went, came) if now)
        else:
            yield from zip_longest(went, came)


def _shown(row: Row, columns: list[Column]) -> tuple[str, ...]:
    cells = row.cells
    return tuple(as_text(cells.get(column.id)) for column in columns)


def _describe(spec: TableSpec, columns: list[Column], old: Row | None, new: Row | None) -> Iterator[Change]:
    if old and new:
        for column, was, now in zip(columns, _shown(old, columns), _shown(new, columns), strict=True):
            if was != now:
                yield Change(spec.name, "changed", new.key, column.name, was or None, now or None, new.page)
    elif new:
        yield Change(spec.name, "added", new.key, None, None, _whole(spec, new), new.page)
    elif old:
        yield Change(spec.name, "removed", old.key, None, _whole(spec, old), None, old.page)


def _whole(spec: TableSpec, row: Row) -> str:
    values = zip(spec.shown, _shown(row, spec.shown), strict=True)
    return "; ".join(f"{column.name}: {value}" for column, value in values if value)
