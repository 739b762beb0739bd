"""Labelled pages as examples for the model of meaning: a field, its rivals, and which of them are right."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import reduce
from operator import or_
from pathlib import Path
from unittest.mock import patch

import numpy as np

from fitting.labelled import LabelledPage, about_site, host, read_lines
from fitting.made_up_items import ItemWriter
from sitesift.errors import SitesiftError
from sitesift.extraction.choosing import columns
from sitesift.extraction.learning import learn
from sitesift.extraction.markup.metadata import LD, subject_type
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.meaning.field import Field
from sitesift.extraction.meaning.located import page_record, samples_of
from sitesift.extraction.meaning.question import Question
from sitesift.extraction.meaning.rivals import NAMES, Contest, Rivals
from sitesift.extraction.meaning.spots import Spot
from sitesift.extraction.meaning.table_sample import ColumnSample, TableSample
from sitesift.extraction.meaning.value_kinds import letters_of, value_of
from sitesift.extraction.meaning.vocabulary import ROLES, declared_rank, role_of
from sitesift.extraction.schema import Location, TableSpec
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.trees import Floats

_PAGES_LEARNED, _PAGES_JUDGED = 12, 4
_WRONG, _RIGHT = 0.3, 0.6  # F1 of a column as an attribute. Between them it teaches nothing
# Labels leave out much that a page shows, so a field that they lack counts for less as a blank.
_ABSENT_WEIGHT, _ABSENT_FROM_A_LIST, _ABSENT_ASKED = 0.25, 0.125, 3
_OF_ONE_RECORD = "price old_price sku brand availability rating review_count company location".split()
_MADE_UP_WEIGHT = 0.4
_SELDOM_LABELLED = ("title",)
_LIST_WEIGHT, _PAGES_WEIGHT = 2.5, 2.5  # of a site, against one view of a lone page
_DECLARED_WEIGHT = 0.5
_AS_OWN = 0.12  # the share of a lone page's fields that are also asked for as a user's own
_RARE = 0.15  # a family of pages lacks a field that fewer of them have
_SAID, _OWN_KEY, _AGREES = map(NAMES.index, ("said", "own_key", "agrees"))
_EVERY_ROLE = sum(role.bit for role in ROLES)


@dataclass
class Example:
    site: str
    origin: str  # the page or site, for reports
    family: str
    question: Question
    rows: Floats
    values: np.ndarray  # a number for each, equal where they say the same
    right: np.ndarray
    texts: list[str]
    weight: float
    truth: Sequence[str] | None  # None where the label is only inferred


@dataclass
class Study:
    """What takes longest: a template learned from the pages, and where its cells are."""

    template: Template | None
    located: list[list[Location]]

    @classmethod
    def of(cls, pages: Sequence[Page]) -> "Study":
        try:
            # The model that is being replaced has no say, and may not know today's features.
            with patch.object(columns, "find_roles", lambda found, *_: (list(found), None)):
                template = learn(pages, lone=True)
        except SitesiftError:
            return cls(None, [])
        return cls(template, [template.locate(page) for page in spread(pages, _PAGES_JUDGED)])


@dataclass(frozen=True)
class LonePage:
    page: LabelledPage
    family: str
    truth: dict[str, list[str]]

    def pages(self) -> list[Page]:
        return [replace(self.page.load(), url=self.page.url)]

    @property
    def name(self) -> str:
        return self.page.path.name


@dataclass(frozen=True)
class Site:
    name: str
    host: str
    sample: list[Page]
    truth: list[list[dict]]  # each page's records, as truth.jsonl has them
    attributes: list[str]
    is_partial: bool = False  # the pages have more records than the truth
    is_made_up: bool = False

    def pages(self) -> list[Page]:
        return self.sample

    @classmethod
    def read(cls, folder: Path) -> "Site":
        about, lines = about_site(folder), spread(read_lines(folder), _PAGES_LEARNED)
        pages = [LabelledPage(folder / "pages" / line["page"], "", "").load() for line in lines]
        truth = [line["records"] for line in lines]
        first = next(record for records in truth for record in records)
        attributes = [name for name in first if name not in ("url", "_also", *about.get("links", ()))]
        return cls(
            folder.name,
            host(about.get("url")) or folder.name,
            pages,
            truth,
            attributes,
            bool(about.get("partial")),
        )

    @classmethod
    def made_up(cls, seed: int) -> "Site":
        written = list(ItemWriter(seed).site())
        pages = [Page(f"https://example.com/{n}", html.encode()) for n, (html, _) in enumerate(written)]
        truth = [
            [{name: [value] * bool(value) for name, value in each.items()} for each in records]
            for _, records in written
        ]
        return cls(f"made up-{seed}", f"made up {seed}", pages, truth, list(truth[0][0]), is_made_up=True)


def lone_pages(folder: Path) -> Iterator[LonePage]:
    for line in read_lines(folder):
        if "truth" in line:
            page = LabelledPage((folder / line["file"]).resolve(), host(line["url"]), "item", line["url"])
            yield LonePage(page, line["family"], line["truth"])


def absent_by_family(pages: Sequence[LonePage]) -> dict[str, list[str]]:
    """The fields that other families are labelled with, and that this one is not and seldom declares."""
    held: dict[str, Counter[str]] = defaultdict(Counter)
    sizes = Counter[str]()
    for each in spread(pages, 200):
        keys = page_record(each.pages()[0]).metadata
        declared = {role.name for role in ROLES if any(declared_rank(key, role) for key in keys)}
        held[each.family].update(declared | set(map(role_of, each.truth)))
        sizes[each.family] += 1
    names = [role.name for role in ROLES if role.name not in ("body", "category")] + ["salary", "isbn"]
    return {family: [name for name in names if held[family][name] < _RARE * sizes[family]] for family in held}


def lone_page_examples(lone: LonePage, study: Study, absent: Sequence[str]) -> Iterator[Example]:
    """The page as it is, and without what it declares: the model must do without, and learns from it."""
    pages = lone.pages()
    specs = _in_markup(study.template, per_page=True) if study.template else []
    if study.template and specs:
        sample = samples_of(study.template, pages, study.located)[specs[0].id]
    else:
        sample = TableSample([], [page_record(pages[0])])
    declared = dict(sample.pages[0].metadata)
    asked = [(name, readings, 1.0) for name, readings in lone.truth.items()]
    labelled, subject = set(map(role_of, lone.truth)), sample.pages[0].subject
    for role in ROLES:
        keys = [key for key in declared if key.startswith(LD) and 0 < declared_rank(key, role, subject) <= 2]
        if keys and role.name not in labelled:
            asked.append((role.name, [" ".join(dict.fromkeys(declared[keys[0]]))], _DECLARED_WEIGHT))
            labelled.add(role.name)
    chance = random.Random(lone.name)
    lacking = [name for name in absent if name not in labelled]
    asked += [(name, [], _ABSENT_WEIGHT) for name in chance.sample(lacking, min(len(lacking), _ABSENT_ASKED))]
    # Half of the masked pages keep their `meta` tags, as a page does whose scripts were stripped.
    masked = (
        {key: each for key, each in declared.items() if not key.startswith(LD)}
        if chance.random() < 0.5
        else {}
    )
    for suffix, metadata in (("", declared), (" masked", masked))[: 1 + (masked != declared)]:
        sample.pages[0].metadata, sample.pages[0].subject = metadata, subject_type(metadata)
        left = [each for each in sample.columns if _is_left(each, declared.keys() - metadata.keys())]
        contest = TableSample(left, sample.pages).page_contest(0, _EVERY_ROLE)
        for name, readings, weight in asked:
            question = Question.of(Field(name))
            rivals = contest.rivals(question)
            right = np.array([_is_true(contest.spots[at], readings, question) for at in rivals.places], bool)
            kept = (
                right | (rivals.rows[:, _SAID] < 1)
                if weight == _ABSENT_WEIGHT and not question.is_role
                else None
            )
            if weight == _DECLARED_WEIGHT and not right.any():
                continue
            truth = readings if weight == 1 else None
            about = lone.page.site, lone.name, lone.family + suffix
            yield _example(about, question, contest, rivals, right, kept, weight, truth)
            # A value that is labelled or declared also shows how a field of the user's own is found.
            if (
                question.is_role
                and chance.random() < _AS_OWN
                and (rivals.rows[right][:, [_SAID, _OWN_KEY]] >= 1).any()
            ):
                as_own = replace(question, is_role=False)
                rivals = contest.rivals(as_own)
                right = np.array(
                    [_is_true(contest.spots[at], readings, question) for at in rivals.places], bool
                )
                yield _example(about, as_own, contest, rivals, right, None, _DECLARED_WEIGHT, None)


def _in_markup(template: Template, *, per_page: bool) -> list[TableSpec]:
    specs = (spec for spec in template.tables if (spec.per == "page") == per_page)
    return [spec for spec in specs if not per_page or spec.id in template.engine.tables]


def _is_left(column: ColumnSample, masked: set[str]) -> bool:
    return all(cell.source not in masked for cell in column.cells.values())


def _is_true(spot: Spot, readings: Sequence[str], question: Question) -> bool:
    kind = question.kind
    value = value_of(spot.text, kind)
    for reading in readings:
        true = value_of(f"{reading} min" if kind == "duration" and reading.isdigit() else reading, kind)
        if isinstance(value, date) and isinstance(true, date):
            if abs(value.toordinal() - true.toordinal()) <= 1:  # time zones
                return True
        elif value not in (None, "") and value == true:
            return kind != "prose" or abs(len(letters_of(spot.text)) - len(letters_of(reading))) < 0.05 * len(
                reading
            )
    return False


def _example(
    about: tuple[str, str, str],
    question: Question,
    contest: Contest,
    rivals: Rivals,
    right: np.ndarray,
    kept: np.ndarray | None,
    weight: float,
    truth: Sequence[str] | None,
) -> Example:
    at = np.arange(len(right)) if kept is None else np.flatnonzero(kept)
    numbers = {value: number for number, value in enumerate(dict.fromkeys(rivals.values))}
    values = np.array([numbers[value] for value in rivals.values], np.intp)
    texts = [
        f"{spot.text[:60]} {spot.source}" for spot in (contest.spots[rivals.places[each]] for each in at)
    ]
    return Example(*about, question, rivals.rows[at], values[at], right[at], texts, weight, truth)


def site_examples(site: Site, study: Study, pool: Counter[str]) -> Iterator[Example]:
    """`pool` counts the sites that have each attribute."""
    if study.template is None:
        return
    pages = spread(site.pages(), _PAGES_JUDGED)
    truth = spread(site.truth, _PAGES_JUDGED)
    samples = samples_of(study.template, pages, study.located)
    attributes = site.attributes
    about = site.host, site.name, site.name.partition("-")[0]
    own = {role_of(name) or name for name in attributes}
    others = sorted(
        name for name in pool if not Question.of(Field(name)).is_role and (role_of(name) or name) not in own
    )
    absent = [role.name for role in ROLES if role.name not in own and role.name not in _SELDOM_LABELLED]
    absent += ["title"] * ("body" in own and "title" not in own)
    absent += random.Random(site.name).sample(others, min(len(others), _ABSENT_ASKED))
    questions = [Question.of(Field(name)) for name in (*attributes, *absent)]
    # A role's attribute also shows how a field of the user's own is found.
    questions += [replace(each, is_role=False) for each in questions[: len(attributes)] if each.is_role]
    is_detail = max(map(len, truth)) == 1
    specs = _in_markup(study.template, per_page=is_detail)
    if not specs:
        return
    if is_detail:
        wanted = reduce(or_, (each.concepts for each in questions))
        sample = samples[specs[0].id]
        judged = [_page_labels(sample, row, wanted, records[0]) for row, records in enumerate(truth)]
        weight = _PAGES_WEIGHT / len(judged)
    else:
        fits = {spec.id: _fits(site, study, spec.id, truth) for spec in specs}
        best = max(
            specs, key=lambda spec: sum(max(each.values(), default=0) for each in fits[spec.id].values())
        )
        judged = [_list_labels(samples[best.id], [each.id for each in best.columns], fits[best.id])]
        weight = _LIST_WEIGHT
        yield from _list_page_examples(about, pages[0], questions)
    if site.is_made_up:
        weight *= _MADE_UP_WEIGHT
    true = {
        name: [" ".join(r[name]) for records in truth for r in records if r[name]][:3] for name in attributes
    }
    for contest, agreement in judged:
        examples = _site_examples(about, questions, contest, agreement, true, weight, pool)
        if site.is_made_up:  # its labels leave nothing out
            yield from (replace(each, weight=weight, truth=None) for each in examples)
            continue
        yield from examples
        if is_detail:
            continue
        # Many sites have no words in their classes, and any may lack a field.
        for name in attributes:
            rest = [at for at in range(len(contest.spots)) if agreement(name, at) <= _WRONG]
            lacking = Contest([contest.spots[at] for at in rest], len(rest))
            asked = [each for each in questions if each.field.name == name]
            yield from _site_examples(about, asked, lacking, lambda name, at: 0, {}, weight / 2, pool)
        for record in {spot.record for spot in contest.spots}:
            for box in record.boxes.values():
                box.marks, box.icon, box.concepts, box.inherited = "", "", 0, 0
        unmarked = Contest([replace(spot, name="") for spot in contest.spots], len(contest.spots))
        roles = [each for each in questions if each.is_role]
        for example in _site_examples(about, roles, unmarked, agreement, true, weight / 3, pool):
            yield replace(example, truth=None)


def _list_page_examples(
    about: tuple[str, str, str], page: Page, questions: Sequence[Question]
) -> Iterator[Example]:
    """The price or the author of a list's first record is not its page's."""
    contest = TableSample([], [page_record(page)]).page_contest(0, _EVERY_ROLE)
    for question in questions:
        if question.is_role and question.concept and question.concept.name in _OF_ONE_RECORD:
            rivals = contest.rivals(question)
            right, kept = np.zeros(len(rivals.places), bool), ~rivals.rows[:, [_OWN_KEY, _AGREES]].any(axis=1)
            yield _example(about, question, contest, rivals, right, kept, _ABSENT_WEIGHT, None)


def _site_examples(
    about: tuple[str, str, str],
    questions: Sequence[Question],
    contest: Contest,
    agreement: Callable[[str, int], float],
    true: dict[str, list[str]],
    weight: float,
    pool: Counter[str],
) -> Iterator[Example]:
    is_list = not about[2].startswith("made up") and not any(
        spot.record.is_page for spot in contest.spots[:1]
    )
    absent_weight = _ABSENT_FROM_A_LIST if is_list else _ABSENT_WEIGHT
    for question in questions:
        name = question.field.name
        rivals = contest.rivals(question)
        agreements = np.array([agreement(name, at) if name in true else 0 for at in rivals.places])
        right = agreements >= _RIGHT
        is_named = (rivals.rows[:, _SAID] >= 0.5) & ~right.any() & (not about[2].startswith("made up"))
        is_declared = rivals.rows[:, [_OWN_KEY, _AGREES]].any(axis=1)
        kept = right | ((agreements <= _WRONG) & ~is_named & ~is_declared)
        its = weight if right.any() else weight * absent_weight
        if not question.concept or question.concept.role != question.is_role:
            # Else any unknown word comes to mean what the commonest one does.
            its /= max(1, pool[name]) ** 0.5
        truth = true.get(name) if question == Question.of(question.field) else None
        yield _example(about, question, contest, rivals, right, kept, its, truth)


def _readings(record: dict, name: str) -> set[str]:
    texts = [" ".join(record[name]), *record.get("_also", {}).get(name, ())]
    return set(map(letters_of, texts)) - {""}


def _spellings(text: str) -> list[str]:
    """A word more at either end is allowed: "by", "reviews"."""
    words = text.split() or [""]
    cuts = [words, words[1:] * words[0].strip(":").isalpha(), words[:-1] * words[-1].isalpha()]
    return [letters_of("".join(each)) for each in cuts]


def _is_most_of(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return short in long and len(short) > 0.85 * len(long)


def _page_labels(sample: TableSample, row: int, wanted: int, record: dict):
    contest = sample.page_contest(row, wanted)

    def agreement(name: str, at: int) -> float:
        whole, *cut = _spellings(contest.spots[at].text)
        readings = _readings(record, name)
        is_near = not readings.isdisjoint(cut) or any(_is_most_of(whole, each) for each in readings)
        return 1 if whole in readings else 0.5 * is_near

    return contest, agreement


def _list_labels(sample: TableSample, ids: Sequence[str], fits: dict[str, dict[str, float]]):
    contest, places = sample.list_contest()

    def agreement(name: str, at: int) -> float:
        fit = fits[name].get(ids[places[at]], 0)
        return fit if fit > 0.85 * max(fits[name].values(), default=0) else min(fit, (_WRONG + _RIGHT) / 2)

    return contest, agreement


def _fits(
    site: Site, study: Study, table: str, truth: Sequence[Sequence[dict]]
) -> dict[str, dict[str, float]]:
    """By attribute and column, F1 of the one as the other."""
    cells: dict[str, dict[int, list[list[str]]]] = defaultdict(lambda: defaultdict(list))
    for number, locations in enumerate(study.located):
        for at in locations:
            if at.table == table:
                cells[at.column][number].append(
                    _spellings(at.value if isinstance(at.value, str) else " ".join(at.value))
                )
    fits: dict[str, dict[str, float]] = {}
    for name in site.attributes:
        readings = [[each for record in records if (each := _readings(record, name))] for records in truth]
        fits[name] = {}
        for column, by_page in cells.items():
            hits = size = 0
            for number, true in enumerate(readings):
                left = Counter(form for each in true for form in each)
                for spellings in by_page[number]:
                    if hit := next((form for form in spellings if left[form] > 0), None):
                        left[hit] -= 1
                        hits += 1
                size += len(true) + (
                    min(len(true), len(by_page[number])) if site.is_partial else len(by_page[number])
                )
            fits[name][column] = min(1, 2 * hits / max(1, size))
    return fits
