"""Rows from pages, with a template or by learning one for each kind of page."""

import os
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

from sitesift.api.given import Given, Source, as_list, given_pages
from sitesift.cluster.partitions import partitions
from sitesift.cluster.session import on_cluster
from sitesift.errors import InputError, NoDataError
from sitesift.extraction.edits import find
from sitesift.extraction.misfits import explain_leftovers
from sitesift.extraction.schema import Column, TableSpec
from sitesift.extraction.template import Template
from sitesift.keywords import FetchKeywords
from sitesift.log import log
from sitesift.models import OnProgress, Page, no_progress
from sitesift.sources.input_pages import PageRef
from sitesift.tables.extras import HIDDEN_EXTRAS, hiding_extras
from sitesift.tables.reading import PAGE, read_batches, read_tables
from sitesift.tables.table import Table
from sitesift.tables.translated import translation_note, unread_columns
from sitesift.wording import counted

if TYPE_CHECKING:  # extracting with a template is often over before the learning code would have loaded
    from sitesift.tables.hints import Examples, Learned

_Read: TypeAlias = Callable[[Template, Sequence[TableSpec], Iterable[PageRef]], list[Table]]


@dataclass(slots=True)
class Extraction:
    tables: dict[str, Table] = field(default_factory=dict)  # by name, the main table first
    pages: int = 0
    notes: list[str] = field(default_factory=list)  # drift, pages left out, values that were not typed
    missing: list[str] = field(default_factory=list)  # those of the notes that say an example was not found
    lost: list[str] = field(
        default_factory=list
    )  # columns that a template of format 1 no longer reads in full


def extract(
    pages: Given,
    template: Template | str | os.PathLike[str] | None = None,
    *,
    table: str | None = None,
    columns: Sequence[str] = (),
    fields: Sequence[str] = (),
    raw: bool = False,
    examples: "Examples | None" = None,
    selectors: "Examples | None" = None,
    cluster: str | None = None,
    parts_in: str | Path | None = None,
    parts_format: str = "parquet",
    on_progress: OnProgress = no_progress,
    **fetch_options: Unpack[FetchKeywords],
) -> Extraction:
    """Each argument is the flag of the same name. Rows wait on disk, so memory stays flat.

    A harvested collection, given alone, is read with its own templates: its edits and joins apply.
    With `parts_in`, a folder or an fsspec address, workers write the rows there instead of sending them back.
    `fetch_options` are for URLs: `headers`, `cookies`, `render` and so on.
    """
    sources, result, asked = as_list(pages), Extraction(), bool(examples or selectors or fields)
    if fields and (table or columns):
        raise InputError("--fields chooses the table and its columns. Leave out --table and --columns.")
    if template is not None:
        template = deepcopy(template) if isinstance(template, Template) else Template.load(Path(template))
    with on_cluster(cluster), partitions(parts_in, parts_format, on_progress) as parts:
        if template is None and not asked and (folder := _harvested(sources)):
            tables = _of_collection(folder, table, columns, raw, result, on_progress)
        else:
            refs = given_pages(sources, result.notes, on_progress, **fetch_options)
            reader = parts.read if parts and not fields else read_batches
            read = partial(_read, result=result, raw=raw, reader=reader, on_progress=on_progress)
            if template and not asked:
                tables = read(template, [part for _, part in _chosen(template.tables, table, columns)], refs)
            else:
                learned = _learned(template, list(refs), examples, selectors, asked, result, on_progress)
                tables = (
                    _of_fields(fields, learned, read, raw, result)
                    if fields
                    else _of_kinds(learned, table, columns, read)
                )
            if not any(tables) and result.notes and not result.lost:
                raise NoDataError(f"{result.notes[-1]} To learn these pages afresh, leave out --template.")
        for each in tables:
            result.tables[each.name] = parts.write(each) if parts else each
            result.notes += each.notes
    for note in result.notes:
        log.warning("%s", note)
    return result


def narrowed(tables: Sequence[Table], table: str | None, columns: Sequence[str]) -> list[Table]:
    """What `--table` and `--columns` leave of finished tables, with `_page` first."""
    by_id = {each.id: each for each in tables}
    specs = [
        TableSpec(
            t.id,
            t.name,
            "record",
            [Column(c.id, c.name, hidden=c.hidden) for c in t.columns if c.id != PAGE.id],
        )
        for t in tables
    ]
    unwanted = {table.id for table in tables if any(c.id == PAGE.id and c.hidden for c in table.columns)}
    return [
        by_id[spec.id].relabelled(
            [(PAGE.id, PAGE.name, spec.id in unwanted), *((c.id, c.name, False) for c in spec.columns)]
        )
        for _, spec in _chosen(specs, table, columns)
    ]


