"""A page's main content: what is left without menus, footers, adverts and teasers.

A fitted model judges each line from the page alone. Where a site's other pages are known, what they share
with this one corrects it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sitesift.page.blocks import Block, body_of, out_of_sight, read_blocks
from sitesift.page.content_model import line_odds
from sitesift.page.parse import Document, Element, Node
from sitesift.page.text import HEADINGS, is_permalink
from sitesift.page.widgets import VERBATIM, label_tabs, simplify_widgets

# Far below a half, as losing content is worse than keeping a menu. Hidden text has no such benefit of doubt.
LEAST_LIKELIHOOD = 0.1
# In cutting a page, the bar rises from the first to the second as more of its content is beyond doubt.
_LEAST_BY_CERTAINTY, _BEYOND_DOUBT = (0.05, 0.3), 0.8
# A record's name or price, and the page's heading, are short and so look like furniture.
# A small card stays whole.
_LEAST_IN_RECORD, _LEAST_IF_TITLE = 0.07, 0.01
_FEWEST_IN_GRID, _MOST_LINES_OF_CARD = 5, 4
_LEAST_IF_HIDDEN = 0.5
_LEAST_IF_FIXED = 0.9
# So much of `« previous | up | next »` is links.
_LINK_SHARE = 0.5
# Text on this share of a site's pages is the template's. Less than all, as a site has odd pages too.
_FIXED_SHARE = 0.7
# A section's own menu is on only some of the pages, so its labels need less.
_COMMON_SHARE = 0.2
# Two pages may be two versions of one text, so it takes three to call a line the template's.
_FEWEST_PAGES = 3
# A line that a page has so often is part of each of its records.
_FEWEST_RECORDS = 3
# Fewer words than this make a label ("In stock", "Description"), which belongs to the content beside it.
_SENTENCE_WORDS = 4
# The main box is the smallest that holds this share of the content.
_MAIN_SHARE = 0.98

# Where the markup says that it is a menu, the model is not asked, unless a whole paragraph stands in it.
_LANDMARK = "nav, [role=navigation], [role=contentinfo], :is(body, body > div) > footer"
_MAYBE_MENU = f"{_LANDMARK}, [class^=nav], [class^=breadcrumb]"
_MENU_CLASS = re.compile(r"(nav(bar|igation|header|footer)?|breadcrumbs?)(\s|$)")
_MENU_ODDS, _PARAGRAPH = -6, 200

# A table or a list with a row missing would mislead, so these stay if most of the rows beside them do.
_ROWS = frozenset({"caption", "thead", "tbody", "tr", "td", "th", "li", "dt", "dd"})
# So does a part of a text that has no links, beside a line that is content.
_PROSE = HEADINGS | {"p", "ul", "ol", "dl", "pre", "table", "blockquote", "details"}
_WITHIN_CONTENT = "main, article, [role=main], li, dl, pre, th ~ td"
_ANY_PROSE = f":is({', '.join(_PROSE)})"
_IN_FLOW = f"h2, h3, h4, h5, h6, tr, p:not([class]):is({_ANY_PROSE} + *, :has(+ {_ANY_PROSE}))"
# The parser would pad these to columns, number them, or run their words into the next.
_LAID_OUT = "table caption tr td th ol ul li pre button label summary textarea".split()
_PERMALINKS = f":is({', '.join(HEADINGS)}, dt, caption) > a[href^='#']"
_NOTE_MARKS = "a[href^='#']:is(sup > *, :has(> sup), [role=doc-noteref])"
_DIGITS = re.compile(r"\d+")

_Mask = NDArray[np.bool_]


class MainContent:
    """The model's judgement of one page, which it does not change."""

    def __init__(self, document: Document) -> None:
        self.blocks = blocks = read_blocks(body_of(document))
        self._first = np.array([block.first for block in blocks], np.intp)
        self.is_line = self._first == np.arange(len(blocks))
        self.sizes = np.array([len(block.text) + 1 for block in blocks]) * self.is_line
        self._places = {each: at for at, b in enumerate(blocks) for each in (*b.nodes, *b.wrappers)}
        # A page with no link is a plain document, in which only the markup can name a menu.
        is_plain = not any(block.linked or block.hidden for block in blocks)
        odds = np.full(len(blocks), -_MENU_ODDS) if is_plain else line_odds(blocks, document)
        for at in (self._places[each] for each in _declared_menus(document) if each in self._places):
            lines = slice(blocks[at].first, at + 1)
            if self.sizes[lines].max() < _PARAGRAPH:
                odds[lines] = odds[lines].clip(max=_MENU_ODDS)
        # By block. A box has the mean of its lines, by their length.
        self.likelihoods = self.sums(self.sizes * (1 + np.tanh(odds / 2)) / 2) / self.sums(self.sizes)

    def likelihood(self, node: Node) -> float:
        """From 0 to 1. What is within a line, or has nothing to show, goes with what is around it."""
        return 0.0 if (at := self.place(node)) is None else float(self.likelihoods[at])

    def place(self, node: Node) -> int | None:
        """Of the block that it is, or is in."""
        above: Node | None = node
        while above is not None and above not in self._places:
            above = above.parent
        return None if above is None else self._places[above]

    def lines(self) -> list[tuple[Block, float]]:
        """In the page's order, each with its likelihood."""
        return [(self.blocks[at], float(self.likelihoods[at])) for at in np.flatnonzero(self.is_line)]

    def sums(self, values: NDArray[np.generic]) -> NDArray[np.float64]:
        """For each block, over itself and all that it holds."""
        running = np.concatenate(([0.0], values.cumsum()))
        return running[1:] - running[self._first]


