"""An item is one row, whatever was stored. Pages are put in the store directly, so the crawler spares nothing."""

from random import Random

import pytest

from sitesift.api.harvest import harvest
from sitesift.models import Page
from sitesift.store import Store
from tests.generated_shop import GeneratedShop, number_of
from tests.made_up import WORDS, framed, job, prose, saved

SITE = "https://shop.example"


@pytest.fixture
def harvested(tmp_path):
    def run(pages):
        with Store.open(tmp_path, write=True) as store, store.run("import"):
            for path, html in pages.items():
                store.add_page(Page(SITE + path, html.encode()))
        return harvest(tmp_path)

    return run


def canonical(path):
    return f'<link rel="canonical" href="{SITE}{path}">'


def table_with(result, column):
    (table,) = (t for t in result.tables.values() if column in t.names and not t.name.endswith("_joined"))
    return table


def numbers(table):
    return sorted(number_of(row["_key"]) for row in table)


def statement(payments):
    rows = "".join(
        f"<tr><td>{day}</td><td>{payee}</td><td>${amount}.00</td></tr>" for day, payee, amount in payments
    )
    header = "<tr><th>Day</th><th>Payee</th><th>Amount</th></tr>"
    return framed(f"<h1>Payments</h1><table class='ledger'>{header}{rows}</table>", "Payments")


def payments(count):
    return [(f"2024-03-{n % 28 + 1:02}", f"{WORDS[n % 11].title()} Ltd", 20 + n * 7) for n in range(count)]


def test_sorted_and_filtered_views_add_no_row_and_categories_are_kept(harvested):
    shop = GeneratedShop(24)
    pages = shop.pages() | {"/?sort=price": shop.list_page(shop.products[::-1][:10], "Pots by price")}
    shop.link_query = "?from=category&position={}"
    pages |= {
        f"/c/{name}": shop.list_page(shop.products[::n], name) for name, n in (("Even", 2), ("Third", 3))
    }
    result = harvested(pages)
    for table in result.tables.values():
        assert numbers(table) == list(range(24))
        assert [row["_lists"] for row in table][:4] == [["Even", "Third"], None, ["Even"], ["Third"]]


@pytest.mark.parametrize("views", [0, 2])
def test_equal_payments_both_stay_on_one_page_or_two(harvested, views):
    paid = payments(27)
    paid += [paid[3], paid[25], paid[25]]
    pages = {}
    for order in ["", "sort=amount&", "sort=payee&"][: views + 1]:
        rows = Random(order).sample(paid, len(paid)) if order else paid
        pages |= {f"/paid?{order}page={n + 1}": statement(rows[n * 10 :][:10]) for n in range(3)}
    (table,) = harvested(pages).tables.values()
    assert sorted(row["amount"] for row in table) == sorted(amount for _, _, amount in paid)
    assert len({row["_key"] for row in table}) == len(paid)


def test_the_same_payment_on_two_months_statements_is_two_payments(harvested):
    paid = [("the 1st", "Rent Ltd", 900)]
    pages = {"/march": statement(paid + payments(8)), "/april": statement(paid + payments(16)[8:])}
    (table,) = harvested(pages).tables.values()
    assert len(table) == 18


@pytest.mark.parametrize("language", ["de", "en"])
def test_translated_copies_add_no_row_and_no_column(harvested, language):
    shop = GeneratedShop(12)
    pages = shop.pages()
    for each in shop.products:
        german = shop.product_page(
            each, canonical(shop.path(each)), ("Hersteller", "Nummer", "Gewicht", "Seit")
        )
        pages[f"{shop.path(each)}?locale=de"] = german.replace('lang="en"', f'lang="{language}"')
    products = table_with(harvested(pages), "maker")
    assert numbers(products) == list(range(12))
    assert "hersteller" not in products.names


def test_of_pages_that_name_each_other_as_translations_one_gives_the_row(harvested):
    shop, pages = GeneratedShop(6), {}
    for each in shop.products:
        paths = {"en": shop.path(each), "fr": f"/fr/pots/{each.number}"}
        head = "".join(
            f'<link rel="alternate" hreflang="{code}" href="{path}">' for code, path in paths.items()
        )
        pages[paths["en"]] = shop.product_page(each, head)
        pages[paths["fr"]] = shop.product_page(each, head, ("Marque", "Réf", "Poids", "Ajouté")).replace(
            '"en"', '"fr"', 1
        )
    (table,) = harvested(pages).tables.values()
    assert [row["_key"] for row in table] == [f"{SITE}/p/{n}" for n in range(6)]


@pytest.mark.parametrize("address", ["/p/{}?print=1", "/p/{}/print", "/sale/p/{}"])
def test_copies_that_declare_nothing_add_no_row(harvested, address):
    shop = GeneratedShop(8)
    copies = {
        address.format(each.number): shop.product_page(each) + "<!-- a copy -->" for each in shop.products
    }
    assert numbers(table_with(harvested(shop.pages() | copies), "maker")) == list(range(8))


