"""Durations, quantities, counts, ratings and availability, by their own look and by their column's role."""

from datetime import UTC, date, datetime

import pytest
from babel.dates import format_date
from babel.units import format_unit
from hypothesis import given
from hypothesis import strategies as st

from sitesift.cells import finding
from sitesift.cells.languages import COMMON
from sitesift.cells.rows import CellColumn, typed_rows
from sitesift.cells.types import USER_MEASURES, remember_types
from sitesift.tables.builder import build_table
from sitesift.tables.table import TableColumn


def column_of(values, language="en", known=None, name="value", **options):
    rows = [{"c": value} for value in values]
    return build_table(
        "t", "t", [TableColumn("c", name, **options)], rows, [language], known and {"c": known}
    )


def typed(values, language="en", **options):
    return [row[0] for row in column_of(values, language, **options).rows()]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1 hr 5 mins", "45 mins", "2 hrs", "PT65M", "P0DT1H30M0S"], [65, 45, 120, 65, 90]),
        (["1h 5m", "45m", "30m", "2h", "1h05"], [65, 45, 30, 120, 65]),
        (["1 Std. 5 Min.", "1,5 Stunden", "1 ч 20 мин", "1時間5分", "1 hora y 10 minutos"], [65, 90, 80, 65, 70]),
        (["1 1/2 hours", "1½ hours", "1 day 2 hours", "3 min 45 sec"], [90, 90, 1560, 3.75]),
        (["1 hour hr 5 minutes mins", "20 minutes mins"], [65, 20]),
        (["10 min", "20 min", "30 min", "20-25 min", "N/A"], [10, 20, 30, "20-25 min", "N/A"]),
        (["17.2k", "950", "1,204", "3K", "1.2M", "2.5B"], [17_200, 950, 1204, 3000, 1_200_000, 2_500_000_000]),
        (["(1,204 reviews)", "(1 review)", "(1.204 Bewertungen)", "No reviews"], [1204, 1, 1204, 0]),
        (["(12)", "(1,204)", "(7)"], [12, 1204, 7]),
        (["1,2 Mio.", "3,4 тыс.", "1.2万"], [1_200_000, 3400, 12_000]),
        (["4.5 out of 5", "4 out of 5 stars", "Rated 3.50 out of 5", "4,5 von 5 Sternen"], [4.5, 4, 3.5, 4.5]),
        (["8.1/10", "7/10"], [8.1, 7]),
        (["★★★★☆", "★★☆☆☆", "★★★½"], [4, 2, 3.5]),
        (["$432.61 B", "$1.204 T", "$97.68 M", "$2 billion"], [432.61e9, 1.204e12, 97.68e6, 2e9]),
        (["1.2B USD", "2B USD", "1,2 Md€"], [1.2e9, 2e9, 1.2e9]),
        (["432.61 B", "1.204 T", "97.68 M"], [432_610_000_000, 1_204_000_000_000, 97_680_000]),
        (["1,20 Mill. €", "800 Tsd. €", "2,5 Mrd. €"], [1.2e6, 8e5, 2.5e9]),
        (["£1.25/ 10 pack", "$459.99 –", "£3.00"], [1.25, 459.99, 3]),
        (["3. März 2024", "4 avril 2024"], [date(2024, 3, 3), date(2024, 4, 4)]),
        (["Sun, 03 Mar 2024 10:15:00 +0100", "3 March 2024, 09:15 GMT"], [datetime(2024, 3, 3, 9, 15, tzinfo=UTC)] * 2),
    ],
)  # fmt: skip
def test_values_show_their_own_measure(values, expected):
    assert typed(values) == expected


@pytest.mark.parametrize(
    "values",
    [
        ["2 hours ago", "5 minutes ago"],
        ["3 days", "5 days"],
        ["10:30", "11:45"],
        ["9:30:00", "11:45:00"],
        ["4K", "8K"],
        ["512 B", "20 B"],
        ["1.5 T", "3.5 T"],
        ["12 B TL", "2 Billion €"],
        ["14K", "18K"],
        ["2700K", "4000K"],
        ["12B", "14", "16B", "18"],
        ["3/5", "1/5"],
        ["1 of 5", "2 of 5"],
        ["5G", "4G"],
        ["1990s", "1980s"],
        ["2020 г.", "2021 г."],
        ["500 g flour", "2 kg apples"],
        ["12 Mill Road", "3 Star Lane"],
        ["10 x 20 cm", "5-7 kg"],
        ["8,410", "(318)", "(4,102)", "96"],
        ["11 Pro 2021"],
        ["10 Tips for 2024", "The 5 Minute Meal"],
    ],
)
def test_what_only_looks_like_a_measure_stays_text(values):
    assert typed(values) == values


