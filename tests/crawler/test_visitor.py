"""Links and redirects, from end to end."""

import pytest

from sitesift.errors import SitesiftError
from sitesift.page.links import MOST_LINKS
from sitesift.store import Store
from tests.crawler.sites import linked, page, redirect


def test_bad_links_are_skipped_and_the_others_followed(site, crawl):
    bad = ("http://[", "mailto:a@b.test", "javascript:void(0)", "file:///etc/hosts", "/" + "x" * 9000)
    site.pages = {"/": page("home", *bad, " \n/a\n b "), "/a%20b": page("a")}
    crawled = crawl(strategy="breadth-first")
    assert crawled.requests == ["/", "/a%20b"]
    assert not crawled.failures


def test_links_on_a_redirected_page_start_from_where_it_landed(site, crawl):
    site.pages = {
        "/": page("home", "/old"),
        "/old": redirect("/new/"),
        "/new/": page("new", "a"),
        "/new/a": page("a"),
    }
    assert crawl().paths == {"/", "/new/", "/new/a"}


def test_spellings_of_one_page_are_fetched_once(site, crawl):
    spellings = ("/a?x=1&y=2#top", "/a?y=2&x=1", "/a?x=1&y=2&utm_medium=m", "/a;jsessionid=1?x=1&y=2")
    site.pages = {"/": page("home", *spellings), "/a": page("a")}
    assert crawl(strategy="breadth-first").requests == ["/", "/a?x=1&y=2"]


def test_a_page_that_many_urls_redirect_to_is_fetched_once(site, crawl, folder):
    olds = [f"/old{number}" for number in range(20)]
    site.pages = {"/": page("home", *olds, "/new"), "/new": page("new")} | dict.fromkeys(
        olds, redirect("/new")
    )
    crawled = crawl()
    assert crawled.requests.count("/new") == 1
    assert not crawled.failures
    with Store.open(folder) as store:
        assert {link.target for link in store.links()} == {crawled.pages["/new"].id}


def test_a_page_that_only_forwards_is_a_redirect_and_one_with_content_is_kept(site, crawl):
    forward = '<meta http-equiv=refresh content="0;url={}">'
    site.pages = linked("/stub", "/story") | {"/a": page("a"), "/b": page("b")}
    site.pages |= {"/stub": forward.format("/a"), "/story": page("story", "/", head=forward.format("/b"))}
    assert crawl().paths == {"/", "/a", "/story", "/b"}


def test_only_the_start_urls_redirect_widens_the_scope(site, other, crawl):
    site.pages = {"/": redirect(f"{other.url}/"), "/back": page("back")}
    elsewhere = other.url.replace("127.0.0.1", "localhost")
    other.pages = linked("/a", "/away", f"{site.url}/back") | {"/away": redirect(f"{elsewhere}/x")}
    crawled = crawl(max_pages=1), crawl()
    assert crawled[1].paths == {f"{other.url}/", f"{other.url}/a", "/back"}
    assert crawled[1].failures == {f"{other.url}/away": "out of scope"}
    assert "/x" not in other.requests


def test_ten_hops_are_followed_and_no_more(site, crawl):
    site.pages = {
        "/": page("home", "/ten/0", "/eleven/0"),
        "/ten/10": page("ten"),
        "/eleven/11": page("eleven"),
    }
    for name, count in (("ten", 10), ("eleven", 11)):
        site.pages |= {f"/{name}/{hop}": redirect(f"/{name}/{hop + 1}") for hop in range(count)}
    crawled = crawl()
    assert crawled.paths == {"/", "/ten/10"}
    assert crawled.failures["/eleven/0"] == "redirect loop"


def test_redirect_loops_end_and_are_listed(site, crawl):
    site.pages = linked("/a", "/b", "/self") | {
        "/a": redirect("/b"),
        "/b": redirect("/a"),
        "/self": redirect("/self"),
    }
    crawled = crawl()
    assert crawled.failures == dict.fromkeys(("/a", "/b", "/self"), "redirect loop")
    assert crawled.requests.count("/self") == 11
    assert crawled.result.complete


@pytest.mark.parametrize("via", ["/a", "/gate"])
def test_a_redirect_back_to_the_same_page_for_a_cookie_is_no_loop(site, crawl, via):
    def guarded(request):
        if "seen=1" in request.headers.get("Cookie", ""):
            return page("a")
        return redirect(via, **{"Set-Cookie": "seen=1"})

    site.pages = linked("/a") | {"/a": guarded, "/gate": redirect("/a")}
    crawled = crawl()
    assert (crawled.paths, crawled.failures) == ({"/", "/a"}, {})


