"""From a collection's pages to its tables. Everything is decided first, and then saved in one transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sitesift.extraction.misfits import Pages
from sitesift.extraction.page_faults import CANNOT_BE_READ
from sitesift.extraction.schema import Hint
from sitesift.media.kinds import declared_kind
from sitesift.models import OnProgress, Progress
from sitesift.store import Store, StoredPage
from sitesift.store.verdict import Verdict, save_verdict
from sitesift.tables.fields import fields_table
from sitesift.tables.table import Table, unused_name
from sitesift.tables.update.assembly import assemble
from sitesift.tables.update.assignment import Assignment
from sitesift.tables.update.catalogue import Catalogue, merge_tables
from sitesift.tables.update.categories import lists_by_key
from sitesift.tables.update.changes import Change, ChangeList, list_changes, record_changes, save_changes
from sitesift.tables.update.comparison import Comparison, Snapshots
from sitesift.tables.update.copies import COPY, Copies, moved_files
from sitesift.tables.update.crawl_state import CrawlState
from sitesift.tables.update.item_pages import find_copies
from sitesift.tables.update.items import TableItems
from sitesift.tables.update.join_finding import find_joins
from sitesift.tables.update.ledger import Held, Ledger, PageVersion
from sitesift.tables.update.oai_records import read_records, swap_records, with_columns_for
from sitesift.tables.update.readings import Readings
from sitesift.wording import counted

FIELDS_SETTING = "fields"  # those of the last `--fields`
_EMPTY = "of a known kind, but its list is empty or its tables are hidden"
_PDF = "a PDF, which is searched but has no template"


@dataclass(frozen=True, slots=True)
class Update:
    tables: list[Table]
    changes: ChangeList | None
    notes: list[str]
    lost: dict[str, list[str]]  # names of columns, by their table's
    leftovers: dict[str, list[str]]  # URLs, by the reason why they are in no table


def update_tables(
    store: Store, ledger: Ledger, earlier: Sequence[Table], hints: Sequence[Hint], on_progress: OnProgress
) -> Update:
    """`earlier` are the tables as they were last written. `hints` are this command's examples."""
    stored = sorted(store.pages(), key=lambda page: page.url)
    moved = moved_files(stored)
    pages = [p for p in stored if declared_kind(p.content_type) != "pdf" and p.url not in moved]
    current = {p.url: PageVersion(p.url, p.body_hash, p.content_type, p.fetched_at[:10]) for p in pages}
    with ledger.transaction():
        catalogue, crawl = Catalogue(store), CrawlState(store, ledger.marks())
        provisional = {kind for kind in catalogue.kinds if kind.provisional == kind.edits()}
        discarded = provisional if _is_outdated(ledger, pages, crawl) else set()
        catalogue.kinds = [kind for kind in catalogue.kinds if kind not in discarded]
        taught = [
            hint for kind in sorted(discarded, key=lambda kind: kind.id) for hint in kind.template.hints
        ]
        earlier = [t for t in earlier if all(t.id.partition("/")[0] != kind.id for kind in discarded)]
        old = ledger.versions(catalogue.kinds)

        readings = Readings(store, ledger, on_progress)
        heads = {version.url: head for version, head in readings.heads([*current.values()]).items()}
        copies = Copies(pages, heads, crawl.aliases() | moved, lambda url: readings.ref(current[url]).load())
        assignment = Assignment(catalogue.kinds, old, current, readings, copies, on_progress)
        fields, hints = store.setting(FIELDS_SETTING, []), list(dict.fromkeys([*taught, *hints]))
        assignment.run(earlier, hints, walls=any(page.wall for page in pages), lone=bool(fields or hints))
        matches = assignment.match_fields(fields) if fields else []
        find_copies(catalogue.kinds, current, old, readings, copies)

        on_progress(Progress("Writing tables", 0))
        snapshots = Snapshots(old, current, crawl, copies, readings)
        comparisons = _compare(catalogue, snapshots)
        faulty = {url for url, page in current.items() if (page.reason or "").startswith(CANNOT_BE_READ)}
        verdict = _judge(crawl.verdict, comparisons, faulty, assignment.notes)
        versions = _settle(comparisons, snapshots, believed=verdict.state != "failed")
        records = read_records(store)
        catalogue.records = with_columns_for(records, catalogue.records)
        old_records = swap_records(ledger, records)
        changes = None
        if crawl.has_run and (old_records or any(version.is_read for version in old)):
            rows = _changes(comparisons, snapshots, is_refresh=crawl.is_refresh)
            rows += record_changes(catalogue.records, old_records, records) if catalogue.records else ()
            # A crawl that merely went further has added rows, but the site has not changed.
            if crawl.is_refresh or any(row[0].change != "added" for row in rows):
                changes = save_changes(ledger, rows, verdict)

        lost = _retire_designs(catalogue, versions)
        tables = _final_tables(catalogue, comparisons)
        find_joins(catalogue, list(tables.values()), copies)
        lists = lists_by_key(tables.values(), readings, crawl)
        made = assemble(catalogue, tables, records, pages, lists, earlier)
        if any(match.taken for match in matches):
            named = {table.name: table for table in made}
            matches = [match for match in matches if all(spec.name in named for spec in match.specs)]
            gathered = fields_table(fields, matches, lambda _, spec: named[spec.name])
            made.insert(0, replace(gathered, name=unused_name(gathered.name, set(named))))
        leftovers = _leftovers(stored, snapshots)

        is_open = assignment.fresh | (set() if crawl.is_refresh else provisional)
        for kind in catalogue.kinds:
            kind.provisional = kind.edits() if kind in is_open and not crawl.verdict.complete else ""
        catalogue.save(ledger)
        ledger.save(versions, crawl.marks())
        readings.keep_only([*versions, *current.values()])
        if crawl.has_run:
            save_verdict(store, verdict)
    return Update(made, changes, assignment.notes, lost, leftovers)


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


