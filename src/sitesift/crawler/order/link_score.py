"""How promising a link is: the chance that it leads to a relevant page.

`benchmarks/fit_link_scores.py` fits the weights.
"""

from collections.abc import Mapping

import numpy as np

from sitesift.embedding import Floats

# Log odds for each of `Candidates.evidence`. The first is for a closed site such as a manual, where structure
# tells most. The second is for an open web, where each page brings many new links and likeness tells most.
WEIGHTS = {
    "base": (-2.59, -2.79),
    "label": (0.64, 2.05),
    "words": (0.46, 0.17),
    "path": (1.46, 0.0),
    "list": (1.38, 0.0),
    "folder_labels": (1.75, 0.0),
    "folder_pages": (1.0, 0.0),
    "parents": (0.16, 1.48),
    "strange": (0.0, 1.05),
    "endorsement": (0.0, 0.44),
    "company": (0.0, 5.96),
    "listed_by": (0.39, 0.0),
    "sequence": (0.86, 0.0),
    "best_sibling": (0.48, 0.0),
    "lookalikes": (0.73, 2.25),
    "like_relevant": (1.07, 1.51),
    "like_irrelevant": (0.0, -5.1),
    "commonplace": (-1.06, -1.81),
}
# These are chosen. The sites of the fit have no search, whose word counts as much as a label near the topic.
# Lying in a start page's folder only breaks ties.
_SEARCHED, _UNDER_START = 1.0, 1e-4


def link_scores(evidence: Mapping[str, Floats], openness: float) -> Floats:
    """From 0 to 1, for each row of the evidence."""
    weights = np.array(list(WEIGHTS.values()), np.float32) @ np.array([1 - openness, openness], np.float32)
    odds = weights @ np.array([evidence[name] for name in WEIGHTS], np.float32)
    odds += _SEARCHED * evidence["searched"] + _UNDER_START * evidence["under_start"]
    return np.asarray(1 / (1 + np.exp(-odds)))
