"""A harvested collection, for reading and correcting."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from sitesift.api.publishing import kinds_with_pages
from sitesift.extraction.schema import Column, Location
from sitesift.models import OnProgress, no_progress
from sitesift.store import Failure, Store
from sitesift.store.verdict import Verdict, last_verdict
from sitesift.tables.by_name import Tables
from sitesift.tables.database import load_tables
from sitesift.tables.table import Table
from sitesift.tables.update.catalogue import Catalogue, merge_tables
from sitesift.tables.update.changes import ChangeList, change_lists
from sitesift.tables.update.ledger import Ledger

if TYPE_CHECKING:
    from sitesift.export.page_lists import PageText
    from sitesift.searching.results import Rank, Results
    from sitesift.tables.hints import Examples
    from sitesift.tables.reshaping import Merge, Split


class ColumnEdits(TypedDict, total=False):
    """The keywords of `sitesift.edit_columns`."""

    rename: Mapping[str, str] | None
    hide: Sequence[str]
    show: Sequence[str]
    order: Sequence[str]
    keep: Sequence[str]
    remove: Sequence[str]
    types: Mapping[str, str | None] | None
    name: str | None
    split: "Split | None"
    merge: "Merge | None"
    examples: "Examples | None"
    selectors: "Examples | None"
    page: str | None
    at: str
    may_rename: bool
    on_note: Callable[[str], object]
    on_progress: OnProgress


@dataclass(frozen=True, slots=True)
class Cell:
    """A value in a stored page."""

    table: str  # its name
    column: Column
    location: Location


class Collection:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        with Store.open(self.folder):  # refuses a folder that is no collection
            pass

    def __repr__(self) -> str:
        return f"Collection({str(self.folder)!r})"

    @property
    def tables(self) -> dict[str, Table]:
        """As the last harvest or edit left them, the main table first."""
        return Tables(load_tables(self.folder))

    @property
    def verdict(self) -> Verdict | None:
        """How the latest run went, and whether the tables are up to date. None before any run."""
        with Store.open(self.folder) as store:
            return last_verdict(store)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        offset: int = 0,
        rank: "Rank" = "default",
        model: str | Path | None = None,
        on_progress: OnProgress = no_progress,
    ) -> "Results":
        from sitesift.api.search import search

        return search(
            self.folder, query, limit=limit, offset=offset, rank=rank, model=model, on_progress=on_progress
        )

    def pages(self, *, relevant: bool | None = None, markdown: bool = False) -> Iterator["PageText"]:
        from sitesift.api.pages import pages

        return pages(self.folder, relevant=relevant, markdown=markdown)

    def failures(self) -> list[Failure]:
        with Store.open(self.folder) as store:
            return list(store.failures())

    def changes(self) -> list[ChangeList]:
        """What each refresh changed, newest first."""
        with Ledger.open(self.folder) as ledger:
            return change_lists(ledger)

    def edit_columns(self, table: str | None = None, **edits: Unpack[ColumnEdits]) -> Table:
        """Correct a table for good."""
        from sitesift.api.columns import edit_columns

        name = edit_columns(self.folder, table, **edits)
        with Store.open(self.folder) as store:
            return self.tables[Catalogue(store).published_name(name)]

    def kinds(self) -> dict[str, str]:
        """For each page that gave rows, the name of its template's main table."""
        with Store.open(self.folder) as store:
            return {page.url: kind.name for kind, pages in kinds_with_pages(store) for page in pages}

    def locate(self, url: str) -> list[Cell]:
        """Every value that the page's template finds in it, those of hidden columns too."""
        with Store.open(self.folder) as store, Ledger.open(self.folder) as ledger:
            stored, catalogue = store.page_at(url), Catalogue(store)
            kinds = catalogue.kinds
            versions = ledger.versions(kinds, stored.url) if stored else []
            if stored is None or (kind := next((v.kind for v in versions if v.kind), None)) is None:
                return []
            locations = kind.template.locate(store.load(stored))
        columns: dict[tuple[str, str], tuple[str, Column]] = {}
        for table in merge_tables(kinds):
            if design := table.designs.get(kind):
                by_id = {column.id: column for column in table.spec.columns}
                name = catalogue.published_name(table.spec.name)
                columns |= {(design.spec.id, own): (name, by_id[id]) for own, id in design.ids.items()}
        return [
            Cell(*columns[at.table, at.column], at) for at in locations if (at.table, at.column) in columns
        ]
