"""A page's text, split where a link can lead: at its headings, and at the terms that it defines."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from sitesift.page.parse import Element, Text
from sitesift.page.text import HEADINGS

_STARTS = f":is({', '.join(HEADINGS)}, dt[id]):not(:is(td, th, pre, a, {', '.join(HEADINGS)}) *)"
# Unicode keeps these for a program's own use. They carry a section's number through the rendering.
_MARK = re.compile("\ufdd0([0-9]+)\ufdd1")
_LONGEST_HEADING = 200


@dataclass(frozen=True, slots=True)
class Section:
    headings: tuple[str, ...]  # those that it stands under, and its own
    anchor: str  # the nearest that there is, or empty
    text: str
    is_term: bool = False  # it goes on under the heading of the section before


def split_sections(content: Element, render: Callable[[Element], str]) -> tuple[Section, ...]:
    """Their texts, joined, are what `render` makes of the content."""
    if "\ufdd0" in content.text:
        return (Section((), "", render(content)),)
    starts: list[tuple[tuple[str, ...], str, bool]] = []
    above: list[tuple[str, str, str]] = []  # the tag, text and anchor of each heading
    for start in content.select(_STARTS):
        words = next((node for node in start.descendants if type(node) is Text and node.data.strip()), None)
        if not isinstance(words, Text):
            continue
        is_term = start.tag == "dt"
        if not is_term:
            above = [heading for heading in above if heading[0] < start.tag]
        anchor = _anchor(start) or (above[-1][2] if above else "")
        if not is_term:
            above.append((start.tag, " ".join(start.text.split())[:_LONGEST_HEADING], anchor))
        words.data = f"{words.data.rstrip()}\ufdd0{len(starts)}\ufdd1{words.data[len(words.data.rstrip()) :]}"
        starts.append((tuple(text for _, text, _ in above), anchor, is_term))
    marked = render(content)
    cuts = {0: ((), "", False)} | {
        marked.rfind("\n", 0, mark.start()) + 1: starts[int(mark[1])]
        for mark in _MARK.finditer(marked)
        if int(mark[1]) < len(starts)
    }
    ends = [*list(cuts)[1:], len(marked)]
    return tuple(
        Section(headings, anchor, _MARK.sub("", marked[start:end]), is_term)
        for (start, (headings, anchor, is_term)), end in zip(cuts.items(), ends, strict=True)
    )


def _anchor(start: Element) -> str:
    """Its own id, one within it, an empty anchor just before it, or the id of a box that it opens."""
    if inner := start if start.attr("id") else start.select_one("[id], a[name]"):
        return inner.attr("id") or inner.attr("name") or ""
    element = start
    while element.tag not in ("body", "main"):
        for before in element.previous_siblings:
            if before.text.strip():
                return ""
            if isinstance(before, Element) and before.matches(":is(a, span)[id], a[name]"):
                return before.attr("id") or before.attr("name") or ""
        if not isinstance(element.parent, Element):
            break
        element = element.parent
        if element.tag not in ("body", "main") and (name := element.attr("id")):
            return name
    return ""
