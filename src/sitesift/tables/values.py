"""Cells read by their column's type. A value that the type cannot read stays as it is."""

from collections.abc import Sequence
from datetime import date
from typing import TypeAlias

from sitesift.models import RawCell
from sitesift.tables.dates import read_date
from sitesift.tables.numbers import Amount, find_amount, read_amount, shapes
from sitesift.tables.types import ColumnType, date_kind, form_of

Cell: TypeAlias = RawCell | int | float | date


def read_cells(cells: Sequence[RawCell], column_type: ColumnType) -> list[Sequence[Cell]]:
    """One batch of a column, typed. Prices give a second sequence, of currencies."""
    if column_type.kind in ("text", "url"):
        return [cells]
    texts = [cell for cell in set(cells) if isinstance(cell, str)]
    if column_type.is_date:
        return [list(map(_dates(texts, column_type).get, cells, cells))]
    values, currencies = _amounts(texts, column_type)
    typed: list[Sequence[Cell]] = [list(map(values.get, cells, cells))]
    return [*typed, list(map(currencies.get, cells))] if column_type.kind == "price" else typed


def _dates(texts: list[str], column_type: ColumnType) -> dict[object, Cell]:
    days = ((text, read_date(text, column_type.notation, column_type.languages)) for text in texts)
    return {text: day for text, day in days if day and date_kind(day) == column_type.kind}


def _amounts(texts: list[str], column_type: ColumnType) -> tuple[dict[object, Cell], dict[object, Cell]]:
    shaped = shapes(texts)
    readable = {shape: _how_to_read(shape, column_type) for shape in set(shaped)}
    whole = column_type.kind == "integer"
    values: dict[object, Cell] = {}
    currencies: dict[object, Cell] = {}
    for text, shape in zip(texts, shaped, strict=True):
        if how := readable[shape]:
            amount, mark = how
            value = read_amount(text, amount, mark)
            values[text] = int(value) if whole else value
            currencies[text] = amount.currency
    return values, currencies


def _how_to_read(shape: str, column_type: ColumnType) -> tuple[Amount, str] | None:
    form = form_of(shape, ())
    amount = find_amount(shape) if column_type.reads(form) else None
    return amount and (amount, column_type.notation or amount.marks[0])
