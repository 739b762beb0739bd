"""A learned template is a tree of slots. Learning and reading share one way of sorting children into them.

A child goes by its header or label, else by its tag and classes, and among its like by position.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeAlias

from sitesift.extraction.markup.features import NAMING_ATTRIBUTES, STEM, features, is_opaque, is_wordy
from sitesift.extraction.markup.outline import Marks, overlap
from sitesift.extraction.markup.parts import (
    HEADINGS,
    INLINE,
    Item,
    Part,
    Row,
    Run,
    as_parts,
    has_words,
    parts_of,
)
from sitesift.extraction.matching.compiled import Spelling
from sitesift.extraction.matching.grid import rows_of
from sitesift.extraction.matching.labels import Labels, Pair, paired
from sitesift.extraction.matching.positions import Positions, marks_of
from sitesift.page.parse import Element, Text

TEXT, PROSE, ROW = "text()", "prose()", "row()"
LABEL = "="  # starts the key of a labelled value
LOOSE = "?"  # starts the key of an element that is only like its slot's. Alone, it is like no slot's
PROSE_TAGS = INLINE | (HEADINGS - {"h1"}) | frozenset("p pre blockquote ul ol dl table br hr figure".split())
MOST_POSITIONS = 40
# These tags mean the same whatever class is put on them.
_TELLING_TAGS = frozenset("h1 h2 h3 h4 li tr td dd dt img time table tbody a".split())
MOST_REMEMBERED = 2000  # ids and classes may differ in every record
_MOST_SPELLINGS = 16  # of one child, in a compiled selector
_SHIFTED = frozenset(("sup", "sub"))

Token: TypeAlias = tuple[str, Item]  # a slot's key, and what stands there


@dataclass(slots=True, eq=False)
class Slot:
    key: str = ""
    spellings: list[str] = field(default_factory=list)  # of its elements, as in "div .card .wide"
    many: bool = False  # learning saw several in one parent
    anchor: str = ""  # a selector that finds it, should it move
    reads: dict[str, str] = field(default_factory=dict)  # how to read it -> field id
    labels: dict[str, bool] = field(default_factory=dict)  # among its children; see `Labels`
    children: list["Slot"] = field(default_factory=list)
    positions: list["Slot"] = field(default_factory=list)
    fixed: bool = False  # every position was always there
    profile: dict[str, float] = field(default_factory=dict)  # of a position

    def walk(self) -> Iterator["Slot"]:
        yield self
        for slot in (*self.children, *self.positions):
            yield from slot.walk()


def pieces_among(parts: list[Part], labels: Labels) -> list[Part | Pair | Run]:
    """An item's children, without bare punctuation. What is raised or lowered stays with what it follows."""
    pieces: list[Part | Pair | Run] = []
    for piece in paired(parts, labels) if labels else parts:
        if type(piece) is str:
            if not piece.isspace() and has_words(piece):
                pieces.append(piece)
        elif type(piece) is Element and piece.tag in _SHIFTED and pieces and _is_inline(pieces[-1]):
            pieces[-1] = Run([*as_parts(pieces[-1]), piece])  # type: ignore[arg-type]
        else:
            pieces.append(piece)
    return pieces


def _is_inline(piece: Part | Pair | Run) -> bool:
    return piece.tag in INLINE if isinstance(piece, Element) else not isinstance(piece, Pair)


