"""The ways to read, on every row, the place where one row shows an example.

There are four sources: a column that the table has, a slot of the aligned rows, a selector, and the page's
metadata. Where the example is only part of what a source reads, wording cuts it out.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from sitesift.extraction.choosing.candidates import Candidate, candidate, letters_of, text_candidate
from sitesift.extraction.choosing.merging import adopt_variants
from sitesift.extraction.examples.selecting import selectors_for
from sitesift.extraction.examples.sheet import Row, Sheet, holds
from sitesift.extraction.examples.spots import LONGEST_TEXT, Spot, worth_reading
from sitesift.extraction.examples.wanted import Span
from sitesift.extraction.examples.wording import Wording, by_form, wordings
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import elements_of, is_blank, raw_text, select
from sitesift.extraction.markup.values import TEXT, absolute, gives_address, reader_for, split_selector
from sitesift.extraction.matching.recipes import Found, Pick, Recipe
from sitesift.extraction.matching.selectors import field_of, source_of
from sitesift.extraction.schema import Column, Source
from sitesift.extraction.structure.alignment import Node, make_id
from sitesift.models import RawCell
from sitesift.page.parse import Element

Texts = dict[int, list[str]]  # by row. Blank rows are left out

_HOLDERS = 3  # elements around a spot that may be read for it
_TEXTS_CUT = 24  # wording is learned from so many
_MOST_MATCHES, _MOST_ITEMS = 12, 120  # of a selector in one row: for a value, and for a list's items
_LABELLED = 60  # characters of wording around an element
_WIDER = 250  # characters that an element around a spot may add
_PLAIN = ("one", "array", "first", "joined")
_TEXT_FIELD = "text"


@dataclass(eq=False)
class Reach:
    """One source's texts."""

    key: str  # the same whenever the same pages are learned
    kind: Literal["column", "slot", "selector", "metadata"]
    source: Source
    recipe: Recipe
    texts: Texts
    column: Column | None = None
    slots: Candidate | None = None
    label: str = ""  # that stands beside it, or over it

    @cached_property
    def contents(self) -> object:
        """Equal for two sources that read the same."""
        return tuple((row, *texts) for row, texts in self.texts.items()), self.recipe.pick == "joined"


@dataclass(eq=False)
class Way:
    reach: Reach
    pick: Pick
    wording: Wording | None = None
    spots: list[Spot] = field(default_factory=list)  # that it reads
    fit: float = 0  # how nearly it gives the example
    is_member: bool = False  # the example is one of several values in its cell

    @property
    def column(self) -> Column | None:
        """The column that it is already."""
        return self.reach.column if self.wording is None and self.pick == self.reach.recipe.pick else None

    def recipe_from(self, whole: Recipe) -> Recipe:
        if self.wording is None:
            return replace(whole, pick=self.pick)
        if whole.cuts or whole.merged or whole.pick not in _PLAIN:
            return Recipe([], self.pick, self.wording.cuts, 1, [whole])
        return Recipe(whole.fields, self.pick, self.wording.cuts, 1)

    @cached_property
    def _of_texts(self) -> Recipe:
        recipe = self.recipe_from(Recipe([_TEXT_FIELD]))
        return recipe if recipe.pick in _PLAIN else replace(recipe, pick="one")  # they are its cells already

    def cell(self, row: int) -> RawCell:
        return self._of_texts.cell({_TEXT_FIELD: self.reach.texts[row]}) if row in self.reach.texts else None

    @cached_property
    def cells(self) -> dict[int, str | list[str]]:
        return {row: cell for row in self.reach.texts if (cell := self.cell(row))}

    @cached_property
    def texts(self) -> dict[int, str]:
        return {row: cell if isinstance(cell, str) else " ".join(cell) for row, cell in self.cells.items()}

    @cached_property
    def letters(self) -> dict[int, str]:
        return {row: letters_of(text) or text for row, text in self.texts.items()}


