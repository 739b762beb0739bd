"""Where an export goes."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from sitesift.errors import OutputError
from sitesift.files import replacing

if TYPE_CHECKING:
    from sitesift.tables.table import Table

_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
_LONGEST_STEM_BYTES = 200
_CONTROLS = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\xc2[\x80-\x9f]")


class _Terminal(io.RawIOBase):
    """Standard output, where page text must not arrive as control codes."""

    def write(self, data: Any) -> int:
        sys.stdout.buffer.write(_CONTROLS.sub("\ufffd".encode(), data))
        return len(data)


@contextmanager
def output(path: Path | None) -> Iterator[BinaryIO]:
    """A stream to standard output, or to a file that is replaced only once it is complete."""
    if path is None:
        sys.stdout.flush()
        yield cast(BinaryIO, _Terminal()) if sys.stdout.isatty() else sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as stream:
            yield stream
    else:
        with replacing(path) as temporary, temporary.open("wb") as stream:
            yield stream


def file_name(table_name: str) -> str:
    """The stem of a table's file. Names come from pages, so none may lead out of the folder."""
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", table_name)
    stem = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").strip(". ") or "table"
    return f"{stem}_" if _RESERVED_ON_WINDOWS.fullmatch(stem) else stem


def check_width(table: "Table", most: int, format_name: str) -> None:
    if len(table.names) > most:
        raise OutputError(
            f"Table {table.name} has {len(table.names):,} columns, and {format_name} holds {most:,}. "
            "Choose some with --columns, or write CSV, JSONL or Parquet."
        )
