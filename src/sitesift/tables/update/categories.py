"""The `_lists` column: the categories, tags and other lists that showed an item."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from sitesift.tables.update.copies import PageHead, list_address, without_page_number
from sitesift.tables.update.crawl_state import CrawlState
from sitesift.tables.update.items import TableItems
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.readings import Readings

_TITLE_PARTS = re.compile(r"\s+[-|–—·»]+\s+")
# A sorted view or a month's archive says nothing that the row does not.
_SORTED = re.compile(r"[?&][^=&]*(?:sort|order|desc)[^=&]*=|/(?:19|20)\d\d(?:/\d\d?)*\?", re.IGNORECASE)
# A list with this share of the items is the whole stock, and says nothing about any of them.
_NEARLY_ALL = 0.9


def lists_by_key(tables: Iterable[TableItems], readings: Readings, crawl: CrawlState) -> dict[str, list[str]]:
    """The names of each item's lists. An item's key is the same in a list's table and in its own page's."""
    names = defaultdict(set)
    for table in tables:
        labels = _labels(readings.heads(list({page for _, item in table.rows() for page in item.shown_on})))
        if len(set(labels.values())) < 2:
            continue
        usable = {
            page
            for page, label in labels.items()
            if label and not (_SORTED.search(list_address(page.url)) or crawl.is_partly_fetched(page.url))
        }
        # The list at the site's root shows the latest or the favourites.
        front = {label for page, label in labels.items() if "/" not in list_address(page.url)}
        usable = {page for page in usable if labels[page] not in front}
        members = defaultdict(set)
        for _, item in table.rows():
            for page in usable.intersection(item.shown_on):
                members[labels[page]].add(item.key)
        for label, keys in members.items():
            for key in keys if 1 < len(keys) < _NEARLY_ALL * len(table.items) else ():
                names[key].add(label)
    return {key: sorted(labels) for key, labels in names.items()}


def _labels(heads: Mapping[PageVersion, PageHead]) -> dict[PageVersion, str]:
    """Each page's heading where the headings differ, and otherwise its title without the site's name."""
    headings = {page: without_page_number(head.heading) for page, head in heads.items()}
    if len(set(headings.values())) > 1:
        return headings
    titles = {page: _TITLE_PARTS.split(without_page_number(head.title)) for page, head in heads.items()}
    counts = Counter(part for parts in titles.values() for part in set(parts))
    return {page: " - ".join(p for p in parts if counts[p] < len(titles)) for page, parts in titles.items()}
