"""One run of the crawler over a collection, from its plan to its result."""

import re
import threading
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from sitesift.crawler.copies import Copies
from sitesift.crawler.form_search import FormSearch, search_of
from sitesift.crawler.frontier import START, Frontier, is_ordered, lead_of
from sitesift.crawler.intake import Intake
from sitesift.crawler.json_lists import short_lists
from sitesift.crawler.loop import Loop
from sitesift.crawler.notices import Notices
from sitesift.crawler.options import CrawlOptions
from sitesift.crawler.order.base import Lead, Order, Outcome
from sitesift.crawler.order.strategies import choose_order
from sitesift.crawler.plan.link_choice import LinkChoice
from sitesift.crawler.plan.plan import Plan
from sitesift.crawler.plan.records import ListReader
from sitesift.crawler.plan.site_plan import Manner
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.recorder import Recorder, read_stored
from sitesift.crawler.removals import remove_the_gone
from sitesift.crawler.result import CrawlResult, RunCounts
from sitesift.crawler.run_setup import set_up_run
from sitesift.crawler.scope import Scope
from sitesift.crawler.summing_up import BLOCKS, REFUSALS_IN_A_ROW, SummingUp
from sitesift.crawler.traps import Traps
from sitesift.crawler.visitor import Visitor
from sitesift.crawler.worker import OpenWorker, WorkerSettings
from sitesift.errors import BlockedError, FetchError, LoginError, SitesiftError
from sitesift.media.headers import is_secret
from sitesift.media.kinds import declared_kind
from sitesift.models import OnProgress, Progress
from sitesift.net.access import Access
from sitesift.store import Store
from sitesift.store.addresses import Address, Addresses
from sitesift.store.writer import RunWriter
from sitesift.urls import origin_of, path_of, typed_url, url_key, without_userinfo

_LOG_IN = "Log in with a browser, and give its cookies with --cookies."
_ADVICE = dict.fromkeys(
    BLOCKS, "sitesift does not evade blocks. If you have a login, give it with --cookies."
) | {
    "robots.txt": "sitesift obeys robots.txt. Check the address, try later, or ask the site's owner.",
    "missing key": "It is sent only to its own site.",
    "error answer": "Check the address and its parameters, or try later.",
    "not a page": "Give the address of a page, a sitemap, a feed or JSON.",
}
_ERRORS: dict[str, type[FetchError]] = dict.fromkeys((*BLOCKS, "robots.txt"), BlockedError)
_ERRORS |= {"HTTP 401": LoginError, "missing key": LoginError, "rate limit": FetchError}


