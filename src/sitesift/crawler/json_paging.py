"""Find the next page of a JSON answer: by a `Link` header, a next URL, a cursor, or a page or offset."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from sitesift.urls import is_paging, parameters_of, resolve, with_parameter

_LINK = re.compile(r"""<([^>]*)>[^<]*?\brel\s*=\s*"?([^";,]*)""", re.IGNORECASE)
# These match a key in lower case, without its signs: `next_page_url` and `@odata.nextLink` alike.
_NEXT = re.compile(r"(?:odata)?next(?:page|records|results)?(?:url|uri|link|href|offset|number)?")
_CURSOR = re.compile(r"next\w*(?:cursor|token)|(?:end)?cursor|after|continuation(?:token)?")
_HAS_MORE = re.compile(r"has(?:more|next)\w*|more(?:results)?")
_TOTAL = re.compile(r"total(?:count|results|items|records|elements|hits|entries)?|count|numfound|nbhits")
_PAGES = re.compile(r"(?:total|num|nb)?pages|pagecount|lastpage")
_SIZE = re.compile(r"limit|(?:page)?size|perpage|rows|count")
_OFFSET = re.compile(r"offset|skip|start(?:index|at)?|from")
_PAGE = re.compile(r"(?:current)?page(?:number|no)?")
_DEEPEST = 3


class NextPage(NamedTuple):
    url: str
    is_promised: bool  # the answer says that there is more; otherwise it is only tried


def load(body: bytes) -> Any:
    """None for what is not JSON after all."""
    try:
        return orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError:
        return None


def next_page(url: str, link_header: str, data: Any) -> NextPage | None:
    relations = {rel: target for target, rels in _LINK.findall(link_header) for rel in rels.lower().split()}
    if "next" in relations:
        return _promised(resolve(url, relations["next"]))
    if relations.keys() & {"prev", "previous", "first", "last"}:
        return None
    told = [(_plain(key), key, value) for key, value in _envelope(data)]
    if any(_HAS_MORE.fullmatch(plain) and value is False for plain, _, value in told):
        return None
    onward = [(key, value) for plain, key, value in told if _NEXT.fullmatch(plain)]
    onward += [(key, value) for plain, key, value in told if _CURSOR.fullmatch(plain)]
    for _, value in onward:
        if isinstance(value, str) and re.match(r"https?://|/|[\w.-]*\?", value):
            return _promised(resolve(url, value))
    for key, value in onward:
        if value and type(value) in (str, int):
            return _promised(with_parameter(url, _parameter_for(key, value, url), str(value)))
    if (onward and not any(value for _, value in onward)) or not (count := record_count(data)):
        return None
    return _counted_on(url, told, count)


def record_count(data: Any, depth: int = 0) -> int:
    """The length of its longest list, outside any record."""
    if isinstance(data, dict) and depth < _DEEPEST:
        return max((record_count(value, depth + 1) for value in data.values()), default=0)
    return len(data) if isinstance(data, list) else 0


def markup_in(body: bytes) -> str | None:
    """The rows of a "load more" answer that wraps them in JSON: `{"html": "<li>...", "next": 3}`."""
    data = load(body)
    texts = (value for _, value in _envelope(data) if isinstance(value, str) and value.lstrip()[:1] == "<")
    return None if record_count(data) else max(texts, key=len, default=None)


def _counted_on(url: str, told: list[tuple[str, str, Any]], count: int) -> NextPage | None:
    """By a page number or offset, which the URL has or the answer repeats."""
    asked = [(_plain(name), name, int(value)) for name, value in parameters_of(url) if _is_number(value)]
    said = [(plain, key, int(value)) for plain, key, value in told if _is_number(value)]

    def find(pattern: re.Pattern[str], among: list[tuple[str, str, int]]) -> tuple[str, int] | None:
        return next(((key, value) for plain, key, value in among if pattern.fullmatch(plain)), None)

    total = max(
        (value for plain, _, value in said if _TOTAL.fullmatch(plain) and plain != "count"), default=0
    )
    total = total or max((value for plain, _, value in said if plain == "count" and value > count), default=0)
    pages, size = find(_PAGES, said), find(_SIZE, asked)
    is_promised = any(_HAS_MORE.fullmatch(plain) and value is True for plain, _, value in told)
    page = find(_PAGE, asked) or next(((name, n) for _, name, n in asked if is_paging(name, str(n))), None)
    offset = find(_OFFSET, asked) or (None if page else find(_OFFSET, said))
    if not (page or offset):
        if echoed := find(_PAGE, said):
            page = "page", echoed[1]
        elif not (is_promised or total > count or pages or (size and size[1] == count)):
            return None
        elif size and size[0] == "limit":
            offset = "offset", 0
    if offset:
        is_last = 0 < total <= offset[1] + count
        return (
            None if is_last else NextPage(with_parameter(url, offset[0], str(offset[1] + count)), total > 0)
        )
    name, number = page or ("page", 1)
    # Pages may count from 0 or 1, so the one after the last is tried unless the total is in hand.
    if not is_promised and ((pages and number >= pages[1]) or 0 < total <= count):
        return None
    is_promised |= bool(pages and number + 1 < pages[1]) or (number <= 1 and total > 2 * count)
    return NextPage(with_parameter(url, name, str(number + 1)), is_promised)


def _envelope(data: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The keys and plain values around the records. `{"next": {"href": ...}}` gives "next"."""
    if not isinstance(data, dict) or depth == _DEEPEST:
        return
    for key, value in data.items():
        if isinstance(value, list):
            links = (each for each in value[:10] if isinstance(each, dict) and "links" in key)
            yield from ((str(link.get("rel")), link.get("href")) for link in links)
        elif not isinstance(value, dict):
            yield key, value
        elif target := value.get("href") or value.get("url"):
            yield key, target
        else:
            yield from _envelope(value, depth + 1)


def _parameter_for(key: str, value: str | int, url: str) -> str:
    """`nextPageToken` goes back as `pageToken`, unless the URL already has a name for it."""
    if name := next((name for name, given in parameters_of(url) if is_paging(name, given)), None):
        return name
    if (plain := _plain(key)) == "endcursor":
        return "after"
    name = key if plain == "nexttoken" else re.sub(r"(?i)^next[_-]?", "", key)
    return name[:1].lower() + name[1:] if name else "page" if value == 2 else "cursor"


def _promised(url: str | None) -> NextPage | None:
    return NextPage(url, True) if url else None


def _plain(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()


def _is_number(value: Any) -> bool:
    return type(value) in (str, int) and str(value).isdecimal() and len(str(value)) < 12