class WayFinder:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._reaches: dict[str, Reach | None] = {}
        self._texts: dict[tuple[Element, str], str] = {}
        self._wordings: dict[tuple[object, ...], list[Wording]] = {}

    def ways(self, spots: Sequence[Spot], company: Mapping[int, float]) -> list[Way]:
        """Each gives the example on the row of one of these spots. Rows with more `company` come first."""
        row_of, found = self._sheet.row_of, dict[tuple[object, ...], Way]()
        held = sorted(filter(row_of.__contains__, spots), key=lambda spot: -company.get(row_of[spot], 0))
        firsts: dict[object, Reach] = {}
        for spot in worth_reading(held):
            reaches = filter(None, self._reaches_of(spot, row_of[spot]))
            for reach in dict.fromkeys(_first_alike(each, firsts) for each in reaches):
                for way in self._ways_by(reach, spot, row_of[spot]):
                    key = (reach.key, way.pick, *(way.wording.cuts if way.wording else ()))
                    found.setdefault(key, way).spots.append(spot)
        return list(found.values())

    def _ways_by(self, reach: Reach, spot: Spot, row: int) -> Iterator[Way]:
        texts, wanted, pick = reach.texts.get(row, []), spot.wanted, reach.recipe.pick
        if not texts:
            return
        fits = [wanted.fit(text) for text in texts]
        has_several = any(len(set(each)) > 1 for each in reach.texts.values())
        if fits[0] and has_several and self._leads(spot, reach, row) and pick in ("one", "array"):
            yield Way(reach, "first", fit=fits[0])
        if any(fits) and has_several and (wording := by_form(texts[fits.index(max(fits))])):
            way = Way(reach, "first", wording, fit=max(fits))
            yield from [way] * bool(wanted.fit(str(way.cell(row) or "")))
        if fit := fits[0] if len(set(texts)) == 1 and fits[0] else wanted.fit(" ".join(texts)):
            yield Way(reach, pick, fit=fit)
        elif any(fits):
            yield from [Way(reach, pick, fit=max(fits), is_member=True)] * (pick in ("one", "array"))
        elif place := _span_among(texts, spot):
            yield from self._cut(reach, spot, row, *place)

    def _leads(self, spot: Spot, reach: Reach, row: int) -> bool:
        """Whether the first text that it reads is the spot's, and not another that is equal by chance."""
        if reach.kind != "selector":
            return True
        elements = select(self._sheet.rows[row].record, split_selector(reach.key)[0])
        return next((each in spot.chain for each in elements if spot.attribute or not is_blank(each)), False)

    def _cut(self, reach: Reach, spot: Spot, row: int, text: str, span: Span) -> Iterator[Way]:
        """A value with an element of its own is cut out of a wider text only by a word, such as a label."""
        if spot.is_whole and (spot.wanted.is_long or len(text) > len(spot.text) + _LABELLED):
            return
        others = [
            each for texts in reach.texts.values() for each in texts if len(each) <= 3 * len(text) + 200
        ]
        sample = tuple(spread(others, _TEXTS_CUT * min(3, len(reach.texts[row]))))
        if (key := (text, span, sample)) not in self._wordings:
            self._wordings[key] = wordings(text, span, sample)
        for wording in self._wordings[key]:
            way = Way(reach, "first", wording)
            if (wording.words or not spot.is_whole) and (fit := spot.wanted.fit(str(way.cell(row) or ""))):
                yield replace(way, fit=fit)

    def _reaches_of(self, spot: Spot, number: int) -> Iterator[Reach | None]:
        sheet, row = self._sheet, self._sheet.rows[number]
        read = f"@{spot.attribute}" if spot.attribute else TEXT
        for column in sheet.spec.columns:
            if _is_read_from(sheet.layout.columns[column.id], row, spot):
                yield self._column(column)
        if spot.element is None:
            texts = {
                n: each.found[spot.attribute]
                for n, each in enumerate(sheet.rows)
                if spot.attribute in each.found
            }
            yield Reach(spot.attribute, "metadata", "metadata", Recipe([spot.attribute]), texts)
            return
        holders = _holders(spot, row)
        for node in _nodes_holding(sheet.root, number, spot):
            items = node.items[number]
            if spot.attribute:
                is_near = spot.element in items
            else:
                is_near = any(not isinstance(item, Element) or item in holders for item in items)
            if is_near:
                yield self._slot(node, read)
                yield self._slot(node, read, with_variants=True)
        for holder in holders:
            for css in selectors_for(holder, row.record):
                yield self._selector(css, spot, row)

    def _column(self, column: Column) -> Reach | None:
        if column.id not in self._reaches:
            recipe = self._sheet.layout.columns[column.id]
            every = ((n, _texts_by(recipe, row.found)) for n, row in enumerate(self._sheet.rows))
            texts = {n: each for n, each in every if each}
            self._reaches[column.id] = Reach(column.id, "column", column.source, recipe, texts, column)
        return self._reaches[column.id]

    def _slot(self, node: Node, read: str, *, with_variants: bool = False) -> Reach | None:
        key = make_id(node.id, read, *["variants"] * with_variants)
        if key in self._reaches:
            return self._reaches[key]
        self._reaches[key] = None
        found = text_candidate(node) if read == TEXT else candidate(node, read)
        if found and with_variants:
            adopt_variants(found, list(self._complements(found)))
        if found and (found.variants or not with_variants):
            texts = found.values
            if gives_address(read):
                bases = [row.page.base_url for row in self._sheet.rows]
                texts = {n: [absolute(bases[n], text) for text in each] for n, each in texts.items()}
            self._reaches[key] = Reach(
                key, "slot", found.source, found.recipe, texts, None, found, found.label
            )
        return self._reaches[key]

    def _complements(self, found: Candidate) -> Iterator[Candidate]:
        """Slots that only the other rows fill. One of them may be the same value in another layout."""
        nodes = [
            node
            for node in (self._sheet.root.walk() if len(found.values) < len(self._sheet.rows) else ())
            if node.items and found.values.keys().isdisjoint(node.items)
        ]
        for node in sorted(nodes, key=lambda node: (-len(node.items), bool(node.children))):
            yield from filter(None, [candidate(node, found.read)])

    def _selector(self, css: str, spot: Spot, row: Row) -> Reach | None:
        selector, read = css, TEXT
        if spot.attribute:
            selector, read = f"{css}::attr({spot.attribute})", f"@{spot.attribute}"
        if selector not in self._reaches:
            if len(select(row.record, css)) > (_MOST_ITEMS if spot.wanted.is_long else _MOST_MATCHES):
                return None
            every = ((n, self._selected(each, css, read)) for n, each in enumerate(self._sheet.rows))
            texts, recipe = {n: each for n, each in every if each}, Recipe([field_of(selector)])
            self._reaches[selector] = Reach(selector, "selector", source_of(selector), recipe, texts)
        return self._reaches[selector]

    def _selected(self, row: Row, css: str, read: str) -> list[str]:
        """Many selectors find the same elements, so each is read once."""
        elements = select(row.record, css)
        for element in (each for each in elements if (each, read) not in self._texts):
            text = str(reader_for(read)(element))
            self._texts[element, read] = (
                text and absolute(row.page.base_url, text) if gives_address(read) else text
            )
        return [text for each in elements if (text := self._texts[each, read])]


