"""What a page says for itself, without its menus, footers, hidden text and stuffed keywords."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field, replace

import numpy as np

from sitesift.crawler.order.base import Visit
from sitesift.page.hidden import HIDDEN
from sitesift.page.parse import Document, Element
from sitesift.page.pdf import read_pdf
from sitesift.page.stop_words import is_stop_word
from sitesift.page.text import UNSEEN
from sitesift.page.words import ENGLISH, language_of
from sitesift.urls import host_of

# A page has shown its subject by now, and reading no further keeps a judgement quick.
_MOST_CHARACTERS = 5000
_LONGEST_HEADING = 400
# Three of "the" in so many characters show English, far sooner than detection does.
_OPENING = 2000
# A piece of a host's first page belongs to its template while this share of its pages have it.
_TEMPLATE_SHARE = 0.8
_MOST_HOSTS = 1000
# Keywords are stuffed where six words in a row each echo one of the few before them.
_STUFFED_RUN, _ECHO_DISTANCE = re.compile(b"\x01{6,}"), 8
# Sentences need stop words; with fewer than this share, a run of repeats is a list of keywords.
_PROSE_STOP_SHARE = 0.15

_UNREAD = UNSEEN | {"svg", "select"}
_LANDMARKS = frozenset({"nav", "footer", "aside", "header"})
_BOXES = frozenset({"div", "ul", "section", "table"})
_MENU_NAME = re.compile(r"(?<![a-z])(?:top|sub|main|site|side)?(?:nav|menu|footer|sidebar|contentinfo)", re.I)
# Where spaces are further apart than this, as in Chinese, repeats are looked for between them too.
_UNSPACED_WORD, _UNSPACED_RUN = 20, re.compile(r"(\S{2,8}?)\1{5,}")
_TITLE_SEPARATOR = re.compile(r"\s[-|–—·»:]+\s")


@dataclass(frozen=True, slots=True)
class PageSummary:
    heading: str  # the title and the description
    text: str
    language: str
    listed: str = ""  # the labels of links that stand alone, outside the menus
    menu_links: Set[Element] = frozenset()
    prose_links: Set[Element] = frozenset()  # those with text beside them


@dataclass(slots=True)
class _Template:
    """The texts and links on a host's first page, and how many of its pages have had each."""

    counts: Counter[str]
    pages: int = 1
    shared: set[str] = field(default_factory=set)

    def learn(self, pieces: Iterable[str]) -> None:
        self.pages += 1
        present = self.counts.keys() & pieces
        self.counts.update(present)
        self.shared = {piece for piece in present if self.counts[piece] >= _TEMPLATE_SHARE * self.pages}


class Summariser:
    """Knows a menu by its markup, or else by meeting its text on page after page."""

    def __init__(self) -> None:
        self._templates: dict[str, _Template] = {}

    def summary(self, visit: Visit) -> PageSummary:
        document = visit.document
        if document is None:
            title, text = read_pdf(visit.page.body, _MOST_CHARACTERS)
            return text_summary(title, text)
        body = document.select_one("body") or Element("body")
        menus = list(_menus(body))
        unread = [*menus, *body.iter_elements(_UNREAD), *filter(_is_aside, body.select(HIDDEN))]
        skipped = {piece for block in unread for piece in block.stripped_strings}
        pieces = _opening(body, skipped)
        # A site's name recurs in its titles, which are told from the body's text by a mark in front.
        titles = [f"\n{part}" for part in _heading(document)]
        shared = self._shared(host_of(visit.page.url), titles + pieces + [link.key for link in visit.links])
        menu_links = {link for block in menus for link in block.iter_elements("a")}
        in_prose = {link.element for link in visit.links if link.element and _is_in_prose(link.element)}
        alone = {link.text for link in visit.links if link.element not in in_prose}
        if shared is None:  # until a second page shows which links are the menu, none speaks for the page
            shared = {link.text for link in visit.links}
        else:
            menu_links.update(
                link.element for link in visit.links if link.element is not None and link.key in shared
            )
        own = [piece for piece in pieces if piece not in shared]
        root = document.select_one("html")
        summary = text_summary(
            "".join(part for part in titles if part not in shared),
            " ".join(piece for piece in own if piece not in alone),
            root.attr("lang") if root else None,
        )
        return replace(
            summary,
            listed=" ".join(filter(alone.__contains__, own)),
            menu_links=menu_links,
            prose_links=in_prose,
        )

    def _shared(self, host: str, pieces: list[str]) -> set[str] | None:
        if template := self._templates.get(host):
            template.learn(pieces)
            return template.shared
        if len(self._templates) >= _MOST_HOSTS:
            del self._templates[next(iter(self._templates))]
        self._templates[host] = _Template(Counter(set(pieces)))
        return None


