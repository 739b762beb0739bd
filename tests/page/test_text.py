import pytest

from sitesift.models import Page
from sitesift.page.text import read_text
from tests.pdfs import make_pdf


def read(html):
    return read_text(Page("http://shop.test/", html.encode()))


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<h1>Br<b>ass</b>\n lamp</h1><p>One<br>Two", "Brass lamp\nOne\nTwo"),
        ("<table><tr><th>Price<td>12<tr><th>Stock<td>3</table>", "Price 12\nStock 3"),
        ("<button>Buy</button><button>Keep</button>", "Buy Keep"),
        ("<pre>a = 1\nb = 2</pre>c\nd", "a = 1\nb = 2\nc d"),
        ("<style>p{}</style>Seen<script>x</script><template>t</template><!-- c -->", "Seen"),
        ("Seen<p hidden>h</p><p style='DISPLAY: none'>n</p><noscript>s</noscript>", "Seen"),
        ("<body style='display:none'>Shown once loaded", "Shown once loaded"),
    ],
)
def test_text_is_what_a_reader_sees(html, text):
    assert read(html)[1] == text


def test_depth_is_no_obstacle():
    assert read("<div>" * 200_000 + "Deep")[1] == "Deep"


def test_the_title_falls_back_on_the_heading_and_never_on_an_icon():
    assert read("<title> Lamps\n &amp; shades </title><h1>Other</h1>")[0] == "Lamps & shades"
    assert read("<svg><title>Cart</title></svg><h1>Lamps</h1>")[0] == "Lamps"


def test_a_pdf_gives_the_text_of_every_page():
    page = Page("http://shop.test/a", make_pdf("On brass", "Second page"), "application/octet-stream")
    assert read_text(page) == ("On brass", "On brass\nSecond page")


def test_a_damaged_pdf_has_no_text():
    assert read_text(Page("http://shop.test/a", b"%PDF-1.4 and no more", "application/pdf")) == ("", "")
