"""What the model of main content sees of each block: counts, its place in the page, and tokens."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sitesift.lazy_pattern import lazy
from sitesift.page.blocks import Block
from sitesift.page.parse import Document
from sitesift.page.text import HEADINGS, title

Floats: TypeAlias = NDArray[np.float32]
Places: TypeAlias = NDArray[np.intp]

# It only tells a line that shows a price from one that does not. `cells/` reads the amount.
PRICE = lazy(r"[$€£¥₹₽₩] ?\d|\d ?(?:[$€£₽円元]|kr\b|zł|Kč|руб)|\b(?:USD|EUR|GBP|CHF|Rs\.?) ?\d")
FIGURE = lazy(r"\d")  # far quicker to look for
_NAME_WORD = lazy(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_WORD = lazy(r"[^\W\d_]+|[^\w\s]")
_CONTROLS = frozenset({"button", "input", "label", "select", "textarea"})
# How much of a line is read for its words and markup, and how much unlinked text makes it prose.
_OPENING_CHARACTERS, _OPENING_ELEMENTS, _PROSE_BYTES = 60, 3, 80
_NAME_CHARACTERS = 300
# Columns of `_line_counts`. Those before `_LINES` are parts of the first, the size.
_PROSE, _LINES, _HEADING = 2, 9, 15


class Tree(NamedTuple):
    """Sums over the tree of blocks, in which each box follows its descendants."""

    first: Places
    by_first: Places  # the blocks in the order in which they open
    opened: Places  # for each block, the last of those that has opened by its end

    @classmethod
    def of(cls, first: Places) -> "Tree":
        by_first = first.argsort(kind="stable")
        return cls(first, by_first, first[by_first].searchsorted(np.arange(len(first)), side="right") - 1)

    def over_descendants(self, values: Floats) -> Floats:
        totals = values.cumsum(0)
        return np.asarray(totals - (totals - values).take(self.first, 0))

    def over_ancestors(self, values: Floats) -> Floats:
        """Those that have opened, less those that have closed."""
        opened = values.take(self.by_first, 0).cumsum(0).take(self.opened, 0)
        return np.asarray(opened - values.cumsum(0) + values)


class Features(NamedTuple):
    """A row for each block."""

    numbers: Floats
    weight: Floats  # of a line in the means over its boxes; 0 for a box
    tree: Tree
    neighbours: Places  # the parent, the siblings before and after, and the last heading


def tokens(blocks: list[Block], document: Document) -> list[list[str]]:
    """By block: tags, the words of classes and ids, and a line's first words: `<div`, `.sidebar`, `share`.

    The whole page has also what it says that it is: `@product`.
    """
    found = [_block_tokens(block) for block in blocks]
    if kind := document.select_one("head > meta[property='og:type']"):
        found[-1].append(f"@{kind.attr('content')}".lower())
    return found


def _block_tokens(block: Block) -> list[str]:
    found = _WORD.findall(block.text[:_OPENING_CHARACTERS].lower()) if block.text else []
    for each in block.wrappers:
        attr = each.attr
        found += _markup_tokens(".", each.tag, attr("class"), attr("id"), attr("role"), attr("itemprop"))
    for each in block.inline[:_OPENING_ELEMENTS]:
        found += _markup_tokens(">.", each.tag, each.attr("class"))
    return found


@lru_cache(maxsize=8192)
def _markup_tokens(mark: str, tag: str, *names: str | None) -> tuple[str, ...]:
    words = _NAME_WORD.findall(" ".join(filter(None, names)), 0, _NAME_CHARACTERS)
    return f"<{tag}", *dict.fromkeys(mark + word.lower() for word in words)


def features(blocks: list[Block], document: Document, headline: int) -> Features:
    places = np.arange(len(blocks))
    first = np.array([block.first for block in blocks])
    parent = np.array([block.parent for block in blocks]) % len(blocks)
    counts = _line_counts(blocks, document)
    running = counts.cumsum(0)
    before = (running - counts)[first]
    sums = running - before
    shapes = [(block.parent, block.shape) for block in blocks]
    twins = Counter(shapes)
    is_first, is_last = first == first[parent], parent <= places + 1
    since_headline = (before - before[headline])[:, (0, _PROSE, _LINES, _HEADING)]
    levels, shared_box = _beside(first, headline)
    numbers = np.concatenate((
        np.log1p(sums) / 3,
        sums / (sums[-1] + 1),
        sums / (sums[parent] + 1),
        before / (sums[-1] + 1),
        sums[:, 1:_LINES] / (sums[:, :1] + 1),
        np.log1p(sums / sums[:, _LINES, None]) / 3,
        np.sign(since_headline) * np.log1p(abs(since_headline)) / 4,
        (sums[shared_box] / (sums[-1] + 1))[:, (0, _PROSE, _LINES)],
        np.array((np.log([twins[shape] for shape in shapes]) / 2, np.log1p(levels), is_first, is_last)).T,
    ), axis=1, dtype=np.float32)  # fmt: skip

    previous = np.where(is_first, places, first - 1)
    following = places.copy()
    following[previous[~is_first]] = places[~is_first]
    heading = np.maximum.accumulate(places * (counts[:, _HEADING] > 0))[first]
    weight = np.sqrt(counts[:, :1] + counts[:, _LINES, None], dtype=np.float32)
    return Features(numbers, weight, Tree.of(first), np.array((parent, previous, following, heading)).T)


def headline_of(blocks: list[Block], document: Document) -> int:
    """The place of the heading that best matches the page's title, or else of the first line."""
    in_title = set(title(document).lower().split())
    best, best_fit = 0, 0.0
    for place, block in enumerate(blocks):
        if block.text and (tag := block.heading_tag):
            words = set(block.text.lower().split())
            fit = (
                len(words & in_title) / len(words | in_title) + 0.3 * (tag == "h1") - 0.1 * bool(block.linked)
            )
            if fit > best_fit + 0.05:
                best, best_fit = place, fit
    return best


