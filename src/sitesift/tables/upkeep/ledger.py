"""What each page gave when it was last read. One transaction covers a harvest, so a kill loses no history."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Self

import orjson

from sitesift.errors import SitesiftError
from sitesift.files import replacing
from sitesift.models import RawCell

FILE_NAME = "ledger.sqlite"
_FORMAT = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS pages (url TEXT PRIMARY KEY, body_hash, kind, version, reason, language, seen);
-- `missed` is the day a row was last seen, if it has left its page but may be on one that was not loaded.
CREATE TABLE IF NOT EXISTS rows (tbl, page, key, cells, missed);
CREATE INDEX IF NOT EXISTS rows_by_page ON rows (page);
CREATE INDEX IF NOT EXISTS rows_by_table ON rows (tbl);
-- Files that the last commit promised, until they are written.
CREATE TABLE IF NOT EXISTS outbox (path TEXT PRIMARY KEY, content);
CREATE TABLE IF NOT EXISTS change_lists (id INTEGER PRIMARY KEY, date, added, removed, changed, written);
CREATE TABLE IF NOT EXISTS changes (list, tbl, change, key, col, old, new, page);
CREATE INDEX IF NOT EXISTS changes_by_list ON changes (list);
PRAGMA user_version = {_FORMAT};
COMMIT;
"""


class Entry(NamedTuple):
    """A page, as it was when its rows were read."""

    url: str
    body_hash: str
    kind: str | None
    version: str | None  # of the kind's template
    reason: str | None  # why it is in no table
    language: str | None
    seen: str  # the day


class Row(NamedTuple):
    table: str
    page: str
    key: str
    packed: bytes
    missed: str | None = None

    @property
    def cells(self) -> dict[str, RawCell]:
        cells: dict[str, RawCell] = orjson.loads(self.packed)
        return cells


class Ledger:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self.db = db
        self.has_snapshot = False

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Self]:
        path = folder / FILE_NAME
        try:
            with closing(sqlite3.connect(path, isolation_level=None, timeout=30)) as db:
                if (version := db.execute("PRAGMA user_version").fetchone()[0]) == 0:
                    db.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")
                elif version != _FORMAT:
                    raise SitesiftError(
                        f"{path} is from another version of sitesift. Use that, or delete the file."
                    )
                yield cls(folder, db)
        except sqlite3.DatabaseError as error:
            raise SitesiftError(
                f"Cannot use {path}: {error}. Check free space, or delete the file."
            ) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield
        self.deliver()

    @contextmanager
    def trial(self) -> Iterator[Callable[[], object]]:
        """Gives a function that undoes all that the block has done so far."""
        self.db.execute("SAVEPOINT trial")
        yield lambda: self.db.execute("ROLLBACK TO trial")
        self.db.execute("RELEASE trial")

    def promise(self, path: Path, content: str) -> None:
        """Write this file of the collection if, and only if, the transaction commits."""
        self.db.execute("INSERT OR REPLACE INTO outbox VALUES (?, ?)", (path.as_posix(), content))

    def deliver(self) -> None:
        for name, content in self.db.execute("SELECT * FROM outbox").fetchall():
            (self.folder / name).parent.mkdir(exist_ok=True)
            with replacing(self.folder / name) as temporary:
                temporary.write_text(content, encoding="utf-8")
        self.db.execute("DELETE FROM outbox")

    def entries(self) -> dict[str, Entry]:
        return {row[0]: Entry(*row) for row in self.db.execute("SELECT * FROM pages")}

    def entry(self, url: str) -> Entry | None:
        row = self.db.execute("SELECT * FROM pages WHERE url = ?", (url,)).fetchone()
        return Entry(*row) if row else None

    def note(self, entries: Iterable[Entry]) -> None:
        self.db.executemany("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", entries)

    def put(self, page: str, rows: Iterable[Row]) -> None:
        self.db.execute("DELETE FROM rows WHERE page = ?", (page,))
        self.add(rows)

    def add(self, rows: Iterable[Row]) -> None:
        self.db.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", rows)

    def forget(self, urls: Collection[str]) -> None:
        self.db.executemany("DELETE FROM pages WHERE url = ?", ((url,) for url in urls))
        self.db.executemany("DELETE FROM rows WHERE page = ?", ((url,) for url in urls))

    def pages_without_rows(self) -> list[Entry]:
        query = "SELECT * FROM pages WHERE NOT EXISTS (SELECT 1 FROM rows WHERE page = url)"
        return [Entry(*row) for row in self.db.execute(query)]

    def tables(self) -> list[str]:
        return [table for (table,) in self.db.execute("SELECT DISTINCT tbl FROM rows")]

    def drop(self, table: str) -> None:
        self.db.execute("DELETE FROM rows WHERE tbl = ?", (table,))

    def rows_on(self, page: str) -> list[Row]:
        return [
            Row(*row) for row in self.db.execute("SELECT * FROM rows WHERE page = ? ORDER BY rowid", (page,))
        ]

    def rows_of(self, table: str) -> Iterator[Row]:
        return (
            Row(*row) for row in self.db.execute("SELECT * FROM rows WHERE tbl = ? ORDER BY rowid", (table,))
        )

    def take_snapshot(self) -> None:
        """Keep the rows as they are now in `before`, where `missed` is the day each was last seen."""
        self.db.execute(
            """CREATE TEMP TABLE before AS SELECT tbl, page, key, cells, coalesce(missed, seen) AS missed
            FROM rows LEFT JOIN pages ON url = page"""
        )
        self.db.execute("DELETE FROM rows WHERE missed IS NOT NULL")
        self.has_snapshot = True

    def restore_missing(self, table: str, gone: Collection[str]) -> None:
        """Put back the rows that left the table, unless their page or the one they link to is gone."""
        missing = self.db.execute(
            "SELECT * FROM before WHERE tbl = ?1 AND key NOT IN (SELECT key FROM rows WHERE tbl = ?1)",
            (table,),
        ).fetchall()
        self.add(row for row in map(Row._make, missing) if row.page not in gone and row.key not in gone)

    def rewrite(self, table: str, change: Callable[[Sequence[Row]], Iterable[Row]]) -> None:
        """Pass each page's rows of a table through `change`, in the snapshot too."""
        for name in ("rows", "before") if self.has_snapshot else ("rows",):
            self.db.execute(
                f"CREATE TEMP TABLE old AS SELECT * FROM {name} WHERE tbl = ? ORDER BY page, rowid", (table,)
            )
            self.db.execute(f"DELETE FROM {name} WHERE tbl = ?", (table,))
            for _, rows in groupby(
                map(Row._make, self.db.execute("SELECT * FROM old")), lambda row: row.page
            ):
                self.db.executemany(f"INSERT INTO {name} VALUES (?, ?, ?, ?, ?)", change(list(rows)))
            self.db.execute("DROP TABLE old")
