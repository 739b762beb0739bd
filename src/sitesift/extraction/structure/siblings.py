"""Children with the same token: a list of records, or different things in like markup?"""

from collections import Counter
from functools import cached_property

from sitesift.extraction.markup.outline import Marks, is_rich, likeness, outline, spread, strings_in
from sitesift.extraction.markup.parts import (
    BLOCKS,
    HEADINGS,
    Item,
    elements_of,
    has_words,
    raw_text,
    select,
    text_of,
)
from sitesift.extraction.markup.shapes import shape_of
from sitesift.extraction.matching.layout import LABEL, PROSE, TEXT, Slot
from sitesift.extraction.matching.positions import MOST_POSITIONS, learn_positions

# Siblings whose outlines are this alike are records of one list.
_ALIKE = 0.5
_IDENTICAL = 0.9  # and these are, even where each keeps its words and its place
# Place has a meaning where this share of the positions keep a mark of their own, such as a word or a class.
_MARKED, _MARKED_IN_A_LIST = 0.5, 0.75
_LISTED_TAGS = ("li", "a", "dd", "option", "img")
_MOST_UNMARKED = 8
_ENOUGH = 20  # parents, to say what is usual


class Siblings:
    def __init__(self, token: str, rows: list[list[Item]]) -> None:
        """`rows` holds the token's items, for each parent that has any."""
        self.token, self.rows = token, rows
        self.items = [item for row in rows for item in row]
        self.counts = Counter(map(len, rows))
        self.most = max(self.counts)

    @cached_property
    def are_rich(self) -> bool:
        return is_rich(self.items)

    @cached_property
    def _likeness(self) -> float:
        plain = (
            top.select_one(BLOCKS) is None for item in spread(self.items, 8) for top in elements_of(item)
        )
        # Lines of text with the same class are alike, whatever links and emphasis each has.
        return 1.0 if "." in self.token and not self.are_rich and all(plain) else likeness(self.items)

    @cached_property
    def _positions(self) -> tuple[list[Marks], float]:
        return learn_positions(spread(self.rows, 20))

    @property
    def _seldom_repeat(self) -> bool:
        return self.counts[1] > 0.85 * len(self.rows)

    @property
    def _are_a_pair(self) -> bool:
        return len(self.rows) > 1 and set(self.counts) == {2}

    @cached_property
    def _are_the_pages_blocks(self) -> bool:
        """A few unmarked boxes, or any of which one and only one holds the page's title."""
        if self.token in ("table", "td") and self.most <= 3 and len(self.rows) > 1:
            return True
        return self.most <= MOST_POSITIONS and all(
            sum(bool(select(item, "h1")) for item in row) == 1 for row in self.rows[:5]
        )

    def are_full(self) -> bool:
        return any(strings_in(item) > 2 for item in spread(self.items, 8))

    def say_nothing(self) -> bool:
        """Rules, spacers, commas and "back to top" links: they repeat, but hold no data."""
        items = spread(self.items, 30)
        texts = {" ".join(raw_text(item).split()) for item in items}
        if self.token.startswith(LABEL) or (len(texts) > 1 and any(map(has_words, texts))):
            return False
        return (
            len({e.attr("src") or e.attr("content") for item in items for e in select(item, "img,meta")}) < 2
        )

    def hold_paragraphs(self) -> bool:
        """A few boxes of the same class, with nothing in them but long paragraphs."""
        items = spread(self.items, 20)
        if "." not in self.token or self.most > 6 or select(items[0], "h1,h2,h3,h4,time,th"):
            return False
        paragraphs = (p for item in items for top in elements_of(item) for p in top.select("p:not([class])"))
        total = sum(len(raw_text(item)) for item in items)
        return sum(len(paragraph.text) for paragraph in paragraphs) > max(200 * len(items), 0.9 * total)

    def are_nearly_always_one(self) -> bool:
        """As the terms of a glossary's entry are."""
        is_term = self.token.partition(".")[0] == "dt"
        marked = "." in self.token and not self._are_list_items and not self._are_prices
        return len(self.rows) >= _ENOUGH and self._seldom_repeat and (is_term or marked)

    @property
    def _are_prices(self) -> bool:
        return all(shape_of(text_of(row[0])) == "price" for row in self.rows[:10])

    def may_start_records(self) -> bool:
        if self.token in (TEXT, PROSE) or self.token.startswith(LABEL) or self._seldom_repeat:
            return False
        is_heading = (
            self.token[:2] in HEADINGS and "." in self.token
        )  # whose words may keep an order, as days do
        return (is_heading and not self._are_a_pair) or self._are_like_items()

    def are_records(self) -> bool:
        return self.are_rich and self._are_like_items()

    def _are_like_items(self) -> bool:
        if self._are_a_pair or self._are_the_pages_blocks or self._likeness < _ALIKE:
            return False
        classes = sum(mark[0] == "." for mark in outline(self.items[0]))
        if self.most > MOST_POSITIONS or (self._likeness >= _IDENTICAL and classes > 2):
            return True
        return self._positions[1] < _MARKED

    def slot(self, after: str | None) -> Slot:
        """For siblings between two landmarks that are not plainly records."""
        if self.token == PROSE:
            return Slot(self.token, "prose", after)
        if self._are_one_thing():
            return Slot(self.token, "one", after)
        if self.most > MOST_POSITIONS or not self._place_matters():
            return Slot(self.token, "records", after)
        positions = [Slot(self.token, profile=sorted(marks)) for marks in self._positions[0]]
        return Slot(self.token, "nth", after, positions=positions, fixed=len(self.counts) == 1)

    @property
    def _are_list_items(self) -> bool:
        return self.token.partition(".")[0] in _LISTED_TAGS

    def _are_one_thing(self) -> bool:
        if self.most == 1 or (
            self.most == 2 and self._seldom_repeat and "." in self.token and not self._are_list_items
        ):
            return True
        return self._are_prices and self.most == 2 and self.counts[1] > 0  # at times a range, or a discount

    def _place_matters(self) -> bool:
        fixed, marked = len(self.counts) == 1, self._positions[1]
        if self._are_the_pages_blocks:
            return True
        if len(self.rows) == 1:
            return self._likeness < _ALIKE
        if self.are_rich or self.are_full():
            return fixed or marked >= _MARKED or self._likeness < _ALIKE
        if fixed:
            return marked >= _MARKED or (not self._are_list_items and self.most <= _MOST_UNMARKED)
        return marked >= (_MARKED_IN_A_LIST if self._are_list_items else _MARKED)
