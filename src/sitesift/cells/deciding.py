"""Each column's type, decided from all its values. A value is read rightly, or stays text."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from sitesift.cells.languages import decimal_mark
from sitesift.cells.notation import Context, Forms, choose_notation, shown_notation
from sitesift.cells.types import (
    CODE_DIGITS,
    PLACEHOLDER,
    TEXT,
    USER_TYPES,
    WORDS,
    ColumnType,
    Evidence,
    Form,
    Kind,
)
from sitesift.errors import SitesiftError

# The shares of a new column that may be words ("Sold out"), and other text with figures ("$10 - $20").
# Plain numbers get less room: a column of names can have many, such as the car models 500 and 208.
_ROOM, _ROOM_AMONG_NUMBERS = (0.5, 0.25), (0.25, 0.02)
_LONGEST_EXAMPLE = 60
_CODE_NAME = re.compile(
    r"(^|_)(ids?|sku|mpn|isbn|issn|ean|upc|gtin|zip|plz|tel|fax|ver)\d*(_|$)"
    r"|(^|_)(serial|ref|reference|mobile|model|release|firmware|postal|since)(_(no|number))?$"
    r"|(code|phone|nummer)(_number)?$|t[eé]l[eé](f|ph)on|versi[oó]n|versão|телефон|версия|артикул"
)
_COORDINATE = re.compile(
    r"(^|_)(lat|lon|lng|geo)(_|$)|latitud|longitud|[ck]oordina|(breiten|l(ä|ae?)ngen)grad|широта|долгота"
)


class CellColumn(NamedTuple):
    id: str
    name: str
    chosen: str | None = None  # one of USER_TYPES
    structured: bool = False  # from JSON-LD, microdata or JSON

    @property
    def is_loose(self) -> bool:
        """Whether its values are to be observed with `loose`."""
        return user_type(self.chosen) in ("integer", "number", "price", "percent")


class Verdict(NamedTuple):
    type: ColumnType
    strays: int = 0  # values that the type cannot read; they are kept as text
    note: str = ""  # for the user, to follow the column's name


def user_type(name: str | None) -> str | None:
    """A type as the user gave it, checked. None lets the values decide."""
    name = (name or "auto").strip().lower()
    if name not in (*USER_TYPES, "auto"):
        raise SitesiftError(f"There is no type {name!r}. Choose from: {', '.join(USER_TYPES)}, auto.")
    return None if name == "auto" else name


def decide_types(
    columns: Sequence[CellColumn], evidence: Mapping[str, Evidence], known: Mapping[str, ColumnType]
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
    return [
        _verdict(column, kind, evidence[column.id], known.get(column.id, TEXT), shown)
        if isinstance(kind, ColumnType)
        else kind
        for column, kind in zip(columns, kinds, strict=True)
    ]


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
    if chosen:
        kind, _, order = chosen.partition("-")
        if kind.startswith("date"):  # the values show whether they have a time and a zone
            kind = max((kind, "date", "datetime", "instant"), key=lambda each: counts[cast(Kind, each)])
        return ColumnType(cast(Kind, kind), order, loose=column.is_loose)
    values = evidence.filled - evidence.forms[PLACEHOLDER]
    was = TEXT if known.loose or known.kind == "url" else ColumnType(known.family)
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
    earlier = known.notation if known.is_date == found.is_date else ""
    whole = found.kind == "integer" or (known.kind == "integer" and not earlier and bool(evidence.languages))
    context = Context(neighbours, earlier, frozenset(evidence.languages), whole, _is_by_program(column))
    notation = found.notation or (choose_notation(forms, context) if forms else earlier)
    if column.chosen and notation is None and found.is_numeric:
        notation = "."
    unsure = not column.chosen and not earlier and "," not in neighbours and _may_be_lists(forms, evidence)
    if notation is None or unsure:
        example = evidence.examples[max(forms, key=lambda form: (form.ambiguous, len(form.figures)))]
        return Verdict(TEXT, note=f"stays text: values such as {example!r} can be read in two ways")
    languages = tuple(sorted(evidence.languages)) if found.is_date else ()
    decided = replace(found, notation=notation, languages=languages)
    read = {form: mark for form in forms if (mark := decided.notation_for(form))}
    if found.family == "number":
        fractions = any(mark in form.figures for form, mark in read.items())
        whole = not fractions and column.chosen != "number" and (bool(read) or known.kind != "number")
        decided = replace(decided, kind="integer" if whole else "number")
    decided = replace(decided, worded=any(map(decided.drops_words, read)))
    odd = [form for form in evidence.forms if form not in read]
    told = [form for form in odd if form != PLACEHOLDER]
    note = f"keeps some text as it is: {_unread(evidence, told, found.family)}" if told else ""
    return Verdict(decided, sum(evidence.forms[form] for form in odd), note)


def _forms(found: ColumnType, evidence: Evidence) -> Forms:
    return {f: n for f, n in evidence.forms.items() if f.kind == found.family or (found.loose and f.figures)}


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


def _unread(evidence: Evidence, forms: list[Form], kind: Kind) -> str:
    noun = {"percent": "percentage", "instant": "datetime"}.get(kind, kind)
    shown = repr(evidence.examples[forms[0]][:_LONGEST_EXAMPLE])
    count = sum(evidence.forms[form] for form in forms)
    if count == 1:
        return f"{shown} is not a {noun}{' like the others' * (forms[0].kind == kind)}"
    return f"{count:,} values are not {noun}s, such as {shown}"


def _are_codes(evidence: Evidence, name: str) -> bool:
    """Whether a column of figures holds identifiers or versions, which no one adds up."""
    if _CODE_NAME.search(name.casefold().replace(" ", "_")):
        return True
    written = {form.figures for form in evidence.forms if form.kind == "number"}
    if all(any(re.fullmatch(shape, figures) for figures in written) for shape in (r"\d+\.\d", r"\d+\.\d0")):
        return True  # 3.9 beside 3.10
    lengths = {len(re.sub("[ .]", "", f)) if re.fullmatch(r"\d+([ .]\d{3})*", f) else 0 for f in written}
    return len(lengths) == 1 and lengths.pop() >= CODE_DIGITS
