"""When a topic crawl spends a request on a folder or a guessed sitemap, rather than on a link.

A probe is never itself a relevant page, and on most sites finds nothing. So it waits until links run dry.
"""

from collections import Counter

from sitesift.crawl.order.base import Lead

# Links have run dry when the best scores less than this, or this many in a row have led nowhere.
_POOR_SCORE, _DROUGHT = 0.1, 8
# A crawl's first links score little and yet lead toward the topic, so it gets this many pages to find it.
_APPROACH = 6
# Pages between probes. The gap doubles with each that fails, and closes when one finds a listing.
_FIRST_GAP = 2
# However well the links do, a probe is tried this often.
_LONGEST_GAP = 60


class Probes:
    def __init__(self) -> None:
        self._waiting: dict[str, None] = {}
        self._finds: Counter[str] = Counter()  # relevant pages, by folder
        self._pages = 0
        self._drought = 0
        self._last_probe = 0
        self._gap = _FIRST_GAP

    def add(self, lead: Lead) -> None:
        self._waiting[lead.key] = None

    def visited(self, lead: Lead, relevant: bool) -> None:
        self._pages += 1
        self._drought = 0 if relevant else self._drought + 1
        if lead.found_by == "ascent":
            self._gap = _FIRST_GAP
        elif relevant:
            self._finds[lead.key.partition("?")[0].rpartition("/")[0] + "/"] += 1

    def taken(self, key: str) -> None:
        if key in self._waiting:
            del self._waiting[key]
            self._last_probe = self._pages
            self._gap = min(2 * self._gap, _LONGEST_GAP)

    def due(self, best_score: float) -> str | None:
        """A sitemap first, as it may list everything. Then the folder with most finds, or the deepest."""
        has_approached = bool(self._finds) or self._pages >= _APPROACH
        dry = (best_score < _POOR_SCORE and has_approached) or self._drought >= _DROUGHT
        if self._pages - self._last_probe < (self._gap if dry else _LONGEST_GAP):
            return None
        return max(self._waiting, key=self._promise, default=None)

    def _promise(self, key: str) -> tuple[bool, int, int]:
        return not key.endswith("/"), self._finds[key], key.count("/")
