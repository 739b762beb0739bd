"""The values of a record that a field might be: texts, their parts, attributes and declared data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from sitesift.cells.finding import sums_in
from sitesift.extraction.markup.excerpts import Excerpt, spans_of
from sitesift.extraction.markup.metadata import subject_type
from sitesift.extraction.markup.text import lines_of
from sitesift.extraction.markup.values import RATING, reader_for
from sitesift.extraction.meaning.surroundings import WITHIN, Box, Surroundings
from sitesift.extraction.meaning.vocabulary import Concepts, bits, concepts_in, plain_words
from sitesift.lazy_pattern import lazy
from sitesift.page.parse import Element

# So many texts before and after a page's heading are all looked at. Further off, a word must vouch for one.
_BEFORE, _AFTER = 15, 45
_MOST_TEXTS, _MOST_LOOSE_TEXTS = 8, 40  # in a box that is read as one; if some are its own
_LONGEST_LINE, _LONGEST_TITLE, LONGEST_LABEL = 130, 300, 40
_MOST_VOUCHED = 400
_MOST_OF_AN_ATTRIBUTE, _MOST_CONTENTS = 6, 25
_SPOKEN = ("aria-label", "title", "alt")  # these say in words what a picture shows
_RATED = bits("rating review_count")
_PICTURED = bits("rating review_count brand date")
_NUMBERED = bits("rating review_count price old_price")
_IN_ATTRIBUTES = bits("price old_price sku brand rating review_count availability date author")
_LABEL = lazy(
    r"(?:^|(?<=[\n|·•,;] )|(?<=\n))([^\W\d][^\n:：|()]{0,28}?) ?[:：#]"
    r"|(?<!\w)((?i:by|von|par|por|door|av|af|di|de|от))(?=\s)"
)
_DIGIT = lazy(r"\d")
_LETTER = lazy(r"[^\W\d_]")
_RIVAL_HEADINGS = 60


@dataclass(eq=False)
class Record(Surroundings):
    """A page, or one record of a list."""

    tops: Sequence[Element]
    is_page: bool = False
    title: str = ""
    url: str = ""
    metadata: Mapping[str, Sequence[str]] = field(default_factory=dict)
    headers: dict[Element, list[str]] = field(default_factory=dict)  # of the tables that were asked about

    def __post_init__(self) -> None:
        Surroundings.__init__(self, self.tops)

    @cached_property
    def subject(self) -> str:
        return subject_type(self.metadata)

    @cached_property
    def titles(self) -> list[set[str]]:
        """The words of each thing that the page calls itself."""
        titles = [self.title, *self.metadata.get("meta:og:title", ())[:1]]
        return [words for each in titles if (words := set(plain_words(each)))]

    def likeness_to_title(self, text: str) -> float:
        words = set(plain_words(text[:_LONGEST_TITLE]))
        return max((len(words & each) / len(words | each) for each in self.titles), default=0)

    @cached_property
    def first_sum(self) -> tuple[int, float] | None:
        """The place and amount of the first sum after the heading that is not struck out."""
        for at in range(self.heading.start, len(self.texts)):
            text, box = self.texts[at], self.owners[at]
            is_former = box.within & WITHIN["struck"] or box.concepts & bits("old_price saving")
            if (
                len(text) < LONGEST_LABEL
                and not is_former
                and _DIGIT.search(text)
                and (sums := sums_in(text))
            ):
                return at, sums[0]
        return None

    @cached_property
    def heading(self) -> Box:
        """Where distances are measured from: the heading that is most like the page's title."""
        named = bits("title")
        rivals = [
            box
            for box in self.boxes.values()
            if (box.tag in ("h1", "h2", "h3") or box.concepts & named)
            and 0 < box.end - box.start <= _MOST_TEXTS
        ]
        rivals = rivals[:_RIVAL_HEADINGS] + [box for box in rivals[_RIVAL_HEADINGS:] if box.tag == "h1"]
        aside = bits("breadcrumb dialog menu related cart")

        def score(box: Box) -> float:
            rank = {"h1": 0.35, "h2": 0.1, "h3": 0.05}.get(box.tag, 0)
            is_aside = (box.inherited | box.concepts) & aside or box.within & WITHIN["nav"]
            return self.likeness_to_title(self.text_of(box)) + rank - 0.15 * bool(is_aside)

        return max(rivals, key=score, default=self.root)


