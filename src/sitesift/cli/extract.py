"""`sitesift extract`."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from sitesift.cli import table_options
from sitesift.cli.crawl_options import cookies_option, header_option
from sitesift.cli.output_options import force_option
from sitesift.cli.terminal import progress_display, say
from sitesift.cli.verdict import COLUMNS_LOST
from sitesift.export import FORMATS


@click.command("extract", cls=table_options.TeachingCommand)
@click.argument("pages", metavar="PAGES...", nargs=-1, required=True)
@click.option(
    "--template", type=Path, metavar="FILE", help="From `learn`. Without it, templates are learned."
)
@click.option("--format", type=click.Choice(FORMATS), help="By default, the one that -o implies, or table.")
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="A file, or a folder for a file per table. With --cluster, "
    "a folder/ or an s3:// address gets Parquet or JSONL in parts.",
)
@force_option
@table_options.table_option
@table_options.columns_option
@table_options.fields_options
@table_options.teaching_options
@table_options.raw_option
@header_option
@cookies_option
@table_options.cluster_option
def command(
    pages: tuple[str, ...], format: str | None, output: str | None, force: bool, **options: Any
) -> None:
    """Get rows from saved pages, WARC files, collections, URLs or a file of URLs."""
    from sitesift.api.extract import extract
    from sitesift.cli.forked import forked_workers
    from sitesift.export.formats import check_tables_output, write_tables
    from sitesift.export.overwriting import check_output
    from sitesift.wording import counted, listed

    path = Path(output) if output else None
    inputs = [*pages, options["template"], options["cookies"], *options["fields"]]
    check_output(options["report"], [*inputs, output], force=force)
    if in_parts := bool(output and _wants_parts(output, format, options["cluster"])):
        options |= {"parts_in": output, "parts_format": format or "parquet"}
    else:
        format = check_tables_output(path, format, inputs, force=force)
    at_once = sys.stderr.isatty() or not (options["template"] and all(map(_is_saved_pages, pages)))
    with forked_workers(options["cluster"], at_once=at_once), progress_display() as on_progress:
        result = extract(pages, on_progress=on_progress, **options)
    written: list[str] = []
    is_kept = bool(result.failures and path and not in_parts and _holds_rows(path))
    if not in_parts and not is_kept:
        with progress_display(shown=path is not None) as on_progress:
            written = write_tables(
                result.tables, path, format, force=force, inputs=inputs, on_progress=on_progress
            )
    for note in result.notes + written:
        say(note)
    sizes = listed((f"{name} ({counted(len(table), 'row')})" for name, table in result.tables.items()), 10)
    say(f"From {counted(result.pages, 'page')}: {sizes}{f', in {output}' if output and not is_kept else ''}.")
    for failure in result.failures:
        say(f"FAILED: {failure}")
    if is_kept:
        say(f"{output} keeps its last good rows.")
    if result.failures:
        raise SystemExit(COLUMNS_LOST)
    if result.missing:
        raise SystemExit(1)
    if result.lost:
        raise SystemExit(COLUMNS_LOST)


def _is_saved_pages(source: str) -> bool:
    """Reading them takes no thread and no database, as a URL or a collection does."""
    return os.path.exists(source) and not Path(source, "collection.sqlite").exists()  # noqa: PTH110 (any text)


def _holds_rows(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.is_file() and path.stat().st_size > 0


def _wants_parts(output: str, format: str | None, cluster: str | None) -> bool:
    from sitesift.sources.files import is_remote

    is_folder = output.endswith(("/", "\\")) or Path(output).is_dir()
    return is_remote(output) or bool(cluster and is_folder and format in ("parquet", "jsonl"))
