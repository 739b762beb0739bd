"""Reading a record with a tree of slots. Only the elements on the way to a wanted field are visited."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sitesift.extraction.markup.features import features
from sitesift.extraction.markup.parts import (
    Item,
    Row,
    as_parts,
    elements_of,
    has_words,
    is_blank,
    parts_of,
    raw_text,
    select,
)
from sitesift.extraction.markup.prices import prices_in
from sitesift.extraction.markup.shapes import MONEY, shape_of
from sitesift.extraction.markup.text import text_of
from sitesift.extraction.markup.values import CSS, PRICES, absolute, gives_address, reader_for, split_selector
from sitesift.extraction.matching.compiled import Compiled, Step, Usual
from sitesift.extraction.matching.labels import LONGEST_LABEL, labelled_children, lead_at, opened
from sitesift.extraction.matching.positions import start_of
from sitesift.extraction.matching.recipes import Found
from sitesift.extraction.matching.slots import (
    LABEL,
    LOOSE,
    MOST_REMEMBERED,
    PROSE,
    PROSE_TAGS,
    TEXT,
    Placer,
    Slot,
    Sorter,
    Token,
    is_hashed,
    joined,
)
from sitesift.extraction.matching.visit import Visit
from sitesift.page.boilerplate import Needed
from sitesift.page.parse import Element

_A_LIST = 3  # so many boxes in the place of one make a page of another kind
# Compiling a slot costs about as much as reading it this often.
_READS_BEFORE_COMPILING = 12
# Children are usual if this share of items have them. One proof spans many slots.
_USUAL_SHARE = 0.95
# The parser keeps 16 selectors ready for a page, so the records of a list can be tried against a few.
_SHARE_IN_A_LIST, _MOST_SHAPES = 0.03, 4
_MOST_USUAL_CHILDREN = 100


@dataclass(slots=True)
class _Plan:
    """What to do with one sequence of children. Records of a list have few such, so it is worked out once."""

    lone: list[tuple["Reader", int]] = field(default_factory=list)
    several: list[tuple["Reader", list[int]]] = field(default_factory=list)
    missing: list["Reader"] = field(default_factory=list)
    uses: int = 0


class Reader:
    """Reads one slot, and through other readers all that is wanted under it."""

    def __init__(self, slot: Slot, wanted: Collection[str]) -> None:
        self.slot = slot
        self._reads = [
            (name, read, prices_in if read == PRICES else reader_for(read), gives_address(read))
            for read, name in slot.reads.items()
            if name in wanted
        ]
        self._children = {c.key: reader for c in slot.children if (reader := Reader(c, wanted)).is_wanted}
        self._positions = {at: r for at, c in enumerate(slot.positions) if (r := Reader(c, wanted)).is_wanted}
        self.is_wanted: bool = bool(self._reads or self._children or self._positions)
        self._keys = {child.key: child for child in slot.children}
        self._plans: dict[tuple[str, ...], _Plan] = {}
        self._compiled: list[Compiled] = []
        self._compiled_reads = self._tolerant_reads = 0
        self._next_compiling = _READS_BEFORE_COMPILING
        self._price = next(
            (c.key for c in slot.children if any(PRICES in s.reads for s in (c, *c.positions))), ""
        )

    @cached_property
    def _sorter(self) -> Sorter:
        return Sorter(self.slot)

    @cached_property
    def _placer(self) -> Placer:
        return Placer(self.slot)

    def read_record(self, record: Item, around: Element, found: Found, visit: Visit) -> None:
        if self._reads:
            self._take(record, around, found, visit)
        if self._children:
            self._read_children(record, around, found, visit)
        while visit.moved:
            reader = visit.moved.pop()
            if len(places := select(record, reader.slot.anchor)) == 1:
                reader.read(places[0], around, found, visit)

    def read(self, item: Item, around: Element, found: Found, visit: Visit) -> None:
        if self._reads:
            self._take(item, around, found, visit)
        if self._children:
            self._read_children(item, around, found, visit)

    def note_needs(self, item: Item, needs: Needed) -> None:
        """Add the parts of an item that reading it looks at."""
        selectors = [read.removeprefix(CSS) for _, read, _, _ in self._reads if read.startswith(CSS)]
        if len(selectors) < len(self._reads) or type(item) is not Element:
            needs.whole.extend(elements_of(item))
            return
        for selector in selectors:
            needs.whole.extend(select(item, split_selector(selector)[0]))
        if not self._children:
            return
        if self.slot.labels:
            needs.whole.extend(labelled_children(item, self.slot.labels))
            needs.present.extend(node for child in parts_of(item) for node in start_of(child))
        for key, child in zip(*self._sorter.sort(item), strict=True):
            reader = self._children.get(key)
            if key not in self._keys or (reader and key == PROSE):
                needs.whole.extend(elements_of(child))
            elif reader:
                if reader._positions:
                    needs.present.extend(start_of(child))
                for each in (reader, *reader._positions.values()):
                    each.note_needs(child, needs)

    def steps(self) -> tuple[Step | None, Step | None]:
        return self._take if self._reads else None, self._read_children if self._children else None

    def usual(self) -> Usual | None:
        """None where its children vary, or are sorted by more than their tags and attributes."""
        commonest = self._commonest(_USUAL_SHARE)
        return self._as_usual(commonest[0]) if commonest else None

    def _commonest(self, least_share: float) -> list[tuple[str, ...]]:
        uses = {keys: plan.uses for keys, plan in list(self._plans.items())}
        common = [
            keys for keys, count in uses.items() if count and count >= least_share * self._tolerant_reads
        ]
        return sorted(common, key=uses.__getitem__, reverse=True)

    def _as_usual(self, keys: tuple[str, ...]) -> Usual | None:
        if len(keys) > _MOST_USUAL_CHILDREN:
            return None
        plan = self._plan(keys)
        minds_text = bool(self._price) or self._sorter.text_key in self._children
        if plan.several or plan.missing or PROSE in self._keys or (minds_text and TEXT in keys):
            return None
        elements = [at for at, key in enumerate(keys) if key != TEXT]
        children = [self._sorter.spellings_of(keys[at]) for at in elements]
        if not children or not all(children):
            return None
        return Usual(children, [(reader, elements.index(at)) for reader, at in plan.lone], minds_text)

    def _compile(self, in_list: bool) -> None:
        """Once, and again if what was compiled often fails. A list is worth a proof for each common shape."""
        self._next_compiling *= 2
        if self._compiled_reads < _USUAL_SHARE * (self._compiled_reads + self._tolerant_reads):
            shapes = self._commonest(_SHARE_IN_A_LIST if in_list else _USUAL_SHARE)[:_MOST_SHAPES]
            with suppress(ValueError):
                self._compiled = [Compiled(usual) for usual in map(self._as_usual, shapes) if usual]

    def _read_children(self, item: Item, around: Element, found: Found, visit: Visit) -> None:
        if type(item) is Element:
            if self._tolerant_reads >= self._next_compiling:
                self._compile(in_list=bool(visit.records))
            for compiled in self._compiled:
                if visit.compiled and compiled.read(item, found, visit):
                    self._compiled_reads += 1
                    return
            around = item
        self._tolerant_reads += 1
        keys, items = self._sorter.sort(item)
        if plan := self._plans.get(keys):
            plan.uses += 1
        elif all(key in self._keys for key in keys):
            plan = self._plan(keys)
            plan.uses += 1
        else:
            keys, items = self._place_strangers(item, list(zip(keys, items, strict=True)), visit)
            plan = self._plan(keys)
        for reader, at in plan.lone:
            if reader._reads:
                reader._take(items[at], around, found, visit)
            if reader._children:
                reader._read_children(items[at], around, found, visit)
        for reader, places in plan.several:
            if reader.slot.key == PROSE and self.slot.labels:
                visit.new_labels += filter(None, (_marked_label(items[at]) for at in places))
            reader._read_several(list(zip(keys, items, strict=True)), places, around, found, visit)
        if plan.missing:
            visit.moved += plan.missing

    def _plan(self, keys: tuple[str, ...]) -> _Plan:
        if plan := self._plans.get(keys):
            return plan
        plan = _Plan()
        places: dict[str, list[int]] = {}
        for at, key in enumerate(keys):
            places.setdefault(key, []).append(at)
        for key, reader in self._children.items():
            slot, its = reader.slot, places.get(key)
            if its is None:
                plan.missing.extend(reader._anchored())
            elif slot.fixed and len(its) == len(slot.positions) and not reader._reads:
                plan.lone.extend((each, its[position]) for position, each in reader._positions.items())
            elif (slot.many or len(its) == 1) and not reader._positions and key != PROSE:
                plan.lone.extend((reader, at) for at in its)
            else:
                plan.several.append((reader, its))
        if len(self._plans) > MOST_REMEMBERED:
            self._plans.clear()
        return self._plans.setdefault(keys, plan)

    def _anchored(self) -> list["Reader"]:
        """It, or those under it, that can be found by a selector."""
        return (
            [self] if self.slot.anchor else [each for r in self._children.values() for each in r._anchored()]
        )

    def _take(self, item: Item, around: Element, found: Found, visit: Visit) -> None:
        for name, read, reader, is_address in self._reads:
            if not (value := reader(item)):
                continue
            if is_address and not (value := _addresses(value, visit.base_url)):
                continue
            if name not in found:
                found[name] = [value] if type(value) is str else value  # type: ignore[assignment]
            elif type(value) is str:
                found[name].append(value)
            else:
                found[name] += value
            if visit.origins is not None:
                visit.origins.setdefault(name, []).append((item, read, around))

    def _read_several(
        self, tokens: list[Token], places: list[int], around: Element, found: Found, visit: Visit
    ) -> None:
        items = [tokens[at][1] for at in places]
        if self._positions:
            placed = self._placer.place(tokens, places)
            for position, reader in self._positions.items():
                if position in placed:
                    reader.read(tokens[placed[position]][1], around, found, visit)
            if not self._reads:
                return
        if self.slot.key == PROSE:
            self._take(joined(items), around, found, visit)
        elif self.slot.many or not self._children:
            for item in items:
                if self.slot.many or not (label := _marked_label(item)):
                    self.read(item, around, found, visit)
                else:
                    visit.new_labels.append(label)
        elif len(items) < _A_LIST:  # learning saw one box here, so the second is another thing's
            for item in items:
                own: Found = {}
                self.read(item, around, own, visit)
                found.update({name: values for name, values in own.items() if name not in found})

    def _place_strangers(
        self, item: Item, tokens: list[Token], visit: Visit
    ) -> tuple[tuple[str, ...], list[Item]]:
        """Find slots for children that learning never saw. A slot that is filled already takes none."""
        vacant = self._keys.keys() - {key for key, _ in tokens}
        rebuilt = self._rebuilt(tokens, vacant)
        prose = [at for at, (key, _) in enumerate(tokens) if key == PROSE] or [len(tokens)]
        placed: list[Token] = []
        for at, (key, piece) in enumerate(tokens):
            near = key[1:] if key[0] == LOOSE else ""
            if key in self._keys:
                placed.append((key, piece))
            elif type(piece) is Element and piece in visit.records:
                continue
            elif key[0] == LABEL:
                if key[1:] not in self.slot.labels:
                    visit.new_labels.append(item[at][0] if type(item) is Row else key[1:].capitalize())
            elif self._price and (not near or near == self._price) and _is_price(piece):
                placed.append((self._price, piece))  # a discount, in markup of its own
            elif near and (near in vacant or self._keys[near].many):
                placed.append((near, piece))
            elif at in rebuilt:
                placed.append((rebuilt[at], piece))
            elif inner := self._unwrapped(piece, vacant):
                placed += inner
            elif label := _marked_label(piece) or (PROSE not in self._keys and self._new_label(tokens, at)):
                visit.new_labels.append(label)
            elif PROSE in self._keys and (prose[0] < at < prose[-1] or _is_prose(piece)):
                placed.append((PROSE, piece))
        return tuple(key for key, _ in placed), [piece for _, piece in placed]

    def _rebuilt(self, tokens: list[Token], vacant: set[str]) -> dict[int, str]:
        """A new build changes hashed classes. Their order stays, so match by it if none is missing."""
        hashed = [c for c in self.slot.children if c.spellings and is_hashed(c.spellings[0].split()[1:])]
        if not hashed or any(child.key not in vacant for child in hashed):
            return {}
        new = [
            at
            for at, (_, piece) in enumerate(tokens)
            if type(piece) is Element and is_hashed(features(piece))
        ]
        return (
            {at: child.key for at, child in zip(new, hashed, strict=True)} if len(new) == len(hashed) else {}
        )

    def _new_label(self, tokens: list[Token], at: int) -> str:
        """Among labelled values, the first words of a row, or the first of two strangers."""
        piece = tokens[at][1]
        if not self.slot.labels or not (
            parts := opened(piece) if type(piece) is Element else as_parts(piece)
        ):
            return ""
        if (lead := lead_at(parts, 0)) and (lead.marked or not all(map(is_blank, parts[1:]))):
            return lead.text
        leads_two = (
            at + 1 < len(tokens) and tokens[at + 1][0] == LOOSE and (not at or tokens[at - 1][0] != LOOSE)
        )
        return lead.text if leads_two and (lead := lead_at(as_parts(piece), 0)) else ""

    def _unwrapped(self, piece: Item, vacant: set[str], depth: int = 3) -> list[Token]:
        """What a new wrapper holds, if all of that is missing from its usual place."""
        if type(piece) is not Element or not vacant or not depth:
            return []
        inner: list[Token] = []
        for key, each in zip(*self._sorter.sort(piece), strict=True):
            if key.removeprefix(LOOSE) in vacant and not isinstance(each, str):
                inner.append((key.removeprefix(LOOSE), each))
            elif deeper := self._unwrapped(each, vacant, depth - 1):
                inner += deeper
            elif raw_text(each).strip():
                return []
        return inner


def _addresses(links: Any, base_url: str) -> str | list[str]:
    if type(links) is str:
        return absolute(base_url, links)
    return [url for link in links if (url := absolute(base_url, link))]


def _marked_label(item: Item) -> str:
    """The label that a short element starts with, if it has an element of its own and a colon."""
    if type(item) is not Element or len(item.text) > 2 * LONGEST_LABEL or not (parts := opened(item)):
        return ""
    lead = lead_at(parts, 0)
    return lead.text if lead and lead.marked and lead.tag and not all(map(is_blank, parts[1:])) else ""


def _is_price(piece: Item) -> bool:
    """It shows sums of money and nothing else."""
    return shape_of(text := text_of(piece)) == "price" and not has_words(MONEY.sub("", text))


def _is_prose(piece: Item) -> bool:
    return type(piece) is not Element or (piece.tag in PROSE_TAGS and not piece.attr("class"))
