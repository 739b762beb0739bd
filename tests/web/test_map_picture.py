import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.api.crawl import crawl
from sitesift.models import Page
from sitesift.store import Store
from sitesift.web.map_data import ONLY_BY, read_map
from sitesift.web.map_picture import draw, regions
from sitesift.web.treemap import Box, grid, squarify

SIZE = Box(0, 0, 1000, 500)


def map_of(folder, paths):
    with Store.open(folder, write=True) as store, store.run("import"):
        for path in paths:
            found_by = "ascent" if path.endswith("/7777") else "import"
            store.add_page(Page(f"https://shop.example{path}", b"<p>"), found_by=found_by)
    return read_map(folder)


def test_pages_are_boxed_by_folder(tmp_path):
    paths = [
        "/",
        *(f"/en/{folder}/{n}" for folder, count in (("docs", 9), ("blog", 4)) for n in range(count)),
    ]
    shown = regions(map_of(tmp_path, paths), 0, len(paths))
    assert [(region.label, len(region.places)) for region in shown] == [
        ("/en/docs/", 9),
        ("/en/blog/", 4),
        ("/", 1),
    ]


@pytest.mark.parametrize("folders", [1, 30, 10_000])
def test_ten_thousand_pages_make_a_bounded_picture_that_keeps_an_odd_page(tmp_path, folders):
    site = map_of(tmp_path, [f"/{n % folders}/{n}" for n in range(10_000)])
    shown = regions(site, 0, 10_000)
    assert sorted(place for region in shown for place in region.places) == list(range(10_000))
    dots = [dot for plot in draw(site, shown, site.template, [], SIZE, 2000).plots for dot in plot.dots]
    assert 1 < len(shown) <= 40
    assert len(dots) < 2100
    assert any(site.urls[dot.place].endswith("/7777") for dot in dots)


def test_a_box_of_loose_pages_opens_without_the_folders_among_them(tmp_path):
    site = map_of(tmp_path, ["/about", *(f"/docs/{n}" for n in range(9)), "/terms"])
    rest = regions(site, 0, 11)[1]
    assert [list(region.places) for region in regions(site, 0, 11, rest.under)] == [[0, 10]]


def test_a_page_that_only_a_sitemap_names_is_marked(tmp_path, site):
    listed = "".join(f"<url><loc>{site.url}/{name}</loc></url>" for name in ("linked", "orphan"))
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</urlset>'
    site.pages = {"/": '<a href="/linked">on</a>', "/linked": "<p>One", "/orphan": "<p>Two"}
    site.pages["/sitemap.xml"] = (200, sitemap, {"Content-Type": "application/xml"})
    crawl([site.url], tmp_path)
    assert [ONLY_BY[way] for way in read_map(tmp_path).only_by] == ["link", "link", "sitemap"]


@given(st.lists(st.integers(1, 1000), min_size=1, max_size=30))
def test_boxes_share_the_area_by_weight_and_hold_their_dots(weights):
    for weight, box in zip(weights, squarify(weights, SIZE), strict=True):
        assert box.width * box.height == pytest.approx(500_000 * weight / sum(weights))
        for x, y in grid(weight, box, 30)[1]:
            assert box.x < x < box.x + box.width < SIZE.width + 0.01
            assert box.y < y < box.y + box.height < SIZE.height + 0.01
