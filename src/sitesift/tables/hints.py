"""`--example` and `--select`: teaching each hint to the template whose pages show it."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from sitesift.errors import SitesiftError
from sitesift.extraction.edits import checked, find
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.schema import Hint
from sitesift.extraction.teaching import Taught, teach
from sitesift.extraction.template import Template
from sitesift.models import Page
from sitesift.page.parse import source_text
from sitesift.sources.input_pages import PageRef

Examples: TypeAlias = Mapping[str, str | Sequence[str]]

SAMPLE_PAGES = 30
# Pages that show the values are added to the sample. The search for more than one ends after _SEARCHED.
_SHOWING, _SEARCHED = 5, 300
_SHOWN_VALUES, _SHOWN_LENGTH = 3, 40
_TAG = re.compile(r"<[^<>]*>")
_WORD = re.compile(r"[^\W_]+")


class Learned(NamedTuple):
    """A template, with the pages that it reads."""

    site: str
    template: Template
    pages: Sequence[PageRef]


@dataclass(slots=True)
class Teaching:
    taught: list[tuple[Template, Taught]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # each column's first values, and how often it is filled
    missing: list[str] = field(default_factory=list)  # a line for each hint that no page bears out


def hints_of(examples: Examples | None, selectors: Mapping[str, str] | None = None) -> list[Hint]:
    hints = [
        Hint(checked(name), " ".join(value.split()))
        for name, values in (examples or {}).items()
        for value in ([values] if isinstance(values, str) else values)
    ]
    hints += [Hint(checked(name), selector=css.strip()) for name, css in (selectors or {}).items()]
    if blank := [hint.name for hint in hints if not (hint.example or hint.selector)]:
        raise SitesiftError(
            f"The example or selector for {blank[0]} is blank. Give a value that a page shows."
        )
    return hints


def apply_hints(
    hints: Sequence[Hint], learned: Sequence[tuple[str, Template, Sequence[PageRef]]], at: str = ""
) -> Teaching:
    """Edit the templates. An example goes to one of them, and a selector to each in which it finds something.

    A hint is used once: by next week its value may be in another column, such as the old price.
    `at` is a CSS path in the first page, around the value that is meant.
    """
    fresh = [hint for hint in hints if at or not any(hint in template.hints for _, template, _ in learned)]
    teaching, waiting = Teaching(), list(fresh)
    choices = [(each, *_sample(fresh, each.pages)) for each in map(Learned._make, learned) if fresh]
    names = {hint.name for hint in fresh}
    choices.sort(key=lambda c: (-len(c[2]), names.isdisjoint(hint.name for hint in c[0].template.hints)))
    for (site, template, _), pages, shown in choices:
        if not (its := [hint for hint in fresh if hint.selector or (hint in shown and hint in waiting)]):
            continue
        before = {(t.id, c.id): c.name for t in template.tables for c in t.columns}
        for taught in teach(template, pages, its, at):
            if taught.table and taught.column:
                waiting = [hint for hint in waiting if hint not in its or hint.name != taught.name]
                table = find(template.tables, taught.table, "table").name
                others = [other for home, other, _ in learned if home == site and other is not template]
                _rename_in(others, table, before.get((taught.table, taught.column)), taught.name)
                teaching.taught.append((template, taught))
                teaching.notes.append(_note(table, taught))
    teaching.missing = [
        f"No column holds {hint.example!r}, so none was named {hint.name}. Copy the value as a page shows it."
        if hint.example
        else f"The selector {hint.selector!r} finds nothing within a record, so there is no {hint.name}."
        for hint in waiting
    ]
    return teaching


def _sample(hints: Sequence[Hint], refs: Sequence[PageRef]) -> tuple[list[Page], set[Hint]]:
    """Some pages to teach from, first those that show the examples; and the examples that were seen."""
    sample = {ref: ref.load() for ref in spread(refs, SAMPLE_PAGES)}
    words = {hint: _WORD.findall(hint.example.casefold()) for hint in hints if hint.example}
    showing: list[tuple[set[Hint], Page]] = []
    seen: set[Hint] = set()
    for number, ref in enumerate(dict.fromkeys([*refs[:1], *sample, *refs]) if words else ()):
        page = sample.get(ref) or ref.load()
        if shown := _shown(words, page):
            seen |= shown
            showing.append((shown, page))
            showing.sort(key=lambda pair: -len(pair[0]))
            firsts = [next(pair for pair in showing if hint in pair[0]) for hint in seen]
            showing = [pair for place, pair in enumerate(showing) if place < _SHOWING or pair in firsts]
        if len(seen) == len(words) and number >= _SEARCHED:
            break
    return list(dict.fromkeys([*(page for _, page in showing), *sample.values()])), seen


def _shown(words: Mapping[Hint, list[str]], page: Page) -> set[Hint]:
    """The hints whose letters and figures are in the page's text or attributes, however they are parted."""
    source = html.unescape(source_text(page)).casefold()
    # Markup may split a word, but seldom most of them.
    likely = [hint for hint, each in words.items() if 2 * sum(word in source for word in each) >= len(each)]
    parted = [hint for hint in likely if hint.example.casefold() not in source]
    text = " ".join("".join(_WORD.findall(each)) for each in (_TAG.sub("", source), source)) if parted else ""
    return {hint for hint in likely if hint not in parted or "".join(words[hint]) in text}


def _rename_in(templates: Sequence[Template], table: str, old: str | None, new: str) -> None:
    """Several designs of a page fill one table, by the names of their columns."""
    for spec in (spec for template in templates for spec in template.tables if spec.name == table):
        names = {column.name: column for column in spec.columns}
        if old in names and new not in names:
            names[old].name = new


def _note(table: str, taught: Taught) -> str:
    values = (repr(v if len(v) <= _SHOWN_LENGTH else f"{v[:_SHOWN_LENGTH]}…") for v in taught.values)
    first = ", ".join(list(values)[:_SHOWN_VALUES])
    return f"{table}: {taught.name} is filled in {taught.filled:.0%} of the sampled rows: {first}."
