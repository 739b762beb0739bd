"""Lining up like records, or like pages, into a tree of slots. Nothing that they hold is left out."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from statistics import median

from sitesift.extraction.markup.features import features
from sitesift.extraction.markup.outline import likeness, outline, spread
from sitesift.extraction.markup.parts import (
    Item,
    Row,
    Run,
    elements_of,
    parts_of,
    raw_text,
    strings_of,
)
from sitesift.extraction.matching.grid import rows_of
from sitesift.extraction.matching.labels import Pair
from sitesift.extraction.matching.slots import (
    LABEL,
    MOST_POSITIONS,
    PROSE,
    ROW,
    TEXT,
    Placer,
    Slot,
    Token,
    joined,
    marks_at,
    pieces_among,
)
from sitesift.extraction.structure.label_learning import learn_labels
from sitesift.extraction.structure.position_learning import distinctness, learn_profiles
from sitesift.extraction.structure.prose_learning import join_prose
from sitesift.extraction.structure.sibling_kinds import sibling_kinds
from sitesift.page.parse import Element

_DEEPEST = 70
_MOST_CHILDREN = 150  # kinds of child in one slot
_MOST_PROSE_POSITIONS = 6


@dataclass(eq=False)
class Node:
    """A slot, with what stood there in each row of the sample."""

    slot: Slot
    parent: "Node | None"
    items: dict[int, list[Item]]
    label: str = ""  # as the page spells it
    children: list["Node"] = field(default_factory=list)  # of its slot, or its positions
    distinctness: float = 0.0  # of its positions
    holds_records: bool = False  # other rows lie inside it, as replies do in a comment
    is_closed: bool = False  # it was not looked into

    @cached_property
    def id(self) -> str:
        return make_id(self.parent.id if self.parent else "", self.slot.key)

    @cached_property
    def texts(self) -> dict[int, str]:
        """Roughly, for comparing. Blank rows are left out."""
        raw = ((row, " ".join(map(raw_text, items)).strip()) for row, items in self.items.items())
        return {row: _collapsed(text) for row, text in raw if text}

    @cached_property
    def length(self) -> int:
        """Of its texts in all rows."""
        return sum(map(len, self.texts.values()))

    @cached_property
    def sample(self) -> Item:
        return self.items[next(iter(self.texts or self.items))][0]

    @cached_property
    def element(self) -> Element | None:
        """One that it stands for, or else the one around it."""
        if isinstance(self.sample, Element):
            return self.sample
        return self.parent.element if self.parent else next(iter(elements_of(self.sample)), None)

    @property
    def tag(self) -> str:
        return self.sample.tag if isinstance(self.sample, Element) else ""

    @cached_property
    def features(self) -> frozenset[str]:
        return features(self.sample) if isinstance(self.sample, Element) else frozenset()

    @property
    def is_list(self) -> bool:
        return self.slot.many and self.slot.key != PROSE

    def values(self, row: int) -> list[Item]:
        """The items as a reader takes them: prose is one."""
        return [joined(self.items[row])] if self.slot.key == PROSE else self.items[row]

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    def trail(self) -> Iterator["Node"]:
        """It and the nodes above it, nearest first."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


@lru_cache(maxsize=256)
def _collapsed(text: str) -> str:
    """Pages repeat their menus, and a wrapper repeats what it wraps."""
    return " ".join(text.split())


def make_id(*keys: str) -> str:
    """The same place gets the same id, whenever it is learned."""
    return hashlib.blake2s("\n".join(keys).encode("utf-8", "replace"), digest_size=4).hexdigest()


def align(
    rows: Sequence[Item],
    pages: Sequence[int],
    records: Set[Element] = frozenset(),
    closed: Set[Element] = frozenset(),
) -> Node:
    """`pages` says which page each row is on. Those of `records` that lie inside a row are no part of it.

    The slot of a `closed` element is not looked into.
    """
    root = Node(Slot(), None, {number: [row] for number, row in enumerate(rows)})
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth < _DEEPEST and not (node.slot.many or node.is_closed) and _may_hold_values(node):
            _sort_children(node, pages, records, closed)
        pending += ((child, depth + 1) for child in node.children)
    return root


def _may_hold_values(node: Node) -> bool:
    items = [each[0] for each in node.items.values()]
    if all(
        isinstance(item, str) or (type(item) is Element and item.select_one("*") is None) for item in items
    ):
        return False
    if (
        len(items) == 1
        or node.parent is None
        or len(set(node.texts.values())) > 1
        or 0 < len(node.texts) < len(items)
    ):
        return True
    # The same text in every row: only a little markup may still differ, in a link or a picture.
    length = len(next(iter(node.texts.values()), ""))
    return length < 200 and len({"".join(e.html for e in elements_of(item)) for item in spread(items, 8)}) > 1


def _sort_children(node: Node, pages: Sequence[int], records: Set[Element], closed: Set[Element]) -> None:
    rows = list(node.items)
    tokens, slots, labels = _tokens(node, [pages[row] for row in rows], records)
    join_prose(tokens, slots, is_of_pages=list(node.trail())[-1].tag == "body")
    places: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for parent, each in enumerate(tokens):
        for at, (key, _) in enumerate(each):
            places[key][parent].append(at)
    commonest = sorted(places, key=lambda key: -len(places[key]))[:_MOST_CHILDREN]
    for key in _in_page_order(tokens, commonest):
        slot = slots[key]
        items = {rows[parent]: [tokens[parent][at][1] for at in its] for parent, its in places[key].items()}
        child = Node(slot, node, items, labels.get(key, ""))
        node.children.append(child)
        node.slot.children.append(slot)
        slot.many = any(len(each) > 1 for each in items.values())
        child.is_closed = bool(closed) and _is_mostly_in(closed, items.values())
        if slot.many and not child.is_closed:
            _learn_positions(
                child, [(rows[parent], tokens[parent], its) for parent, its in places[key].items()]
            )


