"""The one table, from the rows of every site."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import TypeAlias

from sitesift.cells.numbers import find_amount
from sitesift.cells.types import ColumnType, form_of
from sitesift.cells.values import read_value
from sitesift.extraction.schema import Column, TableSpec
from sitesift.models import RawCell
from sitesift.parallel import batched
from sitesift.tables.builder import BATCH_ROWS, TableBuilder, pack
from sitesift.tables.fields.matching import Match
from sitesift.tables.reading import PAGE
from sitesift.tables.table import Table, TableColumn

FIELDS, SITE = "fields", "_site"
_POINT = str.maketrans(",.", ".,")
_Sources: TypeAlias = dict[str, tuple[Table, TableColumn]]  # by field


def fields_table(
    fields: Sequence[str],
    matches: Sequence[Match],
    table_of: Callable[[Match, TableSpec], Table],
    raw: bool = False,
) -> Table:
    """`table_of` gives the table that a spec fills, with its hidden columns."""
    parts: list[tuple[str, Table, _Sources]] = []
    for match in (match for match in matches if match.taken):
        tables = {spec.id: table_of(match, spec) for spec in match.specs}
        if not any(tables[match.spec.id] is main for _, main, _ in parts):  # designs share a table
            sources = {name: _source(tables[c.spec.id], c.column) for name, c in match.taken.items()}
            parts.append((match.site, tables[match.spec.id], sources))
    columns = [
        TableColumn(name, name, chosen=_type([each[name] for _, _, each in parts if name in each]))
        for name in fields
    ]
    extras = dict.fromkeys(
        [SITE, PAGE.id, *(c.id for _, main, _ in parts for c in main.shown if c.id[0] == "_")]
    )
    builder = TableBuilder(FIELDS, FIELDS, [*columns, *(TableColumn(key, key) for key in extras)])
    for part in parts:
        for rows in batched(_rows(*part, raw), BATCH_ROWS):
            builder.add(pack([*fields, *extras], rows, ["en"], raw=raw))
    # The rows now have one notation, whatever their sites had.
    table = builder.table({name: ColumnType("text", ".") for name in fields})
    return table.raw() if raw else table


def _source(table: Table, column: Column) -> tuple[Table, TableColumn]:
    return table, max(table.columns, key=lambda each: (each.name == column.name, each.id == column.id))


def _type(sources: Sequence[tuple[Table, TableColumn]]) -> str | None:
    """None lets the values decide."""
    if any(column.chosen == "text" or _is_unsettled(table, column) for table, column in sources):
        return "text"  # one site's notation says nothing of another's
    chosen = next((column.type.kind for _, column in sources if column.type.loose), None)
    return "price" if {column.type.family for _, column in sources} == {"price", "number"} else chosen


def _is_unsettled(table: Table, column: TableColumn) -> bool:
    """Whether a column that stayed text has values that read in two ways."""
    cells = (cell for batch in table.source() for cell in batch[column.id] if isinstance(cell, str))
    return column.type.kind == "text" and any(form_of(cell, ()).ambiguous for cell in cells)


def _rows(site: str, main: Table, sources: _Sources, raw: bool) -> Iterator[dict[str, RawCell]]:
    lists: dict[str, dict[object, list[str]]] = {}
    for name, (table, column) in sources.items():
        if table is not main:
            lists[name] = defaultdict(list)
            for row in table.raw_rows():
                items = row[column.id] or []
                lists[name][row[PAGE.id]] += [items] if isinstance(items, str) else items
    for row in main.raw_rows():
        cells = {
            name: lists[name].get(row[PAGE.id]) or None if name in lists else row[column.id]
            for name, (_, column) in sources.items()
        }
        if any(cells.values()):
            for name, cell in cells.items():
                if isinstance(cell, str) and not raw:
                    cells[name] = _in_one_notation(cell, sources[name][1].type)
            yield {key: row[key] for key in row if key[0] == "_"} | cells | {SITE: site}


def _in_one_notation(text: str, its_type: ColumnType) -> str:
    """With a decimal point, or as an ISO date."""
    if its_type.is_date:
        return day.isoformat() if isinstance(day := read_value(text, its_type), date) else text
    if (
        its_type.notation != ","
        or not (amount := find_amount(text, its_type.loose))
        or "," not in amount.marks
    ):
        return text
    where = amount.figures
    return text[: where.start] + text[where].translate(_POINT) + text[where.stop :]
