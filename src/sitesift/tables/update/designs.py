"""Whether a new template is another design of a table that exists, and handing it the table's names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urlsplit

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.schema import TableSpec
from sitesift.tables.carry_edits import carry_edits
from sitesift.tables.keys import Cells
from sitesift.tables.kinds import SAMPLE_PAGES, Kind
from sitesift.tables.matching import gist, has_figures, pair_by_look, pair_columns, pair_rows
from sitesift.tables.table import as_text
from sitesift.tables.update.catalogue import MergedTable
from sitesift.tables.update.copies import Copies
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.readings import Readings

# A template that finds fewer of a table's values again describes other pages, such as an outage notice.
_FEWEST_CARRIED = 1 / 3
# With no item in common, designs must share this many columns, and this share of them. Less will do for
# pages that one list leads to.
_FEWEST_SHARED, _SHARE = 4, 0.75
_FEWEST_SHARED_IF_LISTED, _SHARE_IF_LISTED = 3, 0.5
_ROWS_COMPARED = 200


@dataclass(frozen=True, slots=True)
class Match:
    table: MergedTable
    spec: TableSpec  # of the new template
    columns: dict[str, str]  # the spec's id for each of the table's columns that it has
    has_same_keys: bool = False  # by its own rule

    @property
    def carried(self) -> int:
        return sum(column.id in self.columns for column in self.table.spec.shown)

    @property
    def missing(self) -> list[str]:
        return [column.name for column in self.table.spec.shown if column.id not in self.columns]


class Matcher:
    def __init__(
        self, pages: Mapping[Kind, Sequence[PageVersion]], readings: Readings, copies: Copies
    ) -> None:
        self._pages, self._readings, self._copies = pages, readings, copies
        self._named: dict[tuple[Kind, str], dict[str, tuple[PageVersion, int]]] = {}

    def match(
        self,
        table: MergedTable,
        kind: Kind,
        specs: Iterable[TableSpec],
        left: Sequence[PageVersion],
        *,
        is_related: bool,
    ) -> Match | None:
        """The best of the new kind's specs for a table. `left` are old versions that it may have replaced."""
        matches = []
        for spec in (spec for spec in specs if spec.per == table.spec.per):
            match = self.by_values(table, left, spec, self._pages[kind]) if left else None
            if match is None and (is_related or spec is kind.main):
                if not (pairs := self._same_items(table, kind, spec)):
                    match = self._by_look(table, kind, spec, is_related=is_related)
                elif spec.per == "record":  # the same list in another layout, such as search results
                    match = Match(table, spec, pair_columns(table.spec, spec, pairs), has_same_keys=True)
                    match = (
                        match if 2 * match.carried >= min(len(spec.shown), len(table.spec.shown)) else None
                    )
            matches.append(match)
        return max(filter(None, matches), key=lambda match: match.carried, default=None)

    def with_other_tables(
        self, main: Match, kind: Kind, tables: Iterable[MergedTable], left: Sequence[PageVersion]
    ) -> list[Match]:
        """The match, then those for the other tables of the same pages."""
        found = [main]
        for table in (table for table in tables if main.table.lead in table.designs and not table.is_main):
            free = [spec for spec in kind.specs.values() if all(spec is not match.spec for match in found)]
            found += filter(None, [self.match(table, kind, free, left, is_related=True)])
        return found

    def only_copies(self, kind: Kind, tables: Iterable[MergedTable]) -> bool:
        """Whether its pages show a table's items again and nothing more, as pages for printing do."""
        if (spec := kind.main) is None or spec.per != "page":
            return False
        texts = [column.id for column in spec.shown if column.source == "text"]
        for table in (table for table in tables if table.spec.per == "page"):
            pairs = self._same_items(table, kind, spec)
            if len(pairs) >= min(len(self._pages[kind]), _ROWS_COMPARED) and all(
                {gist(copy[id]) for id in texts if id in copy} <= set(map(gist, original.values()))
                for original, copy in pairs
            ):
                return True
        return False

    def only_echoes(self, kind: Kind) -> bool:
        """Whether all that differs from page to page is the page's own path."""
        if (spec := kind.main) is None or spec.per != "page":
            return False
        pages = spread(self._pages[kind], SAMPLE_PAGES)
        rows = [(version.url, row) for version in pages for row in self._readings.rows(version, spec)]
        varying = [c.id for c in spec.shown if len({as_text(row.get(c.id)) for _, row in rows}) > 1]
        texts = [(url, as_text(row[id])) for url, row in rows for id in varying if id in row]
        return bool(texts) and all(
            urlsplit(url).path.strip("/") in text and "/" in text and len(text) < 2 * len(url)
            for url, text in texts
        )

    def by_values(
        self, table: MergedTable, old: Sequence[PageVersion], spec: TableSpec, new: Sequence[PageVersion]
    ) -> Match | None:
        """The same items, as `old` versions gave them to the table and `new` ones give them to the spec."""
        before, after = (
            list(self._rows(table, old)),
            [row for version in spread(new, 2 * SAMPLE_PAGES) for row in self._readings.rows(version, spec)],
        )
        pairs = pair_rows(before, after)
        if not pairs or 2 * len(pairs) < min(len(before), len(after)):
            return None
        match = Match(table, spec, pair_columns(table.spec, spec, pairs))
        return match if match.carried >= _FEWEST_CARRIED * len(table.spec.shown) else None

    def _by_look(self, table: MergedTable, kind: Kind, spec: TableSpec, *, is_related: bool) -> Match | None:
        """Other items, with the same columns."""
        pages = [version for design in table.designs for version in self._pages.get(design, ())]
        names = {column.name.casefold() for column in spec.columns}
        is_related = is_related or any({table.lead, kind} <= together for together in self._listed_together)
        if not is_related and sum(c.name.casefold() in names for c in table.spec.shown) < _FEWEST_SHARED:
            return None
        before = spread(list(self._rows(table, spread(pages, SAMPLE_PAGES))), _ROWS_COMPARED)
        after = self._sample(spec, self._pages[kind])
        match = Match(table, spec, pair_by_look(table.spec, before, spec, after, by_values=is_related))
        sizes = len(table.spec.shown), len(spec.shown)
        fewest = (
            max(_FEWEST_SHARED_IF_LISTED, _SHARE_IF_LISTED * min(sizes))
            if is_related
            else max(_FEWEST_SHARED, _SHARE * max(sizes))
        )
        return match if match.carried >= fewest and has_figures(table.spec, match.columns, before) else None

    def _same_items(self, table: MergedTable, kind: Kind, spec: TableSpec) -> list[tuple[Cells, Cells]]:
        """Rows of the table and of the spec with the same link, or title, if most of the spec's have one."""
        design = table.designs[table.lead]
        theirs, own = self._by_name(table.lead, design.spec), self._by_name(kind, spec)
        shared = sorted(own.keys() & theirs.keys())
        if len(shared) < 2 or 2 * len(shared) <= min(len(own), len(theirs)):
            return []
        places = ((theirs[name], own[name]) for name in spread(shared, _ROWS_COMPARED))
        rows = self._readings.rows
        return [(design.translated(rows(a, design.spec)[i]), rows(b, spec)[j]) for (a, i), (b, j) in places]

    def _by_name(self, kind: Kind, spec: TableSpec) -> dict[str, tuple[PageVersion, int]]:
        if (kind, spec.id) not in self._named:
            is_list = spec.per == "record"
            column = kind.keys[spec.id].link(spec) if is_list else spec.shown[0].id
            self._named[kind, spec.id] = {
                self._copies.key(text) if is_list else text: (version, place)
                for version in (self._pages.get(kind, ()) if column else ())
                for place, row in enumerate(self._readings.rows(version, spec))
                if column and (text := as_text(row.get(column)))
            }
        return self._named[kind, spec.id]

    @cached_property
    def _listed_together(self) -> list[set[Kind | None]]:
        kinds = {version.url: kind for kind, versions in self._pages.items() for version in versions}
        lists = ((kind, kind.main) for kind in self._pages if kind.main and kind.main.per == "record")
        pages = (map(self._copies.page_of, self._by_name(kind, spec)) for kind, spec in lists)
        counts = (Counter(kinds.get(url or "") for url in urls) for urls in pages)
        return [{kind for kind, count in each.items() if count > 1} for each in counts]

    def _rows(self, table: MergedTable, versions: Sequence[PageVersion]) -> Iterator[Cells]:
        for version in versions:
            if version.kind and (design := table.designs.get(version.kind)):
                yield from map(design.translated, self._readings.rows(version, design.spec))

    def _sample(self, spec: TableSpec, versions: Sequence[PageVersion]) -> Sequence[Cells]:
        rows = [
            row for version in spread(versions, SAMPLE_PAGES) for row in self._readings.rows(version, spec)
        ]
        return spread(rows, _ROWS_COMPARED)


