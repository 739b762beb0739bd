"""A table's items before and after a run. An item leaves only on evidence that the site removed it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sitesift.sources.files import natural_order
from sitesift.tables.update.copies import Copies, list_address
from sitesift.tables.update.crawl_state import CrawlState
from sitesift.tables.update.items import Item, ItemsByKey, TableItems
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.readings import Readings
from sitesift.tables.update.withdrawn import WITHDRAWN

# A table that shrinks by more than this share, and by more than this many rows, looks like an outage.
_LARGE_SHARE, _FEW = 0.3, 3
_NOT_LETTERS = re.compile(r"[\W\d_]+")


@dataclass(slots=True)
class Snapshots:
    """The pages that the tables were last made from, and those that they are made from now."""

    old: list[PageVersion]
    current: dict[str, PageVersion]  # by URL
    crawl: CrawlState
    copies: Copies
    readings: Readings
    unchanged: set[PageVersion] = field(init=False)  # of the old ones
    stale: set[str] = field(init=False)  # pages that gave rows before, and were not checked now
    gone: set[str] = field(init=False)  # the keys of pages that have just gone

    def __post_init__(self) -> None:
        now = {(version.url, version.body_hash) for version in self.current.values()}
        self.unchanged = {version for version in self.old if (version.url, version.body_hash) in now}
        self.stale = {v.url for v in self.unchanged if v.is_read and v.url in self.crawl.stale}
        self.unchanged -= {version for version in self.old if version.url in self.stale}
        self.gone = {self.copies.key(v.url) for v in self.old if self.now(v) is None}

    def now(self, old: PageVersion) -> PageVersion | None:
        """The page as it is now, wherever it has moved to."""
        page = self.current.get(old.url) or self.current.get(self.copies.page_of(old.url) or "")
        return None if page and page.reason == WITHDRAWN else page

    def is_checked(self, version: PageVersion) -> bool:
        return version.is_read and version.url not in self.stale


class Comparison:
    def __init__(
        self, rows: TableItems, pages: Snapshots, old: Sequence[PageVersion], new: Sequence[PageVersion]
    ) -> None:
        """`old` and `new` are the versions of this table's pages."""
        self.rows, self._pages = rows, pages
        self._own = rows.pages = list(new)
        self.items = rows.items = rows.collect(filter(pages.is_checked, self._own))
        was, now = ({(v.url, v.body_hash, v.kind, v.reason) for v in each} for each in (old, new))
        is_same = was == now and not any(version.held or version.url in pages.stale for version in old)
        self._before = self.items if is_same else self._as_last_written(old)
        self.added: list[Item] = []
        self.changed: list[tuple[Item, Item]] = []
        self.removed: list[Item] = []
        self.held: list[Item] = []
        for key, alike in () if is_same else self.items.items():
            self._pair(self._before.get(key, ()), alike)
        for key, before in self._before.items():
            if key not in self.items:
                self._pair(before, [])
        if self.added:  # a table that only a page's new design has is new to the reader, not to the site
            others = (pages.now(v) for v in pages.old if v.is_read and v.kind not in rows.table.designs)
            redesigned = set(others)
            self.added = [item for item in self.added if item.version not in redesigned]

    @property
    def vanished(self) -> int:
        """How many rows would go, if that is too many to believe at the first sight; otherwise 0."""
        net = sum(not _is_doubted(item.version) for item in self.removed) - len(self.added)
        total = sum(map(len, self._before.values()))
        return len(self.removed) if self.rows.table.is_main and net > max(_FEW, _LARGE_SHARE * total) else 0

    def unreadable(self) -> set[str]:
        """Pages that loaded, but showed something else in place of rows that now stay."""
        pages = filter(None, (self._pages.now(item.version) for item in self.held))
        return {page.url for page in pages if page.reason or page.url in self._blank}

    def settle(self, *, believed: bool) -> Iterator[tuple[Item, bool]]:
        """Put the rows that stay back among the items. Gives each, and whether it seemed to be gone."""
        confirms, not_found = self._pages.crawl.can_confirm, self._pages.crawl.not_found
        kept = {i for i in self.removed if not (confirms if _is_doubted(i.version) else believed)}
        doubted = [item for item in self.removed if item in kept]
        self.removed = [item for item in self.removed if item not in kept]
        missing = set(map(self._pages.copies.key, not_found))
        for item in [*self.held, *doubted]:
            self.items.setdefault(item.key, []).append(item)
            url = item.version.url
            yield item, item in kept or url in not_found or item.key in missing or url in self._blank

    def _as_last_written(self, old: Sequence[PageVersion]) -> ItemsByKey:
        before = self.rows.collect(version for version in old if not version.held)
        for version in old:
            if (held := version.held) and (design := self.rows.design(version)):
                items = self.rows.on_page(version)
                if is_exact := held.reader == self._pages.readings.readers.get(version.kind):
                    places = set(held.places.get(design.spec.id, ()))
                    items = [item for item in items if item.place in places]
                for item in items:
                    if item.key not in before or (is_exact and not self.rows.is_unique):
                        before.setdefault(item.key, []).append(item)
                        item.shown_on = (version,) if self.rows.link else ()
        return before

    def _pair(self, before: Sequence[Item], now: Sequence[Item]) -> None:
        """Among rows with one key, the equal ones go together first."""
        if not before:
            self.added += now
            return
        if len(before) > 1 or len(now) > 1:
            waiting = defaultdict(list)
            for item in reversed(now):
                waiting[item.digest].append(item)
            before = [item for item in before if not (waiting[item.digest] and waiting[item.digest].pop())]
            now = [item for same in waiting.values() for item in same]
            urls = {item.version.url for item in now}
            before.sort(key=lambda item: item.version.url not in urls)
        for was, item in zip(before, now, strict=False):
            may_differ = was.version not in self._pages.unchanged or was.further or item.further
            if may_differ and any(self.rows.differences(was, item)):
                self.changed.append((was, item))
        self.added += now[len(before) :]
        for was in before[len(now) :]:
            page = self._pages.now(was.version)
            if page and page.is_read and page.kind not in self.rows.table.designs:
                continue  # the page's new design has no such table, which the summary reports
            is_repeat = self.rows.is_unique and was.key in self.items and was.version in self._pages.unchanged
            if not is_repeat:
                (self.removed if self._is_gone(was, page) else self.held).append(was)

    def _is_gone(self, item: Item, page: PageVersion | None) -> bool:
        if not self.rows.is_list:
            return page is None or self._pages.is_checked(page)
        return item.key in self._pages.gone or self.saw_whole_list

    @property
    def saw_whole_list(self) -> bool:
        return not (self._pages.crawl.is_cut_short or self.unchecked_lists)

    @cached_property
    def unchecked_lists(self) -> list[str]:
        """The pages that a missing item could have moved to, and that were not loaded or not read."""
        pages, crawl = self._pages, self._pages.crawl
        lists = {_letters(version.url) for version in self._own}
        known = {version.url for version in pages.old} & pages.current.keys()
        leftovers = (url for url, version in pages.current.items() if not version.kind)
        new = (
            url
            for url in (*crawl.unloaded(), *leftovers)
            if url not in known and (_letters(url) in lists or crawl.has_just_failed(url))
            if pages.copies.key(url) not in self.items and not pages.copies.is_copy(url)
        )
        unchecked = (version.url for version in self._own if not pages.is_checked(version))
        return list(filter(crawl.is_linked, (*unchecked, *self._blank, *new)))

    @cached_property
    def _blank(self) -> set[str]:
        """List pages that had rows and now show none, which is how a notice inside the site's frame looks.

        The next refresh believes it, unless the list goes on in other pages.
        """
        if not self.rows.is_list:
            return set()
        pages = self._pages
        filled = {version.url for version in self._own if self.rows.on_page(version)}
        lists = set(map(list_address, filled))
        return {
            version.url
            for version in {item.version for alike in self._before.values() for item in alike}
            if (now := pages.current.get(version.url)) and pages.is_checked(now) and now.url not in filled
            if not (_is_doubted(version) and pages.crawl.can_confirm and list_address(now.url) not in lists)
        }

    def beyond_known(self) -> set[str]:
        """Keys of the items after the last known one, in a list whose end is not loaded. They moved up."""
        if not (self.added and self.rows.is_list and self._pages.crawl.has_backlog) or self.saw_whole_list:
            return set()
        tails: Mapping[str, list[str]] = defaultdict(list)
        for version in sorted(self._own, key=lambda version: natural_order(version.url)):
            for item in self.rows.on_page(version):
                tail = tails[list_address(version.url)]
                tail.clear() if item.key in self._before else tail.append(item.key)
        return {key for tail in tails.values() for key in tail}


def _is_doubted(version: PageVersion) -> bool:
    return bool(version.held and version.held.doubted)


def _letters(url: str) -> str:
    """The same for `/lamps/`, `/lamps/2` and `/lamps?page=3`."""
    return _NOT_LETTERS.sub("", list_address(url))
