import calendar
import re
import time
from urllib.parse import parse_qsl, urlencode

import pytest

from sitesift.store import Store
from tests.crawler.sites import linked, page, prose, redirect

REAL = [f"/item/{number}" for number in range(30)]
A_FEW_DOZEN = 60


def number_in(request):
    return int(re.findall(r"-?\d+", request.path)[-1])


def same_text(request):
    return page("Nothing here", f"/trap/{number_in(request) + 1}", f"/trap/{number_in(request) * 7 + 2}")


def month(request):
    year, number = map(int, re.findall(r"\d+", request.path)[:2])
    days = [
        f"/trap/{year}/{number:02}/{day:02}" for day in range(1, calendar.monthrange(year, number)[1] + 1)
    ]
    grid = "".join(f'<td><a href="{day}">{int(day[-2:])}</a>' for day in days)
    near = (divmod(year * 12 + number - 1 + step, 12) for step in (-1, 1))
    arrows = "".join(f'<a href="/trap/{y}/{m + 1:02}">{calendar.month_abbr[m + 1]} {y}</a> ' for y, m in near)
    return f"<h1>{calendar.month_name[number]} {year}</h1>{arrows}<table>{grid}</table><p>No events."


def numbered_page(request):
    number = number_in(request)
    timer = f"<script>began = {time.time()}</script>"
    return f'<h1>Page {number}</h1><p>{prose(1)}<a href="?page={number + 1}">Next</a>{timer}'


def page_in_the_path(request):
    return f'<h1>Page {(n := number_in(request))}</h1><p>{prose(1)}<a href="/trap/page/{n + 1}">Next</a>'


def month_in_the_query(request):
    year, number = map(int, re.findall(r"\d+", request.path))
    after = f"?y={year + number // 12}&m={number % 12 + 1}"
    return f'<h1>{calendar.month_name[number]} {year}</h1><a href="{after}">Next</a>'


def facets(request):
    chosen = dict(parse_qsl(request.path.partition("?")[2]))
    links = [
        f"/trap?{urlencode(chosen | {name: value})}" for name in "abcdef" for value in ("red", "big", "old")
    ]
    return page("All items", *links)


def random_names(request):
    return page("Nothing here", *(f"/trap/{prose((request.path, way))[:6]}" for way in range(5)))


def growing(request):
    return page("Anything", "more/", "docs/", "help/", "about/")


def growing_with_its_path(request):
    return f"<p>You are at {request.path}" + growing(request)


def growing_with_any_text(request):
    return page(request.path + "!", "more/")


@pytest.mark.parametrize(
    ("entrance", "trap"),
    [
        ("/trap/1", same_text),
        ("/trap/2024/05", month),
        ("/trap?page=1", numbered_page),
        ("/trap?y=2024&m=1", month_in_the_query),
        ("/trap", facets),
        ("/trap/x", random_names),
        ("/trap/", growing),
        ("/trap/", growing_with_its_path),
        ("/trap/", growing_with_any_text),
    ],
)
def test_a_trap_is_dropped_and_named_while_every_real_page_is_kept(site, crawl, entrance, trap):
    site.pages = linked(*REAL) | {"/": page("home", entrance, *REAL)}
    site.otherwise = lambda request: trap(request) if request.path.startswith("/trap") else (404, "")
    crawled = crawl(max_pages=len(REAL) + 8)
    assert crawled.paths >= set(REAL)
    assert sum(path.startswith("/trap") for path in crawled.requests) <= A_FEW_DOZEN
    assert crawled.result.complete
    assert any(sign in crawled.summary for sign in ("Trap: ", "Views: ", "held no data"))


def test_repeats_do_not_count_toward_the_budget(site, crawl):
    copies = [f"/copy/{number}" for number in range(6)]
    site.pages = linked(*copies, *REAL) | dict.fromkeys(copies, page("copy"))
    crawled = crawl(max_pages=10)
    assert len(crawled.pages) == 10
    assert len(crawled.paths & set(copies)) == 1


def test_a_thousand_links_to_one_text_cost_a_few_dozen_requests(site, crawl):
    site.pages = {
        "/": page("home", *(f"/list?sort={number}" for number in range(1000))),
        "/list": page("list"),
    }
    assert len(crawl().requests) <= A_FEW_DOZEN


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/item/{}", "<h1>Item {}</h1>"),
        ("/medical/{}", "<h1>Case {}</h1>"),
        ("/list?page={}", "<li>Item {}"),
        ("/item?id={}", "<h1>Item {}</h1>"),
        ("/rates/2024-01-{:02}", "<h1>Rates</h1><p>Gold: 1{0}0.{0}"),
        ("/photo/{}", '<h1>Photo</h1><img src="/img/{}.jpg">'),
        ("/js/{}", '<h1>Quotes</h1><script>var data = [{{"id": {}}}]</script>'),
        ("/list?page={}", "<h1>Page {0}</h1><p>Lamp {0}00"),
        ("/list?page={}", "<h1>Page {}</h1>"),
        ("/2024/05/{}.html", "<h1>Post {}</h1>"),
    ],
)
def test_distinct_pages_of_one_shape_are_all_kept(site, crawl, path, body):
    paths = [path.format(number) for number in range(1, 31)]
    site.pages = {"/": page("home", *paths)} | {at: body.format(number) for number, at in enumerate(paths, 1)}
    assert crawl().paths == {"/", *paths}


def test_a_shape_that_starts_with_repeats_is_taken_up_again_when_a_sample_differs(site, crawl):
    paths = [f"/item/{number}" for number in range(100)]
    site.pages = linked(*paths) | dict.fromkeys(paths[:40], page("Coming soon"))
    assert crawl().paths >= set(paths[40:])


