"""Holding the table of fields to its schema. A value that does not fit is blank, and counted."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import lru_cache
from typing import Any

from sitesift.cells.types import TEXT, ColumnType
from sitesift.cells.values import Cell, read_cells, read_value
from sitesift.extraction.choosing.candidates import letters_of
from sitesift.extraction.meaning.field import Field
from sitesift.models import RawCell
from sitesift.tables.builder import TableBuilder, pack
from sitesift.tables.fields.gathering import SITE
from sitesift.tables.fields.schema import Schema
from sitesift.tables.table import Table, TableColumn, as_text, unused_name
from sitesift.wording import counted

_REMEMBERED = 10_000  # values whose verdict is kept
_BESIDE = ("_currency", "_unit")  # what a bare number would lose
_DATE_FORMATS = {"date": "date", "date-time": "datetime"}
_ADDRESS_FORMATS = ("uri", "iri", "url")
_AVAILABILITY = ColumnType("text", measure="availability")
_ONE_NUMBER = ColumnType("number", loose=True)


@dataclass(slots=True)
class Misfits:
    """By site and field."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    firsts: dict[tuple[str, str], str] = field(default_factory=dict)

    def notes(self) -> list[str]:
        return [
            f"{site}: {count:,} of the values of {name} did not fit the schema, and "
            f"{'is' if count == 1 else 'are'} blank, such as {self.firsts[site, name][:60]!r}."
            for (site, name), count in self.counts.items()
        ]


def types_wanted(schema: Schema) -> dict[str, str]:
    """By field, the type to read each site's column by, as `--type` names it."""
    wanted = {"integer": "number", "number": "number", "boolean": "boolean"}
    return {
        each.name: _DATE_FORMATS.get(each.format) or wanted.get(each.type, "text")
        for each in schema.fields
        if each.type
    }


def fitted(table: Table, schema: Schema) -> tuple[Table, Misfits]:
    """The table's columns start with the schema's fields."""
    fitters = {each.name: _Fitter(each, schema) for each in schema.fields}
    taken = {column.name.casefold() for column in table.columns}
    beside = {
        (column.id, ending): unused_name(column.name + ending, taken)
        for column in table.columns
        if column.id in fitters and fitters[column.id].field.type
        for ending in column.type.companions
        if ending in _BESIDE
    }
    ids = [
        key
        for c in table.columns
        for key in (c.id, *(name for (own, _), name in beside.items() if own == c.id))
    ]
    builder, misfits = TableBuilder(table.id, table.name, [TableColumn(key, key) for key in ids]), Misfits()
    zones: dict[str, bool] = {}
    for batch in table.source():
        rows = [dict(zip(batch, cells, strict=True)) for cells in zip(*batch.values(), strict=True)]
        for column in (column for column in table.columns if column.id in fitters):
            name, fitter = column.id, fitters[column.id]
            values, *companions = read_cells(batch[name], column.type)
            for number, row in enumerate(rows):
                if not (shown := row[name]):
                    continue
                row[name] = fitter.fit(values[number], shown)
                if row[name] is None:
                    misfits.counts[str(row[SITE]), name] += 1
                    misfits.firsts.setdefault((str(row[SITE]), name), as_text(shown))
                    continue
                zones[name] = zones.get(name, False) or bool(getattr(values[number], "tzinfo", None))
                for ending, cells in zip(column.type.companions, companions, strict=True):
                    if (name, ending) in beside:
                        row[beside[name, ending]] = as_text(cells[number]) or None
        builder.add(pack(ids, rows, ["en"]))
    types = {c.id: c.type for c in table.columns} | dict.fromkeys(beside.values(), TEXT)
    types |= {f.name: _type_of(f, zones.get(f.name, False)) for f in schema.fields if f.type}
    made = builder.table_typed_as(types)
    # A field keeps its type even where no value is left.
    return replace(
        made, columns=tuple(c if c.filled else replace(c, type=types[c.id]) for c in made.columns)
    ), misfits


