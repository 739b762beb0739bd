"""The one list of currencies: the signs, words and codes that pages put beside a sum."""

import re

# Signs and words that name one currency, by its ISO 4217 code.
_NAMES = {
    "AUD": "A$ AU$", "BGN": "лв", "BRL": "R$", "CAD": "CA$", "CHF": "SFr", "CNY": "yuan RMB 人民币",
    "CZK": "Kč", "EUR": "€ euro euros евро", "GBP": "£", "HKD": "HK$", "HUF": "Ft", "IDR": "Rp",
    "ILS": "₪ NIS ש״ח", "INR": "₹ र", "JPY": "円 yen", "KES": "KSh", "KRW": "₩ 원", "KZT": "₸ тг",
    "MXN": "MX$", "MYR": "RM", "NGN": "₦", "NZD": "NZ$", "PEN": "S/", "PHP": "₱", "PLN": "zł zl",
    "RUB": "₽ руб рубль рубля рублей", "SAR": "ر.س", "SGD": "S$", "THB": "฿ บาท", "TRY": "₺ TL", "TWD": "NT$",
    "UAH": "₴ грн", "USD": "US$", "VND": "₫ đ VNĐ", "AED": "د.إ", "EGP": "ج.م",
}  # fmt: skip
# Several currencies share each of these, so they are given as written.
_SHARED = (
    "kr Kr Rs lei 元 р Fr kn дин dinara ден dollar dollars franc francs pesos CFA FCFA Dhs DT KD Lek "
    "تومان ریال ريال درهم دينار جنيه"
)
_CODES = (
    "AED AFN AOA ARS AUD AZN BAM BDT BGN BHD BND BRL BWP BYN CHF CLP CNY COP CRC CZK DKK DOP DZD EGP ETB EUR "
    "FJD GBP GHS GTQ HKD HNL HRK HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KRW KWD KZT LAK LBP LKR "
    "LYD MDL MGA MKD MMK MNT MUR MVR MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PKR PLN PYG QAR RON RSD RUB "
    "RWF SAR SDG SEK SGD SYP THB TJS TMT TND TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND XAF XCD XOF XPF YER "
    "ZAR ZMW AWG BBD BIF BMD BSD BTN BZD CDF CVE DJF ERN GIP GMD GNF GYD HTG KMF KYD LRD LSL MRU MWK PGK SBD "
    "SCR SLE SRD SSP STN SZL VUV WST"
)
# Codes that are also words or brands, as in "PHP 8.3" and "1 CUP".
_WORDY_CODES = frozenset({"ALL", "AMD", "BOB", "CAD", "CUP", "GEL", "MAD", "MOP", "PEN", "PHP", "SOS", "TOP"})
# These count only beside cents: "12 kn" is a speed, and "Fr 13" a day.
ALSO_WORDS = _WORDY_CODES | {"Fr", "kn"}
# No sum in these has three decimals, so "Rp 31.500" and "12,000원" are thousands.
WITHOUT_CENTS = frozenset({"CLP", "COP", "HUF", "IDR", "IRR", "JPY", "KRW", "VND", "تومان", "ریال"})

_SIGN = "[$£-¥֏؋﷼৳฿៛\u20a0-\u20c0＄￡￥]"  # Unicode's currency signs, less the cent
_CODE_OF = {name: code for code, names in _NAMES.items() for name in names.split()}
_CODE_OF |= {code.lower(): code for code in ("EUR", "USD", "GBP", "CHF", "PLN", "CZK", "HUF", "SEK", "DKK")}
# A page that was saved in the wrong encoding shows "Â£" for "£".
_CODE_OF |= {sign.encode().decode("cp1252"): _CODE_OF[sign] for sign in "€£"}
_CODE_OF |= {word: word for word in _SHARED.split()}
_ISO = frozenset(_CODES.split()) | _WORDY_CODES
_SURE = sorted((name for name in _CODE_OF if name not in ALSO_WORDS), key=len, reverse=True)

# A regular expression for a currency in running text. Looking ahead spares most places the long lists.
CURRENCY = (
    rf"(?:(?:\b[A-Z]{{1,3}})?{_SIGN}|[円元원]|(?<![^\W\d])(?![\d\s.,])"
    rf"(?:(?=[A-Z]{{3}})(?:{'|'.join(_CODES.split())})|Euro|{'|'.join(map(re.escape, _SURE))})(?![^\W\d]))"
)


def currency_of(unit: str) -> str | None:
    """The ISO code where the unit names one currency, the unit itself where several share it, or None."""
    unit = unit.replace(" ", "").removesuffix(".")
    if unit[:3] in _ISO and re.fullmatch(f"{_SIGN}?", unit[3:]):
        return unit[:3]
    # "Euro" and "LEI" are currencies as well, but "ft" is not.
    if code := _CODE_OF.get(unit) or _CODE_OF.get(unit.lower()):
        return code
    return unit if re.fullmatch(f"[A-Z]{{0,3}}{_SIGN}", unit) else None
