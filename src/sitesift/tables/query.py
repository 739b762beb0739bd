"""Sorting, filtering and paging through a saved table."""

import operator
import re
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from sitesift.errors import SitesiftError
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
class Found:
    total: int
    numbers: list[int]  # of the rows asked for
    cells: RawBatch


def find_rows(table: Table, query: Query, offset: int, limit: int) -> Found:
    """Blanks sort last in both directions."""
    stored = stored_rows(table)
    columns = {column.id: column for column in table.columns}
    rows = np.arange(len(table))
    if len(table) and query.sort in columns:
        (lookup,) = stored.lookups(table, [columns[query.sort]])
        blank = np.ones(len(table), bool)
        blank[lookup.order] = False
        rows = np.concatenate([lookup.order[:: -1 if query.descending else 1], rows[blank]])
    if len(table) and (text := query.text.strip()):
        rows = rows[_matching(table, text, columns.get(query.within))[rows]]
    numbers = rows[offset : offset + limit].tolist()
    return Found(len(rows), numbers, stored.take(numbers))


def stored_rows(table: Table) -> StoredRows:
    assert isinstance(table.source, StoredRows), "only a collection's tables can be queried"
    return table.source


def _matching(table: Table, text: str, within: TableColumn | None) -> NDArray[np.bool_]:
    worded = [c for c in table.shown if c.type.kind != "url" and not c.name.startswith("_")]
    lookups = stored_rows(table).lookups(table, [within] if within else worded)
    if within and len(lookups[0].keys) and (comparison := _COMPARISON.fullmatch(text)):
        return _compared(lookups[0], within, *comparison.groups())
    found = np.zeros(len(table), bool)
    for lookup in lookups:
        lookup.mark_containing(text.replace("\0", " "), found)
    return found


def _compared(lookup: Lookup, column: TableColumn, sign: str, bound: str) -> NDArray[np.bool_]:
    try:
        key = sort_key(datetime.fromisoformat(bound) if column.type.is_date else float(bound))
    except ValueError:
        example = "2024-03-01" if column.type.is_date else "1299.5"
        raise SitesiftError(
            f"Cannot compare {column.name} with '{bound}'. Write it as {sign}{example}"
        ) from None
    return np.asarray(_OPERATORS[sign](lookup.keys, key))