@dataclass(slots=True, eq=False)
class Spot:
    record: Record
    text: str
    box: Box | None = None  # None for declared data
    source: str = ""  # an attribute as "@name", or the key of declared data; empty for displayed text
    excerpt: Excerpt | None = None
    before: str = ""  # the words around it in its box
    after: str = ""
    texts: Sequence[str] = ()  # where it is a column's cell, a sample of that column
    fill: float = -1.0
    name: str = ""  # of that column
    items: int = 1  # of a cell that is a list
    pick: str = ""  # of its column's recipe
    is_section: bool = False  # its column is the heading over several records


def declared_spots(record: Record) -> Iterator[Spot]:
    for key, values in record.metadata.items():
        if "@" not in key:
            distinct = dict.fromkeys(values)
            yield Spot(record, " ".join(distinct), source=key, items=len(distinct))
            if len(distinct) > 1:
                yield Spot(record, values[0], source=key, excerpt=Excerpt(), items=len(distinct))


def page_spots(record: Record, wanted: Concepts) -> list[Spot]:
    """Those near its heading, and those that a word for one of the wanted concepts is near."""
    spots: list[Spot] = []
    found_at: dict[str, int] = {}  # where each text was found last
    for box in reversed(_looked_at(record, wanted)):  # so an inner box comes before the one around it
        text = record.texts[box.start] if box.end - box.start == 1 else lines_of(box.element)
        for spot in _spots_in(record, box, text):
            if not box.start <= found_at.get(spot.text, -1) < box.end:
                found_at[spot.text] = box.start
                spots.append(spot)
    spots.reverse()
    return spots + list(_attribute_spots(record))


def _looked_at(record: Record, wanted: Concepts) -> list[Box]:
    texts, heading = record.texts, record.heading
    said = [concepts_in(text) & wanted if len(text) <= LONGEST_LABEL else 0 for text in texts]
    has_own_text = set(record.owners)
    near, vouched = [], []
    for box in record.boxes.values():
        count = box.end - box.start
        if not 0 < count <= (_MOST_LOOSE_TEXTS if box in has_own_text else _MOST_TEXTS):
            continue
        if count == 1 and box not in has_own_text:
            continue  # a wrapper
        if heading.start - _BEFORE <= box.start <= heading.end + _AFTER or box.tag == "h1":
            near.append(box)
        elif not box.within & (WITHIN["nav"] | WITHIN["option"]) and (
            said[box.start]
            or said[box.start - 1]
            or _concepts_near(box) & wanted
            or box.within & WITHIN["time"]
        ):
            vouched.append(box)
    vouched.sort(key=lambda box: abs(box.start - heading.start))
    return sorted(near + vouched[:_MOST_VOUCHED], key=lambda box: (box.start, box.depth))


def _concepts_near(box: Box) -> Concepts:
    found = box.concepts
    outer = box.parent
    while outer and outer.end - outer.start <= _MOST_TEXTS:
        found |= outer.concepts
        outer = outer.parent
    return found


