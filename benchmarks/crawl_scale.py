"""A long crawl of generated pages: its peak memory, and its last tenth's speed against its first."""

import argparse
import multiprocessing
import random
import tempfile
import time
from collections.abc import MutableSequence
from functools import partial
from pathlib import Path

from serve import NOT_FOUND, Site, response, serving
from timing import SITESIFT, print_table, time_command

WORDS = [random.Random(number).randbytes(3).hex() for number in range(5000)]
CHILDREN = 5
CROSS_LINKS = 10


def site(size: int, marks: MutableSequence[float]) -> Site:
    """Each page has a menu, its children and random cross links. `marks` gets the time at each tenth."""
    menu = "".join(f'<li><a href="/page/{number}">Section {number}</a>' for number in range(10))
    served = 0

    def answer(_: str, path: str) -> bytes:
        nonlocal served
        if not (name := path.removeprefix("/page/")).isdigit():
            return NOT_FOUND
        if not served or (served + 1) % (size // 10) == 0:
            marks[(served + 1) // (size // 10)] = time.monotonic()
        served += 1
        chance, first = random.Random(name), int(name) * CHILDREN + 1
        targets = [*range(first, min(first + CHILDREN, size)), *chance.sample(range(size), CROSS_LINKS)]
        links = "".join(f'<li><a href="/page/{target}">{WORDS[target % 5000]}</a>' for target in targets)
        text = " ".join(chance.choices(WORDS, k=300))
        return response(f"<title>{name}</title><ul>{menu}</ul><p>{text}</p><ul>{links}</ul>".encode())

    return answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=200_000)
    size = parser.parse_args().pages
    marks = multiprocessing.Array("d", 11)
    with tempfile.TemporaryDirectory() as folder, serving(partial(site, size, marks)) as (origin,):
        timing = time_command([*SITESIFT, "crawl", f"{origin}/page/0", "-o", folder])
        on_disk = Path(folder, "collection.sqlite").stat().st_size / 1e6
    first, last = (size / 10 / (marks[tenth + 1] - marks[tenth]) for tenth in (0, 9))
    figures = (size, timing.seconds, timing.cpu_seconds, timing.peak_megabytes, on_disk, first, last)
    print_table(
        ("Pages", "Seconds", "CPU seconds", "Peak MB", "MB on disk", "First tenth, pages/s", "Last", "Ratio"),
        [(*(f"{figure:,.0f}" for figure in figures), f"{last / first:.0%}")],
    )


if __name__ == "__main__":
    main()
