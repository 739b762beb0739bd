"""How alike two pieces of markup are inside."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TypeVar

from sitesift.extraction.markup.features import class_features
from sitesift.extraction.markup.parts import INLINE, Item, elements_of, is_blank, parts_of, raw_text
from sitesift.extraction.markup.shapes import shape_of
from sitesift.page.parse import Element

T = TypeVar("T")
Marks = frozenset[str]

# The top of an item tells what it is; reading further only costs time.
_ELEMENTS_READ = 40
_WORDS_READ = 10
_MEMBERS_COMPARED = 24
_WORDS = re.compile(r"[^\W\d_]+|\d+")


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most `most` items, from all over, and not in step with any pattern among them."""
    if len(items) <= most:
        return items
    return [items[i * len(items) // most + i % (len(items) // most)] for i in range(most)]


def outline(item: Item) -> Marks:
    """The tags and classes inside it. Bare emphasis is left out, since it follows the words."""
    marks: set[str] = set()
    for top in elements_of(item):
        for element in islice(top.iter_elements(include_self=top is not item), _ELEMENTS_READ):
            tag, classes = element.tag, element.attr("class")
            if classes:
                marks |= class_features(classes)
            if tag not in INLINE or tag in ("a", "img", "time"):
                marks.add(tag)
    return frozenset(marks)


def profile(item: Item) -> Marks:
    """Its outline, its first words and its kind of value: all that tells one like sibling from the next."""
    text = raw_text(item).strip()[:200]
    words = {"9" if word.isdigit() else word for word in _WORDS.findall(text.casefold())[:_WORDS_READ]}
    marks = {f'"{word}"' for word in words} | outline(item)
    marks.update(f"#{name}" for top in elements_of(item) for name in _ids(top))
    if any(top.select_one("h1") for top in elements_of(item)):
        marks.add("h1")
    if shape := shape_of(" ".join(text.split())):
        marks.add(f":{shape}")
    return frozenset(marks)


def _ids(top: Item) -> Iterable[str]:
    for element in elements_of(top):
        yield from filter(None, (e.attr("id") for e in islice(element.iter_elements(), _ELEMENTS_READ)))


def overlap(first: Marks, second: Marks) -> float:
    return len(first & second) / len(first | second) if first or second else 1.0


def common(marks: Sequence[Marks], share: float = 0.5) -> Marks:
    counts = Counter(mark for each in marks for mark in each)
    return frozenset(mark for mark, count in counts.items() if count > share * len(marks))


def likeness(items: Sequence[Item]) -> float:
    """1 where all have the same outline, and near 0 where they have nothing in common."""
    outlines = [outline(item) for item in spread(items, _MEMBERS_COMPARED)]
    usual = common(outlines)
    return sum(overlap(each, usual) if usual else not each for each in outlines) / len(outlines)


def strings_in(item: Item, most: int = 4) -> int:
    """How many separate pieces of text it holds, counting no further than `most`."""
    if isinstance(item, str):
        return 1
    if isinstance(item, Element):
        return len(list(islice(item.stripped_strings, most)))
    return min(most, sum(strings_in(part, most) for part in parts_of(item)[:50] if not is_blank(part)))


def is_rich(items: Sequence[Item]) -> bool:
    """Whether these typically hold several things, as records do."""
    sample = spread(items, 8)
    rich = (
        strings_in(item) + ("img" in (marks := outline(item))) >= 2 and len(marks) >= 2 for item in sample
    )
    return sum(rich) * 2 > len(sample)
