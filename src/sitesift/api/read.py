"""One page's main content."""

import re
from dataclasses import replace
from itertools import islice
from typing import Unpack

from sitesift.api.given import Source, given_pages
from sitesift.errors import InputError
from sitesift.keywords import FetchKeywords
from sitesift.models import OnProgress, Page, no_progress
from sitesift.page.markdown import MarkdownPage, to_markdown
from sitesift.page.parse import parse
from sitesift.page.text import is_pdf
from sitesift.page.walls import WALL_NAMES, wall_kind

# With less content than this, a line such as "Loading..." stands where the rest will be.
_LONGEST_SHELL = 600
_WAITING = re.compile(r"^\W*(?:loading|please wait)\b.{0,30}$", re.IGNORECASE | re.MULTILINE)


def read(
    page: Source | Page | bytes,
    *,
    links: bool = True,
    on_progress: OnProgress = no_progress,
    **options: Unpack[FetchKeywords],
) -> MarkdownPage:
    """A URL, a saved page, a PDF or HTML itself, as Markdown without the menus.

    Without `links` it has no addresses and no pictures. For a URL, `options` are those of
    `crawl`, such as `headers`, `cookies` and `render`.
    """
    first, *more = islice(given_pages(page, [], on_progress, pdf=True, **options), 2)
    if more:
        raise InputError(
            f"{page!s} holds several pages. Name one, or use: sitesift add, and then pages --format markdown."
        )
    made = to_markdown(loaded := first.load(), links=links)
    return replace(made, warning=_warning(loaded, made.markdown))


def _warning(page: Page, markdown: str) -> str:
    wall = None if is_pdf(page) else wall_kind(parse(page))
    if wall and wall != "shell":
        return f"This is a {WALL_NAMES[wall]}, which stands in place of the page."
    if not markdown:
        return "The page shows no text. If its scripts make the text, add --render."
    if wall or (len(markdown) < _LONGEST_SHELL and _WAITING.search(markdown)):
        return "The page seems to wait for its scripts to make its text. Add --render."
    return ""
