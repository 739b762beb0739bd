"""Which tables a harvest gives, in which order, and how they hang together."""

import re
import sqlite3
from contextlib import closing

import pytest

from sitesift.api.collection import Collection
from sitesift.api.harvest import harvest
from tests.generated_shop import GeneratedShop, number_of
from tests.made_up import WORDS, framed, job, job_list, prose
from tests.tables.update.stored_sites import SITE, forum, stored


def reviews(product, numbers):
    return "".join(
        f'<li class="review"><h3>{WORDS[(product + n) % 11].title()} find {product}{n}</h3>'
        f'<span class="by">{WORDS[n].title()} Smith</span><p class="words">{prose(product * 50 + n, 20)}</p></li>'
        for n in numbers
    )


def reviewed_shop(seen=(1, 5, 9)):
    """Each page shows three other pots. Odd pots show three of their five reviews, and all on a page below."""
    shop = GeneratedShop(24, 12)
    pages = shop.pages()
    for each in shop.products:
        n, path = each.number, shop.path(each)
        others = [shop.products[(n + step) % 24] for step in seen]
        cards = shop.list_page(others).partition('<ul class="cards">')[2].partition("</ul>")[0]
        more = f'<h2>Reviews</h2><ul class="reviews">{reviews(n, range(3 if n % 2 else n % 6))}</ul><ul class="seen">{cards}</ul>'
        pages[path] = pages[path].replace("</main>", f"{more}</main>")
        if n % 2:
            every = (
                f'<div class="all"><h1>All reviews</h1><ul class="reviews">{reviews(n, range(5))}</ul></div>'
            )
            pages[f"{path}/reviews"] = framed(every, "All reviews")
    return pages


def test_reviews_are_one_table_with_their_products_keys_and_cards_are_none(tmp_path):
    products, found = harvest(stored(tmp_path, reviewed_shop())).tables.values()
    assert [number_of(row["_key"]) for row in products] == list(range(24))
    assert all(row["maker"] and row["shelf"] for row in products)
    assert sorted(number_of(row["_parent"]) for row in found) == [
        n for n in range(24) for _ in range(5 if n % 2 else n % 6)
    ]


def test_sqlite_declares_the_foreign_key_and_is_written_again(tmp_path):
    stored(tmp_path / "shop", reviewed_shop())
    for _ in range(2):
        products, children = harvest(tmp_path / "shop", tmp_path / "shop.sqlite").tables
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as db:
        (key,) = db.execute(f'PRAGMA foreign_key_list("{children}")')
        assert key[2:5] == (products, "_parent", "_key")
        assert not db.execute("PRAGMA foreign_key_check").fetchall()


@pytest.mark.parametrize("start", ["/", "/f/1"])
def test_a_forum_gives_its_topics_and_then_their_posts_across_pagers(tmp_path, start):
    topics, posts, *_ = harvest(stored(tmp_path, forum(), start)).tables.values()
    assert sorted(number_of(row["_key"]) for row in topics) == list(range(24))
    assert all(row["title"].startswith("On ") for row in topics)
    assert sorted(number_of(row["_parent"]) for row in posts) == [
        n for n in range(24) for _ in range(3 + n % 4 + 2 * (n % 2))
    ]


def shop_with_jobs():
    shop = GeneratedShop(30, 30)
    return shop.pages() | {"/jobs": job_list(range(8))} | {f"/jobs/{n}": job(n) for n in range(8)}


@pytest.mark.parametrize(("start", "sizes"), [("/", [30, 8]), ("/jobs", [8, 30]), ("/jobs/3", [8, 30])])
def test_the_first_table_is_what_the_start_page_is_about(tmp_path, start, sizes):
    assert [
        len(table) for table in harvest(stored(tmp_path, shop_with_jobs(), start)).tables.values()
    ] == sizes


def test_a_home_page_with_a_little_news_still_gives_the_products_first(tmp_path):
    pages = shop_with_jobs()
    pages |= {"/pots": pages["/"], "/": pages.pop("/jobs")}
    assert [len(table) for table in harvest(stored(tmp_path, pages)).tables.values()] == [30, 8]


