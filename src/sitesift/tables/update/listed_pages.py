"""The pages that lists lead to, and those that only show their posts again."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.matching.table_reader import route_of
from sitesift.tables.keys import Cells, KeyRule
from sitesift.tables.kinds import SAMPLE_PAGES, Kind
from sitesift.tables.table import as_text
from sitesift.tables.update.catalogue import MergedTable, merge_tables, why_aside
from sitesift.tables.update.cell_likeness import ELLIPSES
from sitesift.tables.update.copies import Copies, list_address
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.readings import Readings

# Rows whose longest column has this many characters on average are posts, and are known by their words.
_PROSE = 40


def listed_pages(pages: Iterable[PageVersion], readings: Readings, copies: Copies) -> set[str]:
    """The stored pages that these pages' lists lead to. "Recently viewed" is set aside, and no list."""
    links = (
        as_text(row.get(link))
        for page in pages
        if (kind := page.kind)
        for spec in kind.specs.values()
        if (link := kind.keys.get(spec.id, KeyRule()).link(spec)) and not why_aside(kind, spec.name)
        for row in readings.rows(page, spec)
    )
    return set(filter(None, (copies.page_of(link) for link in links if "#" not in link)))


def note_reposts(
    kinds: Sequence[Kind],
    pages: Collection[PageVersion],
    starts: Collection[str],
    readings: Readings,
    copies: Copies,
) -> None:
    """A member's page of posts gives no rows, where each of them stands in a topic that a list leads to."""
    listed: set[str] | None = None
    for table in (table for table in merge_tables(kinds) if table.is_main and table.spec.per == "record"):
        own = [page for page in pages if page.kind in table.designs and page.is_read]
        if not (column := _prose_column(table, own, readings)):
            continue
        listed = set(map(list_address, listed_pages(pages, readings, copies))) if listed is None else listed
        # A list may lead to a few members' pages too, as those of the latest posters.
        routes = Counter(route_of(page.url) for page in own if list_address(page.url) in listed)
        usual = {route for route, _ in routes.most_common(1)}
        threads = {list_address(page.url) for page in own if route_of(page.url) in usual} & listed
        others = [page for page in own if list_address(page.url) not in threads and page.url not in starts]
        in_threads = (page for page in own if others and list_address(page.url) in threads)
        posts = (as_text(row.get(column)) for page in in_threads for row in _rows(table, page, readings))
        known = {hash(part) for post in posts for part in (post, post[:_PROSE])}
        for page in others if known else ():
            texts = [as_text(row.get(column)) for row in _rows(table, page, readings)]
            said = [
                hash(text[:_PROSE] if text.endswith(ELLIPSES) else text) in known for text in texts if text
            ]
            copies.note_repost(page.url, is_whole=all(said) and len(said) == len(texts))


def _prose_column(table: MergedTable, pages: Sequence[PageVersion], readings: Readings) -> str | None:
    """None too for teasers, which lead to pages of their own."""
    spec, rule, ids = table.designs[table.lead]
    rows = [row for page in spread(pages, SAMPLE_PAGES) for row in _rows(table, page, readings)]
    if (link := ids.get(rule.link(spec) or "")) and not any("#" in as_text(row.get(link)) for row in rows):
        return None
    texts = (column.id for column in table.spec.shown if column.source == "text")
    lengths = Counter({id: sum(len(as_text(row.get(id))) for row in rows) for id in texts})
    return next((id for id, length in lengths.most_common(1) if length > _PROSE * len(rows)), None)


def _rows(table: MergedTable, page: PageVersion, readings: Readings) -> list[Cells]:
    design = table.designs[page.kind or table.lead]
    return list(map(design.translated, readings.rows(page, design.spec)))
