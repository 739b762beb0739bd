"""Correcting, reshaping and adding columns."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.api.collection import Collection
from sitesift.api.columns import edit_columns
from sitesift.api.harvest import harvest
from sitesift.web.views.columns import with_moves
from tests.web.served import served
from tests.web.shop import listing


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


@given(st.permutations("abcdef"), st.permutations("abcdef"))
def test_moves_are_replayed_on_the_present_order(present, after):
    before = list("abcdef")
    assert with_moves(before, before, after) == after
    assert with_moves(present, before, before) == present
    assert sorted(with_moves(present, before, after)) == before
