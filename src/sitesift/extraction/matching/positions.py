"""Like siblings that are not a list: which of them is which."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from sitesift.extraction.markup.outline import Marks, outline
from sitesift.extraction.markup.parts import Item, elements_of, first, raw_text
from sitesift.extraction.markup.shapes import MONEY, shape_of
from sitesift.page.parse import Node, Text

Profile = Mapping[str, float]  # for each mark, the share of a position's items that had it

_WORD = re.compile(r"[^\W\d_]+|\d+")
_FIGURE = re.compile(r"\d")
_ROUTE = re.compile(r"(?://[^/]*)?/?[^\W\d]+(?=[/.?])")
_ANY_MATCH = 0.01  # so that as many items as possible find a place
_LENGTH_READ, _ELEMENTS_READ = 400, 6  # of an item, for its marks
_MOST_REMEMBERED = 500


def marks_of(item: Item, before: str, after: str, *, shapes: bool = True) -> Marks:
    """What tells it from a like sibling: its neighbours, its markup, its kind of value and end words."""
    text = " ".join(raw_text(item)[:_LENGTH_READ].split())
    marks = {f"<{before}", f">{after}", f"~{len(text).bit_length() // 2}", *outline(item, _ELEMENTS_READ)}
    folded, has_figures = text.casefold(), _FIGURE.search(text) is not None
    if (start := _WORD.search(folded)) and (end := _WORD.search(folded[::-1])):
        marks.update((f"^{_plain(start[0])}", f"${_plain(end[0][::-1])}", f"9{has_figures}"))
    if shapes and (shape := shape_of(text) or ("price" if has_figures and MONEY.search(text) else "")):
        marks.update((f":{shape}", f"::{shape}"))  # it counts twice
    for element in elements_of(item)[:1]:
        for name in ("class", "id", "title"):
            if value := element.attr(name):
                marks.add(f"{name}={value}")
        marks.add(element.tag)
    if (link := first(item, "a[href]")) and (route := _ROUTE.search(link.attr("href") or "")):
        marks.add(f"/{route[0]}")
    return frozenset(marks)


def start_of(item: Item) -> Iterator[Node]:
    """The nodes that its marks are taken from, and more than a label's worth of its words."""
    for top in elements_of(item):
        yield from islice(top.iter_elements(), _ELEMENTS_READ)
        yield from filter(None, [top.select_one("a[href]")])
        length = 0
        for text in (node for node in top.descendants if type(node) is Text):
            yield text
            if (length := length + len(text.data.strip())) > _LENGTH_READ:
                break


def _plain(word: str) -> str:
    return "9" if word.isdigit() else word


class Positions:
    """Maps positions to items so that they fit best, keeping their order."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._weights = [sum(profile.values()) for profile in profiles]
        self._shares: dict[str, list[tuple[int, float]]] = {}  # by mark, in each position that had it
        for position, profile in enumerate(profiles):
            for mark, share in profile.items():
                self._shares.setdefault(mark, []).append((position, share))
        self._known = frozenset(self._shares)
        self._remembered: dict[Marks, list[float]] = {}
        self.has_shapes = any(mark[0] == ":" for mark in self._known)

    def assign(self, found: Sequence[Marks]) -> dict[int, int]:
        if not self._known:
            return {at: at for at in range(min(len(self._weights), len(found)))}
        return _best_pairs([self._fits(marks) for marks in found])

    def assign_surely(self, found: Sequence[Marks]) -> dict[int, int]:
        """A position that two items fit equally gets neither."""
        last, end = len(self._weights) - 1, len(found) - 1
        if not self._known:
            return self.assign(found) if last == end else {}
        fits = [self._fits(marks) for marks in found]
        backward = _best_pairs([each[::-1] for each in reversed(fits)])
        return {at: item for at, item in _best_pairs(fits).items() if backward.get(last - at) == end - item}

    def _fits(self, marks: Marks) -> list[float]:
        """How well an item fits each position: the marks that they share, over those that either has."""
        marks &= self._known
        if (fits := self._remembered.get(marks)) is None:
            shared = [0.0] * len(self._weights)
            for mark in marks:
                for position, share in self._shares[mark]:
                    shared[position] += share
            fits = [
                both / (weight + len(marks) - both or 1) + _ANY_MATCH
                for both, weight in zip(shared, self._weights, strict=True)
            ]
            if len(self._remembered) < _MOST_REMEMBERED:
                self._remembered[marks] = fits
        return fits


def _best_pairs(fits: Sequence[Sequence[float]]) -> dict[int, int]:
    """Positions to items, where `fits[item][position]`. `best` holds the most that the rest can add."""
    count = len(fits[0]) if fits else 0
    best = [[0.0] * (count + 1)]
    for its_fits in reversed(fits):
        later, most = best[-1], 0.0
        row = later.copy()
        for position in range(count - 1, -1, -1):
            if (paired := its_fits[position] + later[position + 1]) > most:
                most = paired
            if most > row[position]:
                row[position] = most
        best.append(row)
    best.reverse()
    pairs: dict[int, int] = {}
    position = item = 0
    while position < count and item < len(fits):
        enough = best[item][position] - 1e-9
        if fits[item][position] + best[item + 1][position + 1] >= enough:
            pairs[position] = item
            position, item = position + 1, item + 1
        elif best[item + 1][position] >= enough:
            item += 1
        else:
            position += 1
    return pairs
