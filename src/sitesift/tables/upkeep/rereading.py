"""Reading stored pages into the ledger."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import orjson

from sitesift.extraction.kinds.signature import Signature
from sitesift.extraction.kinds.similarity import SAME_KIND, similarity
from sitesift.extraction.kinds.sorting import PAGES_PER_BATCH, layout_of
from sitesift.extraction.misfits import Misfits
from sitesift.extraction.schema import Drift
from sitesift.models import OnProgress, Page, Progress
from sitesift.parallel import batched, parallel_map
from sitesift.sources.found import PageRef
from sitesift.store import Store, StoredPage
from sitesift.tables.keys import KeyRule
from sitesift.tables.kinds import Kind
from sitesift.tables.reading import EXTRACTING, loaded
from sitesift.tables.upkeep.ledger import Entry, Ledger, Row

UNFIT = "like the pages of a table, but its template does not fit"
# A column that loses this many cells at once may have moved in the markup.
_NO_ACCIDENT = 3


@dataclass(slots=True)
class Outcome:
    misfits: Misfits = field(default_factory=Misfits)  # leaves out the pages in `held`
    strained: list[StoredPage] = field(default_factory=list)  # read before; now changed, and not fitting well
    held: list[StoredPage] = field(default_factory=list)  # changed past reading, so their last rows stay
    filled_before: Counter[str] = field(default_factory=Counter)  # cells of the changed pages, by column id
    filled_now: Counter[str] = field(default_factory=Counter)

    def emptied(self, kind: Kind) -> list[str]:
        """The names of columns that the changed pages used to fill, and now all leave blank."""
        shown = (column for spec in kind.specs.values() for column in spec.shown)
        return [
            c.name for c in shown if self.filled_before[c.id] >= _NO_ACCIDENT and not self.filled_now[c.id]
        ]


def read_into(
    ledger: Ledger,
    store: Store,
    kind: Kind,
    pages: Sequence[StoredPage],
    earlier: Mapping[str, Entry],
    on_progress: OnProgress,
) -> Outcome:
    work = partial(_read_batch, kind.template.to_json(), kind.id, kind.keys, kind.layout)
    readings = chain.from_iterable(parallel_map(work, batched(map(store.ref, pages), PAGES_PER_BATCH)))
    outcome, version = Outcome(), kind.version
    for done, (page, (rows, drift, language)) in enumerate(zip(pages, readings, strict=True), 1):
        before = earlier.get(page.url)
        fits = drift is None or drift.fits
        had_rows = before is not None and before.reason is None
        changed = before is not None and before.body_hash != page.body_hash
        if had_rows and changed and drift and (drift.lost or not fits):
            outcome.strained.append(page)
        if before and had_rows and not fits:
            # An unchanged page is one that a redesign has not reached yet: its rows are still right.
            if changed:
                outcome.held.append(page)
            else:
                ledger.note([before._replace(version=version)])
        else:
            outcome.misfits.add(page.url, drift)
            if changed:
                outcome.filled_before.update(
                    column for row in ledger.rows_on(page.url) for column in row.cells
                )
                outcome.filled_now.update(column for row in rows for column in row.cells)
            reason = None if fits else UNFIT
            ledger.note([Entry(page.url, page.body_hash, kind.id, version, reason, language, day(page))])
            ledger.put(page.url, rows)
        if done % PAGES_PER_BATCH == 0 or done == len(pages):
            on_progress(Progress(EXTRACTING, done, len(pages), kind.name))
    return outcome


def day(page: StoredPage) -> str:
    return page.fetched_at[:10]


def _read_batch(
    template_json: str, kind_id: str, keys: Mapping[str, KeyRule], layout: Signature, refs: Sequence[PageRef]
) -> list[tuple[list[Row], Drift | None, str | None]]:
    """Hidden columns are read too, so that showing one needs no new harvest."""
    template = loaded(template_json)
    specs = [spec for spec in template.tables if not spec.hidden]
    wanted = frozenset(column.id for spec in specs for column in spec.columns)
    results = []
    for ref in refs:
        page = ref.load()
        reading = template.read(page, wanted)
        rows = []
        for spec in specs:
            found = reading.rows.get(spec.id, [])
            for key, cells in zip(keys[spec.id].keys(spec, ref.url, found), found, strict=True):
                rows.append(Row(f"{kind_id}/{spec.id}", ref.url, key, orjson.dumps(cells)))
        drift = reading.drift if rows or _is_like(page, layout) else Drift(fits=False)
        results.append((rows, drift, reading.language))
    return results


def _is_like(page: Page, layout: Signature) -> bool:
    """Tells a list that has become empty from a page that has become something else."""
    own = layout_of(page)
    return isinstance(own, Signature) and similarity(own, layout) >= SAME_KIND
