"""The most promising URLs of the frontier, with the evidence that their scores come from."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sitesift.crawler.order.feedback import DIRECTIONS
from sitesift.crawler.order.link_score import EVIDENCE
from sitesift.crawler.order.relevance import RELEVANT
from sitesift.embedding import Floats, unit

Rows: TypeAlias = NDArray[np.intp]

# Rescoring this many takes a third of a millisecond. The rest wait on disk with the score they came with.
CAPACITY = 4096
_MOST_TAKEN = 256
# The embedding was trained so that its first dimensions work alone, and comparing labels needs no more.
_DIMENSIONS = 128
# A URL hears how the other links of this many lists turned out.
_MOST_LISTS = 12
# In a list of this length, one link says half as much of the others as in a short list.
_LIST_LENGTH = 12
# A list gains by a page that is more relevant than this.
_PROMISING = 0.22
# How many fetched labels a new one is compared with.
_REMEMBERED_LABELS = 256


@dataclass(slots=True)
class _List:
    """Links that stand in one list on some page."""

    rows: Rows
    serials: NDArray[np.int64]
    weight: float
    caption: str | None  # the key of the link that heads it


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
        self._lists: list[list[_List]] = [[] for _ in range(CAPACITY)]
        self._directions = np.zeros((_DIMENSIONS, len(DIRECTIONS)), dtype=np.float32)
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
        along = (self._labels[: self._used] @ self._directions)[rows]
        known = {name: column[rows] for name, column in self.known.items()}
        return known | dict(zip(DIRECTIONS, along.T, strict=True))

    def aim(self, directions: Floats) -> None:
        self._directions = np.ascontiguousarray(directions[:, :_DIMENSIONS].T)

    def raise_to(self, name: str, rows: Rows, value: float) -> None:
        self.known[name][rows] = np.maximum(self.known[name][rows], value)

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
        self.known["parents"][rows] += 1
        self.known["parent_relevance"][rows] += relevance
        self.raise_to("best_parent", rows, relevance)

    def list_together(self, rows: Rows, caption: str | None, fetched: Mapping[str, float]) -> None:
        """Note that these stand in one list, with pages already fetched that had these relevances."""
        together = _List(
            rows, self._serials[rows], 1 / (1 + (len(rows) + len(fetched)) / _LIST_LENGTH), caption
        )
        for row in rows.tolist():
            if len(self._lists[row]) < _MOST_LISTS:
                self._lists[row].append(together)
        self._tell(together, fetched)

    def learn(self, row: int, relevance: float) -> None:
        """Pass a fetched page's relevance to its siblings, its lookalikes and its neighbours."""
        for together in self._lists[row]:
            self._tell(together, {self.keys[row]: relevance})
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
        self._lists[row] = []
        self._free.append(row)

    def _tell(self, together: _List, fetched: Mapping[str, float]) -> None:
        if not fetched:
            return
        present = together.rows[self._serials[together.rows] == together.serials]
        gains = {key: together.weight * (relevance - _PROMISING) for key, relevance in fetched.items()}
        self.known["siblings"][present] += together.weight * len(gains)
        self.known["sibling_relevance"][present] += sum(gains.values())
        self.raise_to("best_sibling", present, max(gains.values()))
        if together.caption in gains:
            self.raise_to("caption", present, gains[together.caption])


def _likeness(cosines: Floats) -> Floats:
    """Cubed, since only labels that are much alike tell of each other."""
    positive = np.maximum(cosines, 0)
    return np.asarray(positive * positive * positive)
