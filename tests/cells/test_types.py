from datetime import UTC, date, datetime

import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from hypothesis import given
from hypothesis import strategies as st

from sitesift.cells.rows import CellColumn, typed_rows
from sitesift.cells.types import remember_types
from sitesift.tables.builder import TableBuilder, build_table, pack
from sitesift.tables.frames import strict_batches, strict_fields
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
        (["1,299", "12,5", "3,25"], "en", [1.299, 12.5, 3.25]),
        (["1.299", "12,5"], None, [1299, 12.5]),
        (["120.345", "1.200.000"], "en", [120345, 1200000]),
        (["120.000", "85.500", "9.845"], "de", [120000, 85500, 9845]),
        (["4,6", "3,8"], "de", [4.6, 3.8]),
        (["12", "N/A", "–", "-", "7"], None, [12, "N/A", "–", "-", 7]),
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
        (["March 4, 2024, 7 p.m."], "en", [datetime(2024, 3, 4, 19)]),
        (
            ["May 3, 2023, noon", "May 4, 2023, midnight"],
            "en",
            [datetime(2023, 5, 3, 12), datetime(2023, 5, 4)],
        ),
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
        (["1,234", "2,500", "12,000", "1,00"], "en"),
        (["1,234", "2,500", "12,000", "1,00"], None),
        (["52.520", "48.137"], "de"),
        (["120.000", "85.500"], "en"),
        (["4,6", "3,12", "7"], "en"),
        (["10^3", "10^4"], "en"),
        (["Gift card $25", "Gift card $50"], "en"),
        (["Save $5", "$5 off"], "en"),
        (["2 Billionen €", "€2 billion"], "de"),
        (["500", "Panda", "208", "Punto"], "en"),
        (["1,5", "2.5"], "en"),
        (["1.299 €"], "en"),
        (["1.299 €", "$5.50"], "en"),
        (["1,2,3"], "en"),
        (["1e5", "0x10", "NaN", "inf"], "en"),
        (["1,234,567,890,123,456,789"], "en"),
        (["6 ft", "12 kn", "2020 р.", "DIN 933"], "en"),
        (["5K", "4K"], "en"),
        (["PHP 8", "PHP 7"], "en"),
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


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("US $1.23", 1.23, "USD"),
        ("10,75 TL", 10.75, "TRY"),
        ("9 472 Ft", 9472, "HUF"),
        ("Rp 31.500", 31500, "IDR"),
        ("12,000원", 12000, "KRW"),
        ("$1,190.00 AUD", 1190, "AUD"),
        ("$.75", 0.75, "$"),
        ("180,00 Mill. €", 180_000_000, "EUR"),
        ("$4.1M", 4_100_000, "$"),
        ("3380万円", 33_800_000, "JPY"),
        ("₹2.3 Cr", 23_000_000, "INR"),
        ("5 MXN", 5, "MXN"),
        ("5 kr", 5, "kr"),
    ],
)
def test_prices_are_read_as_shops_write_them(text, amount, currency):
    assert list(column_of([text]).rows()) == [(amount, currency)]


def test_wording_and_placeholders_leave_a_column_typed_and_are_not_lost():
    table = column_of(["€24.00", "From €35.40", "N/A", "€5.00 / month", "Sold out", "€8.00"], name="price")
    assert table.names == ["price", "price_currency", "price_text"]
    assert [(row[0], row[2]) for row in table.rows()] == [
        (24, None), (35.4, "From €35.40"), ("N/A", "N/A"), (5, "€5.00 / month"), ("Sold out",) * 2, (8, None),
    ]  # fmt: skip
    assert "'Sold out' is not a price" in table.notes[0]
    assert [field.name for field in strict_fields(table)] == table.names
    assert next(strict_batches(table))[0] == [24, 35.4, None, 5, None, 8]


def test_one_odd_cell_never_rescales_a_column():
    known = column_of(["1,234", "2,500", "12,000"], "en").columns[0].type
    table = column_of(["1,234", "2,500", "12,000", "1,00"], "en", known=known)
    assert [row[0] for row in table.rows()] == [1234, 2500, 12000, "1,00"]
    assert "'1,00'" in table.notes[0]
    assert table.columns[0].type == known


def test_other_columns_settle_a_notation_unless_a_program_wrote_the_values():
    columns = [TableColumn(name, name) for name in ("cost", "km", "latitude")]
    columns.append(TableColumn("fuel", "fuel", structured=True))
    rows = [
        {"cost": "12.990,00 €", "km": "123.456", "latitude": "52.520", "fuel": "1.799"},
        {"cost": "8.450,50 €", "km": "87.312", "latitude": "48.137", "fuel": "1.659"},
    ]
    assert build_table("t", "t", columns, rows, ["en"]).head(1) == [(12990, "EUR", 123456, 52.52, 1.799)]


@pytest.mark.parametrize(
    ("chosen", "values", "expected"),
    [
        ("text", ["1", "2"], ["1", "2"]),
        ("integer", ["22 in stock", "1.299", "none left"], [22, 1299, "none left"]),
        ("number", ["1.2k views", "12 kg", "1.2m", "3 of 5"], [1200, 12, "1.2m", "3 of 5"]),
        ("price", ["12.50", "€3.00"], [12.5, 3]),
        ("date-mdy", ["01/02/2024", "soon"], [date(2024, 1, 2), "soon"]),
    ],
)
def test_a_type_that_the_user_set_holds(chosen, values, expected):
    table = build_table("t", "t", [TableColumn("c", "zip", chosen=chosen)], [{"c": v} for v in values])
    assert [row[0] for row in table.rows()] == expected


def test_a_few_rows_in_memory_keep_the_learned_types():
    notes = {}
    remember_types(notes, {"c": column_of(["1.299,00 €"]).columns[0].type})
    columns = [CellColumn("c", "price")]
    assert typed_rows([{"c": "1.299 €"}], columns, notes, "en") == [{"price": 1299, "price_currency": "EUR"}]
    assert typed_rows([{"c": "Ask"}], columns, notes, "en") == [{"price": "Ask", "price_currency": None}]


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


def test_an_earlier_run_comes_before_the_language():
    assert typed(["1.299"], "de", known=column_of(["1.5"], "en").columns[0].type) == [1.299]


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
def test_text_in_a_typed_column_is_unaltered_and_counted(values):
    table = column_of(values, "en")
    cells = [row[0] for row in table.rows()]
    kept = [(cell, value) for cell, value in zip(cells, values, strict=True) if isinstance(cell, str)]
    assert all(cell == value for cell, value in kept)
    assert len(kept) == (table.columns[0].strays if table.fields[0].is_ordered else len(values))


@given(st.lists(st.integers(1000, 999_999), min_size=2), st.text("0123456789.,", min_size=1, max_size=6))
def test_no_new_cell_changes_the_numbers_of_an_earlier_run(numbers, odd):
    values = [f"{number:,}" for number in numbers]
    known = column_of(values, "en").columns[0].type
    assert typed([*values, odd], "en", known=known)[:-1] == numbers
