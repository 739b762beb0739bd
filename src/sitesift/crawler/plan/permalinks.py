"""URLs that only show a known page again, as a link to one post of a topic does."""

from collections import Counter
from collections.abc import Sequence

from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.url_groups import Group, settings_of
from sitesift.urls import plain_path

ON_A_KNOWN_PAGE = "on a known page"  # the label of a group whose URLs only add a query to a known address
# A group that seemed to hold data is of permalinks after all, once so many in a row have led to known pages.
_IN_A_ROW = 12


class Permalinks:
    def __init__(self, trail: Trail) -> None:
        self._trail = trail
        self._under_way: dict[int, Group] = {}  # by URL id
        self._landings: set[int] = set()  # the pages that those redirected to or repeated
        self._known_in_a_row: Counter[Group] = Counter()
        self.groups: set[Group] = set()

    def watch(self, url_id: int, group: Group) -> None:
        self._under_way[url_id] = group

    def finished(self, url_id: int) -> None:
        if (group := self._under_way.pop(url_id, None)) is None:
            return
        landing = self._trail.addresses.get(url_id).same_as
        is_known = landing is not None and (landing < url_id or landing in self._landings)
        self._known_in_a_row[group] = self._known_in_a_row[group] + 1 if is_known else 0
        if landing:
            self._landings.add(landing)
        if self._known_in_a_row[group] == _IN_A_ROW:
            self.groups.add(group)

    def are_shown_by(self, samples: Sequence[int]) -> bool:
        """All of a group's samples redirected, and one led back to the page that links to it."""
        trail = self._trail
        return all(trail.addresses.get(each).state == "moved" for each in samples) and any(
            trail.landing(each) == trail.sources.get(each) for each in samples
        )

    def came_before_its_original(self, page_id: int) -> bool:
        """`/topic/lamps?post=7` is stored, and `/topic/lamps` or its `?page=2` then said the same."""
        url = self._trail.addresses.get(page_id).url
        return bool(settings_of(url)) and any(
            plain_path(repeat.url) == plain_path(url) and not settings_of(repeat.url)
            for repeat in self._trail.addresses.repeats_of(page_id)
        )
