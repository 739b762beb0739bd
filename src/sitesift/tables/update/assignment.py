"""Deciding which template reads each page, and learning the templates that are missing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from sitesift.extraction.kinds.families import site_and_path
from sitesift.extraction.kinds.sorting import sort_pages
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.misfits import Misfits
from sitesift.extraction.schema import Hint
from sitesift.models import OnProgress
from sitesift.tables.hints import Learned, apply_hints
from sitesift.tables.keys import choose_key
from sitesift.tables.kinds import SAMPLE_PAGES, Kind, Lesson, learn_groups, name_apart
from sitesift.tables.table import as_text, unused_name
from sitesift.tables.update.catalogue import MIGRATED, merge_tables
from sitesift.tables.update.child_designs import unite_child_tables
from sitesift.tables.update.copies import COPY, Copies
from sitesift.tables.update.crawl_state import CrawlState
from sitesift.tables.update.designs import Match, Matcher, show_tables_as, take_names
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.readings import Readings
from sitesift.tables.update.relearning import Relearner, with_hints
from sitesift.tables.update.upgrade import upgrade
from sitesift.tables.update.withdrawn import WITHDRAWN, withdrawn_pages
from sitesift.wording import counted, listed

UNFIT = "like the pages of a table, but its template does not fit"
_ECHO = "a notice that only repeats its own address"
# A page whose row has no more cells and characters than these may have been a notice, stored by mistake.
_SLIGHT_CELLS, _SLIGHT_LENGTH = 2, 80
_LONGEST_ID = 50  # it names a file


@dataclass(slots=True)
class Assignment:
    """`run` edits `kinds`, and sets the `kind` or `reason` of each version."""

    kinds: list[Kind]
    old: Sequence[PageVersion]
    current: dict[str, PageVersion]
    readings: Readings
    copies: Copies
    crawl: CrawlState
    on_progress: OnProgress
    notes: list[str] = field(default_factory=list)
    fresh: set[Kind] = field(default_factory=set)  # learned now, and owing no name to an earlier run
    former: dict[str, PageVersion] = field(default_factory=dict)  # what last gave rows for each page

    def run(self, hints: Sequence[Hint], *, walls: bool, lone: bool) -> None:
        strangers = self._keep_kinds()
        self._upgrade()
        self.readings.read([*self.old, *self.current.values()])
        relearner = Relearner(self.kinds, self.former, self.readings, self.copies, self.on_progress)
        self._choose_designs()
        for url in withdrawn_pages(
            self.old, self.current, self.former, self.readings, self.copies, self.crawl
        ):
            self.current[url].reason = WITHDRAWN
        displaced = [v for v in self.current.values() if v.is_read and self._has_lost_cells(v)]
        for version in [version for version in displaced if self._was_slight(version)]:
            was = self.former.pop(version.url)
            was.kind = was.held = version.kind = None
            displaced.remove(version)
            strangers.append(version)
        learned = self._learn(strangers, displaced, walls, lone)
        self._place_fragments(strangers)
        pages = self._pages()
        learned = [kind for kind in learned if pages[kind]]
        teaching = apply_hints(hints, self.with_pages([*self.kinds, *learned]) if hints else [])
        self.notes += teaching.notes + teaching.missing
        self.readings.read([*self.old, *self.current.values()], edited=bool(teaching.taught))
        self._choose_missing_keys()
        for kind in learned:
            relearner.refine_new(kind, pages[kind])
        matcher = Matcher(pages, self.readings, self.copies)
        for kind in learned:
            self._admit(kind, pages[kind], matcher)
        self._choose_designs()
        for kind, own in self._pages().items():
            if kind not in learned and (design := relearner.refine(kind, own, self.notes)):
                self._add(design, kind.id)
        fresh = [kind for kind in self.kinds if kind in self.fresh]
        unite_child_tables(self.kinds, fresh, self._pages(), self.readings, self.copies)
        self._finish()

    def with_pages(self, kinds: Sequence[Kind]) -> list[Learned]:
        pages = self._pages()
        return [Learned(k.site, k.template, [*map(self.readings.ref, pages[k])]) for k in kinds if pages[k]]

    def _keep_kinds(self) -> list[PageVersion]:
        """A page keeps its kind, even at a new address. Returns the pages to be sorted."""
        old_urls = {version.url for version in self.old}
        for version in sorted(self.old, key=lambda version: version.url not in self.current):
            url = version.url if version.url in self.current else self.copies.moved_to(version.url)
            if url and version.is_read and (url == version.url or url not in old_urls):
                self.former.setdefault(url, version)
        reasons = {(version.url, version.body_hash): version.reason for version in self.old}
        withdrawn = {version.url: version.kind for version in self.old if version.reason == WITHDRAWN}
        strangers = []
        for url, version in self.current.items():
            if url in self.copies.unread:
                version.reason = COPY
            elif url in self.former:
                version.kind = self.former[url].kind
            elif withdrawn.get(url):
                version.kind = withdrawn[url]
            else:
                version.reason = reasons.get((url, version.body_hash))
                strangers.append(version)
        # Pages that were in no table get another chance when others come or go.
        has_gone = any(not version.held and version.url not in self.current for version in self.old)
        return strangers if has_gone or not all(version.reason for version in strangers) else []

    def _upgrade(self) -> None:
        for kind in [kind for kind in self.kinds if kind.template.notes.pop(MIGRATED, False)]:
            self.notes += upgrade(
                kind, [was for was in self.former.values() if was.kind is kind], self.readings
            )

    def _pages(self) -> defaultdict[Kind, list[PageVersion]]:
        pages = defaultdict(list)
        for version in self.current.values():
            if version.kind and version.reason != WITHDRAWN:
                pages[version.kind].append(version)
        return pages

    def _choose_designs(self) -> None:
        """A page that its template reads badly goes to the design of the same table that reads it best."""
        self.readings.read(self.current.values())
        pages = self._pages()
        for table in merge_tables(self.kinds):
            if not table.is_main or len(table.designs) == 1:
                continue
            doubtful = [
                version for kind in table.designs for version in pages[kind] if any(self._faults(version))
            ]
            trials = [[replace(version, kind=kind) for kind in table.designs] for version in doubtful]
            self.readings.read(trial for each in trials for trial in each)
            for version, each in zip(doubtful, trials, strict=True):
                version.kind = min([version, *each], key=self._faults).kind

    def _faults(self, version: PageVersion) -> tuple[bool, int]:
        drift = self.readings.drift(version)
        return not self.readings.fits(version), len(drift.lost) if drift else 0

    def _has_lost_cells(self, version: PageVersion) -> bool:
        """Whether it has changed, and its template no longer finds what it always found."""
        was, drift = self.former.get(version.url), self.readings.drift(version)
        if was is None or drift is None or was.body_hash == version.body_hash:
            return False
        return not drift.fits or not self.readings.filled(was).isdisjoint(drift.lost)

    def _was_slight(self, version: PageVersion) -> bool:
        was = self.former[version.url]
        if self.readings.fits(version) or not (spec := was.kind and was.kind.main) or spec.per != "page":
            return False
        cells = [
            as_text(row.get(c.id))
            for row in self.readings.rows(was, spec)
            for c in spec.columns
            if c.id in row
        ]
        return len(cells) <= _SLIGHT_CELLS and sum(map(len, cells)) <= _SLIGHT_LENGTH

    def _learn(
        self, strangers: list[PageVersion], displaced: list[PageVersion], walls: bool, lone: bool
    ) -> list[Kind]:
        """A new page tries the known kinds first. A displaced one has tried them."""
        for version in strangers:
            version.reason = None
        known = [(kind, kind.empty_group()) for kind in self.kinds]
        refs = [*map(self.readings.ref, strangers)]
        sorting = sort_pages(refs, [group for _, group in known], self.on_progress, walls=walls)
        for home, group in known:
            for place in group.pages:
                strangers[place].kind = home
        if displaced:
            strangers = displaced + [version for version in strangers if not version.kind]
            refs = [*map(self.readings.ref, strangers)]
            sorting = sort_pages(refs, on_progress=self.on_progress)

        def adapt(lesson: Lesson) -> Lesson:
            old = self._former_kind(self.current[ref.url] for ref in lesson.sample)
            return with_hints(lesson, old, self.former, self.readings) if old else lesson

        kinds = []
        for group, kind in learn_groups(
            sorting.groups,
            refs,
            self.on_progress,
            among_others=len(self.current) > 1,
            lone=lone,
            known=self.kinds,
            copies=self.copies.declared,
            adapt=adapt,
        ):
            if isinstance(kind, str):
                sorting.refused[kind] += group.pages
                continue
            kinds.append(kind)
            if old := self._former_kind(strangers[place] for place in group.pages):
                show_tables_as(old, kind)
            for place in group.pages:
                strangers[place].kind = kind
        for reason, places in sorting.refused.items():
            for version in (strangers[place] for place in places):
                version.reason = None if version.kind else reason
        return kinds

    def _place_fragments(self, strangers: Sequence[PageVersion]) -> None:
        """What "load more" fetches has no frame, so it is like no page. A list's template reads it."""
        heads = self.copies.heads
        fragments = [version for version in strangers if heads[version.url].is_fragment]
        for kind, pages in self._pages().items() if fragments else ():
            if (
                kind.main
                and kind.main.per == "record"
                and not all(heads[page.url].is_fragment for page in pages)
            ):
                own = [version for version in fragments if site_and_path(version.url)[0] == kind.site]
                trials = [replace(version, kind=kind) for version in own]
                self.readings.read(trials)
                for version, trial in zip(own, trials, strict=True):
                    if self.readings.rows(trial, kind.main) and not any(self._faults(trial)):
                        version.kind, version.reason = kind, None
                        fragments.remove(version)

    def _choose_missing_keys(self) -> None:
        """An example can add a table to a template."""
        for kind, pages in self._pages().items():
            for spec in (spec for spec in kind.specs.values() if spec.id not in kind.keys):
                rows = [self.readings.rows(page, spec) for page in spread(pages, SAMPLE_PAGES)]
                kind.keys[spec.id] = choose_key(spec, rows)

    def _former_kind(self, versions: Iterable[PageVersion]) -> Kind | None:
        """The kind that most of these pages had, if most had one."""
        kinds = Counter(was.kind if (was := self.former.get(version.url)) else None for version in versions)
        return kinds.most_common(1)[0][0]

    def _admit(self, kind: Kind, pages: list[PageVersion], matcher: Matcher) -> None:
        """Make it a design of a table that exists, or a kind of its own, or refuse it."""
        old = self._former_kind(pages)
        tables = merge_tables(other for other in self.kinds if other.site == kind.site)
        main = [table for table in tables if (table.is_main_of(old) if old else table.is_main)]
        left = [self.former[version.url] for version in pages if version.url in self.former]
        left += [was for was in self.old if was.url not in self.current]
        matches = (
            matcher.match(table, kind, kind.specs.values(), left, is_related=bool(old)) for table in main
        )
        if old is None and matcher.only_copies(kind, main):
            self._refuse(pages, COPY)
        elif best := max(filter(None, matches), key=lambda match: match.carried, default=None):
            if old and not self._is_better(best, old, pages):
                self._refuse(pages, UNFIT)
            else:
                self._add_design(kind, matcher.with_other_tables(best, kind, tables, left), len(pages))
        elif old or matcher.only_echoes(kind):
            self._refuse(pages, UNFIT if old else _ECHO)
        else:
            self._refuse([version for version in pages if version.url in self.former], UNFIT)
            name_apart(kind, self.kinds)
            self.fresh.add(kind)
            self._add(kind, re.sub(r"\W", "_", kind.name)[:_LONGEST_ID])

    def _add_design(self, kind: Kind, matches: Sequence[Match], pages: int) -> None:
        lead, missing = matches[0].table.lead, matches[0].missing
        added = take_names(kind, matches)
        name_apart(kind, self.kinds, keeping=[match.spec for match in matches])
        self._add(kind, lead.id)
        if lead in self.fresh:
            self.fresh.add(kind)
            return
        self.notes.append(f"{kind.name}: a new design was learned for {counted(pages, 'page')}.")
        if added:
            self.notes.append(f"{kind.name}: new columns: {listed(added, 10)}.")
        if missing and self._pages()[lead]:
            self.notes.append(f"{kind.name}: the new design does not show {listed(missing, 10)}.")

    def _is_better(self, match: Match, old: Kind, pages: list[PageVersion]) -> bool:
        """Whether it finds what the old design lost, or takes all its pages. If not, a value has gone."""
        if not self._pages()[old]:
            return True
        ids = match.table.designs[old].ids
        for version in pages:
            as_before = replace(version, kind=old)
            if version.url in self.former and (drift := self.readings.drift(as_before)):
                found = self.readings.filled(version)
                if not drift.fits or any(match.columns.get(ids.get(id, "")) in found for id in drift.lost):
                    return True
        return False

    def _refuse(self, pages: Iterable[PageVersion], reason: str) -> None:
        for version in pages:
            was = self.former.get(version.url)
            version.kind, version.reason = (was.kind, None) if was else (None, reason)

    def _add(self, kind: Kind, stem: str) -> None:
        kind.id = unused_name(stem, {other.id.casefold() for other in self.kinds})
        self.kinds.append(kind)

    def _finish(self) -> None:
        """Old and new versions get one reader, unless the page's design has changed."""
        self.readings.read([*self.old, *self.current.values()], edited=True)
        for kind, pages in self._pages().items():
            misfits = Misfits()
            for version in pages:
                was = self.former.get(version.url)
                if fault := self.readings.fault(version):
                    version.reason = fault.reason
                elif not self.readings.fits(version):
                    version.reason = UNFIT
                elif was is None or was.body_hash != version.body_hash:
                    misfits.add(version.url, self.readings.drift(version))
            self.notes += misfits.report(list(kind.specs.values())) if kind.specs else []
        for was in self.old:
            now = self.current.get(was.url)
            if (
                now
                and was.reason != WITHDRAWN
                and (not was.kind or (now.body_hash == was.body_hash and now.is_read))
            ):
                was.kind, was.reason = now.kind, now.reason
        self.readings.read(self.old)