class Crawler:
    def __init__(
        self,
        store: Store,
        run: RunWriter,
        starts: Sequence[str],
        options: CrawlOptions,
        access: Access,
        *,
        goes_on: bool,
        for_tables: bool = False,
    ) -> None:
        self._began = time.monotonic()
        self._options = options
        self._access = access
        self._like = [without_userinfo(typed_url(url)) for url in options.like]
        like = [*map(url_key, self._like)]
        self._order: Order = choose_order(
            options.strategy,
            topic=options.topic or None,
            like=like,
            fields=options.fields if options.budget else (),
            max_level=options.max_level,
        )
        secrets = (name for sent in access.headers.values() for name in sent)
        logged_in = bool(access.cookies) or any(map(is_secret, secrets))
        self._scope = Scope(options, logged_in=logged_in)
        addresses = Addresses(store.db, run.id)
        setup = set_up_run(
            store,
            run.id,
            addresses,
            starts,
            options,
            self._scope,
            logged_in=logged_in,
            goes_on=goes_on,
            for_tables=for_tables,
        )
        frontier = Frontier(addresses)
        earlier = (page.url for page in store.pages() if setup.revisit_since)
        menu = store.setting("form_menu", [])
        self._form = FormSearch([*options.form], earlier, menu) if options.form else None
        is_whole = not (options.budget or self._order.reads_pages)  # so the order matters little
        counts = RunCounts(setup.stored, more=store.setting("more", {}))
        trail = Trail(store, addresses)
        reader = ListReader(store.setting("lists", {}), logged_in=logged_in)
        manner = Manner(
            samples_routes=bool(like or not self._order.reads_pages) and not self._form,
            is_eager=bool(options.budget or self._order.reads_pages),
            # A home page stands for its whole site.
            focuses=for_tables
            and not (like or options.topic or options.include)
            and not any(map(_is_home, starts)),
            is_alike=partial(_is_relevant, store) if like else None,
        )
        plan = Plan(trail, reader, frontier, self._scope, manner, counts.more)
        intake = Intake(
            *(run, addresses, frontier, self._scope, self._order, options.keeps_documents, self._form),
            *(
                is_whole,
                trail,
                LinkChoice(reader, self._scope, lambda url: plan.site(url).lists.read_starts()),
            ),
        )
        notices = Notices(plan, partial(read_stored, store, logged_in=logged_in))
        copies = Copies(store, self._scope)
        self._recorder = Recorder(
            store, run, addresses, frontier, intake, Traps(), plan, copies, setup, counts, notices
        )

    async def run(
        self, open_worker: OpenWorker, stop: threading.Event, on_progress: OnProgress
    ) -> CrawlResult:
        options, recorder = self._options, self._recorder
        for page in filter(None, map(recorder.store.page_at, recorder.setup.starts.values())):
            if declared_kind(page.content_type) == "json":
                recorder.intake.discover(page.url, is_api=True)
        self._take_up_history(stop, on_progress)
        self._queue_starts()
        recorder.run.commit()
        settings = WorkerSettings(
            self._access,
            options.per_host,
            options.delay,
            options.render,
            self._scope.has_url,
            self._scope.excludes,
            self._scope.logged_in,
        )
        async with open_worker(settings) as worker:
            visitor = Visitor(worker, recorder, self._scope, self._order, options.keeps_documents)
            await Loop(visitor, options.budget, self._examples_failed).run(stop, on_progress)
        if not stop.is_set():
            searches = self._form.searches if self._form else set()
            recorder.counts.gone, recorder.counts.held = remove_the_gone(
                *(recorder.store, recorder.addresses, recorder.run, recorder.setup),
                lambda url: search_of(url) in searches,
            )
            recorder.store.set_setting("refresh", None)
        if not (stop.is_set() or recorder.frontier.waiting):
            recorder.counts.more |= short_lists(recorder.store, recorder.setup.starts.values())
        if self._form:
            recorder.store.set_setting("form_menu", sorted(self._form.menu))
        recorder.copies.save()
        recorder.store.set_setting("weight_table", self._order.weight_table())
        seconds = time.monotonic() - self._began
        result = SummingUp(recorder, self._order, options).result(
            self._like, seconds, interrupted=stop.is_set()
        )
        recorder.run.complete = result.complete and not self.failure(result)
        return result

    def failure(self, result: CrawlResult) -> SitesiftError | None:
        """Some failed pages are not a failed run. One in which nothing answered is."""
        counts = self._recorder.counts
        if result.ending == "interrupted":
            return None
        if self._like and not self._examples() and result.ending != "budget":
            return FetchError(f"The example {self._like[0]} gave no page. Give --like a page that loads.")
        if self._lost_login():
            login = next(self._recorder.store.failures("login"))
            given = (
                "The login has ended, or was refused" if self._scope.logged_in else "The site wants a login"
            )
            return LoginError(f"{given}: {login.url} {login.reason}. {_LOG_IN}")
        if counts.new or counts.changed or counts.unchanged or counts.listings:
            return None
        if not counts.first_failure or (counts.stored and not self._options.refresh):
            return None
        kind, cause = counts.first_failure
        advice = _ADVICE.get(kind, "Check the address, its http:// or https://, and your connection.")
        return _ERRORS.get(kind, FetchError)(f"No page could be fetched. {cause}. {advice}")

    def _lost_login(self) -> bool:
        counts, setup = self._recorder.counts, self._recorder.setup
        if not next(self._recorder.store.failures("login"), None):
            return False
        if (self._scope.logged_in or setup.had_login) and counts.locked_out:
            return True
        starts = filter(None, map(self._recorder.addresses.find, setup.starts))
        return all(start.kind == "login" for start in starts) or (
            self._scope.logged_in
            and sum(each.address.kind == "login" for each in counts.refusals) >= REFUSALS_IN_A_ROW
        )

    def _examples_failed(self) -> bool:
        """Whether every page given to `--like` has been asked for in vain."""
        if not self._like or not self._recorder.counts.failures:
            return False
        known = map(self._recorder.addresses.find, map(url_key, self._like))
        return all(each and each.state not in ("queued", "taken") for each in known) and not self._examples()

    def _take_up_history(self, stop: threading.Event, on_progress: OnProgress) -> None:
        """Tell the order and the traps of earlier runs, and read stored pages again where that is needed."""
        recorder, setup = self._recorder, self._recorder.setup
        if not setup.has_history:
            return
        self._order.recall(self._known())
        starts = filter(None, map(recorder.store.page_at, setup.starts.values()))
        recorder.plan.recall(
            [recorder.addresses.get(page.id) for page in starts],
            trusts_samples=bool(setup.revisit_since) and not setup.rules_changed,
        )
        rereads = setup.rules_changed or self._order.reads_pages
        examples = self._examples()  # first, since the order judges the others by them
        stored = map(recorder.addresses.get, recorder.addresses.in_state("stored"))
        others = (address for address in stored if address not in examples)
        for done, address in enumerate(chain(examples, others)):
            if stop.is_set():
                return
            if address.state != "stored" or not address.is_on_web:
                continue
            recorder.traps.note_distinct(address)
            recorder.plan.site(address.url).recall(address)
            if rereads and (page := recorder.previous(address)):
                on_progress(Progress("Reading stored pages", done))
                facts = recorder.read_stored(page)
                if address.role == "guest" or self._scope.holds(address.url, address.key):
                    recorder.intake.take_page(address, address, facts)
                else:
                    recorder.intake.judge(address, address, facts, {}, 0)
                recorder.intake.ascend()
        recorder.store.set_setting("replan", False)

    def _examples(self) -> list[Address]:
        pages = filter(None, map(self._recorder.store.page_at, self._like))
        return [self._recorder.addresses.get(page.id) for page in pages]

    def _known(self) -> Iterator[tuple[Lead, Outcome]]:
        outcomes: dict[str, Outcome] = {"queued": "waiting", "stored": "stored"}
        for address in self._recorder.addresses:
            if is_ordered(address) and address.state != "parked" and address.is_on_web:
                yield lead_of(address), outcomes.get(address.state, "missed")

    def _queue_starts(self) -> None:
        recorder = self._recorder
        fresh = []
        for key, url in recorder.setup.starts.items():
            if (known := recorder.addresses.find(key)) is None:
                place = (recorder.addresses.new_id(), key, url, origin_of(url))
                fresh.append(Address(*place, "start", "page", 0, START, "", "queued"))
            elif (landed := recorder.addresses.get(known.same_as or known.id)).state == "stored":
                recorder.intake.discover(landed.url)
        self._order.admit([lead_of(address) for address in fresh])
        recorder.frontier.add(fresh)


def _is_home(url: str) -> bool:
    return "?" not in url and bool(re.fullmatch(r"/(?:index\.\w+)?", path_of(url)))


def _is_relevant(store: Store, page_id: int) -> bool:
    return bool((page := store.page(page_id)) and page.relevant)
