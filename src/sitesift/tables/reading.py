"""Pages through a template into typed tables. Worker processes import this module, so it stays light."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import NamedTuple

from sitesift.cells.types import remembered_types
from sitesift.extraction.misfits import Misfits
from sitesift.extraction.page_faults import PageFault, attempt
from sitesift.extraction.schema import Drift, Reading, TableSpec
from sitesift.extraction.template import Template
from sitesift.models import OnProgress, Progress, RawCell, no_progress
from sitesift.parallel import batched, parallel_map
from sitesift.sources.input_pages import PageRef
from sitesift.tables.builder import Packed, TableBuilder, pack
from sitesift.tables.table import Table, TableColumn

EXTRACTING = "Extracting"  # the stage
PAGE = TableColumn("_page", "_page")
_PAGES_PER_BATCH = 50


class Job(NamedTuple):
    """What a worker needs to read pages."""

    template: str  # as JSON
    columns: Mapping[str, Sequence[str]]  # the ids to read, by table id
    raw: bool = False

    @property
    def wanted(self) -> frozenset[str]:
        return frozenset(column for columns in self.columns.values() for column in columns)


@dataclass(slots=True)
class Batch:
    pages: int
    tables: dict[str, Packed] = field(default_factory=dict)
    drifts: list[tuple[str, Drift]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Read:
    """All that came of reading some pages with one template."""

    tables: list[Table] = field(default_factory=list)
    pages: int = 0
    misfits: Misfits = field(default_factory=Misfits)
    problems: list[str] = field(default_factory=list)


@lru_cache(maxsize=4)
def loaded(template: str) -> Template:
    """A worker gets the same template with each batch, and prepares it once."""
    return Template.from_json(template, "the template")


def read_batches(job: Job, batches: Iterable[Sequence[PageRef]]) -> Iterator[Batch]:
    return parallel_map(partial(read_batch, job), batches)


def read_tables(
    template: Template,
    specs: Sequence[TableSpec],
    refs: Iterable[PageRef],
    *,
    raw: bool = False,
    on_progress: OnProgress = no_progress,
    reader: Callable[[Job, Iterable[Sequence[PageRef]]], Iterator[Batch]] = read_batches,
) -> Read:
    """Read every column of these specs, which are the template's tables or parts of them."""
    job = Job(template.to_json(), {spec.id: [column.id for column in spec.columns] for spec in specs}, raw)
    builders = {spec.id: TableBuilder(spec.id, spec.name, [PAGE, *columns_of(spec)]) for spec in specs}
    read = Read()
    for batch in reader(job, batched(refs, _PAGES_PER_BATCH)):
        for table, packed in batch.tables.items():
            builders[table].add(packed)
        for page, drift in batch.drifts:
            read.misfits.add(page, drift)
        read.problems += batch.problems
        read.pages += batch.pages
        on_progress(Progress(EXTRACTING, read.pages))
    known = {} if raw else remembered_types(template.notes)
    read.tables = [builder.table(known) for builder in builders.values()]
    return read


def read_batch(job: Job, refs: Sequence[PageRef]) -> Batch:
    template, wanted = loaded(job.template), job.wanted
    batch = Batch(len(refs))
    rows: dict[str, list[dict[str, RawCell]]] = {table: [] for table in job.columns}
    languages = set()

    def read(ref: PageRef) -> tuple[Reading, str]:
        page = ref.load()
        return template.read(page, wanted), page.name

    for ref in refs:
        if isinstance(result := attempt(read, ref), PageFault):
            batch.problems.append(f"{ref.url}: {result.reason}")
            continue
        reading, name = result
        languages.add(reading.language)
        if reading.drift:
            batch.drifts.append((name, reading.drift))
        for table, found in rows.items():
            for row in reading.rows.get(table, ()):
                row[PAGE.id] = name
                found.append(row)
    for table, found in rows.items():
        batch.tables[table] = pack([PAGE.id, *job.columns[table]], found, languages, raw=job.raw)
    return batch


def columns_of(spec: TableSpec) -> list[TableColumn]:
    return [
        TableColumn(c.id, c.name, c.hidden, chosen=c.type, structured=c.source == "metadata", role=c.role)
        for c in spec.columns
    ]
