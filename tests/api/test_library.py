"""What a program sees of the library: errors, log records, keywords and Arrow."""

import logging
from dataclasses import fields

import pytest

import sitesift
from sitesift.crawler.options import CrawlOptions
from sitesift.keywords import CrawlKeywords
from sitesift.store import Store
from tests.crawler.sites import listing

PAGE = listing(range(12), linked_items=False)


@pytest.mark.parametrize(
    ("status", "error"),
    [(404, sitesift.FetchError), (403, sitesift.BlockedError), (401, sitesift.LoginError)],
)
def test_a_site_that_gives_nothing_raises_by_its_cause(site, tmp_path, status, error):
    site.pages["/"] = (status, "")
    with pytest.raises(sitesift.FetchError) as raised:
        sitesift.harvest(site.url, tmp_path / "c")
    assert raised.type is error


def test_other_causes_have_errors_of_their_own(tmp_path):
    (tmp_path / "t.json").write_text("{}")
    with pytest.raises(sitesift.InputError):
        sitesift.crawl("shop.test", tmp_path / "c", max_pages=0)
    with pytest.raises(sitesift.TemplateError):
        sitesift.Template.load(tmp_path / "t.json")
    with pytest.raises(sitesift.CollectionError):
        sitesift.Collection(tmp_path / "none")
    with pytest.raises(sitesift.NoDataError):
        sitesift.extract("<html><p>Lamp</p>", fields=["isbn"])
    with Store.open(tmp_path / "c", write=True), pytest.raises(sitesift.BusyError):
        sitesift.add(tmp_path / "t.json", tmp_path / "c")


def test_a_harvest_is_logged_without_its_key(site, tmp_path, caplog):
    site.pages["/"] = PAGE
    with caplog.at_level(logging.DEBUG, "sitesift"):
        sitesift.harvest(f"{site.url}/?api_key=s3cret", tmp_path / "c")
    assert all(words in caplog.text for words in ("HTTP 200", "Complete", "has 12 rows"))
    assert "s3cret" not in caplog.text


def test_every_option_of_a_crawl_is_a_typed_keyword():
    assert {field.name for field in fields(CrawlOptions)} == {"fields", *CrawlKeywords.__annotations__}


def test_a_table_is_an_arrow_stream():
    arrow = pytest.importorskip("pyarrow")
    (table,) = sitesift.extract(PAGE).tables.values()
    assert arrow.table(table).to_pylist() == list(table)
