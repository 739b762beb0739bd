"""With a login, a crawl asks only for what the job needs."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.crawler.sites import lamp, listing, page, prose
from tests.loopback import sitesift

LOGIN = {"headers": "Cookie: user=ada"}
ITEMS = {f"/p/{number}" for number in range(20)}
USER_MENU = "<ul class=dropdown><li><a href=/away>Go on holiday</a><li><a href=/logout>Log out</a></ul>"
MENU = f"<nav><ul><li><a href=/lamps>Lamps</a><li><a href=/settings>Settings</a></ul>{USER_MENU}</nav>"


@pytest.fixture
def shop(site):
    site.otherwise = lambda request: page(request.path, "/elsewhere")
    site.pages = {
        "/": f"<!doctype html><title>Home</title>{MENU}<p>{prose(1)} <a href=/prefer/paper>Use paper</a>",
        "/lamps": listing(range(10), ("/lamps?page=2", 2), ("/default/3", "Make default"), extra=MENU),
        "/lamps?page=2": listing(range(10, 20), ("/lamps", 1), extra=MENU),
    } | {f"/p/{number}": lamp(number, f"/bump/{number}") + MENU for number in range(20)}
    return site


def rows(link):
    """A table in which each record has the given link, made from its number and its name."""
    cells = "".join(
        f"<tr><td>{link.format(n=n, name=prose(n)[:13])}<td>{prose(n)[14:34]}<td>{n}9.50" for n in range(8)
    )
    return f"<!doctype html><title>Lamps</title><h1>Lamps</h1><table class=lamps>{cells}</table>"


def test_only_the_list_its_pager_its_items_and_their_pagers_are_fetched(shop, crawl):
    shop.pages["/p/3"] += "<a href=/p/3?page=2>Next</a>"
    shop.pages["/p/3?page=2"] = lamp(33, "/bump/33")
    for refresh in (False, True):
        crawled = crawl("/lamps", refresh=refresh, **LOGIN)
        assert set(crawled.requests) == {"/lamps", "/lamps?page=2", "/p/3?page=2", *ITEMS}
        assert crawled.result.verdict.complete


def test_a_start_page_without_a_list_leads_on_through_its_main_navigation_only(shop, crawl):
    crawled = crawl(**LOGIN)
    assert set(crawled.requests) == {"/", "/lamps", "/lamps?page=2", *ITEMS}
    assert crawled.result.verdict.complete


def test_a_run_that_finds_no_list_is_partial_and_names_include(shop, crawl):
    shop.pages["/"] = page("home", "/a", "/b")
    for crawled in (crawl(**LOGIN), crawl(**LOGIN)):
        assert "--include" in crawled.result.verdict.reason
    assert {"/a", "/b"} <= crawl(include=["/a", "/b"], **LOGIN).paths


@pytest.mark.parametrize(
    "link",
    [
        "{name} <a href=/address/{n}/default>Set as default</a>",
        "{name} <a href=/promote/{n}>Promote</a>",
        "{name} <a href=/d/{n}><i class=star></i></a>",
        "<a href=/lamp/{n}/feature>Feature {name}</a>",
        "<a href=/lamp/{n}/edit>{name}</a>",
        "<a href='/post.php?post={n}&action=edit'>{name}</a>",
        "<a href=/todo/{n}/toggle>{name}</a>",
        "<a href=/lamp/{n} data-method=post>{name}</a>",
        "<a href='/lamp/{n}?token=a1b2c3d4{n}'>{name}</a>",
    ],
)
def test_a_records_buttons_and_editors_are_not_its_own_link(site, crawl, link):
    site.pages = {"/": rows(link)}
    assert crawl(**LOGIN).requests == ["/"]


@pytest.mark.parametrize("login", [{}, LOGIN])
@pytest.mark.parametrize(
    "link",
    [
        "<a href=/vote/{n}>{name}</a>",
        "<a href=/doc?token=a1b2c3d4{n}>{name}</a>",
        "<a href='/flight?city=DEL&id={n}'>{name}</a>",
        "<a href=/show?nummer={n} rel=nofollow>{name}</a>",
        "{name} <a href=/lamp/{n}>View</a> <a href=/lamp/{n}/delete>Delete</a>",
        "<a href=/lamp/{n}/delete data-confirm=Sure>{name}</a> <a href=/lamp/{n}>Details</a>",
    ],
)
def test_a_records_own_link_is_fetched_whatever_its_words(site, crawl, link, login):
    site.pages = {"/": rows(link)}
    site.otherwise = lambda request: lamp(request.path) if request.path[-1].isdigit() else (404, "")
    for refresh in (False, True):
        crawled = crawl(refresh=refresh, **login)
        assert (len(crawled.pages), crawled.result.verdict.complete) == (9, True)
        assert not any("delete" in path for path in crawled.requests)


def test_records_whose_links_are_all_commands_make_the_run_partial(site, crawl):
    site.pages = {"/": rows("<a href=/lamp/{n}/cancel>{name}</a>")}
    crawled = crawl(strategy="breadth-first")
    assert (crawled.requests, crawled.result.verdict.complete) == (["/"], False)


@pytest.mark.parametrize("was_logged_in", [False, True])
def test_what_laxer_rules_stored_is_not_asked_for_again(shop, crawl, folder, was_logged_in):
    assert "/default/3" in crawl("/lamps").paths
    with closing(sqlite3.connect(folder / "collection.sqlite")) as db, db:
        db.execute("DELETE FROM settings WHERE name = 'lists'")
        db.execute("UPDATE settings SET value = ? WHERE name = 'logged_in'", (json.dumps(was_logged_in),))
    for _ in range(2):
        crawled = crawl("/lamps", refresh=True, **LOGIN)
        assert set(crawled.requests) == {"/lamps", "/lamps?page=2", *ITEMS}
        assert crawled.result.verdict.complete


@pytest.mark.parametrize("command", ["crawl", "harvest"])
def test_a_dry_run_fetches_the_start_page_saves_nothing_and_shows_the_plan(shop, folder, command):
    done = sitesift(command, f"{shop.url}/lamps", "-o", folder, "--dry-run", "--header", LOGIN["headers"])
    assert (done.returncode, shop.requests, folder.exists()) == (0, ["/robots.txt", "/lamps"], False)
    actions = {line.split()[1]: line.split()[0] for line in done.stdout.splitlines()[1:]}
    assert actions == {"/p/*": "follow", "/lamps": "follow"} | dict.fromkeys(
        ("/default/*", "/settings", "/away", "/logout"), "leave"
    )


def test_a_boards_topics_are_followed_though_their_rows_say_much_beside_the_title(site, crawl):
    def topic(n):
        last = (
            f"Last post by {prose(n)[20:33]} on March {n + 1}, 2024, 7:15 p.m., in reply to {prose(n)[40:53]}"
        )
        return f"<tr><td><a href=/topic/t-{n}>{prose(n)[:20]}</a><td>Started by {prose(n)[55:68]}<td>{n}<td>{last}"

    head = "<tr><th>Topic<th>Author<th>Replies<th>Last post"
    board = f"<title>Topics</title><h1>Topics</h1><table class=topics>{head}{''.join(map(topic, range(15)))}</table>"
    boards = "".join(
        f"<li class=board><h2><a href=/board/b-{n}>{prose(n)[:9]}</a></h2><p>{prose(n)}" for n in range(4)
    )
    site.otherwise = lambda request: page(request.path)
    site.pages = {"/": f"<title>Boards</title><h1>Boards</h1><ul>{boards}</ul>"}
    site.pages |= {
        f"/board/b-{n}": board.replace("/t-", f"/t{n}-").replace("Started", f"In {n}") for n in range(4)
    }
    assert sum("/topic/" in path for path in crawl(**LOGIN).paths) == 60
