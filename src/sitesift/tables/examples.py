"""`--example price=£51.77`: naming a column by one of its values."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sitesift.extraction.edits import Edits, checked
from sitesift.extraction.schema import Hint, TableSpec
from sitesift.extraction.template import Template
from sitesift.models import Page, RawCell
from sitesift.tables.builder import build_table
from sitesift.tables.matching import gist
from sitesift.tables.reading import columns_of
from sitesift.tables.table import Table, as_text, unused_name

# How well a cell matches: to the letter, but for punctuation and currency, or as one item of several.
_EXACT, _GIST, _ITEM = 3, 2, 1


def name_by_examples(
    examples: Mapping[str, str], tables: Sequence[tuple[TableSpec, Table]]
) -> tuple[list[TableSpec], dict[str, str]]:
    """Edit the specs whose tables hold the values. Returns those, and a line for each value not found."""
    values = {checked(name): " ".join(value.split()) for name, value in examples.items()}
    found = [(spec, _holders(values, spec, table)) for spec, table in tables]
    edited, waiting = [], dict(values)
    for spec, holders in sorted(found, key=lambda pair: (-len(pair[1]), pair[0].hidden)):
        if names := {column: name for name, column in holders.items() if waiting.pop(name, None) is not None}:
            _bring_forward(spec, names)
            edited.append(spec)
    missing = {
        name: f"No column holds {value!r}, so none was named {name}. Copy the whole value as a page shows it."
        for name, value in waiting.items()
    }
    return edited, missing


def _holders(values: Mapping[str, str], spec: TableSpec, table: Table) -> dict[str, str]:
    """The id of the column that holds each value best, by the name that it is to have."""
    gists = {name: gist(value) for name, value in values.items()}
    scores = {name: dict.fromkeys((column.id for column in spec.columns), 0) for name in values}
    for row in table.raw_rows():
        for column in spec.columns:
            for name, value in values.items():
                score = _match(row.get(column.id), value, gists[name])
                scores[name][column.id] = max(scores[name][column.id], score)
    holders: dict[str, str] = {}
    for name, score_of in scores.items():
        free = [
            column for column in spec.columns if score_of[column.id] and column.id not in holders.values()
        ]
        if free:
            holders[name] = max(free, key=lambda c: (score_of[c.id], c.name == name, not c.hidden)).id
    return holders


def _match(cell: RawCell, value: str, wanted: str) -> int:
    if not cell:
        return 0
    if as_text(cell) == value:
        return _EXACT
    if gist(cell) == wanted:
        return _GIST
    return _ITEM if isinstance(cell, list) and wanted in map(gist, cell) else 0


def _bring_forward(spec: TableSpec, names: dict[str, str]) -> None:
    wanted = {name.casefold() for name in names.values()}
    taken = wanted | {column.name.casefold() for column in spec.columns}
    in_the_way = [c for c in spec.columns if c.name.casefold() in wanted and c.id not in names]
    moved = {column.id: unused_name(column.name, taken) for column in in_the_way}
    Edits(rename=moved | names, show=list(names), order=list(names)).apply(spec)
    spec.hidden = False


class Taught(NamedTuple):
    name: str
    table: str | None
    column: str | None
    values: list[str]
    filled: float


def teach(template: Template, pages: Sequence[Page], hints: Sequence[Hint]) -> list[Taught]:
    """Name the columns that hold the examples."""
    ids = frozenset(column.id for spec in template.tables for column in spec.columns)
    readings = [template.read(page, ids).rows for page in pages]
    rows = {s.id: [row for each in readings for row in each.get(s.id, ())] for s in template.tables}
    tables = [(s, build_table(s.id, s.name, columns_of(s), rows[s.id])) for s in template.tables]
    examples = {hint.name: hint.example for hint in hints if hint.example}
    edited, missing = name_by_examples(examples, tables)
    template.hints += [hint for hint in hints if hint.example and hint.name not in missing]
    taught = []
    for name in [name for name in examples if name not in missing]:
        spec, key = next((s, c.id) for s in edited for c in s.columns if c.name == name)
        values = [as_text(row[key]) for row in rows[spec.id] if row.get(key)]
        taught.append(Taught(name, spec.id, key, values[:5], len(values) / len(rows[spec.id])))
    return taught
