"""Making a collection's tables, and putting them where people read them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

from sitesift.errors import SitesiftError
from sitesift.export.files import file_name
from sitesift.export.formats import write
from sitesift.models import OnProgress, no_progress
from sitesift.store import Store, StoredPage
from sitesift.store.verdict import TABLES_MADE_FROM
from sitesift.tables.database import load_tables, save_tables
from sitesift.tables.examples import name_by_examples
from sitesift.tables.kinds import Kind
from sitesift.tables.table import Table
from sitesift.tables.upkeep.assembly import relabel
from sitesift.tables.upkeep.catalogue import TEMPLATES, Catalogue
from sitesift.tables.upkeep.changes import change_lists, mark_written
from sitesift.tables.upkeep.keeper import Kept, keep_tables
from sitesift.tables.upkeep.ledger import Ledger

TABLES = "tables"


def make_tables(
    store: Store,
    *,
    refresh: bool = False,
    complete: bool = False,
    raw: bool = False,
    examples: Mapping[str, str] | None = None,
    on_progress: OnProgress = no_progress,
) -> Kept:
    """Group, learn and extract whatever is new in the store, and write the tables and any change list."""
    for torn in store.folder.glob("*/.*.partial"):  # left by a kill
        torn.unlink(missing_ok=True)
    with Ledger.open(store.folder) as ledger:
        ledger.deliver()
        catalogue, earlier = Catalogue(store), _earlier_tables(store.folder)
        kept = keep_tables(
            store, ledger, catalogue, earlier, refresh=refresh, complete=complete, on_progress=on_progress
        )
        notes = kept.report.notes
        if examples:
            notes += apply_examples(examples, catalogue, kept.tables)
            with ledger.transaction():
                catalogue.save(ledger)
        tables = [table.raw() for table in kept.tables] if raw else kept.tables
        tables = publish(store, catalogue, tables, notes)
        for changes in change_lists(ledger, unwritten=True):
            changes.path.parent.mkdir(exist_ok=True)
            notes += write([changes.table], changes.path, "csv")
        mark_written(ledger)
    notes += [note for table in tables for note in table.notes]
    return replace(kept, tables=tables)


def apply_examples(examples: Mapping[str, str], catalogue: Catalogue, tables: Sequence[Table]) -> list[str]:
    """Returns a line for each value that no column holds."""
    # An example is used once. By next week its value may be in another column, such as the old price.
    used = [example for kind in catalogue.kinds for example in kind.template.notes.get("examples", ())]
    if not (fresh := {name: value for name, value in examples.items() if [name, value] not in used}):
        return []
    specs = catalogue.specs
    edited, missing = name_by_examples(
        fresh, [(specs[table.id], table) for table in tables if table.id in specs]
    )
    for kind in catalogue.kinds:
        names = {column.name for spec in kind.specs.values() if spec in edited for column in spec.columns}
        if given := [[name, value] for name, value in fresh.items() if name in names and name not in missing]:
            kind.template.notes.setdefault("examples", []).extend(given)
    return list(missing.values())


def publish(store: Store, catalogue: Catalogue, tables: Sequence[Table], notes: list[str]) -> list[Table]:
    """Make these the collection's tables, under the catalogue's names."""
    specs, home = catalogue.all_specs, store.folder / TABLES
    earlier = _earlier_tables(store.folder)
    named = [relabel(table, specs[table.id]) for table in tables if table.id in specs]
    for name in {table.name for table in earlier} - {table.name for table in named}:
        with suppress(PermissionError):  # open in Excel
            (home / f"{file_name(name)}.csv").unlink(missing_ok=True)
    home.mkdir(exist_ok=True)
    notes += write(named, home, "csv")
    saved = save_tables(store.folder, named)
    store.set_setting(TABLES_MADE_FROM, _stamp(store))
    return saved


def current_tables(folder: Path, on_progress: OnProgress = no_progress) -> list[Table]:
    """The tables of a harvested collection, made again if its pages or templates have changed since."""
    with Store.open(folder) as store:
        if store.setting(TABLES_MADE_FROM) == _stamp(store) and (tables := _earlier_tables(folder)):
            return tables
    with Store.open(folder, write=True) as store:
        return make_tables(store, on_progress=on_progress).tables


@contextmanager
def editing(folder: Path, on_progress: OnProgress = no_progress) -> Iterator[Catalogue]:
    """Edit the templates in the block. They are saved when it ends, and the tables are made again."""
    with Store.open(folder, write=True) as store:
        catalogue = Catalogue(store)
        yield catalogue
        with Ledger.open(folder) as ledger, ledger.transaction():
            catalogue.save(ledger)
        make_tables(store, on_progress=on_progress)


def kinds_with_pages(store: Store) -> list[tuple[Kind, list[StoredPage]]]:
    """Each template, with the pages that it read in the last harvest."""
    with Ledger.open(store.folder) as ledger:
        entries = ledger.entries()
    pages = defaultdict(list)
    for page in store.pages():
        if (entry := entries.get(page.url)) and not entry.reason:
            pages[entry.kind].append(page)
    return [(kind, pages[kind.id]) for kind in Catalogue(store).kinds]


def _stamp(store: Store) -> list[object]:
    texts = b"".join(path.read_bytes() for path in sorted((store.folder / TEMPLATES).glob("*.json")))
    return [store.sequence(), blake2b(texts, digest_size=16).hexdigest()]


def _earlier_tables(folder: Path) -> list[Table]:
    try:
        return load_tables(folder)
    except SitesiftError:  # they are damaged, and about to be replaced
        return []
