"""Comparing extracted tables with what a case expects, whatever the columns are called."""

from datetime import date
from decimal import Decimal

from sitesift import extract


def typed_rows(pages, columns=()):
    """The rows of every shown table, without `_page` and its like."""
    tables = extract(pages, columns=columns).tables.values()
    return [{name: plain(cell) for name, cell in row.items() if name[0] != "_"} for t in tables for row in t]


def plain(cell):
    return float(cell) if isinstance(cell, Decimal) else cell.isoformat() if isinstance(cell, date) else cell


def holds(cell, value):
    if isinstance(cell, list):
        return any(holds(plain(each), value) for each in cell)
    return cell == value or str(cell) == str(value)


def faults(found, rows=(), named=(), typed=(), absent=(), row_count=None):
    """`rows`: values that are whole cells of one row. `named`: the same, by column. `absent`: in no cell."""
    cells = [cell for row in found for cell in row.values()]
    for values in rows:
        if not any(all(holds(list(row.values()), value) for value in values) for row in found):
            yield f"no row {values}"
    for values in named:
        if not any(all(holds(row.get(name), value) for name, value in values.items()) for row in found):
            yield f"no row {values}"
    yield from (f"no number {number}" for number in typed if number not in cells)
    yield from (f"has {text!r}" for text in absent if any(text in str(cell) for cell in cells))
    if row_count not in (None, len(found)):
        yield f"{len(found)} rows, not {row_count}"
