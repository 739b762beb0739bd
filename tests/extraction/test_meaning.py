import json
import random
from datetime import date

import pytest

from sitesift import Page, extract, learn
from sitesift.extraction.meaning.field import Field
from sitesift.extraction.meaning.question import Question
from sitesift.extraction.meaning.vocabulary import CONCEPTS, concepts_in, declared_rank

THINGS = ["Alder Desk Lamp", "Copper Stew Pan", "Linen Table Runner", "Oak Step Stool", "Slate Wall Clock"]
PROSE = (
    "Made by hand in small batches, it is finished with care and will last for many years of daily use. " * 2
)
MENU = (
    "<nav>" + "".join(f'<a href="/c/{each}">{each}</a>' for each in ("Home", "Kitchen", "Garden")) + "</nav>"
)


def page(url, title, body, declared=None, lang="en"):
    script = f'<script type="application/ld+json">{json.dumps(declared)}</script>' if declared else ""
    head = f'<html lang="{lang}"><head><meta charset="utf-8"><title>{title} | Example</title>{script}</head>'
    return Page(url, f"{head}<body>{MENU}<main>{body}</main><footer>© 2025 Example</footer>".encode())


def carousel(n):
    cards = (
        f'<li class="card"><a href="/p/{at}"><img src="/{at}.jpg"><h3>{name}</h3></a><span class="price">${at + n + 7}.00</span></li>'
        for at, name in enumerate(THINGS)
    )
    return f'<section class="related"><h2>You may also like</h2><ul>{"".join(cards)}</ul></section>'


def product(n, host="shop.example", declared=None, prices=None):
    prices = prices or f'<del>${n + 60}.00</del> <span class="price">${n + 41}.50</span>'
    body = (
        f'<p class="banner">Free shipping over $100</p><div class="product"><h1>{THINGS[n]}</h1>'
        f'<div class="reviews"><span class="rating">4.{n + 1} out of 5</span> <a href="#r">{n + 12} reviews</a></div>'
        f'<div class="offer">{prices}</div><p>SKU: AB-10{n}7</p><p class="stock">In stock</p>'
        f"<button>Add to cart</button><p>{PROSE}</p></div>{carousel(n)}"
    )
    return page(f"https://{host}/p/{n}", THINGS[n], body, declared)


def rows(pages, fields):
    (table,) = extract(pages, fields=fields).tables.values()
    return [{name: row[name] for name in fields} for row in table]


def test_a_lone_product_page_gives_its_own_values_and_not_its_carousels():
    fields = ["name", "price", "old_price", "sku", "rating", "review_count", "availability", "total_time"]
    (row,) = rows([product(1)], fields)
    assert list(row.values()) == ["Copper Stew Pan", 42.5, 61, "AB-1017", 4.2, 13, "InStock", None]


def test_pages_of_many_shops_give_a_row_each():
    pages = [product(n, f"shop{n}.example") for n in range(5)]
    assert rows(pages, ["title", "price"]) == [{"title": THINGS[n], "price": n + 41.5} for n in range(5)]


def test_a_value_that_is_only_declared_is_found():
    declared = {"@type": "Product", "name": THINGS[0], "brand": {"@type": "Brand", "name": "Northwold"}}
    assert rows([product(0, declared=declared)], ["brand"]) == [{"brand": "Northwold"}]


def test_a_learned_role_is_a_place_that_new_pages_are_read_by():
    template = learn([product(n) for n in range(4)])
    roles = {column.role: column.name for column in template.tables[0].shown if column.role}
    (row,) = template.extract(product(4))
    assert [row[roles[role]] for role in ("title", "price", "sku")] == [THINGS[4], "$45.50", "AB-1047"]
    assert all(
        0.5 <= column.confidence <= 1 for column in template.tables[0].columns if column.role == "price"
    )


@pytest.mark.parametrize(
    ("lang", "byline"),
    [
        ("en", "By Marta Holm | March 4, 2025"),
        ("de", "Von Marta Holm · 4. März 2025"),
        ("fr", "Par <a href='/auteurs/holm'>Marta Holm</a>, publié le 4 mars 2025"),
        ("es", "<span>Autor:</span> <b>Marta Holm</b> <time datetime='2025-03-04'>hoy</time>"),
    ],
)
def test_a_byline_is_read_in_any_language(lang, byline):
    body = f"<article><h1>The ferry stops for the winter</h1><p>{byline}</p>{f'<p>{PROSE}</p>' * 5}</article>"
    article = page("https://news.example/ferry", "The ferry stops for the winter", body, lang=lang)
    (row,) = rows([article], ["author", "date", "price", "sku"])
    assert row == {"author": "Marta Holm", "date": date(2025, 3, 4), "price": None, "sku": None}


def test_a_date_is_no_total_time():
    body = f"<h1>Plum cake</h1><p>Published <time>March 4, 2025</time></p><p>{PROSE}</p>"
    assert rows([page("https://cook.example/plum", "Plum cake", body)], ["title", "total_time"]) == [
        {"title": "Plum cake", "total_time": None}
    ]


