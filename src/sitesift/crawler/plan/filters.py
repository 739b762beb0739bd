"""A list's filters. Each value gets one request, which is proof. A combination waits for evidence."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial
from itertools import groupby
from operator import itemgetter
from typing import TypeAlias

from sitesift.crawler.plan.lists import Lists
from sitesift.crawler.plan.sample_evidence import SAMPLES
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.url_groups import arranges, route_of, settings_of
from sitesift.store.addresses import Address
from sitesift.urls import plain_path

Setting: TypeAlias = tuple[str, str]
Names: TypeAlias = tuple[str, ...]

# A filter that only other pages link to has at most this many values, or one for this many items.
_MOST_VALUES, _ITEMS_A_VALUE = 24, 4
# A parameter is idle on a route, as a permalink's is, once so many of its values have each changed nothing.
_TRIES_IF_IDLE = 8


class Filters:
    def __init__(self, trail: Trail, lists: Lists, is_short: Callable[[int], bool]) -> None:
        """`is_short` tells the heads of lists that are known to have more than they show."""
        self._trail, self._lists, self._is_short = trail, lists, is_short
        self.held: dict[int, list[Address]] = defaultdict(list)  # by the list's head
        self.skips_orders = False
        self._asked: dict[str, set[Setting]] = defaultdict(set)  # by path
        self._asked_anywhere: set[Setting] = set()
        self._tried: Counter[tuple[int, str]] = (
            Counter()
        )  # by head and name, values that the list itself does not offer
        self._values: dict[tuple[int, str], set[str]] = defaultdict(set)
        self._orders: set[tuple[str, str]] = set()  # the route and name of each that was tried
        self._first_tries: dict[tuple[str, Names], list[int]] = defaultdict(list)  # URL ids

    def note_asked(self, url: str) -> None:
        settings = settings_of(url)
        self._asked[plain_path(url)] |= settings
        self._asked_anywhere |= settings
        self._orders.update((route_of(url), name) for name, _ in settings if arranges(name))

    def settle(self) -> list[int]:
        """The views to fetch next: those with the fewest filters, and filters before orders."""
        if not any(self.held.values()):
            return []
        evidence = _Evidence(self._trail, self._lists)
        waiting = [(_turn(view), head, view) for head, views in self.held.items() for view in views]
        for _, head, view in waiting:
            for name, value in settings_of(view.url):
                self._values[head, name].add(value)
        released: set[int] = set()
        for _, same_turn in groupby(sorted(waiting), key=itemgetter(0)):
            is_worth_more = cache(partial(self._is_worth_more, released))
            for _, head, view in same_turn:
                tries = self._first_tries[kin := (route_of(view.url), _names(settings_of(view.url)))]
                if len(tries) == _TRIES_IF_IDLE and not is_worth_more(kin):
                    continue
                if (self._is_untried(head, view) and self._may_ask(head, view)) or evidence.is_for(view):
                    tries += [view.id] * (len(tries) < _TRIES_IF_IDLE)
                    self.note_asked(view.url)
                    released.add(view.id)
            if released:
                break
        for head, views in self.held.items():
            self.held[head] = [view for view in views if view.id not in released]
        return sorted(released)

    def _is_worth_more(self, under_way: set[int], kin: tuple[str, Names]) -> bool:
        """Not until its first tries have answered, and not if each only gave its own list's records again."""
        tries = self._first_tries[kin]
        return under_way.isdisjoint(tries) and not all(map(self._changed_nothing, tries))

    def _changed_nothing(self, view_id: int) -> bool:
        view = self._trail.addresses.get(view_id)
        if not view.same_as:
            return False
        url = self._trail.addresses.get(view.same_as).url
        is_own_list = plain_path(url) == plain_path(view.url) and not settings_of(url)
        return is_own_list and bool(self._lists.records(view.same_as))

    def _may_ask(self, head: int, view: Address) -> bool:
        """All that a list offers may be. A value for each item, or "earlier" without end, is no filter."""
        trail, lists = self._trail, self._lists
        if not (source := trail.source_of(view.id)):
            return True
        source_head, settings = trail.heads.get(source.id, source.id), settings_of(view.url)
        is_on_list = plain_path(source.url) == plain_path(view.url)
        is_chain = is_on_list and _names(settings_of(source.url)) == _names(settings)
        if source_head in lists.with_new_items and (not is_chain or lists.has_main_items(source_head)):
            return True
        most = (
            0
            if is_chain
            else _MOST_VALUES
            if is_on_list
            else max(_MOST_VALUES, len(lists.items) // _ITEMS_A_VALUE)
        )
        for name, _ in sorted(settings - self._asked[plain_path(view.url)]):
            if len(self._values[head, name]) <= most or self._tried[head, name] < SAMPLES:
                self._tried[head, name] += 1
                return True
        return False

    def _is_untried(self, head: int, view: Address) -> bool:
        """A filter on a category of known items is a combination too, unless no other list offers it."""
        is_fruitful = head in self._lists.going_on
        untried = settings_of(view.url) - (
            self._asked[plain_path(view.url)] if is_fruitful else self._asked_anywhere
        )
        if not all(arranges(name) for name, _ in untried):
            return True
        if untried and is_fruitful and self._is_short(head):
            return True
        # Another order of a list that has ended shows nothing new. One try checks that it is an order.
        return not self.skips_orders and any(
            (route_of(view.url), name) not in self._orders for name, _ in untried
        )


class _Evidence:
    """The filters of the lists that showed new items."""

    def __init__(self, trail: Trail, lists: Lists) -> None:
        self._trail, self._lists = trail, lists
        fruitful = {head: settings_of(trail.addresses.get(head).url) for head in lists.with_new_items}
        self._combinations = set(fruitful.values())
        self._settings = set[Setting]().union(*fruitful.values())
        views = (head for head in fruitful if head not in trail.starts and lists.has_main_items(head))
        self._names = {_names(fruitful[head]) for head in views}

    def is_for(self, view: Address) -> bool:
        """`?state=closed&type=pull`, where each of its filters showed new items, or such a pair did."""
        settings = settings_of(view.url)
        others = settings - self._settings
        if len(settings) < 2 or settings in self._combinations or any(arranges(name) for name, _ in others):
            return False
        source = self._trail.sources.get(view.id, 0)
        comes_from_one = self._trail.heads.get(source, source) in self._lists.with_new_items
        return _names(settings) in self._names or (comes_from_one and not others)


def _names(settings: frozenset[Setting]) -> Names:
    return tuple(sorted(name for name, _ in settings))


def _turn(view: Address) -> tuple[int, int]:
    names = [name for name, _ in settings_of(view.url)]
    return len(names), sum(map(arranges, names))
