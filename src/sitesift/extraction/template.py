"""A template: the tables that the user may edit, and the learned tree that fills them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sitesift.errors import InputError, TemplateError
from sitesift.extraction import paper, template_file
from sitesift.extraction.column_selectors import write_selectors
from sitesift.extraction.engines import LayoutEngine, PaperEngine
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.selectors import recipe_of, source_of
from sitesift.extraction.schema import Column, Hint, Location, Reading, TableSpec
from sitesift.files import replacing
from sitesift.models import Page
from sitesift.page.parse import Element


@dataclass
class Template:
    tables: list[TableSpec]  # the main table first
    engine: LayoutEngine | PaperEngine = field(repr=False)
    notes: dict[str, Any] = field(default_factory=dict, repr=False)  # saved with it, for whoever made it
    hints: list[Hint] = field(default_factory=list)  # the columns that the user taught
    migrated: dict[str, Any] | None = field(
        default=None, repr=False
    )  # what format 1 had learned, if translated

    def extract(
        self, page: Page | str | bytes, url: str = "", *, typed: bool = False
    ) -> list[dict[str, Any]]:
        """The main table's rows on one page, by column name. `url` makes its links absolute.

        Cells are displayed text, or with `typed`, numbers, dates and so on, as in an exported table.
        """
        table = next((table for table in self.tables if not table.hidden), self.tables[0])
        shown = table.shown
        reading = self.read(_as_page(page, url), frozenset(column.id for column in shown))
        rows = reading.rows.get(table.id, ())
        if typed:
            from sitesift.cells.rows import CellColumn, typed_rows

            columns = [
                CellColumn(c.id, c.name, chosen=c.type, structured=c.source == "metadata", role=c.role)
                for c in shown
            ]
            return typed_rows(rows, columns, self.notes, reading.language)
        return [{column.name: row.get(column.id) for column in shown} for row in rows]

    def read(self, page: Page | str | bytes, columns: frozenset[str] | None = None) -> Reading:
        """Every table's rows by id, and any drift. `columns` are ids; the default is those shown."""
        if columns is None:
            columns = frozenset(
                column.id for table in self.tables if not table.hidden for column in table.shown
            )
        reading = self.engine.read(_as_page(page, ""), columns)
        if not (drift := reading.drift) or not drift.lost_ids:
            return reading
        names = {column.id: column.name for table in self.tables for column in table.columns}
        return replace(
            reading, drift=replace(drift, lost=tuple(names.get(id_, id_) for id_ in drift.lost_ids))
        )

    def locate(self, page: Page | str | bytes, url: str = "") -> list[Location]:
        """Where in the page each cell came from, hidden columns included."""
        return list(self.engine.locate(_as_page(page, url)))

    def add_column(self, table: TableSpec, column: Column, recipe: Recipe | str) -> Column:
        """Put a column last in one of its tables, or give a column that is there a new recipe.

        A text is a selector, as `matching/selectors.py` describes them.
        """
        if not isinstance(self.engine, LayoutEngine) or table.id not in self.engine.tables:
            raise InputError(
                f"The columns of {table.name} come from JSON or paper mode, and take no selector."
            )
        if isinstance(recipe, str):
            try:
                recipe = recipe_of(recipe, self.engine.tables[table.id].columns.get(column.id))
            except ValueError as error:
                raise InputError(f"{error}.") from None
            column.source = source_of(recipe.fields[0])
        self.engine.tables[table.id].columns[column.id] = recipe
        self.engine.changed()
        if all(each is not column for each in table.columns):
            table.columns.append(column)
        self.write_selectors()
        return column

    def write_selectors(self, bodies: Sequence[Element] = ()) -> None:
        """Bring each `selector` up to date, as saving does. The `bodies` of pages let new ones be shorter."""
        write_selectors(self.tables, self.engine, bodies)

    def regex(self) -> str:
        """The regular expression of a template learned in paper mode, for Python's `re`."""
        if not isinstance(self.engine, PaperEngine):
            raise InputError("Only a template learned in paper mode is a regular expression. Add --paper.")
        return paper.regex(self.engine.parts)

    def to_json(self) -> str:
        return template_file.dump(template_file.Contents(self.tables, self.engine, self.notes, self.hints))

    @classmethod
    def from_json(cls, text: str | bytes, source_name: str) -> "Template":
        return cls(*template_file.load(text, source_name))

    def save(self, path: str | os.PathLike[str]) -> None:
        text = self._in_format_1(path) if self.migrated else self.to_json()
        with replacing(Path(path)) as temporary:
            temporary.write_text(text, encoding="utf-8")

    def _in_format_1(self, path: str | os.PathLike[str]) -> str:
        """A translation may lose cells, so it never takes the original's place. Edits are saved."""
        if self.hints:
            raise TemplateError(
                "This template is from an earlier release, and cannot take a new column. To renew it "
                f"and keep your edits: sitesift learn PAGES -o {path}"
            )
        return template_file.dump(
            template_file.Contents(self.tables, self.engine, self.notes, [], self.migrated)
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Template":
        try:
            return cls.from_json(Path(path).read_bytes(), os.fspath(path))
        except (FileNotFoundError, IsADirectoryError):
            raise InputError(
                f"There is no template file at {path}. Make one with `sitesift learn`."
            ) from None


def _as_page(page: Page | str | bytes, url: str) -> Page:
    if isinstance(page, str):
        return Page(url, page.encode("utf-8", "replace"), "text/html; charset=utf-8")
    return page if isinstance(page, Page) else Page(url, page)
