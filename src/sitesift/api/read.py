"""One page's main content."""

from itertools import islice
from typing import Unpack

from sitesift.api.given import Source, given_pages
from sitesift.errors import InputError
from sitesift.keywords import FetchKeywords
from sitesift.models import OnProgress, Page, no_progress
from sitesift.page.markdown import MarkdownPage, to_markdown


def read(
    page: Source | Page | bytes, *, on_progress: OnProgress = no_progress, **options: Unpack[FetchKeywords]
) -> MarkdownPage:
    """A URL, a saved page, a PDF or HTML itself, as Markdown without the menus.

    For a URL, `options` are those of `crawl`, such as `headers`, `cookies` and `render`.
    """
    first, *more = islice(given_pages(page, [], on_progress, pdf=True, **options), 2)
    if more:
        raise InputError(
            f"{page!s} holds several pages. Name one, or use: sitesift add, and then pages --format markdown."
        )
    return to_markdown(first.load())
