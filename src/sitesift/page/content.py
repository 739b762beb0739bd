"""A page's own content: what is left without the frame of menus and footers that its site puts around it.

Only what is known to be frame is taken away, so text in an unexpected place stays.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from sitesift.page.parse import Document, Element, Text
from sitesift.page.text import UNSEEN, is_hidden

# Text on this share of a site's pages is the template's. Less than all, as a site has odd pages too.
_FIXED_SHARE = 0.7
# A section's own menu is on only some of the pages, so its labels need less.
_COMMON_SHARE = 0.2
# Two pages may be two versions of one text, so it takes three to call a sentence the template's.
_FEWEST_PAGES = 3
# Fewer words than this make a label ("In stock", "Description"), which belongs to the content beside it.
_SENTENCE_WORDS = 4
# So many words are a text of their own, even where no other page shows what the frame is.
_PARAGRAPH_WORDS = 40
# So many links that other pages have too make a menu, wherever they stand.
_MENU_LINKS = 5
# A menu may name this page, its chapter and its neighbours. More text of the page's own is content.
_MOST_CAPTIONS = 4

_NOT_CONTENT = ", ".join((*UNSEEN, "select", "svg"))
_BLOCKS = ("address", "aside", "center", "div", "footer", "form", "header", "menu", "nav", "ol", "section")
_BLOCKS += ("table", "td", "ul")
_CANDIDATES = ", ".join(
    (*_BLOCKS, "p[class]", "p[id]", "body > p", "body > a", "body > span", "body > small")
)
# The parser would pad these to columns, number them, or run their words into the next.
_LAID_OUT = ("table", "caption", "tr", "td", "th", "ol", "ul", "li", "button", "label", "summary", "textarea")
_MAIN = "main, article, [role=main]"
_LANDMARK_ROLES = frozenset({"navigation", "contentinfo", "search", "menubar"})
_FRAME_NAME = re.compile(
    r"(?<![a-z])(?:top|sub|main|site|side|page)?"
    r"(?:nav|menu|header|banner|masthead|foot(?:er|(?![a-z]))|breadcrumb|sidebar|pager|pagination|cookie)"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DIGITS = re.compile(r"\d+")
_PERMALINK_SIGNS = frozenset("¶#§🔗")


@dataclass(frozen=True, slots=True)
class Frame:
    """The pieces of text that a site's pages share."""

    fixed: frozenset[str] = frozenset()  # on most pages
    common: frozenset[str] = frozenset()  # on a good part of them
    pages: int = 0  # how many different pages showed this


NO_FRAME = Frame()


def learn_frame(documents: Iterable[Document]) -> Frame:
    """From a sample of one site's pages. The documents lose their scripts."""
    samples = {frozenset(_visible_body(document).stripped_strings) for document in documents}
    seen: Counter[str] = Counter()
    for pieces in samples:
        seen.update(pieces | {_without_numbers(piece) for piece in pieces if _is_sentence(piece)})
    fewest = max(2, min(_FEWEST_PAGES, len(samples)))

    def on_share(share: float) -> frozenset[str]:
        needed = max(fewest, share * len(samples))
        return frozenset(piece for piece, pages in seen.items() if pages >= needed)

    return Frame(on_share(_FIXED_SHARE), on_share(_COMMON_SHARE), len(samples))


def own_content(document: Document, frame: Frame = NO_FRAME) -> Element:
    """Cut the frame out of the document, and return its body. With no frame, only landmarks go."""
    body = _visible_body(document)
    for link in body.select(":is(h1, h2, h3, h4, h5, h6, dt, caption) > a[href^='#']"):
        if link.text.strip() in _PERMALINK_SIGNS:
            link.extract()
    cut: set[Element] = set()
    for block in body.select(_CANDIDATES):
        if block not in cut and _is_frame(block, body, frame):
            cut.update(block.select(_CANDIDATES))
            block.insert_before(*_own_sentences(block, frame))
            block.extract()
    return body


def flat_text(content: Element) -> str:
    """The words of `own_content`, with white space as it falls. Its tables and lists are undone."""
    for element in list(content.iter_elements(_LAID_OUT)):
        element.tag = "div"
    return content.to_text()


def _visible_body(document: Document) -> Element:
    body = (document.select_one("body") or Element("body")).remove(_NOT_CONTENT)
    for element in body.select(":is([hidden], [style]):not([role=tabpanel])"):  # a tab is one click away
        if is_hidden(element):
            element.extract()
    return body


def _is_frame(block: Element, body: Element, frame: Frame) -> bool:
    tag, role = block.tag, block.attr("role")
    if tag == "nav" or role in _LANDMARK_ROLES or (tag == "footer" and not _signs_content(block)):
        return not _holds_content(block, frame)
    named = tag == "header" or _is_frame_name(f"{block.attr('class')} {block.attr('id')} {role}")
    if named and _reads_as_frame(block, body, frame) and not _holds_content(block, frame):
        return True
    return _never_varies(block, body, frame)


