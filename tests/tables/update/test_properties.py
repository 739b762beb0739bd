"""Seeded properties of whole harvests, on a generated shop."""

import threading
from random import Random

import pytest

from sitesift.api.collection import Collection
from sitesift.api.harvest import harvest
from sitesift.errors import SitesiftError
from sitesift.store import Store
from tests.generated_shop import NOTICES, GeneratedShop, notice, number_of


def serve(site, pages, stop_after=None):
    """Returns the event that is set once that many pages have been asked for."""
    stop, asked = threading.Event(), []

    def answer(request):
        asked.append(request.path)
        if stop_after is not None and len(asked) > stop_after:
            stop.set()
        return pages.get(request.path) or pages.get(request.path.partition("?")[0]) or (404, "Not found")

    site.pages, site.otherwise = {}, answer
    return stop


def files(folder):
    paths = [*folder.glob("tables/*"), *folder.glob("templates/*"), *folder.glob("changes/*")]
    return {path.relative_to(folder): path.read_text("utf-8") for path in paths}


@pytest.mark.parametrize("seed", range(4))
def test_any_stops_and_budgets_end_in_the_tables_of_one_run(site, tmp_path, seed):
    random = Random(seed)
    shop = GeneratedShop(random.randint(15, 60), random.choice([5, 10, 20]))
    shop.redesigned = {each.number for each in shop.products if seed % 2 and random.random() < 0.4}
    kinds = {f"/kind/{word}": shop.products[n::3] for n, word in enumerate(["small", "tall", "wide"])}
    shop.answers = {path: shop.list_page(products, path[6:].title()) for path, products in kinds.items()}
    shop.answers["/"] = shop.list_page(shop.lists()["/"], links=kinds)
    pages = shop.pages()
    serve(site, pages)
    whole = files(harvest(site.url, tmp_path / "whole").folder)

    for reached in sorted(random.sample(range(2, len(pages)), random.randint(1, 3))):
        if random.random() < 0.5:
            harvest(site.url, tmp_path / "parts", max_pages=reached)
        else:
            harvest(site.url, tmp_path / "parts", stop=serve(site, pages, reached // 2), per_host=1)
    serve(site, pages)
    assert harvest(site.url, tmp_path / "parts").complete
    assert files(tmp_path / "parts") == whole


class Model:
    """What the pages and the list are known to say, as each product's price by its number."""

    def __init__(self, shop):
        self.shop = shop
        self.details = {each.number: each.price for each in shop.products}
        self.listed = dict(self.details)
        self.doubted = set()

    @property
    def rows(self):
        return self.listed | self.details

    def refresh(self, checked, gone, whole_list, *, failed, stopped):
        """`checked` holds the paths that gave their page, and `gone` the products known to be 404."""
        shop = self.shop
        self.details |= {each.number: each.price for each in shop.products if shop.path(each) in checked}
        seen = {
            each.number: each.price for path, on in shop.lists().items() if path in checked for each in on
        }
        going = gone | (self.listed.keys() - seen.keys() if whole_list else set())
        # A failed run removes nothing. The next one that gets to its end removes what that one doubted.
        staying = self.doubted if stopped else going - self.doubted if failed else set()
        self.doubted = staying
        self.details = {n: price for n, price in self.details.items() if n not in gone - staying}
        self.listed = {n: price for n, price in self.listed.items() if n not in going - staying} | seen


def differences(table, before, after):
    came = {(table, "added", number, None) for number in after.keys() - before.keys()}
    went = {(table, "removed", number, None) for number in before.keys() - after.keys()}
    edited = {(table, "changed", n, after[n]) for n in before.keys() & after.keys() if before[n] != after[n]}
    return came | went | edited


def prices(table):
    found = [(number_of(row["_key"]), f"${row['price']:.2f}") for row in table]
    assert len(dict(found)) == len(found)
    return dict(found)


@pytest.mark.parametrize("seed", [0, 1, 3, 5])
def test_weeks_of_edits_outages_and_stops_give_what_the_model_says(site, tmp_path, seed):
    random, shop = Random(seed), GeneratedShop(24, 7)
    serve(site, shop.pages())
    harvest(site.url, tmp_path)
    model = Model(shop)
    for shop.week in range(1, 8):
        shop.link_query = f"?utm_campaign=week{shop.week}&_pos={{}}"
        for each in random.sample(shop.products, random.randint(0, 4)):
            each.cents += random.randint(1, 500)
        for _ in range(random.randint(0, 2)):
            shop.products.remove(random.choice(shop.products))
        for _ in range(random.randint(0, 3)):
            shop.products.insert(random.randrange(len(shop.products)), shop.new_product())
        shop.answers = {}
        trouble = random.choice(["none", "none", "errors", "notices", "stop"])
        if trouble in ("errors", "notices"):
            text, in_frame, named = random.choice(NOTICES), random.random() < 0.5, random.random() < 0.5
            for path in random.sample(sorted(shop.pages().keys() - {"/"}), random.randint(1, 20)):
                shop.answers[path] = (
                    (403, "No") if trouble == "errors" else notice(text, path * named, in_frame)
                )
        stop = serve(site, shop.pages(), random.randint(4, 20) if trouble == "stop" else None)
        site.requests.clear()
        before = model.rows
        try:
            result = harvest(tmp_path, refresh=True, stop=stop, per_host=1)
        except SitesiftError:
            continue

        with Store.open(tmp_path) as store:  # which requests a stop let through is the one thing not modelled
            rows = store.db.execute("SELECT url, status FROM fetches WHERE run = (SELECT max(id) FROM runs)")
            answered = {url.removeprefix(site.url).partition("?")[0]: status for url, status in rows}
            live = {page.url.partition("?")[0] for page in store.pages()}
        checked = {path for path, status in answered.items() if status == 200} - shop.answers.keys()
        gone = {number for number in model.details if f"{site.url}/p/{number}" not in live}
        assert not gone & {each.number for each in shop.products}, f"week {shop.week}, {trouble}"
        is_good = not shop.answers.keys() & answered.keys() and not stop.is_set()
        whole_list = not stop.is_set() and shop.answers.keys().isdisjoint(shop.lists())
        model.refresh(
            checked, gone, whole_list, failed=result.verdict.state == "failed", stopped=stop.is_set()
        )

        context = f"week {shop.week}, {trouble}: {result.verdict}"
        (table,) = result.tables.values()
        assert prices(table) == model.rows, context
        changes = [
            (c.table, c.change, number_of(c.key), c.new if c.column else None)
            for c in result.changes
            if c.column not in ("_listed", "_page")  # it has left its list or its page, but not yet both
        ]
        expected = differences("products", before, model.rows)
        assert sorted(changes, key=str) == sorted(expected, key=str), context
        assert result.verdict == Collection(tmp_path).verdict
        if is_good:
            assert result.complete, context
            assert model.details == model.listed == {each.number: each.price for each in shop.products}
        elif stop.is_set() or any(number_of(path) in before for path in shop.answers if "/p/" in path):
            assert not result.complete, context
        if stop.is_set():  # a week is longer than the time within which a refresh resumes
            with Store.open(tmp_path, write=True) as store:
                store.set_setting("refresh", None)
