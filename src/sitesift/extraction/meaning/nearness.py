"""Nearness in meaning, for the fields that the vocabulary lacks. Only they load the word model."""

from functools import cache, lru_cache

import numpy as np

from sitesift.errors import SitesiftError
from sitesift.extraction.meaning.vocabulary import plain_words
from sitesift.trees import Floats

_MOST_WORDS = 8


@cache
def has_word_model() -> bool:
    from sitesift.embedding import embedding

    try:
        return bool(embedding())
    except SitesiftError:
        return False


def between(one: str, other: str) -> float:
    return float(_vector(one) @ _vector(other))


@lru_cache(maxsize=1 << 15)
def of_phrases(words: tuple[str, ...], clue: str) -> float:
    """Of their nearest two words, or of the wholes."""
    theirs = plain_words(clue)[:_MOST_WORDS]
    pairs = [(" ".join(words), " ".join(theirs)), *((one, other) for one in words for other in theirs)]
    return max(between(*pair) for pair in pairs)


@lru_cache(maxsize=1 << 14)
def _vector(text: str) -> Floats:
    from sitesift.embedding import embedding, unit

    return unit(embedding().of_word(text)) if has_word_model() else np.zeros(1, np.float32)
