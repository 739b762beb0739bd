"""The site map: a digraph over a collection's URLs, where a more promising link costs less."""

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from sitesift.store.rows import StoredLink
from sitesift.store.store import Store

Ids: TypeAlias = NDArray[np.int64]

# PageRank's usual damping, and a change small enough that no rank moves.
_DAMPING, _SETTLED, _MOST_ROUNDS = 0.85, 1e-6, 100
_EDGE = np.dtype([("source", np.int64), ("target", np.int64), ("score", np.float64)])


Score = TypeVar("Score", float, NDArray[np.float64])


def edge_cost(score: Score) -> Score:
    """1 for a link that promises nothing, falling to 0.1 for a sure one."""
    return 1 - 0.9 * score


def resolved(links: Iterable[StoredLink]) -> Iterator[StoredLink]:
    """No self-loops, and of parallel edges the most promising. A page's links must come together."""
    for source, group in groupby(links, key=attrgetter("source")):
        best = {link.target: link for link in sorted(group, key=attrgetter("score"))}
        best.pop(source, None)
        yield from best.values()


@dataclass(frozen=True, slots=True)
class Paths:
    """The cheapest path to every vertex, by id."""

    costs: NDArray[np.float64]  # infinite where there is no path
    previous: NDArray[np.int32]  # negative at a path's start

    def reaches(self, vertex: int) -> bool:
        return vertex < len(self.costs) and bool(np.isfinite(self.costs[vertex]))

    def trace(self, vertex: int) -> list[int]:
        """From the path's start to the vertex. Empty if there is no path."""
        path = [vertex] if self.reaches(vertex) else []
        while path and self.previous[path[-1]] >= 0:
            path.append(int(self.previous[path[-1]]))
        return path[::-1]


@dataclass(frozen=True, slots=True)
class SiteMap:
    """Vertices are the ids of URLs. Edges are `resolved` links."""

    pages: Ids  # the vertices that are stored pages
    sources: Ids
    targets: Ids
    costs: NDArray[np.float64]

    @classmethod
    def of(cls, pages: Iterable[int], links: Iterable[StoredLink]) -> Self:
        ids = np.fromiter(pages, dtype=np.int64)
        triples = ((link.source, link.target, link.score) for link in resolved(links))
        edges = np.fromiter(triples, dtype=_EDGE)
        edges = edges[np.isin(edges["source"], ids)]
        return cls(ids, edges["source"], edges["target"], edge_cost(edges["score"]))

    @classmethod
    def of_store(cls, store: Store) -> Self:
        return cls.of((page.id for page in store.pages()), store.links())

    def shortest_paths(self, starts: Sequence[int]) -> Paths:
        """Dijkstra's algorithm, from whichever start is nearest."""
        size, order = max(self._size(), max(starts, default=0) + 1), np.argsort(self.sources, kind="stable")
        firsts = np.searchsorted(self.sources[order], np.arange(size + 1)).tolist()
        targets, steps = self.targets[order], self.costs[order]
        costs, previous = [math.inf] * size, [-1] * size
        waiting = [(0.0, start) for start in sorted(starts)]
        for start in starts:
            costs[start] = 0.0
        while waiting:
            cost, vertex = heapq.heappop(waiting)
            if cost > costs[vertex]:
                continue
            edges = slice(firsts[vertex], firsts[vertex + 1])
            for target, step in zip(targets[edges].tolist(), steps[edges].tolist(), strict=True):
                if cost + step < costs[target]:
                    costs[target], previous[target] = cost + step, vertex
                    heapq.heappush(waiting, (cost + step, target))
        return Paths(np.array(costs), np.array(previous, dtype=np.int32))

    def authority(self) -> dict[int, float]:
        """PageRank among the stored pages, scaled so that their mean is 1."""
        count = len(self.pages)
        if not count:
            return {}
        places = np.full(self._size(), -1)
        places[self.pages] = np.arange(count)
        stored = places[self.targets] >= 0
        sources, targets = places[self.sources[stored]], places[self.targets[stored]]
        shares = _DAMPING / np.maximum(np.bincount(sources, minlength=count), 1)
        ranks = np.ones(count)
        for _ in range(_MOST_ROUNDS):
            passed = np.bincount(targets, (ranks * shares)[sources], minlength=count)
            before, ranks = ranks, passed + 1 - passed.mean()  # what no link carries is spread evenly
            if np.abs(ranks - before).mean() < _SETTLED:
                break
        return dict(zip(self.pages.tolist(), ranks.tolist(), strict=True))

    def _size(self) -> int:
        return int(max(self.pages.max(initial=0), self.targets.max(initial=0))) + 1


def authority(store: Store) -> dict[int, float]:
    return SiteMap.of_store(store).authority()
