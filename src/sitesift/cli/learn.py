"""`sitesift learn`."""

from pathlib import Path

import click

from sitesift.cli.table_options import example_option
from sitesift.cli.terminal import progress_display, say


@click.command("learn")
@click.argument("pages", metavar="PAGES...", nargs=-1, required=True)
@click.option("-o", "--output", type=Path, metavar="FILE", help="Where to save the template.")
@click.option("--paper", is_flag=True, help="Use the Trinity paper's own tokens and settings.")
@click.option("--regex", is_flag=True, help="Print the paper's regular expression. Implies --paper.")
@example_option
def command(
    pages: tuple[str, ...], output: Path | None, paper: bool, regex: bool, examples: dict[str, str]
) -> None:
    """Learn a template from pages of one kind, or from one list page."""
    from sitesift.api.learn import learn
    from sitesift.errors import SitesiftError
    from sitesift.wording import listed

    if output is None and not regex:
        raise SitesiftError("Say where to save the template, as in -o template.json")
    with progress_display() as on_progress:
        template = learn(pages, paper=paper or regex, examples=examples, on_progress=on_progress, on_note=say)
    if regex:
        print(template.regex())
    if output:
        template.save(output)
        for table in template.tables:
            if not table.hidden:
                say(f"{table.name} (a row for each {table.per}): {listed((c.name for c in table.shown), 20)}")
        say(f"Saved {output}. To use it: sitesift extract PAGES... --template {output}")
