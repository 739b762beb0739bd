"""`--example` and `--select`: teaching each hint to the template whose pages show it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from sitesift.errors import InputError
from sitesift.extraction.edits import checked
from sitesift.extraction.examples.places import Place, shortened
from sitesift.extraction.examples.proposing import Proposal
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.schema import Hint
from sitesift.extraction.teaching import MOST_PAGES, Lesson, Taught, measure, put_first
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.sources.input_pages import PageRef
from sitesift.tables.showing import pages_named, pages_showing, readable_pages
from sitesift.wording import listed


class On(NamedTuple):
    """An example or a selector, with the page or the site that it is from."""

    value: str
    page: str


Examples: TypeAlias = Mapping[str, str | On | Sequence[str | On]]

NEWLY_TAUGHT = "newly_taught"  # a note of a template: names that --fields has not yet taken up
_SHOWN_VALUES, _SHOWN_PLACES = 3, 3


class Learned(NamedTuple):
    """A template, with the pages that it reads."""

    site: str
    template: Template
    pages: Sequence[PageRef]


@dataclass(slots=True)
class Teaching:
    taught: list[tuple[Template, Taught]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # each column's first values, and how often it is filled
    missing: list[str] = field(default_factory=list)  # a line for each hint that made no column
    places: dict[str, list[Place]] = field(default_factory=dict)  # by name, those that show its example


def hints_of(examples: Examples | None, selectors: Examples | None = None, on: str = "") -> list[Hint]:
    """`on` is for those that do not say where they are from."""
    hints = [
        Hint(name, example=" ".join(value.split()), on=page) for name, value, page in _each(examples, on)
    ]
    hints += [Hint(name, selector=css.strip(), on=page) for name, css, page in _each(selectors, on)]
    if blank := [hint.name for hint in hints if not (hint.example or hint.selector)]:
        raise InputError(f"The example or selector for {blank[0]} is blank. Give a value that a page shows.")
    if on and not hints:
        raise InputError("--on says where an --example or a --select is from. Give one before it.")
    return hints


def _each(given: Examples | None, on: str) -> Iterator[tuple[str, str, str]]:
    for name, values in (given or {}).items():
        for each in values if isinstance(values, list | tuple) and not isinstance(values, On) else [values]:
            value, page = each if isinstance(each, On) else (each, on)
            yield checked(name), str(value), str(page).strip()


@dataclass(eq=False)
class _Pupil:
    """A template that some of the hints may be for."""

    learned: Learned
    pages: list[Page]
    hints: dict[Hint, Hint]  # as it knows them, with `on` as a URL where that is one page; and as given
    lesson: Lesson
    taught: list[Taught] = field(default_factory=list)


def apply_hints(
    hints: Sequence[Hint],
    learned: Sequence[tuple[str, Template, Sequence[PageRef]]],
    at: str = "",
    tables: Collection[str] | None = None,
    *,
    again: bool = False,
) -> Teaching:
    """Edit the templates. An example goes to one of them, and a selector to each in which it finds something.

    Without `again`, a hint is used once: by next week its value may be elsewhere, such as in the old price.
    `at` is a CSS path in the first page, around the value meant. Only `tables`, by name, are taught.
    """
    every, teaching = [Learned._make(each) for each in learned], Teaching()
    fresh = [hint for hint in hints if again or not any(hint in each.template.hints for each in every)]
    if used := [hint.name for hint in hints if hint not in fresh]:
        teaching.notes.append(
            f"The same was given before for {listed(dict.fromkeys(used), 10)}, so nothing changes."
        )
    pupils = _pupils(fresh, every, at, tables)
    waiting = _teach_examples([hint for hint in fresh if hint.example], pupils, teaching, is_pointed=bool(at))
    for hint in (hint for hint in fresh if hint.selector):
        made = [(pupil, pupil.lesson.select(hint)) for pupil in pupils if hint in pupil.hints.values()]
        for pupil, taught in made:
            pupil.taught += [taught] if taught else []
        waiting += [] if any(taught for _, taught in made) else [hint]
    for pupil in pupils:
        template = pupil.learned.template
        template.hints[:] = [
            replace(h, on=pupil.hints[h].on) if h in pupil.hints else h for h in template.hints
        ]
        put_first(template, pupil.taught, fresh)
        measure(template, pupil.pages, pupil.taught)
        for taught in pupil.taught:
            for design in _other_designs(taught, pupil.learned, every):
                if pages := readable_pages(design.template, spread(design.pages, MOST_PAGES)):
                    Lesson(design.template, [*pages.values()]).copy(taught, template)
            teaching.taught.append((template, taught))
            template.notes[NEWLY_TAUGHT] = sorted({*template.notes.get(NEWLY_TAUGHT, ()), taught.name})
            teaching.notes.append(_note(taught))
    teaching.missing += [_not_found(hint, every, tables) for hint in waiting]
    return teaching


def _pupils(
    hints: Sequence[Hint], learned: Sequence[Learned], at: str, tables: Collection[str] | None
) -> list[_Pupil]:
    named = {on: [pages_named(on, each.site, each.pages) for each in learned] for on in {h.on for h in hints}}
    pupils = []
    for number, each in enumerate(learned if hints else ()):
        ids = None if tables is None else {spec.id for spec in each.template.tables if spec.name in tables}
        homes = {hint: refs for hint in hints if (refs := named[hint.on][number])}
        if ids == set() or not homes:
            continue
        pages, shown = pages_showing(each.template, homes, each.pages, first=bool(at))
        own = {
            replace(hint, on=refs[0].url) if hint.on and hint.example and len(refs) == 1 else hint: hint
            for hint, refs in homes.items()
            if hint in shown or hint.selector or at
        }
        if own and pages:
            pupils.append(_Pupil(each, pages, own, Lesson(each.template, pages, ids, at)))
    return pupils


def _teach_examples(
    hints: Sequence[Hint], pupils: Sequence[_Pupil], teaching: Teaching, *, is_pointed: bool
) -> list[Hint]:
    """The template that holds most of them takes those, and so on. Returns those that none holds."""
    waiting = list(hints)
    while offers := _offers(waiting, pupils):
        (pupil, proposal), *others = offers
        for name, choice in list(proposal.choices.items()):
            given = [pupil.hints[each.hint] for each in choice.examples]
            waiting = [hint for hint in waiting if hint not in given]
            places = teaching.places[name] = pupil.lesson.places(proposal, name)
            is_sure = choice.is_sure
            for other, rival in others:
                if name in rival.choices and other.hints[rival.choices[name].examples[-1].hint] in given:
                    places += other.lesson.places(rival, name)
                    is_sure &= not _is_rival(name, (pupil, proposal), (other, rival))
            if not (is_sure or is_pointed):
                del proposal.choices[name]
                teaching.missing.append(_in_doubt(given[-1], places))
        if proposal.choices:
            taught = pupil.lesson.accept(proposal)
            pupil.taught = [each for each in pupil.taught if each.name not in proposal.choices] + taught
    return waiting


def _offers(hints: Sequence[Hint], pupils: Sequence[_Pupil]) -> list[tuple[_Pupil, Proposal]]:
    """The best first. A template that was taught a name before is the one that a new example corrects."""

    def merit(offer: tuple[_Pupil, Proposal]) -> tuple[object, ...]:
        pupil, proposal = offer
        best = [choice.places[0] for choice in proposal.choices.values()]
        evidence = [sum(each) for each in zip(*(option.evidence for option in best), strict=True)]
        return len(best), evidence, sum(option.score for option in best) + len(pupil.learned.pages) ** 0.25

    own = ((pupil, [mine for mine, given in pupil.hints.items() if given in hints]) for pupil in pupils)
    offers = ((pupil, pupil.lesson.propose(its)) for pupil, its in own)
    return sorted(((pupil, proposal) for pupil, proposal in offers if proposal), key=merit, reverse=True)


def _is_rival(name: str, best: tuple[_Pupil, Proposal], other: tuple[_Pupil, Proposal]) -> bool:
    """One site's list and its items' pages show the same titles. Two sites never mean the same place."""
    (pupil, proposal), (other_pupil, rival) = best, other
    if len(rival.choices) < len(proposal.choices):
        return False
    choice, option = proposal.choices[name], rival.choices[name].places[0]
    if pupil.learned.site != other_pupil.learned.site:
        return option.evidence[:3] >= choice.places[0].evidence[:3]
    mine, its = (set(each.way.letters.values()) for each in (choice.places[0], option))
    is_same_column = (
        2 * len(mine & its) > min(len(mine), len(its)) > 2 or proposal.spec.name == rival.spec.name
    )
    wanted = choice.examples[-1].wanted
    return wanted.is_figure and not is_same_column and choice.places[0].is_doubted_for(option, wanted)


def _other_designs(taught: Taught, home: Learned, learned: Sequence[Learned]) -> list[Learned]:
    """Several designs of a page fill one table, by the names of their columns."""
    return [
        each
        for each in learned
        if each.site == home.site and each is not home
        if any(spec.name == taught.table.name for spec in each.template.tables)
    ]


def _note(taught: Taught) -> str:
    name, first = taught.name, ", ".join(repr(shortened(value)) for value in taught.values[:_SHOWN_VALUES])
    note = f"{taught.table.name}: {name} is filled in {taught.filled:.0%} of the sampled rows: {first}."
    if not taught.is_new:
        note += " It held that value already, so nothing changed."
    if taught.renamed:
        note += f" That was the column {taught.renamed}, which is renamed."
    if taught.displaced:
        note += f" The column that was called {name} is now {taught.displaced}."
    if taught.others:
        places = "; ".join(map(str, taught.others[:_SHOWN_PLACES]))
        note += (
            f" The value is also in: {places}. To choose one, give another --example {name}=VALUE from it."
        )
    return note


def _in_doubt(hint: Hint, places: Sequence[Place]) -> str:
    options = "; ".join(f"({n}) {place}, on {place.page}" for n, place in enumerate(places, 1))
    return (
        f"Several places show {shortened(hint.example)!r}, so none was named {hint.name}: {options}. "
        f"To choose, add a second --example {hint.name}=VALUE from another row, or --on PAGE."
    )


def _not_found(hint: Hint, learned: Sequence[Learned], tables: Collection[str] | None) -> str:
    if hint.on and not any(pages_named(hint.on, each.site, each.pages) for each in learned):
        sites = listed(dict.fromkeys(each.site for each in learned if each.site), 10)
        return (
            f"--on {hint.on} is no page or site that is in a table, so there is no {hint.name}. "
            f"Give a page's address or file{sites and f', or one of: {sites}'}."
        )
    where = (f" of {' or '.join(tables)}" if tables else "") + (f" on {hint.on}" if hint.on else "")
    if hint.selector:
        return f"The selector {hint.selector!r} finds nothing in a row{where}, so there is no {hint.name}."
    return (
        f"No column{where} holds {shortened(hint.example, 80)!r}, so none was named {hint.name}. "
        "Copy the whole value as a page shows it."
    )
