"""When a topic crawl spends a request on a folder or a guessed sitemap, rather than on a link.

A probe is never itself a relevant page, and few folders have a listing. So it waits until links run dry.
"""

from collections import Counter
from collections.abc import Iterable

from sitesift.crawler.order.base import Lead
from sitesift.crawler.order.exploring import folder_indexed
from sitesift.urls import folder_of

# Links have run dry after this many irrelevant pages in a row, or after one while probes pay.
# Probing any sooner cost more relevant pages than it found, even where every folder had a listing.
_DROUGHT, _POOR_SCORE = 15, 0.2
# A link this good is fetched before any probe.
_GOOD_SCORE = 0.3
# Pages between probes. A failure multiplies the gap. A listing closes it, though less each time,
# since the most promising folders come first.
_GROWTH, _STEP = 5, 2
# However well the links do, a probe is tried this often.
_LONGEST_GAP = 150
# A folder promises more the more URLs it is known to hold. A relevant page counts as this many.
_FIND_WEIGHT = 30
_MOST_FOLDERS = 5000


class Probes:
    def __init__(self) -> None:
        self._waiting: dict[str, str] = {}  # URLs by key
        self._promise: Counter[str] = Counter()  # by folder
        self._tried: set[str] = set()
        self._indexed: set[str] = set()  # `docs/` would only repeat `docs/index.html`
        self._drought = 0
        self._pages = 0
        self._last_probe = self._last_wish = 0  # in pages
        self._gap = 1
        self._listings = 0
        self._pays = False  # whether the last probe found a listing

    def add(self, lead: Lead) -> None:
        if lead.key not in self._indexed:
            self._waiting[lead.key] = lead.url
        self._tried.add(lead.url)

    def linked(self, leads: Iterable[Lead]) -> None:
        if len(self._promise) < _MOST_FOLDERS:
            self._promise.update(folder for lead in leads if (folder := folder_of(lead.url)) != lead.url)

    def visited(self, lead: Lead, relevant: bool) -> None:
        self._pages += 1
        if indexed := folder_indexed(lead.key):
            self._indexed.add(indexed)
            self._waiting.pop(indexed, None)
        if lead.found_by == "ascent":
            self._gap, self._pays = min(1 + _STEP * self._listings, _LONGEST_GAP), True
            self._listings += 1
            return
        self._drought = 0 if relevant else self._drought + 1
        if relevant and (folder := folder_of(lead.url)) in self._promise:
            self._promise[folder] += _FIND_WEIGHT

    def taken(self, key: str) -> None:
        if self._waiting.pop(key, None):
            self._last_probe = self._pages
            if key.endswith("/"):
                self._gap, self._pays = min(_GROWTH * self._gap, _LONGEST_GAP), False

    def wanted(self) -> list[str]:
        """While listings answer, the most promising folder of any known URL joins those that wait."""
        if not self._pays or self._last_wish == self._last_probe:
            return []
        self._last_wish = self._last_probe
        best = max(self._promise.keys() - self._tried, key=self._worth, default=None)
        if best is None or any(self._worth(url) >= self._worth(best) for url in self._waiting.values()):
            return []
        self._tried.add(best)
        return [best]

    def due(self, best_score: float, *, is_stuck: bool) -> str | None:
        """The guessed sitemap as soon as exploring is stuck. Else, once links run dry, the best folder."""
        guess = next((key for key in self._waiting if not key.endswith("/")), None)
        if guess and is_stuck:
            return guess
        patience = 1 if self._pays and best_score < _POOR_SCORE else _DROUGHT
        dry = self._drought >= patience and best_score < _GOOD_SCORE
        if self._pages - self._last_probe < (self._gap if dry else _LONGEST_GAP):
            return None
        return guess or max(self._waiting, key=lambda key: self._worth(self._waiting[key]), default=None)

    def _worth(self, url: str) -> tuple[int, int, str]:
        return self._promise[url], url.count("/"), url
