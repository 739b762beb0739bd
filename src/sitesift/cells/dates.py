"""Dates as pages write them. Only whole dates count: a missing day or century would be a guess."""

import re
from datetime import date, datetime, time, timedelta, timezone
from functools import lru_cache

from sitesift.cells.languages import WORD, date_words, names_a_month
from sitesift.lazy_pattern import lazy

DAY_FIRST, MONTH_FIRST = "dmy", "mdy"
STRUCK_OUT = "(struck out)"  # follows such a date in its cell, which then stays text

# Beyond these, four digits are a part number or a year of another calendar (Persian 1403, Thai 2567).
_YEARS = range(1500, 2200)
_LONGEST = 60

_ISO = lazy(r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d(:\d\d(\.\d{1,6}0*)?)?(Z|[+-]\d\d:?\d\d)?)?", re.ASCII)
# Hours east of Greenwich. CST, IST and BST are left out: each names several zones.
_ZONES = {
    "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2, "EET": 2, "EEST": 3,
    "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "EST": -5, "EDT": -4, "MDT": -6, "PDT": -7,
}  # fmt: skip
_CLOCK_PATTERN = (
    r"(?:,|,? (?:at|um|à|às|a las|alle|om|kl\.?|o|в)| [-–|·])? (?P<hour>\d\d?)"
    r"(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d))?|(?= ?[ap]\.?m\b))"
    r"(?: ?(?P<half>[ap])\.?m\.?| Uhr| uur| ?h)?"
    rf"(?: ?(?:(?:GMT|UTC)?(?P<offset>[+-](?:0\d|1[0-4]):?(?:00|30|45))|(?P<zone>{'|'.join(_ZONES)})))?"
)
_CLOCK = lazy(f"{_CLOCK_PATTERN}$", re.IGNORECASE)
_CLOCK_WITHIN = lazy(rf"{_CLOCK_PATTERN}(?![\w:]|[.,]\d| ?[-–] ?\d)", re.IGNORECASE)
_YEAR_FIRST = lazy(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?) ?[.日일]?")
_YEAR_LAST = lazy(r"(\d\d?)([-/]|\. ?)(\d\d?)\2(\d{4})")
_NAMED = lazy(r"\D*(\d\d?)\D+(\d{4})\D*|(\d{4})\D+(\d\d?)\D*")
_VIETNAMESE = lazy(r"(?:ngày )?(\d\d?) (?:tháng|thg) (\d\d?)(?:,| năm) (\d{4})", re.IGNORECASE)

_MONTH = r"[^\W\d_]{3,12}\.?"
_TIME = r"\d\d?[:h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[apAP]\.?[mM]\b\.?)?(?:Z|[+-]\d\d:?\d\d| [A-Z]{1,3}T\b| UTC)?"
# A regular expression for a date in running text. Any word passes for a month: `has_true_month` checks it.
DATE = (
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[/.]\d\d?[/.]\d\d|\d\d-\d\d-\d\d"
    rf"|\d\d?(?:\.|st|nd|rd|th)?[ -](?:de )?{_MONTH},?[ -](?:de )?(?:19|20)\d\d"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?, ?\d{{4}}|\d{{4}}年\d\d?月\d\d?日)"
    rf"(?:(?:[T ,|·–-]{{1,3}}| [^\W\d]{{1,2}} ){_TIME})?"
)
_WORD_BEFORE_YEAR = lazy(rf"({_MONTH})(?:,?[ -](?:de )?| \d\d?\w{{0,2}}, ?)\d{{4}}(?![-/.]\d)")

_DAY, _NAME = r"\d\d?(?:\.|st|nd|rd|th|er|º)?", r"[^\s\d.,/|()-]{2,12}\.?"
# The day alone, wherever it stands. "4-6 March 2024" is no one day, and "1.2.3.2024" none at all.
_DAY_WITHIN = lazy(
    r"(?<!\d)(?<!\d[-–./])(?<!\d [-–] )(?=(?P<day>"
    r"\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?|\d\d?(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?)\d{4}"
    r"|(?P<short_year>\d\d\.\d\d\.\d\d)(?!\.\d)"
    rf"|{_DAY}[ /-]?(?:de |of |d['’])?{_NAME},?[ /-]?(?:del? )?\d{{4}}|(?<![^\W\d]){_NAME} ?{_DAY},? ?\d{{4}}"
    rf"|\d{{4}}\.? {_NAME} \d\d?|\d\d? (?:tháng|thg) \d\d?(?:,| năm) \d{{4}}"
    r")(?!\d))",
    re.IGNORECASE,
)
_DOTTED = lazy(r"(\d\d?)\. ?(\d\d?)\. ?(\d{4}|\d\d)")


