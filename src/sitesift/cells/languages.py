"""What a page's language says about its numbers, dates and times. See `scripts/make_languages.py`."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

# Pages often give no language or the wrong one, so the words of these are known on every page.
COMMON = tuple(
    "ar bg bn ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv ms nl no pl pt ro ru sk sl "
    "sr sv th tr uk vi zh".split()
)
WORD = re.compile(r"[^\s\d.,/'’()-]+")
_FORMER_CODES = {"iw": "he", "in": "id", "tl": "fil", "mo": "ro"}
# As in "the 4th of March", "1º de marzo del 2024" and "4 marca 2024 r."
_JOINING_WORDS = frozenset("the st nd rd th of er º ° de del r г року года".split())
_SHORT_NAME = 4


@dataclass(frozen=True, slots=True)
class DateWords:
    months: dict[str, int]
    fillers: frozenset[str]  # weekdays, and the "de" of "4 de marzo"


@cache
def _facts() -> Any:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())


def _subtags(language: str) -> list[str]:
    first, *more = re.findall("[a-z0-9]+", language.lower()) or [""]
    return [_FORMER_CODES.get(first, first), *more]


@lru_cache(maxsize=256)
def _notation(language: str) -> str:
    """The decimal mark, and then "dmy" if the day comes first. Blank for an unknown language."""
    subtags, known = _subtags(language), _facts()["notations"]
    tags = ("-".join(subtags[:length]) for length in (3, 2, 1))
    return next((known[tag] for tag in tags if tag in known), "")


def decimal_mark(language: str) -> str | None:
    return _notation(language)[:1] or None


def day_comes_first(language: str) -> bool:
    """True only where the language settles it: "en" and "en-US" are on pages from all over the world."""
    return _notation(language).endswith("dmy")


def time_unit_words() -> dict[str, str]:
    """The common languages' words, each with its unit: day, hour, minute or second."""
    return {word: unit for unit, words in _facts()["time_units"].items() for word in words.split()}


@lru_cache(maxsize=256)
def date_words(languages: tuple[str, ...], any_short_name: bool = False) -> DateWords:
    """The words of dates in these languages and English, and whole names of months in the common ones.

    Other languages' short names count only with `any_short_name`: "11 Pro 2021" is December in Czech.
    """
    own = _words({"en", *(_subtags(language)[0] for language in languages)}, short_names=True)
    others = _common_words(any_short_name)
    return DateWords(others.months | own.months, own.fillers | others.fillers | _JOINING_WORDS)


@cache
def _common_words(short_names: bool) -> DateWords:
    words = _words(COMMON, short_names)
    # Short names of weekdays are too often other words: German "Do" is Polish for "until".
    return DateWords(words.months, frozenset(word for word in words.fillers if len(word) > _SHORT_NAME))


def names_a_month(word: str) -> bool:
    """In any language at all."""
    word = word.casefold()
    return word in date_words((), any_short_name=True).months or word in _all_month_words()


@cache
def _all_month_words() -> frozenset[str]:
    names = " ".join(f"{whole} {short}" for whole, short, _ in _facts()["dates"].values())
    return frozenset(names.replace("|", " ").split())


def _words(languages: Iterable[str], short_names: bool) -> DateWords:
    """A word that names two months names none: "listopad" is October in Croatian and November in Polish."""
    named, fillers = set[tuple[str, int]](), set[str]()
    for whole, short, others in filter(None, map(_facts()["dates"].get, languages)):
        for names in (whole, short) if short_names else (whole,):
            named |= {(word, n) for n, words in enumerate(names.split("|"), 1) for word in words.split()}
        fillers.update(others.split())
    months = dict(named)
    clashes = {word for word, number in named if months[word] != number}
    return DateWords({word: months[word] for word in months.keys() - clashes}, frozenset(fillers))