def test_robots_txt_holds_on_every_hop_and_ascent(site, crawl):
    site.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /private\nDisallow: /a/$",
        "/a/b/c": page("c", "/hop"),
        "/hop": redirect("/private"),
    }
    crawled = crawl("/a/b/c")
    assert crawled.failures == {"/private": "robots.txt"}
    assert not {"/private", "/a/"} & set(crawled.requests)


def test_nofollow_is_honoured_and_noindex_is_stored_and_both_are_counted(site, crawl):
    site.pages = linked("/meta", "/header", "/hidden") | {
        "/meta": page("meta", "/x", head='<meta name="ROBOTS" content="nofollow">'),
        "/header": (200, page("header", "/y"), {"X-Robots-Tag": "nofollow"}),
        "/hidden": page("hidden", "/z", head='<meta name="robots" content="noindex">'),
        "/z": page("z"),
    }
    crawled = crawl()
    assert not {"/x", "/y"} & set(crawled.requests)
    assert [path for path, stored in crawled.pages.items() if stored.noindex] == ["/hidden"]
    assert "/z" in crawled.paths
    assert "nofollow: the links of 2 pages" in crawled.summary
    assert "noindex: 1 page" in crawled.summary


@pytest.mark.parametrize(
    "body",
    [
        '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><a href="/a">a</a></html>',
        "<table><b><p></b></div><a href=/a>a",
        "<div>" * 200_000 + "<a href=/a>a</a>",
        "<a href=/a>a</a>".encode("utf-16"),
    ],
    ids=["xhtml", "broken", "deep", "utf-16"],
)
def test_odd_markup_still_gives_its_links(site, crawl, body):
    site.pages = {"/": body, "/a": page("a")}
    assert crawl().paths == {"/", "/a"}


def test_walls_are_named_and_only_a_shell_is_kept(site, crawl):
    site.pages = linked("/challenge", "/consent", "/shell") | {
        "/challenge": "<title>Just a moment...</title>Checking your browser",
        "/consent": "<title>Before you continue</title><p>We use cookies.<button>Accept all</button>",
        "/shell": '<div id="root"></div><script src="/app.js"></script>',
    }
    crawled = crawl()
    assert crawled.failures == {"/challenge": "bot challenge", "/consent": "consent wall"}
    assert crawled.pages["/shell"].wall == "shell"
    assert all(word in crawled.summary for word in ("bot challenge", "consent wall", "--render"))


def test_secrets_never_reach_the_collection_or_the_summary(site, crawl, folder):
    seen = []

    def home(request):
        seen.extend(request.headers[name] for name in ("X-Key", "Authorization"))
        return 200, page("home", "/logout"), {"Set-Cookie": "session=hush3"}

    site.pages = {"/": home}
    start = site.url.replace("//", "//me:hush1@")
    crawled = crawl(start, like=[start], headers=["X-Key: hush2"])
    assert seen == ["hush2", "Basic bWU6aHVzaDE="]
    assert "/logout" not in crawled.requests
    kept = crawled.summary.encode() + b"".join(path.read_bytes() for path in folder.iterdir())
    assert b"hush" not in kept
    assert b"bWU6" not in kept


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "forbidden by robots.txt"),
        ({"/robots.txt": (500, "")}, "robots.txt could not be read"),
        ({"/": (403, "")}, "403.*does not evade blocks"),
        ({"/": "<title>Just a moment...</title>"}, "bot challenge"),
        ({"/": (200, b"\x89PNG", {"Content-Type": "image/png"})}, "image/png"),
        ({}, "404"),
    ],
)
def test_a_crawl_that_gets_nothing_fails_with_the_cause_and_can_be_run_again(site, crawl, pages, cause):
    site.pages = pages
    with pytest.raises(SitesiftError, match=cause):
        crawl()
    site.pages = linked("/a")
    assert crawl().paths == {"/", "/a"}


def test_links_past_the_limit_are_left_and_the_summary_says_so(site, crawl):
    site.pages = {"/": "".join(f"<a href=/{number}>x</a>" for number in range(MOST_LINKS + 10))}
    crawled = crawl(max_pages=1, strategy="breadth-first")
    assert crawled.result.left == MOST_LINKS
    assert "only the first 100,000" in crawled.summary
