"""Where `/lamp` shows three reviews and `/lamp/reviews` all of them, both fill one table."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cache
from typing import TypeAlias

from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.page_faults import attempt
from sitesift.extraction.schema import TableSpec
from sitesift.extraction.template import Template
from sitesift.tables.kinds import SAMPLE_PAGES, Kind
from sitesift.tables.matching import pair_rows
from sitesift.tables.update.catalogue import merge_tables
from sitesift.tables.update.designs import Match, Matcher, take_names
from sitesift.tables.update.draft import Draft
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.owners import Owners
from sitesift.tables.update.readings import Readings

_PAGES_TRIED = 8

_Pairs: TypeAlias = Sequence[tuple[PageVersion, PageVersion]]  # an item's page, and one under it


def unite_child_tables(draft: Draft, fresh: Sequence[Kind]) -> None:
    """Give a `fresh` kind's list the names of the list on the items' pages that it continues."""
    pages = draft.pages()
    parents = [kind for kind in draft.kinds if kind.main and kind.main.per == "page"]
    owners = cache(lambda kind: Owners(((page.url, page.url) for page in pages[kind]), draft.copies))
    for kind in fresh:
        for spec in [spec for spec in kind.specs.values() if spec.per == "record"]:
            sample = spread([page for page in pages[kind] if draft.readings.rows(page, spec)], SAMPLE_PAGES)
            for parent in (other for other in parents if other is not kind and other.site == kind.site):
                pairs = [
                    (draft.current[url], page) for page in sample if (url := owners(parent).above(page.url))
                ]
                if 2 * len(pairs) <= len(sample):
                    continue
                if match := _match(draft, kind, spec, parent, pairs):
                    _prefer_plain_name(match)
                    take_names(kind, [match])
                elif parent in fresh:
                    _lend(kind, spec, parent, pairs, draft.readings)
                break


def _match(draft: Draft, kind: Kind, spec: TableSpec, parent: Kind, pairs: _Pairs) -> Match | None:
    matcher, above = Matcher({}, draft.readings, draft.copies), [*dict.fromkeys(item for item, _ in pairs)]
    tables = (
        each for each in merge_tables(draft.kinds) if parent in each.designs and kind not in each.designs
    )
    lists = (table for table in tables if table.spec.per == "record")
    found = (matcher.by_values(table, above, spec, [page for _, page in pairs]) for table in lists)
    return max(filter(None, found), key=lambda each: each.carried, default=None)


def _lend(kind: Kind, spec: TableSpec, parent: Kind, pairs: _Pairs, readings: Readings) -> None:
    """The items' template found no reviews. It gets this one's way of reading them, if that works there."""
    engine, theirs = kind.template.engine, parent.template.engine
    if not (
        isinstance(engine, LayoutEngine) and isinstance(theirs, LayoutEngine) and spec.id in engine.tables
    ):
        return
    if any(own.id == spec.id for own in parent.specs.values()):
        return
    layout, copy = replace(deepcopy(engine.tables[spec.id]), optional=True, usual=[]), deepcopy(spec)
    trial = Template([copy], LayoutEngine({spec.id: layout}, {}))

    def agrees(pair: tuple[PageVersion, PageVersion]) -> bool:
        shown = trial.read(readings.ref(pair[0]).load()).rows.get(spec.id, [])
        return bool(shown) and len(pair_rows(shown, readings.rows(pair[1], spec))) == len(shown)

    tried = spread(pairs, _PAGES_TRIED)
    if 2 * sum(attempt(agrees, pair) is True for pair in tried) > len(tried):
        parent.template.tables[:] = [*(own for own in parent.template.tables if own.id != spec.id), copy]
        theirs.tables[spec.id], parent.keys[spec.id] = layout, kind.keys[spec.id]
        theirs.changed()


def _prefer_plain_name(match: Match) -> None:
    """Of `reviews` and `reviews_list`, which were named apart."""
    if match.table.spec.name.startswith(f"{match.spec.name}_"):
        match.table.spec.name = match.spec.name
        match.table.write_back()
