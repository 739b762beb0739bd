import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesift.errors import SitesiftError
from sitesift.tables import database, lookup
from sitesift.tables.builder import build_table
from sitesift.tables.query import Condition, Query, find_rows
from sitesift.tables.table import TableColumn

ROWS = [
    {"name": "zinc", "price": "£9.00", "added": "2 May 2024"},
    {"name": "Café", "added": "1 June 2023"},
    {"name": ["brass", "cafe"], "price": "£1,100.00"},
    {"price": "£20.00", "added": "1 January 2025"},
]


def saved(folder, rows, names=("name", "price", "added")):
    return database.save_tables(folder, [build_table("t", "t", [TableColumn(n, n) for n in names], rows)])[0]


@pytest.fixture(params=["small", "large"])
def table(request, tmp_path, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(database, "_LARGE_BYTES", 0)
    return saved(tmp_path, ROWS)


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        (Query(), [0, 1, 2, 3]),
        (Query(sort="name"), [2, 1, 0, 3]),
        (Query(sort="price"), [0, 3, 2, 1]),
        (Query(sort="price", descending=True), [2, 3, 0, 1]),
        (Query(sort="added"), [1, 0, 3, 2]),
        (Query([Condition("CAFE")], sort="name"), [2, 1]),
        (Query([Condition("1100")]), [2]),
        (Query([Condition("20", "price")]), [3]),
        (Query([Condition(">= 20", "price")]), [2, 3]),
        (Query([Condition("<2024-05-02", "added")]), [1]),
        (Query([Condition("£1,100.00")]), [2]),
        (Query([Condition("<£20", "price")]), [0]),
        (Query([Condition("2 May 2024")]), [0]),
        (Query([Condition("nowhere")]), []),
        (Query([Condition("cafe", "name", "is")]), [1, 2]),
        (Query([Condition("caf", "name", "is")]), []),
        (Query([Condition("zinc", "name", "is not")]), [1, 2, 3]),
        (Query([Condition("", "price", "is")]), [1]),
        (Query([Condition("20", "price", "is")]), [3]),
        (Query([Condition("2024-05-02", "added", "is")]), [0]),
        (Query([Condition("", "name", "is not"), Condition("10", "price", ">")]), [2]),
        (Query([Condition("z", "", "does not contain"), Condition("100", "price", "<=")]), [3]),
    ],
)
def test_rows_sort_and_filter_by_their_typed_values(table, query, numbers):
    assert find_rows(table, query, 0, 10).numbers == numbers


def test_a_page_of_rows_comes_with_the_total(table):
    found = find_rows(table, Query(sort="price"), 1, 2)
    assert (found.total, list(found.cells["price"])) == (4, ["£20.00", "£1,100.00"])


def test_a_comparison_that_cannot_be_read_says_how_to_write_it(table):
    with pytest.raises(SitesiftError, match=">2024-03-01"):
        find_rows(table, Query([Condition(">May", "added")]), 0, 10)


@pytest.mark.parametrize(("within", "advice"), [("name", "Set its type"), ("", "choose the column")])
def test_a_comparison_with_text_is_not_an_empty_result(table, within, advice):
    with pytest.raises(SitesiftError, match=advice):
        find_rows(table, Query([Condition("<50", within)]), 0, 10)


@given(st.lists(st.text("abя", min_size=1, max_size=12), max_size=30), st.text("abя", min_size=1, max_size=4))
def test_text_queries_agree_with_python(tmp_path_factory, texts, needle):
    table = saved(tmp_path_factory.mktemp("query"), [{"name": text} for text in texts], ["name"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lookup, "_WINDOW", 7)
        for text in (needle, ""):
            expected = sorted((n for n, cell in enumerate(texts) if text in cell), key=texts.__getitem__)
            assert (
                find_rows(table, Query([Condition(text)] * bool(text), sort="name"), 0, 99).numbers
                == expected
            )
