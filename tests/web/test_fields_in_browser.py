"""The Fields view, in Chromium."""

import pytest

import sitesift
from tests.web.served import served
from tests.web.test_corrections_in_browser import SELECT, card


@pytest.fixture
def rows(page, site, tmp_path):
    """The page shows the Fields view of a collection that was made earlier, and this gives its rows."""
    site.pages["/"] = f"<title>Lamps</title><ul>{''.join(map(card, range(1, 13)))}</ul>"
    sitesift.harvest(site.url, tmp_path / "c", fields=["title", "price", "docket"])
    with served(tmp_path / "c") as server:
        page.goto(server.address)
        page.get_by_role("link", name="Check the fields").click()
        yield lambda: list(sitesift.Collection(tmp_path / "c").tables["fields"])


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()


def test_a_field_is_blanked_unpinned_and_pinned(page, rows):
    assert "docket" in page.locator(".doubt").last.inner_text()
    page.get_by_role("link", name="£1.50").click()
    press(page, "Leave blank")
    assert rows()[0]["price"] is None
    page.get_by_role("link", name="not on this site").click()
    press(page, "Unpin")
    page.get_by_role("link", name="£1.50").click()
    press(page, "Keep")
    assert (rows()[0]["price"], "pinned" in page.get_by_role("link", name="£1.50").inner_text()) == (
        1.5,
        True,
    )


def test_the_table_of_fields_has_columns_to_type(page, rows):
    page.goto(page.url.replace("/fields", "/tables/fields"))
    page.get_by_role("link", name="Columns").click()
    page.get_by_label("Type of price").select_option("text")
    press(page, "Save columns")
    assert rows()[0]["price"] == "£1.50"


def test_a_missing_field_is_selected_in_the_page(page, rows):
    page.locator(".doubt", has_text="docket").get_by_role("link", name="Select in page").click()
    page.locator("iframe:not([aria-busy])").wait_for()
    page.frames[1].evaluate(SELECT, [".metal", 0, 4])
    page.get_by_text("Filled in 100%").wait_for()
    press(page, "Save column")
    page.get_by_role("heading", name="All sites").wait_for()
    assert [row["docket"] for row in rows()[:2]] == ["iron", "copper"]
