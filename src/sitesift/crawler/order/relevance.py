"""The topic's weight table, and the relevance calculator that uses it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from sitesift.crawler.order.page_summary import PageSummary
from sitesift.embedding import Floats, embedding, plain_words, unit
from sitesift.errors import InputError
from sitesift.page.stop_words import is_stop_word
from sitesift.page.words import ENGLISH, stem, terms, words

# The threshold with the best F-measure over 43 topics of a labelled encyclopedia.
RELEVANT = 0.3

_LONGEST_TOPIC = 1000
# The opening of a page gave better judgements than the whole of it.
_EMBEDDED_CHARACTERS = 2000
# A word in the title or description counts as this many in the text.
_HEADING_COUNT = 2
# So many mentions give a word half its weight, and no number of them gives more than all of it.
_HALF_COUNT = 2
# What a full match of the words adds to closeness in meaning, and what it is worth alone. It is worth more
# on pages that the English embedding cannot read.
_WORDS_BONUS, _WORDS_ALONE, _WORDS_ALONE_FOREIGN = 0.1, 0.45, 0.65
# English text has fewer characters beyond ASCII than this.
_FOREIGN_SHARE = 0.15
# In languages that write compounds as one word, a term this long is looked for inside others too.
_COMPOUND_PART = 5

# The table learns from the opening words of the first pages. A learned word weighs less than the user's.
_LEARNED_WORDS, _LEARNED_WEIGHT = 20, 0.5
_OPENING_CHARACTERS, _LEARNING_PAGES = 800, 500
# Pages that count as seen without the word, so that one page alone cannot make it weigh much.
_DOUBT = 3
# A word's share of the relevant pages must exceed twice its share of the others by this much.
_LEAST_LEAD = 0.1


class WeightTable:
    """The user's words at weight 1, and the words that set relevant pages apart from the others."""

    def __init__(self, topic: str) -> None:
        typed = list(dict.fromkeys(words(topic)))
        self.own = [word for word in typed if not is_stop_word(word)] or typed
        self._pages = {True: 0, False: 0}
        self._having = {True: Counter[str](), False: Counter[str]()}
        self._learned: dict[str, float] = {}
        self._languages: set[str] = set()

    def weights(self) -> dict[str, float]:
        return dict.fromkeys(self.own, 1.0) | self._learned

    def learn(self, summary: PageSummary, relevant: bool) -> None:
        if sum(self._pages.values()) >= _LEARNING_PAGES:
            return
        self._pages[relevant] += 1
        self._having[relevant].update(
            set(plain_words(f"{summary.heading} {summary.text[:_OPENING_CHARACTERS]}".lower()))
        )
        self._languages.add(summary.language)
        count = self._pages[True]
        if relevant and (count <= 4 or count.bit_count() <= 2):  # ever more rarely, as the table settles
            self._learned = self._telling_words(summary.language)

    def _telling_words(self, language: str) -> dict[str, float]:
        inside, outside = self._having[True], self._having[False]
        lead = {
            word: count / (self._pages[True] + _DOUBT) - 2 * outside[word] / (self._pages[False] + 1)
            for word, count in inside.most_common(10 * _LEARNED_WORDS)
            if count > 1 and len(word) > 1 and not any(is_stop_word(word, each) for each in self._languages)
        }
        stems = {stem(word, language) for word in self.own}
        learned: dict[str, float] = {}
        for word in sorted(lead, key=lambda word: (-lead[word], word)):
            if (
                lead[word] > _LEAST_LEAD
                and len(learned) < _LEARNED_WORDS
                and stem(word, language) not in stems
            ):
                stems.add(stem(word, language))
                learned[word] = round(_LEARNED_WEIGHT * lead[word], 2)
        return learned


class Topic:
    def __init__(self, topic: str) -> None:
        if len(topic) > _LONGEST_TOPIC:
            raise InputError(f"A topic may have at most {_LONGEST_TOPIC:,} characters. Give a few words.")
        self.table = WeightTable(topic)
        if not self.table.own:
            raise InputError("The topic has no words. Give some, as in --topic 'solar power'.")
        # Pages speak of one bird where the topic says "birds", and write names with a capital.
        forms = [(word, word.removesuffix("s"), word.title()) for word in self.table.own]
        self.meaning = unit(np.sum([embedding().of_word(form) for each in forms for form in each], axis=0))
        # Picking out the words that begin like the topic's is much quicker than stemming them all.
        starts = [re.escape(word[:3]) for word in self.table.own]
        pattern = "|".join(rf"{start}(?<![^\W_]{start})\w*" for start in starts)
        self._beginnings = re.compile(pattern) if topic.isascii() else None
        vectors = embedding().vectors
        self._along, self._squares = vectors @ self.meaning, np.einsum("ij,ij->i", vectors, vectors)

    def relevance(self, summary: PageSummary) -> float:
        return self.judge(summary)[0]

    def judge(self, summary: PageSummary) -> tuple[float, Floats | None]:
        """The page's relevance, from 0 to 1, and its meaning if it is in English.

        Only the user's words count, so that a relevance does not hang on what came before it.
        """
        match = self._match(summary)
        opening = f"{summary.heading} {summary.text} {summary.listed}"[:_EMBEDDED_CHARACTERS]
        foreign = len(opening) - len(opening.encode("ascii", "ignore")) > _FOREIGN_SHARE * len(opening)
        if foreign or summary.language != ENGLISH:
            return round(_WORDS_ALONE_FOREIGN * match, 3), None
        meaning = embedding().of_page(opening)
        relevance = max(float(meaning @ self.meaning) + _WORDS_BONUS * match, _WORDS_ALONE * match)
        return round(min(relevance, 1.0), 3), meaning

    def closeness(self, passages: Sequence[str]) -> Floats:
        """Nearly the cosine of each passage and the topic, at two look-ups a token."""
        tokens, counts = embedding().tokens(passages)
        owners = np.repeat(np.arange(len(passages)), counts)
        along = np.bincount(owners, self._along[tokens], minlength=len(passages))
        squares = np.bincount(owners, self._squares[tokens], minlength=len(passages))
        return np.asarray(along / np.sqrt(squares + 1e-9), dtype=np.float32)

    def term_weights(self, language: str) -> dict[str, float]:
        return {stem(word, language): weight for word, weight in reversed(self.table.weights().items())}

    def _match(self, summary: PageSummary) -> float:
        """From 0 to 1: halfway between how well the best word is matched and how well all are."""
        text = " ".join([*[summary.heading] * _HEADING_COUNT, summary.text])
        if summary.language == ENGLISH and self._beginnings:
            text = " ".join(self._beginnings.findall(text.lower()))
        found = terms(text, summary.language)
        own = [word for word in self.table.own if not is_stop_word(word, summary.language)] or self.table.own
        joined = " ".join(found) if summary.language != ENGLISH else ""
        counts = [
            joined.count(term) if joined and len(term) >= _COMPOUND_PART else found.count(term)
            for term in (stem(word, summary.language) for word in own)
        ]
        matches = [count / (count + _HALF_COUNT) for count in counts]
        return (max(matches) + sum(matches) / len(matches)) / 2
