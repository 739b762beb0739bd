"""Listing, adding and correcting the columns of a collection, or of a template file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from sitesift.api.publishing import current_tables, editing, kinds_with_pages
from sitesift.cells.deciding import user_type
from sitesift.cells.types import TEXT, remembered_types
from sitesift.errors import InputError, NoDataError
from sitesift.extraction.edits import Edits, find
from sitesift.extraction.examples.places import Place
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.reshaping import remove_column
from sitesift.extraction.schema import Column, Hint, TableSpec
from sitesift.extraction.teaching import Taught
from sitesift.extraction.template import Template
from sitesift.models import OnProgress, RawCell, no_progress
from sitesift.store import Store
from sitesift.tables import reshaping
from sitesift.tables.database import load_tables
from sitesift.tables.extras import EXTRAS, HIDDEN_EXTRAS, hidden_after, without_extras
from sitesift.tables.fields.gathering import FIELDS
from sitesift.tables.fields.saved import edit_fields
from sitesift.tables.hints import Examples, Learned, Teaching, apply_hints, hints_of
from sitesift.tables.reading import PAGE
from sitesift.tables.reshaping import Merge as Merge
from sitesift.tables.reshaping import Reshaped as Reshaped
from sitesift.tables.reshaping import Split as Split
from sitesift.tables.showing import SAMPLE_PAGES
from sitesift.tables.table import Table, as_text
from sitesift.tables.update.catalogue import Catalogue

_PREVIEW_ROWS, _PREVIEW_ROWS_A_PAGE = 50, 25
_UNNAMED = "this value"


class RenameError(InputError):
    """A new column would take another's name, or is one that has a name. Its message asks the user."""


@dataclass(frozen=True, slots=True)
class Preview:
    name: str
    table: str
    filled: float  # the share of the sampled rows
    rows: list[tuple[str, RawCell]]  # a page's URL, and a value on it
    places: list[Place]  # the other places that show the example
    renames: str  # the column that has these values already
    displaces: str  # what the column that has this name would be called


@dataclass(frozen=True, slots=True)
class ColumnInfo:
    name: str
    kind: str
    hidden: bool
    example: str
    added: bool = False  # by an example, a selector, a split or a merge, so it can be removed
    selector: str = ""  # in each row. A table that several templates fill shows the first one's
    within: str = ""  # the selector of those rows, where they are the records of a list


def list_columns(target: str | Path, table: str | None = None) -> dict[str, list[ColumnInfo]]:
    """Each table's columns in order, the hidden ones included."""
    if Path(target).is_dir():
        tables = _harvested(Path(target))
        with Store.open(target) as store:
            catalogue = Catalogue(store)
        chosen = [find(tables, table, "table")] if table else tables
        return {each.name: _of_table(each, catalogue) for each in chosen}
    template = Template.load(target)
    specs = [find(template.tables, table, "table")] if table else template.tables
    return {spec.name: _of_spec(spec, template) for spec in specs}


def find_places(
    folder: str | Path, value: str, *, table: str | None = None, page: str | None = None
) -> list[Place]:
    """The places that show a value, the likeliest first. To take one, give its `page` and `at`."""
    teaching, _ = _try(Path(folder), hints_of({_UNNAMED: value}, on=page or ""), table, page, "")
    return teaching.places.get(_UNNAMED, [])


def preview_column(
    folder: str | Path,
    name: str,
    *,
    example: str = "",
    selector: str = "",
    table: str | None = None,
    page: str | None = None,
    at: str = "",
) -> Preview:
    """What a new column would hold, from a sample. Nothing is saved. The value is on the `page`."""
    hints = hints_of({name: example}, on=page or "") if example else hints_of(None, {name: selector})
    teaching, learned = _try(Path(folder), hints, table, page, at)
    template, taught = _without_faults(teaching).taught[0]
    key, refs = taught.column.id, next(each.pages for each in learned if each.template is template)
    rows = (
        (ref.url, row.get(key))
        for ref in dict.fromkeys([refs[0], *spread(refs, SAMPLE_PAGES)])
        for row in template.read(ref.load(), frozenset([key])).rows.get(taught.table.id, [])[
            :_PREVIEW_ROWS_A_PAGE
        ]
    )
    first = list(islice(rows, _PREVIEW_ROWS))
    return Preview(
        name, taught.table.name, taught.filled, first, taught.others, taught.renamed, taught.displaced
    )


def preview_reshape(folder: str | Path, table: str | None, change: Split | Merge) -> Reshaped:
    """The first rows that a split or a merge would give. Nothing is saved."""
    tables = _harvested(Path(folder))
    name = table or _first_with(tables, reshaping.columns_of(change)[0])
    return reshaping.preview(find(tables, name, "table"), change)


