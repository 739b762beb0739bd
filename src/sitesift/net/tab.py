"""One page in the browser: run its scripts, scroll and turn its list until nothing new comes, and read it."""

import asyncio
import time
from collections import Counter
from pathlib import Path
from typing import Any

from sitesift.actions import acts
from sitesift.media.kinds import MAX_BYTES
from sitesift.net.answer import DEADLINE, Answer, Problem
from sitesift.net.tab_requests import Network, TabRequests
from sitesift.pager_labels import NEXT, SHOW_MORE, is_onward
from sitesift.urls import host_of

# An endless list is kept as it stands after any of these.
MAX_SCROLLS = 100  # that lengthen the page
MAX_CLICKS = 500
MAX_SECONDS = 300.0
# A page has settled once it has neither grown nor asked for anything new for this long.
_QUIET = 0.3
# Lists often wait on a timer before they grow. Clocks and carousels never run out of timers, hence a limit.
_QUIET_WITH_TIMERS = 3.0
_POLL = 0.05
# A pager may stand above and below its list. A button that comes more often belongs to each item.
_MOST_PAGERS = 2

_HELPERS = [Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("tab_rows.js", "tab.js")]


class Tab:
    def __init__(self, source: Answer, network: Network) -> None:
        self._source = source
        self._requests = TabRequests(source, network)
        self._page: Any = None
        self._size = 0
        self._next_pages: list[str] = []  # where a click tried to take the tab
        self._is_endless = False
        self._number = 1  # of the page shown, for a pager with only numbers; 0 once "next" has been used
        self._ends_at = time.monotonic() + MAX_SECONDS

    async def render(self, browser: Any, user_agent: str) -> Answer:
        """Raises TimeoutError if the page's scripts never yield."""
        context = await browser.new_context(
            user_agent=user_agent, service_workers="block", accept_downloads=False
        )
        try:
            await context.add_init_script("".join(_HELPERS))
            self._page = await context.new_page()
            self._page.on("websocket", lambda socket: self._requests.note_stream(socket.url))
            await self._requests.attach(await context.new_cdp_session(self._page))
            await self._page.goto(self._source.url, wait_until="commit")
            await self._settle()
            await self._scroll()
            if self._requests.moved_to:  # the crawl checks the target, as for any redirect
                return Answer(self._source.url, 302, {"location": self._requests.moved_to})
            await self._click_through()
            return await self._result()
        finally:
            for loading in self._requests.loading:
                loading.cancel()
            await context.close()

    async def _scroll(self) -> None:
        """Each round goes on to the end, or until the page has grown by a screen."""
        for _ in range(MAX_SCROLLS):
            before, moved, screens, first = await self._progress(), True, 0.0, None
            while moved and screens < (first or 0) + 1 and self._goes_on():
                moved, screens = await self._call("scroll")
                first = first or screens
                if self._requests.is_awaiting(time.monotonic()):
                    await self._settle()
            await self._settle()
            if not self._goes_on() or (not moved and await self._progress() == before):
                return
        self._give_up(f"{MAX_SCROLLS} scrolls")

    async def _click_through(self) -> None:
        requests, spent, stuck = self._requests, set[str](), set[str]()
        for _ in range(MAX_CLICKS):
            if not self._goes_on() or not (control := await self._pager(spent | stuck)):
                await self._call("remove", list(spent))  # nothing more lies behind them
                return
            before, refused = await self._progress(), requests.refused
            name = f'the button "{control["label"]}"'
            if control["posts"] or acts("", control["text"], control["attributes"]):
                requests.lack(f"{name} was not pressed, since it posts a form or may change the site")
                stuck.add(control["key"])
                continue
            await self._call("click", control["key"])
            await self._settle()
            if other := requests.moved_to or await self._call("otherPage"):
                self._next_pages.append(other)
                if other.partition("#")[0] == self._source.url:
                    requests.lack(f"{name} shows another page, which has no address of its own")
                return
            if await self._progress("click") != before:
                await self._scroll()
            elif requests.refused > refused:
                requests.lack(f"{name} asks for data that was refused")
                stuck.add(control["key"])
            else:
                spent.add(control["key"])
        self._give_up(f"{MAX_CLICKS} clicks")

    async def _pager(self, tried: set[str]) -> dict[str, Any] | None:
        every = await self._call("controls")
        controls = [
            control
            for control in every
            if control["isNext"] or is_onward(control["label"]) or SHOW_MORE.fullmatch(control["label"])
        ]
        times = Counter(control["label"] for control in controls)
        pagers = [c for c in controls if times[c["label"]] <= _MOST_PAGERS and c["key"] not in tried]
        if pagers:  # more of this page comes before the next page
            pager: dict[str, Any] = min(pagers, key=lambda control: bool(NEXT.fullmatch(control["label"])))
            self._number = 0 if NEXT.fullmatch(pager["label"]) or pager["isNext"] else self._number
            return pager
        if self._number and str(self._number) not in tried:
            self._number += 1
            return next((control for control in every if control["number"] == self._number), None)
        return None

    def _goes_on(self) -> bool:
        if time.monotonic() > self._ends_at:
            self._give_up(f"{MAX_SECONDS:g} s")
        return not (self._is_endless or self._requests.moved_to or self._requests.failure)

    def _give_up(self, limit: str) -> None:
        self._is_endless = True
        self._requests.lack(f"still growing after {limit}")

    async def _progress(self, after: str = "scroll") -> tuple[int, int]:
        """It changes when something new has come, even in place of something old."""
        return self._size, await self._call("look", after)

    async def _result(self) -> Answer:
        source, requests, most = self._source, self._requests, MAX_BYTES["html"]
        if requests.failure:
            return Answer(source.url, source.status, problem=requests.failure)
        if not await self._call("restore"):
            requests.lack("a click replaced text that could not be kept as rows")
        if await self._call("sharesWorker"):
            requests.lack("a shared worker was not run")
        requests.caveats.update(f"an answer from {host_of(url)} never came" for url in requests.awaited)
        body = (await self._call("html", most + 1, self._next_pages)).encode(errors="replace")
        if len(body) > most:
            problem = Problem("too large", f"larger than the limit of {most >> 20} MiB once rendered")
            return Answer(source.url, source.status, problem=problem)
        return source._replace(
            body=body,
            headers={**source.headers, "content-type": "text/html; charset=utf-8"},
            caveats=tuple(sorted(requests.caveats)),
            has_more=requests.lacks_data,
        )

    async def _call(self, name: str, *arguments: object) -> Any:
        async with asyncio.timeout(DEADLINE):
            return await self._page.evaluate(f"(given) => __sitesift.{name}(...given)", list(arguments))

    async def _settle(self) -> None:
        began = grew_at = waited_at = time.monotonic()
        while not self._requests.moved_to and time.monotonic() < self._ends_at:
            size, waiting, loaded = await self._call("state")
            now = time.monotonic()
            if size > self._size or not loaded or self._requests.is_awaiting(began):
                self._size = max(size, self._size)
                grew_at = waited_at = now
            elif waiting or self._requests.loading:
                waited_at = now
            if now - waited_at > _QUIET or now - grew_at > _QUIET_WITH_TIMERS:
                return
            await asyncio.sleep(_POLL)
