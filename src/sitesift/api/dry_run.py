"""Show what a crawl would follow, from its start pages alone."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from sitesift.api.crawl import Starts, crawl_into
from sitesift.crawler.dry_run import LinkGroup, link_groups
from sitesift.crawler.options import ONLY_STARTS, CrawlOptions
from sitesift.crawler.recorder import read_stored
from sitesift.crawler.scope import Scope
from sitesift.crawler.starts import read_starts
from sitesift.errors import InputError
from sitesift.keywords import CrawlKeywords
from sitesift.store import Store


def dry_run(urls: Starts, *, fields: Sequence[str] = (), **options: Unpack[CrawlKeywords]) -> list[LinkGroup]:
    """Fetch only the start pages, and say for each group of their links whether it would be followed.

    The options are those of `crawl`. No form is submitted, and nothing is kept.
    """
    chosen = CrawlOptions(fields=fields, **options)
    starts = [*read_starts([urls] if isinstance(urls, str | Path) else urls), *read_starts(chosen.like)]
    if not starts:
        raise InputError("A dry run needs a URL to start at.")
    access = {
        name: getattr(chosen, name) for name in ("headers", "cookies", "delay", "render", "public_only")
    }
    with tempfile.TemporaryDirectory() as folder, Store.open(folder, write=True) as store:
        crawl_into(store, starts, replace(ONLY_STARTS, **access))
        scope = Scope(chosen, logged_in=store.setting("logged_in"))
        pages = {url: page for url in store.setting("starts") if (page := store.page_at(url))}
        for url, page in pages.items():
            scope.add_start(url, page.url)
        every_facts = (read_stored(store, page, logged_in=scope.logged_in) for page in pages.values())
        return [group for facts in every_facts for group in link_groups(facts, scope)]
