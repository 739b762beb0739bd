import pytest

from sitesift.models import Page
from sitesift.page.links import read_head, read_links, robot_rules
from sitesift.page.parse import parse

URL = "http://a.test/b/c?d"


def links(html, encoding="utf-8"):
    document = parse(Page(URL, html.encode(encoding), f"text/html; charset={encoding}"))
    return [
        (url.removeprefix("http://a.test"), anchor)
        for url, anchor, _ in read_links(document, read_head(document, URL))
    ]


def test_the_first_base_counts_and_may_be_relative():
    assert links('<base target=x><base href="../e/"><base href="/no/"><a href=f>F</a>') == [("/e/f", "F")]


def test_a_link_of_a_query_alone_keeps_the_pages_name():
    assert links('<a href="?e=1">1</a><a href=" ?e=2">2</a>') == [("/b/c?e=1", "1"), ("/b/c?e=2", "2")]


def test_frames_areas_and_next_pages_are_links():
    assert links("<link rel=next href=/n><map><area href=/a alt=A></map><iframe src=/i></iframe>") == [
        ("/a", "A"),
        ("/i", ""),
        ("/n", ""),
    ]
    assert links("<frameset><frame src=/f></frameset>") == [("/f", "")]


def test_a_picture_lends_its_words_to_its_link():
    assert links('<a href=/p><img alt="Brass  lamp"></a>') == [("/p", "Brass lamp")]


def test_a_query_is_written_in_the_pages_encoding():
    assert links('<a href="/é?q=é">x</a>', "windows-1252") == [("/%C3%A9?q=%E9", "x")]


@pytest.mark.parametrize(
    "meta",
    [
        '<meta http-equiv="refresh" content="0; url=/next">',
        "<META CONTENT=\"5;URL='/next'\" HTTP-EQUIV=REFRESH>",
        "<meta content='0.5 , Url = \"/next\"' http-equiv='Refresh'>",
        '<meta http-equiv=refresh content="0;/next">',
    ],
)
def test_a_meta_refresh_is_followed_except_inside_noscript(meta):
    assert links(meta) == [("/next", "")]
    assert links(f"<head><noscript>{meta}</noscript>") == links(f"<body><noscript>{meta}</noscript>") == []


@pytest.mark.parametrize(
    ("content", "rules"),
    [
        ("NoIndex,NOFOLLOW", {"noindex", "nofollow"}),
        ("none", {"noindex", "nofollow"}),
        ("otherbot: noindex, nofollow", set()),
        ("otherbot: noindex, sitesift: nofollow", {"nofollow"}),
        ("max-image-preview: none, noindex", {"noindex"}),
    ],
)
def test_only_rules_meant_for_us_count(content, rules):
    assert robot_rules(content) & {"noindex", "nofollow"} == rules


def test_a_query_in_shift_jis_has_the_codes_of_the_encoding_standard():
    document = parse(Page(URL, '<a href="?q=髙橋①">x</a>'.encode("cp932"), "text/html; charset=shift_jis"))
    assert next(read_links(document, read_head(document, URL))).url.endswith("?q=%FB%FC%8B%B4%87@")
