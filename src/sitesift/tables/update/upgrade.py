"""Templates from an earlier release. A translated one reads nearly what it did; a new one may come nearer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.schema import TableSpec
from sitesift.tables.keys import Cells
from sitesift.tables.kinds import SAMPLE_PAGES, Kind, name_apart
from sitesift.tables.matching import gist, pair_columns, pair_rows
from sitesift.tables.table import Table
from sitesift.tables.update.catalogue import merge_tables
from sitesift.tables.update.designs import Match, take_names
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.relearning import Relearner


def upgrade(
    kind: Kind, pages: Sequence[PageVersion], written: Mapping[str, Table], relearner: Relearner
) -> tuple[Kind, set[str]] | None:
    """A new design that gives back more of the cells that were last written, and the URLs that it reads.

    Pages that fill a column which it lacks stay with the translated template.
    """
    if not pages or (learned := relearner.learn(kind, pages, [])) is None:
        return None
    (new, trials), readings = learned, relearner.readings
    sample = {page.url for page in spread(pages, 2 * SAMPLE_PAGES)}

    def rows(versions: Sequence[PageVersion], spec: TableSpec) -> list[Cells]:
        return [row for page in versions if page.url in sample for row in readings.rows(page, spec)]

    matches, missing, gain = list[Match](), set[str](), 0
    for table in (table for table in merge_tables([kind]) if table.spec.id in written):
        before = [
            {id: cell for id, cell in row.items() if cell and id[0] != "_"}
            for row in written[table.spec.id].raw_rows()
            if row["_page"] in sample
        ]
        ids = {column.id: column.id for column in table.spec.shown}
        options = [(0, Match(table, table.spec, {}))]
        for spec in new.specs.values():
            if spec.per == table.spec.per and all(spec is not match.spec for match in matches):
                columns = pair_columns(table.spec, spec, pair_rows(before, rows(trials, spec)))
                shown = {old: columns[old] for old in ids.keys() & columns}
                options.append((_found(before, rows(trials, spec), shown), Match(table, spec, columns)))
        found, match = max(options, key=lambda option: option[0])
        matches += [match] if found else []
        missing |= ids.keys() - match.columns.keys()
        kept = {id: id for id in ids if id in match.columns}
        gain += found - _found(before, rows(pages, table.designs[kind].spec), kept)
    if gain <= 0 or not matches[0].table.is_main:
        return None
    take_names(new, matches)
    for spec in new.template.tables:  # the user's sheets keep their shape
        carried = [id for match in matches if match.spec is spec for id in match.columns.values()]
        spec.hidden = not carried
        for column in spec.columns if carried else ():
            column.hidden |= column.id not in carried
    name_apart(new, relearner.kinds, [match.spec for match in matches])
    fitting = {trial.url for trial in trials if readings.fits(trial)}
    return new, {
        page.url for page in pages if page.url in fitting and missing.isdisjoint(readings.filled(page))
    }


def _found(before: Iterable[Cells], after: Iterable[Cells], columns: Mapping[str, str]) -> int:
    """How many of the old columns' cells their new columns have."""
    values: defaultdict[tuple[bool, str], Counter[str]] = defaultdict(Counter)
    for is_new, rows in ((False, before), (True, after)):
        for row in rows:
            for column, cell in row.items():
                values[is_new, column][gist(cell)] += 1
    return sum((values[False, old] & values[True, new]).total() for old, new in columns.items())
