"""Fetch one URL and read the answer. Knows nothing of the frontier or the store, so it can run anywhere."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self, TypeAlias

from sitesift.crawler.page_facts import PageFacts, read_page
from sitesift.crawler.posting import Post, Poster, without_session_pagers
from sitesift.log import log
from sitesift.media.json_answer import JsonAnswer
from sitesift.media.kinds import BodyKind, true_type
from sitesift.models import Page
from sitesift.net.access import Access
from sitesift.net.answer import DATA, EMPTY, PAGES, Answer, Problem
from sitesift.net.client import most_connections
from sitesift.net.fetcher import Fetcher
from sitesift.sources.listing import Listing
from sitesift.store.bodies import pack
from sitesift.store.rows import timestamp
from sitesift.store.writer import Fetch, kept_headers
from sitesift.url_secrets import STAND_IN, hidden_parameter, without_stale_sessions
from sitesift.urls import host_of, resolve, split_paging

_UTF8_HTML = "text/html; charset=utf-8"


@dataclass(frozen=True, slots=True)
class WorkerSettings:
    access: Access
    per_host: int | None
    delay: float | None
    render: bool
    in_scope: Callable[[str], bool]  # this and the next are for what a rendered page asks for; they pickle
    excluded: Callable[[str], bool]
    logged_in: bool


class Task(NamedTuple):
    url: str
    wanted: frozenset[BodyKind]  # empty to ask only for the sitemaps that the host's robots.txt names
    validators: Mapping[str, str] | None = None
    post: Post | None = None  # what to send, where `url` is made up


class TaskResult(NamedTuple):
    """Has at most one of `problem`, `location`, `facts` and `listing`, and none for a 304."""

    fetch: Fetch
    problem: Problem | None = None
    location: str | None = None
    facts: PageFacts | None = None
    listing: Listing | None = None
    given_up: Problem | None = None  # why the host takes no more requests in this run
    crawl_delay: float = 0.0
    caveats: tuple[str, ...] = ()  # what a rendered page may lack


class Worker(Protocol):
    most_in_flight: int

    def slots(self, origin: str) -> int:
        """How many tasks the host can have under way."""

    async def run(self, task: Task) -> TaskResult:
        """One hop, at the host's pace and with retries."""


OpenWorker: TypeAlias = Callable[[WorkerSettings], AbstractAsyncContextManager[Worker]]


class LocalWorker:
    def __init__(self, settings: WorkerSettings) -> None:
        access, per_host, delay = settings.access, settings.per_host, settings.delay
        self.most_in_flight = most_connections()
        self._logged_in = settings.logged_in
        self._secrets = access.secrets
        self._starts = {host_of(url): url for url in reversed(access.starts)}
        self._recalling = asyncio.Lock()
        self.fetcher: Fetcher
        if settings.render:
            from sitesift.net.browser import RenderingFetcher

            self.fetcher = RenderingFetcher(
                access, per_host=per_host, delay=delay, in_scope=settings.in_scope, excluded=settings.excluded
            )
        else:
            self.fetcher = Fetcher(access, per_host=per_host, delay=delay)
        self._poster = Poster(self.fetcher, access.secrets)

    async def __aenter__(self) -> Self:
        await self.fetcher.__aenter__()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.fetcher.__aexit__(*error)

    def slots(self, origin: str) -> int:
        return self.fetcher.host(f"{origin}/").throttle.slots

    async def run(self, task: Task) -> TaskResult:
        if task.wanted:
            answer = await self._fetch(task)
            # Answers that came together are all read, and then all recorded, while the code for each step
            # is in the processor's cache. That saves a twentieth of a crawl of short pages.
            await asyncio.sleep(0)
            outcome = _read(answer, self._logged_in)
            _log(task, outcome)
            if task.post and outcome.facts and not outcome.facts.is_json:
                outcome = outcome._replace(facts=without_session_pagers(outcome.facts, task.post))
            await asyncio.sleep(0)
        else:
            named = (resolve(task.url, url) for url in (await self.fetcher.robots(task.url)).sitemaps)
            listing = Listing("sitemap", more=tuple(filter(None, named)))
            outcome = TaskResult(Fetch(task.url, timestamp(), None), listing=listing)
        host = self.fetcher.host(task.url)
        if host.given_up or host.throttle.crawl_delay:
            return outcome._replace(given_up=host.given_up, crawl_delay=host.throttle.crawl_delay)
        return outcome

    async def _fetch(self, task: Task) -> Answer:
        """Only the request itself has the secrets that the task's URL has stand-ins for."""
        post, secrets = task.post, self._secrets
        url = post.sent.url if post else task.url
        if STAND_IN in url and (name := hidden_parameter(url := await self._revealed(url))):
            detail = f"needs its {name}, which is never saved. Give the start address again, with the key"
            return Answer(task.url, problem=Problem("missing key", detail, may_pass=True))
        if post:
            answer = await self._poster.send(post, task.wanted)
        else:
            answer = await self.fetcher.fetch(url, task.wanted, task.validators)
        body = secrets.hide(task.url, answer.body) if answer.kind != "pdf" else answer.body
        if not (secrets or post or "location" in answer.headers or "link" in answer.headers):
            return answer
        shown = {
            name: secrets.hide(task.url, text.encode()).decode() for name, text in answer.headers.items()
        }
        return answer._replace(url=task.url, headers=shown, body=body)

    async def _revealed(self, url: str) -> str:
        """A secret that the site gave out in an earlier run is looked for in its start page."""
        async with self._recalling:
            if hidden_parameter(self._secrets.reveal(url, url)) and (
                start := self._starts.pop(host_of(url), None)
            ):
                real = self._secrets.reveal(start, start)
                if not hidden_parameter(real):
                    answer = await self.fetcher.fetch(real, PAGES | DATA)
                    self._secrets.hide(start, "\n".join(answer.headers.values()).encode() + answer.body)
        return without_stale_sessions(self._secrets.reveal(url, url))


