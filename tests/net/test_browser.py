import asyncio
import json
import socket
import threading

import pytest

from sitesift.errors import SitesiftError
from sitesift.models import Page
from sitesift.net import chromium, tab, tab_requests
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


def render(site, *paths, access=None, **options):
    async def run():
        options.setdefault("in_scope", lambda url: url.startswith(f"{site.url}/"))
        async with RenderingFetcher(access or grant_access([site.url]), **options) as fetcher:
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


def test_a_page_reaches_nothing_excluded_or_forbidden_by_any_means(site):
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
        (answer,) = render(site, "/", excluded=lambda url: away in url)
        outside.setblocking(False)
        with pytest.raises(BlockingIOError):
            outside.accept()
    assert lines(answer) == ["rejected,rejected,rejected"]
    assert "/secret" not in site.requests
    assert "robots.txt" in answer.caveats[0]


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
    assert feed.has_more


def test_scripts_and_data_come_from_any_host_which_gets_no_login(site, tmp_path):
    told = []

    def serve(*answer):
        return lambda request: told.append(str(request.headers)) or answer

    (tmp_path / "cookies.txt").write_text("127.0.0.1 FALSE / FALSE 0 session s3cret")
    with socket.create_server(("127.0.0.1", 0)) as closed:
        dead = f"http://127.0.0.1:{closed.getsockname()[1]}"
    with Site() as cdn:
        open_to_all = {"Access-Control-Allow-Origin": "*"}
        cdn.pages["/m.js"] = serve(302, "", {"Location": "/v2/m.js"} | open_to_all)
        cdn.pages["/v2/m.js"] = serve(200, "import { show } from './dep.js'; show()", SCRIPT | open_to_all)
        shows = f"""export const show = async () => document.body.append(await (await fetch("{cdn.url}/open")).text(),
            await fetch("{cdn.url}/closed").then(() => " Read", () => ""), document.cookie)"""
        cdn.pages["/v2/dep.js"] = serve(200, shows, SCRIPT | open_to_all)
        cdn.pages |= {"/open": serve(200, "Lamp", open_to_all), "/closed": serve(200, "Private")}
        site.pages["/"] = (
            f"<body><script src={dead}/t.js></script><script type=module src={cdn.url}/m.js></script>"
        )
        access = grant_access([site.url, cdn.url], ["X-Key: s3cret"], tmp_path / "cookies.txt")
        (answer,) = render(site, "/", access=access)
    assert (lines(answer), answer.has_more) == (["Lamp"], False)
    assert len(told) == 5
    assert "s3cret" not in "".join(told)


def test_data_that_fails_on_another_host_leaves_the_page_with_more_to_come(site):
    with Site({"/items": (500, "")}) as api:
        site.pages["/"] = f"<h1>Lamps</h1><script>fetch('{api.url}/items')</script>"
        assert render(site, "/")[0].has_more


def test_a_poll_that_another_host_never_answers_does_not_hold_the_page(site, monkeypatch):
    monkeypatch.setattr(tab_requests, "OTHERS_SECONDS", 0.2)
    monkeypatch.setattr(tab, "_QUIET_WITH_TIMERS", 0.5)
    done = threading.Event()
    with Site({"/poll": lambda _: done.wait() and "Late"}) as chat:
        site.pages["/"] = f"<p>Lamps<script>fetch('{chat.url}/poll')</script>"
        (answer,) = render(site, "/")
        done.set()
    assert (lines(answer), answer.has_more, chat.requests.count("/poll")) == (["Lamps"], False, 1)


def test_scripts_and_the_server_see_each_others_cookies(site):
    page = "<body><script>document.cookie = 'zone=1'; fetch(`/data?${document.cookie.length}`).then((r) => r.text()).then((t) => document.body.append(t))</script>"
    site.pages["/"] = (200, page, {"Set-Cookie": "csrftoken=t"})
    site.pages["/data?19"] = lambda request: request.headers["Cookie"]
    assert lines(render(site, "/")[0]) == ["zone=1; csrftoken=t"]


@pytest.mark.parametrize(("head", "encoding"), [("", "utf-8"), ("<meta charset=latin1>", "latin-1")])
def test_text_reads_as_it_does_without_the_browser(site, head, encoding):
    site.pages["/"] = (
        200,
        f"{head}<p>Größe<script></script>".encode(encoding),
        {"Content-Type": "text/html"},
    )
    assert lines(render(site, "/")[0]) == ["Größe"]


def test_a_missing_browser_is_named(site, monkeypatch):
    monkeypatch.setattr(chromium.shutil, "which", lambda name: None)
    with pytest.raises(SitesiftError, match="needs Chromium"):
        render(site, "/")
    assert site.requests == []


SHOW = "const show = (names) => names.forEach((name) => list.insertAdjacentHTML('beforeend', `<li>${name}`));"
SCRIPT = {"Content-Type": "text/javascript"}


def test_data_comes_through_a_worker_and_through_a_preload(site):
    site.pages = {
        "/data": (200, '["Lamp", "Desk"]', {"Content-Type": "application/json"}),
        "/work.js": (200, "fetch('/data').then((got) => got.json()).then(postMessage)", SCRIPT),
        "/worker": f"<ul id=list></ul><script>{SHOW} new Worker('/work.js').onmessage = (e) => show(e.data)</script>",
        "/preload": "<link rel=preload as=fetch href=/data crossorigin><link rel=prefetch href=/other>"
        f"<ul id=list></ul><script>{SHOW} fetch('/data').then((got) => got.json()).then(show)</script>",
    }
    assert [lines(answer) for answer in render(site, "/worker", "/preload")] == [["Lamp", "Desk"]] * 2
    assert not {"/other", "/favicon.ico"} & set(site.requests)


def test_a_page_that_wants_a_live_connection_has_more_than_was_read(site):
    openings = ("WebSocket(`ws://${location.host}/live`)", "EventSource('/live')", "SharedWorker('/work.js')")
    site.pages = {f"/{n}": f"<p>Lamp<script>new {opening}</script>" for n, opening in enumerate(openings)}
    assert all(answer.has_more for answer in render(site, *site.pages))
    assert "/live" not in site.requests


def test_shadow_roots_are_read_and_their_buttons_pressed(site):
    site.pages["/"] = """<x-list id=host><p slot=top>Lamps</p><p>Not shown</p></x-list><script>
        const root = host.attachShadow({ mode: "closed" });
        root.innerHTML = "<style>p {}</style><slot name=top></slot><ul><li>One</ul><button>Load more</button>";
        root.querySelector("button").onclick = (event) => {
          root.querySelector("ul").insertAdjacentHTML("beforeend", "<li>Two");
          event.target.remove();
        };</script>"""
    assert lines(render(site, "/")[0]) == ["Lamps", "One", "Two"]
