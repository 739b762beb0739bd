"""Hiding the columns that sitesift adds to a table, such as `_page`, `_key` and `_seen`.

No template's table has them, so what is hidden is noted apart: by the table's id, and by its name, since a
redesign changes the one and a rename the other.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from sitesift.extraction.edits import Edits, find
from sitesift.extraction.schema import Column
from sitesift.tables.table import Table

HIDDEN_EXTRAS = "hidden_extras"  # a setting of a collection, and a note of a template
EXTRAS = ("_site", "_lists", "_page", "_key", "_seen", "_relevance")
Hidden: TypeAlias = Mapping[str, Sequence[str]]


def is_extra(name: str) -> bool:
    return name.strip().startswith("_")


def without_extras(edits: Edits) -> Edits:
    hide, show, keep = (
        [n for n in names if not is_extra(n)] for names in (edits.hide, edits.show, edits.keep)
    )
    return replace(edits, hide=hide, show=show, keep=keep)


def hidden_after(edits: Edits, extras: Sequence[str], hidden: Sequence[str]) -> list[str]:
    """`extras` are those that the table has."""
    columns = [Column(name, name) for name in extras]
    hide, show, keep = (
        {find(columns, name, "column").name for name in names if is_extra(name)}
        for names in (edits.hide, edits.show, edits.keep)
    )
    now = (set(extras) - keep if edits.keep else set(hidden)) | hide
    return sorted(now - show)


def hiding_extras(table: Table, hidden: Hidden) -> Table:
    names = hidden.get(table.id, hidden.get(table.name))
    if names is None:
        return table
    return table.relabelled(
        (c.id, c.name, c.id in names if c.id in EXTRAS else c.hidden) for c in table.columns
    )


def hides_extras(source: object) -> bool:
    """Whether it is the path of a collection, or of a template, in which some are hidden."""
    if not isinstance(source, str | os.PathLike) or not os.path.exists(source):  # noqa: PTH110 (never raises)
        return False
    if (path := Path(source)).is_file():
        return path.suffix.lower() == ".json" and f'"{HIDDEN_EXTRAS}"'.encode() in path.read_bytes()
    from sitesift.store import Store, is_collection

    if not is_collection(path):
        return False
    with Store.open(path) as store:
        return any(store.setting(HIDDEN_EXTRAS, {}).values())
