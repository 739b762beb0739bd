"""Before a run, queue or park each URL that earlier runs met, as the new command requires."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sitesift.crawler.frontier import REVISIT, START
from sitesift.crawler.plan.url_groups import route_of
from sitesift.crawler.scope import Scope
from sitesift.store import Store
from sitesift.store.addresses import GONE_STATUSES, Address, Addresses, Role
from sitesift.urls import host_of, origin_of


def idle_pages(store: Store) -> set[int]:
    """Those that gave the last harvest no row, and lead to no page with rows that other such pages do not.

    An empty category is none: others of its route have rows, and it may have some by now.
    """
    rowless = set(store.setting("rowless", []))
    pages = list(store.pages()) if rowless else []
    with_rows = {page.id for page in pages if page.url not in rowless}
    routes = {route_of(page.url) for page in pages if page.id in with_rows}
    idle = {page.id for page in pages if page.url in rowless and page.found_by != "start"}
    idle -= {page.id for page in pages if route_of(page.url) in routes}
    links = defaultdict(set)
    for link in store.links() if idle else ():
        links[link.source].add(link.target)
    starts = {page.id for page in pages if page.found_by == "start"}
    reached, waiting = set(starts), list(starts)
    while waiting:
        waiting += (fresh := links[waiting.pop()] - idle - reached)
        reached |= fresh
    needed = with_rows - reached
    while leading := {page for page in idle if not links[page].isdisjoint(needed)}:
        idle -= leading
        needed = leading - reached - {target for page in reached for target in links[page]}
    return idle


@dataclass(frozen=True, slots=True, kw_only=True)
class Requeue:
    addresses: Addresses
    scope: Scope
    starts: dict[str, str]  # URLs by key
    begins_refresh: bool
    rules_changed: bool
    resumes: bool  # the last run was cut short
    vets_links: bool  # links were let in under laxer rules, so they wait until a page names them again
    vets_pages: bool  # and so do stored pages
    idle_pages: set[int]  # stored pages that a refresh need not ask for
    submits_forms: bool

    def apply(self, live: set[int]) -> tuple[int, Counter[str]]:
        """`live` holds the ids of the live pages.

        Returns how many of those are in scope, and by host how many waiting URLs no longer are.
        """
        stored = 0
        set_aside: Counter[str] = Counter()
        for address in self.addresses:
            is_live = address.id in live
            if self._waits_for_a_link(address, is_live):
                priority = REVISIT if is_live else min(address.priority, 0)
                self.addresses.rewrite(address._replace(state="parked", priority=priority))
                stored += is_live
                continue
            if not self._is_inside(address):
                if address.state in ("queued", "taken"):
                    self.addresses.mark(address.id, "stored" if is_live else "parked")
                    set_aside[host_of(address.url)] += address.is_on_web and not address.is_listing
                continue
            stored += is_live
            is_found_listing = address.is_listing and address.found_by != "start"
            if (
                is_found_listing
                and address.key not in self.starts
                and (self.begins_refresh or self.rules_changed)
            ):
                # What named it will name it again, if it still holds: a resumption token will not.
                self.addresses.rewrite(address._replace(state="parked"))
            elif address.role == "post":  # only the page before it has what must be sent
                self.addresses.rewrite(address._replace(state="parked", priority=REVISIT if is_live else 0))
            elif self._is_due(address) and not (address.state == "stored" and address.id in self.idle_pages):
                self.addresses.rewrite(self._queued(address, is_live))
        return stored, set_aside

    def _waits_for_a_link(self, address: Address, is_live: bool) -> bool:
        """Such a URL is asked for again only if a page still names it, and today's rules allow that."""
        if (
            address.key in self.starts
            or address.found_by in ("start", "import")
            or address.role in ("form", "post")
        ):
            return False
        if self.vets_pages and self.scope.has_url(address.url):
            return True
        if address.found_by != "link" or is_live:
            return False
        gave_nothing = address.state in ("skipped", "deferred") and self.scope.has_url(address.url)
        return self.vets_links or (self.begins_refresh and gave_nothing)

    def _is_inside(self, address: Address) -> bool:
        if address.key in self.starts:
            return True
        if not address.is_on_web:
            return False
        if address.found_by == "start":  # where a start led, or an earlier command's start
            return self.scope.holds(address.url, address.key)
        if address.role in ("form", "post"):
            return self.submits_forms and self.scope.has_host(host_of(address.url))
        if address.is_pager:  # a "load more" button's may lie in any folder
            is_near = self.scope.has_host(host_of(address.url)) and not self.rules_changed
            return (is_near or self.scope.holds(address.url, address.key)) and self.scope.passes(address.url)
        if address.role == "item":
            return self.scope.holds(address.url, address.key) and self.scope.passes(address.url)
        if address.role not in ("page", "menu"):
            return not self.scope.excludes(address.url)
        is_wanted = self.scope.holds(address.url, address.key) and self.scope.passes(address.url)
        return is_wanted and self.scope.is_safe(address.url)

    def _is_due(self, address: Address) -> bool:
        if address.state == "parked" and address.found_by == "link" and address.key not in self.starts:
            return False  # until a link to it is read again
        if address.state == "skipped" and address.kind == "notice":
            return False  # only redirects led there
        if self.submits_forms and address.key in self.starts:
            return True
        if address.state == "parked" and self.scope.keeps_to_lists(address.url):
            return address.key in self.starts
        if self.begins_refresh or address.state in ("taken", "deferred"):
            return True
        if address.state == "read":
            return self.rules_changed
        if address.key in self.starts:  # asked again until it has given something
            return self.addresses.get(address.same_as or address.id).state not in ("stored", "read")
        if address.state == "parked":
            return address.role == "page"
        if address.kind == "trap" or (address.kind == "not a page" and address.status is None):
            return self.resumes or self.rules_changed  # held back on evidence that was not saved
        was_refused = address.kind not in (None, "repeat") and address.status not in GONE_STATUSES
        return self.rules_changed and was_refused

    def _queued(self, address: Address, is_live: bool) -> Address:
        if is_live:
            address = address._replace(priority=REVISIT)
        elif url := self.starts.get(address.key):  # as typed now, which may be with another scheme
            role: Role = "listing" if address.role == "listing" else "page"
            address = address._replace(
                url=url,
                found_by="start",
                role=role,
                depth=0,
                priority=REVISIT if self.submits_forms else START,
            )
        elif address.priority >= START:
            address = address._replace(priority=0)
        return address._replace(origin=origin_of(address.url), state="queued")
