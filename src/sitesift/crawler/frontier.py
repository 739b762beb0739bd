"""The URLs that wait. They live in SQLite; memory holds only a count and a best priority for each host."""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence

from sitesift.crawler.order.base import Lead
from sitesift.store.addresses import Address, Addresses

# Priorities beyond any that an order gives.
REVISIT = 3e9
START = 2e9
LISTING = 1e9
PAGER = 5e8
LAST = -1e9


def lead_of(address: Address) -> Lead:
    guessed = address.role == "guess"
    return Lead(address.url, address.key, address.found_by, address.depth, address.text, guessed=guessed)


def is_ordered(address: Address) -> bool:
    """Whether the order knows of it. Listings that were named go ahead of the order."""
    return address.role not in ("listing", "robots") or address.found_by == "start"


class Frontier:
    def __init__(self, addresses: Addresses) -> None:
        self._addresses = addresses
        self.waiting = 0
        self._counts: Counter[str] = Counter()  # of waiting URLs, by origin
        self._best: dict[str, float] = {}  # at least each open origin's highest priority
        self._closed: set[str] = set()
        self._heap: list[tuple[float, int, str]] = []
        self._in_heap: dict[str, float] = {}
        self._turns = itertools.count()
        for origin, count, priority in addresses.queues():
            self._note(origin, priority, count)

    @property
    def open_hosts(self) -> int:
        return len(self._best)

    def add(self, addresses: Sequence[Address]) -> None:
        self._addresses.add(addresses)
        for address in addresses:
            self._note(address.origin, address.priority)

    def put_back(self, address: Address) -> None:
        """Queue again a URL that is not waiting."""
        self._addresses.rewrite(address._replace(state="queued"))
        self._note(address.origin, address.priority)

    def take(self, address: Address) -> None:
        """Take this URL, whether or not it was waiting."""
        self._addresses.mark(address.id, "taken")
        if address.state == "queued":
            self.waiting -= 1
            self._counts[address.origin] -= 1
            if not self._counts[address.origin]:
                del self._counts[address.origin]
                self._best.pop(address.origin, None)

    def take_best(self, has_room: Callable[[str], bool], least: float = -math.inf) -> Address | None:
        """The best URL of any host with room. A host without room is passed over until `reopen`."""
        while self._heap and -self._heap[0][0] >= least:
            negated, _, origin = heapq.heappop(self._heap)
            if self._in_heap.get(origin) != -negated:
                continue
            del self._in_heap[origin]
            if origin not in self._best or not has_room(origin):
                continue
            first, *rest = self._addresses.best(origin, 2)
            is_best = first.priority >= -negated
            self._best[origin] = rest[0].priority if rest and is_best else first.priority
            if is_best:
                self.take(first)
            self.reopen(origin)
            if is_best:
                return first
        return None

    def reopen(self, origin: str) -> None:
        best = self._best.get(origin)
        if best is not None and best > self._in_heap.get(origin, -math.inf):
            self._in_heap[origin] = best
            heapq.heappush(self._heap, (-best, next(self._turns), origin))

    def close(self, origin: str) -> None:
        """Leave a host's URLs for the next run."""
        self._closed.add(origin)
        self._best.pop(origin, None)

    def has_waiting(self, origin: str) -> bool:
        return origin in self._counts

    def is_closed(self, origin: str) -> bool:
        return origin in self._closed

    def _note(self, origin: str, priority: float, count: int = 1) -> None:
        self.waiting += count
        self._counts[origin] += count
        if priority > self._best.get(origin, -math.inf) and origin not in self._closed:
            self._best[origin] = priority
            self.reopen(origin)
