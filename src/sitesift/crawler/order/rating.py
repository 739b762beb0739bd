"""The base of every order that reads pages: the topic, if any, and a rebuild from an earlier run."""

from collections.abc import Iterable

from sitesift.crawler.order.ascent import Ascent
from sitesift.crawler.order.base import Lead, Outcome, Rating, Visit
from sitesift.crawler.order.breadth_first import BreadthFirst
from sitesift.crawler.order.page_summary import PageSummary, Summariser, text_summary
from sitesift.crawler.order.relevance import RELEVANT, Topic
from sitesift.embedding import Floats


class RatingOrder(BreadthFirst):
    """By itself it gives each page its relevance, but does not steer by it."""

    reads_pages = True

    def __init__(self, ascent: Ascent | None, topic: Topic | None) -> None:
        super().__init__(ascent)
        self.topic = topic
        self.summariser = Summariser()

    def visit(self, visit: Visit) -> Rating:
        super().visit(visit)
        if self.topic is None:
            return Rating()
        summary = self.summariser.summary(visit)
        relevance, meaning = self.topic.judge(summary)
        self.topic.table.learn(summary, relevance >= RELEVANT)
        return Rating(relevance, relevance >= RELEVANT, self.follow(visit, summary, relevance, meaning))

    def follow(
        self, visit: Visit, summary: PageSummary, relevance: float, meaning: Floats | None
    ) -> list[float] | None:
        """Weigh a judged page's links, and return their scores."""
        return None

    def recall(self, known: Iterable[tuple[Lead, Outcome]]) -> None:
        unlinked = []  # links come back when their pages are visited again
        for lead, outcome in known:
            if outcome == "waiting" and lead.found_by != "link":
                unlinked.append(lead)
                continue
            super().recall([(lead, outcome)])
            if outcome == "missed":
                self.missed(lead)
        self.admit(unlinked)

    def relevance_of(self, text: str) -> float | None:
        return self.topic.relevance(text_summary(text, text)) if self.topic else None

    def weight_table(self) -> dict[str, float]:
        return self.topic.table.weights() if self.topic else {}