def _log(task: Task, outcome: TaskResult) -> None:
    if problem := outcome.problem:
        log.log(logging.WARNING if problem.may_pass else logging.INFO, "%s: %s", task.url, problem.detail)
    else:
        log.debug("%s: HTTP %s", task.url, outcome.fetch.status)


def _read(answer: Answer, logged_in: bool) -> TaskResult:
    fetch = Fetch(answer.url, timestamp(), answer.status or None, kept_headers(answer.headers))
    if answer.problem or answer.status == 304:
        return TaskResult(fetch, answer.problem)
    if answer.location is not None:
        location = resolve(answer.url, answer.location)
        nowhere = Problem("bad url", "redirects to something that is not a web address")
        return TaskResult(fetch, None if location else nowhere, location)
    if answer.kind not in ("html", "pdf", "json"):
        from sitesift.sources.discovery import read_listing

        listing = read_listing(answer.url, answer.body)
        other = Problem("not a page", f"not a page, sitemap or feed ({answer.content_type or 'no type'})")
        return TaskResult(fetch, None if listing else other, listing=listing)
    if not answer.body or answer.body.isspace():
        return TaskResult(fetch, EMPTY)
    page = Page(answer.url, answer.body, true_type(answer.content_type, answer.kind))
    facts = read_page(page, answer.headers, logged_in=logged_in)
    if facts.error:
        return TaskResult(fetch, Problem("error answer", f"answers with {facts.error}", may_pass=True))
    wrapper = JsonAnswer.read(page.url, page.body, answer.headers) if facts.is_empty else None
    if wrapper and split_paging(page.url) and (rows := wrapper.markup):
        # Its next page is kept as a header, so that the stored page still leads on.
        link = {"link": f'<{min(facts.pagers)}>; rel="next"'} if facts.pagers else {}
        page, fetch = (
            Page(page.url, rows.encode(), _UTF8_HTML),
            fetch._replace(headers=(*fetch.headers, *link.items())),
        )
        facts = read_page(page, link, logged_in=logged_in)
    if answer.has_more:
        facts = facts._replace(more="goes on beyond what the browser could load")
    if facts.forwards_to and facts.wall in (None, "shell"):
        return TaskResult(fetch, location=facts.forwards_to)
    packed = pack(page.body)
    fetch = Fetch(fetch.url, fetch.fetched_at, fetch.status, fetch.headers, page.content_type, packed)
    return TaskResult(fetch, facts=facts, caveats=answer.caveats)
