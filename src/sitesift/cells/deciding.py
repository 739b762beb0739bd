"""Each column's type, decided from all its values. A value is read rightly, or stays text."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias, cast

from sitesift.cells.languages import decimal_mark
from sitesift.cells.measures import Measure, measure_of_role
from sitesift.cells.notation import Context, Forms, choose_notation, shown_notation
from sitesift.cells.quantities import is_convertible
from sitesift.cells.types import (
    CODE_DIGITS,
    PLACEHOLDER,
    TEXT,
    USER_MEASURES,
    USER_TYPES,
    WORDS,
    ColumnType,
    Evidence,
    Form,
    Kind,
)
from sitesift.errors import InputError
from sitesift.lazy_pattern import lazy

# The shares of a new column that may be words ("Sold out"), and other text with figures ("$10 - $20").
# Plain numbers get less room: a column of names can have many, such as the car models 500 and 208.
_ROOM, _ROOM_AMONG_NUMBERS = (0.5, 0.25), (0.25, 0.02)
# The share of a column that may be other text, where only its values show a measure.
_ROOM_AMONG_MEASURES = 0.25
_LONGEST_EXAMPLE = 60
_KIND_OF_MEASURE: dict[Measure, Kind] = {"price": "price", "availability": "text", "boolean": "boolean"}
_NOUNS = {
    "percent": "percentage",
    "instant": "datetime",
    "quantity": "measurement",
    "availability": "stock state",
}
_CODE_NAME = lazy(
    r"(^|_)(ids?|sku|mpn|isbn|issn|ean|upc|gtin|zip|plz|tel|fax|ver)\d*(_|$)"
    r"|(^|_)(serial|ref|reference|mobile|model|release|firmware|postal|since)(_(no|number))?$"
    r"|(code|phone|nummer)(_number)?$|t[eé]l[eé](f|ph)on|versi[oó]n|versão|телефон|версия|артикул"
)
_COORDINATE = lazy(
    r"(^|_)(lat|lon|lng|geo)(_|$)|latitud|longitud|[ck]oordina|(breiten|l(ä|ae?)ngen)grad|широта|долгота"
)


class CellColumn(NamedTuple):
    id: str
    name: str
    chosen: str | None = None  # one of USER_TYPES
    structured: bool = False  # from JSON-LD, microdata or JSON
    role: str = ""  # what its values are to their rows, such as "price"

    @property
    def is_loose(self) -> bool:
        """Whether its values are to be observed with `loose`."""
        return user_type(self.chosen) in ("integer", "number", "price", "percent")


class Verdict(NamedTuple):
    type: ColumnType
    strays: int = 0  # values that the type cannot read; they are kept as text
    note: str = ""  # for the user, to follow the column's name


# What a column's values look like when a measure reads them. It takes the column's id.
Look: TypeAlias = Callable[[str, Measure], Evidence]


def user_type(name: str | None) -> str | None:
    """A type as the user gave it, checked. None lets the values decide."""
    name = (name or "auto").strip().lower()
    if name not in (*USER_TYPES, "auto"):
        raise InputError(f"There is no type {name!r}. Choose from: {', '.join(USER_TYPES)}, auto.")
    return None if name == "auto" else name


def decide_types(
    columns: Sequence[CellColumn],
    evidence: Mapping[str, Evidence],
    known: Mapping[str, ColumnType],
    look: Look,
) -> list[Verdict]:
    """`known` holds the types from an earlier run. Like `evidence`, it is by column id."""
    kinds = [_kind(column, evidence[column.id], known.get(column.id, TEXT)) for column in columns]
    shown = frozenset(
        notation
        for column, kind in zip(columns, kinds, strict=True)
        if isinstance(kind, ColumnType) and not _is_by_program(column)
        if (notation := shown_notation(forms := _forms(kind, evidence[column.id])))
        and not _may_be_lists(forms, evidence[column.id])
    )
    verdicts = []
    for column, kind in zip(columns, kinds, strict=True):
        seen, was = evidence[column.id], known.get(column.id, TEXT)
        verdict = _verdict(column, kind, seen, was, shown) if isinstance(kind, ColumnType) else kind
        if measure := _measure(column, seen, was, verdict):
            verdict = _by_measure(column, measure, look(column.id, measure), was, shown, verdict)
        verdicts.append(verdict)
    return verdicts


def _measure(column: CellColumn, evidence: Evidence, known: ColumnType, plainly: Verdict) -> Measure:
    """The measure that is worth a second look at the column: the user's, its role's, or its values' own."""
    chosen = user_type(column.chosen)
    if evidence.many or not evidence.forms:
        return ""
    if chosen:
        return next((measure for measure in USER_MEASURES if measure == chosen), "")
    if known.measure and known.measure not in ("availability", "boolean"):
        return known.measure
    is_text = plainly.type.kind == "text"
    unread = [form for form in evidence.forms if form.kind == "text" and form not in (PLACEHOLDER, WORDS)]
    by_role = measure_of_role(column.role)
    if by_role and by_role != "availability" and (is_text or unread):
        return by_role
    if not (is_text or plainly.type.family == "number") or has_code_name(column.name):
        return ""
    return _shown_measure(evidence)


