"""An SQLite database with an SQL table for each table."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing, nullcontext
from datetime import date
from pathlib import Path

from sitesift.errors import SitesiftError
from sitesift.files import replacing
from sitesift.tables.table import Field, Table, unused_name
from sitesift.tables.values import Cell


def write_sqlite(tables: Sequence[Table], path: Path) -> None:
    """In an existing database, tables of these names are replaced in one transaction; the rest stay."""
    taken: set[str] = set()
    try:
        with (
            nullcontext(path) if path.exists() else replacing(path) as target,
            closing(sqlite3.connect(target, isolation_level=None)) as connection,
        ):
            if connection.execute("PRAGMA application_id").fetchone()[0]:  # a collection's own record, say
                raise SitesiftError(f"{path} is a program's own database. Choose another path.")
            connection.execute("BEGIN IMMEDIATE")
            for table in tables:
                reserved = table.name.lower().startswith("sqlite_")
                _write(connection, unused_name(f"_{table.name}" if reserved else table.name, taken), table)
            connection.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        raise SitesiftError(
            f"Cannot write {path}: {error}. Choose another path, or close what has it open."
        ) from error


def _write(connection: sqlite3.Connection, name: str, table: Table) -> None:
    fields = table.fields
    taken: set[str] = set()
    columns = ", ".join(f"{_quoted(unused_name(field.name, taken))} {_declared(field)}" for field in fields)
    connection.execute(f"DROP TABLE IF EXISTS {_quoted(name)}")
    connection.execute(f"CREATE TABLE {_quoted(name)} ({columns})")
    insert = f"INSERT INTO {_quoted(name)} VALUES ({', '.join('?' * len(fields))})"
    for batch in table.batches():
        connection.executemany(insert, zip(*map(_storable, fields, batch), strict=True))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", "") + '"'


def _declared(field: Field) -> str:
    if field.has_strays:
        return ""  # with a numeric type, SQLite would turn the text "007" into 7
    return "INTEGER" if field.kind == "integer" else "REAL" if field.is_numeric else "TEXT"


def _storable(field: Field, cells: Sequence[Cell]) -> Sequence[Cell]:
    if field.column.many:
        return [
            json.dumps([cell] if isinstance(cell, str) else cell, ensure_ascii=False) if cell else None
            for cell in cells
        ]
    if field.column.type.is_date:
        return [cell.isoformat() if isinstance(cell, date) else cell for cell in cells]
    return cells
