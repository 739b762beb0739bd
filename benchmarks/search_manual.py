"""Search on the PostgreSQL manual: each SQL command by its name, and each entry of the manual's own index.

python benchmarks/search_manual.py MANUAL_FOLDER [--rank default likelihood semantic]
"""

import argparse
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from sitesift.api.add import add
from sitesift.api.search import search_many
from sitesift.models import Page
from sitesift.page.parse import parse
from sitesift.page.words import words

BOOK_INDEX = "bookindex.html"


def read(path):
    return parse(Page(path.as_uri(), path.read_bytes()))


def commands(manual):
    links = read(manual / "sql-commands.html").select(".refentrytitle a")
    return {link.text: {link.attr("href")} for link in links}


def index_entries(manual):
    """The manual's authors chose these pages for these terms."""
    entries = defaultdict(set)
    for term in read(manual / BOOK_INDEX).select(".indexdiv > dl > dt"):
        for link in term.select("a.indexterm"):
            if words(name := term.children[0].text.strip(", ")):
                entries[name.lower().lstrip("-")].add(link.attr("href").partition("#")[0])
    return entries


def places(folder, wanted, rank):
    """Where the first right page stands for each query, or 0."""
    for right, results in zip(
        wanted.values(), search_many(folder, wanted, rank=rank, details=False), strict=True
    ):
        names = [hit.url.rpartition("/")[2] for hit in results]
        yield next((place for place, name in enumerate(names, 1) if name in right), 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manual", type=lambda path: Path(path).resolve())
    parser.add_argument("--rank", nargs="+", default=["default", "likelihood"])
    args = parser.parse_args()
    tasks = {"SQL commands": commands(args.manual), "Index entries": index_entries(args.manual)}
    print("| Queries | Rank | Right page first | In the top 10 | MRR@10 |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        add([args.manual], scratch)
        for task, wanted in tasks.items():
            for rank in args.rank:
                found = list(places(scratch, wanted, rank))
                first, listed = found.count(1) / len(found), 1 - found.count(0) / len(found)
                mean = statistics.fmean(1 / place if place else 0 for place in found)
                print(f"| {task} ({len(found):,}) | {rank} | {first:.1%} | {listed:.1%} | {mean:.3f} |")


if __name__ == "__main__":
    main()
