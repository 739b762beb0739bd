from datetime import UTC, date, datetime

import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from hypothesis import given
from hypothesis import strategies as st

from sitesift.tables.builder import TableBuilder, build_table, pack
from sitesift.tables.table import TableColumn

LANGUAGES = ["en", "en-GB", "en-IN", "de", "de-CH", "fr", "es", "pt-BR", "ru", "pl", "sv", "it", "nl", "ja"]


def column_of(values, language=None, name="value", known=None):
    rows = [{"c": value} for value in values]
    return build_table("t", "t", [TableColumn("c", name)], rows, [language], known and {"c": known})


def typed(values, language=None, **options):
    return [row[0] for row in column_of(values, language, **options).rows()]


@pytest.mark.parametrize(
    ("values", "language", "expected"),
    [
        (["1", "20", "-3", "−4", None], None, [1, 20, -3, -4, None]),
        (["1,299", "12.5", ".5"], None, [1299, 12.5, 0.5]),
        (["1,299", "12,5"], "en", [1.299, 12.5]),
        (["1,299", "15"], "en", [1299, 15]),
        (["1.299", "15"], "de-DE", [1299, 15]),
        (["1 234 567", "12"], None, [1234567, 12]),
        (["12,34,567"], None, [1234567]),
        (["0.549", "1.000"], None, [0.549, 1]),
        (["12.5%", "-3 %"], None, [12.5, -3]),
        (["2024-03-04"], None, [date(2024, 3, 4)]),
        (["01/02/2024", "13/02/2024"], "en-US", [date(2024, 2, 1), date(2024, 2, 13)]),
        (["01/02/2024", "02/13/2024"], "de", [date(2024, 1, 2), date(2024, 2, 13)]),
        (["01.02.2024"], "de", [date(2024, 2, 1)]),
        (["01/02/2024"], "en-GB", [date(2024, 2, 1)]),
        (["Monday, March 4th, 2024", "4 Sept. 2024"], None, [date(2024, 3, 4), date(2024, 9, 4)]),
        (["4 mar 2024", "mar, 2 de abril de 2024"], "es", [date(2024, 3, 4), date(2024, 4, 2)]),
        (["March 4, 2024 at 12:05 am"], "en", [datetime(2024, 3, 4, 0, 5)]),
        (["2024-03-04T10:00:00+01:00"], None, [datetime(2024, 3, 4, 9, tzinfo=UTC)]),
    ],
)
def test_a_column_that_reads_one_way_is_typed(values, language, expected):
    assert typed(values, language) == expected


@pytest.mark.parametrize(
    ("values", "language"),
    [
        (["01234", "12345"], "en"),
        (["9780306406157", "12"], "en"),
        (["978-0-306-40615-7"], "en"),
        (["+4930123456", "+331234567"], "de"),
        (["612 345 678", "698 765 432"], "es"),
        (["5551234", "5559876"], "en"),
        (["192.168.100.200"], "de"),
        (["3.9", "3.10"], "en"),
        (["1.2.3"], "en"),
        (["1,299"], None),
        (["1,5", "2.5"], "en"),
        (["1.299 €"], "en"),
        (["1.299 €", "$5.50"], "en"),
        (["1,2,3"], "en"),
        (["1e5", "0x10", "NaN", "inf"], "en"),
        (["1,234,567,890,123,456,789"], "en"),
        (["PHP 8", "PHP 7"], "en"),
        (["12 kg"], "en"),
        (["$5M"], "en"),
        (["$5", "7"], "en"),
        (["$10 - $20"], "en"),
        (["01/02/2024", "03/04/2024"], "en"),
        (["01/02/2024"], "en-US"),
        (["01/02/2024"], None),
        (["13/02/2024", "02/13/2024"], "en-GB"),
        (["13/02/24"], "en-GB"),
        (["2024-02-30"], "en"),
        (["March 2024"], "en"),
        (["before 4 March 2024"], "en"),
        (["4-6 March 2024"], "en"),
        (["1403/01/02"], "fa"),
        ([["1", "2"], "3"], "en"),
    ],
)
def test_codes_and_doubtful_values_stay_text(values, language):
    assert typed(values, language) == values


