"""The pieces of a page that templates work on."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from sitesift.page.parse import Document, Element, Text

INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr q s "
    "samp small span strike strong sub sup time tt u var wbr".split()
)
HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))

# `noscript` stays: some forums keep their posts there. So does what names an icon: its `use`, and in a
# table's cell its title.
_NEVER_TEXT = (
    "script,style,template,iframe,object,textarea,svg > :not(td svg > title,use),video > *,audio > *"
)
_WORD_CHARACTER = re.compile(r"[^\W_]")


class Run(list["Part"]):
    """Neighbouring parts with no element of their own: a label's value, or a record with no wrapper."""

    __slots__ = ()


class Row(list[tuple[str, Element]]):
    """A row of a table, as (header, cell)."""

    __slots__ = ()


Part: TypeAlias = Element | str
Item: TypeAlias = Element | str | Run | Row


def shown_body(document: Document) -> Element:
    """The body, without all that is never text. This changes the document, but no element's CSS path."""
    return (document.find("body") or Element("body")).remove(_NEVER_TEXT)


def parts_of(item: Item) -> list[Part]:
    """The children. Text that a comment splits is one string."""
    if type(item) is Element:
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
    return [item] if isinstance(item, str) else list(item)


def as_parts(item: Item) -> list[Part]:
    return [item] if isinstance(item, Element) else parts_of(item)


def above(element: Element) -> Iterator[Element]:
    """The elements around it, nearest first."""
    return (each for each in element.ancestors if type(each) is Element)


def elements_of(item: Item) -> list[Element]:
    return [item] if isinstance(item, Element) else [p for p in parts_of(item) if not isinstance(p, str)]


def first(item: Item, selector: str) -> Element | None:
    """The first match in the item, itself included."""
    if type(item) is Element:
        return item if item.matches(selector) else item.select_one(selector)
    for element in elements_of(item):
        if (found := element if element.matches(selector) else element.select_one(selector)) is not None:
            return found
    return None


def select(item: Item, selector: str) -> list[Element]:
    """Every match in the item, itself included."""
    found = []
    for element in elements_of(item):
        if element.matches(selector):
            found.append(element)
        found += element.select(selector)
    return found


def raw_text(item: Item) -> str:
    """All its characters: quick, and good for comparing."""
    if type(item) is Element:
        return item.text
    return item if isinstance(item, str) else " ".join(map(raw_text, parts_of(item)))


def strings_of(item: Item) -> list[str]:
    if isinstance(item, Element):
        return list(item.stripped_strings)
    if isinstance(item, str):
        return [text] if (text := item.strip()) else []
    return [text for part in parts_of(item) for text in strings_of(part)]


def has_words(text: str) -> bool:
    return _WORD_CHARACTER.search(text) is not None


def is_blank(part: Part) -> bool:
    if isinstance(part, str):
        return not part or part.isspace()
    # Its first piece of text nearly always settles it. That may be a no-break space.
    start = next(part.stripped_strings, "")
    return not start or (start.isspace() and part.text.isspace())
