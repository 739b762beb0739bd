"""From a collection's pages to its tables. Everything is decided first, and then saved in one transaction."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sitesift.extraction.kinds.families import site_and_path
from sitesift.extraction.schema import Hint
from sitesift.media.kinds import declared_kind
from sitesift.models import OnProgress, Progress
from sitesift.store import Store, StoredPage
from sitesift.store.verdict import Verdict, save_verdict
from sitesift.tables.fields import Match
from sitesift.tables.fields.asking import Asking
from sitesift.tables.kinds import Kind
from sitesift.tables.table import Table
from sitesift.tables.update.asked_fields import find_fields, gather_fields, watched_fields
from sitesift.tables.update.assembly import assemble, records_table
from sitesift.tables.update.assignment import Plan, assign, with_pages
from sitesift.tables.update.catalogue import Catalogue, merge_tables
from sitesift.tables.update.categories import lists_by_key
from sitesift.tables.update.changes import Change, ChangeList, record_changes, save_changes
from sitesift.tables.update.comparison import Comparison, Snapshots
from sitesift.tables.update.copies import Copies, moved_files
from sitesift.tables.update.crawl_state import CrawlState
from sitesift.tables.update.draft import Draft
from sitesift.tables.update.item_changes import Watched, item_changes
from sitesift.tables.update.item_pages import find_copies
from sitesift.tables.update.items import BUY_BUTTON, TableItems
from sitesift.tables.update.ledger import Ledger, PageVersion
from sitesift.tables.update.leftovers import leftovers, rowless_pages
from sitesift.tables.update.listed_pages import note_reposts
from sitesift.tables.update.names import name_files
from sitesift.tables.update.oai_records import (
    RecordRows,
    read_records,
    save_records,
    stored_records,
    with_columns_for,
)
from sitesift.tables.update.outline import Outline, make_outline
from sitesift.tables.update.readings import Readings
from sitesift.tables.update.row_changes import changed_rows
from sitesift.tables.update.settling import compare, retire_designs, settle
from sitesift.tables.update.sheets import Sheet
from sitesift.tables.update.verdict import judge


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """What one command asks of the tables."""

    hints: Sequence[Hint] = ()
    table: str | None = None  # one that is wanted, even if it had been set aside
    watched: Callable[[list[Table]], list[Table]] = list  # the tables and columns whose changes are listed
    fields: Asking | None = None
    frozen: Collection[str] = ()  # hosts whose pages count as unchanged
    check: Callable[["Update"], None] = lambda update: None  # if it raises, nothing is saved


@dataclass(frozen=True, slots=True)
class Update:
    tables: list[Table]
    changes: ChangeList | None
    notes: list[str]
    lost: dict[str, list[str]]  # names of columns, by their table's
    leftovers: dict[str, list[str]]  # URLs, by the reason why they are in no table


@dataclass(frozen=True, slots=True)
class _Decision:
    """All that a run will save."""

    update: Update
    changes: list[list[Change]] | None  # the lines of each row
    verdict: Verdict
    versions: list[PageVersion]
    records: RecordRows
    rowless: list[str]  # URLs


def update_tables(
    store: Store, ledger: Ledger, earlier: Sequence[Table], request: Request, on_progress: OnProgress
) -> Update:
    """`earlier` are the tables as they were last written."""
    with ledger.transaction():
        run = _Run(store, ledger, request, on_progress)
        decided = run.decide(earlier)
        request.check(decided.update)

        run.catalogue.save(ledger)
        ledger.save(decided.versions, run.crawl.marks())
        save_records(ledger, decided.records)
        run.readings.keep_only(decided.versions)
        changes = None if decided.changes is None else save_changes(ledger, decided.changes, decided.verdict)
        store.set_setting("rowless", decided.rowless)
        if run.crawl.has_run:
            run.crawl.save_passed_over()
            save_verdict(store, decided.verdict)
    return replace(decided.update, changes=changes)


class _Run:
    def __init__(self, store: Store, ledger: Ledger, request: Request, on_progress: OnProgress) -> None:
        self._store, self._ledger, self._request, self._on_progress = store, ledger, request, on_progress
        self.catalogue, self.crawl = Catalogue(store), CrawlState(store, ledger.marks())
        self.readings = Readings(store, ledger, on_progress)
        self._stored = sorted(store.pages(), key=lambda page: page.url)
        self._moved = moved_files(self._stored)
        self._pages = [
            page
            for page in self._stored
            if declared_kind(page.content_type) != "pdf" and page.url not in self._moved
        ]
        self._fields = request.fields

    def decide(self, earlier: Sequence[Table]) -> _Decision:
        catalogue, crawl = self.catalogue, self.crawl

        # Which template reads each page.
        provisional = {kind for kind in catalogue.kinds if kind.provisional == kind.edits()}
        discarded = provisional if provisional and self._is_outdated() else set()
        earlier = [t for t in earlier if all(t.id.partition("/")[0] != kind.id for kind in discarded)]
        plan, snapshots = self._assign(discarded)
        catalogue.kinds = plan.kinds
        if self._request.table:
            catalogue.set_aside(self._request.table, "")
        self._on_progress(Progress("Writing tables", 0))
        comparisons, matches = compare(catalogue, snapshots), []
        if plan.fresh or self._fields:  # a first look, which notes its decisions in the templates
            sheets = self._outline(_final_tables(catalogue, comparisons), snapshots, plan.fresh).sheets
            if self._fields:
                matches = self._match_fields(self._fields, sheets, plan)
            if name_files(catalogue, plan.fresh) or self._fields:
                comparisons = compare(catalogue, snapshots)

        # What each table's rows are, and were.
        in_use = [each for each in comparisons if not catalogue.why_aside(each.rows.spec.name)]
        verdict, unfit = judge(crawl.verdict, in_use, plan.current.values())
        versions = settle(comparisons, snapshots, believed=verdict.state != "failed")
        changed = changed_rows(comparisons, snapshots)
        lost = retire_designs(catalogue, versions)

        # Which tables are published, and their changes.
        rows = _final_tables(catalogue, comparisons)
        outline = self._outline(rows, snapshots)
        lists = lists_by_key(rows.values(), self.readings, crawl)
        tables = assemble(outline.sheets, self._pages, lists, earlier)
        records, old_records = read_records(self._store), stored_records(self._ledger)
        catalogue.records = with_columns_for(records, catalogue.records)
        if catalogue.records:
            leads = not tables or len(records) > len(tables[0])
            tables.insert(0 if leads else len(tables), records_table(catalogue.records, records, earlier))
        gathered = gather_fields(self._fields, matches, outline.sheets, tables) if self._fields else None
        if gathered is None:
            watched = _watched(outline, self._request.watched(tables))
        else:
            tables, watched = [gathered, *tables], watched_fields(matches, outline.sheets)
        changes = None
        if crawl.has_run and (old_records or any(version.is_read for version in plan.old)):
            lines = list(item_changes(watched, changed, snapshots.copies))
            lines += record_changes(catalogue.records, old_records, records) if catalogue.records else ()
            # A crawl that merely went further has added rows, but the site has not changed.
            if crawl.is_refresh or any(row[0].change != "added" for row in lines):
                changes = lines

        is_open = plan.fresh | (set() if crawl.is_refresh else provisional)
        for kind in catalogue.kinds:
            kind.provisional = kind.edits() if kind in is_open and not crawl.verdict.complete else ""
        notes = [*plan.notes, *(match.note for match in matches), *unfit, *outline.notes()]
        update = Update(tables, None, notes, lost, leftovers(self._stored, snapshots, outline))
        return _Decision(update, changes, verdict, versions, records, rowless_pages(snapshots, outline))

    def _is_outdated(self) -> bool:
        """Whether provisional templates are learned afresh. A refresh keeps them, since they are in use."""
        before = {(version.url, version.body_hash) for version in self._ledger.versions(())}
        if self.crawl.is_refresh:
            return len(self._pages) >= 2 * len(before)
        return before != {(page.url, page.body_hash) for page in self._pages}

    def _assign(self, discarded: Collection[Kind]) -> tuple[Plan, Snapshots]:
        readings, crawl = self.readings, self.crawl
        kinds = [kind for kind in self.catalogue.kinds if kind not in discarded]
        taught = [hint for kind in self.catalogue.kinds if kind in discarded for hint in kind.template.hints]
        hints = list(dict.fromkeys([*taught, *self._request.hints]))
        old = self._ledger.versions(kinds)
        current = _current_versions(self._pages, old, self._request.frozen)
        heads = {version.url: head for version, head in readings.heads([*current.values()]).items()}
        starts = [page.url for page in self._pages if page.found_by == "start"]
        aliases = crawl.aliases() | self._moved
        copies = Copies(heads, starts, aliases, lambda url: readings.ref(current[url]).load())
        draft, walls = Draft(kinds, old, current, readings, copies), any(page.wall for page in self._pages)
        plan = assign(draft, crawl, hints, self._on_progress, walls=walls, lone=bool(self._fields or hints))
        find_copies(plan.kinds, plan.current, plan.old, readings, copies)
        note_reposts(plan.kinds, plan.current.values(), starts, readings, copies)
        return plan, Snapshots(plan.old, plan.current, crawl, copies, readings)

    def _outline(
        self, rows: Mapping[str, TableItems], snapshots: Snapshots, fresh: Collection[Kind] = ()
    ) -> Outline:
        return make_outline(
            self.catalogue, rows, snapshots, self._pages, fresh, with_variants=not self._fields
        )

    def _match_fields(self, fields: Asking, sheets: Sequence[Sheet], plan: Plan) -> list[Match]:
        """Among the tables that would be published. It may show hidden ones, which are then read."""
        pages = defaultdict(list)
        for version in plan.current.values():
            if version.kind and version.is_read:
                pages[version.kind].append(version)
        learned = partial(with_pages, pages=pages, readings=self.readings)
        matches = find_fields(fields, sheets, learned)
        self.readings.read([*plan.old, *plan.current.values()], edited=True)
        return matches


def _current_versions(
    pages: Sequence[StoredPage], old: Sequence[PageVersion], frozen: Collection[str]
) -> dict[str, PageVersion]:
    """By URL. A frozen site's pages are those that the tables were last made from."""
    current = {p.url: PageVersion(p.url, p.body_hash, p.content_type, p.fetched_at[:10]) for p in pages}
    if not frozen:
        return current
    current = {url: version for url, version in current.items() if site_and_path(url)[0] not in frozen}
    for was in sorted(old, key=lambda version: not version.held):
        if site_and_path(was.url)[0] in frozen:
            current[was.url] = PageVersion(was.url, was.body_hash, was.content_type, was.seen)
    return dict(sorted(current.items()))


def _watched(outline: Outline, tables: Sequence[Table]) -> list[Watched]:
    columns = {
        table.id: {c.id: c.name for c in table.columns if not c.hidden or c.role == BUY_BUTTON}
        for table in tables
    }
    return [Watched(s, s.spec.name, columns[s.spec.id]) for s in outline.sheets if s.spec.id in columns]


def _final_tables(catalogue: Catalogue, comparisons: Sequence[Comparison]) -> dict[str, TableItems]:
    by_name = {comparison.rows.spec.name.casefold(): comparison.rows for comparison in comparisons}
    return {t.spec.id: by_name[t.spec.name.casefold()].moved_to(t) for t in merge_tables(catalogue.kinds)}
