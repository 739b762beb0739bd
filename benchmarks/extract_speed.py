"""`extract --template` beside four hand-written selectors in parsel and selectolax, as whole commands.

Each site's pages are repeated to the same number of bytes. A ratio above 1 means that sitesift is faster.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

from extract_peers.selectors_by_site import SITES
from timing import SITESIFT, Timing, median, print_table, time_command

from sitesift.extraction.learning import learn
from sitesift.extraction.template import Template
from sitesift.models import Page

PEERS = Path(__file__).resolve().parent / "extract_peers"
COMMANDS = ("parsel", "selectolax", "every column", "four columns")
RATIOS = [(ours, peer, unit) for ours in COMMANDS[2:] for peer in COMMANDS[:2] for unit in ("CPU", "clock")]


def peer(name: str, site: str, folder: Path) -> list[str]:
    return [sys.executable, str(PEERS / f"with_{name}.py"), site, str(folder)]


def copies(pages: list[Page], folder: Path, count: int) -> Path:
    folder.mkdir()
    for number in range(count):
        if number < len(pages):
            (folder / f"{number}.html").write_bytes(pages[number].body)
        else:
            (folder / f"{number}.html").hardlink_to(folder / f"{number % len(pages)}.html")
    return folder


def same_four(template: Template, pages: list[Page], peer_rows: list[dict[str, str]]) -> list[str]:
    """The main table's columns whose first cells are most like those that the selectors give."""
    table = template.tables[0]
    ids = frozenset(column.id for column in table.columns)
    rows = [row for page in pages for row in template.read(page, ids).rows.get(table.id, ())]
    if len(rows) != len(peer_rows):
        print(f"{table.name}: {len(rows)} rows, and the selectors give {len(peer_rows)}", file=sys.stderr)
    cells = {c.name: [str(row.get(c.id, ""))[:150] for row in rows[:5]] for c in table.columns}
    chosen = []
    for field in list(peer_rows[0])[1:]:
        wanted = [" ".join((row[field] or "").split())[:150] for row in peer_rows[:5]]
        likeness = {
            name: sum(SequenceMatcher(None, *pair).ratio() for pair in zip(wanted, texts, strict=False))
            for name, texts in cells.items()
            if name not in chosen
        }
        chosen.append(max(likeness, key=likeness.__getitem__))
    return chosen


def measure(source: Path, scratch: Path, megabytes: int, runs: int) -> tuple[list[object], dict[str, Timing]]:
    """A description of the site's job, and each command's median run."""
    site = source.parent.name
    pages = [Page(path.resolve().as_uri(), path.read_bytes()) for path in sorted(source.iterdir())]
    template = learn(pages)
    template.save(scratch / "template.json")
    lines = subprocess.check_output(peer("selectolax", site, source)).splitlines()
    four = same_four(template, pages, list(map(json.loads, lines)))
    size = sum(len(page.body) for page in pages) // len(pages)
    folder = copies(pages, scratch / "pages", count := megabytes * 10**6 // size)
    extract = [*SITESIFT, "extract", folder, "--template", scratch / "template.json", "--format", "jsonl"]
    commands = [
        peer("parsel", site, folder),
        peer("selectolax", site, folder),
        extract,
        [*extract, "--table", template.tables[0].name, "--columns", ",".join(four)],
    ]
    rounds = [list(map(time_command, commands)) for _ in range(runs)]
    every = sum(len(table.shown) for table in template.tables if not table.hidden)
    job = [
        site,
        "list" if SITES[site].record else "detail",
        size // 1000,
        f"{count:,}",
        every,
        ", ".join(four),
    ]
    return job, dict(zip(COMMANDS, map(median, zip(*rounds, strict=True)), strict=True))


def ratio(timings: dict[str, Timing], ours: str, theirs: str, unit: str) -> float:
    a, b = timings[theirs], timings[ours]
    return a.cpu_seconds / b.cpu_seconds if unit == "CPU" else a.seconds / b.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, help="a folder that holds SITE/pages/ for each site")
    parser.add_argument("--only", nargs="+", choices=SITES, default=list(SITES), metavar="SITE")
    parser.add_argument("--megabytes", type=int, default=100, help="of pages, for each site")
    parser.add_argument("--runs", type=int, default=1)
    args = parser.parse_args()
    results = []
    for site in args.only:
        with tempfile.TemporaryDirectory() as scratch:
            results.append(measure(args.sites / site / "pages", Path(scratch), args.megabytes, args.runs))
    print_table(
        [
            "Site",
            "Kind",
            "KB",
            "Pages",
            "Columns",
            "The four",
            *(f"{c}, CPU / clock s" for c in COMMANDS),
            "Peak MB",
        ],
        (
            [
                *job,
                *(f"{each.cpu_seconds:.2f} / {each.seconds:.2f}" for each in timings.values()),
                f"{timings['every column'].peak_megabytes:.0f}",
            ]
            for job, timings in results
        ),
    )
    print()
    summary = []
    for compared in RATIOS:
        ratios = {job[0]: ratio(timings, *compared) for job, timings in results}
        worst = min(ratios, key=ratios.__getitem__)
        summary.append(
            [*compared, f"{statistics.median(ratios.values()):.2f}x", f"{ratios[worst]:.2f}x", worst]
        )
    print_table(["sitesift", "Against", "By", "Median", "Worst", "Worst site"], summary)


if __name__ == "__main__":
    main()
