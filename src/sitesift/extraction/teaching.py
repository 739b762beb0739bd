"""Columns that the user asks for, by an example of a value or by a selector.

An example is a place: an element, and the wording around the value in it. `examples/` finds the place.
Here it becomes a column of the template.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from sitesift.errors import InputError
from sitesift.extraction.assembly import add_table, slots_for
from sitesift.extraction.choosing.drafts import list_draft, page_draft
from sitesift.extraction.choosing.naming import numbered
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.examples.held import propose_held
from sitesift.extraction.examples.homes import Home, other_lists, own_homes
from sitesift.extraction.examples.places import Place, describe
from sitesift.extraction.examples.proposing import Choice, Example, Proposal, place_of, propose
from sitesift.extraction.examples.sheet import RecordFinder, Sheet
from sitesift.extraction.examples.spots import Pointer, find_spots, spots_at
from sitesift.extraction.examples.wanted import Wanted
from sitesift.extraction.examples.ways import Way
from sitesift.extraction.markup.parts import select
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.records import Records
from sitesift.extraction.matching.selectors import Selection, field_of, recipe_of
from sitesift.extraction.matching.table_reader import TableLayout
from sitesift.extraction.reshaping import derive, drop_unused_slots, forget_column, give_name, remove_column
from sitesift.extraction.schema import Column, Hint, TableSpec
from sitesift.extraction.structure.alignment import make_id
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.page.parse import parse

MOST_PAGES = 16
_VALUES_SHOWN = 5


@dataclass(slots=True)
class Taught:
    name: str
    table: TableSpec
    column: Column
    values: list[str] = field(default_factory=list)  # the first few
    filled: float = 0  # the share of rows
    is_new: bool = True  # False where the table had that column under that name already
    renamed: str = ""  # the name that the column had
    displaced: str = ""  # what the column that had this name is called now
    others: list[Place] = field(default_factory=list)  # other places that show the example


def teach(template: Template, pages: Sequence[Page], hints: Sequence[Hint]) -> list[Taught]:
    """Make each column that these pages bear out, taking the likeliest place where there are several."""
    lesson, taught = Lesson(template, pages), list[Taught]()
    waiting = [hint for hint in hints if hint.example]
    while proposal := lesson.propose(waiting):
        taught += lesson.accept(proposal)
        waiting = [hint for hint in waiting if hint.name not in proposal.choices]
    taught += filter(None, (lesson.select(hint) for hint in hints if hint.selector))
    put_first(template, taught, hints)
    for hint in (hint for hint in hints if hint.columns):
        if made := derive(template, hint):
            taught.append(Taught(hint.name, *made))
    return taught


def put_first(template: Template, taught: Sequence[Taught], hints: Sequence[Hint]) -> None:
    """The columns, in the order of their hints, and their tables."""
    names = [hint.name for hint in hints]
    for each in sorted(taught, key=lambda each: -names.index(each.name)):
        each.table.hidden = False
        each.table.columns.sort(key=lambda column: column is not each.column)
        template.tables.sort(key=lambda table: table is not each.table)


def measure(template: Template, pages: Sequence[Page], taught: Sequence[Taught]) -> None:
    """Note each column's first values, and how often it is filled."""
    ids = frozenset(each.column.id for each in taught)
    readings = [template.read(page, ids).rows for page in pages] if ids else []
    for each in taught:
        cells = [row.get(each.column.id) for rows in readings for row in rows.get(each.table.id, ())]
        values = [cell if isinstance(cell, str) else "; ".join(cell) for cell in cells if cell]
        each.values, each.filled = values[:_VALUES_SHOWN], len(values) / max(1, len(cells))
        each.column.examples = each.column.examples or [value[:80] for value in values[:2]]


