"""Finding the pages that show the same item, once their rows have been read."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from sitesift.extraction.markup.outline import spread
from sitesift.tables.keys import steady
from sitesift.tables.kinds import Kind
from sitesift.tables.update.catalogue import MergedTable, merge_tables
from sitesift.tables.update.copies import Copies, path_and_query, plainness
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.readings import Readings

_DIGITS = re.compile(r"\d+")
_SAMPLE, _MOST_COMPARED = 100, 4
# Two pages show one item if this share of their cells is equal, and no figure differs.
_AGREEING, _FEWEST_EQUAL = 0.75, 2
# A hidden value of up to this length may be a price or a code. A longer one is the page's frame.
_SHORT = 20


def find_copies(
    kinds: Sequence[Kind],
    current: Mapping[str, PageVersion],
    old: Sequence[PageVersion],
    readings: Readings,
    copies: Copies,
) -> None:
    """Tell `copies` of each."""
    tables = {
        table: [page for page in current.values() if page.kind in table.designs and page.is_read]
        for table in merge_tables(kinds)
        if table.is_main and table.spec.per == "page"
    }
    originals = ([page.url for page in pages if page.url not in copies.declared] for pages in tables.values())
    items = {url for urls in originals if len(urls) > 1 for url in urls}
    for url, named in copies.declared.items():
        if copies.copies_item(url, items):
            copies.note(url, named)
    for table, pages in tables.items():
        _compare_rows(table, [page for page in pages if not copies.is_copy(page.url)], readings, copies)
    copies.follow_aliases({page.url for pages in tables.values() for page in pages}, {v.url for v in old})


def _compare_rows(
    table: MergedTable, pages: Sequence[PageVersion], readings: Readings, copies: Copies
) -> None:
    """Each page is compared with those that have the same value in the most telling column."""
    shown = {column.id for column in table.spec.shown}
    texts = sorted(column.id for column in table.spec.columns if column.source not in ("link", "image"))

    def cells(page: PageVersion, ids: Sequence[str] = texts) -> dict[str, str]:
        design = table.designs[page.kind or table.lead]
        row = design.translated(next(iter(readings.rows(page, design.spec)), {}))
        return {
            id: steady(row[id]) for id in ids if id in row and (id in shown or len(row[id] or "") <= _SHORT)
        }

    sample = list(map(cells, spread(pages, _SAMPLE)))
    telling = sorted(shown.intersection(texts), key=lambda id: (-len({row.get(id) for row in sample}), id))[
        :1
    ]
    alike = defaultdict(list)
    for page in pages:
        alike[hash(tuple(cells(page, telling).values()))].append(page)
    for group in (group for group in alike.values() if len(group) > 1):
        originals: list[tuple[str, dict[str, str]]] = []
        for page in sorted(group, key=lambda page: plainness(page.url)):
            row = cells(page)
            same = (
                url for url, other in originals if not _are_siblings(page.url, url) and _agree(row, other)
            )
            if original := next(same, None):
                copies.note(page.url, original)
            elif len(originals) < _MOST_COMPARED:
                originals.append((page.url, row))


def _are_siblings(url: str, plainer: str) -> bool:
    """`/p/8` beside `/p/7`, or `?id=8` beside `?id=7`, is another item even if it says the same."""
    (path, query), (plain_path, plain_query) = path_and_query(url), path_and_query(plainer)
    path, plain_path = path.rstrip("/"), plain_path.rstrip("/")
    if path == plain_path:
        return not plain_query <= query
    return query == plain_query and path.rpartition("/")[0] == plain_path.rpartition("/")[0]


def _agree(one: Mapping[str, str], other: Mapping[str, str]) -> bool:
    pairs = [(one[column], other[column]) for column in one.keys() & other.keys()]
    differing = [pair for pair in pairs if pair[0] != pair[1]]
    same_figures = all(_DIGITS.findall(mine) == _DIGITS.findall(theirs) for mine, theirs in differing)
    return same_figures and len(pairs) - len(differing) >= max(_FEWEST_EQUAL, _AGREEING * len(pairs))
