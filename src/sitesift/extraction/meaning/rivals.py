"""The values that rival each other for one field, and the evidence for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from itertools import pairwise
from statistics import fmean

import numpy as np

from sitesift.extraction.markup.values import RATING
from sitesift.extraction.meaning import nearness, spot_features
from sitesift.extraction.meaning.clues import Clues, clues_of
from sitesift.extraction.meaning.question import VALUE_CONCEPTS, Question, abbreviates
from sitesift.extraction.meaning.spot_features import Measurer, text_concepts
from sitesift.extraction.meaning.spots import Record, Spot
from sitesift.extraction.meaning.value_kinds import (
    KINDS,
    OF_FIXED_FORM,
    is_a_vague_date,
    is_money,
    is_of_kind,
    letters_of,
    value_of,
)
from sitesift.extraction.meaning.vocabulary import (
    CONCEPTS,
    ROLES,
    bits,
    concepts_in,
    declared_rank,
    plain_words,
)
from sitesift.trees import Floats

NO_WORDS = ("by its place and its kind of value",)  # the evidence where no word speaks for a value
_MOST_RIVALS = 70  # of those on a page that no column holds: the nearest to its heading
# With no word for the field around it, a value must be this near the heading, in texts.
_BEFORE, _AFTER = 8, 30
_LIKE_THE_TITLE = 0.5
_FIGURES = re.compile(r"\d+")
_UNDER_HEADINGS = bits("ingredients instructions")
_IN_FIGURES = ("amount", "rating", "count", "duration")
_ORDERED = ("date", "count", "amount")
_FAR_LABEL = 3  # levels, and other texts in the box that it shares with the value
_VAGUE_DATE = 0.6  # how well "2 days ago" fits a date
# Nothing but a word for them tells these from other values, so without one there is no need to look.
_NEVER_UNSAID = ("total_time", "company", "location", "sku", "ingredients", "instructions", "category")
# For each kind of value, the roles of other kinds.
_ROLES_BY_KIND = {kind: sum(role.bit for role in ROLES if role.kind != kind) for kind in ("", *KINDS)}
_FITTING = 0.3  # of a column's values
_PAIR_NAMES = [
    "said_label", "said_after", "said_own", "said_near", "said_heading", "said_text", "said_name", "said",
    "label_covered", "other_label", "other_own", "other_role", "fit", "own_key", "agrees", "in_order",

    "near_label", "near_own", "near_name", "near_heading", "near_values", "same_name", "abbreviated",
    "other_figures",
]  # fmt: skip
_RIVAL_NAMES = [
    "rivals", "order", "order_after_heading", "said_order", "said_less", "longer", "same_value", "same_shown",
    "same_said", "greater", "smaller", "values", "best_key", "fitting_before",
]  # fmt: skip
_QUESTION_NAMES = ["is_role", "kind_known", "plural", *(f"kind_{kind}" for kind in KINDS)]
NAMES = [*_PAIR_NAMES, *_RIVAL_NAMES, *_QUESTION_NAMES, *spot_features.NAMES]
_SAID, _FIT = _PAIR_NAMES.index("said"), _PAIR_NAMES.index("fit")


@dataclass(slots=True)
class Rivals:
    places: list[int]  # among the spots
    values: list[Hashable]  # equal for the spots that say the same
    rows: Floats


class Contest:
    """The spots of one page, or one spot for each column of a list."""

    def __init__(self, spots: Sequence[Spot], cells: int, others: Sequence[Record] = ()) -> None:
        """The first so many spots are `cells` of columns."""
        self.spots, self._cells, self._others = spots, cells, others
        varying = {spot.text for spot in spots[:cells] if len(set(spot.texts)) > 1}
        self.clues = [clues_of(spot, varying) for spot in spots]
        self._has_figure = [
            spot.source == RATING or bool(_FIGURES.search("".join((spot.text, *spot.texts[:3]))))
            for spot in spots
        ]
        self._measurers: dict[Record, Measurer] = {}
        self._measures: dict[int, Floats] = {}

    @cached_property
    def _concepts(self) -> list[int]:
        """All that any clue of each spot says."""
        return [
            concepts_in(its.label) | concepts_in(its.after) | concepts_in(its.own) | concepts_in(its.near)
            | text_concepts(spot) | concepts_in(its.heading) & _UNDER_HEADINGS
            for spot, its in zip(self.spots, self.clues, strict=True)
        ]  # fmt: skip

    def rivals(self, question: Question) -> Rivals:
        declared = self.declared(question)
        is_mentioned = declared or any(each & question.concepts for each in self._concepts)
        needs_mention = question.concept and question.is_role and question.concept.name in _NEVER_UNSAID
        if needs_mention and question.kind == "name" and self.spots and not self.spots[0].record.is_page:
            needs_mention = False  # in a list, how its values recur may tell
        places = self._admitted(question, declared) if is_mentioned or not needs_mention else []
        if not places:
            return Rivals([], [], np.zeros((0, len(NAMES)), np.float32))
        values = [_value(self.spots[at], question) for at in places]
        pairs = np.array(
            [
                _pair_features(question, self.spots[at], self.clues[at], declared.get(value, 0))
                for at, value in zip(places, values, strict=True)
            ],
            np.float32,
        )
        among = _rival_features([self.spots[at] for at in places], values, pairs, declared)
        asked = [question.is_role, question.is_kind_known, question.words[-1].endswith("s")]
        asked += [question.kind == kind for kind in KINDS]
        rows = np.hstack(
            [pairs, among, np.tile(np.array(asked, np.float32), (len(places), 1)), self._measured(places)]
        )
        return Rivals(places, values, rows)

    def declared(self, question: Question) -> dict[Hashable, int]:
        """The values that the page declares for the field, each with the rank of its best key."""
        found: dict[Hashable, int] = {}
        if question.concept and self.spots:
            for key, texts in self.spots[0].record.metadata.items():
                if rank := declared_rank(key, question.concept, self.spots[0].record.subject):
                    for text in (" ".join(dict.fromkeys(texts)), *texts):
                        if value := value_of(text, question.kind):
                            found[value] = min(rank, found.get(value, rank))
        return found

    def evidence(self, question: Question, at: int) -> tuple[str, ...]:
        """What speaks for a spot, in words."""
        spot, clues = self.spots[at], self.clues[at]
        if spot.box is None:
            return (f"declared as {spot.source}",)
        sources = {"labelled": clues.label, "followed by": clues.after, "under the heading": clues.heading}
        found = [f"{how} {words!r}" for how, words in sources.items() if question.share_in(words)]
        marks = [each for each in f"{clues.own} {clues.near}".split() if question.share_in(each)]
        found += [f"marked {each!r}" for each in marks[:1]]
        if spot.record.likeness_to_title(spot.text) > _LIKE_THE_TITLE:
            found.append("like the page's title")
        return tuple(found) or NO_WORDS

    def _admitted(self, question: Question, declared: dict[Hashable, int]) -> list[int]:
        cells, others = [], []
        needs_figure = question.is_role and question.kind in _IN_FIGURES
        for at, spot in enumerate(self.spots):
            if needs_figure and not self._has_figure[at]:
                continue
            is_said = bool(self._concepts[at] & question.concepts)
            if not is_said and not question.is_role and at >= self._cells:
                is_said = _is_named(question, self.clues[at])
            if at < self._cells and (spot.fill >= 0 or is_said or question.kind == "prose"):
                if _may_be(question, spot, is_said):
                    cells.append(at)
            elif (
                is_said
                or (question.is_role and _is_near_heading(spot))
                or (
                    spot.box is None
                    and question.concept
                    and declared_rank(spot.source, question.concept, spot.record.subject)
                )
                or (declared and value_of(spot.text, question.kind) in declared)
            ) and _fit(question, spot):
                others.append((not is_said, abs(_from_heading(spot)), at))
        others.sort(key=lambda each: each[1] * (1 + 3 * each[0]))
        return cells + [at for _, _, at in others[:_MOST_RIVALS]]

    def _measured(self, places: Sequence[int]) -> Floats:
        waiting = defaultdict(list)
        for at in places:
            if at not in self._measures:
                waiting[self.spots[at].record].append(at)
        for record, its in waiting.items():
            if record not in self._measurers:
                self._measurers[record] = Measurer(record, self._others)
            rows = self._measurers[record].rows(
                [self.spots[at] for at in its], [self.clues[at] for at in its]
            )
            self._measures.update(zip(its, rows, strict=True))
        return np.array([self._measures[at] for at in places])


def page_value(text: str, question: Question) -> Hashable:
    value = value_of(text, question.kind)
    return letters_of(text) if value is None else value


def _value(spot: Spot, question: Question) -> Hashable:
    return page_value(spot.text, question) if spot.record.is_page else tuple(map(letters_of, spot.texts))


def _from_heading(spot: Spot) -> int:
    return spot.box.start - spot.record.heading.start if spot.box else 0


def _is_near_heading(spot: Spot) -> bool:
    return spot.box is not None and (-_BEFORE <= _from_heading(spot) <= _AFTER or spot.box.tag == "h1")


def _is_named(question: Question, clues: Clues) -> bool:
    return any(map(question.share_in, (clues.label, clues.after, clues.own))) or (
        clues.is_marked and question.nearness_to(clues.label) > 0.3
    )


def _fit(question: Question, spot: Spot) -> float:
    """The share of its values that are of the field's kind."""
    texts = spot.texts[:8] if spot.texts and not spot.record.is_page else (spot.text,)
    if allowed := question.field.enum:
        return fmean(letters_of(text) in map(letters_of, allowed) for text in texts)
    fits: list[float] = [is_of_kind(text, question.kind or "text") for text in texts]
    if question.kind == "date":
        fits = [fit or _VAGUE_DATE * is_a_vague_date(text) for fit, text in zip(fits, texts, strict=True)]
    return sum(fits) / len(texts)


