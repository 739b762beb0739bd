"""Rows in, a typed table out, in flat memory.

Types need every value, so rows wait in a temporary file. `pack` does the work, and may run in any process.
"""

import marshal
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sitesift.cells.deciding import CellColumn, Verdict, apply_type, decide_types, type_of_measure
from sitesift.cells.measures import Measure
from sitesift.cells.types import TEXT, ColumnType, Evidence, observe, observe_measure
from sitesift.models import RawCell
from sitesift.parallel import batched
from sitesift.tables.table import RawBatch, Table, TableColumn

BATCH_ROWS = 2000
_IN_MEMORY_BYTES = 8 << 20


class Packed(NamedTuple):
    """Some rows, ready to cross between processes, with what their values say about each column."""

    length: int
    cells: bytes
    evidence: dict[str, Evidence]


def pack(
    ids: Sequence[str],
    rows: Sequence[Mapping[str, RawCell]],
    languages: Iterable[str | None] = (),
    *,
    raw: bool = False,
) -> Packed:
    """Rows map column ids to cells, and may leave blanks out. `languages` are their pages' `lang`."""
    spoken = {language.lower() for language in languages if language}
    cells = {key: [row.get(key) for row in rows] for key in ids}
    evidence = {key: observe(cells[key], spoken, typed=not raw and key != "_key") for key in ids}
    return Packed(len(rows), marshal.dumps(cells), evidence)


class TableBuilder:
    """Of each column, give the id, the name and whether it is hidden; the rest is worked out."""

    def __init__(self, table_id: str, name: str, columns: Sequence[TableColumn]) -> None:
        self._id, self._name, self._columns = table_id, name, columns
        self._evidence = {column.id: Evidence() for column in columns}
        self._length = 0
        self._spans: list[tuple[int, int]] = []
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (it lives with the table)
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def add(self, packed: Packed) -> None:
        if not packed.length:
            return
        self._length += packed.length
        self._spans.append((self._file.seek(0, 2), self._file.write(packed.cells)))
        for key, evidence in packed.evidence.items():
            self._evidence[key].add(evidence)

    def table(self, known: Mapping[str, ColumnType] | None = None) -> Table:
        """`known` holds types from an earlier run, by column id."""
        asked = [_asked(column) for column in self._columns]
        evidence = self._evidence | {c.id: self._loosely(c.id) for c in asked if c.is_loose}
        return self._table(decide_types(asked, evidence, known or {}, self._measured))

    def table_typed_as(self, types: Mapping[str, ColumnType]) -> Table:
        """With these types, by column id, whatever the values are. The values decide the other columns'."""
        others = [_asked(column) for column in self._columns if column.id not in types]
        decided = iter(decide_types(others, self._evidence, {}, self._measured))
        return self._table(
            [self._apply(c, types[c.id]) if c.id in types else next(decided) for c in self._columns]
        )

    def _apply(self, column: TableColumn, given: ColumnType) -> Verdict:
        evidence = self._evidence[column.id]
        if given.name == "text" or evidence.many or not evidence.forms:
            return Verdict(TEXT)
        if given.measure:
            evidence = self._measured(column.id, given.measure)
            given = type_of_measure(given.measure, evidence, given)
        elif given.loose:
            evidence = self._loosely(column.id)
        verdict = apply_type(_asked(column), given, evidence)
        return verdict if verdict.strays < evidence.filled else Verdict(TEXT, note=verdict.note)

    def _table(self, verdicts: Sequence[Verdict]) -> Table:
        columns = []
        for column, verdict in zip(self._columns, verdicts, strict=True):
            seen = self._evidence[column.id]
            languages = " ".join(sorted(seen.languages))
            columns.append(
                replace(column, filled=seen.filled, many=seen.many, languages=languages, **verdict._asdict())
            )
        return Table(self._id, self._name, tuple(columns), self._length, self._batches)

    def _measured(self, key: str, measure: Measure) -> Evidence:
        """A second look at a column whose values stand among words."""
        evidence = Evidence()
        for batch in self._batches():
            evidence.add(observe_measure(batch[key], self._evidence[key].languages, measure))
        return evidence

    def _loosely(self, key: str) -> Evidence:
        """A second look at a column that the user says holds numbers."""
        first, evidence = self._evidence[key], Evidence()
        for batch in self._batches():
            evidence.add(observe(batch[key], first.languages, typed=bool(first.forms), loose=True))
        return evidence

    def _batches(self) -> Iterator[RawBatch]:
        for start, size in self._spans:
            with self._lock:
                self._file.seek(start)
                cells = self._file.read(size)
            yield marshal.loads(cells)


def _asked(column: TableColumn) -> CellColumn:
    return CellColumn(column.id, column.name, column.chosen, column.structured, column.role)


def build_table(
    table_id: str,
    name: str,
    columns: Sequence[TableColumn],
    rows: Iterable[Mapping[str, RawCell]],
    languages: Sequence[str | None] = (),
    known: Mapping[str, ColumnType] | None = None,
) -> Table:
    """A table from a stream of rows in this process."""
    builder = TableBuilder(table_id, name, columns)
    ids = [column.id for column in columns]
    for batch in batched(rows, BATCH_ROWS):
        builder.add(pack(ids, batch, languages))
    return builder.table(known)
