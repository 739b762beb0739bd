"""One row for each item of a list, with the columns of the page that the item links to."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.schema import Column, TableSpec
from sitesift.models import RawCell
from sitesift.tables.keys import Cells
from sitesift.tables.kinds import Kind
from sitesift.tables.matching import gist
from sitesift.tables.table import as_text, unused_name
from sitesift.tables.upkeep.ledger import Ledger, Row

# The ids of a joined table's columns that come from the list start with this.
LISTED = "list:"
_ROWS_EXAMINED, _ROWS_COMPARED = 2000, 50
# Shorter text turns up inside another value by chance.
_SHORTEST_QUOTE = 6
# A list of items links to one kind of page. A table of contents links to several.
_OF_ONE_KIND = 0.9
# A list's column repeats one of the page's if they agree in this share of the rows.
_REPEATED = 0.9

# Gives the stored URL of the page that a link leads to.
Resolver = Callable[[str], str | None]


@dataclass(frozen=True, slots=True)
class Join:
    """It is kept in the notes of the detail pages' template, so that it lasts from run to run."""

    details: str  # the id of a table
    items: str  # the id of the list's table
    link: str  # the id of the list's column that leads to the pages
    is_item: bool  # each link is an item's own page, not one that items share, such as their author's
    repeats: Mapping[str, str]  # a list column's id, and that of the page's column that says the same
    name: str
    order: Sequence[
        Sequence[str]
    ] = ()  # the user's, as (id, name): a redesign changes one, a rename the other

    @property
    def id(self) -> str:
        return f"{self.details}+joined"

    def holds(self, specs: Mapping[str, TableSpec]) -> bool:
        """Whether it still applies, which a redesign may end."""
        if self.details not in specs or self.items not in specs:
            return False
        details, items = (
            {column.id for column in specs[table].columns} for table in (self.details, self.items)
        )
        return {self.link, *self.repeats} <= items and set(self.repeats.values()) <= details

    def spec(self, specs: Mapping[str, TableSpec]) -> TableSpec:
        details = [replace(column) for column in specs[self.details].columns]
        taken = {column.name.casefold() for column in details if not column.hidden}
        items = [
            replace(column, id=LISTED + column.id)
            for column in specs[self.items].columns
            if column.id not in self.repeats
        ]
        for column in items:
            column.name = unused_name(column.name + "_in_list" * (column.name.casefold() in taken), taken)
        for column in details:
            column.name = unused_name(column.name, taken) if column.hidden else column.name
        columns = details + items if self.is_item else items + details
        places = {label: place for place, labels in enumerate(self.order) for label in labels}
        columns.sort(key=lambda column: places.get(column.id, places.get(column.name, len(places))))
        return TableSpec(self.id, self.name, "record", columns)

    def rows(
        self, items: Iterable[Row], ledger: Ledger, resolve: Resolver
    ) -> Iterator[tuple[Row, Row | None, dict[str, RawCell]]]:
        """Each item once: its row in the list, its page's row if that was fetched, and the joined cells."""
        seen = set()
        for item in items:
            listed = item.cells
            detail = _detail(listed.get(self.link), self.details, ledger, resolve)
            if (identity := detail.page if detail and self.is_item else item.key) in seen:
                continue
            seen.add(identity)
            cells = {LISTED + column: cell for column, cell in listed.items() if column not in self.repeats}
            stand_ins = {
                self.repeats[column]: cell for column, cell in listed.items() if column in self.repeats
            }
            yield item, detail, cells | (detail.cells if detail else stand_ins)


@dataclass(frozen=True, slots=True)
class _Route:
    """Where one of a list's link columns leads."""

    kind: Kind
    items: TableSpec
    link: str
    links: int  # distinct ones
    reached: int  # distinct detail pages
    astray: int  # links to pages of other kinds
    pairs: Sequence[tuple[Cells, Cells]]


def find_join(
    details: Kind, kinds: Sequence[Kind], pages: int, ledger: Ledger, resolve: Resolver
) -> Join | None:
    """The list that leads to most of these pages, if each side has columns that the other lacks."""
    table, spec = next(iter(details.specs.items()), ("", None))
    if spec is None or spec.per != "page":
        return None
    routes = (
        _follow(kind, items, column.id, table, ledger, resolve)
        for kind in kinds
        if kind is not details and kind.site == details.site
        for items in kind.specs.values()
        if items.per == "record"
        for column in items.shown
        if column.source == "link"
    )
    # Half of the pages, or half of the links where the crawl stopped short of the pages.
    fair = (
        route
        for route in routes
        if route.reached >= max(2, min(pages, route.links) / 2)
        and len(route.pairs) >= _OF_ONE_KIND * (len(route.pairs) + route.astray)
    )
    if (route := max(fair, key=lambda each: each.reached, default=None)) is None:
        return None
    pairs = spread(route.pairs, _ROWS_COMPARED)
    repeats = _repeats(route.items, spec, pairs)
    if not any(_adds(column, pairs) for column in route.items.shown if column.id not in repeats):
        return None
    if all(column.id in repeats.values() for column in spec.shown):
        return None
    is_item = list(route.kind.keys[route.items.id].columns) == [route.link] or route.reached == len(
        route.pairs
    )
    name = f"{(spec if is_item else route.items).name}_joined"
    return Join(table, route.kind.table_id(route.items), route.link, is_item, repeats, name)


def _detail(link: RawCell, table: str, ledger: Ledger, resolve: Resolver) -> Row | None:
    url = resolve(link) if isinstance(link, str) else None
    return next((row for row in ledger.rows_on(url) if row.table == table), None) if url else None


def _follow(
    kind: Kind, items: TableSpec, link: str, details: str, ledger: Ledger, resolve: Resolver
) -> _Route:
    links, pages, pairs, astray = set(), set(), [], 0
    for row in islice(ledger.rows_of(kind.table_id(items)), _ROWS_EXAMINED):
        cells = row.cells
        links.add(as_text(cells.get(link)))
        if detail := _detail(cells.get(link), details, ledger, resolve):
            pages.add(detail.page)
            pairs.append((cells, detail.cells))
        elif link in cells and resolve(as_text(cells[link])):
            astray += 1
            if astray > len(pairs) + _ROWS_COMPARED:
                break
    return _Route(kind, items, link, len(links), len(pages), astray, pairs)


def _adds(column: Column, pairs: Sequence[tuple[Cells, Cells]]) -> bool:
    """A link adds nothing, nor does text that the page has too, such as a title or its first words."""
    values = [(gist(cell), page) for item, page in pairs if (cell := item.get(column.id))]
    quoted = sum(
        len(value) >= _SHORTEST_QUOTE and any(value in gist(cell) for cell in page.values())
        for value, page in values
    )
    return column.source != "link" and quoted < _REPEATED * len(values)


def _repeats(items: TableSpec, details: TableSpec, pairs: Sequence[tuple[Cells, Cells]]) -> dict[str, str]:
    on_pages = {column.id: [gist(page.get(column.id)) for _, page in pairs] for column in details.shown}
    repeats = {}
    for column in items.shown:
        listed = [
            (place, gist(cell)) for place, (item, _) in enumerate(pairs) if (cell := item.get(column.id))
        ]
        agreeing = {
            other: sum(values[place] == value for place, value in listed)
            for other, values in on_pages.items()
        }
        best = max(agreeing, key=agreeing.__getitem__)
        if listed and agreeing[best] >= _REPEATED * len(listed):
            repeats[column.id] = best
    return repeats
