"""How much of a chapter a topic crawl finds in Debian's manuals, served on loopback.

The topic describes the chapter in other words, and the budget is twice its pages plus three. Every request
but robots.txt counts. Unpack the packages named in manuals.py with `apt-get download` and `dpkg -x`.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from statistics import fmean

from manuals import FITTED, UNSEEN, Chapter, manual_folder, read_chapters, read_pages
from request_log import logged, take_requests
from serve import folder_site, serving
from timing import print_table

import sitesift


def share_found(origin: str, chapter: Chapter, start: str, strategy: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        sitesift.crawl(
            origin + start, scratch, topic=chapter.topic, strategy=strategy, max_pages=chapter.budget
        )
    requests = take_requests(origin)[: chapter.budget]
    paths = {f"{path}index.html" if path.endswith("/") else path for path in requests}
    return len(paths & chapter.wanted) / len(chapter.wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("share", type=Path, help="the usr/share folder of the unpacked packages")
    parser.add_argument("--manuals", nargs="+", default=[*FITTED, *UNSEEN])
    parser.add_argument("--strategies", nargs="+", default=["hybrid", "focused"])
    arguments = parser.parse_args()
    rows = []
    for manual in arguments.manuals:
        folder = manual_folder(arguments.share, manual)
        chapters = read_chapters(manual, read_pages(folder))
        rows.append(row := [manual, str(len(chapters))])
        with serving(partial(logged, partial(folder_site, folder))) as (origin,):
            for place in (0, 1):
                for strategy in arguments.strategies:
                    shares = [share_found(origin, each, each.starts[place], strategy) for each in chapters]
                    row.append(f"{fmean(shares):.3f} ({shares.count(0)})")
    heads = [f"{name}, from {start}" for start in ("the front", "inside") for name in arguments.strategies]
    print_table(["Manual", "Topics", *heads], rows)
    print("In brackets: the topics for which nothing was found.")


if __name__ == "__main__":
    main()
