"""The text that the pages of each site in a collection share, learned from a sample when first asked for."""

import heapq
from collections import Counter, defaultdict
from itertools import takewhile

from sitesift.page.content import NOTHING_SHARED, SharedText, learn_shared_text
from sitesift.page.parse import parse
from sitesift.page.text import is_pdf
from sitesift.store.store import Store
from sitesift.urls import folder_of, host_of

# Enough pages to tell text on a fifth of them from text on one.
_SAMPLE = 32
# A folder with fewer saved pages is taken as part of the site around it.
_FEWEST_IN_FOLDER = 6


class SharedTexts:
    """A site is a host. Among saved pages, it is each of the topmost folders that differ."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._learned: dict[str, SharedText] = {}
        folders = Counter(folder_of(page.url) for page in store.pages() if page.url.startswith("file:"))
        self._root = _common_folder(list(folders))
        self._folder_sizes: Counter[str] = Counter()
        for folder, pages in folders.items():
            self._folder_sizes[self._top_folder(folder)] += pages
        # The pages with the highest hashes: a fair sample, whatever the order in which they came.
        self._samples: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
        for page in store.pages():
            sample = self._samples[self._site(page.url)]
            (heapq.heappush if len(sample) < _SAMPLE else heapq.heappushpop)(
                sample, (page.body_hash, page.id)
            )

    def of(self, url: str) -> SharedText:
        site = self._site(url)
        if len(sample := self._samples.get(site, ())) < 2:
            return NOTHING_SHARED
        if site not in self._learned:
            stored = filter(None, (self._store.page(page_id) for _, page_id in sample))
            pages = map(self._store.load, stored)
            self._learned[site] = learn_shared_text(parse(page) for page in pages if not is_pdf(page))
        return self._learned[site]

    def _site(self, url: str) -> str:
        if not url.startswith("file:"):
            return host_of(url) if "://" in url else ""
        top = self._top_folder(folder_of(url))
        return top if self._folder_sizes[top] >= _FEWEST_IN_FOLDER else self._root

    def _top_folder(self, folder: str) -> str:
        return self._root + folder[len(self._root) :].partition("/")[0]


def _common_folder(folders: list[str]) -> str:
    levels = zip(*(folder.split("/")[:-1] for folder in folders), strict=False)
    return "".join(f"{names[0]}/" for names in takewhile(lambda names: len(set(names)) == 1, levels))
