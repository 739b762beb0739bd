"""Whatever stops a run, the same command completes it."""

import multiprocessing
import random
import resource
import signal
import subprocess
import sys
import time

import pytest

from sitesift.api.crawl import crawl
from sitesift.api.harvest import harvest
from sitesift.crawler import loop
from sitesift.store import Store
from tests.crawler.sites import page, redirect, tree, urlset
from tests.loopback import Site, sitesift

KILLS = 50
MOST_FETCHED_AGAIN = 64


def varied(site):
    pages = tree(40) | {
        "/orphan": page("orphan", "/old", "/lost"),
        "/old": redirect("/new"),
        "/new": page("new"),
    }
    return pages | {"/sitemap.xml": urlset(f"{site.url}/orphan")}


def contents(folder):
    with Store.open(folder) as store:
        urls = dict(store.urls())
        return (
            sorted((stored.url, store.load(stored).body) for stored in store.pages()),
            sorted((urls[link.source], urls[link.target]) for link in store.links()),
            sorted((failure.url, failure.kind) for failure in store.failures()),
        )


def committing_often(job, url, folder):
    loop._TICK = 0.002  # so that even a small crawl has many states to be killed in
    job(url, folder)


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    """Forks with the library loaded, so that the kills fall in the work and not in start-up."""
    with Site(tree(4)) as site:
        harvest(site.url, tmp_path_factory.mktemp("warm"))
    forking = multiprocessing.get_context("forkserver")
    loaded = [name for name in sys.modules if name.startswith("sitesift.") and "__main__" not in name]
    forking.set_forkserver_preload(["pytest", *loaded])
    return forking


def killed_runs(context, job, url, tmp_path):
    """Yields the folder of an undisturbed run, then of runs killed at seeded moments and run again."""

    def run(name, seconds=None):
        process = context.Process(target=committing_often, args=(job, url, tmp_path / name))
        process.start()
        began = time.monotonic()
        process.join(seconds)
        process.kill()
        process.join()
        return time.monotonic() - began

    duration = min(run("first"), run("whole"))
    yield tmp_path / "whole"
    chance = random.Random(5)
    for number in range(KILLS):
        run(str(number), chance.uniform(0, duration))
        job(url, tmp_path / str(number))
        yield tmp_path / str(number)


def test_a_crawl_killed_at_any_moment_ends_with_the_same_pages_links_and_failures(context, site, tmp_path):
    site.pages = varied(site)
    folders = killed_runs(context, crawl, site.url, tmp_path)
    whole = contents(next(folders))
    assert len(whole[0]) == 42
    for folder in folders:
        assert contents(folder) == whole


def test_a_harvest_killed_at_any_moment_ends_with_the_same_pages_and_tables(context, site, tmp_path):
    def files(folder):
        return contents(folder), {path.name: path.read_bytes() for path in (folder / "tables").iterdir()}

    site.pages = tree(12)
    folders = killed_runs(context, harvest, site.url, tmp_path)
    whole = files(next(folders))
    assert whole[1]
    for folder in folders:
        assert files(folder) == whole


def stopped_by(signal_number, site, folder):
    """Crawls 600 pages with the real command, which is sent the signal when it asks for the 300th."""
    site.pages = pages = tree(600)
    command = [sys.executable, "-m", "sitesift", "crawl", site.url, "-o", folder]
    site.pages = pages | {"/p/300": lambda _: process.send_signal(signal_number) or (503, "")}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        errors = process.communicate()[1]
    site.pages = pages
    return process.returncode, errors


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_few_pages_are_fetched_again_after_a_signal(site, folder, signal_number):
    status, errors = stopped_by(signal_number, site, folder)
    if signal_number == signal.SIGINT:
        assert (status, "Traceback" in errors) == (130, False)
        assert "left; the same command resumes" in errors
    assert crawl(site.url, folder).pages == 600
    assert len(site.requests) - len(set(site.requests)) <= MOST_FETCHED_AGAIN


def test_a_full_disk_is_named_and_the_crawl_resumes(site, folder):
    site.pages = tree(600)
    limit = (400_000, 400_000)
    full = sitesift(
        "crawl", site.url, "-o", folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert full.returncode == 1
    assert len(full.stderr.splitlines()) == 1
    assert "disk is full" in full.stderr
    assert crawl(site.url, folder).pages == 600
    assert len(site.requests) - len(set(site.requests)) <= MOST_FETCHED_AGAIN
