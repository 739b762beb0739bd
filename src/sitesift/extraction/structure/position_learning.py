"""Lining up like siblings that may each have a meaning of their own, as the lines of an address do."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from sitesift.extraction.markup.outline import Marks
from sitesift.extraction.matching.positions import Positions, Profile

_NEIGHBOURS = "<>"  # how the marks of a sibling's neighbours start
_MOST_MARKS = 24


def learn_profiles(parents: Sequence[Sequence[Marks]]) -> list[dict[str, float]]:
    """One for each position. The commonest count of siblings sets them out, and longer rows add to them."""
    counts = Counter(map(len, parents))
    everywhere = Counter(chain.from_iterable(chain.from_iterable(parents)))
    recurring = {mark for mark, count in everywhere.items() if count > 1}
    rows = [[marks & recurring for marks in row] for row in parents]
    usual = max(counts, key=lambda count: (counts[count] * count, count))
    columns = [list(column) for column in zip(*(row for row in rows if len(row) == usual), strict=True)]
    profiles = list(map(_profile, columns))
    for row in sorted((row for row in rows if len(row) > usual), key=len):
        columns = _with_row(columns, profiles, row)
        if len(columns) > len(profiles):
            profiles = list(map(_profile, columns))
    if len(counts) > 1:
        columns = [[] for _ in profiles]
        positions = Positions(profiles)
        for row in rows:
            for position, item in positions.assign(row).items():
                columns[position].append(row[item])
    return [_profile(column) for column in columns if column]


def _with_row(
    columns: list[list[Marks]], profiles: Sequence[Profile], row: Sequence[Marks]
) -> list[list[Marks]]:
    homes = {item: position for position, item in Positions(profiles).assign(row).items()}
    if len(homes) == len(row):
        return columns
    return [columns[homes[item]] + [marks] if item in homes else [marks] for item, marks in enumerate(row)]


def _profile(column: Sequence[Marks]) -> dict[str, float]:
    counts = Counter(chain.from_iterable(column))
    commonest = sorted(sorted(counts), key=counts.__getitem__, reverse=True)[:_MOST_MARKS]
    shares = {count: round(count / len(column), 2) for count in set(counts.values())}
    return {mark: shares[counts[mark]] for mark in commonest if counts[mark] >= 0.1 * len(column)}


def distinctness(profiles: Sequence[Profile]) -> float:
    """The share of positions that have a mark which the others lack."""
    totals = Counter[str]()
    for profile in profiles:
        totals.update(profile)
    own = (
        any(
            share >= 0.75 and totals[mark] - share <= 0.25 and mark[0] not in _NEIGHBOURS
            for mark, share in each.items()
        )
        for each in profiles
    )
    return sum(own) / len(profiles)
