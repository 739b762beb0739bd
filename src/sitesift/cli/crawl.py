from typing import Any

import click

from sitesift.cli.crawl_options import crawl_options
from sitesift.cli.dry_run import dry_run_option, show_plan
from sitesift.cli.table_options import cluster_option
from sitesift.cli.terminal import progress_display, say
from sitesift.cli.verdict import errors_as_json, finish, json_option


@click.command("crawl")
@click.argument("urls", metavar="URL...", nargs=-1)
@crawl_options
@dry_run_option
@cluster_option
@json_option
def command(urls: tuple[str, ...], folder: str | None, as_json: bool, dry_run: bool, **options: Any) -> None:
    """Fetch a site into a collection. The same command again resumes.

    Each URL is a page, a sitemap, a feed, an OAI-PMH repository, or a text file with a URL on each line.
    """
    if dry_run:
        show_plan(urls, folder, options, as_json=as_json)
        return
    from sitesift.api.crawl import crawl
    from sitesift.api.summary import run_summary
    from sitesift.cli.crawl_summary import crawl_summary

    with errors_as_json(as_json), progress_display() as on_progress:
        result = crawl(urls, folder, on_progress=on_progress, **options)
    notes = [*crawl_summary(result)]
    for line in notes:
        say(line)
    finish(result.verdict, run_summary(result.verdict, result, notes) if as_json else None)
