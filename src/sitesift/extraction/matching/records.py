"""Finding a list's records in a page. Each has one mark, which a selector finds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Literal

from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.parts import HEADINGS, Item, Row, Run, above, elements_of, is_blank, parts_of
from sitesift.extraction.matching.grid import header_in, rows_of
from sitesift.page.parse import Element

HEADING = "heading()"  # the field that holds the heading over a record
_LAST_STEP = re.compile(r'(?:[^\s"]|"[^"]*")+$')
_DEEPER = 6  # how much deeper than its neighbour a mark may lie

# element: the mark, or what wraps it.  run: that, and the siblings up to the next one.
# grid: the rows of the marked tables.  lines, stanzas: what one line break, or two, set apart in the mark.
Extent = Literal["element", "run", "grid", "lines", "stanzas"]


@dataclass(slots=True)
class Records:
    selector: str
    extent: Extent = "element"
    up: int = 0  # how far above its mark a record may start
    members: list[str] = field(default_factory=list)  # a run's forms of element, or a grid's headers

    def find(self, body: Element) -> list[Item]:
        return self.around(body.select(self.selector))

    def find_in_fragment(self, body: Element) -> list[Item]:
        """A "load more" button fetches records without the page around them."""
        if self.extent == "grid":
            rows = (
                row.select(":scope > td, :scope > th") for row in body.select("body > table > tbody > tr")
            )
            return [
                Row(zip(self.members, cells, strict=True))
                for cells in rows
                if len(cells) == len(self.members)
            ]
        own = _LAST_STEP.search(self.selector)
        return self.around(body.select(own[0])) if own and self.extent in ("element", "run") else []

    def around(self, marks: list[Element]) -> list[Item]:
        if self.extent == "grid":
            return [row for table in marks for row in self._rows(table)]
        if self.extent in ("lines", "stanzas"):
            return [run for mark in marks for run in _between_breaks(mark, 1 + (self.extent == "stanzas"))]
        tops = climbed(marks, self.up) if self.up else marks
        return list(runs_from(tops, set(self.members)) if self.extent == "run" else tops)

    def _rows(self, table: Element) -> list[Row]:
        """None, unless it has most of the learned headers."""
        rows = rows_of(table)
        if (first := next(rows, None)) is None:
            return []
        header = {name.casefold() for name in header_in(first)}
        is_its = 2 * len(header.intersection(self.members)) > max(len(header), len(self.members))
        return [first, *rows] if is_its else []


def climbed(marks: Sequence[Element], most: int) -> list[Element]:
    """For each mark, the widest element that holds no other mark, at most so far above it."""
    return [top for top, _ in _climbs(marks, most)]


def climb_heights(marks: Sequence[Element], most: int) -> list[int]:
    return [up for _, up in _climbs(marks, most)]


def _climbs(marks: Sequence[Element], most: int) -> Iterator[tuple[Element, int]]:
    holders = Counter(chain(marks, *(islice(mark.ancestors, most + _DEEPER) for mark in marks)))
    for top in marks:
        up = 0
        while up < most and type(parent := top.parent) is Element:
            if holders[parent] > 1 or parent.tag == "body":
                break
            top, up = parent, up + 1
        yield top, up


def runs_from(tops: Sequence[Element], members: set[str] | None) -> Iterator[Run]:
    """Each with the siblings that follow it. The last in a parent ends at the first that is no member."""
    starts = set(tops)
    for parent in dict.fromkeys(top.parent for top in tops):
        assert isinstance(parent, Element)
        runs: list[Run] = []
        for part in parts_of(parent):
            if isinstance(part, Element) and part in starts:
                runs.append(Run())
            if runs:
                runs[-1].append(part)
        if members is not None:
            last = runs[-1]
            ends = (
                at
                for at, part in enumerate(last)
                if at and isinstance(part, Element) and not is_blank(part) and form_of(part) not in members
            )
            del last[next(ends, len(last)) :]
        yield from runs


def _between_breaks(parent: Element, fewest: int) -> Iterator[Run]:
    run, breaks = Run(), 0
    for part in (*parts_of(parent), Element("hr")):
        if isinstance(part, Element) and part.tag in ("br", "hr"):
            breaks += 1 if part.tag == "br" else fewest
        elif not is_blank(part):
            breaks = 0
        if breaks < fewest:
            run.append(part)
        elif run:
            if not all(map(is_blank, run)):
                yield run
            run = Run()


def headings_over(records: Sequence[Item], body: Element) -> list[Element | None]:
    """For each record, the nearest heading before it that is in no record, and in no box beside it."""
    starts = [next(iter(elements_of(record)), None) for record in records]
    inside = {each for record in records for each in elements_of(record)}
    holders = {each for start in starts if start is not None for each in above(start)}
    latest: dict[Element, Element] = {}
    over: dict[Element, Element | None] = {}
    wanted = set(starts)
    for element in body.iter_elements(
        {"caption", *HEADINGS, *(start.tag for start in starts if start is not None)}
    ):
        if element in wanted:
            over[element] = next((latest[each] for each in above(element) if each in latest), None)
        elif (element.tag in HEADINGS or element.tag == "caption") and element not in inside:
            for each in islice(above(element), 4):
                if each in holders:
                    latest[each] = element
                if each in holders or each in inside or len(each.text) > 4 * len(element.text) + 100:
                    break
    return [None if start is None else over.get(start) for start in starts]
