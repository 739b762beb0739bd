"""Whether a page shows anything that the stored pages do not: a row of a list, or words of its own."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from sitesift.actions import is_identifier
from sitesift.crawler.page_facts import PageFacts
from sitesift.media.kinds import declared_kind
from sitesift.page.links import read_head
from sitesift.page.parse import Document, Element, parse
from sitesift.store import Store
from sitesift.store.addresses import Addresses
from sitesift.urls import parameters_of, path_of, plain_path, resolve, url_key

_WORD = re.compile(r"\w+(?:[.,]\d+)*")
_MOMENT = re.compile(r"\d+(?::\d\d){1,2}|\d+(?:[/-]\d+){2}")  # each view writes times and dates its own way
_FEWEST_ROWS, _LONG_LIST = 3, 10
# What a printed or a reply view adds to its page: "Printed from our site", "Cancel reply".
_FEW_WORDS = 8
_HEADER_SHARE = 0.15  # of a list's words, for "12 rows where state is CA, sorted by name"
_MOST_LISTS, _MOST_COMPARED = 64, 300
_NOT_CONTENT = "script, style, nav, select"


@dataclass(slots=True)
class _List:
    """What the stored pages at one path have shown."""

    unread: list[int]
    selector: str = ""  # of its rows
    marks: set[int] = field(default_factory=set)  # the hashes of the rows' texts and links
    words: set[int] = field(default_factory=set)  # and of their words
    rows: int = 0


class _Row(NamedTuple):
    marks: set[int]  # the hashes of its text, and of the links that no other row of its page has
    words: set[int]


class Novelty:
    def __init__(self, store: Store, addresses: Addresses) -> None:
        self._store = store
        self._addresses = addresses
        self._lists: dict[str, _List] = {}
        self._words = lru_cache(maxsize=2 * _MOST_COMPARED)(self._stored_words)

    def note_stored(self, url: str, page_id: int) -> None:
        if self._lists and (known := self._lists.get(plain_path(url))):
            known.unread.append(page_id)

    def rows_seen(self, url: str) -> int:
        return self._list(url).rows

    def has_new_rows(self, facts: PageFacts, list_url: str) -> bool | None:
        """None unless it has rows in the markup of the list at that URL's path."""
        known = self._list(list_url)
        rows = list(_rows(parse(facts.page), facts.page.url, known.selector))
        return any(known.marks.isdisjoint(row.marks) for row in rows) if rows else None

    def repeats_list(self, facts: PageFacts, list_url: str) -> bool:
        """Whether its own long list has no word that the other lacks, as a table's export or printout."""
        document = parse(facts.page)
        rows = list(_rows(document, facts.page.url, _row_selector(document)))
        return len(rows) >= _LONG_LIST and all(row.words <= self._list(list_url).words for row in rows)

    def new_words(self, facts: PageFacts, page_ids: Iterable[int]) -> tuple[set[str], int]:
        """Those of its words outside headings and links that none of these pages has, and how many it has."""
        document = parse(facts.page)
        for element in document.select(f"{_NOT_CONTENT}, title, h1, a"):
            element.clear()
        words = _words_in(document) - set(_WORD.findall(facts.heading.lower()))
        count = len(words)
        for page_id in list(page_ids)[:_MOST_COMPARED]:
            words -= self._words(page_id)
            if not words:
                break
        return words, count

    def says_little_more(self, facts: PageFacts, page_ids: Iterable[int]) -> bool:
        """A check on `has_new_rows`, which may have taken a menu for the list."""
        words, count = self.new_words(facts, page_ids)
        return len(words) <= max(_FEW_WORDS, _HEADER_SHARE * count)

    def adds_little(self, facts: PageFacts, page_id: int) -> bool:
        """A few words, and no number: another price or size is data."""
        words, _ = self.new_words(facts, [page_id])
        return len(words) <= _FEW_WORDS and all(map(str.isalpha, words))

    def is_copy(self, facts: PageFacts, original_id: int, original: PageFacts) -> bool:
        """Whether to believe that both have one canonical URL. Some sites give theirs to every page."""
        url, other = facts.page.url, original.page.url
        has_same_name = (
            path_of(url).rstrip("/").rpartition("/")[2] == path_of(other).rstrip("/").rpartition("/")[2]
        )
        differences = set(parameters_of(url)) ^ set(parameters_of(other))
        is_same_item = has_same_name and not any(is_identifier(name) for name, _ in differences)
        if facts.language != original.language and facts.language and original.language:
            return is_same_item or path_of(other).count("/") > 1
        if any(name in ("lang", "locale", "hl", "language") for name, _ in differences):
            return is_same_item
        if set(facts.heading.splitlines()[-1:]).isdisjoint(original.heading.splitlines()):
            return is_same_item and self.adds_little(facts, original_id)
        if self.has_new_rows(facts, other):
            return False
        return is_same_item or self.adds_little(facts, original_id)

    def _list(self, url: str) -> _List:
        if (path := plain_path(url)) not in self._lists:
            if len(self._lists) == _MOST_LISTS:
                del self._lists[next(iter(self._lists))]
            self._lists[path] = _List(self._addresses.stored_at(path))
        known = self._lists[path]
        for stored in filter(None, map(self._store.page, known.unread)):
            if declared_kind(stored.content_type) == "html":
                document = parse(self._store.load(stored))
                known.selector = known.selector or _row_selector(document)
                for row in _rows(document, stored.url, known.selector):
                    known.rows += known.marks.isdisjoint(row.marks)
                    known.marks |= row.marks
                    known.words |= row.words
        known.unread.clear()
        return known

    def _stored_words(self, page_id: int) -> set[str]:
        stored = self._store.page(page_id)
        return _words_in(parse(self._store.load(stored))) if stored else set()


