"""Time and peak memory of each export, at a tenth of a million rows and at a million.

python benchmarks/exports.py
"""

import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import print_table, time_command

from sitesift.export import FORMATS
from sitesift.export.formats import write
from sitesift.tables.builder import build_table
from sitesift.tables.table import TableColumn

SIZES = (100_000, 1_000_000)
COLUMNS = ("name", "price", "added", "url")


def rows(count: int) -> Iterator[dict[str, str]]:
    chance = random.Random(0)
    for number in range(count):
        price, added = f"£{chance.uniform(1, 2000):,.2f}", f"{number % 28 + 1} March {2000 + number % 25}"
        yield dict(
            zip(COLUMNS, (f"Lamp {number}", price, added, f"https://shop.example/{number}"), strict=True)
        )


def export(count: int, format: str) -> None:
    """Rows are made, typed and written, as `extract` does it."""
    table = build_table("t", "lamps", [TableColumn(name, name) for name in COLUMNS], rows(count), ["en"])
    with tempfile.TemporaryDirectory() as folder:
        write([table], Path(folder, "out"), format)


def measured(format: str) -> list[str]:
    timings = [time_command([sys.executable, __file__, size, format]) for size in SIZES]
    return [format, *(f"{each.seconds:.1f} s, {each.peak_megabytes:.0f} MB" for each in timings)]


if __name__ == "__main__":
    if len(sys.argv) == 3:
        export(int(sys.argv[1]), sys.argv[2])
    else:
        print_table(["Format", *(f"{size:,} rows" for size in SIZES)], map(measured, FORMATS[1:]))
