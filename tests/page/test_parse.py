from sitesift.models import Page
from sitesift.page.parse import parse


def test_xhtml_with_self_closed_elements_keeps_its_text():
    body = b'<?xml version="1.0"?><html><head><title/><script src="x"/></head><body><p>a<br/>b</p><a href="y">c</a>'
    document = parse(Page("https://a.example/", body, "application/xhtml+xml"))
    assert [len(document.select(tag)) for tag in ("p", "br", "a")] == [1, 1, 1]


def test_a_label_that_names_no_encoding_is_ignored():
    assert parse(Page("https://a.example/", "<p>é".encode(), "text/html; charset=nonsense")).text == "é"
