"""Finding the like elements that hold much of the pages, but do not stand side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from sitesift.extraction.markup.features import SELECTOR, form_of
from sitesift.extraction.markup.furniture import is_furniture_element
from sitesift.extraction.markup.outline import Marks, common, is_rich, likeness, outline, overlap, spread
from sitesift.extraction.markup.parts import above
from sitesift.extraction.matching.layout import Slot
from sitesift.extraction.matching.scattered import find_scattered, header_of, surroundings
from sitesift.page.parse import CHILDREN, Element

_HOLDERS = "div[class],dl[class],li[class],article,section[class],details[class],table"
_ELEMENTS_READ = 3000
_SHARE_OF_TEXT = 0.1
_MOST_SLOTS = 2
_MOST_WRAPPERS = 3
_PLACES_A_PAGE = 1.3  # with fewer, the records are found where they stand
_ALIKE = 0.5
_EXPLANATION_LENGTH = 100


@dataclass(eq=False)
class _Group:
    """The elements of one form and header."""

    form: str
    header: list[str]
    pages: list[list[Element]]

    @cached_property
    def members(self) -> list[Element]:
        return [element for page in self.pages for element in page]

    @cached_property
    def classes(self) -> list[str]:
        return [f".{name}" for name in self.form.split(".")[1:] if SELECTOR.fullmatch(f".{name}")]

    @cached_property
    def outline(self) -> Marks:
        return common([outline(element) for element in spread(self.members, 12)])

    @cached_property
    def children(self) -> Marks:
        """Their usual forms. The outline alone cannot tell a record from a box of such records."""
        sample = spread(self.members, 12)
        return common([frozenset(map(form_of, each.find_all(axis=CHILDREN))) for each in sample])

    @cached_property
    def surroundings(self) -> frozenset[str]:
        return Counter(map(surroundings, spread(self.members, 50))).most_common(1)[0][0]

    @cached_property
    def are_lists(self) -> bool:
        """Tables and glossaries hold their records themselves."""
        if self.members[0].tag != "dl":
            return bool(self.header)
        lists = spread(self.members, 20)
        entries = [len(entry.text) for each in lists for entry in each.select(":scope > dt + dd")]
        return len(entries) > 2 * len(lists) and sum(entries) > _EXPLANATION_LENGTH * len(entries)

    @property
    def are_records(self) -> bool:
        parents = Counter(element.parent for element in self.members)
        listed = sum(count for count in parents.values() if count > 2)
        return listed > len(self.members) / 2 and is_rich(self.members) and likeness(self.members) >= _ALIKE

    def length(self) -> float:
        some = spread(self.members, 60)
        return sum(len(element.text) for element in some) * len(self.members) / len(some)


def learn_scattered(bodies: Sequence[Element]) -> Iterator[Slot]:
    sample = spread(bodies, 10)
    found: dict[tuple[str, ...], list[list[Element]]] = defaultdict(lambda: [[] for _ in sample])
    for page, body in enumerate(sample):
        for element in body.select(_HOLDERS)[:_ELEMENTS_READ]:
            found[(form_of(element), *header_of(element))][page].append(element)
    every = (_Group(form, header, pages) for (form, *header), pages in found.items())
    groups = [group for group in every if group.header or group.classes]
    total = max(1, sum(len(body.text) for body in sample))
    usual = [g for g in groups if sum(map(bool, g.pages)) >= len(sample) / 2 and len(g.members) > 1]
    shares = {group: group.length() / total for group in usual}
    taken: set[_Group] = set()
    slots = 0
    for group in sorted(usual, key=lambda each: -shares[each]):
        weighty = _SHARE_OF_TEXT / (1 + bool(group.header)) <= shares[group] < 1
        if slots < _MOST_SLOTS and weighty and group not in taken and (group.are_lists or group.are_records):
            slot, variants = _slot(group, groups)
            if _is_scattered(group, slot, sample):
                taken.update(variants)
                slots += 1
                yield slot


def _slot(group: _Group, groups: Sequence[_Group]) -> tuple[Slot, list[_Group]]:
    """With the group's variants: those that share a class with it, as methods may with functions."""
    by_class = {name: [each for each in groups if _is_variant(each, group, name)] for name in group.classes}
    name = max(group.classes[::-1], key=lambda each: len(by_class[each]), default="")
    variants = by_class.get(name, [])
    slot = Slot(
        group.members[0].tag + name,
        "records",
        members=sorted(group.surroundings),
        profile=[group.form, *group.header],
        variants=sorted(each.form for each in variants),
    )
    return slot, variants


def _is_variant(other: _Group, group: _Group, shared: str) -> bool:
    first = other.members[0]
    if other is group or group.are_lists or shared not in other.classes or first.tag != group.members[0].tag:
        return False
    alike = (
        overlap(other.outline, group.outline) >= _ALIKE and overlap(other.children, group.children) >= _ALIKE
    )
    return alike and not is_furniture_element(first)


def _is_scattered(group: _Group, slot: Slot, bodies: Sequence[Element]) -> bool:
    fewest = _PLACES_A_PAGE * sum(map(bool, group.pages))
    if len(group.members if group.are_lists else set(map(_holder, group.members))) >= fewest:
        return any(any(find_scattered(slot, body)) for body in bodies)
    return sum(1 for body in bodies for _ in find_scattered(slot, body)) >= fewest


def _holder(element: Element) -> object:
    """Its parent, past any wrappers of its own."""
    near = islice(above(element), _MOST_WRAPPERS)
    return next(
        (each for each in near if len(each) > 3 or len(each.find_all(axis=CHILDREN)) > 1), element.parent
    )
