"""The selectors in a template's editable part: writing them, and obeying those that the user changed."""

from collections.abc import Sequence
from dataclasses import replace

from sitesift.extraction.engines import LayoutEngine, PaperEngine
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.selectors import recipe_of, source_of
from sitesift.extraction.matching.table_reader import TableLayout
from sitesift.extraction.schema import Column, TableSpec
from sitesift.page.parse import Element


def write_selectors(
    tables: Sequence[TableSpec], engine: LayoutEngine | PaperEngine, bodies: Sequence[Element] = ()
) -> None:
    """Make each table and column show what reads it. The `bodies` of a few pages let selectors be shorter."""
    if isinstance(engine, PaperEngine):
        return
    for table in tables:
        if (layout := engine.tables.get(table.id)) is None:
            continue
        if not all(recipe.selector or not recipe.fields for recipe in layout.columns.values()):
            from sitesift.extraction.matching.describing import describe_columns

            describe_columns(layout, bodies)
        table.selector = layout.records.selector if layout.records else ""
        for column in table.columns:
            column.selector = layout.columns[column.id].selector


def obey_selectors(tables: Sequence[TableSpec], engine: LayoutEngine | PaperEngine) -> None:
    """Raises ValueError for an edit that cannot be obeyed."""
    for table in tables:
        layout = engine.tables.get(table.id) if isinstance(engine, LayoutEngine) else None
        if layout is None:
            if table.selector or any(column.selector for column in table.columns):
                raise ValueError(f'"{table.name}" comes from JSON or paper mode, and takes no selector')
            continue
        if table.selector:
            if layout.records is None:
                raise ValueError(
                    f'"{table.name}" has a row for each page, so it takes no selector of its own'
                )
            layout.records = replace(layout.records, selector=table.selector)
        for column in table.columns:
            learned = layout.columns.get(column.id)
            if column.selector and (learned is None or column.selector != learned.selector):
                _obey(column, layout, learned)


def _obey(column: Column, layout: TableLayout, learned: Recipe | None) -> None:
    recipe = recipe_of(column.selector, learned)
    recipe.edited, column.source = True, source_of(recipe.fields[0])
    layout.replace_recipe(column.id, recipe)


def carry_selectors(
    old: TableSpec, old_engine: LayoutEngine | PaperEngine, new: TableSpec, engine: LayoutEngine | PaperEngine
) -> None:
    """Give the selectors that the user wrote to a table that was learned again, and has the old names."""
    if not isinstance(old_engine, LayoutEngine) or not isinstance(engine, LayoutEngine):
        return
    if old.id not in old_engine.tables or new.id not in engine.tables:
        return
    for was in old.columns:
        if (recipe := old_engine.tables[old.id].columns[was.id]).edited:
            column = next((each for each in new.columns if each.name == was.name), None)
            if column is None:
                column = replace(was, id=was.id + "e" * any(each.id == was.id for each in new.columns))
                new.columns.append(column)
            column.selector = recipe.selector
            _obey(column, engine.tables[new.id], recipe)
    engine.changed()
