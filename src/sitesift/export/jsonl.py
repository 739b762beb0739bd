"""JSON Lines. Worker processes import this module, so it stays light."""

from collections.abc import Iterable, Sequence

import orjson


def render(table: str, names: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """One object a row: `_table`, then a cell for each name."""
    keys = ("_table", *names)
    dumps, newline = orjson.dumps, orjson.OPT_APPEND_NEWLINE
    return b"".join([dumps(dict(zip(keys, (table, *row), strict=True)), option=newline) for row in rows])
