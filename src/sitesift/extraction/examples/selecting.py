"""CSS selectors that find an element in its record, and perhaps its like in the other records."""

from collections.abc import Iterator
from itertools import islice, takewhile

from sitesift.extraction.markup.features import as_css, features, is_wordy
from sitesift.extraction.markup.parts import Item, above, elements_of
from sitesift.page.parse import Element

_MARKS = 3  # classes of one element that are tried
_BOXES = 3  # marked elements around it that are tried
_DEEPEST_PATH = 6  # steps of a selector that goes by position


def selectors_for(element: Element, record: Item) -> list[str]:
    return [*_by_marks(element, record), *_by_position(element, record)]


def _by_marks(element: Element, record: Item) -> Iterator[str]:
    """By its own marks, by its tag, and by the marks of the boxes around it."""
    tops = elements_of(record)
    if not element.tag.replace("-", "").isalnum() or element.tag in ("body", "html"):
        return
    own = _marks(element)
    yield from own
    if len(own) > 1:
        yield "".join(own)
    yield element.tag
    path, boxes = element.tag + (own[0] if own else ""), 0
    chain = [element, *above(element)]
    inside = next((n for n, each in enumerate(chain) if each in tops), 0)
    for box in islice(chain, 1, inside + 1):
        if marks := _marks(box)[:2]:
            yield from (f"{mark} > {path}" for mark in marks)
            yield f"{marks[0]} {element.tag}"
            if (boxes := boxes + 1) == _BOXES:
                return
        if not box.tag.isalnum():
            return
        path = f"{box.tag} > {path}"


def _by_position(element: Element, record: Item) -> Iterator[str]:
    """Whatever its classes say, such as `green` here and `red` in the next row."""
    tops, steps = elements_of(record), list[str]()
    for each in islice((element, *above(element)), _DEEPEST_PATH):
        if not each.tag.isalnum() or (record == each and each.tag != "body" and not steps):
            return
        if steps and (record == each or (marks := _marks(each)[:1])):
            yield " > ".join([":scope" if record == each else marks[0], *steps])
        if record == each:
            return
        earlier = takewhile(lambda sibling, own=each: sibling != own, each.parent or ())  # type: ignore[misc]
        number = 1 + sum(isinstance(sibling, Element) and sibling.tag == each.tag for sibling in earlier)
        steps.insert(0, f"{each.tag}:nth-of-type({number})")
        if each in tops:
            yield from [" > ".join(steps)] * (each.tag in ("td", "th"))
            return


def _marks(element: Element) -> list[str]:
    """A person's words come before a build's hashes, and long ones before short ones."""
    marks = [mark for mark in features(element) if is_wordy(mark) or mark[0] == "."]
    ordered = sorted(marks, key=lambda mark: (not is_wordy(mark), mark[0] == ".", -len(mark), mark))
    return list(map(as_css, ordered[:_MARKS]))
