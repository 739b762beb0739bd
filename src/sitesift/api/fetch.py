"""Fetching a few named pages, as politely as a crawl but with no links followed."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Unpack

from sitesift.api.crawl import crawl_into
from sitesift.crawler.options import ONLY_STARTS
from sitesift.crawler.run_setup import last_starts
from sitesift.keywords import FetchKeywords
from sitesift.media.kinds import declared_kind
from sitesift.models import OnProgress
from sitesift.sources.input_pages import PackedRef, PageRef
from sitesift.store import Store


def fetch_pages(
    urls: Sequence[str],
    problems: list[str],
    on_progress: OnProgress,
    *,
    pdf: bool = False,
    **options: Unpack[FetchKeywords],
) -> Iterator[PageRef]:
    chosen = replace(ONLY_STARTS, **options)
    with tempfile.TemporaryDirectory() as scratch, Store.open(scratch, write=True) as store:
        if crawl_into(store, urls, chosen, on_progress=on_progress).ending == "interrupted":
            raise KeyboardInterrupt
        problems += [f"{failure.url}: {failure.reason}" for failure in store.failures()]
        for stored in dict.fromkeys(map(store.page_at, last_starts(store))):
            if stored and (pdf or declared_kind(stored.content_type) != "pdf"):
                yield PackedRef.of(store.load(stored))