def test_a_quantity_has_one_unit_beside_it():
    table = column_of(["684 g", "1,250 g", None, "90g"], name="weight")
    assert table.names == ["weight", "weight_unit"]
    assert list(table.rows()) == [(684, "g"), (1250, "g"), (None, None), (90, "g")]
    assert list(column_of(["45 m²", "120,5 qm", "1.200 m2"], "de").rows()) == [(45, "m²"), (120.5, "m²"), (1200, "m²")]  # fmt: skip


def test_other_units_are_converted_and_their_wording_kept():
    table = column_of(["684 g", "1.2 kg", "90 g", "500 g", "2 l"])
    assert list(table.rows())[1::3] == [(1200, "g", "1.2 kg"), ("2 l", None, "2 l")]


def test_a_column_keeps_its_unit_from_run_to_run():
    known = column_of(["684 g"]).columns[0].type
    assert typed(["1 kg", "2 kg", "500 g"], known=known) == [1000, 2000, 500]
    notes = {}
    remember_types(notes, {"c": known})
    (row,) = typed_rows([{"c": "2 kg"}], [CellColumn("c", "weight")], notes, "en")
    assert row == {"weight": 2000, "weight_unit": "g", "weight_text": "2 kg"}


@pytest.mark.parametrize(
    ("role", "text", "expected"),
    [
        ("date", "Published 3 March 2024, 10:15 CET", datetime(2024, 3, 3, 9, 15, tzinfo=UTC)),
        ("date", "Veröffentlicht am 03.04.2024 um 10:15 Uhr", datetime(2024, 4, 3, 10, 15)),
        ("date", "By Ann Lee | Mar. 3, 2024 | Updated May 4, 2024", date(2024, 3, 3)),
        ("date", "Publié le 1er févr. 2024 à 10h15", datetime(2024, 2, 1, 10, 15)),
        ("date", "公開日:2024年3月4日 10時", date(2024, 3, 4)),
        ("date", "Posted 01/02/2024", None),
        ("date", "On 4-6 March 2024", None),
        ("price", "Now $5.00 (incl. 19% VAT)", 5),
        ("price", "Sale price$24.99 USD today", 24.99),
        ("price", "Price: 1.299,00", 1299),
        ("price", "Save $5 today", None),
        ("price", "$10 - $20", None),
        ("price", "2 for $5", None),
        ("price", "118, 99 TL", None),
        ("price", "35€ 99", None),
        ("salary", "C$90k - 110k", None),
        ("review_count", "Based on 1,204 customer reviews", 1204),
        ("review_count", "4.5 out of 5 stars (87)", 87),
        ("review_count", "5 from 3 votes", 3),
        ("review_count", "Reviews (12)", 12),
        ("review_count", "4.8 stars", None),
        ("rating", "4.8 (1,204 reviews)", 4.8),
        ("rating", "5 from 3 votes", 5),
        ("rating", "5つ星のうち4.3", 4.3),
        ("rating", "Three", 3),
        ("rating", "4.666666666666667", 4.6667),
        ("rating", "7 reviews", None),
        ("rating", "PG-13", None),
        ("rating", "5 stars | 4 stars | 3 stars", None),
        ("total_time", "Ready in 1 hr 5 mins", 65),
        ("total_time", "01:05:00", 65),
        ("total_time", "45m", 45),
        ("total_time", "Posted 3 March 2024, 14:05", None),
        ("total_time", "Prep 10 min, cook 20 min", None),
        ("total_time", "2 hours ago", None),
    ],
)
def test_a_role_picks_its_value_out_of_the_words(role, text, expected):
    assert typed([text], role=role) == [text if expected is None else expected]


