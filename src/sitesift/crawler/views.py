"""Learn which parameters and routes only show known items again, and stop following them.

A group of possible views waits until nothing else does, and is then tried one URL at a time. One that shows
something new is followed in full. One that shows nothing new a few times is left.
"""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from sitesift.crawler.frontier import REVISIT, Frontier
from sitesift.crawler.novelty import Novelty
from sitesift.crawler.page_facts import PageFacts
from sitesift.crawler.result import RunCounts
from sitesift.crawler.scope import Scope
from sitesift.crawler.view_groups import Group, ViewGroups, list_route
from sitesift.store import Store
from sitesift.store.addresses import Address, Addresses
from sitesift.urls import host_of, origin_of, plain_path, split_paging, url_key

# Tries that show nothing new, before a group is left. Another order seldom reveals anything, and a list
# that is known to have more is searched for longer.
_TRIES_OF_SORTS, _TRIES_OF_FILTERS, _TRIES_OF_ROUTES, _TRIES_IF_CAPPED = 1, 2, 3, 30
# A group is left after this many errors, if it has given no page.
_MOST_ERRORS = 12
# So few lists cost little, and are often the categories of the items.
_SMALL_ROUTE = 8
_NO_CATEGORIES = re.compile(r"/(?:#|tags?|labels?|authors?|users?|archives?)/")
# The share of a filter's words that may be new, such as a word that an excerpt cuts short.
_NOISE = 0.03
_FEWEST_ON_A_SIDE = 2
_MOST_GROUPS = 20_000

Finding: TypeAlias = Literal[
    "items", "words", "nothing", "later"
]  # what is new on a page, or too soon to say


