"""Only equal or complementary columns merge, and the displayed one survives."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.markup.features import words_of
from sitesift.extraction.markup.outline import overlap
from sitesift.extraction.matching.labels import label_key

_LEAST_KINSHIP = 1.0
_CLASHES = 0.1  # of its rows: an odd record may have something else in the other place
_EQUAL = 0.9  # of the rows that both fill


def merge_variants(columns: Sequence[Candidate], rows: int) -> list[Candidate]:
    """Make one column of those that no row has two of, where they are the same thing in another layout."""
    kept: list[Candidate] = []
    gappy: list[Candidate] = []
    for column in sorted(columns, key=lambda column: -len(column.values)):
        homes = (home for home in gappy if home.source == column.source and _never_differ(home, column))
        kinship, home = max(
            ((_kinship(home, column), home) for home in homes), key=lambda p: p[0], default=(0, column)
        )
        if kinship >= _LEAST_KINSHIP:
            absorb(home, column)
            if len(home.values) == rows:
                gappy.remove(home)
        else:
            kept.append(column)
            gappy += [column] * (len(column.values) < rows)
    order = {column: place for place, column in enumerate(columns)}
    return sorted(kept, key=order.__getitem__)


def adopt_variants(column: Candidate, others: Sequence[Candidate]) -> None:
    """Fill a column's gaps from those of the others that are the same thing in another layout."""
    for other in (each for one in others for each in (one, *one.variants) if not each.recipe.cuts):
        if (
            other.node
            and other.read == column.read
            and _never_differ(column, other)
            and _kinship(column, other) >= _LEAST_KINSHIP
        ):
            absorb(column, other)


def absorb(home: Candidate, other: Candidate) -> None:
    home.values = dict(sorted((other.values | home.values).items()))
    home.letters = other.letters | home.letters
    home.variants += [other, *other.variants]
    pick = "array" if "array" in (home.recipe.pick, other.recipe.pick) else home.recipe.pick
    home.recipe = replace(home.recipe, fields=home.recipe.fields + other.recipe.fields, pick=pick)


def _never_differ(home: Candidate, column: Candidate) -> bool:
    if column.values.keys() <= home.values.keys():
        return False
    mine, theirs = column.letters, home.letters
    return sum(mine[row] != theirs[row] for row in mine.keys() & theirs.keys()) <= _CLASHES * len(mine)


@lru_cache(maxsize=1024)
def _label_words(label: str) -> frozenset[str]:
    return frozenset(words_of(label_key(label)))


def _kinship(one: Candidate, other: Candidate) -> float:
    if one.node is None or other.node is None:
        return 0
    if one.label or other.label:
        mine, its = sorted((_label_words(one.label), _label_words(other.label)), key=len)
        if mine == its or (mine and mine < its and one.shape == other.shape != ""):
            return 3
        # "Re:" is before every title but the first.
        if mine or not (one.heading and one.heading == other.heading):
            return 0
    if one.shape != other.shape and "" not in (one.shape, other.shape):
        return 0
    if (
        len(set(one.letters.values()) & {other.letters[row] for row in other.letters if row in one.letters})
        > 1
    ):
        return 3  # they agree where both are filled
    if (one.read[0] == "@" and one.read != other.read) or (one.unseen != other.unseen):
        return 0
    mine, its = one.marks, other.marks
    near = min(one.length, other.length) / max(one.length, other.length) > 0.4
    same_shape = one.shape == other.shape
    own = bool(one.node.features) and overlap(one.node.features, other.node.features) > 0.5
    return (
        (0.7 * own + 0.6 * overlap(mine, its) if mine and its else 0)
        + 0.7 * (same_shape and one.shape in ("date", "price", "phone", "email"))
        + 0.5 * bool(one.heading and other.heading)
        + 0.4 * bool(one.roles & other.roles)
        + 0.3 * (one.node.slot.key == other.node.slot.key or one.node.tag == other.node.tag)
        + 0.3 * (one.source != "text" or bool(one.link and other.link) or min(one.length, other.length) > 80)
        + (0.3 if near and same_shape else -0.3 if not same_shape else 0)
        - 0.5 * (one.varies != other.varies and min(len(one.values), len(other.values)) > 2)
    )


def _name_two_things(one: Candidate, other: Candidate) -> bool:
    """They have two labels, or one is a handle or a tag and the other only spelled alike."""
    if one.label and other.label and one.label != other.label:
        return True
    return len({any(re.match(r"[@#]\D", text) for text in each.texts) for each in (one, other)}) > 1


def mark_copies(columns: Sequence[Candidate]) -> None:
    """A column whose values an earlier one has is spare. `columns` come in order of preference."""
    holders: dict[tuple[int, str], list[Candidate]] = {}
    for column in columns:
        cells = [(row, text) for row, text in column.letters.items() if text]
        rivals = dict.fromkeys(rival for cell in cells[:3] for rival in holders.get(cell, ()))
        for rival in rivals:
            agreed = sum(rival.letters.get(row) == text for row, text in cells)
            # Counts and short words may agree by chance, and two headers name two things.
            telling = len(column.values) == len(rival.values) or column.length > 6
            needed = len(cells) if column.source == "text" else _EQUAL * len(cells)
            if (
                agreed >= needed
                and telling
                and (column.source != "text" or not _name_two_things(column, rival))
            ):
                column.spare = True
                rival.declared = rival.declared or (column.read if column.node is None else "")
                break
        if not column.spare:
            for cell in cells:
                holders.setdefault(cell, []).append(column)
