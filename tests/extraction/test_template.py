import json
import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.errors import SitesiftError
from sitesift.extraction.learning import learn
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.page.parse import parse
from tests.extraction.made_up import NAMES, learned, page, row, sentence


def product(i, price=True):
    cost = f"<p class='price'>${i}.10</p>" * price
    return f"<h1>{NAMES[i]}</h1>{cost}<p class='sku'>K{i}</p><img src='/{i}.png'><dl><dt>Size</dt><dd>{i} m</dd></dl>"


@pytest.fixture
def template():
    return learned(product(i) for i in range(4))


def test_a_page_that_fits_has_no_drift(template):
    assert template.read(page(product(7))).drift is None


def test_drift_names_the_columns_lost(template):
    drift = template.read(page(product(7, price=False))).drift
    assert drift.fits
    assert drift.lost == ("price",)


def test_a_page_of_another_kind_gives_no_rows(template):
    reading = template.read(page("<h1>About us</h1><div class='story'>We began in a shed.</div>"))
    assert (reading.rows, reading.drift.fits) == ({}, False)


def test_asking_for_fewer_columns_changes_no_cell(template):
    table = template.tables[0]
    for body in (product(7, price=False), "<h1>About us</h1>"):
        whole = template.read(page(body)).rows.get(table.id, [])
        for column in table.shown:
            alone = template.read(page(body), frozenset([column.id])).rows.get(table.id, [])
            assert [each.get(column.id) for each in alone] == [each.get(column.id) for each in whole]


def test_each_cell_says_where_it_came_from(template):
    unseen = page(product(7))
    document = parse(unseen)
    located = template.locate(unseen)
    assert len(located) >= len(template.tables[0].shown) == 5
    for place in located:
        (element,) = (document.select_one(selector) for selector in place.selectors)
        assert place.value.endswith(element.attr(place.attribute) if place.attribute else element.text)


def test_the_order_of_the_pages_does_not_matter():
    pages = [page(product(i), i) for i in range(8)]
    assert learn(pages).to_json() == learn(random.Random(1).sample(pages, 8)).to_json()


def test_another_sample_gives_the_same_ids_and_names(template):
    again = learned(product(i) for i in range(5, 11))
    assert [(c.id, c.name) for c in again.tables[0].shown] == [
        (c.id, c.name) for c in template.tables[0].shown
    ]


def test_edits_in_the_file_are_kept(template, tmp_path):
    saved = json.loads(template.to_json())
    title, price, *others = saved["tables"][0]["columns"]
    saved["tables"][0]["columns"] = [price | {"name": "cost"}, title, *(c | {"hidden": True} for c in others)]
    (tmp_path / "t.json").write_text(json.dumps(saved), encoding="utf-16")
    assert list(row(Template.load(tmp_path / "t.json"), product(7)).items()) == [
        ("cost", "$7.10"),
        ("title", NAMES[7]),
    ]


def test_a_template_that_has_read_pages_still_pickles(template):
    assert row(template, product(7)) == row(pickle.loads(pickle.dumps(template)), product(7))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[]", "not a sitesift template"),
        (lambda text: text.replace('"sitesift_template": 3', '"sitesift_template": 4'), "later version"),
        (lambda text: text.replace('"sitesift_template": 3', '"sitesift_template": "x"'), "damaged"),
        (lambda text: text.replace('"witnesses": ["', '"witnesses": ["[['), "is not a CSS selector"),
        (lambda text: text.replace('"name": "sku"', '"name": "price"'), '"price" is used twice'),
        (lambda text: text.replace('"hidden": false', '"hidden": "no"'), '"hidden" cannot be "no"'),
        (lambda text: text.replace('"hidden"', '"hiden"', 1), '"hiden" is not a key'),
        (lambda text: text.replace('"per": "page",', ""), "'per' is missing"),
        (lambda text: "[" * 100_000, "damaged"),
    ],
)
def test_a_damaged_file_names_the_cause(template, damage, cause):
    with pytest.raises(SitesiftError, match=cause):
        Template.from_json(damage(template.to_json()), "t.json")


SIGN_IN = "<title>Sign in</title><h1>Sign in</h1><form><input><input type=password><button>Go</button></form>"


@pytest.mark.parametrize(
    ("bodies", "cause"),
    [
        ([SIGN_IN], "no list to learn from"),
        ([SIGN_IN, SIGN_IN], "all the same"),
        (
            [
                f"<h1>A</h1><div class='post'><p>{sentence(1)}</p><span class='by'>Me</span></div>",
                "<table id='t'><tr><td><b>B</b><td><i>C</i></table><form><input name=q></form>",
            ],
            "nothing in common",
        ),
    ],
)
def test_pages_that_teach_nothing_are_refused(bodies, cause):
    with pytest.raises(SitesiftError, match=cause):
        learn([Page(f"https://a.example/{i}", body.encode()) for i, body in enumerate(bodies)])


def test_deep_nesting_is_learned_and_read():
    bodies = ["<div>" * 5000 + product(i) for i in range(3)]
    assert NAMES[2] in str(learned(bodies).extract(page(bodies[2])))


TAGS = (
    "<div>|<div class='a'>|<div class='b price'>|</div>|<p>|<ul>|<li>|</ul>|<table>|<tr>|<td>|<th>|<td rowspan=2>|"
    "<td colspan=3>|</table>|<dl>|<dt>|<dd>|<h2>|</h2>|<b>|</b>|<br>|<a href='/x'>|</a>|<img src='y'>|<del>|<!-- -->"
)
TEXTS = ["Size:", "Colour: red", "$4.50", "$9.00", "one", "two", "12", " ", sentence(1, 30), sentence(2, 30)]
SCRAPS = st.sampled_from([*TAGS.split("|"), *TEXTS])


@given(st.lists(SCRAPS, max_size=30), st.lists(st.lists(SCRAPS, max_size=25), min_size=2, max_size=5))
def test_any_markup_gives_only_words_that_are_on_the_page(frame, fillings):
    bodies = ["".join([*frame, *filling, *frame, *filling[::2]]) for filling in fillings]
    try:
        template = learned(bodies[1:])
    except SitesiftError:
        return
    texts = {column.id for table in template.tables for column in table.columns if column.source == "text"}
    for body in bodies:
        letters = set(parse(page(body)).text + " ")
        for place in template.locate(page(body)):
            assert place.column not in texts or set("".join(place.value)) <= letters
