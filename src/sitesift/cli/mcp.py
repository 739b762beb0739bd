"""`sitesift mcp`."""

from pathlib import Path

import click

from sitesift.errors import import_extra


@click.command("mcp")
@click.argument("folder", metavar="DIR", type=Path)
@click.option(
    "--allow-private", is_flag=True, help="Let the agent fetch from localhost and private networks."
)
def command(folder: Path, allow_private: bool) -> None:
    """Serve an agent over the Model Context Protocol, on stdio.

    Its collections are kept under DIR, and it can touch no other files.
    """
    import_extra("mcp", "mcp")
    from sitesift.mcp_server.server import serve

    serve(folder.expanduser(), allow_private=allow_private)
