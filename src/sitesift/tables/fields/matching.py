"""Choosing, for each kind of page, the table and the columns that hold the fields."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from math import log
from urllib.parse import unquote

from sitesift.errors import InputError, SitesiftError
from sitesift.extraction.edits import checked
from sitesift.extraction.learning import learn
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.meaning.field import Field, Offer
from sitesift.extraction.meaning.judging import SURE
from sitesift.extraction.meaning.nearness import has_word_model
from sitesift.extraction.meaning.question import Question
from sitesift.extraction.schema import Column, TableSpec
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.sources.input_pages import PageRef
from sitesift.tables.fields.offers import Offers, offers_by_table
from sitesift.tables.matching import gist
from sitesift.wording import counted

_PAGES_JUDGED = 8
_OTHER_TABLE = 0.5  # what a table counts for beside the main one
_AS_GOOD = 0.6  # another kind of page on the same site must hold this share of what the best one does
_SIZE = 0.03  # of two kinds that hold as much, the one with more pages is taken
_SAME_ITEMS = 0.3  # two tables of one site that share this much of a field's values list the same items
_DISTINCT = 0.6
_WORTH_A_MENTION = 0.1

# For a site and one of its templates: by field, the column that the user chose, or None for a blank.
Pinned = Callable[[str, Template], Mapping[str, Column | None]]


@dataclass(slots=True)
class Match:
    """One kind of page's part of the table."""

    site: str
    template: Template
    pages: Sequence[PageRef]
    spec: TableSpec  # the table that gives the rows
    taken: dict[str, Offer]  # by field; with a row for each page, also columns of that page's lists
    score: float
    offers: Offers = field(default_factory=dict)
    note: str = field(default="", repr=False)

    @property
    def specs(self) -> list[TableSpec]:
        return list({spec.id: spec for spec in (self.spec, *(c.spec for c in self.taken.values()))}.values())


def match_fields(
    asked: Sequence[Field | str],
    learned: Sequence[tuple[str, Template, Sequence[PageRef]]],
    pinned: Pinned = lambda site, template: {},
) -> list[Match]:
    """The best kinds of page of each site, or for a site that holds no field, a match with nothing taken.

    The choices are noted in the templates, and hold in later runs.
    """
    questions = [Question.of(Field(each) if isinstance(each, str) else each) for each in asked]
    if len({checked(each.field.name).casefold() for each in questions}) < len(questions):
        raise InputError("A field is named twice in --fields. Name each once.")
    learned = [each for each in learned if each[2]]
    matches = []
    for site, (_, template, refs) in zip(site_names(learned), learned, strict=True):
        pages = [ref.load() for ref in spread(refs, _PAGES_JUDGED)]
        settled = _settled(questions, template) | dict(pinned(site, template))
        matches.append(Match(site, template, refs, *_best_table(questions, template, pages, settled)))
    known = {site for site, _, _ in learned}
    kept: dict[str, list[Match]] = {}
    passed_over = Counter[str]()
    for match in sorted(matches, key=lambda each: -each.score * (1 + _SIZE * log(len(each.pages)))):
        better = kept.setdefault(match.site, [])
        if any(_is_covered(match, other, match.site in known) for other in better):
            passed_over[match.site] += len(match.pages)
        else:
            _settle(match, questions)
            better.append(match)
    for site, count in passed_over.items():
        kept[site][
            0
        ].note += f" Not used: {counted(count, 'page')} of other kinds, with fewer fields or the same items."
    return [match for site in sorted(kept) for match in kept[site]]


def share_held(fields: Sequence[str], pages: Sequence[Page]) -> float:
    """How many of the fields these pages, which are of one kind, seem to hold, from 0 to 1."""
    try:
        template = learn(pages, lone=True)
    except SitesiftError:
        return 0
    questions = [Question.of(Field(name)) for name in fields]
    return len(_best_table(questions, template, spread(pages, _PAGES_JUDGED), {})[1]) / len(fields)


