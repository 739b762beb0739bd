"""Columns of an item's page that hold other rows: its reviews as one cell, or "recently viewed" cards."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple, TypeAlias

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.page_faults import PageFault, attempt
from sitesift.extraction.schema import Location
from sitesift.tables.keys import Cells
from sitesift.tables.table import as_text
from sitesift.tables.update.controls import control_columns
from sitesift.tables.update.items import Item, TableItems
from sitesift.tables.update.sheets import Row, Sheet

_ROWS_TRIED, _FEWEST_FILLED = 60, 3
_PAGES_A_COLUMN, _MOST_PAGES = 2, 16  # in which its cells are looked for
_TITLES_TRIED = 500
_MOST = 0.7
_SHORTEST_PROSE = 30
_AMPLE = 20  # rows
_PLACE_IN_LIST = re.compile(r"\d+ (?:\w{1,3}|/) (\d+)")  # "98 of 120"
_TITLE_START = 12  # characters: a card cuts a long title short

_Sample: TypeAlias = Sequence[tuple[Row, Cells]]  # with the cells of each one's own page


class _Card(NamedTuple):
    steps: list[str]  # of its CSS path
    words: set[str]


def hide_borrowed_columns(sheet: Sheet, children: Sequence[Sheet]) -> None:
    """In its template too. They change with every visit or comment, and say nothing of the item."""
    source = sheet.details or sheet.source
    if not sheet.has_own_pages or source.spec.per != "page":
        return
    rows = [row for row in spread(sheet.rows, _ROWS_TRIED) if row.detail or not sheet.join]
    sample = [(row, source.cells(row.item)) for row in rows]
    borrowed = (
        _of_strays(sheet, source) | _in_cards(source, sample) | _with_children(source, sample, children)
    )
    borrowed |= _named_after_items(sheet, source) | control_columns(source, [row.item for row in rows])
    borrowed |= _of_the_frame(source, sample)
    taught = {hint.name for kind in source.table.designs for hint in kind.template.hints}
    borrowed -= {source.spec.title, *(column.id for column in source.spec.columns if column.name in taught)}
    for spec in (source.spec, sheet.spec, *([sheet.variants.spec] if sheet.variants else [])):
        for column in spec.columns:
            column.hidden |= column.id in borrowed
    if borrowed:
        source.table.write_back()


def _of_strays(sheet: Sheet, source: TableItems) -> set[str]:
    """The ids of the columns that only pages which are no items fill."""
    unfilled = {column.id for column in source.spec.shown} if sheet.strays else set()
    for row in (*sheet.rows, *(sheet.variants.rows if sheet.variants else ())):
        if unfilled and (item := row.detail or (None if row.listed else row.item)):
            unfilled -= source.cells(item).keys()
    return unfilled


def _of_the_frame(source: TableItems, sample: _Sample) -> set[str]:
    """The ids of the columns that give an item's place in its list, or vary only on pages that are none."""
    has_others = len(source.pages) > len(source.items)
    found = set()
    for column in source.spec.shown if len(sample) >= _AMPLE else ():
        texts = [as_text(cells[column.id]) for _, cells in sample if column.id in cells]
        is_place = _are_places(texts or column.examples, len(source.items))
        is_fixed = has_others and len(texts) == len(sample) and len(set(texts)) == 1
        if is_place or (is_fixed and not column.role and "::label(" not in column.selector):
            found.add(column.id)
    return found


def _are_places(texts: Sequence[str], items: int) -> bool:
    """Such as "7 of 120". A few are enough where their total is the number of items."""
    places = [place for place in map(_PLACE_IN_LIST.fullmatch, set(texts)) if place]
    totals = {place[1] for place in places}
    return len(places) == len(texts) and len(totals) == 1 and (len(texts) >= _AMPLE or str(items) in totals)


def _named_after_items(sheet: Sheet, source: TableItems) -> set[str]:
    """A card's title over its price looks like a label. A card may cut the title short, to three words."""
    titles = (sheet.title(sheet.cells(row)).casefold() for row in spread(sheet.rows, _TITLES_TRIED))
    words = [re.findall(r"\w+", title) for title in titles]
    names = {"_".join(each[:end]) for each in words for end in range(3, len(each) + 1)}
    return {column.id for column in source.spec.shown if column.name.removesuffix("_detail") in names}


