"""A table's columns, as they are stored and as they are written out."""

from dataclasses import dataclass

from sitesift.cells.types import TEXT, ColumnType, Kind
from sitesift.cells.values import Cell


@dataclass(frozen=True, slots=True)
class TableColumn:
    """A column as it is stored: displayed text, and the type to read it by."""

    id: str
    name: str
    hidden: bool = False
    type: ColumnType = TEXT
    filled: int = 0
    many: bool = False  # some cells hold lists
    strays: int = 0  # values that the type cannot read
    note: str = ""
    chosen: str | None = None  # the type that the user set
    structured: bool = False  # from JSON-LD, microdata or JSON
    references: str = ""  # the id of the table whose `_key` it holds
    role: str = ""  # what its values are to their rows, such as "price"
    languages: str = ""  # those of its pages, with spaces between


@dataclass(frozen=True, slots=True)
class Field:
    """A column as it is written out. A price gives more than one: see `ColumnType.companions`."""

    name: str
    kind: Kind
    column: TableColumn

    @property
    def has_strays(self) -> bool:
        return self.column.strays > 0 and self.kind != "text"

    @property
    def is_numeric(self) -> bool:
        return self.kind != "text" and self.column.type.is_numeric

    @property
    def is_ordered(self) -> bool:
        """Whether its values are numbers or dates, which sort and compare by value."""
        return self.kind not in ("text", "url")

    def display(self, cell: Cell) -> str:
        """A cell for people to read."""
        if isinstance(cell, float) and self.kind == "price" and round(cell, 2) == cell:
            return f"{cell:.2f}"
        return as_text(cell) + ("%" if isinstance(cell, float) and self.kind == "percent" else "")


def unused_name(name: str, taken: set[str]) -> str:
    """`name`, numbered if need be, and added to `taken`. Case is ignored, as in spreadsheets and SQL."""
    candidate, number = name, 1
    while candidate.casefold() in taken:
        number += 1
        candidate = f"{name}_{number}"
    taken.add(candidate.casefold())
    return candidate


def as_text(cell: Cell) -> str:
    """A cell for places that hold only text."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list):
        return " | ".join(cell)
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, bool):
        return "true" if cell else "false"
    return "" if cell is None else str(cell)
