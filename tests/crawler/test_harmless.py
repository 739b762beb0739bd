"""A crawl changes nothing on a site, and knows when it has been shut out."""

import sqlite3
from contextlib import closing

import pytest

from sitesift.errors import SitesiftError
from sitesift.models import Page
from sitesift.store import Store
from tests.crawler.sites import linked, listing, page, redirect, urlset

LOGIN = {"headers": "Cookie: user=ada"}
FORM = "<title>Anmeldung</title><form method=post><input name=u><input type=password name=p></form>"
ITEMS = [f"/area/item/{number}" for number in range(8)]


def test_acting_links_are_left_and_counted_wherever_they_come_from(site, crawl):
    site.pages = linked("/old", "/sql-delete.html") | {
        "/": page("home", "/old", "/sql-delete.html")
        + '<a href="/n/1" data-method=delete>Go</a><a href="/n/1">Note</a><a href="/x/2">Supprimer</a>'
        '<a href="/x/3"><i class="fa fa-trash"></i></a><a href="/x/2"></a><a href="/n?id=1&_wpnonce=a1b2c3d4">Go</a>',
        "/n/1": page("note"),
        "/old": redirect("/n/1/delete"),
        "/sitemap.xml": urlset(f"{site.url}/n/2/delete"),
    }
    crawled = crawl()
    assert set(crawled.requests) - {"/n/"} == {"/", "/old", "/sql-delete.html", "/n/1", "/sitemap.xml"}
    assert "Left alone 5 links that would change" in crawled.summary


def test_with_a_login_all_but_lists_and_their_items_wait_for_include(site, crawl):
    site.pages = {
        "/": page("home", "/n?id=1", "/n?id=1&star=1", "/?page=2") + "<a href=/x rel=nofollow>Go</a>"
    }
    site.otherwise = lambda request: page(request.path)
    options = LOGIN | {"strategy": "breadth-first"}
    crawled = crawl(**options)
    assert (set(crawled.requests), crawled.result.risky) == ({"/", "/?page=2"}, 3)
    assert set(crawl(include=["star=", "/x"], **options).requests) == {"/n?id=1&star=1", "/x"}


def test_acting_links_that_an_earlier_version_followed_are_not_followed_again(site, crawl, folder):
    site.pages = {"/": page("home", "/x/2", "/a"), "/x/2": redirect("/"), "/a": page("a")}
    crawl()
    with closing(sqlite3.connect(folder / "collection.sqlite")) as db, db:
        db.execute("DELETE FROM settings WHERE name IN ('last_starts', 'queued_for', 'patterns')")
    site.pages["/"] = page("home", "/a") + "<a href=/x/2>Delete</a>"
    with Store.open(folder, write=True) as store, store.run("import"):
        store.add_page(Page(f"{site.url}/", site.pages["/"].encode()))
    assert "/x/2" not in crawl(refresh=True).requests


@pytest.mark.parametrize(
    "answer", [redirect("/login"), redirect("/tor?weiter=/area/item/1", 301), redirect("/"), FORM]
)
@pytest.mark.parametrize("is_start_public", [False, True])
def test_an_ended_session_fails_the_refresh_and_names_the_login(site, crawl, folder, answer, is_start_public):
    site.pages = {"/area/": listing(range(8)).replace("/p/", "/area/item/")} | {
        item: page(item) for item in ITEMS
    }
    before = crawl("/area/", scope="host", strategy="breadth-first", **LOGIN)
    site.pages |= dict.fromkeys(ITEMS if is_start_public else site.pages, answer)
    site.pages |= dict.fromkeys(("/login", "/tor", "/"), FORM)
    with pytest.raises(SitesiftError, match="The login has ended"):
        crawl("/area/", refresh=True, **LOGIN)
    with Store.open(folder) as store:
        assert {each.body_hash for each in before.pages.values()} <= {
            each.body_hash for each in store.pages()
        }


def test_a_start_that_leads_to_a_login_fails_and_stores_nothing(site, crawl):
    site.pages = {
        "/area/": redirect("/signin"),
        "/signin": FORM + page("links", "/about"),
        "/about": page("a"),
    }
    with pytest.raises(SitesiftError, match=r"wants a login.*/signin"):
        crawl("/area/")
    assert "/about" not in site.requests


def test_a_members_link_on_an_open_site_is_no_failure(site, crawl):
    site.pages = linked("/a", "/account") | {"/account": redirect("/login"), "/login": FORM}
    assert crawl().result.verdict.complete


def test_with_a_login_no_link_ascent_or_redirect_reaches_a_dashboard(site, crawl):
    site.pages = {"/admin/list": page("list", "/admin/", "/enter"), "/enter": redirect("/admin/")}
    assert "/admin/" not in crawl("/admin/list", **LOGIN).requests
