import gzip
import shutil
import subprocess

import pytest

from sitesift.api.add import add
from sitesift.api.pages import failed_pages, pages
from sitesift.errors import SitesiftError
from sitesift.store import Store
from tests.loopback import sitesift
from tests.pdfs import make_pdf
from tests.sources.warcs import record, response, revisit


@pytest.fixture
def saved(tmp_path):
    (folder := tmp_path / "saved").mkdir()
    (folder / "a b.html").write_text(
        "<title>A</title><a href='c.html#top'>Brass lamps</a><a href=no.html>No</a>"
    )
    (folder / "c.html").write_text(
        "<title>C</title><meta name=robots content=noindex><a href='a b.html'>Back</a>"
    )
    (folder / "d.pdf").write_bytes(make_pdf("D"))
    return folder


def texts(folder):
    return {page.url: page.text for page in pages(folder)}


def test_saved_pages_come_under_their_file_urls_with_the_links_between_them(saved, tmp_path):
    add(saved, tmp_path / "out")
    assert [(page.url, page.title, page.found_by, page.noindex) for page in pages(tmp_path / "out")] == [
        (path.as_uri(), path.name[0].upper(), "import", path.name == "c.html")
        for path in sorted(saved.iterdir())
    ]
    with Store.open(tmp_path / "out") as store:
        assert [(store.page(link.target).url[-6:], link.anchor) for link in store.links()] == [
            ("c.html", "Brass lamps"),
            ("b.html", "Back"),
        ]


def test_adding_again_replaces_and_never_doubles_even_from_around_the_collection(saved):
    add(saved, saved / "out")
    (saved / "c.html").write_text("<p>New")
    result = add(saved, saved / "out")
    assert (result.added, result.total, texts(saved / "out")[(saved / "c.html").as_uri()]) == (3, 3, "New")


def test_bad_files_are_named_and_listed_and_stop_nothing(saved, tmp_path):
    (saved / "empty.html").touch()
    (saved / "wall.html").write_text("<title>Just a moment...</title>")
    (saved / "cut.warc").write_bytes((response("http://shop.test/", b"<p>Whole") * 2)[:-9])
    run = sitesift("add", saved, "-o", tmp_path / "out")
    assert (run.returncode, run.stdout, len(texts(tmp_path / "out"))) == (0, "", 4)
    assert "cut.warc: truncated at record 2" in run.stderr
    assert {each.kind for each in failed_pages(tmp_path / "out")} == {"empty", "bot challenge", "broken WARC"}


def test_nothing_to_add_is_an_error(tmp_path):
    with pytest.raises(SitesiftError, match="does not exist"):
        add(tmp_path / "typo", tmp_path / "out")
    assert not (tmp_path / "out").exists()
    with pytest.raises(SitesiftError, match="No pages were added"):
        add(tmp_path, tmp_path / "out")


def test_the_newest_capture_stands_in_any_order_and_revisits_find_earlier_imports(tmp_path):
    home, copy = "http://shop.test/", "http://shop.test/copy"
    for data in (
        response(home, b"<p>New", Date="2021-01-01T00:00:00Z"),
        response(home, b"<p>Old", Date="2020-01-01T00:00:00.123456Z"),
        revisit(copy, b"<p>New", Refers_To_Target_URI=home)
        + revisit(f"{copy}2", b"<p>Old", Refers_To_Target_URI=home),
    ):
        (tmp_path / "in.warc").write_bytes(data)
        add(tmp_path / "in.warc", tmp_path / "out")
    assert texts(tmp_path / "out") == {home: "New", copy: "New"}


def test_secrets_in_an_archive_are_not_kept(tmp_path):
    page = record("http://ann:s3cret@shop.test/", b"<p>In", "Content-Type: text/html", "Set-Cookie: a=s3cret")
    (tmp_path / "in.warc").write_bytes(page)
    add(tmp_path / "in.warc", tmp_path / "out")
    assert not any(b"s3cret" in path.read_bytes() for path in (tmp_path / "out").iterdir())


@pytest.mark.skipif(not shutil.which("wget"), reason="wget is not installed")
def test_a_file_from_wget_imports_whole(site, tmp_path):
    def chunked(request):
        request.wfile.write(
            b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n"
        )
        request.wfile.write(b"5\r\n<p>Ch\r\n5\r\nunked\r\n0\r\n\r\n")

    site.pages = {
        "/": "".join(f"<a href=/{name}></a>" for name in ("old", "zipped", "chunked", "gone")) + "Home",
        "/old": (301, "", {"Location": "/new"}),
        "/new": "<p>New",
        "/zipped": (200, gzip.compress(b"<p>Zipped"), {"Content-Encoding": "gzip"}),
        "/chunked": chunked,
    }
    for name, flag in (("first", "--warc-cdx"), ("again", "--warc-dedup=first.cdx")):
        command = ["wget", "-qr", "--no-proxy", "--delete-after", f"--warc-file={name}", flag, site.url]
        subprocess.run(command, cwd=tmp_path, check=False)
    result = add([tmp_path / "again.warc.gz", tmp_path / "first.warc.gz"], tmp_path / "out")
    assert (sorted(texts(tmp_path / "out").values()), result.problems) == (
        ["Chunked", "Home", "New", "Zipped"],
        [],
    )
    assert f"{site.url}/gone" in [failure.url for failure in failed_pages(tmp_path / "out")]
