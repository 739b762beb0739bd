"""Sorting, filtering and paging through a saved table."""

import operator
import re
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sitesift.cells.values import read_value
from sitesift.errors import InputError
from sitesift.models import RawCell
from sitesift.parallel import batched
from sitesift.tables.builder import BATCH_ROWS
from sitesift.tables.database import StoredRows
from sitesift.tables.lookup import Lookup, sort_key
from sitesift.tables.table import RawBatch, Table, TableColumn

_COMPARISON = re.compile(r"([<>]=?|=)\s*(.+)")
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}


@dataclass(frozen=True, slots=True)
class Query:
    text: str = ""  # what a cell must contain; in a column of numbers or dates, also ">100" or "<2024-03-01"
    within: str = ""  # the id of the column to filter by; blank for every shown column but links
    sort: str = ""  # a column's id
    descending: bool = False


@dataclass(frozen=True, slots=True)
class RowsFound:
    total: int
    numbers: list[int]  # of the rows asked for
    cells: RawBatch


def find_rows(table: Table, query: Query, offset: int, limit: int) -> RowsFound:
    rows = _row_numbers(table, query)
    numbers = rows[offset : offset + limit].tolist()
    return RowsFound(len(rows), numbers, stored_rows(table).take(numbers))


def queried(table: Table, query: Query) -> Table:
    """The table with only the rows that match, in the query's order."""
    if not (query.text or query.sort):
        return table
    rows, take = _row_numbers(table, query).tolist(), stored_rows(table).take
    return replace(table, length=len(rows), source=lambda: map(take, batched(rows, BATCH_ROWS)))


def row_with_key(table: Table, key: str, last_seen_at: int) -> dict[str, RawCell] | None:
    """The row with this `_key`. Its old number is tried first, though a refresh may have shifted it."""
    batches = [stored_rows(table).take([last_seen_at])] if last_seen_at < len(table) else []
    for batch in chain(batches, table.source()):
        if key in (keys := batch["_key"]):
            return {column: cells[keys.index(key)] for column, cells in batch.items()}
    return None


def stored_rows(table: Table) -> StoredRows:
    assert isinstance(table.source, StoredRows), "only a collection's tables can be queried"
    return table.source


def _row_numbers(table: Table, query: Query) -> NDArray[np.intp]:
    """Blanks sort last in both directions."""
    columns = {column.id: column for column in table.columns}
    rows = np.arange(len(table))
    if len(table) and query.sort in columns:
        (lookup,) = stored_rows(table).lookups(table, [columns[query.sort]])
        blank = np.ones(len(table), bool)
        blank[lookup.order] = False
        rows = np.concatenate([lookup.order[:: -1 if query.descending else 1], rows[blank]])
    if len(table) and (text := query.text.strip()):
        rows = rows[_matching(table, text, columns.get(query.within))[rows]]
    return rows


def _matching(table: Table, text: str, within: TableColumn | None) -> NDArray[np.bool_]:
    worded = [c for c in table.shown if c.type.kind != "url" and not c.name.startswith("_")]
    columns = [within] if within else worded
    lookups = stored_rows(table).lookups(table, columns)
    comparison = _COMPARISON.fullmatch(text)
    if comparison and within and len(lookups[0].keys):
        return _compared(lookups[0], within, *comparison.groups())
    found = np.zeros(len(table), bool)
    for column, lookup in zip(columns, lookups, strict=True):
        lookup.mark_containing(text.replace("\0", " "), found)
        if len(lookup.keys):  # the page's "£1,035.50" is displayed as 1035.50
            found |= lookup.keys == _as_written(text, column)
    if comparison and not found.any() and any(map(str.isdigit, text)):
        raise InputError(
            f"{within.name} holds text, so it cannot be compared. Set its type under Columns."
            if within
            else f"To compare, choose the column that should be {text}."
        )
    return found


def _compared(lookup: Lookup, column: TableColumn, sign: str, bound: str) -> NDArray[np.bool_]:
    try:
        key = sort_key(datetime.fromisoformat(bound) if column.type.is_date else float(bound))
    except ValueError:
        key = _as_written(bound, column)
    if np.isnan(key):
        example = "2024-03-01" if column.type.is_date else "1299.5"
        raise InputError(f"Cannot compare {column.name} with '{bound}'. Write it as {sign}{example}")
    return np.asarray(_OPERATORS[sign](lookup.keys, key))


def _as_written(text: str, column: TableColumn) -> float:
    """The sort key of a value written as the column's pages write it, or NaN."""
    return sort_key(read_value(text, column.type))
