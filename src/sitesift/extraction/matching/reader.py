"""Reading a record with a tree of slots. Only the elements on the way to a wanted field are visited."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sitesift.extraction.markup.parts import (
    Item,
    elements_of,
    parts_of,
    select,
)
from sitesift.extraction.markup.prices import prices_in
from sitesift.extraction.markup.values import CSS, PRICES, absolute, gives_address, reader_for, split_selector
from sitesift.extraction.matching.compiled import Compiled, Step, Usual
from sitesift.extraction.matching.labels import labelled_children
from sitesift.extraction.matching.positions import start_of
from sitesift.extraction.matching.recipes import Found
from sitesift.extraction.matching.slots import (
    MOST_REMEMBERED,
    PROSE,
    TEXT,
    Placer,
    Slot,
    Sorter,
    Token,
    joined,
)
from sitesift.extraction.matching.strangers import Strangers, marked_label, price_key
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
        self._keys = {child.key for child in slot.children}
        self._plans: dict[tuple[str, ...], _Plan] = {}
        self._compiled: list[Compiled] = []
        self._compiled_reads = self._tolerant_reads = 0
        self._next_compiling = _READS_BEFORE_COMPILING

    @cached_property
    def _sorter(self) -> Sorter:
        return Sorter(self.slot)

    @cached_property
    def _placer(self) -> Placer:
        return Placer(self.slot)

    @cached_property
    def _strangers(self) -> Strangers:
        return Strangers(self.slot, self._sorter)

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
        minds_text = bool(price_key(self.slot)) or self._sorter.text_key in self._children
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
        elif self._keys.issuperset(keys):
            plan = self._plan(keys)
            plan.uses += 1
        else:
            keys, items = self._strangers.place(item, list(zip(keys, items, strict=True)), visit)
            plan = self._plan(keys)
        for reader, at in plan.lone:
            if reader._reads:
                reader._take(items[at], around, found, visit)
            if reader._children:
                reader._read_children(items[at], around, found, visit)
        for reader, places in plan.several:
            if reader.slot.key == PROSE and self.slot.labels:
                visit.new_labels += filter(None, (marked_label(items[at]) for at in places))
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
                if self.slot.many or not (label := marked_label(item)):
                    self.read(item, around, found, visit)
                else:
                    visit.new_labels.append(label)
        elif len(items) < _A_LIST:  # learning saw one box here, so the second is another thing's
            for item in items:
                own: Found = {}
                self.read(item, around, own, visit)
                found.update({name: values for name, values in own.items() if name not in found})


def _addresses(links: Any, base_url: str) -> str | list[str]:
    if type(links) is str:
        return absolute(base_url, links)
    return [url for link in links if (url := absolute(base_url, link))]