class Lesson:
    """One template, and pages of it. Those that show the examples come first.

    `table_ids` are the only tables that may be taught. `at` is where in the first page the user pointed.
    """

    def __init__(
        self, template: Template, pages: Sequence[Page], table_ids: Set[str] | None = None, at: str = ""
    ) -> None:
        self.template, self._pages, self._table_ids, self._at = template, pages[:MOST_PAGES], table_ids, at
        self._examples: dict[Hint, Example] = {}
        self._pointers: list[Pointer] = []

    @cached_property
    def _sample(self) -> dict[SamplePage, Page]:
        sample = {SamplePage.of(page, parse(page)): page for page in self._pages}
        first = next(iter(sample))
        # A user points into the page as it came, and a `Place` into the page as it is repaired.
        self._pointers += [Pointer.of(first, self._at)] if self._at else []
        if isinstance(engine := self.template.engine, LayoutEngine):
            for each in sample:
                engine.repairs.apply(each.body)
        self._pointers += [Pointer.of(first, self._at)] if self._at else []
        return sample

    def propose(self, hints: Sequence[Hint]) -> Proposal | None:
        """The best table for these examples, with a column for each that it holds."""
        examples: dict[str, list[Example]] = {}
        for hint in hints:
            examples.setdefault(hint.name, []).append(self._example(hint))
        if not examples:
            return None
        template, main = self.template, self.template.tables[0]
        proposals = [] if self._at else propose_held(template, self._pages, examples, self._table_ids)
        if isinstance(template.engine, LayoutEngine):
            proposals[:0] = filter(None, [propose(template, list(self._sample), examples, self._table_ids)])
        return max(proposals, key=lambda each: (len(each.choices), each.spec is main), default=None)

    def _example(self, hint: Hint) -> Example:
        if hint not in self._examples:
            wanted, pages = Wanted(hint.example), list(self._sample)
            named = [page for page in pages if self._sample[page].url == hint.on and not hint.place]
            if self._at:
                spots = next(filter(None, (spots_at(wanted, pages[0], each) for each in self._pointers)), [])
            else:
                spots = [spot for page in named or pages for spot in find_spots(wanted, page)]
            self._examples[hint] = Example(hint, wanted, spots)
        return self._examples[hint]

    def places(self, proposal: Proposal, name: str) -> list[Place]:
        """Those that show a name's example, the likeliest first."""
        names = {sample: page.url for sample, page in self._sample.items()}
        return [describe(option.way, proposal, names) for option in proposal.choices[name].places]

    def accept(self, proposal: Proposal) -> list[Taught]:
        if proposal.layout and all(spec is not proposal.spec for spec in self.template.tables):
            self._adopt(proposal.spec, proposal.layout)
        others = {  # what every row shows, such as a number in a menu, is not worth a word
            name: [
                place
                for place, option in zip(self.places(proposal, name)[1:], choice.places[1:], strict=True)
                if not option.features.get("constant_everywhere")
            ]
            for name, choice in proposal.choices.items()
        }
        taught = [self._accept(name, choice, proposal) for name, choice in proposal.choices.items()]
        if proposal.layout:
            drop_unused_slots(proposal.layout)
        return [replace(each, others=others[each.name]) for each in taught]

    def _accept(self, name: str, choice: Choice, proposal: Proposal) -> Taught:
        table, ways, earlier = proposal.spec, list(dict.fromkeys(choice.parts.values())), self._made(name)
        column = ways[0].column if len(ways) == 1 else None
        if column and column.name != name and any(hint.made(column) for hint in self.template.hints):
            column = None  # the user asked for it under another name, so this is a second one
        is_added_to = False
        if column is None:
            assert proposal.sheet
            recipes = [_recipe(way, name, proposal.sheet) for way in ways]
            if earlier and earlier[0] is table and _fills_its_blanks(ways, earlier[1], proposal.sheet):
                recipes, is_added_to = [proposal.sheet.layout.columns[earlier[1].id], *recipes], True
            column = self._add(table, name, _first_of(recipes))
            column.source = ways[0].reach.source
        kept = [hint for hint in self.template.hints if hint.name == name and hint.example]
        places = {hint: hint.place for hint in kept if is_added_to}
        places |= {hint: place_of(way) for hint, way in choice.parts.items()}
        hints = dict.fromkeys([*kept, *(each.hint for each in choice.examples)])
        placed = [replace(hint, place=places.get(hint, place_of(ways[0]))) for hint in hints]
        return self._name(table, column, placed)

    def select(self, hint: Hint) -> Taught | None:
        """The column goes to the first table in whose rows the selector finds something."""
        try:
            css = Selection(field_of(hint.selector)).css
        except ValueError as error:
            raise InputError(f"{error}. Mend the selector for {hint.name}.") from None
        if not isinstance(self.template.engine, LayoutEngine):
            return None
        pages = list(self._sample)
        homes = own = own_homes(self.template, self._table_ids)
        if self._table_ids is None:  # the whole page comes last, since it has whatever its lists have
            lists = [home for home in own[1:] if home.records.finder]
            page = next((home for home in own if not home.records.finder), Home(RecordFinder(None), None))
            homes = chain(own[:1], lists, other_lists(own, pages), [page])  # type: ignore[assignment]
        for home in homes:
            if any(select(record, css) for page in pages for record in home.records.records(page)):
                table = home.spec or self._new_table(home)
                is_new = hint not in self.template.hints
                taught = self._name(table, self._add(table, hint.name, hint.selector), [hint])
                return replace(taught, is_new=is_new)
        return None

    def copy(self, taught: Taught, source: Template) -> None:
        """Give another design of the taught table the same column, if its selector finds something here."""
        table = next((each for each in self.template.tables if each.name == taught.table.name), None)
        names = {column.name: column for column in table.columns} if table else {}
        if taught.renamed in names and taught.name not in names:
            names[taught.renamed].name = taught.name
            return
        engines = source.engine, self.template.engine
        if not (isinstance(engines[0], LayoutEngine) and isinstance(engines[1], LayoutEngine)):
            return
        if (
            table is None
            or table.id not in engines[1].tables
            or not taught.column.selector
            or self._made(taught.name)
        ):
            return
        recipe = recipe_of(
            taught.column.selector, engines[0].tables[taught.table.id].columns[taught.column.id]
        )
        copied = Taught(taught.name, table, self._add(table, taught.name, recipe))
        measure(self.template, self._pages, [copied])
        if copied.values:
            copied.column.source = taught.column.source
            self._name(table, copied.column, [hint for hint in source.hints if hint.made(taught.column)])
        else:
            forget_column(self.template, table, copied.column)

    def add_list(self, selector: str) -> TableSpec | None:
        """A hidden table with a row for each element that the selector finds, if it finds several."""
        records = RecordFinder(Records(selector))
        if sum(len(records.records(page)) for page in self._sample) < 2:
            return None
        spec = self._new_table(Home(records, None))
        spec.hidden = True
        return spec

    def _new_table(self, home: Home) -> TableSpec:
        assert isinstance(self.template.engine, LayoutEngine)
        finder, pages = home.records.finder, list(self._sample)
        spec = add_table(list_draft(finder, pages) if finder else page_draft(pages), self.template.engine)
        self._adopt(spec, self.template.engine.tables[spec.id])
        return spec

    def _adopt(self, spec: TableSpec, layout: TableLayout) -> None:
        assert isinstance(self.template.engine, LayoutEngine)
        spec.name = numbered(spec.name, {each.name for each in self.template.tables})
        self.template.tables.append(spec)
        self.template.engine.tables[spec.id] = layout
        self.template.engine.changed()

    def _made(self, name: str) -> tuple[TableSpec, Column] | None:
        """The column that an earlier example or selector of this name gave."""
        hints = [hint for hint in self.template.hints if not hint.columns]
        tables = [t for t in self.template.tables if self._table_ids is None or t.id in self._table_ids]
        columns = ((table, column) for table in tables for column in table.columns)
        return next(
            (pair for pair in columns if pair[1].name == name and any(h.made(pair[1]) for h in hints)), None
        )

    def _add(self, table: TableSpec, name: str, recipe: Recipe | str) -> Column:
        """One that was added under this name before is read anew, and keeps its id and its type."""
        id_ = make_id(table.id, "taught", name)
        while (
            column := next((each for each in table.columns if each.id == id_), None)
        ) and column.name != name:
            id_ = make_id(id_)
        made = Column(id_, name if column else "", type=column.type if column else None)
        if column:
            table.columns[table.columns.index(column)] = made
        self.template.add_column(table, made, recipe)
        if isinstance(recipe, Recipe):  # with pages at hand, its selector can be short
            recipe.selector, recipe.edited = "", False
            self.template.write_selectors([page.body for page in self._sample])
        return made

    def _name(self, table: TableSpec, column: Column, hints: Sequence[Hint]) -> Taught:
        name, template, earlier = hints[0].name, self.template, self._made(hints[0].name)
        is_learned = bool(column.name) and not any(hint.made(column) for hint in template.hints)
        was = column.name if is_learned else next((h.was for h in template.hints if h.made(column)), "")
        is_new = column.name != name or column.hidden or table.hidden or not column.examples
        taught = Taught(name, table, column, is_new=is_new)
        if column.name not in ("", name) and not (column.hidden or table.hidden):
            taught.renamed = column.name
        if earlier and earlier[1].id != column.id:
            column.type = column.type or earlier[1].type
            if not any(earlier[1].id in hint.columns.split() for hint in template.hints):
                remove_column(template, *earlier)
        if (holder := give_name(table, column, name)) and not (holder.hidden or table.hidden):
            taught.displaced = holder.name
        elsewhere = {each.id for other in template.tables if other is not table for each in other.columns}
        template.hints[:] = [
            hint
            for hint in template.hints
            if hint.columns or (hint.name != name and hint.column != column.id) or hint.column in elsewhere
        ]
        template.hints += [replace(hint, column=column.id, was=was) for hint in hints]
        return taught


