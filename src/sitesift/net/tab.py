"""One page in the browser: run its scripts, scroll until nothing more comes, and read the result."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from playwright.async_api import Error

from sitesift.media.kinds import MAX_BYTES, true_type
from sitesift.net.answer import ANYTHING, DEADLINE, Answer, Problem, Request
from sitesift.urls import host_of, resolve

# An endless feed is kept as it stands after either of these.
MAX_SCROLLS = 100
MAX_SECONDS = 120.0
_MAX_REQUESTS = 1000
# A page has settled once it has neither grown nor asked for anything new for this long.
_QUIET = 0.3
# Lists often wait on a timer before they grow. Clocks and carousels never run out of timers, hence a limit.
_QUIET_WITH_TIMERS = 3.0
_POLL = 0.05

_ASSETS = ("script", "stylesheet")
_DATA = ("xhr", "fetch")
_SET_BY_THE_CLIENT = ("accept-encoding", "content-length", "host", "user-agent")
_HELPERS = Path(__file__).with_name("tab.js").read_text(encoding="utf-8")


class Tab:
    def __init__(self, source: Answer, load: Callable[[Request, bool], Awaitable[Answer]]) -> None:
        self._source = source
        self._load = load
        self._page: Any = None
        self._served = False
        self._moved_to: str | None = None
        self._requests = 0
        self._asked: set[tuple[str, bytes | None]] = set()
        self._loading: dict[asyncio.Future[Answer], bool] = {}  # whether each is asked for the first time
        self._size = 0
        self._caveats: set[str] = set()
        self._failure: Problem | None = None
        self._ends_at = time.monotonic() + MAX_SECONDS

    async def render(self, browser: Any, user_agent: str) -> Answer:
        """Raises TimeoutError if the page's scripts never yield."""
        context = await browser.new_context(
            user_agent=user_agent, service_workers="block", accept_downloads=False
        )
        try:
            await context.add_init_script(_HELPERS)
            await context.route("**/*", self._route)
            self._page = await context.new_page()
            await self._page.goto(self._source.url, wait_until="commit")
            await self._settle()
            for _ in range(MAX_SCROLLS):
                before = self._size
                await self._evaluate("__sitesift.scroll()")
                await self._settle()
                if self._size == before:
                    break
            if self._size > before or time.monotonic() > self._ends_at:
                self._caveats.add(f"still growing after {MAX_SCROLLS} scrolls or {MAX_SECONDS:g} s")
            return await self._result()
        finally:
            for loading in self._loading:
                loading.cancel()
            await context.close()

    async def _result(self) -> Answer:
        if self._moved_to:  # the crawl checks the target, as for any redirect
            return Answer(self._source.url, 302, {"location": self._moved_to})
        if self._failure:
            return Answer(self._source.url, self._source.status, problem=self._failure)
        html = await self._evaluate(f"__sitesift.html({MAX_BYTES['html'] + 1})")
        body = html.encode(errors="replace")
        if len(body) > MAX_BYTES["html"]:
            problem = Problem(
                "too large", f"larger than the limit of {MAX_BYTES['html'] >> 20} MiB once rendered"
            )
            return Answer(self._source.url, self._source.status, problem=problem)
        headers = {**self._source.headers, "content-type": "text/html; charset=utf-8"}
        return replace(self._source, body=body, headers=headers, caveats=tuple(sorted(self._caveats)))

    async def _evaluate(self, expression: str) -> Any:
        async with asyncio.timeout(DEADLINE):
            return await self._page.evaluate(expression)

    async def _settle(self) -> None:
        grew_at = waited_at = time.monotonic()
        while not self._moved_to and time.monotonic() < self._ends_at:
            size, waiting, loaded = await self._evaluate("__sitesift.state()")
            now = time.monotonic()
            if size > self._size or not loaded or any(self._loading.values()):
                self._size = max(size, self._size)
                grew_at = waited_at = now
            elif waiting or self._loading:
                waited_at = now
            if now - waited_at > _QUIET or now - grew_at > _QUIET_WITH_TIMERS:
                return
            await asyncio.sleep(_POLL)

    async def _route(self, route: Any) -> None:
        with suppress(Error):  # the tab has closed meanwhile
            await self._answer(route)

    async def _answer(self, route: Any) -> None:
        request = route.request
        url = resolve(request.url, request.url)
        self._requests += 1
        if request.is_navigation_request():
            await self._navigate(route, url)
        elif (
            url
            and request.resource_type in _ASSETS + _DATA
            and request.method in ("GET", "POST")  # searches and GraphQL read by POST
            and self._requests <= _MAX_REQUESTS
        ):
            await self._fulfil(route, url)
        else:
            await route.abort()

    async def _navigate(self, route: Any, url: str | None) -> None:
        if not self._served:
            self._served = True
            content_type = true_type(self._source.content_type, "html")
            await route.fulfill(content_type=content_type, body=self._source.body)
            return
        if url != self._source.url and route.request.method == "GET" and self._is_own(route.request):
            self._moved_to = self._moved_to or url
        await route.fulfill(status=204)  # the browser stays where it is; frames are crawled as links

    def _is_own(self, request: Any) -> bool:
        try:
            return bool(request.frame == self._page.main_frame)
        except Error:  # a pop-up has no frame yet
            return False

    async def _fulfil(self, route: Any, url: str) -> None:
        asked = route.request
        headers = {
            name.title(): value for name, value in asked.headers.items() if name not in _SET_BY_THE_CLIENT
        }
        request = Request(url, ANYTHING, headers, asked.method, asked.post_data_buffer)
        loading = asyncio.ensure_future(self._load(request, asked.resource_type in _ASSETS))
        self._loading[loading] = (url, request.data) not in self._asked
        self._asked.add((url, request.data))
        await asyncio.wait([loading])
        try:
            answer = Answer(url) if loading.cancelled() else loading.result()
            if answer.problem and asked.resource_type != "stylesheet":
                self._note(answer.url, answer.problem)
            if answer.status and (answer.problem is None or answer.status >= 400):
                await route.fulfill(status=answer.status, headers=dict(answer.headers), body=answer.body)
            else:
                await route.abort()
        finally:
            del self._loading[loading]

    def _note(self, url: str, problem: Problem) -> None:
        if problem.may_pass:  # half a list, kept as whole, would read as rows removed
            detail = f"it needs {url.partition('?')[0]}, which failed: {problem.detail}"
            self._failure = self._failure or replace(problem, detail=detail)
        elif problem.kind in ("out of scope", "robots.txt", "private address"):
            self._caveats.add(f"scripts or data from {host_of(url)} were left out ({problem.kind})")
