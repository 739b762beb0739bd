"""A second command on the same collection."""

import pytest

import sitesift
from sitesift.models import Page
from sitesift.store import Store
from sitesift.store.verdict import last_verdict
from tests.chromium import require_chromium
from tests.crawler.sites import linked, page, tree


def test_a_finished_crawl_asks_for_nothing_more(site, crawl):
    site.pages = linked("/a", "/lost") | {"/lost": (404, "")}
    crawl()
    again = crawl()
    assert (again.requests, again.result.complete) == ([], True)


def test_a_larger_budget_continues_without_fetching_anything_twice(site, crawl):
    site.pages = tree(60)
    runs = [crawl(max_pages=budget) for budget in (1, 7, 7, 25, None)]
    assert [len(run.pages) for run in runs] == [1, 7, 7, 25, 60]
    assert [run.result.complete for run in runs] == [False] * 4 + [True]
    requests = [path for run in runs for path in run.requests]
    assert len(requests) == len(set(requests))


def test_a_failure_that_may_pass_is_tried_on_the_next_run(site, crawl):
    site.pages = linked("/a") | {"/a": (502, "")}
    assert crawl().failures == {"/a": "HTTP 502"}
    site.pages = linked("/a")
    again = crawl()
    assert (again.requests, again.failures) == (["/a"], {})


def test_a_wider_scope_follows_the_stored_pages_links_without_fetching_them_again(site, crawl):
    site.pages = {"/docs/": page("docs", "/blog", "/tag/x"), "/blog": page("blog"), "/tag/x": page("x")}
    crawl("/docs/")
    assert crawl("/docs/", scope="host", exclude="/tag/").paths == {"/docs/", "/blog"}
    last = crawl("/docs/", scope="host")
    assert "/tag/x" in last.paths
    assert not {"/docs/", "/blog"} & set(last.requests)


def test_a_narrower_scope_keeps_what_is_stored_and_fetches_nothing_outside(site, crawl):
    site.pages = linked("/a/1", "/b/1")
    crawl(max_pages=1)
    narrow = crawl(exclude="/b/")
    assert (narrow.paths, narrow.result.complete) == ({"/", "/a/1"}, True)
    assert crawl().paths == {"/", "/a/1", "/b/1"}


def test_another_site_gets_a_budget_of_its_own_and_leaves_the_first_alone(site, other, crawl):
    site.pages, other.pages = tree(20), linked("/x", "/y", "/z") | {"/": page("other", "/x", "/y", "/z")}
    crawl(max_pages=3)
    second = crawl(other.url, max_pages=3)
    assert (len(second.pages), second.requests) == (6, [])


def test_a_new_topic_judges_the_stored_pages_again_and_stays_until_dropped(site, crawl):
    site.pages = linked("/a", "/b") | {
        "/a": "<title>Volcanoes</title><p>A volcano erupts lava and ash. Magma fills its crater.",
        "/b": "<title>Violins</title><p>A violin has four strings and a bow. Orchestras have many a violin.",
    }
    assert crawl(topic="volcano").pages["/a"].relevant
    for options in ({"topic": "violin"}, {}):
        pages = crawl(**options).pages
        assert (pages["/a"].relevant, pages["/b"].relevant) == (False, True)
    assert crawl(topic="").pages["/b"].relevance is None


def test_a_crawl_goes_on_from_imported_pages(site, crawl, folder):
    site.pages = linked("/a")
    with Store.open(folder, write=True) as store, store.run("import"):
        store.add_page(Page(f"{site.url}/", site.pages["/"].encode()))
        store.add_page(Page("file:///saved.html", b"<p>Saved"))
    assert crawl().paths == {"/", "/a", "file:///saved.html"}
    assert crawl(refresh=True).result.unchanged == 2


def test_adding_render_fetches_the_shells_again_and_follows_the_links_that_scripts_make(site, crawl):
    require_chromium()
    shell = '<div id="root"></div><script src="/app.js"></script>'
    script = "root.innerHTML = location.pathname == '/app/' ? '<a href=lamp>Shop</a>' : '<h1>Lamp</h1>'"
    site.pages = {
        "/app/": shell,
        "/app/lamp": shell,
        "/app.js": (200, script, {"Content-Type": "text/javascript"}),
    }
    assert crawl("/app/").result.shells == 1
    rendered = crawl("/app/", render=True)
    assert (rendered.paths, rendered.result.shells) == ({"/app/", "/app/lamp"}, 0)


def test_a_refresh_covers_every_site_by_its_own_patterns_and_sends_headers_to_the_last(
    site, other, crawl, folder
):
    sent = []
    site.pages = linked("/a", "/b") | {
        "/a": lambda request: sent.append(request.headers["X-Shop"]) or page("a")
    }
    other.pages = {"/": page("other", "/b", "/c"), "/b": page("b"), "/c": page("c")}
    crawl(exclude="/b")
    crawl(other.url, include="/b")
    result = sitesift.crawl([], folder, refresh=True, headers="X-Shop: 7")
    assert (result.unchanged, result.pages, sent) == (4, 4, [None, None])


def test_a_start_that_gives_nothing_leaves_the_collection_as_it_was(site, other, crawl, folder):
    site.pages, other.otherwise = tree(20), (404, "")
    first = crawl(max_pages=5)
    with pytest.raises(sitesift.SitesiftError):
        crawl(other.url, exclude="/p/")
    with Store.open(folder) as store:
        assert (store.setting("starts"), last_verdict(store)) == ([f"{site.url}/"], first.result.verdict)
    assert sitesift.crawl([], folder, max_pages=50).verdict.checked == 20


def test_pages_that_a_block_refused_are_counted_and_asked_for_again(site, crawl):
    site.pages = pages = linked(*(f"/{number}" for number in range(20)))
    site.pages = pages | {f"/{number}": (403, "") for number in range(12, 20)}
    assert crawl(per_host=1).result.verdict.failed == {"HTTP 403": 8}
    site.pages = pages
    assert crawl().paths == set(pages)


def test_an_example_that_is_missing_ends_the_crawl_at_once(site, crawl):
    site.pages = tree(200)
    with pytest.raises(sitesift.SitesiftError, match=r"The example .* gave no page"):
        crawl(like=f"{site.url}/lost")
    assert len(site.requests) < 20