def test_a_useless_parameter_does_not_take_pagination_with_it(site, crawl):
    def listing(request):
        number = int(dict(parse_qsl(request.path.partition("?")[2]))["page"])
        sorts = (f"?page={number}&sort={way}" for way in range(12))
        return page(f"list {number}", *sorts, f"?page={min(number + 1, 20)}")

    site.pages = {"/": page("home", "/list?page=1"), "/list": listing}
    assert crawl().paths == {"/", *(f"/list?page={number}" for number in range(1, 21))}


def test_the_same_text_in_two_folders_leads_to_both_folders_pages(site, crawl):
    site.pages = linked("/v1/", "/v2/") | dict.fromkeys(("/v1/", "/v2/"), page("Manual", "a.html"))
    site.pages |= {"/v1/a.html": page("old"), "/v2/a.html": page("new")}
    assert crawl().paths >= {"/v1/a.html", "/v2/a.html"}


def test_the_same_text_is_no_repeat_on_another_site_or_where_the_user_named_it(site, other, crawl):
    site.pages = other.pages = linked("/a") | {"/copy": page("/a")}
    assert len(crawl("/", "/a", "/copy", other.url).pages) == 5


def test_a_folder_of_copies_of_different_pages_is_no_trap(site, crawl):
    names = [prose(number)[:6] for number in range(90)]
    site.pages = linked("/en/", "/de/") | {"/en/": page("Contents", *names), "/de/": page("Inhalt", "next/")}
    site.pages["/de/next/"] = page("Weiter", *(f"../{name}" for name in names))
    site.pages |= {f"/{language}/{name}": page(name) for language in ("en", "de") for name in names}
    site.pages[translated := f"/de/{names[-3]}"] = page("Übersetzt")
    assert translated in crawl(per_host=1, strategy="breadth-first").paths


def test_an_endless_chain_of_numbers_ends(site, crawl):
    site.pages = {"/robots.txt": (404, "")}
    site.otherwise = lambda request: f'<h1>Day {(n := number_in(request))}</h1><a href="/{n + 1}">Next</a>'
    crawled = crawl("/1", strategy="breadth-first")
    assert "endless chain" in crawled.summary


def test_an_endless_pager_of_the_same_content_costs_a_few_dozen_requests(site, crawl):
    site.pages = {"/robots.txt": (404, "")}
    site.otherwise = page_in_the_path
    crawled = crawl("/trap/page/1", strategy="breadth-first")
    assert "endless chain" in crawled.summary
    assert len(crawled.requests) <= A_FEW_DOZEN


def test_a_long_pager_that_has_an_end_is_kept_whole(site, crawl):
    site.pages = {f"/trap/page/{number}": page_in_the_path for number in range(1, 551)}
    assert crawl("/trap/page/1", strategy="breadth-first").paths == set(site.pages)


def test_list_pages_that_differ_only_in_their_links_lead_to_every_item(site, crawl):
    site.pages = linked(*REAL) | {"/": page("home", "/list?page=0")}
    for number, item in enumerate(REAL):
        site.pages[f"/list?page={number}"] = f'<a href="{item}">More</a><a href="?page={number + 1}">Next</a>'
    assert crawl().paths >= set(REAL)


@pytest.mark.parametrize("order", [("/a", "/a/print"), ("/a/print", "/a")])
def test_the_same_copy_is_stored_whichever_comes_first(site, crawl, order):
    site.pages = {"/": page("home", *order)} | dict.fromkeys(order, page("A"))
    crawled = crawl(per_host=1, strategy="breadth-first")
    assert (crawled.paths, crawled.failures) == ({"/", "/a"}, {"/a/print": "repeat"})
    assert crawled.result.new == 2


def test_a_redirect_to_a_copy_that_gave_way_leads_to_the_stored_one(site, crawl):
    site.pages = {"/": page("home", "/old", "/a"), "/old": redirect("/a/print")}
    site.pages |= dict.fromkeys(("/a", "/a/print"), page("A"))
    with Store.open(crawl(per_host=1, strategy="breadth-first").result.folder) as store:
        assert store.page_at(f"{site.url}/old").url == f"{site.url}/a"


def test_missing_pages_that_redirect_home_cost_a_request_each(site, crawl):
    site.pages = {"/": page("home", "a/", "b/c", "d/e/"), "/robots.txt": (404, "")}
    site.otherwise = redirect("/")
    crawled = crawl(strategy="breadth-first")
    assert crawled.paths == {"/"}
    assert len(crawled.requests) == 4


def test_a_not_found_page_with_status_200_is_not_stored(site, crawl):
    site.pages = linked("/lost", "/lost-and-found") | {
        "/lost": "<title>Page not found | Shop</title><p>Sorry.",
        "/lost-and-found": "<title>Why the wreck was not found</title><p>It was deep.",
    }
    crawled = crawl()
    assert crawled.failures == {"/lost": "soft 404"}
    assert "/lost-and-found" in crawled.paths


def test_pictures_are_listed_and_soon_not_even_asked_for(site, crawl):
    pictures = [f"/{number}.png" for number in range(200)]
    site.pages = linked(*pictures, "/File:a.png")
    site.pages |= dict.fromkeys(pictures, (200, b"\x89PNG", {"Content-Type": "image/png"}))
    crawled = crawl()
    assert crawled.failures == dict.fromkeys(pictures, "not a page")
    assert "/File:a.png" in crawled.paths
    assert len(crawled.requests) <= A_FEW_DOZEN
