import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.errors import SitesiftError
from sitesift.urls import LONGEST_URL, host_of, origin_of, path_of, resolve, typed_url, url_key, url_shape


@pytest.mark.parametrize(
    ("href", "url"),
    [
        (" \n../x y.html\t#top", "http://a.test/x%20y.html"),
        ("ne\nxt", "http://a.test/b/next"),
        ("\\\\b.test\\c", "http://b.test/c"),
        ("HTTPS://Bücher.test:443/ü", "https://xn--bcher-kva.test/%C3%BC"),
        ("//me:secret@b.test/@home", "http://b.test/@home"),
        ("mailto:a@b.test", None),
        ("javascript:go()", None),
        ("file:///etc/hosts", None),
        ("http://[", None),
        ("x" * LONGEST_URL, None),
    ],
)
def test_links_resolve_as_in_a_browser(href, url):
    assert resolve("http://a.test/b/c", href) == url


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("example.test", "https://example.test/"),
        (" example.test:8443/a#b ", "https://example.test:8443/a"),
        ("me:pw@example.test", "https://me:pw@example.test/"),
        ("http://example.test", "http://example.test/"),
    ],
)
def test_https_is_assumed_for_a_typed_url(text, url):
    assert typed_url(text) == url


@pytest.mark.parametrize(
    "text", ["", "ftp://me:secret@a.test/", "two words", "http://me:secret@", "mailto:a@b.test"]
)
def test_what_is_no_web_address_is_refused_without_its_password(text):
    with pytest.raises(SitesiftError, match="not a web address") as refusal:
        typed_url(text)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "spelling",
    [
        "https://a.test/~p?a=1&b=2",
        "http://a.test/%7ep?b=2&a=1&",
        "http://a.test/~p?utm_source=x&a=1&b=2&fbclid=1",
        "http://a.test/~p;jsessionid=A1?a=1&PHPSESSID=1&b=2",
        "http://a.test/~p?a=1&b=2&sid=0123456789abcdef0123",
    ],
)
def test_spellings_of_one_page_share_a_key(spelling):
    assert url_key(spelling) == url_key("http://a.test/~p?a=1&b=2")


@pytest.mark.parametrize(
    ("one", "another"),
    [
        ("?sid=1", "?sid=2"),
        ("?a=1&a=2", "?a=2&a=1"),
        ("a%2Fb", "a/b"),
        ("A", "a"),
        ("p?N=A", "p"),
        ("?id=1", ""),
    ],
)
def test_different_pages_keep_different_keys(one, another):
    assert url_key(f"http://a.test/{one}") != url_key(f"http://a.test/{another}")


def test_a_shape_drops_numbers_and_values():
    assert url_shape("http://a.test:81/item/17.html?z=1&a=x") == "a.test:81/item/#.html?a&z"


@given(st.text(alphabet="/\\?#@:%;&=.[] aZ1ü\n"))
def test_whatever_resolves_can_be_taken_apart(href):
    if url := resolve("http://a.test/b/", href):
        assert url.startswith(origin_of(url) + path_of(url))
        assert url_key(url).startswith(f"{host_of(url)}/")
        assert resolve(url, url) == url
