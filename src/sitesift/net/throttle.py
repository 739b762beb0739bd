"""The pace of requests to one host."""

import asyncio
import time
from typing import NamedTuple

_SLOTS = 2
_LOOPBACK_SLOTS = 16
# Even the quickest host is paced as if it took this long: ten requests a second with two slots.
_LEAST_LATENCY = 0.2
# The weight of the newest latency: one slow page does not set the pace, a slow minute does.
_SMOOTHING = 0.3
# After a rate limit, requests are spaced by a penalty that doubles with each limit and fades with success.
_FIRST_PENALTY = 0.05
_MAX_PENALTY = 10.0
_FADING = 0.97


class Pace(NamedTuple):
    """What a throttle has learned. It holds no moments, since two machines' clocks differ."""

    crawl_delay: float
    latency: float
    penalty: float
    pause: float


class Throttle:
    """`async with throttle:` waits for a free slot, and then for the host's next turn."""

    def __init__(self, *, loopback: bool, slots: int | None = None, delay: float | None = None) -> None:
        self.slots = slots or (_LOOPBACK_SLOTS if loopback else _SLOTS)
        self.crawl_delay = 0.0
        self._delay = 0.0 if delay is None and loopback else delay
        self._free = asyncio.Semaphore(self.slots)
        self._line = asyncio.Lock()
        self._latency = _LEAST_LATENCY
        self._penalty = 0.0
        self._last_start = self._paused_until = float("-inf")

    @property
    def gap(self) -> float:
        """Seconds from the start of one request to the start of the next."""
        own = max(self._latency, _LEAST_LATENCY) / self.slots if self._delay is None else self._delay
        return max(own, self.crawl_delay, self._penalty)

    def wait(self) -> float:
        """Seconds until the next request may start; zero or less if it may now."""
        return max(self._last_start + self.gap, self._paused_until) - time.monotonic()

    def hand_over(self) -> Pace:
        return Pace(self.crawl_delay, self._latency, self._penalty, self._paused_until - time.monotonic())

    def take_over(self, pace: Pace) -> None:
        """For all that is known here, the last request has only just started."""
        self.crawl_delay, self._latency, self._penalty, pause = pace
        self._last_start = time.monotonic()
        self._paused_until = self._last_start + pause

    def observe(self, latency: float) -> None:
        self._latency += _SMOOTHING * (latency - self._latency)
        self._penalty = self._penalty * _FADING if self._penalty > _FIRST_PENALTY / 10 else 0.0

    def pause(self, seconds: float) -> None:
        """Hold the whole host, and go slower afterwards."""
        now = time.monotonic()
        if now >= self._paused_until:  # requests that were in flight together count as one offence
            self._penalty = min(max(self._penalty * 2, _FIRST_PENALTY), _MAX_PENALTY)
        self._paused_until = max(self._paused_until, now + seconds)

    async def __aenter__(self) -> None:
        await self._free.acquire()
        try:
            if self.wait() > 0 or self._line.locked():
                async with self._line:
                    while (seconds := self.wait()) > 0:  # a pause may begin meanwhile
                        await asyncio.sleep(seconds)
        except asyncio.CancelledError:
            self._free.release()
            raise
        self._last_start = time.monotonic()

    async def __aexit__(self, *_: object) -> None:
        self._free.release()
