"""A collection's tables on disk: a catalogue, and an SQLite file of displayed text for each table.

A table's rows never change once written. Saving writes new files and then swaps the catalogue, so a failed
run leaves the last good tables, and a reader goes on with the rows that it opened.
"""

import json
import os
import sqlite3
import weakref
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sitesift.cells.types import ColumnType
from sitesift.errors import CollectionError, OutputError
from sitesift.files import replacing
from sitesift.models import RawCell
from sitesift.tables.builder import BATCH_ROWS
from sitesift.tables.table import RawBatch, Table, TableColumn

if TYPE_CHECKING:
    from sitesift.tables.lookup import Lookup

_FOLDER, _CATALOGUE = "rows", "tables.json"
_FORMAT = 1
# A table under this size is sorted or filtered from its rows in well under a tenth of a second.
_LARGE_BYTES = 2 << 20
# Under this size its lookups can wait for the first sort or filter, and a harvest is spared making them.
_PREPARED_BYTES = 8 << 20


class StoredRows:
    """The `source` of a saved table. Rows are numbered from 0, and a list is held as a blob of JSON."""

    def __init__(self, path: Path, ids: Sequence[str]) -> None:
        self.path, self.ids = path, list(ids)
        self.is_large = path.stat().st_size >= _LARGE_BYTES  # first, since connecting makes a missing file
        self._connection = sqlite3.connect(path, check_same_thread=False)
        weakref.finalize(self, self._connection.close)

    def __call__(self) -> Iterator[RawBatch]:
        cursor = self._connection.execute("SELECT * FROM rows")
        while rows := cursor.fetchmany(BATCH_ROWS):
            yield self._batch(rows)

    def take(self, numbers: Sequence[int]) -> RawBatch:
        """These rows, in this order."""
        query = "SELECT * FROM rows WHERE rowid = ? + 1"
        return self._batch([self._connection.execute(query, (number,)).fetchone() for number in numbers])

    def lookups(self, table: Table, columns: Sequence[TableColumn]) -> list["Lookup"]:
        from sitesift.tables.lookup import make_lookups, stored_lookups

        if not self.is_large:
            return list(make_lookups(table, columns))
        return stored_lookups(table, {c: self.path.with_suffix(f".{self.ids.index(c.id)}") for c in columns})

    def _batch(self, rows: list[Any]) -> RawBatch:
        columns = zip(*rows, strict=True) if rows else [()] * len(self.ids)
        return dict(zip(self.ids, map(_decoded, columns), strict=True))


def load_tables(folder: Path) -> list[Table]:
    """The collection's tables, or none if it has not been harvested."""
    home = folder.resolve() / _FOLDER
    if not (home / _CATALOGUE).exists():
        return []
    try:
        catalogue = json.loads((home / _CATALOGUE).read_bytes())
        if catalogue["format"] != _FORMAT:
            return []
        return [_table(home, entry) for entry in catalogue["tables"]]
    except (ValueError, KeyError, TypeError, FileNotFoundError, sqlite3.DatabaseError) as error:
        raise CollectionError(
            f"The tables in {home} are damaged. Delete that folder and harvest again."
        ) from error


def save_tables(folder: Path, tables: Sequence[Table]) -> list[Table]:
    """Make these the collection's tables. Rows that are already stored there are not copied."""
    home = folder.resolve() / _FOLDER
    home.mkdir(parents=True, exist_ok=True)
    entries = []
    for table in tables:
        rows = _stored(home, table)
        if rows.path.stat().st_size > _PREPARED_BYTES:
            rows.lookups(table, table.shown)
        entries.append(_entry(table, rows))
    with replacing(home / _CATALOGUE) as temporary:
        temporary.write_text(json.dumps({"format": _FORMAT, "tables": entries}), encoding="utf-8")
    in_use = {entry["file"].partition(".")[0] for entry in entries}
    for path in home.iterdir():
        if path.suffix in (".sqlite", ".npy", ".partial") and path.name.partition(".")[0] not in in_use:
            with suppress(PermissionError):  # Windows, while someone reads it; a later save removes it
                path.unlink()
    return load_tables(folder)


def _stored(home: Path, table: Table) -> StoredRows:
    source = table.source
    if isinstance(source, StoredRows) and source.path.parent == home and source.path.exists():
        return source
    path = home / f"{os.urandom(8).hex()}.sqlite"
    ids = [column.id for column in table.columns]
    try:
        with replacing(path) as temporary, closing(sqlite3.connect(temporary)) as connection:
            if len(ids) > (most := connection.getlimit(sqlite3.SQLITE_LIMIT_COLUMN)):
                raise OutputError(
                    f"Table {table.name} has {len(ids):,} columns, and a collection holds {most:,}. "
                    "To get it as a file: sitesift extract PAGES -o table.csv"
                )
            connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            connection.execute(f"CREATE TABLE rows ({', '.join(f'c{place}' for place in range(len(ids)))})")
            insert = f"INSERT INTO rows VALUES ({', '.join('?' * len(ids))})"
            for batch in table.source():
                cells = (_encoded(batch[c.id]) if c.many else batch[c.id] for c in table.columns)
                connection.executemany(insert, zip(*cells, strict=True))
            connection.commit()
    except sqlite3.OperationalError as error:
        advice = " Check free space." if error.sqlite_errorcode == sqlite3.SQLITE_FULL else ""
        raise OutputError(f"Cannot save table {table.name} in {home}: {error}.{advice}") from error
    return StoredRows(path, ids)


def _encoded(cells: Sequence[RawCell]) -> list[str | bytes | None]:
    return [
        json.dumps(cell, ensure_ascii=False).encode() if isinstance(cell, list) else cell for cell in cells
    ]


def _decoded(cells: Sequence[Any]) -> Sequence[RawCell]:
    if bytes not in set(map(type, cells)):
        return cells
    return [json.loads(cell) if isinstance(cell, bytes) else cell for cell in cells]


def _entry(table: Table, rows: StoredRows) -> dict[str, Any]:
    columns = [asdict(column) for column in table.columns]
    stored = {"file": rows.path.name, "stored": rows.ids}
    return {"id": table.id, "name": table.name, "length": table.length, "columns": columns, **stored}


def _table(home: Path, entry: dict[str, Any]) -> Table:
    columns = (
        replace(TableColumn(**saved), type=ColumnType.from_json(saved["type"])) for saved in entry["columns"]
    )
    rows = StoredRows(home / entry["file"], entry["stored"])
    return Table(entry["id"], entry["name"], tuple(columns), entry["length"], rows)
