"""Knowing a column by its values: after a redesign, in a second table, or from the user's example."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from typing import NamedTuple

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
_FIGURES = re.compile(r"\d+(?:[.,]\d+)*")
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
    return _best_pairs(scored)


def pair_by_look(
    old: TableSpec, old_rows: Sequence[Cells], new: TableSpec, new_rows: Sequence[Cells], *, by_values: bool
) -> dict[str, str]:
    """As `pair_columns`, for tables with no item in common: by name, where the values are of one kind.

    With `by_values`, also the titles, and columns with the same stock of words or a pattern of their own.
    """
    before, after = (
        {c.id: look for c in spec.columns if (look := _look(c, rows))}
        for spec, rows in ((old, old_rows), (new, new_rows))
    )
    patterns = Counter(
        (side, looks[c.id].pattern)
        for side, (spec, looks) in enumerate(((old, before), (new, after)))
        for c in spec.shown
        if c.id in looks
    )
    scored = []
    for was, now in product(old.columns, new.columns):
        one, other = before.get(was.id), after.get(now.id)
        if one is None or other is None or one.kind != other.kind:
            continue
        shared = len(one.values & other.values) / min(len(one.values), len(other.values))
        is_own = bool(one.pattern) and one.pattern == other.pattern
        is_own &= patterns[0, one.pattern] == patterns[1, one.pattern] == 1
        are_titles = was is old.columns[0] and now is new.columns[0] and one.kind == "text"
        is_alike = is_own or are_titles or (one.kind == "text" and shared >= _AGREEING)
        is_named = was.name.casefold() == now.name.casefold()
        if is_named or (by_values and is_alike and not now.hidden):
            scored.append(((is_named, shared, is_own), was.id, now.id))
    return _best_pairs(scored)


class _Look(NamedTuple):
    kind: str
    values: set[str]
    pattern: str  # what most values are with their figures taken out, such as "LW-#" or "£#"


def _look(column: Column, rows: Sequence[Cells]) -> _Look | None:
    if not (texts := [as_text(row[column.id]) for row in rows if column.id in row]):
        return None
    kind = column.source if column.source in ("link", "image") else _kind(column, rows) or ""
    pattern, count = Counter(_FIGURES.sub("#", text) for text in texts).most_common(1)[0]
    is_telling = "#" in pattern and pattern != "#" and kind != "date" and count >= _FILLED_ALIKE * len(texts)
    return _Look(kind, set(map(gist, texts)), kind if kind == "image" else pattern * is_telling)


def _best_pairs(scored: Iterable[tuple[tuple[float, ...], str, str]]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for _, was_id, now_id in sorted(scored, key=lambda pair: pair[0], reverse=True):
        if was_id not in pairs and now_id not in pairs.values():
            pairs[was_id] = now_id
    return pairs


def is_price(column: Column) -> bool:
    return column.role == "price" or "price" in column.name.casefold()


def has_figures(spec: TableSpec, ids: Collection[str], rows: Sequence[Cells]) -> bool:
    """Whether one of these columns holds amounts or dates. Any two kinds of page have some text."""
    columns = (column for column in spec.columns if column.id in ids)
    return any(_kind(column, rows) not in (None, "text", "url") for column in columns)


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
