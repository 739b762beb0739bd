"""A harvested collection, for reading and correcting."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sitesift.api.publishing import apply_examples, current_tables, publish
from sitesift.errors import SitesiftError
from sitesift.extraction.edits import Edits, find
from sitesift.extraction.schema import Column, Location
from sitesift.models import RawCell
from sitesift.store import Failure, Store
from sitesift.store.verdict import Verdict, last_verdict
from sitesift.tables.database import load_tables
from sitesift.tables.table import Table
from sitesift.tables.upkeep.assembly import LIST_PAGE
from sitesift.tables.upkeep.catalogue import Catalogue
from sitesift.tables.upkeep.changes import ChangeList, change_lists
from sitesift.tables.upkeep.joins import LISTED
from sitesift.tables.upkeep.ledger import Ledger

if TYPE_CHECKING:
    from sitesift.export.page_lists import PageText
    from sitesift.searching.results import Results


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
        return {table.name: table for table in load_tables(self.folder)}

    @property
    def verdict(self) -> Verdict | None:
        """How the latest run went, and whether the tables are up to date. None before any run."""
        with Store.open(self.folder) as store:
            return last_verdict(store)

    def search(self, query: str, **options: Any) -> "Results":
        from sitesift.api.search import search

        return search(self.folder, query, **options)

    def pages(self, **options: Any) -> Iterator["PageText"]:
        from sitesift.api.pages import pages

        return pages(self.folder, **options)

    def failures(self) -> list[Failure]:
        with Store.open(self.folder) as store:
            return list(store.failures())

    def changes(self) -> list[ChangeList]:
        """What each refresh changed, newest first."""
        with Ledger.open(self.folder) as ledger:
            return change_lists(ledger)

    def edit_columns(
        self,
        table: str,
        *,
        rename: Mapping[str, str] | None = None,
        hide: Sequence[str] = (),
        show: Sequence[str] = (),
        order: Sequence[str] = (),
        name: str | None = None,
        examples: Mapping[str, str] | None = None,
    ) -> Table:
        """Correct a table for good. `order` lists the columns to put first, and `name` renames the table."""
        tables = current_tables(self.folder)
        table_id = find(tables, table, "table").id
        with Store.open(self.folder, write=True) as store, Ledger.open(self.folder) as ledger:
            catalogue = Catalogue(store)
            sources = [
                table_id,
                *(t for j in catalogue.joins if j.id == table_id for t in (j.details, j.items)),
            ]
            if missing := apply_examples(examples or {}, catalogue, [t for t in tables if t.id in sources]):
                raise SitesiftError(missing[0])
            catalogue.edit(table_id, Edits(rename or {}, hide, show, order, name))
            with ledger.transaction():
                catalogue.save(ledger)
            return find(publish(store, catalogue, tables, []), table_id, "table")

    def kinds(self) -> dict[str, str]:
        """For each page that gave rows, the name of its template's main table."""
        with Store.open(self.folder) as store, Ledger.open(self.folder) as ledger:
            names = {kind.id: kind.name for kind in Catalogue(store).kinds}
            entries = ledger.entries().values()
        return {each.url: names[each.kind] for each in entries if each.kind in names and not each.reason}

    def locate(self, url: str) -> list[Cell]:
        """Every value that the page's template finds in it, those of hidden columns too."""
        with Store.open(self.folder) as store, Ledger.open(self.folder) as ledger:
            stored = store.page_at(url)
            entry = ledger.entry(stored.url) if stored else None
            kind = next((kind for kind in Catalogue(store).kinds if entry and kind.id == entry.kind), None)
            if stored is None or kind is None:
                return []
            locations = kind.template.locate(store.load(stored))
        columns = {
            (spec.id, column.id): (spec.name, column)
            for spec in kind.specs.values()
            for column in spec.columns
        }
        return [
            Cell(*columns[at.table, at.column], at) for at in locations if (at.table, at.column) in columns
        ]

    def origin(self, row: Mapping[str, RawCell], column: str) -> tuple[str, Location | None]:
        """The page that a cell came from, and where in it. Give a row of `raw_rows`, and a column's id."""
        page = str(row.get(LIST_PAGE.id) if column.startswith(LISTED) else row["_page"])
        own = {key.removeprefix(LISTED): cell for key, cell in row.items()}
        column = column.removeprefix(LISTED)
        agreeing = [
            cell.location for cell in self.locate(page) if own.get(cell.column.id) == cell.location.value
        ]
        by_row = Counter((at.table, at.row) for at in agreeing)
        holders = (at for at in agreeing if at.column == column)
        return page, max(holders, key=lambda at: by_row[at.table, at.row], default=None)
