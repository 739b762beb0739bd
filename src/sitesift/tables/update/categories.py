"""The `_lists` column: the categories, tags and other lists that showed an item."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from sitesift.tables.update.copies import PAGE_WORDS, PageHead, list_address
from sitesift.tables.update.crawl_state import CrawlState
from sitesift.tables.update.items import TableItems

_PAGE_NUMBER = re.compile(rf"\W*\b{PAGE_WORDS}\s*\d+(?:\s*\S+\s*\d+)?\)?", re.IGNORECASE)
_TITLE_PARTS = re.compile(r"\s+[-|–—·»]+\s+")
_SORTED = re.compile(r"[?&][^=&]*(?:sort|order|desc)[^=&]*=", re.IGNORECASE)
# A list with this share of the items is the whole stock, and says nothing about any of them.
_NEARLY_ALL = 0.9


def lists_by_key(
    tables: Iterable[TableItems], heads: Mapping[str, PageHead], crawl: CrawlState
) -> dict[str, list[str]]:
    """The names of each item's lists. An item's key is the same in a list's table and in its own page's."""
    names = defaultdict(list)
    for table in tables:
        pages = {url for _, item in table.rows() for url in item.shown_on if url in heads}
        labels = _labels({url: heads[url] for url in pages})
        members = defaultdict(set)
        usable = {
            url for url in pages if not (_SORTED.search(list_address(url)) or crawl.is_partly_fetched(url))
        }
        for _, item in table.rows():
            for url in usable.intersection(item.shown_on):
                members[labels[url]].add(item.key)
        for label in sorted(members) if len(set(labels.values())) > 1 else ():
            for key in (
                members[label] if label and len(members[label]) < _NEARLY_ALL * len(table.items) else ()
            ):
                names[key].append(label)
    return {key: list(dict.fromkeys(labels)) for key, labels in names.items()}


def _labels(heads: Mapping[str, PageHead]) -> dict[str, str]:
    """Each page's heading where the headings differ, and otherwise its title without the site's name."""
    headings = {url: _PAGE_NUMBER.sub("", head.heading) for url, head in heads.items()}
    if len(set(headings.values())) > 1:
        return headings
    titles = {url: _TITLE_PARTS.split(_PAGE_NUMBER.sub("", head.title)) for url, head in heads.items()}
    counts = Counter(part for parts in titles.values() for part in set(parts))
    return {url: " - ".join(p for p in parts if counts[p] < len(titles)) for url, parts in titles.items()}
