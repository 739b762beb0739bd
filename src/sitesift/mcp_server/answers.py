"""Answers of bounded size, which say how to get the rest."""

from collections.abc import Iterable, Sequence
from typing import Any

import orjson

from sitesift.cells.values import Cell
from sitesift.errors import InputError
from sitesift.tables.table import Table, as_text
from sitesift.wording import listed

# About 5,000 tokens, which is under the size at which clients warn or cut.
ANSWER_CHARACTERS = 20_000
# The rows or hits of an answer get this much, which leaves room for its notes.
_ITEMS_CHARACTERS = 14_000
_MOST_COLUMNS, _MOST_LISTED = 50, 10
_CELL_CHARACTERS, _NOTE_CHARACTERS = 1000, 300
_FEWEST_TO_SHARE, _LONGEST_SHARED = 3, 60
_CUT = " […cut]"


def as_json(value: object) -> str:
    return orjson.dumps(value).decode()


def text_from(text: str, offset: int) -> str:
    """It ends at a paragraph where it can."""
    end = offset + ANSWER_CHARACTERS - _NOTE_CHARACTERS
    if end >= len(text):
        return text[offset:] or f"[The page has only {len(text)} characters.]"
    if (paragraph := text.rfind("\n\n", (offset + end) // 2, end)) > 0:
        end = paragraph + 2
    return f"{text[offset:end]}\n[{len(text) - end} more characters. Call again with offset={end}.]"


def shortened(value: Any, characters: int = _NOTE_CHARACTERS) -> Any:
    """Plain values, with long texts and lists cut and marked."""
    if isinstance(value, str):
        return value if len(value) <= characters else value[:characters] + _CUT
    if isinstance(value, dict):
        return {key: shortened(each, characters) for key, each in value.items()}
    if isinstance(value, list | tuple):
        more = [f"… and {len(value) - _MOST_LISTED} more"] if len(value) > _MOST_LISTED else []
        return [shortened(each, characters) for each in value[:_MOST_LISTED]] + more
    return value


def items_from(name: str, items: Iterable[object], offset: int, total: int) -> dict[str, Any]:
    """As many as fit. `items` begin at `offset`."""
    kept: list[object] = []
    room = _ITEMS_CHARACTERS
    for item in items:
        if (room := room - len(as_json(item)) - 1) < 0 and kept:
            break
        kept.append(item)
    answer: dict[str, Any] = {"total": total, name: kept}
    if kept and (end := offset + len(kept)) < total:
        answer |= {"next_offset": end, "more": f"{total - end} more {name}. Call again with offset={end}."}
    return answer


def _same_in_all(rows: list[dict[str, Cell]], names: list[str]) -> dict[str, Cell]:
    """Such as a currency, which is then said once."""
    if len(rows) < _FEWEST_TO_SHARE:
        return {}
    short = [name for name in names[:_MOST_COLUMNS] if len(as_text(rows[0][name])) < _LONGEST_SHARED]
    same = {name: rows[0][name] for name in short if all(row[name] == rows[0][name] for row in rows)}
    return same if len(same) < len(names) else {}


def rows_of(
    table: Table, rows: Iterable[dict[str, Cell]], offset: int, limit: int, total: int, columns: Sequence[str]
) -> dict[str, Any]:
    """`rows` begin at `offset`. Each is a list in the order of `columns`. One alone gets all the room."""
    every = table.names
    if unknown := [name for name in columns if name not in every]:
        raise InputError(f"There is no column {unknown[0]!r}. Choose from: {listed(every, _MOST_COLUMNS)}.")
    rows = list(rows)
    own = [name for name in every if not name.startswith("_")]
    same = {} if columns else _same_in_all(rows, own)
    varying = list(columns) or [name for name in own if name not in same]
    shown = varying[:_MOST_COLUMNS]
    others = [name for name in (columns or every) if name not in shown and name not in same]
    answer: dict[str, Any] = {"table": table.name, "columns": shown} | (
        {"in_all_these_rows": same} if same else {}
    )

    def fitted(row: dict[str, Cell]) -> list[Cell]:
        cells = {name: row[name] for name in shown}
        room = _CELL_CHARACTERS if limit > 1 else _ITEMS_CHARACTERS
        while True:
            cut = {
                name: as_text(cell)[:room] + _CUT for name, cell in cells.items() if len(as_text(cell)) > room
            }
            if cut:
                answer["cut"] = "For more of a cut cell, give its row's offset, limit=1 and only its column."
            if len(as_json(cells | cut)) <= _ITEMS_CHARACTERS or room < _NOTE_CHARACTERS // 10:
                return list((cells | cut).values())
            room = room * 3 // 4

    answer.update(items_from("rows", map(fitted, rows), offset, total))
    return answer | ({"other_columns": shortened(", ".join(others), _CELL_CHARACTERS)} if others else {})
