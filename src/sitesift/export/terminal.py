"""Tables for reading in a terminal."""

import shutil
from collections.abc import Iterator, Sequence
from itertools import islice

from rich.cells import cell_len, set_cell_size

from sitesift.cells.values import Cell
from sitesift.tables.table import Field, Table
from sitesift.wording import counted

_GAP = "  "
_WIDTH_SAMPLE_ROWS = 200
# Text is shortened to no less than this before columns are left out.
_NARROWEST, _WIDEST = 18, 70


def preview(table: Table, rows: int = 3) -> str:
    """The first rows, fitted to the terminal's width."""
    return "\n".join(_lines(table, rows))


def titled_lines(table: Table) -> Iterator[str]:
    """Every row, under the table's name."""
    yield f"{_printable(table.name)}: {counted(len(table), 'row')}"
    yield from _lines(table)
    yield ""


def _lines(table: Table, rows: int | None = None) -> Iterator[str]:
    """A line for each row, and a last one that names any columns with no room."""
    fields = table.fields
    # Data comes before bookkeeping such as `_page`.
    places = sorted(range(len(fields)), key=lambda place: fields[place].name.startswith("_"))
    sample = table.head(min(rows or _WIDTH_SAMPLE_ROWS, _WIDTH_SAMPLE_ROWS))
    wanted = [
        max([cell_len(fields[place].name), *(cell_len(_text(fields[place], row[place])) for row in sample)])
        for place in places
    ]
    widths = _fitted(wanted, shutil.get_terminal_size((120, 24)).columns)
    shown = list(zip(places, widths, strict=False))

    def line(cells: Sequence[Cell]) -> str:
        return _GAP.join(_padded(fields[place], cells[place], width) for place, width in shown).rstrip()

    yield line(table.names)
    yield _GAP.join("─" * width for width in widths)
    yield from map(line, islice(table.rows(), rows))
    if left_out := [_printable(fields[place].name) for place in places[len(widths) :]]:
        yield f"No room for: {', '.join(left_out)}"


def _fitted(wanted: list[int], room: int) -> list[int]:
    """Widths for as many of the first columns as fit."""

    def capped(count: int, cap: int) -> list[int]:
        return [min(width, cap) for width in wanted[:count]]

    def fits(widths: list[int]) -> bool:
        return sum(widths) + len(_GAP) * (len(widths) - 1) <= room

    count = next((count for count in range(len(wanted), 0, -1) if fits(capped(count, _NARROWEST))), 1)
    return capped(count, next((cap for cap in range(_WIDEST, 0, -1) if fits(capped(count, cap))), 1))


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _text(field: Field, cell: Cell) -> str:
    return _printable(field.display(cell)[: _WIDEST * 4])


def _padded(field: Field, cell: Cell, width: int) -> str:
    text = _text(field, cell)
    spare = width - cell_len(text)
    if field.is_numeric:  # a number is never shortened
        return " " * spare + text
    return text + " " * spare if spare >= 0 else set_cell_size(text, width - 1) + "…"
