from pathlib import Path

import pytest

from sitesift.crawler.starts import default_folder, read_starts
from sitesift.errors import SitesiftError


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("urls.txt", "https://a.test/x,y\nb.test"),
        ("urls", "\ufeff# mine\r\n\r\n  HTTPS://a.test/x,y#top  # first\r\nb.test/\r\n\r\n"),
        ("urls.txt", "My list\nURL\nhttps://a.test/x,y\tFirst\rb.test\n"),
        ("urls.csv", 'name,url\nshop.test,"https://a.test/x,y"\n,\nSecond,https://b.test\n'),
        ("urls.CSV", "url;note\nhttps://a.test/x,y;one\nb.test;two\n"),
    ],
)
def test_a_list_is_read_as_people_save_it(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_starts([str(tmp_path / name)]) == ["https://a.test/x,y", "https://b.test/"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "lists no URLs"),
        (b"https://a.test\nnot a url", "Line 2"),
        (b"htp://a.test\nhttps://b.test", "Line 1"),
        ("https://a.test".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_list_names_the_cause(tmp_path, data, cause):
    (tmp_path / "urls.txt").write_bytes(data)
    with pytest.raises(SitesiftError, match=cause):
        read_starts([tmp_path / "urls.txt"])


@pytest.mark.parametrize("source", ["urls.txt", "./list", "lists/urls.txt", Path("list")])
def test_a_missing_file_is_not_taken_for_a_host(source):
    with pytest.raises(SitesiftError, match="no file"):
        read_starts([source])


def test_a_text_sitemap_on_the_web_is_not_taken_for_a_file():
    assert read_starts(["a.test/urls.txt"]) == ["https://a.test/urls.txt"]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://me:pw@www.a.test:8443/../x", "a-test-8443"),
        ("http://con/", "con-site"),
        ("http://[::1]/", "1-site"),
    ],
)
def test_the_default_folder_is_safe_everywhere(url, name):
    assert default_folder(url) == Path(name)
