"""Finding the pages that show the same item, once their rows have been read."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from sitesift.page.sameness import Shown, path_and_query, same_page, steady
from sitesift.tables.keys import Cells, KeyRule
from sitesift.tables.kinds import Kind
from sitesift.tables.table import as_text
from sitesift.tables.update.catalogue import MergedTable, merge_tables
from sitesift.tables.update.copies import Copies, list_address, plainness, without_page_number
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.owners import Owners
from sitesift.tables.update.readings import Readings
from sitesift.urls import split_paging

# Pages that say the same at sibling addresses stay apart. Each further one is compared with only a few.
_MOST_COMPARED = 4
# A hidden value of up to this length may be a price or a code. A longer one is the page's frame.
_SHORT = 20
_FEW_TITLES = 5  # one item's variants may each have a title


def find_copies(
    kinds: Sequence[Kind],
    current: Mapping[str, PageVersion],
    old: Sequence[PageVersion],
    readings: Readings,
    copies: Copies,
) -> None:
    """Tell `copies` of each."""
    items = set[str]()
    # An item's `?page=2` that is gone was no item of its own.
    parts = {page.url: page for page in old if page.url not in current and split_paging(page.url)}
    pages = {**current, **parts}
    for table in merge_tables(kinds):
        if table.is_main and table.spec.per == "page":
            own = {url: page for url, page in pages.items() if page.kind in table.designs and page.is_read}
            _ItemPages(table, own, readings, copies).note_copies()
            items.update(own.keys() - parts.keys())
    copies.follow_aliases(items, {version.url for version in old})
    versions = [*old, *current.values()]
    if copies.has_loose_aliases:
        _follow_rows_links(versions, readings, copies)
    _note_pages_under_items(kinds, versions, readings, copies)


def _follow_rows_links(versions: Sequence[PageVersion], readings: Readings, copies: Copies) -> None:
    for page in versions:
        if not (page.is_read and (kind := page.kind) and (spec := kind.main) and spec.title):
            continue
        if link := kind.keys.get(spec.id, KeyRule()).link(spec):
            for row in readings.rows(page, spec):
                if title := as_text(row.get(spec.title)):
                    copies.follow_link(as_text(row.get(link)), title)


def _note_pages_under_items(
    kinds: Sequence[Kind], versions: Sequence[PageVersion], readings: Readings, copies: Copies
) -> None:
    """Where `/lamp` shows three reviews and `/lamp/reviews` all, both are about the lamp."""

    def filled(page: PageVersion) -> set[str]:
        spec = page.kind.main if page.kind else None
        return set().union(*readings.rows(page, spec)) if spec else set()

    for table in merge_tables(kinds):
        if table.spec.per == "record" and any(
            kind.main and kind.main.per == "page" for kind in table.designs
        ):
            pages = {version.url: version for version in versions if version.kind in table.designs}
            owners = Owners(((url, url) for url in pages), copies)
            for url, page in pages.items():
                # A wiki's `/Lamps/Brass` is an item of its own, with the columns of `/Lamps`.
                item = pages.get(owners.above(url) or "")
                if item and (
                    item.kind is not page.kind or 2 * len(filled(page) & filled(item)) < len(filled(item))
                ):
                    copies.note_under(url, item.url)


def _path(url: str) -> str:
    return path_and_query(url)[0]


class _ItemPages:
    def __init__(
        self, table: MergedTable, pages: Mapping[str, PageVersion], readings: Readings, copies: Copies
    ) -> None:
        self._table, self._pages, self._readings, self._copies = table, pages, readings, copies
        self._title_id = table.spec.title
        self._shown = [column.id for column in table.spec.shown if column.source != "link"]
        self._hidden = [c.id for c in table.spec.columns if c.hidden and c.source not in ("link", "image")]

    def note_copies(self) -> None:
        by_title = defaultdict(list)
        for url in self._pages:
            by_title[self._title(url)].append(url)
        # Where `/item?id=7` names the items, a bare `/item` shows whichever is the latest.
        titles_at = Counter(path for urls in by_title.values() for path in {_path(url) for url in urls})

        def is_latest(url: str) -> bool:
            return "?" not in url and titles_at[_path(url)] > max(_FEW_TITLES, len(by_title) / 2)

        for urls in (urls for urls in by_title.values() if len(urls) > 1):
            urls.sort(key=lambda url: (url in self._copies.declared, is_latest(url), plainness(url)))
            self._compare(urls)

    def _compare(self, urls: Sequence[str]) -> None:
        """Of pages with one title, the plainest address first."""
        stored = [url for url in urls if url in self._copies.heads]
        firsts = {list_address(url): url for url in reversed(stored) if self._is_first_page(url)}
        originals: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)  # by what they show
        for url in urls:
            first, named = firsts.get(list_address(url), url), self._copies.declared.get(url)
            if first != url and split_paging(url):  # a further page of the item's text or comments
                self._copies.note_further(url, first)
            elif url not in self._copies.heads:  # gone, and so no other page's original
                continue
            elif named and named in self._pages and self._is_same(url, named, declared=True):
                self._copies.note(url, named)
            else:
                cells = self._cells(url)
                alike = originals[tuple(steady(cells.get(id)) for id in self._shown)]
                same = (other for other in alike if self._is_same(url, other, declared=False))
                if original := next(same, None):
                    self._copies.note(url, original)
                elif len(alike) < _MOST_COMPARED:
                    alike.append(url)

    def _is_first_page(self, url: str) -> bool:
        """`/job?p=1` and `/job?p=2` are two jobs, if every job's address is like them."""
        if (part := split_paging(url)) is None:
            return True
        return part.number == 1 and any(list_address(other) != list_address(url) for other in self._pages)

    def _is_same(self, url: str, other: str, *, declared: bool) -> bool:
        rows = self._cells(url), self._cells(other)
        short = [id for id in self._hidden if all(0 < len(as_text(row.get(id))) <= _SHORT for row in rows)]
        ids = [*self._shown, *short]
        copy, original = (
            Shown(address, [as_text(row[id]) for id in ids if id in row], self._title(address))
            for address, row in zip((url, other), rows, strict=True)
        )
        return same_page(copy, original, declared=declared)

    def _title(self, url: str) -> str:
        return without_page_number(as_text(self._cells(url).get(self._title_id)))

    def _cells(self, url: str) -> Cells:
        page = self._pages[url]
        design = self._table.designs[page.kind or self._table.lead]
        return design.translated(next(iter(self._readings.rows(page, design.spec)), {}))
