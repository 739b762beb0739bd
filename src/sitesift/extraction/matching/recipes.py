"""How a table's rows and cells are made from the fields that a reading found."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from sitesift.extraction.matching.reader import ORIGINS, Found
from sitesift.models import RawCell


@dataclass(slots=True)
class Recipe:
    """One column."""

    fields: list[
        str
    ]  # the first that is filled gives the cell: variants of a layout keep it in different places
    within: list[str] = field(default_factory=list)  # the lists, one inside another, whose records hold them
    pick: Literal["all", "aligned", "one", "first", "category"] = "all"  # among those records
    needs: list[str] = field(
        default_factory=list
    )  # blank unless one of these is filled too, with another value
    unless: list[str] = field(default_factory=list)  # for "category": fields whose text the crumb must not be

    @property
    def reads(self) -> list[str]:
        return [*self.fields, *self.needs, *self.unless]

    @property
    def is_plain(self) -> bool:
        return len(self.fields) == 1 and not (self.within or self.needs)

    def cell(self, row: Found) -> RawCell:
        if self.needs and next((row[name] for name in self.needs if name in row), None) in (
            None,
            self._first(row),
        ):
            return None
        if not self.within:
            return self._first(row)
        if self.within[0] not in row:
            return None
        values = [self._first(record) for record in nested(row, self.within)]
        flat = [text for value in values if value for text in ([value] if isinstance(value, str) else value)]
        if self.pick == "category":
            titles = [row.get(name) for name in self.unless]
            return next((text for text in flat[:0:-1] if not _names(text, titles)), None)
        if not flat or self.pick == "all":
            return flat or None
        if self.pick == "aligned":
            return [", ".join(value) if isinstance(value, list) else value or "" for value in values]
        return flat[0] if self.pick == "first" or len(set(flat)) == 1 else flat

    def _first(self, row: Found) -> RawCell:
        for name in self.fields:
            if name in row:
                value: RawCell = row[name]
                return value
        return None

    def origins(self, row: Found) -> Iterator[Any]:
        for record in nested(row, self.within):
            name = next((name for name in self.fields if name in record), "")
            if origin := record.get(ORIGINS, {}).get(name):
                yield record[name], *origin


def _names(crumb: str, titles: list[Any]) -> bool:
    start = crumb.rstrip(".… ")
    return any(
        isinstance(title, str) and (title == crumb or (start != crumb and title.startswith(start)))
        for title in titles
    )


def nested(row: Found, path: list[str]) -> list[Found]:
    rows = [row]
    for list_id in path:
        rows = [record for each in rows for record in each.get(list_id, ())]
    return rows


def table_rows(page: Found, paths: list[list[str]]) -> list[Found]:
    """The records of these lists. One inside another record takes that record's fields too."""
    rows: list[Found] = []
    for path in paths:
        level = nested(page, path[:1])
        for list_id in path[1:]:
            level = [_inherit(outer, inner) for outer in level for inner in outer.get(list_id, ())]
        rows += level
    return rows


def _inherit(outer: Found, inner: Found) -> Found:
    row = outer | inner
    if ORIGINS in outer:
        row[ORIGINS] = outer[ORIGINS] | inner.get(ORIGINS, {})
    return row
