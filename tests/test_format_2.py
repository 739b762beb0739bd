"""What release 1d26134 saved opens with the same names, edits and cells."""

import json

import pytest

from sitesift import Template, extract
from sitesift.api.collection import Collection
from sitesift.api.harvest import harvest
from tests.format_1_collection import shop_as_last_seen
from tests.format_2 import site_names, unpack
from tests.generated_shop import number_of
from tests.loopback import Site
from tests.tables.update.test_format_1 import sheets


def labels(tables):
    return [(t["id"], t["name"], t["hidden"], [(c["id"], c["name"], c["hidden"]) for c in t["columns"]]) for t in tables]  # fmt: skip


def types(tables):
    return {c["id"]: c["type"] for t in tables for c in t["columns"] if "type" in c}


@pytest.mark.parametrize("name", site_names())
def test_a_template_keeps_its_names_edits_and_cells(name, tmp_path):
    unpack(f"sites/{name}", tmp_path)
    saved = json.loads((tmp_path / "template.json").read_bytes())
    assert saved["sitesift_template"] == 2
    expected = [json.loads(line) for line in (tmp_path / "rows.jsonl").read_bytes().splitlines()]
    loaded = Template.load(tmp_path / "template.json")
    for template in (loaded, Template.from_json(loaded.to_json(), name)):
        assert labels(json.loads(template.to_json())["tables"]) == labels(saved["tables"])
        assert types(saved["tables"]).items() <= types(json.loads(template.to_json())["tables"]).items()
        tables = extract(tmp_path / "pages", template, raw=True).tables.values()
        rows = json.dumps([{"_table": table.name} | row for table in tables for row in table])
        assert json.loads(rows.replace(str(tmp_path), "")) == expected


@pytest.fixture
def shop(site, tmp_path):
    return Collection(unpack("shop", tmp_path, site))


def test_a_collection_opens_with_its_edits_and_its_change_list(shop):
    names = shop.tables["stock"].names
    assert names[:3] == ["grams", "code", "title"]
    assert {"cost", "family", "firm"} <= set(names)
    assert not {"added", "maker"} & set(names)
    assert shop.tables["products_joined"].names[0] == "place"
    (changes,) = shop.changes()
    assert {(change.column, change.new) for change in changes} == {("cost", "$19.35"), ("price", "$19.35")}


def test_its_tables_are_made_again_with_the_same_names_and_cells(shop):
    before = sheets(shop.folder)
    harvest(shop.folder)
    assert sheets(shop.folder) == before


def test_an_edit_keeps_the_earlier_ones_and_every_cell(shop):
    _, before = sheets(shop.folder)["stock"]
    names = shop.tables["stock"].names
    assert shop.edit_columns("stock", rename={"code": "sku"}).names == ["grams", "sku", *names[2:]]
    _, after = sheets(shop.folder)["stock"]
    assert [list(row.values()) for row in after.values()] == [list(row.values()) for row in before.values()]


def test_its_weights_are_text_until_their_type_is_left_to_the_values(shop):
    assert next(iter(shop.tables["stock"]))["weight"] == "300 g"
    row = next(iter(shop.edit_columns("stock", types={"weight": "auto"})))
    assert (row["weight"], row["weight_unit"]) == (300, "g")


def test_its_first_refresh_lists_only_real_changes(shop, site):
    now = shop_as_last_seen()
    now.answers = {}
    now.products[2].cents += 1
    del now.products[7]
    site.pages = now.pages()
    names = {name: table.names for name, table in shop.tables.items()}
    result = harvest(shop.folder, refresh=True)
    assert {(each.change, number_of(each.key)) for each in result.changes} == {("changed", 3), ("removed", 8)}
    assert {name: table.names for name, table in result.tables.items()} == names
    assert (result.complete, result.lost) == (True, {})


def test_the_choices_for_fields_are_kept(site, tmp_path):
    with Site(host="127.0.0.2") as other:
        before = sheets(unpack("two_shops", tmp_path, site, other))
        assert before["fields"][0][:5] == ["title", "price", "price_currency", "code", "maker"]
        harvest(tmp_path)
    assert sheets(tmp_path) == before
