"""A list with no proven end makes the run partial, however quietly the site fails. A healthy one does not."""

import pytest

from sitesift.net import retries
from tests.crawler.sites import lamp, listing, page, redirect

LAMPS, SIZE = range(24), 8
KINDS = [(f"/kind/k{number}", f"Sort {name}") for number, name in enumerate("ABCDEF")]
LOGIN = {"headers": {"Cookie": "session=1"}}


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(retries, "_FIRST_BACK_OFF", 0.001)


def part(number, *links, extra="", shown=None):
    shown = LAMPS[SIZE * (number - 1) : SIZE * number] if shown is None else shown
    return listing(shown, *links, extra=extra) + "</html>"


def onward(number):
    return f"/?page={number + 1}", "Next"


def shop(*menu):
    """Three full pages."""
    pages = {"/": part(1, onward(1), *menu), "/?page=2": part(2, onward(2)), "/?page=3": part(3)}
    return pages | {f"/p/{number}": lamp(number) for number in range(40)} | {"/help": page("help")}


def with_kinds():
    return shop(*KINDS) | {path: listing(LAMPS[at::6], *KINDS) for at, (path, _) in enumerate(KINDS)}


NUMBERS = [("/?page=2", 2), ("/?page=3", 3)]
ERROR = "<p>Fatal: uncaught exception while opening the stock table in db.php"
FAULTS = {
    "redirects to the first": {"/?page=3": redirect("/")},
    "redirects elsewhere": {"/?page=3": redirect("/help")},
    "ignores the parameter": {"/?page=2": part(1, onward(1))},
    "repeats the one before": {"/?page=3": part(2, onward(2))},
    "is blank": {"/?page=3": (200, "")},
    "shows an error under its heading": {"/?page=3": part(3, shown=[], extra=ERROR)},
    "is cut off": {"/?page=2": part(2, shown=LAMPS[8:12]).removesuffix("</html>")},
    "is empty in the middle": {
        "/": part(1, *NUMBERS),
        "/?page=2": part(2, shown=[], extra="No results found"),
    },
    "says nofollow": {"/?page=2": "<meta name=robots content=nofollow>" + part(2, onward(2))},
    "has numbers for scripts": {"/": part(1, extra="<p class=pager><a href=#>2</a> <a href=#>3</a></p>")},
    "only counts its pages": {"/": part(1, extra="<p>Page 1 of 3</p>")},
    "scrolls": {"/": part(1, extra="<div data-next-page=2></div>")},
    "has a blank item": {"/p/5": (200, "")},
}
ENDS = {
    "names no next": {},
    "is empty": {"/?page=3": part(3, onward(3)), "/?page=4": part(4, extra="<p>Ei tuloksia")},
    "gives its last page for any": {"/?page=3": part(3, onward(3)), "/?page=4": part(3, onward(4))}
    | {"/?page=5": part(3, onward(4))},
    "wraps round after a short page": {
        "/?page=3": part(3, onward(3), shown=[20, 21]),
        "/?page=4": redirect("/"),
    },
    "marks the last number": {
        "/?page=3": part(3, extra="<p class=pager><a href=#>2</a><a href=# class=active>3</a>")
    },
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_list_is_partial_where_a_part(site, crawl, name):
    site.pages = shop() | FAULTS[name]
    for _ in range(2):
        assert crawl().result.verdict.state == "partial"
    site.pages = shop()
    assert crawl(refresh=True).result.verdict.complete


@pytest.mark.parametrize("name", ENDS)
def test_a_list_has_ended_where_it(site, crawl, name):
    site.pages = shop() | ENDS[name]
    assert crawl().result.verdict.complete


@pytest.mark.parametrize(
    ("answer", "is_complete"),
    [
        ((403, "Forbidden"), False),
        ("<title>Shop</title><p>Hetki, palvelin on ruuhkautunut.", False),
        ("<title>Shop</title><h1>Sort D</h1><p>Ei tuotteita.", True),
        ((404, "Not found"), True),
    ],
)
def test_a_category_that_does_not_load_may_hold_items(site, crawl, answer, is_complete):
    site.pages = with_kinds() | {"/kind/k3": answer}
    assert crawl().result.verdict.complete == is_complete


@pytest.mark.parametrize(
    ("links", "is_complete"),
    [
        ([("/?sivu=2", "Seuraava")], False),
        ([("/?von=8", "9 bis 16"), ("/?von=16", "17 bis 24")], False),
        ([("/?label=1", "Brass"), ("/?label=2", "Glass")], True),
    ],
)
def test_with_a_login_a_pager_in_unknown_words_is_named_and_not_followed(site, crawl, links, is_complete):
    site.pages = shop() | {"/": part(1, *links)}
    crawled = crawl(**LOGIN)
    assert crawled.result.verdict.complete == is_complete
    assert not any("?" in path for path in crawled.requests)
