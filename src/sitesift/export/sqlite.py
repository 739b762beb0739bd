"""An SQLite database with an SQL table for each table."""

import json
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from datetime import date
from pathlib import Path

from sitesift.cells.values import Cell
from sitesift.errors import OutputError
from sitesift.export.files import check_width
from sitesift.export.overwriting import SOURCE_COLUMN
from sitesift.files import replacing
from sitesift.tables.table import Field, Table, unused_name

_KEY = "_key"
# As `_write` spells it. SQLite keeps that text, and adds any column that someone has added since.
_OUR_TABLE = re.compile(
    r'CREATE TABLE (?:"[^"]*")+ \((?:(?:"[^"]*")+ (?:INTEGER|REAL|TEXT|)'
    r'(?: UNIQUE| REFERENCES (?:"[^"]*")+ \("_key"\))?(?:, )?)+\)',
    re.DOTALL,
)


def write_sqlite(tables: Sequence[Table], path: Path) -> None:
    """In an existing database, tables of these names are replaced in one transaction; the rest stay."""
    with _database(path) as connection:
        for table in tables:
            check_width(table, connection.getlimit(sqlite3.SQLITE_LIMIT_COLUMN), "SQLite")
        connection.execute("BEGIN IMMEDIATE")
        names = _sql_names(tables)
        referred = {column.references for table in tables for column in table.shown}
        parents = {
            table.id: name
            for name, table in zip(names, tables, strict=True)
            if table.id in referred and any(column.id == column.name == _KEY for column in table.shown)
        }
        for name, table in zip(names, tables, strict=True):
            _write(connection, name, table, parents)
        connection.execute("COMMIT")


def check_sql_tables(tables: Sequence[Table], path: Path) -> None:
    """Refuse if the database has a table of one of these names that sitesift did not write."""
    if not path.exists():
        return
    with _database(path) as connection:
        for name, table in zip(_sql_names(tables), tables, strict=True):
            query = "SELECT sql FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE"
            if (found := connection.execute(query, (name,)).fetchone()) and not _is_ours(found[0], table):
                raise OutputError(
                    f"{path} has a table {name} that sitesift did not write. "
                    "Choose another path, or replace that table with --force."
                )


def _is_ours(sql: str, table: Table) -> bool:
    """One whose `_page` is hidden is known by having just the same columns."""
    names = re.findall(r'"([^"]*)" (?:INTEGER|REAL|TEXT|(?=[,)]))', sql)
    return bool(_OUR_TABLE.fullmatch(sql) and (re.search(f'"{SOURCE_COLUMN}" ', sql) or names == table.names))


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with (
            nullcontext(path) if path.exists() else replacing(path) as target,
            closing(sqlite3.connect(target, isolation_level=None)) as connection,
        ):
            if connection.execute("PRAGMA application_id").fetchone()[0]:  # a collection's own record, say
                raise OutputError(f"{path} is a program's own database. Choose another path.")
            yield connection
    except sqlite3.DatabaseError as error:
        raise OutputError(
            f"Cannot write {path}: {error}. Choose another path, or close what has it open."
        ) from error


def _sql_names(tables: Sequence[Table]) -> list[str]:
    taken: set[str] = set()
    return [unused_name(re.sub(r"(?i)^(?=sqlite_)", "_", table.name), taken) for table in tables]


def _write(connection: sqlite3.Connection, name: str, table: Table, parents: Mapping[str, str]) -> None:
    """`parents` holds the SQL names of the tables that others refer to, by id."""

    def constraint(field: Field) -> str:
        if parent := parents.get(field.column.references):
            return f" REFERENCES {_quoted(parent)} ({_quoted(_KEY)})"
        return " UNIQUE" if table.id in parents and field.column.id == _KEY else ""

    fields = table.fields
    taken: set[str] = set()
    columns = ", ".join(
        f"{_quoted(unused_name(field.name, taken))} {_declared(field)}{constraint(field)}" for field in fields
    )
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
    return "INTEGER" if field.kind in ("integer", "boolean") else "REAL" if field.is_numeric else "TEXT"


def _storable(field: Field, cells: Sequence[Cell]) -> Sequence[Cell]:
    if field.column.many:
        return [
            json.dumps([cell] if isinstance(cell, str) else cell, ensure_ascii=False) if cell else None
            for cell in cells
        ]
    if field.column.type.is_date:
        return [cell.isoformat() if isinstance(cell, date) else cell for cell in cells]
    return cells