@dataclass(frozen=True, slots=True)
class SharedText:
    """The lines that a site's pages share."""

    fixed: frozenset[str] = frozenset()  # on most pages
    common: frozenset[str] = frozenset()  # on a good part of them


NOTHING_SHARED = SharedText()


def learn_shared_text(documents: Iterable[Document]) -> SharedText:
    """From a sample of one site's pages."""
    samples = {frozenset(block.text for block in read_blocks(body_of(each))) for each in documents}
    seen = Counter(key for texts in samples for key in {*texts, *map(_key, texts)} if key)

    def on_share(share: float, fewest: int) -> frozenset[str]:
        return frozenset(key for key, pages in seen.items() if pages >= max(fewest, share * len(samples)))

    fewest_common = 2 if len(samples) == 2 else _FEWEST_PAGES
    return SharedText(on_share(_FIXED_SHARE, _FEWEST_PAGES), on_share(_COMMON_SHARE, fewest_common))


def cut_to_content(document: Document, shared: SharedText = NOTHING_SHARED) -> Element:
    """Remove all else from the document, and return its body."""
    body = body_of(document)
    simplify_widgets(body)
    page = MainContent(document)
    unseen, folded = out_of_sight(body)
    if page.blocks:
        kept = _with_footnotes(page, _kept_alone(page), body)
        holds_content = page.sums(_kept_in_site(page, kept, shared) if shared.common else kept) > 0
        for block, stays in zip(page.blocks, holds_content.tolist(), strict=True):
            if not stays and holds_content[block.parent]:
                _remove(block)
    for element in (*unseen, *filter(is_permalink, body.select(_PERMALINKS))):
        element.extract()
    for element in folded:
        element.tag = "div" if element.tag == "noscript" else element.tag
    label_tabs(body)
    return body


def flat_text(content: Element) -> str:
    """The words of `cut_to_content`, with white space as it falls. Its tables and lists are undone."""
    for element in list(content.iter_elements(_LAID_OUT)):
        element.tag = "div"
    return content.to_text()


def _declared_menus(document: Document) -> Iterator[Element]:
    """Not one that holds the page's main part or heading, as when its tag was left open."""
    for each in document.select(_MAYBE_MENU):
        is_menu = each.matches(_LANDMARK) or _MENU_CLASS.match(each.attr("class") or "")
        if is_menu and not each.select_one("h1, main, [role=main]"):
            yield each


def _kept_alone(page: MainContent) -> _Mask:
    likelihoods = page.likelihoods.copy()
    is_likely = page.likelihoods > 0.5
    lines = np.flatnonzero(page.is_line)
    for at in np.flatnonzero(~is_likely).tolist():
        block = page.blocks[at]
        if not (block.wrappers and is_likely[block.parent]):
            continue
        if block.wrappers[-1].tag in _ROWS and block.first == at:
            likelihoods[at] = 1
        elif block.wrappers[0].tag in _PROSE or block.wrappers[0].select_one(f":scope > {VERBATIM}"):
            around = lines.take(np.searchsorted(lines, (block.first, at + 1)) - (1, 0), mode="clip")
            inner = page.blocks[block.first : at + 1]
            if is_likely[around].any() and not any(line.linked or line.hidden for line in inner):
                likelihoods[block.first : at + 1] = 1
    hidden, content = np.array([block.hidden for block in page.blocks]), page.sizes * page.likelihoods
    is_mostly_shown = content[hidden].sum() < content[~hidden].sum()
    certainty = content[page.likelihoods > _BEYOND_DOUBT].sum() / (content.sum() or 1)
    least_if_shown = np.full(len(hidden), np.interp(certainty**2, (0, 1), _LEAST_BY_CERTAINTY))
    for at in _main_records(page):
        span = slice(page.blocks[at].first, at)
        is_card = page.is_line[span].sum() <= _MOST_LINES_OF_CARD
        least_if_shown[span] = 0 if is_card else _LEAST_IN_RECORD
    for at, block in enumerate(page.blocks):
        if block.text and not block.linked and any(each.tag == "h1" for each in block.wrappers):
            least_if_shown[at] = _LEAST_IF_TITLE
    least = np.where(hidden & is_mostly_shown, _LEAST_IF_HIDDEN, least_if_shown)
    # Every page has some content, if only an index or a form.
    kept: _Mask = page.is_line & (likelihoods >= least * page.likelihoods.max())
    return kept


