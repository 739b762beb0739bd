"""`--dry-run`, for `crawl` and `harvest`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

import click

dry_run_option = click.option(
    "--dry-run",
    is_flag=True,
    help="Fetch only the start pages, and show which of their links would be followed.",
)
_WIDEST_PATTERN = 44


def show_plan(urls: Sequence[str], folder: str | None, options: dict[str, Any], *, as_json: bool) -> None:
    """`options` are all of the command's. A collection stands for its start URLs, and is left as it is."""
    from sitesift.api.dry_run import dry_run
    from sitesift.cli.terminal import say
    from sitesift.cli.verdict import errors_as_json
    from sitesift.keywords import CrawlKeywords
    from sitesift.wording import counted, without_controls

    crawl_options = {name: options[name] for name in CrawlKeywords.__annotations__ if name in options}
    with errors_as_json(as_json):
        groups = dry_run(
            _starts(urls or ([folder] if folder and not options["like"] else [])), **crawl_options
        )
    if as_json:
        click.echo(json.dumps({"groups": [*map(asdict, groups)]}))
    for start, its in groupby(() if as_json else groups, key=lambda group: group.start):
        rows = list(its)
        width = min(max(len(group.pattern) for group in rows), _WIDEST_PATTERN)
        click.echo(without_controls(start))
        for group in rows:
            count = counted(len(group.urls), "link")
            click.echo(
                without_controls(f"  {group.action:6} {group.pattern:{width}} {count:>9}  {group.why}")
            )
    said = "" if groups else " They have no links to follow."
    say(f"A dry run: only the start pages were fetched, and nothing was saved.{said}")


def _starts(sources: Sequence[str]) -> list[str]:
    from sitesift.store import Store, is_collection

    starts = []
    for source in sources:
        if "://" not in source and is_collection(source):
            with Store.open(source) as store:
                starts += store.setting("starts", [])
        else:
            starts.append(source)
    return starts
