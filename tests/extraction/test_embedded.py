import json
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.extraction.markup.embedded import find_record_sets, read_record_sets
from sitesift.models import Page
from sitesift.page.parse import parse

URL = "https://shop.example/lamps/"
SHELL = '<div id="root"></div><script src="app.js"></script>'
MENU = [{"label": "Home", "href": "/"}, {"label": "Help", "href": "/help"}]
LAMPS = [{"name": "Arc", "price": 12.500000000000002, "sku": "A"}, {"name": "Bob's", "price": 7, "sku": "B"}]
ROWS = [{"name": "Arc", "price": "12.5", "sku": "A"}, {"name": "Bob's", "price": "7", "sku": "B"}]


def next_data(**props):
    return f'<script id="__NEXT_DATA__" type="application/json">{json.dumps({"props": props})}</script>'


def tables(*pages):
    """The first page's rows, by what was learned from them all."""
    documents = [parse(Page(URL, page.encode())) for page in pages]
    sets = json.loads(json.dumps(find_record_sets(documents)))
    return {
        found["name"]: [{found["fields"][key]: cell for key, cell in row.items()} for row in rows]
        for found, rows in zip(sets, read_record_sets(documents[0], URL, sets), strict=True)
    }


def flight(text):
    return "".join(
        f"<script>self.__next_f.push({json.dumps([1, part])})</script>" for part in (text[:30], text[30:])
    )


NUXT = [["Reactive", 1], {"lamps": 2, "self": 1}, [3, 7], {"name": 4, "price": 5, "sku": 6}, "Arc", 12.5, "A"]
NUXT += [{"name": 8, "price": 9, "sku": 10}, "Bob's", 7, "B"]


@pytest.mark.parametrize(
    "page",
    [
        next_data(lamps=LAMPS),
        next_data(lamps={"edges": [{"node": lamp} for lamp in LAMPS]}),
        next_data(lamps={"17": LAMPS[0], "18": LAMPS[1]}),
        next_data(**{"Lamp:a": LAMPS[0], "Lamp:b": LAMPS[1]}),
        f"<script>track(); window.__STATE__ = {json.dumps({'lamps': LAMPS})}; start()</script>",
        f"<script>var data = {json.dumps(LAMPS)};</script>",
        f"<script>window['state'] = JSON.parse({json.dumps(LAMPS)!r})</script>",
        f'<script id="__NUXT_DATA__" type="application/json">{json.dumps(NUXT)}</script>',
        flight(f'1:I[2]\n5:["$","div",null,{json.dumps({"lamps": LAMPS})}]\n'),
    ],
)
def test_records_are_found_however_they_are_embedded(page):
    assert list(tables(page).values()) == [ROWS]


def test_nested_values_become_named_columns():
    lamp = {
        "inStock": True,
        "size": {"heightM": 1.299},
        "tags": [{"name": "a"}, {"name": "b"}],
        "url": "/p/1",
    }
    assert tables(next_data(lamps=[lamp, {"inStock": False, "url": None}]))["lamps"] == [
        {
            "in_stock": "true",
            "size_height_m": "1.2990",
            "tags_name": ["a", "b"],
            "url": "https://shop.example/p/1",
        },
        {"in_stock": "false"},
    ]


def test_what_every_page_repeats_is_left_out():
    assert tables(next_data(menu=MENU, lamps=LAMPS), next_data(menu=MENU, lamps=LAMPS[:1])) == {"lamps": ROWS}


def test_a_detail_page_gives_its_own_record_first():
    pages = [
        next_data(token=lamp["sku"], lamp=lamp, related=LAMPS[::step])
        for lamp, step in zip(LAMPS, (1, -1), strict=True)
    ]
    assert list(tables(*pages).items()) == [("lamp", ROWS[:1]), ("related", ROWS)]


@pytest.mark.parametrize("text", ['{"a": [{"b": 1', "[" * 100_000, "", '[{"a": 1}, 2]'], ids=range(4))
def test_broken_or_plain_json_gives_no_table(text):
    assert tables(f'<script type="application/json">{text}</script><script>var a = {text}</script>') == {}


def test_references_that_double_at_every_level_are_cut_off():
    flat = json.dumps([{"a": place + 1, "b": place + 1} for place in range(39)])
    page = f'<script id="__NUXT_DATA__" type="application/json">{flat}</script>'
    assert tables(page, page) == {}


KEYS = st.sampled_from(["a", "b", "c.d", "*", "7", "X:1", ""])
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
)


@given(VALUES)
def test_records_survive_any_json_beside_them(other):
    assert ROWS in tables(next_data(lamps=LAMPS, other=other)).values()


def test_json_ld_gives_records_only_where_the_page_is_an_empty_shell():
    listed = {"@type": "ItemList", "itemListElement": LAMPS}
    script = f'<script type="application/ld+json">{json.dumps(listed)}</script><script src="app.js"></script>'
    assert list(tables(f'<div id="root"></div>{script}').values()) == [ROWS]
    assert tables(f'<div id="root"><h1>Lamps</h1><p>Arc, and Bob\'s</p></div>{script}') == {}


@pytest.mark.parametrize(
    "data",
    [
        """<script>window.shop = {lamps: [{name: 'Arc', price: 12.5, sku: "A", tag: undefined},
        {name: 'Bob\\'s', price: 7, 'sku': 'B',},]}; start('shop: 1')</script>""",
        f"<script>window.shop = {{lamps: {json.dumps(LAMPS)}}}</script>",
        f"<script>__STATE__={json.dumps(LAMPS)}</script>",
        f'<div data-page="{escape(json.dumps({"props": {"lamps": LAMPS}}))}"></div>',
    ],
)
def test_an_empty_shell_gives_the_records_in_its_literals_and_attributes(data):
    assert list(tables(f"{SHELL}{data}").values()) == [ROWS]


def test_a_long_menu_ranks_below_a_short_list_of_records():
    menu = [{"label": f"Section {n}", "href": f"/{n}"} for n in range(12)]
    assert list(tables(next_data(menu=menu, lamps=LAMPS))) == ["lamps", "menu"]


def test_two_fields_make_the_record_of_an_empty_shell():
    pages = [SHELL + next_data(lamp={"name": lamp["name"], "sku": lamp["sku"]}) for lamp in LAMPS]
    assert tables(*pages) == {"lamp": [{"name": "Arc", "sku": "A"}]}
