"""Choosing a format, and writing tables in it. Each writer is imported only when it is used."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from sitesift.errors import InputError, OutputError, import_extra
from sitesift.export import FORMATS
from sitesift.export.files import file_name, output
from sitesift.export.overwriting import check_output, is_ours
from sitesift.models import OnProgress, Progress, no_progress
from sitesift.tables.extras import hides_extras
from sitesift.tables.table import RawBatch, Table, unused_name

_SUFFIXES = {f".{name}": name for name in FORMATS[1:]} | {
    ".ndjson": "jsonl",
    ".db": "sqlite",
    ".sqlite3": "sqlite",
    ".txt": "table",
}
_FILE_FOR_EACH_TABLE = ("csv", "parquet")
_BINARY = ("xlsx", "parquet", "sqlite")


def choose_format(path: Path | None, format: str | None) -> str:
    """The format asked for, or implied by the path. Call it first: it refuses what cannot be written."""
    if format is not None and format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    if path is None:
        if format in _BINARY:
            raise InputError(f"The {format} format needs a file. Add -o tables.{format}")
        return format or "table"
    chosen = format or ("csv" if path.is_dir() else _SUFFIXES.get(path.suffix.lower()))
    if chosen is None:
        raise InputError(
            f"The name {path} implies no format. End it in {', '.join(_SUFFIXES)}, or add --format."
        )
    if path.is_dir() and chosen not in _FILE_FOR_EACH_TABLE:
        raise InputError(f"{path} is a folder. Name a file, such as {path / f'tables.{chosen}'}.")
    if not path.parent.is_dir():
        raise OutputError(f"There is no folder {path.parent}. Make it, or choose another path.")
    if chosen == "parquet":
        import_extra("pyarrow", "parquet")
    return chosen


def check_tables_output(
    path: Path | None, format: str | None = None, inputs: Iterable[object] = (), *, force: bool = False
) -> str:
    """Before the work starts, refuse what `write_tables` is sure to refuse. Returns the format."""
    format = choose_format(path, format)
    # A database is added to, table by table. A table without `_page` is known only once its columns are.
    inputs = list(inputs)
    is_left = format == "sqlite" or (path is not None and path.is_file() and any(map(hides_extras, inputs)))
    check_output(path, inputs, force=force or is_left)
    return format


def write_tables(
    tables: Table | Iterable[Table] | Mapping[str, Table],
    path: str | Path | None,
    format: str | None = None,
    *,
    force: bool = False,
    inputs: Sequence[object] = (),
    on_progress: OnProgress = no_progress,
) -> list[str]:
    """Write to a file, to a folder or to standard output. Returns what the user should be told.

    A file or an SQL table that sitesift did not write is replaced only with `force`, and `inputs` never are.
    """
    if isinstance(tables, Mapping):
        tables = tables.values()
    tables, path = [tables] if isinstance(tables, Table) else list(tables), Path(path) if path else None
    format, headers = choose_format(path, format), [table.names for table in tables]
    check_output(path, inputs, force=force or format == "sqlite", headers=headers)
    if path and format in _FILE_FOR_EACH_TABLE:
        for target in _file_for_each(tables, path, format):
            check_output(target, inputs, force=force, headers=headers)
    if path and format == "sqlite" and not force:
        from sitesift.export.sqlite import check_sql_tables

        check_sql_tables(tables, path)
    return write([_reporting(table, on_progress) for table in tables], path, format)


def _reporting(table: Table, on_progress: OnProgress) -> Table:
    """The same table, which tells how many of its rows have been taken."""

    def source() -> Iterator[RawBatch]:
        done = 0
        for batch in table.source():
            on_progress(Progress(f"Writing {table.name}", done, len(table)))
            done += len(next(iter(batch.values()), ()))
            yield batch
        on_progress(Progress(f"Writing {table.name}", done, len(table)))

    return replace(table, source=source)


def write(tables: Sequence[Table], path: Path | None, format: str | None = None) -> list[str]:
    """As `write_tables`, over whatever is there: for a collection's own files, and temporary ones."""
    format = choose_format(path, format)
    if format in _FILE_FOR_EACH_TABLE:
        return _write_each(tables, path, format)
    if format == "sqlite" and path:
        from sitesift.export.sqlite import write_sqlite

        write_sqlite(tables, path)
        return []
    return _to_file(path, lambda stream: _write_together(tables, stream, format))


def _write_together(tables: Sequence[Table], stream: BinaryIO, format: str) -> list[str]:
    if format == "xlsx":
        from sitesift.export.xlsx import write_xlsx

        return write_xlsx(tables, stream)
    for table in tables:
        if format == "jsonl":
            from sitesift.export.jsonl import write_jsonl

            write_jsonl(table, stream)
        else:
            from sitesift.export.terminal import titled_lines

            stream.writelines(f"{line}\n".encode() for line in titled_lines(table))
    return []


def _write_each(tables: Sequence[Table], path: Path | None, format: str) -> list[str]:
    """These formats hold one table. The first goes where it was asked to, and the others beside it."""
    if format == "csv":
        from sitesift.export.csv import write_csv as write_one
    else:
        from sitesift.export.parquet import write_parquet as write_one

    targets, notes = _file_for_each(tables, path, format), []
    for table, target in zip(tables, targets, strict=False):
        if path and target != path and not path.is_dir():
            notes.append(f"Table {table.name} is in {target}.")
        notes += _to_file(target, partial(write_one, table))
    if left_out := [table.name for table in tables[len(targets) :]]:
        notes.append(
            f"CSV holds one table, so this is {tables[0].name} without {', '.join(left_out)}. "
            "Choose one with --table, or write them all with -o."
        )
    return notes


def _file_for_each(tables: Sequence[Table], path: Path | None, format: str) -> list[Path | None]:
    taken: set[str] = set()
    stems = [unused_name(file_name(table.name), taken) for table in tables]
    if path and path.is_dir():
        return [path / f"{stem}.{format}" for stem in stems]
    if path is None or (path.exists() and not path.is_file()):  # a stream has nothing beside it
        return [path]
    return [path, *(path.with_name(f"{path.stem}.{stem}{path.suffix}") for stem in stems[1:])]


def _to_file(path: Path | None, write_to: Callable[[BinaryIO], list[str] | None]) -> list[str]:
    try:
        with output(path) as stream:
            return write_to(stream) or []
    except PermissionError:
        if path is None or not path.is_file():
            raise
    # On Windows, a file that is open in Excel cannot be replaced. The work is not lost for that.
    spare = path.with_name(f"{path.stem}.new{path.suffix}")
    if spare.exists() and not is_ours(spare):
        raise OutputError(f"{path} is open in another program. Close it, and run this again.")
    with output(spare) as stream:
        notes = write_to(stream) or []
    return [f"{path} is open in another program, so the new rows are in {spare}.", *notes]
