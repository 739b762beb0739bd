"""What a run adds to the record."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

import orjson

from sitesift.media.headers import is_secret
from sitesift.models import FoundBy
from sitesift.store.bodies import PackedBody
from sitesift.store.rows import Record, RunKind, timestamp

Headers: TypeAlias = Mapping[str, str] | Iterable[tuple[str, str]]

# These describe the bytes on the wire, and bodies are kept decoded.
_OF_THE_TRANSFER = {"connection", "keep-alive", "content-encoding", "content-length", "transfer-encoding"}


class Fetch(NamedTuple):
    """One request, and what came of it."""

    url: str
    fetched_at: str
    status: int | None  # None where no answer came
    headers: tuple[tuple[str, str], ...] = ()
    content_type: str = ""
    body: PackedBody | None = None


def kept_headers(headers: Headers) -> tuple[tuple[str, str], ...]:
    pairs = headers.items() if isinstance(headers, Mapping) else headers
    return tuple(
        (str(name), value)
        for name, value in pairs
        if name.lower() not in _OF_THE_TRANSFER and not is_secret(name)
    )


class RunWriter:
    """Nothing is durable until `commit`, so a kill loses whole visits and never part of one."""

    def __init__(self, db: sqlite3.Connection, kind: RunKind) -> None:
        self._db = db
        self.id: int = db.execute(
            "INSERT INTO runs (kind, started_at) VALUES (?, ?) RETURNING id", (kind, timestamp())
        ).fetchone()[0]
        self.complete = True
        self._sequence: int = db.execute("SELECT coalesce(max(sequence), 0) FROM pages").fetchone()[0]

    def commit(self) -> None:
        self._db.commit()

    def end(self) -> None:
        self._db.execute(
            "UPDATE runs SET ended_at = ?, complete = ? WHERE id = ?", (timestamp(), self.complete, self.id)
        )
        self.commit()

    def add_fetch(self, fetch: Fetch) -> int:
        named = {name.lower(): value for name, value in fetch.headers}
        etag, modified = (_storable(named.get(name)) for name in ("etag", "last-modified"))
        headers, digest = None, None
        if fetch.body:
            headers, digest = json.dumps(fetch.headers), fetch.body.hash
            self._db.execute("INSERT OR IGNORE INTO bodies VALUES (?, ?)", (digest, fetch.body.packed))
        cursor = self._db.execute(
            "INSERT INTO fetches VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (self.id, fetch.url, fetch.fetched_at, fetch.status, etag, modified, headers, digest),
        )
        return cursor.lastrowid or 0

    def put_page(
        self,
        url_id: int,
        fetch: Fetch,
        found_by: FoundBy,
        *,
        noindex: bool = False,
        wall: str | None = None,
        text_hash: int | None = None,
        echo_hash: int | None = None,
    ) -> None:
        assert fetch.body
        self._db.execute(
            """INSERT INTO pages (id, url, content_type, body_hash, fetched_at, found_by, noindex, wall,
                                  run, sequence, fetch, text_hash, echo_hash)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET
                sequence = CASE
                    WHEN gone OR (url, content_type, body_hash, noindex)
                        != (excluded.url, excluded.content_type, excluded.body_hash, excluded.noindex)
                    THEN excluded.sequence ELSE sequence END,
                url = excluded.url, content_type = excluded.content_type, body_hash = excluded.body_hash,
                fetched_at = excluded.fetched_at, noindex = excluded.noindex, wall = excluded.wall, gone = 0,
                run = excluded.run, fetch = excluded.fetch, text_hash = excluded.text_hash,
                echo_hash = excluded.echo_hash""",
            (
                *(url_id, fetch.url, _storable(fetch.content_type), fetch.body.hash, fetch.fetched_at),
                *(found_by, noindex, wall, self.id, self._next(), self.add_fetch(fetch)),
                *(text_hash, echo_hash),
            ),
        )

    def confirm_page(self, page_id: int, fetch: Fetch) -> None:
        """The server says that the stored page has not changed."""
        self.add_fetch(fetch)
        self._db.execute(
            "UPDATE pages SET fetched_at = ?, run = ? WHERE id = ?", (fetch.fetched_at, self.id, page_id)
        )

    def judge_page(self, page_id: int, relevance: float | None, relevant: bool | None) -> None:
        self._db.execute(
            """UPDATE pages SET relevance = ?1, relevant = ?2, sequence = ?3
            WHERE id = ?4 AND (relevance, relevant) IS NOT (?1, ?2)""",
            (relevance, relevant, self._next(), page_id),
        )

    def mark_gone(self, page_id: int) -> None:
        self._db.execute(
            "UPDATE pages SET gone = 1, run = ?, sequence = ? WHERE id = ? AND NOT gone",
            (self.id, self._next(), page_id),
        )
        self._db.execute("DELETE FROM links WHERE source = ?", (page_id,))

    def put_links(self, source: int, targets: list[tuple[int, str, float]]) -> None:
        """`targets` holds each link's URL id, anchor and score."""
        self._db.execute(
            "INSERT OR REPLACE INTO links VALUES (?, ?)", (source, orjson.dumps(targets).decode())
        )

    def put_record(self, record: Record) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?, ?)",
            (
                *(record.repository, record.identifier, record.datestamp),
                *(json.dumps(record.fields), record.landing_url, record.relevance),
            ),
        )

    def delete_record(self, repository: str, identifier: str) -> None:
        self._db.execute(
            "DELETE FROM records WHERE repository = ? AND identifier = ?", (repository, identifier)
        )

    def _next(self) -> int:
        self._sequence += 1
        return self._sequence


def _storable(header: str | None) -> str | None:
    """A header's stray bytes reach us as lone surrogates, which SQLite refuses."""
    return header and header.encode(errors="replace").decode()
