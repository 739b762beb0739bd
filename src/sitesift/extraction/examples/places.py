"""A place that shows a value, as the user is told of it."""

from collections.abc import Mapping
from dataclasses import dataclass

from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.examples.proposing import Proposal
from sitesift.extraction.examples.spots import Spot
from sitesift.extraction.examples.ways import Way
from sitesift.extraction.markup.features import form_of

_VALUES = 4
_CONTEXT = 24  # characters on each side


@dataclass(frozen=True, slots=True)
class Place:
    table: str
    column: str  # the name of the column that reads it already, if one does
    element: str  # its tag and classes, with the attribute; or a key of the page's metadata
    context: str  # the text there, with the value in square brackets
    values: list[str]  # on other rows
    filled: float  # the share of the sampled rows
    page: str  # the URL of the page that shows the value
    at: str  # with `page`, it chooses this place

    def __str__(self) -> str:
        where = f"column {self.column}" if self.column else self.element
        values = ", ".join(repr(shortened(value)) for value in self.values)
        return f"{where} of {self.table}, {self.context!r} (on other rows: {values or 'nothing'})"


def describe(way: Way, proposal: Proposal, urls: Mapping[SamplePage, str]) -> Place:
    spot, sheet = next(iter(way.spots), None), proposal.sheet
    own = sheet.row_of[spot] if sheet and spot else None
    others = [text for row, text in way.texts.items() if row != own]
    return Place(
        proposal.spec.name,
        way.column.name if way.column else "",
        _element(spot) if spot else "",
        _context(spot) if spot else "",
        others[:_VALUES],
        len(way.cells) / len(sheet.rows) if sheet else 1,
        urls[spot.page] if spot else "",
        spot.at if spot else "",
    )


def shortened(text: str, length: int = 40) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def _element(spot: Spot) -> str:
    if spot.element is None:
        return spot.attribute
    marked = next((each for each in spot.chain[:3] if "." in form_of(each)), spot.element)
    inner = "" if marked == spot.element else f" {spot.element.tag}"
    return shortened(form_of(marked)) + inner + (f"::attr({spot.attribute})" if spot.attribute else "")


def _context(spot: Spot) -> str:
    start, end = spot.span or (0, len(spot.text))
    before, after = spot.text[max(0, start - _CONTEXT) : start], spot.text[end : end + _CONTEXT]
    return " ".join(f"{before}[{shortened(spot.text[start:end])}]{after}".split())
