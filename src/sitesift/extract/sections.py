"""What stands under a heading is one cell, unless it is made of fields of its own."""

from collections.abc import Sequence

from sitesift.extract.candidates import Candidate
from sitesift.extract.naming import own_name
from sitesift.extract.parts import HEADINGS

_PROSE_LENGTH = 120
_MOSTLY_FIELDS = 0.4  # of a section's text


def settle_sections(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each section was read both whole and in pieces. Keep the one or the other."""
    dropped: set[Candidate] = set()
    for whole in candidates:
        trail = whole.field.trail
        if whole in dropped or not (
            whole.field.is_text and whole.steps and trail[-1].label and trail[-1].tag in HEADINGS
        ):
            continue
        inside = [
            c for c in candidates if len(c.field.trail) > len(trail) and c.field.trail[: len(trail)] == trail
        ]
        pieces = [c for c in inside if c.field.is_text and c.distinct > 1]
        labelled = [c for c in inside if any(step.label for step in c.field.trail[len(trail) :])]
        fields = [c for c in pieces if c in labelled or _is_field(c, whole)]
        size = sum(map(len, whole.filled))
        if sum(len(text) for c in fields for text in c.filled) >= _MOSTLY_FIELDS * size or len(fields) > 3 or (
            whole.length < _PROSE_LENGTH and pieces and _add_up([c for c in inside if c.field.is_text], whole)
        ):
            whole.hidden = True
        else:
            usual = [c for c in labelled if len(c.filled) >= max(2, 0.5 * len(whole.filled))]
            dropped.update(c for c in inside if c not in usual and not (c in fields and c not in labelled))
    return [candidate for candidate in candidates if candidate not in dropped]


def _is_field(piece: Candidate, whole: Candidate) -> bool:
    usual = len(piece.filled) >= 0.6 * len(whole.filled)
    single = not piece.recipe.within or piece.recipe.pick in ("one", "first") or bool(piece.shape)
    known = piece.shape or piece.recipe.pick == "first" or own_name(piece)[1]
    return usual and single and bool(known) and piece.length < 0.8 * whole.length


def _add_up(pieces: Sequence[Candidate], whole: Candidate) -> bool:
    """Whether in every row the pieces say nearly all that the whole does."""
    said = (
        sum(len(p.keys[row]) + len(p.label) for p in pieces if p.keys[row]) >= 0.85 * len(key)
        for row, key in enumerate(whole.keys)
    )
    return bool(pieces) and all(said)
