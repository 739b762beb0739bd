"""Finding the list that leads to a table's pages."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.schema import Column, TableSpec
from sitesift.tables.keys import Cells
from sitesift.tables.matching import gist
from sitesift.tables.table import unused_name
from sitesift.tables.update.catalogue import Catalogue
from sitesift.tables.update.copies import Copies
from sitesift.tables.update.items import Item, TableItems
from sitesift.tables.update.joins import Join

_ROWS_EXAMINED, _ROWS_COMPARED = 2000, 50
# Shorter text turns up inside another value by chance.
_SHORTEST_QUOTE = 6
# A list of items links to one kind of page. A table of contents links to several.
_OF_ONE_KIND = 0.9
# A list's column repeats one of the page's if they agree in this share of the rows.
_REPEATED = 0.9


@dataclass(frozen=True, slots=True)
class _Route:
    """Where one of a list's link columns leads."""

    items: TableItems
    link: str
    links: int  # distinct ones
    reached: int  # distinct detail pages
    astray: int  # links to pages of other kinds
    pairs: Sequence[tuple[Item, Item]]


def find_joins(catalogue: Catalogue, tables: Sequence[TableItems], copies: Copies) -> None:
    """Note each in its detail pages' template. A join that was found before stays as it is while it can."""
    specs = catalogue.specs
    for details in tables:
        kind = details.table.lead
        earlier = Join.of(kind)
        if not details.table.is_main or details.spec.per != "page" or (earlier and earlier.holds(specs)):
            continue
        if (route := _best_route(details, tables, copies)) and (join := _join(route, details, bool(earlier))):
            taken = {spec.name.casefold() for spec in catalogue.all_specs.values()}
            name, order = (earlier.name, earlier.order) if earlier else (unused_name(join.name, taken), ())
            kind.template.notes["join"] = asdict(replace(join, name=name, order=order))


def _best_route(details: TableItems, tables: Sequence[TableItems], copies: Copies) -> _Route | None:
    """The list that leads to half of these pages, or has half of its links lead to them."""
    routes = (
        _follow(items, column.id, details, copies)
        for items in tables
        if items.spec.per == "record" and details.table.lead not in items.table.designs
        if items.table.lead.site == details.table.lead.site
        for column in sorted(items.spec.columns, key=lambda column: column.hidden)
        if column.source == "link"
    )
    fair = (
        route
        for route in routes
        if route.reached >= max(2, min(len(details.items), route.links) / 2)
        and len(route.pairs) >= _OF_ONE_KIND * (len(route.pairs) + route.astray)
    )
    return max(fair, key=lambda route: (route.reached, route.items.is_list), default=None)


def _follow(items: TableItems, link: str, details: TableItems, copies: Copies) -> _Route:
    links, pairs, astray = set(), [], 0
    for _, item in islice(items.rows(), _ROWS_EXAMINED):
        if not isinstance(cell := items.cells(item).get(link), str):
            continue
        links.add(cell)
        if detail := details.at(item.key if link == items.link else cell):
            pairs.append((item, detail))
        elif copies.page_of(cell):
            astray += 1
            if astray > len(pairs) + _ROWS_COMPARED:
                break
    return _Route(items, link, len(links), len({detail for _, detail in pairs}), astray, pairs)


def _join(route: _Route, details: TableItems, is_wanted: bool) -> Join | None:
    """A new join needs each side to have columns that the other lacks."""
    items, spec = route.items.spec, details.spec
    pairs = [
        (route.items.cells(item), details.cells(page)) for item, page in spread(route.pairs, _ROWS_COMPARED)
    ]
    repeats = _repeats(items, spec, pairs, is_wanted)
    list_adds = any(_adds(column, pairs) for column in items.shown if column.id not in repeats)
    if not is_wanted and (not list_adds or all(column.id in repeats.values() for column in spec.shown)):
        return None
    is_item = route.link == route.items.link or route.reached == len(route.pairs)
    return Join(
        spec.id, items.id, route.link, is_item, repeats, f"{(spec if is_item else items).name}_joined"
    )


def _adds(column: Column, pairs: Sequence[tuple[Cells, Cells]]) -> bool:
    """A link adds nothing, nor does text that the page has too, such as a title or its first words."""
    values = [(gist(cell), page) for item, page in pairs if (cell := item.get(column.id))]
    quoted = sum(
        len(value) >= _SHORTEST_QUOTE and any(value in gist(cell) for cell in page.values())
        for value, page in values
    )
    return column.source != "link" and quoted < _REPEATED * len(values)


def _repeats(
    items: TableSpec, details: TableSpec, pairs: Sequence[tuple[Cells, Cells]], is_wanted: bool
) -> dict[str, str]:
    on_pages = {column.id: [gist(page.get(column.id)) for _, page in pairs] for column in details.columns}
    repeats, shown = {}, {column.id for column in details.shown}
    for column in items.columns:
        listed = [
            (place, gist(cell)) for place, (item, _) in enumerate(pairs) if (cell := item.get(column.id))
        ]
        agreeing = {
            other: sum(values[place] == value for place, value in listed)
            for other, values in on_pages.items()
        }
        best = max(agreeing, key=lambda other: (agreeing[other], other in shown))
        if (
            listed
            and (best in shown or column.hidden or is_wanted)
            and agreeing[best] >= _REPEATED * len(listed)
        ):
            repeats[column.id] = best
    return repeats
