"""Every URL that a crawl has met, and what became of each."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from sitesift.models import FoundBy

GONE_STATUSES = (404, 410)

Role: TypeAlias = Literal[
    "page",
    "item",  # a record's own link, which is followed whatever its words
    "menu",  # with a login, an entry of the main navigation, which may be a list
    "pager",  # another part of a list
    "probe",  # the part after the last that anything named, tried in case it exists
    "form",  # the results of `--form`
    "post",  # such results that must be posted for, under a made-up URL
    "guest",  # a page that may lie outside the scope, such as an OAI record's landing page
    "listing",  # a sitemap, feed or OAI-PMH answer
    "guess",  # a listing that nothing named
    "robots",  # robots.txt, for the sitemaps that it names
]
State: TypeAlias = Literal[
    "queued",
    "taken",
    "parked",  # outside the latest run's scope
    "stored",
    "read",  # a listing
    "moved",  # redirects to `same_as`
    "skipped",  # gave no page, and would not if asked again
    "deferred",  # failed in a way that may pass, so the next run asks again
    "missing",  # a stored page that the server now says it lacks
    "doubtful",  # a stored page that now looks like a soft 404 or a notice
]


class Address(NamedTuple):
    id: int
    key: str
    url: str
    origin: str
    found_by: FoundBy
    role: Role
    depth: int
    priority: float
    text: str
    state: State
    kind: str | None = None  # of its failure
    status: int | None = None
    same_as: int | None = None
    run: int | None = None  # in which it was settled

    @property
    def is_listing(self) -> bool:
        return self.role in ("listing", "guess", "robots")

    @property
    def is_pager(self) -> bool:
        return self.role in ("pager", "probe")

    @property
    def is_on_web(self) -> bool:
        """As against a saved page that was imported."""
        return self.url.startswith(("http://", "https://"))


_SELECT = """SELECT id, key, url, host, found_by, role, depth, priority, text, state, kind, status,
    same_as, run FROM urls"""
_PAGE_OF_ROWS = 5000


class Addresses:
    def __init__(self, db: sqlite3.Connection, run: int) -> None:
        self._db = db
        self._run = run
        self._last_id: int = db.execute("SELECT coalesce(max(id), 0) FROM urls").fetchone()[0]

    def __iter__(self) -> Iterator[Address]:
        """In the order they came. Rows may be changed meanwhile; those added meanwhile are left out."""
        for start in range(0, (last := self._last_id), _PAGE_OF_ROWS):
            span = (start + 1, min(start + _PAGE_OF_ROWS, last))
            yield from map(
                Address._make, self._db.execute(f"{_SELECT} WHERE id BETWEEN ? AND ?", span).fetchall()
            )

    @property
    def last_id(self) -> int:
        return self._last_id

    def new_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def add(self, addresses: Iterable[Address]) -> None:
        self._db.executemany(
            """INSERT INTO urls (id, key, url, host, found_by, role, depth, priority, text, state)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            (address[:10] for address in addresses),
        )

    def get(self, url_id: int) -> Address:
        return Address._make(self._db.execute(f"{_SELECT} WHERE id = ?", (url_id,)).fetchone())

    def find(self, key: str) -> Address | None:
        row = self._db.execute(f"{_SELECT} WHERE key = ?", (key,)).fetchone()
        return Address._make(row) if row else None

    def best(self, origin: str, count: int) -> list[Address]:
        rows = self._db.execute(
            f"{_SELECT} WHERE host = ? AND state = 'queued' ORDER BY priority DESC, id LIMIT ?",
            (origin, count),
        )
        return [*map(Address._make, rows)]

    def queues(self) -> list[tuple[str, int, float]]:
        """For each origin, how many URLs wait and their highest priority."""
        query = "SELECT host, count(*), max(priority) FROM urls WHERE state = 'queued' GROUP BY host"
        return self._db.execute(query).fetchall()

    def mark(self, url_id: int, state: State) -> None:
        self._db.execute("UPDATE urls SET state = ? WHERE id = ?", (state, url_id))

    def rewrite(self, address: Address) -> None:
        """Save all but its identity, and forget how it last ended."""
        self._db.execute(
            """UPDATE urls SET url = ?, host = ?, found_by = ?, role = ?, depth = ?, priority = ?, text = ?,
            state = ?, kind = NULL, reason = NULL WHERE id = ?""",
            (*address[2:10], address.id),
        )

    def settle(
        self,
        url_id: int,
        state: State,
        kind: str | None = None,
        reason: str | None = None,
        *,
        status: int | None = None,
        same_as: int | None = None,
    ) -> None:
        """With a `kind`, it is listed among the failures."""
        self._db.execute(
            "UPDATE urls SET state = ?, kind = ?, reason = ?, status = ?, same_as = ?, run = ? WHERE id = ?",
            (state, kind, reason, status, same_as, self._run, url_id),
        )

    def in_state(self, state: State) -> list[int]:
        return [
            row[0] for row in self._db.execute("SELECT id FROM urls WHERE state = ? ORDER BY id", (state,))
        ]

    def live_in_state(self, state: State) -> list[Address]:
        query = f"{_SELECT} WHERE state = ? AND id IN (SELECT id FROM pages WHERE NOT gone)"
        return [*map(Address._make, self._db.execute(query, (state,)))]

    def stored_at(self, path: str, limit: int = -1) -> list[int]:
        """The stored pages whose key is this path, with any query or a page number. The earliest first."""
        query = """SELECT id FROM urls WHERE +state = 'stored' AND (key IN (?1, ?1 || '/')
            OR key BETWEEN ?1 || '?' AND ?1 || '@' OR key BETWEEN ?1 || '/?' AND ?1 || '/@'
            OR key BETWEEN ?1 || '/page/' AND ?1 || '/page0') ORDER BY +id LIMIT ?2"""
        return [row[0] for row in self._db.execute(query, (path, limit))]

    def stored_as(self, *roles: Role) -> list[int]:
        query = f"SELECT id FROM urls WHERE state = 'stored' AND role IN ({','.join('?' * len(roles))})"
        return [row[0] for row in self._db.execute(query, roles)]

    def repeats_of(self, page_id: int) -> list[Address]:
        return [
            *map(
                Address._make,
                self._db.execute(f"{_SELECT} WHERE same_as = ? AND kind = 'repeat'", (page_id,)),
            )
        ]

    def refused(self) -> list[Address]:
        """What the site answered with 401 or 403 in this run."""
        query = f"{_SELECT} WHERE run = ? AND status IN (401, 403) AND kind NOT NULL"
        return [*map(Address._make, self._db.execute(query, (self._run,)))]

    def has_pagers(self) -> bool:
        return bool(
            self._db.execute("SELECT 1 FROM urls WHERE role IN ('pager', 'probe', 'post')").fetchone()
        )

    def roots(self) -> list[int]:
        """The start URLs, and the pages that no link need lead to."""
        query = """SELECT id FROM urls WHERE (found_by = 'start' AND state != 'parked')
            OR (role IN ('form', 'post') AND state != 'parked')
            OR (found_by != 'link' AND state = 'stored')"""
        return [row[0] for row in self._db.execute(query)]

    def forget_run(self) -> None:
        """Set aside what this run met, none of which gave a page."""
        self._db.execute(
            """UPDATE urls SET state = 'parked', kind = NULL WHERE (run = ? OR state IN ('queued', 'taken'))
            AND id NOT IN (SELECT id FROM pages)""",
            (self._run,),
        )

    def repoint(self, old: int, new: int) -> None:
        """What redirects to or repeats one page now stands for another."""
        self._db.execute("UPDATE urls SET same_as = ? WHERE same_as = ?", (new, old))

    def page_saying(self, hashes: Sequence[int | None], *, other_than: int, since_run: int) -> int | None:
        """A live page with this text hash or echo hash, unless it awaits a revisit since that run."""
        row = self._db.execute(
            """SELECT id FROM pages CROSS JOIN urls USING (id) WHERE (text_hash = ? OR echo_hash = ?)
            AND id != ? AND (pages.run >= ? OR state = 'deferred') AND NOT gone LIMIT 1""",
            (*hashes, other_than, since_run),
        ).fetchone()
        return row[0] if row else None

    def pages_seen_since(self, run: int) -> int:
        query = "SELECT count(*) FROM pages WHERE run >= ? AND NOT gone"
        return int(self._db.execute(query, (run,)).fetchone()[0])

    def validators(self, page_id: int) -> dict[str, str]:
        """The request headers that ask for a stored page only if it has changed."""
        row = self._db.execute(
            "SELECT etag, last_modified FROM fetches WHERE id = (SELECT fetch FROM pages WHERE id = ?)",
            (page_id,),
        ).fetchone()
        names = ("If-None-Match", "If-Modified-Since")
        return {name: value for name, value in zip(names, row, strict=True) if value and value.isprintable()}
