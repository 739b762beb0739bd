"""What the pages fetched so far say of the site as a whole."""

import numpy as np

from sitesift.crawler.order.relevance import RELEVANT
from sitesift.embedding import Floats, unit

# Relevance feedback, after Rocchio. The last is the part of the topic that all the site's labels share,
# as "server" is in a server's manual.
DIRECTIONS = ("like_relevant", "like_irrelevant", "commonplace")
# Below this, a page says nothing of what relevant pages are like.
_HINT = 0.2
# Each mean starts with this much weight on nothing, so that one page alone cannot turn it far.
_RELEVANT_DOUBT, _IRRELEVANT_DOUBT, _SEQUENCE_DOUBT = 0.05, 0.3, 2
# After this many irrelevant pages in a row, relevant ones are half as scarce as before the first was found.
_DROUGHT = 3
# A page that brings this many new links is halfway between a manual's and an encyclopedia's.
_NEW_LINKS = 5


class Feedback:
    def __init__(self, topic: Floats, *, looks_ahead: bool) -> None:
        self._topic, self._looks_ahead = topic, looks_ahead
        self._sums = np.zeros((len(DIRECTIONS), len(topic)), dtype=np.float32)
        self._weights = np.array([[_RELEVANT_DOUBT], [_IRRELEVANT_DOUBT]], dtype=np.float32)
        self._pages = self._sequels = self._poor_sequels = 0
        self._drought: int | None = None  # irrelevant pages since the last relevant one, if there was one
        self.openness = 0.0  # from 0 to 1, as pages bring more new links

    @property
    def scarcity(self) -> float:
        """From 0 to 1, as relevant pages grow scarcer. It is 0 for a crawl that does not go to hubs."""
        return self._looks_ahead * (
            1 if self._drought is None else self._drought / (self._drought + _DROUGHT)
        )

    @property
    def sequence_trust(self) -> float:
        """Whether "next" stays on the subject here: near 1 in a book, and near 0 in a blog."""
        return 1 - self._poor_sequels / (self._sequels + _SEQUENCE_DOUBT)

    def fetched(self, relevance: float, meaning: Floats | None, *, is_sequel: bool) -> None:
        """A sequel comes just before or after a relevant page."""
        self._drought = 0 if relevance >= RELEVANT else None if self._drought is None else self._drought + 1
        self._sequels += is_sequel
        self._poor_sequels += is_sequel and relevance < _HINT
        if meaning is not None:
            weights = np.array([[max(relevance - _HINT, 0) ** 2], [max(RELEVANT - relevance, 0)]], np.float32)
            self._sums[:2] += weights * meaning
            self._weights += weights

    def brought(self, new_links: int) -> None:
        self._pages += 1
        if self._pages > 1:  # on the first page, all are new
            self.openness += (new_links / (new_links + _NEW_LINKS) - self.openness) / self._pages

    def labelled(self, labels: Floats) -> None:
        self._sums[2] += labels.sum(axis=0)

    def directions(self) -> Floats:
        typical = unit(self._sums[2])
        return np.vstack([self._sums[:2] / self._weights, typical * (typical @ self._topic)])
