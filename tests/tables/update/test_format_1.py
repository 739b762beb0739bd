"""A collection from the first release opens with its pages, names, edits and cells."""

import csv
import re

import pytest

from sitesift.api.collection import Collection
from sitesift.api.harvest import harvest
from tests import format_1_cars
from tests.format_1_collection import shop_as_last_seen, unpack
from tests.generated_shop import number_of
from tests.loopback import sitesift


@pytest.fixture
def shop(site, tmp_path):
    unpack(tmp_path, site)
    return Collection(tmp_path)


def sheets(folder):
    """Each CSV file's header, and its rows by key."""
    found = {}
    for path in folder.glob("tables/*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file)
            found[path.stem] = rows.fieldnames, {row["_key"]: row | {"_page": ""} for row in rows}
    return found


def test_it_opens_with_its_tables_and_its_change_list(shop):
    assert shop.tables["stock"].names[:3] == ["code", "title", "cost"]
    assert [len(table) for table in shop.tables.values()] == [12, 12, len(shop.tables["pots"])]
    (changes,) = shop.changes()
    assert {(change.column, change.new) for change in changes} == {("cost", "$19.35"), ("price", "$19.35")}
    assert len(shop.kinds()) == len(list(shop.pages())) == 15


def test_its_tables_are_made_again_with_the_same_names_and_cells(shop):
    before = sheets(shop.folder)
    assert harvest(shop.folder).changes is None
    assert sheets(shop.folder) == before


def test_an_edit_keeps_the_earlier_ones(shop):
    names = shop.tables["stock"].names
    assert shop.edit_columns("stock", rename={"code": "sku"}).names == ["sku", *names[1:]]


def test_its_first_refresh_lists_only_real_changes(shop, site):
    now = shop_as_last_seen()
    now.answers, now.week = {}, 9
    now.products[2].cents += 1
    del now.products[7]
    site.pages = now.pages()
    names = {name: table.names for name, table in shop.tables.items()}
    result = harvest(shop.folder, refresh=True)
    assert sorted((c.table, c.change, number_of(c.key), c.column) for c in result.changes) == [
        ("pots", "changed", 3, "price"),
        ("pots", "removed", 8, None),
        ("stock", "changed", 3, "cost"),
        ("stock", "removed", 8, None),
    ]
    assert {name: table.names for name, table in result.tables.items()} == names
    assert (result.complete, result.lost) == (True, {})


@pytest.fixture
def cars(site, tmp_path):
    unpack(tmp_path, site, format_1_cars.ARCHIVE)
    site.pages = format_1_cars.pages()
    return tmp_path


def test_cells_that_the_translation_does_not_read_come_back(cars):
    before = sheets(cars)
    harvest(cars)
    assert sheets(cars) == before


def test_the_mended_template_reads_them_on_a_changed_page(cars, site):
    site.pages["/car/2"] = format_1_cars.car(2, 18_500)
    changes = harvest(cars, refresh=True).changes
    assert [(each.old, each.new) for each in changes] == [("$22,200", "$18,500")]


def test_its_template_alone_names_the_column_that_it_cannot_read(cars, site):
    (path,) = cars.glob("templates/*.json")
    saved = path.read_bytes()
    done = sitesift(
        "extract", f"{site.url}/car/1", f"{site.url}/car/2", "--template", path, "--format", "jsonl"
    )
    assert (done.returncode, len(done.stdout.splitlines())) == (3, 2)
    assert re.search(r"may have given: \w+\.(msrp|price)\. ", done.stderr)
    assert path.read_bytes() == saved
