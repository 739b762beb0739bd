"""A finished table: named, typed columns over rows that are read a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeAlias

from sitesift.models import RawCell
from sitesift.tables.types import TEXT, ColumnType, Kind
from sitesift.tables.values import Cell, read_cells

if TYPE_CHECKING:
    import pandas
    import polars

# Some rows of a table, as the cells of each column by its id.
RawBatch: TypeAlias = dict[str, Sequence[RawCell]]
Row: TypeAlias = tuple[Cell, ...]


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


@dataclass(frozen=True, slots=True)
class Field:
    """A column as it is written out. A price column gives two: the amount and the currency."""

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


@dataclass(frozen=True, slots=True, repr=False)
class Table:
    """Iterate over it for rows as dicts, as often as you like. Rows stay on disk until they are read."""

    id: str
    name: str
    columns: tuple[TableColumn, ...]
    length: int
    source: Callable[[], Iterator[RawBatch]]

    @property
    def shown(self) -> list[TableColumn]:
        return [column for column in self.columns if not column.hidden]

    @property
    def fields(self) -> list[Field]:
        taken = {column.name.casefold() for column in self.shown}
        fields = []
        for column in self.shown:
            fields.append(Field(column.name, column.type.kind, column))
            if column.type.kind == "price":
                fields.append(Field(unused_name(f"{column.name}_currency", taken), "text", column))
        return fields

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def notes(self) -> list[str]:
        """What the user should know about the types: values kept as text, and why."""
        return [f"{self.name}: column {column.name} {column.note}." for column in self.shown if column.note]

    def batches(self) -> Iterator[list[Sequence[Cell]]]:
        """Some rows at a time, as the typed cells of each field."""
        shown = self.shown
        for batch in self.source():
            yield [cells for column in shown for cells in read_cells(batch[column.id], column.type)]

    def rows(self) -> Iterator[Row]:
        """Typed rows, in the order of `fields`."""
        return chain.from_iterable(zip(*batch, strict=True) for batch in self.batches())

    def raw_rows(self) -> Iterator[dict[str, RawCell]]:
        """Displayed text by column id, hidden columns included."""
        for batch in self.source():
            for cells in zip(*batch.values(), strict=True):
                yield dict(zip(batch, cells, strict=True))

    def head(self, count: int = 5) -> list[Row]:
        return list(islice(self.rows(), count))

    def raw(self) -> "Table":
        """The same table with typing off."""
        return replace(self, columns=tuple(replace(c, type=TEXT, strays=0, note="") for c in self.columns))

    def relabelled(self, labels: Iterable[tuple[str, str, bool]]) -> "Table":
        """The same rows under these columns, each given as (id, name, hidden), in this order."""
        by_id = {column.id: column for column in self.columns}
        columns = (replace(by_id[key], name=name, hidden=hidden) for key, name, hidden in labels)
        return replace(self, columns=tuple(columns))

    def to_pandas(self) -> "pandas.DataFrame":
        from sitesift.tables.frames import to_pandas

        return to_pandas(self)

    def to_polars(self) -> "polars.DataFrame":
        from sitesift.tables.frames import to_polars

        frame: polars.DataFrame = to_polars(self)
        return frame

    def __iter__(self) -> Iterator[dict[str, Cell]]:
        names = self.names
        return (dict(zip(names, row, strict=True)) for row in self.rows())

    def __len__(self) -> int:
        return self.length

    def __repr__(self) -> str:
        return f"<Table {self.name}: {self.length:,} rows of {', '.join(self.names)}>"

    def _repr_html_(self) -> str:
        from sitesift.tables.frames import to_html

        return to_html(self)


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
    return "" if cell is None else str(cell)
