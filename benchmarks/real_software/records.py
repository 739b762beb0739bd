"""Read a program's SQLite database: its items, and all that a harvest must leave as it was."""

import sqlite3
from contextlib import closing
from pathlib import Path


def rows_of(database: Path, query: str) -> list[dict]:
    with closing(sqlite3.connect(database)) as db:
        db.row_factory = sqlite3.Row
        return [*map(dict, db.execute(query))]


def every_record(database: Path, but: tuple[str, ...]) -> set:
    """Of all tables but those whose names start so. Each begins with its table and its first value."""
    tables = (
        each["name"] for each in rows_of(database, "SELECT name FROM sqlite_master WHERE type = 'table'")
    )
    return {
        (table, *map(str, row.values()))
        for table in tables
        if not table.startswith(("sqlite_", *but))
        for row in rows_of(database, f'SELECT * FROM "{table}"')
    }
