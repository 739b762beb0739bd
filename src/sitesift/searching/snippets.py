"""The few lines of a page that show best why it matched."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from sitesift.page.words import word_spans
from sitesift.searching.index import Word
from sitesift.searching.record import BODY, Record
from sitesift.searching.vocabulary import index_terms

_CHARACTERS = 240
_LEAD_CHARACTERS = 50
# About as many terms as follow the lead.
_WINDOW_TERMS = 25
_MORE = "…"


def snippet(
    text: str, language: str, record: Record, words: Sequence[Word]
) -> tuple[str, tuple[tuple[int, int], ...]]:
    """Plain text on one line, and where the words are in it."""
    if not text:
        return "", ()
    term_starts, text_starts = np.frombuffer(record.passages, np.uint32).reshape(-1, 2).T.tolist()
    best = _densest(record, words)
    passage = int(np.searchsorted(term_starts, best, "right")) - 1 if best else 0
    start = text_starts[passage]
    end = text_starts[passage + 2] if passage + 2 < len(text_starts) else len(text)
    near = " ".join(text[start:end].split())
    at = next(islice(word_spans(near), best - term_starts[passage], None))[0] if best else 0
    left = _word_start(near, at)
    right = _word_end(near, left + _CHARACTERS)
    before = _MORE if left or start else ""
    after = _MORE if right < len(near) or end < len(text) else ""
    shown = before + near[left:right] + after
    return shown, _highlights(shown, language, {term for word in words for term in word.terms})


def _highlights(text: str, language: str, sought: set[str]) -> tuple[tuple[int, int], ...]:
    spans: list[tuple[int, int]] = []
    for (start, end), term in zip(word_spans(text), index_terms(text, language), strict=True):
        if term in sought:
            joins_last = spans and text[spans[-1][1] : start] in ("", "_", "-", ".")
            spans.append((spans.pop()[0] if joins_last else start, end))
    return tuple(spans)


def _densest(record: Record, words: Sequence[Word]) -> int:
    """Where the first window with most of the words starts, among the body's terms. Rare words break ties."""
    body = np.frombuffer(record.zone(BODY), np.uint32)
    places = [np.flatnonzero(body == code) for word in words for code in word.codes]
    worth = [1 + 1 / word.pages for word in words for _ in word.terms]
    present = [(own, value) for own, value in zip(places, worth, strict=True) if len(own)]
    if not present:
        return 0
    starts = np.sort(np.concatenate([own for own, _ in present]))
    scores = sum(
        value * (np.searchsorted(own, starts + _WINDOW_TERMS) > np.searchsorted(own, starts))
        for own, value in present
    )
    return int(starts[np.argmax(scores)])


def _word_start(text: str, at: int) -> int:
    """A little before `at`: where its sentence starts, if that is near."""
    earliest = at - _LEAD_CHARACTERS
    if earliest <= 0:
        return 0
    if (stop := text.rfind(". ", earliest, at)) >= 0:
        return stop + 2
    return text.find(" ", earliest, at) + 1 or earliest


def _word_end(text: str, limit: int) -> int:
    if limit >= len(text):
        return len(text)
    space = text.rfind(" ", limit - _LEAD_CHARACTERS, limit + 1)
    return space if space >= 0 else limit
