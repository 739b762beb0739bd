"""The steps that say which kind a page is of. None of them changes the draft."""

from collections.abc import Sequence
from dataclasses import replace

from sitesift.extraction.kinds.families import site_and_path
from sitesift.extraction.kinds.sorting import sort_pages
from sitesift.models import OnProgress
from sitesift.tables.kinds import Kind, Lesson, learn_groups
from sitesift.tables.table import as_text
from sitesift.tables.update.admission import UNFIT
from sitesift.tables.update.catalogue import merge_tables
from sitesift.tables.update.copies import COPY
from sitesift.tables.update.designs import show_tables_as
from sitesift.tables.update.draft import Draft, Moves, Placement
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.readings import Readings
from sitesift.tables.update.relearning import with_hints
from sitesift.tables.update.withdrawn import WITHDRAWN

# A page whose row has no more cells and characters than these may have been a notice, stored by mistake.
_SLIGHT_CELLS, _SLIGHT_LENGTH = 2, 80


def as_before(draft: Draft) -> tuple[Moves, list[PageVersion]]:
    """A page keeps its kind, even at a new address. Also gives the pages that are to be sorted."""
    reasons = {(version.url, version.body_hash): version.reason for version in draft.old}
    withdrawn = {version.url: version.kind for version in draft.old if version.reason == WITHDRAWN}
    moves, strangers, unfit = {}, [], _unfit_under_the_same_title(draft)
    for url, version in draft.current.items():
        if url in draft.copies.unread:
            moves[url] = Placement(None, COPY)
        elif url in draft.former:
            moves[url] = Placement(draft.former[url].kind)
        elif withdrawn.get(url):
            moves[url] = Placement(withdrawn[url])
        elif url in unfit:
            moves[url] = Placement(unfit[url])
            strangers.append(version)
        else:
            moves[url] = Placement(None, reasons.get((url, version.body_hash)))
            strangers.append(version)
    # Pages that were in no table get another chance when others come or go.
    has_gone = any(not version.held and version.url not in draft.current for version in draft.old)
    has_come = not all(moves[version.url].reason or version.url in unfit for version in strangers)
    return moves, strangers if has_gone or has_come else []


def _unfit_under_the_same_title(draft: Draft) -> dict[str, Kind]:
    """The kind that each did not fit. A new token or clock in its body does not make it a new page."""
    unfit = [was for was in draft.old if was.reason == UNFIT and was.url in draft.current]
    heads = draft.readings.heads(unfit)
    return {was.url: was.kind for was in unfit if was.kind and heads[was] == draft.copies.heads[was.url]}


def best_designs(draft: Draft) -> Moves:
    """A page that its template reads badly goes to the design of the same table that reads it best."""
    moves, pages, readings = {}, draft.pages(), draft.readings
    readings.read(draft.current.values())
    for table in merge_tables(draft.kinds):
        if not table.is_main or len(table.designs) == 1:
            continue
        doubtful = [page for kind in table.designs for page in pages[kind] if any(_faults(page, readings))]
        trials = [[replace(page, kind=kind) for kind in table.designs] for page in doubtful]
        readings.read(trial for each in trials for trial in each)
        for page, each in zip(doubtful, trials, strict=True):
            moves[page.url] = Placement(min([page, *each], key=lambda trial: _faults(trial, readings)).kind)
    return moves


def displaced_pages(draft: Draft) -> list[PageVersion]:
    """Those that have changed, and in which their template no longer finds what it always found."""
    readings = draft.readings
    return [
        version
        for url, was in draft.former.items()
        if (version := draft.current[url]).is_read and was.body_hash != version.body_hash
        if (drift := readings.drift(version))
        if not drift.fits or not readings.filled(was).isdisjoint(drift.lost_ids)
    ]


def was_a_notice(draft: Draft, version: PageVersion) -> bool:
    """Whether a displaced page's last row said next to nothing."""
    was = draft.former[version.url]
    if draft.readings.fits(version) or not (spec := was.kind and was.kind.main) or spec.per != "page":
        return False
    rows = draft.readings.rows(was, spec)
    cells = [as_text(row[column.id]) for row in rows for column in spec.columns if column.id in row]
    return len(cells) <= _SLIGHT_CELLS and sum(map(len, cells)) <= _SLIGHT_LENGTH


def sort_and_learn(
    draft: Draft,
    strangers: Sequence[PageVersion],
    displaced: Sequence[PageVersion],
    on_progress: OnProgress,
    *,
    walls: bool,
    lone: bool,
) -> tuple[Moves, list[Kind]]:
    """A new page tries the known kinds first. A displaced one has tried them. Also gives the new kinds."""
    moves = {version.url: Placement(None) for version in strangers}
    known = [(kind, kind.empty_group()) for kind in draft.kinds]
    refs = [*map(draft.readings.ref, strangers)]
    sorting = sort_pages(refs, [group for _, group in known], on_progress, walls=walls)
    moves |= {refs[place].url: Placement(home) for home, group in known for place in group.pages}
    if displaced:
        homeless = [version for version in strangers if not moves[version.url].kind]
        refs = [*map(draft.readings.ref, [*displaced, *homeless])]
        sorting = sort_pages(refs, on_progress=on_progress)

    def adapt(lesson: Lesson) -> Lesson:
        old = draft.former_kind(ref.url for ref in lesson.sample)
        return with_hints(lesson, old, draft.former, draft.readings) if old else lesson

    kinds = []
    for group, kind in learn_groups(
        sorting.groups,
        refs,
        on_progress,
        among_others=len(draft.current) > 1,
        lone=lone,
        known=draft.kinds,
        copies=draft.copies.declared,
        adapt=adapt,
    ):
        if isinstance(kind, str):
            sorting.refused[kind] += group.pages
            continue
        kinds.append(kind)
        urls = [refs[place].url for place in group.pages]
        if old := draft.former_kind(urls):
            show_tables_as(old, kind)
        moves |= dict.fromkeys(urls, Placement(kind))
    for reason, places in sorting.refused.items():  # a displaced page keeps its kind
        moves |= {url: Placement(None, reason) for place in places if (url := refs[place].url) in moves}
    return moves, kinds


def fragment_homes(draft: Draft, strangers: Sequence[PageVersion]) -> Moves:
    """What "load more" fetches has no frame, so it is like no page. A list's template reads it."""
    heads, readings, moves = draft.copies.heads, draft.readings, Moves()
    fragments = [version for version in strangers if heads[version.url].is_fragment]
    for kind, pages in draft.pages().items() if fragments else ():
        if not kind.main or kind.main.per != "record" or all(heads[page.url].is_fragment for page in pages):
            continue
        own = [
            each for each in fragments if each.url not in moves and site_and_path(each.url)[0] == kind.site
        ]
        trials = [replace(version, kind=kind) for version in own]
        readings.read(trials)
        for trial in trials:
            if readings.rows(trial, kind.main) and not any(_faults(trial, readings)):
                moves[trial.url] = Placement(kind)
    return moves


def _faults(version: PageVersion, readings: Readings) -> tuple[bool, int]:
    drift = readings.drift(version)
    return not readings.fits(version), len(drift.lost_ids) if drift else 0
