"""The usual markup under a slot, compiled. One selector proves it, and one path finds its values.

Say that a reader has seen a dozen cards, each with these children:

    <article><h3><a>Oak Stool</a></h3><p class="price">$24</p></article>

    proof   :has(> h3:not([class]):first-child:has(> a:not([class]):first-child:last-child)
                 + p[class="price"]:last-child)
    path    *[1]/*[1] | *[2]

Both run in the parser's C code. The proof spells out all that the tolerant reader looks at to sort these
children, so the two always agree. It stops at a slot whose children vary, or go by their text, as labels do.
The tolerant reader sorts those, and the slots under them are compiled in their turn.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from sitesift.extraction.matching.recipes import Found
from sitesift.extraction.matching.visit import Visit
from sitesift.page.parse import Element, path_finder

_DEEPEST = 24  # the parser limits how deep a selector may nest
_UNSAFE_IN_CSS = re.compile(r"[^\w-]")
_UNSAFE_IN_QUOTES = re.compile(r'["\\\x00-\x1f]')

Step: TypeAlias = Callable[[Element, Element, Found, Visit], None]
Spelling: TypeAlias = tuple[str, Mapping[str, str | None]]  # a tag, and the attributes that sort it
_Path: TypeAlias = tuple[int, ...]  # the place of each element on the way down, among its parent's


class Usual(NamedTuple):
    """The child elements that nearly all of a slot's items have had."""

    children: Sequence[Sequence[Spelling]]  # the ways in which each has been spelled
    wanted: Sequence[tuple["SlotReader", int]]
    minds_text: bool  # words among them would change what is read


class SlotReader(Protocol):
    def usual(self) -> Usual | None: ...

    def steps(self) -> tuple[Step | None, Step | None]:
        """How it reads an item's own values, and how it reads its children."""


class Compiled:
    def __init__(self, usual: Usual) -> None:
        """Raises ValueError if the markup is more than the parser can spell or take."""
        self._steps: list[tuple[Step, _Path]] = []
        self._wordless: list[_Path] = []
        self._proof = self._prove(usual, ())
        paths = sorted({path for _, path in self._steps})  # a path gives its elements in the page's order
        numbers = {path: number for number, path in enumerate(paths)}
        self._places = [(step, numbers[path]) for step, path in self._steps]
        self._count = len(paths)
        words = [f"{_as_xpath(path)}/text()[normalize-space()]" for path in self._wordless]
        self._find = path_finder("|".join([*map(_as_xpath, paths), *words]) or "/..")
        Element("p").matches(self._proof)

    def read(self, item: Element, found: Found, visit: Visit) -> bool:
        """False, with nothing read, if the item is not as usual."""
        if not item.matches(self._proof):
            return False
        elements = self._find(item)
        if len(elements) != self._count:
            return False
        for step, at in self._places:
            step(elements[at], item, found, visit)
        return True

    def _prove(self, usual: Usual, path: _Path) -> str:
        """The proof for the element at this path. Its steps are noted in the tolerant reader's order."""
        tests = [_as_css(spellings) for spellings in usual.children]
        tests[0] += ":first-child"
        tests[-1] += ":last-child"
        if usual.minds_text:
            self._wordless.append(path)
        for reader, at in usual.wanted:
            take, read_children = reader.steps()
            if take:
                self._steps.append((take, (*path, at)))
            if read_children and len(path) < _DEEPEST and (inner := reader.usual()):
                tests[at] += self._prove(inner, (*path, at))
            elif read_children:
                self._steps.append((read_children, (*path, at)))
        return f":has(> {' + '.join(tests)})"


def _as_xpath(path: _Path) -> str:
    return "/".join(f"*[{at + 1}]" for at in path) or "."


def _as_css(spellings: Sequence[Spelling]) -> str:
    tests = [
        css_name(tag) + "".join(map(_attribute_test, attributes.items())) for tag, attributes in spellings
    ]
    return tests[0] if len(tests) == 1 else f":is({','.join(tests)})"


def css_name(tag: str) -> str:
    """`fb:like` needs an escape."""
    return _UNSAFE_IN_CSS.sub(_escape, tag)


def _attribute_test(attribute: tuple[str, str | None]) -> str:
    name, value = attribute
    return f":not([{name}])" if value is None else f'[{name}="{_UNSAFE_IN_QUOTES.sub(_escape, value)}"]'


def _escape(character: re.Match[str]) -> str:
    return f"\\{ord(character[0]):06x} "
