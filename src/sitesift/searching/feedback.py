"""Relevance feedback (RM3): the words of the best pages stand for what the query left unsaid."""

from collections import Counter

import numpy as np

from sitesift.searching.candidates import Floats, Pool
from sitesift.searching.index import Index, Word
from sitesift.searching.schema import page_text, stored_text
from sitesift.searching.vocabulary import index_terms

PAGES = 10
_WORDS = 30
# Pages say early what they are about, and reading on would make long ones slow.
_CHARACTERS = 3000
# The most used terms, whose rarity is then looked up.
_SHORTLIST = 100


def standardised(scores: Floats) -> Floats:
    return (scores - float(scores.mean())) / float(scores.std() or 1)


def feedback_words(index: Index, pool: Pool, scores: Floats) -> tuple[list[Word], Floats]:
    """The words, and weights that add up to 1. A page that stands out from the rest has most of the say."""
    best = np.argsort(-scores, kind="stable")[:PAGES]
    model: dict[str, float] = {}
    for page, say in zip(best, np.exp(standardised(scores)[best]).tolist(), strict=True):
        document = pool.documents[page]
        title, text = stored_text(document, "shown_title"), page_text(document)
        terms = index_terms(
            f"{title} {title} {title} {text[:_CHARACTERS]}", stored_text(document, "language")
        )
        for term, uses in Counter(terms).items():
            model[term] = model.get(term, 0.0) + say * uses / len(terms)
    weighted = []
    for term in sorted(model, key=model.__getitem__, reverse=True):
        text = term.partition("@")[0]
        if len(text) > 1 and not text.isdigit() and not index.is_stop_word(text):
            word = index.known(text, [term], ("content",))
            if word.pages > 1:  # a word of one page links it to no other
                weighted.append((model[term] * index.rarity(word.pages), word))
        if len(weighted) == _SHORTLIST:
            break
    weighted = sorted(weighted, key=lambda pair: -pair[0])[:_WORDS]
    weights = np.array([weight for weight, _ in weighted])
    return [word for _, word in weighted], weights / (weights.sum() or 1.0)
