"""`sitesift harvest`."""

import signal
from typing import TYPE_CHECKING, Any

import click

from sitesift.cli.crawl_options import crawl_options
from sitesift.cli.table_options import cluster_option, example_option, raw_option
from sitesift.cli.terminal import progress_display, say
from sitesift.errors import SitesiftError

if TYPE_CHECKING:
    from sitesift.api.harvest import HarvestResult
    from sitesift.crawler.result import CrawlResult

COLUMNS_LOST = 3  # the exit code; 1 is an error, and 2 a wrong flag


@click.command("harvest")
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@crawl_options
@example_option
@raw_option
@cluster_option
def command(sources: tuple[str, ...], folder: str | None, **options: Any) -> None:
    """Crawl a site or import saved pages, and write their data as tables.

    Each SOURCE is a URL, a saved page, a folder, a WARC file or a collection. The same command again
    resumes. With -o NAME.xlsx you get that workbook too, and the collection in NAME/.
    """
    from sitesift.api.harvest import harvest
    from sitesift.cli.forked import forked_workers

    with forked_workers(options["cluster"]), progress_display() as on_progress:
        result = harvest(sources, folder, on_progress=on_progress, **options)
    report(result)
    if result.lost:
        raise SystemExit(COLUMNS_LOST)
    crawl = result.crawl
    if crawl and crawl.ending == "interrupted":
        raise SystemExit(128 + signal.SIGINT)
    if crawl and options["refresh"] and _mostly_failed(crawl):
        raise SitesiftError("Most pages failed to load, and keep their old rows. Refresh again later.")
    if not result.tables and not crawl:
        raise SitesiftError("These pages gave no table. Give two or more of one kind, or a page with a list.")


def _mostly_failed(crawl: "CrawlResult") -> bool:
    """An outage gives errors, or one notice at every address."""
    outage = crawl.ending in ("errors", "blocked") or (crawl.complete and 2 * crawl.repeats > crawl.pages)
    return outage and crawl.pages > 2 * (crawl.new + crawl.changed + crawl.unchanged)


def report(result: "HarvestResult") -> None:
    from sitesift.cli import add
    from sitesift.cli.crawl_summary import crawl_summary
    from sitesift.cli.harvest_summary import harvest_summary

    if result.imported:
        add.report(result.imported)
    for line in (*(crawl_summary(result.crawl) if result.crawl else ()), *harvest_summary(result)):
        say(line)
