"""Where `/lamp` shows three reviews and `/lamp/reviews` all of them, both fill one table."""

from collections.abc import Sequence

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.schema import TableSpec
from sitesift.tables.kinds import SAMPLE_PAGES, Kind
from sitesift.tables.update.catalogue import merge_tables
from sitesift.tables.update.designs import Match, Matcher, take_names
from sitesift.tables.update.draft import Draft
from sitesift.tables.update.owners import Owners


def unite_child_tables(draft: Draft, fresh: Sequence[Kind]) -> None:
    """Give a `fresh` kind's list the names of the list on the items' pages that it continues."""
    kinds, pages, readings, copies = draft.kinds, draft.pages(), draft.readings, draft.copies
    matcher = Matcher(pages, readings, copies)

    def match(kind: Kind, spec: TableSpec, parent: Kind) -> Match | None:
        by_url = {page.url: page for page in pages[parent]}
        owners = Owners(((url, url) for url in by_url), copies)
        sample = spread([page for page in pages[kind] if readings.rows(page, spec)], SAMPLE_PAGES)
        above = [by_url[url] for page in sample if (url := owners.above(page.url))]
        if 2 * len(above) <= len(sample):
            return None
        tables = (each for each in merge_tables(kinds) if parent in each.designs and kind not in each.designs)
        lists = (table for table in tables if table.spec.per == "record")
        found = (matcher.by_values(table, [*dict.fromkeys(above)], spec, sample) for table in lists)
        return max(filter(None, found), key=lambda each: each.carried, default=None)

    parents = [
        kind
        for kind in kinds
        if kind.main and kind.main.per == "page" and any(spec.per == "record" for spec in kind.specs.values())
    ]
    for kind in fresh:
        for spec in [spec for spec in kind.specs.values() if spec.per == "record"]:
            others = (other for other in parents if other is not kind and other.site == kind.site)
            if found := next(filter(None, (match(kind, spec, parent) for parent in others)), None):
                _prefer_plain_name(found)
                take_names(kind, [found])


def _prefer_plain_name(match: Match) -> None:
    """Of `reviews` and `reviews_list`, which were named apart."""
    if match.table.spec.name.startswith(f"{match.spec.name}_"):
        match.table.spec.name = match.spec.name
        match.table.write_back()
