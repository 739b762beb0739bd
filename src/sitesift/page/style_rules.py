"""The rules in a page's own `style` elements that hide, show or strike out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sitesift.lazy_pattern import lazy
from sitesift.page.hidden import HIDING
from sitesift.page.parse import Document

_COMMENT = lazy(r"/\*.*?\*/", re.DOTALL)
_TOKEN = lazy(r"([^{}]*)([{}])")
_DECLARATION = lazy(r"(?<![\w-])(display|visibility|text-decoration)(?:-line)?\s*:\s*([^;!]*)(!?)")
_SELECTOR = lazy(r"(?:[^,(]|\([^()]*\))+")
_OF_A_MOMENT = lazy(r"::|:(?:hover|focus|active|target|before|after)")


class StyleRule(NamedTuple):
    """Of two rules for one element, the greater wins."""

    important: bool
    specificity: tuple[int, int]
    order: int
    selector: str
    name: str  # display, visibility or text-decoration
    value: str
    conditional: bool  # inside `@media` or its like

    @property
    def hides(self) -> bool:
        return (self.name, self.value) in HIDING


def style_rules(document: Document) -> Iterator[StyleRule]:
    """A selector may be malformed."""
    order = 0
    for style in document.select("style:not(noscript style)"):
        always = (style.attr("media") or "all") in ("all", "screen")
        opened: list[str] = []
        for text, brace in _TOKEN.findall(_COMMENT.sub("", style.text)):
            if brace == "{":
                opened.append(text.rpartition(";")[2].strip())
            elif opened and (selectors := opened.pop())[:1] != "@":
                for name, value, important in _DECLARATION.findall(text):
                    for selector in map(str.strip, _SELECTOR.findall(selectors)):
                        if not _OF_A_MOMENT.search(selector):
                            order += 1
                            rank = bool(important), _specificity(selector), order
                            yield StyleRule(*rank, selector, name, value.strip(), bool(opened) or not always)


def _specificity(selector: str) -> tuple[int, int]:
    return selector.count("#"), sum(map(selector.count, ".[:")) - selector.count(":not(")
