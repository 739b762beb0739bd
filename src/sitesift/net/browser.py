"""`--render`: pages as Chromium shows them.

The browser has no network of its own. Every request that a page makes is caught and sent through the
`Fetcher`, so robots.txt, pace, proxies, cookies and the address guard hold as they do without it.
"""

import asyncio
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import AsyncExitStack
from typing import Any, Self

from sitesift.errors import import_extra
from sitesift.media.kinds import BodyKind
from sitesift.net.access import Access
from sitesift.net.answer import PAGES, Answer, Problem, Request
from sitesift.net.chromium import launch
from sitesift.net.fetcher import Fetcher

_TABS = 4
_CACHE_BYTES = 64 * 1024 * 1024
_SCRIPTED = re.compile(rb"<script|\bonload\s*=|\A\xff\xfe|\A\xfe\xff", re.IGNORECASE)


class RenderingFetcher(Fetcher):
    """A page loads from any host, unless a URL is `excluded`. Only those `in_scope` get the login."""

    def __init__(
        self,
        access: Access,
        *,
        in_scope: Callable[[str], bool],
        excluded: Callable[[str], bool] = lambda _: False,
        per_host: int | None = None,
        delay: float | None = None,
    ) -> None:
        super().__init__(access, per_host=per_host, delay=delay)
        self._playwright = import_extra("playwright.async_api", "browser")
        self._user_agent = access.user_agent
        self._in_scope = in_scope
        self._excluded = excluded
        self._tabs = asyncio.Semaphore(_TABS)
        self._starting = asyncio.Lock()
        self._running = AsyncExitStack()
        self._browser: Any = None
        self._assets: dict[str, Answer] = {}
        self._asset_locks: dict[str, asyncio.Lock] = {}

    async def __aenter__(self) -> Self:
        await self._running_browser()  # a missing browser is told before any request is made
        return self

    async def __aexit__(self, *details: object) -> None:
        await self._running.aclose()
        await super().__aexit__(*details)

    async def fetch(
        self,
        url: str,
        wanted: Collection[BodyKind] = PAGES,
        headers: Mapping[str, str] | None = None,
        data: bytes | None = None,
    ) -> Answer:
        # No validators are sent: a page's shell stays the same while its data changes.
        kept = {name: value for name, value in (headers or {}).items() if not name.lower().startswith("if-")}
        answer = await super().fetch(url, wanted, kept, data)
        if answer.problem or answer.kind != "html" or not _SCRIPTED.search(answer.body):
            return answer
        from sitesift.net.tab import Tab  # not before the extra is known to be there
        from sitesift.net.tab_requests import Network

        network = Network(self._load, self.client.cookies_for, self._in_scope, self._excluded)
        async with self._tabs:
            browser = await self._running_browser()
            try:
                return await Tab(answer, network).render(browser, self._user_agent)
            except TimeoutError:
                problem = Problem("timeout", "its scripts kept the browser busy", may_pass=True)
            except self._playwright.Error as error:
                reason = str(error).partition("\n")[0]
                problem = Problem("browser", f"the browser could not show it: {reason}", may_pass=True)
        return Answer(url, answer.status, problem=problem)

    async def _running_browser(self) -> Any:
        async with self._starting:
            if self._browser is None or not self._browser.is_connected():  # it may have crashed
                await self._running.aclose()
                self._browser = await self._running.enter_async_context(launch(self._playwright))
            return self._browser

    async def _load(self, request: Request, is_asset: bool) -> Answer:
        """Scripts and style sheets are the same for every page, so each is fetched once."""
        if not is_asset:
            return await self.send(request)
        async with self._asset_locks.setdefault(request.url, asyncio.Lock()):
            if (answer := self._assets.get(request.url)) is None:
                answer = await self.send(request)
                if sum(len(asset.body) for asset in self._assets.values()) > _CACHE_BYTES:
                    self._assets.clear()
                if not (answer.problem and answer.problem.may_pass):
                    self._assets[request.url] = answer
        self._asset_locks.pop(request.url, None)
        return answer
