"""Follow one URL from the frontier through its redirects, checking every hop, to where it ends."""

import asyncio
import itertools
import sqlite3
from typing import TypeAlias

from sitesift.actions import is_private
from sitesift.crawler.answers import Answers
from sitesift.crawler.endless_chains import SHALLOW, EndlessChains
from sitesift.crawler.frontier import is_ordered, lead_of
from sitesift.crawler.json_lists import JsonLists
from sitesift.crawler.order.base import Order
from sitesift.crawler.page_facts import PageFacts
from sitesift.crawler.recorder import Recorder
from sitesift.crawler.scope import Scope
from sitesift.crawler.soft_404 import Soft404s
from sitesift.crawler.stand_ins import asks_for_password, is_login_url, is_notice, leads_back
from sitesift.crawler.worker import Task, TaskResult, Worker
from sitesift.errors import SitesiftError
from sitesift.net.answer import DATA, DOCUMENTS, LISTINGS, MOST_HOPS, PAGES
from sitesift.net.retries import pause_after
from sitesift.store.addresses import Address
from sitesift.store.writer import Fetch
from sitesift.urls import origin_of, path_of, url_key

# By key, each URL that redirected, and its status.
Hops: TypeAlias = dict[str, tuple[Address, int | None]]


class Visitor:
    def __init__(
        self, worker: Worker, recorder: Recorder, scope: Scope, order: Order, documents: bool
    ) -> None:
        self.worker = worker
        self.recorder = recorder
        self.order = order
        self._answers = Answers(recorder)
        self._scope = scope
        self._wanted = PAGES | DOCUMENTS if documents else PAGES
        self._soft_404s = Soft404s(self._run)
        self._chains = EndlessChains(self._run)
        self._json_lists = JsonLists(self._run, scope)
        # A redirect waits for a request that is under way, so that its target is fetched once.
        self._under_way: dict[str, list[asyncio.Event]] = {}

    async def visit(self, lead: Address) -> None:
        if tries := self.recorder.notices.tries(lead.id):
            await asyncio.sleep(pause_after(tries))
        try:
            is_page = await (self._listing(lead) if lead.is_listing else self._page(lead))
        except (SitesiftError, sqlite3.Error, OSError, MemoryError):
            raise
        except Exception as error:  # noqa: BLE001 (one page's fault must not cost the others)
            self.recorder.fail(lead, "deferred", "unreadable", f"could not be read: {error!r:.200}")
            is_page = False
        if not is_page and is_ordered(lead):
            self.order.missed(lead_of(lead))
        self.recorder.intake.ascend()

    async def _listing(self, lead: Address) -> bool:
        """Its redirects stay out of the frontier: a missing sitemap may lead to a page that is wanted."""
        task = Task(lead.url, frozenset() if lead.role == "robots" else LISTINGS)
        was_named = lead.role == "listing" and (lead.depth == 0 or lead.found_by == "sitemap")
        for _ in range(MOST_HOPS + 1):
            outcome = await self._run(task)
            if not (url := outcome.location):
                return self._answers.record(lead, lead, outcome)
            if not (was_named or self._scope.serves(url)):
                self._leave(lead, outcome)
                return False
            task = Task(url, LISTINGS)
        self._give_up(lead)
        return False

    async def _page(self, lead: Address) -> bool:
        hops: Hops = {}
        address, is_settled, is_page = lead, False, False
        if lead.key in self._under_way:  # a redirect reached it in the instant since it was taken
            address, is_settled = await self._claim(lead.url, lead.key, lead, hops)
        for hop in itertools.count():
            if is_settled:
                if address.kind != "login":
                    self._land(lead, address, is_listing=address.is_listing)
                break
            outcome = await self._ask(address, lead)
            if (url := outcome.location) is None:
                is_page = await self._conclude(address, lead, outcome)
                break
            if not self._may_follow(lead, url, key := url_key(url)):
                self._leave(address, outcome)
                break
            self.recorder.run.add_fetch(outcome.fetch)
            hops[address.key] = address, outcome.fetch.status
            if hop == MOST_HOPS:
                for passed, _ in hops.values():
                    self._give_up(passed)
                return False
            address, is_settled = await self._claim(url, key, lead, hops)
        hops.pop(address.key, None)
        for passed, status in hops.values():
            self.recorder.moved(passed, status, self.recorder.addresses.get(address.id))
        return is_page

    def _may_follow(self, lead: Address, url: str, key: str) -> bool:
        if lead.key in self.recorder.setup.starts or key == lead.key:
            return True
        if lead.role in ("form", "post"):
            return self._scope.serves(url)
        if lead.role == "item" and key.rstrip("/") == lead.key.rstrip("/"):
            return True
        if self._scope.keeps_to_lists(url) and is_private(url, "") > is_private(lead.url, ""):
            return False
        if self._scope.is_risky(url.partition("?")[0]):  # the query is the server's own choice
            return False
        return (
            not self._scope.excludes(url)
            if lead.role == "guest"
            else self._scope.allows(url, key, is_paging=True)
        )

    def _land(self, lead: Address, address: Address, *, is_listing: bool, is_api: bool = False) -> None:
        """Where a start URL leads joins the scope. No other redirect widens it."""
        if typed := self.recorder.setup.starts.get(lead.key):
            self.recorder.intake.widen(typed, address.url, listing=is_listing, is_api=is_api)

    async def _claim(self, url: str, key: str, lead: Address, hops: Hops) -> tuple[Address, bool]:
        """A redirect's target, and whether it has been settled already."""
        recorder = self.recorder
        while key in self._under_way:
            self._under_way[key].append(done := asyncio.Event())
            await done.wait()
        known = recorder.addresses.find(key)
        if known is None:
            place = (recorder.addresses.new_id(), key, url, origin_of(url))
            address = Address(
                *place,
                lead.found_by,
                "form" if lead.role == "post" else lead.role,
                lead.depth,
                0,
                lead.text,
                "taken",
            )
            recorder.addresses.add([address])
            return address, False
        is_fresh_failure = (
            known.kind is not None and known.run == recorder.run.id and known.status is not None
        )
        if lead.role == "post" and known.state == "read" and key in recorder.setup.starts:
            known = known._replace(state="taken", role="form")  # the form's own page shows these results
        if known.state in ("stored", "read") or (is_fresh_failure and key not in hops):
            return known, True
        recorder.frontier.take(known)
        if known.state == "queued":
            self.order.taken(key)
        address = known._replace(url=url, origin=origin_of(url), state="taken")
        if address.role in ("page", "guest", "guess", "robots"):
            address = address._replace(role="guest" if lead.role == "guest" else "page")
        recorder.addresses.rewrite(address)
        return address, False

    async def _ask(self, address: Address, lead: Address) -> TaskResult:
        recorder = self.recorder
        wanted = self._wanted
        if lead.found_by == "start":
            wanted |= DOCUMENTS | LISTINGS | DATA
        elif lead.role in ("pager", "probe", "form", "post"):
            wanted |= DATA
        elif self.order.discovers:
            wanted |= LISTINGS if address.key.endswith(".xml.gz") else {"xml"}
        is_form = recorder.intake.form and lead.key in recorder.setup.starts  # whose tokens must be fresh
        conditional = recorder.setup.conditional and recorder.previous(address) and not is_form
        validators = recorder.addresses.validators(address.id) if conditional else None
        form = recorder.intake.form
        task = Task(
            address.url,
            wanted,
            validators,
            form.posts[address.key] if form and address.role == "post" else None,
        )
        waiting = self._under_way.setdefault(address.key, [])
        try:
            return await self._json_lists.ask(task)
        finally:
            self._under_way.pop(address.key, None)
            for done in waiting:
                done.set()

    async def _run(self, task: Task) -> TaskResult:
        outcome = await self.worker.run(task)
        if outcome.given_up:
            self.recorder.frontier.close(origin_of(task.url))
            self.recorder.counts.given_up[origin_of(task.url)] = outcome.given_up.detail
        if outcome.caveats:
            self.recorder.counts.caveats.update(outcome.caveats)
        if outcome.crawl_delay:
            self.recorder.counts.crawl_delays[origin_of(task.url)] = outcome.crawl_delay
        return outcome

    async def _conclude(self, address: Address, lead: Address, outcome: TaskResult) -> bool:
        facts = outcome.facts
        if facts and address.key != lead.key and _is_login(lead.url, facts):
            self.recorder.locked_out(address, address.url, outcome.fetch)
            return False
        # A home page that is closed to us may still have a sitemap, but a mistyped address starts nothing.
        is_home = bool(outcome.fetch.status) and path_of(address.url) == "/"
        if not outcome.problem or is_home or address.key != lead.key:
            self._land(lead, address, is_listing=bool(outcome.listing), is_api=bool(facts and facts.is_json))
        if facts and await self._stands_in(address, lead, facts, outcome.fetch):
            return False
        if (
            address.depth > SHALLOW
            and outcome.facts
            and not self.recorder.previous(address)
            and await self._chains.is_endless(outcome.facts, address.depth)
        ):
            reason = f"an endless chain of pages on {address.origin} that differ only in their numbers"
            self.recorder.fail(address, "skipped", "trap", reason, outcome.fetch)
            return False
        return self._answers.record(address, lead, outcome)

    async def _stands_in(self, address: Address, lead: Address, new: PageFacts, fetch: Fetch) -> bool:
        """Whether a soft 404, a notice or a login form stands in for the page. If so, it is recorded."""
        recorder = self.recorder
        if not (previous := recorder.previous(address)):
            if address.found_by == "ascent" and self._soft_404s.is_known(new):
                recorder.vanished(address, fetch, says_so=False)
            elif (moved := recorder.previous(lead)) and is_notice(recorder.read_stored(moved), new):
                kind = "login" if asks_for_password(new) else "notice"
                recorder.addresses.settle(
                    address.id, "skipped", kind, "stands in for other pages", status=fetch.status
                )
            elif self._is_new_notice(address, new):
                recorder.notice(address, fetch)
            else:
                return False
            return True
        if new.wall or (fetch.body and fetch.body.hash == previous.body_hash):
            return False
        old = recorder.read_stored(previous)
        if (locks := asks_for_password(new) > asks_for_password(old)) and is_notice(old, new, is_shared=True):
            recorder.locked_out(address, address.url, fetch)
        elif not locks and await self._soft_404s.has_vanished(old, new, is_start=address.found_by == "start"):
            recorder.vanished(address, fetch, says_so=new.says_missing)
        elif is_notice(old, new) or self._is_new_notice(address, new):
            recorder.notices.texts.add(new.fingerprint.text)
            recorder.notice(address, fetch)
        else:
            return False
        return True

    def _is_new_notice(self, address: Address, facts: PageFacts) -> bool:
        """Without an earlier version of the page to compare it with."""
        notices = self.recorder.notices
        if facts.wall or address.found_by == "ascent":
            return False
        return (
            facts.fingerprint.text in notices.texts
            or notices.says_trouble(address, facts)
            or notices.interrupts_list(address, facts)
        )

    def _leave(self, address: Address, outcome: TaskResult) -> None:
        target = outcome.location or ""
        if not address.is_listing and (is_login_url(target) or leads_back(target, address.url)):
            self.recorder.locked_out(address, target, outcome.fetch)
        else:
            self.recorder.fail(address, "skipped", "out of scope", f"redirects to {target}", outcome.fetch)

    def _give_up(self, lead: Address) -> None:
        self.recorder.fail(lead, "skipped", "redirect loop", f"given up after {MOST_HOPS} redirects")


def _is_login(asked: str, landed: PageFacts) -> bool:
    url = landed.page.url
    return not is_login_url(asked) and (
        is_login_url(url) or (leads_back(url, asked) and asks_for_password(landed))
    )
