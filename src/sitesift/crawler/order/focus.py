"""The focused crawl: always the most promising link next, and a tunnel where none looks relevant."""

from collections.abc import Sequence

import numpy as np

from sitesift.crawler.order.ascent import Ascent
from sitesift.crawler.order.base import Lead, Visit
from sitesift.crawler.order.candidates import CAPACITY, Candidates, Rows
from sitesift.crawler.order.feedback import Feedback
from sitesift.crawler.order.link_evidence import LinkEvidence
from sitesift.crawler.order.link_score import AMPLE_RELEVANCE, UNKNOWN_RELEVANCE, link_scores
from sitesift.crawler.order.page_summary import PageSummary
from sitesift.crawler.order.probes import Probes
from sitesift.crawler.order.rating import RatingOrder
from sitesift.crawler.order.relevance import RELEVANT, Topic
from sitesift.crawler.order.tunnel import Tunnel
from sitesift.embedding import Floats
from sitesift.page.words import ENGLISH
from sitesift.parallel import batched

_CHOICES = 32
_AFTER_RELEVANT = (RELEVANT - UNKNOWN_RELEVANCE) ** 2  # as evidence of a sequence
# Each answer changes what is best to ask next, most of all early on. So requests in flight grow from one.
_PAGES_PER_REQUEST, _WIDEST_WINDOW = 50, 32
# A batch of links must fit in what one eviction frees.
_BATCH = CAPACITY // 4
# Below a link's score, which is 0 to 1, come the probes, and below those the spent tunnels.
_START_PRIORITY, _PROBE_PRIORITY, _SPENT_PRIORITY = 2.0, -0.5, -2.0


