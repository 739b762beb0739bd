"""Boosted decision trees, run on numpy. `scripts/fitting/trees.py` fits them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sitesift.arrays import array_of_words, load_arrays, save_arrays, words_in

Floats: TypeAlias = NDArray[np.float32]

_ROWS_AT_ONCE = 512  # their paths through every tree then stay in the processor's cache


@dataclass(frozen=True, slots=True)
class Trees:
    """Each tree is complete, and laid out as a heap: node n has the children 2n + 1 and 2n + 2."""

    names: Sequence[str]  # of the features, in the order of a row's columns
    features: NDArray[np.intp]  # by tree and node
    thresholds: Floats  # a value above one goes to the second child
    leaves: Floats

    def sums(self, rows: Floats) -> Floats:
        """The log odds of each row."""
        sums = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            sums[start : start + _ROWS_AT_ONCE] = self._sums(rows[start : start + _ROWS_AT_ONCE])
        return sums

    def sums_by_name(self, rows: Sequence[Mapping[str, float]]) -> Floats:
        return self.sums(np.array([[row[name] for name in self.names] for row in rows], np.float32))

    def _sums(self, rows: Floats) -> Floats:
        trees, inner = self.features.shape
        row_starts = np.arange(len(rows))[:, None] * rows.shape[1]
        tree_starts = np.arange(trees) * inner
        values = rows.ravel()
        node = np.zeros((1, trees), np.intp)
        for _ in range(inner.bit_length()):
            at = tree_starts + node
            is_above = values.take(row_starts + self.features.take(at)) > self.thresholds.take(at)
            node = 2 * node + 1 + is_above
        return np.asarray(self.leaves.take(np.arange(trees) * (inner + 1) + node - inner).sum(axis=1))


def likelihoods(sums: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-sums)))


def save_trees(path: Path, models: Mapping[str, Trees]) -> None:
    """The models of one file have the same features."""
    (names,) = {tuple(each.names) for each in models.values()}
    arrays: dict[str, NDArray[Any]] = {"names": array_of_words(names)}
    for name, each in models.items():
        splits = np.stack([each.features, each.thresholds])
        arrays[f"{name}.splits"], arrays[f"{name}.leaves"] = splits.astype(np.float32), each.leaves
    save_arrays(path, arrays)


@cache
def load_trees(path: Path) -> dict[str, Trees]:
    arrays, models = load_arrays(path), {}
    names = words_in(arrays["names"])
    for name in sorted(key.removesuffix(".leaves") for key in arrays if key.endswith(".leaves")):
        features, thresholds = arrays[f"{name}.splits"]
        models[name] = Trees(names, features.astype(np.intp), thresholds, arrays[f"{name}.leaves"])
    return models
