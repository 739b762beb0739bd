"""What a refresh does to the tables, the change list and the verdict, on a site in trouble or in flux."""

import json

import pytest

from sitesift.api.collection import Collection
from sitesift.api.harvest import harvest
from sitesift.errors import SitesiftError
from tests.generated_shop import GeneratedShop, notice, number_of
from tests.loopback import Site, sitesift
from tests.made_up import framed, job, job_board, prose


class Watched:
    """A harvested shop, whose one table is named `products`."""

    def __init__(self, site, folder, shop, **options):
        self.site, self.folder, self.shop = site, folder, shop
        site.pages = shop.pages()
        harvest(site.url, folder, **options)
        self.collection = Collection(folder)

    def refresh(self):
        self.site.pages = self.shop.pages()
        self.result = harvest(self.folder, refresh=True)
        return sorted((c.table, c.change, number_of(c.key), c.column) for c in self.result.changes)

    def prices(self, table):
        return sorted((number_of(row["_key"]), f"${row['price']:.2f}") for row in self.result.tables[table])

    def is_as_the_shop(self):
        expected = sorted((each.number, each.price) for each in self.shop.products)
        return self.prices("products") == expected


@pytest.fixture
def watched(site, tmp_path):
    return Watched(site, tmp_path, GeneratedShop(20, 5))


@pytest.mark.parametrize("gone", [8, 19])
def test_rows_that_vanish_at_once_stay_until_the_next_refresh_agrees(watched, gone):
    del watched.shop.products[:gone]
    assert watched.refresh() == []
    assert (watched.result.verdict.state, watched.result.verdict.ending) == ("failed", "vanished")
    assert [len(table) for table in harvest(watched.folder).tables.values()] == [20]
    assert len(watched.refresh()) == gone
    assert watched.result.complete and watched.is_as_the_shop()


def test_rows_that_vanished_and_came_back_never_changed(watched):
    watched.shop.answers = {f"/p/{n}": (404, "Not found") for n in range(8)}
    assert watched.refresh() == []
    watched.shop.answers = {}
    assert watched.refresh() == []
    assert watched.result.complete and watched.is_as_the_shop()


def test_a_list_whose_items_are_all_replaced_has_not_vanished(watched):
    watched.shop.products = [watched.shop.new_product() for _ in range(20)]
    assert len(watched.refresh()) == 40
    assert watched.result.complete and watched.is_as_the_shop()


@pytest.mark.parametrize("answer", [(500, "Oops"), (403, "No"), notice("Gleich wieder da", in_frame=True)])
def test_items_pushed_to_a_new_list_page_that_fails_stay(watched, answer):
    shop = watched.shop
    shop.products[:0] = [shop.new_product() for _ in range(3)]
    shop.answers = {"/page/5": answer}
    assert {change for _, change, _, _ in watched.refresh()} == {"added"}
    assert watched.is_as_the_shop()
    assert not watched.result.complete


def test_a_list_page_that_fails_while_items_shift_gives_no_key_twice(watched):
    shop = watched.shop
    del shop.products[0]
    shop.products[4].cents += 1
    shop.answers = {"/page/2": (403, "No")}
    watched.refresh()
    assert watched.is_as_the_shop()


def test_a_list_page_with_a_notice_in_place_of_its_items_removes_none(watched):
    watched.shop.answers = {
        "/page/4": watched.shop.list_page([]).replace('<ul class="cards">', "<p>Back soon</p><ul>")
    }
    assert watched.refresh() == watched.refresh() == []
    assert watched.is_as_the_shop() and not watched.result.complete


def test_an_old_product_that_a_page_limit_now_lets_in_was_not_added(site, tmp_path):
    watched = Watched(site, tmp_path, GeneratedShop(60, 5), max_pages=25)
    first = next(iter(watched.collection.tables["products"]))
    del watched.shop.products[number_of(first["_key"])]
    assert {change for _, change, _, _ in watched.refresh()} == {"removed"}


def test_tracking_parameters_and_the_passing_of_time_change_nothing(watched):
    watched.shop.link_query, watched.shop.week = "?_pos={}&_sid=9a7c01b2e&utm_source=list", 30
    watched.shop.products[3].cents += 1
    assert watched.refresh() == [("products", "changed", 3, "price")]


def test_an_edit_of_a_menu_that_every_cell_takes_in_is_no_change(site, tmp_path):
    def board(menu):
        about = f'</p><p class="about">See also {menu}</p>'
        return job_board(8) | {
            f"/jobs/{n}": job(n).replace(
                "</p>", about[len('</p><p class="about">') - 1 :].replace(">", " ", 1), 1
            )
            for n in range(8)
        }

    site.pages = board("Careers, Offices")
    harvest(site.url, tmp_path)
    site.pages = board("Careers, Benefits, Offices")
    site.pages["/jobs/2"] = site.pages["/jobs/2"].replace(prose(2), prose(99))
    assert [number_of(change.key) for change in harvest(tmp_path, refresh=True).changes] == [2]


