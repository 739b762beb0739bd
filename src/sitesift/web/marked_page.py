"""A stored page, made inert, with its values outlined and named.

The page is written out afresh from a list of harmless elements and attributes. The frame's sandbox and the
response's Content-Security-Policy stand behind that.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from importlib.resources import files
from itertools import takewhile
from typing import Literal
from urllib.parse import quote

from sitesift.extraction.schema import Location
from sitesift.page.parse import Document, Element, Node, Text
from sitesift.page.text import BLOCKS, UNSEEN
from sitesift.tables.table import as_text

# A longer value is prose, which reads better with one outline around its element.
_LONGEST_NARROWED = 80
# Of a value that the page does not display, such as a link's address, this much is printed.
_LONGEST_PRINTED = 300

_KEPT = BLOCKS | {
    "abbr", "b", "bdi", "big", "body", "cite", "code", "col", "colgroup", "del", "dfn", "em", "font", "i",
    "img", "ins", "kbd", "label", "mark", "q", "s", "samp", "small", "strike", "strong", "sub", "sup",
    "tbody", "td", "tfoot", "th", "thead", "time", "tt", "u", "var",
}  # fmt: skip
# Blocks that submit, or that would hide what they hold. Any other element that is not kept becomes a span.
_AS_DIV = frozenset({"details", "dialog", "form", "option"})
_SHAPES = frozenset({"svg", "g", "path", "rect", "circle", "ellipse", "line", "polyline", "polygon"})
_DROPPED = UNSEEN | {"base", "embed", "input", "link", "meta", "source", "track"}
_VOID = frozenset({"br", "col", "hr", "img"})
_ATTRIBUTES = frozenset({
    "align", "alt", "bgcolor", "border", "cellpadding", "cellspacing", "class", "colspan", "dir", "height",
    "hidden", "id", "lang", "rowspan", "start", "style", "valign", "width",
    "cx", "cy", "d", "fill", "points", "r", "rx", "ry", "stroke", "stroke-linecap", "stroke-width",
    "transform", "viewbox", "x", "x1", "x2", "y", "y1", "y2",
})  # fmt: skip
_CSS_LOAD = re.compile(
    r"@import[^;]*;?|(?:url|image-set|src)\((?:\"[^\"]*\"|'[^']*'|[^)])*+\)?", re.IGNORECASE
)
_CSS_IMPORTANT = re.compile(r"!\s*important", re.IGNORECASE)
_CSS_ESCAPED_LETTER = re.compile(r"\\(?:0{0,4}[4-7][0-9a-f]\s?|[g-z])", re.IGNORECASE)
_NO_IMAGE = "data:image/svg+xml," + quote(
    '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="48" viewBox="0 0 64 48">'
    '<path d="M25 29l5-7 4 5 2-2 3 4z" fill="#8886"/></svg>'
)


@dataclass(frozen=True, slots=True)
class Mark:
    location: Location
    name: str
    href: str
    state: Literal["chosen", "shown", "hidden"]
    in_row: bool = True  # only one row's names are printed, since a whole list's would crowd out the values


def marked_page(document: Document, marks: Sequence[Mark], styled: bool) -> str:
    """Without `styled`, the page's own style sheets are left out. The document is changed."""
    sheets = [
        f'<style media="{escape(style.attr("media") or "all")}">{_safe_css(style.text)}</style>'
        for style in (document.select("style:not(noscript *, template *)") if styled else ())
    ]
    body = document.select_one("body") or Element("body")
    numbers: dict[Node, int] = {element: number for number, element in enumerate(document.select("*"))}
    return _framed("".join(_written(body, _placed(body, marks), numbers, styled)), sheets)


def path_of_element(document: Document, number: int) -> str:
    """The CSS path of the element whose `data-sift-at` is this number in the marked page."""
    return "".join(element.css_path() for element in document.select("*")[number : number + 1])


def plain_page(text: str) -> str:
    """For a document that is not HTML."""
    return _framed(f"<pre>{escape(text)}</pre>", [])


def _framed(content: str, sheets: list[str]) -> str:
    own = files("sitesift.web").joinpath("static/marks.css").read_text(encoding="utf-8")
    head = f'<meta charset="utf-8"><title>Stored page</title><style>{own}</style>{"".join(sheets)}'
    return f"<!doctype html>{head}{content}"


def _safe_css(css: str) -> str:
    return _CSS_LOAD.sub("", _CSS_ESCAPED_LETTER.sub("_", css)).replace("<", r"\3c ")


