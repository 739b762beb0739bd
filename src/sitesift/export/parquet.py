"""Parquet, through pyarrow."""

from typing import BinaryIO

from sitesift.errors import import_extra
from sitesift.parallel import batched
from sitesift.tables.frames import to_arrow
from sitesift.tables.table import Table

# Batches in a row group: large enough to compress and scan well, small enough that memory stays flat.
_BATCHES_A_GROUP = 16


def write_parquet(table: Table, stream: BinaryIO) -> None:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    batches = to_arrow(table)
    with parquet.ParquetWriter(stream, batches.schema, compression="zstd") as writer:
        for group in batched(batches, _BATCHES_A_GROUP):
            writer.write_table(arrow.Table.from_batches(group))
