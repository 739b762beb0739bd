"""Finding a table's row among the values of the page that it came from."""

from collections.abc import Mapping

from sitesift.api.collection import Cell
from sitesift.models import RawCell
from sitesift.tables.update.assembly import LIST_PAGE
from sitesift.tables.update.joins import LISTED


def page_of(row: Mapping[str, RawCell], column: str) -> str:
    """A joined row has two pages: the item's own, and its list."""
    return str(row[LIST_PAGE.id if column.startswith(LISTED) else "_page"])


def find_row(row: Mapping[str, RawCell], column: str, cells: list[Cell]) -> tuple[list[Cell], Cell | None]:
    """Of the `cells` of the column's page, those of this row, and the column's own among them.

    There are none where the item has left the page.
    """
    prefix = LISTED if page_of(row, column) == row.get(LIST_PAGE.id) else ""
    records: dict[tuple[str, int], list[Cell]] = {}
    for cell in cells:
        records.setdefault((cell.location.table, cell.location.row), []).append(cell)

    def differs(cell: Cell) -> bool:
        """A link may differ by its tracking parameters."""
        value = cell.location.value
        return row.get(prefix + cell.column.id, value) != value and cell.column.source != "link"

    def agreement(record: list[Cell]) -> int:
        return sum(cell.location.value in row.values() for cell in record)

    # A table of chosen fields has ids of its own, so there only the values tell.
    of_table = [each for each in records.values() if any(prefix + cell.column.id in row for cell in each)]
    alike = (each for each in of_table or records.values() if agreement(each) and not any(map(differs, each)))
    record = max(alike, key=agreement, default=[])
    holders = [cell for cell in record if prefix + cell.column.id == column]
    holders += [cell for cell in record if cell.location.value == row[column]]
    return record, next(iter(holders), None)
