"""The judgements that are fitted: small sums of decision trees, or of weights, over named features.

`scripts/fit_tables.py` fits the numbers in `models.json`, and says how they do on sites that it left out.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

MODELS_FILE = Path(__file__).with_name("models.json")

Features = Mapping[str, float]


def likelihood(question: str, features: Features) -> float:
    return 1 / (1 + math.exp(-estimate(question, features)))


def estimate(question: str, features: Features) -> float:
    return sum_of(fitted()[question], features)


def shares_of_best(question: str, rivals: Sequence[Features]) -> list[float]:
    """From 0 to 1, by a weighted sum of each rival's features. The best has 1."""
    sums = [sum(weight * squashed(each[name]) for name, weight in fitted()[question]) for each in rivals]
    best = max(sums, default=0)
    return [math.exp((each - best) / 2) for each in sums]


def squashed(value: float) -> float:
    return math.copysign(math.log1p(abs(value)), value)


def sum_of(trees: list[Any], features: Features) -> float:
    """A tree is a number, or [feature, threshold, the tree at or below it, the tree above it]."""
    odds = 0.0
    for tree in trees:
        while type(tree) is list:
            tree = tree[2] if features[tree[0]] <= tree[1] else tree[3]
        odds += tree
    return odds


@cache
def fitted() -> dict[str, list[Any]]:
    models: dict[str, list[Any]] = json.loads(MODELS_FILE.read_bytes())
    return models