def _chosen(
    specs: Sequence[TableSpec], table: str | None, columns: Sequence[str]
) -> list[tuple[TableSpec, TableSpec]]:
    """Each table that was asked for, beside the part of it to read. Naming a hidden one shows it."""
    chosen = [find(specs, table, "table")] if table else [spec for spec in specs if not spec.hidden]
    if not chosen:
        raise InputError("Every table in the template is hidden. Name one with --table.")
    if not columns:
        return [(spec, replace(spec, columns=spec.shown)) for spec in chosen]
    held = [{column.name.casefold() for column in spec.columns} for spec in chosen]
    wanted = dict.fromkeys(name.strip().casefold() for name in columns)
    unasked = {
        PAGE.name,
        "_table",
        *(name + end for name in wanted for end in ("_currency", "_unit", "_text")),
    }
    names = [name for name in wanted if name not in unasked or any(name in each for each in held)]
    counts = [len(each.intersection(names)) for each in held]
    parts = []
    for spec in (spec for spec, count in zip(chosen, counts, strict=True) if count == max(counts)):
        found = (find(spec.columns, name, "column") for name in names)
        parts.append(
            (spec, replace(spec, columns=list({c.id: replace(c, hidden=False) for c in found}.values())))
        )
    return parts


def _harvested(sources: Sequence[Source | Page]) -> Path | None:
    if len(sources) != 1 or isinstance(sources[0], Page):
        return None
    folder = Path(sources[0])
    return folder if all(map(os.path.exists, (folder / "collection.sqlite", folder / "tables"))) else None


def _of_collection(
    folder: Path,
    table: str | None,
    columns: Sequence[str],
    raw: bool,
    result: Extraction,
    on_progress: OnProgress,
) -> list[Table]:
    from sitesift.api.publishing import current_tables
    from sitesift.store import Store

    if not (tables := current_tables(folder, on_progress)):
        raise NoDataError(f"The pages in {folder} gave no table. To see why: sitesift harvest {folder}")
    with Store.open(folder) as store:
        result.pages = store.page_count()
    return [each.raw() if raw else each for each in narrowed(tables, table, columns)]


def _learned(
    template: Template | None,
    refs: list[PageRef],
    examples: "Examples | None",
    selectors: "Examples | None",
    lone: bool,
    result: Extraction,
    on_progress: OnProgress,
) -> list["Learned"]:
    """The template, or one for each kind of page, with the hints taught. Those taught come first."""
    from sitesift.tables.hints import Learned, apply_hints, hints_of
    from sitesift.tables.kinds import learn_kinds

    hints = hints_of(examples, selectors)
    if template:
        learned = [Learned("", template, refs)]
    else:
        kinds, left = learn_kinds(refs, on_progress, lone=lone)
        learned = [Learned(kind.site, kind.template, its) for kind, its in kinds]
        result.notes += explain_leftovers(left)
    if not learned:
        raise NoDataError(
            f"Found no table in {counted(len(refs), 'page')}. {' '.join(result.notes[-2:])} "
            "Give two or more pages of one kind, or a page with a list."
        )
    teaching = apply_hints(hints, learned)
    if teaching.missing and not teaching.taught:
        raise InputError(" ".join(teaching.missing))
    result.notes += teaching.notes + teaching.missing
    result.missing = teaching.missing
    return sorted(learned, key=lambda each: -sum(taught is each.template for taught, _ in teaching.taught))


def _of_kinds(
    learned: Sequence["Learned"], table: str | None, columns: Sequence[str], read: _Read
) -> list[Table]:
    chosen = _chosen([spec for each in learned for spec in each.template.tables], table, columns)
    tables = []
    for _, template, refs in learned:
        if specs := [part for whole, part in chosen if any(whole is spec for spec in template.tables)]:
            tables += read(template, specs, refs)
    return tables


def _of_fields(
    fields: Sequence[str], learned: Sequence["Learned"], read: _Read, raw: bool, result: Extraction
) -> list[Table]:
    from sitesift.tables.fields import fields_table, match_fields

    matches = match_fields(fields, learned)
    result.notes += [match.note for match in matches]
    if not any(match.taken for match in matches):
        raise NoDataError(
            f"No field was found in these pages. Point one out with --example {fields[0]}=VALUE"
        )
    tables = {
        (id(match), table.id): table
        for match in matches
        if match.taken
        for table in read(match.template, match.specs, match.pages)
    }
    return [fields_table(fields, matches, lambda match, spec: tables[id(match), spec.id], raw)]


def _read(
    template: Template,
    specs: Sequence[TableSpec],
    refs: Iterable[PageRef],
    *,
    result: Extraction,
    **options: Any,
) -> list[Table]:
    """The first table, and those of the others that have rows."""
    read = read_tables(template, specs, refs, **options)
    result.pages += read.pages
    result.notes += read.problems + read.misfits.report(specs) + read.misfits.unfit_report(specs)
    if template.migrated:
        result.lost += unread_columns(template, specs, read.tables)
        result.notes.append(translation_note(result.lost))
    hidden = template.notes.get(HIDDEN_EXTRAS, {})
    return [hiding_extras(table, hidden) for table in read.tables if len(table) or table is read.tables[0]]
