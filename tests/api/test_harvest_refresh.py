import csv
import json
import sqlite3
from dataclasses import replace

import openpyxl
import pytest

from sitesift.api.collection import Collection
from sitesift.api.harvest import harvest
from sitesift.demo.shop import Shop
from sitesift.errors import SitesiftError
from tests.loopback import sitesift
from tests.made_up import job, job_board


@pytest.fixture
def shop():
    with Shop() as served:
        yield served


@pytest.fixture
def folder(shop, tmp_path):
    return harvest(shop.url, tmp_path / "shop").folder


def sheet(workbook, name, key="sku"):
    header, *rows = openpyxl.load_workbook(workbook)[name].values
    return {row[header.index(key)]: dict(zip(header, row, strict=True)) for row in rows}


def latest_changes(folder):
    with max((folder / "changes").iterdir()).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def brief(changes, table):
    return [(c.change, c.key.rpartition("/")[2], c.column) for c in changes if c.table == table]


def slug(product):
    return product.path.rpartition("/")[2]


def test_an_analyst_follows_the_shop_through_new_prices_and_a_redesign(shop, tmp_path):
    workbook, folder = tmp_path / "shop.xlsx", tmp_path / "shop"
    assert sitesift("harvest", shop.url, "-o", workbook).returncode == 0
    rows = sheet(workbook, "products")
    assert {sku: (row["name"], row["price"], row["old_price"]) for sku, row in rows.items()} == {
        sku: (product.name, product.price, product.old_price) for sku, product in shop.products.items()
    }

    assert sitesift("columns", folder, "products", "--rename", "price=cost").returncode == 0
    cheaper, dropped = shop.products["LW-1003"], shop.products["LW-1005"]
    shop.set_price(cheaper.sku, 9.99)
    shop.remove(dropped.sku)
    assert sitesift("harvest", shop.url, "-o", workbook, "--refresh").returncode == 0
    rows = sheet(workbook, "products")
    assert {sku: row["cost"] for sku, row in rows.items()} == {s: p.price for s, p in shop.products.items()}
    changes = {(c["table"], c["change"], c["column"]): c for c in latest_changes(folder)}
    assert len(changes) == len(latest_changes(folder)) == 2
    assert changes["products", "changed", "cost"]["old"] == f"£{cheaper.price:.2f}"
    assert changes["products", "changed", "cost"]["new"] == "£9.99"
    assert changes["products", "changed", "cost"]["title"] == cheaper.name
    assert dropped.name in changes["products", "removed", ""]["old"]
    assert changes["products", "removed", ""]["key"].endswith(dropped.path)

    before = sheet(workbook, "products")
    shop.redesign()
    shop.set_price("LW-1007", 19.99)
    done = sitesift("harvest", shop.url, "-o", workbook, "--refresh")
    assert done.returncode == 3
    assert "products LOST 1 column: bulb." in done.stderr
    for row in before.values():
        del row["bulb"]
    before["LW-1007"]["cost"] = 19.99
    assert sheet(workbook, "products") == before
    assert [(c["table"], c["column"], c["new"]) for c in latest_changes(folder)] == [
        ("products", "cost", "£19.99"),
    ]

    assert sitesift("harvest", folder, "--refresh").returncode == 0
    assert latest_changes(folder) == []


def test_a_new_product_is_added_and_those_it_pushes_along_have_not_changed(shop, folder):
    new = replace(shop.products["LW-1001"], sku="LW-2000", name="Zephyr Sage Pendant")
    shop.products = {new.sku: new} | shop.products
    changes = harvest(shop.url, folder, refresh=True).changes
    assert (changes.added, changes.removed, changes.changed) == (1, 0, 0)
    assert brief(changes, "products") == [("added", slug(new), None)]


def test_rows_of_a_page_that_fails_to_load_stay_with_their_old_date(shop, folder):
    for name, update in [("collection", "pages SET fetched_at"), ("ledger", "versions SET seen")]:
        with sqlite3.connect(folder / f"{name}.sqlite") as db:
            db.execute(f"UPDATE {update} = '2020-01-01'")
        db.close()
    broken = shop.products["LW-1002"]
    shop.broken.add(broken.path)
    result = harvest(shop.url, folder, refresh=True)
    assert list(result.changes) == []
    old = [row["sku"] for row in result.tables["products"] if str(row["_seen"]) == "2020-01-01"]
    assert old == [broken.sku]


def test_an_item_that_moves_to_a_list_page_that_fails_is_not_removed(shop, folder):
    first, *_ = shop.products
    shop.products[first] = shop.products.pop(first)  # now it is last
    shop.broken.add("/page/4")
    result = harvest(shop.url, folder, refresh=True)
    assert list(result.changes) == []
    assert len(result.tables["products"]) == 48

    shop.broken.clear()
    result = harvest(shop.url, folder, refresh=True)
    assert list(result.changes) == []
    assert len(result.tables["products"]) == 48


def test_a_redesign_with_all_new_prices_keeps_price_and_old_price_apart(shop, folder):
    shop.redesign()
    for sku, product in shop.products.items():
        old_price = product.old_price and product.old_price + 3
        shop.products[sku] = replace(product, price=product.price + 1, old_price=old_price)
    result = harvest(shop.url, folder, refresh=True)
    assert result.lost == {"products": ["bulb"]}
    for row in result.tables["products"]:
        product = shop.products[row["sku"]]
        assert (row["price"], row["old_price"]) == (product.price, product.old_price)


