"""One row for each item, however many pages show it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain
from typing import Self, TypeAlias

import orjson

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.schema import Location
from sitesift.models import RawCell
from sitesift.page.parse import Document, parse
from sitesift.page.sameness import same_row, steady
from sitesift.sources.files import natural_order
from sitesift.tables.keys import Cells
from sitesift.tables.kinds import Kind
from sitesift.tables.table import as_text
from sitesift.tables.update.catalogue import Design, MergedTable
from sitesift.tables.update.cell_likeness import CellLikeness, continued
from sitesift.tables.update.copies import Copies, list_address, plainness
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.list_views import is_detour, link_key, views_among
from sitesift.tables.update.readings import Readings
from sitesift.urls import split_paging

# A row is compared cell by cell with at most this many others that have its key.
_MOST_COMPARED = 8
_PAGES_TRIED = 40
_FEWEST_OF_A_CARD = 4  # columns
VISITS = re.compile(r"(?:^|_)(?:views?|hits|reads|visits)(?:_|$)")  # our own visits move these on
BUY_BUTTON = "buy_button"  # the role of a column that is compared even while it is hidden


@dataclass(slots=True, eq=False)
class Item:
    """A row of the table. Its cells stay in the ledger until they are needed."""

    key: str  # rows that only look alike share it, and are numbered when the table is written
    version: PageVersion
    place: int  # among the page's rows
    digest: int  # of its cells
    extra: Cells | None = None  # cells that only another list shows
    shown_on: tuple[PageVersion, ...] = ()  # a page of each list that shows it
    further: tuple["Item", ...] = ()  # the rows of its second and later pages


ItemsByKey: TypeAlias = dict[str, list[Item]]


class TableItems:
    def __init__(
        self, table: MergedTable, versions: Sequence[PageVersion], readings: Readings, copies: Copies
    ) -> None:
        """`versions` are all that will be asked about, old and new, so that both get their keys alike."""
        self._readings, self.copies = readings, copies
        self._likeness = CellLikeness(copies)
        self.items: ItemsByKey = {}  # the table's rows, once they are decided
        self._keys: dict[tuple[str, str, Kind | None], list[tuple[str, int]]] = {}
        self.pages: list[PageVersion] = []  # those that they come from
        self._define(table)
        self._page_wide = self._find_page_wide(versions) if self.is_inner else set()
        self._ignored |= self._page_wide
        self._views = set() if self.is_inner else self._find_views(versions)
        if self.link:
            self._unite_routes(versions)

    def _define(self, table: MergedTable) -> None:
        self.table, self.spec = table, table.spec
        spec, rule, ids = table.designs[table.lead]
        self.is_on_item_pages = spec.per == "record" and any(
            kind.main and kind.main.per == "page" for kind in table.designs
        )
        # Comments or tags belong to their page. Cards that link to items are items, wherever they are shown.
        are_cards = bool(rule.link(spec)) and len(spec.columns) >= _FEWEST_OF_A_CARD
        self.is_inner = self.is_on_item_pages and not are_cards
        # Whether a row may move from page to page.
        self.is_list = spec.per == "record" and not self.is_inner and not (rule.columns and rule.within_page)
        self.is_unique = spec.per == "page" or (not self.is_inner and rule.is_unique(spec))
        # The column that leads to each item's own page, if that is its key.
        self.link = ids.get(rule.link(spec) or "") if self.is_list else None
        # The columns that say nothing of what a row is.
        self._ignored = {ids[column] for column in (*rule.columns, *rule.counters) if column in ids}
        self._ignored |= {c.id for c in self.spec.columns if c.hidden or VISITS.search(c.name)}

    def moved_to(self, table: MergedTable) -> Self:
        """The same rows, after one of the table's designs has been dropped."""
        if table.spec != self.spec:
            ids = {column.name: column.id for column in table.spec.columns}
            moves = {column.id: ids[column.name] for column in self.spec.columns if column.name in ids}
            for _, item in self.rows():
                item.extra = item.extra and {
                    moves[id]: cell for id, cell in item.extra.items() if id in moves
                }
        self._define(table)
        return self

    def rows(self) -> Iterator[tuple[str, Item]]:
        """Each row with its `_key`."""
        for key, alike in self.items.items():
            for number, item in enumerate(alike, 1):
                yield key if number == 1 else f"{key} ({number})", item

    def at(self, link: str) -> Item | None:
        """The row of the page that a link leads to."""
        return next(iter(self.items.get(self.copies.key(link.partition("#")[0]), ())), None)

    def design(self, version: PageVersion) -> Design | None:
        return self.table.designs.get(version.kind) if version.kind and not version.reason else None

    def cells(self, item: Item) -> Cells:
        design = self.table.designs[item.version.kind]  # type: ignore[index]
        row = self._readings.rows(item.version, design.spec)[item.place]
        row = row if len(self.table.designs) == 1 else design.translated(row)
        for more in item.further:
            row = continued(row, self.cells(more))
        return {**item.extra, **row} if item.extra else row

    def language(self, item: Item) -> str | None:
        return self._readings.language(item.version)

    def locate(self, item: Item) -> list[Location]:
        kind = item.version.kind
        return kind.template.locate(self._readings.ref(item.version).load()) if kind else []

    def document(self, item: Item) -> Document:
        return parse(self._readings.ref(item.version).load())

    def has_text_box(self, item: Item) -> bool:
        return bool(self.document(item).find_all("textarea"))

    def on_page(self, version: PageVersion) -> list[Item]:
        """In the page's order, with no repeats left out."""
        keys, prefix = self._own_keys(version), ""
        if keys and self.spec.per == "record" and not self.is_list:
            prefix = self.copies.key(self.copies.item_page(version.url) if self.is_inner else version.url)
            prefix = (prefix.partition("?")[0] if list_address(version.url) in self._views else prefix) + "#"
        items: list[Item] = []
        for place, (key, digest) in enumerate(keys):
            item = Item(prefix + key, version, place, digest)
            if self.link and "/" not in key and items and self._continues(items[-1], item):
                items[-1].extra = {**self.cells(item), **(items[-1].extra or {})}
                items[-1].digest = hash((items[-1].digest, digest))
            else:
                items.append(item)
        return items

    def _continues(self, before: Item, item: Item) -> bool:
        """Whether a row with no link or title only adds to the one above, as a commit's message does."""
        design, cells, above = self.design(item.version), self.cells(item), self.cells(before)
        added = [cell for column, cell in cells.items() if column not in above]
        is_whole = all(cell in added for cell in cells.values())
        return bool(design and design.rule.whole_pages) and self.spec.title not in cells and is_whole

    def collect(self, versions: Iterable[PageVersion]) -> ItemsByKey:
        """A key gets as many rows as any one list has of it: equal payments stay, and views add none."""
        if self.spec.per == "page":
            return self._collect_pages(versions)
        found: ItemsByKey = {}
        equal: dict[tuple[str, int], list[Item]] = {}  # only for keys that come more than once
        for pages in self._lists(versions):
            used, times = set[Item](), Counter[tuple[str, int]]()
            for item in chain.from_iterable(pages):
                row = item
                if (alike := found.get(item.key)) is None:
                    found[item.key] = [item]
                else:
                    first = alike[0]
                    same = equal.setdefault((item.key, item.digest), [first] * (first.digest == item.digest))
                    nth = (
                        0
                        if self.is_unique
                        else times[item.key, item.digest] + (first in used and first in same[:1])
                    )
                    row = (same[nth] if nth < len(same) else self._find_same(item, alike, used)) or item
                    times[item.key, item.digest] += row is not first
                    if row is item:
                        alike.append(item)
                        same.append(item)
                if self.link and row not in used:
                    row.shown_on += (item.version,)
                used.add(row)
        return found

    def _collect_pages(self, versions: Iterable[PageVersion]) -> ItemsByKey:
        found: ItemsByKey = defaultdict(list)
        for item in chain.from_iterable(map(self.on_page, versions)):
            found[item.key].append(item)
        for key, parts in found.items():
            if len(parts) > 1:
                parts.sort(key=lambda part: natural_order(part.version.url))
                first = min(parts, key=lambda part: plainness(part.version.url))
                first.further = tuple(
                    part for part in parts if split_paging(part.version.url) if part != first
                )
                first.digest = hash((first.digest, *(part.digest for part in first.further)))
                found[key] = [first]
        return dict(found)

    def differences(self, one: Item, other: Item) -> Iterator[tuple[str, RawCell, RawCell]]:
        """The shown columns, of those that both rows' designs have, whose values really differ."""
        if one.digest == other.digest and one.extra == other.extra and one.version.kind is other.version.kind:
            return
        first, second = self.cells(one), self.cells(other)
        across = one.version.kind is not other.version.kind
        designs = [
            self.table.designs[kind] for item in (one, other) if across and (kind := item.version.kind)
        ]
        for column in (c for c in self.spec.columns if not c.hidden or c.role == BUY_BUTTON):
            was, now = first.get(column.id), second.get(column.id)
            is_shared = all(column.id in design.ids.values() for design in designs)
            if was != now and is_shared and not self._likeness.is_same(was, now, across):
                yield column.id, was, now

    def _find_same(self, item: Item, alike: Sequence[Item], used: set[Item]) -> Item | None:
        """The row, among those with its key, that is this item shown again. `used` are this list's rows."""
        shown = self.cells(item)
        rows = [(row, self.cells(row)) for row in alike[:_MOST_COMPARED] if self.is_unique or row not in used]
        same = [pair for pair in rows if self._same_row(pair[1], shown)]
        # Another list leads to the very same address, though it may say other things of it.
        same = same or [pair for pair in rows if pair[0] not in used and self._same_link(pair[1], shown)]
        for row, held in same[:1]:
            if extra := {column: cell for column, cell in shown.items() if column not in held}:
                row.extra = {**(row.extra or {}), **extra}
            return row
        return None

    def _same_row(self, one: Cells, other: Cells) -> bool:
        return same_row(one, other, ignoring=self._ignored, alike=self._likeness.is_alike)

    def _same_link(self, one: Cells, other: Cells) -> bool:
        if not (self.link and self.link in one and self.link in other):
            return False
        title = self.spec.title
        titles = [{title: row[title]} if title in row else {} for row in (one, other)]
        return self._likeness.is_same(one[self.link], other[self.link], False) and self._same_row(*titles)

    def _lists(self, versions: Iterable[PageVersion]) -> Iterator[Iterator[list[Item]]]:
        """The pages of each list, the longest list first. Lists that are no views of others count as one."""
        lists: dict[str, list[PageVersion]] = defaultdict(list)
        for version in sorted(versions, key=lambda version: natural_order(version.url)):
            if self._own_keys(version):
                address = list_address(version.url)
                if self.link and address in lists and self._is_first_page_again(version, lists[address][0]):
                    address += "#again"
                is_apart = self.is_unique or self.is_inner or address in self._views
                lists[address if is_apart else ""].append(version)

        def rank(address: str) -> tuple[object, ...]:
            keys = {key for version in lists[address] for key, _ in self._own_keys(version)}
            is_copy = all(version.url in self.copies.declared for version in lists[address])
            is_repost = lists[address][0].url in self.copies.reposts
            return is_copy or is_repost, -len(keys), plainness(address)

        for address in sorted(lists, key=rank) if len(lists) > 1 else lists:
            yield self._distinct_pages(lists[address])

    def _is_first_page_again(self, version: PageVersion, first: PageVersion) -> bool:
        """`?page=1` is fetched later than its list's own address, so a count of views may differ."""
        if not ((part := split_paging(version.url)) and part.number in (0, 1)):
            return False
        own, known = ({key for key, _ in self._own_keys(each)} for each in (version, first))
        return 2 * len(own & known) > len(own) > 1

    def _distinct_pages(self, versions: Iterable[PageVersion]) -> Iterator[list[Item]]:
        """A list's first page is often at both `/` and `/page/1`."""
        seen = set()
        for version in versions:
            items = self.on_page(version)
            content = hash((list_address(version.url), items[0].key, *self._own_keys(version)))
            if len(items) == 1 or content not in seen:
                seen.add(content)
                yield items

    def _find_page_wide(self, versions: Sequence[PageVersion]) -> set[str]:
        """The columns that say where a review is shown: "Recent reviews" on one page, "All" on another."""
        if all(self.copies.item_page(version.url) == version.url for version in versions):
            return set()
        same = {column.id for column in self.spec.columns}
        for version in spread(versions, _PAGES_TRIED):
            if design := self.design(version):
                rows = list(map(design.translated, self._readings.rows(version, design.spec)))
                same = {id for id in same if all(row.get(id) == rows[0].get(id) for row in rows)}
        return same if len(same) < len(self.spec.columns) else set()

    def _find_views(self, versions: Iterable[PageVersion]) -> set[str]:
        if self.is_unique and (self.is_list or self.spec.per == "page"):
            return set()
        keys: defaultdict[str, set[str]] = defaultdict(set)
        for version in versions:
            keys[list_address(version.url)].update(key for key, _ in self._own_keys(version))
        return views_among(keys)

    def _unite_routes(self, versions: Iterable[PageVersion]) -> None:
        """`/sale/products/elm` and `/products/elm` lead to one item, if its rows say the same."""
        routes: defaultdict[str, dict[str, Item]] = defaultdict(dict)
        for version in versions:
            for place, (key, digest) in enumerate(self._own_keys(version)):
                path, _, query = key.partition("?")
                if key not in (alike := routes[query or path.rstrip("/").rpartition("/")[2]]):
                    alike[key] = Item(key, version, place, digest)
        moves = {}
        for alike in (alike for alike in routes.values() if len(alike) > 1):
            first, *others = sorted(alike, key=lambda key: (not self.copies.page_of(key), plainness(key)))
            for key in others:
                is_other_way = is_detour(key, first) and ("?" in key or not self.copies.page_of(key))
                is_elsewhere = alike[key].version is not alike[first].version
                if (
                    is_other_way
                    and is_elsewhere
                    and self._same_row(*map(self.cells, (alike[first], alike[key])))
                ):
                    moves[key] = first
        for keys in self._keys.values() if moves else ():
            keys[:] = [(moves.get(key, key), digest) for key, digest in keys]

    def _own_keys(self, version: PageVersion) -> list[tuple[str, int]]:
        # A copy gives no row for its item, but it may show more of the item's comments.
        if (design := self.design(version)) is None:
            return []
        if self.copies.reposts.get(version.url) or (
            self.spec.per == "page" and self.copies.is_copy(version.url)
        ):
            return []
        if (keys := self._keys.get(known := (version.url, version.body_hash, version.kind))) is None:
            rows = self._readings.rows(version, design.spec)
            links = {column.id for column in design.spec.columns if column.source == "link"}
            keys = self._keys[known] = [
                (self._key(design, links, row, version.url, len(rows) == 1), hash(orjson.dumps(row)))
                for row in rows
            ]
        return keys

    def _key(self, design: Design, links: set[str], row: Cells, page: str, is_alone: bool) -> str:
        # A blog shows a post on its own page as it does in a list, but with no link.
        if self.spec.per == "page" or (
            is_alone and self.link and design.rule.columns[:1] and design.rule.columns[0] not in row
        ):
            return self.copies.key(page)
        parts = (
            link_key(as_text(row[column]), page, design.rule, self.copies)
            if column in links
            else steady(row[column])
            for column in design.rule.columns
            if column in row and design.ids[column] not in self._page_wide
        )
        if key := " / ".join(parts):
            return key
        own = (c.id for c in design.spec.shown if c.id in row and design.ids[c.id] not in self._page_wide)
        said = sorted(steady(self._likeness.resolved(row[column])) for column in own)
        return blake2b(repr(said).encode(), digest_size=8).hexdigest()
