"""Whole crawl commands side by side, on folders of HTML behind a loopback server."""

import argparse
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from serve import serving_folder
from timing import SITESIFT, Timing, median, print_table, time_command

PEERS = Path(__file__).resolve().parent / "crawl_peers"
WGET = ["wget", "--quiet", "--recursive", "--level=inf", "--follow-tags=a", "--no-proxy"]


def run(name: str, start: str, python: str) -> tuple[Timing, int]:
    """One crawl, and how many pages it kept."""
    with tempfile.TemporaryDirectory() as scratch:
        if name == "wget":  # it exits with 8 after any 404
            return time_command([*WGET, start], scratch, check=False), len([*Path(scratch).rglob("*.html")])
        if name == "sitesift":
            timing = time_command([*SITESIFT, "crawl", start, "-o", scratch])
        else:
            timing = time_command([python, PEERS / f"{name}.py", start, scratch], scratch)
        with closing(sqlite3.connect(next(Path(scratch).glob("*.sqlite")))) as db:
            return timing, db.execute("SELECT count(*) FROM pages").fetchone()[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="each has an index.html")
    parser.add_argument("--scrapy", default=sys.executable, metavar="PYTHON", help="one that has Scrapy")
    parser.add_argument("--crawlee", metavar="PYTHON", help="one that has crawlee[parsel]")
    parser.add_argument(
        "--runs", type=int, default=5, help="of sitesift and tuned Scrapy; the others run once"
    )
    parser.add_argument("--tuned-only", action="store_true", help="leave out stock Scrapy and wget")
    args = parser.parse_args()
    once = ["crawlee_stock"] if args.crawlee else []
    once += [] if args.tuned_only else ["scrapy_stock", "wget"]
    rows = []
    for folder in args.folders:
        runs: dict[str, list[tuple[Timing, int]]] = {}
        with serving_folder(folder) as origin:
            for name in ["sitesift", "scrapy_tuned"] * args.runs + once:
                python = args.crawlee if name == "crawlee_stock" else args.scrapy
                runs.setdefault(name, []).append(run(name, f"{origin}/index.html", python))
        ours = median([timing for timing, _ in runs["sitesift"]])
        for name, results in runs.items():
            timing = median([timing for timing, _ in results])
            figures = (f"{timing.seconds:.2f}", f"{timing.cpu_seconds:.2f}", f"{timing.peak_megabytes:.0f}")
            ratio = f"{timing.cpu_seconds / ours.cpu_seconds:.2f}x"
            rows.append((folder.parent.name, name.replace("_", ", "), f"{results[0][1]:,}", *figures, ratio))
    print_table(
        ("Site", "Crawler", "Pages", "Seconds", "CPU seconds", "Peak MB", "CPU against sitesift"), rows
    )


if __name__ == "__main__":
    main()
