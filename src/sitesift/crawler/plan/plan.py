"""The plans of all the sites in a crawl, as the loop and the recorder see them."""

from collections.abc import Iterator

from sitesift.crawler.frontier import LISTING, REVISIT, Frontier
from sitesift.crawler.plan.records import ListReader
from sitesift.crawler.plan.site_plan import KNOWN_ITEMS, NO_DATA, Left, Manner, SitePlan
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.url_groups import Group
from sitesift.crawler.scope import Scope
from sitesift.store.addresses import Address
from sitesift.urls import host_of, parameters_of


class Plan:
    def __init__(
        self,
        trail: Trail,
        reader: ListReader,
        frontier: Frontier,
        scope: Scope,
        manner: Manner,
        more: dict[str, str],
    ) -> None:
        self.trail, self.reader = trail, reader
        self._frontier, self._scope, self._manner, self._more = frontier, scope, manner, more
        self._sites: dict[str, SitePlan] = {}  # by host
        self._unplanned: set[str] = set()  # hosts
        self._released: set[int] = set()
        self._partly_fetched: set[str] = set(trail.store.setting("views_left", []))
        self._without_data: set[Group] = set()

    def site(self, url: str) -> SitePlan:
        if (host := host_of(url)) not in self._sites:
            self._sites[host] = SitePlan(
                self.trail, self.reader, self._manner, self._more, self._is_spelt_out
            )
        return self._sites[host]

    def recall(self, starts: list[Address], *, trusts_samples: bool) -> None:
        """With `trusts_samples`, as on a refresh, what held no data before is not tried again."""
        self.trail.recall(start.id for start in starts)
        for route, names, label in self.trail.store.setting("without_data", []) if trusts_samples else ():
            self._without_data.add(group := Group(route, frozenset(names), label))
            self.site(f"http://{route}/").samples.trial(group).state = "left"
        for start in starts if trusts_samples else ():
            site = self.site(start.url)
            site.filters.skips_orders, site.looks_elsewhere = True, False

    def holds(self, address: Address) -> bool:
        """Whether a URL that was just taken must wait. If so, it comes back through the frontier."""
        if address.id in self._released or address.priority >= REVISIT or address.found_by == "start":
            self._released.discard(address.id)
            return False
        if address.found_by == "ascent" and "?" in address.key:  # a topic crawl's own search, and no filter
            return False
        if host_of(address.url) in self._unplanned or (
            address.role == "page" and self._is_spelt_out(address)
        ):
            return False
        return not self._scope.keeps_to_lists(address.url) and self.site(address.url).holds(address)

    def finished(self, address: Address) -> None:
        self._release(self.site(address.url).finished(address.id))

    def release(self, address: Address) -> None:
        self._released.add(address.id)
        # The order of `--like` has forgotten it, and would get to it only after all else.
        is_urgent = self._manner.is_alike and address.priority < LISTING
        self._frontier.put_back(address._replace(priority=LISTING) if is_urgent else address)

    def wake(self, origin: str) -> bool:
        """Nothing of this site is under way or queued. Says whether any URL is now."""
        return self._release(self.site(f"{origin}/").wake())

    def give_up(self, origin: str) -> bool:
        """Hold nothing of this site from now on. Says whether any URL was queued."""
        self._unplanned.add(host := host_of(f"{origin}/"))
        return host in self._sites and self._release(self._sites.pop(host).waiting())

    def leave(self, origin: str) -> tuple[list[Left], list[Left]]:
        left, dropped = self.site(f"{origin}/").leave()
        for each in (*left, *dropped):
            if each.why == NO_DATA:
                self._without_data.add(each.group)
        self._partly_fetched.update(
            each.group.pattern for each in left if each.why == KNOWN_ITEMS and not each.group.names
        )
        return left, dropped

    def open_lists(self) -> Iterator[tuple[str, str]]:
        """The URL of each list that has no proven end, and why."""
        get = self.trail.addresses.get
        for head in (*self.trail.parts, *self.trail.addresses.stored_as("menu", "form", "post")):
            if get(head).state == "stored" and head not in self.trail.heads:
                self.site(get(head).url).lists.note_list(head)
        for host, site in list(self._sites.items()):
            try:
                found = (
                    site.open_lists() if self._scope.has_host(host) and host not in self._unplanned else []
                )
            except Exception as error:  # noqa: BLE001 (one page's fault must not end the run)
                found = [(host, f"could not be checked for the ends of its lists: {error!r:.200}")]
            yield from found

    def close(self) -> None:
        """What still waits is queued for the next run."""
        for site in self._sites.values():
            self._release(site.waiting())
        store = self.trail.store
        store.set_setting("views_left", sorted(self._partly_fetched))
        groups = ((route, sorted(names), label) for route, names, label in self._without_data)
        store.set_setting("without_data", sorted(groups))
        store.set_setting("lists", self.reader.saved())

    def _is_spelt_out(self, address: Address) -> bool:
        """Whether `--include` names its parameter or its folder."""
        if not self._scope.is_named(address.url):
            return False
        words = [name for name, _ in parameters_of(address.url)] or address.key.split("/")[1:2]
        return self._scope.include_mentions(address.url, words)

    def _release(self, url_ids: list[int]) -> bool:
        """Says whether there were any. A redirect may have taken one meanwhile."""
        for address in map(self.trail.addresses.get, url_ids):
            if address.state == "taken":
                self.release(address)
            else:
                self.site(address.url).finished(address.id)
        return bool(url_ids)