def test_like_governs_the_tables_the_fields_and_the_changes(tmp_path):
    pages = shop_with_jobs()
    assert list(harvest(stored(tmp_path, pages, like=["/jobs/2"])).tables) == ["jobs"]
    pages = {path: html.replace("$1002", "$7").replace("$10.50", "$9.50") for path, html in pages.items()}
    result = harvest(stored(tmp_path, pages, like=["/jobs/2"]), fields=["title", "salary"])
    assert len(result.tables["fields"]) == 8
    assert [(c.table, c.title, c.column) for c in result.changes] == [("fields", "Job 2", "salary")]


def test_fields_come_from_the_page_and_its_list_with_one_row_for_each_item(tmp_path):
    table = harvest(stored(tmp_path, reviewed_shop()), fields=["title", "maker", "shelf"]).tables["fields"]
    assert len(table) == 24
    assert all(row["title"].endswith(" pot") and row["maker"] and row["shelf"] is not None for row in table)


def test_variants_at_their_own_addresses_are_children(site, tmp_path):
    shop = GeneratedShop(12, 12)
    site.pages = shop.pages()
    for each in shop.products[:4]:
        page, paths = site.pages[shop.path(each)], [f"/p/{each.number + n}" for n in (100, 200)]
        for path, size in zip(paths, "SL", strict=True):
            site.pages[path] = page.replace(each.name, f"{each.name} ({size})").replace("PT-", f"P{size}-")
        links = "".join(f'<a href="{path}">Size</a>' for path in paths)
        site.pages[shop.path(each)] = page.replace("</article>", f"{links}</article>")
    tables = harvest(site.url, tmp_path).tables
    assert len(tables["products"]) == 12
    assert sorted(number_of(row["_parent"]) for row in tables["variants"]) == [0, 0, 1, 1, 2, 2, 3, 3]
    site.pages["/p/201"] = site.pages["/p/201"].replace(shop.products[1].price, "$5.00")
    assert [(c.table, c.new) for c in harvest(tmp_path, refresh=True).changes] == [("variants", "$5.00")]


def test_permalinks_are_set_aside_and_named_and_can_be_had(tmp_path):
    pages = reviewed_shop()
    for n in range(1, 24, 2):
        for m in range(3):
            words = prose(n * 50 + m, 20)
            pages[f"/p/{n}/reviews/{m}"] = framed(
                f'<figure class="one"><h1>{WORDS[(n + m) % 11].title()} find {n}{m}</h1>'
                f"<blockquote>{words}</blockquote><figcaption>{WORDS[m].title()} Smith</figcaption></figure>"
            )
    result = harvest(stored(tmp_path, pages))
    assert len(result.tables) == 2
    (name,) = re.findall(r"(\w+) \(36 rows; it only repeats products", " ".join(result.notes))
    assert len(harvest(tmp_path, table=name).tables[name]) == 36


def timeline(number, comments):
    said = "".join(
        f'<li class="entry"><a class="who" href="/u/{n}">{WORDS[n]}</a> <time>2024-05-{n + 1:02}</time>'
        f'<div class="words"><p>{prose(number * 50 + n, 14)}</p></div></li>'
        f'<li class="entry"><a class="who" href="/u/{n + 1}">{WORDS[n + 1]}</a> <time>2024-06-{n + 1:02}</time>'
        f'<span class="event">added {WORDS[(number + n) % 11]}</span></li>'
        for n in range(comments)
    )
    return job(number, more=f'<h2>Comments</h2><ol class="comments">{said}</ol>')


def test_events_are_a_table_apart_from_the_comments(tmp_path):
    pages = {"/": job_list(range(12))} | {f"/jobs/{n}": timeline(n, 2 + n % 3) for n in range(12)}
    _, comments, history = harvest(stored(tmp_path, pages)).tables.values()
    assert (len(comments), len(history), history.name) == (36, 36, "history")
    assert all(all(row.values()) for table in (comments, history) for row in table)
    assert Collection(tmp_path).edit_columns("history", name="events").name == "events"
    changes = harvest(stored(tmp_path, pages | {"/jobs/3": timeline(3, 3).replace("$1003", "$9")})).changes
    assert [(c.table, c.change, c.title) for c in changes] == [
        ("jobs", "changed", "Job 3"),
        *((name, "added", "Job 3") for name in (comments.name, "events")),
    ]


