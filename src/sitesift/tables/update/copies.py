"""Which pages are copies of others, and the one address by which each item is known."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.request import url2pathname

import orjson

from sitesift.extraction.page_faults import PageFault, attempt
from sitesift.models import Page
from sitesift.page.links import read_head
from sitesift.page.parse import is_fragment, parse
from sitesift.page.sameness import Shown, is_translation, path_and_query, same_page, shown_by
from sitesift.sources.input_pages import PageRef
from sitesift.store import StoredPage
from sitesift.tables.keys import without_parameters
from sitesift.urls import url_key, whole_list

COPY = "a copy or translation of another page, whose row stands for both"

_END_OF_HEAD = re.compile(rb"</head>|<body\b", re.IGNORECASE)
_HEADING = re.compile(rb"<h1\b.{0,1000}?</h1>", re.IGNORECASE | re.DOTALL)
_HEAD_BYTES = 4096  # of a page that does not say where its head ends
_EXTENSION = re.compile(r"(?:/index|/default)?\.\w{3,4}$|/$")
_PAGE_NUMBER = re.compile(r"\W*\b(?:page|seite|p[aá]gina|strona)\s*\d+(?:\s*\S+\s*\d+)?\)?", re.IGNORECASE)


class PageHead(NamedTuple):
    canonical: str | None
    translations: list[str]
    language: str
    title: str
    heading: str
    is_fragment: bool


_NO_HEAD = PageHead(None, [], "", "", "", False)


def read_heads(refs: Sequence[PageRef]) -> list[bytes]:
    """A packed `PageHead` for each. Only the head and the last `h1` are parsed."""
    heads = (attempt(_read_head, ref) for ref in refs)
    return [orjson.dumps([*(_NO_HEAD if isinstance(head, PageFault) else head)]) for head in heads]


def _read_head(ref: PageRef) -> PageHead:
    page = ref.load()
    end = _END_OF_HEAD.search(page.body)
    start = page.body[: end.start() if end else _HEAD_BYTES]
    document = parse(replace(page, body=b"".join([start, *_HEADING.findall(page.body)[-1:]])))
    head = read_head(document, page.url)
    root = document.select_one("html")
    language = (root.attr("lang") if root else "") or ""
    title, heading = (
        " ".join("".join(e.text for e in document.find_all(tag)[-1:]).split()) for tag in ("title", "h1")
    )
    translations = [*head.translations.values()]
    return PageHead(head.canonical, translations, language[:2].lower(), title, heading, is_fragment(page))


@lru_cache(maxsize=1 << 16)
def list_address(url: str) -> str:
    """What the pages of one list share: `/lamps/page/2?sort=price&offset=20` gives `/lamps?sort=price`."""
    path, _, query = whole_list(url).partition("?")
    return f"{_EXTENSION.sub('', path)}?{query}"


def without_page_number(title: str) -> str:
    """Of "Lamps - Page 2 of 7"."""
    return _PAGE_NUMBER.sub("", title)


def plainness(url: str) -> tuple[int, int, str]:
    """Lowest for the address that a site would call its own."""
    return len(path_and_query(url)[1]), len(url), url


def _plain_key(url: str) -> str:
    scheme, _, _ = url.partition("://")
    return f"{scheme}://{url_key(url)}" if scheme in ("http", "https") else url


class Copies:
    """Made from what the pages declare; `item_pages.py` then adds what their rows show."""

    def __init__(
        self,
        heads: Mapping[str, PageHead],
        starts: Collection[str],
        aliases: Mapping[str, str],
        load: Callable[[str], Page],
    ) -> None:
        self.heads, self._aliases = heads, aliases
        self._pages = {url_key(url): url for url in heads}
        self._languages = {heads[url].language for url in starts if url in heads}
        self._followed: dict[str, str] = {}
        self._threads: dict[str, str] = {}  # those of them that a row's title vouches for
        self.reposts: dict[str, bool] = {}
        self._above: dict[str, str] = {}
        self.key = lru_cache(maxsize=1 << 16)(self._key)
        self.declared = {url: named for url in heads if (named := self._declared(url)) and named != url}
        self._shown = lru_cache(maxsize=64)(lambda url: shown_by(load(url)))
        self._originals = {url: named for url, named in self.declared.items() if self._is_translated(url)}
        self.unread = set(self._originals)  # copies that no template need read
        self._rowless = set(self.unread)

    def moved_to(self, url: str) -> str | None:
        return self._aliases.get(url_key(url))

    @property
    def has_loose_aliases(self) -> bool:
        """Whether any URL leads to a page that is not known to stand for it."""
        return len(self._aliases) > len(self._followed)

    def is_copy(self, url: str) -> bool:
        return url in self._rowless

    def follow_aliases(self, items: Collection[str], earlier: Collection[str]) -> None:
        """`items` are the URLs of items' own pages, and `earlier` those of the last run's pages."""
        known = set(map(url_key, earlier)) if self._aliases else set()
        for key, target in self._aliases.items():
            if key in known:  # a page that redirects to another old page has not moved, but gone
                is_same = target not in earlier
            else:
                is_same = target in items or key.partition("?")[0] == path_and_query(target)[0]
            if is_same:
                self._followed[key] = target
        self.key.cache_clear()

    def follow_link(self, link: str, title: str) -> None:
        """A row's link to "the first unread post" redirects into its thread, which has the row's title."""
        key = url_key(link)
        if (target := self._aliases.get(key, "")) not in self.heads or self.page_of(link):
            return
        head = self.heads[target]
        if title in head.heading or title in head.title:
            self._followed[key] = self._threads[key] = self._first_parts[list_address(target)]
            self.key.cache_clear()

    def page_of(self, link: str) -> str | None:
        """The stored page that stands for whatever is at this address."""
        key = url_key(link.partition("#")[0])
        page = self._pages.get(key) or self._followed.get(key)
        return self._originals.get(page, page) if page else None

    def item_page(self, url: str) -> str:
        """The item's own page, for one under it that shows more of its reviews."""
        return self._above.get(url, url)

    def note_under(self, url: str, item: str) -> None:
        self._above[url] = item

    def without_additions(self, link: str, page: str) -> str:
        """A list at `?locale=de` that names its plain address as canonical adds `locale=de` to each link."""
        named = self.declared.get(page)
        added = path_and_query(page)[1] - path_and_query(named)[1] if named and "?" in link else set()
        return without_parameters(link, {pair.partition("=")[0] for pair in added & path_and_query(link)[1]})

    def _key(self, link: str) -> str:
        address, mark, fragment = link.partition("#")
        return _plain_key(self.page_of(address) or address) + mark + fragment

    def key_on(self, page: str, link: str) -> str:
        """A post's permalink leads to its own thread, and yet stands for the post."""
        thread = self._threads.get(url_key(link)) if self._threads else None
        return _plain_key(link) if thread and list_address(thread) == list_address(page) else self.key(link)

    def note(self, url: str, original: str) -> None:
        """Call `follow_aliases` after the last of these."""
        self._originals[url] = self._originals.get(original, original)
        self._rowless.add(url)

    def note_repost(self, url: str, *, is_whole: bool) -> None:
        """Of a page of posts that is no thread's. `is_whole` if every one of them stands in a thread too."""
        self.reposts[url] = is_whole
        if is_whole:
            self._rowless.add(url)

    def note_further(self, url: str, first: str) -> None:
        """Also of a page that has gone since the last run."""
        self._pages.setdefault(url_key(url), url)
        self._originals[url] = self._originals.get(first, first)

    @cached_property
    def _first_parts(self) -> dict[str, str]:
        """The plainest stored page of each list, by the list's address."""
        return {list_address(url): url for url in sorted(self.heads, key=plainness, reverse=True)}

    def _stored(self, url: str | None) -> str | None:
        return (self._pages.get(key := url_key(url)) or self._aliases.get(key)) if url else None

    def _declared(self, url: str) -> str | None:
        head = self.heads[url]
        if (named := self._stored(head.canonical)) in self.heads and named != url:
            return named
        if head.language in self._languages:
            return None
        stored = (page for page in map(self._stored, head.translations) if page and page in self.heads)
        return min(
            [url, *stored],
            key=lambda page: (self.heads[page].language not in self._languages, plainness(page)),
        )

    def _is_translated(self, url: str) -> bool:
        named = self.declared[url]
        copy, original = (Shown(each, (), language=self.heads[each].language) for each in (url, named))
        if named in self.declared or not is_translation(copy, original):
            return False
        return attempt(lambda _: same_page(self._shown(url), self._shown(named), declared=True), url) is True


def moved_files(pages: Iterable[StoredPage]) -> dict[str, str]:
    """Saved pages that were imported again from another folder, each with its later copy."""
    files = {page.url: page for page in pages if page.url.startswith("file:")}
    latest: dict[tuple[str, str], str] = {}
    moved, folders = {}, {}
    for page in sorted(files.values(), key=lambda page: (-page.run, page.url)):
        folder, _, name = page.url.rpartition("/")
        if (later := latest.setdefault((name, page.body_hash), page.url)) != page.url:
            moved[page.url] = later
            folders[folder] = later.rpartition("/")[0]
    for url, page in files.items():  # a page that was saved anew as well
        folder, _, name = url.rpartition("/")
        newer = files.get(f"{folders.get(folder)}/{name}")
        if newer and newer.run > page.run and not Path(url2pathname(url.removeprefix("file://"))).exists():
            moved[url] = newer.url
    return moved
