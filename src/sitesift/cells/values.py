"""Cells read by their column's type. A value that the type cannot read stays as it is."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from sitesift.cells.dates import DAY_FIRST, read_date
from sitesift.cells.numbers import amount_reader, find_amount, shapes
from sitesift.cells.quantities import converted
from sitesift.cells.types import ColumnType, date_kind, digits_of, form_of, measure_shapes, measured
from sitesift.models import RawCell

Cell: TypeAlias = RawCell | int | float | date


class _Way(NamedTuple):
    read: Callable[[str], Cell]
    unit: str | None  # or currency
    worded: bool


def read_cells(cells: Sequence[RawCell], column_type: ColumnType) -> list[Sequence[Cell]]:
    """One batch of a column, typed, and then a sequence for each of the type's companions."""
    if column_type.name in ("text", "url"):
        return [cells]
    texts = [cell for cell in set(cells) if isinstance(cell, str)]
    if column_type.is_date and not column_type.measure:
        return [list(map(_dates(texts, column_type).get, cells, cells))]
    shaped = measure_shapes(texts, column_type.measure) if column_type.measure else shapes(texts)
    how = _how_to_measure if column_type.measure else _how_to_read
    by_shape = {shape: how(shape, column_type) for shape in set(shaped)}
    ways = list(zip(texts, map(by_shape.__getitem__, shaped), strict=True))
    read: list[dict[object, Cell]] = [{text: way.read(text) for text, way in ways}]
    if column_type.kind == "price" or column_type.measure == "quantity":
        read.append({text: way.unit for text, way in ways})
    if column_type.worded:
        read.append({text: text for text, way in ways if way.worded})
    return [list(map(each.get, cells)) for each in read]


def read_value(text: str, column_type: ColumnType) -> Cell:
    return read_cells([text], column_type)[0][0]


def _dates(texts: list[str], column_type: ColumnType) -> dict[object, Cell]:
    order = column_type.notation or DAY_FIRST  # with no notation, every value reads the same both ways
    days = ((text, read_date(text, order, column_type.languages)) for text in texts)
    return {text: day for text, day in days if day and date_kind(day) == column_type.kind}


@lru_cache(maxsize=8192)
def _how_to_read(shape: str, column_type: ColumnType) -> _Way:
    form = form_of(shape, (), column_type.loose)
    mark = column_type.notation_for(form)
    if mark is None or (amount := find_amount(shape, column_type.loose)) is None:
        return _Way(str, None, True)
    number = int if column_type.kind == "integer" else float
    return _Way(amount_reader(shape, amount, mark, number), amount.currency, column_type.drops_words(form))


@lru_cache(maxsize=8192)
def _how_to_measure(shape: str, column_type: ColumnType) -> _Way:
    """`shape` is one of `measure_shapes`."""
    plain, form = measured(shape, column_type.languages, column_type.measure)
    notation, worded = column_type.notation_for(form), column_type.drops_words(form)
    if notation is None:
        return _Way(str, None, True)
    if column_type.measure == "count" and plain == digits_of(shape):
        return _Way(lambda text: int(digits_of(text)), None, worded)
    if column_type.measure not in ("price", "quantity") or not (amount := find_amount(plain)):
        value = _plain_value(plain, notation, column_type)
        return _Way(lambda _: value, None, worded)
    read = amount_reader(plain, amount, notation, int if column_type.kind == "integer" else float)
    where = slice(start := shape.index(plain), start + len(plain))
    if form.unit != column_type.unit:
        return _Way(
            lambda text: converted(read(text[where]), form.unit, column_type.unit), column_type.unit, worded
        )
    return _Way(lambda text: read(text[where]), amount.currency or column_type.unit or None, worded)


def _plain_value(plain: str, notation: str, column_type: ColumnType) -> Cell:
    if column_type.is_date:
        day = read_date(plain, notation, column_type.languages)
        return day.date() if isinstance(day, datetime) and column_type.kind == "date" else day
    if column_type.is_numeric:
        return int(plain) if column_type.kind == "integer" else float(plain)
    return plain == "true" if column_type.kind == "boolean" else plain
