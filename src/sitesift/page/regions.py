"""Which lines of a lone page stay. Likelihoods decide, but a list, a carousel or a thread is taken as one.

| The page is about | It keeps | It loses |
|---|---|---|
| One item | Its heading and its price | Comments, and cards of other items |
| A listing | Each card, with its name and price | |
| A thread | Each post, with its writer | |
"""

import re
from collections import defaultdict
from functools import cached_property
from itertools import takewhile

import numpy as np

from sitesift.page.blocks import Block
from sitesift.page.content_features import FIGURE, PRICE
from sitesift.page.main_content import MainContent, Mask
from sitesift.page.subject import Subject, subject_of
from sitesift.page.text import HEADINGS
from sitesift.page.widgets import VERBATIM

# A line stays from this share of the page's highest likelihood. It rises from the first to the second as more
# of the content is beyond doubt: where the model is unsure, losing content is worse than keeping a menu.
_LEAST_BY_CERTAINTY, _BEYOND_DOUBT = (0.2, 0.9), 0.8
_LEAST_IF_HIDDEN, _LEAST_IF_PICTURE = 0.5, 0.2
# A card's name and price are short, and so look like furniture. A small card stays whole.
_LEAST_IN_CARD, _MOST_LINES_OF_CARD = 0.1, 4
_FEWEST_CARDS, _LONGEST_CARD = 3, 300
# What the page is about only cuts where it is this sure, and where this much text stays.
_SURELY, _LEAST_LEFT = 0.7, 200
# A writer's name or a price is a short line. An item's price lies within so many lines of its heading.
_LONGEST_LABEL, _PRICE_REACH = 60, 40

# A table or a list with a row missing would mislead, so these stay if the rows beside them do.
_ROWS = frozenset({"caption", "thead", "tbody", "tr", "td", "th", "li", "dt", "dd"})
_MOST_CELLS = 12  # a row with more lines lays out the page
# So does a part of a text that has no links, beside a line that is content.
PROSE = HEADINGS | {"p", "ul", "ol", "dl", "pre", "table", "blockquote", "details", "figure"}
_NOTE_MARKS = "a[href^='#']:is(sup > *, :has(> sup), [role=doc-noteref])"
_WRITER = re.compile(
    r"(?:user|member)-?(?:name|link)|/(?:u|users?|members?|profile)/|author|poster|creator", re.I
)


def kept_alone(page: MainContent) -> Mask:
    choice = _Choice(page)
    choice.keep_parts_of_texts()
    choice.choose_runs()
    choice.keep_heading()
    choice.keep_prices()
    choice.keep_footnotes()
    lines: Mask = choice.kept & page.is_line
    return lines


