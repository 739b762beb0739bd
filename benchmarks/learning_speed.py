"""How long learning takes: on real pages, and on made-up pages of great size."""

import argparse
import random
import time
from collections.abc import Callable
from pathlib import Path

from timing import print_table

from sitesift.extraction.learning import learn
from sitesift.models import Page

RANDOM = random.Random(1)
WORDS = [f"word{number}" for number in range(5000)]


def words(count: int) -> str:
    return " ".join(RANDOM.choices(WORDS, k=count))


def repeat(count: int, item: Callable[[int], str]) -> str:
    return "".join(map(item, range(count)))


GIANTS: dict[str, Callable[[], str]] = {
    "a table of 50,000 rows": lambda: (
        "<table><tr><th>Name<th>Number<th>Price</tr>"
        + repeat(50_000, lambda i: f"<tr><td>{words(2)}<td>{i}<td>${i}.50")
    ),
    "20,000 cards": lambda: repeat(
        20_000, lambda i: f"<li><h3><a href=/{i}>{words(3)}</a></h3><p>{words(22)}</p>"
    ),
    "10,000 paragraphs": lambda: f"<h1>{words(2)}</h1>" + repeat(10_000, lambda _: f"<p>{words(55)}</p>"),
    "20,000 nested elements": lambda: repeat(20_000, lambda _: f"<div class=a><span>{words(2)}</span>"),
}


def timed(name: str, bodies: list[bytes]) -> list[object]:
    pages = [Page(f"https://example.test/{number}", body) for number, body in enumerate(bodies)]
    began = time.perf_counter()
    learn(pages)
    return [
        name,
        len(pages),
        f"{sum(map(len, bodies)) // len(bodies) // 1000:,}",
        f"{time.perf_counter() - began:.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="folders that hold pages/ of one kind")
    folders = parser.parse_args().folders
    real = (
        timed(each.name, [p.read_bytes() for p in sorted((each / "pages").iterdir())[:30]])
        for each in folders
    )
    giants = (timed(name, [make().encode() for _ in range(3)]) for name, make in GIANTS.items())
    print_table(["Pages", "Count", "KB each", "Seconds"], [*real, *giants])


if __name__ == "__main__":
    main()
