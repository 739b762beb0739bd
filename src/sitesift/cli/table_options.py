"""Options that the commands which make tables share."""

from collections.abc import Sequence

import click


def values(_: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, list[str]]:
    """Every value of each name, from NAME=VALUE."""
    found: dict[str, list[str]] = {}
    for text in given:
        name, _equals, value = map(str.strip, text.partition("="))
        if not name or not value:
            raise click.BadParameter(f"write {text!r} as {option.metavar}")
        found.setdefault(name, []).append(value)
    return found


def pairs(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    return {name: each[-1] for name, each in values(context, option, given).items()}


def names(_: click.Context, __: click.Parameter, given: Sequence[str]) -> list[str]:
    return [name.strip() for text in given for name in text.split(",") if name.strip()]


example_option = click.option(
    "--example",
    "examples",
    multiple=True,
    metavar="NAME=VALUE",
    callback=values,
    help="Make a column of this value and its like, and put it first. Repeatable.",
)
select_option = click.option(
    "--select",
    "selectors",
    multiple=True,
    metavar="NAME=CSS",
    callback=pairs,
    help="Make a column by a selector within each record; ::attr(name) reads an attribute. Repeatable.",
)
fields_option = click.option(
    "--fields", multiple=True, callback=names, metavar="A,B", help="One table of these, from every site."
)
table_option = click.option("--table", metavar="NAME", help="Only this table.")
columns_option = click.option(
    "--columns", multiple=True, callback=names, metavar="A,B", help="Only these columns, in this order."
)
cluster_option = click.option("--cluster", metavar="local|ADDRESS", help="Run on a Dask cluster.")
raw_option = click.option("--raw", is_flag=True, help="Give displayed text, with no typing.")
