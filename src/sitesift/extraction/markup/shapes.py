"""Kinds of value that their spelling gives away."""

import re
from functools import lru_cache

from sitesift.cells.currencies import CURRENCY

_AMOUNT = r"\d+(?:[.,'’]\d+|\s\d{3}(?!\d))*(?:[.,][-–])?"
# Trying every currency at every word is slow, so it first looks for a figure close ahead.
MONEY = re.compile(rf"(?=\D{{0,8}}+\d)(?:{CURRENCY}\s?({_AMOUNT})|({_AMOUNT})\s?{CURRENCY})")
# Room for "From", "each" or a footnote mark beside a price.
_PRICE_TRIMMINGS = 12
_LONGEST = 80

_MONTH = r"[^\W\d_]{3,12}\.?"
_TIME = r"\d\d?[:h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[apAP]\.?[mM]\b\.?)?(?:Z|[+-]\d\d:?\d\d| [A-Z]{1,3}T\b| UTC)?"
DATE = (
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[/.]\d\d?[/.]\d\d|\d\d-\d\d-\d\d"
    rf"|\d\d?(?:\.|st|nd|rd|th)?[ -](?:de )?{_MONTH},?[ -](?:de )?(?:19|20)\d\d"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?, ?\d{{4}}|\d{{4}}年\d\d?月\d\d?日)"
    rf"(?:(?:[T ,|·–-]{{1,3}}| [^\W\d]{{1,2}} ){_TIME})?"
)
_SHAPES = re.compile(
    r"(?P<email>[\w.+-]+@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<url>(?:https?://|www\.)\S+)"
    rf"|(?P<date>{DATE})"
    r"|(?P<phone>(?=(?:\D*\d){9,15}\D*$)"
    r"(?:\+\d[\d ()./-]+|\(\d{2,5}\)[\d .-]+|0\d{1,4}[ /-][\d -]+|\d{3}[./-]\d{3}[.-]\d{4}))"
    r"|(?P<percent>[-+−]?\d+(?:[.,]\d+)? ?%)"
    r"|(?P<number>[-+−]?\d+(?:[., ]\d+)*)"
)


@lru_cache(maxsize=4096)
def _short_shape(text: str) -> str:
    if found := _SHAPES.fullmatch(text):
        return found.lastgroup or ""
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