class Focus(RatingOrder):
    """With an `Ascent` it is the paper's hybrid, which also goes to hubs while relevant pages are scarce."""

    topic: Topic

    def __init__(self, topic: Topic, max_level: int, ascent: Ascent | None) -> None:
        super().__init__(ascent, topic)
        self._candidates = Candidates()
        self._feedback = Feedback(topic.meaning, looks_ahead=ascent is not None)
        self._evidence = LinkEvidence(topic, self._candidates, self._feedback)
        self._tunnel = Tunnel(max_level)
        self._probes = Probes()
        self._starts: dict[str, None] = {}
        self._done: dict[str, bool] = {}  # whether each URL that was taken led to a relevant page
        self._parent: tuple[float, int] | None = None  # the last page's relevance, and its links' level
        self._pages = 0
        self._language = ENGLISH
        self._priorities: dict[str, float] = {}  # of the links of the page last visited
        self._ranked: list[str] = []
        self._changes = 0  # since the candidates were last ranked
        self._evicted = 0  # direct links that there was no room for, still waiting in the frontier

    def admit(self, leads: Sequence[Lead]) -> list[float]:
        super().admit(leads)
        priorities, self._priorities = self._priorities, {}
        self._probes.linked(lead for lead in leads if lead.found_by == "link")
        unscored = []
        for lead in leads:
            if lead.found_by == "start":
                self._starts[lead.key] = None
                priorities[lead.key] = _START_PRIORITY
            elif lead.found_by == "ascent" or lead.guessed:
                self._probes.add(lead)
                priorities[lead.key] = _PROBE_PRIORITY
            elif lead.key not in priorities:
                unscored.append(lead)
        for batch in batched(unscored, _BATCH):
            if self._parent and batch[0].found_by == "link":  # named in the page's metadata, like its PDF
                rows = self._enter(batch, self._parent[1])
                self._candidates.adopt(rows, self._parent[0])
            else:
                rows = self._enter(batch, level=1)
            scores = self._scores(rows)
            priorities.update(zip((lead.key for lead in batch), scores.tolist(), strict=True))
            self._changes += _WIDEST_WINDOW
        return [priorities[lead.key] for lead in leads]

    def follow(
        self, visit: Visit, summary: PageSummary, relevance: float, meaning: Floats | None
    ) -> list[float]:
        self._language = summary.language
        self._pages += 1
        level = self._fetched(visit.lead, min(relevance, AMPLE_RELEVANCE), meaning)
        self._probes.visited(visit.lead, relevance >= RELEVANT)
        self._parent = relevance, 0 if relevance >= RELEVANT else level + 1
        scores = self._weigh_links(visit, summary, *self._parent)
        return [scores.get(link.key) or float(self._done.get(link.key, 0)) for link in visit.links]

    def ascents(self) -> list[str]:
        return super().ascents() or self._probes.wanted()

    def missed(self, lead: Lead) -> None:
        self.taken(lead.key)
        self._parent = None
        if (row := self._candidates.row_of.get(lead.key)) is not None:
            self._candidates.remove(row)

    def choices(self) -> Sequence[str]:
        if self._starts:
            return [next(iter(self._starts))]
        if self._changes >= self.window() or not self._ranked:
            self._rank()
        return self._ranked

    def taken(self, key: str) -> None:
        if key not in self._done and key not in self._candidates.row_of:
            self._evicted = max(0, self._evicted - 1)
        self._done.setdefault(key, False)
        self._starts.pop(key, None)
        self._probes.taken(key)
        self._ranked = [other for other in self._ranked if other != key]
        self._candidates.take(key)

    def window(self) -> int:
        return min(1 + self._pages // _PAGES_PER_REQUEST, _WIDEST_WINDOW)

    def _fetched(self, lead: Lead, relevance: float, meaning: Floats | None) -> int:
        """Learn from where a link led. Returns the link's level."""
        self.taken(lead.key)
        self._done[lead.key] = relevance >= RELEVANT
        self._changes += 1
        self._evidence.relevances[lead.key] = relevance
        row = self._candidates.row_of.get(lead.key)
        is_sequel = row is not None and self._candidates.known["sequence"][row] >= _AFTER_RELEVANT
        self._feedback.fetched(relevance, meaning, is_sequel=bool(is_sequel))
        if row is None:
            return 0
        level = int(self._candidates.levels[row])
        if relevance < RELEVANT and self._tunnel.demotes(level):
            rows = np.append(self._candidates.rows(), row)
            scores = self._scores(rows)
            self._candidates.levels[rows] = self._tunnel.demoted(self._candidates.levels[rows], scores)
        self._candidates.learn(row, relevance)
        self._candidates.remove(row)
        return level

    def _weigh_links(
        self, visit: Visit, summary: PageSummary, relevance: float, level: int
    ) -> dict[str, float]:
        """Add a page's evidence to its links, and return their scores."""
        links: dict[str, Lead] = {}
        for link in visit.links:
            if link.key not in self._done and (link.key not in links or not links[link.key].text):
                links[link.key] = link
        # A bare index is irrelevant for want of text, which is no mark against what it lists.
        speaks = relevance >= RELEVANT or (visit.lead.found_by != "ascent" and len(summary.text) > len(links))
        own = [link for link in links.values() if link.element not in summary.menu_links]
        menu = [link for link in links.values() if link.element in summary.menu_links]
        self._feedback.brought(len(links.keys() - self._candidates.row_of.keys()))
        scores: dict[str, float] = {}
        for group in (own, menu):
            for batch in batched(group, _BATCH):
                if self._candidates.room < len(batch):  # some that this page has just brought may be evicted
                    scores |= self._note_scores([key for key in links if key in self._candidates.row_of])
                rows = self._enter(batch, level if group is own else max(level, 1))
                if group is own and speaks:
                    self._evidence.inherit(rows, batch, summary, relevance)
        self._evidence.arrange(visit, summary, relevance)
        self._candidates.aim(self._feedback.directions())
        return scores | self._note_scores([key for key in links if key in self._candidates.row_of])

    def _note_scores(self, keys: list[str]) -> dict[str, float]:
        rows = np.array([self._candidates.row_of[key] for key in keys], dtype=np.intp)
        scores = self._scores(rows)
        self._priorities.update(zip(keys, self._ranks(rows, scores).tolist(), strict=True))
        return dict(zip(keys, scores.tolist(), strict=True))

    def _enter(self, leads: Sequence[Lead], level: int) -> Rows:
        """The rows of these leads, which become candidates if they are not yet."""
        candidates = self._candidates
        if candidates.room < len(leads):
            self._evict()
        if new := [lead for lead in leads if lead.key not in candidates.row_of]:
            self._evidence.add(new, level, self._language, self.start_folders)
        rows = np.array([candidates.row_of[lead.key] for lead in leads], dtype=np.intp)
        direct = (candidates.known["label"][rows] >= RELEVANT) | (candidates.known["words"][rows] >= 1)
        candidates.levels[rows] = np.where(direct, 0, np.minimum(candidates.levels[rows], level))
        return rows

    def _scores(self, rows: Rows) -> Floats:
        return link_scores(self._candidates.evidence(rows), self._feedback)

    def _ranks(self, rows: Rows, scores: Floats) -> Floats:
        return np.where(self._tunnel.spent(self._candidates.levels[rows]), scores + _SPENT_PRIORITY, scores)

    def _rank(self) -> None:
        self._changes = 0
        rows = self._candidates.rows()
        scores = self._scores(rows)
        best = self._candidates.best(rows, self._ranks(rows, scores), _CHOICES)
        if self._evicted and self._candidates.levels[rows].all():  # better links wait in the frontier
            best = []
        probe = self._probes.due(float(scores.max(initial=0)))
        self._ranked = [probe, *best] if probe else best

    def _evict(self) -> None:
        rows = self._candidates.rows()
        worst = rows[np.argsort(self._ranks(rows, self._scores(rows)))[:_BATCH]]
        self._evicted += int(np.count_nonzero(self._candidates.levels[worst] == 0))
        for row in worst.tolist():
            self._candidates.remove(row)
