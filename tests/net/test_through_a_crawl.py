"""Hostile and broken servers against the whole crawl. The client's own tests hold the detail."""

import gzip
import json
import sys
import zlib

import pytest

from sitesift.api.crawl import crawl
from sitesift.api.pages import failed_pages, pages
from tests.loopback import Site, sitesift
from tests.net.fetching import fake_dns, in_turn


def links(*targets):
    return "<h1>Home</h1>" + "".join(f"<a href='{target}'>Go</a>" for target in targets)


def failures(folder):
    return {failure.url.rpartition("/")[2]: failure.kind for failure in failed_pages(folder)}


def test_text_is_what_a_browser_shows_whatever_the_labels_say(site, tmp_path):
    cases = [  # the text, its encoding, the header's label, the meta's label
        ("Größe", "utf-8-sig", "latin1", "koi8-r"),
        ("Лампа", "koi8-r", "koi8-r", "utf-8"),
        ("Світло", "cp1251", None, "windows-1251"),
        ("朱镕基的灯", "gbk", "gb2312", None),
        ("“Lamp” for 5 €", "cp1252", "latin1", None),
        ("Lampe à pétrole", "utf-8", "nonsense", "rubbish"),
        ("Fényerő és árnyék", "utf-8", None, None),
        ("電気スタンド", "utf-16", None, None),
    ]
    for number, (text, encoding, header, meta) in enumerate(cases):
        body = (f"<meta charset={meta}>" if meta else "") + f"<p>{text}"
        content_type = "text/html" + (f"; charset={header}" if header else "")
        site.pages[f"/{number}"] = (200, body.encode(encoding), {"Content-Type": content_type})
    site.pages["/"] = links(*site.pages)
    crawl(site.url, tmp_path)
    found = {page.url: page.text for page in pages(tmp_path)}
    assert [found[f"{site.url}/{number}"] for number in range(len(cases))] == [case[0] for case in cases]


def test_xhtml_under_any_type_is_parsed_and_followed(site, tmp_path):
    xhtml = '<?xml version="1.0"?>\n<html xmlns="http://www.w3.org/1999/xhtml"><body>{}</body></html>'
    site.pages = {
        "/": (200, xhtml.format(links("/a")), {"Content-Type": "application/xhtml+xml"}),
        "/a": (200, xhtml.format("A" + links("/b")), {"Content-Type": "application/xml"}),
        "/b": "<b><i>Broken</b></i></div></table>",
    }
    assert crawl(site.url, tmp_path).pages == 3


def endless(content_type, first=b"", piece=b"x" * 65536, headers=""):
    def answer(request):
        request.wfile.write(
            f"HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\n{headers}\r\n".encode() + first
        )
        while True:
            request.wfile.write(piece)

    return answer


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_input_past_every_limit_is_cut_off_under_a_cap_on_memory_and_time(site, tmp_path):
    import resource

    packer = zlib.compressobj(wbits=31)
    first, piece = (packer.compress(b" " * 5_000_000) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    hostile = {
        "/bomb": endless("text/html", first, piece, "Content-Encoding: gzip\r\n"),
        "/page": endless("text/html"),
        "/paper": endless("application/pdf", b"%PDF-1.4"),
        "/video": endless("video/mp4"),
        "/disguised": endless("text/html", b"PK\x03\x04"),
        "/header": endless("text/html", headers="X-Long: " + "x" * 1_000_000),
        "/headers": endless("text/html", headers="X-Many: x\r\n" * 100_000),
    }
    site.pages = hostile | {
        "/": links(*hostile, "/" + "x" * 1_000_000, "/good"),
        "/good": "<p>Good",
        "/robots.txt": endless("text/plain", b"Sitemap: /big.xml\nSitemap: /bomb.xml.gz\n", b"#\n" * 30_000),
        "/big.xml": endless("application/xml", b"<urlset>"),
        "/bomb.xml.gz": (
            200,
            gzip.compress(b"<urlset>") + first + piece * 200,
            {"Content-Type": "application/gzip"},
        ),
    }
    cap = 700 << 20
    run = sitesift(
        *("crawl", site.url, "-o", tmp_path, "--documents"),
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)),
    )
    assert run.returncode == 4, run.stderr  # partial
    assert sorted(page.url for page in pages(tmp_path)) == [f"{site.url}/", f"{site.url}/good"]
    expected = dict.fromkeys(("bomb", "page", "paper", "big.xml"), "too large")
    expected |= {"video": "not a page", "disguised": "not a page", "header": "damaged", "headers": "damaged"}
    assert failures(tmp_path).items() >= expected.items()


def test_passing_faults_are_waited_out_and_lasting_ones_listed(site, tmp_path):
    def cut_short(request):
        request.close_connection = True
        return 200, "<p>Half", {"Content-Length": 999}

    site.pages = {
        "/limited": in_turn((429, "", {"Retry-After": "0"}), "<p>Limited"),
        "/busy": in_turn((503, "", {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}), "<p>Awaited"),
        "/flaky": in_turn((500, ""), cut_short, "<p>Flaky"),
        "/cut": cut_short,
    }
    site.pages["/"] = links(*site.pages)
    crawl(site.url, tmp_path)
    assert {page.text for page in pages(tmp_path) if not page.title} == {"Limited", "Awaited", "Flaky"}
    assert failures(tmp_path) == {"cut": "truncated"}


def test_a_public_site_cannot_lead_inside_by_link_redirect_sitemap_or_dns(site, tmp_path, monkeypatch):
    """The public site is played by a proxy on loopback."""
    fake_dns(monkeypatch, {"shop.test": ["100.200.1.1"], "inside.test": ["127.0.0.1"]})
    with Site() as inside:
        monkeypatch.setenv("http_proxy", site.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1,inside.test")
        port = inside.server.server_port
        site.pages = {
            "http://shop.test/": links(
                f"http://2130706433:{port}/link", f"http://inside.test:{port}/name", "/go"
            ),
            "http://shop.test/go": (302, "", {"Location": f"{inside.url}/redirect"}),
            "http://shop.test/robots.txt": f"Sitemap: {inside.url}/map.xml",
        }
        result = crawl("http://shop.test/", tmp_path, scope="web")
    assert (result.pages, inside.requests) == (1, [])
    assert "private address" in result.failures


def test_file_links_are_never_followed(site, tmp_path):
    (secret := tmp_path / "secret.html").write_text("<p>s3cret")
    site.pages = {"/": links(secret.as_uri(), "/go"), "/go": (302, "", {"Location": secret.as_uri()})}
    assert crawl(site.url, tmp_path / "out", scope="web").pages == 1


def test_a_cookie_file_opens_a_site_and_is_never_written_out(site, tmp_path):
    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\ts3cret\n")
    site.pages["/"] = lambda request: "<p>In" if request.headers["Cookie"] == "session=s3cret" else (403, "")
    run = sitesift("crawl", site.url, "-o", tmp_path / "out", "--cookies", tmp_path / "cookies.txt")
    assert json.loads(sitesift("pages", tmp_path / "out", "--format", "jsonl").stdout)["text"] == "In"
    assert "s3cret" not in run.stderr
    assert not any(b"s3cret" in path.read_bytes() for path in (tmp_path / "out").iterdir())
