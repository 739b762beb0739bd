"""Give each URL in scope an id, and a place in the frontier, once."""

from collections import Counter
from collections.abc import Iterable

from sitesift.actions import url_acts
from sitesift.crawler.frontier import LAST, LISTING, PAGER, Frontier, lead_of
from sitesift.crawler.order.base import Order
from sitesift.crawler.scope import Scope
from sitesift.models import FoundBy
from sitesift.store.addresses import Address, Addresses, Role
from sitesift.urls import host_of, origin_of, url_key

# Links mostly repeat those of recent pages, so this many remembered spare nearly every look-up.
_REMEMBERED_URLS = 100_000
# This many sitemaps are read before any page. A site may have thousands, which wait until links run out.
_EAGER_SITEMAPS = 20
# Blogs have a feed for every post and tag, and those after the first few list nothing new.
_FEEDS_PER_HOST = 4
# The first parts of lists go ahead of other pages, since they show where a site keeps its items.
_EAGER_PAGERS = 8
OUTSIDE = 0  # in place of the id of a URL that is out of scope


class Queueing:
    def __init__(
        self, addresses: Addresses, frontier: Frontier, scope: Scope, order: Order, *, lists_first: bool
    ) -> None:
        self._addresses, self._frontier, self._scope, self._order = addresses, frontier, scope, order
        self._lists_first = lists_first
        self.ids: dict[str, int] = {}  # by URL as linked
        self._sitemaps = 0
        self._pagers: Counter[str] = Counter()  # by origin
        self._feeds: Counter[str] = Counter()

    def id_of(
        self, url: str, found_by: FoundBy, role: Role, depth: int, text: str, fresh: dict[str, Address]
    ) -> int:
        """A URL that is new is added to `fresh`, and one that was set aside is queued again."""
        address = fresh.get(key := url_key(url)) or self._addresses.find(key)
        if address is None:
            place = (self._addresses.new_id(), key, url, origin_of(url))
            address = fresh[key] = Address(*place, found_by, role, depth, 0, text, "queued")
        elif address.state == "parked" and (address.role != "post" or role == "post"):
            role = address.role if role == "page" and address.role != "menu" else role
            self._frontier.put_back(address._replace(url=url, origin=origin_of(url), role=role))
        return address.id

    def sort(
        self,
        named: Iterable[tuple[str, str]],
        found_by: FoundBy,
        depth: int,
        *,
        guests: bool = False,
        fresh: dict[str, Address] | None = None,
    ) -> tuple[dict[str, tuple[int, str]], dict[str, Address]]:
        """The id and text of each URL in scope, and by key those that are new to the frontier."""
        if len(self.ids) > _REMEMBERED_URLS:
            self.ids.clear()
        links: dict[str, tuple[int, str]] = {}
        fresh = {} if fresh is None else fresh
        for url, text in named:
            url_id = self.ids.get(url)
            if url_id is None or (guests and url_id == OUTSIDE):
                is_guest = guests and not (self._scope.excludes(url) or url_acts(url))
                if is_guest or (not guests and self._scope.allows(url, url_key(url))):
                    url_id = self.id_of(url, found_by, "guest" if guests else "page", depth, text, fresh)
                self.ids[url] = url_id = url_id or OUTSIDE
            if url_id != OUTSIDE:
                links[url] = url_id, text
        return links, fresh

    def admit(self, fresh: dict[str, Address]) -> None:
        if fresh:
            priorities = self._order.admit([lead_of(address) for address in fresh.values()])
            for_now = zip(fresh.values(), priorities, strict=True)
            self._frontier.add(
                [
                    Address(
                        *address[:7],
                        PAGER if address.is_pager and self._goes_first(address) else priority,
                        "" if address.found_by == "link" else address.text,
                        "queued",
                    )
                    for address, priority in for_now
                ]
            )

    def _goes_first(self, pager: Address) -> bool:
        self._pagers[pager.origin] += 1
        return self._lists_first and self._pagers[pager.origin] <= _EAGER_PAGERS

    def add_feed(self, url: str) -> None:
        host = host_of(url)
        if self._feeds[host] < _FEEDS_PER_HOST and self._scope.holds(url, url_key(url)):
            self._feeds[host] += self.add_listing(url, "feed")

    def add_listing(self, url: str, found_by: FoundBy, role: Role = "listing", depth: int = 1) -> bool:
        """A listing's depth is 0 where the user named it, or the listing that it continues."""
        known = self._addresses.find(key := url_key(url))
        if (known and known.state != "parked") or (role == "listing" and self._scope.excludes(url)):
            return False
        self._sitemaps += found_by == "sitemap" and role == "listing"
        priority = LAST if found_by == "sitemap" and self._sitemaps > _EAGER_SITEMAPS else LISTING
        place = (known.id if known else self._addresses.new_id(), key, url, origin_of(url))
        address = Address(*place, found_by, role, depth, priority, "", "queued")
        if known:
            self._frontier.put_back(address)
        else:
            self._frontier.add([address])
        return True

    def guess(self, url: str) -> None:
        if known := self._addresses.find(key := url_key(url)):
            if known.state == "parked":
                self._frontier.put_back(known)
        else:
            place = (self._addresses.new_id(), key, url, origin_of(url))
            self.admit({key: Address(*place, "sitemap", "guess", 1, 0, "", "queued")})
