"""What the collection's runs found out about each URL, as far as the tables depend on it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from sitesift.store import Store
from sitesift.store.addresses import GONE_STATUSES
from sitesift.store.verdict import Verdict, last_verdict
from sitesift.tables.update.ledger import Marks
from sitesift.urls import url_key

_LIMITS = ("budget", "no more alike")


class CrawlState:
    def __init__(self, store: Store, marks: Marks) -> None:
        self._store, self._db, self._marks = store, store.db, marks
        self.verdict = last_verdict(store) or Verdict("complete", "imported")
        runs = [run for run in store.runs() if run.id >= marks.run]
        self._run = runs[-1].id if runs else 0
        self.has_run = self._run > marks.run  # as against an edit, which only makes the tables again
        new = {run.kind for run in runs if run.id > marks.run}
        resumes = bool(new) and runs[0].kind == "refresh" and not runs[0].complete
        self.is_refresh = "refresh" in new or resumes
        self.is_cut_short = self.verdict.ending == "unfinished" or (
            self.verdict.ending not in _LIMITS and self.verdict.left > 0
        )
        self.can_confirm = bool(new & {"refresh", "import"}) and not self.is_cut_short
        query = (
            "SELECT pages.url, status FROM pages JOIN urls USING (id) WHERE state != 'stored' AND NOT gone"
        )
        statuses = dict(self._db.execute(query))
        self.stale = statuses.keys()  # pages whose latest visit failed, or that await one
        self.not_found = {url for url, status in statuses.items() if status in GONE_STATUSES}

    @property
    def starts(self) -> list[str]:
        """The pages that the user pointed at, the latest first."""
        return [*self._store.setting("last_starts", []), *self._store.setting("starts", [])]

    @property
    def examples(self) -> list[str]:
        """Those given to `--like`."""
        return list(self._store.setting("options", {}).get("like", ()))

    def links_from(self, url: str) -> list[str]:
        """The stored pages that it links to."""
        targets = self._store.link_targets(source.id) if (source := self._store.page_at(url)) else []
        return [page.url for page in map(self._store.page, targets) if page]

    def links_to(self, url: str, target: str) -> bool:
        source, page = self._store.page_at(url), self._store.page_at(target)
        return bool(source and page and page.id in self._store.link_targets(source.id))

    def aliases(self) -> dict[str, str]:
        """The page that each URL redirects to or repeats, by the URL's key."""
        query = "SELECT key, pages.url FROM urls JOIN pages ON pages.id = same_as WHERE NOT gone"
        return dict(self._db.execute(query))

    def unloaded(self) -> Iterator[str]:
        """URLs that are waiting or have failed, and so may hold anything."""
        query = """SELECT url FROM urls WHERE role NOT IN ('guess', 'robots', 'probe') AND (
            state IN ('queued', 'taken', 'deferred') OR state = 'skipped' AND status >= 400
        ) AND coalesce(status, 0) NOT IN (?, ?)"""
        return (url for (url,) in self._db.execute(query, GONE_STATUSES))

    def has_just_failed(self, url: str) -> bool:
        """Whether it is new to the site, and its first visit gave no page."""
        query = "SELECT 1 FROM urls WHERE key = ? AND id > ? AND (state = 'deferred' OR status >= 400)"
        return bool(self._db.execute(query, (url_key(url), self._marks.last_url)).fetchone())

    def has_met(self, url: str) -> bool:
        """Whether an earlier run saw a link to it."""
        query = "SELECT 1 FROM urls WHERE key = ? AND id <= ?"
        return bool(self._db.execute(query, (url_key(url), self._marks.last_url)).fetchone())

    def is_linked(self, url: str) -> bool:
        """Whether the site still leads to it. A list that has shrunk no longer links to its old last page."""
        row = self._db.execute("SELECT id, found_by FROM urls WHERE key = ?", (url_key(url),)).fetchone()
        return row is None or row[1] == "start" or row[1] == "import" or row[0] in self._targets

    def recent_requests(self, url: str) -> int:
        """How often this run and the one before asked for its path, with any query."""
        return self._requests[url_key(url).partition("?")[0]]

    def was_found_by_a_link(self, url: str) -> bool:
        return bool((page := self._store.page_at(url)) and page.found_by == "link")

    def is_partly_fetched(self, url: str) -> bool:
        """Whether it is one of many views, such as tag pages, of which the crawl took only a sample."""
        return any(re.search(pattern, url) for pattern in self._views_left)

    @property
    def has_backlog(self) -> bool:
        return self._marks.backlog > 0

    def backlog(self, known: set[str]) -> set[str]:
        """Pages that are new to the collection but not to the site: a crawl had stopped short of them."""
        if not self.has_backlog:
            return set()
        pages = {page.id: page.url for page in self._store.pages()}
        links = self._store.links()
        announced = {link.target for link in links if pages.get(link.source) in known}
        return {
            url
            for number, url in pages.items()
            if url not in known and (number <= self._marks.backlog or number not in announced)
        }

    def save_passed_over(self) -> None:
        """For the next run: the URLs that were left, or not kept, as views or repeats of other pages."""
        query = """SELECT id FROM urls WHERE state != 'stored' AND kind IN ('view', 'repeat')
            OR state = 'skipped' AND same_as NOT NULL"""  # a guessed folder that repeats a page has no kind
        self._store.set_setting("passed_over", [id_ for (id_,) in self._db.execute(query)])

    def passed_over(self, known: set[str]) -> set[str]:
        """New pages that the last run passed over, and those that only they or unkept samples lead to."""
        pages = {page.id: page.url for page in self._store.pages()}
        new = {id_ for id_, url in pages.items() if url not in known}
        query = "SELECT id FROM urls WHERE state = 'stored' AND found_by = 'link' AND role = 'page'"
        by_link = new.intersection(id_ for (id_,) in self._db.execute(query))
        left = new.intersection(self._store.setting("passed_over", [])) | (by_link - self._targets)
        targets = defaultdict(set)
        for link in self._store.links() if left else ():
            if link.target in new:
                targets[link.source].add(link.target)
        beyond = _reached(left, targets, barred=set())
        beyond -= _reached(pages.keys() - beyond, targets, barred=left)
        return {pages[id_] for id_ in beyond}

    def marks(self) -> Marks:
        last_url = self._db.execute("SELECT coalesce(max(id), 0) FROM urls").fetchone()[0]
        if self.is_refresh and self.is_cut_short:
            backlog = self._marks.backlog
        else:
            backlog = last_url if self.verdict.left or self.is_cut_short else 0
        return Marks(self._run, last_url, backlog) if self.has_run else self._marks

    @cached_property
    def _requests(self) -> Counter[str]:
        urls = self._db.execute("SELECT url FROM fetches WHERE run >= ?", (self._marks.run,))
        return Counter(url_key(url).partition("?")[0] for (url,) in urls)

    @cached_property
    def _targets(self) -> set[int]:
        return {link.target for link in self._store.links() if link.target != link.source}

    @cached_property
    def _views_left(self) -> list[str]:
        return list(self._store.setting("views_left", []))


def _reached(starts: set[int], targets: Mapping[int, set[int]], barred: set[int]) -> set[int]:
    """They and all that their links lead on to."""
    found, latest = set(starts), starts
    while latest := {target for page in latest for target in targets.get(page, ())} - found - barred:
        found |= latest
    return found
