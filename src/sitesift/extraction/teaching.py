"""Columns that the user asks for: by an example of a value, by a selector, or out of other columns.

A taught column is learned as any other is. The example only says which of all the candidates is meant.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from sitesift.errors import SitesiftError
from sitesift.extraction.assembly import add_table, as_column, slots_for
from sitesift.extraction.choosing.candidates import letters_of
from sitesift.extraction.choosing.drafts import Draft, list_draft, page_draft
from sitesift.extraction.choosing.list_ranking import rank_lists
from sitesift.extraction.choosing.naming import numbered
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.edits import checked, find
from sitesift.extraction.engines import LayoutEngine, Rows
from sitesift.extraction.examples import Example, column_for, is_coincidence, shows
from sitesift.extraction.markup.parts import Item, select
from sitesift.extraction.markup.values import CSS, gives_address, split_selector
from sitesift.extraction.matching.cuts import Cut
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.records import Records
from sitesift.extraction.matching.slots import Slot
from sitesift.extraction.schema import Column, Hint, TableSpec
from sitesift.extraction.structure.alignment import make_id
from sitesift.extraction.template import Template
from sitesift.models import Page, RawCell
from sitesift.page.parse import Element, parse

_MOST_PAGES, _PAGES_SEARCHED = 12, 2
_LISTS_TRIED = 25
_VALUES_SHOWN = 5


class Taught(NamedTuple):
    name: str
    table: str | None  # ids; None where no page bears the hint out
    column: str | None
    values: list[str]  # the first few
    filled: float  # the share of rows


def teach(template: Template, pages: Sequence[Page], hints: Sequence[Hint], at: str = "") -> list[Taught]:
    """Find or make each column, name it, and put it and its table first.

    The pages that show the examples come first. `at` is a CSS path in the first, around the value meant.
    """
    lesson = _Lesson(template, pages[:_MOST_PAGES], at)
    names = list(dict.fromkeys(hint.name for hint in hints))
    known = [hint for hint in template.hints if hint.name in names and hint not in hints]
    places: dict[str, tuple[TableSpec, Column]] = {}
    last = {hint.name: hint for hint in hints}
    waiting = {
        name: [hint.example for hint in (*known, *hints) if hint.name == name and hint.example]
        for name in names
        if last[name].example
    }
    while waiting and (found := lesson.by_examples(waiting)):
        places |= found
        waiting = {name: values for name, values in waiting.items() if name not in found}
    for name, hint in last.items():
        if not hint.example and (
            made := lesson.by_selector(hint) if hint.selector else _derived(template, hint)
        ):
            places[name] = made
    for name in reversed([name for name in names if name in places]):
        _name(*places[name], name)
        if not last[name].columns:
            _bring_forward(template, *places[name])
    template.hints += [hint for hint in hints if hint.name in places and hint not in template.hints]
    ids = frozenset(column.id for _, column in places.values())
    rows = [template.read(page, ids).rows for page in pages] if ids else []
    return [
        _outcome(name, *places[name], rows) if name in places else Taught(name, None, None, [], 0)
        for name in names
    ]


def split_column(
    template: Template, table_id: str, column_id: str, separator: str, names: Sequence[str]
) -> None:
    """The last name takes all that is left. The whole is hidden."""
    if not separator:
        raise SitesiftError("Give the text at which to split the column.")
    parts = (
        Hint(checked(name), columns=column_id, separator=separator, part=n, parts=len(names))
        for n, name in enumerate(names)
    )
    _derive(template, table_id, list(parts))


def merge_columns(template: Template, table_id: str, column_ids: Sequence[str], name: str) -> None:
    """Their cells are joined with a space, and they are hidden."""
    _derive(template, table_id, [Hint(checked(name), columns=" ".join(column_ids))])


def _derive(template: Template, table_id: str, hints: Sequence[Hint]) -> None:
    table = find(template.tables, table_id, "table")
    for id_ in hints[0].columns.split():
        find(table.columns, id_, "column")
    if not all(each.column for each in teach(template, [], hints)):
        raise SitesiftError(
            f"The columns of {table.name} come from JSON or paper mode, and cannot be split or merged."
        )


def _derived(template: Template, hint: Hint) -> tuple[TableSpec, Column] | None:
    ids, engine = hint.columns.split(), template.engine
    table = next((table for table in template.tables if engine.column_ids(table.id).issuperset(ids)), None)
    if table is None or not isinstance(engine, LayoutEngine) or table.id not in engine.tables:
        return None
    recipes = engine.tables[table.id].columns
    between = re.escape(hint.separator.strip()) or r"\s"
    cuts = [Cut(rf"(?P<cut>\s*{between}\s*)")] * (hint.parts - 1)
    id_ = make_id(*ids, hint.separator, str(hint.part))
    recipes[id_] = Recipe([], "one" if cuts else "joined", cuts, hint.part, [recipes[each] for each in ids])
    engine.changed()
    sources = [column for column in table.columns if column.id in ids]
    for column in sources:
        column.hidden = True
    table.columns[:] = [column for column in table.columns if column.id != id_]
    table.columns.insert(table.columns.index(sources[0]), made := Column(id_, hint.name))
    return table, made


class _Lesson:
    def __init__(self, template: Template, pages: Sequence[Page], at: str) -> None:
        self._template, self._pages, self._at = template, pages, at

    @cached_property
    def _sample(self) -> list[SamplePage]:
        return [SamplePage.of(page, parse(page)) for page in self._pages]

    @cached_property
    def _cells(self) -> list[Rows]:
        ids = frozenset(column.id for table in self._template.tables for column in table.columns)
        return [self._template.read(page, ids).rows for page in self._pages]

    @cached_property
    def _pointed_at(self) -> Element | None:
        return self._sample[0].document.select_one(self._at) if self._at else None

    def by_examples(self, examples: dict[str, list[str]]) -> dict[str, tuple[TableSpec, Column]]:
        """Those of the columns that the best table for them can have."""
        held = [(table, self._held(table, examples)) for table in self._template.tables]
        table, found = max(held, key=lambda pair: len(pair[1]))
        if not isinstance(self._template.engine, LayoutEngine) or (
            len(found) == len(examples) and (table is held[0][0] or len(self._pages) == 1)
        ):
            return {name: (table, column) for name, column in found.items()}
        values = [each[-1] for each in examples.values()]
        count, finder = self._best_finder(values)
        if len(found) > count or (len(found) == count and table.id not in self._template.engine.tables):
            return {name: (table, column) for name, column in found.items()}
        made = self._made_in(finder, examples) if count else {}
        if finder is None and len(made) < len(examples):  # a page may hold a list as one cell
            count, finder = self._best_finder(values, lists_only=True)
            made = max(made, self._made_in(finder, examples) if count > len(made) else {}, key=len)
        return max(made, {name: (table, column) for name, column in found.items()}, key=len)

    def _made_in(
        self, finder: Records | None, examples: dict[str, list[str]]
    ) -> dict[str, tuple[TableSpec, Column]]:
        table = self._table_for(finder)
        draft = self._draft(finder, [value for each in examples.values() for value in each])
        found = self._held(table, examples)
        for name in [name for name in examples if name not in found]:
            if column := self._make(table, draft, name, examples[name]):
                found[name] = column
        return {name: (table, column) for name, column in found.items()}

    def by_selector(self, hint: Hint) -> tuple[TableSpec, Column] | None:
        css, engine = split_selector(hint.selector)[0], self._template.engine
        try:
            Element("p").select(css)
        except ValueError as error:
            raise SitesiftError(f"{hint.selector!r} is not a CSS selector: {error}.") from None
        for finder in self._finders() if isinstance(engine, LayoutEngine) else ():
            if any(select(record, css) for record in self._records(finder)):
                table, read = self._table_for(finder), CSS + hint.selector
                column = Column(make_id(table.id, read), hint.name, "link" if gives_address(read) else "text")
                return table, self._add(table, column, Recipe([column.id]), Slot(reads={read: column.id}))
        return None

    def _finders(self) -> Iterator[Records | None]:
        """The template's own tables, then the lists that it did not choose, then the whole page."""
        engine = self._template.engine
        assert isinstance(engine, LayoutEngine)
        own = [
            engine.tables[table.id].records for table in self._template.tables if table.id in engine.tables
        ]
        yield from own[:1]
        yield from filter(None, own[1:])
        yield from (each.listing.finder for each in rank_lists(self._sample[:_PAGES_SEARCHED])[:_LISTS_TRIED])
        yield None

    def _best_finder(
        self, values: Sequence[str], *, lists_only: bool = False
    ) -> tuple[float, Records | None]:
        """The first whose records hold the most. The main table gives way only to one with half again."""
        best: tuple[float, Records | None] = (0, None)
        for number, finder in enumerate(self._finders()):
            if lists_only and finder is None:
                continue
            count = self._shown_in(finder, values) * (1.4 if number == 0 else 1)
            if count and number and self._swallows_main_list(finder):
                count -= 0.1
            best = max(best, (count, finder), key=lambda pair: pair[0])
            if best[0] >= len(set(values)):
                break
        return best

    def _swallows_main_list(self, finder: Records | None) -> bool:
        """As `main li` does, which finds a menu's items and the cards beside it."""
        main = next(self._finders())
        if finder is None or main is None or main.extent != "element" or finder.extent != "element":
            return False
        own, wider = set(self._records(main)), set(self._records(finder))
        return bool(own) and own < wider and len(wider) > 1.2 * len(own)

    def _records(self, finder: Records | None) -> list[Item]:
        return [
            record for page in self._sample for record in (finder.find(page.body) if finder else [page.body])
        ]

    def _shown_in(self, finder: Records | None, values: Sequence[str]) -> float:
        """How many of the values its records hold. A page holds them all, so it counts for less."""
        records = self._records(finder)
        shown = shows(records, values, self._pointed_at)
        if finder is not None:
            return shown
        about = " ".join(
            letters_of("".join(each)) for page in self._sample for each in page.metadata.values()
        )
        shown = max(
            shown, sum(bool(shows(records, [value], None)) or letters_of(value) in about for value in values)
        )
        return shown if self._template.tables[0].per == "page" else min(shown, 0.5)

    def _draft(self, finder: Records | None, values: Sequence[str] = ()) -> Draft:
        return list_draft(finder, self._sample, values) if finder else page_draft(self._sample)

    def _table_for(self, finder: Records | None) -> TableSpec:
        engine, tables = self._template.engine, self._template.tables
        assert isinstance(engine, LayoutEngine)
        for table in tables:
            if table.id in engine.tables and engine.tables[table.id].records == finder:
                return table
        table = add_table(self._draft(finder), engine)
        table.name, table.hidden = numbered(table.name, {each.name for each in tables}), True
        tables.append(table)
        engine.changed()
        self.__dict__.pop("_cells", None)
        return table

    def _held(self, table: TableSpec, examples: dict[str, list[str]]) -> dict[str, Column]:
        """The table's columns that already have the values as whole cells."""
        rows = [row for page in self._cells for row in page.get(table.id, ())]
        found: dict[str, Column] = {}
        for name, values in examples.items():
            wanted = set(map(letters_of, values))
            holders = [
                column
                for column in table.columns
                if column not in found.values()
                and wanted <= {letters_of(text) for row in rows for text in _texts(row.get(column.id))}
                and not is_coincidence(
                    values[-1], (text for row in rows for text in _texts(row.get(column.id)))
                )
                and self._is_pointed_at(column, values[-1])
            ]
            exact = {c.id for c in holders if any(row.get(c.id) == values[-1] for row in rows)}
            if holders:
                found[name] = max(
                    holders, key=lambda c: (c.name == name, not c.hidden, c.id in exact, _count(rows, c.id))
                )
        return found

    def _is_pointed_at(self, column: Column, value: str) -> bool:
        if (target := self._pointed_at) is None:
            return True
        places = (each for each in self._template.locate(self._pages[0]) if each.column == column.id)
        elements = (self._sample[0].document.select_one(path) for each in places for path in each.selectors)
        return any(element is not None and shows([element], [value], target) for element in elements)

    def _make(self, table: TableSpec, draft: Draft, name: str, values: Sequence[str]) -> Column | None:
        pages = None if draft.finder else self._sample
        candidate = column_for([Example(value, self._pointed_at) for value in values], draft, pages)
        if candidate is None:
            return None
        id_ = make_id(table.id, candidate.id, *(cut.pattern for cut in candidate.recipe.cuts), "taught")
        fields = [name if candidate.node is None else make_id(id_, name) for name in candidate.recipe.fields]
        candidate = replace(candidate, recipe=replace(candidate.recipe, fields=fields), name=name)
        return self._add(
            table, as_column(id_, candidate), candidate.recipe, slots_for(draft.root, [candidate])
        )

    def _add(self, table: TableSpec, column: Column, recipe: Recipe, root: Slot) -> Column:
        engine = self._template.engine
        assert isinstance(engine, LayoutEngine)
        layout = engine.tables[table.id]
        if column.id not in layout.columns:
            layout.roots.append(root)
            layout.columns[column.id] = recipe
            # It takes its name once it is known to be the one.
            column.name = numbered(column.name.casefold(), {each.name.casefold() for each in table.columns})
            column.hidden = True
            table.columns.append(column)
            engine.changed()
        return find(table.columns, column.id, "column")


