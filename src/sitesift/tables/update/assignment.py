"""Deciding which template reads each page, and learning the templates that are missing. It saves nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sitesift.extraction.markup.outline import spread
from sitesift.extraction.misfits import Misfits
from sitesift.extraction.schema import Hint
from sitesift.models import OnProgress
from sitesift.tables.hints import Learned, apply_hints
from sitesift.tables.keys import choose_key
from sitesift.tables.kinds import SAMPLE_PAGES, Kind, name_apart
from sitesift.tables.update import placing
from sitesift.tables.update.admission import UNFIT, admission_of
from sitesift.tables.update.catalogue import MIGRATED
from sitesift.tables.update.child_designs import unite_child_tables
from sitesift.tables.update.crawl_state import CrawlState
from sitesift.tables.update.designs import Matcher, take_names
from sitesift.tables.update.draft import Draft, Moves, Placement
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.names import file_stem
from sitesift.tables.update.own_links import add_own_links
from sitesift.tables.update.readings import Readings
from sitesift.tables.update.relearning import Relearner
from sitesift.tables.update.start_lists import learn_start_lists
from sitesift.tables.update.upgrade import upgrade
from sitesift.tables.update.withdrawn import WITHDRAWN, withdrawn_pages
from sitesift.wording import counted, listed


@dataclass(frozen=True, slots=True)
class Plan:
    kinds: list[Kind]
    fresh: set[Kind]  # learned now, and owing no name to an earlier run
    current: dict[str, PageVersion]  # by URL, each with its kind or the reason why it has no rows
    old: list[PageVersion]  # each with the kind that reads it for the comparison
    notes: list[str]


def assign(
    draft: Draft,
    crawl: CrawlState,
    hints: Sequence[Hint],
    on_progress: OnProgress,
    *,
    walls: bool,
    lone: bool,
) -> Plan:
    # Pages of known kinds.
    moves, strangers = placing.as_before(draft)
    draft.move(moves)
    notes = _upgrade(draft)
    draft.read()
    draft.move(placing.best_designs(draft))
    draft.move({url: Placement(draft.current[url].kind, WITHDRAWN) for url in withdrawn_pages(draft, crawl)})

    # New pages, and those that have changed past their template.
    displaced = placing.displaced_pages(draft)
    notices = [version for version in displaced if placing.was_a_notice(draft, version)]
    for version in notices:
        draft.forget(version.url)
    strangers, displaced = [*strangers, *notices], [page for page in displaced if page.url in draft.former]
    moves, learned = placing.sort_and_learn(draft, strangers, displaced, on_progress, walls=walls, lone=lone)
    draft.move(moves)
    moves, start_lists = learn_start_lists(draft, learned, crawl.starts)
    draft.move(moves)
    learned += start_lists
    draft.move(placing.fragment_homes(draft, strangers))
    pages = draft.pages()
    learned = [kind for kind in learned if pages[kind]]
    teaching = apply_hints(
        hints, with_pages([*draft.kinds, *learned], pages, draft.readings) if hints else []
    )
    notes += teaching.notes + teaching.missing
    draft.read(edited=bool(teaching.taught))
    _choose_missing_keys(pages, draft.readings)

    # Which tables the new templates fill, and what the older ones have to learn.
    relearner = Relearner(draft.kinds, draft.former, draft.readings, draft.copies, on_progress)
    for kind in learned:
        relearner.refine_new(kind, pages[kind])
        if add_own_links(kind, draft):
            draft.readings.read(pages[kind], edited=True)
    fresh = _admit(learned, draft, notes)
    draft.move(placing.best_designs(draft))
    for kind, own in draft.pages().items():
        if kind not in learned and (design := relearner.refine(kind, own, notes)):
            draft.add(design.kind, kind.id)
            draft.move(dict.fromkeys(design.urls, Placement(design.kind)))
    unite_child_tables(draft, [kind for kind in draft.kinds if kind in fresh])

    draft.read(edited=True)
    moves, misfits = _unfit_pages(draft)
    draft.move(moves)
    old = [_read_as_now(was, draft.current.get(was.url)) for was in draft.old]
    draft.readings.read(old)
    return Plan(draft.kinds, fresh, draft.current, old, notes + misfits)


def with_pages(
    kinds: Sequence[Kind], pages: Mapping[Kind, Sequence[PageVersion]], readings: Readings
) -> list[Learned]:
    return [Learned(k.site, k.template, [*map(readings.ref, pages[k])]) for k in kinds if pages.get(k)]


def _upgrade(draft: Draft) -> list[str]:
    notes = []
    for kind in [kind for kind in draft.kinds if kind.template.notes.pop(MIGRATED, False)]:
        notes += upgrade(kind, [was for was in draft.former.values() if was.kind is kind], draft.readings)
    return notes


def _choose_missing_keys(pages: Mapping[Kind, Sequence[PageVersion]], readings: Readings) -> None:
    """An example can add a table to a template."""
    for kind, own in pages.items():
        for spec in (spec for spec in kind.specs.values() if spec.id not in kind.keys):
            rows = [readings.rows(page, spec) for page in spread(own, SAMPLE_PAGES)]
            kind.keys[spec.id] = choose_key(spec, rows)


def _admit(learned: Sequence[Kind], draft: Draft, notes: list[str]) -> set[Kind]:
    """Each in turn, since one may be a design of the one before. Returns those whose tables are new."""
    pages, fresh = draft.pages(), set[Kind]()
    matcher = Matcher(pages, draft.readings, draft.copies)
    for kind in learned:
        is_admitted, refused, matches = admission_of(kind, pages[kind], draft, matcher)
        draft.move(refused)
        if not is_admitted:
            continue
        lead = matches[0].table.lead if matches else None
        added = take_names(kind, matches)
        name_apart(kind, draft.kinds, keeping=[match.spec for match in matches])
        draft.add(kind, lead.id if lead else file_stem(kind))
        if lead is None or lead in fresh:
            fresh.add(kind)
            continue
        notes.append(f"{kind.name}: a new design was learned for {counted(len(pages[kind]), 'page')}.")
        if added:
            notes.append(f"{kind.name}: new columns: {listed(added, 10)}.")
        if matches[0].missing and draft.pages()[lead]:
            notes.append(f"{kind.name}: the new design does not show {listed(matches[0].missing, 10)}.")
    return fresh


def _unfit_pages(draft: Draft) -> tuple[Moves, list[str]]:
    """And notes on the new or changed pages that fit, but for some blanks or labels."""
    moves, notes, readings = {}, [], draft.readings
    for kind, pages in draft.pages().items():
        misfits = Misfits()
        for version in pages:
            was = draft.former.get(version.url)
            if not readings.fits(version):
                fault = readings.fault(version)
                moves[version.url] = Placement(kind, fault.reason if fault else UNFIT)
            elif was is None or was.body_hash != version.body_hash:
                misfits.add(version.url, readings.drift(version))
        notes += misfits.report(list(kind.specs.values())) if kind.specs else []
    return moves, notes


def _read_as_now(was: PageVersion, now: PageVersion | None) -> PageVersion:
    """Old and new versions get one reader, unless the page's design has changed."""
    if now is None or was.reason == WITHDRAWN:
        return was
    is_same = now.body_hash == was.body_hash and now.is_read
    return replace(was, kind=now.kind, reason=now.reason) if is_same or not was.is_read else was
