"""The flags that `crawl` and `harvest` share. All but `-o` arrive under their names in `CrawlOptions`."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from sitesift.crawler.options import OPEN_ENDED_PAGES, SCOPES
from sitesift.crawler.order import DEFAULT_MAX_LEVEL, STRATEGIES

F = TypeVar("F", bound=Callable[..., Any])

header_option = click.option(
    "--header", "headers", metavar="'NAME: VALUE'", multiple=True, help="Send this to the start URLs' hosts."
)
cookies_option = click.option(
    "--cookies", metavar="FILE", help="A Netscape cookie file, for a site behind a login."
)
_OPTIONS = (
    click.option(
        "-o", "--output", "folder", metavar="DIR", help="The collection. [default: named after the site]"
    ),
    click.option("--topic", metavar="WORDS", help="Fetch the pages about this first."),
    click.option("--like", metavar="URL", multiple=True, help="Look for every page like this one."),
    click.option(
        "--strategy",
        type=click.Choice(STRATEGIES),
        default="hybrid",
        help="The crawl order. [default: hybrid]",
    ),
    click.option(
        "--max-pages",
        type=int,
        metavar="N",
        help=f"Stop at N stored pages. [default: no limit; {OPEN_ENDED_PAGES:,} with --topic or --scope web]",
    ),
    click.option(
        "--max-level",
        type=int,
        metavar="N",
        default=DEFAULT_MAX_LEVEL,
        show_default=True,
        help="Irrelevant pages in a row that a topic crawl tunnels through.",
    ),
    click.option(
        "--scope",
        type=click.Choice(SCOPES),
        help="How far links are followed. [default: host; folder where the URL ends in /]",
    ),
    click.option(
        "--include",
        metavar="PATTERN",
        multiple=True,
        help="Follow only URLs that match: text with * for a wildcard, or a regular expression.",
    ),
    click.option("--exclude", metavar="PATTERN", multiple=True, help="Never follow URLs that match."),
    click.option(
        "--delay",
        type=float,
        metavar="S",
        help="Seconds between requests to a host. [default: by its latency]",
    ),
    click.option("--per-host", type=int, metavar="N", help="Requests at once to a host. [default: 2]"),
    click.option(
        "--form",
        metavar="NAME=VALUE",
        multiple=True,
        help="Submit the start page's form with this field, and fetch its results. NAME=* is each option.",
    ),
    header_option,
    cookies_option,
    click.option("--documents", is_flag=True, help="Store linked PDFs too, as a topic crawl does."),
    click.option("--refresh", is_flag=True, help="Revisit stored pages, and find the new and the gone."),
    click.option("--render", is_flag=True, help="Run each page's JavaScript in Chromium."),
)


def crawl_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
