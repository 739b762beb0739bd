"""`extract --template` beside hand-written selectors, as whole commands, on pages of books.toscrape.com."""

import argparse
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from timing import SITESIFT, median, print_table, time_command

PEERS = Path(__file__).resolve().parent / "extract_peers"
# The columns that the peers' selectors give.
COLUMNS = {"detail": "title,price,availability,product_description", "list": "title,price,availability,url"}


def copies(source: Path, folder: Path, count: int) -> Path:
    folder.mkdir()
    bodies = [path.read_bytes() for path in sorted(source.iterdir())]
    for number, body in zip(range(count), cycle(bodies)):
        if number < len(bodies):
            (folder / f"{number}.html").write_bytes(body)
        else:
            (folder / f"{number}.html").hardlink_to(folder / f"{number % len(bodies)}.html")
    return folder


def compare(site: str, source: Path, scratch: Path, count: int, runs: int) -> list[list[str]]:
    template, pages = scratch / "template.json", copies(source, scratch / "pages", count)
    time_command([*SITESIFT, "learn", source, "-o", template])
    extract = [*SITESIFT, "extract", "--template", template, "--format", "jsonl"]
    commands = {
        "parsel, 4 selectors": [sys.executable, PEERS / "with_parsel.py", site, pages],
        "selectolax, 4 selectors": [sys.executable, PEERS / "with_selectolax.py", site, pages],
        "sitesift, every column": [*extract, pages],
        "sitesift, 4 columns": [*extract, pages, "--columns", COLUMNS[site]],
    }
    rounds = [[time_command(command) for command in commands.values()] for _ in range(runs)]
    timings = dict(zip(commands, map(median, zip(*rounds, strict=True)), strict=True))
    parsel = timings["parsel, 4 selectors"]
    return [
        [
            *(site, f"{count:,}", name),
            *(f"{each.seconds:.2f}", f"{each.cpu_seconds:.2f}", f"{each.peak_megabytes:.0f}"),
            *(f"{parsel.seconds / each.seconds:.1f}x", f"{parsel.cpu_seconds / each.cpu_seconds:.1f}x"),
        ]
        for name, each in timings.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detail", type=Path, help="a folder of product pages")
    parser.add_argument("list", type=Path, help="a folder of list pages")
    parser.add_argument("--pages", type=int, nargs="+", default=[2000], help="the pages are repeated to this")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    rows = []
    for site, source in (("detail", args.detail), ("list", args.list)):
        for count in args.pages:
            with tempfile.TemporaryDirectory() as scratch:
                rows += compare(site, source, Path(scratch), count, args.runs)
    figures = ("Seconds", "CPU seconds", "Peak MB", "Speed against parsel", "Per CPU second")
    print_table(("Site", "Pages", "Command", *figures), rows)


if __name__ == "__main__":
    main()
