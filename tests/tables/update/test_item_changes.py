"""One line for each real change, with the item's title."""

import re

import pytest

from sitesift.api.harvest import harvest
from sitesift.tables.update.admission import UNFIT
from tests.generated_shop import GeneratedShop, notice, number_of
from tests.made_up import framed, job_list, prose
from tests.tables.update.test_outline import reviewed_shop, reviews, stored, timeline


def lines(result):
    return sorted((c.change, number_of(c.key), c.column, c.new if c.column else None) for c in result.changes)


def edited(shop, edit):
    return {
        path: edit(html, number_of(path)) if "/p/" in path else html for path, html in shop.pages().items()
    }


@pytest.fixture
def refresh(site, tmp_path):
    def run(pages, **options):
        is_first, site.pages = not site.pages, pages
        return harvest(site.url, tmp_path, refresh=not is_first, **options)

    return run


def test_a_price_that_a_list_and_a_page_show_three_times_changes_once(refresh):
    shop = GeneratedShop(12, 6)

    def pages():
        prices = {each.number: each.price for each in shop.products}
        return edited(
            shop, lambda html, n: html.replace("</table>", f"<tr><th>With tax<td>{prices[n]}</table>")
        )

    refresh(pages())
    shop.products[3].cents = 999
    (change,) = refresh(pages()).changes
    assert (change.title, change.new) == (shop.products[3].name, "$9.99")


def test_a_new_review_has_its_products_title(tmp_path):
    pages = reviewed_shop()
    harvest(stored(tmp_path, pages))
    pages["/p/4"] = pages["/p/4"].replace(reviews(4, [3]), reviews(4, [3, 7]))
    pages["/p/5"] = pages["/p/5"].replace("$17.35", "$1.00")
    changes = harvest(stored(tmp_path, pages)).changes
    assert [(c.change, c.title) for c in changes] == [
        ("changed", "Fjord amber pot"),
        ("added", "Ember amber pot"),
    ]


def test_columns_narrow_the_list(refresh):
    shop = GeneratedShop(12, 6)
    refresh(shop.pages())
    shop.products[3].cents = 999
    result = refresh(edited(shop, lambda html, _: html.replace("PT-705", "PT-1")), columns=["title", "code"])
    assert lines(result) == [("changed", 5, "code", "PT-1")]


def test_what_our_own_visit_changes_is_no_change(refresh):
    shop = GeneratedShop(12, 6)

    def pages(visit):
        def edit(html, n):
            facts = (
                f"<tr><th>Opened<td>{n * 7 + visit}<tr><th>Page made in<td>{n * 3 + visit * 11 + 2}ms</table>"
            )
            return html.replace("</table>", facts)

        return edited(shop, edit)

    assert {"opened", "page_made_in"} <= set(refresh(pages(0)).tables["products"].names)
    assert lines(refresh(pages(1))) == []


def test_a_button_that_becomes_disabled_is_a_change(refresh):
    shop = GeneratedShop(12, 6)

    def pages(sold):
        button = "<button {}>Add to cart</button></article>"
        return edited(
            shop, lambda html, n: html.replace("</article>", button.format("disabled" * (n == sold)))
        )

    refresh(pages(None))
    ((change, number, _, new),) = lines(refresh(pages(4)))
    assert (change, number, new) == ("changed", 4, "disabled")


def test_an_item_that_leaves_its_list_but_keeps_its_page_stays(refresh):
    shop = GeneratedShop(12, 6)
    before = shop.pages()
    refresh(before)
    del shop.products[4]
    result = refresh(before | shop.pages())
    assert (lines(result), len(result.tables["products"])) == ([("changed", 4, "_listed", "no")], 12)


