"""`sitesift columns`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sitesift.cli.table_options import example_option, names, pairs
from sitesift.cli.terminal import printable, say

if TYPE_CHECKING:
    from sitesift.api.columns import ColumnInfo

_EXAMPLE_WIDTH = 60


@click.command("columns")
@click.argument("target", metavar="DIR|TEMPLATE", type=Path)
@click.argument("table", required=False)
@click.option("--rename", multiple=True, callback=pairs, metavar="OLD=NEW", help="Repeatable.")
@click.option("--hide", multiple=True, callback=names, metavar="A,B", help="Leave these out of the table.")
@click.option("--show", multiple=True, callback=names, metavar="A,B", help="Bring hidden columns back.")
@click.option("--order", multiple=True, callback=names, metavar="A,B", help="Put these first.")
@click.option("--name", help="A new name for the table.")
@example_option
def command(target: Path, table: str | None, **edits: Any) -> None:
    """List, rename, hide or reorder columns. Every later run keeps the change.

    Without TABLE, an edit goes to the first table that has the columns.
    """
    from sitesift.api.columns import edit_columns, list_columns

    if any(edits.values()):
        table = edit_columns(target, table, **edits)
        say(f"Saved {table} in {target}.")
    for name, columns in list_columns(target, table).items():
        print(printable(name))
        width = max(len(column.name) for column in columns)
        for column in columns:
            print(printable(_line(column, width)))


def _line(column: "ColumnInfo", width: int) -> str:
    state = "hidden" if column.hidden else column.kind
    return f"  {column.name:{width}}  {state:8}  {column.example[:_EXAMPLE_WIDTH]}".rstrip()
