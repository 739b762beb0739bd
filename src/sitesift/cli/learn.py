"""`sitesift learn`."""

from pathlib import Path
from typing import Any

import click

from sitesift.cli.output_options import force_option
from sitesift.cli.table_options import TeachingCommand, teaching_options
from sitesift.cli.terminal import progress_display, say


@click.command("learn", cls=TeachingCommand)
@click.argument("pages", metavar="PAGES...", nargs=-1, required=True)
@click.option("-o", "--output", type=Path, metavar="FILE", help="Where to save the template.")
@click.option("--paper", is_flag=True, help="Use the Trinity paper's own tokens and settings.")
@click.option("--regex", is_flag=True, help="Print the paper's regular expression. Implies --paper.")
@force_option
@teaching_options
def command(
    pages: tuple[str, ...], output: Path | None, paper: bool, regex: bool, force: bool, **hints: Any
) -> None:
    """Learn a template from pages of one kind, or from one list page.

    If FILE is a template already, its edits are kept. Delete it to start afresh.
    """
    from sitesift.api.learn import learn
    from sitesift.errors import InputError, SitesiftError
    from sitesift.export.overwriting import check_output
    from sitesift.extraction.template import Template
    from sitesift.wording import listed

    if output is None and not regex:
        raise InputError("Say where to save the template, as in -o template.json")
    check_output(output, pages, force=force)
    earlier = None
    try:
        earlier = Template.load(output) if output and output.is_file() and output.stat().st_size else None
    except SitesiftError as error:
        if not force:
            raise InputError(f"{error} To replace it, add --force.") from None
    with progress_display() as on_progress:
        template = learn(
            pages, paper=paper or regex, edits_from=earlier, on_progress=on_progress, on_note=say, **hints
        )
    if regex:
        print(template.regex())
    if output:
        template.save(output)
        for table in template.tables:
            if not table.hidden:
                say(f"{table.name} (a row for each {table.per}): {listed((c.name for c in table.shown), 20)}")
        say(f"Saved {output}. To use it: sitesift extract PAGES... --template {output}")
