"""Parquet, through pyarrow."""

from typing import BinaryIO

from sitesift.errors import import_extra
from sitesift.parallel import batched
from sitesift.tables.frames import strict_batches, strict_fields
from sitesift.tables.table import Table

# Batches in a row group: large enough to compress and scan well, small enough that memory stays flat.
_BATCHES_A_GROUP = 16


def write_parquet(table: Table, stream: BinaryIO) -> None:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    types = {"text": arrow.string(), "url": arrow.string(), "integer": arrow.int64(), "date": arrow.date32()}
    types |= {"datetime": arrow.timestamp("us"), "instant": arrow.timestamp("us", "UTC")}
    schema = arrow.schema(
        (field.name, arrow.list_(arrow.string()) if field.many else types.get(field.kind, arrow.float64()))
        for field in strict_fields(table)
    )
    batches = (arrow.record_batch(cells, schema=schema) for cells in strict_batches(table))
    with parquet.ParquetWriter(stream, schema, compression="zstd") as writer:
        for group in batched(batches, _BATCHES_A_GROUP):
            writer.write_table(arrow.Table.from_batches(group))
