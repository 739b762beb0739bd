"""How likely each rival is to be the field. `scripts/fitting/meaning.py` fits the trees.

One sum of trees judges any role, and one any other field. A concept that enough sites show adds its own.
The rivals share a softmax with a blank.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from sitesift.extraction.meaning.question import Question
from sitesift.trees import Floats, Trees, load_trees

MODEL_FILE = Path(__file__).with_suffix(".weights")
ANY_ROLE, OWN_FIELD = "any role", "own field"


def model_names(question: Question) -> list[str]:
    concept = question.concept
    if concept is None or concept.role != question.is_role:
        return [OWN_FIELD]
    return [ANY_ROLE if concept.role else OWN_FIELD, concept.name]


def odds(question: Question, rows: Floats, models: Mapping[str, Trees] | None = None) -> Floats:
    """Of each rival against a blank."""
    models = models or load_trees(MODEL_FILE)
    sums = np.zeros(len(rows), np.float32)
    for name in model_names(question):
        if name in models:
            sums += models[name].sums(rows)
    return np.asarray(np.exp(sums))
