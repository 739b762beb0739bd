"""Whether a page is about one thing, lists things, or neither: the one judgement that all else asks.

`scripts/fitting/subject.py` fits its trees, and says how they do on sites that it left out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sitesift.page.parse import Document, Element
from sitesift.page.subject_features import subject_features
from sitesift.trees import Floats, Trees, likelihoods, load_trees

MODEL_FILE = Path(__file__).with_suffix(".weights")
KINDS = ("item", "listing", "thread", "neither")


@dataclass(frozen=True, slots=True)
class Subject:
    """Four probabilities, whose sum is 1."""

    item: float  # one product, article, recipe, job or chapter, whatever it lists beside that
    listing: float  # a category, an index, a table or the results of a search
    thread: float  # a topic and its posts: one thing, whose content is a list
    neither: float  # a login, a form, a notice, or a firm's page about itself
    heading: Element | None = None  # the one that best matches the page's title

    @property
    def kind(self) -> str:
        """The likeliest of `KINDS`."""
        return max(KINDS, key=lambda kind: getattr(self, kind))

    @property
    def lists(self) -> float:
        """How likely the page is there for a list, of items or of posts."""
        return self.listing + self.thread


def subject_of(document: Document) -> Subject:
    """The document is not changed. It may have lost its scripts, but is judged better with its JSON-LD."""
    features, heading = subject_features(document)
    models = load_trees(MODEL_FILE)
    row = np.array([[features[name] for name in models["item"].names]], np.float32)
    item, listing, thread, neither = probabilities(models, row)[0].tolist()
    return Subject(item, listing, thread, neither, heading)


def pooled(subjects: Sequence[Subject]) -> Subject:
    """Of pages that one template made. They err alike, so many are no surer than their mean."""
    means = np.mean([[getattr(each, kind) for kind in KINDS] for each in subjects], axis=0)
    item, listing, thread, neither = means.tolist()
    return Subject(item, listing, thread, neither)


def probabilities(models: Mapping[str, Trees], rows: Floats) -> Floats:
    """By row and kind. Each kind has trees that tell it from the others."""
    each = np.stack([likelihoods(models[kind].sums(rows)) for kind in KINDS], axis=1)
    return np.asarray(each / each.sum(axis=1, keepdims=True))