def test_a_page_that_a_redesign_missed_keeps_its_row_under_the_new_template(shop, folder):
    missed = shop.products["LW-1004"]
    shop.redesign()
    shop.broken.add(missed.path)
    result = harvest(shop.url, folder, refresh=True)
    assert [row["price"] for row in result.tables["products"] if row["sku"] == missed.sku] == [missed.price]
    assert list(result.changes) == []


def test_an_outage_notice_on_every_page_leaves_the_last_good_rows(shop, folder):
    before = {name: list(table) for name, table in Collection(folder).tables.items()}
    render = shop.render
    shop.render = lambda path: (
        f"<h1>Back soon</h1>{path}" if render(path) and "." not in path else render(path)
    )
    result = harvest(shop.url, folder, refresh=True)
    assert {name: list(table) for name, table in result.tables.items()} == before
    assert (result.verdict.state, result.verdict.tables_up_to_date) == ("failed", False)


def test_a_refresh_of_a_dead_site_leaves_the_tables_in_place(tmp_path):
    with Shop() as shop:
        folder = harvest(shop.url, tmp_path).folder
    before = (folder / "tables" / "products.csv").read_bytes()
    with pytest.raises(SitesiftError):
        harvest(shop.url, folder, refresh=True)
    assert (folder / "tables" / "products.csv").read_bytes() == before
    assert len(harvest(folder).tables["products"]) == 48


def test_edits_in_the_template_file_outlast_a_redesign(shop, folder):
    path = folder / "templates" / "products.json"
    saved = json.loads(path.read_text("utf-8"))
    columns = saved["tables"][0]["columns"]
    named = {column["name"]: column for column in columns}
    named["sku"]["name"], named["description"]["hidden"] = "Artikel", True
    columns.sort(key=lambda column: column is not named["sku"])
    path.write_text(json.dumps(saved), "utf-8-sig")
    shop.redesign()
    names = harvest(shop.url, folder, refresh=True).tables["products"].names
    assert names[0] == "Artikel"
    assert "description" not in names


def test_an_example_is_not_applied_again_when_its_value_moves_to_another_column(shop, folder):
    product = shop.products["LW-1001"]
    examples = {"cost": f"£{product.price:.2f}"}
    assert harvest(shop.url, folder, examples=examples).tables["products"].names[0] == "cost"
    shop.products[product.sku] = replace(product, price=5, old_price=product.price)
    rows = harvest(shop.url, folder, examples=examples, refresh=True).tables["products"]
    assert [row["cost"] for row in rows if row["sku"] == product.sku] == [5]


def test_an_optional_column_whose_markup_changes_is_found_again(site, tmp_path):
    def board(markup):
        return job_board(12) | {f"/jobs/{n}": job(n, more=markup.format(f"Perk {n}")) for n in range(4)}

    site.pages = board('<span class="perk">{}</span>')
    before = list(harvest(site.url, tmp_path).tables["jobs"])
    site.pages = board('<div class="extras"><div class="offer">{}</div></div>')
    result = harvest(site.url, tmp_path, refresh=True)
    assert before[3]["perk"] == "Perk 3"
    assert (list(result.tables["jobs"]), list(result.changes)) == (before, [])


def test_the_end_of_a_sale_blanks_the_old_prices_and_loses_no_column(shop, folder):
    shop.products = {sku: replace(product, old_price=None) for sku, product in shop.products.items()}
    result = harvest(shop.url, folder, refresh=True)
    assert result.lost == {}
    assert {row["old_price"] for row in result.tables["products"]} == {None}
    assert {change.column for change in result.changes} == {"old_price"}


def test_one_notice_at_every_address_is_a_failed_refresh(shop, folder):
    before = list(Collection(folder).tables["products"])
    render = shop.render
    shop.render = lambda path: "<h1>Back soon</h1>" if render(path) and "." not in path else render(path)
    done = sitesift("harvest", folder, "--refresh")
    assert done.returncode == 1
    assert "Most pages failed to load" in done.stderr
    assert list(Collection(folder).tables["products"]) == before


def test_a_price_column_keeps_its_type_when_a_refresh_brings_text(site, tmp_path):
    card = '<li class="pot"><a href="/p/{0}">Stoneware pot {0}</a> <span class="price">${0}.50</span></li>'
    page = '<h1>Stoneware pot {0}</h1><p class="price">${0}.50</p><dl><dt>Glaze</dt><dd>No. {0}7</dd></dl>'
    site.pages = {f"/p/{n}": page.format(n) for n in range(1, 7)}
    site.pages["/"] = f"<h1>Pots</h1><ul>{''.join(map(card.format, range(1, 7)))}</ul>"
    harvest(site.url, tmp_path)
    site.pages["/p/2"] = site.pages["/p/2"].replace("$2.50", "Call us")
    joined = harvest(site.url, tmp_path, refresh=True).tables["products"]
    assert [row["price"] for row in joined][:3] == [1.5, "Call us", 3.5]
