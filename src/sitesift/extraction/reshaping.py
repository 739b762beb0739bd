"""Columns that are made out of others, by a split or a merge; and taking an added column away again."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sitesift.errors import InputError
from sitesift.extraction.choosing.naming import numbered
from sitesift.extraction.edits import checked, find
from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.matching.cuts import Cut
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.table_reader import TableLayout
from sitesift.extraction.schema import Column, Hint, TableSpec
from sitesift.extraction.structure.alignment import make_id
from sitesift.extraction.template import Template

_LIST_BAR = "|"  # stands between the items of a list, wherever a cell is shown as text


def split_column(
    template: Template, table_id: str, column_id: str, separator: str, names: Sequence[str]
) -> list[Column]:
    """The last name takes all that is left. The whole is hidden."""
    if not separator:
        raise InputError("Give the text at which to split the column.")
    parts = (
        Hint(checked(name), columns=column_id, separator=separator, part=n, parts=len(names))
        for n, name in enumerate(names)
    )
    return _derive_all(template, table_id, list(parts))


def merge_columns(template: Template, table_id: str, column_ids: Sequence[str], name: str) -> list[Column]:
    """Their cells are joined with a space, and they are hidden."""
    return _derive_all(template, table_id, [Hint(checked(name), columns=" ".join(column_ids))])


def _derive_all(template: Template, table_id: str, hints: Sequence[Hint]) -> list[Column]:
    table = find(template.tables, table_id, "table")
    sources = [find(table.columns, id_, "column") for id_ in hints[0].columns.split()]
    names = {hint.name.casefold() for hint in hints}
    for column in table.shown:
        is_redone = any(h.columns == hints[0].columns and h.made(column) for h in template.hints)
        if column.name.casefold() in names and column not in sources and not is_redone:
            raise InputError(f"{table.name} already has a column {column.name!r}. Choose another name.")
    made = [derive(template, hint) for hint in hints]
    if not all(made):
        raise InputError(
            f"The columns of {table.name} come from JSON or paper mode, and cannot be split or merged."
        )
    return [each[1] for each in made if each]


def derive(template: Template, hint: Hint) -> tuple[TableSpec, Column] | None:
    """Make the column of one such hint, if the template has the columns that it is made of."""
    ids, engine = hint.columns.split(), template.engine
    table = next((table for table in template.tables if engine.column_ids(table.id).issuperset(ids)), None)
    if table is None or not isinstance(engine, LayoutEngine) or table.id not in engine.tables:
        return None
    layout, id_ = engine.tables[table.id], make_id(*ids, hint.separator, str(hint.part))
    sources = [column for column in table.columns if column.id in ids]
    for column in sources:
        column.hidden = True
    table.columns[:] = [column for column in table.columns if column.id != id_]
    table.columns.insert(table.columns.index(sources[0]), made := Column(id_, ""))
    give_name(table, made, hint.name)
    template.add_column(table, made, recipe_of(hint, [layout.columns[each] for each in ids]))
    template.hints[:] = [each for each in template.hints if each != hint and each.column != id_]
    template.hints.append(replace(hint, column=id_))
    return table, made


def recipe_of(hint: Hint, sources: list[Recipe]) -> Recipe:
    if hint.parts == 1:
        return Recipe([], "joined", merged=sources)
    if hint.separator.strip() == _LIST_BAR:  # a list's items are parted by the bar on screen, not in the page
        return Recipe([], "joined", [Cut(r"(?P<cut>\n|\|)")] * (hint.parts - 1), hint.part, sources)
    # The separator's own spaces count: " - " does not part "Wu-Tang", nor " x " "Max".
    between = "".join(
        r"\s+" if part.isspace() else re.escape(part) for part in re.split(r"(\s+)", hint.separator)
    )
    return Recipe([], "one", [Cut(f"(?P<cut>{between})")] * (hint.parts - 1), hint.part, sources)


def give_name(table: TableSpec, column: Column, name: str) -> Column | None:
    """Show the column under this name. Returns the column that had it, which is numbered."""
    taken = {each.name.casefold() for each in table.columns}
    holder = next(
        (c for c in table.columns if c is not column and c.name.casefold() == name.casefold()), None
    )
    if holder:
        holder.name = numbered(holder.name.casefold(), taken)
    column.name, column.hidden = name, False
    return holder


def remove_column(template: Template, table: TableSpec, column: Column) -> None:
    """Undo an example, a selector, a split or a merge. A column that learning made gets its name back."""
    hints = [hint for hint in template.hints if hint.made(column)]
    if not hints:
        raise InputError(
            f"{column.name} was learned, not added, so it stays. To leave it out: --hide {column.name}"
        )
    if parts := [hint.name for hint in template.hints if column.id in hint.columns.split()]:
        raise InputError(f"{parts[0]} is made of {column.name}. Remove {parts[0]} first.")
    template.hints[:] = [hint for hint in template.hints if not hint.made(column)]
    for id_ in {id_ for hint in hints for id_ in hint.columns.split()}:
        if not any(id_ in hint.columns.split() for hint in template.hints):
            find(table.columns, id_, "column").hidden = False
    engine = template.engine
    was = next((hint.was for hint in hints if hint.was), "")
    if was or not isinstance(engine, LayoutEngine) or table.id not in engine.tables:
        others = {each.name.casefold() for each in table.columns if each is not column}
        column.name = numbered(was or column.name, others)
    elif column.id in (*engine.tables[table.id].core, engine.tables[table.id].link):
        column.hidden = True  # it tells rows from adverts
    else:
        forget_column(template, table, column)


def forget_column(template: Template, table: TableSpec, column: Column) -> None:
    assert isinstance(template.engine, LayoutEngine)
    layout = template.engine.tables[table.id]
    table.columns.remove(column)
    del layout.columns[column.id]
    layout.usual[:] = [each for each in layout.usual if each != column.id]
    drop_unused_slots(layout)
    template.engine.changed()


def drop_unused_slots(layout: TableLayout) -> None:
    used = {name for recipe in layout.columns.values() for name in recipe.reads}
    layout.roots[1:] = [
        root
        for root in layout.roots[1:]
        if any(used.intersection(slot.reads.values()) for slot in root.walk())
    ]
