"""CSV that Excel opens correctly, and in which page text never becomes a formula."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from sitesift.cells.values import Cell
from sitesift.tables.table import Table, as_text
from sitesift.wording import has_controls, without_controls

# What OWASP lists as the start of a formula. A bare signed number, or a lone dash, is harmless.
_FORMULA = re.compile(r"(?![-+][\d.,]*%?\Z)\s*[=+\-@＝＋－＠]|[\t\r]")


def write_csv(table: Table, stream: BinaryIO) -> None:
    # Excel reads UTF-8 only after this mark. Programs at the end of a pipe are better off without it.
    if stream.seekable():
        stream.write(codecs.BOM_UTF8)
    stream.write(_lines([_inert(table.names)]))
    for batch in table.batches():
        stream.write(_lines(zip(*map(_inert, batch), strict=True)))


def _inert(cells: Sequence[Cell]) -> list[str]:
    texts = list(map(as_text, cells))
    if has_controls("".join(texts)):  # first, since one may stand before a formula
        texts = list(map(without_controls, texts))
    return [f"'{text}" if _FORMULA.match(text) else text for text in texts]


def _lines(rows: Iterable[Sequence[str]]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue().encode()
