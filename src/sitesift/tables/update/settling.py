"""Comparing each table with its last rows, and deciding which versions and designs are still needed."""

from collections.abc import Sequence

from sitesift.tables.update.catalogue import Catalogue, merge_tables
from sitesift.tables.update.comparison import Comparison, Snapshots
from sitesift.tables.update.items import TableItems
from sitesift.tables.update.ledger import Held, PageVersion
from sitesift.tables.update.withdrawn import WITHDRAWN


def compare(catalogue: Catalogue, snapshots: Snapshots) -> list[Comparison]:
    comparisons = []
    for table in merge_tables(catalogue.kinds):
        old = [version for version in snapshots.old if version.kind in table.designs]
        new = [version for version in snapshots.current.values() if version.kind in table.designs]
        rows = TableItems(table, [*old, *new], snapshots.readings, snapshots.copies)
        comparisons.append(Comparison(rows, snapshots, old, new))
    return comparisons


def settle(comparisons: Sequence[Comparison], snapshots: Snapshots, *, believed: bool) -> list[PageVersion]:
    """The versions to remember: those checked now, and the older ones whose rows stay."""
    readers = snapshots.readings.readers
    held = {
        version: Held(readers[version.kind])
        for version in snapshots.old
        if version.is_read and (now := snapshots.current.get(version.url))
        if (now.url in snapshots.stale and now.body_hash == version.body_hash)
        or (now.kind and now.reason not in (None, WITHDRAWN))
    }
    for comparison in comparisons:
        for item, is_doubted in comparison.settle(believed=believed):
            kept = held.setdefault(item.version, Held(readers[item.version.kind]))
            if design := comparison.rows.design(item.version):
                kept.places.setdefault(design.spec.id, []).append(item.place)
            kept.doubted |= is_doubted
    for version, kept in held.items():
        version.held = kept
    checked = [version for url, version in snapshots.current.items() if url not in snapshots.stale]
    return checked + [version for version in snapshots.old if version in held]


def retire_designs(catalogue: Catalogue, versions: Sequence[PageVersion]) -> dict[str, list[str]]:
    """Drop each design that has lost all its pages to others. Returns the columns that go with them."""
    before, used = merge_tables(catalogue.kinds), {version.kind for version in versions}
    for table in before:
        heirs = [kind for kind in table.designs if kind in used]
        if table.is_main and heirs:
            catalogue.kinds = [kind for kind in catalogue.kinds if kind in used or kind not in table.designs]
            if (lead := table.lead) not in used:
                heirs[0].id, heirs[0].families = lead.id, heirs[0].families | lead.families
                heirs[0].template.notes = lead.template.notes | heirs[0].template.notes
    kept = {(spec.name, column.name) for spec in catalogue.specs.values() for column in spec.columns}
    names = {t.spec.name: [c.name for c in t.spec.shown if (t.spec.name, c.name) not in kept] for t in before}
    return {table: columns for table, columns in names.items() if columns}
