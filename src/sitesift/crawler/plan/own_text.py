"""What a page says that the pages around it do not."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from sitesift.crawler.plan.trail import Trail
from sitesift.media.kinds import declared_kind
from sitesift.models import Page
from sitesift.page.links import read_head
from sitesift.page.parse import Document, Text, parse
from sitesift.urls import url_key

_WORD = re.compile(r"\w+(?:[.,]\d+)*")
# Each view writes times and dates its own way, and some say how long they took: "Page: 12ms".
# Nor is a hash content.
_MOMENT = re.compile(
    r"\b[0-9a-f]{24,}\b|\d+(?::\d\d){1,2}|\d+(?:[/-]\d+){2}|[\d.]+ ?ms\b|0\.\d+ ?s(?:ec\w*)?\b"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_CUT_SHORT = re.compile(r"\b\w*(?:\.\.\.|…)")
_FRAME = "style, nav, footer, select, textarea, button, label, title"
# A short text is compared word by word. A longer one goes by runs of words, since any word may recur.
_LONGEST_LABEL, _RUN = 5, 3
# A page with this many phrases of its own plainly has content. Fewer may be a label or a count.
AMPLE_PHRASES = 8
_MOST_PHRASES = 400
_MOST_LINKED, _MOST_ITEMS = 40, 300
# Bytes. Forms and permalinks of one route do not differ by this much.
_PLAIN_DIFFERENCE = 20_000
_REMEMBERED_PAGES = 128
# Variants of one item have this share of their places in common.
_SAME_PLACES = 0.9


class OwnText:
    def __init__(self, trail: Trail) -> None:
        self._trail = trail
        self._words_of_all = lru_cache(maxsize=1)(lambda ids: "".join(map(self._read_words, ids)))
        self._words = lru_cache(maxsize=_REMEMBERED_PAGES)(self._read_words)

    def of(
        self,
        page_id: int,
        siblings: Iterable[int] = (),
        *,
        beside: Iterable[int] = (),
        items: Sequence[int] = (),
    ) -> list[str]:
        """Its phrases that are neither on the page that led to it, nor on one that it links to.

        What all its `siblings` say too is their template. With `items`, it is compared with all of those too.
        """
        trail, siblings = self._trail, [each for each in siblings if each != page_id]
        if not (page := trail.page(page_id)):
            return []
        if declared_kind(page.content_type) != "html":
            return [page.url] * _MOST_PHRASES
        document = parse(page)
        if read_head(document, page.url).rules >= {"noindex", "nofollow"} and not self._is_closed_site():
            return []  # an editor, a history or a login form
        for heading in document.select("h2, h3, h4"):  # as "Recently viewed", which only some of them have
            words = f" {' '.join(_words_in(heading.text))} "
            if any(words in self._words(each) for each in siblings):
                heading.clear()
        # "Message 12" at `/msg12` only echoes its address.
        numbers = set(_NUMBER.findall(page.url.split("/", 3)[3]))
        phrases = [
            each
            for each in _phrases(document)
            if numbers.isdisjoint(_NUMBER.findall(each)) or each.count(" ") > 2
        ]
        if siblings:
            phrases = [each for each in phrases if not all(each in self._words(one) for one in siblings)]
        menu = (
            set.intersection(*(set(trail.store.link_targets(each)) for each in siblings))
            if siblings
            else set()
        )
        linked = [each for each in trail.store.link_targets(page_id) if each not in menu][:_MOST_LINKED]
        # `/topic/lamps?post=7` may be any part of `/topic/lamps`.
        bare = trail.addresses.find(url_key(page.url).partition("?")[0]) if "?" in page.url else None
        twins = [bare.id, *trail.parts.get(bare.id, ())[:_MOST_LINKED]] if bare else []
        linked = [each for each in linked if trail.sources.get(each) != page_id]  # those may repeat it
        for other in dict.fromkeys(
            [trail.sources.get(page_id, page_id), *beside, *twins, *map(trail.landing, linked)]
        ):
            if phrases and other != page_id and other not in siblings:
                words = self._words(other)
                phrases = [each for each in phrases if each not in words]
        if phrases and items:
            words = self._words_of_all(tuple(items[:_MOST_ITEMS]))
            phrases = [each for each in phrases if each not in words]
        return phrases

    def differ_plainly(self, page_ids: Sequence[int]) -> bool:
        """By their lengths alone, which spares reading a manual's long pages word by word."""
        pages = filter(None, map(self._trail.page, page_ids))
        lengths = [len(page.body) for page in pages]
        return len(lengths) > 1 and max(lengths) - min(lengths) > _PLAIN_DIFFERENCE

    def adds_little(self, page: Page, other_id: int) -> bool:
        return sum(phrase not in self._words(other_id) for phrase in _phrases(parse(page))) < AMPLE_PHRASES

    def is_variant(self, page_id: int, item_id: int) -> bool:
        """Whether it is the item's page over again, but for a value: "Colour: red" for "Colour: blue"."""
        pages = [self._trail.page(each) for each in (page_id, item_id)]
        if not (pages[0] and pages[1]):
            return False
        own, other = _texts_by_place(pages[0]), _texts_by_place(pages[1])
        shared = own.keys() & other.keys()
        return len(shared) >= _SAME_PLACES * max(len(own), len(other)) and any(
            len(own[place]) == len(other[place]) and sorted(own[place]) != sorted(other[place])
            for place in shared
        )

    def _is_closed_site(self) -> bool:
        """A site that says `noindex` on every page tells nothing by it."""
        return any(
            page and page.noindex for page in map(self._trail.store.page, islice(self._trail.starts, 8))
        )

    def _read_words(self, page_id: int) -> str:
        page = self._trail.page(page_id)
        if not page or declared_kind(page.content_type) != "html":
            return ""
        return f" {' '.join(_words_in(' '.join(parse(page).strings)))} "


def _phrases(document: Document) -> list[str]:
    for element in document.select(f"{_FRAME}, script:not([type*=json])"):
        element.clear()
    phrases: dict[str, None] = {}
    for words in map(_words_in, document.strings):
        step = 1 if len(words) <= _LONGEST_LABEL else _RUN
        phrases |= dict.fromkeys(f" {' '.join(words[at : at + step])} " for at in range(0, len(words), step))
    return list(phrases)[:: len(phrases) // _MOST_PHRASES + 1]


def _words_in(text: str) -> list[str]:
    return _WORD.findall(_MOMENT.sub("", _CUT_SHORT.sub("", text.lower())))


def _texts_by_place(page: Page) -> dict[tuple[str, str | None], list[str]]:
    places = defaultdict(list)
    for place, text in _placed_texts(parse(page)):
        places[place].append(text)
    return places


def _placed_texts(document: Document) -> Iterator[tuple[tuple[str, str | None], str]]:
    for element in document.select(f"{_FRAME}, script, a"):
        element.clear()
    for element in document.select("body *"):
        own = " ".join(child.data for child in element.children if type(child) is Text)
        if words := _words_in(own):
            yield (element.tag, element.attr("class")), " ".join(words)
