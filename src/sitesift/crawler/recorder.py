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
from sitesift.crawler.worker import TaskResult
from sitesift.models import FoundBy, Page
from sitesift.page.links import MOST_LINKS
from sitesift.page.walls import WALL_NAMES
from sitesift.sources.listing import Listing
from sitesift.store import Store, StoredPage
from sitesift.store.addresses import GONE_STATUSES, Address, Addresses, State
from sitesift.store.bodies import read_body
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

    def record(self, address: Address, lead: Address, outcome: TaskResult) -> bool:
        """`lead` is the URL first asked for, and `address` where it led. Says whether that is now a page."""
        fetch, facts, previous = outcome.fetch, outcome.facts, self.previous(address)
        if facts and facts.wall and (facts.wall != "shell" or (previous and not previous.wall)):
            name = WALL_NAMES[facts.wall]
            self.fail(address, "deferred", name, f"a {name} stands in place of the page", fetch)
        elif facts and self.intake.form and lead.key in self.setup.starts:
            if self.intake.take_form(facts):
                return self._page(address._replace(role="form"), lead, fetch, facts, previous)
            self.run.add_fetch(Fetch(fetch.url, fetch.fetched_at, fetch.status))
            self.addresses.settle(address.id, "read")
        elif facts and facts.is_empty and address.is_pager and not facts.pagers:  # past the end
            self.counts.stored -= bool(previous)
            self.addresses.settle(address.id, "missing" if previous else "skipped")
        elif facts:
            return self._page(address, lead, fetch, facts, previous)
        elif outcome.listing:
            self._listing(address, fetch, outcome.listing)
        elif problem := outcome.problem:
            kind = f"HTTP {fetch.status}" if problem.kind == "http error" else problem.kind
            state: State = "deferred" if problem.may_pass or previous else "skipped"
            if previous and fetch.status in GONE_STATUSES:
                state = "missing"
            if problem.kind == "not a page":
                self.traps.note_not_a_page(address)
            self.fail(address, state, kind, problem.detail, fetch)
        elif previous:
            self.run.confirm_page(address.id, fetch)
            self.counts.unchanged += 1
            self._follow(address, lead, self.read_stored(previous))
            return True
        else:
            self.fail(address, "skipped", "HTTP 304", "HTTP 304 Not Modified, for a page never seen", fetch)
        return False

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

    def _page(
        self, address: Address, lead: Address, fetch: Fetch, facts: PageFacts, previous: StoredPage | None
    ) -> bool:
        assert fetch.body
        is_same = previous is not None and previous.body_hash == fetch.body.hash
        if not is_same and self._turn_away(address, lead, fetch, facts, previous):
            return False
        found_by = "start" if lead.found_by == "start" else address.found_by
        self._put(address, fetch, facts, found_by)
        if previous is None:
            self.counts.stored += 1
            self.counts.new += 1
            self.counts.new_ids.add(address.id)
            self.notices.note_new(address, facts)
        else:
            self.counts.unchanged += is_same
            self.counts.changed += not is_same
        self._follow(address, lead, facts)
        return True

    def _put(self, address: Address, fetch: Fetch, facts: PageFacts, found_by: FoundBy) -> None:
        self.run.put_page(
            *(address.id, fetch, found_by),
            noindex=facts.noindex,
            wall=facts.wall,
            text_hash=facts.fingerprint.text,
            echo_hash=facts.fingerprint.echo,
        )

    def _turn_away(
        self, address: Address, lead: Address, fetch: Fetch, facts: PageFacts, previous: StoredPage | None
    ) -> bool:
        if lead.found_by == "start" and not previous:
            return False  # the user asked for this very page
        marks = facts.fingerprint
        state: State = "doubtful" if previous else "skipped"
        original_id = self.addresses.page_saying(
            (marks.text, marks.echo), other_than=address.id, since_run=self.setup.revisit_since
        )
        if original_id and marks.echo and self._differs_as_an_item(lead, facts):
            original_id = None
        if facts.is_apology and lead.found_by != "start":
            state = "missing" if previous else state
            self.fail(address, state, "soft 404", "says that the page is missing, with status 200", fetch)
            self.traps.note_repeat(address, address, ())
        elif original_id and self._is_shared_notice(original_id, facts, previous):
            self.notice(address, fetch)
        elif original_id:
            original = self.addresses.get(original_id)
            if facts.is_json and address.role == "pager" and not previous:
                self.counts.more[original.url] = "has more, but the way to ask for it was not found"
            is_suspect = self.traps.suspects(address)
            self.traps.note_repeat(address, original, self.intake.take_repeat(address, facts))
            if not (previous or is_suspect) and self._displaces(address, original, facts):
                self._replace(original, address, lead, fetch, facts, "has the same text as")
            else:
                self.fail(
                    address, state, "repeat", f"has the same text as {original.url}", fetch, original_id
                )
        elif previous:
            return False
        elif original_id := self._original_of(address, lead, facts):
            self._copy(address, lead, fetch, facts, self.addresses.get(original_id))
        elif lead.role == "pager" and self.plan.site(lead.url).is_first_part_again(lead, facts):
            self.fail(address, "skipped", "view", "shows only items that other pages showed", fetch)
        else:
            return False
        return True

    def _original_of(self, address: Address, lead: Address, facts: PageFacts) -> int | None:
        """Two records of a start page's list are two items, whatever a canonical link says."""
        original_id = self.copies.original_of(address, facts, self.read_stored)
        both = {lead.id, original_id or 0}
        return (
            None if original_id and self.plan.site(lead.url).lists.are_listed_at_start(both) else original_id
        )

    def _differs_as_an_item(self, lead: Address, facts: PageFacts) -> bool:
        """On a record's own page, what echoes the URL is a value: a job's city, an event's date."""
        is_same_text = self.addresses.page_saying(
            (facts.fingerprint.text, None), other_than=lead.id, since_run=0
        )
        return not (is_same_text or lead.is_pager) and self.plan.site(lead.url).is_own_link(lead)

    def _copy(
        self, address: Address, lead: Address, fetch: Fetch, facts: PageFacts, original: Address
    ) -> None:
        """Its links are left too, since they lead to more such copies."""
        if self.copies.is_canonical(address) and original.found_by != "start":
            self._replace(original, address, lead, fetch, facts, "is a copy of")
        else:
            self.fail(address, "skipped", "repeat", f"is a copy of {original.url}", fetch, original.id)

    def _replace(
        self, old: Address, new: Address, lead: Address, fetch: Fetch, facts: PageFacts, why: str
    ) -> None:
        self._put(new, fetch, facts, new.found_by)
        self.addresses.settle(new.id, "stored")
        self.intake.take_page(new, lead, facts)
        self.run.mark_gone(old.id)
        self.addresses.repoint(old.id, new.id)
        self.fail(old, "skipped", "repeat", f"{why} {new.url}", None, new.id)

    def _is_shared_notice(self, original_id: int, facts: PageFacts, previous: StoredPage | None) -> bool:
        """Whether the page that it repeats has only now lost its content too. That one gets it back."""
        original = self.store.page(original_id)
        if not (original and self.setup.revisit_since and original.run == self.run.id):
            return False
        earlier = self.store.earlier_version(original, self.setup.revisit_since)
        if not earlier or not earlier.body:
            return bool(previous) and original.id > self.setup.last_url_id and self._loses(previous, facts)
        page = Page(earlier.url, read_body(self.store.db, earlier.body.hash), earlier.content_type)
        old = read_page(page, {}, logged_in=self.intake.scope.logged_in)
        if earlier.body.hash == original.body_hash or not is_notice(old, facts, is_shared=True):
            return False
        address = self.addresses.get(original_id)
        self._put(address, earlier, old, address.found_by)
        self.intake.take_page(address, address, old)
        self.counts.changed -= 1
        self.notices.texts.add(facts.fingerprint.text)
        self.notice(address, None)
        return True

    def _loses(self, previous: StoredPage | None, facts: PageFacts) -> bool:
        return previous is not None and is_notice(self.read_stored(previous), facts, is_shared=True)

    def _displaces(self, copy: Address, original: Address, facts: PageFacts) -> bool:
        """One URL stands for a text, whichever answered first. But a finished run's choice stays."""
        is_better = self.copies.is_canonical(copy) or (not facts.canonical and _rank(copy) < _rank(original))
        if not is_better or self.setup.revisit_since:
            return False
        page = self.store.page(original.id)
        return page is not None and page.found_by != "start" and page.run > self.setup.last_complete

    def _follow(self, address: Address, lead: Address, facts: PageFacts) -> None:
        self.addresses.settle(address.id, "stored")
        self.copies.note_stored(address, facts, is_start=lead.found_by == "start")
        self.counts.more.pop(address.url, None)
        if facts.more and not (
            self.intake.form and (address.role in ("page", "item") or self.intake.form.next_page(facts.page))
        ):
            self.counts.more[address.url] = facts.more
        if facts.nofollow and lead.found_by == "start":
            self.counts.closed_starts.append(address.url)
        self.counts.nofollow += facts.nofollow
        self.counts.overfull += len(facts.links) >= MOST_LINKS
        self._release(self.traps.note_distinct(address, self.intake.take_page(address, lead, facts)))
        if lead.found_by == "start":
            self.plan.site(address.url).note_start(address, facts)

    def _listing(self, address: Address, fetch: Fetch, listing: Listing) -> None:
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


def _rank(address: Address) -> tuple[bool, int, int, str]:
    """Lowest for the URL that the site itself names, nearest to the start, and then shortest."""
    return address.found_by == "ascent", address.depth, len(address.key), address.key
