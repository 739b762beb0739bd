import pytest

from sitesift.errors import SitesiftError
from sitesift.net.access import grant_access
from tests.loopback import Site
from tests.net.fetching import fake_dns, fetch, fetch_all


def echo(*names):
    return lambda request: "<p>" + "|".join(request.headers.get(name, "-") for name in names)


def cookie_file(tmp_path, text):
    (tmp_path / "cookies.txt").write_bytes(text.encode())
    return tmp_path / "cookies.txt"


def test_headers_logins_and_cookies_go_to_their_own_origin_only(site, tmp_path):
    cookies = cookie_file(tmp_path, "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\ts3cret\n")
    access = grant_access([site.url.replace("//", "//ann:p%40ss@")], ["x-key: k3y"], cookies)
    with Site() as other:
        site.pages["/"] = other.pages["/"] = echo("X-Key", "Authorization", "Cookie")
        assert fetch(f"{site.url}/", access=access).body == b"<p>k3y|Basic YW5uOnBAc3M=|session=s3cret"
        assert fetch(f"{other.url}/", access=access).body == b"<p>-|-|-"
    assert not any(secret in repr(access) for secret in ("k3y", "YW5u", "s3cret"))


def test_headers_follow_a_move_to_https_but_never_back(monkeypatch):
    fake_dns(monkeypatch, {})
    assert grant_access(["http://shop.test/"], {"X-Key": "k"}).headers_for("https://shop.test") == {
        "X-Key": "k"
    }
    assert grant_access(["https://shop.test/"], {"X-Key": "k"}).headers_for("http://shop.test") == {}


@pytest.mark.parametrize("header", ["s3cret", "X Key: s3cret", "X-Key: s3cret\r\nHost: other", ": s3cret"])
def test_a_malformed_header_is_refused_without_showing_it(header):
    with pytest.raises(SitesiftError, match="Name: value") as raised:
        grant_access([], [header])
    assert "s3cret" not in str(raised.value)


def test_a_cookie_file_is_read_as_people_save_it(site, tmp_path, monkeypatch):
    fake_dns(monkeypatch, {"www.shop.test": ["127.0.0.1"]})
    lines = [
        "\ufeff# Netscape HTTP Cookie File",
        "",
        "an odd line",
        "#HttpOnly_.shop.test\tTRUE\t/\tFALSE\t4102444800\ta\t1",
        "www.shop.test  false  /  false  0  b  x=y",
        "www.shop.test\tFALSE\t/\tFALSE\t\tempty\t",
        "shop.test\tFALSE\t/\tFALSE\t0\tother_host\t1",
        "www.shop.test\tFALSE\t/\tFALSE\t1000\texpired\t1",
        "www.shop.test\tFALSE\t/\tTRUE\t0\thttps_only\t1",
        "www.shop.test\tFALSE\t/admin\tFALSE\t0\tother_path\t1",
    ]
    url = f"http://www.shop.test:{site.server.server_port}/"
    site.pages["/"] = echo("Cookie")
    access = grant_access([url], ["Cookie: given=1"], cookie_file(tmp_path, "\r\n".join(lines)))
    assert sorted(fetch(url, access=access).body[3:].split(b"; ")) == [
        b"a=1",
        b"b=x=y",
        b"empty=",
        b"given=1",
    ]


def test_cookies_go_back_as_they_came_by_rfc_6265(site, tmp_path, monkeypatch):
    fake_dns(monkeypatch, {"www.shop.co.uk": ["127.0.0.1"]})
    url = f"http://www.shop.co.uk:{site.server.server_port}"
    sent = [
        *(
            'user="2|1:0"',
            "id=1; Path=/",
            "id=2; path=/a",
            "old=; Max-Age=0; Path=/",
            "up=1; Domain=.Shop.co.uk",
        ),
        *(
            "no=1; Domain=co.uk",
            "no=2; Domain=other.co.uk",
            "no=3; Path=/a/b",
            "no=4; Secure",
            "no",
            "no=\xff",
        ),
        "no=5; Expires=Thu, 01-Jan-1970 00:00:00 GMT",
    ]
    site.pages["/in"] = (200, "<p>In", {"Set-Cookie": "\r\nSet-Cookie: ".join(sent)})
    site.pages["/a/bc"] = echo("Cookie")
    saved = 'www.shop.co.uk\tFALSE\t/\tFALSE\t0\told\t1\nshop.co.uk\tTRUE\t/\tFALSE\t0\tq\t"a\\|b"'
    _, answer = fetch_all(
        f"{url}/in", f"{url}/a/bc", access=grant_access([url], (), cookie_file(tmp_path, saved))
    )
    assert answer.body == b'<p>id=2; user="2|1:0"; id=1; q="a\\|b"; up=1'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"name": "s3cret"}]', "no cookie"),
        ("", "no cookie"),
        ("a.test\tTRUE\t/\tFALSE\t1\ts3cret\t1", "no cookie"),
        ("#" * 11_000_000, "larger than"),
    ],
    ids=["json", "empty", "expired", "huge"],
)
def test_a_useless_cookie_file_names_the_cause(tmp_path, text, cause):
    with pytest.raises(SitesiftError, match=cause) as raised:
        grant_access([], (), cookie_file(tmp_path, text))
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "all_proxy"])
def test_the_proxy_comes_from_the_environment_with_its_login(site, monkeypatch, variable):
    with Site({f"{site.url}/": echo("Proxy-Authorization")}) as proxy:
        monkeypatch.setenv(variable, proxy.url.replace("http://", "ann:pw@"))
        assert fetch(f"{site.url}/").body == b"<p>Basic YW5uOnB3"
    assert site.requests == []


def test_no_proxy_is_honoured(site, monkeypatch):
    site.pages["/"] = "<p>Direct"
    with Site() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "shop.test, 127.0.0.1")
        assert fetch(f"{site.url}/").body == b"<p>Direct"


def test_a_socks_proxy_is_refused_rather_than_bypassed(site, monkeypatch):
    monkeypatch.setenv("all_proxy", site.url.replace("http", "socks5"))
    with pytest.raises(SitesiftError, match="socks5"):
        fetch(f"{site.url}/")
    assert site.requests == []
