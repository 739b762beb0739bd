"""Like siblings that are not a list: which of them is which."""

import re
from collections.abc import Mapping, Sequence

from sitesift.extraction.markup.outline import Marks, outline
from sitesift.extraction.markup.parts import Item, elements_of, first, raw_text
from sitesift.extraction.markup.shapes import MONEY, shape_of

Profile = Mapping[str, float]  # for each mark, the share of a position's items that had it

_WORD = re.compile(r"[^\W\d_]+|\d+")
_ROUTE = re.compile(r"(?://[^/]*)?/?[^\W\d]+(?=[/.?])")
_ANY_MATCH = 0.01  # so that as many items as possible find a place


def marks_of(item: Item, before: str, after: str) -> Marks:
    """What tells it from a like sibling: its neighbours, its markup, its kind of value and end words."""
    text = " ".join(raw_text(item)[:400].split())
    words = ["9" if word.isdigit() else word for word in _WORD.findall(text.casefold())]
    marks = {f"<{before}", f">{after}", f"~{len(text).bit_length() // 2}", *outline(item, 6)}
    if words:
        marks.update((f"^{words[0]}", f"${words[-1]}", f"9{'9' in words}"))
    if shape := shape_of(text) or ("price" if MONEY.search(text) else ""):
        marks.update((f":{shape}", f"::{shape}"))  # it counts twice
    for element in elements_of(item)[:1]:
        marks.update(f"{name}={value}" for name in ("class", "id", "title") if (value := element.attr(name)))
        marks.add(element.tag)
    if (link := first(item, "a[href]")) and (route := _ROUTE.search(link.attr("href") or "")):
        marks.add(f"/{route[0]}")
    return frozenset(marks)


def fit(profile: Profile, marks: Marks) -> float:
    shared = sum(profile[mark] for mark in marks if mark in profile)
    return shared / (sum(profile.values()) + len(marks) - shared or 1)


def assign(profiles: Sequence[Profile], found: Sequence[Marks]) -> dict[int, int]:
    """Map positions to items so that they fit best, keeping their order."""
    if not any(profiles):
        return {at: at for at in range(min(len(profiles), len(found)))}
    known = {mark for profile in profiles for mark in profile}
    fits = [[fit(profile, marks & known) + _ANY_MATCH for marks in found] for profile in profiles]
    best = [[0.0] * (len(found) + 1) for _ in range(len(profiles) + 1)]
    for i in reversed(range(len(profiles))):
        for j in reversed(range(len(found))):
            best[i][j] = max(fits[i][j] + best[i + 1][j + 1], best[i + 1][j], best[i][j + 1])
    pairs: dict[int, int] = {}
    i = j = 0
    while i < len(profiles) and j < len(found):
        if fits[i][j] + best[i + 1][j + 1] >= best[i][j] - 1e-9:
            pairs[i] = j
            i, j = i + 1, j + 1
        elif best[i][j + 1] >= best[i][j] - 1e-9:
            j += 1
        else:
            i += 1
    return pairs


def assign_surely(profiles: Sequence[Profile], found: Sequence[Marks]) -> dict[int, int]:
    """A position that two items fit equally gets neither."""
    backward = assign(profiles[::-1], found[::-1])
    last, end = len(profiles) - 1, len(found) - 1
    return {at: item for at, item in assign(profiles, found).items() if backward.get(last - at) == end - item}
