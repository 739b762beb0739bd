"""Examples in a table from JSON or from paper mode, where only a column that is there can be meant."""

from collections.abc import Mapping, Sequence, Set

from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.examples.proposing import Example, Option, Proposal, choose
from sitesift.extraction.examples.ways import Reach, Way
from sitesift.extraction.markup.features import words_of
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.template import Template
from sitesift.models import Page


def propose_held(
    template: Template,
    pages: Sequence[Page],
    examples: Mapping[str, Sequence[Example]],
    table_ids: Set[str] | None,
) -> list[Proposal]:
    engine, proposals = template.engine, []
    specs = [
        spec
        for spec in template.tables
        if not (isinstance(engine, LayoutEngine) and spec.id in engine.tables)
        if table_ids is None or spec.id in table_ids
    ]
    ids = frozenset(column.id for spec in specs for column in spec.columns)
    readings = [template.read(page, ids).rows for page in pages if ids]
    for spec in specs:
        rows = [row for reading in readings for row in reading.get(spec.id, ())]
        ways = []
        for column in spec.columns:
            cells = ((number, row.get(column.id)) for number, row in enumerate(rows))
            texts = {number: [cell] if isinstance(cell, str) else cell for number, cell in cells if cell}
            ways.append(Way(Reach(column.id, "column", column.source, Recipe([]), texts, column), "one"))
        found = {
            name: choose(own, {each.hint: _options(each, own, ways, len(rows)) for each in own})
            for name, own in examples.items()
        }
        if choices := {name: choice for name, choice in found.items() if choice}:
            proposals.append(Proposal(spec, None, None, choices))
    return proposals


def _options(example: Example, examples: Sequence[Example], ways: Sequence[Way], rows: int) -> list[Option]:
    options = []
    for way in (way for way in ways if _has(way, example)):
        column = way.reach.column
        assert column
        is_named = not set(words_of(example.hint.name)).isdisjoint(words_of(column.name))
        merit = 2 * is_named + (not column.hidden) + len(way.cells) / rows
        options.append(Option(way, {"named": is_named}, merit, sum(_has(way, each) for each in examples)))
    return sorted(options, key=lambda option: option.rank, reverse=True)


def _has(way: Way, example: Example) -> bool:
    return any(
        example.wanted.fit(text) for each in way.reach.texts.values() for text in (" ".join(each), *each)
    )
