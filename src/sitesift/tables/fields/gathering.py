"""The one table, from the rows of every site."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from sitesift.cells.measures import measure_of_role
from sitesift.cells.types import TEXT, ColumnType
from sitesift.extraction.schema import Column, TableSpec
from sitesift.models import RawCell
from sitesift.parallel import batched
from sitesift.tables.builder import BATCH_ROWS, TableBuilder, build_table, pack
from sitesift.tables.fields.common_type import as_one_value, common_type, in_one_notation, with_role
from sitesift.tables.fields.matching import Match
from sitesift.tables.reading import PAGE
from sitesift.tables.table import Table, TableColumn

FIELDS, SITE = "fields", "_site"
_DATES = ("date", "datetime")
_Sources: TypeAlias = dict[str, tuple[Table, TableColumn]]  # by field


def fields_table(
    fields: Sequence[str],
    matches: Sequence[Match],
    table_of: Callable[[Match, TableSpec], Table],
    raw: bool = False,
    wanted: Mapping[str, str] | None = None,
) -> Table:
    """`table_of` gives the table that a spec fills, with its hidden columns. `wanted` are types."""
    parts: list[tuple[str, Table, _Sources]] = []
    for match in (match for match in matches if match.taken):
        tables = {spec.id: table_of(match, spec) for spec in match.specs}
        if not any(tables[match.spec.id] is main for _, main, _ in parts):  # designs share a table
            sources = {name: _source(tables[c.spec.id], c.column) for name, c in match.taken.items()}
            parts.append((match.site, tables[match.spec.id], sources))
    types = {}
    for name in fields:
        having = [sources for _, _, sources in parts if name in sources]
        role = _role(name, [sources[name][1] for sources in having])
        for sources in [] if raw else having:
            table, column = sources[name]
            sources[name] = (
                table,
                _as_wanted(table, with_role(table, column, role), role, (wanted or {}).get(name)),
            )
        is_text = (wanted or {}).get(name) == "text"
        types[name] = TEXT if is_text else common_type(name, role, [sources[name][1] for sources in having])
    extras = dict.fromkeys(
        [SITE, PAGE.id, *(c.id for _, main, _ in parts for c in main.shown if c.id[0] == "_")]
    )
    builder = TableBuilder(FIELDS, FIELDS, [TableColumn(key, key) for key in (*fields, *extras)])
    for part in parts:
        for rows in batched(_rows(*part, None if raw else types), BATCH_ROWS):
            builder.add(pack([*fields, *extras], rows, ["en"], raw=raw))
    table = builder.table_typed_as(types)
    return table.raw() if raw else table


def _source(table: Table, column: Column) -> tuple[Table, TableColumn]:
    return table, max(table.columns, key=lambda each: (each.name == column.name, each.id == column.id))


def _as_wanted(table: Table, column: TableColumn, role: str, wanted: str | None) -> TableColumn:
    """A site's column, typed again as a schema says. A price or a duration is a number already."""
    is_number = column.type.is_numeric or measure_of_role(role) not in ("", "date", "availability")
    if wanted is None or (is_number if wanted == "number" else wanted in _DATES and column.type.is_date):
        return column
    rows = ({column.id: cell} for batch in table.source() for cell in batch[column.id])
    return build_table("", "", [replace(column, chosen=wanted)], rows, column.languages.split()).columns[0]


def _role(name: str, columns: Sequence[TableColumn]) -> str:
    """The field's name, if that is a role with a type; or else the role that most of its columns have."""
    roles = Counter(column.role for column in columns)
    return name if measure_of_role(name) or not roles else roles.most_common(1)[0][0]


def _rows(
    site: str, main: Table, sources: _Sources, types: Mapping[str, ColumnType] | None
) -> Iterator[dict[str, RawCell]]:
    """With no `types`, the cells are as displayed."""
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
                if types and isinstance(cell, list) and types[name] != TEXT:
                    cells[name] = cell = as_one_value(cell, types[name])
                if types and isinstance(cell, str):
                    cells[name] = in_one_notation(cell, sources[name][1].type)
            yield {key: row[key] for key in row if key[0] == "_"} | cells | {SITE: site}
