"""What the page says about a run."""

import re

import pytest

from sitesift.api.collection import Collection
from sitesift.api.crawl import crawl
from sitesift.api.harvest import harvest
from tests.loopback import Site
from tests.web.served import served
from tests.web.shop import stock


def badge(page):
    return re.search(r'class="badge (\w+)">(\w+)', page).groups()


def test_a_site_that_starts_to_block_is_not_complete_and_can_be_retried(tmp_path, site):
    whole = stock(site, 12)
    site.pages |= {f"/item/{n}": (403, "No") for n in range(5, 13)}
    with served(tmp_path / "shop") as server:
        page = server.run("/harvest", {"url": site.url})
        assert badge(page)[1] == "Partial"
        assert "403" in re.search(r'id="verdict">[^<]*', page)[0]
        assert "Retry" in page
        site.pages = whole
        assert badge(server.run("/resume", {})) == ("good", "Complete")


def test_a_refresh_that_checked_few_pages_never_says_that_nothing_changed(tmp_path, site):
    stock(site, 12)
    harvest(site.url, tmp_path / "shop")
    site.pages |= {f"/item/{n}": (403, "No") for n in range(3, 13)}
    with served(tmp_path / "shop") as server:
        page = server.run("/resume", {"refresh": ""})
        assert badge(page)[0] == "bad"
        assert "checked 3 of 13 pages" in page
        changes = server.ask("/changes").text
        assert ("every row as it was" in changes, "checked 3 of 13 pages" in changes) == (False, True)


def test_tables_that_lag_behind_the_pages_are_unfinished(tmp_path, site):
    stock(site, 12)
    harvest(site.url, tmp_path / "shop", max_pages=6)
    crawl(site.url, tmp_path / "shop")
    with served(tmp_path / "shop") as server:
        page = server.ask("/").text
        assert (badge(page), "Resume" in page) == (("warn", "Unfinished"), True)
        assert badge(server.run("/resume", {"tables": ""})) == ("good", "Complete")
        assert "Choose Refresh" in server.run("/harvest", {"url": site.url})


def test_a_failed_start_goes_back_to_the_form_in_its_words(tmp_path, site):
    stock(site, 6)
    harvest(site.url, tmp_path / "shop")
    with served(tmp_path / "shop") as server:
        page = server.run("/harvest", {"url": site.url, "like": f"{site.url}/missing"})
        assert f'value="{site.url}/missing"' in page
        assert "gave no page" in page
        assert "--like" not in page


def test_a_refresh_covers_every_site_and_none_that_failed_to_start(tmp_path, site):
    stock(site, 6)
    with Site() as other, served(tmp_path / "shop") as server:
        stock(other, 5)
        for url in (site.url, other.url):
            server.run("/harvest", {"url": url})
        with Site() as dead:
            assert "Start harvest" in server.run("/harvest", {"url": dead.url})
        assert badge(server.ask("/").text) == ("good", "Complete")
        site.requests.clear()
        other.requests.clear()
        assert badge(server.run("/resume", {"refresh": ""})) == ("good", "Complete")
        assert (len(site.requests) > 6, len(other.requests) > 5) == (True, True)


def test_the_form_passes_on_fields_and_examples(tmp_path, site):
    stock(site, 6)
    with served(tmp_path / "shop") as server:
        server.run("/harvest", {"url": site.url, "fields": "maker, size", "examples": "works = Works 14"})
    tables = list(Collection(tmp_path / "shop").tables.values())
    assert tables[0].names[:2] == ["maker", "size"]
    assert any("works" in table.names for table in tables)


@pytest.mark.parametrize("login", ["me:s3/cret@", "me:s3cret@", "me:s3@cret@"])
def test_a_password_is_never_shown(tmp_path, site, login):
    stock(site, 6)
    url = site.url.replace("//", f"//{login}")
    with served(tmp_path / "shop") as server:
        pages = [server.ask("/harvest", {"url": url, "like": url, "max_pages": "0"}).text]
        pages += [server.follow("/harvest", {"url": url}).text, server.follow("/harvest", {"url": url}).text]
        assert not re.search("s3|cret", "".join(pages))


def test_a_failed_page_names_a_page_that_links_to_it(tmp_path, site):
    stock(site, 6)
    site.pages["/item/2"] += '<a href="/manual">Manual</a>'
    harvest(site.url, tmp_path / "shop")
    with served(tmp_path / "shop") as server:
        assert f"{site.url}/item/2</a>" in server.ask("/failed").text
        assert 'class="path"' in server.ask("/map?to=/item/2").text
