"""What the model sees of a table: a few of its rows, with the elements that their cells came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sitesift.extraction.markup.parts import above
from sitesift.extraction.meaning.rivals import Contest
from sitesift.extraction.meaning.spots import LONGEST_LABEL, Record, Spot, declared_spots, page_spots
from sitesift.extraction.meaning.surroundings import Box
from sitesift.extraction.meaning.value_kinds import letters_of
from sitesift.extraction.meaning.vocabulary import Concepts
from sitesift.page.parse import Element

VALUES_READ = 12


class Cell(NamedTuple):
    text: str
    elements: Sequence[Element] = ()
    source: str = ""  # as in `Spot`
    items: int = 1


@dataclass(slots=True, eq=False)
class ColumnSample:
    values: list[str]  # from all over the table, without blanks
    fill: float
    cells: dict[int, Cell]  # by row
    pick: str = ""
    name: str = ""
    is_section: bool = False  # the heading over several records, which is in none of them

    @property
    def is_found(self) -> bool:
        """By comparing the rows, and not picked by the model itself."""
        return self.pick != "first"


@dataclass(slots=True)
class TableSample:
    columns: list[ColumnSample]
    pages: list[Record] = field(default_factory=list)  # the rows, in a table that has one for each page

    def list_contest(self) -> tuple[Contest, list[int]]:
        """A spot for each column, from the fullest row that has it; and the place of each one's column."""
        rows = {row for column in self.columns for row in column.cells}
        waiting, spots = dict(enumerate(self.columns)), {}
        headers: dict[Element, list[str]] = {}
        for row in sorted(rows, key=lambda row: (-sum(row in each.cells for each in self.columns), row)):
            if its := [at for at, each in waiting.items() if row in each.cells]:
                own = [each.cells[row] for each in self.columns if row in each.cells and not each.is_section]
                record = Record(_tops([each for cell in own for each in cell.elements]), headers=headers)
                for at in its:
                    column = waiting.pop(at)
                    around = Record(column.cells[row].elements) if column.is_section else record
                    spots[at] = _cell_spot(around, column, row)
        places = sorted(spots)
        return Contest([spots[at] for at in places], len(places)), places

    def page_contest(self, row: int, wanted: Concepts) -> Contest:
        record = self.pages[row]
        found = {(spot.box, spot.source, spot.text): spot for spot in page_spots(record, wanted)}
        found |= {(None, spot.source, spot.text): spot for spot in declared_spots(record)}
        cells: dict[tuple[Box | None, str, str], Spot] = {}
        for column in sorted(self.columns, key=lambda column: column.pick != "price"):
            if column.is_found and row in column.cells:
                spot = _cell_spot(record, column, row)
                if len(self.pages) == 1:  # one row says nothing of a column
                    spot.texts, spot.fill = (), -1
                key = spot.box, spot.source, spot.text
                twin = found.pop(key, spot)
                cells.setdefault(
                    key, replace(twin, texts=spot.texts, fill=spot.fill, name=spot.name, pick=spot.pick)
                )
        others = [page for page in self.pages if page is not record]
        return Contest([*cells.values(), *found.values()], len(cells), others)


def _tops(elements: Sequence[Element]) -> list[Element]:
    """The elements that a record is made of: the one around all its cells, or those of its children."""
    if not elements:
        return []
    trails = [[*reversed(list(above(each))), each] for each in dict.fromkeys(elements)]
    shared = next(
        (depth for depth, level in enumerate(zip(*trails, strict=False)) if len(set(level)) > 1),
        min(map(len, trails)),
    )
    around = trails[0][max(0, shared - 1)]
    children = [each for each in around if type(each) is Element]
    held = {trail[shared] for trail in trails if len(trail) > shared}
    places = [at for at, child in enumerate(children) if child in held]
    # Where records have no wrapper, the element around one holds the others too.
    if places and 3 * (places[-1] - places[0] + 1) < len(children):
        return children[places[0] : places[-1] + 1]
    return [around]


def _cell_spot(record: Record, column: ColumnSample, row: int) -> Spot:
    cell = column.cells[row]
    spot = Spot(record, cell.text, None, cell.source, texts=column.values, fill=column.fill)
    spot.name, spot.pick, spot.items = column.name, column.pick, cell.items
    spot.is_section = column.is_section
    boxes = [record.boxes[each] for each in cell.elements if each in record.boxes]
    if not boxes:
        spot.box = record.root if cell.elements else None
        return spot
    spot.box = next(each for each in boxes[0].upwards() if each.end >= boxes[-1].end)
    if not cell.source:
        spot.box = _innermost(record, spot.box, letters_of(cell.text[:200]))
        before, value, after = record.text_of(spot.box)[:2000].partition(cell.text)
        if value:
            spot.before, spot.after = before.rstrip()[-LONGEST_LABEL:], after.strip()[:LONGEST_LABEL]
    return spot


def _innermost(record: Record, box: Box, letters: str) -> Box:
    """Of the boxes within it, the one that just holds the value."""
    if len(letters) > 150:
        return box
    for start in range(box.start, min(box.end, box.start + 200)):
        joined = ""
        for end in range(start, min(box.end, start + 8)):
            joined += letters_of(record.texts[end][:400])
            if letters in joined:
                if end > start and letters in joined[len(letters_of(record.texts[start][:400])) :]:
                    break
                return next(each for each in record.owners[start].upwards() if each.end > end)
    return box
