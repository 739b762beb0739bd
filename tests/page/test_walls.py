import pytest

from sitesift.models import Page
from sitesift.page.parse import parse
from sitesift.page.walls import wall_kind

BANNER = "<div><h2>We value your privacy</h2><p>We use cookies.</p><button>Accept all</button></div>"
SCRIPT = "<script src=/app.js></script>"


@pytest.mark.parametrize(
    ("kind", "html"),
    [
        ("challenge", "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue"),
        ("challenge", "<title>shop.test</title><form id=challenge-form></form>"),
        ("challenge", "<p>Please confirm that you are not a robot.<div class=g-recaptcha></div>"),
        ("consent", BANNER),
        (
            "consent",
            "<title>Before you continue</title><p>Wir nutzen Cookies.<input type=submit value=Zustimmen>",
        ),
        ("shell", f"<div id=root></div>{SCRIPT}"),
        ("shell", f"<nav><a href=/>Home</a></nav><div id=app><p>Loading…</div>{SCRIPT}"),
        ("shell", f"<body><noscript>Turn it on.</noscript><p>This site requires JavaScript.{SCRIPT}"),
        (None, ""),
        (None, f"<h1>Lamp 3</h1><p>£12{SCRIPT}"),
        (None, f"<h1>Lamp 3</h1><p>£12{BANNER}"),
        (None, f"<p>Lamp 3, in brass, with a green shade and a cord of two metres: £12{BANNER}"),
        (None, f"<div id=root><h1>Lamp 3</h1></div>{SCRIPT}"),
        (None, f"<frameset><frame src=a.html></frameset>{SCRIPT}"),
        (None, "<h1>Chocolate cookies</h1><p>Allow them to cool.<a href=/>More recipes</a>"),
        (None, "<h1>Write to us</h1><textarea></textarea>Confirm you are human<div class=g-recaptcha></div>"),
        (None, "<title>Just a moment</title>" + "<p>A story about checking your browser." * 60),
    ],
    ids=lambda value: str(value)[:40],
)
def test_walls_are_named_and_small_real_pages_are_not(kind, html):
    assert wall_kind(parse(Page("http://shop.test/", html.encode()))) == kind


@pytest.mark.parametrize(
    "filler",
    [
        f"<script>{'x=1;' * 2000}</script>",
        f"<div hidden>{'Terms apply. ' * 500}</div>",
        f"<noscript><div style='display:none'>{'Условия. ' * 500}</div></noscript>",
        f"<p>{'&nbsp; &emsp;' * 2000}</p>",
    ],
)
def test_text_that_does_not_show_is_no_content_of_a_walls_own(filler):
    page = Page("http://a.test/", f"<meta charset=utf-8>{filler}{BANNER}".encode())
    assert wall_kind(parse(page)) == "consent"
