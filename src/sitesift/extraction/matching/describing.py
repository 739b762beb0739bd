"""A learned column as a selector, which a user can read, search a page with, and edit.

It says where the column is on the usual page. Until it is edited, the more tolerant slots read it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sitesift.extraction.markup.features import as_css, is_wordy
from sitesift.extraction.markup.metadata import LD, META
from sitesift.extraction.markup.parts import Item, select
from sitesift.extraction.markup.values import CSS, FULL_TITLE, IMAGE, LINK
from sitesift.extraction.matching.compiled import css_name
from sitesift.extraction.matching.recipes import Recipe
from sitesift.extraction.matching.selectors import OWN_TEXT, selector_of
from sitesift.extraction.matching.slots import LABEL, PROSE, ROW, TEXT, Slot
from sitesift.extraction.matching.table_reader import TableLayout
from sitesift.page.parse import Element

_RECORDS_A_PAGE = 4  # on which a shorter selector is tried
_MOST_FEATURES = 2
# The element that an address is read from, where the slot only holds one.
_HOLDERS = {LINK: "a", IMAGE: "img", "@datetime": "time"}


class _Place(NamedTuple):
    steps: tuple[str, ...]  # `div.card`, `::label(size)`, `a`
    read: str


def describe_columns(table: TableLayout, bodies: Sequence[Element] = ()) -> None:
    """Give a selector to each recipe that has none. The `bodies` of some pages let it be shorter."""
    finder = table.records
    records = [
        each for body in bodies for each in (finder.find(body)[:_RECORDS_A_PAGE] if finder else [body])
    ]
    start = "body" if finder is None else ":scope" if finder.extent == "element" else ""
    places = dict(place for root in table.roots for place in _places(root, ()))

    def of_field(name: str) -> str:
        if name.startswith((CSS, LD, META)):
            return name.removeprefix(CSS)
        return _spelled(places[name], start, records) if name in places else ""

    for recipe in table.columns.values():
        recipe.selector = recipe.selector or _of_recipe(recipe, list(map(of_field, recipe.fields)))


def _of_recipe(recipe: Recipe, fields: list[str]) -> str:
    known = list(dict.fromkeys(filter(None, fields)))
    return selector_of(known, recipe) if known else ""


def _places(slot: Slot, steps: tuple[str, ...]) -> Iterator[tuple[str, _Place]]:
    for read, name in slot.reads.items():
        yield name, _Place(steps, read)
    for child in slot.children:
        if child.key in (PROSE, ROW):
            yield from _places(child, steps)
            continue
        step = _step(child, slot.children)
        yield from _places(child, (*steps, step))
        for number, position in enumerate(child.positions, 1):
            yield from _places(position, (*steps, _nth(step, number)))


def _step(slot: Slot, siblings: Sequence[Slot]) -> str:
    if slot.key == TEXT:
        return OWN_TEXT
    if slot.key.startswith(LABEL):
        return f"::label({slot.key[1:]})"
    tag, own = _tag_and_features(slot)
    telling = sorted(own, key=lambda feature: (not is_wordy(feature), feature[0] == "[", feature))
    shown = {*filter(is_wordy, telling[:_MOST_FEATURES])} or {*telling[:1]}
    unlike: set[str] = set()
    for its_tag, its in (_tag_and_features(each) for each in siblings if each is not slot):
        if its_tag == tag and shown <= its:
            if extra := own - its:
                shown.add(min(extra))
            elif extra := its - own:
                unlike.add(min(extra))
    css = css_name(tag) + "".join(as_css(feature) for feature in telling if feature in shown)
    return css + (f":not({', '.join(map(as_css, sorted(unlike)))})" if unlike else "")


def _tag_and_features(slot: Slot) -> tuple[str, set[str]]:
    """Those that all its spellings have."""
    spellings = [spelling.split() for spelling in slot.spellings] or [[""]]
    return spellings[0][0], set.intersection(*(set(each[1:]) for each in spellings))


def _nth(step: str, number: int) -> str:
    if step.startswith("::"):
        return f"{step}({number})" if step == OWN_TEXT else step
    return f"{step}:nth-of-type({number})" if step.isalnum() else f":nth-child({number} of {step})"


def _spelled(place: _Place, start: str, records: Sequence[Item]) -> str:
    if place.read.startswith(CSS):
        return place.read.removeprefix(CSS)
    steps = place.steps
    count = next((at for at, step in enumerate(steps) if step.startswith("::")), len(steps))
    selector = _shortest(steps[:count], start, records)
    for before, step in zip(("::", *steps[count:]), steps[count:], strict=False):
        selector += step if step.startswith("::") else f" {step}" if before.startswith("::") else f" > {step}"
    holder = _HOLDERS.get(place.read)
    if holder and _tag_of(steps[-1] if steps else "") != holder:
        selector += f" {holder}"
    ending = f"::attr({place.read[1:]})" if place.read.startswith("@") else ""
    return (selector.strip() or ":scope") + ("::full-text" if place.read == FULL_TITLE else ending)


def _tag_of(step: str) -> str:
    step = step.partition(" of ")[2] or step
    return step[: next((at for at, character in enumerate(step) if not character.isalnum()), None)]


def _shortest(steps: Sequence[str], start: str, records: Sequence[Item]) -> str:
    """The end of the way there, perhaps after one step further up, if it finds the same elements."""
    whole = " > ".join(filter(None, (start, *steps))) if steps else ""
    meant = [select(record, whole) for record in records] if whole else []
    if not any(meant):
        return whole
    marked = [at for at, step in enumerate(steps) if not step.partition(":")[0].isalnum()]
    for at in reversed(range(len(steps))):
        end = " > ".join(steps[at:])
        # In a whole page, a bare `p` or `a` that is alone today will not be tomorrow.
        is_telling = start != "body" or end == "h1" or any(each >= at for each in marked)
        tried = [end] if is_telling else []
        tried += [f"{steps[above]} {end}" for above in reversed(marked) if above < at - 1][:3]
        for selector in tried:
            if all(select(record, selector) == its for record, its in zip(records, meant, strict=True)):
                return selector
    return whole
