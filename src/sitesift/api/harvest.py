"""The main job: from a site or saved pages to tables and a search index."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from sitesift.api.add import AddResult, add_into
from sitesift.api.extract import narrowed
from sitesift.api.gating import Demands
from sitesift.api.harvest_plan import Sources, plan_harvest
from sitesift.api.indexing import indexing_meanwhile
from sitesift.api.publishing import TABLES, make_tables
from sitesift.api.summary import run_summary
from sitesift.cluster.session import on_cluster
from sitesift.crawler.options import CrawlOptions
from sitesift.crawler.result import CrawlResult
from sitesift.errors import InputError, NoDataError
from sitesift.export.files import file_name
from sitesift.export.formats import write_tables
from sitesift.export.overwriting import check_output
from sitesift.keywords import CrawlKeywords
from sitesift.log import log
from sitesift.models import OnProgress, no_progress
from sitesift.store import Store
from sitesift.store.verdict import Verdict, last_verdict
from sitesift.tables.by_name import Tables
from sitesift.tables.fields.asking import SiteFields, blanks_of
from sitesift.tables.fields.choices import Choices
from sitesift.tables.fields.fitting import instances_of, rejection_note
from sitesift.tables.fields.gathering import FIELDS
from sitesift.tables.fields.saved import choices_folder, keep_choices_in, save_schema, saved_schema
from sitesift.tables.fields.schema import Fields, Schema, schema_of
from sitesift.tables.gate import Failure, required_of
from sitesift.tables.hints import Examples, hints_of
from sitesift.tables.report import write_report
from sitesift.tables.table import Table
from sitesift.tables.update.catalogue import Catalogue
from sitesift.tables.update.changes import ChangeList
from sitesift.tables.update.ledger import Ledger
from sitesift.tables.update.pipeline import Request


@dataclass(frozen=True, slots=True, kw_only=True)
class HarvestResult:
    folder: Path
    verdict: Verdict
    tables: dict[str, Table]  # by name, the main table first
    crawl: CrawlResult | None
    imported: AddResult | None
    changes: ChangeList | None  # since the last harvest
    lost: dict[str, list[str]]  # the columns that a redesign took away, by table
    leftovers: dict[str, list[str]]  # the URLs of pages that are in no table, by reason
    notes: list[str]  # drift, new columns, values that were not typed
    failures: list[Failure] = field(default_factory=list)  # columns that did not pass the gate
    sites: list[SiteFields] = field(default_factory=list)  # what each gave for the fields
    instances: list[Any] = field(default_factory=list)  # where `fields` is a model or a dataclass
    rejected: list[dict[str, Any]] = field(default_factory=list)  # rows that give no instance

    @property
    def complete(self) -> bool:
        return self.verdict.complete

    def path_of(self, table: str) -> Path:
        return self.folder / TABLES / f"{file_name(table)}.csv"

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        tables = [
            {"name": name, "rows": len(table), "columns": table.names, "path": str(self.path_of(name))}
            for name, table in self.tables.items()
        ]
        summary = run_summary(self.verdict, self.crawl, self.notes) | {"tables": tables, "lost": self.lost}
        summary["gate"] = [asdict(failure) for failure in self.failures]
        if changes := self.changes:
            counts = {"added": changes.added, "removed": changes.removed, "changed": changes.changed}
            summary["changes"] = counts | {"path": str(changes.path)}
        return summary


def harvest(
    sources: Sources = (),
    folder: str | Path | None = None,
    *,
    examples: Examples | None = None,
    selectors: Examples | None = None,
    fields: Fields = (),
    blank: Sequence[str] = (),
    choices: str | Path | None = None,
    require: Sequence[str] | Mapping[str, float] = (),
    report: str | Path | None = None,
    table: str | None = None,
    columns: Sequence[str] = (),
    raw: bool = False,
    force: bool = False,
    cluster: str | None = None,
    on_progress: OnProgress = no_progress,
    stop: threading.Event | None = None,
    **crawl_options: Unpack[CrawlKeywords],
) -> HarvestResult:
    """Sources are URLs, saved pages, folders, WARC files or collections. The same call again resumes.

    Each argument is the flag of the same name. Setting `stop` ends the crawl; tables are still made.
    `table` and `columns` choose what is returned and exported; the collection keeps everything.
    """
    schema, hints, required = schema_of(fields), hints_of(examples, selectors), required_of(require)
    options = CrawlOptions(fields=schema.names, **crawl_options)
    check_output(report, [folder], force=force)
    if options.fields and (table or columns):
        raise InputError("--fields chooses the table and its columns. Leave out --table and --columns.")
    plan = plan_harvest(sources, folder, options, force=force)
    with on_cluster(cluster), Store.open(plan.folder, write=True) as store:
        with Ledger.open(plan.folder):  # an older ledger is upgraded while the store is as it knew it
            Catalogue(store)  # a damaged template is better told now than after a long crawl
        demands = _demands(store, schema, choices, blank, required, [hint.name for hint in hints])
        imported = add_into(store, plan.paths, on_progress) if plan.paths else None
        if imported and not imported.added and not plan.crawls:
            cause = imported.problems[0] if imported.problems else f"there are none in {plan.paths[0]}"
            raise NoDataError(f"No pages to harvest: {cause}. Give saved HTML pages, WARC files or a URL.")
        crawl = None
        if plan.crawls:
            from sitesift.api.crawl import crawl_into  # loading it takes as long as a small harvest

            crawl = crawl_into(store, plan.urls, options, on_progress=on_progress, stop=stop, for_tables=True)
        with indexing_meanwhile(plan.folder, on_progress):
            request = Request(hints=hints, table=table, watched=partial(_watched, table, columns))
            outcome = make_tables(store, request, demands, raw=raw, on_progress=on_progress)
        verdict = last_verdict(store) or Verdict("complete", "imported")
        update, templates = (
            outcome.update,
            [kind.template for kind in Catalogue(store).kinds] if report else [],
        )
    notes, tables = update.notes, update.tables
    has_instances = schema.model and tables and tables[0].id == FIELDS
    instances, rejected = instances_of(tables[0], schema) if has_instances else ([], [])
    notes += rejection_note(rejected, schema)
    if tables and (table or columns):
        tables = narrowed(tables, table, columns)
    if options.topic and not crawl:
        notes.append("A topic steers a crawl, so it did nothing here. To rank these pages, search for it.")
    if plan.export and tables:
        notes += [
            *write_tables(tables, plan.export, force=force, inputs=plan.inputs, on_progress=on_progress),
            f"Wrote {plan.export}.",
        ]
    if report:
        write_report(Path(report), tables, templates, outcome.sites, outcome.failures)
    for note in (*notes, *outcome.failures):
        log.warning("%s", note)
    for each in tables:
        log.info("Table %s has %d rows", each.name, len(each))
    return HarvestResult(
        folder=plan.folder,
        verdict=verdict,
        tables=Tables(tables),
        crawl=crawl,
        imported=imported,
        changes=update.changes,
        lost=update.lost,
        leftovers=update.leftovers,
        notes=notes,
        failures=outcome.failures,
        sites=outcome.sites,
        instances=instances,
        rejected=rejected,
    )


def _demands(
    store: Store,
    schema: Schema,
    choices: str | Path | None,
    blank: Sequence[str],
    required: Mapping[str, float],
    taught: Sequence[str],
) -> Demands:
    """The collection keeps the fields for later runs. A faulty file of choices is told before the crawl."""
    chosen, earlier = Choices.load(Path(choices) if choices else choices_folder(store)), saved_schema(store)
    if not schema.fields:
        schema = earlier if earlier.fields else schema_of(chosen.names)
    blanks = blanks_of(blank, schema) if blank or choices else []
    if choices:
        keep_choices_in(store, Path(choices))
    save_schema(store, schema)
    retyped = schema.names if schema.document != earlier.document else []
    return Demands(required, blanks, [*taught, *retyped])


def _watched(table: str | None, columns: Sequence[str], tables: list[Table]) -> list[Table]:
    with suppress(InputError):  # a wrong name is reported once the collection has been saved
        return narrowed(tables, table, columns) if tables and (table or columns) else tables
    return tables
