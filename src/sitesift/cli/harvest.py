"""`sitesift harvest`."""

from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from sitesift.cli.crawl_options import crawl_options
from sitesift.cli.dry_run import dry_run_option, show_plan
from sitesift.cli.output_options import force_option
from sitesift.cli.table_options import (
    TeachingCommand,
    cluster_option,
    columns_option,
    fields_options,
    raw_option,
    table_option,
    teaching_options,
)
from sitesift.cli.terminal import progress_display, say
from sitesift.cli.verdict import COLUMNS_LOST, PARTIAL, errors_as_json, finish, json_option
from sitesift.errors import NoDataError

if TYPE_CHECKING:
    from sitesift.api.harvest import HarvestResult


@click.command("harvest", cls=TeachingCommand)
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@crawl_options
@teaching_options
@fields_options
@table_option
@columns_option
@raw_option
@dry_run_option
@cluster_option
@force_option
@json_option
def command(
    sources: tuple[str, ...], folder: str | None, as_json: bool, dry_run: bool, **options: Any
) -> None:
    """Crawl a site or import saved pages, and write their data as tables.

    Each SOURCE is a URL, a saved page, a folder, a WARC file or a collection. The same command again
    resumes. With -o NAME.xlsx you get that workbook too, and the collection in NAME/.
    """
    if dry_run:
        show_plan(sources, folder, options, as_json=as_json)
        return
    from sitesift.api.harvest import harvest
    from sitesift.cli.forked import forked_workers

    with errors_as_json(as_json):
        # A refresh reads only the pages that changed, which seldom repays forking.
        workers = nullcontext() if options["refresh"] else forked_workers(options["cluster"])
        with workers, progress_display() as on_progress:
            result = harvest(sources, folder, on_progress=on_progress, **options)
        report(result)
        if not (result.tables or result.crawl or result.failures):
            raise NoDataError(
                "These pages gave no table. Give two or more of one kind, or a page with a list."
            )
    try:
        finish(result.verdict, result.summary() if as_json else None)
    except SystemExit as ending:
        if ending.code != PARTIAL or not result.failures:  # bad data matters more than missing pages
            raise
    if result.lost or result.failures:
        raise SystemExit(COLUMNS_LOST)


def report(result: "HarvestResult") -> None:
    from sitesift.cli import add
    from sitesift.cli.crawl_summary import crawl_summary
    from sitesift.cli.harvest_summary import harvest_summary

    if result.imported:
        add.report(result.imported)
    for line in (*(crawl_summary(result.crawl) if result.crawl else ()), *harvest_summary(result)):
        say(line)