def _settled(questions: Sequence[Question], template: Template) -> dict[str, Column | None]:
    """The columns that were taught, or chosen in an earlier run."""
    taught, earlier = {hint.name.casefold() for hint in template.hints}, template.notes.get("fields", {})
    settled: dict[str, Column | None] = {}
    for name in (question.field.name for question in questions):
        for spec in template.tables:
            for column in spec.columns:
                if name.casefold() in taught:
                    is_chosen = column.name.casefold() == name.casefold()
                else:
                    is_chosen = [spec.name, column.name] == earlier.get(name)
                if is_chosen:
                    settled.setdefault(name, column)
    return settled


def _best_table(
    questions: Sequence[Question],
    template: Template,
    pages: Sequence[Page],
    settled: Mapping[str, Column | None],
) -> tuple[TableSpec, dict[str, Offer], float, Offers]:
    by_table = offers_by_table(questions, template, pages, settled)
    choices = []
    for spec in template.tables:
        offers = by_table[spec.id]
        taken = {name: its[0] for name, its in offers.items() if its and its[0].confidence >= SURE}
        # A chosen column outweighs all the other fields, so its table is the one that is taken.
        own = [
            offer.confidence * (len(questions) if name in settled else 1)
            for name, offer in taken.items()
            if offer.spec is spec
        ]
        score = sum(own) * (1 if spec is template.tables[0] else _OTHER_TABLE)
        choices.append((spec, taken if own else {}, score, offers))
    return max(choices, key=lambda choice: choice[2])


def _settle(match: Match, questions: Sequence[Question]) -> None:
    for each in match.taken.values():
        each.spec.hidden = False
    match.template.notes["fields"] = {
        name: [each.spec.name, each.column.name] for name, each in match.taken.items()
    }
    said = [f"{name} from {_described(each)}" for name, each in match.taken.items()]
    match.note = f"{match.site}, table {match.spec.name}: {'; '.join(said) or 'no field was found'}."
    blank = [each for each in questions if each.field.name not in match.taken]
    if not blank:
        return
    names = [_with_its_best_offer(each.field.name, match) for each in blank]
    match.note += (
        f" Left blank: {', '.join(names)}; point one out with --example {blank[0].field.name}=VALUE."
    )
    if not all(each.is_role for each in blank) and not has_word_model():
        match.note += " The model of word meanings could not be loaded."


def _described(offer: Offer) -> str:
    return f"{offer.column.name} ({offer.values[0][:30]!r})" if offer.values else offer.column.name


def _with_its_best_offer(name: str, match: Match) -> str:
    offers = [
        each for each in match.offers.get(name, ()) if each.confidence >= _WORTH_A_MENTION and each.values
    ]
    return (
        f"{name} (perhaps {' or '.join(repr(each.values[0][:30]) for each in offers[:2])})"
        if offers
        else name
    )


def _is_covered(match: Match, better: Match, one_site: bool) -> bool:
    """Whether a kind of page adds nothing to a better one. Saved pages in one folder may be of many sites."""
    if not match.taken or (
        one_site and (match.spec.per != better.spec.per or match.score < _AS_GOOD * better.score)
    ):
        return True
    shared = [
        name
        for name, each in match.taken.items()
        if name in better.taken and len(set(each.values)) > _DISTINCT * len(each.values)
    ]
    return match.spec.per != better.spec.per and any(
        _overlap(_words(match.taken[name]), _words(better.taken[name])) >= _SAME_ITEMS for name in shared
    )


def _words(offer: Offer) -> set[str]:
    """Its values, less short figures, which are equal by chance."""
    return {each for each in map(gist, offer.values) if len(each) > 7 or not each[:1].isdigit()}


def _overlap(own: set[str], others: set[str]) -> float:
    return len(own & others) / (len(own) + 1)


def site_names(learned: Sequence[tuple[str, Template, Sequence[PageRef]]]) -> list[str]:
    """Saved pages that do not name their site go by the first folder that tells them from the others."""
    paths = [unquote(refs[0].url).split("/")[:-1] for _, _, refs in learned]
    unnamed = [path for path, (site, _, _) in zip(paths, learned, strict=True) if not site]
    shared = len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*unnamed, strict=False))))
    return [
        site or (path[: shared + 1] or ["pages"])[-1]
        for path, (site, _, _) in zip(paths, learned, strict=True)
    ]