@pytest.mark.parametrize("says", ["discontinued", "its name", "an error"])
def test_an_unlisted_item_whose_page_no_longer_shows_it_is_removed(refresh, says):
    shop = GeneratedShop(12, 6)
    refresh(shop.pages())
    gone = shop.products.pop(4)
    shop.answers["/p/4"] = {
        "discontinued": notice("This pot is discontinued", in_frame=True),
        "its name": notice(gone.name, "We have stopped making this one.", in_frame=True),
        "an error": (500, "Oops"),
    }[says]
    for expected in ([("removed", 4, None, None)], []):
        result = refresh(shop.pages())
        assert (lines(result), len(result.tables["products"]), result.complete) == (expected, 11, True)
    shop.products.append(gone)
    shop.answers = {}
    assert lines(refresh(shop.pages())) == [("added", 4, None, None)]


def test_a_refresh_asks_only_for_pages_that_give_rows_or_lead_to_them(refresh, site):
    shop = GeneratedShop(12, 6)
    shop.answers["/"] = shop.list_page(shop.products[:6], links=["/about"])
    shop.answers["/about"] = framed(f"<h1>About us</h1><p>{prose(1, 200)}</p>", "About us")
    refresh(shop.pages())
    assert "/about" in site.requests
    site.requests.clear()
    assert refresh(shop.pages()).complete
    assert "/about" not in site.requests and "/p/11" in site.requests


def test_a_new_title_is_a_change_even_where_an_event_quotes_it(tmp_path):
    pages = {"/": job_list(range(12))} | {f"/jobs/{n}": timeline(n, 2 + n % 3) for n in range(12)}
    harvest(stored(tmp_path, pages))
    title = "Head of night baking"
    event = f'<li class="entry"><time>2024-07-01</time><span class="event">{title}</span></li></ol>'
    pages["/jobs/3"] = pages["/jobs/3"].replace("Job 3", title).replace("</ol>", event)
    assert ("title", title) in [(c.column, c.new) for c in harvest(stored(tmp_path, pages)).changes]


def test_a_list_that_links_to_where_the_reader_stopped_has_not_changed(refresh):
    shop = GeneratedShop(12, 6)
    refresh(shop.pages())
    shop.link_query = "?page=1#c{}"
    pages = shop.pages()
    result = refresh(pages | {f"{path}?page=1": html for path, html in pages.items() if "/p/" in path})
    assert (lines(result), len(result.tables["products"])) == ([], 12)


def test_links_that_come_and_go_with_the_session_are_no_columns_and_no_changes(refresh):
    shop = GeneratedShop(24, 12)

    def pages(visit):
        def edit(html, n):
            back = '<li><a class="back" href="/">Back to the list</a></li>' * ((n + visit) % 3 > 0)
            onward = f'<li><a class="next" href="/p/{(n + 1) % 24}">Next pot</a></li>'
            brand = '<tr><th>Brand<td><a href="/">Acme</a></table>'
            menu = f'<div class="nav"><h2>Around</h2><ul>{back}{onward}</ul></div><h1>'
            return html.replace("<h1>", menu).replace("</table>", brand)

        return edited(shop, edit)

    cells = {str(cell) for row in refresh(pages(0)).tables["products"] for cell in row.values()}
    assert "Acme" in cells
    assert cells.isdisjoint({"Back to the list", "Next pot"})
    assert lines(refresh(pages(1))) == []


def test_a_page_that_did_not_fit_is_not_sorted_again_for_a_new_token_but_joins_once_it_fits(tmp_path):
    shop = GeneratedShop(160, 5)
    pages = {path: shop.list_page(products) for path, products in shop.lists().items()}
    whole = shop.list_page(shop.products[:7])
    blank = re.sub(r'<ul class="cards">.*</ul>', lambda own: re.sub(r"(?<=>)[^<]+", "", own[0]), whole)
    blank = blank.replace("</h1>", f"</h1>{prose(1, 40)}")
    harvest(stored(tmp_path, pages))
    assert UNFIT in harvest(stored(tmp_path, {"/sale": blank})).leftovers
    stages = set()
    again = stored(tmp_path, {"/sale": f"{blank}<!-- token -->"})
    harvest(again, on_progress=lambda progress: stages.add(progress.stage))
    assert "Writing tables" in stages
    assert "Grouping" not in stages
    assert UNFIT not in harvest(stored(tmp_path, {"/sale": whole})).leftovers
