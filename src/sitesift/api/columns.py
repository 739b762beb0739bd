"""Listing, adding and correcting the columns of a collection, or of a template file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sitesift.api.publishing import current_tables, editing, kinds_with_pages
from sitesift.cells.deciding import user_type
from sitesift.cells.types import TEXT, remembered_types
from sitesift.errors import SitesiftError
from sitesift.extraction.edits import Edits, checked, find
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.schema import Hint, TableSpec
from sitesift.extraction.teaching import merge_columns, split_column
from sitesift.extraction.template import Template
from sitesift.models import OnProgress, RawCell, no_progress
from sitesift.store import Store
from sitesift.tables.database import load_tables
from sitesift.tables.hints import SAMPLE_PAGES, Examples, Learned, Teaching, apply_hints, hints_of
from sitesift.tables.kinds import Kind
from sitesift.tables.table import Table, as_text

_PREVIEW_ROWS, _PREVIEW_ROWS_A_PAGE = 50, 25


class Split(NamedTuple):
    column: str
    separator: str
    names: Sequence[str]


class Merge(NamedTuple):
    columns: Sequence[str]
    name: str


@dataclass(frozen=True, slots=True)
class Preview:
    name: str
    table: str
    filled: float  # the share of the sampled rows
    rows: list[tuple[str, RawCell]]  # a page's URL, and a value on it


@dataclass(frozen=True, slots=True)
class ColumnInfo:
    name: str
    kind: str
    hidden: bool
    example: str


def list_columns(target: str | Path, table: str | None = None) -> dict[str, list[ColumnInfo]]:
    """Each table's columns in order, the hidden ones included."""
    if Path(target).is_dir():
        tables = _harvested(Path(target))
        return {each.name: _of_table(each) for each in ([find(tables, table, "table")] if table else tables)}
    template = Template.load(target)
    types = remembered_types(template.notes)
    return {
        spec.name: [
            ColumnInfo(
                c.name, c.type or types.get(c.id, TEXT).kind, c.hidden or spec.hidden, "".join(c.examples[:1])
            )
            for c in spec.columns
        ]
        for spec in ([find(template.tables, table, "table")] if table else template.tables)
    }


def preview_column(
    folder: str | Path,
    name: str,
    *,
    example: str = "",
    selector: str = "",
    page: str | None = None,
    at: str = "",
) -> Preview:
    """What a new column would hold, from a sample. Nothing is saved. The value is on the `page`."""
    hints = hints_of({name: example}) if example else hints_of(None, {name: selector})
    with Store.open(folder) as store:
        learned = _with_pages(store, [kind for kind, _ in kinds_with_pages(store)], page)
        for each in learned:
            each.template.hints[:] = [hint for hint in each.template.hints if hint not in hints]
        template, taught = _teach(hints, learned, at).taught[0]
        spec, key = find(template.tables, taught.table or "", "table"), taught.column or ""
        refs = next(each.pages for each in learned if each.template is template)
        rows = (
            (ref.url, row.get(key))
            for ref in dict.fromkeys([refs[0], *spread(refs, SAMPLE_PAGES)])
            for row in template.read(ref.load(), frozenset([key])).rows.get(spec.id, [])[
                :_PREVIEW_ROWS_A_PAGE
            ]
        )
        return Preview(taught.name, spec.name, taught.filled, list(islice(rows, _PREVIEW_ROWS)))


