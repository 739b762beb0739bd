import asyncio
import selectors
from types import SimpleNamespace

import pytest

from sitesift.net import throttle as module
from sitesift.net.access import Access
from sitesift.net.answer import Answer, Problem
from sitesift.net.fetcher import Fetcher
from sitesift.net.retries import retry_delay
from tests.net.fetching import fetch_all


class Clock(selectors.DefaultSelector):
    """Jumps to the next timer instead of waiting for it."""

    now = 0.0

    def select(self, timeout=None):
        self.now += (timeout or 0) + 1e-9
        return super().select(0)


@pytest.fixture
def starts(monkeypatch):
    """When each URL was requested, if all are asked for at once and the server answers by `serve`."""
    clock = Clock()
    monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    loop = asyncio.SelectorEventLoop(clock)
    loop.time = lambda: clock.now

    def run(urls, latency=1.0, robots=b"", serve=lambda url: Answer(url, 200), **options):
        log = []

        async def send(request):
            if request.url.endswith("/robots.txt"):
                return Answer(request.url, 200, body=robots, latency=0.2)
            log.append((round(clock.now, 3), request.url))
            await asyncio.sleep(latency)
            return serve(request.url)

        async def crawl():
            fetcher = Fetcher(Access(), **options)
            monkeypatch.setattr(fetcher.client, "send", send)
            await asyncio.gather(*map(fetcher.fetch, urls))

        loop.run_until_complete(crawl())
        return log

    yield run
    loop.close()


def pages(host, count):
    return [f"http://{host}/{number}" for number in range(count)]


@pytest.mark.parametrize(
    ("host", "options", "in_flight"),
    [("shop.test", {}, 2), ("127.0.0.1:8000", {}, 16), ("[::1]", {}, 16), ("localhost", {"per_host": 3}, 3)],
)
def test_requests_in_flight_are_limited_by_host(starts, host, options, in_flight):
    log = starts(pages(host, 20), latency=10, **options)
    assert sum(moment < 10 for moment, _ in log) == in_flight


def test_loopback_has_no_delay(starts):
    assert {moment for moment, _ in starts(pages("127.0.0.1", 50), latency=0)} == {0}


@pytest.mark.parametrize(("latency", "gap"), [(0.01, 0.1), (4.0, 2.0)])
def test_the_delay_follows_the_latency(starts, latency, gap):
    log = starts(pages("shop.test", 40), latency=0.01, serve=lambda url: Answer(url, 200, latency=latency))
    assert log[-1][0] - log[-2][0] == pytest.approx(gap, abs=0.01)


@pytest.mark.parametrize(("options", "gap"), [({}, 5), ({"delay": 0}, 5), ({"delay": 7}, 7)])
def test_crawl_delay_is_a_floor_under_any_chosen_delay(starts, options, gap):
    log = starts(pages("127.0.0.1", 3), robots=b"User-agent: *\nCrawl-delay: 5", **options)
    assert [moment for moment, _ in log] == [gap, 2 * gap, 3 * gap]


def test_retry_after_holds_the_whole_host_and_no_other(starts):
    problem = Problem("rate limit", "HTTP 429", may_pass=True)
    limits = [Answer("http://a.test/0", 429, {"retry-after": "60"}, problem=problem)]

    def serve(url):
        return limits.pop() if limits and url == "http://a.test/0" else Answer(url, 200)

    log = starts(pages("a.test", 6) + pages("b.test", 6), serve=serve)
    assert [url for moment, url in log if "a.test" in url and moment < 61] == pages("a.test", 2)
    assert [url for moment, url in log if "b.test" in url and moment < 10] == pages("b.test", 6)
    assert [url for _, url in log].count("http://a.test/0") == 2


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("120", 120), ("Wed, 21 Oct 2015 07:30:00 GMT", 90), ("soon", 0), ("-5", 0), ("nan", 0), ("", 0)],
)
def test_retry_after_is_seconds_or_a_date_by_the_servers_clock(value, seconds):
    headers = {"retry-after": value, "date": "Wed, 21 Oct 2015 07:28:30 GMT"}
    answer = Answer("", 503, headers, problem=Problem("rate limit", "", may_pass=True))
    assert retry_delay(answer, 1) == pytest.approx(seconds, abs=0.01)


def test_a_host_that_asks_for_hours_is_left_for_the_next_run(site):
    site.pages["/a"] = (429, "", {"Retry-After": "7200"})
    _, second = fetch_all(f"{site.url}/a", f"{site.url}/b")
    assert "120 minutes" in second.problem.detail
    assert site.requests == ["/robots.txt", "/a"]
