"""`sitesift serve`."""

import signal
import sys
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

import click

from sitesift.cli.terminal import say


@click.command("serve")
@click.argument("folder", metavar="DIR", type=Path)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="By default 8377, or any free port if that is taken.",
)
def command(folder: Path, port: int | None) -> None:
    """Harvest, check and download tables in a local web page.

    DIR is a collection, or a new or empty folder.
    """
    import webbrowser

    from sitesift.web.server import serve

    def announce(url: str) -> None:
        say(f"Serving {folder} at {url} (Ctrl-C stops it)")
        if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
            # Other users can read a browser's command line, so the token goes by way of a private file.
            opener = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "sitesift.html")
            opener.write_text(f'<meta http-equiv="refresh" content="0;url={url}">', encoding="utf-8")
            # A text-mode browser would not return before the page had been served.
            threading.Thread(target=webbrowser.open, args=(opener.as_uri(),), daemon=True).start()

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # winds up as Ctrl-C does
    with ExitStack() as cleanup:
        serve(folder, port, announce)
