"""Lengths of time, in minutes: `1 hr 5 mins`, `1 Std. 5 Min.`, `1h05`, `1時間5分` and `PT65M` are 65."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from sitesift.cells.languages import time_unit_words
from sitesift.lazy_pattern import lazy

_MINUTES = {"day": 1440, "hour": 60, "minute": 1, "second": 1 / 60}
# What pages write, and CLDR lacks.
_MORE_WORDS = {
    "hour": "hr hrs hs hod hodinu godzinę u saat ώρες 小時 時 时 giờ",
    "minute": "m mn mins minutu минуту 分鐘 分間 ′ '",
    "second": "secs seg",
}
# As often another unit, a name or a time of day: "45 m", "2 t", "5 p", "3 sat", "10時".
_UNSURE_WORDS = frozenset("m t p s u с ó λ د س ث sa sat sn mp ur time tim val год 時 时 分 ′ '".split())

_FIGURE = r"\d{1,6}(?:\.\d+)?"
_ISO = lazy(
    rf"P(?:0+Y)?(?:0+M)?(?:(?P<day>{_FIGURE})D)?"
    rf"(?:T(?:(?P<hour>{_FIGURE})H)?(?:(?P<minute>{_FIGURE})M)?(?:(?P<second>{_FIGURE})S)?)?"
)
_STOPWATCH = lazy(r"(?P<hour>\d{1,3}):(?P<minute>[0-5]\d):(?P<second>[0-5]\d)")
_PART = lazy(
    r"(?:(?:(?P<whole>\d{1,3})[ -])?(?P<over>\d)[/⁄](?P<under>[2-8])|(?P<figures>\d{1,6}(?:[.,]\d\d?)?)(?!\d)"
    r" ?(?P<vulgar>[¼½¾⅓⅔])?|(?P<alone>[¼½¾⅓⅔]))[ -]?(?:de )?(?P<word>[^\s\d.,:;()/+&¼½¾⅓⅔-]*)"
)
_JOINING_WORDS = frozenset("and und et y e en i a och og ja ve и і και".split())
_WORD = lazy(r"[^\s\d.,:;()/&*]+")
# "2 hours ago" is a moment.
_MOMENT = lazy(
    r"\b(?:ago|vor|il y a|hace|há|fa|geleden|temu|sedan|siden|před|önce|atrás|назад|тому|[ap]\.?m)\b|[前전]"
)
_LONGEST = 100


class Duration(NamedTuple):
    minutes: float
    worded: bool = False  # the text says more: "45 min plus chilling"
    doubtful: bool = False  # alone, it shows no duration: "45 m", "3 days", "1:05:00"


@cache
def _units() -> dict[str, str]:
    return time_unit_words() | {word: unit for unit, words in _MORE_WORDS.items() for word in words.split()}


@lru_cache(maxsize=4096)
def find_duration(text: str) -> Duration | None:
    """The one length of time in a text. A range has none."""
    if len(text) > _LONGEST:
        return None
    if (found := _ISO.fullmatch(text) or _STOPWATCH.fullmatch(text)) and found.lastgroup:
        minutes = sum(float(count or 0) * _MINUTES[unit] for unit, count in found.groupdict().items())
        return Duration(minutes, doubtful=":" in text)
    text = text.casefold()
    parts, units = list(_PART.finditer(text)), list[str]()
    for part in parts:
        unit = _units().get(part["word"])
        if not part["word"] and units == ["hour"] and len(part[0].strip()) == 2:  # "1h05"
            unit = "minute"
        if unit is None or (units and _MINUTES[unit] >= _MINUTES[units[-1]]):
            return None
        units.append(unit)
    between = [text[one.end() : other.start()] for one, other in pairwise(parts)]
    if not parts or any(map(_says_more, between)) or _MOMENT.search(text):
        return None
    minutes = sum(_count(part) * _MINUTES[unit] for part, unit in zip(parts, units, strict=True))
    worded = _says_more(text[: parts[0].start()]) or _says_more(text[parts[-1].end() :])
    unsure = all(part["word"] in _UNSURE_WORDS or not part["word"] for part in parts)
    return Duration(minutes, worded, doubtful=(unsure and len(parts) == 1) or units == ["day"])


def _says_more(text: str) -> bool:
    """A unit may stand twice, once for screen readers: "1 hour hr 5 minutes mins"."""
    return any(word not in _units() and word not in _JOINING_WORDS for word in _WORD.findall(text))


def _count(part: re.Match[str]) -> float:
    if part["over"]:
        return int(part["whole"] or 0) + int(part["over"]) / int(part["under"])
    fraction = part["vulgar"] or part["alone"]
    return float((part["figures"] or "0").replace(",", ".")) + (
        unicodedata.numeric(fraction) if fraction else 0
    )
