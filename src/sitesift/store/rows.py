"""What a collection holds, as values. Times are ISO 8601 in UTC, as `timestamp` writes them."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from sitesift.models import FoundBy, Page
from sitesift.store.bodies import Bodies

RunKind: TypeAlias = Literal["crawl", "refresh", "import"]


def timestamp(moment: datetime | None = None) -> str:
    return moment.astimezone(UTC).isoformat()[:19] + "Z" if moment else _timestamp_at(int(time.time()))


@lru_cache(maxsize=1)
def _timestamp_at(second: int) -> str:
    return timestamp(datetime.fromtimestamp(second, UTC))


@dataclass(frozen=True, slots=True)
class Run:
    id: int
    kind: RunKind
    started_at: str
    ended_at: str | None  # None while it runs, and after a kill
    complete: bool


class StoredPage(NamedTuple):
    id: int  # permanent
    url: str
    content_type: str
    body_hash: str
    fetched_at: str  # of the last good answer
    found_by: FoundBy
    relevance: float | None  # None without a topic
    relevant: bool | None
    noindex: bool
    wall: str | None  # "shell" for a page that is empty without JavaScript
    gone: bool  # a refresh found that the site no longer has it
    run: int  # the last run that saw it
    sequence: int  # rises whenever its body, relevance, `noindex` or `gone` changes


@dataclass(frozen=True, slots=True)
class StoredRef:
    """Enough for another process to load a page by itself."""

    bodies: Bodies = field(compare=False)  # shared by a batch of these
    url: str
    content_type: str
    body_hash: str

    def load(self) -> Page:
        return Page(self.url, self.bodies.read(self.body_hash), self.content_type)


@dataclass(frozen=True, slots=True)
class Failure:
    """A URL whose latest visit gave no page."""

    url: str
    kind: str  # a few words that group like failures: "HTTP 404", "timeout", "robots.txt"
    reason: str
    status: int | None
    found_by: FoundBy
    run: int


@dataclass(frozen=True, slots=True)
class StoredLink:
    source: int  # a page's id
    target: int  # a page's id where it is stored, after any redirects; `Store.urls` names the others
    anchor: str
    score: float


@dataclass(frozen=True, slots=True)
class Record:
    """An OAI-PMH record."""

    repository: str
    identifier: str
    datestamp: str
    fields: dict[str, list[str]]  # Dublin Core
    landing_url: str | None
    relevance: float | None