def _texts(cell: RawCell) -> list[str]:
    """An array gives its items, and all of them together."""
    return [] if not cell else [cell] if isinstance(cell, str) else [" ".join(cell), *cell]


def _count(rows: Sequence[dict[str, RawCell]], id_: str) -> int:
    return sum(id_ in row for row in rows)


def _name(table: TableSpec, column: Column, name: str) -> None:
    """A column that has the name already makes way."""
    taken = {each.name.casefold() for each in table.columns}
    for each in table.columns:
        if each is not column and each.name.casefold() == name.casefold():
            each.name = numbered(each.name.casefold(), taken)
    column.name, column.hidden = name, False


def _bring_forward(template: Template, table: TableSpec, column: Column) -> None:
    table.hidden = False
    table.columns.sort(key=lambda each: each is not column)
    template.tables.sort(key=lambda each: each is not table)


def _outcome(name: str, table: TableSpec, column: Column, pages: Sequence[Rows]) -> Taught:
    cells = [row.get(column.id) for page in pages for row in page.get(table.id, ())]
    values = [cell if isinstance(cell, str) else "; ".join(cell) for cell in cells if cell]
    column.examples = column.examples or [value[:80] for value in values[:2]]
    return Taught(name, table.id, column.id, values[:_VALUES_SHOWN], len(values) / max(1, len(cells)))