def _signs_content(footer: Element) -> bool:
    return footer.closest("main, article, blockquote, figure, section, li") is not None


def _holds_content(block: Element, frame: Frame) -> bool:
    """Whether the page's main part or heading is inside, as when a tag was left open."""
    return block.select_one("main, [role=main]") is not None or any(
        not frame.fixed.issuperset(heading.stripped_strings) and (frame.fixed or not heading.find("a"))
        for heading in block.iter_elements("h1")
    )


@lru_cache(maxsize=4096)
def _is_frame_name(names: str) -> bool:
    return _FRAME_NAME.search(_CAMEL_HUMP.sub(" ", names).lower()) is not None


def _reads_as_frame(block: Element, body: Element, frame: Frame) -> bool:
    """A name is only a hint: a card has a footer too, and a restaurant a menu."""
    pieces = [piece for piece in block.stripped_strings if any(map(str.isalnum, piece))]
    labels = _link_labels(block)
    if not pieces or _is_repeated(block, body):
        return False
    if not frame.common:
        return len(labels) >= 2 and 2 * sum(map(len, labels)) > sum(map(len, pieces))
    shared = [piece for piece in pieces if _is_among(piece, frame.common)]
    shared_links = sum(label in frame.common for label in labels)
    own = set(pieces).difference(shared, labels)
    if block.closest(_MAIN):
        return not own and shared_links >= 2
    if not own:
        return shared_links > 0 or all(_is_among(piece, frame.fixed) for piece in pieces)
    return shared_links >= 3 and len(own) <= min(_MOST_CAPTIONS, len(pieces) // 2)


def _is_repeated(block: Element, body: Element) -> bool:
    """A frame has a part once, or at the top and the bottom. More often, it is part of each record."""
    name = block.attr("class")
    return bool(name) and len(body.find_all(block.tag, class_=(name or "").split()[0], limit=3)) > 2


def _never_varies(block: Element, body: Element, frame: Frame) -> bool:
    """Whether the block is a menu or a notice that the template prints."""
    if frame.pages < 2 or not frame.common.issuperset(block.stripped_strings):
        return False
    pieces, labels = list(block.stripped_strings), _link_labels(block)
    if not pieces or not frame.fixed.issuperset(set(pieces).difference(labels)) or _is_repeated(block, body):
        return False
    mostly_links = 2 * sum(map(len, labels)) >= sum(map(len, pieces))
    if len(labels) >= _MENU_LINKS and mostly_links:
        return True
    if not frame.fixed.issuperset(labels) or block.closest(f"{_MAIN}, li, dd, th ~ td"):
        return False
    if len(labels) >= 2 and mostly_links:
        return True
    if (
        frame.pages < _FEWEST_PAGES
        or block.tag in ("table", "td", "ul", "ol")
        or block.select_one("table, pre")
    ):
        return False
    if block.tag == "p" and not block.attrs:
        return _is_at_edge(block)
    return block.parent == body or any(map(_is_sentence, pieces))


def _is_at_edge(block: Element) -> bool:
    sides = (block.previous_siblings, block.next_siblings)
    return any(
        not any(node.text.strip() for node in side if isinstance(node, Element | Text)) for side in sides
    )


def _link_labels(block: Element) -> list[str]:
    links = block.iter_elements(("a", "button"), include_self=True)
    return [piece for link in links for piece in link.stripped_strings]


def _own_sentences(block: Element, frame: Frame) -> list[Element]:
    """What a page says for itself in the midst of the frame, such as a notice in the side bar."""
    fewest_words = _SENTENCE_WORDS if frame.pages >= _FEWEST_PAGES else _PARAGRAPH_WORDS
    own = {
        piece
        for piece in block.stripped_strings
        if len(piece.split()) >= fewest_words and not _is_among(piece, frame.common)
    }
    if not own or not (own := own.difference(_link_labels(block))):
        return []
    kept: dict[Element, None] = {}
    for node in block.descendants:
        if isinstance(node, Text) and (piece := node.data.strip()) in own:
            paragraph = node.closest("p, pre, blockquote")
            if paragraph and block in paragraph.ancestors:
                kept[paragraph] = None
            elif piece.endswith((".", "!", "。")) or not node.closest("td, th, li"):
                kept[Element("p", children=[Text(piece)])] = None
    return list(kept)


def _is_sentence(piece: str) -> bool:
    return len(piece.split(None, _SENTENCE_WORDS)) >= _SENTENCE_WORDS


def _is_among(piece: str, shared: frozenset[str]) -> bool:
    return piece in shared or _without_numbers(piece) in shared


def _without_numbers(piece: str) -> str:
    """A footer's time stamp differs from page to page, yet is the template's."""
    return _DIGITS.sub("0", piece)
