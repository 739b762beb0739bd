"""Like siblings that are not a list: which of them is which."""

from collections import Counter
from collections.abc import Sequence

from sitesift.extract.outline import Marks, common, overlap, profile
from sitesift.extract.parts import Item

MOST_POSITIONS = 30


def align(wanted: Sequence[Marks], found: Sequence[Marks]) -> dict[int, int]:
    """Map positions to items, keeping their order. A position that two items fit equally gets neither."""
    vocabulary = frozenset().union(*wanted)
    found = [marks & vocabulary for marks in found[: 2 * MOST_POSITIONS]]
    forward = _best_order(wanted, found)
    backward = _best_order(wanted[::-1], found[::-1])
    last, end = len(wanted) - 1, len(found) - 1
    return {
        position: item for position, item in forward.items() if backward.get(last - position) == end - item
    }


def _best_order(wanted: Sequence[Marks], found: Sequence[Marks]) -> dict[int, int]:
    fits = [[_fit(mine, its) for its in found] for mine in wanted]
    best = [[0.0] * (len(found) + 1) for _ in range(len(wanted) + 1)]
    for i in reversed(range(len(wanted))):
        for j in reversed(range(len(found))):
            best[i][j] = max(fits[i][j] + best[i + 1][j + 1], best[i + 1][j], best[i][j + 1])
    pairs: dict[int, int] = {}
    i = j = 0
    while i < len(wanted) and j < len(found):
        if fits[i][j] > 0 and fits[i][j] + best[i + 1][j + 1] >= best[i][j] - 1e-9:
            pairs[i] = j
            i, j = i + 1, j + 1
        elif best[i][j + 1] >= best[i][j] - 1e-9:
            j += 1
        else:
            i += 1
    return pairs


def _fit(wanted: Marks, found: Marks) -> float:
    if not wanted:
        return 0.1 if found else 0.3  # free text fits here, but not as well as a marked item fits its own
    fit = overlap(wanted, found)
    return fit if fit >= 0.2 else -1.0


def learn_positions(rows: Sequence[Sequence[Item]]) -> tuple[list[Marks], float]:
    """The profile of each position, and the share of positions with a mark that their siblings lack."""
    profiles = [[profile(item) for item in row[:MOST_POSITIONS]] for row in rows]
    holders = Counter(mark for row in profiles for mark in frozenset().union(*row))
    recurring = frozenset(
        mark for mark, count in holders.items() if count >= min(len(rows), max(2, len(rows) // 5))
    )
    profiles = [[marks & recurring for marks in row] for row in profiles]
    counts = Counter(map(len, profiles))
    width = max(
        count for count, seen in counts.items() if seen * 5 >= len(rows) or seen == max(counts.values())
    )
    full = [row for row in profiles if len(row) == width]
    wanted = [common(column) for column in zip(*full, strict=True)]
    marked = 0
    for position, column in enumerate(zip(*full, strict=True)):
        elsewhere = Counter(
            mark for row in full for i, marks in enumerate(row) if i != position for mark in marks
        )
        own = [mark for mark in common(column, 0.75) if elsewhere[mark] <= 0.2 * len(full)]
        marked += len(own) >= (1 if len(full) > 2 else 2) or any(mark[0] in "#:." for mark in own)
    return wanted, marked / width if len(full) > 1 and width > 1 else 0.0


def assign(wanted: Sequence[Marks], items: Sequence[Item], fixed: bool) -> dict[int, int]:
    """Map positions to items. Where all are there, as they always were, their order says which is which."""
    if fixed and len(items) == len(wanted):
        return {place: place for place in range(len(items))}
    return align(wanted, [profile(item) for item in items[: 2 * MOST_POSITIONS]])
