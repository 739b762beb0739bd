"""When a topic crawl spends a request on a folder or a guessed sitemap, rather than on a link."""

from collections import Counter

from sitesift.crawl.order.base import Lead, Visit

P = dict(drought=3, low=0.25, grow=3, paid=3, every=100)


class Probes:
    def __init__(self) -> None:
        self._waiting: dict[str, None] = {}
        self._finds: Counter[str] = Counter()
        self._drought = 0
        self._since = 0
        self._failures = 0
        self._paid = 0

    def add(self, lead: Lead) -> None:
        self._waiting[lead.key] = None

    def note(self, visit: Visit, relevant: bool) -> None:
        self._since += 1
        self._drought = 0 if relevant else self._drought + 1
        self._paid += visit.lead.found_by == "ascent"
        self._finds[visit.lead.key.rpartition("/")[0] + "/"] += relevant

    def missed(self, lead: Lead) -> None:
        self._failures += lead.found_by == "ascent"

    def taken(self, key: str) -> None:
        if key in self._waiting:
            del self._waiting[key]
            self._since = 0

    def due(self, best: float) -> str | None:
        if not self._waiting:
            return None
        wait = P["paid"] if self._paid else P["drought"] * P["grow"] ** self._failures
        if (self._since >= wait and best % 1 < P["low"]) or self._since >= P["every"]:
            return max(self._waiting, key=lambda key: (key.endswith("/"), self._finds[key], key.count("/")))
        return None
