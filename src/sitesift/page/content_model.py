"""How likely each line of a page is to be main content: a small neural network over the tree of blocks.

`scripts/fitting/content.py` fits its numbers, and says how well they do on sites that it left out.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import count, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sitesift.arrays import load_arrays, words_in
from sitesift.page.blocks import Block
from sitesift.page.content_features import Features, Floats, Places, features, tokens
from sitesift.page.parse import Document

WEIGHTS_FILE = Path(__file__).with_suffix(".weights")
ROUNDS = 3
ANCESTOR_SHARE = 0.25  # a block has many


class Round(NamedTuple):
    """What fitting needs to know of a round, as well as its outcome."""

    heard: Floats  # a block's own state, its summary, its ancestors' states and its neighbours' summaries
    whole_page: Floats
    change: Floats
    state: Floats


def line_odds(blocks: list[Block], document: Document, headline: int) -> Floats:
    """The log odds, for each block that is a line."""
    weights, vocabulary = _model(WEIGHTS_FILE)
    page = features(blocks, document, headline)
    ids, owners = token_ids(tokens(blocks, document), vocabulary)
    *_, last = rounds(weights, page, first_state(weights, page, ids, owners))
    return odds_of(weights, page, last.state)


def token_ids(by_block: list[list[str]], vocabulary: Mapping[str, int]) -> tuple[Places, Places]:
    """Of the tokens that are known, and the block of each. Every block also has token 0."""
    every: list[str] = []
    for each in by_block:
        every.append("")
        every += each
    ids = np.fromiter(map(vocabulary.get, every, repeat(-1)), np.intp, len(every))
    owners = np.arange(len(by_block)).repeat([len(each) + 1 for each in by_block])
    return ids[ids >= 0], owners[ids >= 0]


def first_state(weights: Mapping[str, Floats], page: Features, ids: Places, owners: Places) -> Floats:
    lengths = np.bincount(owners)
    totals = np.add.reduceat(weights["tokens"].take(ids, 0), lengths.cumsum() - lengths)
    meanings = totals / np.sqrt(lengths, dtype=np.float32)[:, None]
    return np.asarray(np.maximum(page.numbers @ weights["numbers"] + meanings, 0))


def rounds(weights: Mapping[str, Floats], page: Features, state: Floats) -> Iterator[Round]:
    """In each round a block hears from its lines, its ancestors, its neighbours and the whole page."""
    total_weight = page.tree.over_descendants(page.weight)
    for turn in range(ROUNDS):
        summary = page.tree.over_descendants(state * page.weight) / total_weight + state
        ancestors = page.tree.over_ancestors(state) * ANCESTOR_SHARE
        neighbours = summary.take(page.neighbours, 0).reshape(len(state), -1)
        heard = np.concatenate((state, summary, ancestors, neighbours), axis=1)
        from_page = summary[-1] @ weights[f"page{turn}"] + weights[f"bias{turn}"]
        change = np.maximum(heard @ weights[f"round{turn}"] + from_page, 0)
        state = state + change
        yield Round(heard, summary[-1], change, state)


def odds_of(weights: Mapping[str, Floats], page: Features, state: Floats) -> Floats:
    """A line has a vote of its own, and one from each box around it: so a region stays or goes as one."""
    votes = state @ weights["votes"]
    return np.asarray(votes[:, 0] + page.tree.over_ancestors(votes[:, 1]) * ANCESTOR_SHARE)


@cache
def _model(path: Path) -> tuple[dict[str, Floats], dict[str, int]]:
    arrays = load_arrays(path)
    words = words_in(arrays.pop("vocabulary"))
    weights = {name: each.astype(np.float32) for name, each in arrays.items()}
    return weights, dict(zip(words, count(), strict=False))
