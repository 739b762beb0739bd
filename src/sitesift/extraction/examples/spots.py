"""Where a page shows a value: in an element's text, in an attribute, or in the page's metadata."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from sitesift.errors import InputError
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.examples.wanted import Span, Wanted
from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.metadata import LD, META
from sitesift.extraction.markup.parts import above, parts_of
from sitesift.extraction.markup.text import lines_of
from sitesift.extraction.markup.values import absolute, reader_for
from sitesift.page.hidden import is_unseen
from sitesift.page.parse import Element

LONGEST_TEXT = 3000  # that a short value is cut out of
_MOST_SPOTS = 400  # of one page
_KINDS, _OF_A_KIND = 8, 2  # of spots that are read, and spots of each with the same markup around them
_PROSE = 60  # characters around a value
_FARTHEST = 4  # steps from the element with one of the value's words to the one with all of them
_NEVER_A_VALUE = frozenset(("style", "srcset", "sizes", "d", "width", "height", "tabindex", "colspan"))
_ADDRESSES = ("href", "src")
# A CSS path, which may end in `::attr(title)`, or in `::text(2)` for the third time that it shows the value.
_AT = re.compile(
    r"(?P<path>.*?)(?:::attr\((?P<attribute>[^()]+)\)|::text\((?P<number>\d{1,6})\))?", re.DOTALL
)


@dataclass(frozen=True, eq=False)
class Spot:
    wanted: Wanted
    page: SamplePage
    element: Element | None  # None in the metadata
    attribute: str  # or the metadata's key. Empty in an element's text
    text: str  # of that element, attribute or key
    span: Span | None  # None for a long value, which only starts here

    @cached_property
    def chain(self) -> list[Element]:
        """Its element and those around it, nearest first."""
        return [] if self.element is None else [self.element, *above(self.element)]

    @cached_property
    def is_seen(self) -> bool:
        return not self.attribute and not any(map(is_unseen, self.chain[:_FARTHEST]))

    @cached_property
    def is_whole(self) -> bool:
        return self.span is None or bool(self.wanted.fit(self.text))

    @property
    def place(self) -> object:
        """The same for two examples of one value."""
        return self.page, self.element, self.attribute, self.span

    @property
    def at(self) -> str:
        """What points at just this one."""
        if self.element is None:
            return self.attribute
        if self.attribute:
            return f"{self.element.css_path()}::attr({self.attribute})"
        spans = self.wanted.spans(self.text, whole=False)
        number = f"::text({spans.index(self.span)})" if len(spans) > 1 and self.span in spans else ""
        return self.element.css_path() + number


class Pointer(NamedTuple):
    """Where the user pointed."""

    element: Element | None
    attribute: str  # or a key of the metadata
    number: int | None  # so many times the element shows the value before the one that is meant

    @classmethod
    def of(cls, page: SamplePage, at: str) -> "Pointer":
        if at.startswith((LD, META)):
            return cls(None, at, None)
        parts = _AT.fullmatch(at)
        assert parts
        try:
            element = page.document.select_one(parts["path"])
        except ValueError:
            raise InputError(f"{at!r} is not a CSS path.") from None
        return cls(element, parts["attribute"] or "", int(parts["number"]) if parts["number"] else None)


def find_spots(wanted: Wanted, page: SamplePage) -> list[Spot]:
    every = (_in_text(wanted, page, page.body), _in_attributes(wanted, page, page.body))
    return [*(spot for each in every for spot in islice(each, _MOST_SPOTS)), *_in_metadata(wanted, page)]


def spots_at(wanted: Wanted, page: SamplePage, pointer: Pointer) -> list[Spot]:
    """There, even a piece of a word or of a figure is taken."""
    element, attribute, number = pointer
    if element is None or attribute:
        spots = _in_metadata(wanted, page) if element is None else _in_attributes(wanted, page, element)
        return [spot for spot in spots if spot.attribute == attribute]
    text = lines_of(element)
    pieces = [Spot(wanted, page, element, "", text, span) for span in wanted.spans(text, whole=False)]
    if len(pieces) > 1 and number is not None:
        return pieces[number:][:1]
    return list(_in_text(wanted, page, element)) or pieces[:1]


def worth_reading(spots: Sequence[Spot]) -> list[Spot]:
    """A value such as "New" is in one place on many rows, and a title is in much prose. A few are enough."""
    kinds: dict[tuple[object, ...], list[Spot]] = {}
    for spot in spots:
        words = "".join(filter(str.isalpha, spot.text))[:30]
        kind = (
            spot.attribute,
            words,
            spot.span and spot.span[0],
            _position(spot),
            *map(form_of, spot.chain[:3]),
        )
        kinds.setdefault(kind, []).append(spot)
    ordered = sorted(kinds.values(), key=lambda each: len(each[0].text) > len(each[0].wanted.value) + _PROSE)
    tiers: dict[tuple[bool, bool], list[list[Spot]]] = defaultdict(list)
    for each in ordered:
        tiers[each[0].is_whole, not each[0].attribute].append(each)
    chosen = tiers[True, True][:_KINDS] + tiers[True, False][: _KINDS // 2]
    if not chosen or spots[0].wanted.is_long:
        chosen += (
            tiers[False, True][:_KINDS] + tiers[False, False][: 1 if tiers[False, True] else _KINDS // 2]
        )
    elif spots[0].wanted.is_figure or not any(each[0].is_seen for each in chosen):
        chosen += tiers[False, True][: _KINDS // 2]
    else:
        chosen += tiers[False, True][:1]
    return [spot for each in chosen for spot in each[:_OF_A_KIND]]


def _position(spot: Spot) -> int:
    """Among its siblings, such as the cells of a row. The items of one long value are all alike."""
    if spot.element is None or spot.wanted.is_long:
        return 0
    siblings = (each for each in spot.element.parent or () if isinstance(each, Element))
    return sum(1 for _ in takewhile(lambda each: each != spot.element, siblings))


def _in_text(wanted: Wanted, page: SamplePage, top: Element) -> Iterator[Spot]:
    seen: set[Element] = set()
    for seed in _seeds(wanted, top):
        if wanted.is_long:
            text = lines_of(seed)
            if (spans := wanted.spans(text)) or wanted.fit(text) or wanted.is_piece(text):
                yield Spot(wanted, page, seed, "", text, spans[0] if spans else None)
            continue
        for element in islice((seed, *above(seed)), _FARTHEST):
            if element in seen or (element != seed and len(element.text) > 3 * LONGEST_TEXT):
                break
            text = lines_of(element)
            if wanted.spans(text, whole=False):
                seen.add(element)
                for span in wanted.spans(text) if _stands_alone(wanted, element, text) else ():
                    # "51.77" is "£51.77", whose sign a price column keeps.
                    yield Spot(wanted, page, element, "", text, (0, len(text)) if wanted.fit(text) else span)
                break


def _seeds(wanted: Wanted, top: Element) -> Iterator[Element]:
    """The innermost elements with the value's probe, in the page's order."""
    pending = [top] if wanted.probe.search(top.text) else []
    while pending:
        element = pending.pop()
        parts = parts_of(element)
        inner = [part for part in parts if isinstance(part, Element) and wanted.probe.search(part.text)]
        if not inner or any(isinstance(part, str) and wanted.probe.search(part) for part in parts):
            yield element
        pending += reversed(inner)


def _stands_alone(wanted: Wanted, element: Element, text: str) -> bool:
    """The 11 of `£21<sup>11</sup>` is no value, and "$5" is not the 5 of "5 reviews"."""
    signs = [sign for sign in wanted.value if sign == "%" or unicodedata.category(sign) == "Sc"]
    around = [each for each in islice(above(element), 2) if len(each.text) < LONGEST_TEXT]
    if signs and not any(sign in each.text for each in (element, *around) for sign in signs):
        return False
    if not around or not wanted.is_figure or not wanted.fit(text):
        return True
    wider = lines_of(around[0])
    in_a_figure = re.search(rf"\d[.,]{re.escape(text)}(?!\d)|(?<!\d){re.escape(text)}[.,]\d", wider)
    return not in_a_figure or bool(wanted.spans(wider))


def _in_attributes(wanted: Wanted, page: SamplePage, top: Element) -> Iterator[Spot]:
    is_address = "://" in wanted.value
    for element in top.iter_elements(include_self=True):
        for name in element.attrs:
            raw = element.attr(name)
            if not raw or len(raw) > LONGEST_TEXT or name in _NEVER_A_VALUE:
                continue
            if (is_address and name in _ADDRESSES) or wanted.probe.search(raw):
                text = str(reader_for(f"@{name}")(element))
                text = absolute(page.base_url, text) if name in _ADDRESSES else text
                yield from (Spot(wanted, page, element, name, text, span) for span in wanted.spans(text)[:2])


def _in_metadata(wanted: Wanted, page: SamplePage) -> Iterator[Spot]:
    for key, texts in page.metadata.items():
        text = "\n".join(texts)
        if "@" not in key and wanted.probe.search(text):
            if spans := wanted.spans(text):
                yield Spot(wanted, page, None, key, text, spans[0])
            elif wanted.fit(text):
                yield Spot(wanted, page, None, key, text, None)
