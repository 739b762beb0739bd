"""How much of a chapter a topic crawl finds in Debian's manuals, from the front page.

The topic describes the chapter in other words. The budgets are twice its pages plus 3, and plus 60. Every
request but robots.txt counts. Unpack the packages named in manuals.py with `apt-get download` and `dpkg -x`.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from statistics import fmean

from manuals import MANUALS, Chapter, read_chapters
from request_log import logged, take_requests
from serve import folder_site, serving
from simulated_crawl import SimulatedSite
from timing import print_table

import sitesift
from sitesift.crawler.order.strategies import choose_order


def shares_found(paths: list[str], chapter: Chapter) -> list[float]:
    return [
        len(chapter.wanted.intersection(paths[:budget])) / len(chapter.wanted) for budget in chapter.budgets
    ]


def simulated_shares(site: SimulatedSite, chapter: Chapter, strategy: str) -> list[float]:
    if strategy == "simple":
        from simple_focus import SimpleFocus  # so that the others can be measured on older releases

        order = SimpleFocus(chapter.topic)
    else:
        order = choose_order(strategy, topic=chapter.topic)
    paths = []
    for path in site.crawl(order, chapter.starts[0], chapter.budgets[-1]):
        paths.append(path)
        if chapter.wanted.issubset(paths):
            break
    return shares_found(paths, chapter)


def served_shares(origin: str, chapter: Chapter, strategy: str) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        start, budget = origin + chapter.starts[0], chapter.budgets[-1]
        sitesift.crawl(start, scratch, topic=chapter.topic, strategy=strategy, max_pages=budget)
    paths = [f"{path}index.html" if path.endswith("/") else path for path in take_requests(origin)]
    return shares_found(paths, chapter)


def means(shares: list[list[float]]) -> str:
    return " / ".join(f"{fmean(each):.2f}" for each in zip(*shares, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("share", type=Path, help="the usr/share folder of the unpacked packages")
    parser.add_argument("--manuals", nargs="+", default=list(MANUALS))
    parser.add_argument("--strategies", nargs="+", default=["hybrid", "breadth-first", "simple"])
    parser.add_argument(
        "--served", action="store_true", help="real crawls on loopback, which has no `simple`"
    )
    arguments = parser.parse_args()
    rows = []
    for manual in arguments.manuals:
        folder, chapters = arguments.share / MANUALS[manual], read_chapters(arguments.share, manual)
        rows.append(row := [manual, str(len(chapters))])
        if arguments.served:
            with serving(partial(logged, partial(folder_site, folder))) as (origin,):
                for name in arguments.strategies:
                    row.append(means([served_shares(origin, each, name) for each in chapters]))
        else:
            site = SimulatedSite.of_folder(folder)
            for name in arguments.strategies:
                row.append(means([simulated_shares(site, each, name) for each in chapters]))
    print_table(["Manual", "Topics", *arguments.strategies], rows)


if __name__ == "__main__":
    main()
