"""A table as a data frame, and in a notebook."""

import importlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from html import escape
from types import ModuleType
from typing import Any, NamedTuple, Protocol

from sitesift.cells.types import Kind
from sitesift.cells.values import Cell
from sitesift.errors import MissingExtraError, import_extra
from sitesift.tables.columns import Field, as_text, unused_name

_NOTEBOOK_CHARACTERS = 120


class Batched(Protocol):
    """What this module needs of a table."""

    @property
    def fields(self) -> list[Field]: ...
    def batches(self) -> Iterator[list[Sequence[Cell]]]: ...


class StrictField(NamedTuple):
    """A column for formats in which all its cells have one type."""

    name: str
    kind: Kind
    many: bool = False


def strict_fields(table: Batched) -> list[StrictField]:
    """Values that a typed column cannot hold go in a `_text` column beside it."""
    taken = {field.name.casefold() for field in table.fields}
    fields = []
    for field in table.fields:
        fields.append(StrictField(field.name, field.kind, field.column.many))
        if field.has_strays and not field.column.type.worded:  # which has that column already
            fields.append(StrictField(unused_name(f"{field.name}_text", taken), "text"))
    return fields


def strict_batches(table: Batched) -> Iterator[list[Sequence[Cell]]]:
    """Batches of cells for `strict_fields`."""
    fields = table.fields
    for batch in table.batches():
        strict: list[Sequence[Cell]] = []
        for field, cells in zip(fields, batch, strict=True):
            if field.kind == "instant":
                cells = [cell.astimezone(UTC) if isinstance(cell, datetime) else cell for cell in cells]
            if field.has_strays:
                strict.append([None if isinstance(cell, str) else cell for cell in cells])
                if not field.column.type.worded:
                    strict.append([cell if isinstance(cell, str) else None for cell in cells])
            elif field.column.many:
                strict.append([[cell] if isinstance(cell, str) else cell for cell in cells])
            else:
                strict.append(cells)
        yield strict


def to_pandas(table: Batched) -> Any:
    pandas = _library("pandas")
    dtypes = {"integer": "Int64", "number": "float64", "price": "float64", "percent": "float64"}
    dtypes |= {"boolean": "boolean"}
    dtypes |= {"date": "datetime64[us]", "datetime": "datetime64[us]", "instant": "datetime64[us, UTC]"}
    return pandas.DataFrame(
        {
            field.name: pandas.Series(cells, dtype=object if field.many else dtypes.get(field.kind))
            for field, cells in _whole_columns(table)
        }
    )


def to_polars(table: Batched) -> Any:
    polars = _library("polars")
    dtypes = {"text": polars.String, "url": polars.String, "integer": polars.Int64, "date": polars.Date}
    dtypes |= {"boolean": polars.Boolean}
    dtypes |= {"datetime": polars.Datetime("us"), "instant": polars.Datetime("us", "UTC")}
    return polars.DataFrame(
        polars.Series(
            field.name,
            cells,
            polars.List(polars.String) if field.many else dtypes.get(field.kind, polars.Float64),
        )
        for field, cells in _whole_columns(table)
    )


def to_arrow(table: Batched) -> Any:
    """A `pyarrow.RecordBatchReader`, which holds one batch at a time."""
    arrow = import_extra("pyarrow", "parquet")
    types = {"text": arrow.string(), "url": arrow.string(), "integer": arrow.int64(), "date": arrow.date32()}
    types |= {"boolean": arrow.bool_()}
    types |= {"datetime": arrow.timestamp("us"), "instant": arrow.timestamp("us", "UTC")}
    schema = arrow.schema(
        (field.name, arrow.list_(arrow.string()) if field.many else types.get(field.kind, arrow.float64()))
        for field in strict_fields(table)
    )
    batches = (arrow.record_batch(cells, schema=schema) for cells in strict_batches(table))
    return arrow.RecordBatchReader.from_batches(schema, batches)


def to_html(name: str, fields: Sequence[Field], rows: Sequence[Sequence[Cell]], length: int) -> str:
    head = "".join(f"<th>{escape(field.name)}<br><small>{field.kind}</small></th>" for field in fields)
    body = "".join(f"<tr>{''.join(f'<td>{escape(_short(cell))}</td>' for cell in row)}</tr>" for row in rows)
    caption = f"{escape(name)}: {len(rows)} of {length:,} rows"
    # The classes stop notebooks from reading the text between two dollar signs as mathematics.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{caption}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    )


def _short(cell: Cell) -> str:
    text = as_text(cell)
    return text if len(text) <= _NOTEBOOK_CHARACTERS else f"{text[:_NOTEBOOK_CHARACTERS]}…"


def _whole_columns(table: Batched) -> list[tuple[StrictField, list[Cell]]]:
    columns: list[tuple[StrictField, list[Cell]]] = [(field, []) for field in strict_fields(table)]
    for batch in strict_batches(table):
        for (_, whole), cells in zip(columns, batch, strict=True):
            whole.extend(cells)
    return columns


def _library(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise MissingExtraError(f"to_{name}() needs {name}. Run: pip install {name}") from error
