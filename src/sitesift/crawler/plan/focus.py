"""A harvest that starts at one list is for that list's items. The rest of the site gets spare requests."""

from functools import cached_property

from sitesift.crawler.plan.lists import Lists
from sitesift.crawler.plan.sides import Sides
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.url_groups import route_of
from sitesift.store.addresses import Address

# Without a pager, a shorter list may be one of several things that a start page offers.
_LONG_LIST = 20
SECOND_HAND = "second-hand"  # the label of a group that is sampled apart from the rest of its route


class Focus:
    def __init__(self, trail: Trail, lists: Lists, sides: Sides, *, is_wanted: bool) -> None:
        self._trail, self._lists, self._sides = trail, lists, sides
        self._is_wanted = is_wanted
        self._near: dict[int, bool] = {}  # by the id of a page that links on
        self.held: list[Address] = []

    @property
    def is_on(self) -> bool:
        return self._is_wanted and self._item_routes is not None

    def holds(self, address: Address) -> bool:
        """Whether only pages that are neither the items nor lists of them lead to it."""
        if not self._is_wanted or not self._lists.starts or self.is_about_items(address):
            return False
        source = self._trail.source_of(address.id)
        if is_far := not (source and self._is_near(source)):
            self.held.append(address)
        return is_far

    def is_about_items(self, address: Address) -> bool:
        if not self.is_on or route_of(address.url) in (self._item_routes or ()):
            return True
        return address.id in self._trail.heads and self._trail.is_in_start_list(address.id)

    def is_second_hand(self, address: Address) -> bool:
        """An item's page may link to itself by other addresses, and its sides to the sides of those."""
        source = self._trail.source_of(address.id) if self.is_on else None
        if not source or self._trail.is_in_start_list(source.id):
            return False
        return route_of(address.url) in (self._item_routes or ()) or self._sides.depth(source.id) > 0

    def _is_near(self, page: Address) -> bool:
        if page.id not in self._near:
            self._near[page.id] = self._judge(page)
        return self._near[page.id]

    def _judge(self, page: Address) -> bool:
        if self._trail.is_in_start_list(page.id):
            return True
        if route_of(page.url) in (self._item_routes or ()):
            # The records are lists themselves, as a forum's boards are, so the items lie further on.
            self._is_wanted &= self._sides.is_item_page(page) or not self._lists.is_item(page)
            return True
        source = self._trail.source_of(self._trail.heads.get(page.id, page.id))
        if source and self._sides.depth(self._trail.heads.get(page.id, page.id)) == 1:
            return self._is_near(source)
        layouts = [each.layout for start in self._lists.starts for each in self._lists.on(start)[:1]]
        return any(
            layout in layouts
            or any(record.own and route_of(record.own.url) in (self._item_routes or ()) for record in records)
            for layout, records in self._lists.on(page.id)[:1]
        )

    @cached_property
    def _item_routes(self) -> set[str] | None:
        """None unless every start page is there for a long list."""
        routes = set()
        for start in self._lists.starts:
            if not (found := self._lists.on(start)):
                return None
            layout, records = found[0]
            is_long = start in self._trail.parts or (layout.is_list_page and len(records) >= _LONG_LIST)
            if layout.is_menu_like or not is_long:
                return None
            routes |= {route_of(record.own.url) for record in records if record.own}
        return routes
