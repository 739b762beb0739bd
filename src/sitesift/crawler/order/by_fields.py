"""`--fields` with a page limit: the sites take turns, each at pages that hold the fields."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sitesift.crawler.order.ascent import Ascent
from sitesift.crawler.order.base import Lead, Outcome, Rating, Visit
from sitesift.crawler.order.breadth_first import BreadthFirst
from sitesift.crawler.order.like import Like
from sitesift.extraction.kinds.signature import Signature, signature
from sitesift.extraction.kinds.similarity import SAME_KIND, similarity
from sitesift.models import Page
from sitesift.tables.fields import share_held

# Looking for the fields means learning a template, which takes tens of milliseconds.
_PAGES_A_LAYOUT, _MOST_LAYOUTS = 2, 20
_LEAST_SHARE = 0.5
# A quick site may be this many requests ahead of a slow one, so that it cannot take the whole budget.
_LEAD = 4
_CHOICES = 32


@dataclass(slots=True)
class _Layout:
    signature: Signature
    share: float = 0  # of the fields
    pages: list[Page] = field(default_factory=list)


class _Site(Like):
    """Its examples are the layouts that have held most of the fields."""

    def __init__(self, fields: Sequence[str]) -> None:
        super().__init__((), None, None)
        self._fields = fields
        self._met: list[_Layout] = []

    def likeness(self, visit: Visit) -> float:
        if visit.document is None:
            return 0
        own = signature(visit.document)
        layout = next((each for each in self._met if similarity(own, each.signature) >= SAME_KIND), None)
        if layout is None:
            if len(self._met) == _MOST_LAYOUTS:
                return 0
            self._met.append(layout := _Layout(own))
        if len(layout.pages) < _PAGES_A_LAYOUT:
            layout.pages.append(visit.page)
            layout.share = max(layout.share, share_held(self._fields, layout.pages))
        return layout.share >= max(_LEAST_SHARE, *(each.share for each in self._met))


class ByFields(BreadthFirst):
    reads_pages = True

    def __init__(self, fields: Sequence[str], ascent: Ascent | None) -> None:
        super().__init__(ascent)
        self._sites = defaultdict[str, _Site](lambda: _Site(fields))
        self._turns = Counter[str]()
        self._offers: dict[str, Sequence[str]] = {}  # each site's choice, until it hears something new

    def admit(self, leads: Sequence[Lead]) -> list[float]:
        for lead in leads:
            self._site(lead.key).admit([lead])
        return super().admit(leads)

    def visit(self, visit: Visit) -> Rating:
        own = [link for link in visit.links if _host(link.key) == _host(visit.lead.key)]
        self._site(visit.lead.key).visit(visit._replace(links=own))
        return super().visit(visit)

    def missed(self, lead: Lead) -> None:
        self._site(lead.key).missed(lead)

    def taken(self, key: str) -> None:
        self._site(key).taken(key)
        self._turns[_host(key)] += 1

    def choices(self) -> Sequence[str]:
        self._offers |= {
            host: self._sites[host].choices() for host in self._sites.keys() - self._offers.keys()
        }
        due = heapq.nsmallest(_CHOICES, filter(self._offers.get, self._sites), key=self._turns.__getitem__)
        return [self._offers[host][0] for host in due if self._turns[host] <= self._turns[due[0]] + _LEAD]

    def window(self) -> int:
        return max(sum(site.window() for site in self._sites.values()), 1)

    def recall(self, known: Iterable[tuple[Lead, Outcome]]) -> None:
        for lead, outcome in known:
            super().recall([(lead, outcome)])
            self._site(lead.key).recall([(lead, outcome)])
            self._turns[_host(lead.key)] += outcome != "waiting"

    def _site(self, key: str) -> _Site:
        self._offers.pop(_host(key), None)
        return self._sites[_host(key)]


def _host(key: str) -> str:
    return key.partition("/")[0]
