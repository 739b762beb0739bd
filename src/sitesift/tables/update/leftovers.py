"""The pages that are in no table, and why."""

from collections import defaultdict
from collections.abc import Sequence

from sitesift.media.kinds import declared_kind
from sitesift.store import StoredPage
from sitesift.tables.update.comparison import Snapshots
from sitesift.tables.update.copies import COPY
from sitesift.tables.update.outline import Outline

_EMPTY = "of a known kind, but its list is empty or its tables are hidden"
_STRAY = "like the items' pages, but on no list, and a form or without most of their columns"
_PDF = "a PDF, which is searched but has no template"


def leftovers(stored: Sequence[StoredPage], snapshots: Snapshots, outline: Outline) -> dict[str, list[str]]:
    """The URLs of the pages that are in no table, by the reason."""
    found = defaultdict(list)
    kept = {version.url for version in snapshots.old if version.held and version.held.places}
    empty = set(snapshots.readings.without_rows(snapshots.current.values()))
    for page in stored:
        if (version := snapshots.current.get(page.url)) is None:
            found[_PDF if declared_kind(page.content_type) == "pdf" else COPY].append(page.url)
        elif snapshots.copies.is_copy(page.url):
            found[COPY].append(page.url)
        elif page.url not in kept and version in empty:
            found[version.reason or _EMPTY].append(page.url)
    if strays := [url for sheet in outline.sheets for url in sheet.strays]:
        found[_STRAY] = strays
    return dict(found)


def rowless_pages(snapshots: Snapshots, outline: Outline) -> list[str]:
    """Those that a refresh need not ask for, unless they lead to others. An item's page is never one."""
    in_use = {kind for sheet in outline.sheets for source in sheet.sources for kind in source.table.designs}
    idle = [url for url, version in snapshots.current.items() if in_use and version.kind not in in_use]
    links = (sheet.link(row) for sheet in outline.sheets if idle for row in sheet.rows)
    listed = set(map(snapshots.copies.page_of, filter(None, links)))
    return [url for url in idle if url not in listed]
