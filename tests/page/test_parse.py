import pytest

from sitesift.models import Page
from sitesift.page.parse import parse


def test_xhtml_with_self_closed_elements_keeps_its_text():
    body = b'<?xml version="1.0"?><html><head><title/><script src="x"/></head><body><p>a<br/>b</p><a href="y">c</a>'
    document = parse(Page("https://a.example/", body, "application/xhtml+xml"))
    assert [len(document.select(tag)) for tag in ("p", "br", "a")] == [1, 1, 1]


def test_a_label_that_names_no_encoding_is_ignored():
    assert parse(Page("https://a.example/", "<p>é".encode(), "text/html; charset=nonsense")).text == "é"


@pytest.mark.parametrize("mark", ['shadowrootmode="open"', "shadowrootmode=closed", 'shadowmode="open"'])
def test_shadow_roots_are_put_in_place(mark):
    card = f"<x-card><template {mark}><h2><slot></slot></h2><slot name=no>5 €</slot></template><slot></slot></x-card>"
    body = f"<x-list><template {mark}><style>b {{}}</style>{card}</template><b>Lamp</b></x-list>"
    document = parse(Page("https://shop.test/", body.encode()))
    assert document.select_one("x-list").inner_html == "<x-card><h2><b>Lamp</b></h2>5 €</x-card>"
