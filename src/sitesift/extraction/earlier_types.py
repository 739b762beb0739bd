"""Up to format 2, `300 g` and `1 hr 5 mins` were text. A template saved then goes on giving them so."""

from collections.abc import Iterable, Mapping
from typing import Any

from sitesift.cells.types import form_of
from sitesift.extraction.schema import TableSpec


def keep_measures_as_text(tables: Iterable[TableSpec], notes: Mapping[str, Any]) -> None:
    """`--type NAME=auto` undoes this."""
    for column in (column for table in tables for column in table.columns):
        is_typed = column.type or column.id in notes.get("types", ())
        if not is_typed and any(form_of(example, ()).measure for example in column.examples):
            column.type = "text"
