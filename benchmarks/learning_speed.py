"""How long learning takes: on real pages, and on made-up pages at two sizes, to show how it grows."""

import argparse
import random
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from timing import print_table

from sitesift.extraction.learning import learn
from sitesift.models import Page

RANDOM = random.Random(1)
WORDS = ["".join(RANDOM.choices("abcdefghilmnoprstu", k=RANDOM.randint(3, 9))) for _ in range(5000)]
GROWTH = 10


def words(count: int) -> str:
    return " ".join(RANDOM.choices(WORDS, k=count))


def repeat(count: int, item: Callable[[int], str]) -> str:
    return "".join(map(item, range(count)))


def card(_: int) -> str:
    number = RANDOM.randrange(10**6)
    return (
        f"<li class=card><a href=/item/{number}><img src=/{number}.jpg></a><h3>{words(3)}</h3>"
        f"<p class=about>{words(50)}</p><div><span class=price>${number % 500}.50</span></div></li>"
    )


def pairs(count: int) -> list[str]:
    return [repeat(count, lambda _: f"<h2>{words(3)}</h2><p>{words(20)}</p>") for _ in range(2)]


def table(count: int) -> list[str]:
    rows = repeat(count, lambda i: f"<tr><td>{words(2)}<td>{i}<td>${i}.50")
    return [f"<table><tr><th>Name<th>Number<th>Price{rows}</table>"]


# What is counted, the full count, and the pages for a count.
SHAPES: list[tuple[str, int, Callable[[int], list[str]]]] = [
    ("pages of 100 KB", 30, lambda n: [f"<ul>{repeat(195, card)}</ul>" for _ in range(n)]),
    ("h2 and p pairs, on each of two pages", 10_000, pairs),
    ("rows of a table", 5_000, table),
    ("cards on one page", 10_000, lambda n: [f"<ul>{repeat(n, card)}</ul>"]),
    (
        "paragraphs, on each of two pages",
        10_000,
        lambda n: [f"<h1>{words(2)}</h1>" + repeat(n, lambda _: f"<p>{words(55)}</p>") for _ in range(2)],
    ),
    (
        "nested elements, on each of two pages",
        10_000,
        lambda n: [repeat(n, lambda _: f"<div class=a><span>{words(2)}</span>") for _ in range(2)],
    ),
]


def cpu_seconds(pages: list[Page]) -> float:
    began = time.process_time()
    learn(pages)
    return time.process_time() - began


def peak_megabytes(pages: list[Page]) -> float:
    tracemalloc.start()
    learn(pages)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def made_up(bodies: list[str]) -> list[Page]:
    return [Page(f"https://example.test/{n}", f"<body>{body}".encode()) for n, body in enumerate(bodies)]


def real(folder: Path) -> list[object]:
    paths = sorted((folder / "pages").iterdir())[:30]
    pages = [Page(path.resolve().as_uri(), path.read_bytes()) for path in paths]
    size = sum(len(page.body) for page in pages) // len(pages) // 1000
    return [folder.name, len(pages), size, f"{cpu_seconds(pages):.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="folders that hold pages/ of one kind")
    parser.add_argument("--memory", action="store_true", help="peak MB of made-up pages, in place of time")
    args = parser.parse_args()
    learn(made_up(table(10)))  # loads the models
    if args.folders:
        print_table(["Site", "Pages", "KB each", "CPU seconds"], map(real, args.folders))
        print()
    cost, unit = (peak_megabytes, "Peak MB") if args.memory else (cpu_seconds, "CPU seconds")
    costs = (
        (f"{count:,} {what}", cost(made_up(make(count // GROWTH))), cost(made_up(make(count))))
        for what, count, make in SHAPES
    )
    print_table(
        ["Made-up pages", unit, f"At 1/{GROWTH} of the count", f"Growth (linear is {GROWTH}x)"],
        ([name, f"{full:.2f}", f"{small:.2f}", f"{full / small:.1f}x"] for name, small, full in costs),
    )


if __name__ == "__main__":
    main()
