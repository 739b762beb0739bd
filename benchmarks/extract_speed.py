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


def compare(site: str, extract: list[object], pages: Path, runs: int) -> list[list[str]]:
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
            site,
            name,
            *(f"{each.seconds:.2f}", f"{each.cpu_seconds:.2f}", f"{each.peak_megabytes:.0f}"),
            *(f"{parsel.seconds / each.seconds:.1f}x", f"{parsel.cpu_seconds / each.cpu_seconds:.1f}x"),
        ]
        for name, each in timings.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detail", type=Path, help="a folder of product pages")
    parser.add_argument("list", type=Path, help="a folder of list pages")
    parser.add_argument("--pages", type=int, default=2000, help="the pages are repeated to this many")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    speeds, memories = [], []
    for site, source in (("detail", args.detail), ("list", args.list)):
        with tempfile.TemporaryDirectory() as scratch:
            template = Path(scratch, "template.json")
            time_command([*SITESIFT, "learn", source, "-o", template])
            extract = [*SITESIFT, "extract", "--template", template, "--format", "jsonl"]
            folders = {n: copies(source, Path(scratch, str(n)), n) for n in (args.pages, 10 * args.pages)}
            speeds += compare(site, extract, folders[args.pages], args.runs)
            for count, folder in folders.items():
                timing = time_command([*extract, folder])
                memories.append((site, f"{count:,}", f"{timing.seconds:.2f}", f"{timing.peak_megabytes:.0f}"))
    figures = ("Seconds", "CPU seconds", "Peak MB", "Speed against parsel", "Per CPU second")
    print_table(("Site", f"Command, on {args.pages:,} pages", *figures), speeds)
    print()
    print_table(("Site", "Pages", "Seconds", "Peak MB of any process"), memories)


if __name__ == "__main__":
    main()
