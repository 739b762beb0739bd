"""Options that the commands which make tables share."""

from collections.abc import Callable, Sequence
from pathlib import Path

import click


def named_values(_: click.Context, option: click.Parameter, given: Sequence[str]) -> list[tuple[str, str]]:
    """From NAME=VALUE."""
    found = []
    for text in given:
        name, _equals, value = map(str.strip, text.partition("="))
        if not name or not value:
            raise click.BadParameter(f"write {text!r} as {option.metavar}")
        found.append((name, value))
    return found


def pairs(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    return dict(named_values(context, option, given))


def names(_: click.Context, __: click.Parameter, given: Sequence[str]) -> list[str]:
    return [name.strip() for text in given for name in text.split(",") if name.strip()]


class TeachingCommand(click.Command):
    """A command with `teaching_options`. Each --on is for the examples and selectors that stand before it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        order = [option.name for option in self.make_parser(ctx).parse_args(list(args))[2]]
        rest = super().parse_args(ctx, args)
        if ctx.resilient_parsing:
            return rest
        given = {key: iter(ctx.params.pop(key)) for key in ("examples", "selectors", "on")}
        hints: list[tuple[str, ...]] = []
        pages: list[str] = []
        for key in (key for key in order if key in given):
            if key != "on":
                hints.append((key, *next(given[key])))
            elif len(pages) == len(hints):
                raise click.UsageError("Put each --on after the --example or --select that it is for.", ctx)
            else:
                pages += [next(given[key])] * (len(hints) - len(pages))
        ctx.params |= {"examples": {}, "selectors": {}}
        pages += [""] * (len(hints) - len(pages))
        for (key, name, value), page in zip(hints, pages, strict=True):
            ctx.params[key].setdefault(name, []).append(_on(value, page) if page else value)
        return rest


def _on(value: str, page: str) -> object:
    from sitesift.tables.hints import On

    return On(value, page)


def teaching_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option(
            "--example",
            "examples",
            multiple=True,
            metavar="NAME=VALUE",
            callback=named_values,
            help="Make a column of the place that shows this value, and put it first. Repeatable.",
        ),
        click.option(
            "--select",
            "selectors",
            multiple=True,
            metavar="NAME=CSS",
            callback=named_values,
            help="Make a column by a selector in each record; ::attr(name) reads an attribute. Repeatable.",
        ),
        click.option(
            "--on",
            multiple=True,
            metavar="PAGE",
            help="After --example or --select: the page or site it is from.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


def _names_or_file(context: click.Context, option: click.Parameter, given: Sequence[str]) -> list[str]:
    is_file = len(given) == 1 and given[0].lower().endswith(".json")
    return list(given) if is_file else names(context, option, given)


def fields_options(command: Callable[..., None]) -> Callable[..., None]:
    """With those of the gate and the report."""
    options = (
        click.option(
            "--fields",
            multiple=True,
            callback=_names_or_file,
            metavar="A,B|FILE.json",
            help="One table of these, from every site. A file is the JSON Schema of a row.",
        ),
        click.option("--blank", multiple=True, metavar="SITE:NAME", help="That site has no such field."),
        click.option(
            "--choices", type=Path, metavar="DIR", help="Read and keep each site's choices of columns here."
        ),
        click.option(
            "--require",
            multiple=True,
            callback=names,
            metavar="A,B",
            help="Exit with 3 unless 95% of each site's rows fill these. NAME:0.5 sets the share.",
        ),
        click.option("--report", type=Path, metavar="FILE", help="Write each column's evidence as JSON."),
    )
    for option in reversed(options):
        command = option(command)
    return command


table_option = click.option("--table", metavar="NAME", help="Only this table.")
columns_option = click.option(
    "--columns", multiple=True, callback=names, metavar="A,B", help="Only these columns, in this order."
)
cluster_option = click.option("--cluster", metavar="local|ADDRESS", help="Run on a Dask cluster.")
raw_option = click.option("--raw", is_flag=True, help="Give displayed text, with no typing.")