def _in_cards(source: TableItems, sample: _Sample) -> set[str]:
    """The ids of the columns whose cells lie in other items' cards."""
    if all(spec.per == "page" for kind in source.table.designs for spec in kind.template.tables):
        return set()
    filling = [[row.item for row, cells in sample if column.id in cells] for column in source.spec.shown]
    pages = dict.fromkeys(item for items in sorted(filling, key=len) for item in items[:_PAGES_A_COLUMN])
    inside, outside = Counter[str](), Counter[str]()
    for item in list(pages)[:_MOST_PAGES]:
        design, found = source.design(item.version), attempt(source.locate, item)
        if design is None or isinstance(found, PageFault):
            continue
        own = {
            design.ids[at.column]: at.selectors[0]
            for at in found
            if at.table == design.spec.id and at.selectors
        }
        cards = _cards(source, item, [at for at in found if at.table != design.spec.id])
        paths, cells = _paths_of(cards, own.get(source.spec.title)), source.cells(item)
        for column, path in own.items():
            is_in = f"{path} > ".startswith(paths) or _is_made_of(as_text(cells.get(column)), path, cards)
            (inside if is_in else outside)[column] += 1
    return {column for column, count in inside.items() if count > outside[column]}


def _cards(source: TableItems, item: Item, found: Sequence[Location]) -> list[_Card]:
    """The page's cards of other items."""
    records = defaultdict(list)
    for at in found:
        records[at.table, at.row].append(at)
    cards = []
    for cells in records.values():
        others = (source.at(at.value) for at in cells if isinstance(at.value, str) and "://" in at.value)
        other = next((each for each in others if each and each is not item), None)
        levels = zip(*(at.selectors[0].split(" > ") for at in cells if at.selectors), strict=False)
        steps = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]
        # A card shows the other item's title. A comment may only link to it.
        title = as_text(source.cells(other).get(source.spec.title)) if other else ""
        texts = [as_text(at.value) for at in cells]
        if title and len(steps) > 1 and any(text[:_TITLE_START] == title[:_TITLE_START] for text in texts):
            cards.append(_Card(steps, {word for text in texts for word in text.split()}))
    return cards


def _paths_of(cards: Sequence[_Card], title_path: str | None) -> tuple[str, ...]:
    """The CSS path of each one's list, or its own if that list holds the page's title, ending in " > "."""
    pairs = ((" > ".join([*card.steps, ""]), " > ".join([*card.steps[:-1], ""])) for card in cards)
    return tuple(own if (title_path or around).startswith(around) else around for own, around in pairs)


def _is_made_of(text: str, path: str, cards: Sequence[_Card]) -> bool:
    """Whether the cell is a box around the cards, with little else. A description may end in one."""
    if not any(" > ".join(card.steps).startswith(f"{path} > ") for card in cards):
        return False
    words, of_cards = text.split(), set[str]().union(*(card.words for card in cards))
    return 2 * sum(word in of_cards for word in words) > len(words)


def _with_children(source: TableItems, sample: _Sample, children: Sequence[Sheet]) -> set[str]:
    """The ids of the columns whose cells have the words of one of the item's reviews, and more."""
    own = defaultdict(list)
    for child in (child for child in children if not child.has_own_pages):
        for row in child.rows:
            own[child.parent_keys.get(row.item.version.url)].append((child, row))

    def holds_one(row: Row, text: str) -> bool:
        texts = (as_text(cell) for child, each in own[row.key] for cell in child.cells(each).values())
        # The opening post is a topic's own text as well, so a cell that is just one child's stays.
        return any(len(words) >= _SHORTEST_PROSE and words in text and words != text for words in texts)

    found = set()
    for column in (column for column in source.spec.shown if own and column.source == "text"):
        texts = [(row, as_text(cells[column.id])) for row, cells in sample if column.id in cells]
        holding = sum(len(text) > _SHORTEST_PROSE and holds_one(row, text) for row, text in texts)
        if holding >= max(_FEWEST_FILLED, _MOST * len(texts)):
            found.add(column.id)
    return found
