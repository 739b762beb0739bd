"""A column's type, decided from all its values. It is typed only when every value reads one way."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from sitesift.cells.dates import DAY_FIRST, MONTH_FIRST, read_date
from sitesift.cells.languages import day_comes_first, decimal_mark
from sitesift.cells.numbers import find_amount, shapes
from sitesift.models import RawCell

# "instant" is a datetime with a time zone.
Kind: TypeAlias = Literal[
    "text", "url", "integer", "number", "price", "percent", "date", "datetime", "instant"
]

# A column is text, and its other values need no look, once most of a batch and this many read as nothing.
_HOPELESS = 8
# Whole numbers that all have the same length, of this many digits or more, are codes or phone numbers.
_CODE_DIGITS = 7
# So is any one run of this many digits with no separator: an ISBN, a barcode.
_CODE_RUN = 10
_LONGEST_VALUE = 60

_NUMERIC_KINDS = ("integer", "number", "price", "percent")
_DATE_KINDS = ("date", "datetime", "instant")
_URL = re.compile(r"https?://\S+|file:/\S+")
_CODE_NAME = re.compile(
    r"(^|_)(id|sku|mpn|isbn|issn|ean|upc|gtin|zip|plz|tel|fax|ver)\d*(_|$)"
    r"|(^|_)(serial|ref|reference|mobile|model|release|firmware|postal|since)(_(no|number))?$"
    r"|(code|phone|nummer)(_number)?$|t[eé]l[eé](f|ph)on|versi[oó]n|versão|телефон|версия|артикул"
)


@dataclass(frozen=True, slots=True)
class ColumnType:
    kind: Kind = "text"
    notation: str = (
        ""  # the decimal mark, or the order of day and month; blank where each value shows its own
    )
    languages: tuple[str, ...] = ()  # for the names of months

    @property
    def is_date(self) -> bool:
        return self.kind in _DATE_KINDS

    @property
    def is_numeric(self) -> bool:
        return self.kind in _NUMERIC_KINDS

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "ColumnType":
        """The reverse of `dataclasses.asdict`."""
        return cls(saved["kind"], saved["notation"], tuple(saved["languages"]))

    def notation_for(self, form: "Form") -> str | None:
        """How to read a value of this form. None if it is not of this type."""
        return self.notation or form.notations[0] if form.kind == _family(self.kind) else None


TEXT = ColumnType()


class Form(NamedTuple):
    """All that matters about how one value is written."""

    kind: Kind
    notations: tuple[str, ...] = ("",)  # those that can read it
    ambiguous: bool = False  # they read it differently
    figures: str = ""  # the shape of an amount's figures
    leading_sign: bool = False  # a currency before the figures


_UNREADABLE, _LINK = Form("text"), Form("url")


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


class Verdict(NamedTuple):
    type: ColumnType
    strays: int = 0  # values that the type cannot read; they are kept as text
    note: str = ""  # for the user, to follow the column's name


def observe(cells: Sequence[RawCell], languages: Iterable[str], typed: bool = True) -> Evidence:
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
    if len(head) >= _HOPELESS and all(form_of(text, spoken) is _UNREADABLE for text in head):
        evidence.saw(_UNREADABLE, head[0], len(texts))
        return evidence
    shaped = shapes(texts)
    others = set()
    for shape, count in Counter(shaped).items():
        if (form := _amount_form(shape)) is None:
            others.add(shape)
        else:
            evidence.saw(form, texts[shaped.index(shape)], count)
    if others:
        rest = (text for text, shape in zip(texts, shaped, strict=True) if shape in others)
        for text, count in Counter(rest).items():
            evidence.saw(_other_form(text, spoken), text, count)
    return evidence


def form_of(text: str, languages: tuple[str, ...]) -> Form:
    return _amount_form(text) or _other_form(text, languages)


def _amount_form(text: str) -> Form | None:
    return _short_amount_form(text) if len(text) <= _LONGEST_VALUE else None


@lru_cache(maxsize=8192)
def _short_amount_form(text: str) -> Form | None:
    if (amount := find_amount(text)) is None:
        return None
    figures = text[amount.figures]
    if amount.kind == "number":
        digits = sum(map(str.isdigit, figures))
        if (figures.isdigit() and digits >= _CODE_RUN) or (amount.sign == "+" and digits >= _CODE_DIGITS):
            return _UNREADABLE
    ambiguous = len(amount.marks) > 1 and ("." in figures or "," in figures)
    leading = amount.kind == "price" and amount.figures.start > len(amount.sign)
    return Form(amount.kind, amount.marks, ambiguous, figures, leading)


def _other_form(text: str, languages: tuple[str, ...]) -> Form:
    if _URL.fullmatch(text):
        return _LINK
    return _date_form(text, languages) if len(text) <= _LONGEST_VALUE else _UNREADABLE


@lru_cache(maxsize=8192)
def _date_form(text: str, languages: tuple[str, ...]) -> Form:
    readings = {
        order: day for order in (DAY_FIRST, MONTH_FIRST) if (day := read_date(text, order, languages))
    }
    if not readings:
        return _UNREADABLE
    days = set(readings.values())
    return Form(date_kind(next(iter(days))), tuple(readings), len(days) > 1)


def date_kind(value: object) -> Kind:
    if isinstance(value, datetime):
        return "instant" if value.tzinfo else "datetime"
    return "date"


def decide(evidence: Evidence, name: str, known: ColumnType = TEXT) -> Verdict:
    """`known` is the type from an earlier run. It holds while it reads most values, so sums still work."""
    if not evidence.filled:
        return Verdict(known)
    if evidence.many or not evidence.forms:
        return Verdict(TEXT)
    kinds = Counter[Kind]()
    for form, count in evidence.forms.items():
        kinds[form.kind] += count
    was = _family(known.kind)
    kind = (
        was
        if was not in ("text", "url") and kinds[was] * 2 >= evidence.filled
        else kinds.most_common(1)[0][0]
    )
    forms = [form for form in evidence.forms if form.kind == kind]
    odd = [form for form in evidence.forms if form.kind != kind]
    if kind == "text" or (odd and (kind == "url" or kinds[kind] * 2 < evidence.filled)):
        lapsed = [form for form in evidence.forms if form.kind != was] if was not in ("text", "url") else []
        return Verdict(TEXT, note=f"is now text: {_unread(evidence, lapsed, was)}" if lapsed else "")
    if kind == "number" and _are_codes(evidence, name):
        return Verdict(TEXT)
    if odd and kind != was:
        return Verdict(TEXT, note=f"stays text: {_unread(evidence, odd, kind)}")
    notation = _notation(kind, forms, evidence.languages, known.notation if kind == was else "")
    if notation is None:
        example = evidence.examples[max(forms, key=lambda form: form.ambiguous)]
        return Verdict(TEXT, note=f"stays text: values such as {example!r} can be read in two ways")
    decided = ColumnType(kind, notation, tuple(sorted(evidence.languages)) if kind in _DATE_KINDS else ())
    if kind == "number" and not any((notation or form.notations[0]) in form.figures for form in forms):
        decided = ColumnType("integer", notation)
    note = f"keeps some text as it is: {_unread(evidence, odd, kind)}" if odd else ""
    return Verdict(decided, evidence.filled - kinds[kind], note)


def _family(kind: Kind) -> Kind:
    return "number" if kind == "integer" else kind


def _unread(evidence: Evidence, forms: list[Form], kind: Kind) -> str:
    noun = {"percent": "percentage", "instant": "datetime"}.get(kind, kind)
    shown = repr(evidence.examples[forms[0]][:_LONGEST_VALUE])
    count = sum(evidence.forms[form] for form in forms)
    return f"{shown} is not a {noun}" if count == 1 else f"{count:,} values are not {noun}s, such as {shown}"


def _notation(kind: Kind, forms: list[Form], languages: set[str], earlier: str) -> str | None:
    """The one way to read all these forms; blank if none needs choosing, and None if none can be chosen."""
    shared = [notation for notation in forms[0].notations if all(notation in f.notations for f in forms)]
    doubtful = [form for form in forms if form.ambiguous]
    if not doubtful:
        if shared:
            return shared[0] if len(shared) == 1 else earlier
        return "" if kind == "price" else None  # "$1,299.00" beside "1.299,00 €": each reads one way
    if kind in _DATE_KINDS:
        spoken = {DAY_FIRST if day_comes_first(language) else None for language in languages}
    else:
        spoken = {decimal_mark(language) for language in languages} - {None}
    if len(spoken) > 1:  # pages in languages that differ on this: what one shows says nothing of the others
        return None
    hints = {*spoken, earlier} & {*shared}
    if not hints and kind == "price" and all(form.leading_sign and "," in form.figures for form in doubtful):
        hints = {"."}  # no country writes "$1,299" for a dollar and a bit
    choices = shared if len(shared) < 2 else list(hints)
    if len(choices) != 1 or (notation := choices[0]) is None:
        return None
    # A price with three decimals more likely means that the page's `lang` is wrong.
    return None if kind == "price" and any(notation in form.figures for form in doubtful) else notation


def _are_codes(evidence: Evidence, name: str) -> bool:
    """Whether a column of figures holds identifiers or versions, which no one adds up."""
    if _CODE_NAME.search(name.casefold().replace(" ", "_")):
        return True
    written = {form.figures for form in evidence.forms if form.kind == "number"}
    if any(re.fullmatch(r"\d+\.\d", f) for f in written) and any(
        re.fullmatch(r"\d+\.\d0", f) for f in written
    ):
        return True  # 3.9 beside 3.10
    lengths = {len(re.sub("[ .]", "", f)) if re.fullmatch(r"\d+([ .]\d{3})*", f) else 0 for f in written}
    return len(lengths) == 1 and lengths.pop() >= _CODE_DIGITS
