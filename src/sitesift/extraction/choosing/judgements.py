"""The fitted judgements of learning: boosted trees over named features. `scripts/fit.py` fits them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from sitesift.trees import Trees, likelihoods, load_trees

Features: TypeAlias = dict[str, float]
Question: TypeAlias = Literal["main_list", "list_page", "whole", "wanted"]


def model_file(question: Question) -> Path:
    return Path(__file__).with_name("models") / f"{question}.weights"


def models_of(question: Question) -> Mapping[str, Trees]:
    return load_trees(model_file(question))


def likelihoods_of(question: Question, rows: Sequence[Features]) -> list[float]:
    """Of a yes, for each row."""
    return likelihoods(models_of(question)[question].sums_by_name(rows)).tolist() if rows else []
