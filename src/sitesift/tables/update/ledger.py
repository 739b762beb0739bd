"""Which versions of which pages the tables were last made from, and what has changed since the first run.

One transaction covers a harvest, templates included, so a kill loses no history.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import orjson

from sitesift.errors import CollectionError
from sitesift.files import replacing
from sitesift.store import FILE_NAME as COLLECTION
from sitesift.tables.kinds import Kind

FILE_NAME = "ledger.sqlite"
_FORMAT = 3
_SCHEMA = """
CREATE TABLE versions (url, body_hash, content_type, seen, kind, reason, held);
CREATE INDEX versions_by_url ON versions (url);
-- A cache of what each reader found in each version.
CREATE TABLE readings (url, body_hash, reader, content, UNIQUE (url, body_hash, reader));
CREATE TABLE marks (run, last_url, backlog);
CREATE TABLE records (repository, identifier, cells);
-- Files that the last commit promised, until they are written. With no content, the file is deleted.
CREATE TABLE IF NOT EXISTS outbox (path TEXT PRIMARY KEY, content);
CREATE TABLE IF NOT EXISTS change_lists (id INTEGER PRIMARY KEY, date, added, removed, changed, written);
ALTER TABLE change_lists ADD checked DEFAULT 0;
ALTER TABLE change_lists ADD unchecked DEFAULT 0;
CREATE TABLE IF NOT EXISTS changes (list, tbl, change, key, col, old, new, page);
CREATE INDEX IF NOT EXISTS changes_by_list ON changes (list);
"""
# Format 1 kept rows, where format 2 keeps the versions that they came from. A row that it kept after the row
# had left its page (`missed`) came from an earlier body of that page.
_FROM_FORMAT_1 = """
INSERT INTO versions SELECT url, old.body_hash, content_type, seen, kind, reason, NULL
    FROM main.pages AS old JOIN store.pages USING (url);
INSERT INTO versions SELECT url, fetches.body_hash, content_type, missed, kind, NULL, '{"reader": ""}'
    FROM (SELECT DISTINCT page AS url, missed FROM rows WHERE missed IS NOT NULL)
    JOIN versions USING (url) JOIN store.fetches USING (url)
    WHERE fetches.body_hash != versions.body_hash AND substr(fetched_at, 1, 10) <= missed
    GROUP BY url, missed HAVING max(fetches.id);
-- See kept_rows.py.
INSERT INTO readings SELECT url, body_hash, 'format 1',
    json_group_array(json_array(tbl, json(CAST(cells AS TEXT))))
    FROM (SELECT * FROM rows WHERE missed IS NULL ORDER BY rowid) JOIN main.pages ON url = page GROUP BY url;
INSERT INTO marks SELECT (SELECT max(id) FROM store.runs), max(id), max(id) * max(state = 'queued')
    FROM store.urls HAVING max(id);
INSERT INTO main.records SELECT page, key, cells FROM rows WHERE tbl = 'oai';
DROP TABLE main.pages;
DROP TABLE rows;
"""
_FROM_FORMAT_2 = "ALTER TABLE changes ADD title;"


@dataclass(slots=True)
class Held:
    """The rows of a version that stay in the tables, since nothing shows that the site removed them."""

    reader: str  # for another reader the places mean nothing, and every row is held
    places: dict[str, list[int]] = field(default_factory=dict)  # by the id of the table's spec
    doubted: bool = False  # they seemed to be gone, and the next refresh may confirm it


@dataclass(slots=True, eq=False)
class PageVersion:
    """One body that a URL has had."""

    url: str
    body_hash: str
    content_type: str
    seen: str  # the last day on which it loaded
    kind: Kind | None = None
    reason: str | None = None  # why it gives no rows
    held: Held | None = None  # set where the page has changed, gone or failed to load since

    @property
    def is_read(self) -> bool:
        return self.kind is not None and not self.reason


class Marks(NamedTuple):
    """How far the collection had come when the tables were last made."""

    run: int = 0
    last_url: int = 0  # ids rise, so a URL with a larger one is new
    backlog: int = 0  # URLs up to this id were known to a crawl that stopped short of them


class Ledger:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self.db = db

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Self]:
        path = folder / FILE_NAME
        try:
            with closing(sqlite3.connect(path, isolation_level=None, timeout=30)) as db:
                if _format(db) < _FORMAT:
                    _upgrade(db, folder)
                if _format(db) != _FORMAT:
                    raise CollectionError(f"{path} is from a later sitesift. Use that, or delete the file.")
                yield cls(folder, db)
        except sqlite3.DatabaseError as error:
            raise CollectionError(
                f"Cannot use {path}: {error}. Check free space, or delete the file."
            ) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield
        self.deliver()

    def promise(self, path: Path, content: str | None) -> None:
        """Write or delete this file of the collection if, and only if, the transaction commits."""
        self.db.execute("INSERT OR REPLACE INTO outbox VALUES (?, ?)", (path.as_posix(), content))

    def deliver(self) -> None:
        for name, content in self.db.execute("SELECT * FROM outbox").fetchall():
            path = self.folder / name
            if content is None:
                path.unlink(missing_ok=True)
                continue
            path.parent.mkdir(exist_ok=True)
            with replacing(path) as temporary:
                temporary.write_text(content, encoding="utf-8")
        self.db.execute("DELETE FROM outbox")

    def marks(self) -> Marks:
        return Marks(*self.db.execute("SELECT * FROM marks").fetchone() or ())

    def versions(self, kinds: Iterable[Kind], url: str | None = None) -> list[PageVersion]:
        """Of one page, or of all. A version whose template is not among `kinds` has none."""
        by_id = {kind.id: kind for kind in kinds}
        where, values = ("WHERE url = ?", [url]) if url else ("", [])
        rows = self.db.execute(f"SELECT * FROM versions {where} ORDER BY rowid", values)
        return [
            PageVersion(at, digest, media, seen, by_id.get(kind), reason, held and Held(**orjson.loads(held)))
            for at, digest, media, seen, kind, reason, held in rows
        ]

    def save(self, versions: Iterable[PageVersion], marks: Marks) -> None:
        self.db.execute("DELETE FROM versions")
        self.db.executemany(
            "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (v.url, v.body_hash, v.content_type, v.seen, v.kind and v.kind.id, v.reason, _packed(v.held))
                for v in versions
            ),
        )
        self.db.execute("DELETE FROM marks")
        self.db.execute("INSERT INTO marks VALUES (?, ?, ?)", marks)


def _packed(held: Held | None) -> bytes | None:
    return orjson.dumps(held) if held else None


def _format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(db: sqlite3.Connection, folder: Path) -> None:
    db.execute("PRAGMA journal_mode = WAL")
    earlier = _format(db)
    if earlier == 1:
        db.execute("ATTACH ? AS store", (str(folder / COLLECTION),))
    steps = {0: _SCHEMA, 1: _SCHEMA + _FROM_FORMAT_1}.get(earlier, "") + _FROM_FORMAT_2
    try:
        if earlier < _FORMAT:
            db.executescript(f"BEGIN; {steps} PRAGMA user_version = {_FORMAT}; COMMIT")
    except sqlite3.OperationalError:
        db.rollback()
        if _format(db) == earlier:  # otherwise another process has just done it
            raise
    if earlier == 1:
        db.execute("DETACH store")
