"""The section of a page that matches best, and the few lines of it that show why."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import tantivy

from sitesift.page.words import word_spans
from sitesift.searching.candidates import Integers
from sitesift.searching.index import Word
from sitesift.searching.page_terms import BODY, PageTerms
from sitesift.searching.schema import page_text, stored_text
from sitesift.searching.vocabulary import index_terms

_CHARACTERS = 240
_LEAD_CHARACTERS = 50
_PASSAGE_CHARACTERS = 1500
# About as many terms as follow the lead.
_WINDOW_TERMS = 25
# A section's first terms are its heading, or the name that it defines.
_HEADING_TERMS = 6
_MORE = "…"


@dataclass(frozen=True, slots=True)
class Excerpt:
    snippet: str = ""  # on one line
    highlights: tuple[tuple[int, int], ...] = ()
    anchor: str = ""
    headings: tuple[str, ...] = ()
    passage: str = ""


def excerpt(document: tantivy.Document, words: Sequence[Word], rarities: Sequence[float]) -> Excerpt:
    if not (text := page_text(document)):
        return Excerpt()
    terms, language = PageTerms.from_bytes(document["record"][0]), stored_text(document, "language")
    body = np.frombuffer(terms.zone(BODY), np.uint32)
    places = [np.flatnonzero(np.isin(body, word.codes)) for word in words]
    sections = json.loads(page_text(document, "packed_sections"))
    sections.append((len(body), len(text), "", []))
    chosen = _best_section(np.array([section[0] for section in sections]), places, rarities)
    (first_term, first, anchor, headings), (last_term, last, *_) = sections[chosen : chosen + 2]
    best = _densest([own[(own >= first_term) & (own < last_term)] for own in places], rarities)
    best = max(best, first_term)

    term_starts, text_starts = np.frombuffer(terms.stretches, np.uint32).reshape(-1, 2).T.tolist()
    stretch = int(np.searchsorted(term_starts, best, "right")) - 1 if len(body) else 0
    start = text_starts[stretch]
    end = min(last, text_starts[stretch + 2]) if stretch + 2 < len(text_starts) else last
    near = " ".join(text[start:end].split())
    at = next(islice(word_spans(near), best - term_starts[stretch], None), (0,))[0]
    left = _word_start(near, at)
    right = _word_end(near, left + _CHARACTERS)
    before = _MORE if left or start > first else ""
    after = _MORE if right < len(near) or end < last else ""
    shown = before + near[left:right] + after

    first = first if last - first <= _PASSAGE_CHARACTERS else start
    passage = text[first : min(last, _word_end(text, first + _PASSAGE_CHARACTERS))].strip()
    lit = _highlights(shown, language, {term for word in words for term in word.terms})
    return Excerpt(shown, lit, anchor, tuple(headings), passage)


def _best_section(starts: Integers, places: list[Integers], rarities: Sequence[float]) -> int:
    """BM25 among the page's sections, where a word in the heading counts extra."""
    lengths = np.diff(starts)
    scores = np.zeros(len(lengths))
    for own, rarity in zip(places, rarities, strict=True):
        before = np.searchsorted(own, starts)
        uses = np.diff(before)
        in_heading = np.searchsorted(own, starts[:-1] + np.minimum(lengths, _HEADING_TERMS)) > before[:-1]
        scores += rarity * (uses / (uses + 0.5 + 0.5 * lengths / (lengths.mean() or 1)) + 0.5 * in_heading)
    return int(np.argmax(scores))


def _highlights(text: str, language: str, sought: set[str]) -> tuple[tuple[int, int], ...]:
    spans: list[tuple[int, int]] = []
    for (start, end), term in zip(word_spans(text), index_terms(text, language), strict=True):
        if term in sought:
            joins_last = spans and text[spans[-1][1] : start] in ("", "_", "-", ".")
            spans.append((spans.pop()[0] if joins_last else start, end))
    return tuple(spans)


def _densest(places: list[Integers], rarities: Sequence[float]) -> int:
    """Where the first window with most of the words starts, among the body's terms. Rare words break ties."""
    present = [(own, 1 + rarity / 100) for own, rarity in zip(places, rarities, strict=True) if len(own)]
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
