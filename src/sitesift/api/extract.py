"""Rows from pages, with a template or by learning one for each kind of page."""

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path

from sitesift.api.given import Given, Source, as_list, given_pages
from sitesift.cluster.partitions import Partitions, partitions
from sitesift.cluster.session import on_cluster
from sitesift.errors import SitesiftError
from sitesift.extraction.edits import find
from sitesift.extraction.misfits import explain_leftovers
from sitesift.extraction.schema import Column, TableSpec
from sitesift.extraction.template import Template
from sitesift.models import OnProgress, Page, no_progress
from sitesift.sources.found import PageRef
from sitesift.tables.examples import name_by_examples
from sitesift.tables.reading import PAGE, read_batches, read_tables
from sitesift.tables.table import Table
from sitesift.wording import counted


@dataclass(slots=True)
class Extraction:
    tables: dict[str, Table] = field(default_factory=dict)  # by name, the main table first
    pages: int = 0
    notes: list[str] = field(default_factory=list)  # drift, pages left out, values that were not typed


def extract(
    pages: Given,
    template: Template | str | os.PathLike[str] | None = None,
    *,
    table: str | None = None,
    columns: Sequence[str] = (),
    raw: bool = False,
    examples: Mapping[str, str] | None = None,
    cluster: str | None = None,
    parts_in: str | Path | None = None,
    parts_format: str = "parquet",
    on_progress: OnProgress = no_progress,
) -> Extraction:
    """Each argument is the flag of the same name. Rows wait on disk, so memory stays flat.

    A harvested collection, given alone, is read with its own templates: its edits and joins apply.
    With `parts_in`, a folder or an fsspec address, workers write the rows there instead of sending them back.
    """
    sources = as_list(pages)
    if template is not None:
        template = deepcopy(template) if isinstance(template, Template) else Template.load(Path(template))
    result = Extraction()
    with on_cluster(cluster), partitions(parts_in, parts_format, on_progress) as parts:
        if template is None and not examples and (folder := _harvested(sources)):
            result = _from_collection(folder, table, columns, raw, on_progress)
            if parts:
                result.tables = {name: parts.write(each) for name, each in result.tables.items()}
            return result
        refs = given_pages(sources, result.notes, on_progress)
        jobs: list[tuple[Template, Iterable[PageRef]]]
        jobs = [(template, refs)] if template else _learned(list(refs), result, on_progress)
        if examples:
            jobs = [(each, list(its_pages)) for each, its_pages in jobs]
            _apply_examples(examples, jobs)
        chosen = choose_tables([spec for each, _ in jobs for spec in each.tables], table, columns)
        for each, its_pages in jobs:
            if specs := [part for whole, part in chosen if any(whole is spec for spec in each.tables)]:
                _read_into(result, each, specs, its_pages, raw, parts, on_progress)
        if not any(result.tables.values()) and result.notes:
            raise SitesiftError(f"{result.notes[-1]} To learn these pages afresh, leave out --template.")
    return result


def choose_tables(
    specs: Sequence[TableSpec], table: str | None, columns: Sequence[str]
) -> list[tuple[TableSpec, TableSpec]]:
    """Each table that was asked for, beside the part of it to read. Naming a hidden one shows it."""
    chosen = [find(specs, table, "table")] if table else [spec for spec in specs if not spec.hidden]
    if not chosen:
        raise SitesiftError("Every table in the template is hidden. Name one with --table.")
    if not columns:
        return [(spec, replace(spec, columns=spec.shown)) for spec in chosen]
    wanted = {name.strip().casefold() for name in columns}
    wanted -= {PAGE.name, "_table", *(f"{name}_currency" for name in wanted)}  # these come unasked
    spec = max(chosen, key=lambda each: len(wanted & {column.name.casefold() for column in each.columns}))
    found = (find(spec.columns, name, "column") for name in columns if name.strip().casefold() in wanted)
    shown = {column.id: replace(column, hidden=False) for column in found}
    return [(spec, replace(spec, columns=list(shown.values())))]


def _harvested(sources: Sequence[Source | Page]) -> Path | None:
    if len(sources) != 1 or isinstance(sources[0], Page):
        return None
    folder = Path(sources[0])
    return folder if all(map(os.path.exists, (folder / "collection.sqlite", folder / "tables"))) else None


def _from_collection(
    folder: Path, table: str | None, columns: Sequence[str], raw: bool, on_progress: OnProgress
) -> Extraction:
    from sitesift.api.publishing import current_tables
    from sitesift.store import Store

    tables = {each.id: each for each in current_tables(folder, on_progress)}
    if not tables:
        raise SitesiftError(f"The pages in {folder} gave no table. To see why: sitesift harvest {folder}")
    specs = [
        TableSpec(
            key,
            each.name,
            "record",
            [Column(c.id, c.name, hidden=c.hidden) for c in each.columns if c.id != PAGE.id],
        )
        for key, each in tables.items()
    ]
    with Store.open(folder) as store:
        result = Extraction(pages=store.page_count())
    for _, spec in choose_tables(specs, table, columns):
        labels = [(column.id, column.name, False) for column in spec.columns]
        chosen = tables[spec.id].relabelled([(PAGE.id, PAGE.name, False), *labels])
        result.tables[spec.name] = chosen.raw() if raw else chosen
        result.notes += result.tables[spec.name].notes
    return result


def _learned(
    refs: list[PageRef], result: Extraction, on_progress: OnProgress
) -> list[tuple[Template, Iterable[PageRef]]]:
    # Imported here: extracting with a template is often over before these would have loaded.
    from sitesift.extraction.kinds.sorting import sort_pages
    from sitesift.tables.kinds import Kind, learn_groups, name_apart

    sorting = sort_pages(refs, on_progress=on_progress)
    kinds: list[Kind] = []
    jobs: list[tuple[Template, Iterable[PageRef]]] = []
    for group, learned in learn_groups(sorting.groups, refs, on_progress):
        if isinstance(learned, str):
            sorting.refused[learned] += group.pages
        else:
            name_apart(learned.kind, kinds)
            kinds.append(learned.kind)
            jobs.append((learned.kind.template, [refs[place] for place in sorted(group.pages)]))
    left = {reason: [refs[place].url for place in places] for reason, places in sorting.refused.items()}
    result.notes += explain_leftovers(left)
    if not jobs:
        raise SitesiftError(
            f"Found no table in {counted(len(refs), 'page')}. {' '.join(result.notes[-2:])} "
            "Give two or more pages of one kind, or a page with a list."
        )
    return jobs


def _apply_examples(examples: Mapping[str, str], jobs: Sequence[tuple[Template, Iterable[PageRef]]]) -> None:
    tables = [
        pair
        for template, refs in jobs
        for pair in zip(
            template.tables, read_tables(template, template.tables, refs, raw=True).tables, strict=True
        )
    ]
    if missing := name_by_examples(examples, tables)[1]:
        raise SitesiftError(" ".join(missing.values()))


def _read_into(
    result: Extraction,
    template: Template,
    specs: list[TableSpec],
    refs: Iterable[PageRef],
    raw: bool,
    parts: Partitions | None,
    on_progress: OnProgress,
) -> None:
    reader = parts.read if parts else read_batches
    read = read_tables(template, specs, refs, raw=raw, on_progress=on_progress, reader=reader)
    result.pages += read.pages
    result.notes += read.problems + read.misfits.report(specs) + read.misfits.unfit_report(specs)
    for table in read.tables:
        if len(table) or table is read.tables[0]:
            result.tables[table.name] = parts.write(table) if parts else table
            result.notes += table.notes
