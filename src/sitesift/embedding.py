"""Meaning as vectors, from WordLlama's static English token embeddings."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution
from itertools import chain
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from sitesift.errors import MissingExtraError
from sitesift.model_hub import hub_file

Floats: TypeAlias = NDArray[np.float32]

_MODEL = "dleemiller/word-llama-l2-supercat"
# A page says what it is about at its start: the token at this place counts half as much as the first.
_HALF_WEIGHT_AT = 100
# A repeated token counts for less each time.
_REPEAT_POWER = 0.7
# Letters only, since numbers and signs pull every text the same way. A capital may start a word: `LavaFlow`.
_WORD = re.compile(r"[A-Z]?[a-zß-ÿ]+|[^\W\d_a-z]+(?![a-z])|[^\W\d_]+")


class Embedding:
    def __init__(self) -> None:
        weights = load_file(_model_file("weights", "l2_supercat_256.safetensors"))
        tokenizer = Tokenizer.from_file(str(_model_file("tokenizers", "l2_supercat_tokenizer_config.json")))
        self._tokenizer = tokenizer.compile()
        self.vectors: Floats = weights["embedding.weight"].astype(np.float32)

    def of_word(self, word: str) -> Floats:
        """Not of unit length: the more a word says, the longer its vector."""
        return np.asarray(self.vectors[self._encode(" ".join(plain_words(word)))].sum(axis=0))

    def of_page(self, text: str) -> Floats:
        tokens = np.array(self._encode(" ".join(plain_words(text))), dtype=np.intp)
        distinct, which = np.unique(tokens, return_inverse=True)
        weights = np.bincount(which, 1 / (1 + np.arange(len(tokens)) / _HALF_WEIGHT_AT)) ** _REPEAT_POWER
        return unit(weights.astype(np.float32) @ self.vectors[distinct])

    def of_labels(self, labels: Sequence[str]) -> tuple[Floats, Floats]:
        """A unit vector for each, and its strangeness: 0 if the model knows each of its words whole."""
        words = list(map(plain_words, labels))
        tokens, counts = self.tokens(list(map(" ".join, words)))
        sums = np.zeros((len(labels), self.vectors.shape[1]), dtype=np.float32)
        starts = counts.cumsum() - counts
        for count in set(counts.tolist()):  # several times faster than `np.add.reduceat` over rows
            alike = np.flatnonzero(counts == count)
            sums[alike] = self.vectors[tokens[starts[alike, None] + np.arange(count)]].sum(axis=1)
        strangeness = np.log(np.maximum(counts, 1) / np.maximum(list(map(len, words)), 1))
        return unit(sums), strangeness.astype(np.float32)

    def tokens(self, texts: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Those of all the texts, end to end, and how many each text has."""
        each = list(map(self._encode, texts))
        return np.fromiter(chain.from_iterable(each), np.intp), np.fromiter(map(len, each), np.intp)

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids if text else []


embedding = cache(Embedding)


def _model_file(folder: str, name: str) -> Path:
    """From wordllama's wheel, or from the hub on a platform that has no such wheel."""
    try:  # it is never imported, since that configures the program's logging
        return Path(str(distribution("wordllama").locate_file(f"wordllama/{folder}/{name}")))
    except PackageNotFoundError:
        if path := hub_file(_MODEL, [name]):
            return path
    raise MissingExtraError(
        f"The word model {_MODEL} (18 MB) is missing, and Hugging Face did not give it. Run this once "
        "with huggingface.co in reach, or install the package wordllama, which needs a compiler here."
    )


def plain_words(text: str) -> list[str]:
    return _WORD.findall(text)


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, np.float32(1e-9)))
