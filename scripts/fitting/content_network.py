"""Fitting the weights of `sitesift/page/content_model.py`, by back-propagation and AdamW on numpy."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csc_array

from fitting.content_examples import Example
from sitesift.arrays import array_of_words, save_arrays
from sitesift.page.content_model import ANCESTOR_SHARE, ROUNDS, first_state, odds_of, rounds, token_ids

Weights = dict[str, np.ndarray]

WIDTH, EPOCHS, PAGES_A_STEP, RATE, DECAY = 32, 9, 8, 0.004, 0.3
FEWEST_SITES = 20  # that have a token, for it to be in the vocabulary
# A page loses this share of its tokens, and now and then all of its words or all of its classes. So the
# model also knows pages in other languages, and pages whose classes are gibberish.
TOKENS_DROPPED, KIND_DROPPED = 0.4, 0.15
# The loss is cross entropy plus this much of an F score, in which recall has this weight.
SCORE_WEIGHT, RECALL_WEIGHT = 1.0, 1.25
_HEARD = 7  # the parts of `Round.heard`
_WARM_UP = 0.1
_MEAN_MEMORY, _SQUARE_MEMORY = 0.9, 0.99


def fit_network(pages: Sequence[Example], file: Path) -> None:
    chance = np.random.default_rng(0)
    sites = Counter(token for _, token in {(p.site, t) for p in pages for own in p.tokens for t in own})
    vocabulary = ["", *sorted(token for token, count in sites.items() if count >= FEWEST_SITES)]
    kinds = np.array([_kind(token) for token in vocabulary])
    rows = {token: row for row, token in enumerate(vocabulary)}
    tokens = [token_ids(page.tokens, rows) for page in pages]
    weights = first_weights(len(vocabulary), pages[0].features.numbers.shape[1], chance)
    means, squares = ({name: np.zeros_like(each) for name, each in weights.items()} for _ in range(2))
    steps = len(pages) // PAGES_A_STEP
    batches = [each for _ in range(EPOCHS) for each in np.array_split(chance.permutation(len(pages)), steps)]
    for step, batch in enumerate(batches, 1):
        slopes = {name: np.zeros_like(each) for name, each in weights.items()}
        for at in batch:
            ids, owners = tokens[at]
            kept = _kept_tokens(kinds, chance)[ids]
            add_slopes(slopes, weights, pages[at], ids[kept], owners[kept])
        length = max(len(batch), sum(float((each * each).sum()) for each in slopes.values()) ** 0.5)
        rate = RATE * float(np.interp(step / len(batches), (0, _WARM_UP, 1), (0.04, 1, 0)))
        for name, each in weights.items():
            slope = slopes[name] / length
            means[name] += (1 - _MEAN_MEMORY) * (slope - means[name])
            squares[name] += (1 - _SQUARE_MEMORY) * (slope * slope - squares[name])
            spread = np.sqrt(squares[name] / (1 - _SQUARE_MEMORY**step)) + 1e-8
            each -= rate * (means[name] / spread + DECAY * each)
    halved = {name: each.astype(np.float16) for name, each in weights.items()}
    save_arrays(file, halved | {"vocabulary": array_of_words(vocabulary)})


def first_weights(tokens: int, numbers: int, chance: np.random.Generator) -> Weights:
    def drawn(rows: int, columns: int, spread: float) -> np.ndarray:
        return chance.normal(0, spread, (rows, columns)).astype(np.float32)

    weights = {
        "tokens": drawn(tokens, WIDTH, 0.02),
        "numbers": drawn(numbers, WIDTH, numbers**-0.5),
        "votes": drawn(WIDTH, 2, 0.01),
    }
    for turn in range(ROUNDS):
        weights[f"round{turn}"] = drawn(_HEARD * WIDTH, WIDTH, 0.02)
        weights[f"page{turn}"] = drawn(WIDTH, WIDTH, 0.02)
        weights[f"bias{turn}"] = np.zeros(WIDTH, np.float32)
    return weights


def add_slopes(
    slopes: Weights, weights: Weights, example: Example, ids: np.ndarray, owners: np.ndarray
) -> None:
    """The network, run backwards. A sum over ancestors goes back as one over descendants, and vice versa."""
    page, tree = example.features, example.features.tree
    start = first_state(weights, page, ids, owners)
    passed = list(rounds(weights, page, start))
    by_odds = _loss_slopes(example, odds_of(weights, page, passed[-1].state))
    by_votes = np.stack((by_odds, tree.over_descendants(by_odds) * ANCESTOR_SHARE), axis=1)
    slopes["votes"] += passed[-1].state.T @ by_votes
    by_state = by_votes @ weights["votes"].T
    total_weight = tree.over_descendants(page.weight)
    for turn, each in reversed(list(enumerate(passed))):
        by_change = by_state * (each.change > 0)
        by_bias = by_change.sum(0)
        slopes[f"round{turn}"] += each.heard.T @ by_change
        slopes[f"page{turn}"] += np.outer(each.whole_page, by_bias)
        slopes[f"bias{turn}"] += by_bias
        by_heard = (by_change @ weights[f"round{turn}"].T).reshape(len(start), _HEARD, WIDTH)
        by_summary = by_heard[:, 1] + _gathered(page.neighbours.ravel(), by_heard[:, 3:], len(start))
        by_summary[-1] += weights[f"page{turn}"] @ by_bias
        by_state += by_heard[:, 0] + by_summary + tree.over_descendants(by_heard[:, 2]) * ANCESTOR_SHARE
        by_state += tree.over_ancestors(by_summary / total_weight) * page.weight
    by_start = by_state * (start > 0)
    slopes["numbers"] += page.numbers.T @ by_start
    by_meaning = by_start / np.sqrt(np.bincount(owners), dtype=np.float32)[:, None]
    slopes["tokens"] += _gathered(ids, by_meaning[owners], len(slopes["tokens"]))


def _loss_slopes(example: Example, odds: np.ndarray) -> np.ndarray:
    known = example.known & (example.features.weight[:, 0] > 0)
    sizes, labels = example.sizes * known, example.labels
    likelihoods = (1 + np.tanh(odds / 2)) / 2
    weight = (sizes + 2) ** 0.7 * known  # short lines count for more than their words
    of_entropy = weight * (likelihoods - labels) / weight.sum()
    found, total = (likelihoods * sizes) @ labels, RECALL_WEIGHT**2 * (sizes @ labels) + likelihoods @ sizes
    of_score = (
        (1 + RECALL_WEIGHT**2) * sizes * (labels - found / total) / total * likelihoods * (1 - likelihoods)
    )
    return (of_entropy - SCORE_WEIGHT * of_score).astype(np.float32)


def _gathered(places: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """The sum of the rows that each place has."""
    ones = np.ones(len(places), np.float32)
    return csc_array((ones, places, np.arange(len(places) + 1)), (count, len(places))) @ rows.reshape(
        -1, WIDTH
    )


def _kept_tokens(kinds: np.ndarray, chance: np.random.Generator) -> np.ndarray:
    kept = chance.random(len(kinds)) >= TOKENS_DROPPED
    for kind in ("class", "word"):
        if chance.random() < KIND_DROPPED:
            kept &= kinds != kind
    kept[0] = True
    return kept


def _kind(token: str) -> str:
    if len(token) < 2:
        return "word"
    return {"<": "tag", ".": "class", ">": "class", "@": "class"}.get(token[0], "word")