def test_what_recently_viewed_shows_is_no_column_and_no_change(tmp_path):
    products = harvest(stored(tmp_path, reviewed_shop())).tables["products"]
    names = {row["title"] for row in products}
    for row in products:
        assert not any(name in str(cell) for cell in row.values() for name in names - {row["title"]})
    pages = reviewed_shop(seen=(2, 7))
    pages["/p/3"] = pages["/p/3"].replace("PT-703", "PT-1")
    assert [change.new for change in harvest(stored(tmp_path, pages)).changes] == ["PT-1"]


def test_an_items_place_in_its_list_is_no_column_and_no_change(tmp_path):
    def pages(shift):
        shop = GeneratedShop(24, 12)
        found = shop.pages()
        for each in shop.products:
            place = f'<p class="position">{(each.number + shift) % 24 + 1} of 24</p>'
            found[shop.path(each)] = found[shop.path(each)].replace("</h1>", f"</h1>{place}")
        return found

    products = harvest(stored(tmp_path, pages(0))).tables["products"]
    assert not any("of 24" in str(cell) for row in products for cell in row.values())
    assert list(harvest(stored(tmp_path, pages(1))).changes or ()) == []


def test_an_unlisted_page_with_an_items_title_and_code_is_its_variant(tmp_path):
    shop = GeneratedShop(24, 12)
    pages = {path: html.replace("PT-", "PT-000") for path, html in shop.pages().items()}
    pages["/p/outlet/3"] = pages["/p/3"].replace(" g<", "0 g<")
    pages["/p/outlet/4"] = pages["/p/4"].replace("PT-000", "PT-999")
    tables = harvest(stored(tmp_path, pages)).tables
    assert len(tables["products"]) == 25
    assert [(row["_key"], row["_parent"]) for row in tables["variants"]] == [
        (f"{SITE}/p/outlet/3", f"{SITE}/p/3")
    ]


@pytest.mark.parametrize(("is_listed_with_it", "rows"), [(False, 24), (True, 26)])
def test_a_page_under_an_item_with_its_code_is_a_variant_unless_one_list_shows_both(
    tmp_path, is_listed_with_it, rows
):
    shop = GeneratedShop(24, 12)
    pages = {path: html.replace("PT-", "PT-000") for path, html in shop.pages().items()}
    shown = shop.products[3:5] * (1 + is_listed_with_it) + shop.products[8:14]
    pages["/lids"] = shop.list_page(shown)
    for n in (3, 4):
        pages["/lids"] = pages["/lids"].replace(f'"/p/{n}"', f'"/p/{n}/lid"', 1)
        pages[f"/p/{n}/lid"] = pages[f"/p/{n}"].replace(" g<", "0 g<")
    tables = harvest(stored(tmp_path, pages)).tables
    assert len(tables["products"]) == rows
    assert [number_of(row["_parent"]) for row in tables.get("variants", ())] == [3, 4][: 26 - rows]


def test_a_page_that_the_last_run_left_is_no_change_when_it_is_fetched(site, tmp_path):
    shop = GeneratedShop(24, 24)
    site.pages = shop.pages()
    for each in shop.products:  # views that say nothing of their own, of which a crawl tries only a few
        path = shop.path(each)
        site.pages[f"{path}/print"] = site.pages[path].replace("</h1>", "</h1><!-- print -->")
        site.pages[path] = site.pages[path].replace(
            "</article>", f'<a href="{path}/print">Print</a></article>'
        )
    harvest(site.url, tmp_path)
    site.pages["/p/12/print"] = site.pages["/p/12/print"].replace(" g<", "0 g<").replace("PT-", "QQ-")
    result = harvest(tmp_path, refresh=True, include=["/p/*", "/p/*/print"])
    assert any(row["_page"].endswith("/p/12/print") for table in result.tables.values() for row in table)
    assert list(result.changes) == []


def test_a_form_in_the_markup_of_articles_is_no_row_where_it_asks_not_to_be_indexed(site, tmp_path):
    def article(title, inner, head=""):
        return framed(f'<article class="product"><h1>{title}</h1>{inner}</article>', title, head=head)

    shop, noindex = GeneratedShop(24, 12), '<meta name="robots" content="noindex">'
    site.pages = {shop.path(each): shop.product_page(each) for each in shop.products}
    site.pages["/p/23"] = shop.product_page(shop.products[23], head=noindex)
    facts = '<table class="facts"><tr><th>Maker</th><td>{}</td></tr></table>'
    site.pages["/p/stub"] = article("A stub", facts.format("Unknown"))
    site.pages["/p/editor"] = article("Editing", facts.format("Yourself"), noindex)
    result = harvest([site.url + path for path in site.pages], tmp_path)
    pages = {row["_page"].removeprefix(site.url) for row in next(iter(result.tables.values()))}
    assert site.pages.keys() - pages == {"/p/editor"}
    assert [f"{site.url}/p/editor"] in result.leftovers.values()


