"""When two rows, or two pages, are one item. Only proof counts: a lost row is worse than a doubled one."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from sitesift.models import Page, RawCell
from sitesift.page.parse import parse
from sitesift.page.relative_times import SOME_TIME_AGO, without_relative_times
from sitesift.page.text import visible_lines
from sitesift.urls import parameters_of, url_key

# After a picture's file name, a query holds a size, a signature or a cache breaker.
_PICTURE_QUERY = re.compile(r"(?<=\.(?:jpg|png|gif|svg))\?.*|(?<=\.(?:jpeg|webp|avif))\?.*", re.IGNORECASE)
_WORD, _DIGITS, _PUNCTUATION = re.compile(r"[^\W\d_]+"), re.compile(r"\d+"), re.compile(r"[\W_]+")
# Each language writes these its own way: 2024-05-03, 03.05.2024, 3 de mayo de 2024, May 3, 2024, 14:30.
_DATE_OR_TIME = re.compile(
    r"\b(?:\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{2,4}|\d\d?[^\d]{1,18}(?:19|20)\d\d|\d\d?:\d\d)\b"
)
_LANGUAGE_PARAMETERS = ("lang", "locale", "hl", "language")
_FRAME = "title, nav, [class*=breadcrumb], body > header, body > footer"


def steady(cell: RawCell) -> str:
    """A cell without what differs on each visit: tracking parameters, and times such as "2 days ago"."""
    if isinstance(cell, list):
        return " | ".join(map(steady, cell))
    text = cell or ""
    if text.startswith(("http://", "https://")) and " " not in text:
        address, mark, fragment = text.partition("#")
        return _PICTURE_QUERY.sub("", url_key(address)) + mark + fragment
    return without_relative_times(text)


def same_value(earlier: RawCell, later: RawCell) -> bool:
    if earlier == later or (first := steady(earlier)) == (second := steady(later)):
        return True
    # "Posted yesterday" becomes "Posted 3 May" in time.
    pieces = first.split(SOME_TIME_AGO)
    return len(pieces) > 1 and bool(re.fullmatch(".{1,40}".join(map(re.escape, pieces)), second))


def same_row(
    one: Mapping[str, RawCell],
    other: Mapping[str, RawCell],
    *,
    ignoring: Collection[str] = (),
    alike: Callable[[RawCell, RawCell], bool] = same_value,
) -> bool:
    """Whether two rows with one key are one item: no cell that both show differs.

    `ignoring` are the columns that say where a row stands, such as its rank, and not what it is.
    """
    return all(
        alike(cell, other[column])
        for column, cell in one.items()
        if column in other and column not in ignoring
    )


@dataclass(frozen=True, slots=True)
class Shown:
    """What a page says of its own: its cells where a template has read it, and otherwise its lines."""

    url: str
    values: Sequence[str]
    heading: str = ""
    language: str = ""
    links: Collection[str] = ()  # those of the values that are nothing but links


def shown_by(page: Page) -> Shown:
    document = parse(page)
    data = [script.text for script in document.select("script[type*=json]")]
    for element in document.select(_FRAME):
        element.clear()
    states = ["disabled"] * len(document.select("button[disabled], input[disabled]"))
    headings = [" ".join(heading.text.split()) for heading in document.find_all("h1")]
    language = (document.root.attr("lang") if document.root else "") or ""
    lines = [*visible_lines(document), *data, *states]
    for link in document.select("a[href]"):
        link.clear()
    links = set(lines).difference(visible_lines(document), data, states)
    return Shown(page.url, lines, "".join(headings[-1:]), language[:2].lower(), links)


def same_page(copy: Shown, original: Shown, *, declared: bool) -> bool:
    """Whether they show one item. `declared` if a canonical or `hreflang` link says so.

    Such a link excuses words that are translated or only echo the address. It never excuses a figure.
    """
    if declared and is_translation(copy, original):
        is_home = "/" not in url_key(original.url).rstrip("/")  # which some sites name on every page
        is_deeper = url_key(copy.url).partition("?")[0].rstrip("/").count("/") > 1
        return _figures(copy) == _figures(original) and not (is_home and is_deeper)
    if not copy.values or copy.heading != original.heading:
        return False
    if declared:
        # Only the original links to its copies: "Print this page".
        own = [value for value in original.values if value not in original.links or value in copy.values]
        return _without_echoes(copy, original.url) == _without_echoes(replace(original, values=own), copy.url)
    if _are_siblings(copy.url, original.url):
        return False
    return [*map(steady, copy.values)] == [*map(steady, original.values)]


def is_translation(one: Shown, other: Shown) -> bool:
    if one.language and other.language and one.language != other.language:
        return True
    differences = set(parameters_of(one.url)) ^ set(parameters_of(other.url))
    return any(name in _LANGUAGE_PARAMETERS for name, _ in differences)


def path_and_query(url: str) -> tuple[str, set[str]]:
    path, _, query = url_key(url).partition("?")
    return path, set(query.split("&")) - {""}


def _figures(page: Shown) -> set[str]:
    texts = (
        _DATE_OR_TIME.sub("", steady(value)) for value in page.values if not value.startswith(("{", "["))
    )
    return {figure.lstrip("0") for text in texts for figure in _DIGITS.findall(text)}


def _without_echoes(page: Shown, other_url: str) -> list[str]:
    """`/sale/p/7` may say "Sale". But where `?colour=red` says "Colour: red", that is the variant shown."""
    own, other = (set(_WORD.findall(unquote(url).casefold())) for url in (page.url, other_url))
    echoes, chosen = own - other, {value.casefold() for _, value in parameters_of(page.url)}
    kept = []
    for value in page.values:
        text = steady(value).casefold()
        if text.rpartition(":")[2].strip() not in chosen:
            text = _WORD.sub(lambda word: "" if word[0] in echoes else word[0], text)
        if _PUNCTUATION.sub("", text):
            kept.append("".join(text.split()))
    return kept


def _are_siblings(url: str, other: str) -> bool:
    """`/p/8` beside `/p/7`, or `?id=8` beside `?id=7`, is another item even if it says the same."""
    (path, query), (other_path, other_query) = path_and_query(url), path_and_query(other)
    parts, other_parts = path.rstrip("/").split("/"), other_path.rstrip("/").split("/")
    if parts == other_parts:
        return not (other_query <= query or query <= other_query)
    return query == other_query and parts[:-1] == other_parts[:-1]
