"""How alike two pieces of markup are inside."""

from collections import Counter
from collections.abc import Sequence, Set
from itertools import chain, islice
from typing import TypeVar

from sitesift.extraction.markup.features import class_features
from sitesift.extraction.markup.parts import INLINE, Item, elements_of

T = TypeVar("T")
Marks = frozenset[str]

# The top of an item tells what it is; reading further only costs time.
_ELEMENTS_READ = 40
_EMPHASIS = INLINE - {"a", "img", "time"}


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most `most` items, from all over, and not in step with any pattern among them."""
    if len(items) <= most:
        return items
    return [items[i * len(items) // most + i % (len(items) // most)] for i in range(most)]


def outline(item: Item, most: int = _ELEMENTS_READ) -> Marks:
    """The tags and classes inside it. Bare emphasis is left out, since it follows the words."""
    marks: set[str] = set()
    for top in elements_of(item):
        for element in islice(top.iter_elements(include_self=top is not item), most):
            marks.add(element.tag)
            if classes := element.attr("class"):
                marks |= class_features(classes)
    return frozenset(marks - _EMPHASIS)


def overlap(first: Set[object], second: Set[object]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if first or second else 1.0


def common(marks: Sequence[Marks], share: float = 0.5) -> Marks:
    counts = Counter(chain.from_iterable(marks))
    return frozenset(mark for mark, count in counts.items() if count > share * len(marks))


def likeness(outlines: Sequence[Marks]) -> float:
    """1 where all are the same, and near 0 where they have nothing in common."""
    usual = common(outlines)
    return sum(overlap(each, usual) for each in outlines) / len(outlines)