def _beside(first: Places, line: int) -> tuple[Places, Places]:
    """For each block, how many levels above the line the box is that holds both, and that box."""
    above = np.flatnonzero(first[line:] <= line) + line
    levels = np.maximum(above.searchsorted(np.arange(len(first))), (-first[above]).searchsorted(-first))
    return levels, above[levels]


def _line_counts(blocks: list[Block], document: Document) -> Floats:
    """Sizes are in bytes of UTF-8, which gives a Chinese character about the weight of its meaning."""
    uses = Counter(block.text for block in blocks)
    heading = title(document).lower()
    meta = document.select_one("head > meta:is([name=description], [property='og:description'])")
    summary = ((meta and meta.attr("content")) or "").lower()
    subject = {word for word in f"{heading} {summary}".split() if len(word) > 3}
    seen: set[str] = set()
    rows = []
    lines = [place for place, block in enumerate(blocks) if block.first == place]
    for block in map(blocks.__getitem__, lines):
        text = block.text
        size = len(encoded := text.encode(errors="replace"))
        linked = size * block.linked // (len(text) or 1)
        lower = text.lower()
        tags = [each.tag for each in block.inline + block.wrappers]
        figures = size - len(encoded.translate(None, b"0123456789"))
        rows.append((
            size,
            linked,
            size - linked if size - linked >= _PROSE_BYTES else 0,
            size * (uses[text] > 1),
            size * (text in seen),
            figures,
            size - len(encoded.translate(None, b".,;?!")) + text.count("。"),
            size * block.hidden,
            8 * len(subject.intersection(lower.split())),
            1,
            tags.count("a"),
            tags.count("img"),
            len(text) > 30 and lower[:30] in summary,
            not _CONTROLS.isdisjoint(tags),
            figures and size < _PROSE_BYTES and PRICE.search(text) is not None,
            not HEADINGS.isdisjoint(tags),
            "h1" in tags,
            4 * len(text) > len(heading) and lower in heading,
        ))  # fmt: skip
        seen.add(text)
    counts = np.zeros((len(blocks), len(rows[0])), np.float32)
    counts[lines] = rows
    return counts
