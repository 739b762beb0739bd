"""Correcting, reshaping and adding columns."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.api.collection import Collection
from sitesift.api.columns import edit_columns
from sitesift.api.harvest import harvest
from sitesift.web.views.columns import with_moves
from tests.web.served import served
from tests.web.shop import listing, stock


@pytest.fixture
def editor(page, tmp_path, site):
    """The Columns page of a table named lamps. It gives a function that saves, and returns the table."""
    site.pages = {"/": listing(range(1, 9))}
    (name,) = harvest(site.url, tmp_path / "shop").tables
    edit_columns(tmp_path / "shop", name, name="lamps", order=["name", "price", "colour", "badge"])

    def save():
        page.get_by_role("button", name="Save columns").click()
        page.locator("table.grid").wait_for()
        return next(iter(Collection(tmp_path / "shop").tables.values()))

    with served(tmp_path / "shop") as server:
        page.goto(server.address)
        page.goto(f"{server.origin}/columns/lamps")
        yield save


def names(table):
    return [column.name for column in table.shown if not column.name.startswith("_")]


def test_a_few_columns_are_kept_typed_and_reordered_by_dragging_and_by_keys(page, editor):
    page.get_by_role("button", name="Hide all").click()
    for name in ("name", "price", "badge"):
        page.get_by_label(f"Show {name}", exact=True).check()
    page.get_by_label("Move badge").drag_to(page.get_by_label("Move name"), target_position={"x": 9, "y": 2})
    page.get_by_label("Move name").press("ArrowDown")
    page.get_by_label("Type of price").select_option("text")
    table = editor()
    assert (names(table), next(iter(table))["price"]) == (["badge", "price", "name"], "£1.50")


def test_an_older_tab_undoes_no_newer_edit(page, editor, tmp_path):
    edit_columns(tmp_path / "shop", rename={"price": "cost"}, hide=["badge"], order=["colour"], name="..")
    page.get_by_label("Name of name").fill("lamp")
    table = editor()
    assert (table.name, names(table)[:3], "badge" in names(table)) == (
        "..",
        ["colour", "lamp", "cost"],
        False,
    )


def test_a_refused_form_keeps_what_was_entered(page, editor):
    page.get_by_label("Name of name").fill("colour")
    page.get_by_label("Show badge").uncheck()
    page.get_by_role("button", name="Save columns").click()
    assert "already has a column" in page.get_by_role("alert").inner_text()
    page.get_by_label("Name of colour").fill("shade")
    assert names(editor())[:3] == ["colour", "price", "shade"]


def test_a_column_is_split_and_two_are_merged(page, editor):
    page.get_by_label("Column to split").select_option(label="colour")
    page.get_by_label("Names of the parts").fill("word, shade")
    page.get_by_label("First column").select_option(label="name")
    page.get_by_label("Second column").select_option(label="badge")
    page.get_by_label("Name of the merged column").fill("offer")
    row = next(iter(editor()))
    assert (row["word"], row["shade"], row["offer"]) == ("Shade", 3, "Lamp number 1 Sale 1")


def test_selected_text_is_previewed_and_becomes_a_column(page, tmp_path, site):
    stock(site, 8)
    harvest(site.url, tmp_path / "shop")
    with served(tmp_path / "shop") as server:
        page.goto(server.address)
        page.goto(f"{server.origin}/search?q=%22Works+21%22")
        page.get_by_role("link", name="Lamp number 3").click()
        page.locator("iframe:not([aria-busy])").wait_for()
        assert page.frames[1].evaluate("window.find('43')")  # in "13 by 43"
        assert {"41", "43", "48"} <= set(page.locator(".preview").inner_text().split())
        page.get_by_label("Name of the new column").fill("depth")
        page.get_by_role("button", name="Save column").click()
        assert "depth" in page.locator("th.new").inner_text()
    table = next(table for table in Collection(tmp_path / "shop").tables.values() if "depth" in table.names)
    assert [row["depth"] for row in table] == list(range(41, 49))


def test_of_two_equal_texts_the_selected_one_makes_the_column(page, tmp_path, site):
    cards = (
        f"<li><h3>Lamp {n}</h3><p>Width {n + 20} cm</p><div>Lasts {n * n + 20} hours</div>"
        for n in range(1, 9)
    )
    site.pages = {"/": f"<ul>{''.join(cards)}</ul>"}
    harvest(site.url, tmp_path / "shop")
    with served(tmp_path / "shop") as server:
        page.goto(server.address)
        page.goto(f"{server.origin}/pages/1")
        page.locator("iframe:not([aria-busy])").wait_for()
        assert page.frames[1].evaluate("window.find('21') && window.find('21')")
        assert "84" in page.locator(".preview").inner_text().split()


@given(st.permutations("abcdef"), st.permutations("abcdef"))
def test_moves_are_replayed_on_the_present_order(present, after):
    before = list("abcdef")
    assert with_moves(before, before, after) == after
    assert with_moves(present, before, before) == present
    assert sorted(with_moves(present, before, after)) == before
