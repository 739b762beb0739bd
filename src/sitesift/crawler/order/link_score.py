"""How promising a link is: the chance that it leads to a relevant page, or reveals some."""

import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import unquote

import numpy as np

from sitesift.crawler.order.base import Lead
from sitesift.crawler.order.feedback import DIRECTIONS, Feedback
from sitesift.crawler.order.page_summary import PageSummary
from sitesift.embedding import Floats
from sitesift.page.parse import Node

# What is known of a waiting URL. Each page that links to it adds to the sums, or raises the greatest values.
EVIDENCE = (
    "label",  # closeness to the topic of its anchor and URL, or of its metadata
    "best_anchor",  # of any link to it, such as one to a section
    "words",  # the weights of the table's words in its label
    "strangeness",  # how little the embedding knows of those words
    "below",  # closeness of a list that it is the caption of: a chapter's sections
    "list",  # closeness of a list that it stands in, taken as a whole
    "parents",
    "parent_relevance",
    "best_parent",
    "endorsement",  # from relevant parents only: its authority within the topic
    "hub",  # closeness of the parents' other links
    "listed_by",  # the relevance of a page that lists it and says little else
    "sequence",  # the relevance of a page that has it as the next, the previous or the one above
    "siblings",  # fetched pages that stand in one list with it
    "sibling_relevance",
    "best_sibling",
    "caption",  # the relevance of the page that heads such a list
    "mentions",
    "context",  # closeness of the text around each mention
    "lookalikes",  # fetched pages whose labels were like its own
    "lookalike_relevance",
    "neighbours",  # fetched pages in its folder
    "neighbour_relevance",
    "contents",  # whether it is called a table of contents or the like
    "ancestor",  # whether it is a folder above a fetched page; most for the highest
    "folder_index",
    "under_start",
)

# The relevance assumed of a page that nothing is known about.
UNKNOWN_RELEVANCE = 0.15
# A page that is more relevant than this is the topic's own overview, which says no more of its like.
AMPLE_RELEVANCE = 0.5

# A label this close to the topic is evidence by itself, for a URL that no page with text links to.
_TELLING_LABEL = 0.2
_TOPIC_WORD = 0.1  # what one of the topic's own words adds to that
# Fetched pages are averaged with this much that was neither relevant nor irrelevant.
_LOOKALIKE_DOUBT, _NEIGHBOUR_DOUBT, _SIBLING_DOUBT = 0.2, 3, 0.5

# Log odds for each of `features`, from benchmarks/fit_link_scores.py. The first is for a closed site such as
# a manual, where structure tells most. The second is for an open web, where each page brings many new links.
WEIGHTS = {
    "base": (-2.46, -2.77),
    "label": (1.97, 3.02),
    "best_label": (0.96, 0.0),
    "label_alone": (2.11, 2.11),
    "words": (0.14, 0.14),
    "below": (0.65, 0.0),
    "label_when_scarce": (0.83, 0.61),
    "parents": (0.17, 0.94),
    "best_parent": (0.9, 0.45),
    "strange": (0.63, 0.2),
    "endorsement": (0.0, 0.49),
    "hub": (0.0, 1.91),
    "popular": (-0.03, -0.3),
    "listed_by": (1.12, 0.0),
    "sequence": (4.0, 2.0),
    "siblings": (0.0, 1.11),
    "sibling_total": (0.26, 0.35),
    "context": (0.38, 1.35),
    "mentions": (-0.32, -0.04),
    "lookalikes": (1.4, 3.73),
    "neighbours": (0.31, 0.28),
    "like_relevant": (1.17, 0.64),
    "like_irrelevant": (-0.19, -5.27),
    "commonplace": (-1.72, -2.64),
    "contents": (2.5, 2.0),
    "ancestor": (1.2, 1.0),
    "folder_index": (1.0, 1.0),
    "list": (1.09, 0.0),
    "best_sibling": (2.06, 0.0),
    "caption": (3.0, 0.0),
    "under_start": (0.015, 0.015),
}

_CONTEXT_CHARACTERS = 80
_LONGEST_BLOCK = 20_000
_LONGEST_LABEL = 600
_ENDING = re.compile(r"(?:index)?\.[a-z][a-z0-9]{1,4}$")
_SEPARATORS = re.compile(r"[\W_]+")


def features(known: Mapping[str, Floats], site: Feedback) -> dict[str, Floats]:
    """`known` has the `EVIDENCE`, and each label's closeness to the feedback's `DIRECTIONS`."""
    parents, scarcity = np.maximum(known["parents"], 1), site.scarcity
    inherited = np.where(known["parents"] > 0, known["parent_relevance"] / parents, UNKNOWN_RELEVANCE)
    telling = np.maximum(known["label"] - _TELLING_LABEL, 0) + _TOPIC_WORD * (known["words"] >= 1)
    best_label = np.maximum(np.maximum(known["label"], known["best_anchor"]), known["below"])
    as_known = (
        "label",
        "below",
        "list",
        "best_sibling",
        "caption",
        "best_parent",
        "listed_by",
        "under_start",
    )
    return {name: known[name] for name in (*as_known, *DIRECTIONS)} | {
        "base": np.ones_like(parents),
        "best_label": best_label,
        "label_alone": telling * (known["parents"] == 0),
        "words": np.minimum(known["words"], 1),
        "parents": inherited,
        "strange": inherited * known["strangeness"],  # a name that says nothing leans on its parents
        "endorsement": np.log1p(known["endorsement"]),
        "popular": np.log1p(known["parents"]),
        "sequence": known["sequence"] * site.sequence_trust,
        "hub": known["hub"] / parents,
        "siblings": known["sibling_relevance"] / (known["siblings"] + _SIBLING_DOUBT),
        "sibling_total": np.tanh(known["sibling_relevance"]),
        "context": known["context"] / (known["mentions"] + 1),
        "mentions": np.log1p(known["mentions"]),  # what every page mentions is a general subject
        "lookalikes": known["lookalike_relevance"] / (known["lookalikes"] + _LOOKALIKE_DOUBT),
        "neighbours": known["neighbour_relevance"] / (known["neighbours"] + _NEIGHBOUR_DOUBT),
        # Looking ahead: while relevant pages are scarce, a link is worth what it may reveal.
        "label_when_scarce": best_label * scarcity,
        **{name: known[name] * scarcity for name in ("contents", "ancestor", "folder_index")},
    }


def link_scores(known: Mapping[str, Floats], site: Feedback) -> Floats:
    """From 0 to 1, for each row of the evidence."""
    weights = np.array(list(WEIGHTS.values()), np.float32) @ np.array(
        [1 - site.openness, site.openness], np.float32
    )
    values = features(known, site)
    odds = weights @ np.array([values[name] for name in WEIGHTS], np.float32)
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