def edit_columns(
    target: str | Path,
    table: str | None = None,
    *,
    rename: Mapping[str, str] | None = None,
    hide: Sequence[str] = (),
    show: Sequence[str] = (),
    order: Sequence[str] = (),
    keep: Sequence[str] = (),
    remove: Sequence[str] = (),
    types: Mapping[str, str | None] | None = None,
    name: str | None = None,
    split: Split | None = None,
    merge: Merge | None = None,
    examples: Examples | None = None,
    selectors: Examples | None = None,
    page: str | None = None,
    at: str = "",
    may_rename: bool = True,
    on_note: Callable[[str], object] = lambda _: None,
    on_progress: OnProgress = no_progress,
) -> str:
    """Each argument is the flag of the same name.

    `page` is the URL of a page that shows the examples, and `at` a CSS path in it around the value meant.
    Without `may_rename`, an example that would rename a column raises `RenameError`, and nothing is saved.
    Returns the table's name. Without `table`, it is the one that was taught, or the first with the columns.
    """
    chosen = {column: user_type(each) for column, each in (types or {}).items()}
    edits = Edits(rename or {}, hide, show, order, name, keep, chosen)
    hints = hints_of(examples, selectors, page or "") if examples or selectors else []
    changes = [change for change in (split, merge) if change]
    reshaped = [column for change in changes for column in reshaping.columns_of(change)[0]]
    mentioned = [*edits.rename, *hide, *show, *order, *keep, *remove, *chosen, *reshaped]
    if not Path(target).is_dir():
        template = Template.load(target)
        if hints:
            raise InputError(
                f"A template file holds no pages to look in. Give that to: sitesift learn PAGES -o {target}"
            )
        spec = find(template.tables, table or _first_with(template.tables, mentioned), "table")
        _edit_template(template, spec, edits, changes, remove)
        template.save(target)
        return spec.name
    folder = Path(target)
    tables = _harvested(folder)
    is_fields = table is not None and any(
        t.id == FIELDS and table.casefold() in (t.id, t.name) for t in tables
    )
    corrected = [*(hint.name for hint in hints), *remove, *(mentioned if is_fields else ())]
    with editing(folder, on_progress, corrected) as (store, catalogue):
        if hints:
            teaching, _ = _teach(store, catalogue, hints, tables, table, page, at)
            for _, taught in () if may_rename else _without_faults(teaching).taught:
                _ask_before_renaming(taught)
            for note in _without_faults(teaching).notes:
                on_note(note)
            table = table or next((_holder(taught, catalogue, tables) for _, taught in teaching.taught), None)
        own = [each for each in tables if each.id in catalogue.all_specs]
        table_id = _table_id(table or _first_with(own or tables, mentioned), tables, catalogue)
        made = next((each for each in tables if each.id == table_id), None)
        if table_id in catalogue.all_specs:
            for column in remove:
                reshaping.remove(catalogue, table_id, column)
            for change in changes:
                if made and isinstance(change, Split) and change.column in (c.name for c in made.columns):
                    reshaping.preview(made, change)
                reshaping.reshape(catalogue, table_id, change)
            catalogue.edit(table_id, without_extras(edits))
        elif table_id == FIELDS and not (remove or changes):
            edit_fields(store, without_extras(edits))
        elif remove or changes or without_extras(edits) != Edits({}, [], [], order, keep=[]):
            raise InputError(f"The columns of {made and made.name} come from other tables. Edit them there.")
        spec_or_table = catalogue.all_specs.get(table_id) or find(tables, table_id, "table")
        result = catalogue.published_name(spec_or_table.name)
        if made and (hide or show or keep):
            extras = [column for column in made.columns if column.id in EXTRAS]
            hidden = hidden_after(edits, [c.id for c in extras], [c.id for c in extras if c.hidden])
            store.set_setting(
                HIDDEN_EXTRAS, store.setting(HIDDEN_EXTRAS, {}) | {table_id: hidden, result: hidden}
            )
        return result


def _edit_template(
    template: Template, spec: TableSpec, edits: Edits, changes: Sequence[Split | Merge], remove: Sequence[str]
) -> None:
    for column in remove:
        remove_column(template, spec, find(spec.columns, column, "column"))
    for change in changes:
        reshaping.reshape_template(template, spec, change)
    without_extras(edits).apply(spec, template.tables)
    spec.hidden = spec.hidden and not (edits.show or edits.keep)
    before = template.notes.get(HIDDEN_EXTRAS, {})
    if (hidden := hidden_after(edits, [PAGE.id], before.get(spec.id, ()))) or spec.id in before:
        template.notes[HIDDEN_EXTRAS] = before | {spec.id: hidden}