def edit_columns(
    target: str | Path,
    table: str | None = None,
    *,
    rename: Mapping[str, str] | None = None,
    hide: Sequence[str] = (),
    show: Sequence[str] = (),
    order: Sequence[str] = (),
    keep: Sequence[str] = (),
    types: Mapping[str, str | None] | None = None,
    name: str | None = None,
    split: Split | None = None,
    merge: Merge | None = None,
    examples: Examples | None = None,
    selectors: Mapping[str, str] | None = None,
    page: str | None = None,
    at: str = "",
    on_note: Callable[[str], object] = lambda _: None,
    on_progress: OnProgress = no_progress,
) -> str:
    """Each argument is the flag of the same name.

    `page` is the URL of a page that shows the examples, and `at` a CSS path in it around the value meant.
    Returns the table's name. Without `table`, it is the one that was taught, or the first with the columns.
    """
    chosen = {column: user_type(each) for column, each in (types or {}).items()}
    edits, hints = Edits(rename or {}, hide, show, order, name, keep, chosen), hints_of(examples, selectors)
    changes = [change for change in (split, merge) if change]
    reshaped = [*(split[:1] if split else ()), *(merge.columns if merge else ())]
    mentioned = [*edits.rename, *hide, *show, *order, *keep, *chosen, *reshaped]
    if not Path(target).is_dir():
        template = Template.load(target)
        if hints:
            raise SitesiftError(
                f"A template file holds no pages to look in. Give that to: sitesift learn PAGES -o {target}"
            )
        spec = find(template.tables, table or _first_with(template.tables, mentioned), "table")
        for change in changes:
            _reshape([template], spec, change)
        edits.apply(spec, template.tables)
        spec.hidden = spec.hidden and not (show or keep)
        template.save(target)
        return spec.name
    folder = Path(target)
    tables = [each for each in _harvested(folder) if each.id != "fields"]
    with editing(folder, on_progress) as catalogue:
        if hints:
            with Store.open(folder) as store:
                learned = _with_pages(store, catalogue.kinds, page)
                learned.sort(key=lambda each: all(spec.name != table for spec in each.template.tables))
                teaching = _teach(hints, learned, at)
            for template, taught in teaching.taught[:1]:
                table = table or find(template.tables, taught.table or "", "table").name
            for note in teaching.notes:
                on_note(note)
        specs = catalogue.all_specs
        table = table or _first_with(tables, mentioned)
        table_id = find([replace(spec, id=key) for key, spec in specs.items()], table, "table").id
        for change in changes:
            _reshape([kind.template for kind in catalogue.kinds], catalogue.all_specs[table_id], change)
        catalogue.edit(table_id, edits)
        return catalogue.all_specs[table_id].name


def _with_pages(store: Store, kinds: Sequence[Kind], page: str | None) -> list[Learned]:
    """Each kind with its pages; or, given a page, a sample of its kind with that page first."""
    pages = {kind.id: its for kind, its in kinds_with_pages(store)}
    if page is None:
        return [Learned(k.site, k.template, list(map(store.ref, pages[k.id]))) for k in kinds if pages[k.id]]
    stored = store.page_at(page)
    for kind in kinds:
        if stored and any(each.url == stored.url for each in pages[kind.id]):
            others = [each for each in spread(pages[kind.id], SAMPLE_PAGES - 1) if each.url != stored.url]
            return [Learned(kind.site, kind.template, list(map(store.ref, [stored, *others])))]
    raise SitesiftError(f"{page} is in no table, so no column can be added from it. Choose a page with rows.")


def _teach(hints: Sequence[Hint], learned: Sequence[Learned], at: str) -> Teaching:
    if (teaching := apply_hints(hints, learned, at)).missing:
        raise SitesiftError(" ".join(teaching.missing))
    return teaching


def _reshape(templates: Sequence[Template], table: TableSpec, change: Split | Merge) -> None:
    """Every design of the table is edited. A joined table's columns are found in the tables that it joins."""
    given, made = (
        ([change.column], change.names) if isinstance(change, Split) else (change.columns, [change.name])
    )
    if len(given) + len(made) < 3 or len({checked(name).casefold() for name in made}) < len(made):
        raise SitesiftError("Split a column into two or more different names, or merge two or more columns.")
    names = [find(table.columns, name, "column").name for name in given]
    holders = [
        (template, spec)
        for template in templates
        for spec in template.tables
        if {column.name for column in spec.columns}.issuperset(names)
    ]
    if not holders:
        raise SitesiftError(
            f"These are not columns of one kind of page. Edit a table that {table.name} joins."
        )
    own = min(
        (spec for _, spec in holders), key=lambda spec: (spec.name != table.name, spec.hidden, spec.per)
    )
    for template, spec in (pair for pair in holders if pair[1].name == own.name):
        ids = [find(spec.columns, name, "column").id for name in names]
        if isinstance(change, Split):
            split_column(template, spec.id, ids[0], change.separator, change.names)
        else:
            merge_columns(template, spec.id, ids, change.name)


def _harvested(folder: Path) -> list[Table]:
    with Store.open(folder):  # refuses a folder that is no collection
        pass
    if not load_tables(folder):
        raise SitesiftError(f"{folder} has no tables yet. Make them with: sitesift harvest {folder}")
    return current_tables(folder)


def _first_with(tables: Sequence[Table | TableSpec], columns: Sequence[str]) -> str:
    wanted = {name.casefold() for name in columns}
    return max(tables, key=lambda table: len(wanted & {each.name.casefold() for each in table.columns})).name


def _of_table(table: Table) -> list[ColumnInfo]:
    first = next(table.source(), {})
    return [
        ColumnInfo(c.name, c.type.kind, c.hidden, as_text(next(filter(None, first.get(c.id, ())), None)))
        for c in table.columns
        if not c.id.startswith("_")
    ]
