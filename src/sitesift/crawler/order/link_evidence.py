"""What a page says of each of its links, noted in the candidates' rows."""

from collections.abc import Sequence

import numpy as np

from sitesift.crawler.order.base import Lead, Visit
from sitesift.crawler.order.candidates import Candidates, Rows
from sitesift.crawler.order.feedback import Feedback
from sitesift.crawler.order.hubs import folder_indexed, is_contents, is_in_sequence
from sitesift.crawler.order.link_lists import link_lists
from sitesift.crawler.order.link_score import AMPLE_RELEVANCE, UNKNOWN_RELEVANCE, contexts, label_of
from sitesift.crawler.order.page_summary import PageSummary
from sitesift.crawler.order.relevance import Topic
from sitesift.embedding import embedding, unit
from sitesift.page.words import terms

# A page that lists this many links says half as much of each as a short one does.
_LONG_LIST = 50
_REMEMBERED_LISTS = 50_000


class LinkEvidence:
    def __init__(self, topic: Topic, candidates: Candidates, feedback: Feedback) -> None:
        self.relevances: dict[str, float] = {}  # of the pages fetched, by key
        self._topic, self._candidates, self._feedback = topic, candidates, feedback
        self._lists_met: set[int] = set()

    def add(self, leads: Sequence[Lead], level: int, language: str, start_folders: tuple[str, ...]) -> None:
        """Make candidates of these, with what their own words and URLs say."""
        labels = list(map(label_of, leads))
        vectors, strangeness = embedding().of_labels(labels)
        self._feedback.labelled(vectors)
        rows, known = (
            self._candidates.add([lead.key for lead in leads], vectors, level),
            self._candidates.known,
        )
        weights = self._topic.term_weights(language)
        known["label"][rows] = vectors @ self._topic.meaning
        known["strangeness"][rows] = strangeness
        known["words"][rows] = [
            sum(weights[term] for term in weights.keys() & terms(label, language)) for label in labels
        ]
        known["under_start"][rows] = [lead.key.startswith(start_folders) for lead in leads]
        known["folder_index"][rows] = [folder_indexed(lead.key) not in (None, lead.key) for lead in leads]

    def inherit(self, rows: Rows, links: Sequence[Lead], summary: PageSummary, relevance: float) -> None:
        """These links are the page's own, and no menu's."""
        known = self._candidates.known
        self._candidates.adopt(rows, relevance)
        known["endorsement"][rows] += min(relevance / AMPLE_RELEVANCE, 1) ** 3
        known["hub"][rows] += known["label"][rows].mean()
        around = list(contexts(links, summary))
        known["mentions"][rows] += list(map(bool, around))
        known["context"][rows] += self._topic.closeness(around)

    def arrange(self, visit: Visit, summary: PageSummary, relevance: float) -> None:
        """Note where the page puts its links: in which lists, under which captions, and in which roles."""
        candidates = self._candidates
        excess = max(relevance - UNKNOWN_RELEVANCE, 0)
        links = [link for link in visit.links if link.key in candidates.row_of]
        listed = self._rows(
            [
                link
                for link in links
                if link.element not in summary.menu_links and link.element not in summary.prose_links
            ]
        )
        # Near 1 for a table of contents, which is little but its links.
        bareness = (len(summary.listed) / (len(summary.listed) + len(summary.text) + 1)) ** 0.5
        candidates.raise_to("listed_by", listed, excess * bareness / (1 + len(listed) / _LONG_LIST))
        candidates.raise_to("sequence", self._rows(list(filter(is_in_sequence, links))), excess**2)
        candidates.raise_to("contents", self._rows(list(filter(is_contents, links))), 1)
        for link in links:
            if (folder := folder_indexed(link.key)) and visit.lead.key.startswith(folder):
                candidates.raise_to("ancestor", self._rows([link]), 1 / folder.count("/"))
        self._read_lists(visit.links)

    def _read_lists(self, links: Sequence[Lead]) -> None:
        """A menu's lists count too, but only once."""
        candidates, met = self._candidates, self._lists_met
        if len(met) > _REMEMBERED_LISTS:
            met.clear()
        for each in link_lists(links):
            if (identity := hash(tuple(link.key + link.text for link in each.links))) in met:
                continue
            met.add(identity)
            members = [*each.links, each.caption_link] if each.caption_link else each.links
            fetched = {key: self.relevances[key] for link in members if (key := link.key) in self.relevances}
            rows = self._rows(members)
            candidates.list_together(rows, each.caption_link.key if each.caption_link else None, fetched)
            vectors, _ = embedding().of_labels([each.caption, *(link.text for link in each.links)])
            for link, closeness in zip(each.links, (vectors[1:] @ self._topic.meaning).tolist(), strict=True):
                if (row := candidates.row_of.get(link.key)) is not None:
                    candidates.known["best_anchor"][row] = max(
                        candidates.known["best_anchor"][row], closeness
                    )
            whole = float(unit(vectors.sum(axis=0)) @ self._topic.meaning)
            candidates.raise_to("list", rows, whole / (1 + len(rows) / _LONG_LIST))
            if each.caption_link:
                candidates.raise_to("below", self._rows([each.caption_link]), whole)

    def _rows(self, links: Sequence[Lead]) -> Rows:
        row_of = self._candidates.row_of
        return np.fromiter({row_of[link.key] for link in links if link.key in row_of}, np.intp)
