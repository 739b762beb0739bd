"""Like siblings that are not a list: which of them is which."""

from collections import Counter
from collections.abc import Sequence

from sitesift.extraction.markup.outline import Marks, profile
from sitesift.extraction.markup.parts import Item

MOST_POSITIONS = 30
_PLAIN = frozenset([""])  # the profile of an item with no mark that tells positions apart
_SELDOM = 0.2
_NEARLY_ALWAYS = 0.75


def learn_positions(rows: Sequence[Sequence[Item]]) -> tuple[list[Marks], float]:
    """The marks that tell the positions apart, and the share of positions with any of their own."""
    counts = Counter(min(len(row), MOST_POSITIONS) for row in rows)
    width = max(
        count for count, seen in counts.items() if seen >= _SELDOM * len(rows) or seen == max(counts.values())
    )
    full = [[profile(item) for item in row[:width]] for row in rows if min(len(row), MOST_POSITIONS) == width]
    columns = list(zip(*full, strict=True))
    seen = [Counter(mark for marks in column for mark in marks) for column in columns]
    everywhere = sum(seen, Counter[str]())
    fewest = min(len(full), max(2, len(full) // 10))
    wanted = [frozenset(mark for mark, count in each.items() if count >= fewest) for each in seen]
    shared = frozenset.intersection(*wanted) if width > 1 else frozenset()
    vocabulary = frozenset().union(*wanted) - shared
    marked = 0
    for position, column in enumerate(columns):
        own = {
            m for m in wanted[position] if everywhere[m] - seen[position][m] <= _SELDOM * seen[position][m]
        }
        if len(full) == 2 and len(own) == 1 and min(own)[0] == '"':
            own.clear()  # two pages may share a word by chance
        marked += sum(not own.isdisjoint(marks) for marks in column) >= _NEARLY_ALWAYS * len(full)
        worded = all(mark[0] == '"' for mark in wanted[position] - shared)
        varied = len(set(column)) > 1 and not any(seen[position][m] == len(full) > 2 for m in own)
        plain = (worded and varied) or any(marks.isdisjoint(vocabulary) for marks in column)
        wanted[position] = wanted[position] - shared | (_PLAIN if plain else frozenset())
    # A count that swings widely is a list's, whatever its items share by chance.
    steady = max(counts) - min(counts) <= 3 and counts.most_common(1)[0][1] >= 0.4 * len(rows)
    return wanted, marked / width if steady and len(full) > 1 and width > 1 else 0.0


def assign(wanted: Sequence[Marks], items: Sequence[Item], fixed: bool) -> dict[int, int]:
    """Map positions to items, keeping their order. A position that two items fit equally gets neither."""
    if fixed and len(items) == len(wanted):
        return {place: place for place in range(len(items))}
    vocabulary = frozenset().union(*wanted)
    found = [profile(item) & vocabulary or _PLAIN for item in items[: 2 * MOST_POSITIONS]]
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
    if found == _PLAIN:
        return 0.4 + 0.05 * (wanted == _PLAIN) if wanted >= _PLAIN else -1.0
    if shared := len(wanted & found):
        return shared / len(found) + 0.2 * shared / len(wanted)
    return 0.1 if wanted >= _PLAIN and all(mark[0] == '"' for mark in found) else -1.0
