import pytest

from tests.crawler.order.subjects import BAKING, VOLCANO, article, recipes

CAKES = dict.fromkeys(recipes(20), "Cake")
BOX = '<form action="/find"><input type="hidden" name="in" value="all"><input name="q"><button>Go</button></form>'
ASKED = "/find?in=all&q=volcanoes"


def site_with(form):
    return recipes(20) | {
        "/": article("Home", BAKING, CAKES, extra=form),
        ASKED: article("Results for volcanoes", "Volcanoes: 1 found.", {"/p7": "Etna"}),
        "/p7": article("Etna", VOLCANO),
    }


def test_the_sites_own_search_is_asked_first_and_its_results_page_is_not_relevant(site, crawl):
    site.pages = site_with(BOX)
    crawled = crawl(topic="the volcanoes", max_pages=3)
    assert crawled.requests == ["/", ASKED, "/p7"]
    assert [path for path, page in crawled.pages.items() if page.relevant] == ["/p7"]


def test_each_word_is_asked_for_when_all_together_find_nothing(site, crawl):
    site.pages = site_with(BOX)
    site.pages[f"{ASKED}+geysers"] = article("No results", "Nothing was found.", {"/": "Home"})
    assert "/p7" in crawl(topic="volcanoes and geysers", max_pages=6).paths


@pytest.mark.parametrize(
    "form",
    [
        BOX.replace("<form", '<form method="post"'),
        BOX.replace("<button", '<input type="password" name="p"><button'),
        BOX.replace('name="q"', 'name="email"'),
        BOX.replace("/find", "/find.html"),
        BOX.replace("/find", "/logout"),
    ],
    ids=["posted", "a login", "no search", "answered by a script", "acts"],
)
def test_any_other_form_is_left(site, crawl, form):
    site.pages = site_with(form)
    assert not [path for path in crawl(topic="volcanoes", max_pages=5).requests if "volcanoes" in path]


def test_a_search_that_robots_may_not_use_is_left(site, crawl):
    site.pages = site_with(BOX) | {"/robots.txt": "User-agent: *\nDisallow: /find"}
    crawled = crawl(topic="volcanoes")
    assert ASKED not in crawled.requests
    assert crawled.result.complete
