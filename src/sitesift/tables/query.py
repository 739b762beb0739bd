"""Sorting, filtering and paging through a saved table."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from typing import NamedTuple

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

RELATIONS = ("contains", "does not contain", "is", "is not", "<", "<=", ">", ">=")
_OPPOSITES = {"does not contain": "contains", "is not": "is"}
_COMPARISON = re.compile(r"([<>]=?|=)\s*(.+)")
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}


class Condition(NamedTuple):
    value: str  # with "is", blank means a blank cell. With "contains", ">100" compares
    column: str = ""  # its id; blank for every shown column but links
    relation: str = "contains"


@dataclass(frozen=True, slots=True)
class Query:
    conditions: Sequence[Condition] = ()  # a row must meet them all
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
    if not (query.conditions or query.sort):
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
    for condition in query.conditions if len(table) else ():
        rows = rows[_meeting(table, condition, columns.get(condition.column))[rows]]
    return rows


def _meeting(table: Table, condition: Condition, within: TableColumn | None) -> NDArray[np.bool_]:
    """A blank cell "is not" any value, and is neither less nor more than any."""
    text, relation = condition.value.strip().replace("\0", " "), condition.relation
    if relation not in RELATIONS:
        raise InputError(f"There is no condition '{relation}'. Choose from: {', '.join(RELATIONS)}.")
    if relation in _OPPOSITES:
        return ~_meeting(table, condition._replace(relation=_OPPOSITES[relation]), within)
    worded = [c for c in table.shown if c.type.kind != "url" and not c.name.startswith("_")]
    columns = [within] if within else worded
    lookups = stored_rows(table).lookups(table, columns)
    typed = _COMPARISON.fullmatch(text) if relation == "contains" else None
    comparison = (relation, text) if relation in _OPERATORS else typed and typed.groups()
    if comparison and within and len(lookups[0].keys):
        return _compared(lookups[0], within, *comparison)
    found = np.zeros(len(table), bool)
    for column, lookup in zip(columns, lookups, strict=True) if relation not in _OPERATORS else ():
        if relation == "contains":
            lookup.mark_containing(text, found)
        else:
            lookup.mark_equal(text, found, is_list=column.many)
        if len(lookup.keys) and text:  # the page's "£1,035.50" is displayed as 1035.50
            found |= lookup.keys == _key_of(text, column)
    if comparison and not found.any() and (not typed or any(map(str.isdigit, text))):
        raise InputError(
            f"{within.name} holds text, so it cannot be compared. Set its type first."
            if within
            else f"To compare, choose the column that should be {' '.join(comparison)}."
        )
    return found


def _compared(lookup: Lookup, column: TableColumn, sign: str, bound: str) -> NDArray[np.bool_]:
    key = _key_of(bound, column)
    if np.isnan(key):
        example = "2024-03-01" if column.type.is_date else "1299.5"
        raise InputError(f"Cannot compare {column.name} with '{bound}'. Write it as {sign}{example}")
    return np.asarray(_OPERATORS[sign](lookup.keys, key))


def _key_of(text: str, column: TableColumn) -> float:
    """The sort key of a value that is written plainly, or as the column's pages write it. Or NaN."""
    try:
        return sort_key(datetime.fromisoformat(text) if column.type.is_date else float(text))
    except ValueError:
        return sort_key(read_value(text, column.type))