class _Choice:
    def __init__(self, page: MainContent) -> None:
        self._page, self._blocks = page, page.blocks
        self._lines = np.flatnonzero(page.is_line)
        self._content = content = page.sizes * page.likelihoods
        hidden = np.array([block.hidden for block in page.blocks])
        certainty = content[page.likelihoods > _BEYOND_DOUBT].sum() / (content.sum() or 1)
        least = np.full(len(hidden), np.interp(certainty**2, (0, 1), _LEAST_BY_CERTAINTY))
        least[page.sizes == 1] = _LEAST_IF_PICTURE
        if content[hidden].sum() < content[~hidden].sum():
            least[hidden] = _LEAST_IF_HIDDEN
        # Of boxes too, until the end. Every page has some content, if only an index or a form.
        self.kept: Mask = page.likelihoods >= least * page.likelihoods.max()

    @cached_property
    def _subject(self) -> Subject:
        """Asked last in each condition, as it costs half as much as all the rest."""
        return subject_of(self._page.document)

    def keep_parts_of_texts(self) -> None:
        was_kept, blocks = self.kept.copy(), self._blocks
        for at in np.flatnonzero(~was_kept & was_kept[[block.parent for block in blocks]]).tolist():
            block = blocks[at]
            if not block.wrappers:
                continue
            tag = block.wrappers[-1].tag
            if tag in _ROWS and (block.first == at or (tag == "tr" and at - block.first <= _MOST_CELLS)):
                self.kept[block.first : at + 1] = True
            elif block.wrappers[0].tag in PROSE or block.wrappers[0].select_one(f":scope > {VERBATIM}"):
                around = self._lines.take(
                    self._lines.searchsorted((block.first, at + 1)) - (1, 0), mode="clip"
                )
                is_plain = not any(line.linked or line.hidden for line in blocks[block.first : at + 1])
                self.kept[block.first : at + 1] |= (
                    is_plain and was_kept[around[bool(block.heading_tag) :]].any()
                )

    @cached_property
    def _runs(self) -> list[list[range]]:
        """Boxes of one shape side by side, each with a link: cards, posts or sections."""
        twins: defaultdict[tuple[int, tuple[str, ...]], list[range]] = defaultdict(list)
        links = self._page.sums(np.array([block.linked for block in self._blocks]))
        for at in np.flatnonzero(~self._page.is_line).tolist():
            block = self._blocks[at]
            twins[block.parent, block.shape].append(range(block.first, at))
        return [run for run in twins.values() if len(run) > 1 and all(links[each.stop] for each in run)]

    def choose_runs(self) -> None:
        kept_lines = self._page.sums(self.kept & self._page.is_line)
        for run in self._runs:
            if any(kept_lines[member.stop] for member in run):
                self._choose_run(run)

    def _choose_run(self, run: list[range]) -> None:
        lines = [at for member in run for at in member if self._blocks[at].first == at]
        firsts = (next(filter(self._names_writer, member), 0) for member in run)
        writers = list(takewhile(bool, firsts))
        are_posts = len(writers) == len(run)
        if are_posts and self._subject.thread > 0.5:
            self._keep_posts(run, writers)
        elif are_posts or self._are_cards(lines, len(run)):
            if (are_posts or self._are_teasers(lines, len(run))) and self._stands_beside_item(lines):
                self.kept[lines] = False
            elif self._is_main_listing(lines):
                is_small = len(lines) <= _MOST_LINES_OF_CARD * len(run)
                self.kept[lines] |= is_small | (self._page.likelihoods[lines] >= _LEAST_IN_CARD)

    def keep_heading(self) -> None:
        line = self._blocks[self._page.headline]
        self.kept[self._page.headline] |= bool(line.heading_tag) and not (line.linked or line.hidden)

    def keep_prices(self) -> None:
        """Where none is left: an item's, which is the first that no card holds, or a listing's cards."""
        headline = self._page.headline
        prices = {at for at in self._lines[self._lines > headline].tolist() if is_price(self._blocks[at])}
        if not prices or self.kept[list(prices)].any() or not self._blocks[headline].heading_tag:
            return
        grids = [run for run in self._runs if all(prices.intersection(card) for card in run)]
        grids = [run for run in grids if run[0].start > headline]
        own = prices.difference(*(card for run in grids for card in run))
        own.intersection_update(self._lines[self._lines > headline][:_PRICE_REACH].tolist())
        if own and self._subject.item > 0.5:
            self.kept[min(own)] = True
        elif grids and self._subject.listing > _SURELY:
            for card in max(grids, key=len):
                name = max(card, key=lambda at: self._blocks[at].linked)
                self.kept[[name, *prices.intersection(card)]] = True

    def keep_footnotes(self) -> None:
        """`<sup><a href="#note">1</a></sup>` in the content keeps the note that it leads to."""
        page = self._page
        marks = page.document.select(_NOTE_MARKS)
        cited = (mark for mark in marks if (at := page.place(mark)) is not None and self.kept[at])
        if names := {(mark.attr("href") or "")[1:] for mark in cited}:
            for note in page.document.select("li[id], p[id], aside[id], div[id]"):
                if note.attr("id") in names and (at := page.place(note)) and note in page.blocks[at].wrappers:
                    self.kept[page.blocks[at].first : at + 1] = True

    def _names_writer(self, at: int) -> bool:
        """`<a class="username">Ada</a>`"""
        line = self._blocks[at]
        if not 1 < len(line.text) <= _LONGEST_LABEL or line.hidden:
            return False
        names = ("class", "itemprop", "href")
        marks = (each.attr(name) for each in (*line.wrappers, *line.inline) for name in names)
        return _WRITER.search(" ".join(filter(None, marks))) is not None

    def _keep_posts(self, posts: list[range], writers: list[int]) -> None:
        """A short answer looks like furniture, but stands in the same markup as the long ones."""
        content = self._page.sums(self._content)
        by_shape: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for post, writer in zip(posts, writers, strict=True):
            for at in post:
                if not self._blocks[at].first <= writer <= at:
                    by_shape[self._blocks[at].shape].append(at)
        for at in max(by_shape.values(), key=lambda places: content[places].sum(), default=[]):
            self.kept[self._blocks[at].first : at + 1] |= not self.kept[self._blocks[at].first : at + 1].any()
        opener = next(filter(self._names_writer, range(self._page.headline, posts[0].start)), writers[0])
        self.kept[[opener, *writers]] = True

    def _are_cards(self, lines: list[int], count: int) -> bool:
        return count >= _FEWEST_CARDS and self._page.sizes[lines].sum() <= _LONGEST_CARD * count

    def _stands_beside_item(self, lines: list[int]) -> bool:
        """Whether they come after an item's heading, and after some text of its own."""
        before = slice(self._page.headline, lines[0])
        if self._page.sizes[before] @ self.kept[before] < _LEAST_LEFT:
            return False
        return self._subject.item > _SURELY

    def _are_teasers(self, lines: list[int], count: int) -> bool:
        """Each has a picture, and they have prices or the model doubts them. Figures in a text do not."""
        if sum(bool(self._blocks[at].picture) for at in lines) < count:
            return False
        is_doubted = self._content[lines].sum() < _BEYOND_DOUBT * self._page.sizes[lines].sum()
        return is_doubted or sum(is_price(self._blocks[at]) for at in lines) >= count

    def _is_main_listing(self, lines: list[int]) -> bool:
        is_main = 2 * self._content[lines].sum() > self._content.sum()
        return is_main and not self.kept[lines].all() and self._subject.listing > 0.5


def is_price(line: Block) -> bool:
    text = line.text
    return (
        len(text) <= _LONGEST_LABEL and not line.hidden and bool(FIGURE.search(text) and PRICE.search(text))
    )
