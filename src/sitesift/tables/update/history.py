"""A timeline of comments and events, such as "Ada added the label bug", is published as two tables."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

from sitesift.cells.types import form_of
from sitesift.extraction.schema import TableSpec
from sitesift.models import RawCell
from sitesift.page.sameness import steady
from sitesift.tables.keys import Cells
from sitesift.tables.kinds import Kind
from sitesift.tables.table import as_text

_SHORTEST_COMMENT = 25  # characters, on average
# Events have this share of the rows at least, and so do comments.
_FEWEST = 0.1
# This share of the events say something in a column that hardly any comment fills.
_MOST = 0.8


@dataclass(frozen=True, slots=True)
class History:
    """It is kept in the notes of the timeline's template."""

    table: str  # the timeline's id
    words: str  # the id of the column that only comments fill
    name: str

    @classmethod
    def of(cls, kind: Kind) -> Self | None:
        note = kind.template.notes.get("history")
        return cls(note["table"], note["words"], note["name"]) if note else None

    def note_in(self, kind: Kind) -> None:
        kind.template.notes["history"] = asdict(self)

    @property
    def id(self) -> str:
        return f"{self.table}+history"

    def holds(self, specs: Mapping[str, TableSpec]) -> bool:
        return self.table in specs and any(column.id == self.words for column in specs[self.table].columns)

    def spec(self, specs: Mapping[str, TableSpec]) -> TableSpec:
        return TableSpec(self.id, self.name, "record", [replace(c) for c in specs[self.table].columns])


def words_column(spec: TableSpec, rows: Sequence[Cells]) -> str | None:
    """The id of the column that tells comments from events, if the rows are of both."""
    texts = [column.id for column in spec.shown if column.source == "text"]
    for words in sorted(texts, key=lambda id: -max((len(as_text(row.get(id))) for row in rows), default=0))[
        :1
    ]:
        comments, events = ([row for row in rows if (words in row) is has] for has in (True, False))
        if min(len(comments), len(events)) < max(2, _FEWEST * len(rows)):
            return None
        own = [id for id in texts if sum(id in row for row in comments) <= _FEWEST * len(comments)]
        is_prose = sum(len(as_text(row[words])) for row in comments) >= _SHORTEST_COMMENT * len(comments)
        is_dated = any(sum(_is_time(row.get(id)) for row in events) >= _MOST * len(events) for id in texts)
        if (
            is_prose
            and is_dated
            and sum(not row.keys().isdisjoint(own) for row in events) >= _MOST * len(events)
        ):
            return words
    return None


def _is_time(cell: RawCell) -> bool:
    text = as_text(cell)
    return form_of(text, ()).kind in ("date", "datetime", "instant") or steady(text) != text
