import json
import subprocess
import sys

import pytest
from warcio import ArchiveIterator

from sitesift.api.add import add
from sitesift.api.pages import export_pages, pages
from sitesift.errors import SitesiftError
from sitesift.store import Store
from tests.loopback import sitesift
from tests.searching.shelves import SITE, shelve
from tests.sources.warcs import record

LAMP = "<title>Lampe \x1b[31m</title><h1>Лампа</h1><a href=/b>Next</a>".encode("koi8-r")


@pytest.fixture
def shop(tmp_path):
    headers = ("Content-Type: text/html; charset=koi8-r", 'ETag: "é"')
    records = record("http://shop.test/a", LAMP, *headers) + record("http://shop.test/gone", status=404)
    (tmp_path / "in.warc").write_bytes(records)
    (tmp_path / "saved.html").write_text("<p>Saved")
    add([tmp_path / "in.warc", tmp_path / "saved.html"], tmp_path / "shop")
    return tmp_path / "shop"


def test_jsonl_has_each_page_once_with_its_fields(shop):
    first, _ = map(json.loads, sitesift("pages", shop, "--format", "jsonl").stdout.splitlines())
    assert first == {
        "url": "http://shop.test/a",
        "title": "Lampe \x1b[31m",
        "text": "Лампа\nNext",
        "fetched_at": "2020-01-02T03:04:05Z",
        "found_by": "import",
        "relevance": None,
        "relevant": None,
        "content_type": "text/html; charset=koi8-r",
        "noindex": False,
    }


def test_the_table_sends_no_control_codes_and_failures_come_apart(shop, capsys):
    export_pages(shop)
    table = capsys.readouterr().out
    assert (len(table.splitlines()), "\x1b" in table, "gone" in table) == (3, False, False)
    export_pages(shop, failed=True)
    assert "http://shop.test/gone  HTTP 404" in capsys.readouterr().out


@pytest.mark.parametrize("format", ["table", "jsonl", "markdown", "chunks", "warc"])
def test_an_empty_collection_prints_nothing(tmp_path, capsys, format):
    with Store.open(tmp_path, write=True):
        pass
    export_pages(tmp_path, format=format)
    assert capsys.readouterr() == ("", "")


def test_markdown_comes_as_files_or_as_a_field(shop, tmp_path):
    export_pages(shop, tmp_path / "md", "markdown")
    markdown = next(pages(shop, markdown=True)).markdown
    assert "[Next](http://shop.test/b)" in markdown
    assert sorted(markdown in path.read_text("utf-8") for path in (tmp_path / "md").iterdir()) == [
        False,
        True,
    ]


def test_relevant_pages_are_kept_apart_and_need_a_topic(shop):
    with pytest.raises(SitesiftError, match="no topic"):
        list(pages(shop, relevant=True))
    with Store.open(shop, write=True) as store, store.run("crawl") as run:
        for stored, relevance in zip(list(store.pages()), (0.1, 0.9), strict=True):
            run.judge_page(stored.id, relevance, relevance > 0.5)
    assert [[page.relevance for page in pages(shop, relevant=choice)] for choice in (True, False)] == [
        [0.9],
        [0.1],
    ]


@pytest.mark.parametrize(("name", "version"), [("out.warc", "1.0"), ("out.warc.gz", "1.1")])
def test_a_warc_passes_the_check_and_imports_as_the_same_pages(shop, tmp_path, name, version):
    export_pages(shop, tmp_path / name, warc_version=version)
    check = [sys.executable, "-m", "warcio.cli", "check", "-v", tmp_path / name]
    assert subprocess.run(check, capture_output=True, text=True, check=True).stdout.count("digest pass") == 3
    with (tmp_path / name).open("rb") as file:
        read = [(each.rec_headers.protocol, each.content_stream().read()) for each in ArchiveIterator(file)]
    assert read[1] == (f"WARC/{version}", LAMP)
    add(tmp_path / name, tmp_path / "copy")
    assert list(pages(tmp_path / "copy")) == list(pages(shop))


def chunks(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_an_export_since_another_has_what_changed_and_names_what_went(tmp_path):
    def manual(**texts):
        return "".join(f"<h2 id={name}>{name}</h2><p>{text}</p>" for name, text in texts.items())

    site, full, first, second = (tmp_path / name for name in ("site", "full", "first", "second"))
    export_pages(shelve(site, {"a": manual(one="Same", two="Old", three="Goes")}), full, "chunks")
    shelve(site, {"a": manual(new="Comes", one="Same", two="New")})
    export_pages(site, first, "chunks", since=full)
    (_, two, three), (new, changed, went) = chunks(full), chunks(first)
    assert list(new) == ["id", "url", "title", "headings", "text"]
    assert changed == two | {"text": "## two\n\nNew"}
    assert went == {"id": three["id"], "url": f"{SITE}a#three", "removed": True}
    export_pages(site, second, "chunks", since=[full, first])
    assert chunks(second) == []
    with pytest.raises(SitesiftError, match="is an input"):
        export_pages(site, full, "chunks", since=full)
    with pytest.raises(SitesiftError, match="Line 1 of"):
        export_pages(site, second, "jsonl", since=full)


def test_a_page_that_was_only_fetched_again_has_not_changed(shop, tmp_path):
    export_pages(shop, tmp_path / "all.jsonl")
    (tmp_path / "old.jsonl").write_bytes((tmp_path / "all.jsonl").read_bytes().replace(b"2020-", b"2019-"))
    export_pages(shop, tmp_path / "new.jsonl", since=tmp_path / "old.jsonl")
    assert chunks(tmp_path / "new.jsonl") == []


def test_the_collection_is_never_written_over(shop):
    with pytest.raises(SitesiftError, match="part of the collection"):
        export_pages(shop, shop / "collection.sqlite", "jsonl", force=True)
