"""Grouping pages by the template that made them, in one pass and with flat memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from operator import itemgetter

from sitesift.extraction.kinds.families import Address
from sitesift.extraction.kinds.signature import Signature, common_signature
from sitesift.extraction.kinds.similarity import (
    SAME_KIND,
    differ_in_content,
    is_prose_beside,
    shares_only_the_frame,
    similarity,
)

# Pages this similar are surely of one kind. The doubtful are judged as groups, which vary less.
_SURELY = 0.93
# The first pages of a family, this many, show its kinds. The rest need only be placed.
_FIRST_PAGES = 300
# A group's layout has settled by the time it has this many pages.
_SETTLED = 32
# Where most pages of a kind are empty lists, those with most parts show its records.
_RICHEST = 2
# Fewer pages than this may share an optional block by chance.
_ESTABLISHED = 10
# A page is compared with the few groups that share most parts with it, so time stays linear.
_CANDIDATES = 12
# A part that more groups than this have tells nothing about which of them is nearest.
_GROUPS_PER_PART = 16


@dataclass(slots=True, eq=False)
class Group:
    """Pages of one kind, on one site."""

    site: str
    layout: Signature
    families: dict[str, None]  # the one that it began in comes first
    pages: list[int] = field(default_factory=list)  # the caller's numbers
    founders: list[tuple[int, Signature]] = field(default_factory=list)  # its earliest pages, by arrival
    richest: list[tuple[int, int, int]] = field(default_factory=list)  # parts, arrival and number of a few

    @property
    def origin(self) -> str:
        """Its site, or the one that saved pages say they came from. It may be unknown."""
        return self.site or self.layout.home

    def absorb(self, other: "Group") -> None:
        self.pages += other.pages
        self.families |= other.families
        self.founders = sorted(self.founders + other.founders, key=itemgetter(0))[:_SETTLED]
        self.richest = sorted(self.richest + other.richest, reverse=True)[:_RICHEST]

    def settle(self) -> None:
        if len(self.founders) > 1:
            self.layout = common_signature([layout for _, layout in self.founders])


class Shelf:
    """Groups, indexed by their parts."""

    def __init__(self, groups: Iterable[Group] = ()) -> None:
        self.groups: list[Group] = []
        self._by_part: defaultdict[str, dict[int, list[Group]]] = defaultdict(dict)
        for group in groups:
            self._put(group)

    def alike(self, site: str, layout: Signature, least: float = SAME_KIND) -> list[Group]:
        """The groups of this site that are of the layout's kind, nearest first."""
        index = self._by_part[site]
        votes = Counter(chain.from_iterable(filter(None, map(index.get, layout.within))))
        near = [group for group, _ in votes.most_common(_CANDIDATES) if site or _same_home(layout, group)]
        scores = {group: similarity(layout, group.layout) for group in near}
        return sorted((group for group in near if scores[group] >= least), key=lambda g: -scores[g])

    def merge(self, group: Group, least: float = SAME_KIND) -> None:
        """A home keeps its layout for now, or one stray page would let in all of its kind."""
        homes = (home for home in self.alike(group.site, group.layout, least) if not _distinct(group, home))
        if home := next(homes, None):
            home.absorb(group)
        else:
            self._put(group)

    def _put(self, group: Group) -> None:
        self.groups.append(group)
        index = self._by_part[group.site]
        for part in group.layout.within:
            if len(holders := index.setdefault(part, [])) < _GROUPS_PER_PART:
                holders.append(group)


def group_pages(pages: Iterable[tuple[int, Address, Signature]]) -> list[Group]:
    """Group numbered pages, given in the order of their addresses. The largest group comes first."""
    kinds = Shelf()
    for _, family in groupby(enumerate(pages), key=lambda each: (each[1][1].site, each[1][1].family)):
        alone = (
            Group(
                at.site,
                layout,
                {at.family: None},
                [number],
                [(arrival, layout)],
                [(len(layout.within), arrival, number)],
            )
            for arrival, (number, at, layout) in family
        )
        for group in _group_family(alone):
            kinds.merge(group)
    return _merged(_settled(kinds))


def _group_family(pages: Iterator[Group]) -> list[Group]:
    first = _merged(_merged(islice(pages, _FIRST_PAGES), _SURELY))
    return _merged(_merged(chain(first, pages)))


def _merged(groups: Iterable[Group], least: float = SAME_KIND) -> list[Group]:
    shelf = Shelf()
    for group in groups:
        shelf.merge(group, least)
    return _settled(shelf)


def _settled(shelf: Shelf) -> list[Group]:
    for group in shelf.groups:
        group.settle()
    return sorted(shelf.groups, key=lambda group: -len(group.pages))


def _distinct(one: Group, other: Group) -> bool:
    """Content that only one group has would be an optional block, unless their addresses differ too."""
    smaller, larger = sorted((one, other), key=lambda group: len(group.pages))
    is_foreign = len(larger.pages) >= _ESTABLISHED and not smaller.families.keys() <= larger.families.keys()
    if is_foreign and shares_only_the_frame(smaller.layout, larger.layout):
        return True
    if next(iter(one.families)) == next(iter(other.families)):
        return False
    if len(smaller.pages) >= _ESTABLISHED:
        return differ_in_content(one.layout, other.layout)
    return is_prose_beside(smaller.layout, larger.layout)


def _same_home(layout: Signature, group: Group) -> bool:
    """Saved pages have no host, but may say where they came from."""
    return not layout.home or not group.layout.home or layout.home == group.layout.home
