"""Splitting, merging and removing columns of a collection's table, in every template that fills it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from sitesift.errors import InputError
from sitesift.extraction.edits import Edits, checked, find
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.reshaping import merge_columns, recipe_of, remove_column, split_column
from sitesift.extraction.schema import Column, Hint, TableSpec
from sitesift.extraction.template import Template
from sitesift.models import RawCell
from sitesift.tables.table import Table, as_text
from sitesift.tables.update.catalogue import Catalogue, MergedTable, merge_tables
from sitesift.tables.update.joins import LISTED

_PREVIEW_ROWS = 20


class Split(NamedTuple):
    column: str
    separator: str
    names: Sequence[str]


class Merge(NamedTuple):
    columns: Sequence[str]
    name: str


class Reshaped(NamedTuple):
    """What a split or a merge would give."""

    names: list[str]  # the columns that it takes, and then those that it makes
    rows: list[list[RawCell]]


def columns_of(change: Split | Merge) -> tuple[Sequence[str], list[str]]:
    """The names of the columns that it takes, and of those that it makes."""
    given, made = (
        ([change.column], change.names) if isinstance(change, Split) else (change.columns, [change.name])
    )
    if len(given) + len(made) < 3 or len({checked(name).casefold() for name in made}) < len(made):
        raise InputError("Split a column into two or more different names, or merge two or more columns.")
    if isinstance(change, Split) and not change.separator:
        raise InputError("Give the text at which to split the column.")
    return given, [name.strip() for name in made]


def preview(table: Table, change: Split | Merge) -> Reshaped:
    """A split that would split no cell is refused."""
    given, made = columns_of(change)
    sources = [find(table.columns, name, "column") for name in given]
    separator = change.separator if isinstance(change, Split) else ""
    recipes = [
        recipe_of(Hint(name, separator=separator, part=n, parts=len(made)), [Recipe([c.id]) for c in sources])
        for n, name in enumerate(made)
    ]

    def rows() -> Iterator[list[RawCell]]:
        for row in table.raw_rows():
            found = {c.id: [cell] if isinstance(cell, str) else cell for c in sources if (cell := row[c.id])}
            if found:
                yield [*(row[c.id] for c in sources), *(recipe.cell(found) for recipe in recipes)]

    first = list(islice(rows(), _PREVIEW_ROWS))
    if separator and not any(row[2] for row in first):
        if not (parted := next((row for row in rows() if row[2]), None)):
            shown = f" Its first is {as_text(first[0][0])[:60]!r}." if first else ""
            raise InputError(f"No cell of {sources[0].name} has two parts around {separator!r}.{shown}")
        first[-1] = parted
    return Reshaped([*(column.name for column in sources), *made], first)


def reshape_template(template: Template, spec: TableSpec, change: Split | Merge) -> None:
    _reshape(template, spec, [find(spec.columns, name, "column") for name in columns_of(change)[0]], change)


def reshape(catalogue: Catalogue, table_id: str, change: Split | Merge) -> None:
    before = catalogue.all_specs[table_id].columns
    taken = [find(before, name, "column").id for name in columns_of(change)[0]]
    if not (holders := list(designs_with(catalogue, table_id, taken))):
        raise InputError("These columns are not on one kind of page, so they cannot be merged.")
    for holder in holders:
        _reshape(*holder, change)
    # A joined table has an order of its own, in which the new columns would come last.
    order, now = [column.id for column in before], [c.id for c in catalogue.all_specs[table_id].columns]
    place = order.index(taken[0])
    order[place:place] = [id_ for id_ in now if id_ not in order]
    catalogue.edit(table_id, Edits(order=[id_ for id_ in order if id_ in now]))


def _reshape(template: Template, spec: TableSpec, columns: Sequence[Column], change: Split | Merge) -> None:
    if isinstance(change, Split):
        split_column(template, spec.id, columns[0].id, change.separator, change.names)
    else:
        merge_columns(template, spec.id, [column.id for column in columns], change.name)


def remove(catalogue: Catalogue, table_id: str, name: str) -> None:
    column = find(catalogue.all_specs[table_id].columns, name, "column")
    holders = list(designs_with(catalogue, table_id, [column.id]))
    for template, spec, (own,) in [each for each in holders if is_added(each[0], each[2][0])] or holders:
        remove_column(template, spec, own)


def is_added(template: Template, column: Column) -> bool:
    return any(hint.made(column) for hint in template.hints)


def sources_of(catalogue: Catalogue, table_id: str) -> dict[str, MergedTable]:
    """The tables that pages give for this one, by the start of their columns' ids in it."""
    tables = {table.spec.id: table for table in merge_tables(catalogue.kinds)}
    if join := next((join for join in catalogue.joins if join.id == table_id), None):
        return {"": tables[join.details], LISTED: tables[join.items]}
    return {"": tables[table_id]} if table_id in tables else {}


def designs_with(
    catalogue: Catalogue, table_id: str, column_ids: Sequence[str]
) -> Iterator[tuple[Template, TableSpec, list[Column]]]:
    """Each template that has all these columns of a collection's table, with its own for them."""
    for start, table in sources_of(catalogue, table_id).items():
        for kind, (spec, _, ids) in table.designs.items():
            own = {start + ids[column.id]: column for column in spec.columns}
            if own.keys() >= set(column_ids):
                yield kind.template, spec, [own[id_] for id_ in column_ids]


def template_columns(catalogue: Catalogue, table_id: str) -> dict[str, list[tuple[Template, Column]]]:
    """By the id of each column of a collection's table, the templates' columns that fill it."""
    found: dict[str, list[tuple[Template, Column]]] = {}
    for start, table in sources_of(catalogue, table_id).items():
        for kind, (spec, _, ids) in table.designs.items():
            for column in spec.columns:
                found.setdefault(start + ids[column.id], []).append((kind.template, column))
    return found