@pytest.mark.parametrize("redesigned", [set(), set(range(20))])
def test_a_table_carries_on_when_its_pages_move(site, tmp_path, redesigned):
    shop = GeneratedShop(20, 20)
    shop.answers = {
        f"/{name}": framed(f"<h1>{name}</h1><p>{prose(name, 40)}</p>", name) for name in ("about", "terms")
    }
    shop.answers["/"] = framed(
        f'<h1>Home</h1><p>{prose(1, 40)} <a href="/about">About</a> <a href="/terms">Terms</a> <a href="/pots">Pots</a></p>'
    )
    shop.lists = lambda: {"/pots": shop.products}
    watched = Watched(site, tmp_path, shop)
    watched.collection.edit_columns("products", rename={"maker": "brand"})
    shop.folder, shop.redesigned = "item", redesigned
    shop.answers |= {f"/p/{n}": (301, "", {"Location": f"/item/{n}"}) for n in range(20)}
    assert watched.refresh() == []
    assert watched.is_as_the_shop() and "brand" in watched.result.tables["products"].names


def test_both_designs_fill_one_table_until_a_redesign_is_done(watched):
    shop = watched.shop
    watched.collection.edit_columns("products", rename={"maker": "brand"})
    for week, redesigned in enumerate([range(0, 20, 2), range(14), range(20)]):
        shop.redesigned = set(redesigned)
        shop.products[week * 2].cents += 100
        assert [change[2:] for change in watched.refresh()] == [(week * 2, "price")]
        assert watched.is_as_the_shop() and watched.result.complete
        assert all(row["brand"] for row in watched.result.tables["products"])
    assert [
        path.name for path in watched.folder.glob("templates/products*.json") if "list" not in path.name
    ] == ["products.json"]


def test_an_edit_reaches_every_design(watched):
    watched.shop.redesigned = set(range(10))
    watched.refresh()
    table = watched.collection.edit_columns(
        "products", rename={"maker": "brand"}, order=["brand"], name="pots"
    )
    assert table.names[0] == "brand" and len(table) == 20 and all(row["brand"] for row in table)


def test_a_joined_table_whose_link_is_hidden_outlasts_a_redesign(watched):
    watched.collection.edit_columns("products", hide=["url"])
    watched.shop.redesigned = set(range(20))
    assert watched.refresh() == []
    assert watched.is_as_the_shop() and "url" not in watched.result.tables["products"].names


def test_names_from_an_unfinished_crawl_hold_once_the_user_edits_them(site, tmp_path):
    site.pages = GeneratedShop(40).pages()
    name = next(
        name for name, t in harvest(site.url, tmp_path, max_pages=9).tables.items() if "maker" in t.names
    )
    Collection(tmp_path).edit_columns(name, rename={"maker": "brand"}, name="stock")
    result = harvest(site.url, tmp_path)
    assert (len(result.tables["stock"]), "brand" in result.tables["stock"].names, result.changes) == (
        40,
        True,
        None,
    )


def test_cron_can_tell_a_partial_refresh_from_a_good_one(watched):
    watched.site.pages["/p/3"] = (403, "No")
    done = sitesift("harvest", watched.folder, "--refresh", "--json")
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["complete"], summary["counts"]["failed"]) == (4, False, 1)
    assert summary["changes"]["changed"] == 0 and len(summary["tables"]) == 1
    assert done.stderr.splitlines()[-1] == str(watched.collection.verdict)
    assert "on the pages that were checked" in done.stderr
    assert watched.collection.changes()[0].unchecked == 1
    watched.site.pages = watched.shop.pages()
    assert sitesift("harvest", watched.folder, "--refresh").returncode == 0


def test_a_failed_start_changes_nothing_and_a_refresh_covers_every_site(watched):
    before = watched.collection.verdict
    with Site() as empty, pytest.raises(SitesiftError):
        harvest(empty.url, watched.folder)
    assert watched.collection.verdict == before
    with Site(job_board(4)) as second:
        assert harvest(second.url, watched.folder).changes is None
        second.pages["/jobs/1"] = job(1).replace("$1001", "$7")
        watched.shop.products[2].cents += 1
        assert {table for table, *_ in watched.refresh()} == {"jobs", "products"}


def test_products_that_first_answered_with_a_notice_join_their_table_later(site, tmp_path):
    shop = GeneratedShop(12, 12)
    shop.answers = {f"/p/{n}": notice("Busy", f"Reference {n * 7919}") for n in range(3)}
    watched = Watched(site, tmp_path, shop)
    shop.answers = {}
    assert watched.refresh() == []
    assert all(row["maker"] for row in watched.result.tables["products"])
    assert watched.is_as_the_shop() and watched.result.complete


def test_a_taught_column_outlasts_its_example_and_a_redesign(site, tmp_path):
    shop = GeneratedShop(12, 12)
    watched = Watched(site, tmp_path, shop, examples={"grams": "309"})
    del shop.products[3]
    shop.redesigned = set(range(12))
    assert {change for _, change, _, _ in watched.refresh()} == {"removed"}
    assert [row["grams"] for row in watched.result.tables["products"]][:4] == [300, 303, 306, 312]
