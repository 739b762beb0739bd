"""The query likelihood model: P(d | q) ∝ P(q | d) P(d), in logarithms.

Each page is a unigram language model over its weighted zones, smoothed towards the collection's.
"""

from collections.abc import Sequence

import numpy as np

from sitesift.searching.candidates import Floats, Pool
from sitesift.searching.index import Word
from sitesift.searching.manifest import Statistics

# How many words of the body one word is worth in the title, headings, body, anchors and names.
# Headings are part of the body too, so they count twice in all.
ZONE_WEIGHTS = np.array([3.0, 1.0, 1.0, 1.5, 0.0])
# Dirichlet smoothing: a page is read as if this many words of the collection's model followed it.
# Where pages are very short, so much would drown them, and it is a few times their mean length instead.
_SMOOTHING_WORDS = 500
_SMOOTHING_PAGES = 4

# The prior settles near ties, and must not outweigh a word of the query, which is worth 2 to 6.
# So a page with e times the authority gains 0.3, and one of nothing but links loses 1.
_AUTHORITY_WEIGHT = 0.3
_LENGTH_WEIGHT = 0.05
_NEWNESS_WEIGHT = 0.2
_GENRE_WEIGHT = 1.0
_NEWNESS_HALF_LIFE_SECONDS = 2 * 365 * 86_400


def mean_length(statistics: Statistics) -> float:
    return float(statistics.zone_lengths @ ZONE_WEIGHTS) or 1.0


def log_likelihood(counts: Floats, words: Sequence[Word], pool: Pool, statistics: Statistics) -> Floats:
    """By page and word: log P(word | page), less log P(word | collection), which is the same for all pages.

    The collection's model counts pages, not uses, so one page that repeats a word cannot make it common.
    """
    in_collection = np.array([word.pages for word in words]) / (
        statistics.pages * statistics.distinct_terms or 1
    )
    smoothing = min(_SMOOTHING_WORDS, _SMOOTHING_PAGES * mean_length(statistics))
    lengths = pool.lengths @ ZONE_WEIGHTS
    in_page = (counts @ ZONE_WEIGHTS + smoothing * in_collection) / (lengths + smoothing)[:, None]
    ratio: Floats = np.log(in_page / in_collection)
    return ratio


def log_prior(pool: Pool, statistics: Statistics) -> dict[str, Floats]:
    """The parts of log P(d), by page."""
    authority, link_share, date = np.array(
        [(page.authority, page.link_share, page.date) for page in pool.records]
    ).T
    length = (pool.lengths @ ZONE_WEIGHTS + 1) / (mean_length(statistics) + 1)
    return {
        "authority": _AUTHORITY_WEIGHT * np.log(authority),
        "length": _LENGTH_WEIGHT * np.log(length),
        "newness": _NEWNESS_WEIGHT * (np.exp2((date - statistics.newest) / _NEWNESS_HALF_LIFE_SECONDS) - 1),
        "genre": -_GENRE_WEIGHT * link_share**2,  # squared, since prose has some links too
    }
