"""A harvest's tables, in words."""

import shlex
from collections.abc import Iterator

from sitesift.api.harvest import HarvestResult
from sitesift.export.terminal import preview
from sitesift.extraction.misfits import explain_leftovers
from sitesift.tables.fields.gathering import FIELDS
from sitesift.wording import counted


def harvest_summary(result: HarvestResult) -> Iterator[str]:
    """What needs attention comes last, where the eye is."""
    has_fields = any(table.id == FIELDS for table in result.tables.values())
    yield ""
    for name, table in result.tables.items():
        yield f"{name}: {counted(len(table), 'row')} in {result.path_of(name)}"
        if table.id == FIELDS or not has_fields:  # each site's own tables would bury the one asked for
            yield preview(table)
            yield ""
    yield from explain_leftovers(result.leftovers)
    yield from result.notes
    if changes := result.changes:
        counts = f"{changes.added:,} added, {changes.removed:,} removed, {changes.changed:,} changed"
        among = "since the last harvest" if result.complete else "on the pages that were checked"
        yield f"Rows {among}: {counts}. The list is in {changes.path}"
    folder = shlex.quote(result.folder.as_posix())
    if result.tables:
        yield f"To browse and correct the tables: sitesift serve {folder}"
    else:
        yield f"These pages gave no table. To search them: sitesift search {folder} WORDS"
    for name, columns in result.lost.items():
        yield f"WARNING: {name} LOST {counted(len(columns), 'column')}: {', '.join(columns)}."
    for failure in result.failures:
        yield f"FAILED: {failure}"
