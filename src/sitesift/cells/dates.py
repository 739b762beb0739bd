"""Dates as pages write them. Only whole dates count: a missing day or century would be a guess."""

import re
from datetime import date, datetime, time
from functools import lru_cache

from sitesift.cells.languages import WORD, date_words

DAY_FIRST, MONTH_FIRST = "dmy", "mdy"

# Beyond these, four digits are a part number or a year of another calendar (Persian 1403, Thai 2567).
_YEARS = range(1500, 2200)
_LONGEST = 60

_ISO = re.compile(
    r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d(:\d\d(\.\d{1,6}0*)?)?(Z|[+-]\d\d:?\d\d)?)?", re.ASCII
)
_CLOCK = re.compile(r"(?:,|,? at| -)? (\d\d?):(\d\d)(?::(\d\d))?(?: ?([ap])\.?m\.?)?$", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?) ?[.日일]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/]|\. ?)(\d\d?)\2(\d{4})")
_NAMED = re.compile(r"\D*(\d\d?)\D+(\d{4})\D*|(\d{4})\D+(\d\d?)\D*")


@lru_cache(maxsize=8192)
def read_date(text: str, order: str, languages: tuple[str, ...]) -> date | None:
    """A date or datetime. `order` says how to read 01/02/2024, and matters to no other form."""
    if len(text) > _LONGEST:
        return None
    try:
        if iso := _ISO.fullmatch(text):
            found = datetime.fromisoformat(text) if iso["time"] else date.fromisoformat(text)
            return found if found.year in _YEARS else None
        clock = _CLOCK.search(text)
        parts = _year_month_day(text[: clock.start()] if clock else text, order, languages)
        if parts is None or parts[0] not in _YEARS:
            return None
        return datetime.combine(date(*parts), _time(clock)) if clock else date(*parts)
    except ValueError:  # no such day or hour
        return None


def _year_month_day(text: str, order: str, languages: tuple[str, ...]) -> tuple[int, int, int] | None:
    if match := _YEAR_FIRST.fullmatch(text):
        return int(match[1]), int(match[2]), int(match[3])
    if match := _YEAR_LAST.fullmatch(text):
        day, month = (match[1], match[3]) if order == DAY_FIRST else (match[3], match[1])
        return int(match[4]), int(month), int(day)
    if (match := _NAMED.fullmatch(text)) and (month_named := _named_month(text, languages)):
        return int(match[2] or match[3]), month_named, int(match[1] or match[4])
    return None


def _named_month(text: str, languages: tuple[str, ...]) -> int | None:
    """The month, if every other word belongs in a date: "before 4 March 2024" is not that day."""
    words = WORD.findall(text.casefold())
    if not words:
        return None
    known = date_words(languages)
    # A word can be both, as Spanish "mar" is Tuesday and March. It is the month if no other word is.
    telling = [word for word in words if word not in known.fillers] or [
        word for word in words if word in known.months
    ]
    return known.months.get(telling[0]) if len(telling) == 1 else None


def _time(clock: re.Match[str]) -> time:
    hour = int(clock[1])
    if clock[4]:
        hour = hour % 12 + (12 if clock[4] in "pP" else 0)
    return time(hour, int(clock[2]), int(clock[3] or 0))
