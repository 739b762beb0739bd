"""What the crawl order costs: CPU time to score a page, and to choose from a large frontier."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import fmean, median
from urllib.parse import quote

from encyclopedia import render_articles
from timing import print_table

from sitesift.crawler.frontier import Frontier, lead_of
from sitesift.crawler.order.base import Lead, Visit
from sitesift.crawler.order.strategies import choose_order
from sitesift.models import Page
from sitesift.page.links import read_head, read_links
from sitesift.page.parse import parse
from sitesift.store import Store
from sitesift.store.addresses import Address, Addresses
from sitesift.urls import url_key

ORIGIN = "http://127.0.0.1"
PAGES = 500
BATCH = 10_000


def page_costs(bodies: dict[str, bytes], start: str, topic: str) -> list[float]:
    """Milliseconds in the order for each page of a crawl: to choose it, judge it and admit its links."""
    pages = {url_key(ORIGIN + quote(path)): Page(ORIGIN + quote(path), body) for path, body in bodies.items()}
    order = choose_order("focused", topic=topic)
    seen = {url_key(ORIGIN + start): Lead(ORIGIN + start, url_key(ORIGIN + start), "start", 0)}
    order.admit([*seen.values()])
    keys, costs = order.choices(), []
    while keys and len(costs) < PAGES:
        document = parse(page := pages[keys[0]])
        found = read_links(document, read_head(document, page.url), repeats=True)
        links = [Lead(url, url_key(url), "link", 1, text, element) for url, text, element in found]
        links = [link for link in links if link.key in pages]
        fresh = {link.key: link for link in links if link.key not in seen}
        seen |= fresh
        began = time.thread_time()
        order.taken(keys[0])
        order.visit(Visit(seen[keys[0]], page, document, links, len(fresh)))
        order.admit([*fresh.values()])
        keys = order.choices()
        costs.append(1000 * (time.thread_time() - began))
    return costs


def choice_cost(folder: Path, size: int, topic: str | None) -> float:
    """Milliseconds to take the next URL from a frontier of this size, with a rescoring each time."""
    order = choose_order("focused", topic=topic)
    with Store.open(folder, write=True) as store, store.run("crawl") as run:
        addresses = Addresses(store.db, run.id)
        frontier = Frontier(addresses)
        for first in range(0, size, BATCH):
            urls = (f"{ORIGIN}/part{n % 97}/item-{n}" for n in range(first, first + BATCH))
            new = [
                Address(addresses.new_id(), url_key(url), url, ORIGIN, "sitemap", "page", 1, 0, "", "queued")
                for url in urls
            ]
            priorities = order.admit(list(map(lead_of, new)))
            frontier.add([each._replace(priority=rank) for each, rank in zip(new, priorities, strict=True)])
        began = time.thread_time()
        for _ in range(PAGES):
            if keys := order.choices():
                frontier.take(address := addresses.find(keys[0]))
            else:
                address = frontier.take_best(lambda _: True)
            order.taken(address.key)
            order.visit(Visit(lead_of(address), page := Page(address.url, b""), parse(page), (), 0))
        return 1000 * (time.thread_time() - began) / PAGES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the Wikispeedia folder")
    parser.add_argument("manual", type=Path, help="the PostgreSQL manual's folder")
    arguments = parser.parse_args()
    manual = {f"/{path.name}": path.read_bytes() for path in arguments.manual.glob("*.html")}
    costs = {
        "Wikispeedia": page_costs(render_articles(arguments.data), "/wp/e/Earth.htm", "birds"),
        "PostgreSQL manual": page_costs(manual, "/index.html", "replication"),
    }
    rows = ([name, f"{fmean(each):.2f}", f"{median(each):.2f}"] for name, each in costs.items())
    print_table(["Scoring, ms a page", "Mean", "Median"], rows)
    print()
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            ["URLs waiting", "ms a choice, no topic", "With a topic"],
            (
                [
                    f"{size:,}",
                    *(f"{choice_cost(Path(scratch, f'{size}{t}'), size, t):.2f}" for t in (None, "lamps")),
                ]
                for size in (10_000, 1_000_000)
            ),
        )


if __name__ == "__main__":
    main()
