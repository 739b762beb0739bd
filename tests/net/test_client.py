import asyncio
import gzip
import ssl
import time

import pytest
import trustme

from sitesift.net.access import grant_access
from sitesift.net.answer import Request
from sitesift.net.fetcher import Fetcher
from tests.loopback import Site
from tests.net.fetching import fake_dns, fetch, fetch_all, in_turn

PAGE = b"<h1>Lamps</h1>" + b"<p>Brass, with a green shade.</p>" * 100


def raw(data):
    def answer(request):
        request.wfile.write(data)
        request.close_connection = True

    return answer


def test_a_redirect_is_handed_back_and_its_cookie_goes_with_the_next_request(site):
    site.pages["/in"] = (302, "", {"Location": "/home", "Set-Cookie": 'seen=a/b=="; Path=/'})
    site.pages["/home"] = lambda request: f"<p>{request.headers['Cookie']}"
    first, second = fetch_all(f"{site.url}/in", f"{site.url}/home")
    assert first.location == "/home"
    assert "set-cookie" not in first.headers
    assert second.body == b'<p>seen=a/b=="'


def test_the_url_is_sent_as_written_under_an_honest_name(site):
    site.otherwise = lambda request: f"<p>{request.headers['User-Agent']}"
    assert fetch(f"{site.url}/a%2Fb/%7e?q=a%20b+c|d").body.startswith(b"<p>sitesift/")
    assert site.requests[-1] == "/a%2Fb/%7e?q=a%20b+c|d"


def test_codings_in_two_header_lines_are_both_undone(site):
    site.pages["/"] = (
        200,
        gzip.compress(gzip.compress(PAGE)),
        {"Content-Encoding": "gzip", "content-encoding": "gzip"},
    )
    assert fetch(f"{site.url}/").body == PAGE


def test_large_and_odd_headers_are_read(site):
    site.pages["/"] = (200, PAGE, {"Content-Security-Policy": "x" * 60_000, "X-Name": "caf\xe9"})
    assert fetch(f"{site.url}/").headers["x-name"] == "café"


@pytest.mark.parametrize(
    "failure",
    [
        (500, "Oops"),
        (503, "Busy"),
        raw(b""),
        raw(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9999\r\n\r\n<p>Half"),
        raw(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n<p>\r\n"),
        (200, gzip.compress(PAGE)[:-20], {"Content-Encoding": "gzip"}),
    ],
    ids=["500", "503", "reset", "short", "unfinished chunks", "unfinished gzip"],
)
def test_a_fault_that_may_pass_is_retried_and_never_taken_as_whole(site, failure):
    site.pages = {"/flaky": in_turn(failure, failure, PAGE), "/broken": failure}
    flaky, broken = fetch_all(f"{site.url}/flaky", f"{site.url}/broken")
    assert (flaky.problem, flaky.body) == (None, PAGE)
    assert broken.problem.may_pass
    assert broken.body == b""


@pytest.mark.parametrize("failure", [(404, ""), (403, ""), (302, ""), (206, PAGE), raw(b"SSH-2.0\r\n\r\n")])
def test_a_lasting_fault_is_asked_for_once(site, failure):
    site.pages["/"] = failure
    assert not fetch(f"{site.url}/").problem.may_pass
    assert site.requests.count("/") == 1


def test_a_trickling_answer_meets_the_deadline_and_is_retried_once(site):
    def trickle(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        while True:
            request.wfile.write(b"x")
            time.sleep(0.02)

    async def run():
        async with Fetcher(grant_access([site.url])) as fetcher:
            return await fetcher.send(Request(f"{site.url}/slow", deadline=0.5))

    site.pages["/slow"] = trickle
    assert asyncio.run(run()).problem.kind == "timeout"
    assert site.requests.count("/slow") == 2


def test_a_download_that_keeps_coming_outlasts_the_deadline(site):
    def steady(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 300000\r\n\r\n")
        for _ in range(15):
            request.wfile.write(b"x" * 20_000)
            time.sleep(0.1)

    async def run():
        async with Fetcher(grant_access([site.url])) as fetcher:
            return await fetcher.send(Request(f"{site.url}/large", deadline=1))

    site.pages["/large"] = steady
    assert len(asyncio.run(run()).body) == 300_000


def test_an_unknown_host_is_named_as_such(monkeypatch):
    fake_dns(monkeypatch, {})
    assert fetch("http://nowhere.test/").problem.kind == "dns"


def test_an_untrusted_certificate_is_refused():
    site = Site({"/": PAGE})
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    site.server.socket = context.wrap_socket(site.server.socket, server_side=True)
    with site:
        problem = fetch(site.url.replace("http:", "https:") + "/").problem
    assert (problem.kind, problem.may_pass, site.requests) == ("tls", False, [])


def test_https_to_a_plain_server_suggests_http(site):
    assert "http://" in fetch(site.url.replace("http:", "https:") + "/").problem.detail


def test_a_host_that_goes_down_is_given_up():
    async def run():
        with Site() as site:
            site.otherwise = (200, PAGE, {"Connection": "close"})
            fetcher = Fetcher(grant_access([site.url]))
            await fetcher.fetch(f"{site.url}/")
        async with fetcher:
            await asyncio.gather(*(fetcher.fetch(f"{site.url}/{number}") for number in range(10)))
            return fetcher.host(f"{site.url}/").given_up

    problem = asyncio.run(run())
    assert (problem.kind, problem.may_pass) == ("connection", True)


def test_a_broken_section_does_not_cost_the_rest_of_the_host(site):
    site.pages = {"/robots.txt": (404, ""), "/good": PAGE}
    site.otherwise = (500, "Oops")
    assert fetch_all(*(f"{site.url}/{number}" for number in range(12)), f"{site.url}/good")[-1].body == PAGE
