"""Path ascent: /a/b/p.html also yields /a/b/, /a/ and /, for as long as that pays on its host."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from sitesift.crawler.order.base import Lead
from sitesift.urls import folder_of, host_of, origin_of, url_key

# A host gets this many probes that find nothing, and one part of it this many. Each that pays earns more.
_HOST_FAILURES, _PART_FAILURES, _EARNED = 8, 3, 3
# In a long list of start URLs, those after the first few of a host ascend like any other page.
_FREE_STARTS = 3
# Bounds on the folders above one URL, and on those held back on one host.
_DEEPEST, _MOST_HELD = 16, 10_000


def ancestors(url: str) -> Iterator[str]:
    """The folders above a URL, nearest first."""
    origin = origin_of(url)
    parts = folder_of(url)[len(origin) :].split("/")[:-1][: _DEEPEST + 1]
    for count in range(len(parts), 0, -1):
        if (folder := f"{origin}{'/'.join(parts[:count])}/") != url:
            yield folder


@dataclass(slots=True)
class _Host:
    held: dict[str, dict[str, None]] = field(default_factory=dict)  # folders not yet given out, by part
    debts: Counter[str] = field(default_factory=Counter)  # probes less earnings, by part
    count: int = 0
    starts: int = 0

    def release(self) -> str | None:
        if self.debts.total() < _HOST_FAILURES:
            for part, folders in self.held.items():
                if self.debts[part] < _PART_FAILURES:
                    del folders[folder := next(iter(folders))]
                    if not folders:
                        del self.held[part]
                    self.count -= 1
                    return folder
        return None


class Ascent:
    """Gives out the folders to probe. A probe counts as failed until it has brought a page."""

    def __init__(self) -> None:
        self._hosts: dict[str, _Host] = {}
        self._met: set[str] = set()
        self._due: list[str] = []
        self._stirred: dict[str, _Host] = {}

    def start(self, url: str) -> None:
        """The folders above a start URL are all tried, whatever the nearer ones answer."""
        folders, host = [folder for folder in ancestors(url) if folder not in self._met], self._host(url)
        if folders and host.starts < _FREE_STARTS:
            host.starts += 1
            self._met.update(folders)
            self._due += folders

    def queued(self, folder: str) -> None:
        self._host(folder).debts[_part(folder)] += 1

    def stored(self, lead: Lead, url: str) -> None:
        """`url` is where the lead ended, after redirects."""
        if lead.found_by == "ascent":
            self._stir(lead.url).debts[_part(lead.url)] -= 1 + _EARNED
        if folder_of(url) in self._met:
            return
        host = self._stir(url)
        for folder in ancestors(url):
            if folder not in self._met and host.count < _MOST_HELD:
                self._met.add(folder)
                host.held.setdefault(_part(folder), {})[folder] = None
                host.count += 1

    def release(self) -> list[str]:
        """One folder for each host that may have another. Ask again once they are queued or dropped."""
        due, self._due = self._due, []
        if not due:
            for name, host in list(self._stirred.items()):
                if folder := host.release():
                    due.append(folder)
                else:
                    del self._stirred[name]
        return due

    def _host(self, url: str) -> _Host:
        return self._hosts.setdefault(host_of(url), _Host())

    def _stir(self, url: str) -> _Host:
        host = self._stirred[host_of(url)] = self._host(url)
        return host


def _part(folder: str) -> str:
    """Folders at one depth under one top folder tend to answer alike."""
    names = url_key(folder).split("/")
    return f"{names[1] if len(names) > 3 else ''}/{len(names)}"
