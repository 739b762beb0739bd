"""Which column, or which place on a page, holds each field, and how sure that is."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from sitesift.extraction.markup.metadata import LD, META
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.selectors import field_of
from sitesift.extraction.meaning.model import odds
from sitesift.extraction.meaning.question import Question
from sitesift.extraction.meaning.rivals import Contest, Rivals, page_value
from sitesift.extraction.meaning.selector_writing import read_selectors, selectors_for
from sitesift.extraction.meaning.spots import Record
from sitesift.extraction.meaning.table_sample import TableSample
from sitesift.extraction.meaning.value_kinds import holds_two_values
from sitesift.extraction.meaning.vocabulary import Concepts
from sitesift.trees import Floats

SURE = 0.6  # below this a field is blank, and a column has a neutral name
DOUBTFUL = SURE - 0.1  # the most that an answer keeps where another has taken its place
_WORTH_OFFERING, _MOST_OFFERS = 0.02, 3
_ROUNDS = 8
# A filled cell counts for its likelihood less this, so a place gains nothing by filling cells wrongly.
_COST_OF_A_CELL = 0.2
# Of ways that give the same values: a found column survives most changes of markup, and what a page shows
# has its currency and wording, which declared data lacks.
_BONUS_OF_COLUMN, _BONUS_OF_SHOWN, _COST_OF_A_FALLBACK = 0.06, 0.02, 0.001
_MAY_BE_SEVERAL = ("name", "prose", "", "link", "image", "phone", "email", "code")
_BEYOND_DOUBT = 0.8
_SELECTORS_TRIED = 4


@dataclass(frozen=True, slots=True)
class Answer:
    """One way to fill a field."""

    confidence: float
    evidence: tuple[str, ...]
    column: int | None = None  # among the sample's columns
    selectors: tuple[str, ...] = ()  # where no column has it. The first that finds something gives the cell
    cells: dict[int, str] = field(default_factory=dict)  # by page
    is_list: bool = False  # declared data that has several values, such as authors

    @property
    def way(self) -> Hashable:
        return self.selectors[0] if self.column is None else self.column

    def recipe(self) -> Recipe:
        return Recipe(list(map(field_of, self.selectors)), "one" if self.is_list else "first")


def answers(
    sample: TableSample, questions: Sequence[Question], least: float = _WORTH_OFFERING
) -> list[list[Answer]]:
    """For each question, the likeliest first. No two questions have the same first answer and are sure."""
    found = _of_pages(sample, questions, least) if sample.pages else _of_list(sample, questions, least)
    taken: list[Answer] = []
    for its in sorted(filter(None, found), key=lambda its: -its[0].confidence):
        if any(each.way == its[0].way for each in taken):
            its[0] = replace(its[0], confidence=min(its[0].confidence, DOUBTFUL))
        taken.append(its[0])
    return found


def _of_list(sample: TableSample, questions: Sequence[Question], least: float) -> list[list[Answer]]:
    contest, columns = sample.list_contest()
    rivals = [contest.rivals(question) for question in questions]
    values = {value: at for at, value in enumerate(dict.fromkeys(v for each in rivals for v in each.values))}
    chances = [odds(question, each.rows) for question, each in zip(questions, rivals, strict=True)]
    table = np.zeros((len(questions), len(values)), np.float32)
    for row, (each, its) in enumerate(zip(rivals, chances, strict=True)):
        np.add.at(table[row], [values[value] for value in each.values], its)
    found = []
    for question, each, its, shares in zip(questions, rivals, chances, _shared_out(table), strict=True):
        best: dict[Hashable, int] = {}
        for at in np.argsort(-its, kind="stable"):
            best.setdefault(each.values[at], each.places[at])
        offers = [
            Answer(float(shares[values[value]]), contest.evidence(question, place), columns[place])
            for value, place in best.items()
            if shares[values[value]] >= least
        ]
        found.append(sorted(offers, key=lambda answer: -answer.confidence)[:_MOST_OFFERS])
    return found


def _shared_out(table: Floats) -> Floats:
    """How likely each field (a row) is to be each column, given that no two share one: belief propagation."""
    chances = table.astype(np.float64)
    free = np.ones_like(chances)
    for _ in range(_ROUNDS):
        wanted = chances * free
        claims = chances / (1 + (wanted.sum(1, keepdims=True) - wanted))
        free = 1 / (1 + (claims.sum(0) - claims))
    return np.asarray(chances * free / (1 + (chances * free).sum(1, keepdims=True)), np.float32)


class _Verdict:
    """What one page says of one field."""

    def __init__(self, contest: Contest, question: Question, rivals: Rivals) -> None:
        self.contest, self._kind = contest, question.kind
        chances = odds(question, rivals.rows)
        total = 1 + float(chances.sum())
        self.shares: dict[Hashable, float] = defaultdict(float)
        self.places: dict[Hashable, list[int]] = defaultdict(list)  # of the spots that say it, best first
        for at in np.argsort(-chances, kind="stable"):
            self.shares[rivals.values[at]] += float(chances[at]) / total
            self.places[rivals.values[at]].append(rivals.places[at])

    def support(self, value: Hashable) -> float:
        """A title with the shop's name or a variant after it speaks for the same title without."""
        if self._kind != "text" or not isinstance(value, str):
            return self.shares.get(value, 0)
        texts = (each for each in self.shares if isinstance(each, str) and each)
        return sum(self.shares[each] for each in texts if each.startswith(value) or value.startswith(each))

    def best_places(self, least: float) -> Iterator[int]:
        """For each likely value, the best place that shows it and the best that declares it."""
        for value in sorted(self.shares, key=lambda value: -self.shares[value])[:_MOST_OFFERS]:
            if self.shares[value] >= least:
                by_source = {}
                for at in reversed(self.places[value]):
                    spot = self.contest.spots[at]
                    if not holds_two_values(spot.text, self._kind):
                        by_source[spot.box is None, bool(spot.source)] = at
                yield from sorted(by_source.values(), key=self.places[value].index)


