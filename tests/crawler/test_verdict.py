""" "Complete" is about the data: every list has a proven end, and every item's page was read."""

import time

import pytest

from sitesift import crawl as go_on
from sitesift.crawler import worker
from sitesift.errors import SitesiftError
from tests.crawler.sites import lamp, listing, page, prose

BUSY = [
    "<title>Shop</title><p>The server is busy. Please try again later.",
    "<title>Kauppa</title><p>Ruuhkaa.",
]


def shop(count=50, total="", address="/?page={}", label="Next"):
    """Ten to a page, each naming only the next."""
    pages = {f"/p/{number}": lamp(number) for number in range(count)}
    for part, first in enumerate(range(0, count, 10), 1):
        onward = [(address.format(part + 1), label)] * (first + 10 < count)
        body = listing(range(first, min(first + 10, count)), *onward, extra=total.format(count=count))
        pages[address.format(part) if part > 1 else "/"] = body
    return pages


def at_first(answer, then):
    answers = iter([answer])
    return lambda _: next(answers, then)


@pytest.mark.parametrize("place", ["/?page=3", "/p/17"])
@pytest.mark.parametrize("notice", BUSY)
def test_a_notice_with_status_200_is_tried_again_and_otherwise_partial(site, crawl, place, notice):
    site.pages = shop() | {place: notice}
    assert crawl().result.verdict.failed == {"notice": 1}
    site.pages[place] = at_first(notice, shop()[place])
    crawled = crawl()
    assert (crawled.paths, crawled.result.verdict.complete) == (set(shop()), True)


def test_a_start_page_that_is_a_notice_fails_the_run(site, crawl):
    site.pages = {"/": BUSY[0]}
    with pytest.raises(SitesiftError, match="notice"):
        crawl()


def test_an_item_that_is_named_like_a_notice_is_an_item(site, crawl):
    site.pages = shop(10)
    name = f"Lamp {prose(3)[:13]}"
    site.pages = {path: body.replace(name, "Internal server error") for path, body in site.pages.items()}
    assert crawl().result.verdict.complete


@pytest.mark.parametrize("status", [400, 403, 404, 500])
def test_an_error_is_no_end_of_a_list(site, crawl, status):
    site.pages = shop() | {"/?page=3": (status, "No")}
    for _ in range(2):
        assert not crawl().result.verdict.complete


@pytest.mark.parametrize("end", [(404, "No"), "<title>Lamps</title><h1>Lamps</h1>", "<p>No more results."])
def test_a_list_that_always_says_next_ends_at_an_empty_page_or_after_a_short_one(site, crawl, end):
    site.pages = shop(25) | {"/?page=3": listing(range(20, 25), ("/?page=4", "Next")), "/?page=4": end}
    assert crawl().result.verdict.complete


@pytest.mark.parametrize(
    "total", ["<p>{count} results", "<p>Showing 10 of {count} lamps", "<p>1..10 out of {count}"]
)
@pytest.mark.parametrize("address", ["/?page={}", "/{}", "/lamps?@from={}0"])
@pytest.mark.parametrize("login", [{}, {"headers": "Cookie: a=b"}])
def test_a_stated_total_must_be_met_whatever_the_pagers_address(site, crawl, total, address, login):
    site.pages = shop(40, total, address)
    assert crawl(**login).result.verdict.complete
    site.pages[address.format(2)] = listing(range(10, 20), extra=total.format(count=40))
    assert "40" in crawl(refresh=True, **login).result.verdict.reason


def test_a_total_that_falls_while_the_list_is_read_is_no_alarm(site, crawl):
    site.pages = shop(29, "<p>{count} results") | {"/": shop(30, "<p>{count} results")["/"]}
    assert crawl().result.verdict.complete


