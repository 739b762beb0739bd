"""The lines that a site's pages share, and how they correct the judgement of one page."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from sitesift.page.blocks import Block, body_of, read_blocks
from sitesift.page.main_content import MainContent, Mask
from sitesift.page.parse import Document
from sitesift.page.regions import PROSE, is_price

_LEAST_IF_FIXED = 0.9
# Log odds that stand in for the model's.
_SURE, _PERHAPS = 6.0, 0.5
# A page that has less of the site's fixed lines is of another design.
_TEMPLATE_SHARE = 0.4
_COMMENTS = ":is(div, section, ol, ul):is([class*=comment i], [id*=comment i], [class*=review i]):not(pre *)"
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

_WITHIN_CONTENT = "main, article, [role=main], li, dl, pre, th ~ td"
_ANY_PROSE = f":is({', '.join(sorted(PROSE))})"
_IN_FLOW = f"h2, h3, h4, h5, h6, tr, p:not([class]):is({_ANY_PROSE} + *, :has(+ {_ANY_PROSE}))"
_DIGITS = re.compile(r"\d+")


class SharedText(NamedTuple):
    """The lines that a site's pages share."""

    fixed: frozenset[str] = frozenset()  # on most pages
    common: frozenset[str] = frozenset()  # on a good part of them


NOTHING_SHARED = SharedText()


def learn_shared_text(documents: Iterable[Document]) -> SharedText:
    """From a sample of one site's pages."""
    samples = {
        frozenset(block.text for block in read_blocks(body_of(each), only_text=True)) for each in documents
    }
    keys = {text: _key(text) for text in frozenset().union(*samples)}
    seen = Counter(chain.from_iterable(texts.union(map(keys.__getitem__, texts)) - {""} for texts in samples))

    def on_share(share: float, fewest: int) -> frozenset[str]:
        least = max(fewest, share * len(samples))
        return frozenset(key for key, pages in seen.items() if pages >= least)

    if len(samples) == 2:
        return SharedText(common=on_share(_COMMON_SHARE, 2))
    fixed = on_share(_FIXED_SHARE, _FEWEST_PAGES)
    # Pages of many sites have "Home" and "Contact" in common too, but no line is on most of them.
    return SharedText(fixed, on_share(_COMMON_SHARE, _FEWEST_PAGES)) if fixed else NOTHING_SHARED


def own_lines(blocks: list[Block], shared: SharedText) -> list[bool]:
    """By block, whether it is a line that other pages lack."""
    common = shared.common
    return [
        b.text != "" and not b.hidden and b.text not in common and _key(b.text) not in common for b in blocks
    ]


def odds_by_site(
    document: Document, blocks: list[Block], own: list[bool], shared: SharedText
) -> list[float] | None:
    """A page's own lines are its content, unless some may be teasers or comments: then None."""
    in_template = len(shared.fixed.intersection(block.text for block in blocks)) > _TEMPLATE_SHARE * len(
        shared.fixed
    )
    if not in_template or any(block.hidden for block in blocks) or not any(own):
        return None
    if document.select_one(_COMMENTS) or _has_teasers(blocks, own):
        return None
    is_link = [block.linked >= _LINK_SHARE * len(block.text) > 0 for block in blocks]
    with_own = {block.parent for block, is_own in zip(blocks, own, strict=True) if is_own}
    menus = {
        block.parent for block, link, mine in zip(blocks, is_link, own, strict=True) if link and not mine
    }
    odds = []
    for block, link, is_own in zip(blocks, is_link, own, strict=True):
        if not block.text:  # a picture
            odds.append(_PERHAPS if block.parent in with_own else -_SURE)
        elif link:  # as in `« Prev | Up | Chapter 7 »`
            is_content = (is_own and block.parent not in menus) or _belongs_to_text(block, shared)
            odds.append(_PERHAPS if is_content else -_SURE)
        else:
            odds.append(_SURE if is_own else _PERHAPS)
    return odds


def _belongs_to_text(link: Block, shared: SharedText) -> bool:
    """Of a link that other pages have too: a fact, or a line of the main part that is no button."""
    if _is_fact(link):
        return True
    is_button = link.text in shared.fixed and not _is_sentence(link.text)
    return not is_button and link.nodes[0].closest("main, article, [role=main]") is not None


def _is_fact(line: Block) -> bool:
    """`<tr><th><a>Status</a></th><td><a>Core</a></td></tr>`"""
    return bool(line.wrappers) and line.wrappers[0].matches("tr:has(> th + td)")


def _has_teasers(blocks: list[Block], own: list[bool]) -> bool:
    """Links of the page's own, each with a picture or a price in it or next to it."""
    links = {at for at, block in enumerate(blocks) if block.linked and own[at]}
    if len(links) < _FEWEST_RECORDS:
        return False
    pictures = {block.picture: at for at, block in enumerate(blocks) if block.inline}  # a bullet counts once
    shown = {at for picture, at in pictures.items() if picture}
    shown.update(at for at in compress(range(len(blocks)), own) if is_price(blocks[at]))
    return sum(not links.isdisjoint(range(at - 2, at + 3)) for at in shown) >= _FEWEST_RECORDS


def kept_in_site(page: MainContent, alone: Mask, is_own: list[bool], shared: SharedText) -> Mask:
    """In the main box, all stays but the site's own menus. Outside it, what the site repeats goes."""
    blocks = page.blocks
    own = np.array(is_own)
    content = page.sums(page.sizes * page.likelihoods * (own & alone))
    if not content[-1]:
        return alone
    main = int(((content >= _MAIN_SHARE * content[-1]) & ~page.is_line).argmax())
    own_beside = page.sums(own)
    uses = Counter(block.text for block in blocks)
    kept = alone.copy()
    for at in (page.is_line & ~(own & alone)).nonzero()[0].tolist():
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
            kept[at] |= not ((is_link and is_common) or (is_sentence and is_fixed)) or _is_fact(line)
        elif own[at]:
            # `<footer>Acme <p>This lamp has been recalled.</p></footer>`
            is_notice = is_sentence and not line.linked and own_beside[line.parent] == 1
            kept[at] |= is_notice or (is_inside and not line.linked)
        elif is_fixed and not is_inside and not is_price(line):
            kept[at] &= page.likelihoods[at] > _LEAST_IF_FIXED and not is_link
    # Pages that differ only in their headings are variants of one, and share its content.
    return kept | alone if all(block.heading_tag for block in compress(blocks, is_own)) else kept


def _stands_apart(line: Block) -> bool:
    """Whether it is out of the flow of a text. Labels, tables and code belong to each page that has them."""
    node = line.wrappers[0] if line.wrappers else line.nodes[0].parent
    return node is not None and not node.closest(_WITHIN_CONTENT) and not node.matches(_IN_FLOW)


def _is_sentence(text: str) -> bool:
    return len(text.split(None, _SENTENCE_WORDS)) >= _SENTENCE_WORDS


def _key(text: str) -> str:
    """A footer's time stamp differs from page to page, yet is the template's."""
    return _DIGITS.sub("0", text) if _has_digits(text) and _is_sentence(text) else text


def _has_digits(text: str) -> bool:
    if text.isascii():  # a tenth of the cost, in a paragraph
        return len(text.encode().translate(None, b"0123456789")) < len(text)
    return _DIGITS.search(text) is not None
