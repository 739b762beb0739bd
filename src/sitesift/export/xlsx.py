"""A workbook with a sheet for each table."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from itertools import islice
from typing import Any, BinaryIO

import xlsxwriter

from sitesift.export.files import check_width
from sitesift.tables.table import Row, Table, as_text, unused_name

# Excel's own limits.
SHEET_ROWS = 1_048_575  # under the header
_SHEET_COLUMNS = 16_384
_CELL_UNITS = 32_767  # of UTF-16
_SHEET_NAME = 31
_FIRST_DAY = date(1900, 3, 1).toordinal()

_CUT_MARK = " […cut]"
_NUMBER_FORMATS = {
    "price": "#,##0.00###",
    "percent": 'General"%"',
    "integer": "0",
    "date": "yyyy-mm-dd",
    "datetime": "yyyy-mm-dd hh:mm:ss",
    "instant": 'yyyy-mm-dd hh:mm:ss "UTC"',
}
_WIDTH_SAMPLE_ROWS = 100
_WIDEST = 60


def write_xlsx(tables: Sequence[Table], stream: BinaryIO) -> list[str]:
    """Returns a note for each thing that did not fit."""
    for table in tables:
        check_width(table, _SHEET_COLUMNS, "a sheet")
    notes = []
    taken = {"history"}  # Excel keeps that sheet name for itself
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        for table in tables:
            rows, cut = table.rows(), Counter[str]()
            starts = range(0, max(len(table), 1), SHEET_ROWS)
            for _ in starts:
                sheet = book.add_worksheet(unused_name(_sheet_name(table.name), taken))
                _fill(book, sheet, table, islice(rows, SHEET_ROWS), cut)
            if len(starts) > 1:
                notes.append(
                    f"{table.name}: too many rows for one sheet, so they run over {len(starts)} sheets."
                )
            notes += [
                f"{table.name}: {count:,} of the cells in {name} were cut to Excel's {_CELL_UNITS:,} "
                "characters. The other formats hold them whole."
                for name, count in cut.items()
            ]
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
    return notes


def _sheet_name(name: str) -> str:
    room = _SHEET_NAME - len("_99")
    return re.sub(r"[\[\]:*?/\\\x00-\x1f]", "_", name)[:room].strip("'") or "table"


def _fill(book: Any, sheet: Any, table: Table, rows: Iterator[Row], cut: Counter[str]) -> None:
    fields = table.fields
    styles = [book.add_format({"num_format": _NUMBER_FORMATS.get(field.kind, "General")}) for field in fields]
    heading = book.add_format({"bold": True, "bottom": 1})
    sample = table.head(_WIDTH_SAMPLE_ROWS)
    for place, field in enumerate(fields):
        widest = max([len(field.name), *(len(as_text(row[place])) for row in sample)])
        sheet.set_column(place, place, min(widest + 5, _WIDEST))
        _write_text(sheet, 0, place, field.name, heading)
    line = 0
    for line, row in enumerate(rows, 1):
        for place, cell in enumerate(row):
            if cell is None:
                continue
            if isinstance(cell, bool):
                sheet.write_boolean(line, place, cell)
            elif isinstance(cell, int | float):
                sheet.write_number(line, place, cell, styles[place])
            elif isinstance(cell, date) and cell.toordinal() >= _FIRST_DAY:
                if isinstance(cell, datetime) and cell.tzinfo:
                    cell = cell.astimezone(UTC).replace(tzinfo=None)
                sheet.write_datetime(line, place, cell, styles[place])
            else:
                text = as_text(cell)
                if len(text) * 2 > _CELL_UNITS and len(text.encode("utf-16-le")) > _CELL_UNITS * 2:
                    kept = text.encode("utf-16-le")[: (_CELL_UNITS - len(_CUT_MARK)) * 2]
                    text = kept.decode("utf-16-le", errors="ignore") + _CUT_MARK
                    cut[fields[place].name] += 1
                _write_text(sheet, line, place, text)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, line, max(len(fields) - 1, 0))


def _write_text(sheet: Any, line: int, place: int, text: str, style: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup and writes it unescaped. In pieces, it is text.
        sheet.write_rich_string(line, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(line, place, text, style)
