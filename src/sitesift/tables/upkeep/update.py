"""Bringing the templates and the ledger up to date with the stored pages."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from sitesift.extraction.kinds.sorting import sort_pages
from sitesift.extraction.misfits import Pages
from sitesift.extraction.schema import Column
from sitesift.models import OnProgress, Progress
from sitesift.store import Store, StoredPage
from sitesift.tables.kinds import SAMPLE_PAGES, Kind, Learned, Lesson, learn_groups, learn_kind, name_apart
from sitesift.tables.table import unused_name
from sitesift.tables.upkeep.ledger import Entry, Ledger
from sitesift.tables.upkeep.rereading import Outcome, day, read_into
from sitesift.tables.upkeep.resampling import resample, telling_pages
from sitesift.tables.upkeep.succession import find_heirs, hand_over, lost_columns
from sitesift.wording import listed

# Why a kind is learned again. A mere refinement may not cost a column.
Cause: TypeAlias = Literal["redesign", "growth", "refinement"]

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
        walls = any(page.wall for page in pages)
        sorting = sort_pages(refs, [group for _, group in known], self._on_progress, walls=walls)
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
            if deserted and self._succeed(old, learned, "redesign"):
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
            redesigned = len(outcome.strained) * 2 > len(members)
            if redesigned or outcome.emptied(kind):
                undo()  # the old values are what the new columns will be known by
                cause: Cause = "redesign" if redesigned else "refinement"
                heir = self._relearn(kind, outcome.strained if redesigned else members, [], cause)
                if redesigned and not heir:
                    self._give_up(kind)
                    return
                kind = heir or kind
                outcome = self._read_once(kind, members)
        outgrown = kind.learned_from < SAMPLE_PAGES and len(members) >= 2 * kind.learned_from
        if (telling := telling_pages(outcome.misfits)) or outgrown:
            held = set(outcome.held)
            current = [page for page in members if page not in held]
            if heir := self._relearn(kind, current, telling, "growth" if outgrown else "refinement"):
                kind, outcome = heir, self._read_once(heir, members)
        self._tell(kind, outcome)

    def _read_once(self, kind: Kind, pages: Sequence[StoredPage]) -> Outcome:
        return read_into(self._ledger, self._store, kind, pages, self._earlier, self._on_progress)

    def _relearn(self, kind: Kind, pages: list[StoredPage], telling: list[str], cause: Cause) -> Kind | None:
        self._on_progress(Progress("Learning", 0, 1, kind.name))
        urls = resample(kind, [page.url for page in pages], telling, self._ledger)
        refs = [self._store.ref(self._pages[url]) for url in urls]
        layout = None if kind.id in self._seasoned else kind.layout
        learned = learn_kind(Lesson(kind.site, kind.families, refs, layout))
        return learned.kind if isinstance(learned, Learned) and self._succeed(kind, learned, cause) else None

    def _succeed(self, old: Kind, learned: Learned, cause: Cause) -> bool:
        """Put the new kind in the old one's place, if it is fit for that."""
        new = learned.kind
        name_apart(new, (kind for kind in self._kinds if kind is not old))
        if old.id in self._seasoned:
            heirs = find_heirs(old, learned, self._ledger)
            lost = lost_columns(old, heirs)
            if (cause == "redesign" and not heirs) or (cause == "refinement" and lost):
                return False
            self._announce(new, hand_over(old, new, heirs, self._ledger), lost, cause)
        elif cause == "refinement" and _shattered(old, new):
            return False
        else:
            new.id = old.id
            if new.template.tables[0].id == old.template.tables[0].id:
                new.template.tables[0].name = old.template.tables[0].name  # from the fairer sample
        self._kinds[self._kinds.index(old)] = new
        return True

    def _announce(self, kind: Kind, added: list[Column], lost: dict[str, list[str]], cause: Cause) -> None:
        notes = self._report.notes
        if cause == "redesign":
            notes.append(f"{kind.name}: the pages were redesigned, so they were learned again.")
            self._report.lost |= lost
        else:
            notes += [
                f"{name}: with more pages seen, these are no columns: {listed(gone, 10)}."
                for name, gone in lost.items()
            ]
        if added:
            notes.append(f"{kind.name}: new columns: {listed((column.name for column in added), 10)}.")
            self._report.new_columns.update(column.id for column in added)

    def _give_up(self, kind: Kind) -> None:
        self._report.unsure.add(kind.id)
        self._report.lost |= {
            spec.name: [column.name for column in spec.shown] for spec in kind.specs.values()
        }
        self._report.notes.append(
            f"{kind.name}: the pages no longer show this data, so the last good rows stay."
        )

    def _tell(self, kind: Kind, outcome: Outcome) -> None:
        self._report.notes += outcome.misfits.report(list(kind.specs.values())) if kind.specs else []
        if emptied := outcome.emptied(kind):
            self._report.notes.append(f"{kind.name}: the changed pages no longer show {listed(emptied, 10)}.")
        if outcome.held:
            self._report.unsure.add(kind.id)
            held = Pages.of([page.url for page in outcome.held])
            self._report.notes.append(
                f"{kind.name}: {held} no longer fit, so every column keeps its last value."
            )


def _shattered(old: Kind, new: Kind) -> bool:
    """A sample rich in labels can break a section of prose into a column for each of its terms."""
    before, after = (
        {column.id for spec in kind.specs.values() for column in spec.shown} for kind in (old, new)
    )
    return not before <= after and len(after) > 2 * len(before)