def _recipe(way: Way, name: str, sheet: Sheet) -> Recipe:
    """The slots that it needs are added to the table."""
    whole, slots = way.reach.recipe, way.reach.slots
    if slots:
        used = {each for recipe in sheet.layout.columns.values() for each in recipe.reads}
        whole = replace(whole, fields=[_unused(make_id(each, name), used) for each in whole.fields])
        root = slots_for(sheet.root, [replace(slots, recipe=whole)])
        if not any(
            whole.fields[0] in slot.reads.values() for each in sheet.layout.roots for slot in each.walk()
        ):
            sheet.layout.roots.append(root)
    return way.recipe_from(whole)


def _unused(id_: str, used: Set[str]) -> str:
    while id_ in used:
        id_ = make_id(id_)
    return id_


def _first_of(recipes: Sequence[Recipe]) -> Recipe:
    """Each fills the rows of one layout."""
    if len(recipes) == 1:
        return recipes[0]
    return Recipe([], "array" if any(r.pick == "array" for r in recipes) else "first", merged=list(recipes))


def _fills_its_blanks(ways: Sequence[Way], column: Column, sheet: Sheet) -> bool:
    recipe = sheet.layout.columns[column.id]
    filled = {number for number, row in enumerate(sheet.rows) if recipe.cell(row.found)}
    return bool(filled) and all(filled.isdisjoint(way.cells) for way in ways)
