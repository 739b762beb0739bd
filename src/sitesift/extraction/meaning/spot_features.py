"""What can be measured of a value, whatever field is asked for: its place, company, words and look."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from urllib.parse import unquote, urlsplit

import numpy as np
from numpy.typing import NDArray

from sitesift.cells.finding import price_in, sums_in
from sitesift.cells.numbers import MONEY
from sitesift.extraction.markup.excerpts import KINDS as EXCERPTS
from sitesift.extraction.markup.metadata import LD
from sitesift.extraction.markup.prices import is_other_sum
from sitesift.extraction.markup.text import STRUCK
from sitesift.extraction.meaning.clues import Clues
from sitesift.extraction.meaning.spots import LONGEST_LABEL, Record, Spot
from sitesift.extraction.meaning.surroundings import WITHIN, Box
from sitesift.extraction.meaning.value_kinds import letters_of, value_of
from sitesift.extraction.meaning.vocabulary import CONCEPTS, Concepts, bits, concepts_in, declared_rank
from sitesift.lazy_pattern import lazy
from sitesift.page.hidden import is_unseen
from sitesift.trees import Floats

FAR = 999  # the distance to what a record lacks
_PARAGRAPH = 150  # characters
_NEIGHBOURS = 4  # texts on each side, in which to look for other sums
_PAGE_WORDS = ("product", "recipe", "article", "event", "ingredients", "buy")
_LOOKS = {
    "money": MONEY.pattern,
    "number": r"^\W?\d[\d.,]*\W?$",
    "decimals": r"\d[.,]\d\d?(?!\d)",
    "year": r"(?<!\d)(?:19|20)\d\d(?!\d)",
    "clock": r"\d:\d\d|\bago\b",
    "stamp": r"^\d{4}-\d\d-\d\d",
    "hyphened": r"\w[-/]\d",
    "comma": ", ",
    "colon": "[:：]",
    "bar": "[|·•]| [-–—] ",
    "percent": "%",
    "sentence": r"[.!?。]$",
    "cut_short": r"(?:…|\.\.\.)\W*$",
    "bracketed": r"^\(",
    "person": r"^(?:[A-ZÀ-ÞА-Я][^\s\d]* ){1,3}[A-ZÀ-ÞА-Я][^\s\d]+$",
    "address": r"^\w+://",
}
_LOOK_PATTERNS = [lazy(each) for each in _LOOKS.values()]
_TEXT_NAMES = ["length", "words", "digits", "capitals", "title_case", *(f"looks_{name}" for name in _LOOKS)]
_RECORD_NAMES = [
    "per_page", "record_texts", "record_sums", "record_prose", "has_linked_data",
    *(f"page_{word}" for word in _PAGE_WORDS),
]  # fmt: skip
_VALUE_NAMES = [
    "fill", "distinct", "length_spread", "items", "like_title", "in_title", "in_heading", "leads_heading",
    "is_site", "in_url", "times_shown", "elsewhere", "figure", "declared", "linked_data", "key_depth",
    "attribute", "after_label", *(f"excerpt_{kind}" for kind in EXCERPTS), "nth", "text_before", "text_after",
    "picked_as_price", "picked_as_old_price", "section",
    "other_sum", "label_levels", "label_company", "label_words", "label_marked", "after_levels",
]  # fmt: skip
_PLACE_NAMES = [
    "at", "relative_place", "from_heading", "levels_to_heading", "levels_from_heading", "shared_texts",
    "depth", "from_buy", "levels_to_buy", "from_prose", "from_sum", "texts", "siblings_texts", "repeats",
    "outer_repeats", "heading_rank", "hidden", "crossed_out", "link_within", "link_away", "dearer", "cheaper",
    "other_sums", "to_first_sum", "from_first_sum", "levels_to_first_sum", "to_declared_price",
    *(f"in_{name}" for name in WITHIN),
]  # fmt: skip
NAMES = [
    *_TEXT_NAMES, *_RECORD_NAMES, *_VALUE_NAMES, *_PLACE_NAMES,
    *(f"markup_{name}" for name in CONCEPTS), *(f"wording_{name}" for name in CONCEPTS),
]  # fmt: skip


class Measurer:
    """Measures the spots of one record. `others` are further pages of its kind."""

    def __init__(self, record: Record, others: Sequence[Record] = ()) -> None:
        self.record = record
        texts = record.texts
        buy = bits("buy")
        self._forms = Counter(box.form for box in record.boxes.values() if box.end > box.start)
        self._times = Counter(texts)
        self._others = [set(other.texts) for other in others]
        self._buttons = [
            at
            for at, text in enumerate(texts)
            if len(text) <= LONGEST_LABEL and (concepts_in(text) | record.owners[at].concepts) & buy
        ]
        self._prose = [at for at, text in enumerate(texts) if len(text) > _PARAGRAPH]
        self._sums = [at for at, text in enumerate(texts) if len(text) < LONGEST_LABEL and _is_sum(text)]
        self._hidden: dict[Box, bool] = {}
        self._struck = {each for top in record.tops for each in top.select(STRUCK)}
        self._heading = letters_of(record.text_of(record.heading)[:300]) if record.heading.parent else ""
        self._title = letters_of(record.title)
        self._url = letters_of(unquote(record.url))
        self._host = urlsplit(record.url).netloc if record.url.startswith("http") else ""
        self._site = letters_of(" ".join([self._host, *record.metadata.get("meta:og:site_name", ())]))
        prices = (each[0] for key, each in record.metadata.items() if declared_rank(key, CONCEPTS["price"]))
        self._declared_price = next(filter(None, map(price_in, prices)), 0)
        self._of_record = self._record_features()

    def rows(self, spots: Sequence[Spot], clues: Sequence[Clues]) -> Floats:
        measures = [
            (*_texts_features(spot), *self._of_record, *self._value(spot, its), *self._place(spot))
            for spot, its in zip(spots, clues, strict=True)
        ]
        markup = [
            (
                concepts_in(its.own),
                concepts_in(its.near),
                _far(spot.box),
                spot.box.inherited if spot.box else 0,
            )
            for spot, its in zip(spots, clues, strict=True)
        ]
        wording = [
            (concepts_in(its.label), concepts_in(its.after), text_concepts(spot), concepts_in(its.heading))
            for spot, its in zip(spots, clues, strict=True)
        ]
        return np.hstack([np.array(measures, np.float32), _nearest(markup), _nearest(wording)])

    def _record_features(self) -> list[float]:
        record = self.record
        types = [key for key in record.metadata if key.endswith("@type")]
        said = concepts_in(" ".join([*types, *record.metadata.get("meta:og:type", ())]))
        for box in {box.heading for box in record.boxes.values()} - {None}:
            assert box
            said |= concepts_in(record.text_of(box)[:LONGEST_LABEL]) & bits("ingredients")
        said |= bits("buy") if self._buttons else 0
        return [
            record.is_page,
            len(record.texts),
            len(self._sums),
            len(self._prose),
            bool(types),
            *(bool(said & bits(word)) for word in _PAGE_WORDS),
        ]

    def _value(self, spot: Spot, clues: Clues) -> list[float]:
        text, excerpt, sample = spot.text, spot.excerpt, spot.texts
        letters = letters_of(text[:300])
        is_telling = len(letters) > 2
        return [
            spot.fill,
            len(set(sample)) / len(sample) if sample else -1,
            max(map(len, sample)) / max(1, min(map(len, sample))) if sample else -1,
            spot.items,
            self.record.likeness_to_title(text),
            len(letters) / len(self._title) if is_telling and letters in self._title else 0,
            len(letters) / len(self._heading) if is_telling and letters in self._heading else 0,
            is_telling and self._heading.startswith(letters),
            is_telling and letters in self._site,
            is_telling and letters in self._url,
            self._times[text],
            fmean(text in other for other in self._others) if self._others else -1,
            _figure(text),
            spot.box is None,
            spot.source.startswith(LD),
            spot.source.count("."),
            spot.source.startswith("@"),
            bool(excerpt and excerpt.label),
            *(excerpt is not None and excerpt.kind == kind for kind in EXCERPTS),
            excerpt.nth if excerpt else 0,
            len(spot.before),
            len(spot.after),
            spot.pick == "price",
            spot.pick == "old_price",
            spot.is_section,
            _is_other_sum(spot, clues),
            clues.label_levels,
            clues.label_company,
            len(clues.label.split()),
            clues.is_marked,
            clues.after_levels,
        ]

    def _place(self, spot: Spot) -> list[float]:
        if (box := spot.box) is None:
            return [-FAR] * len(_PLACE_NAMES)
        record, heading, at = self.record, self.record.heading, box.start
        upwards = list(box.upwards())
        levels = box.levels_to(heading.start)
        outer = next((each for each in upwards if each.end - each.start > box.end - box.start), box)
        button = _nearest_place(self._buttons, at)
        prose = bisect_left(self._prose, heading.start)
        rank = next((int(each.tag[1]) for each in upwards if each.tag in _HEADINGS), 7)
        href = next((each.element.attr("href") or "" for each in upwards if each.tag == "a"), "")
        return [
            at,
            at / max(1, len(record.texts)),
            at - heading.start,
            levels,
            heading.levels_to(at),
            upwards[levels].end - upwards[levels].start,
            box.depth,
            FAR if button is None else at - button,
            FAR if button is None else box.levels_to(button),
            at - self._prose[prose] if prose < len(self._prose) else FAR,
            FAR if (place := _nearest_place(self._sums, at)) is None else at - place,
            box.end - box.start,
            outer.end - outer.start,
            self._forms[box.form],
            min(self._forms[each.form] for each in upwards[:4]),
            rank,
            any(map(self._is_hidden, upwards)),
            any(each.element in self._struck for each in upwards[:5]),
            "#" in href,
            "//" in href and bool(self._host) and self._host not in href,
            *self._sums_beside(spot, box),
            *self._beside_the_price(spot, box),
            *(bool(box.within & bit) for bit in WITHIN.values()),
        ]

    def _is_hidden(self, box: Box) -> bool:
        if box not in self._hidden:
            self._hidden[box] = box.depth > 1 and is_unseen(box.element)
        return self._hidden[box]

    def _beside_the_price(self, spot: Spot, box: Box) -> tuple[float, float, float, float]:
        """Where the likeliest prices are, and their ratios to this amount."""
        own = value_of(spot.text, "amount") if len(spot.text) <= LONGEST_LABEL else None
        own = own if isinstance(own, int | float) else 0
        at, amount = self.record.first_sum or (None, 0)
        return (
            amount / own if own and amount else -1,
            FAR if at is None else box.start - at,
            FAR if at is None else box.levels_to(at),
            self._declared_price / own if own and self._declared_price else -1,
        )

    def _sums_beside(self, spot: Spot, box: Box) -> tuple[float, float, float]:
        """The ratios to it of the next dearer and the next cheaper sum, and how many others there are."""
        if len(spot.text) > LONGEST_LABEL or not _is_sum(spot.text) or not (own := price_in(spot.text)):
            return -1, -1, -1
        around = self.record.texts[max(0, box.start - _NEIGHBOURS) : box.end + _NEIGHBOURS]
        ratios = {each / own for each in sums_in(" ".join(text[:80] for text in around))} - {1}
        dearer = min((each for each in ratios if each > 1), default=0)
        return dearer, max((each for each in ratios if each < 1), default=0), len(ratios)


_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))


def _is_other_sum(spot: Spot, clues: Clues) -> bool:
    """An instalment, a saving, a fee or a price for each kilo."""
    if len(spot.text) > LONGEST_LABEL or not _is_sum(spot.text):
        return False
    before = clues.label if clues.label_levels <= 1 else ""
    after = spot.after or (clues.after if clues.after_levels <= 1 else "")
    return is_other_sum(f"{spot.before or before} {spot.text} {after}", clues.own)


def text_concepts(spot: Spot) -> Concepts:
    return concepts_in(spot.text) if len(spot.text) <= LONGEST_LABEL else 0


def _far(box: Box | None) -> Concepts:
    """In the boxes around it that are still small."""
    found = 0
    while box and box.end - box.start <= 25:
        found |= box.concepts
        box = box.parent
    return found


def _unpacked(concepts: Sequence[Concepts]) -> NDArray[np.uint8]:
    """A row for each, with a column for each concept."""
    size = len(CONCEPTS) // 8 + 1
    packed = np.frombuffer(b"".join(each.to_bytes(size, "little") for each in concepts), np.uint8)
    return np.unpackbits(packed.reshape(-1, size), axis=1, count=len(CONCEPTS), bitorder="little")


def _nearest(by_distance: Sequence[Sequence[Concepts]]) -> Floats:
    """For each row and concept, 4 if it is in the first of the row's four sets, 3 if in the second..."""
    found = _unpacked([each for row in by_distance for each in row]).reshape(len(by_distance), 4, -1)
    return np.asarray((found * np.array([[4], [3], [2], [1]], np.uint8)).max(axis=1), np.float32)


