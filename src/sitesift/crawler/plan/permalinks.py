"""URLs that only show a known page again, as a link to one post of a topic does."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.url_groups import Group, route_of, settings_of
from sitesift.urls import plain_path, whole_list

ON_A_KNOWN_PAGE = "on a known page"  # the label of a group whose URLs only add a query to a known address
# A group that seemed to hold data is of permalinks after all, once so many in a row have led to known pages.
_IN_A_ROW = 12


class Permalinks:
    def __init__(self, trail: Trail) -> None:
        self._trail = trail
        self._under_way: dict[int, Group] = {}  # by URL id
        self._landings: dict[Group, set[int]] = defaultdict(set)  # what those redirected to or repeated
        self._known_in_a_row: Counter[Group] = Counter()
        self.groups: set[Group] = set()

    def watch(self, url_id: int, group: Group) -> None:
        self._under_way[url_id] = group

    def finished(self, url_id: int) -> None:
        if (group := self._under_way.pop(url_id, None)) is None:
            return
        landing = self._trail.addresses.get(url_id).same_as
        is_known = landing and (landing in self._landings[group] or self._first_part(landing) < url_id)
        self._known_in_a_row[group] = self._known_in_a_row[group] + 1 if is_known else 0
        if landing:
            self._landings[group].add(landing)
        if self._known_in_a_row[group] == _IN_A_ROW:
            self.groups.add(group)

    def judge_samples(self, group: Group, samples: Sequence[int]) -> None:
        """They are permalinks if all of them redirected, and one to a page that links to it."""
        trail = self._trail
        are_moved = all(trail.addresses.get(each).state == "moved" for each in samples)
        if are_moved and any(each in trail.store.link_targets(trail.landing(each)) for each in samples):
            self._landings[group].update(map(trail.landing, samples))
            self.groups.add(group)

    def on_stored_pages(self, group: Group) -> set[int]:
        """What is linked from pages like those that the group leads to, as each post is from its topic."""
        trail = self._trail
        routes = {route_of(trail.addresses.get(each).url) for each in self._landings[group]}
        pages = (page.id for page in trail.store.pages() if route_of(page.url) in routes)
        return {target for page in pages for target in trail.store.link_targets(page)}

    def came_before_its_original(self, page_id: int) -> bool:
        """`/topic/lamps?post=7` is stored, and `/topic/lamps` or its `?page=2` then said the same."""
        url = self._trail.addresses.get(page_id).url
        return bool(settings_of(url)) and any(
            plain_path(repeat.url) == plain_path(url) and not settings_of(repeat.url)
            for repeat in self._trail.addresses.repeats_of(page_id)
        )

    def _first_part(self, url_id: int) -> int:
        """`/topic/lamps` for `/topic/lamps?page=2`, if that was met earlier."""
        addresses = self._trail.addresses
        first = addresses.find(whole_list(addresses.get(url_id).url).removesuffix("?"))
        return min(url_id, first.id) if first else url_id