def test_a_variant_with_its_own_price_is_an_item(harvested):
    shop = GeneratedShop(8)
    variant = shop.product_page(shop.products[2]).replace(shop.products[2].price, "$99.00")
    assert len(table_with(harvested(shop.pages() | {"/p/2?size=large": variant}), "maker")) == 9


def test_a_canonical_url_that_every_page_names_loses_no_row(harvested):
    shop = GeneratedShop(20)
    pages = {path: shop.list_page(products, head=canonical("/")) for path, products in shop.lists().items()}
    pages |= {shop.path(each): shop.product_page(each, canonical("/")) for each in shop.products}
    assert [len(table) for table in harvested(pages).tables.values()] == [20]


def test_two_designs_at_two_addresses_fill_one_table(harvested):
    shop = GeneratedShop(20, redesigned=set(range(8)))
    shop.path = lambda product: f"/{'item' if product.number < 8 else 'p'}/{product.number}"
    products = table_with(harvested(shop.pages()), "maker")
    assert {number_of(row["_key"]): f"${row['price']:.2f}" for row in products} == {
        each.number: each.price for each in shop.products
    }


def test_a_renamed_folder_of_saved_pages_gives_each_row_once(tmp_path):
    saved(tmp_path / "pages", list(map(job, range(6))))
    harvest(tmp_path / "pages", tmp_path / "out")
    (tmp_path / "pages").rename(tmp_path / "moved")
    (tmp_path / "moved" / "2.html").write_text(job(2).replace("$1002", "$5"))
    result = harvest(tmp_path / "moved", tmp_path / "out")
    assert [row["salary"] for row in result.tables["jobs"]] == [1000, 1001, 5, 1003, 1004, 1005]
    assert [(change.change, change.column) for change in result.changes] == [("changed", "salary")]


def test_pages_of_a_manual_keep_the_rows_that_they_have_in_common(harvested):
    common, own = payments(4), payments(40)[4:]
    pages = {f"/{word}": statement(common + own[n * 3 :][:3]) for n, word in enumerate(WORDS)}
    (table,) = harvested(pages).tables.values()
    assert len(table) == 7 * len(WORDS)


def test_what_a_load_more_button_fetches_joins_its_list(harvested):
    shop = GeneratedShop(18, 6)
    first, *more = (shop.list_page(products) for products in shop.lists().values())
    cards = [page.partition('<ul class="cards">')[2].partition("</ul>")[0] for page in more]
    (table,) = harvested(
        {"/": first, "/more?offset=6": cards[0], "/more?offset=12": cards[1]}
    ).tables.values()
    assert numbers(table) == list(range(18))


@pytest.mark.parametrize("address", ["/jobs/{city}/{number}", "/jobs/{number}?city={city}"])
def test_a_job_in_three_cities_is_three_rows(harvested, address):
    pages = {
        address.format(city=city, number=number): job(number, f"<tr><th>City</th><td>{city}</td></tr>")
        for number in range(12)
        for city in ("leeds", "york", "hull")
    }
    assert len(table_with(harvested(pages), "salary")) == 36


def test_variants_and_products_that_name_another_page_as_canonical_keep_their_rows(harvested):
    shop = GeneratedShop(12)
    pages = shop.pages()
    for each in shop.products:
        page = shop.product_page(each, canonical(shop.path(each)))
        pages[f"{shop.path(each)}?size=large"] = page.replace(each.price, "$999.00")
    for each in shop.products[1:4]:
        pages[shop.path(each)] = shop.product_page(each, canonical("/p/0"))
    assert len(table_with(harvested(pages), "maker")) == 24


def test_rows_of_one_list_that_share_a_link_and_differ_in_a_word_both_stay(harvested):
    shop = GeneratedShop(30, 30)
    page = shop.list_page(shop.products)
    name = shop.products[5].name
    more = shop.list_page(shop.products[5:9]).replace(name, f"{name} in blue")
    (table,) = harvested({"/": page, "/?page=2": more}).tables.values()
    assert len(table) == 31


def test_an_item_on_several_pages_is_one_row_with_all_its_text(harvested):
    pages = {f"/jobs/{number}": job(number) for number in range(8)}
    pages |= {f"/jobs/{n}?page=2": job(n).replace(prose(n), prose(n + 100, 20)) for n in range(0, 8, 2)}
    rows = list(table_with(harvested(pages), "salary"))
    assert len(rows) == 8
    assert [prose(2), prose(102, 20)] in rows[2].values()


@pytest.mark.parametrize("footer", ["", "<footer>Served by node 2</footer>"])
def test_a_bare_address_that_shows_the_latest_item_is_not_its_key(tmp_path, site, footer):
    shop = GeneratedShop(12, 12)
    shop.path = lambda product: f"/item?id={product.number}"
    site.pages = shop.pages()
    site.pages["/item"] = site.pages["/item?id=11"].replace("</body>", f"{footer}</body>")
    site.pages["/"] = site.pages["/"].replace("<h1>", '<a href="/item">Latest</a><h1>')
    table = harvest(site.url, tmp_path).tables["products"]
    assert [row["_key"] for row in table] == [site.url + shop.path(each) for each in shop.products]
