"""How a run ended: why it stopped, which lists have no proven end, and what it left."""

from collections import Counter, defaultdict

from sitesift.crawler.options import CrawlOptions
from sitesift.crawler.order.base import Order
from sitesift.crawler.plan.site_plan import ELSEWHERE, NO_DATA, NOT_ALIKE
from sitesift.crawler.recorder import Recorder
from sitesift.crawler.result import CrawlResult, Ending
from sitesift.page.walls import WALL_NAMES
from sitesift.urls import host_of, url_key

BLOCKS = ("HTTP 401", "HTTP 403", "rate limit", WALL_NAMES["challenge"], WALL_NAMES["consent"])
# A crawl that ends with this many refusals, and no page between them, was shut out.
REFUSALS_IN_A_ROW = 5
# These leave out a URL for good reason, and say nothing about the health of a crawl.
_HARMLESS = ("repeat", "view", "trap", "login", "not a page", "out of scope")


class SummingUp:
    def __init__(self, recorder: Recorder, order: Order, options: CrawlOptions) -> None:
        self._recorder, self._order, self._options = recorder, order, options
        self._scope = recorder.intake.scope

    def result(self, like: list[str], seconds: float, *, interrupted: bool) -> CrawlResult:
        """Also saves what the next run needs to know of it."""
        result = self._result(like, seconds, interrupted)
        self._recorder.store.set_setting("more", self._signs_of_more())
        self._defer_refused(is_blocked=result.ending == "blocked")
        return result

    def _result(self, like: list[str], seconds: float, interrupted: bool) -> CrawlResult:
        is_finished = not (interrupted or self._recorder.frontier.waiting)
        open_lists = dict(self._recorder.plan.open_lists()) if is_finished else {}
        store, counts, scope = self._recorder.store, self._recorder.counts, self._scope
        failures: Counter[str] = Counter()
        traps: Counter[str] = Counter()
        left: dict[str, Counter[str]] = defaultdict(Counter)  # by why, and by group
        for failure in store.failures():
            failures[failure.kind] += 1
            if failure.kind == "trap":
                traps[failure.reason] += 1
            elif failure.kind == "view" and failure.status is None:
                _, _, _, group, why = failure.reason.split(maxsplit=4)
                left[why][group] += 1
        without_data, elsewhere = (
            left.pop(NO_DATA, Counter()) + left.pop(NOT_ALIKE, Counter()),
            left.pop(ELSEWHERE, Counter()),
        )
        views = sum(left.values(), Counter[str]())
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
            seconds=seconds,
            scope=kind,
            places=places,
            siblings=scope.siblings(),
            outside_folder=scope.outside_folder,
            filtered=scope.filtered,
            acting=len(scope.acting),
            risky=len(scope.risky),
            lacks_list=self._lacks_list(),
            unfinished=self._recorder.setup.unfinished,
            more=open_lists | self._signs_of_more(),
            closed_starts=counts.closed_starts,
            failures={
                kind: n for kind, n in failures.most_common() if kind not in ("repeat", "view", "trap")
            },
            repeats=failures["repeat"],
            views=dict(views.most_common()),
            without_data=dict(without_data.most_common()),
            elsewhere=dict(elsewhere.most_common()),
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
            like=like,
            relevant=store.count_pages_where("relevant"),
            weight_table=self._order.weight_table(),
        )

    def _signs_of_more(self) -> dict[str, str]:
        signs = (
            self._recorder.counts.more
            | self._recorder.intake.doubted_pagers
            | self._recorder.intake.unread_items
        )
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
            site = recorder.plan.site(address.url)
            is_named = address.found_by == "link"
            is_cut_off = address.id in last and (address.is_pager or len(last) > 1)
            if is_blocked or (is_named and (is_cut_off or address.role == "item" or site.is_needed(address))):
                recorder.addresses.mark(address.id, "deferred")

    def _gone_again(self) -> int:
        """How many of this run's failures are pages that are gone, which is no error."""
        query = """SELECT count(*) FROM urls JOIN pages USING (id)
            WHERE gone AND urls.run = ? AND kind NOT IN ('view', 'repeat', 'notice')"""
        return int(self._recorder.store.db.execute(query, (self._recorder.run.id,)).fetchone()[0])

    def _forbidden_beside_items(self) -> int:
        """How many links robots.txt forbade that only come with an item, such as its "Copy" or its PDF."""
        recorder, plan = self._recorder, self._recorder.plan
        query = "SELECT id, url FROM urls WHERE run = ? AND kind = 'robots.txt' AND role = 'page'"
        return sum(
            plan.site(url).comes_with_listed_item(url_id)
            for url_id, url in recorder.store.db.execute(query, (recorder.run.id,)).fetchall()
        )

    def _ending(self) -> Ending:
        counts, left = self._recorder.counts, self._recorder.frontier.waiting
        if left and counts.stored >= (self._options.budget or float("inf")):
            return "budget"
        if left and self._order.finished():
            return "no more alike"
        failures = Counter({kind: n for kind, n in counts.failures.items() if kind not in _HARMLESS})
        if sum(each.address.kind != "login" for each in counts.refusals) >= REFUSALS_IN_A_ROW:
            return "blocked"
        excess = failures.total() - self._gone_again() - counts.stored
        if not left and (excess <= 0 or excess <= self._forbidden_beside_items()):
            return "frontier empty"
        worst = max(failures, key=failures.__getitem__, default="")
        if worst == "robots.txt" or any("robots.txt" in reason for reason in counts.given_up.values()):
            return "robots.txt"
        return "blocked" if worst in BLOCKS else "errors"
