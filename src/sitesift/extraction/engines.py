"""The learned part of a template, and how it turns a page into rows: in the default mode, or the paper's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from sitesift.extraction import paper
from sitesift.extraction.drift import Expectation
from sitesift.extraction.markup.metadata import LD, META, read_metadata
from sitesift.extraction.markup.parts import elements_of, parts_of, shown_body
from sitesift.extraction.markup.text import text_of, text_of_markup
from sitesift.extraction.markup.values import CSS, split_selector
from sitesift.extraction.matching.recipes import Found, Recipe
from sitesift.extraction.matching.selectors import Selection
from sitesift.extraction.matching.table_reader import Cells, TableReader
from sitesift.extraction.matching.table_reader import TableLayout as TableLayout
from sitesift.extraction.matching.table_reader import route_of as route_of
from sitesift.extraction.matching.visit import Origin, Visit
from sitesift.extraction.repairs import Repairs
from sitesift.extraction.schema import Drift, Location, Reading, RecordSet
from sitesift.models import Page, RawCell
from sitesift.page.parse import Document, Element, base_url, is_fragment, parse, source_text

Rows = dict[str, list[Cells]]


@dataclass(slots=True)
class EmbeddedTable:
    records: RecordSet
    keys: dict[str, str]  # column id -> key in the JSON


class _Job:
    """All that reading one choice of columns needs."""

    def __init__(self, engine: "LayoutEngine", columns: frozenset[str] | None) -> None:
        readers = {id_: TableReader(table, columns) for id_, table in engine.tables.items()}
        self.tables = {id_: reader for id_, reader in readers.items() if reader.chosen}
        embedded = {
            table_id: {id_: key for id_, key in table.keys.items() if columns is None or id_ in columns}
            for table_id, table in engine.embedded.items()
        }
        self.embedded = {table_id: keys for table_id, keys in embedded.items() if keys}
        self._repairs = engine.repairs
        self._record_sets = [engine.embedded[table_id].records for table_id in self.embedded]
        self._declared = frozenset(name for reader in self.tables.values() for name in reader.declared)

    def open(self, document: Document, visit: Visit) -> tuple[Rows, Found, Element]:
        """What the scripts hold, as rows and as metadata, and then the body without them."""
        rows = self._embedded_rows(document, visit) if self.embedded else {}
        metadata = read_metadata(document, visit.base_url, self._declared) if self._declared else {}
        return rows, metadata, self._repairs.apply(shown_body(document))

    def _embedded_rows(self, document: Document, visit: Visit) -> Rows:
        from sitesift.extraction.markup.embedded import read_record_sets

        sets = read_record_sets(document, visit.base_url, self._record_sets, visit.new_labels)
        return {
            table_id: [{id_: record[key] for id_, key in keys.items() if key in record} for record in records]
            for (table_id, keys), records in zip(self.embedded.items(), sets, strict=True)
        }


@dataclass(slots=True)
class LayoutEngine:
    tables: dict[str, TableLayout]
    embedded: dict[str, EmbeddedTable]
    expects: Expectation = field(default_factory=Expectation)
    repairs: Repairs = field(default_factory=Repairs)
    _jobs: dict[frozenset[str] | None, _Job] = field(default_factory=dict)

    def __reduce__(self) -> tuple[type["LayoutEngine"], tuple[object, ...]]:
        return LayoutEngine, (self.tables, self.embedded, self.expects, self.repairs)

    def changed(self) -> None:
        """Call this after an edit to its tables."""
        self._jobs.clear()

    def check_patterns(self) -> None:
        """Raises ValueError or re.error for a selector or a cut that a damaged file has."""
        selectors = [*self.expects.witnesses, *self.repairs.selectors]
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
        """Without `compiled`, the tolerant reader does it all. That is slower, and gives the same."""
        job = self._job(columns)
        document = parse(page)
        visit = Visit(base_url(document, page), is_fragment(page), compiled=compiled)
        embedded, metadata, body = job.open(document, visit)
        from_scripts = any(embedded.values())
        rows = {id_: list(reader.rows(body, metadata, visit)) for id_, reader in job.tables.items()}
        if from_scripts and not any(map(any, rows.values())):
            new_keys = tuple(dict.fromkeys(visit.new_labels))
            drift = Drift(fits=True, new_labels=new_keys) if new_keys else None
        else:
            drift = self._drift(job, rows, body, visit)
        language = document.root.attr("lang") if document.root else None
        if drift and not drift.fits and not from_scripts:
            return Reading({}, drift, language)
        return Reading(
            {id_: job.tables[id_].as_asked(each) for id_, each in rows.items()} | embedded, drift, language
        )

    def locate(self, page: Page) -> Iterator[Location]:
        job = self._job(None)
        document = parse(page)
        visit = Visit(base_url(document, page), is_fragment(page), origins={}, compiled=False)
        embedded, metadata, body = job.open(document, visit)
        for table_id, reader in job.tables.items():
            for number, row in enumerate(reader.rows(body, metadata, visit)):
                for id_, value in row.items():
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

    def _job(self, columns: frozenset[str] | None) -> _Job:
        return self._jobs.get(columns) or self._jobs.setdefault(columns, _Job(self, columns))

    def _drift(self, job: _Job, rows: Rows, body: Element, visit: Visit) -> Drift | None:
        main = next(iter(job.tables), "")
        usual: list[str] = []
        lost: list[str] = []
        for id_, reader in job.tables.items():
            # A list that some pages lacked is missed only where nothing else was found either.
            if rows[id_] or (id_ == main and not (reader.table.optional and any(map(any, rows.values())))):
                usual += reader.usual
                filled = set().union(*rows[id_])
                lost += [column for column in reader.usual if column not in filled]
        if (
            main
            and job.tables[main].table.title in lost
            and len(set(lost) & {*job.tables[main].table.core}) > 1
        ):
            return Drift(fits=False, lost=tuple(lost))
        return self.expects.judge(
            body, usual, lost, any(rows.values()), bool(rows.get(main)), visit.new_labels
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