def _is_in_prose(link: Element) -> bool:
    block = link.parent
    if block is None or (siblings := len(block)) == 1:
        return False
    return siblings > 3 or len(block.text.strip()) > len(link.text.strip())


def text_summary(heading: str, text: str, declared: str | None = None) -> PageSummary:
    language = ENGLISH if text.count(" the ", 0, _OPENING) >= 3 else language_of(declared, text or heading)
    heading, text = heading[:_LONGEST_HEADING], text[:_MOST_CHARACTERS]
    return PageSummary(unstuffed(heading, language), unstuffed(text, language), language)


def unstuffed(text: str, language: str) -> str:
    """The text without any run of keywords that only repeat one another."""
    if len(text) > _UNSPACED_WORD * text.count(" "):
        text = _UNSPACED_RUN.sub(" ", text)
    text = text.replace(",", ", ")
    folded = text.lower().split()
    hashes = np.fromiter(map(hash, folded), dtype=np.int64, count=len(folded))
    echoes = np.zeros(len(folded), dtype=np.bool_)
    for distance in range(1, min(_ECHO_DISTANCE + 1, len(folded))):
        echoes[distance:] |= hashes[distance:] == hashes[:-distance]
    runs = [run.span() for run in _STUFFED_RUN.finditer(echoes.tobytes())]
    if not runs:
        return text
    words = text.split()
    for start, end in runs:
        repeated = set(folded[start:end])
        if sum(is_stop_word(word, language) for word in repeated) < _PROSE_STOP_SHARE * len(repeated):
            while start and words[start - 1] and folded[start - 1] in repeated:  # its first round is no echo
                start -= 1
            words[start:end] = [""] * (end - start)
    return " ".join(filter(None, words))


def _menus(body: Element) -> Iterator[Element]:
    for block in body.iter_elements(_LANDMARKS | _BOXES):
        named = block.tag in _LANDMARKS or any(map(_is_menu_name, map(block.attr, ("class", "id", "role"))))
        if named and _is_aside(block):
            yield block


def _is_menu_name(name: str | None) -> bool:
    return name is not None and _MENU_NAME.search(name) is not None


def _is_aside(block: Element) -> bool:
    """A wrapper around the whole page may be called `with-sidebar`, or be hidden until a script has run."""
    return next(block.iter_elements(("h1", "main", "article")), None) is None


def _heading(document: Document) -> list[str]:
    head = document.select_one("head") or Element("head")
    title = head.select_one("title")
    description = head.select_one('meta[name="description" i], meta[property="og:description"]')
    parts = _TITLE_SEPARATOR.split(title.text[:_LONGEST_HEADING]) if title else []
    return [*parts, description.attr("content") or ""] if description else parts


def _opening(body: Element, skipped: set[str]) -> list[str]:
    room, opening = _MOST_CHARACTERS, []
    for piece in body.stripped_strings:
        if piece not in skipped:
            opening.append(piece[:room])
            if (room := room - len(piece)) <= 0:
                break
    return opening
