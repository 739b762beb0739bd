"""How the pages read with one template departed from it, summed up for the user."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from sitesift.extraction.schema import Drift, TableSpec
from sitesift.wording import counted, listed

# Pages named in one line of a report.
_NAMED = 3
_NOTABLE = 0.1  # of the text in a table's rows
# Prose can have a new heading on every page. Memory stays flat by following only this many.
_MOST_LABELS = 1000


@dataclass(slots=True)
class Pages:
    """A count of pages, and the first few."""

    count: int = 0
    first: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, pages: Sequence[str]) -> Self:
        return cls(len(pages), list(pages[:_NAMED]))

    def add(self, page: str) -> None:
        self.count += 1
        if len(self.first) < _NAMED:
            self.first.append(page)

    def __str__(self) -> str:
        return f"{counted(self.count, 'page')} ({', '.join(self.first)}{', ...' * (self.count > _NAMED)})"


@dataclass(slots=True)
class Misfits:
    unfit: Pages = field(default_factory=Pages)
    lacking: Pages = field(default_factory=Pages)
    lost: Counter[str] = field(default_factory=Counter)  # by column id
    labels: dict[str, Pages] = field(default_factory=dict)

    def add(self, page: str, drift: Drift | None) -> None:
        if drift is None:
            return
        if not drift.fits:
            self.unfit.add(page)
            return
        if drift.lost_ids:
            self.lacking.add(page)
            self.lost.update(drift.lost_ids)
        for label in drift.new_labels:
            if label in self.labels or len(self.labels) < _MOST_LABELS:
                self.labels.setdefault(label, Pages()).add(page)

    def commonest_labels(self) -> list[str]:
        return sorted(self.labels, key=lambda label: -self.labels[label].count)

    def report(self, tables: Sequence[TableSpec]) -> list[str]:
        """Lines on the pages that fit but for some blanks or labels."""
        shown, notes = [column for table in tables for column in table.shown], []
        if lost := [f"{column.name} ({count:,})" for column in shown if (count := self.lost[column.id])]:
            notes.append(f"{tables[0].name}: drift on {self.lacking} left blanks in {listed(lost, 12)}.")
        if labels := self.commonest_labels():
            page = self.labels[labels[0]].first[0]
            counts = listed((f"{label!r} ({self.labels[label].count:,})" for label in labels), 8)
            notes.append(f"{tables[0].name}: new labels have no column: {counts}. See {page}")
        return notes + [
            f"{table.name}: {table.unshown:.0%} of its rows' text is in no shown column. "
            "`sitesift columns` lists the hidden ones, and --example NAME=VALUE makes a column of any value."
            for table in tables
            if table.unshown >= _NOTABLE
        ]

    def unfit_report(self, tables: Sequence[TableSpec]) -> list[str]:
        affected = listed((column.name for table in tables for column in table.shown), 12)
        line = f"{tables[0].name}: the template does not fit {self.unfit}. Columns affected: {affected}."
        return [line] if self.unfit.count else []


def explain_leftovers(leftovers: Mapping[str, Sequence[str]]) -> list[str]:
    """A line for each reason why pages are in no table."""
    return [
        f"In no table: {Pages.of(pages)}: {reason}."
        for reason, pages in sorted(leftovers.items(), key=lambda pair: -len(pair[1]))
    ]
