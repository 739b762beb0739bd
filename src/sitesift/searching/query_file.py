"""A batch of queries: on each line an id, a tab and the query."""

import re
from pathlib import Path

from sitesift.errors import InputError

_HEADER = re.compile(r"(?:q|query|topic)?[ _-]?(?:id|no|num|number)", re.IGNORECASE)
# How a spreadsheet saves a cell that has quotation marks in it. Some quote every cell, the id too.
_QUOTED_CELL = re.compile(r'"(?:[^"]*"")+[^"]*"')


def read_queries(path: Path) -> dict[str, str]:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8, with tabs between columns.") from None
    queries: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            continue
        name, tab, text = (cell.strip(" ") for cell in line.partition("\t"))
        text = text.partition("\t")[0].strip()
        if _QUOTED_CELL.fullmatch(text) or (name.startswith('"') and text.startswith('"')):
            text = text[1:-1].replace('""', '"')
        name = name.strip('"')
        if not tab or len(name.split()) != 1:
            raise InputError(f"{path}, line {number}: give an id without spaces, a tab, then the query.")
        if name in queries:
            raise InputError(f"{path}, line {number}: the id {name} is used twice. Give each query its own.")
        if queries or not _HEADER.fullmatch(name):
            queries[name] = text
    if not queries:
        raise InputError(f"{path} has no queries. Give each a line: an id, a tab, then the query.")
    return queries
