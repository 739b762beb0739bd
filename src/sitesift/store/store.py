"""One open collection."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self

import orjson

from sitesift.models import FoundBy, Page
from sitesift.store import database
from sitesift.store.bodies import Bodies, pack, read_body
from sitesift.store.rows import Failure, Record, Run, RunKind, StoredLink, StoredPage, StoredRef, timestamp
from sitesift.store.writer import Fetch, Headers, RunWriter, kept_headers
from sitesift.urls import url_key, without_userinfo

_PAGES = """SELECT id, url, content_type, body_hash, fetched_at, found_by, relevance, relevant, noindex, wall,
    gone, run, sequence FROM pages"""
# An import commits this often, so that a kill loses little and the log stays small.
_IMPORTS_PER_COMMIT = 256


class Store:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder = folder
        self.db = db
        self._bodies = Bodies(folder.absolute())
        self._run: RunWriter | None = None
        self._imported = 0

    @classmethod
    @contextmanager
    def open(cls, folder: str | Path, write: bool = False) -> Iterator[Self]:
        """With `write`, make the collection if need be and keep other writers out. Readers never wait."""
        folder = Path(folder)
        connect = database.connect_writer if write else database.connect_reader
        try:
            with ExitStack() as stack:
                if write:
                    stack.enter_context(closing(database.lock(folder)))
                db = stack.enter_context(closing(connect(folder)))
                yield cls(folder, db)
                db.commit()
        except sqlite3.Error as error:
            raise database.explain(folder, error) or error from None

    @contextmanager
    def run(self, kind: RunKind) -> Iterator[RunWriter]:
        self._run = RunWriter(self.db, kind)
        try:
            yield self._run
            self._run.end()
        finally:
            self.db.rollback()
            self._run = None

    def add_page(
        self,
        page: Page,
        *,
        found_by: FoundBy = "import",
        fetched_at: datetime | None = None,
        status: int = 200,
        headers: Headers = (),
        noindex: bool = False,
        wall: str | None = None,
    ) -> int:
        """Import a page, inside a `run`, in place of any with the same URL. Returns its id."""
        assert self._run
        url = without_userinfo(page.url)
        page_id: int = self.db.execute(
            """INSERT INTO urls (key, url, host, found_by, state, run) VALUES (?, ?, '', ?, 'stored', ?)
            ON CONFLICT (key) DO UPDATE SET state = 'stored', run = excluded.run, same_as = NULL, kind = NULL
            RETURNING id""",
            (url_key(url), url, found_by, self._run.id),
        ).fetchone()[0]
        when = timestamp(fetched_at)
        fetch = Fetch(url, when, status, kept_headers(headers), page.content_type, pack(page.body))
        self._run.put_page(page_id, fetch, found_by, noindex=noindex, wall=wall)
        self._imported += 1
        if self._imported % _IMPORTS_PER_COMMIT == 0:
            self._run.commit()
        return page_id

    def add_failure(self, url: str, kind: str, reason: str, status: int | None = None) -> None:
        """Note, inside a `run`, something that could not be imported."""
        assert self._run
        url = without_userinfo(url)
        self.db.execute(
            """INSERT OR IGNORE INTO urls (key, url, host, found_by, state, run, status, kind, reason)
            VALUES (?, ?, '', 'import', 'skipped', ?, ?, ?, ?)""",
            (url_key(url), url, self._run.id, status, kind, reason),
        )

    def pages(self, *, since: int | None = None, relevant: bool | None = None) -> Iterator[StoredPage]:
        """The live pages, oldest change first. With `since`, all that changed after it, gone ones too."""
        rows = self.db.execute(
            f"""{_PAGES} WHERE sequence > coalesce(?1, 0) AND (?1 IS NOT NULL OR NOT gone)
            AND (?2 IS NULL OR relevant = ?2) ORDER BY sequence""",
            (since, relevant),
        )
        return map(_stored_page, rows)

    def page_count(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM pages WHERE NOT gone").fetchone()[0])

    def sequence(self) -> int:
        """The number of the latest change to any page."""
        return int(self.db.execute("SELECT coalesce(max(sequence), 0) FROM pages").fetchone()[0])

    def page(self, page_id: int) -> StoredPage | None:
        row = self.db.execute(f"{_PAGES} WHERE id = ?", (page_id,)).fetchone()
        return _stored_page(row) if row else None

    def page_at(self, url: str) -> StoredPage | None:
        """The page under any spelling of its URL, or under one that redirects to it or repeats it."""
        row = self.db.execute(
            f"{_PAGES} WHERE id = (SELECT coalesce(same_as, id) FROM urls WHERE key = ?)", (url_key(url),)
        ).fetchone()
        return _stored_page(row) if row else None

    def load(self, stored: StoredPage) -> Page:
        return Page(stored.url, read_body(self.db, stored.body_hash), stored.content_type)

    def ref(self, stored: StoredPage) -> StoredRef:
        return StoredRef(self._bodies, stored.url, stored.content_type, stored.body_hash)

    def count_pages_where(self, flag: Literal["noindex", "relevant", "wall"]) -> int:
        query = f"SELECT count(*) FROM pages WHERE coalesce({flag}, 0) != 0 AND NOT gone"
        return int(self.db.execute(query).fetchone()[0])

    def response(self, stored: StoredPage) -> tuple[int, list[tuple[str, str]]]:
        """The status and headers that came with the body, less cookies and those about the transfer."""
        status, headers = self.db.execute(
            "SELECT status, headers FROM fetches WHERE id = (SELECT fetch FROM pages WHERE id = ?)",
            (stored.id,),
        ).fetchone()
        return status, [(name, value) for name, value in json.loads(headers)]

    def failures(self, kind: str | None = None, offset: int = 0, limit: int = -1) -> Iterator[Failure]:
        rows = self.db.execute(
            """SELECT url, kind, reason, status, found_by, run FROM urls
            WHERE kind IS NOT NULL AND (?1 IS NULL OR kind = ?1) ORDER BY id LIMIT ?2 OFFSET ?3""",
            (kind, limit, offset),
        )
        return (Failure(*row) for row in rows)

    def urls(self) -> Iterator[tuple[int, str]]:
        """The id and address of every known URL, fetched or not."""
        return self.db.execute("SELECT id, url FROM urls ORDER BY id")

    def links(self, *, since: int = 0) -> Iterator[StoredLink]:
        """The links within scope, of the pages that changed after `since`."""
        same_as = dict(self.db.execute("SELECT id, same_as FROM urls WHERE same_as IS NOT NULL"))
        rows = self.db.execute(
            "SELECT source, targets FROM links JOIN pages ON id = source WHERE sequence > ?", (since,)
        )
        for source, targets in rows:
            for target, anchor, score in orjson.loads(targets):
                yield StoredLink(source, same_as.get(target, target), anchor, score)

    def link_targets(self, source: int) -> list[int]:
        row = self.db.execute("SELECT targets FROM links WHERE source = ?", (source,)).fetchone()
        return [link[0] for link in orjson.loads(row[0])] if row else []

    def earlier_version(self, stored: StoredPage, before_run: int) -> Fetch | None:
        """The last body that its URL gave before that run."""
        row = self.db.execute(
            """SELECT fetched_at, status, headers, body_hash FROM fetches
            WHERE url = ? AND run < ? AND body_hash NOT NULL ORDER BY id DESC""",
            (stored.url, before_run),
        ).fetchone()
        if not row:
            return None
        headers = tuple((name, value) for name, value in json.loads(row[2]))
        content_type = {name.lower(): value for name, value in headers}.get("content-type", "text/html")
        return Fetch(stored.url, row[0], row[1], headers, content_type, pack(read_body(self.db, row[3])))

    def records(self) -> Iterator[Record]:
        rows = self.db.execute("SELECT * FROM records ORDER BY repository, identifier")
        for repository, identifier, datestamp, fields, landing_url, relevance in rows:
            yield Record(repository, identifier, datestamp, json.loads(fields), landing_url, relevance)

    def runs(self) -> list[Run]:
        rows = self.db.execute("SELECT id, kind, started_at, ended_at, complete FROM runs ORDER BY id")
        return [Run(number, kind, start, end, bool(complete)) for number, kind, start, end, complete in rows]

    def setting(self, name: str, default: Any = None) -> Any:
        """A JSON value. The setting "id" tells this collection from every other."""
        row = self.db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return default if not row or (value := json.loads(row[0])) is None else value

    def set_setting(self, name: str, value: object) -> None:
        """Inside a run it is committed with the run's pages; outside one, at once."""
        self.db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))
        if not self._run:
            self.db.commit()


def _stored_page(row: Any) -> StoredPage:
    relevant, noindex, wall, gone = row[7:11]
    flags = (None if relevant is None else bool(relevant), bool(noindex), wall, bool(gone))
    return StoredPage(*(row[:7] + flags + row[11:]))
