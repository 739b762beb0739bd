"""`--like`: learn which URL shapes and template slots lead to pages of an example's template."""

import heapq
import itertools
from collections.abc import Sequence

from sitesift.crawler.order.ascent import Ascent
from sitesift.crawler.order.base import Lead, Rating, Visit
from sitesift.crawler.order.rating import RatingOrder
from sitesift.crawler.order.relevance import Topic
from sitesift.crawler.order.routes import Routes, slot_names
from sitesift.extraction.kinds.signature import Signature, signature
from sitesift.extraction.kinds.similarity import SAME_KIND, similarity

# After this many requests in a row that bring no match, the rest is left.
_PATIENCE = 150
# Requests in flight: few while it is unknown what a route leads to, many once it is.
_EXPLORING_WINDOW, _HARVESTING_WINDOW = 2, 16
_SURE = 0.9
# A URL is filed under this many routes, such as a menu, a list and a "related" box.
_ROUTES_PER_URL = 4


class Like(RatingOrder):
    def __init__(self, examples: Sequence[str], ascent: Ascent | None, topic: Topic | None) -> None:
        super().__init__(ascent, topic)
        self._examples = set(examples)
        self._layouts: list[Signature] = []
        self._routes = Routes()
        self._queues: dict[int, list[tuple[float, int, str]]] = {}
        self._arrivals = itertools.count()
        self._filed: dict[str, list[int]] = {}  # the routes of each URL that is not yet visited
        self._first: dict[str, None] = {}  # examples, start pages and probes
        self._done: set[str] = set()
        self._fruitless = 0
        self._sure = False

    def admit(self, leads: Sequence[Lead]) -> list[float]:
        for lead in leads:
            if lead.key in self._examples:
                self._first = {lead.key: None} | self._first
            elif lead.found_by in ("start", "ascent") or lead.guessed:
                self._first[lead.key] = None
            elif lead.key not in self._filed:
                self._file(lead, lead.found_by)
        return super().admit(leads)

    def visit(self, visit: Visit) -> Rating:
        rating = super().visit(visit)
        requested = visit.lead.key in self._done  # rather than read again, as a crawl resumes
        self.taken(visit.lead.key)
        likeness = self.likeness(visit)
        alike = likeness >= SAME_KIND
        routes = self._filed.pop(visit.lead.key, None) or [self._routes.find(visit.lead.key, "start")]
        fresh = []
        for link, slot in zip(visit.links, slot_names(visit.links), strict=True):
            if link.key not in self._done:
                is_fresh = link.key not in self._filed
                route = self._file(link, f"{alike} {slot}")
                fresh += [route] * is_fresh
        self._routes.learn(routes, alike, fresh)
        self._fruitless = self._fruitless + 1 if requested and not alike else 0
        if self.topic:
            return rating if alike else Rating(0.0, False)
        return Rating(round(likeness, 3), alike)

    def missed(self, lead: Lead) -> None:
        self.taken(lead.key)
        self._examples.discard(lead.key)
        if routes := self._filed.pop(lead.key, None):
            self._routes.learn(routes, False, [])
            self._fruitless += 1

    def choices(self) -> Sequence[str]:
        if self._first:
            return [next(iter(self._first))]
        while self._queues:
            route, chance = self._routes.best(list(self._queues))
            queue = self._queues[route]
            while queue and queue[0][2] in self._done:
                heapq.heappop(queue)
            if queue:
                self._sure = chance >= _SURE
                return [queue[0][2]]
            del self._queues[route]
        return ()

    def taken(self, key: str) -> None:
        self._done.add(key)
        self._first.pop(key, None)

    def window(self) -> int:
        if self._examples:  # nothing can be judged before them
            return 1
        return _HARVESTING_WINDOW if self._sure else _EXPLORING_WINDOW

    def finished(self) -> bool:
        return self._fruitless >= _PATIENCE

    def likeness(self, visit: Visit) -> float:
        is_example = visit.lead.key in self._examples
        self._examples.discard(visit.lead.key)
        if visit.document is None:
            return 0.0
        layout = signature(visit.document)
        if is_example:
            self._layouts.append(layout)
        return max((similarity(layout, example) for example in self._layouts), default=0.0)

    def _file(self, lead: Lead, slot: str) -> int:
        route = self._routes.find(lead.key, slot)
        routes = self._filed.setdefault(lead.key, [])
        if route not in routes and len(routes) < _ROUTES_PER_URL:
            routes.append(route)
            promise = float(self.topic.closeness([lead.text])[0]) if self.topic else 0
            heapq.heappush(self._queues.setdefault(route, []), (-promise, next(self._arrivals), lead.key))
        return route
