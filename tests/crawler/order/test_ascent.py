import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.crawler.order.ascent import ancestors
from tests.crawler.sites import linked, page


def test_a_url_yields_each_folder_above_it_nearest_first():
    assert list(ancestors("http://h/a/b/p.html?x=/y/")) == ["http://h/a/b/", "http://h/a/", "http://h/"]
    assert list(ancestors("http://h/a/")) == ["http://h/"]
    assert list(ancestors("http://h/")) == []


@given(st.lists(st.text("ab.%", max_size=3), min_size=1, max_size=40))
def test_every_ancestor_is_a_shorter_folder_of_the_url(names):
    url = "https://h:8/" + "/".join(names)
    assert all(url.startswith(each) and each.endswith("/") and each != url for each in ancestors(url))


@pytest.mark.parametrize("strategy", ["hybrid", "path-ascending"])
def test_ascent_goes_on_past_refused_folders_to_pages_that_nothing_links_to(site, crawl, strategy):
    site.pages = {
        "/a/b/c/p": page("p"),
        "/a/b/c/": (403, ""),
        "/a/": page("index", "lost"),
        "/a/lost": page("lost"),
    }
    crawled = crawl("/a/b/c/p", strategy=strategy)
    assert crawled.paths == {"/a/b/c/p", "/a/", "/a/lost"}
    assert crawled.pages["/a/"].found_by == "ascent"


@pytest.mark.parametrize("strategy", ["focused", "breadth-first"])
def test_the_other_strategies_follow_links_only(site, crawl, strategy):
    site.pages = {"/a/p": page("p"), "/a/": page("index")}
    assert crawl("/a/p", strategy=strategy).requests == ["/a/p"]


def test_a_site_without_listings_costs_only_a_few_probes(site, crawl):
    site.pages = linked(*(f"/top{n % 20}/item{n}/page" for n in range(100)))
    crawled = crawl()
    assert len(crawled.requests) - len(crawled.pages) <= 9


def test_a_long_list_of_start_urls_costs_only_a_few_probes(site, crawl):
    site.pages = {f"/item/{n}/page": page(n) for n in range(50)}
    assert len(crawl(*site.pages).requests) <= 50 + 10


def test_every_folder_is_probed_on_a_site_with_listings(site, crawl):
    site.pages = linked(*(f"/d{n}/page" for n in range(40)))
    for n in range(40):
        site.pages |= {f"/d{n}/": page(f"index {n}", "lost"), f"/d{n}/lost": page(f"lost {n}")}
    assert crawl().paths == set(site.pages)


def test_a_part_without_listings_does_not_use_up_the_probes_of_another(site, crawl):
    site.pages = linked(*(f"/blog/{n}/post" for n in range(30)), "/files/old/a")
    site.pages |= {"/files/old/": page("index", "lost"), "/files/old/lost": page("lost")}
    assert "/files/old/lost" in crawl().paths


def test_from_a_deep_start_the_pages_under_its_folder_come_first(site, crawl):
    outside, inside = [f"/other/{n}" for n in range(10)], [f"/docs/v2/{n}" for n in range(5)]
    site.pages = linked(*outside, *inside, "/docs/v2/deep/page")
    site.pages |= {"/docs/v2/start": page("start", "/", *outside, *inside), inside[4]: page("4", "deep/page")}
    crawled = crawl("/docs/v2/start", max_pages=7, per_host=1)
    assert crawled.paths == {"/docs/v2/start", *inside, "/docs/v2/deep/page"}
