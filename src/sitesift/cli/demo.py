"""`sitesift demo`."""

from pathlib import Path

import click

from sitesift.cli.terminal import progress_display, say


@click.command("demo")
@click.option(
    "-o",
    "--output",
    "folder",
    type=Path,
    default="sitesift-demo",
    metavar="DIR",
    show_default=True,
    help="The collection.",
)
def command(folder: Path) -> None:
    """Serve a small made-up shop on this machine, and harvest it."""
    from sitesift.cli.harvest import report
    from sitesift.demo.tour import harvest_demo

    say("Harvesting Lampwright, a made-up shop served on this machine.")
    with progress_display() as on_progress:
        result = harvest_demo(folder, on_progress)
    report(result)
