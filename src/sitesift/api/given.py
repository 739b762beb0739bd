"""The pages that `learn` and `extract` are given: files, folders, collections, URLs or files of URLs."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import TypeAlias, Unpack

from sitesift.crawler.starts import is_url_list, read_starts
from sitesift.errors import NoDataError
from sitesift.keywords import FetchKeywords
from sitesift.models import OnProgress, Page
from sitesift.sources.files import without_login
from sitesift.sources.input_pages import PackedRef, PageRef
from sitesift.sources.inputs import find_pages

Source: TypeAlias = str | os.PathLike[str]
Given: TypeAlias = Source | Page | bytes | Iterable[Source | Page | bytes]

_WEB_ADDRESS = re.compile(r"https?:", re.IGNORECASE)
_MARKUP = re.compile(r"</[a-z]\w*>|<(?:!doctype|html)\b", re.IGNORECASE)
_OPENING, _BLANKS = 1024, codecs.BOM_UTF8 + b" \t\r\n"


def as_list(given: Given) -> list[Source | Page]:
    """HTML itself, as text or bytes, becomes a page that is known by its place in the list."""
    each = [given] if isinstance(given, str | bytes | os.PathLike | Page) else given
    return [_source(source, f"page:{number}") for number, source in enumerate(each, 1)]


def _source(given: Source | Page | bytes, name: str) -> Source | Page:
    if isinstance(given, bytes):
        return Page(name, given)
    if isinstance(given, str) and _MARKUP.search(given) and not _is_url(given):
        return Page(name, given.encode("utf-8", "replace"), "text/html; charset=utf-8")
    return given


def given_pages(
    given: Given,
    problems: list[str],
    on_progress: OnProgress,
    *,
    pdf: bool = False,
    **options: Unpack[FetchKeywords],
) -> Iterator[PageRef]:
    """At least one page. What cannot be read is added to `problems` on the way.

    `options` are for the URLs.
    """
    sources = [each for source in as_list(given) for each in _listed_urls(source) or [source]]
    runs: list[Iterable[PageRef]] = []
    for (is_page, is_url), run in groupby(sources, key=lambda each: (isinstance(each, Page), _is_url(each))):
        if is_page:
            runs.append([PackedRef.of(page) for page in run if isinstance(page, Page)])
        elif is_url:
            runs.append(_fetched([str(url) for url in run], problems, on_progress, pdf=pdf, **options))
        else:
            runs.append(
                find_pages(
                    [str(path) for path in run], lambda skipped: problems.append(str(skipped)), pdf=pdf
                )
            )
    refs = chain.from_iterable(runs)
    if (first := next(refs, None)) is None:
        cause = problems[0] if problems else f"there are none in {', '.join(map(without_login, sources[:3]))}"
        raise NoDataError(f"No pages to read: {cause}. Give saved HTML pages, WARC files or URLs.")
    return chain([first], refs)


def _listed_urls(source: Source | Page) -> list[Source | Page]:
    """Those of a file of URLs. A page may have been saved under such a name too."""
    if isinstance(source, Page) or not is_url_list(Path(source)):
        return []
    with Path(source).open("rb") as file:
        is_page = file.read(_OPENING).lstrip(_BLANKS).startswith((b"<", b"{", b"["))
    return [] if is_page else [*read_starts([Path(source)])]


def _is_url(source: Source | Page) -> bool:
    return isinstance(source, str) and bool(_WEB_ADDRESS.match(source))


def _fetched(
    urls: list[str], problems: list[str], on_progress: OnProgress, pdf: bool, **options: Unpack[FetchKeywords]
) -> Iterator[PageRef]:
    from sitesift.api.fetch import fetch_pages

    yield from fetch_pages(urls, problems, on_progress, pdf=pdf, **options)