def _spots_in(record: Record, box: Box, text: str) -> Iterator[Spot]:
    if "\n" not in text or box.within & WITHIN["heading"]:
        if len(text) > _LONGEST_TITLE:
            return
        yield Spot(record, text.replace("\n", " "), box)
        if len(text) > _LONGEST_LINE:
            return
    elif max(map(len, text.split("\n"))) > _LONGEST_TITLE:
        return
    around = " ".join(record.texts[max(0, box.start - 1) : box.end + 1])[:200]
    has_numbers = bool(_DIGIT.search(text)) and (
        text[0] == "(" or bool((_concepts_near(box) | concepts_in(around)) & _NUMBERED)
    )
    for excerpt, start, end in _excerpts(text, has_numbers):
        before = text[:start].rstrip().rpartition("\n")[2][-LONGEST_LABEL:]
        yield Spot(record, text[start:end], box, "", excerpt, before, text[end:].strip()[:LONGEST_LABEL])


@lru_cache(maxsize=4096)
def _excerpts(text: str, has_numbers: bool) -> list[tuple[Excerpt, int, int]]:
    found = []
    if _DIGIT.search(text):
        taken: set[int] = set()
        for kind in ("amount", "date", "duration", *["number"] * has_numbers):
            for nth, (start, end) in enumerate(spans_of(kind, text), 1):
                if start not in taken and end - 1 not in taken and nth < 5:
                    found.append((Excerpt("", kind, nth), start, end))
                    taken.update(range(start, end) if kind != "duration" else ())
        clocks = enumerate(spans_of("clock", text), 1)
        found += [(Excerpt("", "clock", nth), start, end) for nth, (start, end) in clocks if nth < 3]
        if concepts_in(text[:LONGEST_LABEL]) & bits("sku barcode isbn identifier"):
            codes = enumerate(spans_of("code", text), 1)
            found += [(Excerpt("", "code", nth), start, end) for nth, (start, end) in codes if nth < 4]
    for label in _LABEL.finditer(text):
        for kind in ("", "phrase"):
            excerpt = Excerpt((label[1] or label[2]).strip(), kind)
            if (value := excerpt.of(text)) and (start := text.find(value, label.end())) >= 0:
                found.append((excerpt, start, start + len(value)))
    if _LETTER.search(text):
        phrases = enumerate(spans_of("phrase", text), 1)
        found += [(Excerpt("", "phrase", nth), start, end) for nth, (start, end) in phrases if nth < 3]
    return [each for each in found if each[2] - each[1] < len(text)]


def _attribute_spots(record: Record) -> Iterator[Spot]:
    """Of each attribute, the few that are nearest the heading."""
    by_name: dict[str, list[Box]] = {}
    for box in record.boxes.values():
        for name in _telling_attributes(box):
            by_name.setdefault(name, []).append(box)
    for name, boxes in by_name.items():
        boxes.sort(key=lambda box: abs(box.start - record.heading.start))
        for box in boxes[: _MOST_CONTENTS if name == "content" else _MOST_OF_AN_ATTRIBUTE]:
            text = str(reader_for(f"@{name}")(box.element))
            if not 0 < len(text) <= _LONGEST_LINE:
                continue
            yield Spot(record, text, box, f"@{name}")
            for excerpt, start, end in _excerpts(text, True) if name in _SPOKEN else ():
                yield Spot(record, text[start:end], box, f"@{name}", excerpt, text[:start], text[end:])


def _telling_attributes(box: Box) -> Iterator[str]:
    element = box.element
    for name in element.attrs:
        if name in _SPOKEN:
            is_telling = bool(
                concepts_in((element.attr(name) or "")[:LONGEST_LABEL]) & _RATED
                or _concepts_near(box) & _PICTURED
            )
        elif name == "value":
            is_telling = _names_a_value(element.attr("name") or element.attr("id") or "")
        else:
            is_telling = name in ("datetime", "content") or (
                name.startswith("data-") and _names_a_value(name)
            )
        if is_telling:
            yield name
    if box.tag == "link" and box.concepts:
        yield "content"
    elif box.concepts & _RATED and box.start == box.end:
        yield RATING[1:]


def _names_a_value(name: str) -> bool:
    return bool(concepts_in(name.removeprefix("data-")) & _IN_ATTRIBUTES)
