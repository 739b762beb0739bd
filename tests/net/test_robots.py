import asyncio
from dataclasses import replace
from itertools import pairwise

import pytest

from sitesift.net.access import grant_access
from sitesift.net.fetcher import Fetcher
from sitesift.net.robots import parse_robots
from tests.loopback import Site
from tests.net.fetching import fetch, fetch_all, in_turn

NO_SECRETS = "User-agent: *\nDisallow: /secret"


@pytest.mark.parametrize(
    ("rules", "path", "allowed"),
    [
        ("User-agent: *\nDisallow: /a\nAllow: /a/b", "/a/b/c", True),
        ("User-agent: *\nAllow: /a\nDisallow: /a/b", "/a/b/c", False),
        ("User-agent: *\nDisallow: /a\nAllow: /a", "/a", True),
        ("User-agent: *\nDisallow: /*.php$", "/x/y.php", False),
        ("User-agent: *\nDisallow: /*.php$", "/x/y.php?z", True),
        ("User-agent: *\nDisallow: /*?sort=", "/list?sort=price", False),
        ("User-agent: *\nDisallow: /café", "/caf%C3%A9", False),
        ("\ufeffUser-agent: *\r\nDisallow: /", "/a", False),
        ("User-agent: *\nDisallow: /\n\nUser-agent: SiteSift\nDisallow: /b", "/a", True),
        ("User-agent: site\nDisallow: /\n\nUser-agent: *\nDisallow: /b", "/a", True),
        ("User-agent: *\rDisallow: /\rUser-agent: sitesift/1.0 # us\rDisallow: /b", "/a", True),
        ("User-agent: *\nCrawl-delay: 1\nUser-agent: Other\nDisallow: /p", "/p1", False),
        ("User-agent: *\nSitemap: /s.xml\n\nUser-agent: Other\nDisallow: /p", "/p1", False),
        ("<html><body>Not found</body></html>", "/a", True),
    ],
)
def test_rules_are_read_as_the_standard_says(rules, path, allowed):
    assert parse_robots(rules.encode()).allows(f"http://shop.test{path}") is allowed


def test_another_crawlers_delay_is_not_ours():
    assert parse_robots(b"User-agent: Other\nCrawl-delay: 900\nUser-agent: *\nDisallow: /p").crawl_delay == 0


def test_a_forbidden_page_is_never_requested_and_the_file_is_read_once(site):
    site.pages = {"/robots.txt": NO_SECRETS, "/a": "<p>a", "/b": "<p>b"}
    answers = fetch_all(*(f"{site.url}/{name}" for name in ("a", "secret", "b")), together=True)
    assert [answer.problem and answer.problem.kind for answer in answers] == [None, "robots.txt", None]
    assert sorted(site.requests) == ["/a", "/b", "/robots.txt"]


def test_the_first_500_kib_count_and_a_rule_cut_in_half_does_not(site):
    start = "User-agent: *\n" + "# padding\n" * 51_000 + "Disallow: /secret\n"
    cut = "#" * (500 * 1024 - len(start) - len("\nDisallow: /")) + "\nDisallow: /other\n"
    site.pages = {"/robots.txt": start + cut + "# more\n" * 500_000, "/a": "<p>a"}
    secret, page = fetch_all(f"{site.url}/secret", f"{site.url}/a")
    assert (secret.problem.kind, page.problem) == ("robots.txt", None)


def test_five_redirects_are_followed_even_to_another_host(site):
    with Site({"/rules": NO_SECRETS}) as other:
        hops = ["/robots.txt", "/1", "/2", "/3", "/4", f"{other.url}/rules"]
        site.pages = {here: (301, "", {"Location": there}) for here, there in pairwise(hops)}
        assert fetch(f"{site.url}/secret").problem.kind == "robots.txt"


@pytest.mark.parametrize("answer", [(404, ""), (401, ""), (403, ""), (302, "", {"Location": "/robots.txt"})])
def test_an_unavailable_file_allows_everything(site, answer):
    site.pages = {"/robots.txt": answer, "/": "<p>Home"}
    assert fetch(f"{site.url}/").body == b"<p>Home"


def test_a_rate_limit_on_the_file_means_wait(site):
    site.pages["/robots.txt"] = in_turn((429, ""), NO_SECRETS)
    assert fetch(f"{site.url}/secret").problem.detail == "forbidden by robots.txt"


@pytest.mark.parametrize("status", [500, 503, 429])
def test_an_unreachable_file_forbids_the_host_with_the_reason(site, status):
    site.pages = {"/robots.txt": (status, ""), "/": "<p>Home"}
    problem = fetch(f"{site.url}/").problem
    assert problem.kind == "robots.txt"
    assert str(status) in problem.detail
    assert set(site.requests) == {"/robots.txt"}


def test_a_failing_file_is_not_waited_for_past_a_minute(site):
    site.pages = {"/robots.txt": (503, "", {"Retry-After": "120"})}
    assert fetch(f"{site.url}/").problem.kind == "robots.txt"
    assert site.requests == ["/robots.txt"]


@pytest.mark.parametrize(("later", "allowed"), [("", True), ((500, ""), False)])
def test_after_a_day_the_file_is_read_again_and_old_rules_outlast_a_failure(site, later, allowed):
    site.pages = {"/robots.txt": in_turn(NO_SECRETS, later), "/secret": "<p>s", "/a": "<p>a"}

    async def run():
        async with Fetcher(grant_access([site.url])) as fetcher:
            robots = await fetcher.robots(f"{site.url}/")
            fetcher.host(f"{site.url}/").robots = replace(robots, read_at=robots.read_at - 86_401)
            return await fetcher.fetch(f"{site.url}/secret"), await fetcher.fetch(f"{site.url}/a")

    secret, page = asyncio.run(run())
    assert (secret.problem is None, page.problem) == (allowed, None)


def test_a_crawl_delay_too_long_to_wait_for_allows_one_page(site):
    site.pages = {"/robots.txt": "User-agent: *\nCrawl-delay: 86400", "/a": "<p>a", "/b": "<p>b"}
    first, second = fetch_all(f"{site.url}/a", f"{site.url}/b", together=True)
    assert first.problem is None
    assert "Crawl-delay of 86400" in second.problem.detail
    assert site.requests == ["/robots.txt", "/a"]
