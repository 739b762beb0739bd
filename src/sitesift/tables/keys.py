"""A row's `_key`: what it is about, never where it stands."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import combinations
from typing import TypeAlias

from sitesift.cells.types import form_of
from sitesift.extraction.schema import TableSpec
from sitesift.models import RawCell
from sitesift.tables.table import as_text

Cells: TypeAlias = Mapping[str, RawCell]

# Real lists have the odd advert or repeat among their items.
_NEARLY_ALL = 0.95
# Two rows with one key are the same item if they agree in this share of their cells.
_SAME_ITEM = 0.8
# Pairs are tried among this many of the first columns.
_PAIRED = 6
_IDENTIFIER = re.compile(r"(^|_)(id|sku|isbn|ean|upc|gtin|code|ref|reference)\d*(_|$)")
_YEAR_OR_CODE = re.compile(r"\d{4,}")


@dataclass(frozen=True, slots=True)
class KeyRule:
    """With no columns, a row is known by its page, and a record by all that it says."""

    columns: Sequence[str] = ()
    within_page: bool = True  # the columns tell apart only the rows of one page

    def keys(self, spec: TableSpec, page: str, rows: Sequence[Cells]) -> list[str]:
        if spec.per == "page":
            return [page] * len(rows)
        seen = Counter[str]()
        keys = []
        for row in rows:
            key = " / ".join(filter(None, (as_text(row.get(column)) for column in self.columns)))
            if not key:
                key = blake2b(repr(sorted(map(as_text, row.values()))).encode(), digest_size=8).hexdigest()
            elif self.within_page:
                key = f"{page}#{key}"
            seen[key] += 1
            keys.append(key if seen[key] == 1 else f"{key} ({seen[key]})")
        return keys


def choose_key(spec: TableSpec, pages: Sequence[Sequence[Cells]]) -> KeyRule:
    """The simplest rule that tells apart the items on these pages."""
    rows = [row for page in pages for row in page]
    if spec.per == "page" or not rows:
        return KeyRule()
    candidates = list(_candidates(spec, rows))
    for columns in candidates:
        if _identifies(columns, rows) and _unique_within(columns, pages):
            return KeyRule(columns, within_page=False)
    return next((KeyRule(columns) for columns in candidates if _unique_within(columns, pages)), KeyRule())


def _candidates(spec: TableSpec, rows: Sequence[Cells]) -> Iterator[tuple[str, ...]]:
    """Links, then identifiers, then names, then pairs. Never measures, which change."""
    links, identifiers, names, seconds = [], [], [], []
    for column in spec.shown:
        values = [cell for row in rows if isinstance(cell := row.get(column.id), str)]
        if len(values) < _NEARLY_ALL * len(rows) or column.source == "image":
            continue
        kind = Counter(form_of(value, ()).kind for value in values[:50]).most_common(1)[0][0]
        if column.source == "link":
            links.append(column.id)
        elif _IDENTIFIER.search(column.name):
            identifiers.append(column.id)
        elif kind == "text":
            names.append(column.id)
        elif kind == "date" or all(map(_YEAR_OR_CODE.fullmatch, values)):
            seconds.append(column.id)
    yield from ((column,) for column in links + identifiers + names[:1])
    yield from ((name, second) for name in names[:1] for second in seconds[:_PAIRED])
    yield from ((column,) for column in names[1:] + seconds)
    yield from combinations((identifiers + names + seconds)[:_PAIRED], 2)


def _identifies(columns: Sequence[str], rows: Sequence[Cells]) -> bool:
    first: dict[tuple[str, ...], Cells] = {}
    alike = 0
    for row in rows:
        other = first.setdefault(_value(columns, row), row)
        alike += sum(other.get(column) == cell for column, cell in row.items()) >= _SAME_ITEM * len(row)
    return alike >= _NEARLY_ALL * len(rows)


def _unique_within(columns: Sequence[str], pages: Sequence[Sequence[Cells]]) -> bool:
    distinct = sum(len({_value(columns, row) for row in page}) for page in pages)
    return distinct >= _NEARLY_ALL * sum(map(len, pages))


def _value(columns: Sequence[str], row: Cells) -> tuple[str, ...]:
    return tuple(as_text(row.get(column)) for column in columns)