def has_true_month(text: str) -> bool:
    """Whether a text that matches `DATE` has a month where it has a word: "5 Widgets 2024" has not."""
    named = _WORD_BEFORE_YEAR.search(text)
    return named is None or names_a_month(named[1].rstrip("."))


def day_within(text: str, languages: tuple[str, ...]) -> str | None:
    """The first day in a text that is known to hold one, with its time: "Published 3 March 2024, 10:15".

    One that reads in two ways, as 01/02/2024 does, is given as written.
    """
    text = _with_named_hours(text)
    for found in () if STRUCK_OUT in text else _DAY_WITHIN.finditer(text):
        written = found["day"]
        if dotted := _DOTTED.fullmatch(written):  # no country writes the month first with dots
            day, month, year = dotted.groups()
            written = f"{'20' * (len(year) == 2)}{year}.{month}.{day}"
        days = {_day(written, order, languages) for order in (DAY_FIRST, MONTH_FIRST)} - {None}
        if days:
            clock = _CLOCK_WITHIN.match(text, found.end("day"))
            day_alone = str(days.pop()) if len(days) == 1 else written
            return day_alone + (clock[0] if clock and _is_time(clock) else "")
    return None


def _with_named_hours(text: str) -> str:
    """Django writes 12:00 as "May 3, 2023, noon", and the day's first minute as "midnight"."""
    return text.replace(", noon", ", 12:00").replace(", midnight", ", 0:00")


def _is_time(clock: re.Match[str]) -> bool:
    return int(clock["hour"]) < 24 and int(clock["minute"] or 0) < 60 and int(clock["second"] or 0) < 60


def _day(text: str, order: str, languages: tuple[str, ...]) -> date | None:
    parts = _year_month_day(text, order, languages, any_short_name=True)
    try:
        return date(*parts) if parts and parts[0] in _YEARS else None
    except ValueError:
        return None


@lru_cache(maxsize=8192)
def read_date(text: str, order: str, languages: tuple[str, ...]) -> date | None:
    """A date or datetime. `order` says how to read 01/02/2024, and matters to no other form."""
    if len(text) > _LONGEST:
        return None
    try:
        if iso := _ISO.fullmatch(text):
            found = datetime.fromisoformat(text) if iso["time"] else date.fromisoformat(text)
            return found if found.year in _YEARS else None
        clock = _CLOCK.search(text := _with_named_hours(text))
        parts = _year_month_day(text[: clock.start()] if clock else text, order, languages)
        if parts is None or parts[0] not in _YEARS:
            return None
        return datetime.combine(date(*parts), _time(clock)) if clock else date(*parts)
    except ValueError:  # no such day or hour
        return None


def _year_month_day(
    text: str, order: str, languages: tuple[str, ...], any_short_name: bool = False
) -> tuple[int, int, int] | None:
    if match := _YEAR_FIRST.fullmatch(text):
        return int(match[1]), int(match[2]), int(match[3])
    if match := _YEAR_LAST.fullmatch(text):
        day, month = (match[1], match[3]) if order == DAY_FIRST else (match[3], match[1])
        return int(match[4]), int(month), int(day)
    if (match := _NAMED.fullmatch(text)) and (month_named := _named_month(text, languages, any_short_name)):
        return int(match[2] or match[3]), month_named, int(match[1] or match[4])
    if match := _VIETNAMESE.fullmatch(text):
        return int(match[3]), int(match[2]), int(match[1])
    return None


def _named_month(text: str, languages: tuple[str, ...], any_short_name: bool) -> int | None:
    """The month, if every other word belongs in a date: "before 4 March 2024" is not that day."""
    words = WORD.findall(text.casefold())
    if not words:
        return None
    known = date_words(languages, any_short_name)
    # A word can be both, as Spanish "mar" is Tuesday and March. It is the month if no other word is.
    telling = [word for word in words if word not in known.fillers] or [
        word for word in words if word in known.months
    ]
    return known.months.get(telling[0]) if len(telling) == 1 else None


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    zone = None
    if clock["offset"]:
        zone = time.fromisoformat("00:00" + clock["offset"]).tzinfo
    elif clock["zone"]:
        zone = timezone(timedelta(hours=_ZONES[clock["zone"].upper()]))
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0), tzinfo=zone)