def test_a_first_page_that_was_fetched_twice_while_its_counts_moved_gives_its_items_once(tmp_path):
    pages = GeneratedShop(24, 12).pages()
    pages["/?page=1"] = pages["/"].replace("Shelf ", "Shelf 1")
    assert len(harvest(stored(tmp_path, pages)).tables["products"]) == 24


def test_pages_headed_with_a_number_take_their_titles_from_the_list(tmp_path):
    shop = GeneratedShop(24, 12)
    pages = shop.pages()
    for each in shop.products:
        html = pages[shop.path(each)].replace(each.name, f"Lot {each.number}")
        pages[shop.path(each)] = html.replace("</table>", f"<tr><th>Wording<td>{each.name}</table>")
    table, *_ = harvest(stored(tmp_path, pages)).tables.values()
    assert [row["title"] for row in table] == [each.name for each in shop.products]


def test_forms_to_log_in_make_no_table(tmp_path):
    pages = GeneratedShop(24, 12).pages()
    for at, path in enumerate(["login", "signup", "password", "password/done", "login/help"]):
        form = f'<div class="box"><h2>{prose(at, 3)}</h2><p class="hint">{prose(at + 9, 9)}</p><form>'
        pages[f"/user/{path}"] = framed(f'{form}<input type="password"></form></div>', path)
    result = harvest(stored(tmp_path, pages))
    assert list(result.tables) == ["products"]
    assert any("forms to log in" in note for note in result.notes)


def test_a_link_to_a_form_under_each_item_is_no_column(tmp_path):
    shop = GeneratedShop(24, 12)
    pages = shop.pages()
    for path in map(shop.path, shop.products):
        pages[path] = pages[path].replace("</table>", f'<tr><th>Link<td><a href="{path}/ask">Ask</a></table>')
    table = harvest(stored(tmp_path, pages)).tables["products"]
    assert not any(str(cell).endswith("/ask") for row in table for cell in row.values())


def test_a_forms_token_is_in_no_template_and_no_table(tmp_path):
    def with_form(html, path):
        field = f'<input type="hidden" name="csrfmiddlewaretoken" value="zq7token{hash(path) % 9999}">'
        return html.replace("</table>", f"</table><form>{field}<button>Buy</button></form>")

    pages = {path: with_form(html, path) for path, html in GeneratedShop(24, 12).pages().items()}
    harvest(stored(tmp_path, pages))
    files = [path for name in ("templates", "tables", "rows") for path in (tmp_path / name).iterdir()]
    assert len(files) > 3
    assert not [path for path in files if b"zq7token" in path.read_bytes()]


def test_reviews_stay_a_table_where_one_loose_selector_finds_them_and_the_cards(tmp_path):
    shop = GeneratedShop(24, 12)
    pages = shop.pages()
    for n, path in enumerate(map(shop.path, shop.products)):
        posts = "".join(
            f'<li><article><h3><a href="{path}#r{k}">{prose(n + k, 3)}</a></h3><p>{prose(n * 9 + k, 20)}</p>'
            f"<p>By {WORDS[k]}</p><p>2024-03-{n + 1:02}</p></article></li>"
            for k in range(2 + n % 2)
        )
        cards = "".join(
            f'<li><article><h3><a href="{shop.path(each)}">{each.name}</a></h3><p>{each.price}</p>'
            f"<p>Shelf {each.number}</p><p>In stock</p></article></li>"
            for each in (shop.products[(n + step) % 24] for step in range(1, 7))
        )
        more = f'<h2>Reviews</h2><ol class="said">{posts}</ol><h2>Seen</h2><ul class="seen">{cards}</ul>'
        pages[path] = pages[path].replace("</main>", f"{more}</main>")
    assert len(harvest(stored(tmp_path, pages)).tables["reviews"]) == 60
