"""Listing and correcting the columns of a collection, or of a template file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sitesift.api.collection import Collection
from sitesift.api.publishing import current_tables
from sitesift.cells.types import TEXT, remembered_types
from sitesift.errors import SitesiftError
from sitesift.extraction.edits import Edits, find
from sitesift.extraction.schema import TableSpec
from sitesift.extraction.template import Template
from sitesift.tables.table import Table, as_text


@dataclass(frozen=True, slots=True)
class ColumnInfo:
    name: str
    kind: str
    hidden: bool
    example: str


def list_columns(target: str | Path, table: str | None = None) -> dict[str, list[ColumnInfo]]:
    """Each table's columns in order, the hidden ones included."""
    if Path(target).is_dir():
        tables = _harvested(Path(target))
        return {each.name: _of_table(each) for each in ([find(tables, table, "table")] if table else tables)}
    template = Template.load(target)
    types = remembered_types(template.notes)
    return {
        spec.name: [
            ColumnInfo(c.name, types.get(c.id, TEXT).kind, c.hidden or spec.hidden, "".join(c.examples[:1]))
            for c in spec.columns
        ]
        for spec in ([find(template.tables, table, "table")] if table else template.tables)
    }


def edit_columns(
    target: str | Path,
    table: str | None = None,
    *,
    rename: Mapping[str, str] | None = None,
    hide: Sequence[str] = (),
    show: Sequence[str] = (),
    order: Sequence[str] = (),
    name: str | None = None,
    examples: Mapping[str, str] | None = None,
) -> str:
    """Returns the table's name. Without `table`, it is the first that has the columns named."""
    mentioned = [*(rename or ()), *hide, *show, *order]
    if Path(target).is_dir():
        table = table or _first_with(_harvested(Path(target)), mentioned)
        return (
            Collection(target)
            .edit_columns(
                table, rename=rename, hide=hide, show=show, order=order, name=name, examples=examples
            )
            .name
        )
    if examples:
        raise SitesiftError("A template file holds no rows to look in. Give --example to `sitesift learn`.")
    template = Template.load(target)
    spec = find(template.tables, table or _first_with(template.tables, mentioned), "table")
    Edits(rename or {}, hide, show, order, name).apply(spec, template.tables)
    spec.hidden = spec.hidden and not show
    template.save(target)
    return spec.name


def _harvested(folder: Path) -> list[Table]:
    if not Collection(folder).tables:
        raise SitesiftError(f"{folder} has no tables yet. Make them with: sitesift harvest {folder}")
    return current_tables(folder)


def _first_with(tables: Sequence[Table | TableSpec], columns: Sequence[str]) -> str:
    wanted = {name.casefold() for name in columns}
    return max(tables, key=lambda table: len(wanted & {each.name.casefold() for each in table.columns})).name


def _of_table(table: Table) -> list[ColumnInfo]:
    first = next(table.source(), {})
    return [
        ColumnInfo(c.name, c.type.kind, c.hidden, as_text(next(filter(None, first.get(c.id, ())), None)))
        for c in table.columns
        if not c.id.startswith("_")
    ]
