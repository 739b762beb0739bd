"""A filter as an agent writes it: `price < 50`, `metal != iron`, `title contains lamp`."""

import re

from sitesift.errors import InputError
from sitesift.extraction.edits import find
from sitesift.tables.query import Condition
from sitesift.tables.table import Table

_FILTER = re.compile(
    r"\s*(.+?)(?:\s*([<>!=]=|[<>=])|\s+(is not|is|does not contain|contains)(?!\S))\s*(.*?)\s*", re.DOTALL
)
_RELATIONS = {"=": "is", "==": "is", "!=": "is not"}


def condition_of(text: str, table: Table) -> Condition:
    if not (found := _FILTER.fullmatch(text)):
        raise InputError(f'{text!r} is no filter. Write one as "price < 50" or "title contains lamp".')
    name, relation, value = found[1], found[2] or found[3], found[4]
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        value = value[1:-1]
    return Condition(value, find(table.shown, name, "column").id, _RELATIONS.get(relation, relation))
