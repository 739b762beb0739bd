"""The first table is what the start page is about. From a home page, it is the site's main kind of item."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from sitesift.cells.types import form_of
from sitesift.extraction.markup.outline import spread
from sitesift.page.sameness import path_and_query
from sitesift.tables.update.children import Families
from sitesift.tables.update.copies import list_address
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.sheets import Sheet

_HOME = re.compile(r"[^/]*(?:/\w\w(?:-\w\w)?)?(?:/(?:index|default|home)(?:\.\w+)?)?/?", re.IGNORECASE)
_ROWS_TRIED = 20
_FEWEST_LINKED = 7  # any menu links to a few pages of one kind


def first_table(
    sheets: Sequence[Sheet],
    start: PageVersion | None,
    links: Sequence[str],
    families: Families,
    weights: Mapping[Sheet, float],
) -> Sheet:
    """`sheets` are of one site, and `weights` say how many of its pages are about each one's items.

    `links` are those of the start page.
    """
    main = max(sheets, key=weights.__getitem__)
    pointed = _subject(sheets, start, families) if start else None
    if start and not (pointed and (pointed.join or pointed.source.link)):
        pointed = _linked_items(sheets, links, families, pointed, start) or pointed
    if start is None or pointed is None:
        return _descend(main, sheets, families)
    # A shop's home page may list three items of news. A blog's has a pager.
    is_paged = sum(list_address(page.url) == list_address(start.url) for page in pointed.source.pages) > 1
    if is_home(start.url) and not is_paged:
        pointed = pointed if 2 * len(pointed.rows) >= len(main.rows) else main
    return _descend(pointed, sheets, families)


def is_home(url: str) -> bool:
    path, query = path_and_query(url)
    return bool(_HOME.fullmatch(path)) and not query


def _linked_items(
    sheets: Sequence[Sheet],
    links: Sequence[str],
    families: Families,
    pointed: Sheet | None,
    start: PageVersion,
) -> Sheet | None:
    """Where the start page's list was not read, its links still say what it lists."""
    if pointed and pointed.has_own_pages and start.kind and start.kind.main and start.kind.main.per == "page":
        return None
    others = (sheet for sheet in sheets if sheet.has_own_pages and not sheet.stands_beside)
    counts = Counter(
        {
            sheet: len(set(filter(None, map(families.owners(sheet).at, links))))
            for sheet in others
            if all(start.kind not in source.table.designs for source in sheet.sources)
        }
    )
    own_rows = len(pointed.source.on_page(start)) if pointed else 0
    return next(
        (sheet for sheet, count in counts.most_common(1) if count > max(_FEWEST_LINKED, own_rows)), None
    )


def holder_of(sheets: Sequence[Sheet], page: PageVersion, families: Families) -> Sheet | None:
    """The sheet that has a row for this page, or else the first one that has rows from it."""
    own = (sheet for sheet in sheets if families.owners(sheet).at(page.url))
    return max(own, key=lambda sheet: sheet.has_own_pages, default=None) or next(
        iter(_lists_on(page, sheets)), None
    )


def _subject(sheets: Sequence[Sheet], page: PageVersion, families: Families) -> Sheet | None:
    lists = _lists_on(page, sheets)
    joined = [sheet for sheet in lists if sheet.join and sheet.has_own_pages]
    own = [
        sheet
        for sheet in sheets
        if sheet.has_own_pages and any(row.item.version is page for row in sheet.rows)
    ]
    if joined or (own and page.kind and page.kind.main and page.kind.main.per == "page"):
        return next(iter([sheet for sheet in own if sheet.join] + joined + own))
    # The latest ten of a log stand for the whole log.
    for sheet in lists[:1]:
        links = [row.item.key for row in sheet.rows] if sheet.source.link else []
        holders = (other for other in sheets if other.has_own_pages and not other.stands_beside)
        return next(
            (other for other in holders if links and all(map(families.owners(other).at, links))), sheet
        )
    return None


def _lists_on(page: PageVersion, sheets: Sequence[Sheet]) -> list[Sheet]:
    """In the order of its template."""
    order = list(page.kind.specs.values()) if page.kind else []
    places = {
        sheet: next(place for place, spec in enumerate(order) if spec is design.spec)
        for sheet in sheets
        if (design := sheet.source.design(page)) and design.spec.per == "record"
        if sheet.source.on_page(page) and not sheet.stands_beside
    }
    return sorted(places, key=places.__getitem__)


def _descend(sheet: Sheet, sheets: Sequence[Sheet], families: Families) -> Sheet:
    """From a list of categories or forums, on to the products or topics that their pages list."""
    below = [
        other
        for other in sheets
        if len(other.rows) > len(sheet.rows) and families.parent_of(other) is sheet
        if other.source.spec.per == "record"
    ]
    for other in sorted(below, key=lambda other: -len(other.rows)):
        lists = (each for each in sheets if each.source.spec.per == "record" and not each.has_own_pages)
        children = (each for each in lists if each is not sheet and families.parent_of(each) is other)
        pages = {row.item.version for each in children for row in each.rows}
        pages |= {row.detail.version for row in other.rows if row.detail and other.has_own_pages}
        if len(pages) > len(sheet.rows) or (not sheet.has_own_pages and _is_menu(sheet)):
            return _descend(other, sheets, families)
    return sheet


def _is_menu(sheet: Sheet) -> bool:
    """Whether its rows have a name and at most a count."""
    rows = [sheet.cells(row) for row in spread(sheet.rows, _ROWS_TRIED)]
    texts = [column.id for column in sheet.spec.shown if column.source == "text"]
    forms = {
        id: {form_of(cell, ()).kind for row in rows if isinstance(cell := row.get(id), str)} for id in texts
    }
    return sum(kinds != {"integer"} for kinds in forms.values()) < 2
