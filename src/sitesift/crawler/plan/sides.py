"""Pages that come with an item and carry its id: its reviews, its print view, a login for it."""

from sitesift.crawler.plan.lists import Lists
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.url_groups import is_side_of, route_of
from sitesift.media.kinds import declared_kind
from sitesift.page.parse import parse
from sitesift.store.addresses import Address
from sitesift.urls import path_of


class Sides:
    def __init__(self, trail: Trail, lists: Lists) -> None:
        self._trail, self._lists = trail, lists
        self._kinds: dict[str, str] = {}  # of each route's first page

    def depth(self, url_id: int) -> int:
        """1 for a side of an item, such as its reviews, and 2 for a side of that, such as one review's page.

        `/shop/lamps/7` is no side of `/shop/lamps`, since that is a list.
        """
        depth, source = 0, None
        for address in reversed(self._chain_from(url_id)):
            if depth:
                return 2
            if source and self.is_item_page(source):
                depth = 1
            elif self._lists.carries_an_items_id(address):
                depth = 2
            source = address
        return depth

    def _chain_from(self, url_id: int) -> list[Address]:
        """It and the pages that led to it, while each carries the id of the next. That may be a ring."""
        trail, address = self._trail, self._trail.addresses.get(url_id)
        chain = {url_id: address}
        while (source := trail.source_of(address.id)) and source.id not in chain:
            if source.id in trail.starts or not is_side_of(address.url, source.url):
                break
            chain[source.id] = address = source
        return list(chain.values())

    def is_side(self, url_id: int) -> bool:
        """Of any page. `/login?next=/shop` is one of `/shop`."""
        source, url = self._trail.source_of(url_id), self._trail.addresses.get(url_id).url
        is_echo = source and is_side_of(url, source.url) and not path_of(url).startswith(path_of(source.url))
        return bool(is_echo or self.depth(url_id))

    def is_item_page(self, address: Address) -> bool:
        """As against a list, which may be a record of a list of lists."""
        if (route := route_of(address.url)) not in self._kinds:
            from sitesift.page.subject import subject_of

            page = self._trail.page(address.id)
            if not page or declared_kind(page.content_type) != "html":
                return False
            self._kinds[route] = subject_of(parse(page)).kind
        if self._kinds[route] in ("item", "thread"):
            return True
        is_record = self._lists.is_item(address)
        return is_record and not any(each.layout.is_index for each in self._lists.on_route_of(address))