@dataclass(slots=True)
class _Trial:
    # "early" routes are tried at once, since most hold pages of their own; "waiting" ones when all is idle.
    state: Literal["early", "waiting", "trying", "open", "left"]
    held: deque[int] = field(default_factory=deque)  # URL ids
    is_running: bool = False
    missed: list[int] = field(default_factory=list)  # the URLs that showed nothing new
    undecided: list[int] = field(default_factory=list)  # those that had only new words
    errors: int = 0
    wordy: int = 0  # pages that had new words, but no new items
    words: set[str] = field(default_factory=set)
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
        """Without `routes`, only filters are tried: a topic or a budget chooses among routes itself."""
        self.novelty = Novelty(store, addresses)
        self._groups = ViewGroups(store, addresses, scope)
        self._store, self._addresses, self._frontier, self._scope = store, addresses, frontier, scope
        self._counts = counts
        self._tries_routes = routes
        self._trials: dict[Group, _Trial] = {}
        self._left: dict[str, list[frozenset[str]]] = {}  # parameters, by route
        self._on_trial: dict[int, Group] = {}  # by URL id

    def note_stored(self, address: Address, facts: PageFacts | None = None) -> None:
        self.novelty.note_stored(address.url, address.id)
        if (
            address.found_by == "start"
            or address.is_pager
            or (facts and facts.pagers and address.id not in self._on_trial)
        ):
            self._groups.note_list(address, facts)

    def holds(self, address: Address) -> bool:
        """Whether a URL that was just taken must wait. If so, it comes back through the frontier."""
        if address.role != "page" or address.found_by == "start" or address.priority >= REVISIT:
            return False
        if address.id in self._on_trial or not (
            group := self._groups.group_of(address, routes=self._tries_routes)
        ):
            return False
        if not (trial := self._trials.get(group)):
            if len(self._trials) == _MOST_GROUPS:
                return False
            is_view = group.filters and (
                host_of(address.url) in self._groups.paged or self._plain_page(address)
            )
            trial = self._trials[group] = _Trial("waiting" if is_view else "early")
        if trial.state == "early" and not trial.is_running:
            self._start(group, address.id)
            return False
        if trial.state == "open" or (trial.state == "early" and not self._tries_routes):
            return False
        trial.held.append(address.id)
        return True

    def judge(self, lead: Address, facts: PageFacts, *, can_wait: bool) -> Finding:
        """A page whose items have yet to be fetched is asked for again later."""
        if lead.role == "pager" and self._is_first_part_again(facts):
            return "nothing"
        if not (group := self._on_trial.get(lead.id)):
            return "items"
        trial = self._trials[group]
        is_early = trial.state == "early"
        can_wait &= self._tries_routes or not is_early
        finding = self._look_at(lead, facts, group, is_early=is_early and can_wait)
        if finding == "items":
            trial.state = "open"
        elif finding == "later":
            trial.state = "waiting"
            trial.held.append(lead.id)
        elif finding == "words" and can_wait:  # it is stored only if its whole group is
            trial.undecided.append(lead.id)
            return "later"
        elif finding == "nothing":
            trial.missed.append(lead.id)
            if not (trial.has_looked_deeper or group.sorts):
                parts = ((part.number or 0, url) for url in facts.pagers if (part := split_paging(url)))
                trial.deeper = max(parts, default=(0, None))[1]
        return finding

    def note_copy(self, url_id: int) -> None:
        if group := self._on_trial.get(url_id):
            self._trials[group].missed.append(url_id)

    def finished(self, url_id: int) -> None:
        """A URL that was not held has been visited. Its group is then tried further, or settled."""
        if not (group := self._on_trial.pop(url_id, None)):
            return
        trial, address = self._trials[group], self._addresses.get(url_id)
        trial.is_running = False
        # Repeats of one text on a route are left to `Traps`, which goes on sampling.
        is_idle = address.state in ("read", "moved") or address.kind in ("repeat", "not a page")
        if group.names and is_idle and url_id not in trial.missed:
            trial.missed.append(url_id)
        if url_id in trial.missed:
            trial.state = "waiting" if trial.state == "early" else trial.state
        elif address.state == "skipped" and address.status and address.status >= 400:
            trial.errors += 1
        elif address.state != "taken" and (address.state != "stored" or not trial.wordy):
            trial.state = "open" if trial.state == "early" else trial.state
        if trial.state == "open":
            self._release(trial, trial.missed)
        elif trial.state != "waiting":
            self._try_next(group)

    def wake(self) -> bool:
        """Nothing else can start. Says whether any URL was queued."""
        idle = ((group, trial) for group, trial in self._trials.items() if not trial.is_running)
        waiting = [
            group for group, trial in idle if (trial.held or trial.undecided) and trial.state != "left"
        ]
        turn = min(map(_turn, waiting), default=None)
        for group in (group for group in waiting if _turn(group) == turn):
            trial = self._trials[group]
            is_small = not group.names and len(trial.held) <= _SMALL_ROUTE
            if not trial.held or (is_small and not _NO_CATEGORIES.search(f"{group}/")):
                trial.state = "open"
                self._release(trial, trial.missed)
            else:
                trial.state = "trying"
                self._try_next(group)
        return bool(waiting)

    def close(self) -> list[tuple[Address, Group]]:
        """Ends the run's trials. Returns the URLs that are left for good; the others are queued again."""
        left = []
        routes = set(self._store.setting("views_left", []))
        for group, trial in self._trials.items():
            if trial.state == "left":
                left += [(self._addresses.get(url_id), group) for url_id in (*trial.held, *trial.undecided)]
            else:
                self._release(trial, [])
            if trial.missed and not group.names:
                routes.add(group.pattern)
        self._groups.save()
        self._store.set_setting("views_left", sorted(routes))
        return [(address, group) for address, group in left if address.state == "taken"]

    def _is_first_part_again(self, facts: PageFacts) -> bool:
        """`?page=1` mostly is, but some lists count from 0."""
        part = split_paging(facts.page.url)
        if not part or part.number not in (0, 1):
            return False
        spellings = (part.whole, part.whole.replace("?", "/?", 1))
        first = next(filter(None, (self._store.page_at(f"http://{each}") for each in spellings)), None)
        if not first:
            return False
        items = (
            self._addresses.find(url_key(url))
            for url in facts.links
            if self._groups.is_item(url) and self._scope.passes(url)
        )
        linked = set(self._store.link_targets(first.id))
        return (
            all(item and item.id in linked for item in items)
            and self.novelty.has_new_rows(facts, first.url) is False
            and self.novelty.says_little_more(facts, [first.id])
        )

    def _plain_page(self, address: Address) -> int | None:
        return next(iter(self._addresses.stored_at(plain_path(address.url), 1)), None)

    def _look_at(self, address: Address, facts: PageFacts, group: Group, *, is_early: bool) -> Finding:
        novelty, trial, starts = self.novelty, self._trials[group], self._groups.starts[host_of(address.url)]
        if facts.noindex and facts.nofollow:  # an editor, a history or a login form
            return "nothing"
        plain = self._plain_page(address) if group.filters else None
        has_new_rows = novelty.has_new_rows(facts, address.url) if plain else None
        links = (url for url in facts.links if self._groups.is_item(url) and self._scope.passes(url))
        known = [self._addresses.find(url_key(url)) for url in links]
        items = [item.same_as or item.id for item in known if item and item.state not in ("queued", "taken")]
        if len(items) < len(known) and is_early:
            return "later"
        if len(items) < len(known) or (has_new_rows and not items):
            self._counts.filtered_lists.add(plain_path(address.url))
            return "items"
        if has_new_rows is False and novelty.says_little_more(
            facts, self._addresses.stored_at(plain_path(address.url))
        ):
            return "nothing"
        if group.filters and (
            (facts.noindex and plain)
            or (plain and not has_new_rows and novelty.adds_little(facts, plain))
            or any(novelty.repeats_list(facts, url) for url in starts.values())
        ):
            return "nothing"
        # `/tree?id=7` is a side of the item `/commit?id=7`, and may repeat what any item says.
        if side := self._groups.items_beside(address.url):
            if is_early:
                return "later"
            items += self._addresses.stored_at(side)
        if not items:
            return "items"
        words, count = novelty.new_words(facts, [*starts, *([plain] if plain else []), *items])
        noise = max(_NOISE * count, _FEWEST_ON_A_SIDE if side else 0) if group.filters or side else 0
        if len(words - trial.words) <= noise:
            return "nothing"
        trial.words |= words  # they may be labels, which the next page will have too
        trial.wordy += 1
        return "items" if trial.wordy > len(trial.missed) + 2 else "words"

    def _try_next(self, group: Group) -> None:
        trial = self._trials[group]
        if trial.deeper and not self._addresses.find(key := url_key(trial.deeper)):
            trial.has_looked_deeper = True
            place = (self._addresses.new_id(), key, trial.deeper, origin_of(trial.deeper))
            self._frontier.add([deeper := Address(*place, "link", "page", 1, 0, "", "queued")])
            self._start(group, deeper.id)
        elif (
            len(trial.missed) - trial.has_looked_deeper >= max(self._tries(group), trial.wordy)
            or trial.errors >= _MOST_ERRORS
            or any(names < group.names for names in self._left.get(group.route, ()))
        ):
            trial.state = "left"
            self._left.setdefault(group.route, []).extend([group.names] if group.filters else [])
        trial.deeper = None
        while trial.state != "left" and trial.held and not trial.is_running:
            # From both ends, since the first values of a filter are the likeliest to be known.
            address = self._addresses.get(trial.held.popleft() if len(trial.missed) % 2 else trial.held.pop())
            if address.state == "taken":
                self._frontier.put_back(address)
                self._start(group, address.id)

    def _tries(self, group: Group) -> int:
        if group.filters and group.route in map(list_route, self._counts.more):
            return _TRIES_OF_ROUTES if group.sorts else _TRIES_IF_CAPPED
        return _TRIES_OF_SORTS if group.sorts else _TRIES_OF_FILTERS if group.filters else _TRIES_OF_ROUTES

    def _start(self, group: Group, url_id: int) -> None:
        self._on_trial[url_id] = group
        self._trials[group].is_running = True

    def _release(self, trial: _Trial, missed: list[int]) -> None:
        """Views that showed nothing are asked for again, since their later parts may."""
        for address in map(self._addresses.get, {*trial.held, *trial.undecided, *missed}):
            if address.state == "taken" or address.kind == "view":
                self._frontier.put_back(address)
        trial.held.clear()
        trial.undecided.clear()
        missed.clear()


def _turn(group: Group) -> tuple[int, bool]:
    """Fewer parameters first, as a group is left when a part of it was. Then filters before orders."""
    return len(group.names), group.sorts
