"""From items to typed tables."""

from collections.abc import Mapping, Sequence
from functools import cache

from sitesift.cells.types import ColumnType
from sitesift.extraction.schema import TableSpec
from sitesift.models import RawCell
from sitesift.sources.files import natural_order
from sitesift.store import StoredPage
from sitesift.tables.builder import BATCH_ROWS, TableBuilder, pack
from sitesift.tables.keys import Cells
from sitesift.tables.reading import PAGE, columns_of
from sitesift.tables.table import Table, TableColumn, as_text
from sitesift.tables.update.catalogue import Catalogue
from sitesift.tables.update.items import Item, TableItems
from sitesift.tables.update.joins import LISTED
from sitesift.tables.update.oai_records import RECORDS, RecordRows

LISTS, KEY, SEEN, RELEVANCE = (TableColumn(name, name) for name in ("_lists", "_key", "_seen", "_relevance"))
_NOT_INDEXED = 0.1  # the weight of such a page, when tables are ranked
LIST_PAGE = TableColumn("_list_page", "_list_page", hidden=True)


class _Sheet:
    """A table being filled."""

    def __init__(self, spec: TableSpec, extras: Sequence[TableColumn]) -> None:
        self.spec, self.pages = spec, set[str]()
        self._columns = [*columns_of(spec), *extras]
        self._builder = TableBuilder(spec.id, spec.name, self._columns)
        self._rows: list[dict[str, RawCell]] = []
        self._languages = set[str | None]()

    def add(self, cells: dict[str, RawCell], language: str | None) -> None:
        self._rows.append(cells)
        self._languages.add(language)
        if len(self._rows) == BATCH_ROWS:
            self._flush()

    def table(self, earlier: Table | None, inherited: Mapping[str, ColumnType]) -> Table:
        self._flush()
        types = dict(inherited)
        before = earlier.columns if earlier else ()
        types |= {was.id: was.type for was in before}
        # A redesign changes ids and keeps names. A rename keeps every id.
        named = {was.name: was.type for was in before}
        renamed = {was.id for was in before} == {column.id for column in self._columns}
        return self._builder.table(
            {
                c.id: known
                for c in self._columns
                if (known := (not renamed and named.get(c.name)) or types.get(c.id))
            }
        )

    def _flush(self) -> None:
        self._builder.add(pack([column.id for column in self._columns], self._rows, self._languages))
        self._rows = []


def assemble(
    catalogue: Catalogue,
    tables: Mapping[str, TableItems],
    records: RecordRows,
    pages: Sequence[StoredPage],
    lists: Mapping[str, list[str]],
    earlier: Sequence[Table],
) -> list[Table]:
    """Rows follow their pages' addresses, relevant pages first. `earlier` tables lend their types."""
    relevance = {page.url: page.relevance for page in pages if page.relevance is not None}
    ranks = {page.url: (not page.relevant, -(page.relevance or 0)) for page in pages}
    order = cache(lambda url: (ranks.get(url, (True, 0)), natural_order(url)))

    def rows(table: TableItems) -> list[tuple[str, Item]]:
        return sorted(table.rows(), key=lambda row: (order(row[1].version.url), row[1].place))

    def new_sheet(spec: TableSpec, table: TableItems, *more: TableColumn) -> _Sheet:
        is_listed = not lists.keys().isdisjoint(table.items)
        return _Sheet(spec, [*[LISTS] * is_listed, PAGE, KEY, SEEN, *[RELEVANCE] * bool(relevance), *more])

    def add(sheet: _Sheet, table: TableItems, key: str, item: Item, cells: Cells) -> None:
        url = item.version.url
        row = {**cells, LISTS.id: lists.get(item.key), PAGE.id: url, KEY.id: key, SEEN.id: item.version.seen}
        if url in relevance:
            row[RELEVANCE.id] = f"{relevance[url]:.2f}"
        sheet.add(row, table.language(item))
        sheet.pages.add(url)

    specs, sheets = catalogue.specs, {}
    for join in catalogue.joins:
        items, details, joined = tables[join.items], tables[join.details], set()
        sheets[join.id] = sheet = new_sheet(join.spec(specs), items, LIST_PAGE)
        for key, item in rows(items):
            listed = items.cells(item)
            detail = details.at(item.key if join.link == items.link else as_text(listed.get(join.link)))
            cells = join.cells(listed, details.cells(detail) if detail else None) | {
                LIST_PAGE.id: item.version.url
            }
            if not (detail and join.is_item):
                add(sheet, items, key, item, cells)
            elif detail not in joined:
                joined.add(detail)
                add(sheet, details, detail.key, detail, cells)
    for table_id, table in tables.items():
        sheets[table_id] = sheet = new_sheet(table.spec, table)
        for key, item in rows(table):
            add(sheet, table, key, item, table.cells(item))
    if catalogue.records:
        sheets[RECORDS] = sheet = _Sheet(catalogue.records, [PAGE, KEY])
        for (repository, identifier), cells in records.items():
            sheet.add(cells | {PAGE.id: repository, KEY.id: identifier}, None)
            sheet.pages.add(identifier)
    # Forms and logins ask not to be indexed, and should not lead.
    weights = {page.url: _NOT_INDEXED for page in pages if page.noindex} | relevance
    return _finished(sheets, specs, earlier, weights)


def _finished(
    sheets: Mapping[str, _Sheet],
    specs: Mapping[str, TableSpec],
    earlier: Sequence[Table],
    page_weights: Mapping[str, float],
) -> list[Table]:
    """The kind with most pages comes first, with its tables in its template's order."""
    weights: dict[str, float] = {}
    for table_id, sheet in sheets.items():
        kind = table_id.partition("/")[0]
        weights[kind] = max(weights.get(kind, 0), sum(page_weights.get(page, 1) for page in sheet.pages))
    before = {label: table for table in earlier for label in (table.name, table.id)}
    # A join that is new takes the types of the columns that it is made of.
    known = {side + c.id: c.type for table in earlier for c in table.columns for side in ("", LISTED)}
    tables = (
        sheet.table(before.get(key) or before.get(sheet.spec.name), {} if key in specs else known)
        for key, sheet in sheets.items()
    )
    kept = [table for table in tables if len(table) or table.id in before or table.name in before]
    return sorted(kept, key=lambda table: -weights[table.id.partition("/")[0]])
