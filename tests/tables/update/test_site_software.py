"""Habits of forums and trackers that must cost no row, and make no false change."""

import json
import re

from sitesift.api.harvest import harvest
from sitesift.store import Store
from sitesift.tables.update.crawl_state import CrawlState
from sitesift.tables.update.ledger import Marks
from tests.crawler.sites import redirect
from tests.generated_shop import GeneratedShop
from tests.made_up import WORDS, framed, prose
from tests.tables.update.stored_sites import SITE, forum, stored


def test_a_topic_is_one_row_whether_its_link_leads_straight_to_it_or_to_its_first_unread_post(site, tmp_path):
    read = {
        path: html.replace("</section>", f'</section><a rel="next" href="{path}?page=2">Next</a>')
        if f"{path}?page=2" in forum()
        else html
        for path, html in forum().items()
    }
    site.pages = {
        path: re.sub(r'<h2><a href="/t/', '<h2><a href="/unread/', html) for path, html in read.items()
    }
    site.pages |= {f"/unread/{t}": redirect(f"/t/{t}" + "?page=2" * (t % 4 == 1)) for t in range(24)}
    site.pages |= {
        f"/t/{t}?page=2": read[f"/t/{t}?page=2"] + f'<a href="/t/{t}">1</a>' for t in range(1, 24, 2)
    }
    first = next(iter(harvest(site.url, tmp_path).tables.values()))
    assert {row["_key"] for row in first} == {f"{site.url.rstrip('/')}/t/{t}" for t in range(24)}
    site.pages |= {path: html for path, html in read.items() if path.startswith("/f/")}
    assert list(harvest(tmp_path, refresh=True).changes) == []


def test_a_further_page_of_an_item_that_goes_is_no_removed_item(site, tmp_path):
    shop = GeneratedShop(24, 24)
    site.pages = shop.pages()
    site.pages["/p/3?page=2"] = site.pages["/p/3"].replace("</article>", f"<!-- -->{prose(3, 40)}</article>")
    site.pages["/p/3"] = site.pages["/p/3"].replace("</main>", '<a rel="next" href="?page=2">Next</a></main>')
    (table,) = harvest(site.url, tmp_path).tables.values()
    assert len(table) == 24
    site.pages = shop.pages()
    result = harvest(tmp_path, refresh=True)
    assert not [change for change in result.changes if change.change == "removed"]


def bare(content):
    """The page of a program that heads every page with the project's name, and marks up little else."""
    menu = "".join(f'<a class="menu-{word}" href="/{word}">{word}</a>' for word in WORDS)
    return (
        '<title>Lantern project</title><div class="header"><div class="title"><h1>Lantern project</h1></div></div>'
        f'<div class="mainmenu">{menu}</div><div class="content">{content}</div><div class="footer">Made here</div>'
    )


def test_a_value_labelled_title_is_the_title_where_the_heading_is_the_sites_name(tmp_path):
    facts = "<table><tr><td>Title:<td>{}<tr><td>Status:<td>{}<tr><td>Owner:<td>{}</table>"
    pages = {f"/ticket/{n}": bare(facts.format(prose(n, 4), WORDS[n % 2], WORDS[n % 5])) for n in range(12)}
    (table,) = harvest(stored(tmp_path, pages, "/ticket/0")).tables.values()
    assert {row["title"] for row in table} == {prose(n, 4) for n in range(12)}


def test_the_start_pages_list_is_read_though_it_looks_like_the_sites_other_pages(tmp_path):
    rows = "".join(
        f'<tr><td><a href="/ticket/{n}">{prose(n, 4)}</a><td>{WORDS[n % 2]}<td>2024-03-{n + 1:02}'
        for n in range(25)
    )
    pages = {"/report": bare(f"<table>{rows}</table>")}
    pages |= {f"/log/{n}": bare(f"<table><tr><td>{prose(n, 30)}</table>") for n in range(30)}
    first = next(iter(harvest(stored(tmp_path, pages, "/report")).tables.values()))
    assert [row["_key"] for row in first] == [f"{SITE}/ticket/{n}" for n in range(25)]


def test_a_start_list_stays_with_its_items_pages_where_each_is_the_same_table_with_one_row(tmp_path):
    def table(numbers, linked):
        rows = "".join(
            f"<tr><td>{f'<a href=/db/lamps/{n}>{n}</a>' if linked else n}<td>{prose(n, 3)}<td>{n * 7} cm"
            for n in numbers
        )
        return framed(f"<h1>Lamps</h1><table><tr><th>id<th>name<th>height{rows}</table>", "Lamps")

    pages = {f"/db/lamps/{n}": table([n], False) for n in range(100, 160)}
    pages["/db/lamps"] = table(range(100, 160), True)
    first = next(iter(harvest(stored(tmp_path, pages, "/db/lamps")).tables.values()))
    assert sorted(int(row["id"]) for row in first) == list(range(100, 160))