def _main_records(page: MainContent) -> list[int]:
    """The cards of a grid or the posts of a thread, where they hold most of the content."""
    twins: defaultdict[tuple[int | str, ...], list[int]] = defaultdict(list)
    for at in np.flatnonzero(~page.is_line).tolist():
        twins[page.blocks[at].parent, *page.blocks[at].shape].append(at)
    content = page.sums(page.sizes * page.likelihoods)
    runs = (run for run in twins.values() if len(run) >= _FEWEST_IN_GRID)
    return next((run for run in runs if 2 * content[run].sum() > content[-1]), [])


def _with_footnotes(page: MainContent, kept: _Mask, body: Element) -> _Mask:
    """`<sup><a href="#note">1</a></sup>` in the content keeps the note that it leads to."""
    marks = (mark for mark in body.select(_NOTE_MARKS) if (at := page.place(mark)) is not None and kept[at])
    if names := {(mark.attr("href") or "")[1:] for mark in marks}:
        for note in body.select("li[id], p[id], aside[id], div[id]"):
            if note.attr("id") in names and (at := page.place(note)) and note in page.blocks[at].wrappers:
                kept[page.blocks[at].first : at + 1] = True
    lines: _Mask = kept & page.is_line
    return lines


def _kept_in_site(page: MainContent, alone: _Mask, shared: SharedText) -> _Mask:
    """In the main box, all stays but the site's own menus. Outside it, what the site repeats goes."""
    blocks = page.blocks
    own = page.is_line & [b.text != "" and not b.hidden and _key(b.text) not in shared.common for b in blocks]
    content = page.sums(page.sizes * page.likelihoods * (own & alone))
    if not content[-1]:
        return alone
    main = int(np.argmax((content >= _MAIN_SHARE * content[-1]) & ~page.is_line))
    own_beside = page.sums(own)
    uses = Counter(block.text for block in blocks)
    kept = alone.copy()
    for at in np.flatnonzero(page.is_line).tolist():
        line = blocks[at]
        if not line.text or line.hidden:
            continue
        is_inside = blocks[main].first <= at <= main
        is_link, is_sentence = line.linked >= _LINK_SHARE * len(line.text), _is_sentence(line.text)
        is_common = line.text in shared.common and uses[line.text] < _FEWEST_RECORDS
        is_fixed = is_common and line.text in shared.fixed
        if is_fixed and (is_link or is_sentence or line.parent == len(blocks) - 1) and _stands_apart(line):
            kept[at] = False
        elif is_inside and main < len(blocks) - 1:
            kept[at] |= not ((is_link and is_common) or (is_sentence and is_fixed))
        elif own[at]:
            # `<footer>Acme <p>This lamp has been recalled.</p></footer>`
            is_notice = is_sentence and not line.linked and own_beside[line.parent] == 1
            kept[at] |= is_notice or (is_inside and not line.linked)
        elif is_fixed and not is_inside:
            kept[at] &= page.likelihoods[at] > _LEAST_IF_FIXED and not is_link
    # Pages that differ only in their headings are variants of one, and share its content.
    is_heading = [bool(block.wrappers) and block.wrappers[0].tag in HEADINGS for block in blocks]
    return kept | alone if (is_heading | ~own).all() else kept


def _stands_apart(line: Block) -> bool:
    """Whether it is out of the flow of a text. Labels, tables and code belong to each page that has them."""
    node = line.wrappers[0] if line.wrappers else line.nodes[0].parent
    return node is not None and not node.closest(_WITHIN_CONTENT) and not node.matches(_IN_FLOW)


def _remove(block: Block) -> None:
    if block.wrappers and block.wrappers[-1].tag in ("td", "th"):
        block.wrappers[-1].clear()  # the other cells stay in their columns
    else:
        for node in block.wrappers[-1:] or block.nodes:
            node.extract()


def _is_sentence(text: str) -> bool:
    return len(text.split(None, _SENTENCE_WORDS)) >= _SENTENCE_WORDS


def _key(text: str) -> str:
    """A footer's time stamp differs from page to page, yet is the template's."""
    return _DIGITS.sub("0", text) if _is_sentence(text) else text
