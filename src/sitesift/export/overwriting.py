"""Which files an export may replace: only sitesift's own output, unless it is forced.

That output is known by what it holds, so it is still known after a copy, a move or a checkout.
"""

import gzip
import os
import re
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from sitesift.errors import OutputError

_COLLECTION = "collection.sqlite"
_PART_OF_A_COLLECTION = re.compile(
    r"(collection|ledger)\.sqlite.*|\.lock|templates|tables|rows|changes|index"
)
# No page is read from such a file, so one in a folder of pages is not an input.
_NEVER_PAGES = {".csv", ".jsonl", ".ndjson", ".xlsx", ".parquet", ".sqlite", ".db", ".txt", ".md", ".json"}

# Every table has one of these columns, which say where a row came from.
SOURCE_COLUMN = "_(?:page|site)"
_BOM = "(?:\xef\xbb\xbf)?"
_HOW_OUR_FILES_BEGIN = {
    # Such columns come first or last. A column that someone added after them makes the file theirs.
    "table as CSV": rf"{_BOM}(?=(?:.*,)?{SOURCE_COLUMN}[,\r])(?:_.*|.*,_\w+)\r\n",
    "table as JSONL": r'\{"_table":"',
    "table as text": r".+: [\d,]+ rows?\n.*\n\xe2\x94\x80",
    "change list": rf"{_BOM}table,change,key,column,old,new,page\r\n",
    "template": r'\{\s*"sitesift_template":',
    "report": r'\{\s*"sitesift_report":',
    "pages as JSONL": r'\{"url":".*,(?:"found_by":"|"removed":true)',
    "pages as text": r"fetched +found by +relevance |kind +url and reason\n",
    "passages": r'\{"id":"[^"]*",(?:"url":".*,"headings":\[|.*"removed":true)',
    "Markdown": r'---\nurl: ".*\ntitle: ".*\nfetched_at: "',
    "WARC": r"WARC/1\.\d\r\nWARC-Type: warcinfo\r\n(?:.+\n)*?software: sitesift",
    "site map": r".+/  \([\d,]+ pages?\)\n|  0\.00  \S+  \(",
    "site map as CSV": rf"{_BOM}source,target,anchor,score,cost\r\n",
}
_HEAD_BYTES, _LONGEST_LINE = 1 << 16, 1 << 26

Headers = Sequence[Sequence[str]]  # of the tables that are to be written


def check_output(
    path: str | Path | None, inputs: Iterable[object] = (), *, force: bool = False, headers: Headers = ()
) -> None:
    """Refuse to write over an input, a collection's own file or, without `force`, someone else's file.

    Call it before the work starts. Of `inputs`, what is not the path of a file or a folder is ignored.
    """
    if path is None:
        return
    target = Path(path).resolve()
    for part in (target, *target.parents):
        if _PART_OF_A_COLLECTION.fullmatch(part.name.lower()) and (part.parent / _COLLECTION).is_file():
            raise OutputError(f"{path} is part of the collection {part.parent}. Choose another path.")
    if not target.is_file():
        return
    holders = [target] if target.suffix.lower() in _NEVER_PAGES else [target, *target.parents]
    for given in inputs:
        if not isinstance(given, str | os.PathLike) or not os.path.exists(given):  # noqa: PTH110 (never raises)
            continue
        is_collection = Path(given, _COLLECTION).is_file()  # whose pages are all in that one file
        if not is_collection and any(holder.samefile(given) for holder in holders):
            raise OutputError(f"{path} is an input of this run. Choose another path for the output.")
    if not force and not is_ours(target, headers):
        raise OutputError(
            f"{path} holds data that sitesift did not write. Choose another path, or replace it with --force."
        )


def is_ours(path: Path, headers: Headers = ()) -> bool:
    """Whether nothing would be lost with this file but sitesift's own output.

    A table whose `_page` is hidden is known by having just the columns of one of the `headers`.
    """
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            if head.startswith(b"PK"):
                return _is_our_workbook(path, headers)
            if head.startswith(b"PAR1"):
                return _is_our_parquet(path, headers)
            if head.startswith(b"\x1f\x8b"):
                with gzip.open(path) as packed:
                    head = packed.read(_HEAD_BYTES)
            else:
                head += file.readline(_LONGEST_LINE)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False
    first_line = head.partition(b"\r\n")[0].decode("utf-8", "replace")
    if any(first_line == "\ufeff" + ",".join(names) for names in headers):
        return True
    return not head or any(re.match(start, head.decode("latin-1")) for start in _HOW_OUR_FILES_BEGIN.values())


def _is_our_header(names: Sequence[str], headers: Headers) -> bool:
    return any(re.fullmatch(SOURCE_COLUMN, name) for name in names) or list(names) in map(list, headers)


def _is_our_workbook(path: Path, headers: Headers) -> bool:
    """XlsxWriter saved it last, and each sheet is one of our tables. Once edited and saved, it is not."""
    import zipfile

    try:
        with zipfile.ZipFile(path) as book:
            sheets = [name for name in book.namelist() if name.startswith("xl/worksheets/sheet")]
            rows = (book.open(name).read(1 << 22).partition(b"</row>")[0] for name in sheets)
            return b"<AppVersion>12.0000<" in book.read("docProps/app.xml") and all(
                _is_our_header(re.findall("<is><t>([^<]*)</t>", row.decode("utf-8", "replace")), headers)
                for row in rows
            )
    except (zipfile.BadZipFile, KeyError, zlib.error):
        return False


def _is_our_parquet(path: Path, headers: Headers) -> bool:
    try:
        from pyarrow.parquet import read_schema

        schema = read_schema(path)
    except (ImportError, ValueError, OSError):
        return False
    return not schema.metadata and _is_our_header(schema.names, headers)
