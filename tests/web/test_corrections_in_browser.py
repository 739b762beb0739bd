"""Filtering and correcting a table, in Chromium."""

import pytest

import sitesift
from tests.web.served import served

METALS = ["brass", "iron", "copper"]
SELECT = """([selector, from, to]) => {
    const walker = document.createTreeWalker(document.querySelector(selector), NodeFilter.SHOW_TEXT);
    const letters = [];
    while (walker.nextNode()) {
        const node = walker.currentNode;
        if (!node.parentElement.matches("[data-sift-name]")) letters.push(...[...node.data].map((_, at) => [node, at]));
    }
    getSelection().setBaseAndExtent(...letters[from], letters[to - 1][0], letters[to - 1][1] + 1);
}"""


def card(n):
    sizes = f"{n + 10} by {n + 10 if n == 1 else n + 40}"
    return f"""<li class=lamp><h3>Lamp number {n} - {METALS[n % 3]} edition</h3><b class=price>£{n}.50</b>
        <p class=metal>{METALS[n % 3]}</p><p class=note>Shipped in a box of {sizes} inches from our shop</p></li>"""


@pytest.fixture
def lamps(page, tmp_path):
    """The page shows the table, and this gives its rows."""
    (tmp_path / "a.html").write_text(
        f"<title>Lamps</title><ul>{''.join(map(card, range(1, 13)))}</ul>", "utf-8"
    )
    (name,) = sitesift.harvest(tmp_path / "a.html", tmp_path / "c").tables
    with served(tmp_path / "c") as server:
        page.goto(server.address)
        page.goto(f"{server.origin}/tables/{name}")
        yield lambda: list(sitesift.Collection(tmp_path / "c").tables[name])


def add_filter(page, column, relation, value):
    page.get_by_label("Column to filter by").select_option(label=column)
    page.get_by_label("Condition").select_option(label=relation)
    page.get_by_label("Filter rows").fill(value)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def save_columns(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Save columns").click()


def test_filters_combine_and_outlast_a_save(page, lamps):
    add_filter(page, "metal", "is not", "iron")
    add_filter(page, "price", "is less than", "7")
    assert page.locator("tbody tr").count() == 4
    page.get_by_role("link", name="Columns").click()
    page.get_by_label("Show _key").uncheck()
    save_columns(page)
    assert (page.locator("tbody tr").count(), "_key" in lamps()[0]) == (4, False)
    with page.expect_navigation():
        page.get_by_label("Remove the filter metal is not iron").click()
    assert page.locator("tbody tr").count() == 6


def test_a_split_is_previewed_saved_and_removed(page, lamps):
    page.get_by_role("link", name="Columns").click()
    page.get_by_label("Column to split").select_option(label="price")
    page.get_by_text("No cell of price has two parts").wait_for()
    page.get_by_label("At this text").fill(".")
    page.get_by_label("Names of the parts").fill("pounds, pence")
    page.get_by_role("columnheader", name="pence").wait_for()
    save_columns(page)
    assert lamps()[0]["pence"] == 50
    page.get_by_role("link", name="Columns").click()
    page.get_by_label("Remove pence").check()
    save_columns(page)
    assert "pence" not in lamps()[0]


@pytest.mark.parametrize(("start", "second"), [(20, 12), (26, 42)])
def test_of_two_equal_texts_the_selected_one_is_taken(page, lamps, start, second):
    page.locator("tbody a").first.click()
    page.locator("iframe:not([aria-busy])").wait_for()
    page.frames[1].evaluate(SELECT, [".note", start, start + 2])
    page.get_by_text("Filled in 100%").wait_for()
    assert page.locator("#preview .preview li > :first-child").nth(1).inner_text() == str(second)


def test_a_column_is_renamed_only_after_a_question(page, lamps):
    page.locator("tbody a").first.click()
    page.get_by_text("New column").first.click()
    page.get_by_label("Text in this page").fill("£3.50")
    page.get_by_label("Name of the new column").fill("amount")
    page.keyboard.press("Enter")
    page.get_by_text("Rename it to amount?").wait_for()
    assert "price" in lamps()[0]
    page.get_by_role("button", name="Rename and save").click()
    page.locator("th.new").wait_for()
    assert lamps()[0]["amount"] == 1.5


def test_a_preview_that_fails_says_so(page, lamps):
    page.locator("tbody a").first.click()
    page.route("**/preview?*", lambda route: route.abort())
    page.get_by_text("New column").first.click()
    page.get_by_label("Text in this page").fill("brass")
    page.locator("#preview:not([aria-busy])").get_by_text("No preview could be made").wait_for()


def test_a_search_hit_opens_at_its_words(page, tmp_path):
    filler = "".join(
        f"<p>Paragraph {n} tells of the lamps that were made in the town.</p>" for n in range(300)
    )
    (tmp_path / "a.html").write_text(
        f"<title>Lamps</title><main>{filler}<p>The pewter one was lost.</p>{filler}"
    )
    sitesift.add(tmp_path / "a.html", tmp_path / "c")
    with served(tmp_path / "c") as server:
        page.goto(server.address)
        page.goto(f"{server.origin}/search?q=pewter")
        page.locator(".hits a").click()
        page.locator("iframe:not([aria-busy])").wait_for()
        top = page.frames[1].get_by_text("pewter").evaluate("(found) => found.getBoundingClientRect().top")
        assert 0 < top < 700
