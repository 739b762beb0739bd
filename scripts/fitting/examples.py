"""Fitting the weights by which the ways to read an example are ranked.

One true value of each attribute is given as an example, and each way to read it is scored on the other rows.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fitting.trees import fold_of
from sitesift.api.given import given_pages
from sitesift.extraction.examples.ranking import WEIGHTS, Features
from sitesift.extraction.teaching import Lesson
from sitesift.models import no_progress
from sitesift.tables.hints import Learned, hints_of
from sitesift.tables.kinds import learn_kinds
from sitesift.tables.showing import pages_showing

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "benchmarks"))
from score_first_try import Site
from score_tables import words

STEPS, RATE, SHRINKAGE = 400, 0.1, 0.001
SHARPNESS = 12  # a way that is 0.1 worse than the best counts for a third of it
USEFUL = 0.5  # where no way is this good, the example teaches nothing
UNLABELLED = 1.15  # rows for each labelled record
BLANK = 0.5  # what a missing cell costs, beside a wrong one
FOLDS = 5


class Case(NamedTuple):
    """One example."""

    site: str
    features: list[Features]  # of each way
    worth: list[float]  # of each way, on the other rows


def learned_of(site: Site) -> list[Learned]:
    refs = list(given_pages([site.folder / "pages"], [], no_progress))
    return [Learned(kind.site, kind.template, its) for kind, its in learn_kinds(refs, no_progress, True)[0]]


def cases_of(site: Site) -> Iterator[Case]:
    """The examples are from the first record, and then from one further on."""
    if site.about.get("partial"):
        return
    for learned in learned_of(site)[:1]:
        for start in sorted({0, len(site.records) // 2}):
            yield from _cases_from(site, learned, start)


def _cases_from(site: Site, learned: Learned, start: int) -> Iterator[Case]:
    order = [*range(start, len(site.records)), *range(start)]
    values = {
        a: " ".join(site.written[next(n for n in order if site.records[n][a])][a]) for a in site.attributes
    }
    hints = hints_of(values)
    _, template, refs = learned
    lesson = Lesson(template, pages_showing(template, dict.fromkeys(hints, refs), refs)[0])
    proposal = lesson.propose(hints)
    # Where only some of the rows are labelled, a way that leaves rows blank would look the best.
    if not (proposal and proposal.sheet) or len(proposal.sheet.rows) > UNLABELLED * len(site.records):
        return
    for name, choice in proposal.choices.items():
        forms = Counter(form for record in site.records for form in record[name])
        cells = [list(option.way.texts.values()) for option in choice.options]
        right = [max(0, _right(texts, forms) - 1) for texts in cells]
        worth = [_worth(n, len(each) - 1, max(right)) for n, each in zip(right, cells, strict=True)]
        yield Case(site.folder.name, [option.features for option in choice.options], worth)


def _worth(right: int, filled: int, wanted: int) -> float:
    """F1, in which a wrong cell counts for more than a blank one."""
    return (1 + BLANK) * right / max(1, BLANK * wanted + filled)


def _right(texts: Sequence[str], forms: Counter[str]) -> int:
    """A word such as "by" or "reviews" may stand at one end of them all."""
    cells = list(map(words, texts))
    readings = [cells]
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        if 2 * max(Counter(cell[end][:4] for cell in cells if cell).values(), default=0) > len(cells) > 1:
            readings.append([cell[rest] for cell in cells])
    return max((Counter(map("".join, each)) & forms).total() for each in readings)


def fit(cases: Sequence[Case]) -> dict[str, float]:
    """A softmax over each example's ways, whose weight on the good ones is maximised by Adam."""
    cases = [case for case in cases if max(case.worth) >= USEFUL]
    names = sorted({name for case in cases for each in case.features for name in each})
    x = np.array([[each.get(name, 0) for name in names] for case in cases for each in case.features])
    good = np.exp([SHARPNESS * (each - max(case.worth)) for case in cases for each in case.worth])
    group = np.repeat(np.arange(len(cases)), [len(case.worth) for case in cases])
    weights, mean, square = (np.zeros(len(names)) for _ in range(3))
    for _ in range(STEPS):
        odds = np.exp(x @ weights)
        shares, wanted = (each / np.bincount(group, each)[group] for each in (odds, odds * good))
        slope = (wanted - shares) @ x / len(cases) - SHRINKAGE * weights
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        weights += RATE * mean / (np.sqrt(square) + 1e-4)
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def worth_taken(case: Case, weights: dict[str, float]) -> float:
    scores = [sum(weights.get(name, 0) * value for name, value in each.items()) for each in case.features]
    return case.worth[int(np.argmax(scores))]


def report(cases: Sequence[Case]) -> None:
    taken = []
    for fold in range(FOLDS):
        held = [case for case in cases if fold_of(case.site, FOLDS) == fold]
        weights = fit([case for case in cases if fold_of(case.site, FOLDS) != fold])
        taken += [worth_taken(case, weights) for case in held]
    best = np.mean([max(case.worth) for case in cases])
    print(f"{len(cases)} examples. On sites left out, worth is {np.mean(taken):.3f}; at best, {best:.3f}.")


def fit_examples(folders: Sequence[Path]) -> None:
    """Each of the folders is a site."""
    cases = [case for site in map(Site.read, folders) for case in cases_of(site)]
    if any(max(case.worth) >= USEFUL for case in cases):
        report(cases)
        WEIGHTS.write_text(json.dumps(fit(cases), indent=1) + "\n")
