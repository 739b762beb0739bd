"""Scores for a pool of pages. A score is the sum of named parts, which are also its explanation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sitesift.searching import feedback
from sitesift.searching.candidates import Floats, Integers, Pool
from sitesift.searching.index import Index, Word
from sitesift.searching.likelihood import ZONE_WEIGHTS, log_likelihood, log_prior, mean_length
from sitesift.searching.matching import Sought
from sitesift.searching.page_terms import BODY, NAMES

# BM25's saturation and length normalisation, in the middle of their usual ranges.
_K1 = 1.6
_B = 0.75
# Beside a weight of 1 for each word of the query. More proximity costs precision on long queries.
_PROXIMITY_WEIGHT = 0.3
_FEEDBACK_WEIGHT = 0.8
# A long page may answer in one passage. Among abstracts that would only count the words twice, so this
# weight is for a pool of long pages alone.
_PASSAGE_WEIGHT, _LONG_PAGE_TERMS = 1.5, 500
# A word or two is more often a look-up than a subject, and feedback then drifts from it.
_SHORT_QUERY_DISCOUNT = 0.7
# Someone who types a page's very title wants that page, not one that uses the words more often.
# Nothing is left unsaid then, so there is no feedback.
_NAME_WEIGHT = 1.0
# Against the words' 1, once both have the same spread over the pool. From 1 to 2 ranks about as well.
_MEANING_WEIGHT = 1.4


@dataclass(frozen=True, slots=True)
class Scores:
    parts: dict[str, Floats]  # each by page
    words: list[str]  # the parts that are words of the query
    counts: Floats  # of those, by page, word and zone

    @property
    def total(self) -> Floats:
        total: Floats = np.sum(list(self.parts.values()), axis=0)
        return total


def likelihood_scores(index: Index, pool: Pool, sought: Sought) -> Scores:
    counts = pool.counts(pool.places(sought.words))
    by_word = log_likelihood(counts, sought.words, pool, index.statistics) * sought.repeats
    return _with_prior(index, pool, sought, counts, by_word)


def default_scores(index: Index, pool: Pool, sought: Sought, cosines: Floats | None = None) -> Scores:
    """Query likelihood fused with BM25, then proximity, passages, the whole title, feedback and meaning."""
    *places, named = pool.places([*sought.words, sought.name])
    counts = pool.counts(places)
    scores = _with_prior(
        index, pool, sought, counts, _fused(index, pool, sought.words, counts) * sought.repeats
    )
    if sought.neighbours:
        scores.parts["proximity"] = _PROXIMITY_WEIGHT * _proximity(index, pool, sought, places)
    if long_share := float((pool.lengths[:, BODY] > _LONG_PAGE_TERMS).mean()):
        scores.parts["best passage"] = (
            _PASSAGE_WEIGHT * long_share * _best_passage(index, pool, sought, places)
        )
    if sought.name.terms:
        is_named = pool.counts([named])[:, 0, NAMES] > 0
        scores.parts["title is the query"] = np.where(
            is_named, _NAME_WEIGHT * index.rarity(sought.name.pages), 0
        )
    elif sought.words and len(pool) > feedback.PAGES:
        words, weights = feedback.feedback_words(index, pool, scores.total + _meaning(scores, cosines))
        likeness = _fused(index, pool, words, pool.counts(pool.places(words))) @ weights
        label = f"feedback ({', '.join(word.text for word in words[:5])})"
        scores.parts[label] = _FEEDBACK_WEIGHT * (sum(sought.repeats) - _SHORT_QUERY_DISCOUNT) * likeness
    if cosines is not None:
        scores.parts["meaning"] = _meaning(scores, cosines)
    return scores


def _meaning(scores: Scores, cosines: Floats | None) -> Floats:
    if cosines is None:
        return np.zeros(len(scores.counts))
    return _MEANING_WEIGHT * float(scores.total.std() or 1) * feedback.standardised(cosines)


def _with_prior(index: Index, pool: Pool, sought: Sought, counts: Floats, by_word: Floats) -> Scores:
    labels = [f'"{word.text}"' for word in sought.words]
    return Scores(
        dict(zip(labels, by_word.T, strict=True)) | log_prior(pool, index.statistics), labels, counts
    )


def _fused(index: Index, pool: Pool, words: Sequence[Word], counts: Floats) -> Floats:
    """By page and word. Both are in units of log odds, so their mean needs no scaling."""
    bm25 = _saturated(index, pool, counts @ ZONE_WEIGHTS) * [index.rarity(word.pages) for word in words]
    return (bm25 + log_likelihood(counts, words, pool, index.statistics)) / 2


def _saturated(index: Index, pool: Pool, uses: Floats) -> Floats:
    length = pool.lengths @ ZONE_WEIGHTS / mean_length(index.statistics)
    saturated: Floats = uses * (_K1 + 1) / (uses + _K1 * (1 - _B + _B * length[:, None]))
    return saturated


def _proximity(index: Index, pool: Pool, sought: Sought, places: list[Integers]) -> Floats:
    """BM25 for each pair of the query's words that a page has in the same order, and no further apart."""
    pairs, rarities = [], []
    for first, second, gap in sought.neighbours:
        starts, ends = places[first], places[second]
        pairs.append(
            starts[np.searchsorted(ends, starts + gap, "right") > np.searchsorted(ends, starts, "right")]
        )
        rarities.append(index.rarity(max(sought.words[first].pages, sought.words[second].pages)))
    score: Floats = _saturated(index, pool, pool.counts(pairs).sum(axis=2)) @ rarities
    return score


def _best_passage(index: Index, pool: Pool, sought: Sought, places: list[Integers]) -> Floats:
    """BM25 for the best two stretches in a row of each page."""
    pages, starts, ends = pool.passages()
    scores = np.zeros(len(pages))
    for word, own in zip(sought.words, places, strict=True):
        uses = np.searchsorted(own, ends) - np.searchsorted(own, starts)
        scores += index.rarity(word.pages) * uses * (_K1 + 1) / (uses + _K1)
    best = np.zeros(len(pool))
    np.maximum.at(best, pages, scores)
    return best
