"""Where a page leads, resolved as a browser would, and what it asks of robots."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import quote

from sitesift.page.parse import Document, Element
from sitesift.urls import folder_of, resolve

# Twice what a sitemap may list. The rest of a page's links are left unread.
MOST_LINKS = 100_000
_LONGEST_ANCHOR = 200
_MOST_REMEMBERED = 4096

_TARGET = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
_FEED_TYPES = ("application/rss+xml", "application/atom+xml")
_REFRESH = re.compile(
    r"""\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.+))""", re.IGNORECASE | re.DOTALL
)
_AGENTS = ("robots", "sitesift")
_RULES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_ASCII = "".join(map(chr, range(128)))
# The Encoding Standard gives these labels to supersets of Python's codecs of the same name.
_WEB_CODECS = {
    "shift_jis": "cp932",
    "euc-kr": "cp949",
    "big5": "cp950",
    "gbk": "gb18030",
    "windows-874": "cp874",
}
_SHIFT_JIS_PAIR = re.compile(rb"[\x81-\x9f\xe0-\xfc].", re.DOTALL)
_PATH_FIRST = re.compile(r"[\w./][^:]*(?:\?|$)")  # such a link needs only its base's folder


class Link(NamedTuple):
    url: str
    anchor: str
    element: Element


class Head(NamedTuple):
    """What a page's `base`, `meta` and `link` elements say."""

    base: str
    rules: frozenset[str]  # for robots: "noindex", "nofollow"
    refresh: Link | None
    neighbours: list[Link]  # `rel=next` and `rel=prev`
    feeds: list[str]
    documents: list[str]  # `citation_pdf_url`
    canonical: str | None
    translations: dict[str, str]  # URLs by language, from `hreflang`


def read_head(document: Document, url: str) -> Head:
    # `find_all` has an index by tag, where any other search walks the whole page.
    bases = (element.attr("href") for element in document.find_all("base"))
    href = next((href for href in bases if href is not None), "")
    base = (href and resolve(url, href)) or url
    rules: set[str] = set()
    refresh = canonical = None
    translations = {}
    neighbours, feeds, documents = [], [], []
    for element in (*document.find_all("link"), *document.find_all("meta")):
        if element.tag == "link":
            relations = (element.attr("rel") or "").lower().split()
            if "next" in relations or "prev" in relations:
                if target := _resolved_in(folder_of(base)).get(href := element.attr("href") or "") or resolve(
                    base, href
                ):
                    neighbours.append(Link(target, _anchor(element), element))
            elif "canonical" in relations:
                canonical = canonical or resolve(base, element.attr("href") or "")
            elif "alternate" in relations and (language := element.attr("hreflang")):
                translations[language.lower()] = resolve(base, element.attr("href") or "") or url
            elif "alternate" in relations and (element.attr("type") or "").lower().startswith(_FEED_TYPES):
                feeds.append(resolve(base, element.attr("href") or ""))
        elif content := element.attr("content"):
            name = (element.attr("name") or "").strip().lower()
            if name in _AGENTS:
                rules |= robot_rules(content)
            elif name == "citation_pdf_url":
                documents.append(resolve(base, content))
            elif refresh is None and (element.attr("http-equiv") or "").strip().lower() == "refresh":
                target = None if element.closest("noscript") else refresh_target(base, content)
                refresh = Link(target, "", element) if target else None
    return Head(
        base,
        frozenset(rules),
        refresh,
        neighbours,
        [*filter(None, feeds)],
        [*filter(None, documents)],
        canonical,
        translations,
    )


def read_links(document: Document, head: Head, *, repeats: bool = False) -> Iterator[Link]:
    """The page's links to web addresses. Without `repeats`, only the first with words for each `href`."""
    done = {""}
    encoding, known = document.encoding, _resolved_in(folder_of(head.base))
    others = (element for tag in ("area", "frame", "iframe") for element in document.find_all(tag))
    for element in (*document.select('a:not([href^="#"])'), *others):
        href = (element.attr(_TARGET[element.tag]) or "").partition("#")[0]
        if href in done:
            continue
        if not (url := known.get(href)):
            url = resolve(head.base, href if href.isascii() else _with_encoded_query(href, encoding))
            if url and href.isascii() and _PATH_FIRST.match(href) and len(known) < _MOST_REMEMBERED:
                known[href] = url
        anchor = _anchor(element) if url else ""
        if not url or (anchor and not repeats):
            done.add(href)
        if url:
            yield Link(url, anchor, element)
    yield from head.neighbours
    if head.refresh:
        yield head.refresh


def refresh_target(base: str, content: str) -> str | None:
    """From a `meta` refresh or a `Refresh` header."""
    found = _REFRESH.match(content)
    return resolve(base, found[1] or found[2] or found[3] or "") if found else None


def robot_rules(content: str) -> set[str]:
    """From a robots `meta` or `X-Robots-Tag`, less the rules that name some other robot."""
    rules: set[str] = set()
    ours = True
    for part in content.lower().split(","):
        agent, colon, rest = part.partition(":")
        if agent.strip() in _RULES_WITH_VALUES:
            continue
        if colon and len(agent.split()) == 1:
            ours, part = agent.strip() in (*_AGENTS, "*"), rest
        if ours:
            rules.update(part.replace(";", " ").split())
    return rules | {"noindex", "nofollow"} if "none" in rules else rules


@lru_cache(maxsize=32)
def _resolved_in(folder: str) -> dict[str, str]:
    """Menus repeat on every page of a folder, so most links have been resolved before."""
    return {}


def _anchor(element: Element) -> str:
    words = element.text[: 20 * _LONGEST_ANCHOR].split() if element.tag == "a" else None
    if not words:
        image = next(element.iter_elements("img"), element)
        words = (image.attr("alt") or element.attr("aria-label") or element.attr("title") or "").split()
    return " ".join(words)[:_LONGEST_ANCHOR]


def in_encoding(text: str, encoding: str | None) -> bytes:
    """As a browser sends a query or a form from a page in this encoding."""
    name = (encoding or "utf-8").lower()
    try:
        written = text.encode(
            "utf-8" if name.startswith("utf") else _WEB_CODECS.get(name, name), "xmlcharrefreplace"
        )
    except LookupError:
        return text.encode(errors="replace")
    return _SHIFT_JIS_PAIR.sub(_ibm_code, written) if name == "shift_jis" else written


def _ibm_code(pair: re.Match[bytes]) -> bytes:
    """Shift_JIS has two codes for some kanji. Python writes NEC's, and browsers IBM's, from 0xFA40 on."""
    return _ibm_codes().get(pair[0].decode("cp932"), pair[0]) if pair[0][0] in (0xED, 0xEE) else pair[0]


@cache
def _ibm_codes() -> dict[str, bytes]:
    codes = (bytes((lead, trail)) for lead in (0xFA, 0xFB, 0xFC) for trail in range(0x40, 0xFD))
    return {code.decode("cp932", "replace"): code for code in codes}


def _with_encoded_query(href: str, encoding: str | None) -> str:
    """Browsers write a link's query, though not its path, in the page's own encoding."""
    address, mark, query = href.partition("?")
    written = quote(in_encoding(query, encoding), safe=_ASCII)
    return address + mark + re.sub(r"&#(\d+);", r"%26%23\1%3B", written)
