"""The pages that `learn` and `extract` are given: files, folders, WARC files, collections or URLs."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import TypeAlias

from sitesift.errors import SitesiftError
from sitesift.models import OnProgress, Page
from sitesift.sources.found import PackedRef, PageRef
from sitesift.sources.inputs import find_pages

Source: TypeAlias = str | os.PathLike[str]
Given: TypeAlias = Source | Page | Iterable[Source | Page]

_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


def as_list(given: Given) -> list[Source | Page]:
    return [given] if isinstance(given, str | os.PathLike | Page) else list(given)


def given_pages(given: Given, problems: list[str], on_progress: OnProgress) -> Iterator[PageRef]:
    """At least one page. What cannot be read is added to `problems` on the way."""
    sources = as_list(given)
    runs: list[Iterable[PageRef]] = []
    for (is_page, is_url), run in groupby(sources, key=lambda each: (isinstance(each, Page), _is_url(each))):
        if is_page:
            runs.append([PackedRef.of(page) for page in run if isinstance(page, Page)])
        elif is_url:
            runs.append(_fetched([str(url) for url in run], problems, on_progress))
        else:
            runs.append(
                find_pages([str(path) for path in run], lambda skipped: problems.append(str(skipped)))
            )
    refs = chain.from_iterable(runs)
    if (first := next(refs, None)) is None:
        cause = problems[0] if problems else f"there are none in {', '.join(map(str, sources[:3]))}"
        raise SitesiftError(f"No pages to read: {cause}. Give saved HTML pages, WARC files or URLs.")
    return chain([first], refs)


def _is_url(source: Source | Page) -> bool:
    return isinstance(source, str) and bool(_WEB_ADDRESS.match(source))


def _fetched(urls: list[str], problems: list[str], on_progress: OnProgress) -> Iterator[PageRef]:
    from sitesift.api.fetch import fetch_pages

    yield from fetch_pages(urls, problems, on_progress)
