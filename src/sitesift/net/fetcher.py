"""Polite fetching: robots.txt, pace and retries around each request."""

import asyncio
import math
import time
from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Self

from sitesift.log import log
from sitesift.media.kinds import BodyKind
from sitesift.net.access import DNS_THREADS, Access
from sitesift.net.answer import PAGES, Answer, Problem, Request
from sitesift.net.client import Client
from sitesift.net.guard import is_loopback
from sitesift.net.retries import MAX_WAIT, back_off, retry_delay
from sitesift.net.robots import LAST_TRY, Robots, fetch_robots
from sitesift.net.throttle import Pace, Throttle
from sitesift.urls import origin_of

# A host is down once this many URLs in a row could not reach it. One broken section does not count.
_FAILURES_TO_GIVE_UP = 8
_HOST_FAULTS = ("connection", "dns", "rate limit")
_FORBIDDEN = Problem("robots.txt", "forbidden by robots.txt")


@dataclass(slots=True)
class Host:
    """What is known of one origin."""

    throttle: Throttle
    robots: Robots | None = None
    given_up: Problem | None = None  # once set, every fetch gives this at once and sends nothing
    failures: int = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class HostNotes(NamedTuple):
    """A `Host`, as it passes from one process to another."""

    pace: Pace
    robots: Robots | None
    given_up: Problem | None
    failures: int


class Fetcher:
    """Any number of `fetch` calls may run at once: each waits for its own host, and for no other."""

    def __init__(self, access: Access, *, per_host: int | None = None, delay: float | None = None) -> None:
        self.client = Client(access)
        self._per_host = per_host
        self._delay = delay
        self._throttles: dict[str, Throttle] = {}
        self.hosts: dict[str, Host] = {}  # by origin

    async def __aenter__(self) -> Self:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(DNS_THREADS))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.client.close()

    def hand_over(self) -> dict[str, HostNotes]:
        return {
            origin: HostNotes(host.throttle.hand_over(), host.robots, host.given_up, host.failures)
            for origin, host in self.hosts.items()
        }

    def take_over(self, notes: Mapping[str, HostNotes]) -> None:
        for origin, note in notes.items():
            host = self.host(f"{origin}/")
            pace, host.robots, host.given_up, host.failures = note
            host.throttle.take_over(pace)

    def host(self, url: str) -> Host:
        origin = origin_of(url)
        if (host := self.hosts.get(origin)) is None:
            address = origin.partition("://")[2]  # http and https on one name share a pace
            if address not in self._throttles:
                name = address[1:].partition("]")[0] if address.startswith("[") else address.partition(":")[0]
                throttle = Throttle(loopback=is_loopback(name), slots=self._per_host, delay=self._delay)
                self._throttles[address] = throttle
            host = self.hosts[origin] = Host(self._throttles[address])
        return host

    async def fetch(
        self,
        url: str,
        wanted: Collection[BodyKind] = PAGES,
        headers: Mapping[str, str] | None = None,
        data: bytes | None = None,
    ) -> Answer:
        """One hop. For a redirect, check the scope and call this again. `data` is a form to POST."""
        if data is None:
            return await self.send(Request(url, wanted, headers))
        form = {"Content-Type": "application/x-www-form-urlencoded", "Origin": origin_of(url)}
        return await self.send(Request(url, wanted, {**form, **(headers or {})}, "POST", data))

    async def send(self, request: Request) -> Answer:
        host = self.host(request.url)
        robots = host.robots
        if robots is None or robots.stale:
            robots = await self.robots(request.url)
        if not host.given_up and not robots.allows(request.url):
            return Answer(request.url, problem=_FORBIDDEN)
        if robots.crawl_delay <= MAX_WAIT:
            return await self._try(request)
        async with host.lock:  # one request, and the rest wait for another run
            answer = await self._try(request)
            detail = f"robots.txt asks for a Crawl-delay of {robots.crawl_delay:g} s, too long to wait for"
            host.given_up = host.given_up or Problem("crawl-delay", detail, may_pass=True)
            return answer

    async def robots(self, url: str) -> Robots:
        host = self.host(url)
        async with host.lock:
            if host.robots is None or host.robots.stale:
                send = partial(self._try, until=time.monotonic() + LAST_TRY)
                robots = await fetch_robots(origin_of(url), send)
                if robots.problem and host.robots:  # the old rules serve until the file is back
                    robots = replace(host.robots, read_at=robots.read_at)
                host.robots = robots
                host.given_up = host.given_up or robots.problem
                if robots.crawl_delay <= MAX_WAIT:
                    host.throttle.crawl_delay = max(host.throttle.crawl_delay, robots.crawl_delay)
            return host.robots

    async def _try(self, request: Request, until: float = math.inf) -> Answer:
        """No retry starts after `until`, unless the host has answered 429, which asks us to wait."""
        host = self.host(request.url)
        tries = 0
        while not host.given_up:
            async with host.throttle:
                if host.given_up:
                    break
                answer = await self.client.send(request)
                tries += 1
                _learn_from(answer, host, tries)
            # A POST is sent again only where the server cannot have acted on it.
            may_repeat = request.method == "GET" or (answer.problem and answer.problem.kind in _HOST_FAULTS)
            if not may_repeat or (delay := retry_delay(answer, tries)) is None:
                _count(answer, host)
                return answer
            if answer.status != 429 and time.monotonic() + delay > until:
                return answer
            if not host.given_up:
                await asyncio.sleep(delay)
        return Answer(request.url, problem=host.given_up)


def _learn_from(answer: Answer, host: Host, tries: int) -> None:
    if answer.problem is None:
        host.throttle.observe(answer.latency)
    elif answer.problem.kind == "rate limit":
        if (seconds := back_off(answer, tries)) <= MAX_WAIT:
            log.info("%s asks for a wait of %.0f s", origin_of(answer.url), seconds)
            host.throttle.pause(seconds)
        else:
            detail = f"the host asks for a wait of {seconds / 60:,.0f} minutes ({answer.problem.detail})"
            host.given_up = replace(answer.problem, detail=detail)


def _count(answer: Answer, host: Host) -> None:
    if answer.problem is None or answer.problem.kind not in _HOST_FAULTS:
        host.failures = 0
        return
    host.failures += 1
    if host.failures >= _FAILURES_TO_GIVE_UP:
        host.given_up = replace(answer.problem, may_pass=True)
