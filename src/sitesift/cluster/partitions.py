"""Tables too large for one machine: workers write them in parts, wherever fsspec reaches.

A column's type depends on all its values. So workers first save their rows as text and send back only what
the values say; then, with the types settled, they write the parts.
A task that runs twice writes the same file.
"""

import marshal
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from sitesift.cluster.session import current_cluster
from sitesift.errors import InputError, import_extra
from sitesift.export.files import file_name
from sitesift.models import OnProgress, Progress
from sitesift.parallel import batched, parallel_map
from sitesift.sources.files import file_system, is_remote
from sitesift.sources.input_pages import PageRef
from sitesift.tables.reading import Batch, Job, read_batch
from sitesift.tables.table import RawBatch, Table, unused_name

_FORMATS = ("parquet", "jsonl")
# Of 50 pages each: a part takes a worker seconds, so little is lost with it.
_BATCHES_PER_PART = 40
_DONE = "_SUCCESS"
_SPILL = "_unfinished"
_PART = re.compile(r"part-\d+\.(?:parquet|jsonl)")


@dataclass(frozen=True, slots=True)
class _Place:
    """A folder, as any worker can open it."""

    url: str
    format: str

    def open(self, name: str, mode: str) -> Any:
        system, folder = file_system(self.url)
        if "w" in mode:
            system.makedirs(f"{folder}/{name}".rpartition("/")[0], exist_ok=True)
        return system.open(f"{folder}/{name}", mode)

    def remove(self, name: str) -> None:
        system, folder = file_system(self.url)
        if system.exists(f"{folder}/{name}"):
            system.rm(f"{folder}/{name}", recursive=True)

    def parts(self, table_folder: str) -> set[str]:
        system, folder = file_system(self.url)
        names = (path.rpartition("/")[2] for path in system.find(f"{folder}/{table_folder}", maxdepth=1))
        return {f"{table_folder}/{name}" for name in names if _PART.fullmatch(name)}


class Partitions:
    """Read pages through `read`, and give the tables that came of it to `write`."""

    def __init__(self, folder: str | Path, format: str, on_progress: OnProgress) -> None:
        if format not in _FORMATS:
            raise InputError(f"Only {' and '.join(_FORMATS)} are written in parts. Choose one with --format.")
        if format == "parquet":
            import_extra("pyarrow", "parquet")
        url = str(folder)
        if not is_remote(url):
            (path := Path(folder).absolute()).mkdir(parents=True, exist_ok=True)
            if cluster := current_cluster():
                cluster.check_shared(path)
            url = str(path)
        self._place = _Place(url, format)
        self._on_progress = on_progress
        self._spills: dict[str, list[int]] = {}  # the parts that hold rows of each table
        self._names: set[str] = set()
        self._place.remove(_DONE)

    def read(self, job: Job, batches: Iterable[Sequence[PageRef]]) -> Iterator[Batch]:
        """Batches without their cells, which stay with the workers' files."""
        self._spills = {table: [] for table in job.columns}
        parts = enumerate(batched(batches, _BATCHES_PER_PART))
        for number, read in enumerate(parallel_map(partial(_spill, self._place, job), parts)):
            for table, numbers in self._spills.items():
                numbers += [number] if any(batch.tables[table].length for batch in read) else []
            yield from read

    def write(self, table: Table) -> Table:
        """Returns the table without its rows."""
        folder = unused_name(file_name(table.name).lstrip("_") or "table", self._names)
        if (numbers := self._spills.get(table.id)) is None:  # it came from elsewhere, whole
            written = {_write_part(self._place, folder, (0, table))}
        else:
            # A table with no rows still gets a part, which holds its schema.
            sources = [partial(_unspill, self._place, number, table.id) for number in numbers or [0]]
            parts = enumerate(replace(table, source=source) for source in sources)
            written = set()
            for name in parallel_map(partial(_write_part, self._place, folder), parts):
                written.add(name)
                self._on_progress(Progress(f"Writing {table.name}", len(written), len(sources)))
        for stale in self._place.parts(folder) - written:
            self._place.remove(stale)
        return replace(table, source=partial(_elsewhere, f"{self._place.url}/{folder}"))

    def finish(self) -> None:
        self._place.remove(_SPILL)
        self._place.open(_DONE, "wb").close()


@contextmanager
def partitions(
    folder: str | Path | None, format: str, on_progress: OnProgress
) -> Iterator[Partitions | None]:
    """The folder is marked as complete if the block ends well."""
    parts = None if folder is None else Partitions(folder, format, on_progress)
    yield parts
    if parts:
        parts.finish()


def _spill(place: _Place, job: Job, part: tuple[int, list[Sequence[PageRef]]]) -> list[Batch]:
    number, batches = part
    read = [read_batch(job, refs) for refs in batches]
    for table in job.columns:
        with place.open(_spill_name(number, table), "wb") as file:
            file.write(
                marshal.dumps([batch.tables[table].cells for batch in read if batch.tables[table].length])
            )
        for batch in read:
            batch.tables[table] = batch.tables[table]._replace(cells=b"")
    return read


def _unspill(place: _Place, number: int, table: str) -> Iterator[RawBatch]:
    with place.open(_spill_name(number, table), "rb") as file:
        return map(marshal.loads, marshal.loads(file.read()))


def _spill_name(number: int, table: str) -> str:
    return f"{_SPILL}/{file_name(table)}-{number}"


def _write_part(place: _Place, folder: str, part: tuple[int, Table]) -> str:
    number, table = part
    name = f"{folder}/part-{number:06}.{place.format}"
    with place.open(name, "wb") as file:
        if place.format == "parquet":
            from sitesift.export.parquet import write_parquet

            write_parquet(table, file)
        else:
            from sitesift.export.jsonl import write_jsonl

            write_jsonl(table, file)
    return name


def _elsewhere(folder: str) -> Iterator[RawBatch]:
    raise InputError(f"This table's rows were written to {folder}. Read them from there.")
