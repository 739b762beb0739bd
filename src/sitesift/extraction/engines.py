"""The learned part of a template, and how it turns a page into rows: in the default mode, or the paper's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from sitesift.extraction import paper
from sitesift.extraction.drift import Expectation
from sitesift.extraction.markup.metadata import LD, META
from sitesift.extraction.markup.parts import elements_of, parts_of
from sitesift.extraction.markup.text import text_of, text_of_markup
from sitesift.extraction.markup.values import CSS, split_selector
from sitesift.extraction.matching.page_reader import EmbeddedTable as EmbeddedTable
from sitesift.extraction.matching.page_reader import PageReader
from sitesift.extraction.matching.page_reader import Rows as Rows
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.selectors import Selection
from sitesift.extraction.matching.table_reader import TableLayout as TableLayout
from sitesift.extraction.matching.table_reader import route_of as route_of
from sitesift.extraction.matching.visit import Origin, Visit
from sitesift.extraction.repairs import Repairs
from sitesift.extraction.schema import Drift, Location, Reading
from sitesift.models import Page, RawCell
from sitesift.page.parse import Element, base_url, is_fragment, parse, source_text


@dataclass(slots=True)
class LayoutEngine:
    tables: dict[str, TableLayout]
    embedded: dict[str, EmbeddedTable]
    expects: Expectation = field(default_factory=Expectation)
    repairs: Repairs = field(default_factory=Repairs)
    _readers: dict[frozenset[str] | None, PageReader] = field(default_factory=dict)

    def __reduce__(self) -> tuple[type["LayoutEngine"], tuple[object, ...]]:
        return LayoutEngine, (self.tables, self.embedded, self.expects, self.repairs)

    def changed(self) -> None:
        """Call this after an edit to its tables."""
        self._readers.clear()

    def check_patterns(self) -> None:
        """Raises ValueError or re.error for a selector or a cut that a damaged file has."""
        selectors = [*self.expects.witnesses, *self.repairs.selectors, *filter(None, [self.expects.holder])]
        for table in self.tables.values():
            slots = [slot for root in table.roots for slot in root.walk()]
            selectors += [table.records.selector] if table.records else []
            selectors += (slot.anchor for slot in slots if slot.anchor)
            selectors += (
                split_selector(r[len(CSS) :])[0] for slot in slots for r in slot.reads if r.startswith(CSS)
            )
            for name in (name for recipe in table.columns.values() for name in recipe.reads):
                if name.startswith(CSS):
                    Selection(name)
            for cut in (cut for recipe in table.columns.values() for cut in recipe.cuts):
                re.compile(cut.pattern).groupindex["cut"]
        for selector in selectors:
            try:
                Element("p").matches(selector)
            except ValueError:
                raise ValueError(f'"{selector}" is not a CSS selector') from None

    def read(self, page: Page, columns: frozenset[str] | None, *, compiled: bool = True) -> Reading:
        return self._reader(columns).read(page, compiled=compiled)

    def locate(self, page: Page) -> Iterator[Location]:
        job = self._reader(None)
        document = parse(page)
        visit = Visit(base_url(document, page), is_fragment(page), origins={}, compiled=False)
        embedded, metadata, body = job.open(document, visit)
        for table_id, reader in job.tables.items():
            for number, row in enumerate(reader.rows(body, metadata, visit)):
                for id_, value in reader.as_asked([row])[0].items():
                    yield Location(
                        table_id,
                        number,
                        id_,
                        value,
                        *_origin(reader.recipes[id_], value, visit.origins or {}),
                    )
        for table_id, rows in embedded.items():
            for number, row in enumerate(rows):
                yield from (
                    Location(table_id, number, c, v, (), job.embedded[table_id][c]) for c, v in row.items()
                )

    def column_ids(self, table_id: str) -> set[str]:
        if table_id in self.embedded:
            return set(self.embedded[table_id].keys)
        return set(self.tables[table_id].columns) if table_id in self.tables else set()

    def _reader(self, columns: frozenset[str] | None) -> PageReader:
        return self._readers.get(columns) or self._readers.setdefault(
            columns, PageReader(self.tables, self.embedded, self.expects, self.repairs, columns)
        )


def _origin(
    recipe: Recipe, value: RawCell, origins: dict[str, list[Origin]]
) -> tuple[tuple[str, ...], str | None]:
    """The elements that hold a cell, and the attribute or metadata key where it is not displayed text."""
    names = [name for name in recipe.reads if name in origins]
    places = [
        origin
        for name in (names if recipe.pick in ("price", "old_price", "joined") else names[:1])
        for origin in origins[name]
    ]
    if not places:
        return (), next((name for name in recipe.reads if name.startswith((LD, META))), None)
    if recipe.pick in ("price", "old_price"):
        places = [origin for origin in places if str(value) in text_of(origin[0])][:1] or places
    selectors = []
    for item, _, around in places:
        bare = not isinstance(item, Element) and any(isinstance(p, str) and p.strip() for p in parts_of(item))
        elements = [each for each in elements_of(item) if each.parent is not None]
        if bare and elements and isinstance(elements[0].parent, Element):
            around = elements[0].parent
        selectors += [element.css_path() for element in ([around] if bare or not elements else elements)]
    read = places[0][1]
    return tuple(dict.fromkeys(selectors)), read[1:] if read[0] == "@" else None


@dataclass(slots=True)
class PaperEngine:
    """A page is one row, with a column for each capturing group. A group that repeats gives an array."""

    TABLE: ClassVar[str] = "groups"
    parts: list[paper.Part]

    def read(self, page: Page, columns: frozenset[str] | None) -> Reading:
        groups = paper.capture(self.parts, source_text(page))
        if groups is None:
            return Reading({}, Drift(fits=False))
        row: dict[str, RawCell] = {}
        for group, captures in groups.items():
            if (columns is None or group in columns) and (
                texts := list(filter(None, map(text_of_markup, captures)))
            ):
                row[group] = texts[0] if len(texts) == 1 else texts
        return Reading({self.TABLE: [row]})

    def locate(self, page: Page) -> Iterator[Location]:
        for row in self.read(page, None).rows.get(self.TABLE, ()):
            yield from (Location(self.TABLE, 0, group, value, ()) for group, value in row.items())

    def column_ids(self, table_id: str) -> set[str]:
        return {part.group for part in self.parts} if table_id == self.TABLE else set()
