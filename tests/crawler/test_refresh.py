import threading
import time
from hashlib import sha256

import pytest

from sitesift.errors import SitesiftError
from sitesift.store import Store
from tests.crawler.sites import lamp, linked, listing, page, redirect, tree, urlset

ITEMS = [f"/item/{name}" for name in ("ant", "bee", "cat", "dog", "eel", "fox")]


@pytest.fixture
def first(site, crawl):
    site.pages = linked(*ITEMS)
    return crawl()


@pytest.mark.parametrize(
    ("given", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
def test_unchanged_pages_are_not_sent_again_and_new_ones_are_found(site, crawl, given, asked):
    bodies, sent = linked("/a", "/b"), []

    def answer(request):
        if request.path not in bodies:
            return 404, ""
        version = sha256(bodies[request.path].encode()).hexdigest()
        if request.headers[asked] == version:
            return 304, ""
        sent.append(request.path)
        return 200, bodies[request.path], {given: version}

    site.otherwise = answer
    before = crawl()
    bodies |= {"/b": page("/b", "/c"), "/c": page("c")}
    sent.clear()
    after = crawl(refresh=True)
    assert sent == ["/b", "/c"]
    assert (after.result.unchanged, after.result.changed, after.result.new) == (2, 1, 1)
    assert after.pages["/a"].sequence == before.pages["/a"].sequence
    assert after.pages["/b"].id == before.pages["/b"].id


@pytest.mark.parametrize(
    "answer",
    [
        (404, ""),
        (410, ""),
        redirect("/"),
        redirect("/item/bee", 301),
        redirect("/nowhere"),
        "<title>Shop</title><h1>Oops! Page not found</h1>" + "<p>Try these instead." * 100,
    ],
)
def test_a_page_that_the_site_no_longer_has_is_gone_until_it_comes_back(site, crawl, first, folder, answer):
    site.pages["/item/ant"] = answer
    assert crawl(refresh=True).paths == first.paths - {"/item/ant"}
    with Store.open(folder) as store:
        assert [stored.gone for stored in store.pages(since=first.pages["/item/ant"].sequence)][-1]
    site.pages = linked(*ITEMS)
    assert crawl(refresh=True).pages["/item/ant"].id == first.pages["/item/ant"].id


def test_a_soft_404_in_any_words_is_known_by_asking_for_a_page_that_cannot_exist(site, crawl, first):
    site.otherwise = lambda request: f"<h1>Hups</h1><p>{request.path}: tätä ei ole."
    del site.pages["/item/ant"]
    site.pages["/item/bee"] = page("A new name for the bee")
    crawled = crawl(refresh=True, strategy="breadth-first")
    assert crawled.paths == first.paths - {"/item/ant"}
    assert crawled.failures == {"/item/ant": "soft 404"}


@pytest.mark.parametrize(
    "answer", [(500, ""), (403, ""), redirect("/login"), "<title>Just a moment...</title>", (200, "")]
)
def test_a_page_that_merely_failed_stays_as_it_was(site, crawl, first, answer):
    site.pages |= {"/item/ant": answer, "/login": page("Log in")}
    crawled = crawl(refresh=True)
    assert crawled.pages["/item/ant"] == first.pages["/item/ant"]
    assert "/item/ant" in crawled.failures


@pytest.mark.parametrize("answer", [(404, ""), (500, ""), "<h1>Down for maintenance</h1>"])
def test_a_site_that_is_down_fails_the_refresh_and_loses_nothing(site, crawl, first, folder, answer):
    site.pages, site.otherwise = {"/robots.txt": (404, "")}, answer
    with pytest.raises(SitesiftError, match="No page could be fetched"):
        crawl(refresh=True)
    with Store.open(folder) as store:
        assert set(store.pages()) == set(first.pages.values())


def test_a_page_that_moves_keeps_its_text_under_the_new_url(site, crawl, first):
    site.pages["/item/new"] = site.pages.pop("/item/ant")
    site.pages["/"] = page("home", "/item/new", *ITEMS[1:])
    assert crawl(refresh=True).paths == first.paths - {"/item/ant"} | {"/item/new"}


def test_pages_that_swap_their_texts_are_not_repeats(site, crawl, first):
    site.pages |= dict(zip(ITEMS, [site.pages[path] for path in reversed(ITEMS)], strict=True))
    crawled = crawl(refresh=True)
    assert crawled.paths == first.paths
    assert crawled.result.changed == len(ITEMS)


def test_sitemaps_are_read_again(site, crawl):
    site.pages = linked() | {"/sitemap.xml": urlset(), "/new": page("new")}
    crawl()
    site.pages["/sitemap.xml"] = urlset(f"{site.url}/new")
    assert crawl(refresh=True).paths == {"/", "/new"}


def test_a_refresh_keeps_the_crawls_options_and_revisits_within_a_spent_budget(site, crawl):
    site.pages = tree(40)
    before = crawl(max_pages=10, exclude="/p/2")
    after = crawl(refresh=True)
    assert after.paths == before.paths == set(after.requests) - {"/sitemap.xml", "/p/"}


def test_an_interrupted_refresh_resumes(site, crawl):
    site.pages = pages = tree(60)
    crawl()
    stop = threading.Event()
    site.pages = pages | {"/p/30": lambda _: stop.set() or pages["/p/30"], "/p/5": (404, "")}
    assert crawl(refresh=True, stop=stop, per_host=2).result.gone == 0
    resumed = crawl(refresh=True)
    assert "/p/1" not in resumed.requests
    assert resumed.paths == set(pages) - {"/p/5"}


def shop(count):
    pages = {f"/p/{number}": lamp(number) for number in range(count)}
    for part in range(4):
        pager = [(f"/page/{number}", number) for number in (2, 3, 4)]
        pages[f"/page/{part + 1}" if part else "/"] = listing(
            range(part * 10, min(part * 10 + 10, count)), *pager
        )
    return pages


NOTICES = [
    "<h1>Palaamme pian</h1><p>Huoltokatko.",
    lambda request: f"<title>メンテナンス</title><p>{request.path} は {time.time()} まで休止中",
    redirect("/huolto", 301),
]


@pytest.mark.parametrize("notice", NOTICES)
@pytest.mark.parametrize(
    "down", [["/p/3"], [f"/p/{n}" for n in range(15)], ["/page/2", "/page/3", "/page/4"]]
)
def test_a_notice_in_any_language_and_at_any_share_removes_and_replaces_nothing(site, crawl, notice, down):
    site.pages = shop(40)
    before = crawl()
    site.pages |= dict.fromkeys(down, notice) | {"/huolto": NOTICES[0]}
    for _ in range(2):
        after = crawl(refresh=True)
        assert all(after.pages[path].body_hash == each.body_hash for path, each in before.pages.items())
        assert (after.result.verdict.state, after.result.verdict.failed) == ("partial", {"notice": len(down)})


def test_a_notice_under_the_pages_own_heading_is_known_by_coming_twice(site, crawl):
    site.pages = shop(40)
    before = crawl()
    site.pages |= dict.fromkeys(
        ("/page/2", "/page/3", "/page/4"), "<title>Lamps</title><h1>Lamps</h1><p>Pian."
    )
    after = crawl(refresh=True)
    assert all(after.pages[path].body_hash == each.body_hash for path, each in before.pages.items())
    assert after.result.verdict.failed == {"notice": 3}


def test_a_notice_on_a_new_part_of_a_list_is_not_stored(site, crawl):
    site.pages = shop(40)
    crawl()
    site.pages |= {"/page/4": listing(range(30, 40), ("/page/5", 5)), "/page/5": NOTICES[0]}
    assert crawl(refresh=True).result.verdict.failed == {"notice": 1}


@pytest.mark.parametrize("answer", [NOTICES[0], redirect("/")])
def test_pages_that_nothing_lists_any_more_are_gone_whatever_stands_in_for_them(site, crawl, answer):
    site.pages = shop(40)
    crawl()
    site.pages = shop(32) | {f"/p/{number}": answer for number in range(32, 40)}
    after = crawl(refresh=True)
    assert (after.paths, after.result.verdict.complete) == (set(shop(32)), True)


def test_a_site_that_mostly_vanishes_fails_one_refresh_and_is_believed_by_the_next(site, crawl):
    site.pages = shop(40)
    before = crawl()
    site.pages = {path: site.pages[path] for path in ("/p/1",)} | {"/": listing(range(10))}
    first = crawl(refresh=True)
    assert (first.paths, first.result.verdict.state) == (before.paths, "failed")
    second = crawl(refresh=True)
    assert (second.paths, second.result.verdict.complete) == ({"/", "/p/1"}, True)


@pytest.mark.parametrize("query", ["?utm_source=list", "?ref=list"])
def test_a_notice_at_a_url_with_an_idle_query_is_no_soft_404(site, crawl, query):
    site.pages = {"/": page("home", f"/p/1{query}"), "/p/1": lamp(1)}
    before = crawl()
    site.pages["/p/1"] = NOTICES[0]
    assert crawl(refresh=True).paths == before.paths


def test_two_pages_that_only_a_clock_set_apart_both_stay(site, crawl):
    def pages(*seconds):
        stamped = (f"{page('commit')}<footer>Made at 09:41:{second}</footer>" for second in seconds)
        return {"/": page("home", "/head", "/commit"), "/head": next(stamped), "/commit": next(stamped)}

    site.pages = pages(17, 18)
    before = crawl().paths
    site.pages = pages(52, 52)
    assert crawl(refresh=True).paths == before == {"/", "/head", "/commit"}
