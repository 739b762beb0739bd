"""Lists that go on without links: JSON, buttons and forms."""

import json
import threading

import pytest

from sitesift.errors import SitesiftError
from sitesift.store import Store
from tests.crawler.sites import lamp, listing, page, query_of, redirect

JSON = {"Content-Type": "application/json"}


def api(style, ids):
    """Ten records an answer."""

    def answer(request):
        asked = query_of(request)
        number = int(asked.get("page", 1))
        start = int(asked.get("offset", number * 10 - 10))
        if cursor := asked.get("cursor") or asked.get("pageToken"):
            start = sum(each <= int(cursor[1:]) for each in ids)
        rows = [{"id": each, "home": f"/p/{each}", "next": "/p/0"} for each in ids[start : start + 10]]
        more = start + 10 < len(ids)
        cursor, url = (f"c{rows[-1]['id']}", f"/api/lamps?page={number + 1}") if more else (None, None)
        body = {
            "url": {"results": rows, "next": url},
            "hal": {"_embedded": {"lamps": rows}, "_links": {"next": {"href": url}} if more else {}},
            "cursor": {"data": rows, "meta": {"next_cursor": cursor}},
            "token": {"items": rows, "nextPageToken": cursor},
            "pages": {"page": number, "total_pages": (len(ids) + 9) // 10, "data": rows},
            "offset": {"offset": start, "total": len(ids), "hits": rows},
            "has more": {"has_more": more, "data": rows},
        }.get(style, rows)
        link = {"Link": f'<{url}>; rel="next", </api/lamps>; rel="first"'} if style == "link" and more else {}
        return 200, json.dumps(body), JSON | link

    return {"/api/lamps": answer, "/": page("home")}


def stored_text(folder):
    with Store.open(folder) as store:
        return [store.load(each).body.decode() for each in store.pages()]


@pytest.mark.parametrize(
    "style",
    [
        "link",
        "url",
        "hal",
        "cursor",
        "token",
        "pages",
        "offset",
        "has more",
        "?page=1",
        "?offset=0",
        "?limit=10",
    ],
)
def test_an_api_is_paged_to_its_end_and_nothing_else_is_fetched(site, crawl, folder, style):
    start = "/api/lamps" + (style if "?" in style else "")
    for ids, refresh in ((list(range(35)), False), (list(range(2, 44)), True), (list(range(5, 22)), True)):
        site.pages = api(style, ids)
        crawled = crawl(start, refresh=refresh)
        text = "".join(stored_text(folder))
        assert [each for each in range(50) for _ in range(text.count(f'"id": {each},'))] == ids
        assert all(path.startswith("/api/lamps") for path in crawled.requests)
        assert crawled.result.verdict.complete


def test_an_api_whose_next_page_cannot_be_asked_for_is_partial(site, crawl):
    site.pages = {"/api": (200, json.dumps({"rows": [{"id": 1}], "next_cursor": "x"}), JSON)}
    assert "more than was fetched" in crawl("/api").result.verdict.reason


OPTIONS = "<option value={0}1>1<option value={0}2>2<option value={0}3>3</select>"


@pytest.mark.parametrize(
    "pager",
    [
        '<select onchange="location=this.value">' + OPTIONS.format("/shop/?page="),
        "<select onchange=\"location.href='?page='+this.value\">" + OPTIONS.format(""),
        "<form><select name=page>" + OPTIONS.format("") + "</form>",
        "<span onclick=\"window.location.href='/shop/?page=N'\">»</span>",
        "<form><button name=page value=N>Next</button></form>",
        '<button hx-get="/rows?page=N">Fler</button>',
        '<div hx-get="/rows" hx-vals=\'{"page": N}\' hx-trigger=revealed></div>',
        '<button data-url="/rows?page=N">Load more</button>',
        '<a href=# data-url="/wrapped" data-page=N>Load more</a>',
    ],
)
def test_a_pager_whose_target_is_in_the_markup_is_followed(site, crawl, pager):
    def rows(request):
        number = int(query_of(request).get("page", 1))
        numbers = range(number * 10 - 10, min(number * 10, 30))
        if not request.path.startswith("/shop"):  # only the script knows that there is a next part
            html = "".join(f'<li><a href="/shop/p/{each}">Lamp {each}</a>' for each in numbers)
            return (200, json.dumps({"html": html}), JSON) if "wrapped" in request.path else html
        onward = pager.replace("Next", "next").replace("N", str(number + 1)) if number < 3 else ""
        return listing(numbers, extra=onward).replace("/p/", "/shop/p/")

    items = {f"/shop/p/{number}": lamp(number) for number in range(30)}
    site.pages = dict.fromkeys(("/shop/", "/rows", "/wrapped"), rows) | items
    crawled = crawl("/shop/")
    assert crawled.paths >= set(items)
    assert (crawled.failures.keys() - {"/shop/?page=1"}, crawled.result.verdict.complete) == (set(), True)


@pytest.mark.parametrize("label", ["Load more", "More", "Vis flere", ""])
@pytest.mark.parametrize("target", ["/rows?page={}", "/rows/{}", "/rows?seen={}"])
def test_each_fragment_may_hold_the_next_button(site, crawl, target, label):
    def rows(number):
        html = "".join(f'<li><a href="/p/{n}">Lamp {n}</a>' for n in range(number * 12 - 12, number * 12))
        button = f'<li><button hx-get="{target.format(number + 1)}" hx-swap=outerHTML>{label}</button>'
        return html + (button if number < 4 else "")

    site.pages = {f"/p/{number}": lamp(number) for number in range(48)}
    site.pages |= {target.format(number): rows(number) for number in (2, 3, 4)}
    site.pages["/"] = f"<!doctype html><title>Lamps</title><h1>Lamps</h1><ul>{rows(1)}</ul>"
    crawled = crawl()
    assert (crawled.paths, crawled.result.verdict.complete) == (set(site.pages), True)


def test_more_after_a_few_rows_is_followed_but_not_that_of_each_row(site, crawl):
    rows = "".join(f"<li>Lamp {n} <button hx-get=/about/{n}>More</button>" for n in range(3))
    short = "<ul><li>Desk<li>Chair</ul><button hx-get=/rows/2>Show more</button>"
    site.pages = {
        "/": f"<!doctype html><div><ul>{rows}</ul></div>",
        "/short": f"<!doctype html><div>{short}</div>",
    }
    site.pages["/rows/2"] = "<li>Shelf<li>Stool"
    assert [path for path in crawl("/", "/short").requests if path[-1].isdigit()] == ["/rows/2"]


@pytest.mark.parametrize(
    ("extra", "is_partial"),
    [
        ("<button>Load more</button>", True),
        ("<div><button onclick='go(2)'>Mehr anzeigen</button></div>", True),
        ("<p>Showing 1–20 of 480", True),
        ("<form method=post><a href=\"javascript:__doPostBack('g','Page$2')\">2</a></form>", True),
        ("<p>Showing 1–20 of 20", False),
        ("<button disabled>Load more</button>", False),
        ("<p>Open 9-17 de 2024<div class=carousel><button>Next</button></div>", False),
    ],
)
def test_a_list_that_plainly_has_more_makes_the_run_partial(site, crawl, extra, is_partial):
    site.pages = {"/": listing(range(20), extra=extra, linked_items=False)}
    for crawled in (crawl(), crawl()):
        assert ("More: " in crawled.summary, crawled.result.verdict.complete) == (is_partial, not is_partial)


STATES = {"CA": range(25), "NY": range(30, 35), "TX": range(0)}


def search_site(method, states=STATES):
    """As ASP.NET does, it keeps the search in a hidden field."""

    def form(state="", inner=""):
        options = "".join(f"<option value={name}>State {name}" for name in states)
        return (
            f"<title>Find</title><a href=/about>About</a><form method={method} action=/find>"
            f'<input type=hidden name=__VIEWSTATE value="sig-{state}"><select name=ctl00$state><option>{options}'
            f"</select><input type=submit name=wipe value=Delete><input type=submit name=go value=Search>{inner}</form>"
        )

    def answer(request):
        asked = request.form if request.command == "POST" else query_of(request)
        assert "wipe" not in asked
        if not asked:
            return form()
        event = asked.get("__EVENTARGUMENT")
        state = asked["__VIEWSTATE"][4:] if event else asked["ctl00$state"]
        number = int(event[5:] if event else asked.get("page", 1))
        href = f"javascript:__doPostBack('grid','Page${number + 1}')"
        href = href if method == "post" else f"/find?ctl00$state={state}&page={number + 1}"
        pager = [(href, number + 1)] if number * 10 < len(states[state]) else []
        return form(state, listing(states[state][number * 10 - 10 : number * 10], *pager))

    return {"/find": answer, "/about": page("about")} | {
        f"/p/{number}": lamp(number, "/") for number in range(40)
    }


@pytest.mark.parametrize("method", ["get", "post"])
@pytest.mark.parametrize(
    ("value", "found"), [("CA", [*range(25)]), ("state ny", [*range(30, 35)]), ("*", None)]
)
def test_a_form_is_submitted_and_its_results_are_paged(site, crawl, folder, method, value, found):
    site.pages = search_site(method)
    crawled = crawl("/find", form=f"state={value}")
    wanted = {f"/p/{number}" for number in found or [*STATES["CA"], *STATES["NY"]]}
    assert {path for path in crawled.paths if not path.startswith("/find?")} == wanted
    assert crawled.result.verdict.complete


def test_posted_results_are_resumed_and_refreshed_from_the_form(site, crawl):
    site.pages = search_site("post")
    crawl("/find", form={"state": "CA"}, max_pages=2)
    assert len(crawl("/find", form={"state": "CA"}).pages) == 28
    site.pages = search_site("post", STATES | {"CA": range(15)})
    after = crawl("/find", refresh=True)
    assert sum(path.startswith("/find?") for path in after.paths) == 2
    assert after.result.verdict.complete


def test_a_refresh_that_comes_to_the_results_before_the_form_still_leaves_the_menu(site, crawl):
    site.pages = search_site("get")
    answer = site.pages["/find"]
    crawl("/find", form="state=CA")
    results_came = threading.Event()

    def form_last(request):
        if request.path == "/find":
            results_came.wait(5)
        elif "page=3" in request.path:
            threading.Timer(0.2, results_came.set).start()
        return answer(request)

    site.pages["/find"] = form_last
    assert "/about" not in crawl("/find", refresh=True, per_host=4).requests


def test_a_post_that_redirects_to_its_results_is_followed(site, crawl):
    form = "<form method=post action=/go><input name=q></form>"
    site.pages = {"/": form, "/go": redirect("/hits?q=a", 303), "/hits": listing([1]), "/p/1": lamp(1)}
    assert crawl(form="q=a").paths == crawl(refresh=True).paths == {"/hits?q=a", "/p/1"}


def session_site(redirects):
    """It remembers the last search, and shows its results at one address."""
    states, last = {"CA": range(25), "NY": range(30, 45)}, []
    options = "".join(f"<option>{name}" for name in states)

    def results(request):
        if request.command == "POST":
            last.append(request.form["state"])
            if redirects:
                return redirect("/hits/", 303)
        numbers, number = states[last[-1]], int(query_of(request).get("page", 1))
        pager = [(f"?page={each}", each) for each in range(1, len(numbers) // 10 + 2) if each != number]
        return listing(numbers[number * 10 - 10 : number * 10], *pager).replace('"/p/', '"../p/')

    action = "/go/to/it" if redirects else "/hits/"
    form = f"<form method=post action={action}><select name=state>{options}</select><button disabled>Search"
    return {"/": form, action: results, "/hits/": results} | {f"/p/{n}": lamp(n) for n in range(45)}


@pytest.mark.parametrize("redirects", [True, False])
def test_searches_that_the_site_keeps_in_its_session_do_not_mix(site, crawl, redirects):
    site.pages = session_site(redirects)
    for refresh in (False, True):
        crawled = crawl(form="state=*", refresh=refresh)
        assert sum(path.startswith("/p/") for path in crawled.paths) == 40
        assert (len(crawled.paths), crawled.result.verdict.complete) == (45, True)


def test_a_refresh_makes_every_earlier_search_again(site, crawl):
    site.pages = search_site("post")
    crawl("/find", form="state=CA")
    crawl("/find", form="state=NY")
    site.pages = search_site("post", STATES | {"CA": range(27), "NY": range(30, 37)})
    assert {"/p/26", "/p/36"} <= crawl("/find", refresh=True).paths


def test_no_form_is_posted_unasked(site, crawl):
    posts = []
    pages = search_site("post")
    site.pages = {"/": lambda request: posts.append(request.command) or pages["/find"](request)}
    site.pages["/find"] = site.pages["/"]
    crawl()
    assert set(posts) == {"GET"}


@pytest.mark.parametrize(
    ("form", "given", "message"),
    [
        ("<input name=q><input type=hidden name=t>", "city=x", "has the field city. Its fields are q."),
        ("<select name=s><option>a</select>", "s=b", "no option 'b'. Try a"),
        ("<input name=id><button>Delete</button>", "id=1", "changes something"),
        ("<input name=u><input type=password name=p>", "p=x", "does not log in"),
    ],
)
def test_a_form_that_cannot_be_a_search_is_refused_with_the_cause(site, crawl, form, given, message):
    site.pages = {"/": f"<form method=post action=/go>{form}</form>"}
    with pytest.raises(SitesiftError, match=message):
        crawl(form=given)
    assert not any(path.startswith("/go") for path in site.requests)
