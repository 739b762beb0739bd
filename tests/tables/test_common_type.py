"""A field has one type, whatever notations and odd cells its sites have."""

from datetime import date

from sitesift import extract
from sitesift.cells.types import ColumnType
from sitesift.models import Page
from sitesift.tables.builder import TableBuilder, build_table, pack
from sitesift.tables.fields.common_type import as_one_value, common_type, in_one_notation, with_role
from sitesift.tables.table import TableColumn
from tests.extraction.made_up import NAMES, sentence


def gathered(name, *sites):
    """Each site is its language and its cells."""
    tables = [build_table("t", "t", [TableColumn("c", "text")], [{"c": c} for c in cells], [lang]) for lang, *cells in sites]  # fmt: skip
    columns = [with_role(table, table.columns[0], name) for table in tables]
    builder = TableBuilder("f", "f", [TableColumn(name, name)])
    for column, (_, *cells) in zip(columns, sites, strict=True):
        builder.add(pack([name], [{name: in_one_notation(cell, column.type)} for cell in cells]))
    return builder.table_typed_as({name: common_type(name, name, columns)})


def values(name, *sites):
    return [row[0] for row in gathered(name, *sites).rows()]


def test_what_one_site_leaves_unsettled_is_all_that_stays_text():
    sites = [("de", "1.299 €"), (None, "1.299 €"), ("en", "$1,299"), (None, "1.299,00"), ("en", "Call us"), ("en", "Now $5 (20% VAT)")]  # fmt: skip
    assert values("price", *sites) == [1299, "1.299 €", 1299, 1299, "Call us", 5]


def test_a_field_of_the_users_own_is_typed_though_a_site_has_words():
    assert values("doors", ("en", "3", "5"), ("en", "three", "five", "five")) == [
        3,
        5,
        "three",
        "five",
        "five",
    ]
    assert values("mileage", ("de", "120.000", "85.500"), ("en", "12.125", "1,200.5")) == [120000, 85500, 12.125, 1200.5]  # fmt: skip


def test_one_title_that_is_a_number_leaves_the_titles_text():
    assert values("title", ("en", "1984"), ("en", "Emma"), ("en", "Kim")) == ["1984", "Emma", "Kim"]


def test_dates_with_and_without_times_are_days():
    sites = [("en", "Published 3 March 2024, 10:15 CET"), ("en", "2024-03-04T10:00:00Z"), ("en-GB", "05/03/2024"), ("en", "05/03/2024")]  # fmt: skip
    assert values("date", *sites) == [date(2024, 3, 3), date(2024, 3, 4), date(2024, 3, 5), "05/03/2024"]


def test_sites_with_other_units_fill_a_column_with_one():
    table = gathered("weight", ("en", "684 g", "1,250 g"), ("de", "1,5 kg"))
    assert [row[:2] for row in table.rows()] == [(684, "g"), (1250, "g"), (1500, "g")]


def test_one_sites_list_leaves_the_field_typed():
    pages = [
        Page(f"https://{host}.example/p/{n}", f"<h1>{NAMES[n]}</h1><p>{sentence(n)}</p><dl><dt>Code<dd>K{n}<dt>Rating{rating.format(n=n)}</dl>".encode())
        for host, rating in (("one", "<dd>4.{n}"), ("two", "<dd><ul><li>3.{n} stars<li>Good value</ul>"))
        for n in range(1, 5)
    ]  # fmt: skip
    rows = extract(pages, fields=["title", "rating"]).tables["fields"]
    assert sorted(row["rating"] for row in rows) == [3.1, 3.2, 3.3, 3.4, 4.1, 4.2, 4.3, 4.4]
    assert (
        as_one_value(["4.8 out of 5", "(146,980)"], ColumnType("number", measure="rating")) == "4.8 out of 5"
    )


def test_lone_values_are_read_by_their_fields_meaning():
    assert values("review_count", ("en", "(1,204 reviews)"), (None, "1.204"), ("en", "17")) == [
        1204,
        1204,
        17,
    ]
    assert values("total_time", ("de", "1 Std. 5 Min."), ("en", "PT65M"), ("en", "45")) == [65, 65, 45]
    assert list(gathered("availability", ("de", "Ausverkauft"))) == [
        {"availability": "OutOfStock", "availability_text": "Ausverkauft"}
    ]
