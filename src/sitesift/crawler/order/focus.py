"""The focused crawl: the most promising link next, a tunnel where none is good, and turns to explore."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sitesift.crawler.order.ascent import Ascent
from sitesift.crawler.order.base import Lead, Rating, Visit
from sitesift.crawler.order.candidates import CAPACITY, Candidates, Rows
from sitesift.crawler.order.exploring import FEW_LINKS, Turns, exploring_worth
from sitesift.crawler.order.feedback import FAIR_MERIT, Feedback
from sitesift.crawler.order.link_evidence import LinkEvidence
from sitesift.crawler.order.link_score import link_scores
from sitesift.crawler.order.page_summary import PageSummary
from sitesift.crawler.order.probes import Probes
from sitesift.crawler.order.rating import RatingOrder
from sitesift.crawler.order.relevance import RELEVANT, Topic
from sitesift.crawler.order.site_search import SiteSearch, results_among
from sitesift.crawler.order.tunnel import Tunnel
from sitesift.embedding import Floats
from sitesift.page.words import ENGLISH
from sitesift.parallel import batched

_CHOICES = 32
# Each answer changes what is best to ask next, most of all early on. So requests in flight grow from one.
_PAGES_PER_REQUEST, _WIDEST_WINDOW = 50, 32
# A batch of links must fit in what one eviction frees.
_BATCH = CAPACITY // 4
# Below a link's score, which is 0 to 1, come the probes, and below those the spent tunnels.
_START_PRIORITY, _PROBE_PRIORITY, _SPENT_PRIORITY = 2.0, -0.5, -2.0


class _Parent(NamedTuple):
    """A page's merit, and the level and depth of its links."""

    merit: float
    level: int
    depth: float


