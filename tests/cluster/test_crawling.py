import threading
import time
from collections import Counter
from contextlib import ExitStack

from sitesift.api.crawl import crawl
from sitesift.api.pages import pages
from tests.crawler.sites import page
from tests.loopback import Site


def lamps(shop):
    return {f"/{n}": page(f"{shop} {n}", f"/{2 * n + 1}", f"/{2 * n + 2}") for n in range(30)}


PAGES = lamps(0)


def test_a_token_that_each_page_renews_is_sent_and_not_kept(address, site, tmp_path):
    paths = [f"/{n}?access_token=s3cr3t-t0ken-{n}" for n in range(5)]
    site.pages = {path: page(n, *paths[n + 1 : n + 2]) for n, path in enumerate(paths)}
    assert crawl(site.url + paths[0], tmp_path, cluster=address).pages == 5
    assert not any("s3cr3t" in each.url for each in pages(tmp_path))


def test_a_killed_worker_loses_and_doubles_nothing(address, workers, tmp_path):
    def kill_the_asker(request):
        sites[0].pages["/9"] = PAGES["/9"]
        for worker in workers:
            if request.client_address in [tuple(each.laddr) for each in worker.net_connections()]:
                worker.kill()
                killed.append(worker)

    killed = []
    with ExitStack() as stack:
        sites = [stack.enter_context(Site(lamps(shop))) for shop in range(3)]
        sites[0].pages["/9"] = kill_the_asker
        result = crawl([f"{site.url}/0" for site in sites], tmp_path, cluster=address, strategy="focused")
    assert len(killed) == 1
    assert result.complete
    expected = [site.url + path for site in sites for path in PAGES]
    assert sorted(each.url for each in pages(tmp_path)) == sorted(expected)


def test_robots_txt_pace_and_cookies_hold_across_workers(address, site, tmp_path):
    turn, overlaps = threading.Lock(), []

    def members_only(request):
        if not turn.acquire(blocking=False):
            return overlaps.append(request.path) or (404, "")
        time.sleep(0.005)
        turn.release()
        return PAGES.get(request.path, (404, "")) if request.headers["Cookie"] == "in=1" else (403, "")

    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /2$"
    site.pages["/"] = (302, "", {"Location": "/0", "Set-Cookie": "in=1"})
    site.otherwise = members_only
    result = crawl(site.url, tmp_path, cluster=address, per_host=1, strategy="focused")
    assert (result.pages, overlaps) == (16, [])
    assert "/2" not in site.requests
    assert set(Counter(site.requests).values()) == {1}
