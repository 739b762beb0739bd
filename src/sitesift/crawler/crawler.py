"""One run of the crawler over a collection, from its plan to its result."""

import threading
import time
from collections import Counter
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
from sitesift.crawler.plan.site_plan import NO_DATA, NOT_ALIKE, Manner
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.recorder import Recorder, read_stored
from sitesift.crawler.removals import remove_the_gone
from sitesift.crawler.result import CrawlResult, Ending, RunCounts
from sitesift.crawler.run_setup import set_up_run
from sitesift.crawler.scope import Scope
from sitesift.crawler.traps import Traps
from sitesift.crawler.visitor import Visitor
from sitesift.crawler.worker import OpenWorker, WorkerSettings
from sitesift.errors import BlockedError, FetchError, LoginError, SitesiftError
from sitesift.media.headers import is_secret
from sitesift.media.kinds import declared_kind
from sitesift.models import OnProgress, Progress
from sitesift.net.access import Access
from sitesift.page.walls import WALL_NAMES
from sitesift.store import Store
from sitesift.store.addresses import Address, Addresses
from sitesift.store.writer import RunWriter
from sitesift.urls import host_of, origin_of, typed_url, url_key, without_userinfo

_BLOCKS = ("HTTP 401", "HTTP 403", "rate limit", WALL_NAMES["challenge"], WALL_NAMES["consent"])
# These leave out a URL for good reason, and say nothing about the health of a crawl.
_HARMLESS = ("repeat", "view", "trap", "login", "not a page", "out of scope")
# A crawl that ends with this many refusals, and no page between them, was shut out.
_REFUSALS_IN_A_ROW = 5
_LOG_IN = "Log in with a browser, and give its cookies with --cookies."
_ADVICE = dict.fromkeys(
    _BLOCKS, "sitesift does not evade blocks. If you have a login, give it with --cookies."
) | {
    "robots.txt": "sitesift obeys robots.txt. Check the address, try later, or ask the site's owner.",
    "missing key": "It is sent only to its own site.",
    "error answer": "Check the address and its parameters, or try later.",
    "not a page": "Give the address of a page, a sitemap, a feed or JSON.",
}
_ERRORS: dict[str, type[FetchError]] = dict.fromkeys((*_BLOCKS, "robots.txt"), BlockedError)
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
    ) -> None:
        self._began = time.monotonic()
        self._open_lists: dict[str, str] = {}  # why each has no proven end, by URL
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
            store, run.id, addresses, starts, options, self._scope, logged_in=logged_in, goes_on=goes_on
        )
        frontier = Frontier(addresses)
        earlier = (page.url for page in store.pages() if setup.revisit_since)
        self._form = FormSearch([*options.form], earlier) if options.form else None
        is_whole = not (options.budget or self._order.reads_pages)  # so the order matters little
        counts = RunCounts(setup.stored, more=store.setting("more", {}))
        trail = Trail(store, addresses)
        reader = ListReader(store.setting("lists", {}), logged_in=logged_in)
        manner = Manner(
            samples_routes=bool(like or not self._order.reads_pages) and not self._form,
            is_eager=bool(options.budget or self._order.reads_pages),
            is_alike=partial(_is_relevant, store) if like else None,
        )
        plan = Plan(trail, reader, frontier, self._scope, manner, counts.more)
        intake = Intake(
            *(run, addresses, frontier, self._scope, self._order, options.keeps_documents, self._form),
            *(is_whole, trail, LinkChoice(reader, self._scope)),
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
            self._open_lists = dict(recorder.plan.open_lists())
            recorder.counts.more |= short_lists(recorder.store, recorder.setup.starts.values())
        recorder.copies.save()
        recorder.store.set_setting("weight_table", self._order.weight_table())
        result = self._result(stop.is_set())
        recorder.store.set_setting("more", self._signs_of_more())
        self._defer_refused(is_blocked=result.ending == "blocked")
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
            and sum(each.address.kind == "login" for each in counts.refusals) >= _REFUSALS_IN_A_ROW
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

    def _result(self, interrupted: bool) -> CrawlResult:
        store, counts, scope = self._recorder.store, self._recorder.counts, self._scope
        failures: Counter[str] = Counter()
        traps: Counter[str] = Counter()
        views: Counter[str] = Counter()
        without_data: Counter[str] = Counter()
        for failure in store.failures():
            failures[failure.kind] += 1
            if failure.kind == "trap":
                traps[failure.reason] += 1
            elif failure.kind == "view" and failure.status is None:
                (without_data if failure.reason.endswith((NO_DATA, NOT_ALIKE)) else views)[
                    failure.reason.split()[3]
                ] += 1
        kind, places = scope.describe()
        return CrawlResult(
            folder=store.folder,
            ending="interrupted" if interrupted else self._ending(),
            left=self._recorder.frontier.waiting,
            pages=store.page_count(),
            new=counts.new,
            changed=counts.changed,
            unchanged=counts.unchanged,
            gone=counts.gone,
            held=counts.held,
            budget=self._options.budget,
            seconds=time.monotonic() - self._began,
            scope=kind,
            places=places,
            siblings=scope.siblings(),
            outside_folder=scope.outside_folder,
            filtered=scope.filtered,
            acting=len(scope.acting),
            risky=len(scope.risky),
            lacks_list=self._lacks_list(),
            unfinished=self._recorder.setup.unfinished,
            more=self._open_lists | self._signs_of_more(),
            closed_starts=counts.closed_starts,
            failures={
                kind: n for kind, n in failures.most_common() if kind not in ("repeat", "view", "trap")
            },
            repeats=failures["repeat"],
            views=dict(views.most_common()),
            without_data=dict(without_data.most_common()),
            traps=dict(traps.most_common()),
            given_up=counts.given_up,
            crawl_delays=counts.crawl_delays,
            nofollow=counts.nofollow,
            overfull=counts.overfull,
            noindex=store.count_pages_where("noindex"),
            shells=store.count_pages_where("wall"),
            rendered=self._options.render,
            caveats=dict(counts.caveats.most_common()),
            topic=self._options.topic or None,
            like=self._like,
            relevant=store.count_pages_where("relevant"),
            weight_table=self._order.weight_table(),
        )

    def _signs_of_more(self) -> dict[str, str]:
        signs = self._recorder.counts.more | self._recorder.intake.unread_items
        return {url: sign for url, sign in signs.items() if self._is_open_ended(url)}

    def _is_open_ended(self, url: str) -> bool:
        """Not if the page has gone or is a view of known items, or if its list's stated total is met."""
        recorder = self._recorder
        address = recorder.addresses.find(url_key(url))
        if not address or address.kind == "view" or not self._scope.has_host(host_of(url)):
            return False
        if not (recorder.store.page_at(url) or address.run == recorder.run.id):
            return False
        site, head = recorder.plan.site(url), recorder.plan.trail.heads.get(address.id, address.id)
        if url in recorder.intake.unread_items:
            return True
        return head not in site.lists.views and not site.ends.is_met(head)

    def _lacks_list(self) -> bool:
        """With a login, links were left and no list was found. A run that read no page knows no better."""
        recorder, store = self._recorder, self._recorder.store
        if not any(map(self._scope.keeps_to_lists, recorder.setup.starts.values())):
            return False
        if recorder.intake.has_found_list or recorder.counts.listings or recorder.addresses.has_pagers():
            store.set_setting("lacks_list", False)
        elif self._scope.risky and (recorder.setup.rules_changed or store.setting("lacks_list") is None):
            store.set_setting("lacks_list", True)
        return bool(store.setting("lacks_list"))

    def _defer_refused(self, *, is_blocked: bool) -> None:
        """A refused page is asked for again if it is an item, or if nothing loaded after it."""
        recorder = self._recorder
        last = {each.address.id for each in recorder.counts.refusals}
        for address in recorder.addresses.refused():
            lists = recorder.plan.site(address.url).lists
            is_named = address.found_by == "link"
            is_cut_off = address.id in last and (address.is_pager or len(last) > 1)
            if is_blocked or (
                is_named and (is_cut_off or address.role == "item" or lists.is_wanted(address.id))
            ):
                recorder.addresses.mark(address.id, "deferred")

    def _gone_again(self) -> int:
        """How many of this run's failures are pages that are gone, which is no error."""
        query = """SELECT count(*) FROM urls JOIN pages USING (id)
            WHERE gone AND urls.run = ? AND kind NOT IN ('view', 'repeat', 'notice')"""
        return int(self._recorder.store.db.execute(query, (self._recorder.run.id,)).fetchone()[0])

    def _ending(self) -> Ending:
        counts, left = self._recorder.counts, self._recorder.frontier.waiting
        if left and counts.stored >= (self._options.budget or float("inf")):
            return "budget"
        if left and self._order.finished():
            return "no more alike"
        failures = Counter({kind: n for kind, n in counts.failures.items() if kind not in _HARMLESS})
        if sum(each.address.kind != "login" for each in counts.refusals) >= _REFUSALS_IN_A_ROW:
            return "blocked"
        if not left and failures.total() - self._gone_again() <= counts.stored:
            return "frontier empty"
        worst = max(failures, key=failures.__getitem__, default="")
        if worst == "robots.txt" or any("robots.txt" in reason for reason in counts.given_up.values()):
            return "robots.txt"
        return "blocked" if worst in _BLOCKS else "errors"


def _is_relevant(store: Store, page_id: int) -> bool:
    return bool((page := store.page(page_id)) and page.relevant)
