import signal
from typing import Any

import click

from sitesift.cli.crawl_options import crawl_options
from sitesift.cli.table_options import cluster_option
from sitesift.cli.terminal import progress_display, say


@click.command("crawl")
@click.argument("urls", metavar="URL...", nargs=-1)
@crawl_options
@cluster_option
def command(urls: tuple[str, ...], folder: str | None, **options: Any) -> None:
    """Fetch a site into a collection. The same command again resumes.

    Each URL is a page, a sitemap, a feed, an OAI-PMH repository, or a text file with a URL on each line.
    """
    from sitesift.api.crawl import crawl
    from sitesift.cli.crawl_summary import crawl_summary

    with progress_display() as on_progress:
        result = crawl(urls, folder, on_progress=on_progress, **options)
    for line in crawl_summary(result):
        say(line)
    if result.ending == "interrupted":
        raise SystemExit(128 + signal.SIGINT)
