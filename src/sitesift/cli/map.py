"""`sitesift map`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sitesift.cli.output_options import force_option
from sitesift.errors import InputError

if TYPE_CHECKING:
    from sitesift.api.site_map import Map

_FINDERS = {
    "ascent": "path ascent",
    "sitemap": "a sitemap",
    "feed": "a feed",
    "oai": "OAI-PMH",
    "link": "a link",
}


@click.command("map")
@click.argument("folder", metavar="DIR", type=Path)
@click.option(
    "--path-to", metavar="URL", help="Trace the cheapest path of links from a start page to this one."
)
@click.option(
    "--format",
    type=click.Choice(["tree", "csv"], case_sensitive=False),
    help="csv exports the edges: source, target, anchor, score and cost. It is implied by -o FILE.csv.",
)
@click.option("-o", "--output", "path", type=Path, metavar="FILE", help="Write to a file.")
@force_option
def command(folder: Path, path_to: str | None, format: str | None, path: Path | None, force: bool) -> None:
    """Show a collection's site map, and the pages that no link reaches."""
    from sitesift.api.site_map import Map
    from sitesift.cli.terminal import printable
    from sitesift.export.files import output
    from sitesift.export.overwriting import check_output

    check_output(path, force=force)
    if format == "csv" or (format is None and path and path.suffix.lower() == ".csv"):
        if path_to is not None:
            raise InputError("CSV holds all the edges, not one path. Leave out --path-to, or the CSV.")
        Map(folder).write_edges(path, force=force)
        return
    lines = list(_overview(Map(folder)) if path_to is None else _path(Map(folder), path_to))
    with output(path) as stream:
        stream.writelines(f"{printable(line)}\n".encode() for line in lines)


def _overview(site: "Map") -> Iterator[str]:
    from sitesift.cli.terminal import progress_display

    with progress_display() as on_progress:
        yield from site.tree(on_progress)
    if unlinked := site.unlinked():
        yield f"\nPages that no link reaches from a start page ({len(unlinked):,}):"
        yield from (f"  {page.url}  ({page.found_by})" for page in unlinked)


def _path(site: "Map", url: str) -> Iterator[str]:
    from sitesift.cli.terminal import say

    first, *rest = site.path_to(url)
    if first.via in _FINDERS:
        say(f"No link leads here from a start page. The path begins at a page from {_FINDERS[first.via]}.")
    yield f"{0:6.2f}  {first.url}  ({first.via})"
    yield from (f'{step.cost:6.2f}  {step.url}  "{step.via}"' for step in rest)
