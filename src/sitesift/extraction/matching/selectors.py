"""Columns that are given by a selector, which is looked for in each record, or in the body of a page.

h1                        its text
a.more::attr(href)        an attribute; `href` and `src` are made absolute
dl::label(size) a         the value that a label or a table's header leads, and an element in that
p.byline::own-text(2)     the words that are in no child element; the second run of them
a::full-text              text that is cut short, completed from its `title`
.offer::prices            its sums of money, of which a recipe picks the price or the old price
p.meta::after(By)::phrase a part of its text or attribute, as `markup/excerpts.py` describes
ld:Product.offers.price   a path in the page's JSON-LD or microdata
meta:og:title             a `meta` tag

Each of those is a field. A whole column may have several, and an ending that says how they make its cell:

h1 || meta:og:title       the first field that is filled
.offer::price             also ::old-price, ::first, ::all, ::joined and ::category
h1::part(2)               a part of the text, by the cuts that were learned for this column
"""

import json
import re
from collections.abc import Sequence

from sitesift.extraction.markup.excerpts import split_excerpt
from sitesift.extraction.markup.metadata import LD, META
from sitesift.extraction.markup.parts import Item, Row, elements_of, has_words, parts_of, select
from sitesift.extraction.markup.prices import prices_in
from sitesift.extraction.markup.values import (
    CSS,
    FULL_TITLE,
    PRICES,
    TEXT,
    absolute,
    gives_address,
    reader_for,
    split_selector,
)
from sitesift.extraction.matching.grid import TABLES, rows_of
from sitesift.extraction.matching.labels import Pair, label_key, paired
from sitesift.extraction.matching.recipes import Found, Pick, Recipe
from sitesift.extraction.matching.visit import Visit
from sitesift.extraction.schema import Source
from sitesift.page.parse import Element

OWN_TEXT = "::own-text"
_SUMS, _FULL_TEXT, _OR = "::prices", "::full-text", " || "
_BAR = r"\u007c"  # as JSON may spell it
_LABEL = re.compile(r'::label\(("(?:[^"\\]|\\.)*"|(?:[^()"]|\([^()]*\))*)\)')
_OWN_TEXT = re.compile(rf"{OWN_TEXT}(?:\(([1-9]\d?)\))?$")
_PART = re.compile(r"::part\((\d\d?)\)$")
_ENDINGS: dict[Pick, str] = {
    "one": "",
    "array": "::all",
    "first": "::first",
    "price": "::price",
    "old_price": "::old-price",
    "category": "::category",
    "joined": "::joined",
}


def label_step(label: str) -> str:
    """In quotes, where its own signs would mislead."""
    plain = f"::label({label})"
    is_plain = _LABEL.fullmatch(plain) and not re.search(r'["|]|::', label)
    return plain if is_plain else f"::label({json.dumps(label, ensure_ascii=False).replace('|', _BAR)})"


def selector_of(fields: Sequence[str], recipe: Recipe) -> str:
    """A whole column's selector, from those of its fields."""
    part = f"::part({recipe.part + 1})" if recipe.cuts else ""
    return _OR.join(field.removesuffix(_SUMS) for field in fields) + part + _ENDINGS[recipe.pick]


def recipe_of(selector: str, learned: Recipe | None = None) -> Recipe:
    """The reverse. Raises ValueError if it is no selector, or asks for a part that was not `learned`."""
    rest = selector.strip()
    picks = [pick for pick, ending in _ENDINGS.items() if rest.endswith(ending)]
    pick = picks[-1]  # every selector ends in the first, which is blank
    rest = rest.removesuffix(_ENDINGS[pick])
    recipe = Recipe([], pick, selector=selector)
    if part := _PART.search(rest):
        recipe.cuts, recipe.part = learned.cuts if learned else [], int(part[1]) - 1
        if not recipe.cuts or not 0 <= recipe.part <= len(recipe.cuts):
            raise ValueError(f'"{selector}" asks for a part that was not learned for this column')
        rest = rest[: part.start()]
    if pick == "category" and learned:
        recipe.merged = learned.merged
    for each in rest.split(_OR):
        field = field_of(each.strip())
        if pick in ("price", "old_price"):
            if not field.startswith(CSS):
                raise ValueError(f'"{selector}" asks for a price, which only a CSS selector gives')
            field = field.removesuffix(_SUMS) + _SUMS
        elif field.endswith(_SUMS):
            raise ValueError(f'"{selector}" must end in ::price or ::old-price')
        if field.startswith(CSS):
            Selection(field)
        recipe.fields.append(field)
    return recipe


