"""The ways to ask for what follows a JSON answer: a `Link` header, a next URL, a cursor, or a count."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from sitesift.lazy_pattern import lazy
from sitesift.media.json_answer import JsonAnswer, Told, is_whole_number, plain_key
from sitesift.urls import paging_kind, parameters_of, path_of, resolve, with_parameter, without_parameters

_LINK = lazy(r"""<([^>]*)>[^<]*?\brel\s*=\s*"?([^";,]*)""", re.IGNORECASE)
_ADDRESS = lazy(r"https?://|/[\w.-]+(?:[/?]|$)|[\w./-]*\?")
# These match a key in lower case, without its signs: `next_page_url` and `@odata.nextLink` alike.
_NEXT = lazy(r"(?:odata)?next(?:page|records|results)?(?:url|uri|link|href|offset|number|start)?")
_CURSOR = lazy(
    r"next\w*(?:cursor|token|mark|marker|key|id)|(?:end|after)?cursor|after|cursormark|page(?:token|info)"
    r"|(?:continuation|resumption|pagination|paging|scroll)(?:token|key|id|cursor)?|continue|marker|bookmark"
    r"|last(?:evaluated)?(?:key|id)|offset"
)
# A key with one of these words speaks of paging, though perhaps in a way that we do not know.
_OF_PAGING = lazy("pag(?:e|in)|next|more|remain|resum|continu|cursor|scroll|offset")
# Parameters to try where the answer names none. The first two are by far the most common.
_COUNTERS = ("page", "offset", "start", "skip", "from", "$offset", "$skip", "resultOffset", "startIndex")
_AFTER_AN_ID = ("starting_after", "after", "since_id", "after_id", "since")
_CURSOR_NAMES = ("cursor", "after", "page", "start_cursor")
# The parameter that goes with a page size, by that size's name.
_BESIDE_SIZE = {"rows": "start", "$top": "$skip", "maxResults": "startAt", "page[size]": "page[number]"}
# An answer with fewer or more records than these, and no word of more, is the whole list.
_SMALLEST_PAGE, _LARGEST_PAGE = 5, 10_000
_USUAL_SIZES = (10, 12, 15, 20, 24, 25, 30, 40, 48, 50, 60, 100, 200, 250, 500, 1000, 2000, 5000, 10_000)


class Way(NamedTuple):
    url: str
    by: Literal["address", "cursor", "count"]
    is_sure: bool  # the answer or its own URL names the parameter; otherwise that is a guess


class Onward(NamedTuple):
    ways: list[Way]  # the likeliest first; none if the answer says that it is the last
    promise: str | None = None  # how the answer says that there is more


def next_in_header(url: str, link_header: str) -> str | None:
    target = _relations(link_header).get("next")
    return resolve(url, target) if target is not None else None


def onward_from(answer: JsonAnswer) -> Onward:
    header = answer.headers.get("link", "")
    if named := next_in_header(answer.url, header):
        return Onward([Way(named, "address", True)], "names a next page")
    if _relations(header).keys() & {"prev", "previous", "first", "last"} or answer.has_more is False:
        return Onward([])
    nexts = [told for told in answer.told if _NEXT.fullmatch(told.plain)]
    tokens = nexts + [told for told in answer.told if _is_cursor(told)]
    for told in tokens:
        if _is_address(told) and (named := resolve(answer.url, told.value)):
            return Onward([Way(named, "address", True)], "names a next page")
    if ways := _surest(_by_cursor(answer, tokens)):
        is_echo = ways[0].url == answer.url and not answer.has_more
        return Onward(ways, None if is_echo else "gives a cursor")
    flagged = "says that it has more" if answer.has_more or any(t.value is True for t in nexts) else None
    said_last = any(not told.value for told in tokens if told.plain.startswith("next"))
    if (said_last or not answer.count or _has_cursor(answer)) and not flagged:
        return Onward([])
    return _by_counting(answer, flagged)


def looks_full(answer: JsonAnswer) -> bool:
    """Whether it has as many records as a page might be limited to."""
    count = answer.count
    return count == answer.size or (count >= _SMALLEST_PAGE and any(count % step == 0 for step in (4, 5, 6)))


def has_usual_size(answer: JsonAnswer) -> bool:
    """Whether a server more likely cut it at 20 or 100 records than had just so many. A file is never cut."""
    is_file = path_of(answer.url).endswith(".json") or "last-modified" in answer.headers
    is_stated = any(told.plain == "count" and told.value == answer.count for told in answer.told)
    return answer.count in _USUAL_SIZES and not (is_file or is_stated)


def speaks_of_paging(answer: JsonAnswer) -> bool:
    """As `"remaining": 43` and `"pagination": {"last": 6}` do, but not `"page": 1` alone."""
    return any(
        _OF_PAGING.search(told.parent + told.plain) and told.value not in (None, "", 0, 1, "0", "1")
        for told in answer.told
    )


def is_about_paging(key: str) -> bool:
    plain = plain_key(key)
    return bool(_NEXT.fullmatch(plain) or _CURSOR.fullmatch(plain) or paging_kind(key))


def _relations(link_header: str) -> dict[str, str]:
    return {rel: target for target, rels in _LINK.findall(link_header) for rel in rels.lower().split()}


def _is_cursor(told: Told) -> bool:
    """An `offset` that is a number tells where this answer starts. Any other is a cursor."""
    if told.parent in ("params", "query", "request"):  # the request, repeated
        return False
    if told.plain == "offset":
        return isinstance(told.value, str) and not is_whole_number(told.value)
    return bool(_CURSOR.fullmatch(told.plain))


def _is_address(told: Told) -> bool:
    """A cursor in base 64 may start with a slash too."""
    if not isinstance(told.value, str):
        return False
    return bool(_ADDRESS.match(told.value)) if _NEXT.fullmatch(told.plain) else "://" in told.value


def _has_cursor(answer: JsonAnswer) -> bool:
    """Whether a cursor led here that the list itself gave, so that the lack of another is its end."""
    return any(
        value and name not in _AFTER_AN_ID and (kind == "cursor" or (kind and not is_whole_number(value)))
        for name, value in parameters_of(answer.url)
        for kind in [paging_kind(name)]
    )


def _surest(ways: Iterable[Way]) -> list[Way]:
    """Where the URL's own parameter leads on, no other is tried."""
    found = list({way.url: way for way in ways}.values())
    return [way for way in found if way.is_sure][:1] or found


