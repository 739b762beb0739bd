"""Numbers, prices and percentages as pages write them."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from sitesift.cells.currencies import ALSO_WORDS, CURRENCY, currency_of
from sitesift.lazy_pattern import lazy

# Spreadsheets and doubles keep this many digits. A longer number would come out altered.
MOST_DIGITS = 15

_SPACES = " \u00a0\u202f\u2009"
_ONE_NUMBER = lazy(
    rf"(?P<before>\D*?)(?P<figures>[0-9](?:[0-9.,'’{_SPACES}]*[0-9])?|(?<![\w.])\.[0-9]+)"
    r"(?P<no_cents>[.,][-–])?(?P<after>\D*)"
)
# By decimal mark. Groups are threes, or twos and a last three as in India. A leading zero marks a code.
_FIGURES = {
    ".": re.compile(
        rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}([,'’{_SPACES}])\d{{3}}(?:\1\d{{3}})*|[1-9]\d?(?:,\d\d)+,\d{{3}})?"
        r"(?:\.\d+)?"
    ),
    ",": re.compile(rf"(?:0|[1-9]\d*|[1-9]\d{{0,2}}([.'’{_SPACES}])\d{{3}}(?:\1\d{{3}})*)(?:,\d+)?"),
}
_SUM = r"\d+(?:[.,'’]\d+|\s\d{3}(?!\d))*(?:[.,][-–])?"
# A sum of money in running text. One of its two groups has the figures.
# Trying every currency at every word is slow, so it first looks for a figure close ahead.
MONEY = lazy(rf"(?=\D{{0,8}}+\d)(?:{CURRENCY}\s?({_SUM})|({_SUM})\s?{CURRENCY})")
_SIGNED = lazy(r"(?P<sign>[-+−]?)(?P<unit>[^\s+−-][^+−-]*?)?\s?(?P<inner_sign>[-−]?)")
# Words that leave a price what it is. Any other might not: "Save $5", "$5 off".
_LEAD = lazy(
    r"(?:(?:(?:start(?:ing|s) )?(?:from|at)|as low as|up to|only|now|just|about|approx\.?|ca\.?|ab|nur|bis"
    r"|[àa] partir[e]? d[ae]|dès|desde|da|vanaf|od|от|від|fra|från|alkaen"
    r"|(?:\w+ )?(?:prices?|preis|prix|prezzo|precio|preço|prijs|pris|cena|цена|ціна|fiyat))"
    r"\b[.\s]*:?\s*|[~≈]\s*)+",
    re.IGNORECASE,
)
_TRAIL = lazy(
    r"\s*(?:/\s?\w[\w. ]*|\b(?:per|pro|par) \w+|\(?\b(?:each|ea|and up|[ie]n?x?[ck]l?\.? \w+\.?|tax incl\.?"
    r"|HT|TTC|brutto|netto|iva inclus[ao]|iva incluido)\)?|\+ ?(?:VAT|IVA|tax)|起|から|[+~～]|[-–—|]\s*)$",
    re.IGNORECASE,
)
# "£1.25/ 10 pack", "2,49 € pro 100 g"
_PER_SEVERAL = lazy(r" ?(?:/| (?:per|pro|par|je) ) ?[0-9]+ ?[^\W\d]{1,12}\.?$")
_POWERS = {
    word: power
    for power, words in {
        3: "k tsd thousand тыс тис tys tis 千 천", 4: "万 萬 만",
        5: "lakh lakhs lac", 7: "cr crore", 8: "億 亿 억",
        6: "m mn mio mill mln million millions millionen millón millones milione milioni "
        "milhão milhões miljoen milyon juta млн",
        9: "bn md mrd mld mds milliard milliards milliarde milliarden miliardi miljard milyar млрд",
        12: "tn trn трлн 兆",
    }.items()
    for word in words.split()
}  # fmt: skip
# These count only as English writes them: "$2 billion". A German "Billion" is a thousand times
# more, and a Turkish "B" a million times less.
_ENGLISH_POWERS = {"b": 9, "bln": 9, "billion": 9, "t": 12, "trillion": 12}
_SCALED = lazy(
    rf"\s?({'|'.join(sorted(_POWERS | _ENGLISH_POWERS, key=len, reverse=True))})\.?(?![a-zà-я])",
    re.IGNORECASE,
)
# Where Spanish and Portuguese have "mil" for a thousand, English has it for a million.
_UNSURE_SCALE = lazy(r"\s?(?:[mbt]|mil|bi[lo]\w*|tril\w+)\b", re.IGNORECASE)
# A sum that is not the price: "Save $5", "$5 off", "2 for $5", "$10 - 20".
_NOT_THE_PRICE = lazy(
    r"\bsav(?:e|ing)|\boff\b|\d (?:for|für|pour|por) |\d[km]? ?(?:[-–—~]|to) ?\d", re.IGNORECASE
)
# Cents that stand apart, as in "118, 99 TL" and "35€ 99". Half of such a sum is no price.
_FIGURES_BEFORE, _FIGURES_AFTER = lazy(r"\d[.,] ?$"), lazy(r"\d|[.,]? ?\d\d(?![\d%]| [^\W\d]{4}| ?%)")
_FEE = lazy(r"ship|deliver|postage|versand|livraison|env[ií]o", re.IGNORECASE)
_LONGEST_LABEL = 20


class Amount(NamedTuple):
    """Where the figures lie in a text, and what surrounds them."""

    kind: Literal["number", "price", "percent"]
    figures: slice
    sign: str  # "", "+" or "-"
    currency: str | None
    marks: tuple[str, ...]  # the decimal marks under which the figures are well formed
    power: int = 0  # of ten: 6 in "1,5 Mio. €"
    worded: bool = False  # the text says more than the value does: "From €35.40"


_SHAPE = bytes.maketrans(b"23456789", b"11111111")


def shapes(texts: list[str]) -> list[str]:
    """The texts with every digit but 0 as 1. Thousands of amounts share a few shapes, parsed once each."""
    found = "\0".join(texts).encode(errors="replace").translate(_SHAPE).decode().split("\0")
    return found if len(found) == len(texts) else texts


@lru_cache(maxsize=8192)
def has_one_number(shape: str) -> bool:
    """Then it is no date, and its other digits would not change what kind of value it is."""
    found = _ONE_NUMBER.fullmatch(shape)
    return found is not None and any(pattern.fullmatch(found["figures"]) for pattern in _FIGURES.values())


@lru_cache(maxsize=8192)
def find_amount(text: str, loose: bool = False) -> Amount | None:
    """The amount that the text is. With `loose`, the one number in it will do: "22 in stock"."""
    if not (match := _ONE_NUMBER.fullmatch(text)):
        each = find_amount(text[: per.start()]) if (per := _PER_SEVERAL.search(text)) else None
        return each._replace(worded=True) if each and each.kind == "price" else None
    figures, where = match["figures"], slice(*match.span("figures"))
    marks = tuple(mark for mark, pattern in _FIGURES.items() if pattern.fullmatch(figures))
    if not marks or sum(map(str.isdigit, figures.lstrip("0.,"))) > MOST_DIGITS:
        return None
    before, after = match["before"], match["after"]
    if before in ("", "+", "-", "−") and after.lstrip() in ("", "%", "％") and not match["no_cents"]:
        return Amount("percent" if after else "number", where, before.replace("−", "-"), None, marks)
    power, rest = scale_of(after, english="." in marks and _is_english(before, figures, after))
    if power and len(marks) > 1 and "." in figures and ("$" in before or "£" in before or "USD" in after):
        marks = (".",)  # "$1.204 T" is not over a thousand trillions
    lead, trail = _LEAD.match(before), _TRAIL.search(rest := rest.rstrip("* "))
    signed = _SIGNED.fullmatch(before[lead.end() if lead else 0 :])
    unit = rest[: trail.start() if trail else None].strip()
    if signed and (currency := _currency(signed, unit, figures)):
        sign = (signed["sign"] or signed["inner_sign"]).replace("−", "-")
        return Amount("price", where, sign, currency, marks, power, bool(lead or trail))
    if not loose or _UNSURE_SCALE.match(after):  # metres, or millions?
        return None
    return Amount("number", where, "-" * bool(re.search(r"(?<!\w)[-−]$", before)), None, marks, power, True)


def _is_english(before: str, figures: str, after: str) -> bool:
    """ "$2 B", "2B USD" and "2.5 billion €" are, and "2 B TL" and "2 Billion €" are not."""
    if any(other in before + after for other in ("₺", "TL", "TRY", "T$", "B$")):
        return False
    return bool(before) or "." in figures or not any(euro in after.upper() for euro in ("€", "EUR"))


def scale_of(after: str, english: bool) -> tuple[int, str]:
    """The power of ten that the text after some figures starts with, and the rest of that text."""
    if scaled := _SCALED.match(after):
        word = scaled[1].lower()
        if power := _POWERS.get(word) or (
            english and scaled[1] not in ("b", "t") and _ENGLISH_POWERS.get(word)
        ):
            return power, after[scaled.end() :]
    return 0, after


def price_within(text: str) -> str | None:
    """The part that is the price, in a text that is known to hold one: "Now $5.00 (incl. 19% VAT)"."""
    whole = find_amount(text)
    if whole:
        return text if whole.kind != "percent" else None
    sums = list(MONEY.finditer(text))
    if _NOT_THE_PRICE.search(text) or len({each[1] or each[2] for each in sums}) > 1:
        return None
    if not sums:  # "Price: 12.50"
        label, colon, rest = text.rpartition(":")
        plain = (
            find_amount(rest.strip()) if colon and label.isalpha() and len(label) < _LONGEST_LABEL else None
        )
        return rest.strip() if plain and plain.kind == "number" else None
    start, end = sums[0].span()
    if _FEE.search(text, 0, start) or text[:start].endswith(("-", "−")):
        return None
    if _FIGURES_BEFORE.search(text, 0, start) or _FIGURES_AFTER.match(text, end):
        return None
    power, rest = scale_of(text[end:], english=bool(sums[0][1]))
    if not power and _UNSURE_SCALE.match(rest):
        return None
    return written if find_amount(written := text[start : len(text) - len(rest)]) else None


def _currency(before: re.Match[str], after: str, figures: str) -> str | None:
    """A currency may stand on both sides, as in "$1,190.00 AUD"."""
    if (before["sign"] and before["inner_sign"]) or (not before["unit"] and before[0] != before["sign"]):
        return None  # "- 5 €" is an item of a list as often as a negative
    if after.startswith("р.") and re.fullmatch(r"\d{4}", figures):
        return None  # a year in Ukrainian, as often as roubles
    units, has_cents = [unit for unit in (after, before["unit"]) if unit], figures[-3:-2] in (".", ",")
    found = [currency_of(unit) if has_cents or unit.rstrip(".") not in ALSO_WORDS else None for unit in units]
    return found[0] if found and all(found) else None


def amount_reader(
    shape: str, amount: Amount, mark: str, number: Callable[[str], float]
) -> Callable[[str], float]:
    """A function that reads any text of this shape, given its decimal mark."""
    where, sign, power = amount.figures, amount.sign, amount.power
    if not (separator := re.search(rf"[^0-9{mark}]", shape[where])) and mark == "." and not power:
        return lambda text: number(sign + text[where])
    group = separator[0] if separator else "_"

    def plain(text: str) -> str:
        return sign + text[where].replace(group, "").replace(mark, ".")

    if power:
        return lambda text: number(f"{Decimal(plain(text)).scaleb(power):f}")
    return lambda text: number(plain(text))