def _may_be(question: Question, spot: Spot, is_said: bool) -> bool:
    """A column's dates may lack a year and its counts may be in words, so few kinds rule one out."""
    kind = question.kind
    if spot.is_section and question.concept is CONCEPTS["title"]:
        return False
    if spot.texts and len(set(spot.texts)) == 1 and spot.text.endswith((":", "：")):  # a label on its own
        return False
    if spot.pick == "old_price" and question.concept is CONCEPTS["price"]:
        return False
    if _fit(question, spot) >= _FITTING:
        return True
    if question.field.enum or is_of_kind(spot.text, "link"):
        return False
    if kind == "name" and question.is_kind_known and is_money(spot.text):  # though marked `price_color`
        return False
    if kind in OF_FIXED_FORM and question.is_kind_known:
        return is_said and any(map(str.isdigit, spot.text)) and not is_of_kind(spot.text, "date")
    if kind == "date" and question.is_kind_known:
        return len(spot.text) < 60 and (is_said or any(map(str.isdigit, "".join(spot.texts) or spot.text)))
    return is_said or not question.is_role or (kind == "prose" and not spot.record.is_page)


@lru_cache(maxsize=1024)
def _in_order(texts: tuple[str, ...], kind: str) -> float:
    """A list is often sorted by its own date, and never by the day that each author joined."""
    sizes = [size for text in texts if (size := _size(value_of(text, kind)))]
    steps = [after > before for before, after in pairwise(sizes) if after != before]
    return abs(2 * fmean(steps) - 1) if len(steps) > 2 else -1


