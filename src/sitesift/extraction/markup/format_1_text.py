"""How templates of format 1 read a text, and their translations still do: with buttons and struck words."""

from sitesift.extraction.markup.parts import INLINE, Item, parts_of
from sitesift.lazy_pattern import lazy
from sitesift.page.parse import Element
from sitesift.page.text import is_permalink

_LEFT_OUT = (
    "noscript,svg,[hidden],[style*='display:none'],[style*='display: none'],"
    ".sr-only,.visually-hidden,.screen-reader-text"
)
_LOOSE_ENDS = lazy(r"^(?:[|·•,)\]] ?|[-–—] )+|(?: ?[|·•,(\[]| [-–—/])+$")


def format_1_text(item: Item) -> str:
    text = " ".join(_spaced(item).split())
    return text if isinstance(item, Element) else _LOOSE_ENDS.sub("", text)


def _spaced(item: Item) -> str:
    out = []
    for part in parts_of(item):
        if isinstance(part, str):
            out.append(part)
        elif not (part.tag == "a" and is_permalink(part)) and not (
            isinstance(item, Element) and part.matches(_LEFT_OUT)
        ):
            out.append(_spaced(part) if part.tag in INLINE else f" {_spaced(part)} ")
    return "".join(out)
