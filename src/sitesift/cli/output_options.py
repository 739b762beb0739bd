"""Options of every command that has -o."""

import click

force_option = click.option(
    "--force", is_flag=True, help="Replace a file or an SQL table that sitesift did not write."
)
