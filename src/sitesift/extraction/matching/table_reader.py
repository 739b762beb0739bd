"""Reading one table's rows from a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from sitesift.extraction.markup.metadata import LD, META
from sitesift.extraction.markup.parts import Item, above, select
from sitesift.extraction.markup.text import text_of
from sitesift.extraction.markup.values import CSS, FULL_TITLE, ICON, PRICES, TEXT
from sitesift.extraction.matching.reader import Reader
from sitesift.extraction.matching.recipes import Found, Recipe
from sitesift.extraction.matching.records import HEADING, Records, headings_over
from sitesift.extraction.matching.selectors import Selection
from sitesift.extraction.matching.slots import Slot
from sitesift.extraction.matching.visit import Visit
from sitesift.models import RawCell
from sitesift.page.boilerplate import Needed
from sitesift.page.parse import Element

Cells = dict[str, RawCell]

_ROUTE = re.compile(r"(?:\w+://[^/]*)?/([^/?#.]+)/")
INTERNAL = "~"  # starts the id of a recipe that is no column
_WORDS = (TEXT, FULL_TITLE, ICON, PRICES)  # the reads of what a page displays
_MOST_COMPARED = 50  # all the records of a list may have one link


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

    def replace_recipe(self, id_: str, recipe: Recipe) -> None:
        """No row is lost by it: where the column helps to say what a row is, the old recipe does so too."""
        either = INTERNAL + id_
        if either in self.columns:
            self.columns[either].merged[1:] = [recipe]
        elif id_ in (*self.core, self.title, self.link):
            self.columns[either] = Recipe([], "first", merged=[self.columns[id_], recipe])
            self.usual += [either] * (id_ in self.usual)
            self.core = [either if each == id_ else each for each in self.core]
            self.title, self.link = (either if each == id_ else each for each in (self.title, self.link))
        self.columns[id_] = recipe


@dataclass(slots=True)
class _Linked:
    record: Item
    row: Cells
    words: Cells | None = None  # read only if another record has its link


def route_of(url: str) -> str:
    found = _ROUTE.match(url)
    return found[1] if found else ""


class TableReader:
    """Reads some columns of one table. Its core is always read, so the choice of columns changes no row."""

    def __init__(self, table: TableLayout, columns: frozenset[str] | None) -> None:
        self.table = table
        asked = (id_ for id_ in table.columns if columns is None or id_ in columns)
        self.chosen = [id_ for id_ in asked if not id_.startswith(INTERNAL)]
        self.recipes = {
            id_: table.columns[id_] for id_ in (*self.chosen, *table.core, table.link, table.title) if id_
        }
        self.usual = [id_ for id_ in table.usual if id_ in self.recipes]
        # Most cells are the one text of a column's first field.
        self._columns = [
            (id_, r.fields[0] if r.pick == "one" and r.fields and not r.cuts else "", r, frozenset(r.reads))
            for id_, r in self.recipes.items()
        ]
        self._core = frozenset(table.core)
        self._unasked = self.recipes.keys() - self.chosen
        wanted = {name for recipe in self.recipes.values() for name in recipe.reads}
        self._readers = [reader for root in table.roots if (reader := Reader(root, wanted)).is_wanted]
        self._selections = [Selection(name) for name in sorted(wanted) if name.startswith(CSS)]
        self._needs_headings = HEADING in wanted
        self.declared = {name for name in wanted if name.startswith((LD, META))}

    def rows(self, body: Element, metadata: Found, visit: Visit) -> Iterator[Cells]:
        """A page is a row even if it is blank. An advert, a spacer or a header among records is not."""
        finder = self.table.records
        if finder is None:
            visit.records = ()
            yield self._cells(body, body, dict(metadata), visit)
            return
        records = finder.find(body)
        if not records and visit.is_fragment:
            records = finder.find_in_fragment(body)
        link = self.table.link
        headings = headings_over(records, body) if self._needs_headings else ()
        earlier: dict[str, list[_Linked]] = {}
        visit.records = {record for record in records if type(record) is Element}
        for number, record in enumerate(records):
            found = dict(metadata)
            labels = len(visit.new_labels)
            if visit.origins is not None:
                visit.origins = {}
            if headings and (heading := headings[number]) is not None:
                found[HEADING] = [text_of(heading)]
                if visit.origins is not None:
                    visit.origins[HEADING] = [(heading, "text", heading)]
            row = self._cells(record, body, found, visit)
            if self._is_record(row) and not (
                link in row and self._is_copy(_Linked(record, row), earlier, visit)
            ):
                yield row
            else:
                del visit.new_labels[labels:]

    def note_needs(self, body: Element, needs: Needed) -> None:
        """Add the parts of this page that the reading looks at."""
        if self._needs_headings:
            needs.whole.append(body)
        elif finder := self.table.records:
            height = finder.up + (finder.extent == "run")
            needs.whole.extend(
                [mark, *islice(above(mark), height)][-1] for mark in body.select(finder.selector)
            )
        else:
            for selection in self._selections:
                needs.whole.extend(select(body, selection.css))
            for reader in self._readers:
                reader.note_needs(body, needs)
                anchors = (slot.anchor for slot in reader.slot.walk() if slot.anchor)
                needs.present.extend(element for anchor in anchors for element in body.select(anchor))

    def _cells(self, record: Item, body: Element, found: Found, visit: Visit) -> Cells:
        for reader in self._readers:
            reader.read_record(record, body, found, visit)
        for selection in self._selections:
            selection.read(record, found, visit)
        row: Cells = {}
        for id_, name, recipe, reads in self._columns:
            texts = found.get(name)
            if texts and len(texts) == 1:
                row[id_] = texts[0].replace("\n", " ")
            elif not found.keys().isdisjoint(reads) and (cell := recipe.cell(found)):
                row[id_] = cell
        return row

    def _is_record(self, row: Cells) -> bool:
        if row.keys() >= self._core:
            return bool(row)
        link, route = row.get(self.table.link), self.table.route
        elsewhere = route and link and route_of(str(link)) != route
        return 2 * len(row.keys() & self._core) >= len(self._core) and not elsewhere

    def _is_copy(self, this: _Linked, earlier: dict[str, list[_Linked]], visit: Visit) -> bool:
        """A page may show an item again, for phones or in a carousel. Rows with no link only look alike."""
        linked = earlier.setdefault(str(this.row[self.table.link]), [])
        for other in linked[-_MOST_COMPARED:]:
            if all(this.row.get(id_) == other.row.get(id_) for id_ in self.table.core):
                from sitesift.page.sameness import same_row

                for each in (this, other):
                    each.words = each.words or self._words(each.record, visit)
                if same_row(this.words or {}, other.words or {}):
                    return True
        linked.append(this)
        return False

    def _words(self, record: Item, visit: Visit) -> Cells:
        """All that a record says, whichever columns were asked for. A copy may have its own pictures."""
        aside = Visit(visit.base_url, records=visit.records, compiled=visit.compiled)
        return self._worded._cells(record, Element("body"), {}, aside)

    @cached_property
    def _worded(self) -> "TableReader":
        slots = (slot for root in self.table.roots for slot in root.walk())
        texts = {name for slot in slots for read, name in slot.reads.items() if read in _WORDS}
        columns = (id_ for id_, recipe in self.table.columns.items() if texts.issuperset(recipe.reads))
        return TableReader(self.table, frozenset(columns))

    def as_asked(self, rows: list[Cells]) -> list[Cells]:
        """The same rows, changed to hold only the columns that were asked for."""
        for id_ in self._unasked:
            for row in rows:
                row.pop(id_, None)
        return rows
