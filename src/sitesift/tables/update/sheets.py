"""A sheet is a table as it is published: one kind's rows, or a list's with their own pages joined in."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.matching.table_reader import route_of
from sitesift.extraction.schema import TableSpec
from sitesift.page.sameness import same_row
from sitesift.tables.keys import Cells
from sitesift.tables.table import as_text
from sitesift.tables.update.items import Item, TableItems
from sitesift.tables.update.joins import Join
from sitesift.tables.update.owners import Owners

# A page that no list leads to is no item if it lacks the title, or most of the columns,
# that every item fills.
_ROWS_TRIED, _FEWEST_USUAL = 30, 4
_BESIDE, _ELSEWHERE = 0.5, 0.75  # the share of them that it must have
_USUAL = 0.8  # of the rows fill such a column, where no list says which pages are items


class Row(NamedTuple):
    key: str
    item: Item  # whose page and day it has
    listed: Item | None = None  # in a joined sheet, its row in the list
    detail: Item | None = None  # and the row of the page that it leads to
    shares_page: bool = False


@dataclass(slots=True, eq=False)
class Sheet:
    spec: TableSpec
    rows: list[Row]
    source: TableItems  # of a joined sheet, the list
    join: Join | None = None
    details: TableItems | None = None
    parent: "Sheet | None" = None
    parent_keys: dict[str, str] = field(default_factory=dict)  # by the URL of a row's page
    strays: list[str] = field(default_factory=list)  # pages in the items' markup that show no item
    variants: "Sheet | None" = None
    takes: Callable[[Cells], bool] | None = None  # which of its source's rows, where two sheets share them
    owners: Owners | None = None  # once it has children

    @property
    def site(self) -> str:
        return self.source.table.lead.site

    @property
    def sources(self) -> list[TableItems]:
        return [self.source, *filter(None, [self.details])]

    @property
    def stands_beside(self) -> bool:
        """Whether it is a join whose two tables are published as well."""
        return bool(self.join and not self.join.replaces)

    @property
    def has_own_pages(self) -> bool:
        """Whether each row is what a page is about."""
        return self.join.is_item if self.join else self.source.spec.per == "page"

    def cells(self, row: Row) -> Cells:
        if not (self.join and self.details):
            return self.source.cells(row.item)
        listed = self.source.cells(row.listed) if row.listed else {self.join.link: row.item.version.url}
        detail = self.details.cells(row.detail) if row.detail else {}
        return self.join.cells(listed, detail, list_first=row.shares_page)

    def column_ids(self, source: TableItems) -> dict[str, str]:
        """The id that each of a source's columns has here, by its name there."""
        if self.join and source is self.source:
            return {column.name: self.join.column_of(column.id) for column in source.spec.columns}
        return {column.name: column.id for column in source.spec.columns}

    def title(self, cells: Cells) -> str:
        return as_text(cells.get(self.spec.title))

    def language(self, row: Row) -> str | None:
        return self.source.language(row.item)

    def link(self, row: Row) -> str | None:
        """The address of the row's own page, whether or not it was fetched."""
        if row.detail or self.source.spec.per == "page":
            return (row.detail or row.item).key if self.has_own_pages else None
        if self.join:
            return link_of(self.source, row.item, self.join) if self.join.is_item else None
        return row.item.key if self.source.link else None


def plain_sheet(table: TableItems) -> Sheet:
    return Sheet(table.spec, [Row(key, item) for key, item in table.rows()], table)


