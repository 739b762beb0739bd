"""What a page says of each of its links, noted in the candidates' rows."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np

from sitesift.crawler.order.base import Lead
from sitesift.crawler.order.candidates import Candidates, Rows
from sitesift.crawler.order.exploring import folder_indexed, is_contents
from sitesift.crawler.order.feedback import Feedback, hint
from sitesift.crawler.order.link_lists import LinkList, link_lists
from sitesift.crawler.order.page_summary import PageSummary
from sitesift.crawler.order.relevance import Topic
from sitesift.embedding import embedding, unit
from sitesift.page.words import terms

# A page that lists this many links says half as much of each as a short one does.
_LONG_LIST = 50
_REMEMBERED_LISTS = 50_000
_LONGEST_LABEL = 600
# An anchor that one page has for so many URLs says nothing of them, as "Read more" does.
_STOCK_USES = 3
_ENDING = re.compile(r"(?:index)?\.[a-z][a-z0-9]{1,4}$")
_SEPARATORS = re.compile(r"[\W_]+")
_SEQUENCE = re.compile(r"(?:next|prev(?:ious)?|up)\b", re.IGNORECASE)
_SEQUENCE_KEYS = ("n", "p", "u")


class LinkEvidence:
    def __init__(self, topic: Topic, candidates: Candidates, feedback: Feedback) -> None:
        self.merits: dict[str, float] = {}  # of the pages fetched, by key
        self._topic, self._candidates, self._feedback = topic, candidates, feedback
        self._lists_met: set[int] = set()

    def add(self, leads: Sequence[Lead], level: int, depth: float, language: str) -> Rows:
        """Make candidates of these, with what their own words and URLs say."""
        labels, paths = _labels(leads), [_folder_names(lead.key) for lead in leads]
        vectors, strangeness = embedding().of_labels(labels)
        self._feedback.labelled(vectors)
        aim, notes = self._feedback.aim(), self._candidates.notes
        rows = self._candidates.add([lead.key for lead in leads], vectors, vectors @ aim, level)
        distinct = list(set(paths))
        path_closeness = dict(zip(distinct, embedding().of_labels(distinct)[0] @ aim, strict=True))
        weights = self._topic.term_weights(language)
        found = (weights.keys() & terms(" ".join(each), language) for each in zip(labels, paths, strict=True))
        notes["words"][rows] = [min(sum(map(weights.__getitem__, each)), 1) for each in found]
        notes["path"][rows] = list(map(path_closeness.__getitem__, paths))
        notes["strangeness"][rows] = strangeness
        notes["depth"][rows] = depth
        notes["folder_index"][rows] = [folder_indexed(lead.key) is not None for lead in leads]
        notes["folder_depth"][rows] = [lead.key.partition("?")[0].count("/") for lead in leads]
        return rows

    def arrange(self, links: Sequence[Lead], summary: PageSummary, merit: float, new: set[str]) -> None:
        """Note where the page puts its links: in which lists, under which captions, and in which roles."""
        candidates = self._candidates
        waiting = [link for link in links if link.key in candidates.row_of]
        if hint(merit):
            apart = (link for link in waiting if link.element not in summary.prose_links)
            listed = self.rows([link for link in apart if link.element not in summary.menu_links])
            # Near 1 for a table of contents, which is little but its links.
            bareness = (len(summary.listed) / (len(summary.listed) + len(summary.text) + 1)) ** 0.5
            candidates.raise_to("listed_by", listed, hint(merit) * bareness / (1 + len(listed) / _LONG_LIST))
            candidates.raise_to(
                "sequence", self.rows(list(filter(_is_in_sequence, waiting))), hint(merit) ** 2
            )
        candidates.raise_to("contents", self.rows([k for k in waiting if k.key in new and is_contents(k)]), 1)
        if len(self._lists_met) > _REMEMBERED_LISTS:
            self._lists_met.clear()
        for each in link_lists(links):  # a menu's lists count too, but only once
            if (identity := hash(tuple(link.key + link.text for link in each.links))) not in self._lists_met:
                self._lists_met.add(identity)
                self._read_list(each, new)

    def rows(self, links: Sequence[Lead]) -> Rows:
        row_of = self._candidates.row_of
        return np.fromiter({row_of[link.key] for link in links if link.key in row_of}, np.intp)

    def _read_list(self, each: LinkList, new: set[str]) -> None:
        candidates, caption = self._candidates, each.caption_link
        members = [*each.links, caption] if caption else each.links
        rows = self.rows(members)
        if not len(rows):
            return
        candidates.list_together(
            rows, [self.merits[key] for key in {k.key for k in members} & self.merits.keys()]
        )
        aim = self._feedback.aim()
        vectors, _ = embedding().of_labels([*(link.text for link in each.links), each.caption])
        places = [at for at, link in enumerate(each.links) if link.key in candidates.row_of]
        named = np.array([candidates.row_of[each.links[at].key] for at in places], np.intp)
        candidates.raise_to("label", named, vectors[places] @ aim)
        candidates.raise_to(
            "list", rows, float(unit(vectors.sum(axis=0)) @ aim) / (1 + len(rows) / _LONG_LIST)
        )
        if caption and (head := candidates.row_of.get(caption.key)) is not None:
            below = self.rows([link for link in each.links if link.key in new and link.key != caption.key])
            candidates.raise_to("depth", below, candidates.notes["depth"][head] + 1)


def _labels(leads: Sequence[Lead]) -> list[str]:
    """In `<p>Etna erupted. <a>Read more</a></p>`, the text around the link speaks for it."""
    uses = Counter(lead.text for lead in leads)
    labels = []
    for lead in leads:
        block = lead.element.parent if lead.element is not None and uses[lead.text] >= _STOCK_USES else None
        is_alone = block is not None and len(block.find_all("a", limit=2)) == 1
        labels.append(_label(block.text if block is not None and is_alone else lead.text, lead.key))
    return labels


def _label(text: str, key: str) -> str:
    """The text, and the words that the last part of the URL adds."""
    address, _, query = key.partition("?")
    name = address.rstrip("/").partition("/")[2].rpartition("/")[2]
    values = (pair.partition("=")[2] for pair in query.split("&")) if query else ()
    named = _SEPARATORS.split(unquote(" ".join((_ENDING.sub("", name), *values))))
    text = _ENDING.sub("", text[:_LONGEST_LABEL])
    folded = text.lower()
    return " ".join([text, *(word for word in named if word.lower() not in folded)])[:_LONGEST_LABEL]


def _folder_names(key: str) -> str:
    return unquote(" ".join(key.partition("?")[0].rstrip("/").split("/")[1:-1]))


def _is_in_sequence(link: Lead) -> bool:
    """Whether it leads to the next page, the previous one or the one above, as in a book."""
    if _SEQUENCE.fullmatch(link.text.strip(" «»‹›←→<>")):
        return True
    return link.element is not None and (
        _SEQUENCE.match(link.element.attr("rel") or "") is not None
        or (link.element.attr("accesskey") or "").lower() in _SEQUENCE_KEYS
    )
