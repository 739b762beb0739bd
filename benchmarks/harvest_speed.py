"""A whole harvest (crawl, tables and index) beside stock Scrapy's crawl alone, behind a loopback server."""

import argparse
import sys
import tempfile
from pathlib import Path

from crawl_speed import run
from serve import serving_folder
from timing import SITESIFT, Timing, median, print_table, time_command


def harvest(start: str) -> tuple[Timing, int]:
    """One harvest, and how many tables it gave."""
    with tempfile.TemporaryDirectory() as scratch:
        timing = time_command([*SITESIFT, "harvest", start, "-o", scratch])
        return timing, len(list(Path(scratch).glob("tables/*.csv")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it has an index.html")
    parser.add_argument("--scrapy", default=sys.executable, metavar="PYTHON", help="one that has Scrapy")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    with serving_folder(args.folder) as origin:
        start = f"{origin}/index.html"
        rounds = [(harvest(start), run("scrapy_stock", start, args.scrapy)) for _ in range(args.runs)]
    rows = []
    jobs = (("sitesift harvest", "tables"), ("Scrapy, stock, crawl only", "pages"))
    for (name, unit), results in zip(jobs, zip(*rounds, strict=True), strict=True):
        timing = median([timing for timing, _ in results])
        figures = (f"{timing.seconds:.2f}", f"{timing.cpu_seconds:.2f}", f"{timing.peak_megabytes:.0f}")
        rows.append((name, f"{results[0][1]:,} {unit}", *figures))
    print_table(("Command", "Gives", "Seconds", "CPU seconds", "Peak MB"), rows)


if __name__ == "__main__":
    main()
