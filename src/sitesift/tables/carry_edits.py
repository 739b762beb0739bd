"""Passing the user's names, order, types and hidden columns on to a template that was learned again."""

from collections.abc import Mapping, Sequence

from sitesift.extraction.column_selectors import carry_selectors
from sitesift.extraction.schema import Hint, TableSpec
from sitesift.extraction.teaching import teach
from sitesift.extraction.template import Template
from sitesift.models import Page, RawCell
from sitesift.tables import matching
from sitesift.tables.table import as_text, unused_name


def carry_edits(old: TableSpec, new: TableSpec, successors: Mapping[str, str]) -> None:
    """`successors` gives the new id of each old column that lives on."""
    new.name, new.hidden = old.name, old.hidden
    waiting = {column.id: column for column in new.columns}
    columns = []
    for was in old.columns:
        if was.id in successors:
            now = waiting.pop(successors[was.id])
            now.name, now.hidden, now.type = was.name, was.hidden, was.type
            columns.append(now)
    # The name of a lost column stays unused, or a formula that cites it would silently read another.
    taken = {column.name.casefold() for column in columns + old.shown}
    for now in waiting.values():
        now.name = unused_name(now.name, taken)
    new.columns[:] = [*columns, *waiting.values()]


def carry_template_edits(old: Template, new: Template, pages: Sequence[Page]) -> list[str]:
    """Columns are paired by their values on these pages. Returns the shown ones that are gone."""
    before = sample_rows(old, pages)
    # The page that an example came from may be gone, so a taught column is taught again by a value of today.
    names = {hint.name for hint in old.hints if hint.example}
    names -= {column.name for spec in new.tables for column in spec.columns}
    today = (
        Hint(column.name, as_text(value))
        for spec in old.tables
        for column in spec.columns
        if column.name in names
        for value in [*filter(None, (row.get(column.id) for row in before[spec.id]))][:1]
    )
    if hints := list(today):
        kept, new.hints = new.hints, []
        teach(new, pages, hints)
        new.hints = [*kept, *new.hints]
    after = sample_rows(new, pages)
    heirs: list[TableSpec] = []
    gone = []
    for spec in old.tables:
        free = [each for each in new.tables if each.per == spec.per and each not in heirs]
        choices = [(each, _successors(spec, before[spec.id], each, after[each.id])) for each in free]
        heir, successors = max(choices, key=lambda choice: len(choice[1]), default=(spec, {}))
        gone += [column.name for column in spec.shown if column.id not in successors and not spec.hidden]
        if successors:
            carry_edits(spec, heir, successors)
            carry_selectors(spec, old.engine, heir, new.engine)
            gone = [name for name in gone if all(column.name != name for column in heir.columns)]
            heirs.append(heir)
    new.tables.sort(key=lambda spec: heirs.index(spec) if spec in heirs else len(heirs))
    taken: set[str] = set()
    for spec in new.tables:
        spec.name = unused_name(spec.name, taken)
    return gone


def sample_rows(template: Template, pages: Sequence[Page]) -> dict[str, list[dict[str, RawCell]]]:
    """Each table's rows by its id, with hidden tables and columns."""
    ids = frozenset(column.id for spec in template.tables for column in spec.columns)
    readings = [template.read(page, ids).rows for page in pages]
    return {spec.id: [row for each in readings for row in each.get(spec.id, ())] for spec in template.tables}


def _successors(
    old: TableSpec,
    before: Sequence[dict[str, RawCell]],
    new: TableSpec,
    after: Sequence[dict[str, RawCell]],
) -> dict[str, str]:
    pairs = matching.pair_columns(old, new, matching.pair_rows(before, after)) if before else {}
    # After a redesign the old template reads nothing, but it still has a few values of each column.
    values = {column.id: {as_text(row.get(column.id)) for row in after} for column in new.columns}
    for was in old.columns:
        free = [key for key in values if key not in pairs.values() and was.id not in pairs]
        shared = {key: len(values[key].intersection(was.examples)) for key in free}
        if any(shared.values()):
            pairs[was.id] = max(free, key=lambda key: (shared[key], key == was.id))
    return pairs
