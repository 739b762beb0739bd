"""A cell's value can be seen in its stored page, whatever the page does. The checks are the benchmark's."""

from pathlib import Path

import pytest

from sitesift.api.harvest import harvest
from tests.web.served import served
from tests.web.shop import listing

LOOK = (Path(__file__).parents[2] / "benchmarks/stored_pages.js").read_text(encoding="utf-8")
BANNER = (
    '<div style="position: fixed !important; inset: 0; z-index: 99; background: #000">We use cookies</div>'
)
OBSTACLES = {
    "blanked without scripts": "<noscript><style>body { display: none }</style></noscript>",
    "hidden by a style sheet": "<style>html { opacity: 0 } .price { display: none !important }</style>",
    "folded away": "<style>ul { height: 0; overflow: hidden } li { visibility: hidden }</style>",
    "under a banner": BANNER,
    "under a picture": '<style>li::after { content: ""; position: absolute; inset: 0; background: #888 }</style>',
    "under a neighbour": "<style>li { display: grid } li > * { grid-area: 1 / 1; background: #fff }</style>",
    "too small": "<style>.price { font-size: 0 }</style>",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    home = tmp_path_factory.mktemp("obstacles")
    for number, obstacle in enumerate(OBSTACLES.values()):
        items = listing(range(100 * number + 100, 100 * number + 140))
        (home / f"{number}.html").write_text(f"<body>{items}{obstacle}", encoding="utf-8")
    table = next(iter(harvest(sorted(home.glob("*.html")), home / "shop").tables))
    with served(home / "shop") as server:
        yield server, table


@pytest.mark.parametrize("number", range(len(OBSTACLES)), ids=list(OBSTACLES))
def test_the_chosen_value_is_visible_uncovered_and_in_its_row(page, shop, number):
    server, table = shop
    item = 100 * number + 130
    page.goto(server.address)
    page.goto(f"{server.origin}/tables/{table}?q=number+{item}")
    page.get_by_role("link", name=f"{item}.50").click()
    page.locator("iframe:not([aria-busy])").wait_for()
    seen = page.evaluate(LOOK, [[f"lampnumber{each}" for each in (item, item - 1, item + 1)]])
    assert (seen["text"], seen["uncovered"], seen["nearest"]) == (f"£{item}.50", True, True)
    assert f"Lamp number {item}" in seen["panel"]


def test_a_click_takes_the_innermost_value(page, shop):
    server, _ = shop
    page.goto(server.address)
    page.goto(f"{server.origin}/pages/1")
    page.locator("iframe:not([aria-busy])").wait_for()
    page.frame_locator("iframe").get_by_text("Shade 309").click()
    assert page.locator(".value").inner_text() == "Shade 309"
