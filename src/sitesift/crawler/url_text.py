"""A page's text without what only echoes its URL: a calendar's dates, a page number, a filter or a path.

An item's number or name is content, even where the URL holds it too, so it is never taken out.
Nor is anything on a page that links to none of its kind, since that page is no part of a trap.
"""

import re
from collections.abc import Collection
from urllib.parse import parse_qsl, unquote

from sitesift.lazy_pattern import lazy
from sitesift.page.parse import Document
from sitesift.urls import folder_of, is_paging, origin_of, paging_kind, parameters_of, path_of

# With this much other text, a filter's name is a label on the content and not the content itself.
_TEXT_BESIDE_FILTERS = 100
# Few real paths have more parts than this.
_DEEPEST_PLAIN_PATH = 12

_YEAR = r"(?:1[89]|2\d)\d\d"
_DATE_IN_URL = lazy(
    rf"(?<!\d){_YEAR}(?:[-/_.]\d\d?(?:[-/_.]\d\d?)?(?!\d)(?![-_]\w)|[01]\d[0-3]\d(?=[/&]|$))"
    r"|(?<=[?&_])(?:year|month|week|day|date)=[^&]*"
    rf"|(?<=[?&])(?:m=\d\d?&)?(?:y|yr)={_YEAR}(?!\d)(?:&(?:m|mo|d)=\d\d?(?!\d))*"
    r"|(?<![a-z])(?:cal|[ck]alend[a-z]+)(?:[/\d-]+$|[^?]{0,6}\?.*)",
    re.IGNORECASE,
)
_NAMES_OF_DATES = lazy(
    r"\b(?:jan|feb|m[aä]r|apr|ma[yi]|ju[nl]|aug|sep|o[ck]t|nov|de[cz]|mon|tue|wed|thu|fri|sat|sun)"
    r"(?:r?uary?|ch|il|[eyiz]|ust|t?ember|t|ober|(?:s|nes|rs|ur)?day)?\b",
    re.IGNORECASE,
)
_WHOLE_DATE = re.compile(rf"{_YEAR}[-/.]\d\d?(?:[-/.]\d\d?)?|(?:\d\d?[-/.]){{1,2}}{_YEAR}")
_DAYS_OF_A_MONTH = re.compile(
    r"(?:(?:2\d|3[01]) ){0,6}0?1 0?2 0?3 0?4 (?:\d\d? ){23}28(?: 29)?(?: 30)?(?: 31)?(?: 1?\d\b){0,14}"
)
_NUMBER = re.compile(r"(?<![\w.,])-?(\d{1,9})(?:st|nd|rd|th)?(?![.,]?\w)")
_CLOCK = re.compile(r"\d\d:\d\d:\d\d(?:\.\d+)?")

_PAGE_IN_TEXT = re.compile(r"\b(?:page|seite|p[aá]gina|страница|offset)\W{1,3}\d+", re.IGNORECASE)


def without_url_text(document: Document, url: str, links: Collection[str]) -> str | None:
    """None for a plain URL, of which nothing could be a mere echo. Empties the numbered links of a pager."""
    from_path = url[len(origin_of(url)) :]
    query = from_path.partition("?")[2]
    dates = _DATE_IN_URL.findall(from_path)
    if dates and not any(_DATE_IN_URL.search(link) for link in links if link != url):
        dates = []
    mirrors = _answers_at_any_depth(document, url, links)
    if not (query or dates or mirrors):
        return None
    is_paged = _is_numbered(url) and any(_is_numbered(link) for link in links if link != url)
    base = url.removesuffix(query)
    is_faceted = "&" in query and any(link.startswith(base) for link in links if link != url)
    filters = [value for _, value in parse_qsl(query) if not re.search(r"\d", value)] if is_faceted else []
    if is_paged:
        _empty_pager(document)
    text = _CLOCK.sub("", " ".join(" ".join(document.strings).split()))
    if dates or is_paged or filters or mirrors:
        for echo in (url, from_path, unquote(from_path), query):
            text = text.replace(echo, "") if len(echo) > 1 else text
    if is_paged:
        text = _PAGE_IN_TEXT.sub("", text)
    if dates:
        text = _without_dates(text, " ".join(dates))
    if len(text) > _TEXT_BESIDE_FILTERS:
        for value in filters:
            text = text.replace(value, "")
    return text.replace(" ", "").replace(",", "")


def repeated_folders(path: str) -> int:
    """How many of a path's names came earlier in it. Numbers and initials count only in a long one."""
    is_long = path.count("/") > _DEEPEST_PLAIN_PATH
    names = [name for name in path.split("/") if is_long or (len(name) > 1 and not name.isdigit())]
    return len(names) - len(set(names))


def _without_dates(text: str, in_url: str) -> str:
    text = _NAMES_OF_DATES.sub("", _WHOLE_DATE.sub("", _DAYS_OF_A_MONTH.sub("", text)))
    # A step either way, for the links to the previous and the next.
    near = {int(number) + step for number in re.findall(r"\d{1,9}", in_url) for step in (-1, 0, 1)}
    return _NUMBER.sub(lambda found: "" if int(found[1]) in near else found[0], text)


def _is_numbered(href: str) -> bool:
    """`?p=7` and `?after=7` as often name an item."""
    return any(
        is_paging(name, value.removeprefix("-")) and paging_kind(name) != "cursor" and name != "p"
        for name, value in parameters_of(href)
    )


def _empty_pager(document: Document) -> None:
    for link in document.find_all("a"):
        if link.text.strip().isdigit() and _is_numbered(link.attr("href") or ""):
            link.clear()


def _answers_at_any_depth(document: Document, url: str, links: Collection[str]) -> bool:
    """Its marks are a long or repetitive path, or that `/x/more/` has the relative link `more/`."""
    segments = (path := path_of(url)).split("/")
    if len(segments) < 3:
        return False
    if repeated_folders(path) or len(segments) > _DEEPEST_PLAIN_PATH:
        return True
    tails = ("/".join(segments[-count:]) for count in range(2, min(len(segments), 5)))
    linked = [tail for tail in tails if folder_of(url) + tail in links]
    return any(document.select_one(f'a[href="{tail}"],a[href="./{tail}"]') for tail in linked)
