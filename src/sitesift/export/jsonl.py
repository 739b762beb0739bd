"""JSON Lines."""

from typing import BinaryIO

import orjson

from sitesift.tables.table import Table


def write_jsonl(table: Table, stream: BinaryIO) -> None:
    """One object a row: `_table`, then a cell for each name."""
    name, keys = table.name, ("_table", *table.names)
    dumps, newline = orjson.dumps, orjson.OPT_APPEND_NEWLINE
    for batch in table.batches():
        objects = (dict(zip(keys, (name, *row), strict=True)) for row in zip(*batch, strict=True))
        stream.write(b"".join([dumps(each, option=newline) for each in objects]))
