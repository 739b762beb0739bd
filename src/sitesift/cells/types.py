"""The types of columns, and what a column's values show of its type."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from sitesift.cells.currencies import WITHOUT_CENTS
from sitesift.cells.dates import DAY_FIRST, MONTH_FIRST, read_date
from sitesift.cells.measures import Measure, find, measure_shown
from sitesift.cells.numbers import find_amount, has_one_number, shapes
from sitesift.cells.quantities import is_convertible
from sitesift.errors import TemplateError
from sitesift.lazy_pattern import lazy
from sitesift.models import RawCell

# "instant" is a datetime with a time zone.
Kind: TypeAlias = Literal[
    "text", "url", "integer", "number", "price", "percent", "date", "datetime", "instant", "boolean"
]

USER_MEASURES: tuple[Measure, ...] = ("duration", "quantity", "count", "rating", "availability", "boolean")
# What a user may set. `date-dmy` and `date-mdy` say which of day and month comes first in 01/02/2024.
USER_TYPES = (
    "text", "integer", "number", "price", "percent", "date", "datetime", "date-dmy", "date-mdy",
    *USER_MEASURES,
)  # fmt: skip

# A column is text, and its other values need no look, once most of a batch and this many read as nothing.
_HOPELESS = 8
# Whole numbers that all have the same length, of this many digits or more, are codes or phone numbers.
CODE_DIGITS = 7
# So is any one run of this many digits with no separator: an ISBN, a barcode.
_CODE_RUN = 10
_LONGEST_VALUE = 60

_NUMERIC_KINDS = ("integer", "number", "price", "percent")
_DATE_KINDS = ("date", "datetime", "instant")
_URL = lazy(r"https?://\S+|file:/\S+")
# A quick test before the slow ones: a whole value starts with its number, or with one short word before it.
_MAY_BE_MEASURE = lazy(
    r"[(\[~≈−-]? ?[\d.★☆⭐]|PT?\d|(?:rated|rating:|about|approx\.?|ca\.?) \d", re.IGNORECASE
)
_NOT_DIGITS = lazy(r"\D+")
_DIGIT = lazy(r"\d")
# What stands in for a missing value: punctuation alone, or one of these.
_PLACEHOLDER = lazy(r"\W{1,3}|n[./]? ?[acd]\.?|k\. ?a\.|tb[acd]|none|null|nil|unknown", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class ColumnType:
    kind: Kind = "text"
    notation: str = ""  # the decimal mark, or the order of day and month; blank where no value needs it
    languages: tuple[str, ...] = ()  # for the names of months
    worded: bool = False  # some values have wording, such as "From", which goes in a column beside them
    loose: bool = False  # the user chose the type, so the one number in a text will do
    measure: Measure = ""  # how values are picked out of their words, as 65 is out of "1 hr 5 mins"
    unit: str = ""  # of a quantity

    @property
    def name(self) -> str:
        """As the user would set it."""
        return self.measure if self.measure in USER_MEASURES else self.kind

    @property
    def family(self) -> Kind:
        return "number" if self.kind == "integer" else self.kind

    @property
    def companions(self) -> tuple[str, ...]:
        """The endings of the text columns that are written beside one of this type."""
        endings = {
            "_currency": self.kind == "price",
            "_unit": self.measure == "quantity",
            "_text": self.worded,
        }
        return tuple(ending for ending, is_written in endings.items() if is_written)

    @property
    def is_date(self) -> bool:
        return self.kind in _DATE_KINDS

    @property
    def is_numeric(self) -> bool:
        return self.kind in _NUMERIC_KINDS

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "ColumnType":
        """The reverse of `dataclasses.asdict`."""
        return cls(**{**saved, "languages": tuple(saved["languages"])})

    def notation_for(self, form: "Form") -> str | None:
        """How to read a value of this form. None if it is not of this type."""
        if not self.takes(form):
            return None
        notation = self.notation or form.notations[0]
        return notation if notation in form.notations and (self.notation or not form.ambiguous) else None

    def takes(self, form: "Form") -> bool:
        """Whether values of this form are of this type, in some notation."""
        if self.measure == "quantity":
            return is_convertible(form.unit, self.unit)
        if self.measure:
            return form.measure == self.measure
        return form.kind == self.family or (self.loose and bool(form.figures))

    def drops_words(self, form: "Form") -> bool:
        """Whether a value of this form says more than its cell will, as "5%" does in a column of integers."""
        is_converted = self.measure == "quantity" and form.unit != self.unit
        return form.worded or is_converted or form.kind not in (self.family, "number")


TEXT = ColumnType()


class Form(NamedTuple):
    """All that matters about how one value is written."""

    kind: Kind
    notations: tuple[str, ...] = ("",)  # those that can read it
    ambiguous: bool = False  # they read it differently
    figures: str = ""  # the shape of an amount's figures
    grouped: bool = False  # its currency shows that "1,299" is over a thousand
    worded: bool = False
    measure: Measure = ""  # that it was read by; or for text, that could read it
    doubtful: bool = False  # it could as well be no value of that measure
    unit: str = ""


# Text with figures in it, text with none, and a mark such as N/A.
UNREADABLE, WORDS, PLACEHOLDER = Form("text"), Form("text", ("words",)), Form("text", ("placeholder",))
_LINK = Form("url")


@dataclass(slots=True)
class Evidence:
    """What a column's values look like. Evidence from separate batches adds up."""

    filled: int = 0
    many: bool = False  # some cell holds a list
    forms: Counter[Form] = field(default_factory=Counter)
    examples: dict[Form, str] = field(default_factory=dict)
    languages: set[str] = field(default_factory=set)

    def add(self, other: "Evidence") -> None:
        self.filled += other.filled
        self.many |= other.many
        self.forms.update(other.forms)
        self.examples = other.examples | self.examples
        self.languages |= other.languages

    def saw(self, form: Form, example: str, count: int) -> None:
        self.forms[form] += count
        self.examples.setdefault(form, example)


