"""The one loop: take the best URL whose host has room, and visit it, until nothing more can start."""

import asyncio
import math
import re
import threading
import time
from collections import Counter
from collections.abc import Callable

from sitesift.crawler.frontier import LISTING, REVISIT, is_ordered, lead_of
from sitesift.crawler.idle_sites import IdleSites
from sitesift.crawler.result import Refusal
from sitesift.crawler.traps import Hold
from sitesift.crawler.visitor import Visitor
from sitesift.models import OnProgress, Progress
from sitesift.store.addresses import Address

# Seconds between looks at the stop signal, reports of progress, and commits on a slow crawl.
_TICK = 0.2
# A kill loses the requests under way and the visits that wait for a commit. Together they stay below this,
# unless many hosts keep more than that in flight. Then a few wait, for each commit to be worth its cost.
_MOST_LOST = 60
_WAITING_SHARE = 0.125
# A request that has taken this many seconds is waiting for its host, and no longer holds up the order.
_OVERDUE = 2.0
_EXPORT = re.compile(
    r"(?:\.(?:json|csv|tsv|xlsx)|(?<=\d)\.(?:atom|rss))(?=\?|$)"
    r"|[?&](?:format|export)=(?:json|csv|tsv|tab|xlsx|rss|atom|sql|txt|ics)\b"
)