def _pair_features(question: Question, spot: Spot, clues: Clues, agrees: int) -> list[float]:
    brief = spot.text if text_concepts(spot) or not question.is_role else ""
    name = "" if question.is_role else spot.name
    said = [
        question.share_in(each)
        for each in (clues.label, clues.after, clues.own, clues.near, clues.heading, brief[:40], name)
    ]
    label, after, own, near, heading, _, named = said
    others = VALUE_CONCEPTS & ~question.concepts
    words = plain_words(clues.label)
    own_key = (
        declared_rank(spot.source, question.concept, spot.record.subject)
        if question.concept and spot.box is None
        else 0
    )
    label *= 1 if min(clues.label_levels, clues.label_company) < _FAR_LABEL else 0.4
    features = [
        *said,
        max(label, own, named, bool(own_key), 0.6 * after, 0.5 * near, 0.3 * heading),
        fmean(question.share_in(word) > 0 for word in words) if label and words else 0,
        (concepts_in(clues.label) & others).bit_count(),
        (concepts_in(clues.own) & others).bit_count(),
        (concepts_in(f"{clues.own} {clues.label}") & others & _ROLES_BY_KIND[question.kind]).bit_count(),
        _fit(question, spot),
        own_key,
        agrees,
        _in_order(tuple(spot.texts), question.kind) if question.kind in _ORDERED else -1,
    ]
    if question.is_role:
        return features + [0] * (len(_PAIR_NAMES) - len(features))
    whole = "".join(question.words)
    figures = _FIGURES.findall(question.field.name)  # "isbn_13" is not "ISBN-10"
    values = " ".join(text[:60] for text in spot.texts[:8]) or spot.text[:200]
    return [
        *features,
        *map(question.nearness_to, (clues.label, clues.own, name, clues.heading)),
        nearness.between(" ".join(question.words), values),
        whole.removesuffix("s")
        in {"".join(plain_words(each)).removesuffix("s") for each in (name, clues.label)},
        any(abbreviates(word, whole) for word in words),
        bool(figures) and figures != _FIGURES.findall(clues.label or name),
    ]


