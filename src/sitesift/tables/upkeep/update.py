"""Bringing the templates and the ledger up to date with the stored pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sitesift.extract.families import addresses
from sitesift.extract.learning import MOST_PAGES
from sitesift.extract.misfits import Pages, listed
from sitesift.extract.outline import spread
from sitesift.extract.sorting import sort_pages
from sitesift.models import OnProgress, Progress
from sitesift.store import Store, StoredPage
from sitesift.tables.kinds import SAMPLE_PAGES, Kind, Learned, Lesson, learn_groups, learn_kind, name_apart
from sitesift.tables.table import unused_name
from sitesift.tables.upkeep.ledger import Entry, Ledger
from sitesift.tables.upkeep.rereading import Outcome, day, read_into
from sitesift.tables.upkeep.succession import find_heirs, hand_over

# A sample takes this many pages for each column or label, so that a rare one is seen to vary.
_WITNESSES = 2
_LONGEST_ID = 50  # it names a file


@dataclass(slots=True)
class Report:
    gone: set[str]  # URLs of the pages that the site no longer has
    notes: list[str] = field(default_factory=list)
    lost: dict[str, list[str]] = field(default_factory=dict)  # names of columns, by their table's
    new_columns: set[str] = field(default_factory=set)  # ids, in tables that had rows before
    unsure: set[str] = field(default_factory=set)  # ids of kinds with a page that could not be read


class Update:
    """One harvest's work, inside the ledger's transaction. It edits `kinds` in place."""

    def __init__(
        self,
        store: Store,
        ledger: Ledger,
        kinds: list[Kind],
        pages: Iterable[StoredPage],
        on_progress: OnProgress,
    ) -> None:
        self._store, self._ledger, self._kinds = store, ledger, kinds
        self._on_progress = on_progress
        self._pages = {page.url: page for page in pages}
        self._earlier = ledger.entries()
        self._members: defaultdict[str, list[StoredPage]] = defaultdict(list)
        self._seasoned = {kind.id for kind in kinds}  # their names and edits must be kept
        self._report = Report(gone=self._earlier.keys() - self._pages.keys())

    def run(self) -> Report:
        strangers = []
        for page in self._pages.values():
            entry = self._earlier.get(page.url)
            if entry and entry.kind in self._seasoned and not entry.reason:
                self._members[entry.kind].append(page)
            else:
                strangers.append(page)
        self._ledger.note(
            entry._replace(seen=day(page))
            for page in self._pages.values()
            if (entry := self._unchanged(page)) and entry.seen != day(page)
        )
        # Known pages go first, so that after a redesign new pages meet the new template.
        for kind in list(self._kinds):
            pending = [page for page in self._members[kind.id] if not self._is_read(page, kind)]
            self._read(kind, pending)
        if not all((entry := self._unchanged(page)) and entry.reason for page in strangers):
            self._place(strangers)
        self._ledger.forget(self._report.gone)
        return self._report

    def _unchanged(self, page: StoredPage) -> Entry | None:
        entry = self._earlier.get(page.url)
        return entry if entry and entry.body_hash == page.body_hash else None

    def _is_read(self, page: StoredPage, kind: Kind) -> bool:
        return bool((entry := self._unchanged(page)) and entry.version == kind.version)

    def _place(self, pages: list[StoredPage]) -> None:
        refs = [self._store.ref(page) for page in pages]
        known = [(kind, kind.empty_group()) for kind in self._kinds]
        sorting = sort_pages(refs, [group for _, group in known], self._on_progress)
        placed = [(kind, group) for kind, group in known if group.pages]
        for kind, group in placed:
            self._members[kind.id] += [pages[place] for place in group.pages]
        for group, learned in learn_groups(sorting.groups, refs, self._on_progress):
            if isinstance(learned, str):
                sorting.refused[learned] += group.pages
            else:
                placed.append((kind := self._adopt(learned), group))
                self._members[kind.id] += [pages[place] for place in group.pages]
        for kind, group in placed:
            self._read(kind, [pages[place] for place in group.pages])
        for reason, places in sorting.refused.items():
            left = [pages[place] for place in places]
            self._ledger.note(
                Entry(page.url, page.body_hash, None, None, reason, None, day(page)) for page in left
            )

    def _adopt(self, learned: Learned) -> Kind:
        """A new kind, unless it shows the data of one whose pages have all gone: that site has moved them."""
        for old in self._kinds:
            deserted = old.id in self._seasoned and not self._members[old.id]
            if deserted and self._succeed(old, learned, redesigned=True):
                return learned.kind
        kind = learned.kind
        name_apart(kind, self._kinds)
        kind.id = unused_name(
            re.sub(r"\W", "_", kind.name)[:_LONGEST_ID], {other.id.casefold() for other in self._kinds}
        )
        self._kinds.append(kind)
        return kind

    def _read(self, kind: Kind, pages: list[StoredPage]) -> None:
        """Read the pages, and learn again where they show that the template falls short."""
        if not pages:
            return
        members = self._members[kind.id]
        with self._ledger.trial() as undo:
            outcome = self._read_once(kind, pages)
            if len(outcome.strained) * 2 > len(members):
                undo()
                if not (heir := self._relearn(kind, outcome.strained, [], redesigned=True)):
                    self._give_up(kind)
                    return
                kind, pages = heir, members
                outcome = self._read_once(kind, pages)
        if (telling := self._telling(outcome)) or kind.learned_from < min(len(members), SAMPLE_PAGES):
            held = set(outcome.held)
            current = [page for page in members if page not in held]
            if heir := self._relearn(kind, current, telling, redesigned=False):
                kind, outcome = heir, self._read_once(heir, members)
        self._tell(kind, outcome)

    def _read_once(self, kind: Kind, pages: Sequence[StoredPage]) -> Outcome:
        return read_into(self._ledger, self._store, kind, pages, self._earlier, self._on_progress)

    def _telling(self, outcome: Outcome) -> list[str]:
        """Pages with what the template lacks."""
        misfits = outcome.misfits
        labelled = (
            url for label in misfits.commonest_labels() for url in misfits.labels[label].first[:_WITNESSES]
        )
        return list(dict.fromkeys([*misfits.unfit.first, *labelled]))[:SAMPLE_PAGES]

    def _relearn(
        self, kind: Kind, pages: list[StoredPage], urls: list[str], *, redesigned: bool
    ) -> Kind | None:
        self._on_progress(Progress("Learning", 0, 1, kind.name))
        where = dict(zip(pages, addresses([page.url for page in pages]), strict=True))
        sample = list(spread(sorted(pages, key=where.__getitem__), SAMPLE_PAGES))
        sample += [self._pages[url] for url in self._witnesses(kind, {page.url for page in pages}) + urls]
        refs = [self._store.ref(page) for page in dict.fromkeys(sample)][:MOST_PAGES]
        learned = learn_kind(
            Lesson(kind.site, kind.families, refs, None if kind.id in self._seasoned else kind.layout)
        )
        if isinstance(learned, str) or not self._succeed(kind, learned, redesigned=redesigned):
            return None
        return learned.kind

    def _witnesses(self, kind: Kind, among: set[str]) -> list[str]:
        """Pages that fill each column, lest the sample miss a rare one."""
        urls: dict[str, None] = {}
        for table, spec in kind.specs.items():
            wanted = Counter({column.id: _WITNESSES for column in spec.shown})
            for row in self._ledger.rows_of(table):
                if row.page in among and (filled := wanted.keys() & row.cells.keys()):
                    urls[row.page] = None
                    wanted -= Counter(filled)
                if not wanted:
                    break
        return list(urls)[: SAMPLE_PAGES // 2]

    def _succeed(self, old: Kind, learned: Learned, *, redesigned: bool) -> bool:
        new = learned.kind
        others = [kind for kind in self._kinds if kind is not old]
        if old.id not in self._seasoned:  # it has no edits or history yet
            new.id = old.id
            if new.template.tables[0].id == old.template.tables[0].id:
                new.template.tables[0].name = old.template.tables[0].name  # from the fairer sample
            name_apart(new, others)
        elif heirs := find_heirs(old, learned, self._ledger):
            name_apart(new, others)
            lost = hand_over(old, new, heirs, self._ledger)
            carried = {column for heir in heirs for column in heir.columns.values()}
            added = [
                column for spec in new.specs.values() for column in spec.shown if column.id not in carried
            ]
            self._report.new_columns.update(column.id for column in added)
            self._report.lost |= lost
            if redesigned:
                self._report.notes.append(
                    f"{new.name}: the pages were redesigned, so they were learned again."
                )
            if added:
                self._report.notes.append(f"{new.name}: new columns: {listed((c.name for c in added), 10)}.")
        else:
            return False
        self._kinds[self._kinds.index(old)] = new
        return True

    def _give_up(self, kind: Kind) -> None:
        self._report.unsure.add(kind.id)
        self._report.lost |= {
            spec.name: [column.name for column in spec.shown] for spec in kind.specs.values()
        }
        self._report.notes.append(
            f"{kind.name}: the pages no longer show this data, so the last good rows stay."
        )

    def _tell(self, kind: Kind, outcome: Outcome) -> None:
        self._report.notes += outcome.misfits.drift_report(list(kind.specs.values()))
        if outcome.held:
            self._report.unsure.add(kind.id)
            held = Pages.of([page.url for page in outcome.held])
            self._report.notes.append(
                f"{kind.name}: {held} no longer fit, so every column keeps its last value."
            )
