"""Write down how each URL ended: as a page, a repeat, a listing or a failure."""

from dataclasses import dataclass

from sitesift.crawler.copies import Copies
from sitesift.crawler.frontier import Frontier
from sitesift.crawler.intake import Intake
from sitesift.crawler.notices import Notices
from sitesift.crawler.page_facts import PageFacts, read_page
from sitesift.crawler.plan.plan import Plan
from sitesift.crawler.removals import PERMANENT_REDIRECTS, is_above
from sitesift.crawler.result import RunCounts
from sitesift.crawler.run_setup import RunSetup
from sitesift.crawler.stand_ins import asks_for_password, is_login_url, is_notice, leads_back
from sitesift.crawler.traps import Traps
from sitesift.models import FoundBy
from sitesift.page.links import MOST_LINKS
from sitesift.sources.listing import Listing
from sitesift.store import Store, StoredPage
from sitesift.store.addresses import GONE_STATUSES, Address, Addresses, State
from sitesift.store.writer import Fetch, RunWriter

# A next page that ends so leaves the rest of its list out of reach.
_DEAD_ENDS = ("HTTP 400", "HTTP 405", "HTTP 422")


@dataclass(frozen=True, slots=True)
class Recorder:
    store: Store
    run: RunWriter
    addresses: Addresses
    frontier: Frontier
    intake: Intake
    traps: Traps
    plan: Plan
    copies: Copies
    setup: RunSetup
    counts: RunCounts
    notices: Notices

    def previous(self, address: Address) -> StoredPage | None:
        """The live page that an earlier run stored for this URL."""
        page = self.store.page(address.id) if self.setup.has_history else None
        return page if page and not page.gone else None

    def read_stored(self, page: StoredPage) -> PageFacts:
        return read_stored(self.store, page, logged_in=self.intake.scope.logged_in)

    def fail(
        self,
        address: Address,
        state: State,
        kind: str,
        reason: str,
        fetch: Fetch | None = None,
        same_as: int | None = None,
        status: int | None = None,
    ) -> None:
        if fetch:
            status = fetch.status
            self.run.add_fetch(Fetch(fetch.url, fetch.fetched_at, fetch.status))
        if state in ("missing", "doubtful"):
            self.counts.stored -= 1
        elif state == "skipped" and self.previous(address):
            state = "deferred"
        elif _is_guess(address, state) and not self.previous(address):
            self.addresses.settle(address.id, "skipped", same_as=same_as)  # nothing promised that it exists
            return
        if address.role in ("pager", "post") and state == "skipped" and kind in _DEAD_ENDS:
            self.counts.more[address.url] = f"was named as the next page, but {reason}"
        self.addresses.settle(address.id, state, kind, reason, status=status, same_as=same_as)
        self.counts.failures[kind] += 1
        self.counts.first_failure = self.counts.first_failure or (kind, f"{address.url}: {reason}")

    def vanished(self, address: Address, fetch: Fetch, *, says_so: bool) -> None:
        """A start page is never removed for this: it is how a whole site looks during maintenance."""
        state: State = "skipped"
        if self.previous(address) and address.found_by != "start":
            state = "missing" if says_so else "doubtful"
        self.fail(address, state, "soft 404", "answers as a missing page does, with status 200", fetch)

    def notice(self, address: Address, fetch: Fetch | None) -> None:
        state: State = "doubtful" if self.previous(address) and address.found_by != "start" else "deferred"
        self.fail(address, state, "notice", "a short notice stands in place of the page", fetch)
        self.notices.note_failed(address)

    def try_again(self, address: Address) -> None:
        self.counts.stored += address.state == "doubtful"
        self.counts.failures[address.kind or ""] -= 1
        self.plan.release(address)

    def withdraw(self, address: Address) -> None:
        """Take back a page that this run stored."""
        self.run.mark_gone(address.id)
        self.counts.new_ids.discard(address.id)
        self.counts.stored -= 1
        self.counts.new -= 1

    def locked_out(self, address: Address, login_url: str, fetch: Fetch | None = None) -> None:
        """Without a login of our own, a page that was never open is no failure that may pass."""
        was_open = bool(self.previous(address))
        self.counts.locked_out += was_open
        state: State = "deferred" if was_open or self.intake.scope.logged_in else "skipped"
        self.fail(address, state, "login", f"asks for a login at {login_url.partition('?')[0]}", fetch)

    def moved(self, address: Address, status: int | None, target: Address) -> None:
        """A redirect that ended at `target`, which is settled by now."""
        same_as = target.same_as or target.id
        previous = self.previous(address)
        landed = self.store.page(target.id) if previous or leads_back(target.url, address.url) else None
        new = self.read_stored(landed) if landed else None
        stands_in = bool(previous and new and is_notice(self.read_stored(previous), new))
        if (
            target.kind == "login"
            or is_login_url(target.url) > is_login_url(address.url)
            or (new and (stands_in or not previous) and asks_for_password(new))
        ):
            self.locked_out(address, target.url)
            return
        if not previous:
            self.addresses.settle(address.id, "moved", status=status, same_as=same_as)
            return
        lost = target.status in GONE_STATUSES or target.kind == "soft 404"
        arrived = target.state == "stored" or target.kind == "repeat"
        if target.kind == "notice":
            self.notice(address, None)
        elif lost or (arrived and (status in PERMANENT_REDIRECTS or is_above(address.url, target.url))):
            self.counts.stored -= 1
            state: State = "missing" if target.status in GONE_STATUSES else "doubtful"
            self.addresses.settle(address.id, state, status=status, same_as=same_as)
        else:  # to an apology for an outage, perhaps
            self.fail(address, "deferred", "redirect", f"redirects to {target.url} for now")

    def put_page(self, address: Address, fetch: Fetch, facts: PageFacts, found_by: FoundBy) -> None:
        self.run.put_page(
            *(address.id, fetch, found_by),
            noindex=facts.noindex,
            wall=facts.wall,
            text_hash=facts.fingerprint.text,
            echo_hash=facts.fingerprint.echo,
        )

    def follow(self, address: Address, lead: Address, facts: PageFacts) -> None:
        self.addresses.settle(address.id, "stored")
        self.copies.note_stored(address, facts, is_start=lead.found_by == "start")
        self.counts.more.pop(address.url, None)
        if facts.more and not (
            self.intake.form and (address.role in ("page", "item") or self.intake.form.next_page(facts.page))
        ):
            self.counts.more[address.url] = facts.more
        if facts.nofollow and lead.found_by == "start":
            self.counts.closed_starts.append(address.url)
        elif facts.nofollow and address.is_pager and self.plan.trail.is_in_start_list(address.id):
            self.counts.more[address.url] = "asks that its links not be followed"
        self.counts.nofollow += facts.nofollow
        self.counts.overfull += len(facts.links) >= MOST_LINKS
        self._release(self.traps.note_distinct(address, self.intake.take_page(address, lead, facts)))
        if lead.found_by == "start":
            self.plan.site(address.url).note_start(address, facts)

    def put_listing(self, address: Address, fetch: Fetch, listing: Listing) -> None:
        if address.role != "robots":
            self.run.add_fetch(fetch)
            self.counts.listings += 1
        if address.role in ("page", "guest"):
            self.addresses.rewrite(address._replace(role="listing"))
            self._release(self.traps.note_distinct(address))
        self.intake.take_listing(address, fetch.url, listing)
        if listing.problem:
            self.fail(address._replace(role="listing"), "read", f"incomplete {listing.kind}", listing.problem)
        else:
            self.addresses.settle(address.id, "read")

    def _release(self, url_ids: list[int]) -> None:
        for address in map(self.addresses.get, url_ids):
            if address.state == "skipped":
                self.frontier.put_back(address)


def read_stored(store: Store, page: StoredPage, *, logged_in: bool) -> PageFacts:
    headers = {name.lower(): value for name, value in store.response(page)[1]}
    return read_page(store.load(page), headers, logged_in=logged_in)


def _is_guess(address: Address, state: State) -> bool:
    """A list's next part that times out may exist, and is asked for again."""
    return (
        address.role == "guess"
        or address.found_by == "ascent"
        or (address.role == "probe" and state == "skipped")
    )
