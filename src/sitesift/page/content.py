"""A page's own content: what is left without the frame of menus and footers that its site puts around it.

Only what is known to be frame is taken away, so text in an unexpected place stays.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from sitesift.page.parse import Document, Element, Text
from sitesift.page.text import UNSEEN, is_hidden, is_permalink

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
# A signpost ("Previous, Up, Next") may name this page, its chapter and its neighbours. More is content.
_SIGNPOST_NAMES = frozenset({"nav", "breadcrumb", "pager", "pagination"})
_MOST_SIGNS = 6

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_NOT_CONTENT = ", ".join((*UNSEEN, "select", "svg"))
_BLOCKS = "address aside center div footer form header menu nav ol section table td:has(a[href]) ul".split()
_CANDIDATES = ", ".join(
    (*_BLOCKS, "p[class]", "p[id]", "body > p", "body > a", "body > span", "body > small")
)
# The parser would pad these to columns, number them, or run their words into the next.
_LAID_OUT = ("table", "caption", "tr", "td", "th", "ol", "ul", "li", "button", "label", "summary", "textarea")
_MAIN = "main, article, [role=main]"
_WITHIN_CONTENT = f"{_MAIN}, li, dd, th ~ td"
_PROSE = ", ".join((*HEADINGS, "p", "pre", "table"))
_LANDMARK_ROLES = frozenset({"navigation", "contentinfo", "search", "menubar"})
_FRAME_NAME = re.compile(
    r"(?<![a-z])(?:top|sub|main|site|side|page)?"
    r"(nav|menu|header|banner|masthead|foot(?:er|(?![a-z]))|breadcrumb|sidebar|pager|pagination|cookie)"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DIGITS = re.compile(r"\d+")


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
    for link in body.select(f":is({', '.join(HEADINGS)}, dt, caption) > a[href^='#']"):
        if is_permalink(link):
            link.extract()
    cut: set[Element] = set()
    notices = []
    for block in body.select(_CANDIDATES):
        if block in cut:
            continue
        is_shared = frame.common.issuperset(block.stripped_strings)
        if _is_marked_as_frame(block, body, frame) or (is_shared and _is_menu(block, body, frame)):
            cut.update(block.select(_CANDIDATES))
            block.insert_before(*_own_sentences(block, frame))
            block.extract()
        elif is_shared and _is_notice(block, body, frame):
            notices.append(block)
    if notices and _has_own_text(body, frame):  # or else the pages are variants of one, and share its content
        for block in notices:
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


def _is_marked_as_frame(block: Element, body: Element, frame: Frame) -> bool:
    tag, role = block.tag, block.attr("role")
    if tag == "nav" or role in _LANDMARK_ROLES or (tag == "footer" and not _signs_content(block)):
        return not _holds_content(block, frame)
    names = _frame_names(f"{block.attr('class')} {block.attr('id')} {role} {tag}")
    if not (names and _reads_as_frame(block, names, frame)):
        return False
    return not _holds_content(block, frame) and not _is_repeated(block, body)


def _signs_content(footer: Element) -> bool:
    return footer.closest("main, article, blockquote, figure, section, li") is not None


def _holds_content(block: Element, frame: Frame) -> bool:
    """Whether the page's main part or heading is inside, as when a tag was left open."""
    return block.select_one("main, [role=main]") is not None or any(
        not frame.fixed.issuperset(heading.stripped_strings) and (frame.fixed or not heading.find("a"))
        for heading in block.iter_elements("h1")
    )


@lru_cache(maxsize=4096)
def _frame_names(names: str) -> frozenset[str]:
    return frozenset(_FRAME_NAME.findall(_CAMEL_HUMP.sub(" ", names).lower()))


def _reads_as_frame(block: Element, names: frozenset[str], frame: Frame) -> bool:
    """A name is only a hint: a card has a footer too, and a restaurant a menu."""
    pieces = [piece for piece in block.stripped_strings if any(map(str.isalnum, piece))]
    labels = _link_labels(block)
    if not pieces:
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
    is_signpost = bool(names & _SIGNPOST_NAMES) and shared_links >= 2
    return is_signpost and max(len(own), len(labels)) <= _MOST_SIGNS


def _is_repeated(block: Element, body: Element) -> bool:
    """A frame has a part once, or at the top and the bottom. More often, it is part of each record."""
    name = block.attr("class")
    return bool(name) and len(body.find_all(block.tag, class_=(name or "").split()[0], limit=3)) > 2


def _is_menu(block: Element, body: Element, frame: Frame) -> bool:
    """Of a block whose every piece is common."""
    pieces, labels = list(block.stripped_strings), _link_labels(block)
    if len(labels) < 2 or 2 * sum(map(len, labels)) < sum(map(len, pieces)):
        return False
    if not frame.fixed.issuperset(Counter(pieces) - Counter(labels)) or _is_repeated(block, body):
        return False
    return len(labels) >= _MENU_LINKS or (
        frame.fixed.issuperset(labels) and not block.closest(_WITHIN_CONTENT)
    )


def _is_notice(block: Element, body: Element, frame: Frame) -> bool:
    """Text that the template prints, and that stands apart from the page's own."""
    pieces = list(block.stripped_strings)
    if frame.pages < _FEWEST_PAGES or not pieces or not frame.fixed.issuperset(pieces):
        return False
    if block.matches("table, td, ul, ol, :has(table, pre)") or block.closest(_WITHIN_CONTENT):
        return False
    if block.tag == "p" and not block.attrs and block.matches(f":is({_PROSE}) + *, :has(+ :is({_PROSE}))"):
        return False
    return (block.parent == body or any(map(_is_sentence, pieces))) and not _is_repeated(block, body)


def _has_own_text(body: Element, frame: Frame) -> bool:
    titles = {piece for heading in body.iter_elements(HEADINGS) for piece in heading.stripped_strings}
    return any(piece not in frame.common and piece not in titles for piece in body.stripped_strings)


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
