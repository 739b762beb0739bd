"""What some examples would make of a template. Nothing here changes it."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from sitesift.extraction.assembly import add_table
from sitesift.extraction.choosing.drafts import list_draft, page_draft
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.engines import LayoutEngine
from sitesift.extraction.examples.homes import Home, homes_for
from sitesift.extraction.examples.ranking import Features, score, way_features
from sitesift.extraction.examples.sheet import Sheet
from sitesift.extraction.examples.spots import Spot
from sitesift.extraction.examples.wanted import Wanted
from sitesift.extraction.examples.ways import Way, WayFinder
from sitesift.extraction.matching.table_reader import TableLayout
from sitesift.extraction.schema import Hint, TableSpec
from sitesift.extraction.structure.alignment import make_id
from sitesift.extraction.template import Template

_SHORT = 8  # letters. A text of so few is inside another by chance
# With less than this between the scores of two places, and no evidence for one, the user is asked.
_MARGIN, _FIGURE_MARGIN = 1.0, 3.0
_DIFFERENT = 0.5  # of the rows that two places both fill
_ONE_ROW = 0.5  # of the other examples
_MOST_PLACES = 6


class Example(NamedTuple):
    hint: Hint
    wanted: Wanted
    spots: list[Spot]


@dataclass(eq=False)
class Option:
    way: Way
    features: Features
    score: float
    examples: int = 1  # of its name, that it gives
    is_known: tuple[bool, bool] = (False, False)  # its source, and its wording, are those taught before
    is_astray: bool = False  # another place is in the row of the other examples, and this one is not

    @property
    def rank(self) -> tuple[object, ...]:
        """A way that gives the example to the letter comes before any that nearly does."""
        is_loose = self.features.get("inexact_beside_exact", 0)
        return self.is_known, self.examples, not self.is_astray, not is_loose, self.score

    @property
    def evidence(self) -> tuple[float, ...]:
        """What speaks for its being the place that the user meant, however good a column it is."""
        its = self.features
        is_value = not its.get("constant_everywhere") and not its.get("only_the_example")
        return self.examples, is_value, -its.get("unseen", 0), its.get("company", 0), its.get("named", 0)

    def is_doubted_for(self, rival: "Option", wanted: Wanted) -> bool:
        if self.is_known[0] or rival.examples < self.examples or wanted.is_long:
            return False
        margin = _FIGURE_MARGIN if wanted.is_figure else _MARGIN
        return rival.evidence >= self.evidence and self.score - rival.score < margin


@dataclass(eq=False)
class Choice:
    """One column."""

    examples: list[Example]
    options: Sequence[Option]  # for the last of them, the best first
    places: list[Option]  # the best way to read each place that shows the last example, likeliest first
    is_sure: bool
    # The ways that make the column, by the example that each is from: rows may have several layouts.
    parts: dict[Hint, Way] = field(default_factory=dict)


@dataclass(eq=False)
class Proposal:
    spec: TableSpec
    layout: TableLayout | None  # None for a table from JSON or paper mode
    sheet: Sheet | None
    choices: dict[str, Choice]


def place_of(way: Way) -> str:
    """It is the same when the same place is found again, by any example."""
    cuts = way.wording.cuts if way.wording else ()
    return f"{make_id(way.reach.key)}.{make_id(way.pick, *(cut.pattern for cut in cuts))}"


def propose(
    template: Template,
    pages: Sequence[SamplePage],
    examples: Mapping[str, Sequence[Example]],
    table_ids: Set[str] | None = None,
) -> Proposal | None:
    """The table that holds most of the examples, which are given by name, and its columns for them."""
    spots = {name: [spot for each in own for spot in each.spots] for name, own in examples.items()}
    spots = {name: own for name, own in spots.items() if own}
    proposals: list[Proposal] = []
    for home in homes_for(spots, template, pages, table_ids) if spots else ():
        proposals.append(proposal := _propose_in(home, template, pages, examples))
        if _has_their_like(proposal) and 2 * len(proposal.choices) >= len(spots):
            break
    held = [proposal for proposal in proposals if proposal.choices]
    return max(held, key=lambda each: len(each.choices) * (1 + _has_their_like(each)), default=None)


def _has_their_like(proposal: Proposal) -> bool:
    """A list is the wrong one if most of its columns fill only one row of each page."""
    sheet = proposal.sheet
    assert sheet
    if sheet.layout.records is None:
        return len(sheet.rows) > 1
    filled = (choice.places[0].way.cells for choice in proposal.choices.values())
    several = [len({sheet.rows[row].page for row in rows}) < len(rows) for rows in filled]
    return 2 * sum(several) >= len(several)


def _propose_in(
    home: Home, template: Template, pages: Sequence[SamplePage], examples: Mapping[str, Sequence[Example]]
) -> Proposal:
    engine, spec = template.engine, home.spec
    assert isinstance(engine, LayoutEngine)
    if spec is None:
        engine, finder = LayoutEngine(dict(engine.tables), {}), home.records.finder
        values = [each.hint.example for own in examples.values() for each in own]
        spec = add_table(list_draft(finder, pages, values) if finder else page_draft(pages), engine)
    every = (each.spots for own in examples.values() for each in own)
    sheet = Sheet(spec, engine.tables[spec.id], home.records, pages, every)
    finder_of_ways = WayFinder(sheet)
    rows = {
        name: {sheet.row_of[spot] for each in own for spot in each.spots if spot in sheet.row_of}
        for name, own in examples.items()
    }
    options: dict[Hint, list[Option]] = {}
    for name, own in examples.items():
        others = [each for other, each in rows.items() if other != name and each]
        company = {row: sum(row in each for each in others) / len(others) for row in rows[name] if others}
        options |= {each.hint: _options(each, own, finder_of_ways, sheet, company, template) for each in own}
    choices = {name: choice for name, own in examples.items() if (choice := choose(own, options))}
    # Two names are two places: a place that is surely one's is no rival for the other.
    taken = {spot.place for each in choices.values() if each.is_sure for spot in each.places[0].way.spots}
    for name in [name for name, choice in choices.items() if not choice.is_sure]:
        free = {
            each.hint: [o for o in options[each.hint] if taken.isdisjoint(spot.place for spot in o.way.spots)]
            for each in examples[name]
        }
        choices[name] = choose(examples[name], free) or choices[name]
    return Proposal(spec, sheet.layout, sheet, choices)


def _options(
    example: Example,
    examples: Sequence[Example],
    finder: WayFinder,
    sheet: Sheet,
    company: Mapping[int, float],
    template: Template,
) -> list[Option]:
    if not (ways := finder.ways(example.spots, company)):
        return []
    name = example.hint.name
    taught = {column.id for column in sheet.spec.columns if any(h.made(column) for h in template.hints)}
    known = [each.hint.place for each in examples if each.hint.place]
    earlier = [Wanted(hint.example) for hint in template.hints if hint.name == name and hint.example]
    options = []
    for way, features in zip(ways, way_features(ways, name, sheet, company, taught), strict=True):
        given = sum(each is example or _gives(way, each, sheet) for each in examples)
        given += sum(any(map(wanted.fit, way.texts.values())) for wanted in earlier)
        source = place_of(way).partition(".")[0]
        is_known = any(each.startswith(source) for each in known), place_of(way) in known
        options.append(Option(way, features, score(features), given, is_known))
    # Examples that are given together mostly come from one row. What every row has proves nothing.
    beside = [option for option in options if option.features["company"] > _ONE_ROW]
    if any(not (each.features["unseen"] or each.features["constant_everywhere"]) for each in beside):
        for option in options:
            option.is_astray = option not in beside
    return sorted(options, key=lambda option: option.rank, reverse=True)


def _gives(way: Way, example: Example, sheet: Sheet) -> bool:
    rows = {sheet.row_of[spot] for spot in example.spots if spot in sheet.row_of}
    cells = (way.cells[row] for row in rows if row in way.cells)
    texts = (
        text for cell in cells for text in ([cell] if isinstance(cell, str) else [" ".join(cell), *cell])
    )
    return any(map(example.wanted.fit, texts))


def choose(examples: Sequence[Example], options: Mapping[Hint, Sequence[Option]]) -> Choice | None:
    """A later example corrects an earlier one, unless both are right: each in its own layout of a row."""
    shown = [each for each in examples if options[each.hint]]
    if not shown:
        return None
    last = shown[-1]
    best, *others = places = _places(options[last.hint])
    is_sure = not any(differ(best.way, o.way) and best.is_doubted_for(o, last.wanted) for o in others)
    parts = {last.hint: best.way}
    for each in reversed(shown[:-1]):
        own = options[each.hint][0]
        if any(option.way.letters == best.way.letters for option in options[each.hint]):
            parts[each.hint] = best.way
        elif (own.is_known[0] or not each.hint.place) and all(
            way.cells.keys().isdisjoint(own.way.cells) for way in parts.values()
        ):
            parts[each.hint] = own.way
    return Choice(shown, options[last.hint], places, is_sure, parts)


def _places(options: Sequence[Option]) -> list[Option]:
    """The first option for each place. Two that read one spot, or give the same values, are of one place."""
    places: list[Option] = []
    read: set[Spot] = set()
    for option in options:
        way = option.way
        is_new = read.isdisjoint(way.spots) and not any(_agree(way, place.way) for place in places)
        if is_new and len(places) < _MOST_PLACES:
            places.append(option)
        read.update(way.spots)
    return places


def _clashes(one: Way, other: Way) -> list[bool]:
    """For each row that both fill, whether they differ. A text that is cut short does not."""
    pairs = ((text, other.letters[row]) for row, text in one.letters.items() if row in other.letters)
    return [
        mine != its and (min(len(mine), len(its)) <= _SHORT or (mine not in its and its not in mine))
        for mine, its in pairs
    ]


def _agree(one: Way, other: Way) -> bool:
    clashes = _clashes(one, other)
    return bool(clashes) and not any(clashes)


def differ(one: Way, other: Way) -> bool:
    clashes = _clashes(one, other)
    return any(clashes) and sum(clashes) >= _DIFFERENT * (len(clashes) - 1)
