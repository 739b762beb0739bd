"""Values that stand among words, and the roles that have them.

A measure's reader picks the value out of a text, and spells it as a plain number, price or date. That is then
typed like any other cell.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from sitesift.cells.availability import find_availability
from sitesift.cells.counts import find_count, find_rating
from sitesift.cells.dates import DAY_FIRST, MONTH_FIRST, day_within, read_date
from sitesift.cells.durations import find_duration
from sitesift.cells.numbers import find_amount, price_within
from sitesift.cells.quantities import find_quantity

Measure: TypeAlias = Literal[
    "", "price", "date", "duration", "quantity", "count", "rating", "availability", "boolean"
]

_OF_ROLE: dict[str, Measure] = {
    "price": "price", "salary": "price", "cost": "price",
    "date": "date", "published": "date", "modified": "date", "updated": "date", "deadline": "date",
    "duration": "duration", "runtime": "duration", "total_time": "duration", "prep_time": "duration",
    "cook_time": "duration", "rating": "rating", "count": "count", "availability": "availability",
}  # fmt: skip
_YES = frozenset(
    "true yes y 1 ✓ ✔ ☑ ✅ ja oui sí si sì sim tak ano да так evet kyllä igen 是 はい あり".split()
)
_NO = frozenset(
    "false no n 0 ✗ ✘ ✕ × ❌ nein non não nee nej nei nie ne нет ні hayır ei nem 否 いいえ なし".split()
)
_LONGEST = 200


class Found(NamedTuple):
    plain: str
    worded: bool = False  # the text says more, which is worth keeping beside the value
    doubtful: bool = False  # it could as well be something else, so it gives no column a measure
    unit: str = ""  # of a quantity, or the top of a rating's scale


def measure_of_role(role: str) -> Measure:
    """Also for `old_price`, `start_date`, `date_posted`, `review_count` and their like."""
    words = role.casefold().replace(" ", "_").split("_")
    return _OF_ROLE.get("_".join(words)) or _OF_ROLE.get(words[-1]) or ("date" if words[0] == "date" else "")


def _plain(number: float) -> str:
    """With a decimal point, and never three decimals, which would read in two ways."""
    return f"{number:.0f}" if number == int(number) else f"{number:.4f}"


def _price(text: str, _: tuple[str, ...]) -> Found | None:
    return Found(plain, plain != text) if (plain := price_within(text)) else None


def _date(text: str, languages: tuple[str, ...]) -> Found | None:
    days = {read_date(text, order, languages) for order in (DAY_FIRST, MONTH_FIRST)} - {None}
    plain = text if len(days) == 1 else day_within(text, languages)
    return Found(plain) if plain else None


def _duration(text: str, _: tuple[str, ...]) -> Found | None:
    if found := find_duration(text):
        return Found(_plain(round(found.minutes, 2)), found.worded, found.doubtful)
    return Found(text, doubtful=True) if text.isascii() and text.isdigit() else None


def _quantity(text: str, _: tuple[str, ...]) -> Found | None:
    found = find_quantity(text)
    return Found(found.number, found.worded, unit=found.unit) if found and find_amount(found.number) else None


def _count(text: str, _: tuple[str, ...]) -> Found | None:
    found = find_count(text)
    return Found(_plain(found.value), found.worded, found.doubtful) if found else None


def _rating(text: str, _: tuple[str, ...]) -> Found | None:
    found = find_rating(text)
    return Found(_plain(found.value), found.worded, found.doubtful, found.best) if found else None


def _availability(text: str, _: tuple[str, ...]) -> Found | None:
    return Found(state, worded=True) if (state := find_availability(text)) else None


def _boolean(text: str, _: tuple[str, ...]) -> Found | None:
    word = text.casefold().rstrip(".\ufe0f")
    return Found("true") if word in _YES else Found("false") if word in _NO else None


_READERS: dict[Measure, Callable[[str, tuple[str, ...]], Found | None]] = {
    "price": _price, "date": _date, "duration": _duration, "quantity": _quantity, "count": _count,
    "rating": _rating, "availability": _availability, "boolean": _boolean,
}  # fmt: skip


def find(measure: Measure, text: str, languages: tuple[str, ...] = ()) -> Found | None:
    """The value in a text that is known to hold one of this measure."""
    return _READERS[measure](text, languages) if len(text) <= _LONGEST else None


@lru_cache(maxsize=8192)
def measure_shown(text: str) -> tuple[Measure, bool]:
    """The measure that a whole text is a value of, and whether that is in doubt."""
    doubted: Measure = ""
    for measure in ("duration", "rating", "quantity", "count"):
        if (found := find(measure, text)) and (not found.worded or measure == "quantity"):
            if not found.doubtful:
                return measure, False
            doubted = doubted or measure
    return doubted, True