def _is_mostly_in(closed: Set[Element], rows: Iterable[list[Item]]) -> bool:
    """In some row: only a few of the pages were searched for what to close."""
    return any(
        2 * sum(type(item) is Element and item in closed for item in items) > len(items) for items in rows
    )


def _tokens(
    node: Node, pages: Sequence[int], records: Set[Element]
) -> tuple[list[list[Token]], dict[str, Slot], dict[str, str]]:
    """Each parent's children with their keys; a slot for each key; and how the page spells each label."""
    parents = [items[0] for items in node.items.values()]
    slot, slots, labels = node.slot, {TEXT: Slot(TEXT, [TEXT])}, {}
    pieces: list[list[Item | Pair]] = []
    if sheets := _lone_rows(parents):
        return [[(ROW, row)] for row in sheets], {ROW: Slot(ROW)}, {}
    if isinstance(parents[0], Row):
        headers = [
            [(LABEL + header.casefold(), header, cell) for header, cell in row]
            for row in parents
            if isinstance(row, Row)
        ]
        labels = {key: header for row in headers for key, header, _ in row}
        return (
            [[(key, cell) for key, _, cell in row] for row in headers],
            {key: Slot(key) for key in labels},
            labels,
        )
    children = [parts_of(parent) for parent in parents]
    slot.labels = learn_labels(children)
    for parts in children:
        pieces.append(list(pieces_among(parts, slot.labels)))
        if records and any(type(part) is Element and part in records for part in parts):
            pieces[-1] = [p for p in pieces[-1] if not (type(p) is Element and p in records)]
            for each in node.trail():
                each.holds_records = True
    heads = [[piece[0] if type(piece) is Run else piece for piece in each] for each in pieces]
    keys: dict[Element, str] = {}
    for kind in sibling_kinds([[head for head in each if type(head) is Element] for each in heads], pages):
        key = kind.name
        while key in slots:
            key += "'"
        slots[key] = Slot(key, sorted(" ".join([kind.tag, *sorted(each)]) for each in kind.spellings))
        keys.update(dict.fromkeys(kind.members, key))
    tokens: list[list[Token]] = [[] for _ in pieces]
    for row, its_pieces, its_heads in zip(tokens, pieces, heads, strict=True):
        for piece, head in zip(its_pieces, its_heads, strict=True):
            if isinstance(piece, Pair):
                key = LABEL + piece.lead.key
                slots.setdefault(key, Slot(key))
                labels.setdefault(key, piece.lead.text)
                slot.labels.setdefault(piece.lead.key, True)
                row.append((key, piece.value))
            else:
                row.append((keys[head] if type(head) is Element else TEXT, piece))
    return tokens, slots, labels


def _lone_rows(parents: Sequence[Item]) -> list[Row]:
    """Tables of one row under a header are sheets of facts, laid sideways. Else empty."""
    rows: list[Row] = []
    for parent in parents:
        if not (isinstance(parent, Element) and parent.tag == "table" and len(parent.select("tr")) == 2):
            return []
        rows += rows_of(parent)
    return rows if len(rows) == len(parents) else []


def _in_page_order(tokens: list[list[Token]], keys: Sequence[str]) -> list[str]:
    order: list[str] = []
    wanted = set(keys)
    for row in sorted(tokens, key=len, reverse=True):
        at = 0
        for key in dict.fromkeys(key for key, _ in row) if len(order) < len(wanted) else ():
            if key in order:
                at = order.index(key) + 1
            elif key in wanted:
                order.insert(at, key)
                at += 1
    return order


def _learn_positions(node: Node, parents: list[tuple[int, list[Token], list[int]]]) -> None:
    slot = node.slot
    counts = [len(places) for _, _, places in parents]
    most = _MOST_PROSE_POSITIONS if slot.key == PROSE else MOST_POSITIONS
    if median(counts) > most or node.tag in ("option", "br") or (max(counts) > most and slot.key == PROSE):
        return
    members = [tokens[at][1] for _, tokens, places in spread(parents, 4) for at in spread(places, 4)]
    rich = median(len(strings_of(member)) for member in members) > 1
    alike = likeness([outline(member) for member in members]) > 0.75
    if alike and median(counts) > 2 and (max(counts) - min(counts) > 3 or (rich and median(counts) > 5)):
        return
    sample = spread([each for each in parents if len(each[2]) <= most], 40)
    profiles = learn_profiles([[marks_at(tokens, at) for at in places] for _, tokens, places in sample])
    node.distinctness = distinctness(profiles)
    slot.fixed = len(set(counts)) == 1
    slot.positions = [Slot(str(number), profile=profile) for number, profile in enumerate(profiles)]
    node.children = [Node(position, node, {}) for position in slot.positions]
    placer = Placer(slot)
    for row, tokens, places in parents:
        for position, at in placer.place(tokens, places).items():
            node.children[position].items[row] = [tokens[at][1]]
    node.children = [child for child in node.children if child.items]
