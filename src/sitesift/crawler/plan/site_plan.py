"""One site's plan: which URLs wait, in which order they are judged, and what is left in the end."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from sitesift.crawler.page_facts import PageFacts
from sitesift.crawler.plan.filters import Filters
from sitesift.crawler.plan.focus import SECOND_HAND, Focus
from sitesift.crawler.plan.idle_views import IdleViews
from sitesift.crawler.plan.list_ends import ListEnds
from sitesift.crawler.plan.lists import Lists
from sitesift.crawler.plan.own_text import OwnText
from sitesift.crawler.plan.permalinks import ON_A_KNOWN_PAGE
from sitesift.crawler.plan.records import ListReader
from sitesift.crawler.plan.sample_evidence import SAMPLES
from sitesift.crawler.plan.samples import Samples
from sitesift.crawler.plan.sides import Sides
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.url_groups import (
    Group,
    Grouping,
    is_side_of,
    may_be_category,
    route_of,
)
from sitesift.store.addresses import Address
from sitesift.urls import host_of, plain_path, split_paging, url_key

# Requests that a site may spend on anything but items and their lists: this many, or this share of those.
# What is left of them goes to the later parts of lists whose first page showed only known items.
_LEAST_SPARE, _SPARE_SHARE = 45, 0.2

# Why a group's URLs were left.
NO_DATA = "held no data of their own"
NOT_ALIKE = "were not like the example"
ELSEWHERE = "is away from the items that were asked for"
KNOWN_ITEMS = "showed only known items"
SAME_PAGE = "names its first page, which showed only known items"


class Manner(NamedTuple):
    samples_routes: bool  # a topic chooses among routes itself, and only filters wait
    focuses: bool  # it is a harvest that may have started at one list
    is_eager: bool  # there is a page limit
    is_alike: Callable[[int], bool] | None  # with `--like`


class Left(NamedTuple):
    url_id: int
    group: Group
    why: str  # what the group's samples did


class SitePlan:
    def __init__(
        self,
        trail: Trail,
        reader: ListReader,
        manner: Manner,
        more: dict[str, str],
        is_spelt_out: Callable[[Address], bool],
    ) -> None:
        self._trail, self._reader, self._manner = trail, reader, manner
        self._grouping, self._own_text = Grouping(), OwnText(trail)
        self.lists = Lists(trail, reader)
        self.ends = ListEnds(trail, self.lists, more)
        self._sides = Sides(trail, self.lists)
        self._focus = Focus(trail, self.lists, self._sides, is_wanted=manner.focuses)
        self.samples = Samples(trail, self.lists, self._own_text, self._sides, self._focus, manner.is_alike)
        self.filters = Filters(trail, self.lists, self.ends.is_short)
        self._idle_views = IdleViews(trail, self.lists, self._own_text, is_spelt_out)
        self._unsorted: list[tuple[Address, Group, int]] = []  # with a query on a stored page, and that page
        self._views: set[int] = set()  # filters that are being fetched
        self._on_the_way: set[int] = set()
        self._requests = 0
        self.looks_elsewhere = True  # a refresh does not go further from the items than the first run did

    def group_of(self, address: Address) -> Group:
        trail, source = self._trail, self._trail.sources.get(address.id)
        if (
            source
            and source not in trail.starts
            and is_side_of(address.url, url := trail.url_of_stored(source))
        ):
            return self._grouping.group_of(address.url, url, trail.anchor_of(address.id))
        return self._grouping.group_of(address.url)

    def note_start(self, address: Address, facts: PageFacts | None) -> None:
        self.lists.note_start(address.id)
        self.filters.note_asked(address.url)
        if facts and address.id in self.lists.starts and not self._manner.is_alike:
            self._open_likely_items(facts)

    def recall(self, address: Address) -> None:
        """A page that an earlier run stored."""
        trail = self._trail
        if address.id in trail.starts:
            self.note_start(address, None)
        elif address.id in trail.parts:
            self.lists.note_list(address.id)
        if self._manner.is_alike and self._is_match(address.id):
            self._open_the_way_to(address.id)
        if "?" in address.key:
            self.filters.note_asked(address.url)

    def holds(self, address: Address) -> bool:
        is_link = address.found_by in ("link", "ascent") and address.role in ("page", "pager")
        return (is_link and self._focus.holds(address)) or self._waits(address)

    def _waits(self, address: Address) -> bool:
        if address.id in self._trail.heads:
            is_view = self._trail.heads[address.id] in self._views
            return (self._manner.samples_routes or is_view) and self.lists.holds(address)
        if address.role != "page" or address.found_by not in ("link", "ascent"):
            return False
        if not self._manner.samples_routes and "?" not in address.key:
            return False
        group = self.group_of(address)
        if group.names and group.route.endswith("*") and self._has_bare_twin(address):
            group = group._replace(label=ON_A_KNOWN_PAGE)
        elif not group.label and self._focus.is_second_hand(address):
            group = group._replace(label=SECOND_HAND)
        if group.filters and self.samples.trial(group).state != "open":
            for base in self._trail.addresses.stored_at(plain_path(address.url), 1):
                self._unsorted.append((address, group, base))
                return True
        return (self._manner.samples_routes or group.filters) and self.samples.holds(address.id, group)

    def is_own_link(self, address: Address) -> bool:
        source = self._trail.sources.get(address.id, 0)
        found = [
            each
            for each in self.lists.on(source)
            if each.layout.is_index or self._trail.is_in_start_list(source)
        ]
        return any(
            record.own and url_key(record.own.url) == address.key for each in found for record in each.records
        )

    def is_needed(self, address: Address) -> bool:
        """Whether items would be missed with it: it is a record's own page, or a category beside others."""
        return self.lists.is_wanted(address.id) or self.is_own_link(address) or self.is_category(address)

    def comes_with_listed_item(self, url_id: int) -> bool:
        source = self._trail.source_of(url_id)
        return bool(source and self.lists.is_wanted(source.id) and self._sides.is_item_page(source))

    def is_category(self, address: Address) -> bool:
        """By the pages of its route that are linked beside it, since it may not have loaded itself."""
        trail, route = self._trail, route_of(address.url)
        if address.id not in trail.sources or "*" not in route or not may_be_category(address.url):
            return False
        beside = map(trail.addresses.get, trail.store.link_targets(trail.sources[address.id]))
        stored = (each for each in beside if each.state == "stored" and each.id != address.id)
        siblings = list(islice((each for each in stored if route_of(each.url) == route), SAMPLES))
        are_lists = (
            self.lists.lists_items(each.id) and not self._sides.is_item_page(each) for each in siblings
        )
        return sum(are_lists) > 1

    def is_first_part_again(self, part: Address, facts: PageFacts) -> bool:
        """`?page=1` mostly is, but some lists count from 0."""
        named, head = split_paging(part.url), self._trail.heads.get(part.id)
        if not (named and named.number in (0, 1) and head and (first := self.lists.records(head))):
            return False
        records = [record for each in self._reader.known_lists(facts.page) for record in each.records]
        linked = set(self._trail.store.link_targets(head))
        links = filter(
            None, (self._trail.addresses.find(url_key(record.own.url)) for record in records if record.own)
        )
        is_same = [record.text for record in records] == [record.text for record in first]
        return (
            is_same
            and all(link.id in linked for link in links)
            and self._own_text.adds_little(facts.page, head)
        )

    def finished(self, url_id: int) -> list[int]:
        """Returns the URLs that need wait no longer."""
        self._requests += 1
        self.lists.is_behind = True
        if url_id in self._views:
            self.lists.note_list(self._trail.landing(url_id))
        trial = self.samples.finished(url_id)
        if self._manner.is_alike and self._is_match(page := self._trail.landing(url_id)):
            return self._open_the_way_to(page)
        return self.samples.judge_early(trial) if trial and self._manner.is_eager else []

    def wake(self) -> list[int]:
        """Nothing else waits. Returns the URLs to fetch next, or none if the site is done."""
        self.samples.finish_all()
        if self.lists.held and (released := self.samples.release_start_menus()):
            return released
        if released := self._sort_queries() or self.lists.settle() or self.samples.settle():
            return released
        if released := self.lists.settle():  # those among the samples
            return released
        if released := self.filters.settle():
            self._views.update(released)
            return released
        if self.lists.held and (released := self.lists.look_further(self._spare())):
            return released
        return self._look_elsewhere()

    def waiting(self) -> list[int]:
        held = [url_id for trial in self.samples.trials.values() for url_id in trial.held]
        held += [view.id for views in self.filters.held.values() for view in views]
        held += [part for parts in self.lists.held.values() for part in parts]
        held += [part for _, part in self.lists.first_parts]
        held += [address.id for address in self._focus.held]
        return held + [address.id for address, _, _ in self._unsorted]

    def leave(self) -> tuple[list[Left], list[Left]]:
        """The site is done. Returns the URLs that were not fetched, and the pages that are not kept."""
        get, lists = self._trail.addresses.get, self.lists
        left, dropped = [], []
        for group, trial in self.samples.trials.items():
            if trial.state == "left" and trial.held:
                why = NOT_ALIKE if self._manner.is_alike else NO_DATA
                left += [Left(url_id, group, why) for url_id in trial.held]
                dropped += [Left(url_id, group, why) for url_id in self.samples.empty_samples(trial)]
                trial.held = []
        for group, trial in self.samples.trials.items():
            if trial.state == "elsewhere":
                left += [Left(url_id, group, ELSEWHERE) for url_id in trial.held]
                trial.held = []
        left += [Left(address.id, self.group_of(address), ELSEWHERE) for address in self._focus.held]
        self._focus.held.clear()
        for views in self.filters.held.values():
            left += [Left(view.id, self.group_of(view), KNOWN_ITEMS) for view in views]
        for head, parts in lists.held.items():
            left += [Left(part, self.group_of(get(head)), KNOWN_ITEMS) for part in parts]
        left += [Left(part, self.group_of(get(head)), SAME_PAGE) for head, part in lists.first_parts]
        lists.first_parts.clear()
        for head in filter(self._idle_views.shows_only_known, list(lists.views)):
            dropped += [Left(page, self.group_of(get(head)), KNOWN_ITEMS) for page in lists.pages_of(head)]
        empty = filter(self._idle_views.is_empty, sorted(self._views))
        dropped += [Left(view, self.group_of(get(view)), KNOWN_ITEMS) for view in empty]
        self.filters.held.clear()
        lists.held.clear()
        return left, dropped

    def open_lists(self) -> list[tuple[str, str]]:
        """The URL of each list that has no proven end, and why."""
        lists, trail = self.lists, self._trail
        lists.settle()
        heads = [head for head in lists.going_on if head in lists.with_new_items or head in trail.parts]
        return [*filter(None, map(self.ends.why_open, heads))]

    def _is_match(self, page_id: int) -> bool:
        """Like the example, and no mere side of a page that is."""
        is_alike, source = self._manner.is_alike, self._trail.source_of(page_id)
        is_side = source and is_side_of(self._trail.addresses.get(page_id).url, source.url)
        return bool(is_alike and is_alike(page_id) and not (source and is_side and is_alike(source.id)))

    def _open_the_way_to(self, page_id: int) -> list[int]:
        """The group of a page like the example, and those of the pages that led to it."""
        released = []
        while page_id not in self._on_the_way:
            self._on_the_way.add(page_id)
            released += self.samples.open(self.group_of(self._trail.addresses.get(page_id)))
            if self._trail.is_paged(page_id):
                released += self.lists.go_on(self._trail.heads.get(page_id, page_id))
            page_id = self._trail.sources.get(page_id, page_id)
        return released

    def _open_likely_items(self, start: PageFacts) -> None:
        """Most of a list's words in links are its items' titles. Those need no trial."""
        host, path = host_of(start.page.url), plain_path(start.page.url)
        anchors: dict[Group, list[str]] = defaultdict(list)
        for anchor, url in {anchor: url for url, anchor in start.links.items()}.items():
            if url not in start.pagers and host_of(url) == host:
                group = self._grouping.group_of(url)
                if not (group.filters and plain_path(url) == path):
                    anchors[group].append(anchor)
        lengths = Counter({group: len("".join(its)) for group, its in anchors.items() if len(its) >= SAMPLES})
        likely = [group for group, _ in lengths.most_common(1)]
        if self._manner.is_eager:  # the start's own folder must not lose its turn to a trial
            likely += [
                group for group in anchors if not group.names and group.route == route_of(start.page.url)
            ]
        for group in likely:
            if not (trial := self.samples.trial(group)).tried:
                trial.state = "open"

    def _look_elsewhere(self) -> list[int]:
        focus, trials = (
            self._focus,
            [trial for trial in self.samples.trials.values() if trial.state == "elsewhere"],
        )
        if not (focus.held or any(trial.held for trial in trials)):
            return []
        spare = sys.maxsize
        if focus.is_on:
            spare = max(self._spare(), 0) if self.looks_elsewhere else 0
        released: list[int] = []
        waiting, focus.held = focus.held, []
        for address in waiting:
            if len(released) >= spare:
                focus.held.append(address)
            elif not self._waits(address):
                released.append(address.id)
        if not released and len(focus.held) < len(waiting):  # they now wait for the usual judgement
            return self.wake()
        for trial in trials if not released else ():
            count = spare - len(released)
            released, trial.held = released + trial.held[:count], trial.held[count:]
        return released

    def _sort_queries(self) -> list[int]:
        """A query on a list is a filter. One on any other page is sampled like a route."""
        released = []
        waiting, self._unsorted = self._unsorted, []
        is_list = {base: self._is_list(base) for base in {base for _, _, base in waiting}}
        for address, group, base in waiting:
            if address.id in self._trail.heads or (is_list[base] and self.lists.is_wanted(address.id)):
                released.append(address.id)
            elif is_list[base] and not self._comes_with_an_item(address):
                self.lists.note_list(base)
                self.filters.held[base].append(address)
            elif not self.samples.holds(address.id, group):
                released.append(address.id)
        return released

    def _has_bare_twin(self, address: Address) -> bool:
        """`/topic/lamps?post=7`, beside `/topic/lamps`."""
        return self._trail.addresses.find(address.key.partition("?")[0]) is not None

    def _is_list(self, page_id: int) -> bool:
        trail = self._trail
        if page_id in trail.starts or trail.is_paged(page_id):
            return True
        return not self.lists.is_item(trail.addresses.get(page_id)) and self.lists.lists_items(page_id)

    def _comes_with_an_item(self, view: Address) -> bool:
        """As `/log?from=7` does on `/commit/7`."""
        source = self._trail.source_of(view.id)
        if source and plain_path(source.url) == plain_path(view.url) and not self._sides.depth(source.id):
            return False
        return bool(self._sides.depth(view.id))

    def _spare(self) -> int:
        needed = len(self.lists.items) + sum(len(self.lists.pages_of(head)) for head in self.lists.going_on)
        return max(_LEAST_SPARE, int(_SPARE_SHARE * needed)) - max(self._requests - needed, 0)
