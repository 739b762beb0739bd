"""How likely each part of a page is to be its content, as against furniture. Tables and Markdown both ask."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sitesift.page.blocks import Block, body_of, read_blocks
from sitesift.page.content_features import headline_of
from sitesift.page.content_model import line_odds
from sitesift.page.parse import Document, Element, Node

Mask: TypeAlias = NDArray[np.bool_]

# Below this, a column is furniture. It is far below a half, as losing data is worse than keeping a menu.
LEAST_LIKELIHOOD = 0.1

# Where the markup says that it is a menu, the model is not asked, unless a whole paragraph stands in it.
_LANDMARK = "nav, [role=navigation], [role=contentinfo], :is(body, body > div) > footer"
_MAYBE_MENU = f"{_LANDMARK}, [class^=nav], [class^=breadcrumb]"
_MENU_CLASS = re.compile(r"(nav(bar|igation|header|footer)?|breadcrumbs?)(\s|$)")
_MENU_ODDS, _PARAGRAPH = -6, 200


class MainContent:
    """The model's judgement of one page, which it does not change."""

    def __init__(
        self, document: Document, blocks: list[Block] | None = None, known_odds: list[float] | None = None
    ) -> None:
        """With `known_odds` for the blocks, the model is not asked."""
        self.document = document
        self.blocks = blocks = read_blocks(body_of(document)) if blocks is None else blocks
        self.first = np.array([block.first for block in blocks], np.intp)
        self.is_line = self.first == np.arange(len(blocks))
        self.sizes = np.array([len(block.text) + 1 for block in blocks]) * self.is_line
        if known_odds is not None:
            odds = np.array(known_odds)
        elif any(block.linked or block.hidden for block in blocks):
            odds = line_odds(blocks, document, self.headline)
        else:  # a plain document, in which only the markup can name a menu
            odds = np.full(len(blocks), -_MENU_ODDS)
        for at in (self._places[each] for each in _declared_menus(document) if each in self._places):
            lines = slice(blocks[at].first, at + 1)
            if self.sizes[lines].max() < _PARAGRAPH:
                odds[lines] = np.minimum(odds[lines], _MENU_ODDS)
        # By block. A box has the mean of its lines, by their length.
        self.likelihoods = self.sums(self.sizes * (1 + np.tanh(odds / 2)) / 2) / self.sums(self.sizes)

    @cached_property
    def headline(self) -> int:
        return headline_of(self.blocks, self.document)

    @cached_property
    def _places(self) -> dict[Node, int]:
        return {each: at for at, block in enumerate(self.blocks) for each in block.nodes + block.wrappers}

    def likelihood(self, node: Node) -> float:
        """From 0 to 1. What is within a line, or has nothing to show, goes with what is around it."""
        return 0.0 if (at := self.place(node)) is None else float(self.likelihoods[at])

    def place(self, node: Node) -> int | None:
        """Of the block that it is, or is in."""
        above: Node | None = node
        while above is not None and above not in self._places:
            above = above.parent
        return None if above is None else self._places[above]

    def lines(self) -> list[tuple[Block, float]]:
        """In the page's order, each with its likelihood."""
        return [(self.blocks[at], float(self.likelihoods[at])) for at in np.flatnonzero(self.is_line)]

    def sums(self, values: NDArray[np.generic]) -> NDArray[np.float64]:
        """For each block, over itself and all that it holds."""
        running = np.zeros(len(values) + 1)
        np.add.accumulate(values, dtype=np.float64, out=running[1:])
        return running[1:] - running[self.first]


def _declared_menus(document: Document) -> Iterator[Element]:
    """Not one that holds the page's main part or heading, as when its tag was left open."""
    for each in document.select(_MAYBE_MENU):
        is_menu = each.matches(_LANDMARK) or _MENU_CLASS.match(each.attr("class") or "")
        if is_menu and not each.select_one("h1, main, [role=main]"):
            yield each
