"""A few rows in memory, typed as a table would be."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sitesift.cells.deciding import CellColumn, decide_types
from sitesift.cells.measures import Measure
from sitesift.cells.types import TEXT, Evidence, observe, observe_measure, remembered_types
from sitesift.cells.values import Cell, read_cells
from sitesift.models import RawCell

__all__ = ["CellColumn", "typed_rows"]


def typed_rows(
    rows: Sequence[Mapping[str, RawCell]],
    columns: Sequence[CellColumn],
    notes: Mapping[str, Any],
    language: str | None,
) -> list[dict[str, Cell]]:
    """From cells by column id to values by name. `notes` are the template's, which hold its types."""
    known, spoken = remembered_types(notes), [language.lower()] if language else []
    cells = {column.id: [row.get(column.id) for row in rows] for column in columns}
    evidence = {column.id: observe(cells[column.id], spoken, loose=column.is_loose) for column in columns}

    def look(key: str, measure: Measure) -> Evidence:
        return observe_measure(cells[key], spoken, measure)

    typed: dict[str, Sequence[Cell]] = {}
    for column, verdict in zip(columns, decide_types(columns, evidence, known, look), strict=True):
        found = verdict.type
        if found == TEXT and not column.chosen and not evidence[column.id].many:
            found = replace(known.get(column.id, TEXT), loose=False)  # one page is too few to lose a type by
        typed[column.name], *beside = read_cells(cells[column.id], found)
        for ending, each in zip(found.companions, beside, strict=True):
            typed.setdefault(column.name + ending, each)
    return [dict(zip(typed, row, strict=True)) for row in zip(*typed.values(), strict=True)]
