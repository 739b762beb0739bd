"""Cells read by their column's type. A value that the type cannot read stays as it is."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import lru_cache
from typing import TypeAlias

from sitesift.cells.dates import DAY_FIRST, read_date
from sitesift.cells.numbers import amount_reader, find_amount, shapes
from sitesift.cells.types import ColumnType, date_kind, form_of
from sitesift.models import RawCell

Cell: TypeAlias = RawCell | int | float | date


def read_cells(cells: Sequence[RawCell], column_type: ColumnType) -> list[Sequence[Cell]]:
    """One batch of a column, typed. Prices give a second sequence, of currencies."""
    if column_type.kind in ("text", "url"):
        return [cells]
    texts = [cell for cell in set(cells) if isinstance(cell, str)]
    if column_type.is_date:
        return [list(map(_dates(texts, column_type).get, cells, cells))]
    shaped = shapes(texts)
    ways = {shape: _how_to_read(shape, column_type) for shape in set(shaped)}
    values: dict[object, Cell] = {
        text: ways[shape][0](text) for text, shape in zip(texts, shaped, strict=True)
    }
    amounts = list(map(values.get, cells))
    if column_type.kind != "price":
        return [amounts]
    currencies: dict[object, Cell] = {text: ways[shape][1] for text, shape in zip(texts, shaped, strict=True)}
    return [amounts, list(map(currencies.get, cells))]


def _dates(texts: list[str], column_type: ColumnType) -> dict[object, Cell]:
    order = column_type.notation or DAY_FIRST  # with no notation, every value reads the same both ways
    days = ((text, read_date(text, order, column_type.languages)) for text in texts)
    return {text: day for text, day in days if day and date_kind(day) == column_type.kind}


@lru_cache(maxsize=8192)
def _how_to_read(shape: str, column_type: ColumnType) -> tuple[Callable[[str], Cell], str | None]:
    """A reader for texts of this shape, and their currency."""
    mark = column_type.notation_for(form_of(shape, ()))
    if mark is None or (amount := find_amount(shape)) is None:
        return str, None
    return amount_reader(
        shape, amount, mark, int if column_type.kind == "integer" else float
    ), amount.currency
