"""Whether what stands in a slot is one value, and what there is to read from it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

from sitesift.extraction.markup.outline import spread, strings_in
from sitesift.extraction.markup.parts import (
    BLOCKS,
    HEADINGS,
    INLINE,
    UNSEEN,
    Example,
    Item,
    Row,
    elements_of,
    has_words,
    raw_text,
    select,
    text_of,
)
from sitesift.extraction.markup.shapes import MONEY, shape_of
from sitesift.extraction.markup.values import ELLIPSIS, reader_for
from sitesift.extraction.matching.labels import LONGEST_LABEL, lead_at
from sitesift.extraction.matching.layout import PROSE, TEXT, Slot, Token
from sitesift.extraction.structure.arrangement import Levels
from sitesift.page.parse import Element

_ATTRIBUTES = ("title", "alt", "content", "datetime", "aria-label")
_DATA_ATTRIBUTE = re.compile(
    r"data-(?:[a-z]+-)?(?:id|sku|price|rating|score|brand|lat|lng|lon|latitude|longitude)"
)
_SAMPLE = 30
_SHORT = 100  # characters
_USUAL, _SELDOM = 0.7, 0.3
_TERMS = HEADINGS - {"h1"} | {"dt"}
_MANY_PIECES = 5


def is_template(items: Sequence[Item]) -> bool:
    """The same everywhere. A short text may still be a value that the sample never varied."""
    text = raw_text(items[0])
    if len(items) < 2 or any(raw_text(item) != text for item in items[1:]):
        return False
    if len("".join(text.split())) > _SHORT:
        return True
    elements = [item for item in items if isinstance(item, Element)]
    is_menu_or_blank = len(elements) == len(items) and (not text.strip() or len(elements[0].select("a")) > 1)
    return is_menu_or_blank and len({element.html for element in elements}) == 1


def is_minor_box_of_links(examples: Sequence[Example], page_lengths: Sequence[int]) -> bool:
    """Mostly links, and a small part of its page. Without a title or breadcrumbs, it teaches nothing."""
    for item, _, page in examples:
        text, links = raw_text(item), select(item, "a[href]")
        if (
            len(links) < 4
            or len(text) > 0.3 * page_lengths[page]
            or select(item, "h1,[class*=crumb],[id*=crumb]")
        ):
            return False
        if sum(len("".join(link.text.split())) for link in links) < 0.5 * len("".join(text.split())):
            return False
    return True


def is_all_prose(levels: Levels) -> bool:
    """Whether each holds one run of text, and no other words."""
    worded = [[token.name for token in tokens if raw_text(token.item).strip()] for tokens in levels]
    names = {name for each in worded for name in each}
    return names in ({PROSE}, {TEXT}) and max(map(len, worded)) == 1


def is_writing(items: Sequence[Item], levels: Levels) -> bool:
    """Definitions or list items that are mostly text, with a note or a bold opening only now and then."""
    if not all(isinstance(item, Element) and item.tag in ("dd", "li") for item in items):
        return False
    worded = [[token for token in tokens if has_words(raw_text(token.item))] for tokens in levels]
    holders = Counter(name for tokens in worded for name in {token.name for token in tokens})
    others = {token.name: token for tokens in worded for token in tokens if token.name not in (PROSE, TEXT)}
    if not others or holders[PROSE] + holders[TEXT] < _USUAL * len(levels):
        return False
    if not all(_is_remark(token, holders[name] / len(levels)) for name, token in others.items()):
        return False
    shares = (
        sum(len(raw_text(t.item)) for t in tokens if t.name not in others) / len(raw_text(item))
        for item, tokens in zip(items, worded, strict=True)
        if tokens
    )
    return median(shares) > 0.5


def _is_remark(token: Token, share: float) -> bool:
    if token.label:
        return share < _SELDOM and not shape_of(text_of(token.item))
    is_block = isinstance(token.item, Element) and token.item.tag not in INLINE
    return is_block and share < _USUAL and not shape_of(text_of(token.item))


def is_part_of_writing(slot: Slot, examples: Sequence[Example]) -> bool:
    """As against a short remark in it that may be a field too, such as "New in version 2"."""
    if slot.token in (PROSE, TEXT) or (slot.take != "one" and slot.token.partition(".")[0] in INLINE):
        return True
    return median(len(text_of(example.item)) for example in spread(examples, _SAMPLE)) > LONGEST_LABEL


def is_signature(items: Sequence[Item]) -> bool:
    """A term in code, or a heading in many small pieces as highlighted code is. They say more as a whole."""
    if not all(isinstance(item, Element) and item.tag in _TERMS for item in items):
        return False
    sample = spread(items, _SAMPLE)
    return 3 * sum(map(_is_in_pieces, sample)) > len(sample)


def _is_in_pieces(term: Item) -> bool:
    is_code = (
        isinstance(term, Element) and term.tag == "dt" and term.select_one("code,var,kbd,tt") is not None
    )
    return is_code or strings_in(term, _MANY_PIECES) == _MANY_PIECES


def is_run_of_names(levels: Levels) -> bool:
    """Links with words between them, such as "Ann, Bo and Cy (editor)", say more as a whole."""
    if {token.name.partition(".")[0] for tokens in levels for token in tokens} != {TEXT, "a"}:
        return False
    words = {token.item.strip() for tokens in levels for token in tokens if isinstance(token.item, str)}
    several = any(sum(token.name != TEXT for token in tokens) > 1 for tokens in levels)
    return several and sum(map(has_words, words)) > 1


def is_one_value(items: Sequence[Item], labelled: bool) -> bool:
    """True where no item has parts worth telling apart."""
    sample = spread(items, _SAMPLE)
    if isinstance(sample[0], Row):
        return False
    if all(isinstance(item, Element) and item.tag == "pre" for item in sample):
        return True
    if all(_is_bare(item) for item in items):
        return labelled or not _carry_labels(sample)
    if all(strings_in(item) <= 1 for item in items):
        if labelled:
            return True
        wrapped = [not _is_bare(item) and _has_no_text_of_its_own(item) for item in sample]
        plain = not any(select(item, f":scope [class],:scope [itemprop],:scope {BLOCKS}") for item in sample)
        return (plain or not all(wrapped)) and not _carry_labels(sample) and _few_elements(sample)
    return _are_prices_in_pieces(sample)


def _is_bare(item: Item) -> bool:
    if isinstance(item, Element):
        return item.select_one("*") is None
    return next(elements_of(item), None) is None


def _has_no_text_of_its_own(item: Item) -> bool:
    return (
        any(e.text.strip() for top in elements_of(item) for e in top.select(":scope > *"))
        or not raw_text(item).strip()
    )


def _few_elements(items: Sequence[Item]) -> bool:
    return all(len(select(item, "a,img,meta,[class*=rat],[class*=star]")) <= 1 for item in items)


def _carry_labels(items: Sequence[Item]) -> bool:
    """Whether most read `Label: value`, with words that come back. A title is never split."""
    if isinstance(items[0], Element) and items[0].matches(f"{UNSEEN},h1,h2,h3,a,h1 *,h2 *,h3 *,a *"):
        return False
    keys = [lead.key for item in items if (lead := lead_at([raw_text(item)[:200]], 0))]
    return len(keys) >= max(2, 0.8 * len(items)) and len(set(keys)) <= len(keys) / 2


def _are_prices_in_pieces(items: Sequence[Item]) -> bool:
    """A currency sign, a sum and its cents, each in an element of its own."""
    texts = (text_of(item) if len(raw_text(item)) < 400 else "long" for item in items)
    if not all(not text or (shape_of(text) == "price" and len(MONEY.findall(text)) == 1) for text in texts):
        return False
    pieces = (piece for top in elements_of(items[0]) for piece in top.stripped_strings)
    return not any(MONEY.search(piece) for piece in pieces)


def text_read(items: Sequence[Item]) -> str:
    sample = spread(items, _SAMPLE)
    texts = [text for item in sample if len(raw_text(item)) < 400 and (text := text_of(item))]
    if texts and sum(shape_of(text) == "price" for text in texts) >= 0.7 * len(texts):
        return "price"
    cut_short = any(text.endswith(ELLIPSIS) for text in texts) or len(items) < _SAMPLE
    return "title" if cut_short and len(texts) == len(sample) and select(sample[0], "[title]") else "text"


def attribute_reads(items: Sequence[Item], whole: bool) -> Iterator[str]:
    """What varies in the slot besides its text. A whole value's link or picture counts as its own."""
    sample = spread(items, _SAMPLE)
    elements = [item for item in sample if isinstance(item, Element)]
    names = {name for element in elements for name in element.attrs}
    reads = [f"@{name}" for name in sorted(names) if name in _ATTRIBUTES or _DATA_ATTRIBUTE.fullmatch(name)]
    if "class" in names and re.search("star|rat|score", elements[0].attr("class") or "", re.IGNORECASE):
        reads.append("@class")
    if "itemprop" in names and elements[0].tag == "link":
        reads.append("@content")
    inner = whole and all(len(raw_text(item)) < 300 for item in sample[:3])
    for read, tag in (("@href", "a"), ("@src", "img"), ("@datetime", "time")):
        own = bool(elements) and elements[0].tag == tag
        if read not in reads and (own or (inner and _each_holds_one(sample, tag))):
            reads.append(read)
    for read in reads:
        found = set(map(reader_for(read), sample))
        if len(found - {""}) > 1 or (len(items) == 1 and found != {""}):
            yield read


def _each_holds_one(items: Sequence[Item], tag: str) -> bool:
    counts = [len(select(item, tag)) for item in items]
    return max(counts) == 1 and sum(counts) >= 0.5 * len(counts)