def _nearest_place(places: Sequence[int], at: int) -> int | None:
    index = bisect_left(places, at)
    return min(places[max(0, index - 1) : index + 1], key=lambda each: abs(each - at), default=None)


@lru_cache(maxsize=1 << 14)
def _is_sum(text: str) -> bool:
    return any(map(str.isdigit, text)) and MONEY.search(text) is not None


def _figure(text: str) -> float:
    found = re.search(r"\d{1,9}(?:[.,]\d\d?(?!\d))?", text[:LONGEST_LABEL])
    return float(found[0].replace(",", ".")) if found else -1


def _texts_features(spot: Spot) -> Sequence[float]:
    if spot.record.is_page or not spot.texts:
        return _text_features(spot.text)
    return [fmean(each) for each in zip(*map(_text_features, spot.texts[:8]), strict=True)]


@lru_cache(maxsize=1 << 14)
def _text_features(text: str) -> tuple[float, ...]:
    brief = text if len(text) <= 100 else f"{text[:70]} {text[-30:]}"
    words = brief.split() or [" "]
    return (
        len(text),
        text.count(" ") + 1,
        sum(map(str.isdigit, brief)) / max(1, len(brief)),
        sum(map(str.isupper, brief)) / max(1, len(brief)),
        sum(word[0].isupper() for word in words) / len(words),
        *(pattern.search(brief) is not None for pattern in _LOOK_PATTERNS),
    )
