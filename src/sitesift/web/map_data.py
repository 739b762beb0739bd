"""All that the site map shows, as arrays in the order of the pages' addresses."""

import operator
import re
import threading
from collections import Counter
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitesift.api.collection import Collection
from sitesift.store import Store
from sitesift.store.overview import failure_kinds
from sitesift.store.site_map import Paths, SiteMap

ONLY_BY = ("link", "ascent", "sitemap")  # feeds and OAI-PMH count as sitemaps: lists of pages

# Up to this many pages are mapped within a request. More go to another process, which leaves views quick.
_MAPPED_AT_ONCE = 500
_STEP = re.compile(r"[^/?]*[/?]+|[^/?]+")


@dataclass(frozen=True, slots=True)
class MapData:
    urls: list[str]
    ids: NDArray[np.int64]
    shared: NDArray[np.int64]  # how many folders each address has in common with the one before
    templates: list[str]  # the commonest first
    template: NDArray[np.int64]  # a place in `templates`, or -1
    relevance: NDArray[np.float64]  # NaN without a topic
    only_by: NDArray[np.int64]  # a place in ONLY_BY
    paths: Paths
    referrers: dict[str, int]  # for a URL that failed, the id of a page that links to it


def steps(url: str) -> list[str]:
    """The scheme, host, folders and name, each with the mark that ends it."""
    return _STEP.findall(url)


def _in_common(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(operator.eq, one, other)))


def read_map(folder: Path) -> MapData:
    kinds = Collection(folder).kinds()
    with Store.open(folder) as store:
        pages = sorted(store.pages(), key=lambda page: page.url)
        graph = SiteMap.of_store(store)
        failed = {failure.url for failure in store.failures()}
        failed_ids = {url_id: url for url_id, url in store.urls() if url in failed}
    dead = np.flatnonzero(np.isin(graph.targets, list(failed_ids)))
    paths = graph.shortest_paths([p.id for p in pages if p.found_by == "start"])
    urls = [page.url for page in pages]
    templates = [name for name, _ in Counter(kinds.values()).most_common()]
    places = {name: place for place, name in enumerate(templates)}
    unlinked = {"ascent": 1, "sitemap": 2, "feed": 2, "oai": 2}
    return MapData(
        urls,
        np.array([page.id for page in pages]),
        np.array([0, *(_in_common(*pair) for pair in pairwise(map(steps, urls)))]),
        templates,
        np.array([places.get(kinds.get(url, ""), -1) for url in urls]),
        np.array([page.relevance for page in pages], float),
        np.array([0 if paths.reaches(page.id) else unlinked.get(page.found_by, 0) for page in pages]),
        paths,
        {failed_ids[graph.targets[edge]]: int(graph.sources[edge]) for edge in dead[::-1]},
    )


class MapCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._version: object = None
        self._latest: MapData | None = None
        self._making: Future[MapData] | None = None
        self._worker: Any = None

    def get(self) -> tuple[MapData | None, bool]:
        """The latest map, and whether a newer one is on its way."""
        with self._lock:
            if self._making and self._making.done():
                making, self._making = self._making, None
                self.close()
                if making.exception():
                    self._version = None  # so that the next visit tries again
                self._latest = making.result()
            if not self._making:
                self._renew()
            return self._latest, self._making is not None

    def close(self) -> None:
        if self._worker:
            self._worker.shutdown(kill_workers=True)
            self._worker = None

    def _renew(self) -> None:
        tables = [(name, len(table)) for name, table in Collection(self._folder).tables.items()]
        with Store.open(self._folder) as store:
            version = (store.sequence(), tables, failure_kinds(store))
            if version == self._version:
                return
            small = store.page_count() <= _MAPPED_AT_ONCE
        if small:
            self._latest = read_map(self._folder)
        else:
            import loky

            self._worker = loky.ProcessPoolExecutor(1, timeout=1)  # it leaves once idle
            self._making = self._worker.submit(read_map, self._folder)
        self._version = version
