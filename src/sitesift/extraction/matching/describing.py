"""A learned column as a selector, which a user can read, search a page with, and edit.

It says where the column is on the usual page. Until it is edited, the more tolerant slots read it.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from sitesift.extraction.markup.features import as_css, is_wordy
from sitesift.extraction.markup.metadata import LD, META
from sitesift.extraction.markup.parts import select
from sitesift.extraction.markup.values import CSS, FULL_TITLE, IMAGE, LINK
from sitesift.extraction.matching.compiled import css_name
from sitesift.extraction.matching.labels import label_key
from sitesift.extraction.matching.records import Records
from sitesift.extraction.matching.selectors import OWN_TEXT, Selection, field_of, label_step, selector_of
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
    places = dict(place for root in table.roots for place in _places(root, ()))
    speller = _Speller(table.records, bodies)

    def of_field(name: str) -> str:
        if name.startswith((CSS, LD, META)):
            return name.removeprefix(CSS)
        return speller.spelled(places[name]) if name in places else ""

    for recipe in table.columns.values():
        if not recipe.selector and (
            fields := list(dict.fromkeys(filter(None, map(of_field, recipe.fields))))
        ):
            recipe.selector = selector_of(fields, recipe)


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
        return label_step(slot.key[1:])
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
    css = (css_name(tag) or "*") + "".join(_as_css(feature) for feature in telling if feature in shown)
    return css + (f":not({', '.join(map(_as_css, sorted(unlike)))})" if unlike else "")


def _as_css(feature: str) -> str:
    """In single quotes, which need no escape in the template's JSON."""
    css = as_css(feature)
    return css if "'" in css or "\\" in css else css.replace('"', "'")


def _tag_and_features(slot: Slot) -> tuple[str, set[str]]:
    """Those that all its spellings have."""
    spellings = [spelling.split() for spelling in slot.spellings] or [[""]]
    return spellings[0][0], set.intersection(*(set(each[1:]) for each in spellings))


def _nth(step: str, number: int) -> str:
    if step.startswith("::"):
        return f"{step}({number})" if step == OWN_TEXT else step
    return f"{step}:nth-of-type({number})" if step.isalnum() else f":nth-child({number} of {step})"


class _Speller:
    def __init__(self, finder: Records | None, bodies: Sequence[Element]) -> None:
        self._start = "body" if finder is None else ":scope" if finder.extent == "element" else ""
        self._records = [
            each for body in bodies for each in (finder.find(body)[:_RECORDS_A_PAGE] if finder else [body])
        ]
        self._text = " ".join(body.text for body in bodies[:1]).casefold()
        self._shortest = cache(self._shortest_way)

    def spelled(self, place: _Place) -> str:
        steps = tuple(map(self._as_shown, place.steps))
        # The way to the last element from which a label or its own text is taken, or else to the end.
        count = max((at for at, step in enumerate(steps) if step.startswith("::")), default=len(steps))
        selector = self._shortest(steps[:count]) + _joined(steps[count:])
        if place.read.startswith(CSS):
            return f"{selector} {place.read.removeprefix(CSS)}".strip()
        holder = _HOLDERS.get(place.read)
        if holder and _tag_of(steps[-1] if steps else "") != holder:
            selector += f" {holder}"
        ending = f"::attr({place.read[1:]})" if place.read.startswith("@") else ""
        return (selector.strip() or ":scope") + ("::full-text" if place.read == FULL_TITLE else ending)

    def _as_shown(self, step: str) -> str:
        """A label is known without its plural: `::label(review)` becomes `::label(reviews)`."""
        if not step.startswith("::label(") or '"' in step:
            return step
        key = step.removeprefix("::label(")[:-1]
        is_plural = label_key(f"{key}s") == key and 0 < self._text.count(key) <= 2 * self._text.count(
            f"{key}s"
        )
        return f"::label({key}s)" if is_plural else step

    def _shortest_way(self, steps: tuple[str, ...]) -> str:
        """The end of the way, perhaps after one step further up, if that finds the same elements."""
        if not steps or steps[0].startswith("::"):
            whole = _joined(steps)
        else:
            whole = _joined((self._start, *steps) if self._start else steps)
        if steps and steps[-1].startswith("::"):
            return self._shortest(steps[:-1]) + steps[-1]
        if not whole or not self._records:
            return whole
        try:
            selection = Selection(field_of(whole))
        except ValueError:  # markup may have names that CSS cannot spell
            return whole
        if not any(meant := list(map(selection.items, self._records))):
            return whole
        for selector in self._ends(steps):
            if all(select(record, selector) == its for record, its in zip(self._records, meant, strict=True)):
                return selector
        return whole

    def _ends(self, steps: Sequence[str]) -> Iterator[str]:
        first = max((at + 1 for at, step in enumerate(steps) if step.startswith("::")), default=0)
        marked = [at for at in range(first, len(steps)) if not steps[at].partition(":")[0].isalnum()]
        for at in reversed(range(first, len(steps))):
            end = _joined(steps[at:])
            # In a whole page, a bare `p` or `a` that is alone today will not be tomorrow.
            if self._start != "body" or end == "h1" or any(each >= at for each in marked):
                yield end
            yield from [f"{steps[above]} {end}" for above in reversed(marked) if above < at - 1][:3]


def _joined(steps: Sequence[str]) -> str:
    selector = "".join(steps[:1])
    for before, step in pairwise(steps):
        selector += step if step.startswith("::") else f" {step}" if before.startswith("::") else f" > {step}"
    return selector


def _tag_of(step: str) -> str:
    step = step.partition(" of ")[2] or step
    return "".join(takewhile(str.isalnum, step))
