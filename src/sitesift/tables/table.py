"""A finished table: named, typed columns over rows that are read a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeAlias

from sitesift.cells.types import TEXT
from sitesift.cells.values import Cell, read_cells
from sitesift.models import RawCell
from sitesift.tables import frames
from sitesift.tables.columns import Field as Field
from sitesift.tables.columns import TableColumn as TableColumn
from sitesift.tables.columns import as_text as as_text
from sitesift.tables.columns import unused_name as unused_name

if TYPE_CHECKING:
    import pandas
    import polars

# Some rows of a table, as the cells of each column by its id.
RawBatch: TypeAlias = dict[str, Sequence[RawCell]]
Row: TypeAlias = tuple[Cell, ...]

_NOTEBOOK_ROWS = 10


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
            fields += [
                Field(unused_name(column.name + end, taken), "text", column) for end in column.type.companions
            ]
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
        return frames.to_pandas(self)

    def to_polars(self) -> "polars.DataFrame":
        frame: polars.DataFrame = frames.to_polars(self)
        return frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's stream interface, through which DuckDB and pyarrow read it. Needs the `parquet` extra."""
        return frames.to_arrow(self).__arrow_c_stream__(requested_schema)

    def __iter__(self) -> Iterator[dict[str, Cell]]:
        names = self.names
        return (dict(zip(names, row, strict=True)) for row in self.rows())

    def __len__(self) -> int:
        return self.length

    def __repr__(self) -> str:
        return f"<Table {self.name}: {self.length:,} rows of {', '.join(self.names)}>"

    def _repr_html_(self) -> str:
        return frames.to_html(self.name, self.fields, self.head(_NOTEBOOK_ROWS), self.length)
