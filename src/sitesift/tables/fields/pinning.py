"""Between a site's choices and its templates: the column that a choice means, and the reverse."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from sitesift.extraction.choosing.naming import numbered
from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.matching.selectors import source_of
from sitesift.extraction.reshaping import forget_column
from sitesift.extraction.schema import Column, TableSpec
from sitesift.extraction.structure.alignment import make_id
from sitesift.extraction.teaching import Lesson
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.sources.input_pages import PageRef
from sitesift.tables.fields.choices import PAGE_ROWS, Choice
from sitesift.tables.hints import NEWLY_TAUGHT

# A note of a template: by field, the place that was last written to the file. Any other is the user's edit.
WRITTEN = "choices"
_PAGES_TRIED = 12


def choice_of(template: Template, spec: TableSpec, column: Column) -> Choice:
    template.write_selectors()
    rows = PAGE_ROWS if spec.per == "page" else spec.selector
    if not column.selector or not isinstance(template.engine, LayoutEngine):
        return Choice(column=column.name, rows=rows)
    return Choice(
        column.selector, rows=rows, cuts=tuple(template.engine.tables[spec.id].columns[column.id].cuts)
    )


def taught_column(template: Template, name: str) -> tuple[TableSpec, Column] | None:
    hints = [hint for hint in template.hints if hint.name.casefold() == name.casefold()]
    columns = ((spec, column) for spec in template.tables for column in spec.columns)
    return next((pair for pair in columns if any(hint.made(pair[1]) for hint in hints)), None)


def take_up_edits(choices: dict[str, Choice], names: Sequence[str], templates: Sequence[Template]) -> None:
    """Pin what the user has changed in a site's file, or has taught by an example, since it was written."""
    for name in names:
        written = [each.notes[WRITTEN][name] for each in templates if name in each.notes.get(WRITTEN, ())]
        if (choice := choices.get(name)) and choice.place and written and choice.place not in written:
            choices[name] = replace(choice, pinned=True, taught=False)
        for template in templates:
            is_new = name.casefold() in map(str.casefold, template.notes.get(NEWLY_TAUGHT, ()))
            if is_new and (taught := taught_column(template, name)):
                choices[name] = replace(choice_of(template, *taught), pinned=True, taught=True)
    for template in templates:
        template.notes.pop(NEWLY_TAUGHT, None)


class Pins:
    """What one site's choices mean in one of its templates."""

    def __init__(self, template: Template, refs: Sequence[PageRef]) -> None:
        self._template, self._refs = template, refs

    @cached_property
    def _pages(self) -> list[Page]:
        return [ref.load() for ref in spread(self._refs, _PAGES_TRIED)]

    def columns(self, choices: Mapping[str, Choice]) -> dict[str, Column | None]:
        """None leaves a field blank. A field that is left out is chosen as usual.

        A pinned choice never moves: where it finds nothing, the field is blank. One that is not pinned only
        stands in for the memory that a template learned on another machine lacks.
        """
        known = self._template.notes.get(WRITTEN, {})
        wanted = {n: c for n, c in choices.items() if c.place and (c.pinned or n not in known)}
        found = {n: column for n, c in wanted.items() if (column := self._column(n, c, is_known=n in known))}
        # `h1` finds something on any page, so the choices are for this kind only if most of them do.
        rows = {wanted[name].rows for name in found}
        if not known and 2 * len(found) < sum(choice.rows in rows for choice in wanted.values()):
            found = {name: column for name, column in found.items() if wanted[name].taught}
        return dict.fromkeys(name for name, choice in choices.items() if choice.pinned) | found

    def _column(self, name: str, choice: Choice, *, is_known: bool) -> Column | None:
        template = self._template
        if choice.taught and (taught := taught_column(template, name)):
            return taught[1]
        template.write_selectors()
        own = [spec for spec in template.tables if (spec.selector or PAGE_ROWS) == choice.rows]
        per = "page" if choice.rows == PAGE_ROWS else "record"
        specs = own or [spec for spec in template.tables if not choice.rows or spec.per == per]
        for spec in specs:
            for column in (each for each in spec.columns if self._is(choice, spec, each)):
                if is_known or self._has_values(spec, column):
                    return column
        if choice.column or not isinstance(template.engine, LayoutEngine):
            return None
        for spec in (spec for spec in specs if spec.id in template.engine.tables):
            if added := self._added(spec, name, choice):
                return added
        if choice.pinned and choice.rows and per == "record" and not own:
            new = Lesson(template, self._pages).add_list(choice.rows)
            return self._added(new, name, choice) if new else None
        return None

    def _is(self, choice: Choice, spec: TableSpec, column: Column) -> bool:
        if choice.column:
            return column.name.casefold() == choice.column.casefold()
        if column.selector != choice.selector:
            return False
        return choice_of(self._template, spec, column).cuts == choice.cuts

    def _added(self, spec: TableSpec, name: str, choice: Choice) -> Column | None:
        """A hidden column that reads the selector, if that finds something."""
        id_ = make_id(spec.id, "chosen", choice.selector, *(cut.pattern for cut in choice.cuts))
        if any(column.id == id_ for column in spec.columns):
            return None
        unused = numbered(f"{name}_chosen", {column.name for column in spec.columns})
        recipe = choice.recipe()
        column = self._template.add_column(
            spec, Column(id_, unused, source_of(recipe.fields[0]), hidden=True), recipe
        )
        if self._has_values(spec, column):
            return column
        forget_column(self._template, spec, column)
        return None

    def _has_values(self, spec: TableSpec, column: Column) -> bool:
        readings = (self._template.read(page, frozenset([column.id])).rows for page in self._pages)
        return any(column.id in row for rows in readings for row in rows.get(spec.id, ()))
