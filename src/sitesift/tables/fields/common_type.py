"""One type for a field that several sites fill, each in its own notation.

Each site's cells are read by that site's type. Those that could be read in two ways are spelled again so that
they cannot, and the field's type has no notation. So only what a site leaves unsettled stays text.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from sitesift.cells.deciding import has_code_name
from sitesift.cells.measures import find, measure_of_role
from sitesift.cells.numbers import find_amount
from sitesift.cells.types import TEXT, ColumnType, form_of, measured
from sitesift.cells.values import read_value
from sitesift.tables.builder import build_table
from sitesift.tables.table import Table, TableColumn, as_text

# A site with this many typed values shows what the field holds, whatever most sites give.
_TELLING_VALUES = 8


def with_role(table: Table, column: TableColumn, role: str) -> TableColumn:
    """A site's column, typed again if it was not known to have the field's role and did not read whole."""
    is_whole = column.type.name != "text" and not column.strays
    if is_whole or column.role == role or measure_of_role(role) not in ("price", "date"):
        return column  # only prices and dates have a notation to settle
    rows = ({column.id: cell} for batch in table.source() for cell in batch[column.id])
    again = replace(column, name=role, role=role)
    return build_table("", "", [again], rows, column.languages.split(), {column.id: column.type}).columns[0]


def common_type(name: str, role: str, columns: Sequence[TableColumn]) -> ColumnType:
    """`columns` are the sites' own."""
    if chosen := next((column for column in columns if column.chosen), None):
        return _without_notation(chosen.type)
    filled = [column for column in columns if column.filled]
    if all(column.many for column in filled):
        return TEXT
    types = {_without_notation(column.type) for column in filled}
    measure = measure_of_role(role)
    is_whole = len(types) == 1 and not any(column.strays or column.type == TEXT for column in filled)
    if measure and (measure == "availability" or not is_whole):
        return ColumnType("number", measure=measure)
    typed = [column for column in filled if column.type.name != "text"]
    is_told = any(column.filled - column.strays >= _TELLING_VALUES for column in typed)
    if not typed or has_code_name(name) or (len(typed) * 2 < len(filled) and not is_told):
        return TEXT
    return _widest(typed, is_everywhere=len(typed) == len(filled))


def _widest(columns: Sequence[TableColumn], is_everywhere: bool) -> ColumnType:
    """The type of most values; or one that reads those and more, as a price does a bare number."""
    counts = Counter[ColumnType]()
    for column in columns:
        counts[_without_notation(column.type)] += column.filled - column.strays
    ranked = [each for each, _ in counts.most_common()]
    best = ranked[0]
    if best.kind == "url":
        return best if is_everywhere and len(ranked) == 1 else TEXT
    if len(ranked) == 1:
        return best
    if best.is_date:
        return ColumnType("date", measure="date")
    if best == ColumnType("number"):
        wider = (
            each for each in ranked if each.kind == "price" or each.measure in ("count", "rating", "duration")
        )
        best = next(wider, best)
    return ColumnType("price", measure="price") if best.kind == "price" else best


def _without_notation(its_type: ColumnType) -> ColumnType:
    return ColumnType(its_type.family, loose=its_type.loose, measure=its_type.measure, unit=its_type.unit)


def as_one_value(texts: list[str], field_type: ColumnType) -> str:
    """One site's list must not untype the field. If its items give one value, that stands for it."""
    if field_type.measure:
        values = {found.plain: text for text in texts[::-1] if (found := find(field_type.measure, text))}
        if len(values) == 1:
            return values.popitem()[1]
    return as_text(texts)


def in_one_notation(text: str, its_type: ColumnType) -> str:
    """A date as ISO writes it, and a number that reads in two ways with a decimal point and no groups."""
    if its_type.is_date:
        return day.isoformat() if isinstance(day := read_value(text, its_type), date) else text
    if not its_type.notation or ("." not in text and "," not in text):
        return text
    if its_type.measure:
        plain, form = measured(text, (), its_type.measure)
    else:
        plain, form = text, form_of(text, (), its_type.loose)
    if not form.ambiguous or not (amount := find_amount(plain, loose=True)):
        return text
    written = plain[amount.figures]
    whole, last_three = written[:-4], written[-3:]
    # A fourth decimal keeps 1.299 from reading as thousands.
    return text.replace(
        written, f"{whole}.{last_three}0" if its_type.notation in written else whole + last_three, 1
    )
