import json

import pytest

from sitesift.errors import TemplateError
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.selectors import field_of, label_step
from sitesift.extraction.schema import Column
from sitesift.extraction.template import Template
from sitesift.tables.carry_edits import carry_template_edits
from tests.extraction.made_up import NAMES, learned, page


def product(i):
    declared = f'<script type="application/ld+json">{{"@type": "Product", "sku": "S{i}"}}</script>'
    offer = f"<div class='offer'><del>${i + 9}.00</del> <b>${i + 1}.10</b></div>"
    return f"{declared}<h1>{NAMES[i]}</h1>{offer}<a class='more' href='/more/{i}' data-n='n{i}'>More</a>"


@pytest.fixture
def template():
    return learned(product(i) for i in range(4))


@pytest.mark.parametrize(
    ("recipe", "cell"),
    [
        ("h1", NAMES[7]),
        (".more::attr(data-n)", "n7"),
        ("ld:Product.sku", "S7"),
        (".absent", None),
        (Recipe([field_of(".absent"), field_of("ld:Product.sku")]), "S7"),
        (Recipe([field_of(".offer::prices")], "old_price"), "$16.00"),
    ],
)
def test_a_column_may_be_given_by_a_selector(template, recipe, cell):
    template.add_column(template.tables[0], Column("added", "added"), recipe)
    saved = Template.from_json(template.to_json(), "it")
    assert saved.extract(page(product(7)))[0]["added"] == cell


def edited(template, change):
    saved = json.loads(template.to_json())
    change(saved["tables"][0], {column["name"]: column for column in saved["tables"][0]["columns"]})
    return Template.from_json(json.dumps(saved), "it")


def sheet(i):
    facts = f"<dl><dt>Colours</dt><dd>{NAMES[i + 1]}</dd><dt>Weight (kg)</dt><dd>{i + 2}</dd></dl>"
    by = f"<p class='by'>Sold by <a href='/shop/{i}'>{NAMES[i + 2]}</a></p>"
    return f"<main><h1>{NAMES[i]}</h1><p class='price'>${i + 1}.10</p>{facts}{by}<h2>Other {i}</h2></main>"


def cards(start):
    card = "<li class='card {}'><h3><a href='/p/{}'>{}</a></h3><p class='price'>${}.50</p></li>"
    numbers = range(start, start + 6)
    return f"<ul>{''.join(card.format('odd' * (n % 2), n, NAMES[n], n + 1) for n in numbers)}</ul>"


def grid(start):
    rows = "".join(f"<tr><td>{NAMES[n]}</td><td>{1990 + n}</td></tr>" for n in range(start, start + 6))
    return f"<table><tr><th>Team</th><th>Year (first)</th></tr>{rows}</table>"


@pytest.mark.parametrize("markup", [sheet, cards, grid])
def test_the_selector_shown_finds_what_the_column_holds(markup):
    template = learned(markup(i) for i in range(4))

    def retype(_, columns):
        for column in columns.values():
            column["selector"] += " "

    unseen = page(markup(5))
    assert edited(template, retype).extract(unseen) == template.extract(unseen) != []


def test_an_edited_selector_is_obeyed_and_saved():
    template = edited(
        learned(map(sheet, range(4))), lambda _, columns: columns["title"].update(selector="h2")
    )
    again = Template.from_json(template.to_json(), "it")
    assert again.extract(page(sheet(5)))[0]["title"] == "Other 5"


def test_a_selector_that_finds_nothing_loses_no_row_and_is_reported():
    template = edited(
        learned(map(cards, range(3))), lambda _, columns: columns["title"].update(selector="h6")
    )
    assert [row["title"] for row in template.extract(page(cards(5)))] == [None] * 6
    assert template.read(page(cards(5))).drift.lost


def test_no_edit_loses_a_row():
    def misspell(_, columns):
        for name in list(columns)[1:]:
            columns[name]["selector"] = "h6"

    assert len(edited(learned(map(cards, range(3))), misspell).extract(page(cards(5)))) == 6


def test_selectors_mend_a_template_after_a_redesign():
    def mend(_, columns):
        for name, selector in (("title", "h4"), ("url", "a::attr(href)"), ("price", "b")):
            columns[name]["selector"] = selector

    redesigned = cards(5).replace("h3", "h4").replace("<p class='price'>", "<b>").replace("</p>", "</b>")
    assert edited(learned(map(cards, range(3))), mend).extract(page(redesigned))[0]["price"] == "$6.50"


def test_a_column_is_added_by_a_name_and_a_selector():
    added = {"name": "shop", "selector": ".by a::attr(href)"}
    template = edited(learned(map(sheet, range(4))), lambda table, _: table["columns"].append(added))
    assert template.extract(page(sheet(5)))[0]["shop"].endswith("/shop/5")


def test_the_records_selector_is_obeyed():
    template = edited(learned(map(cards, range(3))), lambda table, _: table.update(selector="li.odd"))
    assert len(template.extract(page(cards(5)))) == 3


@pytest.mark.parametrize("selector", ["h1[", "h1::part(2)", "ld:Product.price::price", "h1 || "])
def test_a_wrong_selector_is_named(selector):
    with pytest.raises(TemplateError, match=r'"h1|"ld|""'):
        edited(learned(map(sheet, range(4))), lambda _, columns: columns["title"].update(selector=selector))


def test_an_edited_selector_outlives_learning_again():
    old = edited(learned(map(sheet, range(4))), lambda _, columns: columns["title"].update(selector="h1 + p"))
    new = learned(map(sheet, range(5)))
    carry_template_edits(old, new, [page(sheet(i)) for i in range(5)])
    assert new.extract(page(sheet(6)))[0]["title"] == "$7.10"


@pytest.mark.parametrize("label", ["size (cm", 'screen (")', "a || b", "std::size", "year (first)"])
def test_any_header_can_be_named_in_a_selector(label):
    template = learned(grid(i).replace("Year (first)", label) for i in range(3))
    template.add_column(template.tables[0], Column("added", "added"), label_step(label))
    assert template.extract(page(grid(4).replace("Year (first)", label)))[0]["added"] == "1994"
