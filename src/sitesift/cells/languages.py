"""What a page's language says about its numbers and dates, from CLDR through Babel."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

_WIDTHS = ("wide", "abbreviated")
# English is read on every page. Loading Babel for it would cost each worker as much as a hundred pages.
_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WORD = re.compile(r"[^\s\d.,/'’()-]+")


@dataclass(frozen=True, slots=True)
class DateWords:
    months: dict[str, int]
    fillers: frozenset[str]  # weekdays, and the "de" of "4 de marzo"


@lru_cache(maxsize=256)
def _locale(language: str) -> "Locale | None":
    from babel import Locale, UnknownLocaleError

    parts = re.findall("[A-Za-z0-9]+", language)
    for length in range(min(len(parts), 3), 0, -1):
        try:
            return Locale.parse("_".join(parts[:length]))
        except (UnknownLocaleError, ValueError):
            continue
    return None


def decimal_mark(language: str) -> str | None:
    locale = _locale(language)
    return locale.number_symbols["latn"]["decimal"] if locale else None


def day_comes_first(language: str) -> bool:
    """True only where the language settles it: "en" and "en-US" are on pages from all over the world."""
    locale = _locale(language)
    return locale is not None and locale.date_formats["short"].pattern.startswith("d")


@lru_cache(maxsize=256)
def date_words(languages: tuple[str, ...]) -> DateWords:
    """The words of dates in these languages and English. A word that names two months names none."""
    named = {(word, n) for n, name in enumerate(_MONTHS, 1) for word in (name, name[:3])} | {("sept", 9)}
    fillers = {"st", "nd", "rd", "th", "of", "er", "º", *_WEEKDAYS, *(name[:3] for name in _WEEKDAYS)}
    others = (language for language in languages if language.partition("-")[0] != "en")
    for locale in filter(None, map(_locale, others)):
        for context in ("format", "stand-alone"):
            for width in _WIDTHS:
                for number, name in locale.months[context][width].items():
                    if not any(map(str.isdigit, name)):
                        named |= {(word, number) for word in WORD.findall(name.casefold())[-1:]}
                for name in locale.days[context][width].values():
                    fillers.update(WORD.findall(name.casefold()))
        for literal in re.findall("'([^']+)'", locale.date_formats["long"].pattern):
            fillers.update(WORD.findall(literal.casefold()))
    months = dict(named)
    clashes = {word for word, number in named if months[word] != number}
    return DateWords({word: months[word] for word in months.keys() - clashes}, frozenset(fillers))
