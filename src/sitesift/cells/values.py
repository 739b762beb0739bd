"""Cells read by their column's type. A value that the type cannot read stays as it is."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from sitesift.cells.dates import DAY_FIRST, read_date
from sitesift.cells.numbers import amount_reader, find_amount, shapes
from sitesift.cells.quantities import converted
from sitesift.cells.types import ColumnType, date_kind, form_of, measured
from sitesift.models import RawCell

Cell: TypeAlias = RawCell | int | float | date


class _Way(NamedTuple):
    read: Callable[[str], Cell]
    currency: str | None
    worded: bool


def read_cells(cells: Sequence[RawCell], column_type: ColumnType) -> list[Sequence[Cell]]:
    """One batch of a column, typed, and then a sequence for each of the type's companions."""
    if column_type.name in ("text", "url"):
        return [cells]
    texts = [cell for cell in set(cells) if isinstance(cell, str)]
    if column_type.measure:
        measures: dict[object, dict[str, Cell]] = {text: _measure(text, column_type) for text in texts}
        parts = (
            {text: its.get(end) for text, its in measures.items()} for end in ("", *column_type.companions)
        )
        return [list(map(each.get, cells)) for each in parts]
    if column_type.is_date:
        return [list(map(_dates(texts, column_type).get, cells, cells))]
    shaped = shapes(texts)
    by_shape = {shape: _how_to_read(shape, column_type) for shape in set(shaped)}
    ways = list(zip(texts, map(by_shape.__getitem__, shaped), strict=True))
    read: list[dict[object, Cell]] = [{text: way.read(text) for text, way in ways}]
    if column_type.kind == "price":
        read.append({text: way.currency for text, way in ways})
    if column_type.worded:
        read.append({text: text for text, way in ways if way.worded})
    return [list(map(each.get, cells)) for each in read]


def read_value(text: str, column_type: ColumnType) -> Cell:
    return read_cells([text], column_type)[0][0]


def _measure(text: str, column_type: ColumnType) -> dict[str, Cell]:
    """The value, under no ending, and what goes beside it under theirs."""
    plain, form = measured(text, column_type.languages, column_type.measure)
    notation = column_type.notation_for(form)
    if notation is None:
        return {"": text, "_text": text}
    beside: dict[str, Cell] = {"_text": text} if column_type.drops_words(form) else {}
    if column_type.is_date:
        day = read_date(plain, notation, column_type.languages)
        return beside | {"": day.date() if isinstance(day, datetime) and column_type.kind == "date" else day}
    if column_type.kind == "boolean":
        return {"": plain == "true"}
    if (amount := find_amount(plain)) is None:
        return beside | {"": plain}
    number = amount_reader(plain, amount, notation, int if column_type.kind == "integer" else float)(plain)
    if column_type.measure == "quantity" and form.unit != column_type.unit:
        number = converted(number, form.unit, column_type.unit)
    return beside | {"": number, "_currency": amount.currency, "_unit": column_type.unit}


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
