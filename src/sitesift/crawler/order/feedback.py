"""What the pages fetched so far say of the site as a whole."""

import numpy as np

from sitesift.embedding import Floats, unit

# Relevance feedback, after Rocchio. The last is the part of the topic that all the site's labels share,
# as "server" is in a server's manual.
DIRECTIONS = ("like_relevant", "like_irrelevant", "commonplace")
# A page's merit is its relevance as a share of the site's best so far. The best is taken to lie between
# these: a site has something on the topic, and a page above the second is only the topic's own overview.
_LEAST_BEST, _AMPLE_BEST = 0.35, 0.5
# A page of this merit speaks neither for nor against its like, and one below the second gives no hint at all.
FAIR_MERIT, _NO_HINT = 0.6, 0.3
# Each mean starts with this much weight on nothing, so that one page alone cannot turn it far.
_RELEVANT_DOUBT, _IRRELEVANT_DOUBT = 0.4, 0.6
# A page counts as bringing new links by half if it has this many. A manual's pages then average less than
# the first share, and an encyclopedia's more than the second.
_NEW_LINKS, _CLOSED, _OPEN = 1, 0.55, 0.7
# Later pages bring ever fewer, on any site.
_TELLING_PAGES = 30


def hint(merit: float) -> float:
    """From 0 to 1: how much a page of this merit recommends the pages around it."""
    return max(merit - _NO_HINT, 0) / (1 - _NO_HINT)


class Feedback:
    def __init__(self, topic: Floats) -> None:
        self._topic = topic
        self._sums = np.zeros((len(DIRECTIONS), len(topic)), dtype=np.float32)
        self._weights = np.array([[_RELEVANT_DOUBT], [_IRRELEVANT_DOUBT]], dtype=np.float32)
        self._best = _LEAST_BEST
        self._pages = 0
        self._novelty = 0.5  # as two pages' worth of doubt

    @property
    def openness(self) -> float:
        """0 on a closed site such as a manual, and 1 where most pages bring many new links."""
        return min(max((self._novelty - _CLOSED) / (_OPEN - _CLOSED), 0), 1)

    def fetched(self, relevance: float, meaning: Floats | None) -> float:
        """Returns the page's merit, from 0 to 1."""
        self._best = max(self._best, min(relevance, _AMPLE_BEST))
        merit = min(relevance / self._best, 1)
        if meaning is not None:
            weights = np.array([[hint(merit) ** 2], [max(FAIR_MERIT - merit, 0)]], np.float32)
            self._sums[:2] += weights * meaning
            self._weights += weights
        return merit

    def brought(self, new_links: int) -> None:
        """By a page that was neither a start page nor fetched for what it might reveal."""
        self._pages += 1
        if self._pages <= _TELLING_PAGES:
            self._novelty += (new_links / (new_links + _NEW_LINKS) - self._novelty) / (self._pages + 2)

    def labelled(self, labels: Floats) -> None:
        self._sums[2] += labels.sum(axis=0)

    def aim(self) -> Floats:
        """The topic, less half of what is commonplace on this site. Labels are measured against it."""
        return unit(self._topic - self._commonplace() * np.float32(0.5))

    def directions(self) -> Floats:
        return np.vstack([self._sums[:2] / self._weights, self._commonplace()])

    def _commonplace(self) -> Floats:
        typical = unit(self._sums[2])
        return np.asarray(typical * (typical @ self._topic))
