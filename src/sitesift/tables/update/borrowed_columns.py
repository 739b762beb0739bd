"""Columns of an item's page that hold other rows: its reviews as one cell, or "recently viewed" cards."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeAlias

from sitesift.extraction.markup.outline import spread
from sitesift.tables.matching import is_price
from sitesift.tables.table import as_text
from sitesift.tables.update.items import TableItems
from sitesift.tables.update.sheets import Row, Sheet

_ROWS_TRIED, _FEWEST_FILLED = 60, 3
_TITLES_TRIED = 500
_MOST = 0.7
_SHORTEST_PROSE = 30
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")

_Test: TypeAlias = Callable[[Row, str], bool]  # of a row's text


def hide_borrowed_columns(sheet: Sheet, children: Sequence[Sheet]) -> None:
    """In its template too. They change with every visit or comment, and say nothing of the item."""
    source = sheet.details or sheet.source
    if not sheet.has_own_pages or source.spec.per != "page":
        return
    taught = {hint.name for kind in source.table.designs for hint in kind.template.hints}
    sample = [(row, sheet.cells(row)) for row in spread(sheet.rows, _ROWS_TRIED)]
    tests = _has_card(sheet), _has_child(children)
    borrowed = _of_strays(sheet, source) - {source.spec.title}
    titles = {_slug(sheet.title(cells)) for cells in map(sheet.cells, spread(sheet.rows, _TITLES_TRIED))}
    # A card's title over its price looks like a label. Cards cut long titles short.
    starts = {
        "_".join(words[:end]) for title in titles for words in [title.split("_")] for end in range(3, 9)
    }
    borrowed |= {
        c.id for c in source.spec.shown if "_" in c.name and c.name.removesuffix("_detail") in starts
    }
    for column in source.spec.shown:
        if column.source != "text" or column.id == source.spec.title:
            continue
        texts = [(row, as_text(cells[column.id])) for row, cells in sample if cells.get(column.id)]
        long = [(row, text) for row, text in texts if len(text) >= _SHORTEST_PROSE]
        if len(long) >= _FEWEST_FILLED and any(
            sum(holds(row, text) for row, text in long) >= _MOST * len(texts) for holds in tests
        ):
            borrowed.add(column.id)
    for spec in (source.spec, sheet.spec, *([sheet.variants.spec] if sheet.variants else [])):
        for column in spec.columns:
            column.hidden |= column.id in borrowed and column.name not in taught
    if borrowed:
        source.table.write_back()


def _of_strays(sheet: Sheet, source: TableItems) -> set[str]:
    """The ids of the columns that only pages which are no items fill."""
    unfilled = {column.id for column in source.spec.shown} if sheet.strays else set()
    for row in (*sheet.rows, *(sheet.variants.rows if sheet.variants else ())):
        if unfilled and (item := row.detail or (None if row.listed else row.item)):
            unfilled -= source.cells(item).keys()
    return unfilled


def _slug(title: str) -> str:
    return "_".join(re.findall(r"\w+", title.casefold()))


def _has_card(sheet: Sheet) -> _Test:
    """Whether a text has the title and the price of another item."""
    price = next((column.id for column in sheet.spec.columns if is_price(column)), "")

    @cache
    def items_by_price() -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for row in sheet.rows:
            cells = sheet.cells(row)
            for figure in _FIGURE.findall(as_text(cells.get(price)))[:1]:
                found[figure].append((row.key, sheet.title(cells)))
        return found

    def holds(row: Row, text: str) -> bool:
        priced = (item for figure in _FIGURE.findall(text) for item in items_by_price().get(figure, ()))
        return bool(price) and any(key != row.key and title and title in text for key, title in priced)

    return holds


def _has_child(children: Sequence[Sheet]) -> _Test:
    """Whether a text has the words of one of the item's reviews, and more."""
    own = defaultdict(list)
    for child in (child for child in children if not child.has_own_pages):
        for row in child.rows:
            own[child.parent_keys.get(row.item.version.url)].append((child, row))

    def holds(row: Row, text: str) -> bool:
        texts = (as_text(cell) for child, each in own[row.key] for cell in child.cells(each).values())
        # The opening post is a topic's own text as well, so a cell that is just one child's stays.
        return any(len(words) >= _SHORTEST_PROSE and words in text and words != text for words in texts)

    return holds
