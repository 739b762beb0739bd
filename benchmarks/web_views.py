"""How long each view of `sitesift serve` takes, on 100,000 pages with a million rows.

    python benchmarks/web_views.py FOLDER [--pages N]

If FOLDER holds no tables, a generated site is first harvested into it. That takes some minutes.
"""

import argparse
import random
import re
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from serve import NOT_FOUND, Site, response, serving
from timing import SITESIFT, print_table

from sitesift.api.collection import Collection
from sitesift.api.crawl import crawl
from sitesift.api.harvest import harvest
from sitesift.store import Store
from sitesift.tables.database import load_tables
from sitesift.tables.query import Query, find_rows

WORDS = ("brass", "desk", "lamp", "floor", "arc", "steel", "tall", "warm", "linen", "shade", "glass", "oak")
ROWS_A_PAGE, LINKS_A_PAGE, REPEATS = 10, 8, 5


def path_of(number: int) -> str:
    chance = random.Random(number)
    folder = WORDS[min(int(chance.expovariate(0.35)), len(WORDS) - 1)]
    return f"/{folder}/{chance.choice(WORDS)}/{number}" if number else "/"


def page(number: int, pages: int) -> str:
    chance = random.Random(number)
    items = "".join(
        f'<li class="item"><h3 class="name">{" ".join(chance.choices(WORDS, k=3))} {number}-{row}</h3>'
        f'<p class="price">£{chance.uniform(1, 2000):,.2f}</p><p class="stock">{chance.randrange(500)}</p>'
        f'<p class="added">{chance.randint(1, 28)} March {chance.randint(2000, 2025)}</p>'
        f'<p class="description">{" ".join(chance.choices(WORDS, k=14))}</p></li>'
        for row in range(ROWS_A_PAGE)
    )
    # One link in a hundred is dead.
    onward = range(number * LINKS_A_PAGE + 1, min((number + 1) * LINKS_A_PAGE + 1, pages))
    links = "".join(f'<a href="{path_of(each)}">more</a>' for each in onward)
    links += f'<a href="/gone/{number}.html">more</a>' if number % 100 == 0 else ""
    return f'<html lang="en"><title>Shelf {number}</title><main><ul>{items}</ul></main><nav>{links}</nav>'


def make_site(pages: int) -> Site:
    def answer(_: str, target: str) -> bytes:
        name = target.rpartition("/")[2] or "0"
        known = name.isdigit() and int(name) < pages and target == path_of(int(name))
        return response(page(int(name), pages).encode()) if known else NOT_FOUND

    return answer


def make_collection(folder: Path, pages: int) -> None:
    with serving(partial(make_site, pages)) as (origin,):
        crawl([f"{origin}/"], folder)
    # Made-up relevance gives the plot and the map their work, without the time that a topic crawl takes.
    with Store.open(folder, write=True) as store, store.run("import") as run:
        for stored in list(store.pages()):
            relevance = random.Random(stored.id).random() * (1 - stored.id / pages / 2)
            run.judge_page(stored.id, relevance, relevance > 0.5)
    harvest((), folder)


def views(folder: Path) -> dict[str, str]:
    table = max(Collection(folder).tables.values(), key=len)
    ids = {column.type.kind: column.id for column in reversed(table.shown)}  # the first of each type

    def rows(**query: object) -> str:
        return f"/tables/{table.name}?{urlencode(query)}"

    last = find_rows(table, Query(), len(table) - 1, 1).cells
    cell = {"row": len(table) - 1, "column": ids["price"], "key": last["_key"][0]}
    print(f"{len(table):,} rows\n")
    return {
        "Overview": "/",
        "Table, last page": rows(page=len(table) // 50),
        "Sorted by text": rows(sort=ids["text"], page=1000),
        "Sorted by price": rows(sort=ids["price"], down=1),
        "Filtered, few matches": rows(q="777-7"),
        "Filtered and sorted": rows(q="brass desk", sort=ids["date"]),
        "Filtered by one common letter": rows(q="e"),
        "Filtered by price": rows(q=">1000", **{"in": ids["price"]}),
        "Columns": f"/columns/{table.name}",
        "A cell in its page": f"/cell/{table.name}?{urlencode(cell)}",
        "A cell whose row has moved": f"/cell/{table.name}?{urlencode(cell | {'row': 0})}",
        "A new column's preview": "/pages/1/preview?example=16+March",
        "The marked page": "/pages/1/frame",
        "Search": "/search?q=brass+desk+lamp",
        "Site map": "/map",
        "Site map by relevance, with a path": "/map?colour=relevance&id=900",
        "Changes": "/changes",
        "Failed pages": "/failed?page=2",
    }


def milliseconds(url: str) -> float:
    began = time.perf_counter()
    with urllib.request.urlopen(url) as answer:
        answer.read()
    return (time.perf_counter() - began) * 1000


def seconds_until_mapped(origin: str) -> float:
    began = time.perf_counter()
    while True:
        with urllib.request.urlopen(f"{origin}/map/ready") as answer:
            if answer.status == 204:
                return time.perf_counter() - began
        time.sleep(0.2)


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """Gives the page's address, with its token."""
    command = [*SITESIFT, "serve", folder, "--port", "0"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, default=100_000)
    args = parser.parse_args()
    if not load_tables(args.folder):
        make_collection(args.folder, args.pages)
    paths = views(args.folder)
    with served(args.folder) as address:
        urllib.request.install_opener(urllib.request.build_opener(urllib.request.HTTPCookieProcessor()))
        milliseconds(address)  # for the cookie
        origin = address.partition("/?")[0]
        mapped = seconds_until_mapped(origin)
        times = {name: [milliseconds(origin + path) for _ in range(REPEATS)] for name, path in paths.items()}
    print_table(
        ["View", "First request, ms", "Median, ms"],
        ([name, f"{each[0]:.0f}", f"{sorted(each)[REPEATS // 2]:.0f}"] for name, each in times.items()),
    )
    print(f"\nThe site map was ready {mapped:.1f} s after the server started.")


if __name__ == "__main__":
    main()