def joined_sheet(join: Join, tables: Mapping[str, TableItems], specs: Mapping[str, TableSpec]) -> Sheet:
    listed, details = tables[join.items], tables[join.details]
    pairs = [(key, item, details.at(link_of(listed, item, join))) for key, item in listed.rows()]
    if not join.is_item:
        rows = [Row(key, item, item, detail) for key, item, detail in pairs]
        return Sheet(join.spec(specs), rows, listed, join, details)
    times, used, rows = Counter(detail for _, _, detail in pairs), set(), []
    # A tracker may list its projects in the markup of its issues. No row of such a page has the link.
    unlinked = {item.version for _, item, detail in pairs if join.replaces and detail is None}
    strays = {
        page
        for page in unlinked
        if not any(join.link in listed.cells(item) or details.at(item.key) for item in listed.on_page(page))
    }
    for key, item, detail in pairs:
        if item.version in strays:
            continue
        if detail is None:
            rows.append(Row(key, item, item))
        elif detail not in used or join.replaces:
            own_key = key if detail in used else detail.key
            rows.append(Row(own_key, detail, item, detail, shares_page=join.replaces and times[detail] > 1))
            used.add(detail)
    sheet = Sheet(join.spec(specs), rows, listed, join, details, strays=sorted(page.url for page in strays))
    if join.replaces and (unlisted := [item for _, item in details.rows() if item not in used]):
        _add_unlisted(sheet, details, unlisted)
    sheet.rows = _with_distinct_keys(sheet.rows)
    return sheet


def _add_unlisted(sheet: Sheet, details: TableItems, unlisted: Sequence[Item]) -> None:
    """Items that no list shows are rows too. But one template may read a blog's posts and its archives."""
    listed = {row.key: row.detail for row in sheet.rows if row.detail}
    sample = [details.cells(item) for item in spread(list(listed.values()), _ROWS_TRIED)]
    usual = {column.id for column in details.spec.shown if all(column.id in cells for cells in sample)}
    owners = Owners(((item.key, key) for key, item in listed.items()), details.copies)
    routes = {route_of(item.key) for item in listed.values()}

    folders = {_folder(item.key) for item in listed.values()}

    def is_stray(item: Item) -> bool:
        cells = details.cells(item)
        if details.spec.title in usual and details.spec.title not in cells:
            return True
        # Less will do for a page in another folder than all the items.
        share = _BESIDE if _folder(item.key) in folders else _ELSEWHERE
        if len(usual) >= _FEWEST_USUAL and len(usual & cells.keys()) < share * len(usual):
            return True
        # `/lamp/reviews/add` shows the lamp again, with a form.
        if (above := listed.get(owners.above(item.version.url) or "")) is None:
            return False
        is_same = same_row(cells, details.cells(above), ignoring=cells.keys() - usual)
        return is_same and details.has_text_box(item) and not details.has_text_box(above)

    for item in unlisted:
        # Where pages are mainly their posts, `?page=2` is no topic of its own, and nor is a member's page.
        if not details.table.is_main and (owners.of(item.version.url) or route_of(item.key) not in routes):
            continue
        if any(row.key != item.key for row in sheet.source.on_page(item.version)):
            continue
        if is_stray(item):
            sheet.strays.append(item.version.url)
        else:
            sheet.rows.append(Row(item.key, item, None, item))


def leave_out_forms(sheet: Sheet, not_indexed: Collection[str]) -> None:
    """A wiki's editor has the markup of its articles, but few of their columns, and says `noindex`."""
    doubted = [row for row in sheet.rows if row.item.version.url in not_indexed]
    if sheet.join or not sheet.has_own_pages or not 0 < 2 * len(doubted) < len(sheet.rows):
        return
    indexed = [row for row in sheet.rows if row.item.version.url not in not_indexed]
    sample = [sheet.cells(row) for row in spread(indexed, _ROWS_TRIED)]
    fill = {column.id: sum(column.id in cells for cells in sample) for column in sheet.spec.shown}
    usual = {id_ for id_, count in fill.items() if count >= _USUAL * len(sample)}
    if len(usual) >= _FEWEST_USUAL:
        strays = {row.item for row in doubted if len(usual & sheet.cells(row).keys()) < _BESIDE * len(usual)}
        sheet.rows = [row for row in sheet.rows if row.item not in strays]
        sheet.strays = sorted(item.version.url for item in strays)


def _folder(url: str) -> str:
    return url.partition("?")[0].rstrip("/").rpartition("/")[0]


def link_of(listed: TableItems, item: Item, join: Join) -> str:
    return item.key if join.link == listed.link else as_text(listed.cells(item).get(join.link))


def _with_distinct_keys(rows: list[Row]) -> list[Row]:
    seen = Counter[str]()
    for place, row in enumerate(rows):
        seen[row.key] += 1
        if seen[row.key] > 1:
            rows[place] = row._replace(key=f"{row.key} ({seen[row.key]})")
    return rows
