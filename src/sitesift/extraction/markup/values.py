"""Reading one value from the place where a slot was found."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from ada_url import join_url

from sitesift.extraction.markup.parts import Item, Run, as_parts, elements_of, text_of
from sitesift.extraction.markup.prices import price_text
from sitesift.extraction.markup.shapes import shape_of
from sitesift.page.parse import Element

TEXT_READS = ("text", "price", "payable", "title")
URL_READS = ("@href", "@src")
ELLIPSIS = ("...", "…")
# Lazy loaders keep the real picture in one of these, and a placeholder in `src`.
_IMAGE_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "src", "data-srcset", "srcset")
_RATING = re.compile(
    r"(?<![\w-])(zero|one|two|three|four|five)(?![\w-])"
    r"|(?:stars?|rat(?:ing|ed?)|score)[-_]{0,2}(\d{1,3}(?:[-_.]\d)?|zero|one|two|three|four|five)(?![\w-])"
    r"|(?<![a-z\d])(\d(?:[-_.]\d)?|one|two|three|four|five)[-_]?stars?\b",
    re.IGNORECASE,
)


def first(item: Item, selector: str) -> Element | None:
    if isinstance(item, Element):
        return item if item.matches(selector) else item.select_one(selector)
    return next(filter(None, (first(element, selector) for element in elements_of(item))), None)


def full_title(item: Item) -> str:
    """Text that the page cut short, completed from the attribute that holds it whole."""
    text = text_of(item)
    if text.endswith(ELLIPSIS) and (holder := first(item, "[title]")):
        whole = " ".join((holder.attr("title") or "").split())
        if whole.startswith(text.rstrip(".… ")):
            return whole
    return text


def _link(item: Item) -> str:
    if isinstance(item, Element) and item.tag == "a":
        link: Element | None = item
    else:
        link = first(item, "a[href]")
    href = (link.attr("href") or "").strip() if link else ""
    return "" if href == "#" else href


def _image(item: Item) -> str:
    if image := first(item, "img"):
        for name in _IMAGE_SOURCES:
            if (source := image.attr(name)) and (source := source.strip()) and not source.startswith("data:"):
                return source.split()[0].rstrip(",") if name.endswith("srcset") else source
    return ""


def _rating(item: Item) -> str:
    return _rating_in(item.attr("class") or "") if isinstance(item, Element) else ""


@lru_cache(maxsize=256)
def _rating_in(classes: str) -> str:
    found = _RATING.search(classes)
    return re.sub("[-_]", ".", found[1] or found[2] or found[3]) if found else ""


def _content(item: Item) -> str:
    """Microdata's value. A `link` gives it as an address, such as schema.org's for being in stock."""
    value = item.attr("href" if item.tag == "link" else "content") if isinstance(item, Element) else None
    return without_vocabulary(" ".join((value or "").split()))


def without_vocabulary(value: str) -> str:
    return value.removeprefix("https://schema.org/").removeprefix("http://schema.org/")


def _attribute(name: str) -> Callable[[Item], str]:
    def read(item: Item) -> str:
        holder = item if isinstance(item, Element) and name in item.attrs else None
        if holder is None and name == "datetime":
            holder = first(item, "[datetime]")
        return " ".join((holder.attr(name) or "").split()) if holder else ""

    return read


_READERS: dict[str, Callable[[Item], str]] = {
    "text": text_of,
    "price": price_text,
    "payable": price_text,
    "title": full_title,
    "@href": _link,
    "@src": _image,
    "@class": _rating,
    "@content": _content,
}


def reader_for(read: str) -> Callable[[Item], str]:
    return _READERS.get(read) or _attribute(read[1:])


def absolute(base_url: str, href: str) -> str:
    """A link as a browser would resolve it; empty where it leads to no address."""
    try:
        url = join_url(base_url, href)
    except ValueError:
        return "" if base_url else href
    return "" if url.startswith(("javascript:", "data:", "vbscript:")) else url


def joined(items: Sequence[Item]) -> Item:
    return items[0] if len(items) == 1 else Run(part for item in items for part in (*as_parts(item), " "))


def steady_shape(texts: Sequence[str]) -> str:
    """The kind of value that all of these are, where they are enough to go by."""
    filled = [text for text in texts if text]
    shapes = set(map(shape_of, filled))
    enough = len(filled) >= (8 if shapes == {"number"} else 2)
    return shapes.pop() if len(shapes) == 1 and enough else ""