def _first_alike(reach: Reach, firsts: dict[object, Reach]) -> Reach:
    """Of sources that read the same, a column is taken before a slot, and a slot before a selector."""
    first = firsts.setdefault(reach.contents, reach)
    first.label = first.label or reach.label
    return first


def _span_among(texts: Sequence[str], spot: Spot) -> tuple[str, Span] | None:
    """The text that shows the spot, and where. If it shows the value twice, only the right one will do."""
    longest = LONGEST_TEXT + 2 * len(spot.wanted.value)
    for text in (text for text in texts if len(text) <= longest):
        if spot.span and text.count(spot.text) == 1:
            start = text.index(spot.text)
            return text, (start + spot.span[0], start + spot.span[1])
    shown = [(text, span) for text in texts if len(text) <= longest for span in spot.wanted.spans(text)]
    return shown[0] if len(shown) == 1 and len(spot.wanted.spans(spot.text)) <= 1 else None


def _texts_by(recipe: Recipe, found: Found) -> list[str]:
    if recipe.pick in _PLAIN and not (recipe.cuts or recipe.merged):
        texts: list[str] = next((found[name] for name in recipe.fields if name in found), [])
        return ["\n".join(texts)] if recipe.pick == "joined" and texts else texts
    cell = recipe.cell(found)
    return [cell] if isinstance(cell, str) else list(cell or ())


def _is_read_from(recipe: Recipe, row: Row, spot: Spot) -> bool:
    if spot.element is None:
        return spot.attribute in recipe.reads
    if recipe.cuts and len(spot.wanted.spans(spot.text, whole=False)) > 1:
        return False  # it may read the other one
    for item, read, _ in (origin for name in recipe.reads for origin in row.origins.get(name, ())):
        if spot.attribute and read == f"@{spot.attribute}" and holds(item, spot):
            return True
        if not spot.attribute and read[0] != "@":
            is_inside = any(each.parent == spot.element for each in elements_of(item))
            if holds(item, spot) or (is_inside and spot.wanted.probe.search(raw_text(item))):
                return True
    return False


def _holders(spot: Spot, row: Row) -> list[Element]:
    """The elements that may be read for it: its own, and those around it that are not too wide."""
    if spot.attribute:
        return spot.chain[:1]
    tops, holders = elements_of(row.record), list[Element]()
    widest = 3 * len(spot.wanted.value) if spot.wanted.is_long else len(spot.text) + _WIDER
    lengths: set[int] = set()
    for element in spot.chain:
        length = len("".join(element.text.split()))
        lengths.add(length)
        if holders and (length > widest or len(lengths) > _HOLDERS * (1 + spot.wanted.is_long)):
            break
        holders.append(element)
        if element in tops or any(top.parent == element for top in tops):
            break
    return holders


def _nodes_holding(root: Node, row: int, spot: Spot) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += (
            each for each in node.children if any(holds(item, spot) for item in each.items.get(row, ()))
        )
