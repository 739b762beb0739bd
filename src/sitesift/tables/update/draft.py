"""An assignment in the making. Each step looks at it and returns moves, and only `move` applies them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from sitesift.tables.kinds import Kind
from sitesift.tables.table import unused_name
from sitesift.tables.update.copies import Copies
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.readings import Readings


class Placement(NamedTuple):
    kind: Kind | None
    reason: str | None = None  # why the page gives no rows


Moves: TypeAlias = dict[str, Placement]  # by URL


class Draft:
    def __init__(
        self,
        kinds: Sequence[Kind],
        old: Sequence[PageVersion],
        current: Mapping[str, PageVersion],
        readings: Readings,
        copies: Copies,
    ) -> None:
        """It works on its own copies of the versions."""
        self.kinds, self.readings, self.copies = list(kinds), readings, copies
        self.old = [replace(version) for version in old]
        self.current = {url: replace(version) for url, version in current.items()}
        self.former = self._find_former()  # what last gave rows for each page

    def move(self, moves: Moves) -> None:
        for url, (kind, reason) in moves.items():
            version = self.current[url]
            version.kind, version.reason = kind, reason

    def add(self, kind: Kind, stem: str) -> None:
        kind.id = unused_name(stem, {other.id.casefold() for other in self.kinds})
        self.kinds.append(kind)

    def forget(self, url: str) -> None:
        """Treat the page as one that never gave a row."""
        was = self.former.pop(url)
        was.kind = was.held = None
        self.move({url: Placement(None)})

    def read(self, *, edited: bool = False) -> None:
        self.readings.read([*self.old, *self.current.values()], edited=edited)

    def pages(self) -> defaultdict[Kind, list[PageVersion]]:
        pages = defaultdict(list)
        for version in self.current.values():
            if version.kind and not version.reason:
                pages[version.kind].append(version)
        return pages

    def former_kind(self, urls: Iterable[str]) -> Kind | None:
        """The kind that most of these pages had, if most had one."""
        kinds = Counter(was.kind if (was := self.former.get(url)) else None for url in urls)
        return kinds.most_common(1)[0][0]

    def _find_former(self) -> dict[str, PageVersion]:
        """A page is followed to a new address, but not to one that another page had."""
        old_urls, former = {version.url for version in self.old}, dict[str, PageVersion]()
        for version in sorted(self.old, key=lambda version: version.url not in self.current):
            url = version.url if version.url in self.current else self.copies.moved_to(version.url)
            if (
                url
                and url in self.current
                and version.is_read
                and (url == version.url or url not in old_urls)
            ):
                former.setdefault(url, version)
        return former
