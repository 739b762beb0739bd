"""The ways to read one value from a place in a page: its text, or something that its markup holds."""

import re
from collections.abc import Callable
from functools import lru_cache

from sitesift.extraction.markup.format_1_text import format_1_text
from sitesift.extraction.markup.parts import Item, first, select
from sitesift.extraction.markup.text import lines_of, text_of
from sitesift.lazy_pattern import lazy
from sitesift.page.parse import Element
from sitesift.page.text import image_source
from sitesift.url_joining import joined_url

TEXT, PRICES, LINK, IMAGE, RATING, ICON = "text", "prices", "@href", "@src", "@class", "icon"
FULL_TITLE, FORMAT_1_TEXT, STATE = "title", "text-1", "@disabled"
CSS = "css:"  # starts a read by the user's own selector
ELLIPSIS = ("...", "…")
_RATING = lazy(
    r"(?:star|rat(?:ing|ed))\S* (zero|one|two|three|four|five)(?![\w-])"
    r"|(?:stars?|rat(?:ing|ed?)|score)[-_]{0,2}(\d{1,3}(?:[-_.]\d)?|zero|one|two|three|four|five)(?![\w-])"
    r"|(?<![a-z\d])(\d(?:[-_.]\d)?|one|two|three|four|five)[-_ ]?stars?\b",
    re.IGNORECASE,
)
_TICK = lazy(r"(?<![a-z])(?:check(?:mark)?|tick|yes|ok)(?![a-z])", re.IGNORECASE)
_CROSS = lazy(
    r"(?<![a-z])(?:times|xmark|cross|close|remove)(?![a-z])|(?:-x|\bno)(?![\w-])|-x-", re.IGNORECASE
)
_PSEUDO_ELEMENT = re.compile(r"::(?:text|attr\(\s*([^\s()]+)\s*\))\s*$")

Read = Callable[[Item], str | list[str]]


def _full_title(item: Item) -> str:
    """Text that the page cut short, completed from the attribute that holds it whole."""
    text = lines_of(item)
    if text.endswith(ELLIPSIS) and (holder := first(item, "[title]")):
        whole = " ".join((holder.attr("title") or "").split())
        if whole.startswith(text.rstrip(".… ")):
            return whole
    return text


def _link(item: Item) -> str:
    link = first(item, "a[href]")
    href = (link.attr("href") or "").strip() if link else ""
    return "" if href == "#" else href


def _image(item: Item) -> str:
    return image_source(image) if (image := first(item, "img")) else ""


def _icon(item: Item) -> str:
    """The text; or where there is none, what a picture or a checkbox in its place says."""
    if text := lines_of(item):
        return text
    if (icon := first(item, "[alt],[aria-label],[title],input[type=checkbox]")) is None:
        return _tick_or_cross(item)
    if icon.tag == "input":
        return "true" if "checked" in icon.attrs else "false"
    return " ".join((icon.attr("alt") or icon.attr("aria-label") or icon.attr("title") or "").split())


def _tick_or_cross(item: Item) -> str:
    """<i class="fa fa-check"> is "Yes"."""
    classes = " ".join(
        each.attr("class") or each.attr("href") or "" for each in select(item, "i,svg,use,span")
    )
    is_tick, is_cross = _TICK.search(classes) is not None, _CROSS.search(classes) is not None
    return "" if is_tick == is_cross else "Yes" if is_tick else "No"


def _state(item: Item) -> str:
    """The attribute has no value of its own, and its absence says as much as it does."""
    if not isinstance(item, Element):
        return ""
    return "disabled" if item.matches(":disabled,[disabled],[aria-disabled=true],.disabled") else "enabled"


def _rating(item: Item) -> str:
    return _rating_in(item.attr("class") or "") if isinstance(item, Element) else ""


@lru_cache(maxsize=1024)
def _rating_in(classes: str) -> str:
    found = _RATING.search(classes)
    return re.sub("[-_]", ".", found[1] or found[2] or found[3]) if found else ""


def without_vocabulary(value: str) -> str:
    return value.removeprefix("https://schema.org/").removeprefix("http://schema.org/")


def _attribute(name: str) -> Callable[[Item], str]:
    def read(item: Item) -> str:
        holder = first(item, "[datetime]") if name == "datetime" else item
        if not isinstance(holder, Element):
            return ""
        # Microdata gives a term such as "in stock" as the address of a `link`.
        value = holder.attr("href" if name == "content" and holder.tag == "link" else name)
        return without_vocabulary(" ".join(value.split())) if value else ""

    return read


def split_selector(selector: str) -> tuple[str, str | None]:
    """The CSS of a selector in parsel's style, and the attribute that it names."""
    found = _PSEUDO_ELEMENT.search(selector)
    return (selector[: found.start()].strip() or ":scope", found[1]) if found else (selector, None)


def _selected(selector: str) -> Read:
    css, name = split_selector(selector)
    read = _attribute(name) if name else text_of
    return lambda item: list(filter(None, map(read, select(item, css))))


_READERS: dict[str, Read] = {
    TEXT: lines_of, FULL_TITLE: _full_title, ICON: _icon, LINK: _link, IMAGE: _image, RATING: _rating,
    FORMAT_1_TEXT: format_1_text, STATE: _state,
}  # fmt: skip


def reader_for(read: str) -> Read:
    return _READERS.get(read) or (
        _selected(read[len(CSS) :]) if read.startswith(CSS) else _attribute(read[1:])
    )


def gives_address(read: str) -> bool:
    return read in (LINK, IMAGE) or (read.startswith(CSS) and split_selector(read)[1] in ("href", "src"))


def absolute(base_url: str, href: str) -> str:
    """A link as a browser would resolve it; empty where it leads to no address."""
    if (url := joined_url(base_url, href)) is None:
        return "" if base_url else href
    return "" if url.startswith(("javascript:", "data:", "vbscript:")) else url
