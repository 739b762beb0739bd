"""robots.txt, by RFC 9309."""

import math
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ada_url import join_url

from sitesift.net.answer import ANYTHING, Answer, Problem, Request

if TYPE_CHECKING:
    from protego import Protego

_AGENT = "sitesift"
_MAX_BYTES = 500 * 1024  # 2.5
_MAX_REDIRECTS = 5  # 2.3.1.2
_LIFETIME = 24 * 60 * 60  # 2.4
# No try starts later than this and none lasts longer, so a failing host is given up within a minute.
LAST_TRY = 35.0
_DEADLINE = 20.0
_AGENT_LINE = re.compile(r"(?<![^\r\n])([ \t]*user[- ]?agent[ \t]*:[ \t]*)([\w-]+)[^\r\n]*", re.IGNORECASE)
_GROUP_LINE = re.compile(r"\s*(?:user[- ]?agent|allow|di\w+w)\b", re.IGNORECASE)  # with misspellings


@dataclass(frozen=True, slots=True)
class Robots:
    rules: "Protego | None" = None  # None allows everything
    problem: Problem | None = None  # why the file could not be had, which forbids everything
    sitemaps: tuple[str, ...] = ()  # as written in the file, so possibly relative
    crawl_delay: float = 0.0
    read_at: float = field(default_factory=time.time)

    def allows(self, url: str) -> bool:
        return self.problem is None and (self.rules is None or self.rules.can_fetch(url, _AGENT))

    @property
    def stale(self) -> bool:
        return time.time() - self.read_at > _LIFETIME


def parse_robots(body: bytes) -> Robots:
    from protego import Protego

    if len(body) > _MAX_BYTES:  # half a rule could say the opposite of the whole
        body = body[: max(body.rfind(end, 0, _MAX_BYTES + 1) for end in b"\r\n") + 1]
    text = _AGENT_LINE.sub(_whole_token, body.decode("utf-8-sig", "replace"))
    whole = Protego.parse(text)
    delay = whole.crawl_delay(_AGENT) or 0.0
    # 2.2.4: no other record ends a group. To Protego one does, which suits only Crawl-delay itself.
    rules = Protego.parse("\n".join(filter(_GROUP_LINE.match, text.splitlines())))
    return Robots(rules, None, tuple(whole.sitemaps), delay if 0 < delay < math.inf else 0.0)


def _whole_token(line: re.Match[str]) -> str:
    """2.2.1. Left alone, Protego takes `site` for our name, and `sitesift/1.0` for another's."""
    return line[1] + (_AGENT if line[2].lower() == _AGENT else "another")


async def fetch_robots(origin: str, send: Callable[[Request], Awaitable[Answer]]) -> Robots:
    url = f"{origin}/robots.txt"
    for _ in range(_MAX_REDIRECTS + 1):
        answer = await send(Request(url, ANYTHING, deadline=_DEADLINE, first_bytes=_MAX_BYTES + 1))
        if answer.location is None:
            return _from_answer(answer)
        try:
            url = join_url(url, answer.location)
        except ValueError:
            break
        if not url.startswith(("http://", "https://")):
            break
    return Robots()


def _from_answer(answer: Answer) -> Robots:
    problem = answer.problem
    if problem is None:
        return parse_robots(answer.body)
    if 300 <= answer.status < 500 and answer.status != 429:  # 2.3.1.3
        return Robots()
    if problem.kind in ("dns", "tls", "connection", "private address", "bad url"):
        return Robots(problem=problem)  # the host's fault, not the file's
    detail = f"robots.txt could not be read ({problem.detail}), which forbids the whole host"
    return Robots(problem=Problem("robots.txt", detail, may_pass=True))  # 2.3.1.4
