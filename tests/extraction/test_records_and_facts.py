"""What is a record, and what only a field of one."""

from sitesift.extraction.markup.text import text_of_markup
from tests.extraction.made_up import NAMES, learned, row, rows, sentence

LETTERS = "abcdefghijklmnopqrstuvwx"


def test_the_cells_of_a_wide_table_are_columns():
    head = "".join(f"<th>Measure {letter}" for letter in LETTERS)
    lines = (
        f"<tr><td>Lamp {n}" + "".join(f"<td>{n * 37 + k * n * n}" for k in range(24)) for n in range(1, 41)
    )
    body = f"<table><thead><tr><th>Name{head}</thead>{''.join(lines)}</table>"
    found = rows(learned([body]), body)
    assert (len(found), len(found[0]), found[1]["measure_b"]) == (40, 25, "78")


def test_a_long_sheet_of_facts_is_one_row():
    def sheet(n):
        terms = "".join(f"<dt>Measure {k}<dd>{n * 37 + ord(k) * n * n}" for k in LETTERS)
        return f"<h1>{NAMES[n]}</h1><dl>{terms}</dl>"

    assert row(learned(map(sheet, range(2, 9))), sheet(1))["measure_a"] == "134"


def test_lines_of_bare_text_are_records():
    body = "<div>" + "<br>".join(f"{name} | {1990 + n}" for n, name in enumerate(NAMES[:8])) + "</div>"
    assert len(rows(learned([body]), body)) == 8


def test_a_sale_price_whose_place_is_usually_empty_is_the_price():
    def product(n, sale=""):
        prices = f"<div class=x1><span class='k7 a1 b2'>{sale}</span><div><span class='q2 a1 b2'>€{40 + n}.10</span></div></div>"
        return f"<h1>{NAMES[n]}</h1>{prices}<p>{sentence(n)}</p>"

    template = learned([*map(product, range(3)), product(3, "€39.30")])
    found = row(template, product(5, "€31.30"))
    assert (found["price"], found["old_price"]) == ("€31.30", "€45.10")
    assert row(learned(map(product, range(4))), product(5, "€31.30"))["price"] == "€31.30"


def test_a_labelled_line_is_not_swallowed_by_the_text_below_it():
    def product(n):
        text = f"<p>{sentence(n, 40)}</p><p>{sentence(n + 9, 30)}</p>"
        return f"<h1>{NAMES[n]}</h1><h2>Description</h2><div><p class=code>Item code: 7{n}104</p>{text}</div>"

    assert row(learned(map(product, range(4))), product(5))["item_code"] == "75104"


def test_a_link_that_closes_some_values_is_no_part_of_them():
    def place(n):
        link = " | <a href=/book>Book a table</a>" * (n % 2)
        facts = f"<li><b>Phone:</b> 907/274-273{n}{link}<li><b>Town:</b> {sentence(n, 2)}"
        return f"<h1>{NAMES[n]}</h1><ul>{facts}</ul>"

    assert row(learned(map(place, range(5))), place(7))["phone"] == "907/274-2737"


def test_two_figures_set_apart_before_a_sign_are_not_one_price():
    assert text_of_markup("<span>4</span> <span>25</span> €") == "4 25 €"


def test_the_tags_in_a_posts_own_footer_are_shown():
    def post(n):
        tags = "".join(f"<a href=/tag/{word}>{word}</a> " for word in sentence(n, 1 + n % 3)[:-1].split())
        lines = "".join(f"<p>{sentence(n + k, 30)}</p>" for k in range(3))
        if n == 0:
            return f"<article><h1>{NAMES[n]}</h1>{lines}</article>"
        return f"<article><h1>{NAMES[n]}</h1>{lines}<footer><span class=tags-links>{tags}</span></footer></article>"

    assert row(learned(map(post, range(6))), post(7))["tags"] == sentence(7, 2)[:-1].split()
