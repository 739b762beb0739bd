"""How well `extract` tells sites apart in one folder of pages under meaningless names."""

import argparse
import json
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

from timing import SITESIFT, print_table

PAGES_A_SITE = 10


def mix(sites: list[Path], folder: Path, seed: int) -> dict[str, str]:
    """Returns the site of each file."""
    random, origins = Random(seed), {}
    for site in sites:
        pages = sorted(site.glob("pages/*"))
        for page in random.sample(pages, min(PAGES_A_SITE, len(pages))):
            copy = folder / f"{random.getrandbits(48):012x}.html"
            copy.write_bytes(page.read_bytes())
            origins[str(copy)] = site.name
    return origins


def score(sites: list[Path], seed: int) -> tuple[object, ...]:
    with tempfile.TemporaryDirectory() as scratch:
        origins = mix(sites, Path(scratch), seed)
        command = [*SITESIFT, "extract", scratch, "--format", "jsonl", "--raw"]
        lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    tables = defaultdict(set)
    for row in map(json.loads, lines):
        tables[row["_table"]].add(row["_page"])
    shares = [Counter(origins[page] for page in pages) for pages in tables.values()]
    together = sum(max(share[site.name] for share in shares) for site in sites)
    mixed = sum(len(share) > 1 for share in shares)
    return seed, len(sites), len(origins), len(tables), mixed, f"{together / len(origins):.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, help="a folder with SITE/pages/ for each site")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    sites = sorted(pages.parent for pages in args.sites.glob("*/pages"))
    header = (
        "Seed",
        "Sites",
        "Pages",
        "Tables",
        "Tables that mix sites",
        "Pages in their site's largest table",
    )
    print_table(header, [score(sites, seed) for seed in range(args.seeds)])


if __name__ == "__main__":
    main()
