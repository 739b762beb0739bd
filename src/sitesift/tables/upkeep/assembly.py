"""From the ledger's rows to typed tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sitesift.cells.types import ColumnType
from sitesift.extraction.schema import TableSpec
from sitesift.models import RawCell
from sitesift.sources.files import natural_order
from sitesift.store import StoredPage
from sitesift.tables.builder import BATCH_ROWS, TableBuilder, pack
from sitesift.tables.reading import PAGE, columns_of
from sitesift.tables.table import Table, TableColumn
from sitesift.tables.upkeep.catalogue import Catalogue
from sitesift.tables.upkeep.joins import LISTED, Resolver
from sitesift.tables.upkeep.ledger import Ledger, Row
from sitesift.tables.upkeep.records import RECORDS

KEY, SEEN, RELEVANCE = (TableColumn(name, name) for name in ("_key", "_seen", "_relevance"))
LIST_PAGE = TableColumn("_list_page", "_list_page", hidden=True)


class _Sheet:
    """A table being filled."""

    def __init__(self, table_id: str, spec: TableSpec, extras: Sequence[TableColumn]) -> None:
        self.spec, self.pages = spec, set[str]()
        self._columns = [*columns_of(spec), *extras]
        self._builder = TableBuilder(table_id, spec.name, self._columns)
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
        for was in earlier.columns if earlier else ():
            types |= {was.name: was.type, was.id: was.type}
        return self._builder.table(
            {c.id: known for c in self._columns if (known := types.get(c.id) or types.get(c.name))}
        )

    def _flush(self) -> None:
        self._builder.add(pack([column.id for column in self._columns], self._rows, self._languages))
        self._rows = []


def assemble(
    catalogue: Catalogue,
    ledger: Ledger,
    pages: Sequence[StoredPage],
    earlier: Sequence[Table],
    resolve: Resolver,
) -> list[Table]:
    """Rows follow their pages' addresses, relevant pages first. `earlier` tables lend their types."""
    entries = ledger.entries()
    relevance = {page.url: page.relevance for page in pages if page.relevance is not None}
    ranked = sorted(
        pages, key=lambda page: (not page.relevant, -(page.relevance or 0), natural_order(page.url))
    )
    extras = [PAGE, KEY, SEEN, *([RELEVANCE] if relevance else [])]

    def add(sheet: _Sheet, row: Row, cells: dict[str, RawCell]) -> None:
        entry = entries[row.page]
        cells |= {PAGE.id: row.page, KEY.id: row.key, SEEN.id: row.missed or entry.seen}
        if row.page in relevance:
            cells[RELEVANCE.id] = f"{relevance[row.page]:.2f}"
        sheet.add(cells, entry.language)
        sheet.pages.add(row.page)

    def rows() -> Iterator[Row]:
        return (row for page in ranked for row in ledger.rows_on(page.url))

    specs = catalogue.specs
    sheets = {
        table: _Sheet(table, spec, [PAGE, KEY] if table == RECORDS else extras)
        for table, spec in specs.items()
    }
    for row in rows():
        if row.table != RECORDS:
            add(sheets[row.table], row, row.cells)
    for row in ledger.rows_of(RECORDS):
        sheets[RECORDS].add(row.cells | {PAGE.id: row.page, KEY.id: row.key}, None)
        sheets[RECORDS].pages.add(row.key)
    joined = {}
    for join in catalogue.joins:
        joined[join.id] = sheet = _Sheet(join.id, join.spec(specs), [*extras, LIST_PAGE])
        for item, detail, cells in join.rows(
            (row for row in rows() if row.table == join.items), ledger, resolve
        ):
            add(sheet, detail if detail and join.is_item else item, cells | {LIST_PAGE.id: item.page})
    return _finished(joined | sheets, specs, earlier, relevance)


def _finished(
    sheets: Mapping[str, _Sheet],
    specs: Mapping[str, TableSpec],
    earlier: Sequence[Table],
    relevance: Mapping[str, float],
) -> list[Table]:
    """The kind with most pages comes first, with its tables in its template's order."""
    weights: dict[str, float] = {}
    for table_id, sheet in sheets.items():
        kind = table_id.partition("/")[0]
        weights[kind] = max(weights.get(kind, 0), sum(relevance.get(page, 1) for page in sheet.pages))
    before = {label: table for table in earlier for label in (table.name, table.id)}
    # A join that is new takes the types of the columns that it is made of.
    known = {side + c.id: c.type for table in earlier for c in table.columns for side in ("", LISTED)}
    tables = (
        sheet.table(before.get(key) or before.get(sheet.spec.name), {} if key in specs else known)
        for key, sheet in sheets.items()
    )
    kept = [table for table in tables if len(table) or table.id in before]
    return sorted(kept, key=lambda table: -weights[table.id.partition("/")[0]])


def relabel(table: Table, spec: TableSpec) -> Table:
    """The same rows under the spec's names, in its order."""
    stored = {column.id for column in table.columns}
    extras = [column for column in table.columns if column.id.startswith("_")]
    labels = [(column.id, column.name, column.hidden) for column in spec.columns if column.id in stored]
    return replace(table.relabelled(labels + [(c.id, c.name, c.hidden) for c in extras]), name=spec.name)
