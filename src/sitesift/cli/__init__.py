"""The `sitesift` command. Each module here holds thin calls into the library."""

import atexit
import gc
import importlib
import os
import sys

import click

from sitesift.errors import SitesiftError

_INTERRUPTED = 130
# A command lives in the module of its name, and is imported only when used.
_COMMANDS = (
    "harvest",
    "crawl",
    "add",
    "learn",
    "extract",
    "columns",
    "read",
    "pages",
    "search",
    "map",
    "serve",
    "mcp",
    "demo",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"sitesift.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # click would exit with 1, as for a failure
            click.echo("\nStopped.", err=True)
            raise SystemExit(_INTERRUPTED) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sitesift")
def cli() -> None:
    """Point it at a site and get the pages that matter, a search over them, and clean named tables."""


def main() -> None:
    from sitesift.cli.terminal import say, use_utf8

    # A command makes many objects and few cycles. Looking for cycles takes up to a tenth of its time,
    # and a short one now ends before the first look.
    gc.set_threshold(300_000, 20, 100)
    atexit.register(gc.freeze)
    # Once it has freed a block this large, glibc keeps a page's memory for the next page. The block is
    # never touched, and a job takes a third fewer page faults.
    bytes(16 << 20)
    # Our matrices are small, and numpy's idle threads spin. Parallel work has processes of its own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    use_utf8()
    try:
        cli()
    except SitesiftError as error:
        say(f"sitesift: {error}")
        sys.exit(1)
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        say(f"sitesift: {where}{error.strerror or error}. Check the path, its permissions and free space.")
        sys.exit(1)
