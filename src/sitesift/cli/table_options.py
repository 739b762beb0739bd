"""Options that the commands which make tables share."""

from collections.abc import Sequence

import click


def pairs(_: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    split = [text.partition("=") for text in given]
    for text, (left, _equals, right) in zip(given, split, strict=True):
        if not left.strip() or not right.strip():
            raise click.BadParameter(f"write {text!r} as {option.metavar}")
    return {left.strip(): right.strip() for left, _equals, right in split}


def names(_: click.Context, __: click.Parameter, given: Sequence[str]) -> list[str]:
    return [name.strip() for text in given for name in text.split(",") if name.strip()]


example_option = click.option(
    "--example",
    "examples",
    multiple=True,
    metavar="NAME=VALUE",
    callback=pairs,
    help="Name the column that holds this value, and put it first. Repeatable.",
)
cluster_option = click.option("--cluster", metavar="local|ADDRESS", help="Run on a Dask cluster.")
raw_option = click.option("--raw", is_flag=True, help="Give displayed text, with no typing.")