@pytest.mark.parametrize("name", ["zip", "postal_code", "version", "product_id", "phone_number", "sku"])
def test_figures_under_the_name_of_a_code_stay_text(name):
    assert typed(["12345", "3.5"], "en", name=name) == ["12345", "3.5"]


def test_a_price_is_a_number_with_its_currency_beside_it():
    table = column_of(
        ["1.299,00 €", "$1,299.00", "CHF 1’299.–", "-£5", "Â£5.10", "4,99 €*", None], name="price"
    )
    assert table.names == ["price", "price_currency"]
    assert list(table.rows()) == [
        (1299, "EUR"), (1299, "$"), (1299, "CHF"), (-5, "GBP"), (5.1, "GBP"), (4.99, "EUR"), (None, None),
    ]  # fmt: skip


def test_one_odd_value_keeps_a_column_text_and_is_named():
    values = ["$1.00"] * 5000 + ["Call us"]
    table = column_of(values)
    assert [row[0] for row in table.rows()] == values
    assert "'Call us' is not a price" in table.notes[0]


def test_a_later_value_that_does_not_parse_is_kept_and_reported():
    known = column_of(["$1.50"]).columns[0].type
    table = column_of(["$1.50", "$2.00", "Call us", "1,50 $"], known=known)
    assert list(table.rows()) == [(1.5, "$"), (2, "$"), ("Call us", None), (1.5, "$")]
    assert "'Call us' is not a price" in table.notes[0]


def test_a_column_that_has_lost_its_type_is_reported():
    table = column_of(["Call us", "Sold", "$2.00"], known=column_of(["$1.50"]).columns[0].type)
    assert "is now text: 2 values are not prices" in table.notes[0]


def test_an_earlier_run_that_saw_no_separator_settles_nothing():
    known = column_of(["12", "850"], "de").columns[0].type
    assert typed(["1.299"], "de", known=known) == [1299]
    assert typed(["1.299"], known=known) == ["1.299"]


def test_an_earlier_run_does_not_overrule_the_language():
    assert typed(["1.299"], "de", known=column_of(["1.5"], "en").columns[0].type) == ["1.299"]


def test_an_earlier_run_settles_values_that_read_two_ways():
    known = column_of(["13/02/2024"]).columns[0].type
    assert typed(["01/02/2024"], known=known) == [date(2024, 2, 1)]


def test_pages_in_languages_that_disagree_settle_nothing():
    builder = TableBuilder("t", "t", [TableColumn("c", "value")])
    builder.add(pack(["c"], [{"c": "1.299"}], ["de"]))
    builder.add(pack(["c"], [{"c": "1.299"}], ["en"]))
    assert list(builder.table().rows()) == [("1.299",), ("1.299",)]


def test_raw_turns_typing_off():
    assert list(column_of(["$1.50"]).raw()) == [{"value": "$1.50"}]


@given(st.lists(st.decimals(-(10**6) + 1, 10**6 - 1, places=2), min_size=1), st.sampled_from(LANGUAGES))
def test_formatted_amounts_read_back(amounts, language):
    locale, expected = language.replace("-", "_"), list(map(float, amounts))
    assert typed([format_currency(amount, "EUR", locale=locale) for amount in amounts], language) == expected
    assert typed([format_decimal(amount, locale=locale) for amount in amounts], language) == expected


@given(st.lists(st.dates(date(1900, 1, 1), date(2100, 1, 1)), min_size=1), st.sampled_from(LANGUAGES))
def test_formatted_dates_read_back(days, language):
    locale = language.replace("-", "_")
    assert typed([format_date(day, "long", locale) for day in days], language) == days


@given(st.lists(st.text("0123456789.,-+/ :%$€aM\0٣²", min_size=1, max_size=12), min_size=1, max_size=3))
def test_a_typed_column_holds_no_text(values):
    table = column_of(values, "en")
    cells = [row[0] for row in table.rows()]
    assert cells == values if table.fields[0].kind == "text" else not any(isinstance(c, str) for c in cells)