class Sorter:
    """Sorts the children of a slot's items, and remembers what each spelling gave."""

    def __init__(self, slot: Slot) -> None:
        self._labels = slot.labels
        self._kinds: dict[str, list[tuple[Marks, str]]] = {}
        for child in slot.children:
            for tag, *spelled in map(str.split, child.spellings):
                self._kinds.setdefault(tag, []).append((_stems(spelled), child.key))
        self._known = {tag: frozenset().union(*(s for s, _ in kinds)) for tag, kinds in self._kinds.items()}
        every = frozenset().union(*self._known.values())
        starts = {"id": "#"} | {name: f"[{name}=" for name in NAMING_ATTRIBUTES}
        self._attributes = [name for name, start in starts.items() if any(f.startswith(start) for f in every)]
        self.text_key = self._kinds[TEXT][0][1] if TEXT in self._kinds else LOOSE
        self._has_rows = any(child.key == ROW for child in slot.children)
        self._keys: dict[tuple[str | None, ...], str] = {}

    def sort(self, item: Item) -> tuple[tuple[str, ...], list[Item]]:
        """The children's keys, and the children."""
        if type(item) is Row:
            headers, cells = zip(*item, strict=True) if item else ((), ())
            return _keys_of(headers), list(cells)
        items: list[Any]
        if type(item) is Element:
            if self._has_rows:
                items = list(rows_of(item))
                return (ROW,) * len(items), items
            if not self._labels and (sorted_ := self._sort_elements(item)):
                return sorted_
        keys, items = [], []
        for piece in pieces_among(parts_of(item), self._labels):
            if type(piece) is Pair:
                keys.append(LABEL + piece.lead.key)
                items.append(piece.value)
            else:
                head = piece[0] if type(piece) is Run else piece
                keys.append(self.key_of(head) if type(head) is Element else self.text_key)
                items.append(piece)
        return tuple(keys), items

    def _sort_elements(self, parent: Element) -> tuple[tuple[str, ...], list[Item]] | None:
        """The same, more quickly, where all the children are elements that stand alone."""
        keys: list[str] = []
        items: list[Item] = []
        for child in parent:
            if type(child) is Element:
                if (tag := child.tag) in _SHIFTED:
                    return None
                keys.append(self._keys.get((tag, child.attr("class"))) or self.key_of(child))
                items.append(child)
            elif type(child) is Text and not child.data.isspace():
                return None
        return tuple(keys), items

    def key_of(self, element: Element) -> str:
        spelling = (element.tag, element.attr("class"))
        if self._attributes:
            spelling += tuple(map(element.attr, self._attributes))  # type: ignore[assignment]
        if (key := self._keys.get(spelling)) is None:
            if len(self._keys) > MOST_REMEMBERED:
                self._keys.clear()
            key = self._keys[spelling] = self._match(element.tag, _stems(features(element)))
        return key

    def spellings_of(self, key: str) -> list[Spelling]:
        """Those that have led to this key. None, if they are many, or if more than spelling has a say."""
        seen = [spelling for spelling, its in list(self._keys.items()) if its == key]
        if self._labels or self._has_rows or len(seen) > _MOST_SPELLINGS:
            return []
        names = ["class", *self._attributes]
        return [
            (str(tag), dict(zip(names, values, strict=True))) for tag, *values in seen if tag not in _SHIFTED
        ]

    def _match(self, tag: str, found: Marks) -> str:
        kinds = self._kinds.get(tag, ())
        known = found & self._known.get(tag, frozenset())
        strange = any(feature[0] == "." and is_wordy(feature) for feature in found - known)
        for spelling, key in kinds:
            if spelling == known and (known or not strange or tag in _TELLING_TAGS):
                return LOOSE * strange + key
        near = sorted(((overlap(known, spelling), key) for spelling, key in kinds if known), reverse=True)
        if near and near[0][0] and all(key == near[0][1] for share, key in near if share == near[0][0]):
            return LOOSE + near[0][1]
        # The same classes on another tag: a card's heading is an `h2` here and an `h3` there.
        others = {
            key for each in self._kinds.values() for spelling, key in each if spelling and spelling == found
        }
        return LOOSE + (others.pop() if len(others) == 1 else "")


@lru_cache(maxsize=MOST_REMEMBERED)
def _keys_of(headers: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(LABEL + header.casefold() for header in headers)


def _stems(spelling: Iterable[str]) -> Marks:
    return frozenset(feature.removesuffix(STEM) for feature in spelling)


def is_hashed(spelling: Sequence[str] | Marks) -> bool:
    return bool(spelling) and all(map(is_opaque, spelling))


class Placer:
    """Puts like siblings into a slot's positions."""

    def __init__(self, slot: Slot) -> None:
        self._slot = slot
        self._positions = Positions([each.profile for each in slot.positions])

    def place(self, tokens: Sequence[Token], places: Sequence[int]) -> dict[int, int]:
        """Which of the tokens at these places stands in each position."""
        slot, positions = self._slot, self._positions
        if slot.fixed and len(places) == len(slot.positions):
            return dict(enumerate(places))
        found = [marks_at(tokens, at, shapes=positions.has_shapes) for at in places[: 2 * MOST_POSITIONS]]
        pairs = positions.assign_surely(found) if slot.fixed else positions.assign(found)
        return {position: places[item] for position, item in pairs.items()}


def marks_at(tokens: Sequence[Token], at: int, *, shapes: bool = True) -> Marks:
    before = tokens[at - 1][0] if at else ""
    after = tokens[at + 1][0] if at + 1 < len(tokens) else ""
    return marks_of(tokens[at][1], before, after, shapes=shapes)


def joined(items: Sequence[Item]) -> Item:
    """Pieces of prose as one item."""
    if len(items) == 1:
        return items[0]
    run = Run()
    for item in items:
        if run and not (isinstance(item, str) or isinstance(run[-1], str)):
            run.append(" ")
        run += as_parts(item)
    return run
