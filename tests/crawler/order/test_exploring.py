"""Looking ahead: contents pages, chapters and sequences."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.crawler.order.base import Lead
from sitesift.crawler.order.link_lists import link_lists
from sitesift.models import Page
from sitesift.page.parse import parse
from tests.crawler.order.subjects import BAKING, VOLCANO, article, recipes

CAKES = dict.fromkeys(recipes(20), "Cake")


@pytest.mark.parametrize(
    ("hub", "label"),
    [("/x", "Table of Contents"), ("/x", "Inhaltsverzeichnis"), ("/all/index.html", "Reference")],
)
def test_hybrid_goes_to_a_hub_while_nothing_is_relevant(site, crawl, hub, label):
    site.pages = recipes(20) | {
        "/": article("Home", BAKING, CAKES | {hub: label}),
        hub: article(label, "", CAKES | {"/etna": "Volcanoes"}),
        "/etna": article("Etna", VOLCANO),
    }
    assert crawl(topic="volcanoes", max_pages=3).requests == ["/", hub, "/etna"]


def test_a_crawl_that_starts_deep_climbs_by_the_links_to_folders_above(site, crawl):
    site.pages = recipes(20) | {
        "/r/start": article("Cake", BAKING, CAKES | {"/": "Acme"}),
        "/": article("Home", BAKING, {"/etna": "Volcanoes"}),
        "/etna": article("Etna", VOLCANO),
    }
    assert crawl("/r/start", topic="volcanoes", max_pages=3).requests == ["/r/start", "/", "/etna"]


def test_a_chapter_is_found_by_its_sections_and_followed_by_its_next_links(site, crawl):
    sections = '<ul><li><a href="/c7#lava">Lava flows</a><li><a href="/c7#ash">Volcanic ash</a></ul>'
    contents = "".join(f'<li><a href="/c{n}">Chapter {n}</a>{sections * (n == 7)}' for n in range(12))
    site.pages = {f"/c{n}": article(f"Chapter {n}", BAKING) for n in range(12)} | recipes(20)
    site.pages |= {
        "/": f"<title>Contents</title><ul>{contents}</ul>",
        "/c7": article("Seven", VOLCANO, CAKES, extra='<a rel="next" href="/s1">Read on</a>'),
        "/s1": article("One", VOLCANO, extra='<a href="/s2">Next »</a>'),
        "/s2": article("Two", VOLCANO),
    }
    assert crawl(topic="volcanoes", max_pages=4).requests == ["/", "/c7", "/s1", "/s2"]


def test_next_links_lose_their_weight_where_they_change_the_subject(site, crawl):
    """As in a blog, whose next post is only the next in time."""
    posts = {f"/p{n}": f"Volcano {n}" if n % 2 else f"Mount Etna erupts {n}" for n in range(20)}
    site.pages = recipes(20) | {"/": article("Home", BAKING, posts)}
    for n, path in enumerate(posts):
        site.pages[path] = article(posts[path], VOLCANO, extra=f'<a rel="next" href="/r/{n}">Next</a>')
    requests = crawl(topic="volcanoes", max_pages=21).requests
    assert sum(path in posts for path in requests) >= 16


def lists_of(html):
    document = parse(Page("http://a/", html.encode()))
    links = [Lead("", link.attr("href"), "link", 1, link.text, link) for link in document.select("a")]
    return links, link_lists(links)


@pytest.mark.parametrize(
    "html",
    [
        '<ul><li><a href="c">Rocks</a><ul><li><a href="1">x</a><li><a href="2">y</a></ul></ul>',
        '<dl><dt><a href="c">Rocks</a><dd><dl><dt><a href="1">x</a><dt><a href="2">y</a></dl></dl>',
        '<h2><a href="c">Rocks</a></h2> <div><ol><li><a href="1">x</a><li><a href="2">y</a></ol></div>',
    ],
)
def test_a_list_has_the_caption_that_stands_before_it(html):
    inner = lists_of(html)[1][-1]
    assert (inner.caption, inner.caption_link.key, [link.key for link in inner.links]) == (
        "Rocks",
        "c",
        ["1", "2"],
    )


@given(
    st.lists(
        st.sampled_from(["<ul>", "</ul>", "<li>", "<dl>", "<dd>", "<table><td>", "<p>", "<a href=x>y</a>"])
    )
)
def test_every_link_is_in_exactly_one_list(tags):
    links, lists = lists_of("".join(tags))
    assert sorted(id(link) for each in lists for link in each.links) == sorted(map(id, links))