class Loop:
    def __init__(self, visitor: Visitor, budget: int | None, is_pointless: Callable[[], bool]) -> None:
        self._is_pointless = is_pointless
        self._visitor = visitor
        self._worker = visitor.worker
        self._order = visitor.order
        self._recorder = visitor.recorder
        self._frontier = visitor.recorder.frontier
        self._counts = visitor.recorder.counts
        self._budget = budget or math.inf
        self._running: dict[asyncio.Task[None], tuple[Address, float]] = {}  # with when each began
        self._busy: Counter[str] = Counter()  # by origin
        self._idle_sites = IdleSites(visitor.recorder)
        self._stirred: set[str] = set()  # origins that may have fallen idle
        self._revisits = 0  # among the running
        self._uncommitted = 0
        self._finished: list[asyncio.Task[None]] = []
        self._wake = asyncio.Event()

    async def run(self, stop: threading.Event, on_progress: OnProgress) -> None:
        ticker = asyncio.create_task(self._tick())
        last_tick = time.monotonic()
        try:
            while not stop.is_set():
                self._wake_idle()
                self._start_all()
                if not self._running:
                    if self._wake_idle():
                        continue
                    break
                await self._wake.wait()
                self._wake.clear()
                self._collect()
                if time.monotonic() - last_tick >= _TICK:
                    last_tick = time.monotonic()
                    self._commit()
                    on_progress(self._progress())
            on_progress(self._progress())
        finally:
            for task in (ticker, *self._running):
                task.cancel()
            await asyncio.gather(ticker, *self._running, return_exceptions=True)
        self._collect()
        self._recorder.plan.close()

    def _wake_idle(self) -> bool:
        """Says whether any URL was queued."""
        idle = [
            each for each in self._stirred if each not in self._busy and not self._frontier.has_waiting(each)
        ]
        # What one lets go may have been reached by a redirect meanwhile, and then no visit will stir it.
        self._stirred = set(filter(self._idle_sites.wake, idle))
        return bool(self._stirred)

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(_TICK)
            self._wake.set()

    def _collect(self) -> None:
        """Raises what a finished visit raised, such as a full disk, before anything more is committed."""
        while self._finished:
            task = self._finished.pop()
            address, began = self._running.pop(task)
            if task.cancelled():
                if self._recorder.addresses.get(address.id).state == "taken":
                    self._frontier.put_back(address)
                continue
            task.result()
            self._recorder.plan.finished(address)
            self._note_answer(address, began)
            self._stirred.add(address.origin)
            self._uncommitted += 1
            self._revisits -= address.priority >= REVISIT
            self._busy[address.origin] -= 1
            if not self._busy[address.origin]:
                del self._busy[address.origin]
            self._frontier.reopen(address.origin)

    def _note_answer(self, address: Address, began: float) -> None:
        """By when each was asked for, since a page that arrives late says nothing of a block."""
        if not self._counts.failures:
            return
        ended = self._recorder.addresses.get(address.id)
        if ended.status in (401, 403) or ended.kind == "login":
            self._counts.refusals.append(Refusal(began, ended))
        elif ended.state == "stored":
            self._counts.refusals = [each for each in self._counts.refusals if each.began > began]

    def _commit(self) -> None:
        self._recorder.run.commit()
        self._uncommitted = 0

    def _start_all(self) -> None:
        while len(self._running) < self._worker.most_in_flight and (address := self._next()):
            if is_ordered(address):
                self._order.taken(address.key)
            if self._is_held(address):
                self._stirred.add(address.origin)
                continue
            if self._uncommitted >= max(_MOST_LOST - len(self._running), _WAITING_SHARE * len(self._running)):
                self._commit()
            task = asyncio.create_task(self._visitor.visit(address))
            task.add_done_callback(self._on_done)
            self._running[task] = address, time.monotonic()
            self._busy[address.origin] += 1
            self._revisits += address.priority >= REVISIT

    def _on_done(self, task: asyncio.Task[None]) -> None:
        self._finished.append(task)
        self._wake.set()

    def _next(self) -> Address | None:
        # Stored pages are revisited first: they cost no budget, and new pages are compared with them.
        if address := self._frontier.take_best(self._has_room, least=REVISIT):
            return address
        if self._revisits or self._counts.stored + len(self._running) >= self._budget:
            return None
        if self._order.finished() or self._is_pointless():
            return None
        if (window := self._order.window()) is not None:
            recent = time.monotonic() - _OVERDUE
            if sum(began > recent for _, began in self._running.values()) >= window:
                return None
        return self._frontier.take_best(self._has_room, least=LISTING) or self._chosen()

    def _chosen(self) -> Address | None:
        """The order's own choice, or else the frontier's."""
        while keys := list(self._order.choices()):
            stale = False
            for key in keys:
                address = self._recorder.addresses.find(key)
                if not address or address.state != "queued" or self._frontier.is_closed(address.origin):
                    self._order.taken(key)
                    stale = True
                elif self._has_room(address.origin):
                    self._frontier.take(address)
                    return address
            if not stale:
                # A better page is worth a short wait where the order judges pages, but never a slow host.
                if self._order.reads_pages and self._is_prompt():
                    return None
                break
        return self._frontier.take_best(self._has_room)

    def _is_prompt(self) -> bool:
        """Whether the hosts under way will soon have room again."""
        recent = time.monotonic() - _OVERDUE
        return all(began > recent for _, began in self._running.values())

    def _has_room(self, origin: str) -> bool:
        # A host gets its fair share, and no more than it leaves free, so slow ones cannot take every request.
        share = math.ceil(self._worker.most_in_flight / max(self._frontier.open_hosts, 1))
        free = self._worker.most_in_flight - len(self._running)
        return self._busy[origin] < min(share, free, self._worker.slots(origin))

    def _is_held(self, address: Address) -> bool:
        if (
            address.role not in ("page", "pager", "probe")
            or address.found_by == "start"
            or address.priority >= REVISIT
        ):
            return False
        if hold := self._recorder.traps.hold(address) or self._export(address):
            self._recorder.fail(address, "skipped", *hold)
            self._order.missed(lead_of(address))
            self._recorder.plan.finished(address)
        # What only repeats link to is sampled by the traps, which need to hear of it at once.
        is_suspect = "?" not in address.key and self._recorder.traps.suspects(address)
        return hold is not None or (not is_suspect and self._recorder.plan.holds(address))

    def _export(self, address: Address) -> Hold | None:
        """`/orders.csv` or `/orders?format=csv` beside `/orders`, or one item's feed, `/orders/7.atom`."""
        if address.role != "page" or not (found := _EXPORT.search(address.key)):
            return None
        path = address.key.partition("?")[0].removesuffix(found[0])
        if self._recorder.addresses.stored_at(path.rstrip("/"), 1):
            return Hold(
                "view", f"not fetched, as *{found[0].replace('&', '?')} exports a page that is stored"
            )
        return None

    def _progress(self) -> Progress:
        counts = self._counts
        waiting = self._frontier.waiting + len(self._running)
        done = (
            counts.new + counts.changed + counts.unchanged
            if self._recorder.setup.revisit_since
            else counts.stored
        )
        note = f"{waiting:,} waiting" + (f", {counts.failures.total():,} left out" if counts.failures else "")
        return Progress("Crawling", done, int(min(done + waiting, max(self._budget, done))), note)
