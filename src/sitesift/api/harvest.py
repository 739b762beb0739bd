"""The main job: from a site or saved pages to tables and a search index."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from sitesift.api.add import AddResult, add_into
from sitesift.api.crawl import crawl_into
from sitesift.api.extract import narrowed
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
from sitesift.keywords import CrawlKeywords
from sitesift.log import log
from sitesift.models import OnProgress, no_progress
from sitesift.store import Store
from sitesift.store.verdict import Verdict, last_verdict
from sitesift.tables.by_name import Tables
from sitesift.tables.hints import Examples, hints_of
from sitesift.tables.table import Table
from sitesift.tables.update.asked_fields import FIELDS_SETTING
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
    fields: Sequence[str] = (),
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
    options, hints = CrawlOptions(fields=fields, **crawl_options), hints_of(examples, selectors)
    if options.fields and (table or columns):
        raise InputError("--fields chooses the table and its columns. Leave out --table and --columns.")
    plan = plan_harvest(sources, folder, options, force=force)
    with on_cluster(cluster), Store.open(plan.folder, write=True) as store:
        with Ledger.open(plan.folder):  # an older ledger is upgraded while the store is as it knew it
            Catalogue(store)  # a damaged template is better told now than after a long crawl
        imported = add_into(store, plan.paths, on_progress) if plan.paths else None
        if imported and not imported.added and not plan.crawls:
            cause = imported.problems[0] if imported.problems else f"there are none in {plan.paths[0]}"
            raise NoDataError(f"No pages to harvest: {cause}. Give saved HTML pages, WARC files or a URL.")
        crawl = (
            crawl_into(store, plan.urls, options, on_progress=on_progress, stop=stop) if plan.crawls else None
        )
        if options.fields:
            store.set_setting(FIELDS_SETTING, list(options.fields))
        with indexing_meanwhile(plan.folder, on_progress):
            request = Request(hints=hints, table=table, watched=partial(_watched, table, columns))
            update = make_tables(store, request, raw=raw, on_progress=on_progress)
        verdict = last_verdict(store) or Verdict("complete", "imported")
    notes, tables = update.notes, update.tables
    if tables and (table or columns):
        tables = narrowed(tables, table, columns)
    if options.topic and not crawl:
        notes.append("A topic steers a crawl, so it did nothing here. To rank these pages, search for it.")
    if plan.export and tables:
        notes += [
            *write_tables(tables, plan.export, force=force, inputs=plan.inputs, on_progress=on_progress),
            f"Wrote {plan.export}.",
        ]
    for note in notes:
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
    )


def _watched(table: str | None, columns: Sequence[str], tables: list[Table]) -> list[Table]:
    with suppress(InputError):  # a wrong name is reported once the collection has been saved
        return narrowed(tables, table, columns) if tables and (table or columns) else tables
    return tables
