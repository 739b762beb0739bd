"""Tunnelling through irrelevant pages: the levels of the paper's irrelevant table."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sitesift.embedding import Floats

Levels: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Tunnel:
    """A link from a relevant page has level 0. One from an irrelevant page has that page's level plus 1."""

    max_level: int

    def spent(self, levels: Levels) -> NDArray[np.bool_]:
        return levels > self.max_level

    def demotes(self, level: int) -> bool:
        """Whether an irrelevant fetch at this level changes anything."""
        return 0 < level <= self.max_level

    def demoted(self, levels: Levels, scores: Floats) -> Levels:
        """The last link led to an irrelevant page, so the weaker links of its level go one level deeper."""
        return np.asarray(levels + ((levels == levels[-1]) & (scores <= scores[-1])))
