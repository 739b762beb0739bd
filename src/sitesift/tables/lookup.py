"""Arrays that sort and filter a column without reading its rows.

A large table keeps them in files beside its rows, so that a million rows answer in a moment.
"""

import math
import re
import tempfile
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from sitesift.cells.values import Cell, read_cells
from sitesift.files import replacing
from sitesift.tables.table import Field, Table, TableColumn

# Texts that agree this far keep the order of their rows.
_SORTED_BYTES = 160
# Searched at a time: small enough to stay in the processor's cache.
_WINDOW = 1 << 18
# With this many rows to a hit, finding each hit's row is quicker than going through the rows.
_SPARSE = 3
_ACCENTS = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True, slots=True)
class Lookup:
    text: NDArray[np.uint8]  # every cell as displayed and folded, each ended by a zero
    ends: NDArray[np.int64]  # where those zeros are
    order: NDArray[np.int32]  # the rows that have a value, lowest first
    keys: NDArray[np.float64]  # numbers and dates as numbers; empty for text

    def mark_containing(self, needle: str, found: NDArray[np.bool_]) -> None:
        """Set `found` for each row whose cell contains the needle."""
        wanted = folded(needle).encode(errors="replace")
        if not wanted:
            return
        starts = np.arange(0, len(self.text) + _WINDOW, _WINDOW)
        rows = np.searchsorted(self.ends, starts).tolist()
        for start, first, last in zip(starts.tolist(), rows, rows[1:], strict=False):
            marks, ends = found[first : last + 1], self.ends[first : last + 1]
            if marks.all():
                continue
            hits = _hits(self.text[start : start + _WINDOW + len(wanted) - 1], wanted)
            if np.count_nonzero(hits) * _SPARSE < len(ends):
                marks[np.searchsorted(ends, start + np.flatnonzero(hits))] = True
            else:
                marks |= np.logical_or.reduceat(hits, np.concatenate([[0], ends[:-1] - start]))

    def mark_equal(self, value: str, found: NDArray[np.bool_], *, is_list: bool) -> None:
        """Set `found` for each row whose cell is the value, or with `is_list` has it as a member."""
        wanted = folded(value).encode(errors="replace")
        lengths = np.diff(self.ends, prepend=-1) - 1
        holds = np.full(len(found), not wanted)
        self.mark_containing(value, holds)
        found |= holds & (lengths == len(wanted))
        for row in np.flatnonzero(holds & ~found) if is_list and wanted else ():
            end = self.ends[row]
            found[row] = wanted in self.text[end - lengths[row] : end].tobytes().split(b" | ")


def _hits(window: NDArray[np.uint8], wanted: bytes) -> NDArray[np.bool_]:
    """For each place in the window, whether `wanted` begins there."""
    hits: NDArray[np.bool_] = window == wanted[0]
    for offset, byte in enumerate(wanted[1:], 1):
        if not hits.any():
            break
        hits[:-offset] &= window[offset:] == byte
    hits[max(len(window) - len(wanted) + 1, 0) :] = False
    return hits


def folded(text: str) -> str:
    """Without case or Latin accents, so that "cafe" finds "Café" and they sort together."""
    return (
        text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    )


def sort_key(cell: Cell) -> float:
    if isinstance(cell, date):
        moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return cell if isinstance(cell, int | float) else math.nan


def stored_lookups(table: Table, stems: dict[TableColumn, Path]) -> list[Lookup]:
    """Lookups from the files that begin with these stems, which are made first where they are missing."""
    parts = [part.name for part in fields(Lookup)]
    missing = [column for column, stem in stems.items() if not Path(f"{stem}.{parts[-1]}.npy").exists()]
    for column, lookup in zip(missing, make_lookups(table, missing), strict=True):
        for part in parts:
            with replacing(Path(f"{stems[column]}.{part}.npy")) as temporary, temporary.open("wb") as stream:
                np.save(stream, getattr(lookup, part))
    return [
        Lookup(*(np.asarray(np.load(f"{stem}.{part}.npy", mmap_mode="r")) for part in parts))
        for stem in stems.values()
    ]


def make_lookups(table: Table, columns: Sequence[TableColumn]) -> Iterator[Lookup]:
    """One pass over the rows, of which there must be some; then one column at a time in memory."""
    if not columns:
        return
    with ExitStack() as stack:
        drafts = [_Draft(column, stack.enter_context(tempfile.TemporaryFile())) for column in columns]
        for batch in table.source():
            for draft in drafts:
                draft.add(read_cells(batch[draft.field.column.id], draft.field.column.type)[0])
        yield from (draft.finish() for draft in drafts)


class _Draft:
    def __init__(self, column: TableColumn, scratch: IO[bytes]) -> None:
        self.field = Field(column.name, column.type.kind, column)
        self._scratch = scratch
        self._keys = array("d")

    def add(self, cells: Sequence[Cell]) -> None:
        if self.field.is_ordered:
            distinct = set(cells)
            self._keys.extend(map({cell: sort_key(cell) for cell in distinct}.__getitem__, cells))
            texts = list(map({cell: self.field.display(cell) for cell in distinct}.__getitem__, cells))
        else:
            texts = [cell if isinstance(cell, str) else self.field.display(cell) for cell in cells]
        joined = "\0".join(texts)
        if joined.count("\0") >= len(texts):
            joined = "\0".join(text.replace("\0", " ") for text in texts)
        self._scratch.write(f"{folded(joined)}\0".encode())

    def finish(self) -> Lookup:
        self._scratch.flush()
        text = np.asarray(np.memmap(self._scratch, np.uint8, "r"))
        starts = range(0, len(text), _WINDOW)
        ends = np.concatenate(
            [np.flatnonzero(text[start : start + _WINDOW] == 0) + start for start in starts]
        )
        keys = np.array(self._keys)
        if self.field.is_ordered:
            order = np.argsort(keys, kind="stable")[: np.count_nonzero(~np.isnan(keys))]
        else:
            order = _text_order(text, ends)
        return Lookup(text, ends, order.astype(np.int32), keys)


def _text_order(text: NDArray[np.uint8], ends: NDArray[np.int64]) -> NDArray[np.intp]:
    """A radix sort, four bytes a round, that goes on only with the rows that are still tied."""
    starts = np.concatenate([[0], ends[:-1] + 1])
    order = np.flatnonzero(ends > starts)
    places = np.arange(len(order))  # in `order`, of the tied rows
    ties = np.zeros(len(order), np.int64)  # which tie each of them is in
    for offset in range(0, _SORTED_BYTES, 4):
        rows = order[places]
        first, last = starts[rows] + offset, ends[rows]
        if not (first < last).any():
            break
        for step in range(4):
            ties = ties << 8 | text[np.minimum(first + step, last)]
        ranks = np.argsort(ties, kind="stable")
        order[places], ties = rows[ranks], ties[ranks]
        new = np.concatenate([[True], ties[1:] != ties[:-1], [True]])
        tied = ~(new[:-1] & new[1:]) & (ties & 0xFF != 0)
        places, ties = places[tied], np.cumsum(new[:-1])[tied]
    return order
