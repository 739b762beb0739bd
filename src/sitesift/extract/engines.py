"""The learned part of a template, and how it turns a page into rows: in the default mode, or the paper's."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from sitesift.extract import paper
from sitesift.extract.drift import Expectation
from sitesift.extract.embedded import RecordSet, read_record_sets
from sitesift.extract.layout import Slot
from sitesift.extract.metadata import LD, META, read_metadata
from sitesift.extract.parts import elements_of, shown_body, text_of
from sitesift.extract.reader import Found, Reader, Visit
from sitesift.extract.recipes import Recipe, table_rows
from sitesift.extract.schema import Drift, Location, Reading
from sitesift.models import Page, RawCell
from sitesift.page.parse import Document, Element, parse, source_text

Rows = dict[str, list[dict[str, RawCell]]]


@dataclass(slots=True)
class TableRecipe:
    paths: list[list[str]]  # the lists whose records are its rows; [[]] where the page is the row
    columns: dict[str, Recipe]
    usual: list[str]  # the columns that every row learned from filled
    optional: bool = False  # some pages had no rows


@dataclass(slots=True)
class EmbeddedTable:
    records: RecordSet
    keys: dict[str, str]  # column id -> key in the JSON


@dataclass(slots=True)
class _Job:
    """All that reading one choice of columns needs."""

    reader: Reader
    tables: dict[str, list[tuple[str, Recipe]]]
    embedded: dict[str, dict[str, str]]
    usual: dict[str, list[str]]
    needs_metadata: bool


@dataclass(slots=True)
class LayoutEngine:
    root: Slot
    tables: dict[str, TableRecipe]
    embedded: dict[str, EmbeddedTable]
    expects: Expectation = field(default_factory=Expectation)
    _jobs: dict[frozenset[str] | None, _Job] = field(default_factory=dict)

    def __reduce__(self) -> tuple[type["LayoutEngine"], tuple[object, ...]]:
        return LayoutEngine, (self.root, self.tables, self.embedded, self.expects)

    def read(self, page: Page, columns: frozenset[str] | None) -> Reading:
        job = self._job(columns)
        document = parse(page)
        visit = Visit(_base_url(document, page))
        rows = self._embedded_rows(job, document, visit)
        body, found = _find(job, document, visit)
        for table_id, recipes in job.tables.items():
            paths = self.tables[table_id].paths
            made = [_row(recipes, each) for each in table_rows(found, paths)]
            rows[table_id] = made if paths == [[]] else list(filter(None, made))
        drift = self._drift(job, rows, body, visit)
        root = document.root
        return Reading(
            rows if drift is None or drift.fits else {}, drift, root.attr("lang") if root else None
        )

    def locate(self, page: Page) -> Iterator[Location]:
        job = self._job(None)
        document = parse(page)
        _, found = _find(job, document, Visit(_base_url(document, page), trace=True))
        for table_id, recipes in job.tables.items():
            records = [each for each in table_rows(found, self.tables[table_id].paths) if _row(recipes, each)]
            for number, record in enumerate(records):
                for column, recipe in recipes:
                    if value := recipe.cell(record):
                        yield Location(table_id, number, column, value, *_origin(recipe, record, value))

    def column_ids(self, table_id: str) -> set[str]:
        if table_id in self.embedded:
            return set(self.embedded[table_id].keys)
        return set(self.tables[table_id].columns) if table_id in self.tables else set()

    def _job(self, columns: frozenset[str] | None) -> _Job:
        if columns not in self._jobs:
            tables = {
                table_id: recipes
                for table_id, table in self.tables.items()
                if (
                    recipes := [
                        pair for pair in table.columns.items() if columns is None or pair[0] in columns
                    ]
                )
            }
            embedded = {
                table_id: keys
                for table_id, table in self.embedded.items()
                if (
                    keys := {id_: key for id_, key in table.keys.items() if columns is None or id_ in columns}
                )
            }
            wanted = {name for recipes in tables.values() for _, recipe in recipes for name in recipe.reads}
            usual = {id_: [c for c, _ in each if c in self.tables[id_].usual] for id_, each in tables.items()}
            needs_metadata = any(name.startswith((LD, META)) for name in wanted)
            self._jobs[columns] = _Job(Reader(self.root, wanted), tables, embedded, usual, needs_metadata)
        return self._jobs[columns]

    def _embedded_rows(self, job: _Job, document: Document, visit: Visit) -> Rows:
        if not job.embedded:
            return {}
        sets = read_record_sets(
            document, visit.base_url, [self.embedded[id_].records for id_ in job.embedded]
        )
        return {
            table_id: [{id_: record[key] for id_, key in keys.items() if key in record} for record in records]
            for (table_id, keys), records in zip(job.embedded.items(), sets, strict=True)
        }

    def _drift(self, job: _Job, rows: Rows, body: Element, visit: Visit) -> Drift | None:
        if any(rows.get(table_id) for table_id in job.embedded) and not any(map(rows.get, job.tables)):
            return None
        main = next(iter(job.tables), "")
        # A list that some pages lacked is missed only where nothing else was found either.
        expected = main and not (self.tables[main].optional and any(map(any, rows.values())))
        judged = [table_id for table_id in job.tables if rows[table_id] or (table_id == main and expected)]
        usual = [(table_id, column) for table_id in judged for column in job.usual[table_id]]
        lost = [column for table_id, column in usual if not any(column in row for row in rows[table_id])]
        return self.expects.judge(
            body,
            [column for _, column in usual],
            lost,
            any(rows.values()),
            bool(rows.get(main)),
            visit.new_labels,
        )


def _base_url(document: Document, page: Page) -> str:
    return document.base_url(page.url) if document.select_one("head > base[href]") else page.url


def _find(job: _Job, document: Document, visit: Visit) -> tuple[Element, Found]:
    metadata = read_metadata(document, visit.base_url) if job.needs_metadata else {}
    body = shown_body(document)
    return body, job.reader.read(body, visit) | metadata


def _row(recipes: list[tuple[str, Recipe]], record: Found) -> dict[str, RawCell]:
    return {column: cell for column, recipe in recipes if (cell := recipe.cell(record))}


def _origin(recipe: Recipe, record: Found, value: RawCell) -> tuple[tuple[str, ...], str | None]:
    selectors: list[str] = []
    attribute = recipe.fields[0] if recipe.fields[0].startswith((LD, META)) else None
    for text, item, read, parent in recipe.origins(record):
        if isinstance(value, list) or text == value:
            bare = isinstance(item, list) and any(isinstance(part, str) and part.strip() for part in item)
            selectors += (
                element.css_path() for element in ([] if bare else list(elements_of(item))) or [parent]
            )
            attribute = read[1:] if read[0] == "@" else None
    return tuple(selectors), attribute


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
                texts := list(filter(None, map(_displayed, captures)))
            ):
                row[group] = texts[0] if len(texts) == 1 else texts
        return Reading({self.TABLE: [row]})

    def locate(self, page: Page) -> Iterator[Location]:
        for row in self.read(page, None).rows.get(self.TABLE, ()):
            yield from (Location(self.TABLE, 0, group, value, ()) for group, value in row.items())

    def column_ids(self, table_id: str) -> set[str]:
        return {part.group for part in self.parts} if table_id == self.TABLE else set()


def _displayed(markup: str) -> str:
    return text_of(shown_body(parse(Page("", f"<body>{markup}".encode(), "text/html; charset=utf-8"))))
