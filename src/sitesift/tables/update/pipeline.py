"""From a collection's pages to its tables. Everything is decided first, and then saved in one transaction."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from sitesift.extraction.kinds.families import site_and_path
from sitesift.extraction.schema import Hint
from sitesift.media.kinds import declared_kind
from sitesift.models import OnProgress, Progress
from sitesift.store import Store, StoredPage
from sitesift.store.verdict import Verdict, save_verdict
from sitesift.tables.table import Table
from sitesift.tables.update.asked_fields import FIELDS_SETTING, find_fields, gather_fields, watched_fields
from sitesift.tables.update.assembly import assemble, records_table
from sitesift.tables.update.assignment import Assignment
from sitesift.tables.update.catalogue import Catalogue, merge_tables
from sitesift.tables.update.categories import lists_by_key
from sitesift.tables.update.changes import Change, ChangeList, record_changes, save_changes
from sitesift.tables.update.comparison import Comparison, Snapshots
from sitesift.tables.update.copies import COPY, Copies, moved_files
from sitesift.tables.update.crawl_state import CrawlState
from sitesift.tables.update.item_changes import Watched, item_changes
from sitesift.tables.update.item_pages import find_copies
from sitesift.tables.update.items import TableItems
from sitesift.tables.update.ledger import Held, Ledger, PageVersion
from sitesift.tables.update.oai_records import (
    RecordRows,
    read_records,
    save_records,
    stored_records,
    with_columns_for,
)
from sitesift.tables.update.outline import Outline, make_outline
from sitesift.tables.update.readings import Readings
from sitesift.tables.update.row_changes import RowChange, row_changes
from sitesift.tables.update.verdict import judge
from sitesift.tables.update.withdrawn import WITHDRAWN

_EMPTY = "of a known kind, but its list is empty or its tables are hidden"
_STRAY = "like the items' pages, but on no list and without most of their columns"
_PDF = "a PDF, which is searched but has no template"


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """What one command asks of the tables."""

    hints: Sequence[Hint] = ()
    table: str | None = None  # one that is wanted, even if it had been set aside
    watched: Callable[[list[Table]], list[Table]] = list  # the tables and columns whose changes are listed
    frozen: Collection[str] = ()  # sites whose pages count as unchanged
    check: Callable[[list[Table]], None] = lambda tables: None  # if it raises, nothing is saved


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

    tables: list[Table]
    changes: list[list[Change]] | None  # the lines of each row
    verdict: Verdict
    versions: list[PageVersion]
    records: RecordRows
    notes: list[str]
    lost: dict[str, list[str]]
    leftovers: dict[str, list[str]]


def update_tables(
    store: Store, ledger: Ledger, earlier: Sequence[Table], request: Request, on_progress: OnProgress
) -> Update:
    """`earlier` are the tables as they were last written."""
    with ledger.transaction():
        catalogue, crawl = Catalogue(store), CrawlState(store, ledger.marks())
        readings = Readings(store, ledger, on_progress)
        decided = _decide(store, ledger, catalogue, crawl, readings, earlier, request, on_progress)
        request.check(decided.tables)

        catalogue.save(ledger)
        ledger.save(decided.versions, crawl.marks())
        save_records(ledger, decided.records)
        readings.keep_only(decided.versions)
        changes = None if decided.changes is None else save_changes(ledger, decided.changes, decided.verdict)
        if crawl.has_run:
            save_verdict(store, decided.verdict)
    return Update(decided.tables, changes, decided.notes, decided.lost, decided.leftovers)


def _decide(
    store: Store,
    ledger: Ledger,
    catalogue: Catalogue,
    crawl: CrawlState,
    readings: Readings,
    earlier: Sequence[Table],
    request: Request,
    on_progress: OnProgress,
) -> _Decision:
    stored = sorted(store.pages(), key=lambda page: page.url)
    moved = moved_files(stored)
    pages = [p for p in stored if declared_kind(p.content_type) != "pdf" and p.url not in moved]
    fields = store.setting(FIELDS_SETTING, [])

    # Which template reads each page.
    provisional = {kind for kind in catalogue.kinds if kind.provisional == kind.edits()}
    discarded = provisional if provisional and _is_outdated(ledger, pages, crawl) else set()
    kinds = [kind for kind in catalogue.kinds if kind not in discarded]
    taught = [hint for kind in sorted(discarded, key=lambda kind: kind.id) for hint in kind.template.hints]
    hints = list(dict.fromkeys([*taught, *request.hints]))
    earlier = [t for t in earlier if all(t.id.partition("/")[0] != kind.id for kind in discarded)]
    old = ledger.versions(kinds)
    current = _current_versions(pages, old, request.frozen)
    heads = {version.url: head for version, head in readings.heads([*current.values()]).items()}
    starts = [page.url for page in pages if page.found_by == "start"]
    copies = Copies(heads, starts, crawl.aliases() | moved, lambda url: readings.ref(current[url]).load())
    assignment = Assignment(kinds, old, current, readings, copies, crawl, on_progress)
    assignment.run(hints, walls=any(page.wall for page in pages), lone=bool(fields or hints))
    catalogue.kinds, fresh, notes = assignment.kinds, assignment.fresh, assignment.notes
    if request.table:
        catalogue.set_aside(request.table, "")

    # What each table's rows are, and were.
    on_progress(Progress("Writing tables", 0))
    find_copies(catalogue.kinds, current, old, readings, copies)
    snapshots = Snapshots(old, current, crawl, copies, readings)
    comparisons = _compare(catalogue, snapshots)
    matches = []
    if fields:  # which may show hidden tables and columns
        tables = _final_tables(catalogue, comparisons)
        sheets = make_outline(catalogue, tables, snapshots, pages, fresh, with_variants=False).sheets
        matches = find_fields(fields, sheets, assignment.with_pages)
        notes += [match.note for match in matches]
        readings.read([*old, *current.values()], edited=True)
        comparisons = _compare(catalogue, snapshots)
    in_use = [each for each in comparisons if not catalogue.why_aside(each.rows.spec.name)]
    verdict, unfit_notes = judge(crawl.verdict, in_use, current.values())
    versions = _settle(comparisons, snapshots, believed=verdict.state != "failed")
    changed = _row_changes(comparisons, snapshots)
    lost = _retire_designs(catalogue, versions)

    # Which tables are published, and their changes.
    tables = _final_tables(catalogue, comparisons)
    newcomers = () if fields else fresh
    outline = make_outline(catalogue, tables, snapshots, pages, newcomers, with_variants=not fields)
    made = assemble(outline.sheets, pages, lists_by_key(tables.values(), readings, crawl), earlier)
    records, old_records = read_records(store), stored_records(ledger)
    catalogue.records = with_columns_for(records, catalogue.records)
    if catalogue.records:
        place = 0 if not made or len(records) > len(made[0]) else len(made)
        made.insert(place, records_table(catalogue.records, records, earlier))
    gathered = gather_fields(fields, matches, outline.sheets, made)
    if gathered is None:
        watched = _watched(outline, request.watched(made))
    else:
        watched = watched_fields(matches, outline.sheets)
    lines = list(item_changes(watched, changed, copies))
    if catalogue.records and (old_records or changed):
        lines += record_changes(catalogue.records, old_records, records)
    has_past = crawl.has_run and (old_records or any(version.is_read for version in old))
    # A crawl that merely went further has added rows, but the site has not changed.
    is_news = crawl.is_refresh or any(row[0].change != "added" for row in lines)

    is_open = fresh | (set() if crawl.is_refresh else provisional)
    for kind in catalogue.kinds:
        kind.provisional = kind.edits() if kind in is_open and not crawl.verdict.complete else ""
    return _Decision(
        tables=made if gathered is None else [gathered, *made],
        changes=lines if has_past and is_news else None,
        verdict=verdict,
        versions=versions,
        records=records,
        notes=[*notes, *unfit_notes, *outline.notes()],
        lost=lost,
        leftovers=_leftovers(stored, snapshots, outline),
    )


def _current_versions(
    pages: Sequence[StoredPage], old: Sequence[PageVersion], frozen: Collection[str]
) -> dict[str, PageVersion]:
    """By URL. A frozen site's pages are those that the tables were last made from."""
    current = {p.url: PageVersion(p.url, p.body_hash, p.content_type, p.fetched_at[:10]) for p in pages}
    if not frozen:
        return current
    current = {url: version for url, version in current.items() if site_and_path(url)[0] not in frozen}
    for was in sorted(old, key=lambda version: not version.held):
        if (was.kind.site if was.kind else site_and_path(was.url)[0]) in frozen:
            current[was.url] = PageVersion(was.url, was.body_hash, was.content_type, was.seen)
    return dict(sorted(current.items()))


