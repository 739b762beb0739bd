"""A page's main content: what is left without menus, footers, adverts and teasers.

A fitted model gives each line a likelihood, and `regions.py` chooses by that and by what the page is about.
Where a site's other pages are known, what they share with this one corrects it, and mostly spares the model.
"""

from sitesift.page.blocks import Block, body_of, out_of_sight, read_blocks
from sitesift.page.main_content import MainContent
from sitesift.page.parse import Document, Element
from sitesift.page.regions import kept_alone
from sitesift.page.shared_text import (
    NOTHING_SHARED,
    SharedText,
    kept_in_site,
    learn_shared_text,
    odds_by_site,
    own_lines,
)
from sitesift.page.text import HEADINGS, is_permalink
from sitesift.page.widgets import label_tabs, simplify_widgets

__all__ = [
    "NOTHING_SHARED",
    "SharedText",
    "cut_to_content",
    "flat_text",
    "learn_shared_text",
]

# The parser would pad these to columns, number them, or run their words into the next.
_LAID_OUT = "table caption tr td th ol ul li pre button label summary textarea".split()
_PERMALINKS = f":is({', '.join(HEADINGS)}, dt, caption) > a[href^='#']"


def cut_to_content(document: Document, shared: SharedText = NOTHING_SHARED) -> Element:
    """Remove all else from the document, and return its body."""
    body = body_of(document)
    simplify_widgets(body)
    unseen, folded = out_of_sight(body)
    if blocks := read_blocks(body, (unseen, folded)):
        holds_content = _holding_content(document, blocks, shared)
        for block, stays in zip(blocks, holds_content, strict=True):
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


def _holding_content(document: Document, blocks: list[Block], shared: SharedText) -> list[bool]:
    own = own_lines(blocks, shared) if shared.common else None
    odds = odds_by_site(document, blocks, own, shared) if own else None
    page = MainContent(document, blocks, odds)
    kept = page.is_line & (page.likelihoods > 0.5) if odds else kept_alone(page)
    return list((page.sums(kept_in_site(page, kept, own, shared) if own else kept) > 0).tolist())


def _remove(block: Block) -> None:
    if block.wrappers and block.wrappers[-1].tag in ("td", "th"):
        block.wrappers[-1].clear()  # the other cells stay in their columns
    else:
        for node in block.wrappers[-1:] or block.nodes:
            node.extract()
