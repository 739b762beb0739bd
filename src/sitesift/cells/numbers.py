"""Numbers, prices and percentages as pages write them."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal, NamedTuple

# Spreadsheets and doubles keep this many digits. A longer number would come out altered.
MOST_DIGITS = 15

_SPACES = " \u00a0\u202f\u2009"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+−]?)(?P<before>[^\d\s+−.,-][^\d\s+−,-]{{0,4}})?\s?(?P<inner_sign>[-−]?)"
    rf"(?P<figures>[0-9](?:[0-9.,'’{_SPACES}]*[0-9])?|\.[0-9]+)(?P<no_cents>[.,][-–])?"
    r"\s?(?P<after>[^\d\s*]{1,6})?(?P<footnote>\s?\*+)?"
)
# By decimal mark. Groups are threes, or twos and a last three as in India. A leading zero marks a code.
_FIGURES = {
    ".": re.compile(
        rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}([,'’{_SPACES}])\d{{3}}(?:\1\d{{3}})*|[1-9]\d?(?:,\d\d)+,\d{{3}})?"
        r"(?:\.\d+)?"
    ),
    ",": re.compile(rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}([.'’{_SPACES}])\d{{3}}(?:\1\d{{3}})*)(?:,\d+)?"),
}

# Signs and words that name one currency. Those that several share ($, ¥, kr) are given as written.
_CURRENCIES = {
    "€": "EUR", "Euro": "EUR", "euros": "EUR", "£": "GBP", "US$": "USD", "CA$": "CAD", "A$": "AUD",
    "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "R$": "BRL", "₹": "INR", "₽": "RUB", "руб": "RUB", "₴": "UAH",
    "грн": "UAH", "₺": "TRY", "₩": "KRW", "원": "KRW", "円": "JPY", "₪": "ILS", "₫": "VND", "฿": "THB",
    "₱": "PHP", "zł": "PLN", "Kč": "CZK", "лв": "BGN", "Rp": "IDR",
    "kr": "kr", "Kr": "Kr", "Rs": "Rs", "lei": "lei", "元": "元",
}  # fmt: skip
# A page that was saved in the wrong encoding shows "Â£" for "£".
_CURRENCIES |= {sign.encode().decode("cp1252"): _CURRENCIES[sign] for sign in "€£"}
# Currency codes that are also words or brands, as in "PHP 8.3" and "1 CUP".
_ALSO_WORDS = frozenset({"ALL", "AMD", "BOB", "CAD", "CUP", "GEL", "MAD", "MOP", "PEN", "PHP", "SOS", "TOP"})


class Amount(NamedTuple):
    """Where the figures lie in a text, and what surrounds them."""

    kind: Literal["number", "price", "percent"]
    figures: slice
    sign: str  # "", "+" or "-"
    currency: str | None
    marks: tuple[str, ...]  # the decimal marks under which the figures are well formed


_SHAPE = bytes.maketrans(b"23456789", b"11111111")


def shapes(texts: list[str]) -> list[str]:
    """The texts with every digit but 0 as 1. Thousands of amounts share a few shapes, parsed once each."""
    found = "\0".join(texts).encode(errors="replace").translate(_SHAPE).decode().split("\0")
    return found if len(found) == len(texts) else texts


@lru_cache(maxsize=8192)
def find_amount(text: str) -> Amount | None:
    match = _AMOUNT.fullmatch(text)
    if not match or (match["before"] and match["after"]) or (match["sign"] and match["inner_sign"]):
        return None
    figures, unit = match["figures"], match["before"] or match["after"]
    marks = tuple(mark for mark, pattern in _FIGURES.items() if pattern.fullmatch(figures))
    if not marks or sum(map(str.isdigit, figures.lstrip("0.,"))) > MOST_DIGITS:
        return None
    if figures[0] == "." and match["before"] and match["before"].isalpha():
        return None
    where, sign = slice(*match.span("figures")), (match["sign"] or match["inner_sign"]).replace("−", "-")
    if unit and (currency := _currency(unit, has_cents=figures[-3:-2] in (".", ","))):
        return Amount("price", where, sign, currency, marks)
    if match["no_cents"] or match["footnote"] or unit not in (None, "%", "％"):
        return None
    if not unit and text[len(sign) :] != figures:  # "- 5" is an item of a list as often as a negative
        return None
    return Amount("percent" if unit else "number", where, sign, None, marks)


def amount_reader(
    shape: str, amount: Amount, mark: str, number: Callable[[str], float]
) -> Callable[[str], float]:
    """A function that reads any text of this shape, given its decimal mark."""
    where, sign = amount.figures, amount.sign
    if not (separator := re.search(rf"[^0-9{mark}]", shape[where])) and mark == ".":
        return lambda text: number(sign + text[where])
    group = separator[0] if separator else "."
    return lambda text: number(sign + text[where].replace(group, "").replace(mark, "."))


def _currency(unit: str, has_cents: bool) -> str | None:
    if known := _CURRENCIES.get(unit.removesuffix(".")):
        return known
    if re.fullmatch("[A-Z]{0,3}[^¢]", unit) and unicodedata.category(unit[-1]) == "Sc":
        return unit
    if re.fullmatch("[A-Z]{3}", unit) and (has_cents or unit not in _ALSO_WORDS) and unit in _codes_in_use():
        return unit
    return None


@cache
def _codes_in_use() -> frozenset[str]:
    from babel.core import get_global

    periods = (period for territory in get_global("territory_currencies").values() for period in territory)
    return frozenset(code for code, _, end, tender in periods if tender and end is None)
