"""A run whose data has gone bad exits with 3, names the site and the column, and keeps the last good rows."""

import json

import pytest

from sitesift import InputError, edit_columns, extract, harvest, learn
from tests.loopback import Site, sitesift
from tests.small_shops import cells, north_item, save, shop, south_item

GOOD = [north_item(n) for n in range(12)]
PRICES = [n + 10.5 for n in range(12)]


def without_prices(count):
    return [north_item(n, "" if n < count else None) for n in range(12)]


def first(result):
    return next(iter(result.tables.values()))


@pytest.mark.parametrize(("require", "fails"), [("price", True), ("price:0.8", False), ("title,isbn", True)])
def test_a_required_column_must_be_filled_on_every_site(tmp_path, require, fails):
    folders = [
        save(tmp_path / "north", without_prices(2)),
        save(tmp_path / "south", map(south_item, range(20))),
    ]
    result = extract(
        folders, fields=["title", "price"], require=require, selectors={"price": ".price, .cost"}
    )
    assert bool(result.failures) == fails
    if require == "price":
        assert list(map(str, result.failures)) == [
            "north: price is filled in 10 of 12 rows of fields (83%), and 95% are required."
        ]


@pytest.mark.parametrize("require", ["price:2", "price:most", ":0.5"])
def test_a_share_that_is_none_is_refused(require):
    with pytest.raises(InputError, match="a share from"):
        extract(GOOD, require=[require])


@pytest.mark.parametrize("blanks", [9, 12])
def test_a_refresh_that_blanks_a_full_column_keeps_the_last_good_rows(site, tmp_path, blanks):
    site.pages = shop(GOOD)
    folder = harvest(site.url, tmp_path / "shop").folder
    good = [path.read_bytes() for path in folder.glob("tables/*.csv")]
    site.pages = shop(without_prices(blanks))
    done = sitesift("harvest", folder, "--refresh", "--json")
    (failure,) = json.loads(done.stdout)["gate"]
    assert (done.returncode, failure["column"], failure["site"] in site.url) == (3, "price", True)
    assert [path.read_bytes() for path in folder.glob("tables/*.csv")] == good

    again = harvest(folder, refresh=True)
    assert (len(again.failures), cells(first(again), "price"), again.changes.changed) == (1, PRICES, 0)

    site.pages = shop([north_item(0, "£9.00"), *GOOD[1:]])
    mended = harvest(folder, refresh=True)
    assert (mended.failures, mended.changes.changed, cells(first(mended), "price")[0]) == ([], 1, 9)


def test_the_user_may_accept_the_blanks(tmp_path):
    folder = harvest(save(tmp_path / "north", GOOD), tmp_path / "shop").folder
    save(tmp_path / "north", without_prices(9))
    assert cells(first(harvest(tmp_path / "north", folder)), "price") == PRICES
    accepted = harvest(folder, require=["price:0"])
    assert (accepted.failures, cells(first(accepted), "price").count(None)) == ([], 9)
    assert not harvest(folder).failures


def test_a_column_that_has_moved_is_taught_from_the_pages_that_were_held_back(site, tmp_path):
    site.pages = shop(GOOD)
    folder = harvest(site.url, tmp_path / "shop").folder
    moved = [
        html.replace("of its line.", f"of its line, for {n + 60} crowns.")
        for n, html in enumerate(without_prices(12))
    ]
    site.pages = shop(moved)
    assert harvest(folder, refresh=True).failures
    edit_columns(folder, examples={"price": "61"})
    result = harvest(folder)
    assert (result.failures, cells(first(result), "price")) == ([], list(range(60, 72)))


def test_one_sites_failure_holds_back_no_other(site, tmp_path):
    with Site() as other:
        site.pages, other.pages = shop(GOOD), shop(GOOD)
        folder = harvest([site.url, other.url], tmp_path / "shops", fields=["title", "price"]).folder
        site.pages, other.pages = shop(without_prices(9)), shop([north_item(0, "£9.00"), *GOOD[1:]])
        result = harvest(folder, refresh=True)
    prices = {(row["_site"] in site.url, row["price"]) for row in first(result)}
    assert prices == {(True, price) for price in PRICES} | {(False, price) for price in (9, *PRICES[1:])}
    assert [each.site in site.url for each in result.failures] == [True]


def test_under_a_template_the_output_is_not_replaced_by_blanks(tmp_path):
    learn(save(tmp_path / "good", GOOD)).save(template := tmp_path / "shop.json")
    out = tmp_path / "out.csv"
    assert sitesift("extract", tmp_path / "good", "--template", template, "-o", out).returncode == 0
    good = out.read_bytes()
    done = sitesift("extract", save(tmp_path / "bad", without_prices(12)), "--template", template, "-o", out)
    assert (done.returncode, out.read_bytes(), "price is filled in 0 of 12" in done.stderr) == (3, good, True)
    assert not extract(without_prices(4), template).failures
    assert not extract(without_prices(1)[0], template).failures
