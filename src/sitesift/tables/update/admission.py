"""What a newly learned template is: another design of a table, a kind of its own, or nothing of use."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sitesift.tables.kinds import Kind
from sitesift.tables.update.catalogue import merge_tables
from sitesift.tables.update.copies import COPY
from sitesift.tables.update.designs import Match, Matcher
from sitesift.tables.update.draft import Draft, Moves, Placement
from sitesift.tables.update.ledger import PageVersion

UNFIT = "like the pages of a table, but its template does not fit"
_ECHO = "a notice that only repeats its own address"


class Admission(NamedTuple):
    is_admitted: bool
    refused: Moves  # where the pages go that it does not get
    matches: Sequence[Match] = ()  # the tables that it is a design of, its main one first


def admission_of(kind: Kind, pages: Sequence[PageVersion], draft: Draft, matcher: Matcher) -> Admission:
    def refused(versions: Sequence[PageVersion], reason: str) -> Moves:
        return {
            page.url: Placement(was.kind) if (was := draft.former.get(page.url)) else Placement(None, reason)
            for page in versions
        }

    old = draft.former_kind(page.url for page in pages)
    tables = merge_tables(other for other in draft.kinds if other.site == kind.site)
    main = [table for table in tables if (table.is_main_of(old) if old else table.is_main)]
    if old is None and matcher.only_copies(kind, main):
        return Admission(False, refused(pages, COPY))
    left = [draft.former[page.url] for page in pages if page.url in draft.former]
    left += [was for was in draft.old if was.url not in draft.current]
    matches = (matcher.match(table, kind, kind.specs.values(), left, is_related=bool(old)) for table in main)
    best = max(filter(None, matches), key=lambda match: match.carried, default=None)
    if best and (old is None or _is_better(best, old, pages, draft)):
        return Admission(True, {}, matcher.with_other_tables(best, kind, tables, left))
    if old or matcher.only_echoes(kind):
        return Admission(False, refused(pages, UNFIT if old else _ECHO))
    return Admission(True, refused([page for page in pages if page.url in draft.former], UNFIT))


def _is_better(match: Match, old: Kind, pages: Sequence[PageVersion], draft: Draft) -> bool:
    """Whether it finds what the old design lost, or takes all its pages. If not, a value has gone."""
    if not draft.pages()[old]:
        return True
    ids = match.table.designs[old].ids
    for version in pages:
        if version.url in draft.former and (drift := draft.readings.drift(replace(version, kind=old))):
            found = draft.readings.filled(version)
            if not drift.fits or any(match.columns.get(ids.get(id, "")) in found for id in drift.lost_ids):
                return True
    return False
