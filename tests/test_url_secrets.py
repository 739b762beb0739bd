"""Keys in addresses and tokens in captures reach the site, and no file or message."""

import json
import random
import sqlite3

import pytest

import sitesift
from sitesift.url_secrets import Secrets
from sitesift.zstd import zstd
from tests.crawler.sites import lamp, listing, query_of, redirect
from tests.loopback import sitesift as command
from tests.sources.test_formats import entry, har
from tests.sources.warcs import response

KEY = "s3cr3t-K3y-0123456789"
JSON = {"Content-Type": "application/json"}


def everything_in(folder):
    found = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    db = sqlite3.connect(folder / "collection.sqlite")
    bodies = [zstd.decompress(packed) for (packed,) in db.execute("SELECT packed FROM bodies")]
    db.close()
    return (found + b"".join(bodies)).decode("latin-1")


def lamps(start):
    return [{"id": n, "name": f"Lamp {n}", "watts": n * 7} for n in range(start, min(start + 10, 35))]


def serve_api(site, name, key):
    def answer(request):
        asked = query_of(request)
        if asked.get(name) != key:
            return 401, "{}", JSON
        page = int(asked.get("page", 1))
        onward = f"{site.url}/api?{name}={key}&page={page + 1}" if page < 4 else None
        body = {"asked": asked, "next": onward, "lamps": lamps(page * 10 - 10)}
        return 200, json.dumps(body), JSON | {"Content-Location": request.path}

    site.pages = {"/api": answer}


@pytest.mark.parametrize("name", ["api_key", "access_token", "apiKey", "key", "token"])
def test_a_key_in_a_start_url_is_sent_and_never_kept_and_the_run_resumes(site, tmp_path, name):
    serve_api(site, name, KEY)
    url = f"{site.url}/api?{name}={KEY}"
    assert not sitesift.harvest(url, tmp_path / "c", max_pages=2).complete
    for refresh in (False, True):
        result = sitesift.harvest(url, tmp_path / "c", refresh=refresh, max_pages=99)
        assert (result.complete, len(result.tables["lamps"])) == (True, 35)
    assert KEY not in everything_in(tmp_path / "c")


def test_a_renewed_key_gives_the_same_pages_and_a_missing_one_is_asked_for(site, tmp_path):
    for key in (KEY, "an0ther"):
        serve_api(site, "api_key", key)
        result = sitesift.crawl(f"{site.url}/api?api_key={key}", tmp_path / "c", refresh=True)
        assert (result.pages, result.verdict.complete) == (4, True)
    with pytest.raises(sitesift.SitesiftError, match="needs its api_key"):
        sitesift.crawl([], tmp_path / "c", refresh=True)


def test_a_session_is_not_kept_and_a_refresh_goes_without_it(site, tmp_path):
    site.pages["/"] = listing(range(6), linked_items=False)
    sitesift.crawl(f"{site.url}/?PHPSESSID={KEY}", tmp_path / "c")
    assert sitesift.crawl([], tmp_path / "c", refresh=True).verdict.complete
    assert (f"/?PHPSESSID={KEY}" in site.requests, KEY in everything_in(tmp_path / "c")) == (True, False)


@pytest.mark.parametrize("value", ["PROJ-12345", "Population2020", "New+York+City+Hall", "temperature"])
def test_a_key_that_is_a_name_stays(value):
    assert Secrets().hide_in_starts([url := f"https://shop.test/?key={value}"]) == [url]


def test_a_refused_key_is_not_shown(site, tmp_path):
    serve_api(site, "api_key", "other")
    done = command("harvest", f"{site.url}/api?api_key={KEY}", "-o", tmp_path / "c", "--json")
    assert (done.returncode, KEY in done.stdout + done.stderr) == (1, False)


def test_a_token_that_the_site_puts_in_its_links_is_not_kept_and_the_run_resumes(site, tmp_path):
    def item(request):
        is_known = query_of(request).get("access_token") == KEY
        return lamp(int(query_of(request)["n"])) if is_known else (403, "")

    links = listing(range(6)).replace('"/p/', f'"/p?access_token={KEY}&amp;n=')
    site.pages = {"/": links, "/p": item, "/go": redirect("/")}
    sitesift.crawl(site.url, tmp_path / "c", max_pages=3)
    assert sitesift.crawl(site.url, tmp_path / "c", max_pages=99).pages == 7
    assert KEY not in everything_in(tmp_path / "c")


@pytest.mark.parametrize("link", ["/doc?token=9f2c77ab01d4e{}", "/talk?session_id=1{}"])
def test_an_id_under_a_name_of_secrets_is_kept(site, tmp_path, link):
    paths = [link.format(number) for number in range(10, 16)]
    site.pages = {path: lamp(number) for number, path in enumerate(paths)}
    sitesift.crawl([site.url + path for path in paths], tmp_path / "c")
    assert {page.url.removeprefix(site.url) for page in sitesift.pages(tmp_path / "c")} == set(paths)


def test_items_whose_ids_look_like_sessions_make_the_run_partial(site, tmp_path):
    site.pages = {"/": listing(range(8)).replace('"/p/', '"/talk?session_id=9f2c77ab'), "/talk": lamp(1)}
    assert "taken for a session" in sitesift.crawl(site.url, tmp_path / "c").verdict.reason


def test_a_key_that_differs_from_row_to_row_is_an_id(site, tmp_path):
    paths = [f"/doc?access_key=9f2c77ab01d4e{number}" for number in range(6)]
    site.pages = {path: lamp(number, path) for number, path in enumerate(paths)}
    site.pages["/"] = listing(range(6)).replace('"/p/', '"/doc?access_key=9f2c77ab01d4e')
    sitesift.crawl(site.url, tmp_path / "c")
    assert (len(site.requests), "REDACTED" in everything_in(tmp_path / "c")) == (9, False)


@pytest.mark.parametrize("kind", ["har", "warc"])
@pytest.mark.parametrize(
    "grant", [{"access_token": KEY, "expires_in": 3600}, {"data": {"token": KEY, "user": "ann"}}]
)
def test_a_capture_gives_its_rows_and_none_of_its_tokens(tmp_path, kind, grant):
    answers = {
        "https://id.shop.test/oauth/token": grant,
        "https://shop.test/lamps?api_key=0ther-s3cr3t": {"lamps": lamps(0), "me": {"jwt": KEY}},
    }
    texts = [(url, json.dumps(data)) for url, data in answers.items()]
    (capture := tmp_path / f"a.{kind}").write_bytes(
        har(*(entry(url, mime="application/json", text=text) for url, text in texts))
        if kind == "har"
        else b"".join(response(url, text.encode()).replace(b"text/html", b"text/json") for url, text in texts)
    )
    result = sitesift.harvest(capture, tmp_path / "c")
    assert [len(table) for table in result.tables.values()] == [10]
    assert "s3cr3t" not in everything_in(tmp_path / "c")


def test_hiding_and_revealing_are_inverse():
    chance = random.Random(1)
    for _ in range(200):
        value = "".join(chance.choices(["a", "B", "7", "-", "%2F", "%3D", "_"], k=chance.randint(1, 30)))
        url = f"https://shop.test/a?q=1&{chance.choice(['api_key', 'client_secret'])}={value}&page=2"
        secrets = Secrets()
        (hidden,) = secrets.hide_in_starts([url])
        assert f"={value}&page" not in hidden
        assert secrets.reveal(hidden, hidden) == url
        assert secrets.reveal("https://other.test/", hidden) == hidden
