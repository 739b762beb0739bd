"""Tables whose rows belong to another table's: reviews to products, posts to topics, and variants."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from sitesift.extraction.markup.outline import spread
from sitesift.page.sameness import path_and_query
from sitesift.tables.table import as_text, unused_name
from sitesift.tables.update.catalogue import Catalogue
from sitesift.tables.update.copies import Copies, list_address
from sitesift.tables.update.history import History, words_column
from sitesift.tables.update.owners import Owners
from sitesift.tables.update.sheets import Row, Sheet, plain_sheet

# A list is a table's child if over this share of its pages belong to that table's items.
_MOST = 0.5
_PAGES_TRIED, _ROWS_TRIED = 60, 200
_CODE = re.compile(r"(?=.*\d)(?!\d+-\d+-\d+$)[\w-]{8,}")


def split_variants(
    sheet: Sheet, catalogue: Catalogue, copies: Copies, links_to: Callable[[str, str], bool]
) -> Sheet | None:
    """Give a parent to each page that no list shows and that is a variant of a listed item.

    "Elm Lamp (large)", at an address of its own, goes to a table of variants. `/elm?size=large` stays beside
    `/elm`, which is one of the sizes itself. A page at another path with an item's title and its code is a
    variant too, as one file's part of a commit is. So is one under the item that only another list shows.
    """
    if not (sheet.join and sheet.details and sheet.join.replaces):
        return None
    unlisted = [row for row in sheet.rows if not row.listed]
    listed = [row for row in sheet.rows if row.listed and row.detail]
    if not unlisted and len({path_and_query(row.key)[0].rstrip("/").count("/") for row in listed}) < 2:
        return None  # none is under another
    by_title = defaultdict(list)
    for row in listed:
        by_title[tuple(sheet.title(sheet.cells(row)).split())].append(row)
    codes = _code_columns(sheet, listed)
    keys = {}
    for rows in by_title.values():
        item = min(rows, key=lambda row: len(path_and_query(row.key)[0]))
        for row in [row for row in rows if _is_listed_apart_under(row, item)]:
            if _share_a_code(sheet, row, item, codes):
                keys[row.item.version.url] = item.key
                rows.remove(row)
    by_path = {
        path_and_query(row.key)[0]: row for rows in by_title.values() for row in rows if "?" not in row.key
    }
    for row in unlisted:
        url, words = row.item.version.url, tuple(sheet.title(sheet.cells(row)).split())
        named = [other for end in range(len(words), 0, -1) for other in by_title.get(words[:end], ())]
        peers = (other for other in named if copies.declared.get(url) == other.item.version.url)
        shorter = (other for other in named if other not in by_title.get(words, ()))
        twins = (other for other in by_title.get(words, ()) if _share_a_code(sheet, row, other, codes))
        if peer := by_path.get(path_and_query(url)[0]) or next(peers, None):
            sheet.parent_keys[url] = peer.key
        elif parent := next((other for other in shorter if links_to(other.item.version.url, url)), None):
            keys[url] = parent.key
        elif twin := next(twins, None):
            keys[url] = twin.key
    if not keys:
        return None
    sheet.variants = variants = plain_sheet(sheet.details)
    variants.spec, variants.parent, variants.parent_keys = catalogue.variants_spec(sheet.join), sheet, keys
    variants.rows = [row for row in variants.rows if row.item.version.url in keys]
    sheet.rows = [row for row in sheet.rows if not row.detail or row.item.version.url not in keys]
    return variants


def _code_columns(sheet: Sheet, listed: Sequence[Row]) -> list[str]:
    """The ids of the columns in which each listed item has a code of its own: a SKU, an ISBN, a hash."""
    sample = [sheet.cells(row) for row in spread(listed, _ROWS_TRIED)]
    texts = (column.id for column in sheet.spec.shown if column.source == "text")

    def is_code(id_: str) -> bool:
        """One item may be in the sample twice, so a code may come again with the same title."""
        titled = {(as_text(cells.get(id_)), sheet.title(cells)) for cells in sample}
        codes = {code for code, _ in titled}
        return len(titled) == len(codes) > _MOST * len(sample) and all(map(_CODE.fullmatch, codes))

    return list(filter(is_code, texts))


def _is_listed_apart_under(row: Row, item: Row) -> bool:
    """A list that shows both says that they are two."""
    if row is item or row.shares_page or not (row.listed and item.listed):
        return False
    own, its = ({list_address(page.url) for page in each.shown_on} for each in (row.listed, item.listed))
    path, folder = (path_and_query(each.key)[0].rstrip("/") for each in (row, item))
    return bool(own) and own.isdisjoint(its) and path.startswith(folder + "/")


def _share_a_code(sheet: Sheet, one: Row, other: Row, codes: Sequence[str]) -> bool:
    first, second = sheet.cells(one), sheet.cells(other)
    return any(id_ in first and first[id_] == second.get(id_) for id_ in codes)


def split_history(sheet: Sheet, catalogue: Catalogue, *, is_new: bool) -> Sheet | None:
    """Take the events out of a child table's comments. Whether to is decided while the table `is_new`."""
    kind = sheet.source.table.lead
    history = History.of(kind)
    if is_new or (history and not history.holds(catalogue.specs)):
        rows = [sheet.cells(row) for row in spread(sheet.rows, _ROWS_TRIED)]
        if words := words_column(sheet.spec, rows):
            taken = {spec.name.casefold() for spec in catalogue.all_specs.values()}
            history = History(
                sheet.spec.id, words, history.name if history else unused_name("history", taken)
            )
            history.note_in(kind)
    if history is None or history.table != sheet.spec.id or not history.holds(catalogue.specs):
        return None
    column = history.words
    events = replace(sheet, spec=history.spec(catalogue.specs), takes=lambda cells: column not in cells)
    events.rows = [row for row in sheet.rows if column not in sheet.cells(row)]
    sheet.rows = [row for row in sheet.rows if column in sheet.cells(row)]
    sheet.takes = lambda cells: column in cells
    return events


class Families:
    """Finds each list's parent among some sheets."""

    def __init__(self, sheets: Sequence[Sheet], copies: Copies) -> None:
        self._sheets, self._copies = sheets, copies
        self.owners = cache(self._owners)

    def parent_of(self, sheet: Sheet) -> Sheet | None:
        """The sheet whose items' pages show this one's rows."""
        pages = spread(sorted({(row.listed or row.item).version.url for row in sheet.rows}), _PAGES_TRIED)
        others = (
            other
            for other in self._sheets
            if other is not sheet and other.site == sheet.site and not (other.parent and other.has_own_pages)
        )
        owned = {other: sum(self.owners(other).of(url) is not None for url in pages) for other in others}
        fair = [other for other, count in owned.items() if count > _MOST * len(pages)]
        # A topic's address is under its forum's, so both own its page. The nearer has more rows.
        return max(fair, key=lambda other: (len(other.rows), other.join is not None), default=None)

    def adopt(self, child: Sheet, parent: Sheet) -> None:
        owners = parent.owners = self.owners(parent)
        keys = {url: owners.of(url) for url in {row.item.version.url for row in child.rows}}
        child.parent, child.parent_keys = parent, {url: key for url, key in keys.items() if key}

    def _owners(self, sheet: Sheet) -> Owners:
        links = [(link, row.key) for row in sheet.rows if (link := sheet.link(row)) and "#" not in link]
        links += sheet.variants.parent_keys.items() if sheet.variants else ()
        return Owners(links, self._copies)
