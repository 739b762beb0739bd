"""Cutting one text into several values, where the wording that all its like share stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from sitesift.extraction.markup.shapes import shape_of
from sitesift.extraction.markup.text import trimmed


@dataclass(frozen=True, slots=True)
class Cut:
    pattern: str  # a regular expression; its group `cut` is the template's own wording
    shape: str = ""  # of the value after it, where that was always one kind


def cut_text(text: str, cuts: Sequence[Cut]) -> Sequence[str]:
    """One more part than there are cuts. Where a cut is missing, the part after it is blank."""
    return _parts(text, *cuts)


@lru_cache(maxsize=8)  # each of a text's columns asks in its turn
def _parts(text: str, *cuts: Cut) -> Sequence[str]:
    parts = [""] * (len(cuts) + 1)
    start = at = 0
    for number, cut in enumerate(cuts, 1):
        if found := _compiled(cut.pattern).search(text, start):
            parts[at] = text[start : found.start("cut")]
            start, at = found.end("cut"), number
    rest = text[start:]
    # "3 May 2025" alone, where "Anna · 3 May 2025" is usual, is a date and not a name.
    if at < len(cuts) and (shape := shape_of(rest.strip())) and not (at and cuts[at - 1].shape == shape):
        at = next((n for n, cut in enumerate(cuts, 1) if n > at and cut.shape == shape), at)
    parts[at] = rest
    return [part and trimmed(part.strip()) for part in parts]


_compiled = lru_cache(maxsize=1024)(re.compile)
