"""Where a site keeps its items, and which of its other URLs may be mere views of them.

Those fall into groups: by the parameters that they add to a path (`/shop?sort=`), or by route (`/tag/*`).
"""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from sitesift.actions import is_identifier
from sitesift.crawler.page_facts import PageFacts
from sitesift.crawler.scope import Scope
from sitesift.store import Store
from sitesift.store.addresses import Address, Addresses
from sitesift.urls import host_of, is_paging, parameters_of, plain_path

_EMPHASIS = 4
_LEAD = 2.5  # by which another route must be ahead, to be taken for the items' own
_MOST_STARTS = 4
_ARRANGES = re.compile(
    r"sort|order|^_?(?:dir|direction|desc|asc|view|layout|display|limit|max|size|o)$|facet|per_?page|page_?size",
    re.IGNORECASE,
)
_SCRIPT = re.compile(r"\.(?:php|aspx?|cgi|jsp)$")
_DIGITS = re.compile(r"\d+")


class Group(NamedTuple):
    route: str  # `shop.example/tag/*`
    names: frozenset[str] = frozenset()  # of parameters

    def __str__(self) -> str:
        return self.route + (f"?{'&'.join(f'{name}=' for name in sorted(self.names))}" if self.names else "")

    @property
    def filters(self) -> bool:
        """Whether its parameters change a page, where an identifier picks one."""
        return not all(map(is_identifier, self.names))

    @property
    def sorts(self) -> bool:
        """Whether they only change a list's order or looks."""
        return bool(self.names) and all(map(_ARRANGES.search, self.names))

    @property
    def pattern(self) -> str:
        """A regular expression for the URLs of its route."""
        route = re.escape(self.route).replace(r"\*", "[^/?]+").replace(r"\#", r"\d+")
        return rf"://{route}(?:/|/page/\d+/?)?(?:\?|$)"


class ViewGroups:
    def __init__(self, store: Store, addresses: Addresses, scope: Scope) -> None:
        self._store, self._addresses, self._scope = store, addresses, scope
        self.starts: dict[str, dict[int, str]] = defaultdict(dict)  # URLs by host and id
        self.paged: set[str] = set(store.setting("paged_hosts", []))  # hosts that have a list with a pager
        self._given: set[tuple[str, str, str]] = set()  # the path, name and value of a list's own parameters
        # By host, how much text its lists have in their links to each route. The items have the most.
        self._listed: dict[str, Counter[str]] = defaultdict(Counter)
        self._items: dict[str, str] = {}
        for route, length in store.setting("item_routes", {}).items():
            self._listed[host := route.partition("/")[0]][route] = length
            self._items[host] = route

    def save(self) -> None:
        routes = {route: self._listed[host][route] for host, route in self._items.items()}
        self._store.set_setting("item_routes", routes)
        self._store.set_setting("paged_hosts", sorted(self.paged))

    def note_list(self, address: Address, facts: PageFacts | None) -> None:
        """A start page or a part of a paged list is stored. An earlier run's comes without `facts`."""
        host, path = host_of(address.url), plain_path(address.url)
        if address.found_by == "start" and len(self.starts[host]) < _MOST_STARTS:
            self.starts[host][address.id] = address.url
        if address.found_by == "start" or address.is_pager:
            self._given.update((path, *pair) for pair in parameters_of(address.url))
        if not facts or (
            _kind_of(address.url).filters
            and path not in map(plain_path, self.starts[host].values())
            and host in self.paged
        ):
            return
        # The list that the user started at speaks loudest, and a link to a filter least.
        weight = _EMPHASIS if path in map(plain_path, self.starts[host].values()) else 1
        listed = self._listed[host]
        for url, anchor in facts.links.items():
            if url not in facts.pagers and host_of(url) == host and self._scope.is_safe(url):
                kind = _kind_of(url)
                if not (kind.filters and plain_path(url) == path):
                    listed[str(kind)] += len(anchor) * weight * (1 if kind.filters else _EMPHASIS)
        best = max(listed, key=listed.__getitem__, default=None)
        if best and listed[best] > _LEAD * listed[self._items.get(host, "")]:
            self._items[host] = best
        if facts.pagers:
            self.paged.add(host)

    def is_item(self, url: str) -> bool:
        return str(_kind_of(url)) == self._items.get(host_of(url))

    def items_beside(self, url: str) -> str | None:
        """The items' path, where they are picked by a parameter that this URL has with an item's value."""
        path, _, name = self._items.get(host_of(url), "").partition("?")
        pairs = (pair for pair in url.partition("?")[2].split("&") if name and pair.startswith(name))
        keys = (f"{path}{slash}?{pair}" for pair in pairs for slash in ("", "/"))
        return path if any(map(self._addresses.find, keys)) else None

    def group_of(self, address: Address, *, routes: bool) -> Group | None:
        """None for an item, or for a URL that has no kin. Without `routes`, only filters have groups."""
        has_routes = routes and host_of(address.url) in self.paged
        if not has_routes and "?" not in address.key:
            return None
        path, pairs = plain_path(address.url), parameters_of(address.key)
        kind = _kind_of(address.url)
        if added := {name for name, value in pairs if (path, name, value) not in self._given}:
            kind = kind._replace(names=kind.names & {_DIGITS.sub("#", name) for name in added} or kind.names)
        if not kind.names:
            kind = Group(_route(path, is_named=path.count("/") == 1))
        is_family = kind.names or "*" in kind.route or "#" in kind.route.partition("/")[2]
        if not (kind.filters or (has_routes and is_family)) or self.is_item(address.url):
            return None
        is_wanted = self._scope.include_mentions(address.url, kind.names or kind.route.split("/")[1:2])
        return None if is_wanted else kind


def list_route(url: str) -> str:
    """The route of the filters of the list at this URL."""
    return _kind_of(url.partition("?")[0]).route


def _kind_of(url: str) -> Group:
    path = plain_path(url)
    names = frozenset(
        _DIGITS.sub("#", name)
        for name, value in parameters_of(url)
        if not is_paging(name, value) or name == "p"
    )
    last = path.rpartition("/")[2]
    # `/about` and `/commit?id=7` are named for what they are; `/brass-lamp` and `/p/lamp` for their item.
    is_named = (path.count("/") == 1 and "-" not in last) or (
        last.isalpha() and any(map(is_identifier, names))
    )
    return Group(_route(path, is_named=is_named), names)


def _route(path: str, *, is_named: bool) -> str:
    """`a.org/2024/lamps` gives `a.org/#/*`."""
    host, *steps = path.split("/")
    if steps and not is_named and not _SCRIPT.search(path):
        steps[-1] = "*"
    return "/".join([host, *(_DIGITS.sub("#", step) for step in steps)])
