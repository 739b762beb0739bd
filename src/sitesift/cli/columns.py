"""`sitesift columns`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sitesift.cli.table_options import TeachingCommand, names, pairs, teaching_options
from sitesift.cli.terminal import printable, progress_display, say

if TYPE_CHECKING:
    from sitesift.api.columns import ColumnInfo

_EXAMPLE_WIDTH = 40


@click.command("columns", cls=TeachingCommand)
@click.argument("target", metavar="DIR|TEMPLATE", type=Path)
@click.argument("table", required=False)
@click.option("--rename", multiple=True, callback=pairs, metavar="OLD=NEW", help="Repeatable.")
@click.option("--hide", multiple=True, callback=names, metavar="A,B", help="Leave these out of the table.")
@click.option("--show", multiple=True, callback=names, metavar="A,B", help="Bring hidden columns back.")
@click.option("--order", multiple=True, callback=names, metavar="A,B", help="Put these first.")
@click.option("--keep", multiple=True, callback=names, metavar="A,B", help="Show these, and hide the rest.")
@click.option(
    "--type",
    "types",
    multiple=True,
    callback=pairs,
    metavar="NAME=TYPE",
    help="text, integer, number, price, percent, date, datetime, date-dmy, date-mdy, duration, quantity, "
    "count, rating, availability, boolean, or auto. Repeatable.",
)
@click.option("--split", nargs=3, metavar="COLUMN SEPARATOR A,B", help="Split a column into these.")
@click.option("--merge", nargs=2, metavar="A,B NAME", help="Merge these columns into one.")
@click.option(
    "--remove", multiple=True, callback=names, metavar="A,B", help="Delete added, split or merged columns."
)
@click.option("--name", help="A new name for the table.")
@teaching_options
def command(
    target: Path,
    table: str | None,
    split: tuple[str, str, str] | None,
    merge: tuple[str, str] | None,
    **edits: Any,
) -> None:
    """List, add, rename, hide, split or type columns. Every later run keeps the change.

    Without TABLE, an edit goes to the first table that has the columns.
    """
    from sitesift.api.columns import Merge, RenameError, Split, edit_columns, list_columns

    edits["split"] = split and Split(split[0], split[1], split[2].split(","))
    edits["merge"] = merge and Merge(merge[0].split(","), merge[1])

    def save(*, may_rename: bool) -> str:
        with progress_display() as on_progress:
            return edit_columns(
                target, table, may_rename=may_rename, on_note=say, on_progress=on_progress, **edits
            )

    if any(edits.values()):
        try:
            table = save(may_rename=not (sys.stdin.isatty() and sys.stderr.isatty()))
        except RenameError as question:
            click.confirm(printable(str(question)), abort=True, err=True)
            table = save(may_rename=True)
        say(f"Saved {table} in {target}.")
    for name, columns in list_columns(target, table).items():
        within = columns[0].within if columns else ""
        print(printable(f"{name}  (a row for each {within})" if within else name))
        width = max(len(column.name) for column in columns)
        for column in columns:
            print(printable(_line(column, width)))


def _line(column: "ColumnInfo", width: int) -> str:
    state = "hidden" if column.hidden else column.kind
    example = column.example[:_EXAMPLE_WIDTH]
    return f"  {column.name:{width}}  {state:8}  {example:{_EXAMPLE_WIDTH}}  {column.selector}".rstrip()
