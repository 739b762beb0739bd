"""Fitting `sitesift.trees.Trees` with LightGBM."""

import zlib
from collections.abc import Sequence
from typing import Any

import lightgbm
import numpy as np

from sitesift.trees import Floats, Trees

_DEFAULTS = {
    "objective": "binary",
    "learning_rate": 0.1,
    "min_data_in_leaf": 10,
    "lambda_l2": 1.0,
    "feature_fraction": 0.5,
    "max_bin": 63,
    "use_missing": False,
    "num_threads": 1,
    "seed": 0,
    "verbose": -1,
}


def fit_trees(
    names: Sequence[str],
    rows: Floats,
    labels: Any,
    *,
    weights: Any = None,
    count: int = 100,
    depth: int = 4,
    **parameters: Any,
) -> Trees:
    """`parameters` are LightGBM's. Its `objective` may be a function that gives gradients and Hessians."""
    parameters = _DEFAULTS | {"max_depth": depth, "num_leaves": 2**depth} | parameters
    booster = lightgbm.train(parameters, lightgbm.Dataset(rows, labels, weight=weights), count)
    roots = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    inner = 2**depth - 1
    features = np.zeros((len(roots), inner), np.intp)
    thresholds = np.zeros((len(roots), inner), np.float32)
    leaves = np.zeros((len(roots), inner + 1), np.float32)
    pending = [(tree, 0, root) for tree, root in enumerate(roots)]
    while pending:
        tree, at, node = pending.pop()
        if at >= inner:
            leaves[tree, at - inner] = node["leaf_value"]
            continue
        if "leaf_value" not in node:
            features[tree, at], thresholds[tree, at] = node["split_feature"], node["threshold"]
        # A leaf that comes early stands for both its children.
        pending.append((tree, 2 * at + 1, node.get("left_child", node)))
        pending.append((tree, 2 * at + 2, node.get("right_child", node)))
    return Trees(list(names), features, thresholds, leaves)


def fold_of(site: str, folds: int) -> int:
    """For leaving whole sites out."""
    return zlib.crc32(site.encode()) % folds
