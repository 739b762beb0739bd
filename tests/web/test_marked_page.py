from hypothesis import given
from hypothesis import strategies as st

from sitesift.extraction.schema import Location
from sitesift.models import Page
from sitesift.page.parse import parse
from sitesift.web.marked_page import Mark, marked_page


def marked(html, *marks):
    document = parse(Page("", html.encode()))
    written = marked_page(document, [make(document) for make in marks], styled=True)
    return parse(Page("", written.encode()))


def mark(name, value, selector, state="shown", attribute=None):
    def make(document):
        paths = (document.select_one(selector).css_path(),)
        return Mark(Location("t", 0, name, value, paths, attribute), name, f"/{name}", state)

    return make


def test_values_that_share_an_element_are_outlined_apart():
    page = marked("<p>Pages: 15<br>Parts: 5</p>", mark("pages", "15", "p"), mark("parts", "5", "p", "chosen"))
    assert [each.text for each in page.select("[data-sift]")] == ["15pages", "5parts"]
    assert page.select_one("[data-sift=chosen]").previous_sibling.data == "Parts: "


def test_what_is_dropped_elsewhere_is_kept_around_a_value():
    html = "<body><noscript>Turn on scripts</noscript><noscript><p>First post</p></noscript>"
    assert marked(html, mark("text", "First post", "p")).select_one("body").text == "First posttext"


def test_a_chosen_value_that_is_not_displayed_is_printed():
    link = marked('<a href="/arc">Arc</a>', mark("url", "/arc", "a", "chosen", "href"))
    assert link.select_one("[data-sift=chosen]").text == "Arcurl: /arc"
    meta = marked('<meta name="sku" content="A7"><p>Arc', mark("sku", "A7", "meta", "chosen", "content"))
    assert meta.select_one("body > :first-child").text == "sku: A7"


def test_a_value_that_many_rows_share_is_outlined_once():
    page = marked("<h2>Desk lamps</h2>", *[mark("section", "Desk lamps", "h2")] * 600)
    assert len(page.select("[data-sift]")) == 1


def test_an_image_and_a_row_can_be_named():
    marks = mark("image", "a.png", "img", attribute="src"), mark("id", "7", "tr", attribute="data-id")
    page = marked('<img src="a.png"><table><tr data-id="7"><td>Lamp</table>', *marks)
    assert [each.text for each in page.select("[data-sift] a")] == ["image", "id"]


def test_deep_nesting_is_no_obstacle():
    assert "Lamp" in marked("<div>" * 5000 + "Lamp").select_one("body").text


PIECES = [
    "<svg>",
    "<math>",
    "<style>",
    "</style>",
    "<noscript>",
    "<table>",
    "<select>",
    "<xmp>",
    "<!--",
    "-->",
]
PIECES += ["<script>", "<img src=//x onerror=x>", "<a href=//x>", '<p class="', '">', "&lt;img src=//x&gt;"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_markup_comes_out_active(html):
    assert marked(html).select("script, a, [onerror], [href], [src]:not([src^='data:'])") == []
