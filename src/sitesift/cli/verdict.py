"""How `harvest` and `crawl` end: the verdict in words, as JSON, and as an exit code."""

import json
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from sitesift.cli.terminal import say
from sitesift.errors import SitesiftError

if TYPE_CHECKING:
    from sitesift.store.verdict import Verdict

FAILED, COLUMNS_LOST, PARTIAL = 1, 3, 4  # exit codes; 2 is a wrong flag

json_option = click.option("--json", "as_json", is_flag=True, help="Print the run's summary as JSON.")


@contextmanager
def errors_as_json(as_json: bool) -> Iterator[None]:
    """With --json, a run that ends in an error prints its object too."""
    try:
        yield
    except SitesiftError as error:
        if as_json:
            from sitesift.api.summary import run_summary
            from sitesift.store.verdict import Verdict

            click.echo(json.dumps(run_summary(Verdict("failed", "errors", str(error)))))
        raise


def finish(verdict: "Verdict", summary: dict[str, Any] | None) -> None:
    """Say the verdict, print the summary if there is one, and exit with any code but 0."""
    say(str(verdict))
    if summary:
        click.echo(json.dumps(summary))
    if verdict.ending == "interrupted":
        raise SystemExit(128 + signal.SIGINT)
    if verdict.is_troubled:
        raise SystemExit(FAILED if verdict.state == "failed" else PARTIAL)
