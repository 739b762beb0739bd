"""`sitesift read`."""

from typing import Any

import click

from sitesift.cli.crawl_options import cookies_option, header_option
from sitesift.cli.pages import no_links_option
from sitesift.cli.terminal import say


@click.command("read")
@click.argument("page", metavar="URL|FILE")
@no_links_option
@header_option
@cookies_option
@click.option("--render", is_flag=True, help="Run the page's JavaScript in Chromium.")
def command(page: str, **options: Any) -> None:
    """Print one page's main content as Markdown."""
    from sitesift.api.read import read
    from sitesift.export.files import output

    content = read(page, **options)
    if content.markdown:
        with output(None) as stream:
            stream.write(f"{content.markdown}\n".encode())
    if content.warning:
        say(content.warning)
