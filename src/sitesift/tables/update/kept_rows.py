"""Rows that the first release read, which stand for as long as their page is unchanged.

A translated template cannot always read what the original did. So the ledger keeps those rows.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from sitesift.tables.keys import Cells
from sitesift.tables.kinds import Kind

KEPT = "format 1"  # their reader in the ledger, whose content is pairs of a table's id and a row

Rows: TypeAlias = Mapping[str, Sequence[Cells]]  # by the id of a table's spec


def kept_rows(pairs: Iterable[tuple[str, Cells]], kind: Kind) -> Rows:
    """Of those tables that the kind still has, with every column that they fill."""
    by_table = defaultdict(list)
    for table_id, cells in pairs:
        by_table[table_id].append(cells)
    return {
        spec.id: rows
        for table_id, spec in kind.specs.items()
        if (rows := by_table.get(table_id)) and set().union(*rows) <= {column.id for column in spec.columns}
    }


def with_kept(read: Rows, kept: Rows) -> Rows:
    """Where the rows line up, they also get the cells of columns that were added since."""
    rows = dict(read)
    for spec_id, old in kept.items():
        new, known = read.get(spec_id, ()), set[str]().union(*old)
        added = [{id_: cell for id_, cell in row.items() if id_ not in known} for row in new]
        rows[spec_id] = (
            [{**more, **row} for more, row in zip(added, old, strict=True)] if len(new) == len(old) else old
        )
    return rows
