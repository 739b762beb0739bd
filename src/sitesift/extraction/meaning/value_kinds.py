"""The kinds of value that fields ask for: whether a text could be one, and which value it then is."""

import re
from collections.abc import Callable, Hashable
from functools import lru_cache

from sitesift.cells.finding import availability_in, count_in, date_in, minutes_in, price_in, rating_in
from sitesift.cells.languages import names_a_month
from sitesift.cells.numbers import MONEY
from sitesift.lazy_pattern import lazy
from sitesift.page.relative_times import without_relative_times

_LONGEST_FACT, _LONGEST_NAME, _LONGEST_TITLE = 90, 130, 400
_HIGHEST_RATING = 100
_NOT_LETTERS = lazy(r"[\W_]+")
_DIGIT = lazy(r"\d")
_NUMBER = lazy(r"\d[\d.,]*")
_ADDRESS = lazy(r"(?:https?://|file:/|www\.)\S+")

_CLOCK = lazy(r"(?<![\d.:+])(\d\d?)(?:[:h](\d\d)|(?:\.(\d\d))?(?= ?(?:uhr|[ap]\.?m\b)))", re.IGNORECASE)
# "15.07.", "9-9-16", "Apr 23" or "Wednesday at 4:00"
_PARTIAL_DAY = lazy(r"(?<![\d.])\d\d?(?:\.\d\d?\.(?!\d)|([-/])\d\d?\1\d\d\b)|[^\W\d_]{3}.{1,12}\d:\d\d")
_DAY_IN_FIGURES = lazy(r"\d[-./]\d\d?[-./]")
_WORD_BESIDE_A_DAY = lazy(r"\b([^\W\d_]{3,12})\.? \d\d?\b|\b\d\d?(?:\.|st|nd|rd|th)? ([^\W\d_]{3,12})")


def _clock_in(text: str) -> tuple[int, int] | None:
    """The hour on a clock's face, since a page may leave out "pm", and the minute."""
    found = _CLOCK.search(text)
    return found and (int(found[1]) % 12, int(found[2] or found[3] or 0))


_READERS: dict[str, Callable[[str], Hashable]] = {
    "amount": price_in,
    "date": date_in,
    "duration": minutes_in,
    "rating": rating_in,
    "count": count_in,
    "availability": availability_in,
    "clock": _clock_in,
}
_FORMS = {
    "code": r"(?=.*\d)(?:\D{1,12} )?\W?\w[\w./:#()-]*(?:[ ,;&]+[\w./:()-]+){0,4}|[A-Z][A-Z_-]{3,24}",
    "quantity": r"\D{0,20}\d.{0,40}",
    "year": r"\D{0,12}(?:1[5-9]|20)\d\d\D{0,6}",
    "barcode": r"(?:.{0,12}[ :])?(?:\d[ -]?){7,13}[\dX]",
    "phone": r"(?!.*(?<![+\d])\d{12})\D{0,10}(?:\d[\s()./-]{0,2}){6,14}\d.{0,30}",
    "email": r"\S+@\S+\.\w+",
    "link": _ADDRESS.pattern,
    "image": _ADDRESS.pattern,
}
_PATTERNS = {kind: lazy(form) for kind, form in _FORMS.items()}
KINDS = ("text", "prose", "name", *_READERS, *_FORMS)
# A value of another form is never one of these, whatever its label.
OF_FIXED_FORM = frozenset(("amount", "duration", "rating", "barcode", "phone", "email", "link", "image"))


def is_money(text: str) -> bool:
    return MONEY.search(text[:_LONGEST_FACT]) is not None


@lru_cache(maxsize=1 << 15)
def is_of_kind(text: str, kind: str) -> bool:
    if kind in _READERS:
        return value_of(text, kind) is not None
    if kind == "code" and is_money(text):
        return False
    if kind in _PATTERNS:
        return (len(text) <= _LONGEST_FACT or kind in ("link", "image")) and bool(
            _PATTERNS[kind].fullmatch(text)
        )
    if _ADDRESS.fullmatch(text):
        return False
    if kind == "name":
        return len(text) <= _LONGEST_NAME and any(map(str.isalpha, text)) and not _is_figure(text)
    return len(text) <= _LONGEST_TITLE if kind == "text" else len(text) > _LONGEST_FACT // 3


@lru_cache(maxsize=1 << 14)
def is_a_vague_date(text: str) -> bool:
    """It says when, but gives no whole date: "2 days ago", "Apr 23", "15.07."."""
    if len(text) > _LONGEST_FACT // 2:
        return False
    words = (before or after for before, after in _WORD_BESIDE_A_DAY.findall(text))
    return (
        bool(_PARTIAL_DAY.search(text))
        or without_relative_times(text) != text
        or any(map(names_a_month, words))
    )


def holds_two_values(text: str, kind: str) -> bool:
    """As "4.2 from 14 votes" does. One column cannot be typed as both."""
    if kind == "clock":
        return value_of(text, "date") is not None or bool(_DAY_IN_FIGURES.search(text))
    if kind not in ("rating", "count"):
        return False
    rating, count = value_of(text, "rating"), value_of(text, "count")
    return None not in (rating, count) and rating != count and len(_NUMBER.findall(text)) > 1


def _is_figure(text: str) -> bool:
    return 2 * len(_DIGIT.findall(text)) >= sum(map(str.isalpha, text))


@lru_cache(maxsize=1 << 15)
def value_of(text: str, kind: str) -> Hashable:
    """Equal for two spellings of one value, such as "$5.00" and "5". None where it is not of that kind."""
    if kind not in _READERS:
        return letters_of(text[:_LONGEST_TITLE])
    if len(text) > _LONGEST_FACT or not (kind == "availability" or _DIGIT.search(text)):
        return None
    value = _READERS[kind](text)
    if kind == "rating" and isinstance(value, int | float):
        return round(value + 1e-6, 1) if value <= _HIGHEST_RATING else None
    return value


def letters_of(text: str) -> str:
    return _NOT_LETTERS.sub("", text.casefold())