def _shown_measure(evidence: Evidence) -> Measure:
    """One that some value is surely of, and that most could be of."""
    sure = {form.measure for form in evidence.forms if form.measure and not form.doubtful}
    counts = Counter[Measure]()
    for form, count in evidence.forms.items():
        counts[form.measure] += count
        if form.kind == "number":  # "950" among "17.2k"
            counts["count"] += count
    if "duration" in sure:  # "45m" among "1h 5m"
        counts["duration"] += counts["quantity"]
    if len(evidence.forms) == 1 and min(evidence.examples.values()).startswith("("):
        sure.add("count")  # all are in brackets, so none is a loss
    best: Measure = max(
        sorted(sure), key=lambda measure: (counts[measure], measure == "duration"), default=""
    )
    return best if counts[best] * 2 > evidence.filled - evidence.forms[PLACEHOLDER] else ""


def _by_measure(
    column: CellColumn,
    measure: Measure,
    evidence: Evidence,
    known: ColumnType,
    neighbours: frozenset[str],
    plainly: Verdict,
) -> Verdict:
    """The column as the measure reads it, if that reads enough; else as it was read `plainly`."""
    found = type_of_measure(measure, evidence, known)
    verdict = _verdict(column, found, evidence, known, neighbours)
    if column.chosen:
        return verdict
    values = evidence.filled - evidence.forms[PLACEHOLDER]
    read = evidence.filled - verdict.strays if verdict.type.measure else 0
    is_expected = measure in (known.measure, measure_of_role(column.role))
    if read < values * (0.5 if is_expected else 1 - _ROOM_AMONG_MEASURES):
        return plainly if plainly.note or verdict.type.measure else plainly._replace(note=verdict.note)
    is_better = plainly.type.kind == "text" or verdict.strays < plainly.strays or measure == known.measure
    return verdict if is_better else plainly


def type_of_measure(measure: Measure, evidence: Evidence, known: ColumnType = TEXT) -> ColumnType:
    """A type that lacks only its notation. The evidence is of the values as that measure reads them."""
    if measure == "date":  # where only some have a time, the column has days
        kinds = {form.kind for form in evidence.forms if form.measure}
        return ColumnType(kinds.pop() if len(kinds) == 1 else "date", measure=measure)
    if measure == "quantity":
        units = Counter[str]()
        for form, count in sorted(evidence.forms.items()):
            units[form.unit] += count * bool(form.unit)
        keeps_unit = any(is_convertible(unit, known.unit) for unit in units)
        unit = known.unit if keeps_unit else max(units, key=units.__getitem__, default="")
        return ColumnType("number", measure=measure, unit=unit)
    return ColumnType(_KIND_OF_MEASURE.get(measure, "number"), measure=measure)


def _kind(column: CellColumn, evidence: Evidence, known: ColumnType) -> ColumnType | Verdict:
    """A type that lacks only its notation, or else the last word on the column."""
    chosen = user_type(column.chosen)
    if chosen == "text" or evidence.many or (evidence.filled and not evidence.forms):
        return Verdict(
            TEXT, note="stays text: some cells hold several values" * (chosen not in (None, "text"))
        )
    counts = Counter[Kind]()
    for form, count in evidence.forms.items():
        counts[form.kind] += count * (form.kind != "text")
    if chosen in USER_MEASURES:
        return Verdict(TEXT)  # until the second look
    if chosen:
        kind, _, order = chosen.partition("-")
        if kind.startswith("date"):  # the values show whether they have a time and a zone
            kind = max((kind, "date", "datetime", "instant"), key=lambda each: counts[cast(Kind, each)])
        return ColumnType(cast(Kind, kind), order, loose=column.is_loose)
    values = evidence.filled - evidence.forms[PLACEHOLDER]
    was = TEXT if known.loose or known.measure or known.kind == "url" else ColumnType(known.family)
    if was != TEXT and counts[was.kind] * 2 >= values:
        return Verdict(TEXT) if was.kind == "number" and _are_codes(evidence, column.name) else was
    if not counts.total():
        found = TEXT if evidence.filled else replace(known, worded=False)
        return Verdict(found, note=_lapse(evidence, was))
    best, count = counts.most_common(1)[0]
    if best == "url":
        return Verdict(ColumnType("url") if count == evidence.filled else TEXT)
    if count * 2 < values or (best == "number" and _are_codes(evidence, column.name)):
        return Verdict(TEXT, note=_lapse(evidence, was))
    for_words, for_figures = _ROOM_AMONG_NUMBERS if best == "number" else _ROOM
    words = evidence.forms[WORDS]
    if words > for_words * values or values - count - words > for_figures * values:
        odd = [form for form in evidence.forms if form.kind != best and form != PLACEHOLDER]
        return Verdict(TEXT, note=f"stays text: {_unread(evidence, odd, best)}")
    return ColumnType(best)


