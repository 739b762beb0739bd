import pytest

from sitesift import (
    Collection,
    Merge,
    SitesiftError,
    Split,
    edit_columns,
    extract,
    harvest,
    learn,
    preview_column,
)
from tests.loopback import sitesift
from tests.made_up import saved

WOODS = ["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir", "Gorse", "Hazel"]


def stool(n):
    stock = ["Ready to ship, {} left", "Only {} left in the workshop"][n % 2].format(20 + 3 * n)
    return (
        f"<html lang=en><title>{WOODS[n]}</title><main><h1 data-lot='L{n}x'>{WOODS[n]} stool</h1>"
        f"<p class=price>£{n + 10}.50</p><p class=stock>{stock}</p>"
        f"<p class=maker>{WOODS[n - 1]}son/{WOODS[n - 2]}ton</p></main>"
    )


@pytest.fixture
def pages(tmp_path):
    return saved(tmp_path / "pages", [stool(n) for n in range(8)])


@pytest.fixture
def shop(pages, tmp_path):
    return harvest(tmp_path / "pages", tmp_path / "shop").folder


def column(folder, name):
    return [row[name] for row in next(iter(Collection(folder).tables.values()))]


def test_an_example_makes_a_column_of_part_of_a_text(pages):
    result = extract(pages, examples={"left": "23"})
    assert [row["left"] for row in next(iter(result.tables.values()))] == list(range(20, 44, 3))
    assert "left is filled in 100%" in result.notes[0]


def test_a_selector_makes_a_column_and_a_bad_one_is_named(pages):
    (table,) = extract(pages, selectors={"lot": "h1::attr(data-lot)"}).tables.values()
    assert [row["lot"] for row in table][:2] == ["L0x", "L1x"]
    for css, cause in (("h1[", "not a CSS selector"), ("aside", "finds nothing")):
        with pytest.raises(SitesiftError, match=cause):
            extract(pages, selectors={"lot": css})


def test_a_preview_starts_with_its_page_and_saves_nothing(shop):
    page, before = column(shop, "_page")[3], [path.read_bytes() for path in shop.glob("templates/*")]
    preview = preview_column(shop, "left", example="29", page=page)
    assert (preview.rows[0], preview.filled, len(preview.rows)) == ((page, "29"), 1, 8)
    assert [path.read_bytes() for path in shop.glob("templates/*")] == before


def test_a_column_taught_to_a_collection_outlives_the_next_harvest(shop, tmp_path):
    done = sitesift("columns", shop, "--example", "left=23", "--keep", "title,left")
    assert "filled in 100%" in done.stderr
    (tmp_path / "pages/1.html").write_text(stool(1).replace("23", "7"))
    harvest(tmp_path / "pages", shop)
    assert column(shop, "left")[:3] == [20, 7, 26]


def test_columns_are_split_merged_and_typed(shop):
    edit_columns(shop, examples={"maker": "Alderson/Hazelton"})
    edit_columns(shop, split=Split("maker", "/", ["who", "where"]), types={"price": "text"})
    edit_columns(shop, merge=Merge(["where", "who"], "credit"))
    assert (column(shop, "credit")[1], column(shop, "price")[1]) == ("Hazelton Alderson", "£11.50")
    edit_columns(shop, types={"price": "auto"})
    assert column(shop, "price")[1] == 11.5


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"types": {"price": "money"}}, "no type 'money'"),
        ({"split": Split("price", ".", ["pounds"])}, "two or more"),
        ({"merge": Merge(["price", "nope"], "both")}, "no column 'nope'"),
        ({"examples": {"left": "walnut"}, "hide": ["price"]}, "'walnut'"),
    ],
)
def test_a_bad_edit_is_named_and_saves_nothing(shop, edits, cause):
    before = [path.read_bytes() for path in shop.glob("templates/*")]
    with pytest.raises(SitesiftError, match=cause):
        edit_columns(shop, **edits)
    assert [path.read_bytes() for path in shop.glob("templates/*")] == before


def test_learning_again_keeps_a_taught_column_whose_example_is_gone(pages):
    earlier = learn(pages[:4], examples={"left": "23"})
    assert learn(pages[4:], edits_from=earlier).extract(stool(7), typed=True)[0]["left"] == 41


def test_fields_are_found_on_a_lone_page():
    (table,) = extract(stool(2), fields=["name", "price"]).tables.values()
    assert table.head()[0][:3] == ("Cedar stool", 12.5, "GBP")
