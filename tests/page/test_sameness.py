import pytest

from sitesift.models import Page
from sitesift.page.sameness import same_page, same_row, shown_by

LAMP = "<h1>Elm lamp</h1><p>£1,299.00<p>Code L-17<p>Colour: blue<p>Added May 3, 2024<p>In stock<button>Buy</button>"
GERMAN = "<h1>Ulmenlampe</h1><p>1.299,00 £<p>Nummer L-17<p>Farbe: blau<p>Seit 03.05.2024<p>Auf Lager"


def shown(path, body, language="en"):
    return shown_by(Page(f"https://shop.example{path}", f"<html lang={language}><body>{body}".encode()))


@pytest.mark.parametrize(
    ("path", "body", "is_same"),
    [
        ("/sale/p/7", f"<nav>Home, Offers</nav><p>Sale</p>{LAMP}", True),
        ("/p/7?reply=1", f"{LAMP}<p>Reply", True),
        ("/p/7?size=l", LAMP.replace("299", "349"), False),
        ("/p/7?variant=18", LAMP.replace("L-17", "L-18"), False),
        ("/p/7?colour=red", LAMP.replace("blue", "red"), False),
        ("/p/7?v=2", LAMP.replace("In stock", "Sold out"), False),
        ("/p/7?v=2", LAMP.replace("<button", "<button disabled"), False),
        ("/p/7-oak", LAMP.replace("Elm", "Oak"), False),
    ],
)
def test_a_canonical_link_excuses_only_words_that_echo_the_address(path, body, is_same):
    assert same_page(shown(path, body), shown("/p/7", LAMP), declared=True) is is_same


@pytest.mark.parametrize(("body", "is_same"), [(GERMAN, True), (GERMAN.replace("299", "349"), False)])
def test_a_translation_has_the_same_figures(body, is_same):
    assert same_page(shown("/de/p/7", body, "de"), shown("/p/7", LAMP), declared=True) is is_same


@pytest.mark.parametrize(
    ("path", "body", "is_same"),
    [("/p/7?print=1", LAMP, True), ("/sale/p/7", f"<p>Sale</p>{LAMP}", False), ("/p/8", LAMP, False)],
)
def test_pages_that_declare_nothing_must_say_just_the_same(path, body, is_same):
    assert same_page(shown(path, body), shown("/p/7", LAMP), declared=False) is is_same


def test_rows_are_one_only_if_no_cell_that_both_show_differs():
    job = {
        "title": "Welder",
        "pay": "£30",
        "firm": "Ash",
        "city": "York",
        "posted": "2 days ago",
        "rank": "1",
    }
    assert same_row(job, {"title": "Welder", "posted": "3 days ago", "rank": "9"}, ignoring=["rank"])
    assert not same_row(job, job | {"city": "Leeds"})