def _of_pages(sample: TableSample, questions: Sequence[Question], least: float) -> list[list[Answer]]:
    wanted: Concepts = 0
    for question in questions:
        wanted |= question.concepts
    contests = [sample.page_contest(row, wanted) for row in range(len(sample.pages))]
    return [
        _Ways(sample, question, [_Verdict(each, question, each.rivals(question)) for each in contests]).best(
            least
        )
        for question in questions
    ]


class _Ways:
    """The ways to fill one field on every page: each column, and selectors for what the pages found."""

    def __init__(self, sample: TableSample, question: Question, verdicts: Sequence[_Verdict]) -> None:
        self._sample, self._question, self._verdicts = sample, question, verdicts

    def best(self, least: float) -> list[Answer]:
        if max((share for each in self._verdicts for share in each.shares.values()), default=0) < least:
            return []
        columns = list(self._columns())
        # Writing selectors is slow, and none does better than a column that is right on every page.
        is_settled = any(self._is_beyond_doubt(each) for each in columns)
        selected = [
            each
            for each in ([] if is_settled else self._selected(least))
            if self._worth(each) > -_COST_OF_A_CELL * len(each.cells)
        ]
        ways = [*columns, *selected]
        if selected and len(self._verdicts) > 1:
            ways.append(self._with_fallbacks(selected))
        distinct: dict[Hashable, Answer] = {}
        for way in sorted(ways, key=lambda way: -self._worth(way)):
            distinct.setdefault(tuple(self._values(way).items()), way)
        judged = (self._judged(way) for way in distinct.values())
        return list(islice((each for each in judged if each.confidence >= least), _MOST_OFFERS))

    def _is_beyond_doubt(self, way: Answer) -> bool:
        return len(way.cells) == len(self._verdicts) > 1 and min(self._shares(way)) >= _BEYOND_DOUBT

    def _columns(self) -> Iterator[Answer]:
        kind = self._question.kind
        for place, column in enumerate(self._sample.columns):
            if kind not in _MAY_BE_SEVERAL and any(cell.items > 1 for cell in column.cells.values()):
                continue
            if any(holds_two_values(cell.text, kind) for cell in column.cells.values()):
                continue
            way = Answer(0, (), place, cells={row: cell.text for row, cell in column.cells.items()})
            if any(value in self._verdicts[row].shares for row, value in self._values(way).items()):
                yield way

    def _selected(self, least: float) -> Iterator[Answer]:
        pages, seen = self._sample.pages, set()
        for verdict in self._verdicts:
            for at in verdict.best_places(least):
                spot = verdict.contest.spots[at]
                if spot.box and self._question.kind == "prose" and len(pages) > 1:
                    continue  # where a text ends is known only by comparing pages
                selectors = selectors_for(spot, verdict.contest.clues[at], self._question.concepts)
                for selector in islice(selectors, _SELECTORS_TRIED if len(pages) > 1 else 1):
                    if selector in seen:
                        continue
                    seen.add(selector)
                    is_list = spot.box is None and self._question.kind in ("name", "prose")
                    cells = {
                        row: text
                        for row, page in enumerate(pages)
                        if (text := _cell(page, selector, is_list))
                    }
                    way = Answer(0, (), None, (selector,), cells, is_list)
                    yield way
                    if len(cells) == len(pages) and min(self._shares(way)) >= SURE:
                        break

    def _with_fallbacks(self, ways: Sequence[Answer]) -> Answer:
        """A price may stand elsewhere on a page with a discount."""
        best = max(ways, key=self._worth)
        while True:
            chains = [_chained(*pair) for way in ways for pair in ((best, way), (way, best))]
            longer = max(chains, key=self._worth)
            if self._worth(longer) < self._worth(best) + _COST_OF_A_CELL:
                return best
            best = longer

    def _values(self, way: Answer) -> dict[int, Hashable]:
        return {row: page_value(text, self._question) for row, text in sorted(way.cells.items())}

    def _shares(self, way: Answer) -> list[float]:
        return [self._verdicts[row].shares.get(value, 0) for row, value in self._values(way).items()]

    def _worth(self, way: Answer) -> float:
        if way.column is None:
            bonus = _BONUS_OF_SHOWN * self._is_shown(way.selectors[0])
        else:
            source = next(iter(self._sample.columns[way.column].cells.values())).source
            bonus = _BONUS_OF_SHOWN / 2 if source else _BONUS_OF_COLUMN
        shares = self._shares(way)
        return sum(share * (1 + bonus) - _COST_OF_A_CELL for share in shares) - _COST_OF_A_FALLBACK * len(
            way.selectors
        )

    def _is_shown(self, selector: str) -> bool:
        """A button reads "Add to cart" whether it is disabled or not, so there declared data is better."""
        is_declared = selector.startswith((LD, META)) or "::attr(" in selector
        return is_declared if self._question.kind == "availability" else not is_declared

    def _confidence(self, way: Answer) -> float:
        """A way that passes over likely values on other pages has found its own by chance."""
        shares = [self._verdicts[row].support(value) for row, value in self._values(way).items()]
        passed_over = [
            max(verdict.shares.values(), default=0)
            for row, verdict in enumerate(self._verdicts)
            if row not in way.cells
        ]
        return sum(shares) / (len(shares) + sum(passed_over))

    def _judged(self, way: Answer) -> Answer:
        row, value = max(
            self._values(way).items(), key=lambda pair: self._verdicts[pair[0]].shares.get(pair[1], 0)
        )
        verdict = self._verdicts[row]
        evidence = [
            each
            for at in verdict.places.get(value, ())[:4]
            for each in verdict.contest.evidence(self._question, at)
        ]
        return replace(way, confidence=self._confidence(way), evidence=tuple(dict.fromkeys(evidence)))


def _cell(page: Record, selector: str, is_list: bool) -> str:
    texts = read_selectors([selector], page.tops[0], page.metadata)
    return " ".join(dict.fromkeys(texts if is_list else texts[:1]))


def _chained(first: Answer, second: Answer) -> Answer:
    selectors = tuple(dict.fromkeys(first.selectors + second.selectors))
    return Answer(0, (), None, selectors, second.cells | first.cells, first.is_list and second.is_list)