def _judge(
    verdict: Verdict, comparisons: Sequence[Comparison], faulty: set[str], notes: list[str]
) -> Verdict:
    """The crawl's verdict, with what only the tables can show."""
    unreadable, unloaded = set[str](), set[str]()
    for comparison in comparisons:
        name, urls = comparison.rows.spec.name, comparison.unreadable()
        if (vanished := comparison.vanished) and verdict.state != "failed":
            verdict = verdict.failing(
                "vanished",
                f"{counted(vanished, 'row')} of {name} vanished at once, "
                "and stay until another refresh finds the same.",
            )
        if urls - unreadable:
            notes.append(f"{name}: {Pages.of(sorted(urls))} no longer fit, so their last rows stay.")
        unreadable |= urls
        if comparison.held and comparison.rows.is_list and verdict.complete:
            unloaded.update(comparison.unchecked_lists)
    causes = {
        CANNOT_BE_READ: faulty,
        "no longer shows the data": unreadable - faulty,
        "list not loaded": unloaded - unreadable - faulty,
    }
    for cause, urls in causes.items():
        if urls:
            reason = f"{verdict.reason} {counted(len(urls), 'page')} could not be checked: {cause}."
            verdict = replace(
                verdict,
                state="partial" if verdict.complete else verdict.state,
                reason=reason.lstrip(),
                checked=max(0, verdict.checked - len(urls & (unreadable | faulty))),
                failed=verdict.failed | {cause: len(urls)},
            )
    if unreadable and verdict.state != "failed" and sum(verdict.failed.values()) > verdict.checked:
        return verdict.failing("unreadable", verdict.reason)
    return verdict


def _settle(comparisons: Sequence[Comparison], snapshots: Snapshots, *, believed: bool) -> list[PageVersion]:
    """The versions to remember: those checked now, and the older ones whose rows stay."""
    readers = snapshots.readings.readers
    held = {
        version: Held(readers[version.kind])
        for version in snapshots.old
        if version.is_read and (now := snapshots.current.get(version.url))
        if (now.url in snapshots.stale and now.body_hash == version.body_hash) or (now.kind and now.reason)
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


def _changes(
    comparisons: Sequence[Comparison], snapshots: Snapshots, *, is_refresh: bool
) -> list[list[Change]]:
    if not is_refresh and not any(each.changed or each.removed for each in comparisons):
        return []
    not_new = snapshots.crawl.backlog({version.url for version in snapshots.old})
    not_new = not_new.union(*(comparison.beyond_known() for comparison in comparisons))
    return [row for comparison in comparisons for row in list_changes(comparison, not_new)]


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


def _leftovers(stored: Sequence[StoredPage], snapshots: Snapshots) -> dict[str, list[str]]:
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
    return dict(leftovers)
