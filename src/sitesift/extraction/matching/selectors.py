"""Columns that are given by a selector, which is looked for in each record, or in the body of a page.

h1                        its text
a.more::attr(href)        an attribute; `href` and `src` are made absolute
.offer::prices            its sums of money, of which a recipe picks the price or the old price
p.meta::after(By)::phrase a part of its text or attribute, as `markup/excerpts.py` describes
ld:Product.offers.price   a path in the page's JSON-LD or microdata
meta:og:title             a `meta` tag
"""

from sitesift.extraction.markup.excerpts import split_excerpt
from sitesift.extraction.markup.metadata import LD, META
from sitesift.extraction.markup.parts import Item, select
from sitesift.extraction.markup.prices import prices_in
from sitesift.extraction.markup.values import (
    CSS,
    PRICES,
    TEXT,
    absolute,
    gives_address,
    reader_for,
    split_selector,
)
from sitesift.extraction.matching.recipes import Found
from sitesift.extraction.matching.visit import Visit
from sitesift.extraction.schema import Source
from sitesift.page.parse import Element

_SUMS = "::prices"


def field_of(selector: str) -> str:
    """The id of the field that a selector fills, for a `Recipe`."""
    return selector if selector.startswith((LD, META)) else CSS + selector


def source_of(selector: str) -> Source:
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
        self.css, attribute = split_selector(selector.removesuffix(_SUMS))
        try:
            Element("p").matches(self.css)
        except ValueError:
            raise ValueError(f'"{selector}" is not a CSS selector') from None
        self._how = PRICES if selector.endswith(_SUMS) else f"@{attribute}" if attribute else TEXT
        self._read = prices_in if self._how == PRICES else reader_for(self._how)
        self._is_address = gives_address(field)

    def read(self, record: Item, found: Found, visit: Visit) -> None:
        for element in select(record, self.css):
            value = self._read(element)
            if value and self._excerpt:
                value = self._excerpt.of(str(value))
            if value and self._is_address:
                value = absolute(visit.base_url, str(value))
            if not value:
                continue
            found.setdefault(self.field, []).extend([value] if isinstance(value, str) else value)
            if visit.origins is not None:
                visit.origins.setdefault(self.field, []).append((element, self._how, element))
