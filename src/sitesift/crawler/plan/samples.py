"""Any other group of URLs gets a few requests, and all that it needs if those hold data."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from sitesift.actions import is_private
from sitesift.crawler.plan.focus import SECOND_HAND, Focus
from sitesift.crawler.plan.lists import Lists
from sitesift.crawler.plan.own_text import OwnText
from sitesift.crawler.plan.permalinks import ON_A_KNOWN_PAGE, Permalinks
from sitesift.crawler.plan.sample_evidence import MOST_ERRORS, SAMPLES, SampleEvidence, is_error
from sitesift.crawler.plan.sides import Sides
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.url_groups import Group
from sitesift.pager_labels import is_onward
from sitesift.urls import url_key

_GROUPS_A_ROUTE = 3


@dataclass(slots=True, eq=False)
class Trial:
    group: Group
    # An "open" group is fetched in full. So are "lists", but each is then judged by what it lists.
    # One that is "elsewhere" holds data, but not of the items that a harvest is for.
    state: Literal["trying", "open", "lists", "elsewhere", "left"] = "trying"
    tried: list[int] = field(default_factory=list)  # URL ids
    running: set[int] = field(default_factory=set)
    held: list[int] = field(default_factory=list)
    was_judged_early: bool = False
    checked: tuple[int, int] = (0, 0)  # how many URLs it held, and items were known, when none was wanted


class Samples:
    def __init__(
        self,
        trail: Trail,
        lists: Lists,
        own_text: OwnText,
        sides: Sides,
        focus: Focus,
        is_alike: Callable[[int], bool] | None,
    ) -> None:
        """With `is_alike`, only such pages are data, and those that lead to them."""
        self._trail, self._lists, self._own_text, self._is_alike = trail, lists, own_text, is_alike
        self._sides, self._focus = sides, focus
        self.trials: dict[Group, Trial] = {}
        self._by_route: dict[str, list[Trial]] = defaultdict(list)
        self._running: dict[int, Trial] = {}
        self._permalinks = Permalinks(trail)
        self._evidence = SampleEvidence(trail, lists, own_text, sides, self._permalinks, is_alike)

    def trial(self, group: Group) -> Trial:
        return self.trials.get(group) or self.trials.setdefault(group, Trial(group))

    def holds(self, url_id: int, group: Group) -> bool:
        trial = self.trial(group)
        if group in self._permalinks.groups:
            trial.state = "left"
        if trial.state == "open":
            self._permalinks.watch(url_id, group)
            return False
        if trial.state == "trying" and not trial.tried and group.filters and not self._has_tries_left(group):
            trial.state = "left"
        if trial.state == "lists" or (trial.state == "trying" and len(trial.tried) < SAMPLES):
            self._start(trial, url_id)
            return False
        trial.held.append(url_id)
        return True

    def finished(self, url_id: int) -> Trial | None:
        """Returns the trial that it was the last running sample of."""
        self._permalinks.finished(url_id)
        if not (trial := self._running.pop(url_id, None)):
            return None
        trial.running.discard(url_id)
        if trial.state == "lists":
            self._lists.note_list(self._trail.landing(url_id))
        return None if trial.running else trial

    def finish_all(self) -> None:
        """Nothing is under way. A sample that a redirect reached first had no visit of its own to end it."""
        for url_id in list(self._running):
            self.finished(url_id)

    def judge_early(self, trial: Trial) -> list[int]:
        """Under a page limit, every kind of page gets its turn before the crawl is idle."""
        if trial.state != "trying" or trial.running or trial.was_judged_early or len(trial.tried) < SAMPLES:
            return []
        trial.was_judged_early = True
        return self._open(trial, "open") if self._evidence.holds_data(trial.tried) else []

    def open(self, group: Group) -> list[int]:
        return self._open(trial, "open") if (trial := self.trial(group)).state != "lists" else []

    def settle(self) -> list[int]:
        """Nothing else waits. Returns the URLs to fetch, from the first group that has any."""
        if released := self._release_parts():
            return released
        # `/topic/lamps?post=7` or `/post/7` can be compared with `/topic/lamps` only once that is fetched.
        waiting, permalinks = self._waiting(), self._permalinks.groups
        later = [each for each in waiting if each.group.label == ON_A_KNOWN_PAGE or each.group in permalinks]
        return self._settle([each for each in waiting if each not in later]) or self._settle(later)

    def _settle(self, trials: list[Trial]) -> list[int]:
        released: list[int] = []
        for trial in sorted(trials, key=lambda each: -len(each.held)):
            if trial.state == "trying" and (opened := self._judge(trial)):
                released += opened
                if len(released) > len(trial.tried) * 2:  # those may be what the other groups repeat
                    return released
        for trial in () if released else [each for each in trials if each.held and not each.running]:
            self._lists.catch_up()
            if trial.checked == (state := (len(trial.held), len(self._lists.items))):
                continue
            wanted = self._wanted_of(trial)
            trial.checked = state[0] - len(wanted), state[1]
            trial.held = [each for each in trial.held if each not in wanted]
            released += sorted(wanted)
        return released

    def _wanted_of(self, trial: Trial) -> set[int]:
        if trial.group not in self._permalinks.groups:
            return set(filter(self._is_wanted_anyway, trial.held))
        listed = set(filter(self._lists.is_wanted, trial.held))
        return listed and listed - self._permalinks.on_stored_pages(trial.group)

    def _release_parts(self) -> list[int]:
        """Those that a pager has named since. They go first, as a post's permalink may repeat one."""
        heads, released = self._trail.heads, []
        for trial in self._waiting():
            released += [each for each in trial.held if each in heads]
            trial.held = [each for each in trial.held if each not in heads]
        return released

    def release_start_menus(self) -> list[int]:
        """The start pages' menus hold a site's main lists, so they go before any list is judged."""
        trail, released = self._trail, []
        for trial in self._waiting():
            own = (each for each in trial.held if trail.sources.get(each) in trail.starts)
            wanted = set(filter(self._is_wanted_anyway, own))
            trial.held = [each for each in trial.held if each not in wanted]
            released += sorted(wanted)
        return released

    def empty_samples(self, trial: Trial) -> list[int]:
        """The stored samples of a group that is left, apart from any with something of its own."""
        pages = [each for each in self._evidence.pages(trial.tried) if each in trial.tried]
        if self._is_alike and not self._evidence.are_sides(pages):
            return []
        return [
            page
            for page in pages
            if not (
                self._own_text.of(page, pages) or self._is_wanted_anyway(page) or self._trail.is_paged(page)
            )
        ]

    def idle_failures(self) -> list[int]:
        """Samples that failed, but that no list, menu or item needs. Their errors cost no row."""
        unproven = (
            each
            for trial in self.trials.values()
            if trial.state in ("trying", "left")
            for each in trial.tried
        )
        failed = (each.id for each in map(self._trail.addresses.get, unproven) if each.state == "deferred")
        return [each for each in failed if self._is_idle(each) and not self._trail.store.page(each)]

    def _is_idle(self, url_id: int) -> bool:
        source = self._trail.source_of(url_id)
        if is_private(self._trail.addresses.get(url_id).url, "") and not self._lists.is_wanted(url_id):
            return True
        if not source or self._is_wanted_anyway(url_id):
            return False
        left = (
            trial
            for trial in self.trials.values()
            if trial.state == "left" and self._evidence.pages(trial.tried)
        )
        return not self._sides.is_item_page(source) or any(url_id in trial.tried for trial in left)

    def _has_tries_left(self, group: Group) -> bool:
        """Parameters combine without end, so only the first few sets of them are tried on a route."""
        kin = self._by_route[group.route]
        if has_tries := sum(each.state != "open" for each in kin) < _GROUPS_A_ROUTE or len(group.names) == 1:
            kin.append(self.trials[group])
        return has_tries

    def _waiting(self) -> list[Trial]:
        return [trial for trial in self.trials.values() if trial.held and not trial.running]

    def _start(self, trial: Trial, url_id: int) -> None:
        trial.tried.append(url_id)
        trial.running.add(url_id)
        self._running[url_id] = trial

    def _judge(self, trial: Trial) -> list[int]:
        if self._evidence.holds_data(trial.tried):
            return self._open(trial, "lists" if self._evidence.are_tags(trial.tried) else "open")
        is_named = any(each in self._trail.sources for each in trial.tried)  # a folder may be only our guess
        if is_named and self._evidence.are_lists(trial.tried):
            return self._open(trial, "lists")
        if self._evidence.are_hubs(trial.tried):
            return self._open(trial, "open")
        answers = [each for each in map(self._trail.addresses.get, trial.tried) if not is_error(each)]
        if len(answers) < SAMPLES and len(trial.tried) < MOST_ERRORS:
            more = trial.held[:: len(trial.held) // SAMPLES + 1]
        elif len(trial.tried) == SAMPLES:  # the first links of a page are often unlike the rest
            more = trial.held[-1:]
        else:
            trial.state = "left"
            self._permalinks.judge_samples(trial.group, trial.tried)
            return []
        for url_id in more:
            trial.held.remove(url_id)
            self._start(trial, url_id)
        return more

    def _open(self, trial: Trial, state: Literal["open", "lists"]) -> list[int]:
        if trial.group.label == SECOND_HAND and not self._is_about_items(trial):
            trial.state = "elsewhere"
            return []
        if state == "open" and self._is_elsewhere(trial):
            trial.state = "lists" if self._evidence.are_lists(trial.tried) else "elsewhere"
            return self._open(trial, "lists") if trial.state == "lists" else []
        trial.state = state
        released, trial.held = trial.held, []
        if state == "lists":
            for page in self._evidence.pages(trial.tried):
                self._lists.note_list(page)
            for url_id in released:
                self._start(trial, url_id)
        return released

    def _is_elsewhere(self, trial: Trial) -> bool:
        return not (self._is_about_items(trial) or any(self._sides.depth(each) == 1 for each in trial.tried))

    def _is_about_items(self, trial: Trial) -> bool:
        samples = map(self._trail.addresses.get, trial.tried)
        return not self._focus.is_on or any(map(self._focus.is_about_items, samples))

    def _is_wanted_anyway(self, url_id: int) -> bool:
        """A record's own link is, and so is each entry of a menu. What comes with each item is not."""
        trail, lists = self._trail, self._lists
        if url_id in trail.heads:
            return True
        if not (source := trail.source_of(url_id)):
            return False
        if not self._is_alike and lists.is_wanted(url_id):
            return True
        if lists.points_at_item(trail.addresses.get(url_id)):
            return False
        if self._sides.is_side(url_id) or (self._is_alike and source.id not in trail.starts):
            return False
        if is_onward(trail.anchor_of(url_id)):  # a few empty days do not end a calendar
            return True
        if source.id not in trail.starts and (
            self._sides.is_item_page(source) or self._sides.is_side(source.id)
        ):
            return False
        key = trail.addresses.get(url_id).key
        for record in lists.records(source.id):
            if any(url_key(url) == key for url in record.links):
                return record.own is not None and url_key(record.own.url) == key and not self._is_alike
        return True