class Focus(RatingOrder):
    """With an `Ascent` it is the paper's hybrid, which also explores, and asks the site's own search."""

    topic: Topic

    def __init__(self, topic: Topic, max_level: int, ascent: Ascent | None) -> None:
        super().__init__(ascent, topic)
        self.candidates = Candidates()
        self.feedback = Feedback(topic.meaning)
        self._evidence = LinkEvidence(topic, self.candidates, self.feedback)
        self._tunnel = Tunnel(max_level)
        self._probes = Probes()
        self._turns = Turns()
        self._search = SiteSearch(topic.table.own)
        self._first: dict[str, None] = {}  # start pages and searches
        self._explored: set[str] = set()  # offered on a turn to explore, and not yet visited
        self._done: dict[str, bool] = {}  # whether each URL that was taken led to a relevant page
        self._parent: _Parent | None = None  # the last page
        self._pages = 0
        self._language = ENGLISH
        self._priorities: dict[str, float] = {}  # of the links of the page last visited
        self._ranked: list[str] = []
        self._changes = 0  # since the candidates were last ranked
        self._evicted = 0  # direct links that there was no room for, still waiting in the frontier
        self._wants_search = False

    def admit(self, leads: Sequence[Lead]) -> list[float]:
        super().admit([lead for lead in leads if lead.key not in self._search])
        priorities, self._priorities = self._priorities, {}
        self._probes.linked(lead for lead in leads if lead.found_by == "link")
        unscored = []
        for lead in leads:
            if lead.found_by == "start" or lead.key in self._search:
                self._first[lead.key] = None
                priorities[lead.key] = _START_PRIORITY
            elif lead.found_by == "ascent" or lead.guessed:
                self._probes.add(lead)
                priorities[lead.key] = _PROBE_PRIORITY
            elif lead.key not in priorities:
                unscored.append(lead)
        for batch in batched(unscored, _BATCH):
            if self._parent and batch[0].found_by == "link":  # named in the page's metadata, like its PDF
                rows = self._enter(batch, self._parent.level, self._parent.depth)
                self.candidates.adopt(rows, self._parent.merit)
            else:  # a sitemap names its pages outright, so none is worth a request for what it may reveal
                rows = self._enter(batch, level=1, depth=math.inf)
            scores = self._scores(rows)
            priorities.update(zip((lead.key for lead in batch), scores.tolist(), strict=True))
            self._changes += _WIDEST_WINDOW
        return [priorities[lead.key] for lead in leads]

    def visit(self, visit: Visit) -> Rating:
        if self.discovers and visit.lead.found_by == "start" and visit.document is not None:
            self._search.find_form(visit.page, visit.document)
            self._wants_search = True
        if visit.lead.found_by != "start" and self._search.shows_results(visit.page.url):
            return self._visit_results(visit)
        return super().visit(visit)

    def follow(
        self, visit: Visit, summary: PageSummary, relevance: float, meaning: Floats | None
    ) -> list[float]:
        self._language = summary.language
        self._pages += 1
        merit = self.feedback.fetched(relevance, meaning)
        self._probes.visited(visit.lead, relevance >= RELEVANT)
        self._parent = self._fetched(visit, relevance >= RELEVANT, merit)
        return self._weigh_links(visit, summary, self._parent)

    def ascents(self) -> list[str]:
        """A search comes at once, again if it finds little, and otherwise on a turn to explore."""
        if self._wants_search or (self._turns.is_due and not self._first):
            self._wants_search = False
            if search := self._search.next_url():
                return [search]
        return super().ascents() or self._probes.wanted()

    def missed(self, lead: Lead) -> None:
        self.taken(lead.key)
        self._parent = None
        self._changes += 1
        if lead.key in self._search:
            self._search.give_up(lead.url)
        if (row := self.candidates.row_of.get(lead.key)) is not None:
            self.candidates.remove(row)

    def choices(self) -> Sequence[str]:
        if self._first:
            return [next(iter(self._first))]
        if self._changes >= self.window() or not self._ranked:
            self._rank()
        return self._ranked

    def taken(self, key: str) -> None:
        if key not in self._done and key not in self.candidates.row_of:
            self._evicted = max(0, self._evicted - 1)
        self._done.setdefault(key, False)
        self._first.pop(key, None)
        self._probes.taken(key)
        self._ranked = [other for other in self._ranked if other != key]
        self.candidates.take(key)

    def window(self) -> int:
        return min(1 + self._pages // _PAGES_PER_REQUEST, _WIDEST_WINDOW)

    def _visit_results(self, visit: Visit) -> Rating:
        """A page of results echoes the topic without being about it. It vouches for what it lists."""
        self.taken(visit.lead.key)
        self._changes += _WIDEST_WINDOW
        self._turns.explored(visit.fresh)
        is_first = visit.lead.key in self._search
        self._wants_search = is_first and visit.fresh < FEW_LINKS
        if (row := self.candidates.row_of.get(visit.lead.key)) is not None:
            self.candidates.remove(row)
        if not visit.links:  # it says `nofollow`
            self._search.give_up(visit.lead.url)
        summary = self.summariser.summary(visit)
        self._parent = _Parent(FAIR_MERIT, level=0, depth=2)
        scores = self._weigh_links(visit, summary, self._parent)
        results = results_among([link for link in visit.links if link.element not in summary.menu_links])
        self.candidates.raise_to("searched", self._evidence.rows(results), 1 if is_first else 0.5)
        return Rating(0.0, False, scores)

    def _fetched(self, visit: Visit, is_relevant: bool, merit: float) -> _Parent:
        """Learn from where a link led."""
        key, candidates = visit.lead.key, self.candidates
        self.taken(key)
        self._done[key] = is_relevant
        self._changes += 1
        self._evidence.merits[key] = merit
        new_links = len({link.key for link in visit.links}.difference(self._done, candidates.row_of))
        if key in self._explored:
            self._explored.remove(key)
            self._turns.explored(new_links)
        else:
            self._turns.followed(merit)
            if visit.lead.found_by != "start":
                self.feedback.brought(new_links)
        level, depth = 0, float(visit.lead.depth)
        if (row := candidates.row_of.get(key)) is not None:
            level, depth = int(candidates.levels[row]), float(candidates.notes["depth"][row])
            if not is_relevant and self._tunnel.demotes(level):
                rows = np.append(candidates.rows(), row)
                candidates.levels[rows] = self._tunnel.demoted(candidates.levels[rows], self._scores(rows))
            candidates.learn(row, merit, new_links)
            candidates.remove(row)
        return _Parent(merit, 0 if is_relevant else level + 1, depth + 1)

    def _weigh_links(self, visit: Visit, summary: PageSummary, parent: _Parent) -> list[float]:
        """Add a page's evidence to its links, and return their scores."""
        links: dict[str, Lead] = {}
        for link in visit.links:
            if link.key not in self._done and (link.key not in links or not links[link.key].text):
                links[link.key] = link
        new = links.keys() - self.candidates.row_of.keys()
        # A folder's listing is irrelevant for want of text, which is no mark against what it lists.
        speaks = parent.level == 0 or visit.lead.found_by != "ascent"
        own = [link for link in links.values() if link.element not in summary.menu_links]
        menu = [link for link in links.values() if link.element in summary.menu_links]
        scores: dict[str, float] = {}
        for group, level in ((own, parent.level), (menu, max(parent.level, 1))):
            for batch in batched(group, _BATCH):
                if self.candidates.room < len(batch):  # some that this page has just brought may be evicted
                    scores |= self._note_scores(list(links))
                rows = self._enter(batch, level, parent.depth)
                if group is own and speaks:
                    self.candidates.adopt(rows, parent.merit)
        self._evidence.arrange(visit.links, summary, parent.merit, new)
        self.candidates.aim(self.feedback.directions())
        scores |= self._note_scores(list(links))
        return [scores.get(link.key) or float(self._done.get(link.key, 0)) for link in visit.links]

    def _note_scores(self, keys: list[str]) -> dict[str, float]:
        keys = [key for key in keys if key in self.candidates.row_of]
        rows = np.array([self.candidates.row_of[key] for key in keys], dtype=np.intp)
        scores = self._scores(rows)
        self._priorities.update(zip(keys, self._ranks(rows, scores).tolist(), strict=True))
        return dict(zip(keys, scores.tolist(), strict=True))

    def _enter(self, leads: Sequence[Lead], level: int, depth: float) -> Rows:
        """The rows of these leads, which become candidates if they are not yet."""
        candidates, notes = self.candidates, self.candidates.notes
        if candidates.room < len(leads):
            self._evict()
        if new := [lead for lead in leads if lead.key not in candidates.row_of]:
            added = self._evidence.add(new, level, depth, self._language)
            notes["under_start"][added] = [lead.key.startswith(self.start_folders) for lead in new]
        rows = np.array([candidates.row_of[lead.key] for lead in leads], dtype=np.intp)
        direct = (notes["label"][rows] >= RELEVANT) | (notes["words"][rows] >= 1)
        candidates.levels[rows] = np.where(direct, 0, np.minimum(candidates.levels[rows], level))
        notes["depth"][rows] = np.where(np.isinf(notes["depth"][rows]), depth, notes["depth"][rows])
        return rows

    def _scores(self, rows: Rows) -> Floats:
        return link_scores(self.candidates.evidence(rows), self.feedback.openness)

    def _ranks(self, rows: Rows, scores: Floats) -> Floats:
        return np.where(self._tunnel.spent(self.candidates.levels[rows]), scores + _SPENT_PRIORITY, scores)

    def _rank(self) -> None:
        self._changes = 0
        rows = self.candidates.rows()
        scores = self._scores(rows)
        best = self.candidates.best(rows, self._ranks(rows, scores), _CHOICES)
        if self._evicted and self.candidates.levels[rows].all():  # better links wait in the frontier
            best = []
        # On an open web every page reveals more, so there is no need to go looking.
        explores = self.discovers and self._turns.is_due and self.feedback.openness < 0.5
        if probe := self._probes.due(
            float(scores.max(initial=0)), is_stuck=explores and self._turns.is_stuck
        ):
            best.insert(0, probe)
        elif explores:
            best[:0] = self.candidates.best(rows, exploring_worth(self.candidates.prospects(rows)), 1)
            self._explored.update(best[:1])
        self._ranked = best

    def _evict(self) -> None:
        rows = self.candidates.rows()
        worst = rows[np.argsort(self._ranks(rows, self._scores(rows)))[:_BATCH]]
        self._evicted += int(np.count_nonzero(self.candidates.levels[worst] == 0))
        for row in worst.tolist():
            self.candidates.remove(row)