@pytest.mark.parametrize(
    ("state", "texts"),
    [
        ("InStock", ["In stock (22 available)", "https://schema.org/InStock", "Only 2 left", "Sofort lieferbar", "В наличии", "Add to basket", "10 in stock"]),
        ("OutOfStock", ["Sold out", "Not in stock", "Currently unavailable", "Derzeit nicht verfügbar", "Нет в наличии", "0 in stock", "Email me when available", "Niedostępny", "Rupture de stock", "在庫なし"]),
        ("PreOrder", ["Pre-order now", "PreSale", "Jetzt vorbestellen"]),
        (None, ["Available in 3 colours", "In stock Sold out", "Blue", "Payment plans available", "Verfügbarkeit"]),
    ],
)  # fmt: skip
def test_availability_is_one_of_three_words(state, texts):
    assert [finding.availability_in(text) for text in texts] == [state] * len(texts)


def test_availability_keeps_its_wording_and_is_typed_only_when_asked():
    values = ["In stock", "Ausverkauft", "Ask us"]
    assert typed(values, role="availability") == values
    rows = list(column_of(values, chosen="availability").rows())
    assert rows == [("InStock", "In stock"), ("OutOfStock", "Ausverkauft"), ("Ask us", "Ask us")]


def test_one_text_is_judged_as_its_column_would_be():
    kinds = {"CHF 1'299.00": "price", "5 Widgets 2024": "", "4 May 2024": "date", "45 min": "duration", "45 m": "quantity"}  # fmt: skip
    assert {text: finding.kind_of(text) for text in kinds} == kinds
    assert finding.sums_in("Was CHF 1'299.00, now 1.199 € or $5") == [1299, 1199, 5]
    assert finding.date_in("Posted 01/02/2024", "en-GB") == date(2024, 2, 1)
    assert finding.minutes_in("3 March 2024") is None
    assert list(map(finding.name_of_measure, ["45 m²", "1 Std. 5 Min.", "12"])) == ["area", "duration", ""]


@given(st.integers(1, 23), st.integers(1, 59), st.sampled_from(sorted(set(COMMON) - {"ar", "he"})), st.sampled_from(["long", "short"]))  # fmt: skip
def test_formatted_durations_read_back(hours, minutes, language, length):
    parts = (format_unit(n, f"duration-{unit}", length, locale=language) for n, unit in ((hours, "hour"), (minutes, "minute")))  # fmt: skip
    assert finding.minutes_in(" ".join(" ".join(parts).split())) == hours * 60 + minutes


@given(st.dates(date(1990, 1, 1), date(2050, 1, 1)), st.sampled_from(["de", "fr", "es", "pt", "ru", "pl", "hu", "vi", "ko", "tr", "fi"]))  # fmt: skip
def test_a_date_is_found_among_words(day, language):
    text = " ".join(format_date(day, "long", language).split())
    assert finding.date_in(f"News | {text} | Ann", language) == day


PIECES = ["1", "0", "25", "1,204", "4.5", "٣", "²", " ", " ", ".", ",", "/", "-", "(", ")", ":", "$", "€", "h", "m", "min", "k", "B", "kg", "★", "½", "May", "2024", "PT", "reviews", "out of"]  # fmt: skip


@given(
    st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join), min_size=1, max_size=4),
    st.sampled_from([{}, {"role": "price"}, {"role": "date"}, *({"chosen": each} for each in USER_MEASURES)]),
)
def test_what_a_measure_cannot_read_is_unaltered_and_counted(values, options):
    table = column_of(values, **options)
    kept = [
        (row[0], value) for row, value in zip(table.rows(), values, strict=True) if isinstance(row[0], str)
    ]
    assert all(cell == value for cell, value in kept)
    assert len(kept) == (table.columns[0].strays if table.fields[0].is_ordered else len(values))


def test_yes_and_no_are_booleans_when_asked():
    table = column_of(["Yes", "nein", "✓", None, "Maybe"], chosen="boolean")
    assert [row[0] for row in table.rows()] == [True, False, True, None, "Maybe"]
    assert table.to_polars()["value"].to_list() == [True, False, True, None, None]
    assert str(table.to_pandas()["value"].dtype) == "boolean"
