import numpy as np
import pytest

from sitesift.crawler.order.base import Lead
from sitesift.crawler.order.candidates import CAPACITY
from sitesift.crawler.order.strategies import choose_order
from sitesift.crawler.order.tunnel import Tunnel
from tests.crawler.order.subjects import BAKING, VOLCANO, article, recipes
from tests.crawler.sites import urlset


@pytest.mark.parametrize(
    ("path", "link"),
    [
        ("/x", '<p><a href="/x">Lava and eruptions</a></p>'),
        ("/volcanic-eruptions", '<p><a href="/volcanic-eruptions">Read</a></p>'),
        ("/x", '<p>The volcano threw out lava and ash. <a href="/x">Read</a></p>'),
        ("/x", '<p><a href="/x"><img alt="A volcano"></a></p>'),
    ],
    ids=["anchor", "url", "nearby text", "image"],
)
def test_the_link_with_a_clue_to_the_topic_goes_first(site, crawl, path, link):
    others = "".join(f'<p>Whisk the cream until stiff. <a href="{to}">Read</a></p>' for to in recipes(20))
    site.pages = recipes(20) | {
        "/": article("Home", BAKING, extra=others + link),
        path: article("Etna", VOLCANO),
    }
    assert crawl(topic="volcanoes", max_pages=2).requests == ["/", path]


def test_the_links_of_a_relevant_page_go_before_those_of_an_irrelevant_one(site, crawl):
    site.pages = recipes(10) | {
        "/": article("Home", BAKING, dict.fromkeys(recipes(10), "Read") | {"/etna": "Volcano"}),
        "/etna": article("Etna", VOLCANO, {"/x": "Read"}),
        "/x": article("Fuji", VOLCANO),
    }
    assert crawl(topic="volcanoes", max_pages=3).requests == ["/", "/etna", "/x"]


def tunnel_site():
    """Two irrelevant pages in a row, whose links look better than the home page's others."""
    return recipes(6) | {
        "/": article("Etna", VOLCANO, {"/t1": "Travel"} | dict.fromkeys(recipes(6), "Cake")),
        "/t1": article("One", BAKING, {"/t2": "Earthquakes"}),
        "/t2": article("Two", BAKING, {"/goal": "Mountains"}),
        "/goal": article("Fuji", VOLCANO),
    }


def test_a_spent_tunnel_goes_last_and_does_not_end_the_crawl(site, crawl):
    site.pages = tunnel_site()
    crawled = crawl(topic="volcanoes", strategy="focused", max_level=0)
    assert crawled.requests[-2:] == ["/t2", "/goal"]
    assert crawled.result.complete


def test_a_tunnel_within_its_levels_competes_with_the_other_links(site, crawl):
    site.pages = tunnel_site()
    requests = crawl(topic="volcanoes", strategy="focused", max_level=1).requests
    assert requests.index("/t2") < requests.index("/r/5")


def test_an_irrelevant_fetch_demotes_only_the_weaker_links_of_its_level():
    levels, scores = np.array([1, 1, 2, 0, 1]), np.array([0.9, 0.2, 0.1, 0.1, 0.5], dtype=np.float32)
    assert Tunnel(3).demoted(levels, scores).tolist()[:-1] == [1, 2, 2, 0]


def test_a_resumed_crawl_goes_on_as_an_unbroken_one_would(site, crawl):
    site.pages = recipes(10) | {
        "/": article("Home", BAKING, dict.fromkeys(recipes(10), "Read") | {"/etna": "Volcano"}),
        "/etna": article("Etna", VOLCANO, {"/x": "Read"}),
        "/x": article("Fuji", VOLCANO),
    }
    crawl(topic="volcanoes", max_pages=2)
    assert crawl(topic="volcanoes", max_pages=3).requests == ["/x"]


@pytest.mark.parametrize("source", ["/sitemap.xml", "/a/"])
def test_hybrid_turns_to_unlinked_pages_when_links_run_dry_and_focused_does_not(
    site, crawl, source, tmp_path
):
    cakes = recipes(60, "/a/b")
    site.pages = cakes | {
        "/a/b/start": article("Home", BAKING, dict.fromkeys(cakes, "Cake")),
        "/a/b/": (403, "Forbidden"),
        "/a/volcano": article("Etna", VOLCANO),
        source: article("Index", "", {"volcano": "volcano"})
        if source == "/a/"
        else urlset(f"{site.url}/a/volcano"),
    }
    assert "/a/volcano" not in crawl("/a/b/start", topic="volcanoes", max_pages=10, strategy="focused").paths
    assert crawl("/a/b/start", topic="volcanoes", max_pages=40).pages["/a/volcano"].relevant


@pytest.mark.parametrize("strategy", ["breadth-first", "path-ascending"])
def test_the_other_strategies_judge_pages_but_do_not_steer(site, crawl, strategy):
    site.pages = recipes(3) | {"/etna": article("Etna", VOLCANO)}
    site.pages["/"] = article("Home", BAKING, dict.fromkeys(recipes(3), "Cake") | {"/etna": "Volcano"})
    crawled = crawl(topic="volcanoes", strategy=strategy, per_host=1)
    assert [path for path in crawled.requests if path in site.pages][-1] == "/etna"
    assert [path for path, page in crawled.pages.items() if page.relevant] == ["/etna"]


def entries(count, name):
    return [Lead(f"http://a/{name}/{n}", f"a/{name}/{n}", "sitemap", 1, name) for n in range(count)]


def test_the_head_keeps_the_best_of_more_urls_than_it_can_hold():
    order = choose_order("focused", topic="volcanoes")
    order.admit(entries(CAPACITY, "cake") + entries(1, "volcano") + entries(2 * CAPACITY, "tart"))
    assert order.choices()[0] == "a/volcano/0"


def test_promising_urls_that_left_the_head_go_before_poor_ones_in_it():
    order = choose_order("focused", topic="volcanoes")
    order.admit(entries(2 * CAPACITY, "volcano") + entries(10, "cake"))
    while keys := order.choices():
        for key in keys:
            assert "volcano" in key
            order.taken(key)


def test_urls_that_are_taken_and_never_visited_do_not_fill_the_head():
    order = choose_order("focused", topic="volcanoes")
    for name in "abcdefgh":
        order.admit(leads := entries(CAPACITY // 4, name))
        for lead in leads:
            order.taken(lead.key)
    order.admit(entries(1, "volcano"))
    assert order.choices() == ["a/volcano/0"]
