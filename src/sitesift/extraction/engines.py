"""The learned part of a template, and how it turns a page into rows: in the default mode, or the paper's."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from sitesift.extraction import paper
from sitesift.extraction.drift import Expectation
from sitesift.extraction.markup.embedded import RecordSet, read_record_sets
from sitesift.extraction.markup.metadata import LD, META, read_metadata
from sitesift.extraction.markup.parts import elements_of, shown_body, text_of
from sitesift.extraction.matching.layout import Slot
from sitesift.extraction.matching.reader import Found, Reader, Visit
from sitesift.extraction.matching.recipes import Recipe, table_rows
from sitesift.extraction.schema import Drift, Location, Reading
from sitesift.models import Page, RawCell
from sitesift.page.parse import Document, Element, base_url, parse, source_text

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


class _Choice:
    """The chosen columns of one table."""

    def __init__(self, table: TableRecipe, columns: frozenset[str] | None) -> None:
        self.table = table
        self.recipes = {
            id_: recipe for id_, recipe in table.columns.items() if columns is None or id_ in columns
        }
        self.usual = [id_ for id_ in table.usual if id_ in self.recipes]
        self._plain = [(id_, recipe.fields[0]) for id_, recipe in self.recipes.items() if recipe.is_plain]
        self._made = [(id_, recipe.cell) for id_, recipe in self.recipes.items() if not recipe.is_plain]

    def rows(self, page: Found) -> list[dict[str, RawCell]]:
        """A page is a row even if it is blank. A record is not."""
        if self.table.paths == [[]]:
            return [self.row(page)]
        return list(filter(None, map(self.row, table_rows(page, self.table.paths))))

    def row(self, record: Found) -> dict[str, RawCell]:
        row = {id_: record[name] for id_, name in self._plain if name in record}
        for id_, make in self._made:
            if cell := make(record):
                row[id_] = cell
        return row


class _Job:
    """All that reading one choice of columns needs."""

    def __init__(self, engine: "LayoutEngine", columns: frozenset[str] | None) -> None:
        choices = {id_: _Choice(table, columns) for id_, table in engine.tables.items()}
        self.tables = {id_: choice for id_, choice in choices.items() if choice.recipes}
        embedded = {
            table_id: {id_: key for id_, key in table.keys.items() if columns is None or id_ in columns}
            for table_id, table in engine.embedded.items()
        }
        self.embedded = {table_id: keys for table_id, keys in embedded.items() if keys}
        wanted = {
            name for choice in choices.values() for recipe in choice.recipes.values() for name in recipe.reads
        }
        self._reader = Reader(engine.root, wanted)
        self._needs_metadata = any(name.startswith((LD, META)) for name in wanted)

    def find(self, document: Document, visit: Visit) -> tuple[Element, Found]:
        metadata = read_metadata(document, visit.base_url) if self._needs_metadata else {}
        body = shown_body(document)
        return body, self._reader.read(body, visit) | metadata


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
        visit = Visit(base_url(document, page))
        rows = self._embedded_rows(job, document, visit) if job.embedded else {}
        from_scripts = any(rows.values())
        body, found = job.find(document, visit)
        shown = {id_: choice.rows(found) for id_, choice in job.tables.items()}
        drift = None if from_scripts and not any(shown.values()) else self._drift(job, shown, body, visit)
        language = document.root.attr("lang") if document.root else None
        return Reading(shown | rows if drift is None or drift.fits or from_scripts else {}, drift, language)

    def locate(self, page: Page) -> Iterator[Location]:
        job = self._job(None)
        document = parse(page)
        _, found = job.find(document, Visit(base_url(document, page), trace=True))
        for table_id, choice in job.tables.items():
            for number, record in enumerate(filter(choice.row, table_rows(found, choice.table.paths))):
                for id_, value in choice.row(record).items():
                    yield Location(table_id, number, id_, value, *_origin(choice.recipes[id_], record, value))

    def column_ids(self, table_id: str) -> set[str]:
        if table_id in self.embedded:
            return set(self.embedded[table_id].keys)
        return set(self.tables[table_id].columns) if table_id in self.tables else set()

    def _job(self, columns: frozenset[str] | None) -> _Job:
        return self._jobs.get(columns) or self._jobs.setdefault(columns, _Job(self, columns))

    def _embedded_rows(self, job: _Job, document: Document, visit: Visit) -> Rows:
        sets = read_record_sets(
            document, visit.base_url, [self.embedded[id_].records for id_ in job.embedded]
        )
        return {
            table_id: [{id_: record[key] for id_, key in keys.items() if key in record} for record in records]
            for (table_id, keys), records in zip(job.embedded.items(), sets, strict=True)
        }

    def _drift(self, job: _Job, rows: Rows, body: Element, visit: Visit) -> Drift | None:
        main = next(iter(job.tables), "")
        usual: list[str] = []
        lost: list[str] = []
        for id_, choice in job.tables.items():
            # A list that some pages lacked is missed only where nothing else was found either.
            if rows[id_] or (id_ == main and not (choice.table.optional and any(map(any, rows.values())))):
                usual += choice.usual
                filled = set().union(*rows[id_])
                lost += [column for column in choice.usual if column not in filled]
        return self.expects.judge(
            body, usual, lost, any(rows.values()), bool(rows.get(main)), visit.new_labels
        )


def _origin(recipe: Recipe, record: Found, value: RawCell) -> tuple[tuple[str, ...], str | None]:
    selectors: list[str] = []
    attribute = recipe.fields[0] if recipe.fields[0].startswith((LD, META)) else None
    for text, item, read, parent in recipe.origins(record):
        if isinstance(value, list) or text == value:
            bare = isinstance(item, list) and any(isinstance(part, str) and part.strip() for part in item)
            placed = [] if bare else [each for each in elements_of(item) if each.parent is not None]
            selectors += (element.css_path() for element in placed or [parent])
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
