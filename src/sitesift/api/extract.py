"""Rows from pages, with a template or by learning one for each kind of page."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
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
from sitesift.tables.gate import Failure, required_of, under_template, unless_required, unmet
from sitesift.tables.reading import PAGE, read_batches, read_tables
from sitesift.tables.table import Table
from sitesift.tables.translated import translation_note, unread_columns
from sitesift.wording import counted

if TYPE_CHECKING:  # extracting with a template is often over before the learning code would have loaded
    from sitesift.tables.fields.asking import Asking, SiteFields
    from sitesift.tables.fields.schema import Fields
    from sitesift.tables.hints import Examples, Learned

_Read: TypeAlias = Callable[[Template, Sequence[TableSpec], Iterable[PageRef]], list[Table]]


@dataclass(slots=True)
class Extraction:
    tables: dict[str, Table] = field(default_factory=dict)  # by name, the main table first
    pages: int = 0
    notes: list[str] = field(default_factory=list)  # drift, pages left out, values that were not typed
    missing: list[str] = field(default_factory=list)  # those of the notes that say a hint made no column
    # Columns that a template of format 1 no longer reads in full.
    lost: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)  # columns that did not pass the gate
    sites: list["SiteFields"] = field(default_factory=list)  # what each gave for the fields
    instances: list[Any] = field(default_factory=list)  # where `fields` is a model or a dataclass
    rejected: list[dict[str, Any]] = field(default_factory=list)  # rows that give no instance


def extract(
    pages: Given,
    template: Template | str | os.PathLike[str] | None = None,
    *,
    table: str | None = None,
    columns: Sequence[str] = (),
    fields: "Fields" = (),
    blank: Sequence[str] = (),
    choices: str | os.PathLike[str] | None = None,
    require: Sequence[str] | Mapping[str, float] = (),
    report: str | os.PathLike[str] | None = None,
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
    sources, result, asking = as_list(pages), Extraction(), _asking(fields, blank, choices)
    if asking and (table or columns):
        raise InputError("--fields chooses the table and its columns. Leave out --table and --columns.")
    asked = bool(examples or selectors or asking)
    required = required_of(require, asking.schema.required if asking else ())
    if template is not None:
        template = deepcopy(template) if isinstance(template, Template) else Template.load(Path(template))
    templates = [template] if template else []
    with on_cluster(cluster), partitions(parts_in, parts_format, on_progress) as parts:
        reader = parts.read if parts and not asking else read_batches
        read = partial(_read, result=result, raw=raw, reader=reader, on_progress=on_progress)
        if template is None and not asked and (folder := _harvested(sources)):
            tables, templates = _of_collection(folder, table, columns, raw, result, on_progress)
        else:
            refs = given_pages(sources, result.notes, on_progress, **fetch_options)
            if template and not asked:
                tables = read(template, [part for _, part in _chosen(template.tables, table, columns)], refs)
            else:
                learned = _learned(
                    template, list(refs), examples, selectors, table, asked, result, on_progress
                )
                templates = [each.template for each in learned]
                if asking:
                    tables = _of_fields(asking, learned, read, raw, result, is_gated=any(required.values()))
                elif asked or table or columns or parts:
                    tables = _of_kinds(learned, table, columns, read)
                else:
                    tables = _with_lone_items_together(learned, read, raw, result)
            if not any(tables) and result.notes and not result.lost and not any(required.values()):
                raise NoDataError(f"{result.notes[-1]} To learn these pages afresh, leave out --template.")
        # Of rows that are with a cluster's workers, only the counts are known here.
        judged = tables if reader is read_batches else [replace(t, source=lambda: iter(())) for t in tables]
        blanked = [each for its in judged for each in under_template(its, template)] if template else []
        result.failures = unless_required(blanked + (asking.lost_pins() if asking else []), required)
        result.failures += unmet(judged, required, [each.site for each in result.sites] if asking else ())
        if report:
            from sitesift.tables.report import write_report

            write_report(Path(report), judged, templates, result.sites, result.failures)
        if asking:
            _finish_fields(asking, tables, result)
        for each in tables:
            result.tables[each.name] = parts.write(each) if parts else each
            result.notes += each.notes
    for note in (*result.notes, *result.failures):
        log.warning("%s", note)
    return result


def _asking(
    fields: "Fields", blank: Sequence[str], choices: str | os.PathLike[str] | None
) -> "Asking | None":
    if not (fields or blank or choices):
        return None
    from sitesift.tables.fields.asking import Asking, blanks_of
    from sitesift.tables.fields.choices import Choices
    from sitesift.tables.fields.schema import schema_of

    chosen = Choices.load(Path(choices) if choices else None)
    schema = schema_of(fields or chosen.names)
    return Asking(schema, chosen, blanks_of(blank, schema))


def _finish_fields(asking: "Asking", tables: Sequence[Table], result: Extraction) -> None:
    from sitesift.tables.fields.fitting import instances_of, rejection_note

    if not result.failures or not asking.choices.were_saved:  # the last good choices stay too
        asking.choices.save()
    if asking.schema.model and tables:
        result.instances, result.rejected = instances_of(tables[0], asking.schema)
        result.notes += rejection_note(result.rejected, asking.schema)
    result.notes += asking.notes + asking.missing
    result.missing = result.missing + asking.missing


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
) -> tuple[list[Table], list[Template]]:
    from sitesift.api.publishing import current_tables
    from sitesift.store import Store
    from sitesift.tables.fields.saved import saved_sites
    from sitesift.tables.update.catalogue import Catalogue

    if not (tables := current_tables(folder, on_progress)):
        raise NoDataError(f"The pages in {folder} gave no table. To see why: sitesift harvest {folder}")
    with Store.open(folder) as store:
        result.pages, result.sites = store.page_count(), saved_sites(store)
        templates = [kind.template for kind in Catalogue(store).kinds]
    return [each.raw() if raw else each for each in narrowed(tables, table, columns)], templates


def _learned(
    template: Template | None,
    refs: list[PageRef],
    examples: "Examples | None",
    selectors: "Examples | None",
    table: str | None,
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
    named = [spec.name for each in learned for spec in each.template.tables if spec.name == table]
    teaching = apply_hints(hints, learned, tables=named or None)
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


def _with_lone_items_together(
    learned: Sequence["Learned"], read: _Read, raw: bool, result: Extraction
) -> list[Table]:
    from sitesift.tables.lone_items import lone_items
    from sitesift.tables.table import unused_name

    lone = lone_items(learned)
    if not (lone and (asking := _asking(lone.fields, (), None))):
        return _of_kinds(learned, None, (), read)
    rest = [each for each in learned if not any(each is kind for kind in lone.kinds)]
    tables = _of_kinds(rest, None, (), read) if rest else []
    (together,) = _of_fields(asking, lone.kinds, read, raw, Extraction(), is_gated=True)
    name = unused_name(lone.name, {each.name for each in tables})
    result.notes.append(
        f"{name}: {counted(len(together), 'page')} of many layouts, in the columns that they share. "
        "For other values, name them with --fields, or extract one site's pages alone."
    )
    tables.insert(
        0 if not tables or len(together) >= len(tables[0]) else len(tables), replace(together, name=name)
    )
    return tables


def _of_fields(
    asking: "Asking",
    learned: Sequence["Learned"],
    read: _Read,
    raw: bool,
    result: Extraction,
    *,
    is_gated: bool,
) -> list[Table]:
    """Pages with no field at all are an error, unless the gate is there to say so."""
    matches = asking.match(learned)
    result.notes += [match.note for match in matches]
    if not any(match.taken for match in matches) and not is_gated:
        raise NoDataError(
            f"No field was found in these pages. Point one out with --example {asking.schema.names[0]}=VALUE"
        )
    tables = {
        (id(match), table.id): table
        for match in matches
        if match.taken
        for table in read(match.template, match.specs, match.pages)
    }
    gathered = asking.table(matches, lambda match, spec: tables[id(match), spec.id], raw)
    asking.settle(matches, gathered)
    result.sites = asking.sites
    return [gathered]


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
