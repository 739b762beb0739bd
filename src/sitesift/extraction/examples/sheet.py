"""A sample of one table's rows, with what its columns hold there and what else stands in them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from sitesift.extraction.choosing.candidates import letters_of
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.examples.spots import Spot
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import Item, elements_of, parts_of, raw_text, select
from sitesift.extraction.markup.text import text_of
from sitesift.extraction.markup.values import CSS, TEXT
from sitesift.extraction.matching.reader import Reader
from sitesift.extraction.matching.recipes import Found
from sitesift.extraction.matching.records import HEADING, Records, headings_over
from sitesift.extraction.matching.selectors import Selection
from sitesift.extraction.matching.table_reader import TableLayout
from sitesift.extraction.matching.visit import Origin, Visit
from sitesift.extraction.schema import TableSpec
from sitesift.extraction.structure.alignment import Node, align
from sitesift.page.parse import Element

_ROWS = 100  # besides those that show an example
_ROWS_SHOWING = 30  # for each example
_HEADINGS = "h1, h2, h3, h4, h5, h6, strong, b, dt, th"


def holds(item: Item, spot: Spot) -> bool:
    """Whether the spot is in this element, or among these neighbouring parts."""
    if isinstance(item, Element):
        return item in spot.chain
    elements = elements_of(item)
    if any(element in spot.chain for element in elements):
        return True
    if spot.attribute or (elements and elements[0].parent != spot.element):
        return False
    own = [part for part in parts_of(item) if isinstance(part, str) and part.strip()]
    if not elements and (spot.element is None or not all(part in spot.element.text for part in own)):
        return False
    return spot.wanted.probe.search(raw_text(item)) is not None


class RecordFinder:
    """The records that one way to cut the pages up gives. With no `finder`, each page is one."""

    def __init__(self, finder: Records | None) -> None:
        self.finder = finder
        self._records: dict[SamplePage, list[Item]] = {}
        self._tops: dict[SamplePage, dict[Element, int]] = {}

    def records(self, page: SamplePage) -> list[Item]:
        if page not in self._records:
            found: list[Item] = self.finder.find(page.body) if self.finder else [page.body]
            self._records[page] = found
            self._tops[page] = {top: n for n, record in enumerate(found) for top in elements_of(record)}
        return self._records[page]

    def number_of(self, spot: Spot) -> int | None:
        """Of the innermost record on its page that holds the spot."""
        if self.finder is None:
            return 0
        records, tops = self.records(spot.page), self._tops[spot.page]
        number = next((tops[element] for element in spot.chain if element in tops), None)
        if number is None and spot.element is not None and self.finder.extent in ("run", "lines", "stanzas"):
            number = next((n for n, record in enumerate(records) if holds(record, spot)), None)
        if number is None or spot.span:
            return number
        # One ingredient's row does not hold the whole list.
        return number if 2 * len(raw_text(records[number])) > len(spot.wanted.letters) else None


@dataclass(eq=False)
class Row:
    page: SamplePage
    record: Item
    found: Found  # what the table's own columns read there
    origins: dict[str, list[Origin]]
    heading: Element | None  # over the record

    @cached_property
    def subheadings(self) -> set[str]:
        """The letters of each text in it that is set like a heading."""
        return {letters_of(each.text) for each in select(self.record, _HEADINGS)} - {""}


class Sheet:
    def __init__(
        self,
        spec: TableSpec,
        layout: TableLayout,
        records: RecordFinder,
        pages: Sequence[SamplePage],
        spots: Iterable[Sequence[Spot]],
    ) -> None:
        """`spots` are those of each example. The rows that hold them are in the sample."""
        self.spec, self.layout = spec, layout
        places: dict[Spot, tuple[SamplePage, int]] = {}
        for own in spots:
            held = [(spot, number) for spot in own if (number := records.number_of(spot)) is not None]
            showing = list(dict.fromkeys((spot.page, number) for spot, number in held))[:_ROWS_SHOWING]
            places |= {spot: (spot.page, number) for spot, number in held if (spot.page, number) in showing}
        every = [(page, number) for page in pages for number in range(len(records.records(page)))]
        pointed_at = set(places.values())
        chosen = {*spread(every, _ROWS), *pointed_at}
        fields = {name for recipe in layout.columns.values() for name in recipe.reads}
        self._readers = [Reader(root, fields) for root in layout.roots]
        self._selections = [Selection(name) for name in fields if name.startswith(CSS)]
        self._nested = {each for page in pages for each in records.records(page) if isinstance(each, Element)}
        headings = {page: headings_over(records.records(page), page.body) for page in pages if layout.records}
        read = {
            (page, n): self._read(page, records.records(page)[n], headings[page][n] if headings else None)
            for page, n in every
            if (page, n) in chosen
        }
        kept = [place for place, row in read.items() if place in pointed_at or self.is_record(row)]
        self.rows = [read[place] for place in kept]
        numbers = {place: number for number, place in enumerate(kept)}
        self.row_of = {spot: numbers[place] for spot, place in places.items()}

    def _read(self, page: SamplePage, record: Item, heading: Element | None) -> Row:
        origins: dict[str, list[Origin]] = {}
        row = Row(page, record, dict(page.metadata), origins, heading)
        visit = Visit(page.base_url, records=self._nested, origins=origins, compiled=False)
        for reader in self._readers:
            reader.read_record(record, page.body, row.found, visit)
        for selection in self._selections:
            selection.read(record, row.found, visit)
        if heading is not None:
            row.found[HEADING], origins[HEADING] = [text_of(heading)], [(heading, TEXT, heading)]
        return row

    def is_record(self, row: Row) -> bool:
        """An advert or a header among the records lacks the table's core."""
        filled = sum(bool(self.layout.columns[id_].cell(row.found)) for id_ in self.layout.core)
        return self.layout.records is None or 2 * filled >= len(self.layout.core)

    @cached_property
    def root(self) -> Node:
        """The rows lined up afresh, with the slots that the template left out."""
        pages = list(dict.fromkeys(row.page for row in self.rows))
        nested = self._nested if self.layout.records and self.layout.records.extent == "element" else set()
        return align([row.record for row in self.rows], [pages.index(row.page) for row in self.rows], nested)