def _watched(outline: Outline, tables: Sequence[Table]) -> list[Watched]:
    columns = {table.id: {c.id: c.name for c in table.shown if c.id[0] != "_"} for table in tables}
    return [Watched(s, s.spec.name, columns[s.spec.id]) for s in outline.sheets if s.spec.id in columns]


def _is_outdated(ledger: Ledger, pages: Sequence[StoredPage], crawl: CrawlState) -> bool:
    """Whether provisional templates are learned afresh. A refresh keeps them, since they are in use."""
    before = {(version.url, version.body_hash) for version in ledger.versions(())}
    if crawl.is_refresh:
        return len(pages) >= 2 * len(before)
    return before != {(page.url, page.body_hash) for page in pages}


def _compare(catalogue: Catalogue, snapshots: Snapshots) -> list[Comparison]:
    comparisons = []
    for table in merge_tables(catalogue.kinds):
        old = [version for version in snapshots.old if version.kind in table.designs]
        new = [version for version in snapshots.current.values() if version.kind in table.designs]
        rows = TableItems(table, [*old, *new], snapshots.readings, snapshots.copies)
        comparisons.append(Comparison(rows, snapshots, old, new))
    return comparisons


def _settle(comparisons: Sequence[Comparison], snapshots: Snapshots, *, believed: bool) -> list[PageVersion]:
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


