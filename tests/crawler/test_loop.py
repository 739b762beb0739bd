import asyncio
import pickle
import threading
from contextlib import ExitStack

import pytest

from sitesift.api.crawl import crawl_into
from sitesift.crawler import loop
from sitesift.crawler.options import CrawlOptions
from sitesift.crawler.worker import LocalWorker
from sitesift.store import Store
from tests.crawler.sites import linked, page, redirect, tree
from tests.loopback import Site


@pytest.mark.parametrize("budget", [1, 2, 17, 39])
def test_exactly_the_budget_is_stored_whatever_fails_on_the_way(site, crawl, budget):
    site.pages = tree(60) | {"/p/20": (404, ""), "/p/21": redirect("/"), "/p/22": (500, "")}
    crawled = crawl(max_pages=budget)
    assert len(crawled.pages) == budget
    assert not crawled.result.complete
    assert f"{crawled.result.left} URLs left" in crawled.summary
    assert "budget" in crawled.summary


def test_stalled_hosts_do_not_hold_back_another(site, crawl):
    released = threading.Event()
    site.pages = pages = tree(100)
    site.pages = pages | {"/p/99": lambda _: released.set() or pages["/p/99"]}
    waits = []
    with ExitStack() as stack:
        stalled = [stack.enter_context(Site()) for _ in range(5)]
        for host in stalled:
            host.pages = {"/": page(host.url, *map(str, range(20))), "/robots.txt": (404, "")}
            host.otherwise = lambda _: waits.append(released.wait(10)) or (404, "")
        crawled = crawl(*(host.url for host in stalled), "/", strategy="breadth-first")
    assert crawled.paths >= set(pages)
    assert all(waits)


def test_a_host_that_is_given_up_keeps_its_urls_for_the_next_run(site, other, crawl):
    site.pages = linked(*(f"/{number}" for number in range(40)))
    good = dict(site.pages)
    site.pages |= dict.fromkeys(list(good)[1:], (429, "", {"Retry-After": "86400"}))
    other.pages = {"/": page("other")}
    crawled = crawl("/", other.url)
    assert (crawled.result.ending, crawled.result.complete) == ("blocked", False)
    assert f"Gave up on {site.url}" in crawled.summary
    site.pages = good
    assert len(crawl("/", other.url).pages) == 42


@pytest.mark.parametrize(
    ("pages", "ending"),
    [
        ({}, "frontier empty"),
        ({"/robots.txt": "User-agent: *\nDisallow: /p"}, "robots.txt"),
        (dict.fromkeys(("/p1", "/p2"), (403, "")), "blocked"),
        (dict.fromkeys(("/p1", "/p2"), (500, "")), "errors"),
    ],
)
def test_the_summary_says_why_the_run_ended(site, crawl, pages, ending):
    site.pages = linked("/p1", "/p2") | pages
    crawled = crawl()
    assert crawled.result.ending == ending
    assert ending in crawled.summary.splitlines()[1]


def test_a_crawl_delay_is_named(site, crawl):
    site.pages = linked() | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.01"}
    assert "Crawl-delay: kept to 0.01 s" in crawl().summary


def test_a_crawl_works_inside_a_running_event_loop_and_reports_progress(site, crawl):
    site.pages, steps = tree(5), []

    async def notebook():
        return crawl(on_progress=steps.append)

    assert asyncio.run(notebook()).paths == set(site.pages)
    assert (steps[-1].done, steps[-1].total) == (5, 5)


def test_all_that_passes_between_the_loop_and_its_worker_pickles(site, folder):
    def sent(value):
        return pickle.loads(pickle.dumps(value))

    class Distant(LocalWorker):
        async def run(self, task):
            return sent(await super().run(sent(task)))

    site.pages = tree(10)
    with Store.open(folder, write=True) as store:
        result = crawl_into(store, [site.url], CrawlOptions(), open_worker=lambda given: Distant(sent(given)))
    assert result.pages == 10


def test_a_stalled_host_that_the_order_prefers_does_not_hold_back_another(site, other, crawl, monkeypatch):
    monkeypatch.setattr(loop, "_OVERDUE", 60)
    released, waits = threading.Event(), []
    pages = tree(40)
    site.pages = pages | {"/p/39": lambda _: released.set() or pages["/p/39"]}
    kinds = [f"/kind-{letter}/page" for letter in "abcdefgh"]
    other.pages = {"/": page("other", *kinds)}
    other.pages |= dict.fromkeys(kinds, lambda _: waits.append(released.wait(10)) or (404, ""))
    crawl(other.url, "/", per_host=2)
    assert waits == [True] * len(kinds)
