"""Finding the list that leads to a table's pages."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.schema import Column, TableSpec
from sitesift.tables.keys import Cells
from sitesift.tables.kinds import Kind
from sitesift.tables.matching import gist
from sitesift.tables.table import as_text, unused_name
from sitesift.tables.update.catalogue import Catalogue
from sitesift.tables.update.cell_likeness import ELLIPSES
from sitesift.tables.update.copies import Copies
from sitesift.tables.update.items import Item, TableItems
from sitesift.tables.update.joins import Join
from sitesift.tables.update.names import name_joined, refresh_names

_ROWS_EXAMINED, _ROWS_COMPARED = 2000, 50
# Shorter text turns up inside another value by chance.
_SHORTEST_QUOTE, _SHORTEST_PROSE = 6, 30
# A list of items links to one kind of page. A table of contents links to several.
_OF_ONE_KIND = 0.9
# The list that the user pointed at is one of items, whatever a few of its pages look like.
_MOSTLY = 0.6
_FEWEST_POINTED = 10  # fewer are a home page's "latest"
# A list's column repeats one of the page's if they agree in this share of the rows.
_REPEATED = 0.9
# A list has a page for each row if the pages are this share of the rows. Authors are fewer than their books.
_OWN_PAGES = 0.8
_DIGITS = re.compile(r"\d+")
_REPLACED = "joined"  # a note in the template of a list that is published only as part of a join


@dataclass(frozen=True, slots=True)
class _Route:
    """Where one of a list's link columns leads."""

    items: TableItems
    link: str
    links: int  # distinct ones
    reached: int  # distinct detail pages
    astray: int  # links to pages of other kinds
    pairs: Sequence[tuple[Item, Item]]

    @property
    def is_item(self) -> bool:
        share = _OWN_PAGES if self.link == self.items.link else 1
        return self.reached >= share * len(self.pairs)

    def is_of_one_kind(self, share: float) -> bool:
        return len(self.pairs) >= share * (len(self.pairs) + self.astray)


def find_joins(
    catalogue: Catalogue,
    tables: Sequence[TableItems],
    copies: Copies,
    fresh: Collection[Kind],
    starts: Collection[str],
) -> None:
    """Note each in its detail pages' template. A join that was found before stays as it is while it can.

    Only a list whose template is `fresh` is replaced by its join: any other is in use.
    """
    for details in sorted(tables, key=lambda table: -len(table.items)):
        specs = catalogue.specs
        kind = details.table.lead
        earlier = Join.of(kind)
        if details.spec.per != "page" or (earlier and earlier.holds(specs)):
            continue
        taken = {join.items for join in catalogue.joins if join.replaces}
        route = _best_route(details, tables, copies, starts)
        if route is None or (route.items.spec.id in taken and not earlier):
            continue
        # A thread's page is first of all its posts, so its own row joins only the list of topics.
        if not details.table.is_main and not ((route.is_item and route.items.table.lead in fresh) or earlier):
            continue
        lists = route.items.table.lead
        is_unused = lists in fresh or _REPLACED in lists.template.notes
        replaces = earlier.replaces if earlier else route.is_item and is_unused
        if join := _join(route, details, is_wanted=bool(earlier), replaces=replaces):
            names = {spec.name.casefold() for spec in catalogue.all_specs.values()}
            if earlier:
                join = replace(join, name=earlier.name, order=earlier.order, variants=earlier.variants)
            else:
                join = replace(join, name=unused_name(join.name, names))
            join.note_in(kind)
            if replaces and not earlier:
                lists.template.notes[_REPLACED] = True
                is_of_others = 2 * route.reached < len(details.items) < _ROWS_EXAMINED
                name_joined(details, route.items, catalogue, is_of_others=is_of_others)
                refresh_names(tables)


def _best_route(
    details: TableItems, tables: Sequence[TableItems], copies: Copies, starts: Collection[str]
) -> _Route | None:
    """The list that leads to half of these pages, or has half of its links lead to them."""

    def is_at_start(route: _Route) -> bool:
        return any(page.url in starts for page in route.items.pages)

    routes = (
        _follow(items, column.id, details, copies)
        for items in tables
        if items.spec.per == "record" and items.table.lead.site == details.table.lead.site
        if details.table.is_main or details.table.lead not in items.table.designs
        for column in sorted(items.spec.columns, key=lambda column: column.hidden)
        if column.source == "link"
    )
    fair = [
        route
        for route in routes
        if route.reached >= max(2, min(len(details.items), route.links) / 2)
        and route.is_of_one_kind(_MOSTLY if is_at_start(route) and route.is_item else _OF_ONE_KIND)
        and not (_are_related_cards(route) or _are_permalinks(route, details))
    ]
    fullest = max(fair, key=lambda route: (route.reached, route.items.is_list), default=None)
    pointed = max(
        filter(is_at_start, fair), key=lambda route: (route.reached, route.items.is_list), default=None
    )
    if pointed is None or fullest is None or 2 * pointed.reached >= fullest.reached:
        return pointed or fullest
    # A home page's "featured" are a few of the catalogue's. A tracker's issues are none of its messages.
    everything = {detail for _, detail in fullest.pairs}
    is_sample = 2 * sum(detail in everything for _, detail in pointed.pairs) > len(pointed.pairs)
    return fullest if is_sample or pointed.reached < _FEWEST_POINTED else pointed