def _type_of(its: Field, has_zone: bool) -> ColumnType:
    if its.type in ("integer", "number"):
        return ColumnType("integer" if its.type == "integer" else "number", ".", loose=True)
    if its.type == "boolean":
        return ColumnType("boolean", measure="boolean")
    if its.format in _DATE_FORMATS:
        return ColumnType("date" if its.format == "date" else "instant" if has_zone else "datetime")
    return ColumnType("url") if its.format in _ADDRESS_FORMATS else TEXT


class _Fitter:
    """One field."""

    def __init__(self, its: Field, schema: Schema) -> None:
        from jsonschema import FormatChecker, validators
        from referencing import Registry

        self.field = its
        # Dates are read and checked here, and a page seldom gives a time's zone.
        checker = FormatChecker(FormatChecker.checkers.keys() - {"date-time"})
        whole = validators.validator_for(schema.document)(
            schema.document, registry=Registry(), format_checker=checker
        )
        validator = whole.evolve(schema=schema.document["properties"][its.name])
        self._is_valid: Callable[[Any], bool] = lru_cache(_REMEMBERED, typed=True)(
            lambda value: validator.is_valid(list(value) if isinstance(value, tuple) else value)
        )
        self._words = {letters_of(word): word for word in its.enum}

    def fit(self, value: Cell, shown: str | list[str]) -> RawCell:
        """The cell as its field's type reads it, or None."""
        for each in self._readings(value, shown):
            if self._is_valid(tuple(each) if isinstance(each, list) else each):
                if not self.field.type:
                    return shown
                return list(map(_written, each)) if isinstance(each, list) else _written(each)
        return None

    def _readings(self, value: Cell, shown: str | list[str]) -> Iterator[Any]:
        """As JSON would have it."""
        type_, format_ = self.field.type, self.field.format
        if type_ == "array":
            items = [shown] if isinstance(shown, str) else shown
            yield [self._words.get(letters_of(item), item) for item in items]
            yield [read_value(item, _ONE_NUMBER) for item in items]
        elif type_ in ("integer", "number"):
            if isinstance(value, int | float) and not isinstance(value, bool):
                yield int(value) if value == int(value) else value
        elif type_ == "boolean":
            yield from _truth(value)
        elif format_ in _DATE_FORMATS:
            if isinstance(value, date):
                moment = (
                    value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
                )
                yield (moment.date() if format_ == "date" else moment).isoformat()
        elif type_:
            yield from self._texts(shown if isinstance(shown, str) else " ".join(shown))
        else:
            yield value.isoformat() if isinstance(value, date) else value

    def _texts(self, text: str) -> Iterator[str]:
        if self.field.format in _ADDRESS_FORMATS and "://" not in text:
            return
        yield self._words.get(letters_of(text), text)
        if self._words:  # "Only 2 left" is InStock, or in_stock
            yield self._words.get(letters_of(as_text(read_value(text, _AVAILABILITY))), text)


def _truth(value: Cell) -> Sequence[bool]:
    if isinstance(value, bool):
        return [value]
    state = read_value(value, _AVAILABILITY) if isinstance(value, str) else None
    return [state == "InStock"] if state in ("InStock", "OutOfStock") else []


def _written(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.10f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)


def instances_of(table: Table, schema: Schema) -> tuple[list[Any], list[dict[str, Cell]]]:
    """One for each row; and the rows that give none, as a required value is missing."""
    import pydantic

    assert schema.model
    adapter: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(schema.model)
    needed = schema.document.get("required", ())
    instances, rejected = [], []
    for row in table:
        given = {name: row[name] for name in schema.names if row[name] is not None or name in needed}
        try:
            instances.append(adapter.validate_python(given))
            continue
        except pydantic.ValidationError as error:  # the class may have validators of its own
            unfit = {each["loc"][0] for each in error.errors() if each["loc"]}
        try:
            rest = {n: None if n in unfit else v for n, v in given.items() if n not in unfit or n in needed}
            instances.append(adapter.validate_python(rest))
        except pydantic.ValidationError:
            rejected.append(row)
    return instances, rejected


def rejection_note(rejected: Sequence[object], schema: Schema) -> list[str]:
    if not (rejected and schema.model):
        return []
    return [
        f"{counted(len(rejected), 'row')} lacked what {schema.model.__name__} requires, and gave no instance."
    ]