def _rival_features(
    spots: Sequence[Spot], values: Sequence[Hashable], pairs: Floats, declared: dict[Hashable, int]
) -> Floats:
    """How each stands among the others."""
    said, is_shown = pairs[:, _SAID], np.array([spot.box is not None for spot in spots])
    place = np.array(
        [_from_heading(spot) if spot.record.is_page else spot.box.start if spot.box else 0 for spot in spots]
    )
    length = np.array(
        [sum(map(len, spot.texts)) / len(spot.texts) if spot.texts else len(spot.text) for spot in spots]
    )
    number = {value: at for at, value in enumerate(dict.fromkeys(values))}
    numbers = np.array([number[value] for value in values])
    size = np.array([_size(value) for value in values])
    # Each of these has a row for each spot, and says which of the others it is true of.
    same = numbers[:, None] == numbers
    earlier = (place[:, None] > place) & is_shown & ~same
    is_said = said >= 1
    return np.stack(
        [
            np.full(len(spots), len(spots)),
            earlier.sum(1),
            np.where(place >= 0, (earlier & (place >= 0)).sum(1), -1),
            (earlier & is_said & (place >= 0)).sum(1),
            (said * ~same).max(1) - said,
            ((length[:, None] < length) & is_shown).sum(1),
            same.sum(1),
            (same & is_shown).sum(1),
            (same * said).sum(1),
            ((size[:, None] < size) & is_said).sum(1),
            ((size[:, None] > size) & is_said).sum(1),
            np.full(len(spots), len(Counter(values))),
            np.full(len(spots), min(declared.values(), default=0)),
            (earlier & (pairs[:, _FIT] > 0.5)).sum(1),
        ],
        axis=1,
        dtype=np.float32,
    )


def _size(value: Hashable) -> float:
    if isinstance(value, date):
        return value.toordinal()
    return value if isinstance(value, int | float) else 0
