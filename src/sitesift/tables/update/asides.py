"""Tables that are set aside, since they only say again what another says. `--table NAME` brings one back."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import TypeAlias

from sitesift.actions import is_private
from sitesift.extraction.markup.outline import spread
from sitesift.page.sameness import steady
from sitesift.tables.keys import Cells
from sitesift.tables.table import as_text
from sitesift.tables.update.children import Families
from sitesift.tables.update.first_table import is_home
from sitesift.tables.update.row_changes import RENDER_TIME
from sitesift.tables.update.sheets import Row, Sheet

_ROWS_TRIED = 40
_ROWS_COUNTED, _FEW_DISTINCT = 200, 0.15
# A permalink or a form has a few words of its own: "Was this review helpful?"
_SAID_BEFORE = 0.8
_WORD, _RUN = re.compile(r"\w+"), 3  # texts are compared by runs of this many words
# Of an item page's cards, some may lead to pages that the crawl has not reached.
_MOST_CARDS = 0.5
# Beside a table with at least `_AMPLE` rows, one with under `_FEWEST` is a page of settings or the like.
_AMPLE, _FEWEST = 20, 4
# Whoever points at one list wants its items, and looks at a few more tables at most.
_ENOUGH_TABLES = 4

_Run: TypeAlias = tuple[str, ...]


def why_aside(sheet: Sheet, kept: Sequence[Sheet], families: Families, starts: Sequence[str]) -> str | None:
    """`kept` are the tables of the same site that stay, the first one first. An import has no `starts`."""
    if sheet.parent and sheet.parent.variants is sheet:
        return None
    if sheet.parent and sheet.parent not in kept and not sheet.source.table.is_main:
        return f"it belongs to {sheet.parent.spec.name}"
    if sheet.parent not in kept[:1] and _says_the_same(sheet):
        return "its rows all say the same"
    if starts and _are_forms(sheet):
        return "its pages are forms to log in or to register"
    for other in (other for other in kept if other.parent is None and not other.stands_beside):
        if _only_leads_to(sheet, other, families):
            return f"it only lists {other.spec.name} again"
        if _is_frame_of(sheet, other):
            return f"its pages are lists of {other.spec.name}"
        children = [child for child in kept if child.parent is other]
        if sheet.parent is None and _only_quotes(sheet, other, children, families):
            return f"it only repeats {other.spec.name}"
    for child in (child for child in kept if child.parent and not child.has_own_pages):
        # The page of all of an item's reviews has a heading and a price too.
        if sheet.has_own_pages and not sheet.join and child.source.table.is_main_of(sheet.source.table.lead):
            return f"its pages are lists of {child.spec.name}"
    if starts and sheet.parent is None and len(sheet.rows) < _FEWEST and len(kept[0].rows) >= _AMPLE:
        return "it has so few rows"
    if (
        starts
        and not any(map(is_home, starts))
        and len(kept) >= _ENOUGH_TABLES
        and sheet.parent is not kept[0]
    ):
        return "it is not what the start page is about"
    return None


def _says_the_same(sheet: Sheet) -> bool:
    """A login form at a hundred addresses, or a menu on each of its pages."""
    texts = [column.id for column in sheet.spec.shown if column.source != "link"]
    rows = [sheet.cells(row) for row in spread(sheet.rows, _ROWS_COUNTED)]
    distinct = {tuple(RENDER_TIME.sub("", steady(cells.get(id))) for id in texts) for cells in rows}
    return len(rows) >= _AMPLE and len(distinct) <= _FEW_DISTINCT * len(rows)


def _are_forms(sheet: Sheet) -> bool:
    """A site may have a box for a password on every page, so their addresses must say so too."""
    if sheet.join or not sheet.has_own_pages:
        return False
    items = [row.item for row in spread(sheet.rows, _ROWS_TRIED)]
    private = [item for item in items if is_private(item.version.url, "")]
    has_password = (sheet.source.document(item).select_one("input[type=password]") for item in private)
    return 2 * len(private) >= len(items) and any(box is not None for box in has_password)


def _only_leads_to(sheet: Sheet, items: Sheet, families: Families) -> bool:
    """Offers, a report, "related" or "recently viewed". A list with one item of its own stays."""
    if sheet.has_own_pages or not sheet.source.link or not sheet.rows:
        return False
    owners = families.owners(items)
    known = sum(owners.at(row.item.key) is not None for row in sheet.rows)
    is_on_their_pages = sheet.parent is items
    return known >= len(sheet.rows) * (_MOST_CARDS if is_on_their_pages else 1)


def _is_frame_of(sheet: Sheet, items: Sheet) -> bool:
    """A row for each page of a list: "Lamps, 16 results"."""
    if sheet.join or not sheet.has_own_pages or items.source.spec.per != "record":
        return False
    lists = {page for page in items.source.pages if items.source.on_page(page)}
    return all(row.item.version in lists for row in sheet.rows)


def _only_quotes(sheet: Sheet, items: Sheet, children: Sequence[Sheet], families: Families) -> bool:
    """Permalinks, forms under an item's address, and a member's page of posts."""
    owners, family = families.owners(items), defaultdict[str, list[tuple[Sheet, Row]]](list)
    sample = [(row, sheet.cells(row)) for row in spread(sheet.rows, _ROWS_TRIED)]
    links = [column.id for column in sheet.spec.columns if column.source == "link"]
    related = [
        {owners.of(url) for url in (row.item.version.url, *_texts(cells, links))} for row, cells in sample
    ]
    if 2 * sum(map(any, related)) <= len(sample):
        return False
    for row in items.rows:
        family[row.key].append((items, row))
    for child in children:
        for row in child.rows:
            family[child.parent_keys.get(row.item.version.url, "")].append((child, row))
    texts = [column.id for column in sheet.spec.shown if column.source == "text"]
    said = [[_WORD.findall(text.casefold()) for text in _texts(cells, texts)] for _, cells in sample]
    counts = Counter(run for row in said for run in {run for words in row for run in _runs(words)})
    wording = {run for run, count in counts.items() if 2 * count > len(sample) > 1}  # the template's own
    old, new, total = 0, 0, sum(len(words) for own in said for words in own)
    for own, keys in zip(said, related, strict=True):
        if new > (1 - _SAID_BEFORE) * total:  # the other rows cannot make up for it
            return False
        cells = (
            cell for key in keys if key for each, row in family[key] for cell in each.cells(row).values()
        )
        is_said = _test_for_runs([word for cell in cells for word in _WORD.findall(as_text(cell).casefold())])
        for words in own:
            runs = _runs(words)
            is_wording = _covered(runs, wording.__contains__)
            is_known = _covered(runs, is_said) - is_wording
            old, new = old + len(is_known), new + len(words) - len(is_known) - len(is_wording)
    return old >= _SAID_BEFORE * (old + new)


def _runs(words: Sequence[str]) -> list[_Run]:
    """Each few words in a row, or all of a shorter text."""
    if len(words) < _RUN:
        return [tuple(words)] if words else []
    return list(zip(*(words[start:] for start in range(_RUN)), strict=False))


def _test_for_runs(words: Sequence[str]) -> Callable[[_Run], bool]:
    """Whether a run is among these words. To search a long text for each would take minutes."""
    whole, text = set(_runs(words)), f" {' '.join(words)} "
    return lambda run: run in whole if len(run) == _RUN else f" {' '.join(run)} " in text


def _covered(runs: Sequence[_Run], is_known: Callable[[_Run], bool]) -> set[int]:
    """The places of the words in the runs that are known."""
    return {start + n for start, run in enumerate(runs) if is_known(run) for n in range(len(run))}


def _texts(cells: Cells, ids: Sequence[str]) -> list[str]:
    found = (cells[id] for id in ids if cells.get(id))
    return [text for cell in found for text in (cell if isinstance(cell, list) else [cell]) if text]
