import pytest

from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.selectors import field_of
from sitesift.extraction.schema import Column
from sitesift.extraction.template import Template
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