def observe(
    cells: Sequence[RawCell], languages: Iterable[str], typed: bool = True, loose: bool = False
) -> Evidence:
    """Look at one batch of a column's cells."""
    values = list(filter(None, cells))
    evidence = Evidence(len(values), list in set(map(type, values)), languages=set(languages))
    if not values or not typed:
        return evidence
    texts: list[str] = values  # type: ignore[assignment]
    if evidence.many:
        texts = [value if isinstance(value, str) else " | ".join(value) for value in values]
    if _URL.fullmatch(texts[0]) and all(map(_URL.fullmatch, set(texts))):
        evidence.saw(_LINK, texts[0], len(texts))
        return evidence
    spoken = tuple(sorted(evidence.languages))
    head = texts[:: max(1, len(texts) // _HOPELESS)]
    if len(head) >= _HOPELESS and not loose and all(form_of(t, spoken) in (UNREADABLE, WORDS) for t in head):
        evidence.saw(UNREADABLE, head[0], len(texts))
        return evidence
    shaped = shapes(texts)
    others, examples = set(), _first_of_each(shaped, texts)
    for shape, count in Counter(shaped).items():
        if len(shape) <= _LONGEST_VALUE and has_one_number(shape):
            evidence.saw(form_of(shape, (), loose), examples[shape], count)
        elif form := _amount_form(shape, loose):
            evidence.saw(form, examples[shape], count)
        else:
            others.add(shape)
    if others:
        rest = (text for text, shape in zip(texts, shaped, strict=True) if shape in others)
        for text, count in Counter(rest).items():
            evidence.saw(_other_form(text, spoken), text, count)
    return evidence


def observe_measure(cells: Sequence[RawCell], languages: Iterable[str], measure: Measure) -> Evidence:
    """Look at one batch of a column that is taken to hold values of this measure."""
    texts = [cell for cell in cells if cell and isinstance(cell, str)]
    evidence = Evidence(len(texts), languages=set(languages))
    spoken = tuple(sorted(evidence.languages))
    shaped = measure_shapes(texts, measure)
    examples = _first_of_each(shaped, texts)
    for shape, count in Counter(shaped).items():
        evidence.saw(measured(shape, spoken, measure)[1], examples[shape], count)
    return evidence


def _first_of_each(shaped: list[str], texts: list[str]) -> dict[str, str]:
    return dict(zip(reversed(shaped), reversed(texts), strict=True))


def measure_shapes(texts: list[str], measure: Measure) -> list[str]:
    """Each text's shape, where the measure reads all of that shape alike; else the text itself."""
    if measure not in ("price", "quantity", "count"):
        return texts
    shaped = shapes(texts)
    alike = {shape for shape in set(shaped) if _is_read_by_shape(shape, measure)}
    return [shape if shape in alike else text for shape, text in zip(shaped, texts, strict=True)]


@lru_cache(maxsize=8192)
def _is_read_by_shape(shape: str, measure: Measure) -> bool:
    """Its value is its own figures, as that of "17.2k" is not."""
    found = find(measure, shape) if has_one_number(shape) else None
    return found is not None and (
        found.plain == digits_of(shape) if measure == "count" else found.plain in shape
    )


def digits_of(text: str) -> str:
    return _NOT_DIGITS.sub("", text)


@lru_cache(maxsize=8192)
def measured(text: str, languages: tuple[str, ...], measure: Measure) -> tuple[str, Form]:
    """The plain value that a measure picks out of a text, and its form."""
    if (found := find(measure, text, languages)) is None:
        return text, PLACEHOLDER if _PLACEHOLDER.fullmatch(text) else UNREADABLE
    if measure == "availability":
        return found.plain, Form("text", worded=True, measure=measure)
    if measure == "boolean":
        return found.plain, Form("boolean", measure=measure)
    if measure == "date":
        form = _date_form(found.plain, languages)
    else:
        form = _amount_form(shapes([found.plain])[0], loose=True) or UNREADABLE
    if form == UNREADABLE:
        return text, form
    kind = "price" if measure == "price" else form.kind
    worded = form.worded or found.worded
    return found.plain, form._replace(kind=kind, worded=worded, measure=measure, unit=found.unit)


def form_of(text: str, languages: tuple[str, ...], loose: bool = False) -> Form:
    return _amount_form(text, loose) or _other_form(text, languages)


def _amount_form(text: str, loose: bool) -> Form | None:
    return _short_amount_form(text, loose) if len(text) <= _LONGEST_VALUE else None


@lru_cache(maxsize=8192)
def _short_amount_form(text: str, loose: bool) -> Form | None:
    if (amount := find_amount(text, loose)) is None:
        return None
    figures = text[amount.figures]
    if amount.kind == "number" and not loose:
        digits = sum(map(str.isdigit, figures))
        if (figures.isdigit() and digits >= _CODE_RUN) or (amount.sign == "+" and digits >= CODE_DIGITS):
            return UNREADABLE
    ambiguous = len(amount.marks) > 1 and ("." in figures or "," in figures)
    # No country writes "$1,299" for a dollar and a bit.
    leads = amount.kind == "price" and text[-1].isdigit() and "," in figures
    grouped = ambiguous and not amount.power and (leads or amount.currency in WITHOUT_CENTS)
    return Form(amount.kind, amount.marks, ambiguous, figures, grouped, amount.worded)


def _other_form(text: str, languages: tuple[str, ...]) -> Form:
    if _URL.fullmatch(text):
        return _LINK
    if len(text) > _LONGEST_VALUE:
        return UNREADABLE
    if _DIGIT.search(text):
        form = _date_form(text, languages)
        return _measure_form(text) if form == UNREADABLE else form
    if text.startswith(("★", "☆", "⭐")):
        return _measure_form(text)
    return PLACEHOLDER if _PLACEHOLDER.fullmatch(text) else WORDS


def _measure_form(text: str) -> Form:
    measure, doubtful = measure_shown(text) if _MAY_BE_MEASURE.match(text) else ("", False)
    return Form("text", measure=measure, doubtful=doubtful) if measure else UNREADABLE


@lru_cache(maxsize=8192)
def _date_form(text: str, languages: tuple[str, ...]) -> Form:
    readings = {
        order: day for order in (DAY_FIRST, MONTH_FIRST) if (day := read_date(text, order, languages))
    }
    if not readings:
        return UNREADABLE
    days = set(readings.values())
    return Form(date_kind(next(iter(days))), tuple(readings), len(days) > 1)


def date_kind(value: object) -> Kind:
    if isinstance(value, datetime):
        return "instant" if value.tzinfo else "datetime"
    return "date"


def remember_types(notes: dict[str, Any], types: Mapping[str, ColumnType]) -> None:
    """Keep types, by column id, in a template's notes. A price then stays one where a page says "call us"."""
    notes["types"] = {key: asdict(each) for key, each in types.items() if each.name not in ("text", "url")}


def remembered_types(notes: Mapping[str, Any]) -> dict[str, ColumnType]:
    try:
        return {key: ColumnType.from_json(saved) for key, saved in notes.get("types", {}).items()}
    except (AttributeError, KeyError, TypeError) as error:
        raise TemplateError('The "types" in the template\'s notes are damaged. Delete them there.') from error