def _try(
    folder: Path, hints: Sequence[Hint], table: str | None, page: str | None, at: str
) -> tuple[Teaching, list[Learned]]:
    """Teach templates that are never saved."""
    with Store.open(folder) as store:
        return _teach(store, Catalogue(store), hints, load_tables(folder), table, page, at)


def _teach(
    store: Store,
    catalogue: Catalogue,
    hints: Sequence[Hint],
    tables: Sequence[Table],
    table: str | None,
    page: str | None,
    at: str,
) -> tuple[Teaching, list[Learned]]:
    sources = reshaping.sources_of(catalogue, _table_id(table, tables, catalogue)) if table else {}
    pages = {kind.id: its for kind, its in kinds_with_pages(store)}
    kinds = [kind for kind in catalogue.kinds if pages[kind.id]]
    if page is not None:
        stored = store.page_at(page)
        home = next(
            (k for k in kinds if stored and any(each.url == stored.url for each in pages[k.id])), None
        )
        if not (stored and home):
            raise InputError(
                f"{page} is in no table, so no column can be added from it. Choose a page with rows."
            )
        pages[home.id].sort(key=lambda each: each.url != stored.url)
        hints = [replace(hint, on=stored.url) if hint.on in (page, "") else hint for hint in hints]
    learned = [Learned(kind.site, kind.template, list(map(store.ref, pages[kind.id]))) for kind in kinds]
    names = [source.spec.name for source in sources.values()] or None
    return apply_hints(hints, learned, at, names, again=True), learned


def _without_faults(teaching: Teaching) -> Teaching:
    if teaching.missing:
        raise InputError(" ".join(teaching.missing))
    return teaching


def _ask_before_renaming(taught: Taught) -> None:
    questions = [
        *[f"The column {taught.renamed} has these values. Rename it to {taught.name}?"]
        * bool(taught.renamed),
        *[f"There is a column {taught.name} already. Rename that one to {taught.displaced}?"]
        * bool(taught.displaced),
    ]
    if questions:
        raise RenameError(" ".join(questions))


def _holder(taught: Taught, catalogue: Catalogue, tables: Sequence[Table]) -> str:
    """The id of the collection's table that shows a taught column."""
    ids = [*(table.id for table in tables), *catalogue.all_specs]
    own = (
        (id_, design.spec)
        for id_ in ids
        for source in reshaping.sources_of(catalogue, id_).values()
        for design in source.designs.values()
    )
    return next(id_ for id_, spec in own if spec is taught.table)


def _table_id(name: str, tables: Sequence[Table], catalogue: Catalogue) -> str:
    specs: list[Table | TableSpec] = [replace(spec, id=key) for key, spec in catalogue.all_specs.items()]
    return find(
        [*tables, *(spec for spec in specs if all(spec.id != t.id for t in tables))], name, "table"
    ).id


def _harvested(folder: Path) -> list[Table]:
    with Store.open(folder):  # refuses a folder that is no collection
        pass
    if not load_tables(folder):
        raise NoDataError(f"{folder} has no tables yet. Make them with: sitesift harvest {folder}")
    return current_tables(folder)


def _first_with(tables: Sequence[Table | TableSpec], columns: Sequence[str]) -> str:
    wanted = {name.casefold() for name in columns}
    return max(tables, key=lambda table: len(wanted & {each.name.casefold() for each in table.columns})).name


def _of_spec(spec: TableSpec, template: Template) -> list[ColumnInfo]:
    types = remembered_types(template.notes)
    return [
        ColumnInfo(
            column.name,
            column.type or types.get(column.id, TEXT).name,
            column.hidden or spec.hidden,
            "".join(column.examples[:1]),
            reshaping.is_added(template, column),
            column.selector,
            spec.selector,
        )
        for column in spec.columns
    ]


def _selectors(template: Template, column: Column) -> tuple[str, str]:
    table = next(table for table in template.tables if any(each is column for each in table.columns))
    return column.selector, table.selector


def _of_table(table: Table, catalogue: Catalogue) -> list[ColumnInfo]:
    first, own = next(table.source(), {}), reshaping.template_columns(catalogue, table.id)
    return [
        ColumnInfo(
            column.name,
            column.type.name,
            column.hidden,
            as_text(next(filter(None, first.get(column.id, ())), None)),
            any(reshaping.is_added(*each) for each in own.get(column.id, ())),
            *next((_selectors(*each) for each in own.get(column.id, ())), ("", "")),
        )
        for column in table.columns
        if not column.id.startswith("_") or (column.hidden and column.id in EXTRAS)
    ]