def _verdict(
    column: CellColumn, found: ColumnType, evidence: Evidence, known: ColumnType, neighbours: frozenset[str]
) -> Verdict:
    forms = _forms(found, evidence)
    if found.measure not in ("", "price", "date", "quantity"):  # the others are spelled in one notation
        return apply_type(column, found, evidence, known)
    earlier = known.notation if known.is_date == found.is_date else ""
    whole = found.kind == "integer" or (known.kind == "integer" and not earlier and bool(evidence.languages))
    context = Context(neighbours, earlier, frozenset(evidence.languages), whole, _is_by_program(column))
    notation = found.notation or (choose_notation(forms, context) if forms else earlier)
    if column.chosen and notation is None and found.is_numeric:
        notation = "."
    unsure = not (column.chosen or found.measure or earlier or "," in neighbours) and _may_be_lists(
        forms, evidence
    )
    if notation is None or unsure:
        example = evidence.examples[max(forms, key=lambda form: (form.ambiguous, len(form.figures)))]
        return Verdict(TEXT, note=f"stays text: values such as {example!r} can be read in two ways")
    return apply_type(column, replace(found, notation=notation), evidence, known)


def apply_type(
    column: CellColumn, found: ColumnType, evidence: Evidence, known: ColumnType = TEXT
) -> Verdict:
    """What comes of reading the column by a type whose notation is settled."""
    decided = replace(found, languages=tuple(sorted(evidence.languages)) if found.is_date else ())
    read = {form: mark for form in evidence.forms if (mark := decided.notation_for(form)) is not None}
    if found.family == "number":
        fractions = any(
            mark in form.figures or (found.unit and form.unit != found.unit) for form, mark in read.items()
        )
        whole = not fractions and column.chosen != "number" and (bool(read) or known.kind != "number")
        decided = replace(decided, kind="integer" if whole else "number")
    decided = replace(decided, worded=any(map(decided.drops_words, read)))
    odd = [form for form in evidence.forms if form not in read]
    told = [form for form in odd if form != PLACEHOLDER]
    note = (
        f"keeps some text as it is: {_unread(evidence, told, found.measure or found.family)}" if told else ""
    )
    return Verdict(decided, sum(evidence.forms[form] for form in odd), note)


def _forms(found: ColumnType, evidence: Evidence) -> Forms:
    return {f: n for f, n in evidence.forms.items() if found.takes(f)}


def _is_by_program(column: CellColumn) -> bool:
    return column.structured or bool(_COORDINATE.search(column.name.casefold().replace(" ", "_")))


def _may_be_lists(forms: Forms, evidence: Evidence) -> bool:
    """Values such as "4,6" may each be two numbers, unless the page's language has a decimal comma."""
    marked = [form for form in forms if not form.figures.isdigit()]
    pairs = (re.fullmatch(r"([1-9]\d*),([1-9]\d*)", evidence.examples[form]) for form in marked)
    if not marked or not all(pair and int(pair[1]) < int(pair[2]) for pair in pairs):
        return False
    # Cents always have two figures, and "1,234" is for the notation to settle.
    shown = not all(form.ambiguous or form.figures[-3] == "," for form in marked)
    return shown and set(map(decimal_mark, evidence.languages)) != {","}


def _lapse(evidence: Evidence, was: ColumnType) -> str:
    odd = [form for form in evidence.forms if form.kind != was.kind]
    return f"is now text: {_unread(evidence, odd, was.kind)}" if odd and was != TEXT else ""


def _unread(evidence: Evidence, forms: list[Form], kind: str) -> str:
    noun = _NOUNS.get(kind, kind)
    shown = repr(evidence.examples[forms[0]][:_LONGEST_EXAMPLE])
    count = sum(evidence.forms[form] for form in forms)
    if count == 1:
        return f"{shown} is not a {noun}{' like the others' * (forms[0].kind == kind)}"
    return f"{count:,} values are not {noun}s, such as {shown}"


def has_code_name(name: str) -> bool:
    return _CODE_NAME.search(name.casefold().replace(" ", "_")) is not None


def _are_codes(evidence: Evidence, name: str) -> bool:
    """Whether a column of figures holds identifiers or versions, which no one adds up."""
    if has_code_name(name):
        return True
    written = {form.figures for form in evidence.forms if form.kind == "number"}
    if all(any(re.fullmatch(shape, figures) for figures in written) for shape in (r"\d+\.\d", r"\d+\.\d0")):
        return True  # 3.9 beside 3.10
    lengths = {len(re.sub("[ .]", "", f)) if re.fullmatch(r"\d+([ .]\d{3})*", f) else 0 for f in written}
    return len(lengths) == 1 and lengths.pop() >= CODE_DIGITS
