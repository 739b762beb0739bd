"""How promising a link is: the chance that it leads to a relevant page.

`benchmarks/fit_link_scores.py` fits the weights.
"""

from collections.abc import Mapping

import numpy as np

from sitesift.embedding import Floats

# Log odds for each of `Candidates.evidence`. The first is for a closed site such as a manual, where structure
# tells most. The second is for an open web, where each page brings many new links and likeness tells most.
WEIGHTS = {
    "base": (-1.91, -2.74),
    "label": (0.48, 2.26),
    "words": (0.16, 0.12),
    "path": (0.89, 0.0),
    "list": (0.92, 0.0),
    "folder_labels": (0.99, 0.0),
    "folder_pages": (0.77, 0.0),
    "parents": (0.18, 1.68),
    "strange": (0.0, 1.08),
    "endorsement": (0.0, 0.4),
    "company": (0.0, 4.4),
    "listed_by": (0.41, 0.0),
    "sequence": (0.7, 0.0),
    "best_sibling": (0.43, 0.0),
    "lookalikes": (0.4, 3.54),
    "like_relevant": (0.7, 2.1),
    "like_irrelevant": (0.0, -3.8),
    "commonplace": (-0.76, -1.16),
}


def link_scores(evidence: Mapping[str, Floats], openness: float) -> Floats:
    """From 0 to 1, for each row of the evidence."""
    weights = np.array(list(WEIGHTS.values()), np.float32) @ np.array([1 - openness, openness], np.float32)
    odds = weights @ np.array([evidence[name] for name in WEIGHTS], np.float32)
    return np.asarray(1 / (1 + np.exp(-odds)))
