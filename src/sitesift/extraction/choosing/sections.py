"""What stands under a label or a heading is one cell, unless it is made of fields of its own."""

from collections.abc import Sequence

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.naming import own_name
from sitesift.extraction.markup.parts import HEADINGS
from sitesift.extraction.matching.layout import PROSE, TEXT

_PROSE_LENGTH = 120
_MOSTLY_FIELDS = 0.4  # of a section's text
_MOSTLY_WRITING = 0.5
_NEARLY_ALL = 0.85
_ODD = 0.1  # of the rows


def settle_sections(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each was read both whole and in pieces. Keep the one or the other."""
    dropped: set[Candidate] = set()
    for whole in candidates:
        if whole in dropped or not (whole.field.is_text and whole.steps and whole.steps[-1].label):
            continue
        depth = len(whole.field.trail)
        inside = [
            c for c in candidates if len(c.field.trail) > depth and c.field.trail[:depth] == whole.field.trail
        ]
        labelled = [c for c in inside if any(step.label for step in c.field.trail[depth:])]
        pieces = [c for c in inside if c.field.is_text and c.distinct > 1]
        fields = [c for c in pieces if c in labelled or _is_field(c, whole)]
        if _is_its_pieces(whole, inside, pieces, fields):
            whole.hidden = True
            continue
        usual = [c for c in labelled if len(c.filled) >= max(2, 0.5 * len(whole.filled))]
        dropped.update(c for c in inside if c not in usual and (c in labelled or c not in fields))
    return [candidate for candidate in candidates if candidate not in dropped]


def _is_its_pieces(
    whole: Candidate, inside: list[Candidate], pieces: list[Candidate], fields: list[Candidate]
) -> bool:
    texts = [c for c in inside if c.field.is_text]
    under_heading = whole.steps[-1].tag in HEADINGS
    if under_heading and _is_writing(whole, texts, fields):
        return False
    if sum(c.length < _PROSE_LENGTH for c in fields) > 3:
        return True
    if under_heading:
        short = [c for c in pieces if c.fill > 0.6 and not c.recipe.within and c.length < _PROSE_LENGTH]
        if len(short) > 2 and any(c.label or c.shape or own_name(c)[0] for c in short):
            return True
        if _share(fields, whole) >= _MOSTLY_FIELDS:
            return True
        if whole.length >= _PROSE_LENGTH:
            return False
    # One value among fixed words, such as "Map it", or several that each have an element of their own.
    # Lines under a heading, such as those of an address, need none.
    fragments = PROSE if under_heading else (TEXT, PROSE)
    named = all(c in fields or not c.steps[-1].key.startswith(fragments) for c in pieces)
    said = any(c in fields or c.recipe.within or _is_usual(c, whole) for c in pieces)
    return said and (len(pieces) == 1 or named) and _add_up(texts, whole)


def _is_wording(constant: Candidate, whole: Candidate) -> bool:
    """The template's own. A rare piece may be a value that has yet to vary."""
    steps = constant.field.trail[len(whole.field.trail) :]
    return _is_usual(constant, whole) or any(step.label or step.tag == "a" for step in steps)


def _is_usual(piece: Candidate, whole: Candidate) -> bool:
    return 2 * len(piece.filled) >= len(whole.filled)


def _is_writing(whole: Candidate, texts: list[Candidate], fields: list[Candidate]) -> bool:
    """Mostly loose text, with no steady set of fields in it, and no fixed words such as "See more"."""
    loose = [c for c in texts if c.distinct > 1 and _is_loose(c, whole)]
    usual = [c for c in texts if c not in loose and _is_usual(c, whole)]
    if any(c.distinct == 1 for c in usual) or sum(c in fields for c in usual) > 1:
        return False
    return _share(loose, whole) > _MOSTLY_WRITING


def _share(pieces: Sequence[Candidate], whole: Candidate) -> float:
    return sum(len(text) for c in pieces for text in c.filled) / sum(map(len, whole.filled))


def _is_loose(piece: Candidate, whole: Candidate) -> bool:
    """Text that stands straight under the heading, with nothing to mark it as a field."""
    return piece.field.trail[len(whole.field.trail)].key.startswith((TEXT, PROSE)) and not piece.shape


def _is_field(piece: Candidate, whole: Candidate) -> bool:
    if piece.shape == whole.shape == "price":
        return True
    usual = len(piece.filled) >= 0.6 * len(whole.filled)
    single = not piece.recipe.within or piece.recipe.pick in ("one", "first") or bool(piece.shape)
    known = piece.shape or piece.recipe.pick == "first" or own_name(piece)[1]
    return usual and single and bool(known) and piece.length < 0.8 * whole.length


def _add_up(texts: Sequence[Candidate], whole: Candidate) -> bool:
    """Whether the pieces say nearly all that the whole does. Those that never vary get no column: they
    may leave an odd row blank, but never cut a value short."""
    kept = [c for c in texts if c.distinct > 1 or _is_wording(c, whole)]
    lacking = _rows_lacking(kept, whole)
    are_blank = not any(c.keys[row] for c in kept for row in lacking)
    return are_blank and len(lacking) <= _ODD * len(whole.filled) and not _rows_lacking(texts, whole)


def _rows_lacking(pieces: Sequence[Candidate], whole: Candidate) -> list[int]:
    return [
        row
        for row, key in enumerate(whole.keys)
        if sum(len(c.keys[row]) + len(c.label) for c in pieces if c.keys[row]) < _NEARLY_ALL * len(key)
    ]