def test_a_block_is_known_though_an_earlier_page_arrives_late(site, crawl):
    pages = {"/": listing(range(80))} | {f"/p/{number}": lamp(number) for number in range(80)}

    def answer(request):
        if len(site.requests) > 25:
            return 403, "No"
        time.sleep(0.5 * (request.path == "/p/3"))
        return pages.get(request.path, (404, ""))

    site.otherwise = answer
    assert crawl().result.ending == "blocked"


def test_one_refused_item_makes_the_run_partial_but_a_members_page_does_not(site, crawl):
    site.pages = shop(10) | {"/members": (403, "No")}
    site.pages["/"] += "<a href=/members>Members</a>"
    assert crawl().result.verdict.complete
    site.pages |= {"/": listing(range(11)), "/p/10": (403, "No")}
    assert crawl(refresh=True).result.verdict.failed == {"HTTP 403": 1}


def test_pages_that_fail_once_nothing_links_to_them_raise_no_alarm(site, crawl):
    site.pages = shop(20) | {"/p/19": (500, "Oops")}
    assert not crawl().result.verdict.complete
    site.pages = (
        shop(17)
        | {"/p/17": "<title>Shop</title><p>Discontinued"}
        | dict.fromkeys(["/p/18", "/p/19"], (500, ""))
    )
    for _ in range(2):
        crawled = crawl(refresh=True)
        assert (crawled.paths, crawled.result.verdict.complete) == (set(shop(17)), True)


def test_a_dead_first_start_url_is_forgotten(site, other, crawl, folder):
    other.otherwise = (500, "Oops")
    with pytest.raises(SitesiftError):
        crawl(other.url + "/shop")
    site.pages = shop(10)
    assert crawl().result.verdict.complete
    other.requests.clear()
    assert (go_on([], folder, refresh=True).verdict.complete, other.requests) == (True, [])


def test_a_second_site_is_partial_while_the_first_has_pages_waiting(site, other, crawl, folder):
    site.pages, other.pages = shop(20), {"/": page("other")}
    crawl(max_pages=5)
    for _ in range(2):
        verdict = crawl(other.url + "/").result.verdict
        assert (verdict.complete, verdict.left > 0, site.url in verdict.reason) == (False, True, True)
    assert go_on([], folder, max_pages=100).verdict.complete


def test_a_fault_that_one_page_brings_out_names_it_and_spares_the_others(site, crawl, monkeypatch):
    def read_page(stored, *given, **named):
        return real(stored, *given, **named) if not stored.url.endswith("/p/4") else 1 / 0

    real = worker.read_page
    monkeypatch.setattr(worker, "read_page", read_page)
    site.pages = shop(10)
    crawled = crawl()
    assert (crawled.paths, crawled.failures) == (set(shop(10)) - {"/p/4"}, {"/p/4": "unreadable"})
    assert not crawled.result.verdict.complete


@pytest.mark.parametrize("login", [{}, {"headers": "Cookie: a=b"}])
def test_a_category_that_breaks_off_is_partial_on_every_run(site, crawl, login):
    site.pages = shop(30, address="/lamps?page={}")
    site.pages |= {"/lamps": site.pages["/"], "/": "<nav><a href=/lamps>Lamps</a></nav><p>Welcome"}
    site.pages["/lamps?page=2"] = (404, "No")
    for _ in range(2):
        assert "page=2" in crawl(**login).result.verdict.reason


def test_records_in_other_markup_and_equal_rows_count_toward_a_total(site, crawl):
    featured = "<div class=featured><a href=/p/20>Lamp of the week</a></div><p>21 results"
    site.pages = shop(21) | {"/": listing(range(10), ("/?page=2", "Next"), extra=featured)}
    site.pages["/?page=2"] = listing(range(10, 20))
    assert crawl().result.verdict.complete
    site.pages["/"] = listing(range(10), ("/?page=2", "Next"), extra="<p>20 results", linked_items=False)
    site.pages["/?page=2"] = listing(range(5, 15), linked_items=False)
    assert crawl(refresh=True).result.verdict.complete
