"""Grouping pages by the template that made them, in one pass and with flat memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Generic, TypeVar

from sitesift.extract.signature import SAME_KIND, Signature, common_signature, signature, similarity

__all__ = ["SAME_KIND", "Group", "Signature", "group_pages", "signature", "similarity"]

T = TypeVar("T")

# A group's layout has settled by the time it has this many pages.
_SETTLED = 32
# A page is compared with the few groups that share most parts with it, so time stays linear.
_CANDIDATES = 12
# A part that more groups than this have tells nothing about which of them is nearest.
_GROUPS_PER_PART = 16


@dataclass(slots=True, eq=False)
class Group(Generic[T]):
    site: str
    layout: Signature
    pages: list[T] = field(default_factory=list)
    founders: list[Signature] = field(default_factory=list)

    def add(self, pages: list[T], layouts: list[Signature]) -> None:
        self.pages += pages
        before = len(self.founders)
        self.founders += layouts[: _SETTLED - before]
        if len(self.founders).bit_length() > max(1, before.bit_length()):  # each time they double
            self.layout = common_signature(self.founders)


class Shelf(Generic[T]):
    """Groups, indexed by their parts."""

    def __init__(self) -> None:
        self.groups: list[Group[T]] = []
        self._by_part: defaultdict[str, dict[int, list[Group[T]]]] = defaultdict(dict)

    def put(self, group: Group[T]) -> None:
        self.groups.append(group)
        index = self._by_part[group.site]
        for part in group.layout.within:
            if len(holders := index.setdefault(part, [])) < _GROUPS_PER_PART:
                holders.append(group)

    def nearest(self, site: str, layout: Signature) -> Group[T] | None:
        """The group of this site that the layout belongs to, if any."""
        index = self._by_part[site]
        votes = Counter(chain.from_iterable(filter(None, map(index.get, layout.within))))
        scores = {group: similarity(layout, group.layout) for group, _ in votes.most_common(_CANDIDATES)}
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best and scores[best] >= SAME_KIND else None


def group_pages(pages: Iterable[tuple[T, str, Signature]]) -> list[Group[T]]:
    """Group (page, site, signature) triples, largest group first. Give them in a fixed order."""
    groups = _gather(Group(site, layout, [page], [layout]) for page, site, layout in pages)
    # An odd page may have founded a second group of its kind. Groups know their layouts better than pages.
    return _gather(iter(groups))


def _gather(groups: Iterator[Group[T]]) -> list[Group[T]]:
    shelf: Shelf[T] = Shelf()
    for group in groups:
        if home := shelf.nearest(group.site, group.layout):
            home.add(group.pages, group.founders)
        else:
            shelf.put(group)
    return sorted(shelf.groups, key=lambda group: -len(group.pages))
