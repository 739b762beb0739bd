"""The head of the frontier: the most promising URLs, with the evidence that their scores come from."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sitesift.crawler.order.link_score import EVIDENCE
from sitesift.crawler.order.relevance import RELEVANT
from sitesift.embedding import Floats, unit

Rows: TypeAlias = NDArray[np.intp]

# Rescoring this many takes a third of a millisecond. The rest wait on disk with the score they came with.
CAPACITY = 4096
_MOST_TAKEN = 256
# The embedding was trained so that its first dimensions work alone, and comparing labels needs no more.
_DIMENSIONS = 64
# Later parents still add their evidence, but no longer hear how their other links turned out.
_MOST_FAMILIES = 12
# How many fetched labels a new one is compared with.
_REMEMBERED_LABELS = 256


@dataclass(slots=True)
class _Family:
    """The links of one page, and the relevance of that page and of those that they have led to."""

    rows: Rows
    serials: NDArray[np.int64]
    relevance: float
    pages: int = 1


class Candidates:
    def __init__(self) -> None:
        self.row_of: dict[str, int] = {}
        self.keys = [""] * CAPACITY
        self.known = {name: np.zeros(CAPACITY, dtype=np.float32) for name in EVIDENCE}
        self.levels = np.zeros(CAPACITY, dtype=np.int64)
        self._waiting = np.zeros(CAPACITY, dtype=np.bool_)  # not in flight, and not a free row
        self._serials = np.zeros(CAPACITY, dtype=np.int64)  # 0 for a free row; tells a row's tenants apart
        self._last_serial = 0
        self._taken: deque[str] = deque()
        self._free = list(reversed(range(CAPACITY)))
        self._used = 0
        self._labels = np.zeros((CAPACITY, _DIMENSIONS), dtype=np.float32)
        self._folders = np.zeros(CAPACITY, dtype=np.int64)
        self._families: list[list[_Family]] = [[] for _ in range(CAPACITY)]
        self._fetched = 0
        self._fetched_labels = np.zeros((_REMEMBERED_LABELS, _DIMENSIONS), dtype=np.float32)
        self._fetched_folders = np.zeros(_REMEMBERED_LABELS, dtype=np.int64)
        self._surprises = np.zeros(_REMEMBERED_LABELS, dtype=np.float32)

    @property
    def room(self) -> int:
        return len(self._free)

    def rows(self) -> Rows:
        return np.flatnonzero(self._waiting)

    def evidence(self, rows: Rows) -> dict[str, Floats]:
        return {name: column[rows] for name, column in self.known.items()}

    def add(self, keys: Sequence[str], labels: Floats, level: int) -> Rows:
        """New URLs, for which there must be room, with what the pages fetched so far say of them."""
        rows = np.array([self._free.pop() for _ in keys], dtype=np.intp)
        for key, row in zip(keys, rows.tolist(), strict=True):
            self.row_of[key], self.keys[row] = row, key
        self._used = max(self._used, int(rows.max()) + 1)
        self._serials[rows] = self._last_serial + 1 + np.arange(len(rows))
        self._last_serial += len(rows)
        self.levels[rows] = level
        self._waiting[rows] = True
        self._labels[rows] = labels = unit(labels[:, :_DIMENSIONS])
        self._folders[rows] = [hash(key.partition("?")[0].rpartition("/")[0]) for key in keys]
        for column in self.known.values():
            column[rows] = 0
        fetched = slice(self._fetched)
        likeness = _likeness(labels @ self._fetched_labels[fetched].T)
        self.known["lookalikes"][rows] = likeness.sum(axis=1)
        self.known["lookalike_relevance"][rows] = likeness @ self._surprises[fetched]
        together = self._folders[rows, None] == self._fetched_folders[fetched]
        self.known["neighbours"][rows] = together.sum(axis=1)
        self.known["neighbour_relevance"][rows] = together @ self._surprises[fetched]
        return rows

    def adopt(self, rows: Rows, relevance: float) -> None:
        """Note that a page of this relevance links to these."""
        family = _Family(rows, self._serials[rows], relevance)
        for row in rows.tolist():
            if len(self._families[row]) < _MOST_FAMILIES:
                self._families[row].append(family)
        self.known["parents"][rows] += 1
        self.known["parent_relevance"][rows] += relevance
        self.known["siblings"][rows] += relevance

    def learn(self, row: int, relevance: float) -> None:
        """Pass a fetched page's relevance to its siblings, its lookalikes and its neighbours."""
        for family in self._families[row]:
            before = family.relevance / family.pages
            family.relevance += relevance
            family.pages += 1
            present = family.rows[self._serials[family.rows] == family.serials]
            self.known["siblings"][present] += family.relevance / family.pages - before
        surprise = relevance - RELEVANT
        used = slice(self._used)
        likeness = _likeness(self._labels[used] @ self._labels[row])
        self.known["lookalikes"][used] += likeness
        self.known["lookalike_relevance"][used] += surprise * likeness
        together = self._folders == self._folders[row]
        self.known["neighbours"] += together
        self.known["neighbour_relevance"] += np.float32(surprise) * together
        place = self._fetched % _REMEMBERED_LABELS
        self._fetched += 1
        self._fetched_labels[place] = self._labels[row]
        self._fetched_folders[place] = self._folders[row]
        self._surprises[place] = surprise

    def best(self, rows: Rows, ranks: Floats, count: int) -> list[str]:
        """The keys of the highest ranks. Of equals, the one that came first."""
        if len(rows) > count:
            high = ranks >= np.partition(ranks, -count)[-count]
            rows, ranks = rows[high], ranks[high]
        return [self.keys[row] for row in rows[np.lexsort((self._serials[rows], -ranks))[:count]].tolist()]

    def take(self, key: str) -> None:
        """Its row stays until its page has been learned from, or it is plain that none will come."""
        if (row := self.row_of.get(key)) is not None and self._waiting[row]:
            self._waiting[row] = False
            self._taken.append(key)
            if len(self._taken) > _MOST_TAKEN and (row := self.row_of.get(self._taken.popleft())) is not None:
                self.remove(row)

    def remove(self, row: int) -> None:
        del self.row_of[self.keys[row]]
        self._serials[row] = 0
        self._waiting[row] = False
        self._families[row] = []
        self._free.append(row)


def _likeness(cosines: Floats) -> Floats:
    """Cubed, since only labels that are much alike tell of each other."""
    positive = np.maximum(cosines, 0)
    return np.asarray(positive * positive * positive)