def _are_related_cards(route: _Route) -> bool:
    """Whether its rows stand on the very pages that they lead to."""
    reached = {detail.version for _, detail in route.pairs}
    related = sum(item.version in reached and item.version is not page.version for item, page in route.pairs)
    return 2 * related > len(route.pairs)


def _are_permalinks(route: _Route, details: TableItems) -> bool:
    """Whether its rows stand on items' pages and are whole there, as reviews are. A card is a teaser."""
    pairs = spread(route.pairs, _ROWS_COMPARED) if route.items.is_on_item_pages else []
    whole = 0
    for item, page in pairs:
        texts = (
            as_text(cell) for id, cell in route.items.cells(item).items() if id != route.items.spec.title
        )
        prose = max((text for text in texts if " " in text), key=len, default="")
        said = map(as_text, details.cells(page).values())
        whole += len(prose) >= _SHORTEST_PROSE and prose in said and page.key.startswith(item.version.url)
    return 2 * whole > len(pairs)


def _follow(items: TableItems, link: str, details: TableItems, copies: Copies) -> _Route:
    links, pairs, astray = set(), [], 0
    for _, item in islice(items.rows(), _ROWS_EXAMINED):
        if not isinstance(cell := item.key if link == items.link else items.cells(item).get(link), str):
            continue
        links.add(cell)
        if detail := details.at(cell):
            pairs.append((item, detail))
        elif copies.page_of(cell):
            astray += 1
            if astray > len(pairs) + _ROWS_COMPARED:
                break
    return _Route(items, link, len(links), len({detail for _, detail in pairs}), astray, pairs)


def _join(route: _Route, details: TableItems, *, is_wanted: bool, replaces: bool) -> Join | None:
    """One that stands beside its two tables needs each of them to have columns that the other lacks."""
    items, spec = route.items.spec, details.spec
    pairs = [
        (route.items.cells(item), details.cells(page)) for item, page in spread(route.pairs, _ROWS_COMPARED)
    ]
    repeats = _repeats(items, spec, pairs, is_wanted)
    from_list = [items.title] if replaces and _has_plainer_titles(items, spec, repeats, pairs) else []
    repeats |= dict.fromkeys(from_list, spec.title)
    list_adds = any(_adds(column, pairs) for column in items.shown if column.id not in repeats)
    page_adds = any(column.id not in repeats.values() for column in spec.shown)
    if not (is_wanted or replaces or (list_adds and page_adds)):
        return None
    name = f"{(spec if route.is_item else items).name}_joined"
    return Join(
        spec.id, items.id, route.link, route.is_item, repeats, name, replaces=replaces, from_list=from_list
    )


def _has_plainer_titles(
    items: TableSpec, details: TableSpec, repeats: Mapping[str, str], pairs: Sequence[tuple[Cells, Cells]]
) -> bool:
    """Whether the list says "Lamp flickers" where the page says "Issue 92: Lamp flickers", or "Issue 92"."""
    roles = {column.id: column.role or column.name for column in items.columns}
    if items.title in repeats or roles.get(items.title) != "title" or not details.title:
        return False
    titles = [(as_text(row.get(items.title)), as_text(page.get(details.title))) for row, page in pairs]
    is_numbered = len({_DIGITS.sub("", own) for _, own in titles}) == 1 < len(titles)
    within = sum(bool(listed) and listed in own for listed, own in titles)
    return is_numbered or within >= _REPEATED * len(titles)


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
    repeats, shown = {}, {column.id: column.name for column in details.shown}
    for column in items.columns:
        listed = [
            (place, gist(cell), as_text(cell).endswith(ELLIPSES))
            for place, (item, _) in enumerate(pairs)
            if (cell := item.get(column.id))
        ]
        agreeing = {
            other: sum(
                values[place] == value or (is_cut and values[place].startswith(value))
                for place, value, is_cut in listed
            )
            for other, values in on_pages.items()
        }
        alike = [other for other, count in agreeing.items() if listed and count >= _REPEATED * len(listed)]
        ranks = {other: (other in shown, agreeing[other], shown.get(other) == column.name) for other in alike}
        best = max(alike, key=ranks.__getitem__, default=None)
        if best and (best in shown or column.hidden or is_wanted):
            repeats[column.id] = best
    return repeats
