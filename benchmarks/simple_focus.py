"""The simple topic crawl that ours must beat."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from sitesift.crawler.order.base import Lead, Visit
from sitesift.crawler.order.rating import RatingOrder
from sitesift.crawler.order.relevance import Topic
from sitesift.embedding import embedding
from sitesift.urls import folder_of

_UNKNOWN_FOLDER = 0.15


class SimpleFocus(RatingOrder):
    """The start page's links first. Then by closeness of anchor and URL, plus the folder's mean relevance."""

    def __init__(self, topic: str) -> None:
        super().__init__(None, Topic(topic))
        self._waiting: dict[str, tuple[bool, float, str]] = {}
        self._relevances = defaultdict(list)

    def admit(self, leads: Sequence[Lead]) -> list[float]:
        labels = [f"{lead.text} {lead.key.partition('/')[2].removesuffix('.html')}" for lead in leads]
        closeness = embedding().of_labels(labels)[0] @ self.topic.meaning
        for lead, close in zip(leads, closeness.tolist(), strict=True):
            self._waiting[lead.key] = lead.depth <= 1, close, folder_of(lead.url)
        return super().admit(leads)

    def visit(self, visit: Visit):
        rating = super().visit(visit)
        self._relevances[folder_of(visit.lead.url)].append(rating.relevance)
        return rating

    def taken(self, key: str) -> None:
        self._waiting.pop(key, None)

    def choices(self) -> Sequence[str]:
        means = {folder: fmean(each) for folder, each in self._relevances.items()}

        def worth(key: str) -> tuple[bool, float]:
            is_near, close, folder = self._waiting[key]
            return is_near, close + means.get(folder, _UNKNOWN_FOLDER)

        return [max(self._waiting, key=worth)] if self._waiting else []
