"""Mending a template that was translated from format 1, so that it reads new pages as the original did.

The stored pages are learned afresh. Where a new column gives more of an old column's cells than the
translation does, the old column is read that way. Ids, names and edits stay as they are.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

from sitesift.extraction.engines import LayoutEngine, TableLayout
from sitesift.extraction.learning import learn
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.page_faults import PageFault, attempt
from sitesift.extraction.schema import TableSpec
from sitesift.models import Page
from sitesift.tables.columns import as_text
from sitesift.tables.keys import Cells
from sitesift.tables.kinds import SAMPLE_PAGES, Kind
from sitesift.tables.matching import gist
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.readings import Readings
from sitesift.wording import listed

# For each column's id, its cells, each with the number of its page.
_Cells: TypeAlias = defaultdict[str, Counter[tuple[int, str]]]
# A new column must give this share of an old one's cells, and be as much made of them, to be the same column.
_ALIKE = 0.6


def upgrade(kind: Kind, versions: Sequence[PageVersion], readings: Readings) -> list[str]:
    """Mends the kind's template. Returns a note for each table with columns that it still reads otherwise."""
    engine = kind.template.engine
    sample = spread([version for version in versions if readings.kept(version)], SAMPLE_PAGES)
    if not sample or not isinstance(engine, LayoutEngine):
        return []
    pages = [readings.ref(version).load() for version in sample]
    wanted = {
        spec.id: _cells(readings.kept(version).get(spec.id, ()) for version in sample)
        for spec in kind.specs.values()
        if spec.id in engine.tables
    }
    specs = [spec for spec in kind.specs.values() if spec.id in wanted]
    unlike = [spec for spec in specs if _unlike(spec, wanted[spec.id], _read(engine.tables[spec.id], pages))]
    fresh = _learned_afresh(pages) if unlike else []
    notes = []
    for spec in unlike:
        layout, read = _best_layout(spec, engine.tables[spec.id], fresh, wanted[spec.id], pages)
        engine.tables[spec.id] = layout
        if names := _unlike(spec, wanted[spec.id], read):
            notes.append(
                f"{spec.name}: its template is from an earlier release. Every cell is kept, but on a new or "
                f"changed page these columns may be blank or read differently: {listed(names, 40)}."
            )
    engine.changed()
    return notes


def _learned_afresh(pages: Sequence[Page]) -> list[TableLayout]:
    template = attempt(lambda _: learn(list(pages), lone=True), pages[0])
    if isinstance(template, PageFault) or not isinstance(template.engine, LayoutEngine):
        return []
    return list(template.engine.tables.values())


def _best_layout(
    spec: TableSpec, old: TableLayout, fresh: Sequence[TableLayout], wanted: _Cells, pages: Sequence[Page]
) -> tuple[TableLayout, _Cells]:
    """The old records with new ways to their values, or new records altogether; and what that reads."""
    options = [old]
    for new in (each for each in fresh if (each.records is None) == (old.records is None)):
        both = replace(old, roots=[*old.roots, *new.roots], columns=new.columns | old.columns)
        blanks = {id_: Recipe([]) for id_ in old.columns}
        options += [
            _under_old_ids(each, old, wanted, pages)
            for each in (both, replace(new, columns=blanks | new.columns))
        ]
    scored = [(layout, _read(layout, pages)) for layout in options]
    return max(scored, key=lambda pair: sum(_likeness(wanted[c.id], pair[1][c.id]) for c in spec.shown))


def _under_old_ids(
    layout: TableLayout, old: TableLayout, wanted: _Cells, pages: Sequence[Page]
) -> TableLayout:
    """With only the old columns, each read as whichever of the layout's is most like it."""
    read, sources = _read(layout, pages), {}
    for id_ in old.columns:
        best = max([id_, *layout.columns], key=lambda each: _likeness(wanted[id_], read[each]))
        sources[id_] = best if _likeness(wanted[id_], read[best]) >= _ALIKE else id_
    own = {source: id_ for id_, source in sources.items()}
    columns = {id_: layout.columns[source] for id_, source in sources.items()}
    filled = [id_ for id_ in old.usual if read[sources[id_]].total() >= wanted[id_].total()]
    core = [own[id_] for id_ in layout.core if id_ in own]
    return replace(layout, columns=columns, usual=filled, core=core, title="", link="", route="")


def _read(layout: TableLayout, pages: Sequence[Page]) -> _Cells:
    engine = LayoutEngine({"": replace(layout, usual=[], title="")}, {})
    return _cells(engine.read(page, None).rows.get("", ()) for page in pages)


def _cells(pages: Iterable[Sequence[Cells]]) -> _Cells:
    cells: _Cells = defaultdict(Counter)
    for number, rows in enumerate(pages):
        for row in rows:
            for id_, cell in row.items():
                cells[id_][number, _comparable(as_text(cell))] += 1
    return cells


def _comparable(text: str) -> str:
    """A saved page's links used to start with `file:`, where they now have the page's own site."""
    return text.rpartition("/")[2] or text[-20:] if text.startswith(("file:", "http")) else gist(text)


def _likeness(wanted: Counter[tuple[int, str]], read: Counter[tuple[int, str]]) -> float:
    return (wanted & read).total() / max(wanted.total(), read.total(), 1)


def _unlike(spec: TableSpec, wanted: _Cells, read: _Cells) -> list[str]:
    """The names of the shown columns that lack some of their cells."""
    return [column.name for column in spec.shown if wanted[column.id] - read[column.id]]
