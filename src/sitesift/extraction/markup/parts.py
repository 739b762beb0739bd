"""The pieces of a page that templates work on, and their displayed text."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from sitesift.page.parse import Document, Element, Text
from sitesift.page.text import is_permalink

INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr q s "
    "samp small span strike strong sub sup time tt u var wbr".split()
)
HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))

BARS = "|·•"  # set values apart on a line
_NEVER_SHOWN = ("script", "style", "noscript", "template", "svg", "iframe", "object", "textarea")
# Inside a value, these add words that a sighted reader does not see.
UNSEEN = (
    "[hidden],[style*='display:none'],[style*='display: none'],.sr-only,.visually-hidden,.screen-reader-text"
)
BLOCKS = f":not({','.join(sorted(INLINE))})"
_NEEDS_A_WALK = f"{BLOCKS},{UNSEEN},a[href^='#']"
# Punctuation that tied a piece of text to the elements beside it.
_LOOSE_ENDS = re.compile(rf"^(?:[{BARS},)\]] ?|[-–—] )+|(?: ?[{BARS},(\[]| [-–—/])+$")
_WORD_CHARACTER = re.compile(r"[^\W_]")


class Run(list["Part"]):
    """Neighbouring parts with no element of their own: a label's value, or a record with no wrapper."""

    __slots__ = ()


class Row(list[tuple[str, Element]]):
    """A row of a table, as (header, cell)."""

    __slots__ = ()


Part: TypeAlias = Element | str
Item: TypeAlias = Element | str | Run | Row


class Example(NamedTuple):
    """One place where a slot was seen while learning."""

    item: Item
    owner: int  # the page or record that it belongs to
    page: int


def shown_body(document: Document) -> Element:
    """The body, emptied of all that is never text. Its elements keep their places."""
    body = document.select_one("body") or Element("body")
    for element in list(body.iter_elements(_NEVER_SHOWN)):
        element.clear()
    return body


def parts_of(item: Item) -> list[Part]:
    """The children. Text that a comment splits is one string."""
    if isinstance(item, Element):
        parts: list[Part] = []
        for child in item:
            if type(child) is Element:
                parts.append(child)
            elif type(child) is Text:
                if parts and type(last := parts[-1]) is str:
                    parts[-1] = last + child.data
                else:
                    parts.append(child.data)
        return parts
    if isinstance(item, Row):
        return [cell for _, cell in item]
    return [item] if isinstance(item, str) else item


def as_parts(item: Item) -> list[Part]:
    return [item] if isinstance(item, Element) else parts_of(item)


def above(element: Element) -> Iterator[Element]:
    """The elements around it, nearest first."""
    return (each for each in element.ancestors if isinstance(each, Element))


def elements_of(item: Item) -> Iterator[Element]:
    if isinstance(item, Element):
        yield item
    else:
        yield from (part for part in parts_of(item) if not isinstance(part, str))


def select(item: Item, selector: str) -> list[Element]:
    """Matching elements in the item, itself included."""
    found = []
    for element in elements_of(item):
        if element.matches(selector):
            found.append(element)
        found += element.select(selector)
    return found


def raw_text(item: Item) -> str:
    """All its characters: quick, and good for comparing."""
    if isinstance(item, Element):
        return item.text
    return item if isinstance(item, str) else "".join(map(raw_text, parts_of(item)))


def text_of(item: Item) -> str:
    """Displayed text, with white space collapsed."""
    if type(item) is Element:
        return " ".join((item.text if item.select_one(_NEEDS_A_WALK) is None else _spaced(item)).split())
    return _LOOSE_ENDS.sub("", " ".join(_spaced(item).split()))


def _spaced(item: Item) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, Element) and item.select_one(_NEEDS_A_WALK) is None:
        return item.text
    out = []
    for part in parts_of(item):
        if isinstance(part, str):
            out.append(part)
        elif part.tag == "a" and is_permalink(part):
            continue
        elif not (isinstance(item, Element) and part.matches(UNSEEN)):
            out.append(_spaced(part) if part.tag in INLINE else f" {_spaced(part)} ")
    return "".join(out)


def has_words(text: str) -> bool:
    return _WORD_CHARACTER.search(text) is not None


def is_blank(part: Part) -> bool:
    text = part if isinstance(part, str) else part.text
    return not text or text.isspace()
