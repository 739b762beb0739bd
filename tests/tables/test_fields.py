from datetime import date

import numpy as np
import pytest

from sitesift import Page, SitesiftError, extract
from sitesift.extraction.meaning.judging import _shared_out
from sitesift.tables.fields import share_held

BOOKS = ["Salt Roads", "The Glass Orchard", "Winter Ferry", "A Map of Bees", "Low Tide", "Iron Lullaby"]
WRITERS = ["Ana Brindle", "Tom Corvale", "Ivy Dunwick", "Max Eastry", "Joy Fernhill", "Sam Galloway"]


def page(url, body, lang="en"):
    html = f'<html lang="{lang}"><head><meta charset="utf-8"><title>Books</title></head><body><main>{body}</main>'
    return Page(url, html.encode())


def detail(n):
    facts = {"Written by": WRITERS[n], "ISBN-13": f"978030640615{n}", "Published": f"March {n + 1}, 2020"}
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
    body = f'<h1>{BOOKS[n]}</h1><p class="price">${n + 1},200.50</p><table>{rows}</table>'
    return page(f"https://one.example/book/{n}", body)


def german_list():
    rows = "".join(
        f"<tr><td>Band {book}</td><td>K-{n}7</td><td>{n + 1}.200 €</td><td>{n + 3},90 €</td><td>0{n + 1}.02.2021</td></tr>"
        for n, book in enumerate(reversed(BOOKS))
    )
    head = "".join(f"<th>{name}</th>" for name in ("Titel", "Regal", "Preis", "Versand", "Datum"))
    return page("https://zwei.example/liste", f"<table><tr>{head}</tr>{rows}</table>", "de")


PAGES = [*map(detail, range(4)), german_list()]


def test_sites_with_other_words_and_notations_fill_one_table():
    result = extract(PAGES, fields=["title", "price", "date", "isbn"])
    (table,) = result.tables.values()
    assert table.names == ["title", "price", "price_currency", "date", "isbn", "_site", "_page"]
    rows = [row[:-1] for row in table.rows()]
    assert rows[0] == ("Salt Roads", 1200.5, "$", date(2020, 3, 1), "9780306406150", "one.example")
    assert rows[4][1:] == (1200, "EUR", date(2021, 2, 1), None, "zwei.example")
    assert len(rows) == 10
    assert any("price from preis" in note and "Left blank: isbn" in note for note in result.notes)


def test_saved_pages_that_name_no_site_go_by_their_folder(tmp_path):
    for number, each in enumerate(PAGES):
        folder = tmp_path / each.url.split("/")[2] / "pages"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.html").write_bytes(each.body.replace(b"ISBN-13</th><td>9", b"UPC</th><td>a"))
    (table,) = extract(tmp_path, fields=["title", "isbn"]).tables.values()
    assert {(row["_site"], row["isbn"]) for row in table} == {("one.example", None), ("zwei.example", None)}


def test_one_sites_notation_never_settles_anothers():
    unsure = Page(PAGES[-1].url, PAGES[-1].body.replace(b'"de"', b'"en"').replace(b",90", b""))
    (table,) = extract([*PAGES[:-1], unsure], fields=["price"]).tables.values()
    assert [row["price"] for row in table][3:5] == [4200.5, "1.200 €"]


def test_a_sum_of_money_is_no_colour_though_its_class_says_so():
    def book(n):
        price = f"£{n + 11}.{n + 37}"
        facts = f"<tr><th>Written by</th><td>{WRITERS[n]}</td></tr><tr><th>Price (excl. tax)</th><td>{price}</td></tr>"
        top = f'<div class="product_main"><h1>{BOOKS[n]}</h1><p class="price_color">{price}</p></div>'
        return page(f"https://one.example/b/{n}", f"{top}<table>{facts}</table>")

    (table,) = extract([*map(book, range(4))], fields=["title", "colour"]).tables.values()
    assert [row["colour"] for row in table] == [None] * 4


def test_raw_gives_the_text_of_each_site():
    (table,) = extract(PAGES, fields=["price"], raw=True).tables.values()
    assert [row["price"] for row in table][3:5] == ["$4,200.50", "1.200 €"]


def test_an_example_corrects_one_site_and_leaves_the_other():
    (table,) = extract(PAGES, fields=["title", "price"], examples={"price": "4,90 €"}).tables.values()
    assert [row["price"] for row in table][3:6] == [4200.5, 3.9, 4.9]


def test_a_field_that_no_page_has_stays_blank():
    (table,) = extract(PAGES, fields=["title", "phone", "warranty"]).tables.values()
    assert {(row["phone"], row["warranty"]) for row in table} == {(None, None)}
    with pytest.raises(SitesiftError, match="--example phone="):
        extract(PAGES, fields=["phone"])


def test_a_page_is_judged_by_the_share_of_the_fields_that_it_holds():
    about = page("https://one.example/about", "<h1>About us</h1><p>We sell books, and have since spring.</p>")
    assert share_held(["title", "price"], [german_list()]) == 1
    assert share_held(["price", "isbn"], [about]) == 0


@pytest.mark.parametrize(
    "options", [{"fields": ["a", "A"]}, {"fields": ["_a"]}, {"fields": ["a"], "table": "t"}]
)
def test_fields_that_make_no_table_are_refused(options):
    with pytest.raises(SitesiftError):
        extract(PAGES, **options)


def test_a_field_gives_way_to_one_that_has_no_other_column():
    shares = _shared_out(np.array([[100.0, 50.0], [80.0, 0.0], [0.01, 0.01]]))
    assert shares[0, 1] > 0.9
    assert shares[1, 0] > 0.9
    assert shares[2].sum() < 0.01