def _by_cursor(answer: JsonAnswer, tokens: list[Told]) -> Iterator[Way]:
    url, asked = answer.url, dict(parameters_of(answer.url))
    # `"continue": {"apcontinue": "Lamp", "continue": "-||"}` and `"next": {"page": 2}` hold parameters.
    parameters = [
        told for told in answer.told if told.parent in ("continue", "next") and told.value is not None
    ]
    if any(told.parent == "continue" or paging_kind(told.key) for told in parameters):
        url = without_parameters(url, [name for name in asked if name.endswith("continue")])
        for told in parameters:
            url = with_parameter(url, told.key, str(told.value))
        yield Way(url, "cursor", True)
        return
    for told in tokens:
        if not told.value or type(told.value) not in (str, int):
            continue
        is_number = is_whole_number(told.value) and bool(_NEXT.fullmatch(told.plain))
        bare = re.sub(r"(?i)^_?next[_-]?|^_", "", told.key)
        names = [bare[:1].lower() + bare[1:]] if bare and told.plain != "endcursor" else []
        if is_number:
            names += ["page"] if int(told.value) == 2 else ["offset", "start", "cursor"]
        else:
            names += [told.key] if told.plain != "endcursor" else ["after"]
            names += [*(["pagination_token"] if "token" in told.plain else []), *_CURSOR_NAMES]
        kinds = ("page", "offset", "cursor") if is_number else ("cursor",)
        own = [name for name in asked if paging_kind(name) in kinds]
        # A cursor must not be mistaken for the `page=1` that the user typed.
        own += [name for name in names if name in asked and (is_number or not _counts(name, asked[name]))]
        for name in own or names:
            yield Way(with_parameter(url, name, str(told.value)), "cursor", bool(own))


