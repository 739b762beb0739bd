import pytest

from sitesift.crawler.options import CrawlOptions
from sitesift.crawler.scope import Scope
from sitesift.errors import SitesiftError
from sitesift.urls import url_key
from tests.crawler.sites import page, redirect

URLS = {
    "inside": "http://docs.shop.co.uk/en/a",
    "beside": "https://docs.shop.co.uk/english/a",
    "sibling": "https://blog.shop.co.uk/",
    "stranger": "https://other.co.uk/",
}


def scope_of(start="https://docs.shop.co.uk/en/", **options):
    scope = Scope(CrawlOptions(**options))
    scope.add_start(start, start)
    return scope


def allowed(scope):
    return [name for name, url in URLS.items() if scope.allows(url, url_key(url))]


@pytest.mark.parametrize(
    ("options", "reach"),
    [
        ({}, 1),
        ({"start": "https://docs.shop.co.uk/en/index.html"}, 2),
        ({"start": "https://docs.shop.co.uk/en/index.html", "scope": "folder"}, 1),
        ({"topic": "lamps"}, 2),
        ({"like": ["https://docs.shop.co.uk/en/a"]}, 2),
        ({"strategy": "path-ascending"}, 2),
        ({"scope": "host"}, 2),
        ({"scope": "domain"}, 3),
        ({"scope": "web"}, 4),
    ],
)
def test_the_scope_follows_the_start_url_unless_chosen(options, reach):
    assert allowed(scope_of(**options)) == list(URLS)[:reach]


def test_sibling_hosts_that_were_left_out_are_named():
    allowed(scope := scope_of())
    assert scope.siblings() == ["blog.shop.co.uk"]


@pytest.mark.parametrize(
    ("pattern", "hit", "miss"),
    [
        ("/tag/", "/a/tag/b", "/tags"),
        ("*/tag/*", "/a/tag/b", "/tags"),
        ("/tag/*", "/tag/b", "/tagged"),
        ("*.js", "/a.js?v=1", "/a.json"),
        ("?sort=", "/a?sort=up", "/assort=1"),
        (r"^/p/\d+$", "/p/12", "/a/p/12"),
        ("/(red|blue)/.*", "/blue/a", "/green/a"),
        ("/bücher/", "/b%C3%BCcher/1", "/bucher/1"),
    ],
)
def test_a_pattern_is_text_a_wildcard_or_a_regular_expression(pattern, hit, miss):
    for option, verdicts in (("include", [True, False]), ("exclude", [False, True])):
        scope = scope_of(**{option: pattern})
        assert [scope.passes(f"https://a.test{path}") for path in (hit, miss)] == verdicts


def test_a_broken_pattern_is_refused():
    with pytest.raises(SitesiftError, match="not a regular expression"):
        scope_of(exclude=["(a"])


@pytest.mark.parametrize(
    ("start", "options"), [("/docs/", {}), ("/docs", {"scope": "folder"}), ("/latest/", {})]
)
def test_a_folder_is_kept_to_and_named(site, crawl, start, options):
    site.pages = {"/docs/": page("docs", "a", "/blog"), "/docs/a": page("a"), "/blog": page("blog")}
    site.pages |= {"/docs": redirect("/docs/", 301), "/latest/": redirect("/docs/")}
    crawled = crawl(start, **options)
    assert crawled.paths == {"/docs/", "/docs/a"}
    assert not {"/", "/blog"} & set(crawled.requests)
    assert "Scope: folder" in crawled.summary
    assert "--scope host" in crawled.summary
