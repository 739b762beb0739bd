"""Each site's choices: pinned, blanked, edited by hand, reported, and carried to another machine."""

import json

import pytest

from sitesift import (
    InputError,
    On,
    blank_field,
    edit_columns,
    extract,
    harvest,
    list_fields,
    pin_field,
    unpin_field,
)
from tests.loopback import sitesift
from tests.small_shops import cells, north_item, save, shop, south_item

FIELDS = ["title", "price", "sku"]


@pytest.fixture
def shops(tmp_path):
    return [
        save(tmp_path / "north", map(north_item, range(8))),
        save(tmp_path / "south", map(south_item, range(8))),
    ]


@pytest.fixture
def folder(shops, tmp_path):
    return harvest(shops, tmp_path / "shops", fields=FIELDS).folder


def of_site(result, site, name):
    return [row[name] for row in result.tables["fields"] if row["_site"] == site]


def test_a_field_is_pinned_blanked_and_let_go(folder):
    north, south = list_fields(folder)
    assert (north.site, north.rows, north.fields[1].sample[0], north.fields[1].fill) == (
        "north",
        8,
        "£10.50",
        1,
    )
    pinned = pin_field(folder, "south", "price", selector=".member")
    assert (pinned.pinned, pinned.sample[0]) == (True, "$30.00")
    assert blank_field(folder, "north", "SKU").absent
    result = harvest(folder)
    assert (of_site(result, "south", "price")[0], of_site(result, "north", "sku")[0]) == (30, None)
    assert not result.failures
    assert unpin_field(folder, "north", "sku").fill == 1
    assert pin_field(folder, "north", "title", column="description").sample[0].startswith("A alder stool")
    assert list_fields(folder)[1].fields[0].confidence == south.fields[0].confidence


def test_an_edit_of_the_file_is_obeyed_and_pinned(folder):
    path = folder / "choices/south.json"
    written = json.loads(path.read_text())
    assert len(path.read_text().splitlines()) < 12
    written["fields"]["price"]["selector"], written["fields"]["sku"] = "span.member", None
    path.write_text(json.dumps(written), encoding="utf-16")
    result = harvest(folder)
    assert (of_site(result, "south", "price")[:2], of_site(result, "south", "sku")[0]) == ([30, 31], None)
    assert json.loads(path.read_bytes())["fields"]["price"]["pinned"]


def test_the_files_alone_give_the_same_columns_on_other_pages(shops, tmp_path):
    examples = {"left": "23", "price": On("$31.00", "south")}
    extract(
        shops,
        fields=["title", "price", "left"],
        examples=examples,
        blank=["south:left"],
        choices=tmp_path / "kept",
    )
    other = [
        save(tmp_path / "elsewhere/north", map(north_item, range(10, 14))),
        save(tmp_path / "elsewhere/south", map(south_item, range(10, 14))),
    ]
    result = extract(other, choices=tmp_path / "kept")
    assert (of_site(result, "north", "left"), of_site(result, "south", "price")) == (
        [50, 53, 56, 59],
        [40, 41, 42, 43],
    )


def test_a_pinned_choice_never_moves(site, tmp_path):
    site.pages = shop(map(south_item, range(8)))
    folder = harvest(site.url, tmp_path / "shop", fields=FIELDS).folder
    pin_field(folder, site.url, "price", selector=".member")
    site.pages = shop(south_item(n).replace(f"<span class=member>${n + 30}.00</span>", "") for n in range(8))
    assert [each.column for each in harvest(folder, refresh=True).failures] == ["price"]
    assert set(cells(harvest(folder, require=["price:0"]).tables["fields"], "price")) == {None}
    site.pages = shop(map(south_item, range(8)))
    assert cells(harvest(folder, refresh=True).tables["fields"], "price")[0] == 30


def test_an_example_overrides_an_earlier_pin(folder):
    blank_field(folder, "south", "price")
    edit_columns(folder, examples={"price": "$33.00"})
    assert of_site(harvest(folder), "south", "price")[0] == 30


def test_the_report_has_each_sites_evidence(shops, tmp_path):
    report = tmp_path / "report.json"
    done = sitesift("extract", *shops, "--fields", "title,sku", "--blank", "south:sku", "--report", report)
    north, south = (site["tables"][0]["columns"][1] for site in json.loads(report.read_text())["sites"])
    assert (done.returncode, north["fill"], north["source"], south["fill"], south["absent"]) == (
        0,
        1,
        "text",
        0,
        True,
    )
    assert north["evidence"] and 0.5 < north["confidence"] <= 1

    assert sitesift("harvest", shops[0], "-o", tmp_path / "plain", "--report", report).returncode == 0
    title = json.loads(report.read_text())["sites"][0]["tables"][0]["columns"][0]
    assert (title["name"], title["selector"], title["fill"]) == ("title", "h1", 1)


def test_a_blank_for_no_site_or_no_field_is_told(shops):
    assert "They are: north, south" in extract(shops, fields=FIELDS, blank=["west:sku"]).missing[0]
    with pytest.raises(InputError, match="SITE:NAME"):
        extract(shops, fields=FIELDS, blank=["south:isbn"])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"price": "p["}, "not a CSS selector"),
        ({"price": {"selecter": "p"}}, "selecter"),
        ({"price": 4}, "must be"),
    ],
)
def test_a_faulty_file_is_named(shops, tmp_path, fields, cause):
    (tmp_path / "south.json").write_text(json.dumps({"fields": fields}))
    with pytest.raises(InputError, match=f"south.json.*{cause}"):
        extract(shops, choices=tmp_path / "south.json")


def test_the_table_of_fields_is_typed_ordered_and_narrowed(folder):
    edit_columns(folder, "fields", types={"price": "text"}, keep=["price", "title", "_site"])
    table = harvest(folder).tables["fields"]
    assert (table.names, table.head(1)[0][0]) == (["price", "title", "_site"], "£10.50")


def test_a_pin_that_finds_nothing_leaves_a_blank_and_fails_the_gate(shops, tmp_path):
    (tmp_path / "south.json").write_text(json.dumps({"fields": {"title": "h1", "price": ".gone"}}))
    result = extract(shops, choices=tmp_path / "south.json")
    assert set(of_site(result, "south", "price")) == {None}
    assert [(each.site, each.column) for each in result.failures] == [("south", "price")]