def _words_in(document: Document | Element) -> set[str]:
    return set(_WORD.findall(_MOMENT.sub("", " ".join(document.strings).lower())))


def _row_selector(document: Document) -> str:
    """For the run of like siblings with the most text, apart from its longest one."""
    for element in document.select(f"{_NOT_CONTENT}, body > header, body > footer, aside"):
        element.clear()
    best, selector = 0, ""
    thirds = document.select(f"body :nth-of-type({_FEWEST_ROWS}):not(td, th, dd, br, span, option)")
    for parent, tag in dict.fromkeys((third.parent, third.tag) for third in thirds):
        if isinstance(parent, Element):
            rows = [row for row in parent.children if isinstance(row, Element) and row.tag == tag]
            lengths = sorted(len("".join(row.text.split())) for row in rows)
            if (weight := lengths[len(rows) // 2] * len(rows)) > best:
                best, selector = weight, f"{_step([parent])} > {_step(rows)}"
                if parent.tag == "tbody" and isinstance(parent.parent, Element):
                    selector = f"{_step([parent.parent])} > {selector}"
    return selector


def _step(elements: list[Element]) -> str:
    """Their tag, with a class that they all have."""
    classes = (
        name
        for name in (elements[0].attr("class") or "").split()
        if re.fullmatch(r"[a-zA-Z_][a-zA-Z_-]*", name)
    )
    shared = next((name for name in classes if all(element.has_class(name) for element in elements)), None)
    return re.sub(r"[^\w-]", r"\\\g<0>", elements[0].tag) + (f".{shared}" if shared else "")


def _rows(document: Document, url: str, selector: str) -> Iterator[_Row]:
    base = read_head(document, url).base
    rows = [
        row
        for row in (selector and document.select(selector)) or ()
        if row.tag != "tr" or row.select_one("td")
    ]
    links = [
        set(filter(None, (resolve(base, a.attr("href") or "") for a in row.select("a[href]"))))
        for row in rows
    ]
    # A link may carry the view along, as `/p/7?sort=name` does.
    keys = [{each for link in row for each in (url_key(link), path_of(link))} for row in links]
    counts = Counter(key for row in keys for key in row)
    for row, own in zip(rows, keys, strict=True):
        unique = (key for key in own if counts[key] == 1 and len(rows) > 1)
        yield _Row({hash("".join(row.text.split())), *map(hash, unique)}, set(map(hash, _words_in(row))))