def test_odd_pages_that_share_only_the_frame_are_no_rows_of_the_items(tmp_path):
    cell = "<tr><td class=label>{}:<td class=value>{}"
    pages = {
        f"/ticket/{n}": bare(
            f"<table>{cell.format('Title', prose(n, 4))}{cell.format('Notes', prose(-n - 1, 30))}</table>"
        )
        for n in range(20)
    }
    pages |= {f"/{word}": bare(f"<div class=note>{prose(n, 12)}</div>") for n, word in enumerate(WORDS[:4])}
    result = harvest(stored(tmp_path, pages, "/ticket/0"))
    assert len(next(iter(result.tables.values()))) == 20
    assert not any("does not fit" in reason for reason in result.leftovers)


def test_pages_that_only_a_passed_over_page_leads_to_are_no_change_though_they_link_to_each_other(tmp_path):
    with Store.open(
        stored(tmp_path, {f"/{name}": framed(name, name) for name in "abcdef"}), write=True
    ) as store:
        ids = {page.url[-1]: page.id for page in store.pages()}
        store.set_setting("passed_over", [ids["b"]])
        for source, targets in {"a": "be", "b": "cf", "c": "d", "d": "c", "e": "f"}.items():
            links = json.dumps([[ids[name], "", None] for name in targets])
            store.db.execute("INSERT OR REPLACE INTO links VALUES (?, ?)", (ids[source], links))
        left = CrawlState(store, Marks(0, 0, 0)).passed_over({f"{SITE}/a"})
    assert left == {f"{SITE}/{name}" for name in "bcd"}


def test_a_refresh_goes_no_further_from_the_start_list_than_the_first_run_did(site, tmp_path):
    shop = GeneratedShop(24, 24)
    site.pages = shop.pages()
    site.pages["/pots"] = site.pages.pop("/").replace("</main>", '<a href="/help/0">Help</a></main>')
    for n in range(150):
        onward = "".join(f'<a href="/help/{3 * n + step}">{WORDS[step]}</a>' for step in (1, 2, 3))
        site.pages[f"/help/{n}"] = framed(f"<h1>Help {n}</h1><p>{prose(n, 60)}</p>{onward}", f"Help {n}")
    for each in shop.products:  # the first run spends most of its spare requests on samples of these
        forms = [f"/{word}/{each.number}" for word in WORDS[:8]]
        site.pages |= dict.fromkeys(forms, framed("<form><input name=q></form>", "Form"))
        links = "".join(f'<a href="{form}">Form</a>' for form in forms)
        site.pages[shop.path(each)] = site.pages[shop.path(each)].replace("</main>", f"{links}</main>")
    harvest(f"{site.url}/pots", tmp_path)
    first = set(site.requests)
    site.requests.clear()
    assert list(harvest(tmp_path, refresh=True).changes) == []
    assert not {path for path in site.requests if path.startswith("/help")} - first


def test_a_guessed_folder_that_repeated_a_page_counts_as_passed_over(site, tmp_path):
    site.pages = GeneratedShop(24, 24).pages()
    site.pages["/p/"] = site.pages["/"]
    harvest(site.url, tmp_path)
    assert "/p/" in site.requests
    with Store.open(tmp_path) as store:
        (folder,) = store.db.execute("SELECT id FROM urls WHERE url = ?", (f"{site.url}/p/",)).fetchone()
        assert folder in store.setting("passed_over", [])


def test_links_to_the_previous_and_the_next_item_are_no_column(tmp_path):
    shop = GeneratedShop(24, 24)
    pages = shop.pages()
    for each in shop.products:
        links = '<a href="?go=back">« Previous</a>' * (each.number > 0) + '<a href="?go=on">Next »</a>'
        path = shop.path(each)
        maker = "<dl><dt>Maker</dt><dd>Next</dd></dl>"
        pages[path] = pages[path].replace("</h1>", f'</h1><div class="neighbours">{links}</div>{maker}')
    (table,) = harvest(stored(tmp_path, pages)).tables.values()
    assert {str(cell) for row in table for cell in row.values() if "Next" in str(cell)} == {"Next"}
