"""The page as people use it, in Chromium."""

import json
import threading

import openpyxl

from sitesift.api.collection import Collection
from sitesift.api.harvest import harvest
from sitesift.demo.shop import Shop
from tests.loopback import Site
from tests.web.conftest import PATIENCE
from tests.web.served import served


def headings(page):
    page.locator("table.grid").wait_for()
    return [text.strip() for text in page.locator("thead .row:first-child").all_inner_texts()]


def test_an_empty_folder_leads_to_a_corrected_workbook(page, tmp_path):
    with Shop() as shop, served(tmp_path / "shop") as server:
        page.goto(server.address)
        page.get_by_label("Site URL").fill(shop.url)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Download workbook").wait_for()

        page.goto(f"{server.origin}/columns/products")
        page.get_by_label("Name of sku").fill("article")
        page.get_by_label("Show finish").uncheck()
        page.get_by_label("Put price first").click()
        page.get_by_role("button", name="Save columns").click()
        assert headings(page)[0] == "price"
        assert "finish" not in headings(page)

        # By keyboard: sort by price, and open the cheapest in its page.
        cheapest = min(shop.products.values(), key=lambda product: product.price)
        page.locator("thead a").first.focus()
        with page.expect_navigation():
            page.keyboard.press("Enter")
        page.locator("[aria-sort] a:focus").wait_for()
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        stored = page.frame_locator("iframe")
        assert f"£{cheapest.price:.2f}" in stored.locator("[data-sift=chosen]").inner_text()

        stored.locator("[data-sift=hidden]", has_text="finish").click(position={"x": 3, "y": 5})
        page.get_by_role("button", name="Show column").wait_for()
        page.get_by_label("Column name").fill("metal")
        page.get_by_role("button", name="Show column").click()
        page.get_by_text("Saved to the template").wait_for()

        shop.set_price(cheapest.sku, 1.25)
        page.goto(server.address)
        page.get_by_role("button", name="Refresh").click()
        page.get_by_role("link", name="See the changes").click()
        assert page.locator("ins").first.inner_text() == "£1.25"

        page.goto(server.address)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download workbook").click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    header, *rows = openpyxl.load_workbook(tmp_path / "shop.xlsx")["products"].values
    assert header[0] == "price"
    assert "metal" in header
    prices = {row[header.index("article")]: row[0] for row in rows}
    assert prices == {sku: product.price for sku, product in shop.products.items()}


def test_a_harvest_is_watched_stopped_and_resumed(page, tmp_path, site):
    go_on = threading.Event()

    def chapter(number):
        def answer(_):
            if number == 3:
                go_on.wait(PATIENCE / 1000)
            onward = f'<a href="/{number + 1}.html">next</a>' if number < 12 else ""
            return f'<h1>Brass lamp {number}</h1><p>Chapter {number}</p><a href="/lost.html">lost</a>{onward}'

        return answer

    site.pages = {f"/{number}.html": chapter(number) for number in range(1, 13)}
    with served(tmp_path / "book") as server:
        page.goto(server.address)
        page.get_by_label("Site URL").fill(f"{site.url}/1.html")
        page.get_by_label("Topic").fill("brass lamp")
        page.get_by_role("button", name="Start harvest").click()
        page.locator("[data-live] .plot").wait_for()
        page.get_by_role("button", name="Stop").click()
        go_on.set()
        page.get_by_text("Stopped").wait_for()
        assert int(page.locator("#pages").inner_text()) < 12
        page.get_by_role("button", name="Resume").click()
        page.get_by_text("Complete", exact=True).wait_for()
        assert page.locator("#pages").inner_text() == "12"
        assert "404" in page.locator(".bars").inner_text()


def test_a_stored_page_neither_runs_nor_loads_anything(page, tmp_path):
    with Site() as other:
        live = f"""<base href="{other.url}/"><meta http-equiv="refresh" content="0;url={other.url}/moved">
            <link rel="stylesheet" href="{other.url}/a.css"><link rel="prefetch" href="{other.url}/next">
            <style>@import "{other.url}/b.css"; body {{ background: u\\72l({other.url}/c.png) }}</style>
            <script>document.title = top.document.title = "ran"; fetch("{other.url}/ran")</script>
            <body onload="document.title = 'ran'"><img src="{other.url}/d.png" srcset="{other.url}/e.png 2x">
            <iframe src="{other.url}/f"></iframe><video poster="{other.url}/g.png"></video>
            <svg><image href="{other.url}/h.png"/></svg><object data="{other.url}/i"></object>
            <p style="background: url('{other.url}/j.png')"><a href="{other.url}/k" target="_top">Away</a>"""
        items = "".join(
            f'<li class="item"><b class="name">&lt;i&gt;Lamp {n}</b> <span class="price">${n}.50</span></li>'
            for n in range(1, 9)
        )
        (tmp_path / "lamps.html").write_text(f"{live}<ul>{items}</ul>", encoding="utf-8")
        harvest(tmp_path / "lamps.html", tmp_path / "lamps")
        (name,) = Collection(tmp_path / "lamps").tables
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        with served(tmp_path / "lamps") as server:
            page.goto(server.address)
            page.goto(f"{server.origin}/tables/{name}")
            page.get_by_role("link", name="<i>Lamp 3").first.click()
            stored = page.frame_locator("iframe")
            assert stored.locator("[data-sift=chosen]").inner_text().startswith("<i>Lamp 3")
            stored.get_by_text("Away").click()
            page.goto(page.frames[1].url, wait_until="networkidle")  # outside the frame too
            assert page.title() == "Stored page"
    assert other.requests == []
    assert [url for url in requested if not url.startswith((server.origin, "data:"))] == []


def test_the_focus_stays_in_sight_after_a_sort_and_above_the_save_bar(page, tmp_path, site):
    records = [
        {"name": f"Lamp number {n}"}
        | {f"measure_{k}": n * 37 + ord(k) * n * n for k in "abcdefghijklmnopqrstuvwx"}
        for n in range(1, 9)
    ]
    site.pages = {"/": (200, json.dumps(records), {"Content-Type": "application/json"})}
    name = next(iter(harvest(site.url, tmp_path / "wide").tables))
    is_in_sight = """() => {
        const box = document.activeElement.getBoundingClientRect();
        return document.activeElement.contains(document.elementFromPoint(box.x + 9, box.bottom - 2));
    }"""
    with served(tmp_path / "wide") as server:
        page.goto(server.address)
        page.goto(f"{server.origin}/tables/{name}")
        page.get_by_role("link", name="measure_w").click()
        page.locator("[aria-sort] a:focus").wait_for()
        assert page.evaluate(is_in_sight)
        page.goto(f"{server.origin}/columns/{name}")
        for box in page.locator(".editor [type=text]").all():
            box.focus()
            assert page.evaluate(is_in_sight)