def _counts(name: str, value: str) -> bool:
    return paging_kind(name) in ("page", "offset") and is_whole_number(value)


def _is_an_id(value: str, answer: JsonAnswer) -> bool:
    """As against the user's own `since=2024-01-01` or `after=1700000000`."""
    first = str(answer.ids[0]) if answer.ids else ""
    if value.isdecimal() or first.isdecimal():
        return value.isdecimal() and first.isdecimal() and len(value) <= len(first) + 1
    return bool(first) and not re.match(r"\d{4}-\d\d-", value)


def _by_counting(answer: JsonAnswer, flagged: str | None) -> Onward:
    count, total, pages = answer.count, answer.total, answer.pages
    stated = f"says that there are {total:,} records" if total else None
    asked = dict(parameters_of(answer.url))
    after = (name for name in _AFTER_AN_ID if name in asked and _is_an_id(asked[name], answer))
    if answer.ids and (name := next(after, None)):
        return Onward([Way(with_parameter(answer.url, name, str(answer.ids[-1])), "count", True)], flagged)
    offset, page = answer.asked("offset"), answer.asked("page")
    if offset and not page:
        reached = offset[1] + count
        way = Way(with_parameter(answer.url, offset[0], str(reached)), "count", True)
        promise = flagged or (stated if reached < total else None)
        return Onward([] if reached == total and offset[1] and not flagged else [way], promise)
    if page:
        way = Way(with_parameter(answer.url, page[0], str(page[1] + 1)), "count", True)
        promise = flagged or (f"says that there are {pages:,} pages" if page[1] + 1 < pages else None)
        return Onward([] if 0 < pages <= page[1] and not flagged else [way], promise)
    promise = flagged or (stated if count < total else None)
    promise = promise or (f"says that there are {pages:,} pages" if pages > 1 else None)
    is_page_sized = _SMALLEST_PAGE <= count <= _LARGEST_PAGE or count == answer.size
    is_whole = pages == 1 or (total == count and not looks_full(answer))
    if not promise and (is_whole or not is_page_sized):
        return Onward([])
    return Onward(_surest(_guesses(answer, is_promised=bool(promise))), promise)


def _guesses(answer: JsonAnswer, *, is_promised: bool) -> Iterator[Way]:
    """For a first page. What its envelope repeats and what its URL's page size goes with come first."""
    own = [told for told in answer.told if told.parent not in ("next", "prev", "previous", "first", "last")]
    echoes = {told.key: int(told.value) for told in own if _counts(told.key, str(told.value))}
    for told in own:
        if told.plain in ("number", "currentpage", "pagenumber") and is_whole_number(told.value):
            echoes["page"] = int(told.value)
    size = answer.asked_size[0] if answer.asked_size else ""
    beside = _BESIDE_SIZE.get(size) or size.replace("limit", "offset")
    likely: list[str] = [name for name in ("page", "offset", "start") if name in echoes]
    likely += [*echoes, *([beside] if paging_kind(beside) else [])]
    common = _COUNTERS if is_promised or looks_full(answer) else _COUNTERS[:2]
    by_id = _AFTER_AN_ID if answer.ids and (is_promised or looks_full(answer)) else ()
    # "has_more", with no total and no position, is the mark of a list that goes on from its last id.
    order = (*likely, *by_id[:1], *common, *by_id[1:]) if answer.has_more else (*likely, *common, *by_id)
    for name in dict.fromkeys(order):
        if name in dict(parameters_of(answer.url)):  # and so it is the user's filter
            continue
        if name in _AFTER_AN_ID:
            values = [answer.ids[-1]]
        elif paging_kind(name) == "offset":
            values = [echoes.get(name, 0) + answer.count]
        else:  # pages may count from 0, and then `page=2` would pass one over
            values = [echoes[name] + 1] if name in echoes else [1, 2]
        for value in values:
            yield Way(with_parameter(answer.url, name, str(value)), "count", False)
