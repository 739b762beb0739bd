"""Handing a kind's names, edits and rows over to the template that replaces it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import orjson

from sitesift.extraction.schema import Column, TableSpec
from sitesift.tables.keys import KeyRule
from sitesift.tables.kinds import Kind, Learned
from sitesift.tables.matching import pair_columns, pair_rows
from sitesift.tables.table import unused_name
from sitesift.tables.upkeep.ledger import Ledger, Row

# A template that finds fewer of the main table's columns describes other pages, such as an outage notice.
_FEWEST_CARRIED = 1 / 3


@dataclass(frozen=True, slots=True)
class Heir:
    old: TableSpec
    new: TableSpec
    columns: dict[str, str]  # the new id of each old column that lives on


def find_heirs(old: Kind, learned: Learned, ledger: Ledger) -> list[Heir]:
    """The new table for each old one. Empty where the new template is no successor."""
    heirs: list[Heir] = []
    by_page = learned.rows(learned.kind.template.tables)
    for spec in sorted(old.template.tables, key=lambda each: each.hidden):
        candidates = []
        for new in learned.kind.template.tables:
            if new.per == spec.per and not any(new is heir.new for heir in heirs):
                before = (row.cells for row in ledger.rows_of(old.table_id(spec)))
                candidates.append(
                    Heir(
                        spec,
                        new,
                        pair_columns(
                            spec, new, pair_rows(before, list(chain.from_iterable(by_page[new.id])))
                        ),
                    )
                )
        best = max(candidates, key=lambda heir: (_share_carried(heir), len(heir.columns)), default=None)
        if best and _share_carried(best) >= _FEWEST_CARRIED:
            heirs.append(best)
        elif not heirs:
            break
    return heirs


def lost_columns(old: Kind, heirs: Sequence[Heir]) -> dict[str, list[str]]:
    """The names of the shown columns that have no successor, by table."""
    carried = {heir.old.id: heir.columns for heir in heirs}
    lost = {
        spec.name: [column.name for column in spec.shown if column.id not in carried.get(spec.id, {})]
        for spec in old.specs.values()
    }
    return {table: names for table, names in lost.items() if names}


def hand_over(old: Kind, new: Kind, heirs: Sequence[Heir], ledger: Ledger) -> list[Column]:
    """Make `new` take the place of `old`. Returns the columns that only `new` has."""
    new.id, new.families = old.id, old.families | new.families
    new.template.notes = old.template.notes | new.template.notes
    for table, spec in old.specs.items():
        if not any(spec is heir.old for heir in heirs):
            ledger.rewrite(table, lambda _: ())
    for heir in heirs:
        _carry_edits(heir)
        rule = old.keys[heir.old.id]
        if all(column in heir.columns for column in rule.columns):
            new.keys[heir.new.id] = KeyRule(
                [heir.columns[column] for column in rule.columns], rule.within_page
            )
        ledger.rewrite(old.table_id(heir.old), partial(_translated, heir, new))
    inherited = [heir.new for heir in heirs]
    new.template.tables[:] = inherited + [spec for spec in new.template.tables if spec not in inherited]
    taken: set[str] = set()
    for spec in new.template.tables:
        spec.name = unused_name(spec.name, taken)
    carried = {column for heir in heirs for column in heir.columns.values()}
    return [column for spec in new.specs.values() for column in spec.shown if column.id not in carried]


def _share_carried(heir: Heir) -> float:
    return sum(column.id in heir.columns for column in heir.old.shown) / max(1, len(heir.old.shown))


def _carry_edits(heir: Heir) -> None:
    heir.new.name, heir.new.hidden = heir.old.name, heir.old.hidden
    waiting = {column.id: column for column in heir.new.columns}
    columns = []
    for was in heir.old.columns:
        if was.id in heir.columns:
            now = waiting.pop(heir.columns[was.id])
            now.name, now.hidden = was.name, was.hidden
            columns.append(now)
    # The name of a lost column stays unused, or a formula that cites it would silently read another.
    taken = {column.name.casefold() for column in columns + heir.old.shown}
    for now in waiting.values():
        now.name = unused_name(now.name, taken)
    heir.new.columns[:] = [*columns, *waiting.values()]


def _translated(heir: Heir, kind: Kind, rows: Sequence[Row]) -> Iterator[Row]:
    cells = [
        {heir.columns[old]: cell for old, cell in row.cells.items() if old in heir.columns} for row in rows
    ]
    keys = kind.keys[heir.new.id].keys(heir.new, rows[0].page, cells)
    for row, key, each in zip(rows, keys, cells, strict=True):
        yield Row(kind.table_id(heir.new), row.page, key, orjson.dumps(each), row.missed)
