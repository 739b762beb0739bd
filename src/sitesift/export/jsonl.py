"""JSON Lines."""

from itertools import repeat
from typing import BinaryIO

import orjson

from sitesift.tables.table import Table


def write_jsonl(table: Table, stream: BinaryIO) -> None:
    """One object a row: `_table`, then a cell for each name."""
    keys = ("_table", *table.names)
    for batch in table.batches():
        rows = zip(repeat(table.name), *batch) if batch else ()
        if objects := list(map(dict, map(zip, repeat(keys), rows))):
            # One call for the batch is much faster. No text holds this seam, as its quotes are escaped.
            lines = orjson.dumps(objects).replace(b'},{"_table":', b'}\n{"_table":')
            stream.write(lines[1:-1] + b"\n")
