"""`sitesift pages`."""

from pathlib import Path
from typing import Any

import click

from sitesift.cli.output_options import force_option
from sitesift.cli.terminal import progress_display, say
from sitesift.wording import counted

no_links_option = click.option(
    "--no-links", "links", flag_value=False, default=True, help="Markdown without addresses and pictures."
)


@click.command("pages")
@click.argument("folder", metavar="DIR", type=Path)
@click.option(
    "--format",
    type=click.Choice(["table", "jsonl", "markdown", "chunks", "warc"], case_sensitive=False),
    help="By default what the name after -o implies, or else a table.",
)
@click.option(
    "-o",
    "--output",
    "path",
    type=Path,
    metavar="PATH",
    help="A file; for Markdown, a folder. A WARC file named *.gz is compressed.",
)
@click.option("--failed", is_flag=True, help="List the URLs that gave no page instead, with the reasons.")
@click.option(
    "--relevant/--irrelevant", default=None, help="Only the pages that the topic judged so, best first."
)
@click.option(
    "--markdown", is_flag=True, help="Add a markdown field to the JSONL: the page without its menus."
)
@no_links_option
@click.option(
    "--size", type=int, metavar="N", help="For chunks: the characters in a passage. [default: 2000]"
)
@click.option(
    "--since",
    type=Path,
    metavar="FILE",
    multiple=True,
    help="An earlier JSONL or chunks export: write only what changed since, and name what went.",
)
@force_option
@click.option("--warc-version", type=click.Choice(["1.0", "1.1"]), default="1.0", show_default=True)
def command(**options: Any) -> None:
    """List or export the pages of a collection."""
    from sitesift.api.pages import export_pages
    from sitesift.cli.forked import forked_workers

    with forked_workers(None), progress_display(shown=bool(options["path"])) as on_progress:
        changes = export_pages(on_progress=on_progress, **options)
    if changes:
        for name in changes.removed:
            say(f"Removed {name}: its page is gone.")
        for name in changes.edited:
            say(f"Kept {name}, which was edited, though its page has changed or is gone.")
        written, unchanged = counted(len(changes.written), "file"), len(changes.unchanged)
        say(
            f"Wrote {written} in {options['path']}"
            + (f"; {unchanged:,} had not changed." if unchanged else ".")
        )