def _row_changes(
    comparisons: Sequence[Comparison], snapshots: Snapshots
) -> dict[TableItems, list[RowChange]]:
    crawl = snapshots.crawl
    is_first = not any(version.is_read for version in snapshots.old)
    has_gone_further = not crawl.is_refresh and not any(each.changed or each.removed for each in comparisons)
    if is_first or has_gone_further or not crawl.has_run:
        return {}
    not_new = crawl.backlog({version.url for version in snapshots.old})
    not_new = not_new.union(*(comparison.beyond_known() for comparison in comparisons))
    return {comparison.rows: list(row_changes(comparison, not_new)) for comparison in comparisons}


def _retire_designs(catalogue: Catalogue, versions: Sequence[PageVersion]) -> dict[str, list[str]]:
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


def _final_tables(catalogue: Catalogue, comparisons: Sequence[Comparison]) -> dict[str, TableItems]:
    by_name = {comparison.rows.spec.name.casefold(): comparison.rows for comparison in comparisons}
    return {t.spec.id: by_name[t.spec.name.casefold()].moved_to(t) for t in merge_tables(catalogue.kinds)}


def _leftovers(stored: Sequence[StoredPage], snapshots: Snapshots, outline: Outline) -> dict[str, list[str]]:
    leftovers = defaultdict(list)
    kept = {version.url for version in snapshots.old if version.held and version.held.places}
    empty = set(snapshots.readings.without_rows(snapshots.current.values()))
    for page in stored:
        if (version := snapshots.current.get(page.url)) is None:
            leftovers[_PDF if declared_kind(page.content_type) == "pdf" else COPY].append(page.url)
        elif snapshots.copies.is_copy(page.url):
            leftovers[COPY].append(page.url)
        elif page.url not in kept and version in empty:
            leftovers[version.reason or _EMPTY].append(page.url)
    if strays := [url for sheet in outline.sheets for url in sheet.strays]:
        leftovers[_STRAY] = strays
    return dict(leftovers)
