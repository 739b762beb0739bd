"""How likely each line of a page is to be main content: a small neural network over the tree of blocks.

`scripts/fit_content.py` fits its numbers, and says how well they do on sites that it left out.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitesift.page.blocks import Block
from sitesift.page.parse import Document
from sitesift.page.text import HEADINGS, title

WEIGHTS_FILE = Path(__file__).with_suffix(".npz")
ROUNDS = 3

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_WORD = re.compile(r"[^\W\d_]+|[^\w\s]")
_DECLARED_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)')
_CONTROLS = frozenset({"button", "input", "label", "select", "textarea"})
# How much of a line is read for its words and markup, and how much unlinked text makes it prose.
_OPENING_CHARACTERS, _OPENING_ELEMENTS, _PROSE_BYTES = 70, 4, 80
_NAME_CHARACTERS = 300
# Columns of `_line_counts`. Those before `_LINES` are parts of the first, the size.
_LINES, _HEADING, _H1 = 9, 14, 15


@dataclass(frozen=True, slots=True)
class Features:
    """A row for each block. Arrays are numpy's, or torch's while fitting."""

    numbers: Any
    weight: Any  # of a line in the means over its boxes; 0 for a box
    first: Any
    neighbours: Any  # the parent, the siblings before and after, and the last heading, as a row each
    page: Any  # the block that is the whole page
    tour: Any  # each block as it opens and as it closes
    tour_signs: Any
    opened: Any  # where in the tour


def line_odds(blocks: list[Block], document: Document) -> NDArray[np.float32]:
    """The log odds, for each block that is a line."""
    weights, vocabulary = _model(WEIGHTS_FILE)
    ids = [set(map(vocabulary.get, each, repeat(0))) | {0} for each in tokens(blocks, document)]
    lengths = np.array([len(each) for each in ids])
    sums = np.add.reduceat(weights["tokens"][list(chain.from_iterable(ids))], lengths.cumsum() - lengths)
    meanings = sums / np.sqrt(lengths, dtype=np.float32)[:, None]
    odds: NDArray[np.float32] = network(weights, features(blocks, document), meanings)
    return odds


@cache
def _model(path: Path) -> tuple[dict[str, Any], dict[str, int]]:
    with np.load(path) as file:
        weights = {name: file[name].astype(np.float32) for name in file if name != "vocabulary"}
        return weights, {token: row for row, token in enumerate(file["vocabulary"].tolist())}


def network(weights: Mapping[str, Any], page: Features, meanings: Any) -> Any:
    """In each round a block hears from its lines, its ancestors, its neighbours and the whole page.

    It uses only operators that numpy and torch share, so that fitting runs this very code.
    """

    def over_lines(values: Any) -> Any:
        totals = values.cumsum(0)
        return totals - (totals - values)[page.first]

    def over_ancestors(values: Any) -> Any:
        return (values[page.tour] * page.tour_signs).cumsum(0)[page.opened]

    state = (page.numbers @ weights["numbers"] + meanings).clip(min=0)
    total_weight = over_lines(page.weight)
    for turn in range(ROUNDS):
        own, lines, ancestors, whole, *others = weights[f"round{turn}"]
        summary = over_lines(state * page.weight) / total_weight + state
        heard = state @ own + summary @ lines + over_ancestors(state) @ ancestors / 4
        for places, matrix in zip((page.page, *page.neighbours), (whole, *others), strict=True):
            heard = heard + summary[places] @ matrix
        state = state + (heard + weights[f"bias{turn}"]).clip(min=0)
    votes = state @ weights["votes"]
    return votes[:, 0] + over_ancestors(votes[:, 1:])[:, 0] / 4


def tokens(blocks: list[Block], document: Document) -> list[list[str]]:
    """By block: tags, the words of classes and ids, and a line's first words: `<div`, `.sidebar`, `share`.

    The whole page has also what it declares itself to be: `@product`.
    """
    found = [_block_tokens(block) for block in blocks]
    kinds = {meta.attr("content") or "" for meta in document.select("meta[property='og:type']")}
    for script in document.select("script[type='application/ld+json']"):
        kinds.update(_DECLARED_TYPE.findall(script.text))
    found[-1] += sorted({f"@{kind.lower()}" for kind in kinds})
    return found


def _block_tokens(block: Block) -> list[str]:
    found = _WORD.findall(block.text[:_OPENING_CHARACTERS].lower())
    for each in block.wrappers:
        attr = each.attr
        found += _markup_tokens(".", each.tag, attr("class"), attr("id"), attr("role"), attr("itemprop"))
    for each in block.inline[:_OPENING_ELEMENTS]:
        found += _markup_tokens(">.", each.tag, each.attr("class"))
    return found


@lru_cache(maxsize=8192)
def _markup_tokens(mark: str, tag: str, *names: str | None) -> tuple[str, ...]:
    words = _NAME_WORD.findall(" ".join(filter(None, names)), 0, _NAME_CHARACTERS)
    return f"<{tag}", *[mark + word.lower() for word in words]


def features(blocks: list[Block], document: Document) -> Features:
    count = len(blocks)
    places = np.arange(count)
    first = np.array([block.first for block in blocks])
    parent = np.array([block.parent for block in blocks]) % count
    counts = _line_counts(blocks, document)
    running = counts.cumsum(0)
    before = (running - counts)[first]
    sums = running - before
    shapes = [(block.parent, *block.shape) for block in blocks]
    twins = Counter(shapes)
    numbers = np.hstack((
        np.log1p(sums) / 3,
        sums / (sums[-1] + 1),
        sums / (sums[parent] + 1),
        before / (sums[-1] + 1),
        np.minimum(before[:, _H1:], 1),
        sums[:, 1:_LINES] / (sums[:, :1] + 1),
        np.log1p(sums / sums[:, _LINES, None]) / 3,
        np.log([[twins[shape]] for shape in shapes]) / 2,
    ))  # fmt: skip

    is_first, is_last = first == first[parent], parent <= places + 1
    previous = np.where(is_first, places, first - 1)
    following = places.copy()
    following[previous[~is_first]] = places[~is_first]
    heading = np.maximum.accumulate(np.where(counts[:, _HEADING] > 0, places, 0))[first]
    tour = np.lexsort((np.r_[-places, places], np.r_[2 * first, 2 * places + 1]))
    return Features(
        np.hstack((numbers, is_first[:, None], is_last[:, None]), dtype=np.float32),
        np.sqrt(counts[:, :1] + counts[:, _LINES, None], dtype=np.float32),
        first,
        np.array([parent, previous, following, heading]),
        np.full(count, count - 1),
        tour % count,
        np.where(tour < count, 1, -1).astype(np.float32)[:, None],
        tour.argsort()[:count],
    )


def _line_counts(blocks: list[Block], document: Document) -> NDArray[np.float64]:
    """Sizes are in bytes of UTF-8, which gives a Chinese character about the weight of its meaning."""
    uses = Counter(block.text for block in blocks)
    heading = title(document).lower()
    meta = document.select_one("meta[name=description], meta[property='og:description']")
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
        rows.append((
            size,
            linked,
            size - linked if size - linked >= _PROSE_BYTES else 0,
            size * (uses[text] > 1),
            size * (text in seen),
            size - len(encoded.translate(None, b"0123456789")),
            size - len(encoded.translate(None, b".,;?!")) + text.count("。"),
            size * block.hidden,
            8 * len(subject.intersection(lower.split())),
            1,
            tags.count("a"),
            tags.count("img"),
            len(text) > 30 and lower[:30] in summary,
            not _CONTROLS.isdisjoint(tags),
            not HEADINGS.isdisjoint(tags),
            "h1" in tags,
            4 * len(text) > len(heading) and lower in heading,
        ))  # fmt: skip
        seen.add(text)
    counts = np.zeros((len(blocks), len(rows[0])))
    counts[lines] = rows
    return counts