def _placed(body: Element, marks: Sequence[Mark]) -> dict[Node, list[Mark]]:
    # Selecting each path would take time that grows with the square of a long list.
    by_path = {element.css_path(): element for element in (body, *body.select("*"))} if marks else {}
    for path in {path for mark in marks for path in mark.location.selectors} - by_path.keys():
        if (element := body.select_one(path)) is not None:
            by_path[path] = element
    placed: dict[Node, list[Mark]] = {}
    narrowed: dict[tuple[str, str, str | None], Element] = {}  # a heading's value is that of every row below
    for mark in marks:
        at = mark.location
        spots = [(path, as_text(at.value), at.attribute) for path in at.selectors if path in by_path]
        narrowed |= {spot: _narrowed(by_path[spot[0]], at) for spot in spots if spot not in narrowed}
        holders = [narrowed[spot] for spot in spots]
        if mark.state == "chosen" and not holders:  # from JSON or a `meta` tag: it is printed above the page
            holders = [Element("p")]
            body.insert(0, holders[0])
        for place, holder in enumerate(holders):
            placed.setdefault(holder, []).append(replace(mark, in_row=False) if place else mark)
    return placed


def _narrowed(element: Element, location: Location) -> Element:
    """The element to outline: just the value where that is one run of text, as in "Price: 5"."""
    value = location.value
    is_prose = len(value or "") > _LONGEST_NARROWED and element.text.split() == as_text(value).split()
    if isinstance(value, str) and not (location.attribute or is_prose):
        pattern = re.compile(r"(?<!\d)" + r"\s+".join(map(re.escape, value.split())) + r"(?!\d)")
        for node in element.descendants:
            if isinstance(node, Text) and (match := pattern.search(node.data)) and _is_shown(node, element):
                span = Element("span")
                span.set_text(match[0])
                node.replace_with(Text(node.data[: match.start()]), span, Text(node.data[match.end() :]))
                return span
    if _inert_tag(element, True) in (*_VOID, *_SHAPES):  # these cannot hold a name
        span = Element("span")
        element.wrap(span)
        return span
    return element


def _is_shown(node: Text, within: Element) -> bool:
    between = takewhile(lambda holder: holder != within, node.ancestors)
    return all(_inert_tag(holder, False) for holder in between if isinstance(holder, Element))


def _written(
    body: Element, placed: dict[Node, list[Mark]], numbers: dict[Node, int], styled: bool
) -> Iterator[str]:
    # What holds a value is kept even if its kind is dropped, as are posts in `noscript`.
    valued = [holder for holder, marks in placed.items() if any(mark.state != "hidden" for mark in marks)]
    needed = {each for holder in valued for each in (holder, *holder.ancestors)}
    pending: list[Node | str] = [body]  # a stack, since pages nest deeper than Python recurses
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif isinstance(node, Text):
            yield escape(node.data, quote=False)
        elif isinstance(node, Element) and (tag := _inert_tag(node, styled, node in needed)):
            marks = placed.get(node, [])
            number = f' data-sift-at="{numbers[node]}"' if node in numbers else ""
            yield f"<{tag}{number}{_attributes(node, marks, styled)}>"
            if tag not in _VOID:
                names = _names(marks, node) if marks else ""
                pending.append(f"<td>{names}</td></tr>" if names and tag == "tr" else f"{names}</{tag}>")
                pending.extend(reversed(list(node.children)))


def _inert_tag(element: Element, styled: bool, needed: bool = False) -> str | None:
    tag = element.tag
    if element.namespace.name != "HTML":
        return "span" if needed else tag if tag in _SHAPES and styled else None
    if tag in _DROPPED:
        return "span" if needed else None
    return "div" if tag in _AS_DIV else tag if tag in _KEPT else "span"


def _attributes(element: Element, marks: list[Mark], styled: bool) -> str:
    kept = {name: element.attr(name) or "" for name in element.attrs if name.lower() in _ATTRIBUTES}
    for name in kept.keys() & {"style", "fill", "stroke"}:
        kept[name] = _safe_css(_CSS_IMPORTANT.sub("", kept[name])) if styled else ""
    if element.tag == "a" and (anchor := element.attr("name")):
        kept.setdefault("id", anchor)
    if element.tag == "img":
        source = element.attr("src") or ""
        kept["src"] = source if source.startswith("data:image/") else _NO_IMAGE
    if marks:
        kept["data-sift"] = min((mark.state for mark in marks), key=("chosen", "shown", "hidden").index)
        kept["title"] = ", ".join(dict.fromkeys(mark.name for mark in marks))
    return "".join(f' {name}="{escape(value)}"' for name, value in kept.items())


def _names(marks: list[Mark], holder: Element) -> str:
    """A link for each value. The first is the one that a click on the holder follows."""
    names = []
    for mark in sorted(marks, key=lambda m: (not m.in_row, m.state == "hidden", bool(m.location.attribute))):
        label, attributes = mark.name, f'data-sift-name="{mark.state}" href="{escape(mark.href)}"'
        if not mark.in_row:
            attributes += " hidden"
        elif mark.state == "chosen" and (mark.location.attribute or not holder.text.strip()):
            label += f": {as_text(mark.location.value)[:_LONGEST_PRINTED]}"
            attributes += " data-sift-printed"
        names.append(f'<a {attributes} target="_top">{escape(label)}</a>')
    return "".join(names)
