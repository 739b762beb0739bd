"""Reading one table's rows from a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sitesift.extraction.markup.metadata import LD, META
from sitesift.extraction.markup.parts import Item
from sitesift.extraction.markup.text import text_of
from sitesift.extraction.markup.values import CSS
from sitesift.extraction.matching.reader import Reader
from sitesift.extraction.matching.recipes import Found, Recipe
from sitesift.extraction.matching.records import HEADING, Records, headings_over
from sitesift.extraction.matching.selectors import Selection
from sitesift.extraction.matching.slots import Slot
from sitesift.extraction.matching.visit import Visit
from sitesift.models import RawCell
from sitesift.page.parse import Element

Cells = dict[str, RawCell]

_ROUTE = re.compile(r"(?:\w+://[^/]*)?/([^/?#.]+)/")


@dataclass(slots=True)
class TableLayout:
    records: Records | None  # None where the page is the row
    roots: list[Slot]  # the first was learned, and the others taught
    columns: dict[str, Recipe]
    usual: list[str] = field(default_factory=list)  # the columns that every row learned from filled
    core: list[str] = field(default_factory=list)  # a row has at least half of these
    title: str = ""  # of a page. One that lacks this and more is of another kind
    link: str = ""  # the column with each record's own address
    route: str = ""  # the folder that nearly all of those lead into
    optional: bool = False  # some pages had no rows


def route_of(url: str) -> str:
    found = _ROUTE.match(url)
    return found[1] if found else ""


class TableReader:
    """Reads some columns of one table. Its core is always read, so the choice of columns changes no row."""

    def __init__(self, table: TableLayout, columns: frozenset[str] | None) -> None:
        self.table = table
        self.chosen = [id_ for id_ in table.columns if columns is None or id_ in columns]
        self.recipes = {
            id_: table.columns[id_] for id_ in (*self.chosen, *table.core, table.link, table.title) if id_
        }
        self.usual = [id_ for id_ in table.usual if id_ in self.recipes]
        # Most cells are the one text of a column's first field.
        self._columns = [
            (id_, r.fields[0] if r.pick == "one" and r.fields and not r.cuts else "", r)
            for id_, r in self.recipes.items()
        ]
        self._unasked = self.recipes.keys() - self.chosen
        wanted = {name for recipe in self.recipes.values() for name in recipe.reads}
        self._readers = [Reader(root, wanted) for root in table.roots]
        self._selections = [Selection(name) for name in sorted(wanted) if name.startswith(CSS)]
        self._needs_headings = HEADING in wanted
        self.needs_metadata = any(name.startswith((LD, META)) for name in wanted)

    def rows(self, body: Element, metadata: Found, visit: Visit) -> Iterator[Cells]:
        """A page is a row even if it is blank. An advert, a spacer or a header among records is not."""
        records: list[Item] = self.table.records.find(body) if self.table.records else [body]
        if not records and self.table.records and visit.is_fragment:
            records = self.table.records.find_in_fragment(body)
        headings = headings_over(records, body) if self._needs_headings else ()
        seen: set[str] = set()
        visit.records = {record for record in records if type(record) is Element}
        for number, record in enumerate(records):
            found = dict(metadata)
            labels = len(visit.new_labels)
            if visit.origins is not None:
                visit.origins = {}
            for reader in self._readers:
                reader.read_record(record, body, found, visit)
            for selection in self._selections:
                selection.read(record, found, visit)
            if headings and (heading := headings[number]) is not None:
                found[HEADING] = [text_of(heading)]
                if visit.origins is not None:
                    visit.origins[HEADING] = [(heading, "text", heading)]
            row: Cells = {}
            for id_, name, recipe in self._columns:
                texts = found.get(name)
                if texts and len(texts) == 1:
                    row[id_] = texts[0].replace("\n", " ")
                elif cell := recipe.cell(found):
                    row[id_] = cell
            if self.table.records is None or (self._is_record(row) and not self._is_copy(row, seen)):
                yield row
            else:
                del visit.new_labels[labels:]

    def _is_record(self, row: Cells) -> bool:
        core = self.table.core
        filled = len(row.keys() & core)
        if filled == len(core):
            return bool(row)
        link, route = row.get(self.table.link), self.table.route
        elsewhere = route and link and route_of(str(link)) != route
        return 2 * filled >= len(core) and not elsewhere

    def _is_copy(self, row: Cells, seen: set[str]) -> bool:
        """A page may show an item again, for phones or in a carousel. Rows with no link only look alike."""
        if self.table.link not in row:
            return False
        count = len(seen)
        seen.add(str((row[self.table.link], *map(row.get, self.table.core))))
        return len(seen) == count

    def as_asked(self, rows: list[Cells]) -> list[Cells]:
        if not self._unasked:
            return rows
        return [{id_: row[id_] for id_ in self.chosen if id_ in row} for row in rows]


