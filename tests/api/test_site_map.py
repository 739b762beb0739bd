import csv
import io

import pytest

from sitesift.api.crawl import crawl
from sitesift.api.harvest import harvest
from sitesift.api.site_map import Map
from sitesift.errors import SitesiftError
from sitesift.models import Page
from sitesift.store import Store
from tests.crawler.sites import page, prose, redirect
from tests.loopback import Site, sitesift


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    lamps = [f"/shop/lamp{number}" for number in range(4)]
    pages = {lamp: f"<div class=item><p class=price>9<p class=about>{prose(lamp)}</div>" for lamp in lamps}
    pages |= {
        "/": page("home", "/", "/old", "/all", "/files/a") + '<a href="/missing">=1+1\x1b[2J</a>',
        "/old": redirect("/all"),
        "/all": page("all", *lamps),
        "/files/a": page("a"),
        "/files/": page("index", "lost"),
        "/files/lost": page("lost"),
    }
    folder = tmp_path_factory.mktemp("map") / "out"
    with Site(pages) as site:
        crawl(f"{site.url}/", folder)
    return site.url, folder


def test_the_map_shows_folders_templates_and_unlinked_pages(crawled):
    origin, folder = crawled
    tree, unlinked = sitesift("map", folder).stdout.split("\n\n")
    assert tree.startswith(f"{origin}/  (9 pages)")
    assert "└── shop/  (4 pages)\n    └── template 2: 4 pages, such as /shop/lamp" in tree
    assert unlinked.splitlines()[1:] == [f"  {origin}/files/  (ascent)", f"  {origin}/files/lost  (link)"]


def test_harvested_templates_go_by_the_names_of_their_tables(crawled, tmp_path):
    result = harvest(crawled[1], tmp_path / "out")
    [line] = [line for line in Map(tmp_path / "out").tree() if "such as /shop/" in line]
    assert line.strip(" └─").partition(":")[0] in result.tables


def test_a_path_leads_from_the_start_page(crawled):
    origin, folder = crawled
    lines = sitesift("map", folder, "--path-to", f"{origin}/shop/lamp2?utm_source=x").stdout.splitlines()
    assert [line.split()[1] for line in lines] == [f"{origin}/", f"{origin}/all", f"{origin}/shop/lamp2"]


def test_the_path_to_an_unlinked_page_begins_where_the_crawl_found_it(crawled):
    origin, folder = crawled
    steps = Map(folder).path_to("/files/lost")
    assert [(step.url, step.via) for step in steps] == [
        (f"{origin}/files/", "ascent"),
        (f"{origin}/files/lost", "more"),
    ]


def test_a_path_to_a_page_that_is_not_stored_is_refused(crawled):
    with pytest.raises(SitesiftError, match="not stored"):
        Map(crawled[1]).path_to("/missing")


def test_the_csv_has_each_edge_once_and_no_formula(crawled):
    origin, folder = crawled
    rows = csv.DictReader(io.StringIO(sitesift("map", folder, "--format", "csv").stdout))
    from_home = [row for row in rows if row["source"] == f"{origin}/"]
    assert sorted(row["target"].removeprefix(origin) for row in from_home) == ["/all", "/files/a", "/missing"]
    assert not any(row["anchor"].startswith("=") for row in from_home)


def test_imported_pages_are_joined_by_their_links(tmp_path):
    with Store.open(tmp_path / "out", write=True) as store, store.run("import"):
        for path, links in {"/": ["/a"], "/a": ["/b"], "/b": [], "/lost": []}.items():
            store.add_page(Page(f"http://shop.example{path}", page(path, *links).encode()))
    site = Map(tmp_path / "out")
    assert [step.cost for step in site.path_to("/b")] == [0, 1, 2]
    assert [each.url for each in site.unlinked()] == ["http://shop.example/lost"]


def test_an_empty_collection_has_an_empty_map(tmp_path):
    with Store.open(tmp_path / "out", write=True):
        pass
    done = sitesift("map", tmp_path / "out")
    assert (done.returncode, done.stdout) == (0, "")
