"""Learn which parameters and routes only show known items again, and stop following them.

URLs that may be views fall into groups: by the parameters that they add to a path (`/shop?sort=`), or by
their route (`/tag/*`). A group waits until nothing else does, and is then tried one URL at a time. One that
shows something new is followed in full. One that shows nothing new a few times in a row is left.
"""

import re
from collections import Counter, deque
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sitesift.actions import is_identifier
from sitesift.crawler.frontier import REVISIT, Frontier
from sitesift.crawler.novelty import Novelty, plain_path
from sitesift.crawler.page_facts import PageFacts
from sitesift.crawler.result import RunCounts
from sitesift.crawler.scope import Scope
from sitesift.store import Store
from sitesift.store.addresses import Address, Addresses
from sitesift.urls import host_of, is_paging, origin_of, parameters_of, split_paging, url_key

# Tries in a row that show nothing new, before a group is left. Another order seldom reveals anything, and
# a list that is known to have more is searched for longer.
_TRIES_OF_SORTS, _TRIES_OF_FILTERS, _TRIES_OF_ROUTES, _TRIES_IF_CAPPED = 1, 2, 3, 30
# So few lists cost little, and are often the categories of the items.
_SMALL_ROUTE = 8
_NO_CATEGORIES = re.compile(r"/(?:#|tags?|labels?|authors?|users?|archives?)/")
_MOST_GROUPS = 20_000
_ARRANGES = re.compile(
    r"sort|order|^_?(?:dir|direction|desc|asc|view|layout|display|limit|max|size|o)$|facet|per_?page|page_?size",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")


class Group(NamedTuple):
    route: str  # `shop.example/tag/*`
    names: frozenset[str] = frozenset()  # of parameters

    def __str__(self) -> str:
        return self.route + (f"?{'&'.join(f'{name}=' for name in sorted(self.names))}" if self.names else "")


@dataclass(slots=True)
class _Trial:
    # "early" routes are tried at once, since most hold pages of their own; "waiting" ones when all is idle.
    state: Literal["early", "waiting", "trying", "open", "left"]
    held: deque[int] = field(default_factory=deque)  # URL ids
    running: int = 0
    misses: int = 0
    deeper: str | None = None  # the last part of a view whose first part was all known
    has_looked_deeper: bool = False


class Views:
    def __init__(
        self,
        store: Store,
        addresses: Addresses,
        frontier: Frontier,
        scope: Scope,
        counts: RunCounts,
        *,
        routes: bool,
    ) -> None:
        """Without `routes`, only parameters are tried: a topic or a budget chooses among routes itself."""
        self.novelty = Novelty(store, addresses)
        self._store, self._addresses, self._frontier, self._scope = store, addresses, frontier, scope
        self._counts = counts
        self._tries_routes = routes
        self._trials: dict[Group, _Trial] = {}
        self._left: dict[str, list[Group]] = {}  # by route
        self._on_trial: dict[int, Group] = {}  # by URL id
        self._starts: dict[str, dict[int, str]] = {}  # URLs by host and id
        self._given: set[tuple[str, str, str]] = set()  # the path, name and value of a list's own parameters
        # By host, how much text its paged lists have in their links to each route. The items have the most.
        self._listed: dict[str, Counter[str]] = {}
        for route, length in store.setting("item_routes", {}).items():
            self._listed.setdefault(route.partition("/")[0], Counter())[route] = length
        self._paged: set[str] = set(store.setting("paged_hosts", []))

    def note_stored(self, address: Address, facts: PageFacts | None = None) -> None:
        self.novelty.note_stored(address.url, address.id)
        if address.found_by != "start" and not address.is_pager:
            return
        if address.found_by == "start":
            self._starts.setdefault(host_of(address.url), {})[address.id] = address.url
        self._given.update((plain_path(address.url), *pair) for pair in parameters_of(address.url))
        if facts and address.id not in self._on_trial:
            listed = self._listed.setdefault(host := host_of(address.url), Counter())
            for url, anchor in facts.links.items():
                if url not in facts.pagers and host_of(url) == host:
                    listed[_item_route(url)] += len(anchor)
            if facts.pagers:
                self._paged.add(host)

    def holds(self, address: Address) -> bool:
        """Whether a URL that was just taken must wait. If so, it comes back through the frontier."""
        if address.id in self._on_trial or not (group := self._group(address)):
            return False
        if not (trial := self._trials.get(group)):
            if len(self._trials) == _MOST_GROUPS:
                return False
            is_view = group.names and (host_of(address.url) in self._paged or self._plain_page(address.url))
            trial = self._trials[group] = _Trial("waiting" if is_view else "early")
        if trial.state == "open":
            return False
        if trial.state == "early" and not trial.running:
            self._start(group, address.id)
            return False
        trial.held.append(address.id)
        return True

    def judge(self, address: Address, facts: PageFacts) -> Literal["keep", "view", "later"]:
        """A page whose items have yet to be fetched is asked for again later."""
        if not (group := self._on_trial.get(address.id)) or (trial := self._trials[group]).state == "open":
            return "keep"
        is_new = self._is_new(address, facts, group, is_early=trial.state == "early")
        if is_new:
            trial.state = "open"
        elif is_new is None:
            trial.state = "waiting"
            trial.held.append(address.id)
        elif not trial.has_looked_deeper and not _arranges(group):
            parts = ((part.number or 0, url) for url in facts.pagers if (part := split_paging(url)))
            trial.deeper = max(parts, default=(0, None))[1]
        return "keep" if is_new else "later" if is_new is None else "view"

    def is_early(self, address: Address) -> bool:
        return address.id in self._on_trial and self._trials[self._on_trial[address.id]].state == "early"

    def finished(self, url_id: int) -> None:
        """A URL that was not held has been visited. Unless it opened its group, that counts against it."""
        if not (group := self._on_trial.pop(url_id, None)):
            return
        trial, address = self._trials[group], self._addresses.get(url_id)
        trial.running -= 1
        trial.misses += address.state != "taken" and not (address.state == "deferred" and trial.misses)
        if trial.state == "early":
            trial.state = "waiting" if address.kind in ("view", "repeat") else "open"
        if trial.state == "open":
            self._release(trial)
        elif trial.state == "trying":
            self._try_next(group)

    def wake(self) -> bool:
        """Nothing else can start. Says whether any URL was queued."""
        waiting = [group for group, trial in self._trials.items() if trial.held and trial.state != "left"]
        # A filter that works is worth more than an order, and a group is left when a part of it was.
        turn = min(map(_turn, waiting), default=None)
        for group in waiting:
            if _turn(group) == turn:
                trial = self._trials[group]
                is_small = (
                    not group.names
                    and len(trial.held) <= _SMALL_ROUTE
                    and not _NO_CATEGORIES.search(f"{group}/")
                )
                trial.state = "open" if is_small else "trying"
                self._release(trial) if is_small else self._try_next(group)
        return bool(waiting)

    def close(self) -> list[tuple[Address, Group]]:
        """Ends the run's trials. Returns the URLs that are left for good; the others are queued again."""
        left = []
        for group, trial in self._trials.items():
            if trial.state == "left":
                left += [(self._addresses.get(url_id), group) for url_id in trial.held]
            else:
                self._release(trial)
        items = (listed.most_common(1) for listed in self._listed.values())
        self._store.set_setting("item_routes", dict(item for each in items for item in each))
        self._store.set_setting("paged_hosts", sorted(self._paged))
        routes = {_pattern(group.route) for _, group in left if not group.names}
        self._store.set_setting("views_left", sorted(routes | set(self._store.setting("views_left", []))))
        return [(address, group) for address, group in left if address.state == "taken"]

    def _group(self, address: Address) -> Group | None:
        if address.role != "page" or address.found_by == "start" or address.priority >= REVISIT:
            return None
        host = host_of(address.url)
        if "?" in address.key:
            path, pairs = plain_path(address.url), parameters_of(f"?{address.key.partition('?')[2]}")
            names = {
                name
                for name, value in pairs
                if (path, name, value) not in self._given and not is_paging(name, value)
            }
            names = names or {name for name, value in pairs if not is_paging(name, value)}
            group = Group(_route(path, of_views=True), frozenset(_DIGITS.sub("#", name) for name in names))
            if not names or all(map(is_identifier, names)):
                return None
        elif self._tries_routes and host in self._paged:
            group = Group(_route(plain_path(address.url)))
            if "*" not in group.route and "#" not in group.route.partition("/")[2]:
                return None
        else:
            return None
        is_wanted = self._scope.include_mentions(address.url, group.names or group.route.split("/")[1:2])
        return None if is_wanted or _item_route(address.url) == self._items(host) else group

    def _items(self, host: str) -> str | None:
        listed = self._listed.get(host)
        return max(listed, key=listed.__getitem__) if listed else None

    def _plain_page(self, url: str) -> int | None:
        return next(iter(self._addresses.stored_at(plain_path(url), 1)), None)

    def _is_new(self, address: Address, facts: PageFacts, group: Group, *, is_early: bool) -> bool | None:
        """None where it is too early to say."""
        host = host_of(address.url)
        route, starts = self._items(host), self._starts.get(host, {})

        def item(url: str) -> Address | None:
            known = self._addresses.find(url_key(url)) if _item_route(url) == route else None
            return known if known and known.state not in ("queued", "taken") else None

        plain = self._plain_page(address.url) if group.names else None
        has_new_rows = (
            self.novelty.has_new_rows(facts, address.url, lambda url: bool(item(url))) if plain else None
        )
        if has_new_rows is not None:
            if has_new_rows:
                self._counts.filtered_lists.add(plain_path(address.url))
            return has_new_rows
        if plain and (facts.noindex or self.novelty.adds_little(facts, plain)):
            return False
        items = [item(url) for url in facts.links if _item_route(url) == route and self._scope.passes(url)]
        if not all(items):
            return None if is_early and self._tries_routes else True
        if group.names and any(self.novelty.repeats_list(facts, url) for url in starts.values()):
            return False
        return not items or bool(
            self.novelty.new_words(facts, [*starts, *(each.same_as or each.id for each in items if each)])
        )

    def _try_next(self, group: Group) -> None:
        trial = self._trials[group]
        if trial.deeper and not self._addresses.find(key := url_key(trial.deeper)):
            trial.has_looked_deeper, trial.misses = True, trial.misses - 1
            place = (self._addresses.new_id(), key, trial.deeper, origin_of(trial.deeper))
            self._frontier.add([deeper := Address(*place, "link", "page", 1, 0, "", "queued")])
            self._start(group, deeper.id)
        elif trial.misses >= self._tries(group) or any(
            each.names < group.names for each in self._left.get(group.route, ()) if each.names
        ):
            trial.state = "left"
            self._left.setdefault(group.route, []).append(group)
        while trial.state == "trying" and trial.held and not trial.running:
            # From both ends, since the first values of a filter are the likeliest to be known.
            address = self._addresses.get(trial.held.popleft() if trial.misses % 2 else trial.held.pop())
            if address.state == "taken":
                self._frontier.put_back(address)
                self._start(group, address.id)
        trial.deeper = None

    def _tries(self, group: Group) -> int:
        if any(_route(plain_path(url), of_views=True) == group.route for url in self._counts.more):
            return _TRIES_OF_ROUTES if _arranges(group) else _TRIES_IF_CAPPED
        return _TRIES_OF_SORTS if _arranges(group) else _TRIES_OF_FILTERS if group.names else _TRIES_OF_ROUTES

    def _start(self, group: Group, url_id: int) -> None:
        self._on_trial[url_id] = group
        self._trials[group].running += 1

    def _release(self, trial: _Trial) -> None:
        while trial.held:
            if (address := self._addresses.get(trial.held.popleft())).state == "taken":
                self._frontier.put_back(address)


def _route(path: str, *, of_views: bool = False) -> str:
    """`a.org/tag/lamps` gives `a.org/tag/*`. Pages like `a.org/long-name` share only their views."""
    host, *steps = path.split("/")
    if (
        steps
        and (len(steps) > 1 or (of_views and "-" in steps[0]))
        and not re.search(r"\.(?:php|aspx?|cgi|jsp)$", path)
    ):
        steps[-1] = "*"
    return "/".join([host, *(_DIGITS.sub("#", step) for step in steps)])


def _item_route(url: str) -> str:
    names = sorted({name for name, _ in parameters_of(url)})
    return f"{_route(plain_path(url), of_views=True)}?{'&'.join(names)}"


def _pattern(route: str) -> str:
    return (
        "://"
        + re.escape(route).replace(r"\*", "[^/?]+").replace(r"\#", r"\d+")
        + r"(?:/|/page/\d+/?)?(?:\?|$)"
    )


def _arranges(group: Group) -> bool:
    return bool(group.names) and all(map(_ARRANGES.search, group.names))


def _turn(group: Group) -> tuple[int, bool]:
    return len(group.names), _arranges(group)
