"""Parsing a page without the markup that its site repeats to the byte, such as menus, footers and scripts.

As in Trinity, what pages share is their template and holds no data. Each shared element is found by a
landmark, compared whole, and emptied before the parse:

    <nav class="top"><ul>...40 KB...</ul></nav>      <nav sitesift-emptied class="top"></nav>

The mark then shows whether it stands where it stood in the sample. If it does not, the whole page is parsed.
"""

import codecs
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby, takewhile
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import turbohtml

from sitesift.models import Page
from sitesift.page.parse import Document, Element, Node, parse, path_finder

_MARK = "sitesift-emptied"
_SMALLEST = 800  # bytes. To find and check a shorter element costs as much as to parse it
_MOST = 48
_LARGEST_PAGE = 2_000_000  # bytes. The search grows with the square of this
_LANDMARK_LENGTH = 96
_LEAST_SAVED = 0.1  # of a page's bytes
_SLACK = 4000  # bytes by which an element may come later than twice its distance in the sample
_children_of = path_finder("*")

_Path: TypeAlias = tuple[str, ...]  # the steps of an XPath


class Needed(NamedTuple):
    """What a reader wants of a page."""

    whole: list[Element]  # with all that is inside them
    present: list[Node]  # texts, and elements that may be emptied


class _Shared(NamedTuple):
    start: int  # in the first page of the sample
    markup: bytes
    emptied: bytes


class _Branch(NamedTuple):
    find: Callable[[Element], list[Element]]
    further: list["_Branch"]


class Boilerplate:
    def __init__(self, shared: Sequence[_Shared], sample: Sequence[Page]) -> None:
        ends = [0, *(each.start + len(each.markup) for each in shared)]
        self._shared = [
            (each.markup[:_LANDMARK_LENGTH], each.markup, each.emptied, 2 * (each.start - end) + _SLACK)
            for each, end in zip(shared, ends, strict=False)
        ]
        documents = [parse(self._emptied(page)[0]) for page in sample]
        self._ways = _branches(_paths([each.select(f"[{_MARK}]") for each in documents]))

    @classmethod
    def of(cls, sample: Sequence[Page], needed: Callable[[Document], Needed]) -> "Boilerplate | None":
        """None where these pages, which must differ, share too little that is not needed."""
        if len(sample[0].body) > _LARGEST_PAGE:
            return None
        shared = sorted(_shared_elements(sample, needed), key=lambda each: -len(each.markup))[:_MOST]
        if sum(len(each.markup) for each in shared) < _LEAST_SAVED * len(sample[0].body):
            return None
        try:
            return cls(sorted(shared), sample)
        except ValueError:  # they lie deeper than a path may lead
            return None

    def parse(self, page: Page) -> Document | None:
        """None if the page is not as those of the sample were."""
        shorter, count = self._emptied(page)
        if not count:
            return None
        document = parse(shorter)
        return document if document.root and len(_ends(self._ways, document.root)) == count else None

    def _emptied(self, page: Page) -> tuple[Page, int]:
        body, view = page.body, memoryview(page.body)
        pieces: list[bytes | memoryview] = []
        done = reach = 0
        for landmark, markup, emptied, distance in self._shared:
            reach += distance
            at = body.find(landmark, done, done + reach)
            while at >= 0 and not body.startswith(markup, at):
                at = body.find(landmark, at + 1, done + reach)
            if at < 0:
                reach += len(markup)
            else:
                pieces += (view[done:at], emptied)
                done, reach = at + len(markup), 0
        return Page(page.url, b"".join((*pieces, view[done:])), page.content_type), len(pieces) // 2


def is_emptied(document: Document) -> bool:
    return document.select_one(f"[{_MARK}]") is not None


def _shared_elements(sample: Sequence[Page], needed: Callable[[Document], Needed]) -> Iterator[_Shared]:
    """The widest elements of the first page that all the others have too, and that are not needed."""
    body, document = sample[0].body, parse(sample[0])
    # One character for each byte, so that the parser's offsets count bytes.
    as_text = body.replace(b"\r", b" ").replace(codecs.BOM_UTF8, b"   ").decode("latin-1")
    elements = list(document.iter_elements())
    located = list(turbohtml.parse(as_text, source_locations=True).iter_elements())
    if [each.tag for each in elements] != [each.tag for each in located]:
        return
    twins = dict(zip(elements, located, strict=True))
    pending = elements[:1]
    children = {each: _children_of(each) for each in elements}  # first, as `needed` may remove scripts
    # Where no label names the encoding, it is guessed from the page's letters, so they must all stay.
    is_guessed = document.encoding != "UTF-8" and not document.select_one("meta:is([charset],[http-equiv])")
    needs = needed(document)
    whole = set(needs.whole)
    holders = {above for each in (*whole, *needs.present) for above in each.ancestors}
    while pending:
        if (element := pending.pop()) in whole:
            continue
        place = twins[element].source_location
        if place and place.end_tag:
            start = place.start_tag.start_offset
            markup = body[start : place.end_tag.end_offset]
            if len(markup) < _SMALLEST:
                continue
            may_go = element not in holders and (markup.isascii() or not is_guessed)
            if may_go and all(markup in page.body for page in sample[1:]):
                tags = body[start : place.start_tag.end_offset] + markup[place.end_tag.start_offset - start :]
                name_end = len(f"<{element.tag}")
                yield _Shared(start, markup, b"%s %s %s" % (tags[:name_end], _MARK.encode(), tags[name_end:]))
                continue
        pending += children[element]


def _paths(marked: Sequence[Sequence[Element]]) -> set[_Path]:
    """The ways to the marks of some pages, by those tags, classes and ids that the pages agree on."""
    alike = [marks for marks in marked if len(marks) == len(marked[0])]
    paths = set()
    for marks in zip(*alike, strict=True):
        ways = [[mark, *mark.ancestors][:-2] for mark in marks]  # without `html` and the document
        if not ways[0]:
            continue
        steps = [
            _step(level) for level in zip(*(way for way in ways if len(way) == len(ways[0])), strict=True)
        ]
        paths.add((*steps[:0:-1], f"{steps[0]}[@{_MARK}]"))
    return paths


def _branches(paths: Collection[_Path]) -> list[_Branch]:
    """The paths as a tree, so that the steps which they share are taken once."""
    branches = []
    for _, group in groupby(sorted(filter(None, paths)), key=itemgetter(0)):
        alike = list(group)
        shared = sum(takewhile(bool, map(str.__eq__, alike[0], alike[-1])))
        find = path_finder("/".join(alike[0][:shared]))
        branches.append(_Branch(find, _branches([path[shared:] for path in alike])))
    return branches


def _ends(branches: Sequence[_Branch], start: Element) -> set[Element]:
    found: set[Element] = set()
    for find, further in branches:
        for element in find(start):
            found |= _ends(further, element) if further else {element}
    return found


def _step(level: Sequence[Element]) -> str:
    first = level[0]
    step = first.tag if first.tag.isalnum() and first.namespace.value == "html" else "*"
    for name in ("class", "id"):
        value = first.attr(name)
        if all(each.attr(name) == value for each in level) and "'" not in (value or ""):
            step += f"[not(@{name})]" if value is None else f"[@{name}='{value}']"
    return step
