"""Making a collection's tables, and putting them where people read them."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

from sitesift.api.gating import Demands, Outcome, update_behind_gate
from sitesift.errors import SitesiftError
from sitesift.export.files import file_name
from sitesift.export.formats import write
from sitesift.extraction.schema import Column, TableSpec
from sitesift.models import OnProgress, no_progress
from sitesift.store import Store, StoredPage
from sitesift.store.verdict import TABLES_MADE_FROM
from sitesift.tables.by_name import joined_names
from sitesift.tables.database import load_tables, save_tables
from sitesift.tables.extras import HIDDEN_EXTRAS, hiding_extras
from sitesift.tables.fields.choices import json_files
from sitesift.tables.fields.saved import choices_folder
from sitesift.tables.kinds import Kind
from sitesift.tables.table import Table, TableColumn
from sitesift.tables.update.catalogue import TEMPLATES, Catalogue
from sitesift.tables.update.changes import change_lists, mark_written
from sitesift.tables.update.ledger import Ledger
from sitesift.tables.update.pipeline import Request

TABLES = "tables"


def make_tables(
    store: Store,
    request: Request | None = None,
    demands: Demands | None = None,
    *,
    raw: bool = False,
    on_progress: OnProgress = no_progress,
) -> Outcome:
    """Group, learn and extract whatever is new in the store, and write the tables and any change list."""
    for torn in store.folder.glob("*/.*.partial"):  # left by a kill
        torn.unlink(missing_ok=True)
    with Ledger.open(store.folder) as ledger:
        ledger.deliver()
        earlier = _earlier_tables(store.folder)
        outcome = update_behind_gate(
            store, ledger, earlier, request or Request(), demands or Demands(), on_progress
        )
        update = outcome.update
        tables = [table.raw() for table in update.tables] if raw else update.tables
        tables = _as_shown(store, tables)
        notes = update.notes + _write_csv_files(store.folder / TABLES, tables, earlier)
        tables = save_tables(store.folder, tables)
        for changes in change_lists(ledger, unwritten=True):
            changes.path.parent.mkdir(exist_ok=True)
            notes += write([changes.table], changes.path, "csv")
        mark_written(ledger)
    store.set_setting(TABLES_MADE_FROM, _stamp(store))
    notes += [note for table in tables for note in table.notes]
    return replace(outcome, update=replace(update, tables=tables, notes=notes))


def current_tables(folder: Path, on_progress: OnProgress = no_progress) -> list[Table]:
    """The tables of a harvested collection, made again if its pages or templates have changed since."""
    with Store.open(folder) as store:
        if store.setting(TABLES_MADE_FROM) == _stamp(store) and (tables := _earlier_tables(folder)):
            return tables
    with Store.open(folder, write=True) as store:
        return make_tables(store, on_progress=on_progress).update.tables


@contextmanager
def editing(
    folder: Path, on_progress: OnProgress = no_progress, corrected: Sequence[str] = ()
) -> Iterator[tuple[Store, Catalogue]]:
    """Edit the templates in the block. They are saved when it ends, and the tables are made again.

    `corrected` are the names of columns that are to be read from another place.
    """
    with Store.open(folder, write=True) as store:
        catalogue = Catalogue(store)
        before = _contents(catalogue) if store.setting(TABLES_MADE_FROM) == _stamp(store) else None
        yield store, catalogue
        with Ledger.open(folder) as ledger, ledger.transaction():
            catalogue.save(ledger)
        if corrected or before != _contents(catalogue) or not (earlier := _earlier_tables(folder)):
            make_tables(store, None, Demands(corrected=corrected), on_progress=on_progress)
            return
        specs = catalogue.all_specs
        tables = [_relabelled(table, specs[table.id]) if table.id in specs else table for table in earlier]
        tables = _as_shown(store, tables)
        _write_csv_files(folder / TABLES, tables, earlier)
        save_tables(folder, tables)
        store.set_setting(TABLES_MADE_FROM, _stamp(store))


def kinds_with_pages(store: Store) -> list[tuple[Kind, list[StoredPage]]]:
    """Each template, with the pages that it read in the last harvest, as they are now."""
    kinds, pages = Catalogue(store).kinds, defaultdict(list)
    with Ledger.open(store.folder) as ledger:
        readers = {
            v.url: v.kind for v in sorted(ledger.versions(kinds), key=lambda v: not v.held) if v.is_read
        }
    for page in sorted(store.pages(), key=lambda page: page.url):
        pages[readers.get(page.url)].append(page)
    return [(kind, pages[kind]) for kind in kinds]


def _contents(catalogue: Catalogue) -> object:
    """It stays the same through an edit that only renames, hides or moves columns."""
    types = {(key, c.id, c.type) for key, spec in catalogue.all_specs.items() for c in spec.columns}
    return [kind.reader() for kind in catalogue.kinds], types


def _as_shown(store: Store, tables: Sequence[Table]) -> list[Table]:
    hidden = store.setting(HIDDEN_EXTRAS, {})
    return [hiding_extras(table, hidden) for table in tables]


def _relabelled(table: Table, spec: TableSpec) -> Table:
    columns: list[Column | TableColumn] = [*spec.columns, *(c for c in table.columns if c.id[0] == "_")]
    # A column that no row fills stays out of sight, as those of events do among comments.
    blank = {column.id for column in table.columns if column.hidden and len(table) and not column.filled}
    labels = ((c.id, c.name, c.hidden or c.id in blank) for c in columns)
    return replace(table.relabelled(labels), name=spec.name)


def _write_csv_files(home: Path, tables: Sequence[Table], earlier: Sequence[Table]) -> list[str]:
    outdated = {table.name for table in earlier} - {table.name for table in tables}
    for name in (*outdated, *joined_names(earlier)):
        with suppress(PermissionError):  # open in Excel
            _csv_file(home, name).unlink(missing_ok=True)
    home.mkdir(exist_ok=True)
    notes = write([table for table in tables if table not in earlier], home, "csv")
    for name, table in joined_names(tables).items():
        with suppress(PermissionError):
            _link(_csv_file(home, name), _csv_file(home, table.name))
    return notes


def _csv_file(home: Path, table_name: str) -> Path:
    return home / f"{file_name(table_name)}.csv"


def _link(path: Path, target: Path) -> None:
    if path == target:  # a name that was cut to fit
        return
    path.unlink(missing_ok=True)
    try:
        path.symlink_to(target.name)
    except OSError:  # Windows allows links only in developer mode
        shutil.copyfile(target, path)


def _stamp(store: Store) -> list[object]:
    homes = (store.folder / TEMPLATES, choices_folder(store))
    texts = b"".join(path.read_bytes() for home in homes for path in json_files(home))
    return [store.sequence(), blake2b(texts, digest_size=16).hexdigest()]


def _earlier_tables(folder: Path) -> list[Table]:
    try:
        return load_tables(folder)
    except SitesiftError:  # they are damaged, and about to be replaced
        return []