def show_tables_as(old: Kind, new: Kind) -> None:
    """A table that the user has hidden or shown stays so."""
    hidden = {
        (label, spec.per): spec.hidden for spec in old.template.tables for label in (spec.id, spec.name)
    }
    for spec in new.template.tables:
        if spec is not new.main:
            spec.hidden = hidden.get((spec.name, spec.per), hidden.get((spec.id, spec.per), spec.hidden))


def take_names(kind: Kind, matches: Sequence[Match]) -> list[str]:
    """Give the matched specs their tables' names, edits and keys. Returns the new columns' names."""
    added = []
    for match in matches:
        spec = match.spec
        carry_edits(match.table.spec, spec, match.columns)
        added += [column.name for column in spec.shown if column.id not in match.columns.values()]
        _, rule, ids = match.table.designs[match.table.lead]
        key = [match.columns.get(ids.get(column, ""), "") for column in rule.columns]
        if (
            key
            and all(key)
            and not match.has_same_keys
            and not (rule.within_page and not kind.keys[spec.id].within_page)
        ):
            own = kind.keys[spec.id]
            kind.keys[spec.id] = replace(
                own, columns=key, within_page=rule.within_page, whole_pages=rule.whole_pages
            )
    inherited = [match.spec for match in matches]
    kind.template.tables.sort(key=lambda spec: inherited.index(spec) if spec in inherited else len(inherited))
    return added
