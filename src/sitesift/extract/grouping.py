"""Grouping pages by the template that made them, in one pass and with flat memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, groupby

from sitesift.extract.families import Address
from sitesift.extract.signature import SAME_KIND, Signature, common_signature, differ_in_content, similarity

# A group's layout has settled by the time it has this many pages.
_SETTLED = 32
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
    families: set[str]
    pages: list[int] = field(default_factory=list)  # the caller's numbers
    founders: list[Signature] = field(default_factory=list)

    def absorb(self, other: "Group") -> None:
        self.pages += other.pages
        self.families |= other.families
        before = len(self.founders)
        self.founders += other.founders[: _SETTLED - before]
        if len(self.founders).bit_length() > before.bit_length():  # each time they double
            self.layout = common_signature(self.founders)


class Shelf:
    """Groups, indexed by their parts."""

    def __init__(self, groups: Iterable[Group] = ()) -> None:
        self.groups: list[Group] = []
        self._by_part: defaultdict[str, dict[int, list[Group]]] = defaultdict(dict)
        for group in groups:
            self._put(group)

    def alike(self, site: str, layout: Signature) -> list[Group]:
        """The groups of this site that are of the layout's kind, nearest first."""
        index = self._by_part[site]
        votes = Counter(chain.from_iterable(filter(None, map(index.get, layout.within))))
        near = [group for group, _ in votes.most_common(_CANDIDATES) if site or _same_home(layout, group)]
        scores = {group: similarity(layout, group.layout) for group in near}
        return sorted((group for group in near if scores[group] >= SAME_KIND), key=lambda g: -scores[g])

    def merge(self, group: Group) -> None:
        homes = (home for home in self.alike(group.site, group.layout) if not _distinct(group, home))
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
    for _, family in groupby(pages, key=lambda page: (page[1].site, page[1].family)):
        alone = (Group(at.site, layout, {at.family}, [number], [layout]) for number, at, layout in family)
        # An odd page may found a second group of its kind, so groups get a second look at each other.
        for group in _merged(_merged(alone)):
            kinds.merge(group)
    return _merged(_by_size(kinds.groups))


def _merged(groups: Iterable[Group]) -> list[Group]:
    shelf = Shelf()
    for group in groups:
        shelf.merge(group)
    return _by_size(shelf.groups)


def _by_size(groups: list[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: -len(group.pages))


def _distinct(one: Group, other: Group) -> bool:
    """Content that only one group has would be an optional block, unless their addresses differ too."""
    return (
        min(len(one.pages), len(other.pages)) >= _ESTABLISHED
        and one.families.isdisjoint(other.families)
        and differ_in_content(one.layout, other.layout)
    )


def _same_home(layout: Signature, group: Group) -> bool:
    """Saved pages have no host, but may say where they came from."""
    return not layout.home or not group.layout.home or layout.home == group.layout.home