def field_of(selector: str) -> str:
    """The id of the field that a selector fills, for a `Recipe`."""
    return selector if selector.startswith((LD, META)) else CSS + selector


def source_of(selector: str) -> Source:
    """Takes one field's selector, or its id."""
    if selector.startswith((LD, META)):
        return "metadata"
    attribute = split_selector(split_excerpt(selector)[0])[1]
    return "text" if attribute is None else "link" if gives_address(CSS + selector) else "attribute"


def texts_selected(selector: str, record: Item) -> list[str]:
    found: Found = {}
    Selection(field := field_of(selector)).read(record, found, Visit(""))
    return [text.replace("\n", " ") for text in found.get(field, ())]


class Selection:
    """Reads one field whose id starts with `css:`. Raises ValueError if the rest is no selector."""

    def __init__(self, field: str) -> None:
        self.field = field
        selector, self._excerpt = split_excerpt(field.removeprefix(CSS))
        is_sums, is_full = selector.endswith(_SUMS), selector.endswith(_FULL_TEXT)
        css, attribute = split_selector(selector.removesuffix(_SUMS).removesuffix(_FULL_TEXT))
        self._own_text = _OWN_TEXT.search(css)
        # Selectors and labels by turns: "dl", "size", "a".
        self._steps = [step.strip() for step in _LABEL.split(_OWN_TEXT.sub("", css))]
        self.css = self._steps[0] or ":scope"
        try:
            for step in filter(None, self._steps[::2]) if css else [css]:
                Element("p").matches(step)
            self._steps[1::2] = [json.loads(step) if step[:1] == '"' else step for step in self._steps[1::2]]
        except ValueError:
            raise ValueError(f'"{selector}" is not a CSS selector') from None
        self._how = PRICES if is_sums else FULL_TITLE if is_full else f"@{attribute}" if attribute else TEXT
        self._read = prices_in if self._how == PRICES else reader_for(self._how)
        self._is_address = gives_address(field)

    def read(self, record: Item, found: Found, visit: Visit) -> None:
        for item in self.items(record):
            value = self._read(item)
            if value and self._excerpt:
                value = self._excerpt.of(str(value))
            if value and self._is_address:
                value = absolute(visit.base_url, str(value))
            if not value:
                continue
            found.setdefault(self.field, []).extend([value] if isinstance(value, str) else value)
            if visit.origins is not None:
                around = next(iter(elements_of(item) or select(record, self.css)), Element("p"))
                visit.origins.setdefault(self.field, []).append((item, self._how, around))

    def items(self, record: Item) -> Sequence[Item]:
        items: Sequence[Item] = select(record, self._steps[0]) if self._steps[0] else [record]
        for at in range(1, len(self._steps), 2):
            items = [value for item in items for value in _labelled(item, self._steps[at])]
            if css := self._steps[at + 1]:
                items = [element for item in items for element in select(item, css)]
        if self._own_text is None:
            return items
        runs = [[part for part in parts_of(item) if type(part) is str and has_words(part)] for item in items]
        nth = int(self._own_text[1] or 0)
        return [run for its in runs for run in (its[nth - 1 : nth] if nth else its)]


def _labelled(item: Item, label: str) -> list[Item]:
    """The values that this label leads among an item's children, or the cells under this header."""
    if isinstance(item, Row):
        return [cell for header, cell in item if header.casefold() == label.casefold()]
    key = label_key(label)
    pieces = paired(parts_of(item), {key: False})
    values = [piece.value for piece in pieces if isinstance(piece, Pair) and piece.lead.key == key]
    if not values and isinstance(item, Element) and item.matches(TABLES):
        return [cell for row in rows_of(item) for cell in _labelled(row, label)]
    return values
