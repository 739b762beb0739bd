"""How promising a link is: the chance that it leads to a relevant page."""

import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import unquote

import numpy as np

from sitesift.crawler.order.base import Lead
from sitesift.crawler.order.page_summary import PageSummary
from sitesift.embedding import Floats
from sitesift.page.parse import Node

# What is known of a waiting URL. Each page that links to it adds to the sums.
EVIDENCE = (
    "label",  # closeness to the topic of its anchor and URL, or of its metadata
    "words",  # the weights of the table's words in those
    "strangeness",  # how little the embedding knows of those words
    "parents",
    "parent_relevance",
    "endorsement",  # from relevant parents only: its authority within the topic
    "hub",  # closeness of the parents' other links
    "siblings",  # relevance of the pages that its parents' other links led to
    "mentions",
    "context",  # closeness of the text around each mention
    "lookalikes",  # fetched pages whose labels were like its own
    "lookalike_relevance",
    "neighbours",  # fetched pages in its folder
    "neighbour_relevance",
    "under_start",
)

# The relevance assumed of a page that nothing is known about.
_UNKNOWN_RELEVANCE = 0.15

# A label this close to the topic is evidence by itself, for a URL that no page with text links to.
_TELLING_LABEL = 0.2
_TOPIC_WORD = 0.1  # what one of the topic's own words adds to that
# Lookalikes and neighbours are averaged with this much that was neither relevant nor irrelevant.
_LOOKALIKE_DOUBT, _NEIGHBOUR_DOUBT = 0.2, 3

# Log odds for each of `features`, tuned on crawls of a labelled encyclopedia for 43 topics.
_WEIGHTS = {
    "label": 3.0,
    "label_alone": 12.0,
    "words": 0.15,
    "parents": 0.9,
    "strange": 0.6,
    "endorsement": 0.52,
    "hub": 3.0,
    "siblings": 1.8,
    "context": 0.7,
    "mentions": -0.15,
    "lookalikes": 4.5,
    "neighbours": 0.5,
    "under_start": 0.015,
}
_BASE = -4.0

_CONTEXT_CHARACTERS = 80
_LONGEST_BLOCK = 20_000
_LONGEST_LABEL = 600
_ENDING = re.compile(r"(?:index)?\.[a-z][a-z0-9]{1,4}$")
_SEPARATORS = re.compile(r"[\W_]+")


def features(known: Mapping[str, Floats]) -> dict[str, Floats]:
    parents = np.maximum(known["parents"], 1)
    inherited = np.where(known["parents"] > 0, known["parent_relevance"] / parents, _UNKNOWN_RELEVANCE)
    telling = np.maximum(known["label"] - _TELLING_LABEL, 0) + _TOPIC_WORD * (known["words"] >= 1)
    return {
        "label": known["label"],
        "label_alone": telling * (known["parents"] == 0),
        "words": np.minimum(known["words"], 1),
        "parents": inherited,
        "strange": inherited * known["strangeness"],  # a name that says nothing leans on its parents
        "endorsement": np.log1p(known["endorsement"]),
        "hub": known["hub"] / parents,
        "siblings": np.where(known["parents"] > 0, known["siblings"] / parents, _UNKNOWN_RELEVANCE),
        "context": known["context"] / (known["mentions"] + 1),
        "mentions": np.log1p(known["mentions"]),  # what every page mentions is a general subject
        "lookalikes": known["lookalike_relevance"] / (known["lookalikes"] + _LOOKALIKE_DOUBT),
        "neighbours": known["neighbour_relevance"] / (known["neighbours"] + _NEIGHBOUR_DOUBT),
        "under_start": known["under_start"],
    }


def link_scores(known: Mapping[str, Floats]) -> Floats:
    """From 0 to 1, for each row of `EVIDENCE`."""
    odds = sum((_WEIGHTS[name] * value for name, value in features(known).items()), np.float32(_BASE))
    return np.asarray(1 / (1 + np.exp(-odds)))


def label_of(lead: Lead) -> str:
    """The lead's text, and the words that the last part of its URL adds."""
    address, _, query = lead.key.partition("?")
    name = address.rstrip("/").partition("/")[2].rpartition("/")[2]
    values = (pair.partition("=")[2] for pair in query.split("&")) if query else ()
    named = _SEPARATORS.split(unquote(" ".join((_ENDING.sub("", name), *values))))
    text = _ENDING.sub("", lead.text[:_LONGEST_LABEL])
    folded = text.lower()
    return " ".join([text, *(word for word in named if word.lower() not in folded)])[:_LONGEST_LABEL]


def contexts(links: Sequence[Lead], summary: PageSummary) -> Iterator[str]:
    """The text around each link. For one that stands alone, as in a list, around a mention of its words."""
    blocks: dict[Node | None, tuple[str, str]] = {None: (summary.text, summary.text.lower())}
    cursors: dict[Node | None, int] = {}
    for link in links:
        block = (
            link.element.parent if link.element is not None and link.element in summary.prose_links else None
        )
        if block is not None and block not in blocks:
            text = " ".join(block.text[:_LONGEST_BLOCK].split())
            blocks[block] = (text, text.lower())
        text, folded = blocks[block]
        anchor = link.text.partition(" (")[0].lower()
        place = folded.find(anchor, cursors.get(block, 0)) if anchor else -1
        if place < 0:
            yield ""
            continue
        if block is not None:  # two links in one block may both say "more"
            cursors[block] = place + 1
        yield text[max(0, place - _CONTEXT_CHARACTERS) : place + len(anchor) + _CONTEXT_CHARACTERS]
