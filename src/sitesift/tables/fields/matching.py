"""Choosing, for each kind of page, the table and the columns that hold the fields."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from math import log
from urllib.parse import unquote

import numpy as np

from sitesift.embedding import Floats
from sitesift.errors import SitesiftError
from sitesift.extraction.edits import checked
from sitesift.extraction.learning import learn
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.meaning.field import Field, Offer
from sitesift.extraction.schema import Column, TableSpec
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.sources.input_pages import PageRef
from sitesift.tables.carry_edits import sample_rows
from sitesift.tables.fields.candidates import Candidate, candidates_of
from sitesift.tables.fields.scoring import has_embedding, odds_of
from sitesift.tables.matching import gist
from sitesift.wording import counted

SAMPLE_PAGES = 12
# Under this likelihood a field stays blank.
_LIKELY = 0.3
# The odds of a column that was taught, or chosen in an earlier run.
_SETTLED = 1e12
# How much a column's odds rise if other sites gave all its values for the field.
_LENT = 100
_ROUNDS = 8
# What a table counts for beside the main one.
_OTHER_TABLE = 0.5
# What a list's column counts for in its page's row.
_INNER = 0.2
# A match this likely lends its values to other sites.
_SURE = 0.6
# Another kind of page on the same site must hold this share of what the best one does.
_AS_GOOD = 0.6
# Of two kinds that hold as much, the one with more pages is taken.
_SIZE = 0.03
# Two tables of one site that share this much of a field's values list the same items.
_SAME_ITEMS = 0.3

Scores = dict[str, list[float]]  # by field, the odds of each candidate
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
    offers: dict[str, list[Offer]] = field(default_factory=dict)  # by field, the likeliest first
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
    fields = [each if isinstance(each, str) else each.name for each in asked]
    if len({checked(name).casefold() for name in fields}) < len(fields):
        raise SitesiftError("A field is named twice in --fields. Name each once.")
    learned = [each for each in learned if each[2]]
    scored = [
        _scored(fields, template, [ref.load() for ref in spread(refs, SAMPLE_PAGES)])
        for _, template, refs in learned
    ]

    for site, (_, template, _), (candidates, scores) in zip(
        _site_names(learned), learned, scored, strict=True
    ):
        for name, column in pinned(site, template).items():
            scores[name] = [_SETTLED * (each.column is column) for each in candidates]

    def choose() -> list[Match]:
        return [
            Match(site, template, refs, *best_table(template, *pair), _offers(*pair))
            for site, (_, template, refs), pair in zip(_site_names(learned), learned, scored, strict=True)
        ]

    first = choose()
    for own, (candidates, scores) in zip(first, scored, strict=True):
        for name in fields:
            others = [
                m.taken[name]
                for m in first
                if m is not own and name in m.taken and m.score >= _SURE * len(m.taken)
            ]
            lent = {value for each in others for value in _words(each)}
            scores[name] = [
                odds * _LENT ** _overlap(_words(c), lent)
                for c, odds in zip(candidates, scores[name], strict=True)
            ]
    known = {site for site, _, _ in learned}
    kept: list[Match] = []
    passed_over = Counter[str]()
    for match in sorted(choose(), key=lambda each: -each.score * (1 + _SIZE * log(len(each.pages)))):
        if any(_is_covered(match, other, match.site in known) for other in kept if other.site == match.site):
            passed_over[match.site] += len(match.pages)
        else:
            _settle(match, fields)
            kept.append(match)
    for match in kept:
        if count := passed_over.pop(match.site, 0):
            match.note += (
                f" Not used: {counted(count, 'page')} of other kinds, with fewer fields or the same items."
            )
    return sorted(kept, key=lambda match: match.site)


def _offers(candidates: Sequence[Candidate], scores: Scores) -> dict[str, list[Offer]]:
    offers = {}
    for name, odds in scores.items():
        best = sorted(zip(odds, candidates, strict=True), key=lambda pair: -pair[0])[:3]
        offers[name] = [Offer(c.spec, c.column, c.values, own / (1 + sum(odds))) for own, c in best if own]
    return offers


def share_held(fields: Sequence[str], pages: Sequence[Page]) -> float:
    """How many of the fields these pages, which are of one kind, seem to hold, from 0 to 1."""
    try:
        template = learn(pages, lone=True)
    except SitesiftError:
        return 0
    return len(best_table(template, *_scored(fields, template, pages))[1]) / len(fields)


def best_table(
    template: Template, candidates: Sequence[Candidate], scores: Mapping[str, Sequence[float]]
) -> tuple[TableSpec, dict[str, Offer], float]:
    """The table whose columns are likeliest, with each column going to one field at most."""
    choices = []
    taught = {hint.name.casefold() for hint in template.hints}
    for spec in template.tables:
        # A page's one row may gather a list, such as its ingredients. Columns of equal values are one choice.
        twins = defaultdict[tuple[str, ...], list[int]](list)
        for place, each in enumerate(candidates):
            if each.spec is spec or spec.per == "page":
                twins[tuple(each.values)].append(place)
        counts = [1 if each.spec is spec else _INNER for each in candidates]
        rivals, names = list(twins.values()), list(scores)
        shares = _shares(
            np.array([[sum(scores[name][n] * counts[n] for n in each) for each in rivals] for name in names])
        )
        taken: dict[str, Offer] = {}
        total = 0.0
        while shares.max(initial=0) >= _LIKELY:
            row, rival = divmod(int(shares.argmax()), len(rivals))
            name = names[row]
            place = max(rivals[rival], key=lambda n: (candidates[n].spec is spec, scores[name][n]))
            best = candidates[place]
            taken[name] = Offer(best.spec, best.column, best.values, float(shares[row, rival]))
            # A taught column outweighs all the other fields, so its table is the one that is taken.
            weight = len(names) if name.casefold() in taught else 1
            total += shares[row, rival] * weight * (1 if taken[name].spec is spec else _INNER)
            shares[row] = shares[:, rival] = 0
        if own := sum(each.spec is spec for each in taken.values()):
            choices.append((total * (1 if spec is template.tables[0] else _OTHER_TABLE), own, spec, taken))
    total, _, spec, taken = max(
        choices, key=lambda choice: choice[:2], default=(0, 0, template.tables[0], {})
    )
    return spec, taken, total


def _shares(odds: Floats) -> Floats:
    """How likely each field (a row) is to be each column, given that no two share one: belief propagation."""
    free = np.ones_like(odds)
    for _ in range(_ROUNDS):
        wanted = odds * free
        claims = odds / (1 + (wanted.sum(1, keepdims=True) - wanted))
        free = 1 / (1 + (claims.sum(0) - claims))
    return np.asarray(odds * free / (1 + (odds * free).sum(1, keepdims=True)))


def _scored(
    fields: Sequence[str], template: Template, pages: Sequence[Page]
) -> tuple[list[Candidate], Scores]:
    candidates = candidates_of(template, pages, sample_rows(template, pages))
    taught, earlier = {hint.name.casefold() for hint in template.hints}, template.notes.get("fields", {})
    scores = {}
    for name in fields:
        if name.casefold() in taught:
            settled = [each.column.name.casefold() == name.casefold() for each in candidates]
        else:
            settled = [[each.spec.name, each.column.name] == earlier.get(name) for each in candidates]
        scores[name] = [_SETTLED * each for each in settled] if any(settled) else odds_of(name, candidates)
    return candidates, scores


def _settle(match: Match, fields: Sequence[str]) -> None:
    chosen = {name: match.taken[name] for name in fields if name in match.taken}
    for each in chosen.values():
        each.spec.hidden = False
    match.template.notes["fields"] = {
        name: [each.spec.name, each.column.name] for name, each in chosen.items()
    }
    said = [f"{name} from {each.column.name} ({each.values[0][:30]!r})" for name, each in chosen.items()]
    match.note = f"{match.site}, table {match.spec.name}: {'; '.join(said) or 'no field was found'}."
    if blank := [name for name in fields if name not in chosen]:
        match.note += f" Left blank: {', '.join(blank)}; point one out with --example {blank[0]}=VALUE."
        match.note += "" if has_embedding() else " The model of word meanings could not be loaded."


def _is_covered(match: Match, better: Match, one_site: bool) -> bool:
    """Whether a kind of page adds nothing to a better one. Saved pages in one folder may be of many sites."""
    if not match.taken or (
        one_site and (match.spec.per != better.spec.per or match.score < _AS_GOOD * better.score)
    ):
        return True
    shared = [
        name
        for name, each in match.taken.items()
        if name in better.taken and len(set(each.values)) > _SURE * len(each.values)
    ]
    return match.spec.per != better.spec.per and any(
        _overlap(_words(match.taken[name]), _words(better.taken[name])) >= _SAME_ITEMS for name in shared
    )


def _words(candidate: Candidate | Offer) -> set[str]:
    """Its values, less short figures, which are equal by chance."""
    return {each for each in map(gist, candidate.values) if len(each) > 7 or not each[0].isdigit()}


def _overlap(own: set[str], others: set[str]) -> float:
    return len(own & others) / (len(own) + 1)


def _site_names(learned: Sequence[tuple[str, Template, Sequence[PageRef]]]) -> list[str]:
    """Saved pages that do not name their site go by the first folder that tells them from the others."""
    paths = [unquote(refs[0].url).split("/")[:-1] for _, _, refs in learned]
    unnamed = [path for path, (site, _, _) in zip(paths, learned, strict=True) if not site]
    shared = len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*unnamed, strict=False))))
    return [
        site or (path[: shared + 1] or ["pages"])[-1]
        for path, (site, _, _) in zip(paths, learned, strict=True)
    ]
