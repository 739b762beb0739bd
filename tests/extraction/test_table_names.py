import pytest

from sitesift.extraction.kinds.table_names import name_tables, site_name
from sitesift.extraction.schema import TableSpec
from sitesift.models import Page


def names(html, url="file:///{n}.html", tables=(("pages", "page"),)):
    specs = [TableSpec(name, name, per, []) for name, per in tables]
    name_tables(specs, [Page(url.format(n=n), html.replace("#", str(n)).encode()) for n in range(3)])
    return [spec.name for spec in specs]


@pytest.mark.parametrize(
    ("html", "name"),
    [
        ('<script type="application/ld+json">{"@type": "JobPosting"}</script>', "job_postings"),
        ('<meta property="og:type" content="video.movie">', "movies"),
        ('<link rel="up" href="up" title="Part II. Shell Commands">', "shell_commands"),
        ('<div class="company-detail"><h1>Firm #</h1></div>', "companies"),
        ('<div class="appendix"><h2>Part #</h2>Text</div>', "appendixes"),
        ('<div class="product"><h1>Mug #</h1>Text</div>', "products"),
        ('<div class="fancy"><h2>Part #</h2>Text</div>', "pages"),
        ('<body class="theme single-recipe"><h1>Soup #</h1>', "recipes"),
        ('<body class="engine ltr page-Soup_of_the_day"><h1>Soup #</h1>', "pages"),
        ("<meta charset=utf-8><title># | Рецепты</title>", "рецепты"),
        ("<p>#</p>", "pages"),
    ],
)
def test_a_table_is_named_by_what_its_pages_say(html, name):
    assert names(html) == [name]


def test_a_table_is_named_by_the_folder_that_its_pages_share():
    assert names("<p>#</p>", "http://site.test/en/authors/{n}/index.html") == ["authors"]


def test_a_second_table_is_named_after_the_first_unless_it_has_a_name():
    tables = [("pages", "page"), ("records", "record"), ("reviews", "record")]
    assert names("#", "http://site.test/films/{n}", tables) == ["films", "films_records", "reviews"]


def test_priced_pages_are_products_rather_than_the_name_of_their_site():
    html = '<title>Mug # | Pot Shop</title><h1>Mug #</h1><p class="price">$#</p>'
    assert names(html, "http://site.test/p/{n}") == ["products"]


@pytest.mark.parametrize(
    "html",
    [
        "<title># | Pot Shop</title>",
        "<title># - potshop.com</title>",
        '<title># | Clay Works</title><meta property="og:site_name" content="Clay Works">',
        '<meta property="og:type" content="object">',
        '<article class="padding-small"><h1>Mug #</h1></article>',
    ],
)
def test_a_table_is_not_named_after_its_site_or_its_style(html):
    assert names(html, "http://www.potshop.co.uk/{n}") == ["pages"]


@pytest.mark.parametrize("banner", ["<div role=dialog><h1>Your privacy</h1></div>", "<h1>Your privacy</h1>"])
def test_a_list_is_named_by_its_heading_and_not_by_a_banner(banner):
    html = f"<title>Blue mugs | Pot Shop</title><h1>Blue mugs</h1>{banner}"
    assert names(html, tables=[("records", "record")]) == ["blue_mugs"]


@pytest.mark.parametrize(
    ("site", "name"),
    [
        ("shop.potshop.co.uk", "potshop"),
        ("pot-shop.de:8080", "pot_shop"),
        ("127.0.0.1:8802", ""),
        ("localhost:1", ""),
    ],
)
def test_a_site_is_called_by_its_name_and_never_by_a_number(site, name):
    assert site_name(site) == name
