"""From sheets to typed tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from sitesift.cells.types import ColumnType
from sitesift.extraction.schema import TableSpec
from sitesift.models import RawCell
from sitesift.parallel import batched
from sitesift.sources.files import natural_order
from sitesift.store import StoredPage
from sitesift.tables.builder import BATCH_ROWS, TableBuilder, pack
from sitesift.tables.reading import PAGE, columns_of
from sitesift.tables.table import Table, TableColumn
from sitesift.tables.update.joins import LISTED
from sitesift.tables.update.oai_records import RecordRows
from sitesift.tables.update.sheets import Row, Sheet

LISTS, KEY, SEEN, RELEVANCE = (TableColumn(name, name) for name in ("_lists", "_key", "_seen", "_relevance"))
PARENT = TableColumn("_parent", "_parent")
LIST_PAGE = TableColumn("_list_page", "_list_page", hidden=True)

# A row's cells, and the language of its page.
_Filled = tuple[dict[str, RawCell], str | None]


def assemble(
    sheets: Sequence[Sheet],
    pages: Sequence[StoredPage],
    lists: Mapping[str, list[str]],
    earlier: Sequence[Table],
) -> list[Table]:
    """Rows follow their pages' addresses, relevant pages first. `earlier` tables lend their types."""
    relevance = {page.url: page.relevance for page in pages if page.relevance is not None}
    ranks = {page.url: (not page.relevant, -(page.relevance or 0)) for page in pages}
    page_order = cache(lambda url: (ranks.get(url, (True, 0)), natural_order(url)))

    def order(sheet: Sheet, row: Row) -> tuple[object, ...]:
        if sheet.join and sheet.join.replaces:
            return page_order(row.detail.version.url if row.detail else sheet.link(row)), 0
        item = row.listed or row.item
        return page_order(item.version.url), item.place

    def filled(sheet: Sheet) -> Iterator[_Filled]:
        for row in sorted(sheet.rows, key=lambda row: order(sheet, row)):
            page = row.item.version
            cells = {**sheet.cells(row), PAGE.id: page.url, KEY.id: row.key, SEEN.id: page.seen}
            cells[LISTS.id], cells[PARENT.id] = lists.get(row.item.key), sheet.parent_keys.get(page.url)
            if row.listed:
                cells[LIST_PAGE.id] = row.listed.version.url
            if page.url in relevance:
                cells[RELEVANCE.id] = f"{relevance[page.url]:.2f}"
            yield cells, sheet.language(row)

    tables = []
    for sheet in sheets:
        extras = [PAGE, KEY, SEEN]
        if sheet.parent or sheet.parent_keys:
            extras.insert(0, replace(PARENT, references=(sheet.parent or sheet).spec.id))
        if not sheet.parent and any(row.item.key in lists for row in sheet.rows):
            extras.insert(0, LISTS)
        if relevance:
            extras.append(RELEVANCE)
        if sheet.join:
            extras.append(LIST_PAGE)
        if sheet.rows or _as_before(sheet.spec, earlier):
            table = _table(sheet.spec, extras, filled(sheet), earlier)
            tables.append(without_blank_columns(table) if sheet.takes else table)
    return tables


def without_blank_columns(table: Table) -> Table:
    """Comments and events share their template's columns, and each fill only some."""
    blank = {
        column.id for column in table.columns if len(table) and not column.filled and column.id[0] != "_"
    }
    return table.relabelled((c.id, c.name, c.hidden or c.id in blank) for c in table.columns)


def records_table(spec: TableSpec, records: RecordRows, earlier: Sequence[Table]) -> Table:
    rows = ((cells | {PAGE.id: page, KEY.id: key}, None) for (page, key), cells in records.items())
    return _table(spec, [PAGE, KEY], rows, earlier)


def _table(
    spec: TableSpec, extras: Sequence[TableColumn], rows: Iterator[_Filled], earlier: Sequence[Table]
) -> Table:
    columns = [*columns_of(spec), *extras]
    builder, ids = TableBuilder(spec.id, spec.name, columns), [column.id for column in columns]
    for batch in batched(rows, BATCH_ROWS):
        builder.add(pack(ids, [cells for cells, _ in batch], {language for _, language in batch}))
    return builder.table(_known_types(spec, columns, earlier))


def _as_before(spec: TableSpec, earlier: Sequence[Table]) -> Table | None:
    before = {label: table for table in earlier for label in (table.name, table.id)}
    return before.get(spec.id) or before.get(spec.name)


def _known_types(
    spec: TableSpec, columns: Sequence[TableColumn], earlier: Sequence[Table]
) -> dict[str, ColumnType]:
    # A join that is new takes the types of the columns that it is made of.
    sources = earlier if "+" in spec.id else ()
    by_id = {side + c.id: c.type for table in sources for c in table.columns for side in ("", LISTED)}
    before = table.columns if (table := _as_before(spec, earlier)) else ()
    by_id |= {was.id: was.type for was in before}
    # A redesign changes ids and keeps names. A rename keeps every id.
    is_renamed = {was.id for was in before} == {column.id for column in columns}
    by_name = {} if is_renamed else {was.name: was.type for was in before}
    return {c.id: known for c in columns if (known := by_name.get(c.name) or by_id.get(c.id))}
