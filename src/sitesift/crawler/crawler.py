"""One run of the crawler over a collection, from its plan to its result."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from sitesift.crawler.frontier import START, Frontier, is_ordered, lead_of
from sitesift.crawler.intake import Intake
from sitesift.crawler.loop import Loop
from sitesift.crawler.options import CrawlOptions
from sitesift.crawler.order.base import Lead, Order, Outcome
from sitesift.crawler.order.strategies import choose_order
from sitesift.crawler.recorder import Recorder
from sitesift.crawler.removals import remove_the_gone
from sitesift.crawler.result import CrawlResult, Ending, RunCounts
from sitesift.crawler.run_setup import set_up_run
from sitesift.crawler.scope import Scope
from sitesift.crawler.traps import Traps
from sitesift.crawler.visitor import Visitor
from sitesift.crawler.worker import OpenWorker, WorkerSettings
from sitesift.errors import SitesiftError
from sitesift.models import OnProgress, Progress
from sitesift.net.access import Access
from sitesift.page.walls import WALL_NAMES
from sitesift.store import Store
from sitesift.store.addresses import Address, Addresses
from sitesift.store.writer import RunWriter
from sitesift.urls import origin_of, typed_url, url_key, without_userinfo

_BLOCKS = ("HTTP 401", "HTTP 403", "rate limit", WALL_NAMES["challenge"], WALL_NAMES["consent"])
# These leave out a URL for good reason, and say nothing about the health of a crawl.
_HARMLESS = ("repeat", "trap", "not a page", "out of scope")
_ADVICE = dict.fromkeys(
    _BLOCKS, "sitesift does not evade blocks. If you have a login, give it with --cookies."
) | {
    "robots.txt": "sitesift obeys robots.txt. Check the address, try later, or ask the site's owner.",
    "not a page": "Give the address of a page, a sitemap or a feed.",
}


class Crawler:
    def __init__(
        self, store: Store, run: RunWriter, starts: Sequence[str], options: CrawlOptions, access: Access
    ) -> None:
        self._began = time.monotonic()
        self._options = options
        self._access = access
        self._like = [without_userinfo(typed_url(url)) for url in options.like]
        like = [*map(url_key, self._like)]
        self._order: Order = choose_order(
            options.strategy, topic=options.topic or None, like=like, max_level=options.max_level
        )
        secrets = (name for sent in access.headers.values() for name in sent)
        logged_in = bool(access.cookies) or any(name in ("Cookie", "Authorization") for name in secrets)
        self._scope = Scope(options, logged_in=logged_in)
        addresses = Addresses(store.db, run.id)
        setup = set_up_run(store, run.id, addresses, starts, options, self._scope, logged_in=logged_in)
        frontier = Frontier(addresses)
        intake = Intake(run, addresses, frontier, self._scope, self._order, options.keeps_documents)
        self._recorder = Recorder(
            store, run, addresses, frontier, intake, Traps(), setup, RunCounts(setup.stored)
        )

    async def run(
        self, open_worker: OpenWorker, stop: threading.Event, on_progress: OnProgress
    ) -> CrawlResult:
        options, recorder = self._options, self._recorder
        self._take_up_history(stop, on_progress)
        self._queue_starts()
        recorder.run.commit()
        settings = WorkerSettings(
            self._access, options.per_host, options.delay, options.render, self._scope.serves
        )
        async with open_worker(settings) as worker:
            visitor = Visitor(worker, recorder, self._scope, self._order, options.keeps_documents)
            await Loop(visitor, options.budget).run(stop, on_progress)
        if not stop.is_set():
            answered = recorder.addresses.pages_seen_since(recorder.setup.revisit_since)
            recorder.counts.gone = remove_the_gone(recorder.addresses, recorder.run, answered=answered)
            recorder.store.set_setting("refresh", None)
        recorder.store.set_setting("weight_table", self._order.weight_table())
        result = self._result(stop.is_set())
        recorder.run.complete = result.complete and not self.failure(result)
        return result

    def failure(self, result: CrawlResult) -> SitesiftError | None:
        """Some failed pages are not a failed run. One in which nothing answered is."""
        counts = self._recorder.counts
        if result.ending == "interrupted":
            return None
        if self._like and not self._examples() and result.ending != "budget":
            return SitesiftError(f"The example {self._like[0]} gave no page. Give --like a page that loads.")
        if counts.new or counts.changed or counts.unchanged or counts.listings:
            return None
        if not counts.first_failure or (counts.stored and not self._options.refresh):
            return None
        kind, cause = counts.first_failure
        advice = _ADVICE.get(kind, "Check the address, its http:// or https://, and your connection.")
        return SitesiftError(f"No page could be fetched. {cause}. {advice}")

    def _take_up_history(self, stop: threading.Event, on_progress: OnProgress) -> None:
        """Tell the order and the traps of earlier runs, and read stored pages again where that is needed."""
        recorder, setup = self._recorder, self._recorder.setup
        if not setup.has_history:
            return
        self._order.recall(self._known())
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
        for failure in store.failures():
            failures[failure.kind] += 1
            if failure.kind == "trap":
                traps[failure.reason] += 1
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
            budget=self._options.budget,
            seconds=time.monotonic() - self._began,
            scope=kind,
            places=places,
            siblings=scope.siblings(),
            outside_folder=scope.outside_folder,
            filtered=scope.filtered,
            failures={kind: n for kind, n in failures.most_common() if kind not in ("repeat", "trap")},
            repeats=failures["repeat"],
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

    def _ending(self) -> Ending:
        counts, left = self._recorder.counts, self._recorder.frontier.waiting
        if left and counts.stored >= (self._options.budget or float("inf")):
            return "budget"
        if left and self._order.finished():
            return "no more alike"
        failures = Counter({kind: n for kind, n in counts.failures.items() if kind not in _HARMLESS})
        if not left and failures.total() <= counts.stored:
            return "frontier empty"
        worst = max(failures, key=failures.__getitem__, default="")
        if worst == "robots.txt" or any("robots.txt" in reason for reason in counts.given_up.values()):
            return "robots.txt"
        return "blocked" if worst in _BLOCKS else "errors"
