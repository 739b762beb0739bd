"""A request, and what came of it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from sitesift.media.kinds import BodyKind

# Each reads as a label in a summary: "3 timeout, 1 robots.txt".
ProblemKind: TypeAlias = Literal[
    "http error",
    "rate limit",
    "timeout",
    "dns",
    "tls",
    "connection",
    "truncated",
    "damaged",
    "error answer",
    "missing key",
    "too large",
    "not a page",
    "private address",
    "bad url",
    "robots.txt",
    "crawl-delay",
    "browser",
    "out of scope",
    "acts",
]

PAGES: frozenset[BodyKind] = frozenset({"html"})
DATA: frozenset[BodyKind] = frozenset({"json"})
DOCUMENTS: frozenset[BodyKind] = frozenset({"pdf"})
LISTINGS: frozenset[BodyKind] = frozenset({"xml", "gzip", "text"})  # sitemaps, feeds and OAI-PMH
ANYTHING: frozenset[BodyKind] = PAGES | DATA | DOCUMENTS | LISTINGS | {"other"}

REDIRECTS = frozenset({301, 302, 303, 307, 308})
MOST_HOPS = 10
# Seconds for a request. Each `BYTES_A_SECOND` that come earn one more, so a large file outlasts a trickle.
DEADLINE = 30.0
BYTES_A_SECOND = 8 * 1024


class Request(NamedTuple):
    url: str  # absolute and percent-encoded, as WHATWG writes it
    wanted: Collection[BodyKind] = PAGES  # any other body is dropped after its first bytes
    headers: Mapping[str, str] | None = None  # validators, for one
    method: str = "GET"
    data: bytes | None = None
    deadline: float = DEADLINE
    first_bytes: int | None = None  # keep only this much of the body
    anonymous: bool = False  # send no cookie and none of the user's headers


@dataclass(frozen=True, slots=True)
class Problem:
    kind: ProblemKind
    detail: str  # for people: "HTTP 404 Not Found"
    may_pass: bool = False  # a later try could succeed


EMPTY = Problem("not a page", "the answer is empty")


class Answer(NamedTuple):
    """With no `problem`, this is a whole body (2xx), a redirect (`location`) or a 304."""

    url: str
    status: int = 0  # 0 when no answer came
    headers: Mapping[str, str] = {}  # lower-case names; never Set-Cookie
    body: bytes = b""  # with any Content-Encoding undone
    kind: BodyKind = "other"
    problem: Problem | None = None
    latency: float = 0.0  # seconds until the headers came
    caveats: tuple[str, ...] = ()  # what a rendered page may lack, for the summary
    has_more: bool = False  # a rendered list goes on past what was read; `caveats` says why

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")

    @property
    def location(self) -> str | None:
        """A redirect's target as the server wrote it: it may be relative, or not a web address."""
        return self.headers.get("location") if self.status in REDIRECTS else None
