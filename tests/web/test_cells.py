"""From a table to its rows' places in their pages, and to a file."""

import re
from html import unescape

from sitesift.api.harvest import harvest
from tests.web.served import served
from tests.web.shop import listing, stock


def cell_links(server, table, name):
    """Those of the row that says `name`, with their texts."""
    row = next(row for row in server.ask(f"/tables/{table}").text.split("<tr>") if f">{name}<" in row)
    return [(unescape(href), text) for href, text in re.findall(r'<a href="(/cell/[^"]+)"[^>]*>([^<]*)', row)]


def items_in_panel(server, link):
    panel = server.follow(link).text.partition("This row of")[2].partition("</aside>")[0]
    return set(re.findall(r"Lamp number \d+", panel))


def test_every_cell_of_a_joined_row_opens_its_own_item_even_if_blank_or_never_fetched(tmp_path, site):
    stock(site, 8)
    del site.pages["/item/6"]
    table = max(harvest(site.url, tmp_path / "shop").tables.values(), key=lambda table: len(table.shown))
    with served(tmp_path / "shop") as server:
        for name in ("Lamp number 4", "Lamp number 6"):
            links = cell_links(server, table.name, name)
            assert "" in dict(links).values()
            assert [items_in_panel(server, link) for link, _ in links] == [{name}] * len(links)


def test_a_link_from_before_a_refresh_opens_the_same_item_or_none(tmp_path, site):
    site.pages = {"/": listing(range(3, 12))}
    (table,) = harvest(site.url, tmp_path / "shop").tables
    with served(tmp_path / "shop") as server:
        stays, goes = (cell_links(server, table, f"Lamp number {n}")[0][0] for n in (5, 6))
        site.pages = {"/": listing([1, 2, 3, 4, 5, *range(7, 12)])}
        server.run("/resume", {"refresh": ""})
        assert items_in_panel(server, stays) == {"Lamp number 5"}
        assert items_in_panel(server, goes) == set()


def test_a_download_follows_the_filter_and_the_sort(tmp_path, site):
    site.pages = {"/": listing(range(1, 9))}
    (table,) = harvest(site.url, tmp_path / "shop").tables.values()
    price = next(column.id for column in table.shown if column.name == "price")
    with served(tmp_path / "shop") as server:
        page = server.ask(f"/tables/{table.name}?q=%3E6&in={price}&sort={price}&down=1").text
        rows = server.ask(unescape(re.search(r'href="([^"]+format=csv[^"]*)', page)[1])).text
    assert re.findall(r"^Lamp number (\d)", rows, re.MULTILINE) == ["8", "7", "6"]
