"""From a collection's pages to its tables, in one transaction."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache, partial

from sitesift.media.kinds import declared_kind
from sitesift.models import OnProgress, Progress
from sitesift.store import Store, StoredPage
from sitesift.tables.table import Table
from sitesift.tables.upkeep.assembly import assemble
from sitesift.tables.upkeep.catalogue import Catalogue
from sitesift.tables.upkeep.changes import ChangeList, record_changes
from sitesift.tables.upkeep.ledger import Ledger
from sitesift.tables.upkeep.records import update_records
from sitesift.tables.upkeep.update import Report, Update

_EMPTY = "of a known kind, but its list is empty or its tables are hidden"
_PDF = "a PDF, which is searched but has no template"


@dataclass(frozen=True, slots=True)
class Kept:
    tables: list[Table]
    report: Report
    changes: ChangeList | None
    leftovers: dict[str, list[str]]  # URLs, by the reason why they are in no table


def keep_tables(
    store: Store,
    ledger: Ledger,
    catalogue: Catalogue,
    earlier: list[Table],
    *,
    refresh: bool,
    complete: bool,
    on_progress: OnProgress,
) -> Kept:
    """`complete` says that the crawl reached every page, so that an item on none of them is gone."""
    pages, documents = _pages_and_documents(store)
    resolve = lru_cache(maxsize=1 << 14)(partial(_stored_url, store))
    with ledger.transaction():
        for table in set(ledger.tables()) - catalogue.specs.keys():  # hidden, or its template was deleted
            ledger.drop(table)
        if ledger.tables():
            ledger.take_snapshot()
        report = Update(store, ledger, catalogue.kinds, pages, on_progress).run()
        catalogue.records = update_records(store, ledger, catalogue.records)
        changes = None
        if ledger.has_snapshot:
            _spare_unseen(store, ledger, catalogue, report, complete)
            changes = _changes(ledger, catalogue, report, refresh)
        catalogue.find_joins(Counter(entry.kind for entry in ledger.entries().values()), ledger, resolve)
        catalogue.save(ledger)
    on_progress(Progress("Writing tables", 0))
    leftovers = defaultdict(list, {_PDF: documents} if documents else {})
    for entry in ledger.pages_without_rows():
        leftovers[entry.reason or _EMPTY].append(entry.url)
    return Kept(assemble(catalogue, ledger, pages, earlier, resolve), report, changes, dict(leftovers))


def _pages_and_documents(store: Store) -> tuple[list[StoredPage], list[str]]:
    pages, documents = [], []
    for page in sorted(store.pages(), key=lambda page: page.url):
        if declared_kind(page.content_type) == "pdf":
            documents.append(page.url)
        else:
            pages.append(page)
    return pages, documents


def _stored_url(store: Store, link: str) -> str | None:
    stored = store.page_at(link)
    return stored.url if stored else None


def _spare_unseen(store: Store, ledger: Ledger, catalogue: Catalogue, report: Report, complete: bool) -> None:
    """An item that has left its page may have moved to one that was not loaded. So its row stays."""
    failed = (ledger.entry(failure.url) for failure in store.failures())
    unsure = report.unsure | {entry.kind for entry in failed if entry}
    for kind in catalogue.kinds:
        for table, spec in kind.specs.items():
            if spec.per == "record" and (kind.id in unsure or not complete):
                ledger.restore_missing(table, report.gone)


def _changes(ledger: Ledger, catalogue: Catalogue, report: Report, refresh: bool) -> ChangeList | None:
    with ledger.trial() as undo:
        changes = record_changes(ledger, catalogue.specs, report.new_columns)
        if refresh or changes.removed or changes.changed:
            return changes
        undo()  # a crawl that merely went further has added rows, but the site has not changed
    return None
