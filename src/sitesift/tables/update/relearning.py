"""Learning a kind again, when its pages show what its sample lacked."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sitesift.extraction.column_selectors import carry_selectors
from sitesift.extraction.kinds.families import addresses
from sitesift.extraction.learning import MOST_PAGES
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.misfits import Misfits
from sitesift.models import OnProgress, Progress
from sitesift.tables.kinds import SAMPLE_PAGES, Kind, Lesson, learn_kind, name_apart
from sitesift.tables.update.catalogue import merge_tables
from sitesift.tables.update.copies import Copies
from sitesift.tables.update.designs import Match, Matcher, show_tables_as, take_names
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.readings import Readings
from sitesift.wording import listed

# A sample takes this many pages for each column or label, so that a rare one is seen to vary.
_WITNESSES = 2
# Odd pages may crowd out typical ones, but not below this.
_FEWEST_TYPICAL = SAMPLE_PAGES // 2
# A column that this many changed pages all stop filling may have moved in the markup.
_NO_ACCIDENT = 3


class NewDesign(NamedTuple):
    kind: Kind
    urls: list[str]  # of the pages that go to it


@dataclass(frozen=True, slots=True)
class Relearner:
    kinds: Sequence[Kind]
    former: Mapping[str, PageVersion]
    readings: Readings
    copies: Copies
    on_progress: OnProgress

    def refine_new(self, kind: Kind, pages: Sequence[PageVersion]) -> None:
        """For a kind that was learned in this run, and so has no names to keep."""
        if not (telling := self._telling(pages)) or not (new := self._learn(kind, pages, telling)):
            return
        if not _is_shattered(kind, new) and self._fitting(self._tried(new, pages)) >= self._fitting(pages):
            if new.template.tables[0].id == kind.template.tables[0].id:
                new.template.tables[0].name = kind.template.tables[0].name  # from the fairer sample
            self._replace(kind, new, pages)

    def refine(self, kind: Kind, pages: Sequence[PageVersion], notes: list[str]) -> NewDesign | None:
        """Mend the kind in place; or, where its markup has moved, give its pages to a new design."""
        # A page that has changed past reading keeps its last rows, and teaches nothing.
        pages = [page for page in pages if self.readings.fits(page) or not self._was(page)]
        changed = [page for page in pages if page.url not in self.former or self._was(page)]
        telling, emptied = self._telling(changed), self._emptied(kind, pages)
        has_grown = any(page.url not in self.former for page in pages)
        outgrown = has_grown and kind.learned_from < SAMPLE_PAGES and len(pages) >= 2 * kind.learned_from
        if emptied:
            telling += [
                page for page in pages if (was := self._was(page)) and emptied & self.readings.filled(was)
            ]
        if not (telling or outgrown) or not (new := self._learn(kind, pages, telling)):
            return None
        trials = self._tried(new, pages)
        urls = {page.url for page in (*telling[:SAMPLE_PAGES], *spread(pages, SAMPLE_PAGES))}
        sample = [trial for trial in trials if trial.url in urls]
        matches, lost = self._match(kind, new, pages, sample, bool(emptied))
        is_worse = not matches or (lost and not outgrown) or self._fitting(trials) < self._fitting(pages)
        if is_worse:
            if names := [c.name for spec in kind.specs.values() for c in spec.shown if c.id in emptied]:
                notes.append(f"{kind.name}: the changed pages no longer show {listed(names, 10)}.")
            return None
        if added := take_names(new, matches):
            notes.append(f"{new.name}: new columns: {listed(added, 10)}.")
        for match in matches:
            for spec in (spec for spec in kind.specs.values() if spec.name == match.spec.name):
                carry_selectors(spec, kind.template.engine, match.spec, new.template.engine)
        if lost:
            notes.append(f"{new.name}: with more pages seen, these are no columns: {listed(lost, 10)}.")
        name_apart(
            new, (other for other in self.kinds if other is not kind), [match.spec for match in matches]
        )
        if not emptied:
            self._replace(kind, new, pages)
            return None
        return NewDesign(new, [page.url for page in pages])

    def _match(
        self, old: Kind, new: Kind, pages: Sequence[PageVersion], sample: list[PageVersion], has_moved: bool
    ) -> tuple[list[Match], list[str]]:
        """The new spec for each of the kind's tables, and the names of the columns that none has."""
        urls = {trial.url for trial in sample}
        before = [(has_moved and self._was(page)) or page for page in pages if page.url in urls]
        matcher, matches, lost = Matcher({}, self.readings, self.copies), list[Match](), list[str]()
        for table in merge_tables(self.kinds):
            if (design := table.designs.get(old)) is None:
                continue
            free = [spec for spec in new.specs.values() if all(spec is not match.spec for match in matches)]
            found = (
                matcher.by_values(table, before, spec, sample) for spec in free if spec.per == design.spec.per
            )
            best = max(filter(None, found), key=lambda match: match.carried, default=None)
            if not best and design.spec is old.main:
                return [], []
            matches += [best] if best else []
            lost += [c.name for c in design.spec.shown if not best or design.ids[c.id] not in best.columns]
        return sorted(matches, key=lambda match: match.table.designs[old].spec is not old.main), lost

    def _was(self, page: PageVersion) -> PageVersion | None:
        """The page's earlier version, if it has changed."""
        was = self.former.get(page.url)
        return was if was and was.body_hash != page.body_hash else None

    def _telling(self, pages: Sequence[PageVersion]) -> list[PageVersion]:
        """Pages with what the template lacks. Every label gets one before any gets a second."""
        misfits, by_url = Misfits(), {page.url: page for page in pages}
        for page in pages:
            if page.url not in self.copies.declared:
                misfits.add(page.url, self.readings.drift(page))
        labelled = [misfits.labels[label].first for label in misfits.commonest_labels()]
        rounds = (urls[place] for place in range(_WITNESSES) for urls in labelled if place < len(urls))
        return [by_url[url] for url in dict.fromkeys([*misfits.unfit.first, *rounds])]

    def _emptied(self, kind: Kind, pages: Sequence[PageVersion]) -> set[str]:
        """The ids of columns that the changed pages used to fill, and now all leave blank."""
        before, after = Counter[str](), set[str]()
        for page in pages:
            if (was := self._was(page)) and was.kind is kind:
                for spec in kind.specs.values():
                    before.update(column for row in self.readings.rows(was, spec) for column in row)
                after |= self.readings.filled(page)
        shown = (column.id for spec in kind.specs.values() for column in spec.shown)
        return {column for column in shown if before[column] >= _NO_ACCIDENT and column not in after}

    def _learn(self, kind: Kind, pages: Sequence[PageVersion], telling: Sequence[PageVersion]) -> Kind | None:
        """From an even spread, the `telling` pages and some that fill each column."""
        self.on_progress(Progress("Learning", 0, 1, kind.name))
        originals = [page for page in pages if page.url not in self.copies.declared]
        usual = originals if len(originals) > 1 else pages
        special = list(dict.fromkeys([*self._witnesses(kind, usual), *telling]))[
            : MOST_PAGES - _FEWEST_TYPICAL
        ]
        where = dict(zip(usual, addresses([page.url for page in usual]), strict=True))
        even = spread(sorted(usual, key=where.__getitem__), min(SAMPLE_PAGES, MOST_PAGES - len(special)))
        sample = [*map(self.readings.ref, dict.fromkeys([*even, *special]))]
        read = {page.url: page for page in pages}
        layout = kind.layout if kind not in self.kinds else None
        new = learn_kind(
            with_hints(Lesson(kind.site, kind.families, sample, layout), kind, read, self.readings)
        )
        if isinstance(new, str):
            return None
        show_tables_as(kind, new)
        return new

    def _tried(self, kind: Kind, pages: Sequence[PageVersion]) -> list[PageVersion]:
        """The pages as this kind reads them."""
        trials = [replace(page, kind=kind) for page in pages]
        self.readings.read(trials)
        return trials

    def _witnesses(self, kind: Kind, pages: Sequence[PageVersion]) -> list[PageVersion]:
        wanted = Counter({column.id: _WITNESSES for spec in kind.specs.values() for column in spec.shown})
        chosen: list[PageVersion] = []
        for page in pages:
            if not wanted or len(chosen) == SAMPLE_PAGES:
                break
            if filled := wanted.keys() & self.readings.filled(page):
                chosen.append(page)
                wanted -= Counter(filled)
        return chosen

    def _fitting(self, pages: Sequence[PageVersion]) -> int:
        return sum(map(self.readings.fits, pages))

    def _replace(self, kind: Kind, new: Kind, pages: Sequence[PageVersion]) -> None:
        new.template.notes = kind.template.notes | new.template.notes
        kind.template, kind.keys, kind.layout = new.template, new.keys, new.layout
        kind.learned_from = new.learned_from
        self.readings.read(pages, edited=True)


def with_hints(lesson: Lesson, old: Kind, versions: Mapping[str, PageVersion], readings: Readings) -> Lesson:
    """The lesson with the columns that the user taught the old kind, and the values that they had."""
    names, known = {hint.name for hint in old.template.hints}, {}
    for ref in lesson.sample if names else ():
        if (version := versions.get(ref.url)) and version.kind is old:
            firsts = [(spec, row) for spec in old.specs.values() for row in readings.rows(version, spec)[:1]]
            known[ref.url] = {c.name: row[c.id] for spec, row in firsts for c in spec.columns if c.id in row}
    return replace(lesson, hints=old.template.hints, known=known)


def _is_shattered(old: Kind, new: Kind) -> bool:
    """A sample rich in labels can break a section of prose into a column for each of its terms."""
    before, after = (
        {column.id for spec in kind.specs.values() for column in spec.shown} for kind in (old, new)
    )
    return not before <= after and len(after) > 2 * len(before)
