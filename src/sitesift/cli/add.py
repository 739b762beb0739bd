"""`sitesift add`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitesift.cli.terminal import progress_display, say
from sitesift.wording import counted

if TYPE_CHECKING:
    from sitesift.api.add import AddResult

_PROBLEMS_SHOWN = 10


@click.command("add")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    "folder",
    required=True,
    type=Path,
    metavar="DIR",
    help="The collection; made if it is new.",
)
def command(paths: tuple[str, ...], folder: Path) -> None:
    """Import saved pages into a collection.

    Each PATH is a page (HTML, MHTML, PDF), a folder, or a WARC, WACZ, HAR, zip or tar file.
    """
    from sitesift.api.add import add

    with progress_display() as on_progress:
        result = add(paths, folder, on_progress=on_progress)
    report(result)
    if result.verdict:
        say(str(result.verdict))


def report(result: "AddResult") -> None:
    # Where an archive broke matters more than any one page in it.
    for problem in sorted(result.problems, key=lambda each: not each.kind.startswith("broken"))[
        :_PROBLEMS_SHOWN
    ]:
        say(str(problem))
    say(f"Imported {counted(result.added, 'page')}. {result.folder} now holds {result.total:,}.")
    if result.skipped:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in result.skipped.most_common())
        say(f"Left out: {kinds}. To list them: sitesift pages {result.folder} --failed")
