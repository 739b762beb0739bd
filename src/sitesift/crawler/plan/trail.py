"""How the crawl came to each URL: the page that first linked to it, and the list that it is a part of."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache

import orjson

from sitesift.models import Page
from sitesift.store import Store
from sitesift.store.addresses import Address, Addresses


class Trail:
    """All by URL id. A list is known by its head: the page on which its pager was first met."""

    def __init__(self, store: Store, addresses: Addresses) -> None:
        self.store = store
        self.addresses = addresses
        self._anchors = lru_cache(maxsize=64)(self._read_anchors)
        self.url_of_stored = lru_cache(maxsize=256)(lambda page: addresses.get(page).url)
        self.starts: set[int] = set()
        self.sources: dict[int, int] = {}
        self.heads: dict[int, int] = {}  # of each later part
        self.parts: dict[int, list[int]] = defaultdict(list)  # the later parts of each head

    def recall(self, starts: Iterable[int]) -> None:
        """Take up what earlier runs stored."""
        self.starts.update(starts)
        db = self.store.db
        pagers = {row[0] for row in db.execute("SELECT id FROM urls WHERE role IN ('pager', 'probe')")}
        leads = dict(db.execute("SELECT same_as, id FROM urls WHERE state = 'moved' AND same_as > id"))
        for (source,) in db.execute("SELECT source FROM links ORDER BY source").fetchall():
            targets = self.store.link_targets(source)
            self.note(source, leads.get(source, source), targets, pagers.intersection(targets))

    def note(self, page: int, lead: int, targets: Iterable[int], pagers: Collection[int]) -> None:
        """A page is stored. `lead` is the URL that was asked for, which may have redirected to it."""
        if lead != page and lead in self.sources:
            self.sources.setdefault(page, self.sources[lead])
        if lead != page and lead in self.heads:
            self._add_part(self.heads[lead], page)
        for target in targets:
            if target not in self.sources and target != page:
                self.sources[target] = page
        for pager in pagers:
            self._add_part(self.heads.get(page, page), pager)

    def source_of(self, url_id: int) -> Address | None:
        return self.addresses.get(self.sources[url_id]) if url_id in self.sources else None

    def anchor_of(self, url_id: int) -> str:
        """The words of the first link to it."""
        return self._anchors(self.sources.get(url_id, 0)).get(url_id, "")

    def is_paged(self, url_id: int) -> bool:
        return url_id in self.heads or url_id in self.parts

    def is_in_start_list(self, url_id: int) -> bool:
        return self.heads.get(url_id, url_id) in self.starts

    def landing(self, url_id: int) -> int:
        """The page that it redirects to or repeats, or else itself."""
        return self.addresses.get(url_id).same_as or url_id

    def page(self, url_id: int) -> Page | None:
        stored = self.store.page(url_id)
        return self.store.load(stored) if stored and not stored.gone else None

    def _read_anchors(self, page: int) -> dict[int, str]:
        rows = self.store.db.execute("SELECT targets FROM links WHERE source = ?", (page,))
        return {target: anchor for (targets,) in rows for target, anchor, _ in orjson.loads(targets)}

    def _add_part(self, head: int, part: int) -> None:
        if part == head or part in self.parts or part in self.starts:
            return
        earlier = self.heads.get(part)
        if earlier is None or (head in self.starts and earlier not in self.starts):
            if earlier is not None:
                self.parts[earlier].remove(part)
            self.heads[part] = head
            self.parts[head].append(part)
