"""What one text is or holds, for those who judge a value before there is a column of them."""

from collections.abc import Sequence
from datetime import date

from sitesift.cells.dates import DAY_FIRST, MONTH_FIRST, read_date
from sitesift.cells.languages import day_comes_first
from sitesift.cells.measures import Measure, find
from sitesift.cells.numbers import MONEY, amount_reader, find_amount
from sitesift.cells.quantities import thing_measured
from sitesift.cells.types import form_of

_MOST = 0.7


def kind_of(text: str, language: str = "") -> str:
    """Of the whole: price, number, percent, date, duration, quantity, rating, count, url, or blank."""
    form = form_of(text, _languages(language))
    if form.kind == "text":
        return "" if form.doubtful else form.measure
    return "date" if form.kind in ("datetime", "instant") else form.kind


def name_of_measure(text: str) -> str:
    """A column's name for such values: "duration", "count", "weight", "area". Blank for any other."""
    kind = kind_of(text)
    if kind == "quantity" and (found := find("quantity", text)):
        return thing_measured(found.unit)
    return kind if kind in ("duration", "count") else ""


def are_measures(texts: Sequence[str]) -> bool:
    """Most need their words, so no cut or element may part them from those."""
    return sum(map(_needs_its_words, texts)) >= _MOST * len(texts) > 0


def _needs_its_words(text: str) -> bool:
    """Its figures alone would be another value: "2 hours", "55 g", "2,10 Mill. €", "2.1 million"."""
    kind = kind_of(text)
    if kind in ("price", "count"):
        return (amount := find_amount(text, loose=True)) is not None and amount.power > 0
    return kind in ("duration", "quantity")


def price_in(text: str, language: str = "") -> float | None:
    """The one sum in the text, or the number that it is. 1.299 is taken as thousands."""
    found = find("price", text)
    return _likeliest(found.plain) if found else None


def sums_in(text: str, language: str = "") -> list[float]:
    """Every sum that has a currency."""
    sums = (_likeliest((found[1] or found[2]).rstrip(".,-–")) for found in MONEY.finditer(text))
    return [each for each in sums if each is not None]


def date_in(text: str, language: str = "") -> date | None:
    """The first day. 01/02/2024 is read with the month first, unless the language says otherwise."""
    if not (found := find("date", text, languages := _languages(language))):
        return None
    orders = (DAY_FIRST, MONTH_FIRST) if day_comes_first(language) else (MONTH_FIRST, DAY_FIRST)
    day = read_date(found.plain, orders[0], languages) or read_date(found.plain, orders[1], languages)
    return date(day.year, day.month, day.day) if day else None


def minutes_in(text: str, language: str = "") -> float | None:
    """A bare number is no duration here."""
    return None if text.isdigit() else _number_in("duration", text)


def rating_in(text: str, language: str = "") -> float | None:
    return _number_in("rating", text)


def count_in(text: str, language: str = "") -> float | None:
    return _number_in("count", text)


def availability_in(text: str, language: str = "") -> str | None:
    found = find("availability", text)
    return found.plain if found else None


def _number_in(measure: Measure, text: str) -> float | None:
    found = find(measure, text)
    return float(found.plain) if found else None


def _likeliest(text: str) -> float | None:
    if (amount := find_amount(text)) is None:
        return None
    figures = text[amount.figures]
    has_thousands = len(amount.marks) > 1 and not amount.power
    mark = "," if has_thousands and "." in figures else amount.marks[0]
    return amount_reader(text, amount, mark, float)(text)


def _languages(language: str) -> tuple[str, ...]:
    return (language.lower(),) if language else ()
