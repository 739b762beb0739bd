import asyncio
import json
import socket

import pytest

from sitesift.errors import SitesiftError
from sitesift.models import Page
from sitesift.net import chromium, tab
from sitesift.net.access import Access, grant_access
from sitesift.net.browser import RenderingFetcher
from sitesift.net.guard import Reach
from sitesift.page.text import read_text
from tests.chromium import require_chromium
from tests.loopback import Site

SCRIPT = {"Content-Type": "text/javascript"}
LAZY_LIST = """
let page = 0, busy = false;
async function more() {
  if (busy || page > 2) return;
  busy = true;
  for (const name of await (await fetch(`/items?${page++}`)).json())
    list.insertAdjacentHTML("beforeend", `<li style="height: 900px">${name}</li>`);
  busy = false;
}
const atEnd = () => scrollY + innerHeight >= document.body.scrollHeight - 50;
addEventListener("scroll", () => atEnd() && setTimeout(more, 400));
more();
"""


@pytest.fixture(autouse=True)
def browser():
    require_chromium()


def render(site, *paths, access=None, in_scope=None):
    async def run():
        own = in_scope or (lambda url: url.startswith(f"{site.url}/"))
        async with RenderingFetcher(access or grant_access([site.url]), in_scope=own) as fetcher:
            return await asyncio.gather(*(fetcher.fetch(site.url + path) for path in paths))

    return asyncio.run(run())


def lines(answer):
    return read_text(Page(answer.url, answer.body, answer.content_type))[1].splitlines()


def test_a_lazy_list_is_scrolled_to_its_end_and_its_script_fetched_once(site):
    site.pages["/a"] = site.pages["/b"] = (
        "<!doctype html><ul id=list></ul><img src=/a.png><script src=/old.js></script>"
    )
    site.pages["/old.js"] = (301, "", {"Location": "/app.js"})
    site.pages["/app.js"] = (200, LAZY_LIST, SCRIPT)
    site.pages["/items"] = lambda request: json.dumps([f"Café {request.path[-1]}{n}" for n in "ab"])
    for answer in render(site, "/a", "/b"):
        assert lines(answer) == [f"Café {page}{n}" for page in range(3) for n in "ab"]
    assert [site.requests.count(path) for path in ("/a", "/app.js", "/a.png")] == [1, 1, 0]


def test_a_page_reaches_nothing_out_of_scope_or_forbidden_by_any_means(site):
    with socket.create_server(("127.0.0.1", 0)) as outside:
        away = f"127.0.0.1:{outside.getsockname()[1]}"
        site.pages["/robots.txt"] = "User-agent: *\nDisallow: /secret"
        site.pages["/away"] = (302, "", {"Location": f"http://{away}/"})
        site.pages[
            "/"
        ] = f"""<link rel=preconnect href="http://{away}"><link rel=prefetch href="http://{away}/p">
            <body><iframe src="http://{away}/f"></iframe><script src="http://{away}/s.js"></script><script>
            new WebSocket("ws://{away}/"); navigator.sendBeacon("http://{away}/b"); open("http://{away}/w");
            new Worker(URL.createObjectURL(new Blob(['fetch("http://{away}/k"); new WebSocket("ws://{away}/")'])));
            Promise.allSettled(["/secret", "/away", "http://{away}/"].map((url) => fetch(url)))
              .then((all) => document.body.append(all.map((one) => one.status).join()));
            </script>"""
        (answer,) = render(site, "/")
        outside.setblocking(False)
        with pytest.raises(BlockingIOError):
            outside.accept()
    assert lines(answer) == ["rejected,rejected,rejected"]
    assert "/secret" not in site.requests
    assert f"scripts or data from {away} were left out (out of scope)" in answer.caveats


def test_the_address_guard_holds_for_a_pages_own_requests(site):
    with Site() as inside:
        site.pages["/"] = (
            f"<body><script>fetch('{inside.url}/').catch(() => document.body.append('No'))</script>"
        )
        access = Access(Reach.PUBLIC, trusted=frozenset({site.url}))
        (answer,) = render(site, "/", access=access, in_scope=lambda url: True)
    assert (lines(answer), inside.requests) == (["No"], [])


def test_a_move_by_script_is_a_redirect_and_a_dialog_no_obstacle(site):
    site.pages["/moves"] = "<script>location = '/new'</script>"
    site.pages["/asks"] = "<p>Here<script>alert('Hello'); location.reload()</script>"
    moved, asked = render(site, "/moves", "/asks")
    assert (moved.location, lines(asked)) == (f"{site.url}/new", ["Here"])
    assert "/new" not in site.requests


def test_a_page_whose_data_failed_to_come_is_not_taken_as_whole(site):
    site.pages = {"/": "<h1>Lamps</h1><script>fetch('/items')</script>", "/items": (500, "")}
    (answer,) = render(site, "/")
    assert answer.problem.may_pass
    assert f"{site.url}/items" in answer.problem.detail


def test_endless_lists_and_endless_loops_end(site, monkeypatch):
    monkeypatch.setattr(tab, "MAX_SCROLLS", 2)
    monkeypatch.setattr(tab, "DEADLINE", 4)
    site.pages["/loop"] = "<script>while (true);</script>"
    site.pages["/feed"] = """<!doctype html><body><script>onscroll = () =>
        document.body.insertAdjacentHTML("beforeend", "<p style='height: 2000px'>More")</script>"""
    loop, feed = render(site, "/loop", "/feed")
    assert loop.problem.kind == "timeout"
    assert set(lines(feed)) == {"More"}
    assert "still growing" in feed.caveats[0]


def test_a_missing_browser_is_named(site, monkeypatch):
    monkeypatch.setattr(chromium.shutil, "which", lambda name: None)
    with pytest.raises(SitesiftError, match="needs Chromium"):
        render(site, "/")
    assert site.requests == []