def test_a_job_has_its_company_location_and_salary():
    facts = "<dl><dt>Arbeitgeber</dt><dd>Holm GmbH</dd><dt>Standort</dt><dd>Bremen</dd><dt>Gehalt</dt><dd>52.000 €</dd></dl>"
    job = page(
        "https://jobs.example/7", "Lagerleitung", f"<h1>Lagerleitung</h1>{facts}<p>{PROSE}</p>", lang="de"
    )
    (row,) = rows([job], ["title", "company", "location", "salary"])
    assert list(row.values()) == ["Lagerleitung", "Holm GmbH", "Bremen", 52000]


def test_an_event_and_a_flat_have_their_own_fields():
    declared = {
        "@type": "MusicEvent",
        "name": "Low Tide",
        "startDate": "2026-05-02",
        "location": {"name": "Kiln Hall"},
    }
    event = page(
        "https://gigs.example/1", "Low Tide", f"<h1>Low Tide</h1><p>Doors: 19:30</p><p>{PROSE}</p>", declared
    )
    assert rows([event], ["date", "venue", "doors"]) == [
        {"date": date(2026, 5, 2), "venue": "Kiln Hall", "doors": "19:30"}
    ]
    facts = "<ul><li>Chambres : 3</li><li>Surface : 84 m²</li></ul>"
    flat = page("https://flats.example/1", "Rue Haute", f"<h1>Rue Haute</h1>{facts}<p>{PROSE}</p>", lang="fr")
    assert rows([flat], ["bedrooms", "area"]) == [{"bedrooms": 3, "area": 84}]


def test_fields_are_found_in_pages_that_hold_only_a_scripts_json():
    def shell(n):
        data = json.dumps(
            {"props": {"item": {"title": THINGS[n], "price": n + 5.5, "stock": n, "colour": f"c{n}"}}}
        )
        return page(
            f"https://app.example/{n}",
            "App",
            f'<script id="__NEXT_DATA__" type="application/json">{data}</script>',
        )

    assert rows([shell(n) for n in range(4)], ["title", "price"])[1] == {"title": THINGS[1], "price": 6.5}


def test_a_class_alone_does_not_make_a_role():
    cards = "".join(
        f'<li><h2><a href="/p/{n}">{name}</a></h2><span class="price">{("Ask us", "On request", "Call the shop")[n % 3]}</span></li>'
        for n, name in enumerate(THINGS)
    )
    (table,) = extract([page("https://shop.example/", "All", f"<ul>{cards}</ul>")]).tables.values()
    assert "title" in table.names
    assert "price" not in table.names


def test_a_doubtful_field_is_blank_and_named_in_the_summary():
    result = extract([product(0)], fields=["title", "warranty"])
    assert any("Left blank: warranty" in note for note in result.notes)


def test_a_description_finds_a_label_that_the_name_does_not():
    question = Question.of(Field("doors", description="When the doors open (Einlass)"))
    assert question.share_in("Einlass:") == 1
    assert question.share_in("Beginn:") == 0


def test_a_concept_is_found_however_its_word_is_spelled():
    price = CONCEPTS["price"]
    for clue in ("productPrice", "product-price__value", "Verkaufspreis", "PRIX :", "Цена", "商品价格"):
        assert concepts_in(clue) & price.bit, clue
    assert declared_rank("ld:Product.offers.price", price) == 1
    assert not declared_rank("ld:Product.shippingRate.price", price)


def test_damaged_markup_never_ends_a_match_and_gives_only_text_of_the_page():
    chance = random.Random(5)
    for _ in range(12):
        body = bytearray(product(2).body)
        for _ in range(6):
            at = chance.randrange(120, len(body))
            del body[at : at + chance.randrange(12)]
        damaged = Page("https://shop.example/p/2", bytes(body))
        (table,) = extract([damaged, product(0, "other.example")], fields=["price"], raw=True).tables.values()
        for row in table:
            assert row["price"] is None or row["price"].encode() in damaged.body + product(0).body


FACTS = [
    "<dl><dt>{}</dt><dd>{}</dd></dl>",
    "<p><b>{}:</b> {}</p>",
    "<table><tr><th>Ref</th><td>x7</td></tr><tr><th>{}</th><td>{}</td></tr></table>",
    "<ul><li>{}: {}</li></ul>",
]


@pytest.mark.parametrize("fact", FACTS)
@pytest.mark.parametrize(
    ("name", "label", "value"),
    [
        ("brand", "Manufacturer", "Nomad"),
        ("company", "Employer", "Holm & Co"),
        ("company", "Entreprise", "Atelier Roux"),
        ("location", "Lieu", "Nantes"),
        ("director", "Regie", "Ana Holm"),
        ("start_time", "Beginn", "19:30"),
    ],
)
def test_a_label_in_other_words_is_enough(fact, name, label, value):
    lone = page(
        "https://a.example/7", "Low Tide", f"<h1>Low Tide</h1>{fact.format(label, value)}<p>{PROSE}</p>"
    )
    assert rows([lone], ["title", name]) == [{"title": "Low Tide", name: value}]


def test_a_label_may_hold_quotes():
    facts = '<p><b>"Our" price:</b> $24.00</p>'
    lone = page("https://a.example/7", "Pizza Stone", f"<h1>Pizza Stone</h1>{facts}<p>{PROSE}</p>")
    assert rows([lone], ["title", "price"]) == [{"title": "Pizza Stone", "price": 24}]
