"""Kinds of value that their spelling gives away."""

import re
from functools import lru_cache

from sitesift.cells.dates import DATE as DATE
from sitesift.cells.dates import has_true_month
from sitesift.cells.numbers import MONEY as MONEY
from sitesift.lazy_pattern import lazy

# Room for "From", "each" or a footnote mark beside a price.
_PRICE_TRIMMINGS = 12
_LONGEST = 80

_SHAPES = lazy(
    r"(?P<email>[\w.+-]+@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<url>(?:https?://|www\.)\S+)"
    rf"|(?P<date>{DATE})"
    r"|(?P<phone>(?=(?:\D*\d){9,15}\D*$)"
    r"(?:\+\d[\d ()./-]+|\(\d{2,5}\)[\d .-]+|0\d{1,4}[ /-][\d -]+|\d{3}[./-]\d{3}[.-]\d{4}))"
    r"|(?P<percent>[-+−]?\d+(?:[.,]\d+)? ?%)"
    r"|(?P<number>[-+−]?\d+(?:[., ]\d+)*)"
)
_FIGURE_OR_AT = re.compile(r"[\d@]")


@lru_cache(maxsize=4096)
def _short_shape(text: str) -> str:
    if not (_FIGURE_OR_AT.search(text) or text.startswith(("http", "www."))):
        return ""
    if found := _SHAPES.fullmatch(text):
        return "" if found["date"] and not has_true_month(text) else found.lastgroup or ""
    rest, amounts = MONEY.subn("", text)
    return "price" if amounts and len(rest) <= _PRICE_TRIMMINGS else ""


def shape_of(text: str) -> str:
    """One of price, date, phone, email, url, percent and number, or empty for any other text."""
    return _short_shape(text) if len(text) <= _LONGEST else ""


@lru_cache(maxsize=1024)
def amount_of(text: str) -> float | None:
    """The first sum of money in the text, closely enough to tell the dearer of two prices."""
    found = MONEY.search(text)
    if found is None:
        return None
    figures = (found[1] or found[2]).rstrip(".,-–")
    cents = re.search(r"[.,](\d\d?)$", figures)
    return int(re.sub(r"\D", "", figures)[:18]) / 10.0 ** (len(cents[1]) if cents else 0)
