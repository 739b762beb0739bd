"""What a JSON answer holds: its records, and what the envelope around them says of the whole list."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import orjson

from sitesift.lazy_pattern import lazy
from sitesift.urls import PagingKind, paging_kind, parameters_of

_DEEPEST = 4
_LONGEST_LIST = 10**9
_FEWEST_ROWS = 3
_LONGEST_MESSAGE = 200
# These match a key in lower case, without its signs: `total_count` and `X-Total-Count` alike.
_ABOUT_RECORDS = lazy(
    r"fields|columns|facets?\w*|aggregations|included|\w*links|errors?|warnings|filters|sort|breadcrumbs"
)
_RECORDS = lazy("items|results|records|data|hits|rows|docs|value|content|entries|features")
_PAGING_HEADER = lazy(r"x-(?:wp-|pagination-)?(?:total|next|page-count)")
_HAS_MORE = lazy(
    r"has(?:more|next)\w*|more(?:results|items|records|pages|data)?(?:available)?|(?:is)?truncated|exceeded\w*limit"
)
_IS_LAST = lazy(r"(?:is)?last(?:page)?|done|endofrecords")
_TOTAL = lazy(
    r"(?:odata)?(?:total(?:count|results?|items?|records?|elements|hits|entries|rows|size)?(?:count)?"
    r"|(?:result|record|item|hit)s?(?:count|total)|count|(?:num)?found|nbhits|numresults|numbermatched)"
)
_PAGES = lazy(r"(?:total|num|nb|numberof)?pages|pagecount|lastpage|totalpage")
_SIZE = lazy(
    r"(?:page)?(?:limit|size)|\w*perpage|rows|count|top|take|max(?:results|records)|resultrecordcount"
)
_ID = lazy(r"_?id|uu?id", re.IGNORECASE)
_ERROR = lazy(r"errors?|error(?:message|msg|code|description)|err(?:msg)?|exception|fault")
_MESSAGE = lazy(r"message|msg|detail|reason|note|information")
_BESIDE_MESSAGE = lazy(r"status\w*|code|title|type|retry\w*|\w*url|requestid|timestamp|data|results?")


class Told(NamedTuple):
    plain: str  # the key in lower case, without its signs
    key: str
    value: Any
    parent: str = ""  # the plain key of the object that holds it


@dataclass(frozen=True)
class JsonAnswer:
    url: str
    data: Any  # None for what is not JSON after all
    headers: Mapping[str, str]

    @classmethod
    def read(cls, url: str, body: bytes, headers: Mapping[str, str]) -> "JsonAnswer":
        try:
            return cls(url, orjson.loads(body.removeprefix(b"\xef\xbb\xbf")), headers)
        except orjson.JSONDecodeError:
            return cls(url, None, headers)

    @cached_property
    def lists(self) -> list[tuple[str, list[Any]]]:
        """Each with its plain key."""
        return list(_lists(self._root))

    @cached_property
    def records(self) -> list[Any] | None:
        """The list with a usual name, or else the longest, of objects if any. None without a list."""

        def rank(named: tuple[str, list[Any]]) -> tuple[bool, bool, int]:
            key, items = named
            has_objects = bool(items) and isinstance(items[0], dict | list)
            return bool(_RECORDS.fullmatch(key)) and (has_objects or not items), has_objects, len(items)

        return max(self.lists, key=rank)[1] if self.lists else None

    @cached_property
    def _root(self) -> Any:
        """`[{"page": 1}, [...]]` is an envelope too."""
        is_pair = isinstance(self.data, list) and [*map(type, self.data[:3])] == [dict, list]
        return self.data[0] | {"records": self.data[1]} if is_pair else self.data

    @property
    def count(self) -> int:
        return len(self.records or ())

    @property
    def has_rows(self) -> bool:
        """Whether its records could make a table, as against a few settings or tags."""
        first = self.records[0] if self.records else None
        return self.count >= _FEWEST_ROWS and isinstance(first, dict) and len(first) > 1

    @cached_property
    def ids(self) -> list[Any]:
        """Each record's id, if all have one of their own."""
        first = self.records[0] if self.records else None
        for key in filter(_ID.fullmatch, first if isinstance(first, dict) else ()):
            ids = [record.get(key) for record in self.records or () if type(record) is dict]
            if set(map(type, ids)) <= {str, int} and len(set(ids)) == self.count:
                return ids
        return []

    @cached_property
    def told(self) -> list[Told]:
        """The keys and plain values around the records, and then the headers that do the same."""
        own = {name[2:]: value for name, value in self.headers.items() if _PAGING_HEADER.match(name)}
        if whole := re.search(r"\d-\d+/(\d+)$", self.headers.get("content-range", "")):
            own["total"] = whole[1]
        named = {
            re.sub("^(?:wp|pagination)-", "", name).replace("-", "_"): value for name, value in own.items()
        }
        return [*_envelope(self._root), *(Told(plain_key(key), key, value) for key, value in named.items())]

    @cached_property
    def has_more(self) -> bool | None:
        """What a flag says, such as `"has_more": true` or `"last": false`."""
        flags = [told for told in self.told if isinstance(told.value, bool)]
        said = [flag.value for flag in flags if _HAS_MORE.fullmatch(flag.plain)]
        said += [not flag.value for flag in flags if _IS_LAST.fullmatch(flag.plain)]
        return any(said) if said else None

    @cached_property
    def total(self) -> int:
        """Of the whole list, or 0. A mere `count` that is this answer's own says nothing."""
        stated = (
            int(told.value)
            for told in self.told
            if _TOTAL.fullmatch(told.plain) and is_whole_number(told.value)
            if "total" in told.plain or int(told.value) != self.count
        )
        is_at_least = any(told.plain == "relation" and told.value == "gte" for told in self.told)
        return max(stated, default=0) + is_at_least

    @property
    def pages(self) -> int:
        return self._stated(_PAGES)

    @property
    def size(self) -> int:
        """How many records a full answer has, or 0."""
        stated = self._stated(_SIZE, but="count")
        return stated or (self.asked_size[1] if self.asked_size else 0)

    @cached_property
    def asked_size(self) -> tuple[str, int] | None:
        """The name and value of the URL's `limit=50`."""
        numbers = ((name, int(value)) for name, value in parameters_of(self.url) if is_whole_number(value))
        return next(((name, size) for name, size in numbers if _SIZE.fullmatch(plain_key(name))), None)

    def asked(self, kind: PagingKind) -> tuple[str, int] | None:
        """The name and value of the URL's page number or offset."""
        numbers = ((name, int(value)) for name, value in parameters_of(self.url) if is_whole_number(value))
        # `from=2020` and `start=1700000000` are filters, where the list is not that long.
        limit = self.total if self.count and self.total > self.count else _LONGEST_LIST
        found = ((name, number) for name, number in numbers if paging_kind(name) == kind)
        return next(((name, number) for name, number in found if number <= limit), None)

    @property
    def error(self) -> str | None:
        """What an answer without records says has gone wrong, whatever its status."""
        if self.count and isinstance(self.data, list):
            return None
        if self._lacks_stated_records():
            return "no records, though its own total says that there are some"
        if not isinstance(self.data, dict):
            return None
        top = {plain_key(key): value for key, value in self.data.items()}
        errors = [
            value for key, value in top.items() if _ERROR.fullmatch(key) and value not in (0, "0") and value
        ]
        messages = [value for key, value in top.items() if _MESSAGE.fullmatch(key) and value]
        has_failed = False in (top.get("ok", True), top.get("success", True)) or (
            str(top.get("status")).lower() in ("error", "fail", "failed", "failure")
        )
        if self.count and not (has_failed and self.records in messages):
            return None
        is_bare_message = (
            self.records is None
            and any(isinstance(message, str) for message in messages)
            and all(_MESSAGE.fullmatch(key) or _BESIDE_MESSAGE.fullmatch(key) for key in top)
            and not any(isinstance(value, dict) and value for value in top.values())
        )
        if not (errors or has_failed or is_bare_message):
            return None
        said = next((each for each in (*errors, *messages) if each is not True), "no reason given")
        text = said if isinstance(said, str) else orjson.dumps(said).decode()
        return "an error: " + "".join(filter(str.isprintable, text[:_LONGEST_MESSAGE]))

    @property
    def markup(self) -> str | None:
        """The rows of a "load more" answer that wraps them in JSON: `{"html": "<li>...", "next": 3}`."""
        texts = (told.value for told in self.told if isinstance(told.value, str))
        rows = (text for text in texts if text.lstrip().startswith("<"))
        return None if self.count else max(rows, key=len, default=None)

    def _stated(self, pattern: re.Pattern[str], but: str = "") -> int:
        found = (told.value for told in self.told if pattern.fullmatch(told.plain) and told.plain != but)
        return next((int(value) for value in found if is_whole_number(value)), 0)

    def _lacks_stated_records(self) -> bool:
        if self.records != []:
            return False
        if offset := self.asked("offset"):
            return offset[1] < self.total
        page = self.asked("page")  # which may count from 0 or from 1
        return page is not None and (page[1] < self.pages or 0 < page[1] * self.size < self.total)


@lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()


def is_whole_number(value: Any) -> bool:
    return type(value) in (str, int) and str(value).isdecimal() and len(str(value)) < 12


def _lists(data: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(data, list):
        yield name, data
    elif _is_keyed_by_id(data):
        yield name, list(data.values())
    elif isinstance(data, dict) and depth < _DEEPEST:
        for key, value in data.items():
            if not _ABOUT_RECORDS.fullmatch(plain_key(key)):
                yield from _lists(value, plain_key(key), depth + 1)


def _is_keyed_by_id(data: Any) -> bool:
    """`{"17": {...}, "23": {...}}`"""
    if not (isinstance(data, dict) and data):
        return False
    return all(isinstance(value, dict) and re.search(r"\d", key) for key, value in data.items())


def _envelope(data: Any, parent: str = "", depth: int = 0) -> Iterator[Told]:
    """`{"next": {"href": ...}}` gives "next", and `{"total": {"value": 95}}` gives "total"."""
    if not isinstance(data, dict) or depth == _DEEPEST or _is_keyed_by_id(data):
        return
    for key, value in data.items():
        plain = plain_key(key)
        if isinstance(value, list):
            for link in value[:10] if plain.endswith(("link", "links")) else ():
                if isinstance(link, dict):
                    rel = str(link.get("rel") or link.get("relation"))
                    yield Told(plain_key(rel), rel, link.get("href") or link.get("url"), plain)
        elif not isinstance(value, dict):
            yield Told(plain, key, value, parent)
        else:
            own = (value[name] for name in ("href", "url", "uri", "link", "value") if value.get(name))
            yield from (Told(plain, key, each, parent) for each in own if type(each) in (str, int))
            yield from _envelope(value, plain, depth + 1)
