"""Knowing a column by its values: after a redesign, in a second table, or from the user's example."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from sitesift.cells.numbers import find_amount
from sitesift.cells.types import form_of
from sitesift.extraction.schema import Column, TableSpec
from sitesift.models import RawCell
from sitesift.tables.keys import Cells
from sitesift.tables.table import as_text

# Values move on between two visits, so a column need only agree in this share of its rows.
_AGREEING = 0.5
# A column whose values have all changed is still known by being filled in the same rows.
_FILLED_ALIKE = 0.8
_PUNCTUATION = re.compile(r"[\W_]+")


def gist(cell: RawCell) -> str:
    """A value without its dress: "£12.50" and "12.50 GBP" are one, as are "In stock" and "IN STOCK"."""
    text = as_text(cell)
    if amount := find_amount(text):
        return amount.sign.strip("+") + text[amount.figures]
    return _PUNCTUATION.sub("", text).casefold() or text


def pair_rows(old: Iterable[Cells], new: Sequence[Cells]) -> list[tuple[Cells, Cells]]:
    """Each new row with the old row that shares most of its distinctive values."""
    holders = defaultdict(list)
    for place, row in enumerate(new):
        for value in set(map(gist, row.values())):
            holders[value].append(place)
    only = {value: places[0] for value, places in holders.items() if len(places) == 1}
    best: dict[int, tuple[int, Cells]] = {}
    for row in old:
        votes = Counter[int]()
        for value in only.keys() & set(map(gist, row.values())):
            votes[only[value]] += len(value)  # a long value is less likely to match by chance
        for place, count in votes.most_common(1):
            if place not in best or count > best[place][0]:
                best[place] = count, row
    return [(row, new[place]) for place, (_, row) in best.items()]


def pair_columns(old: TableSpec, new: TableSpec, rows: Sequence[tuple[Cells, Cells]]) -> dict[str, str]:
    """The id of each old column's successor: by values, else by id, else by the look of its values."""
    before = {column.id: _gists(column, (row for row, _ in rows)) for column in old.columns}
    after = {column.id: _gists(column, (row for _, row in rows)) for column in new.columns}
    scored = []
    for was, now in product(old.columns, new.columns):
        agreement = _overlap(before[was.id], after[now.id])
        if agreement >= _AGREEING:
            scored.append(((2, agreement, was.id == now.id), was.id, now.id))
        elif was.id == now.id and (not before[was.id] or _look_alike(was, now, rows)):
            scored.append(((1, agreement, True), was.id, now.id))
        elif not was.hidden and not now.hidden and _changed_alike(was, now, rows):
            scored.append(((0, agreement, was.name == now.name), was.id, now.id))
    pairs: dict[str, str] = {}
    for _, was_id, now_id in sorted(scored, key=lambda pair: pair[0], reverse=True):
        if was_id not in pairs and now_id not in pairs.values():
            pairs[was_id] = now_id
    return pairs


def _gists(column: Column, rows: Iterable[Cells]) -> set[tuple[int, str]]:
    return {(place, gist(cell)) for place, row in enumerate(rows) if (cell := row.get(column.id))}


def _overlap(one: set[tuple[int, str]], other: set[tuple[int, str]]) -> float:
    return len(one & other) / max(len(one), len(other), 1)


def _kind(column: Column, rows: Iterable[Cells]) -> str | None:
    return next((form_of(as_text(cell), ()).kind for row in rows if (cell := row.get(column.id))), None)


def _look_alike(was: Column, now: Column, rows: Sequence[tuple[Cells, Cells]]) -> bool:
    if _kind(was, (row for row, _ in rows)) != _kind(now, (row for _, row in rows)):
        return False
    filled = [(was.id in old, now.id in new) for old, new in rows]
    return sum(map(all, filled)) >= _FILLED_ALIKE * sum(map(any, filled))


def _changed_alike(was: Column, now: Column, rows: Sequence[tuple[Cells, Cells]]) -> bool:
    """Prices can all change at once. Anything else must have kept its name too."""
    kind = _kind(was, (row for row, _ in rows))
    return kind is not None and (kind == "price" or was.name == now.name) and _look_alike(was, now, rows)
