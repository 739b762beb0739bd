"""One list that some pages divide under subheadings, as a recipe's ingredients are: "Base", "Topping"."""

from collections.abc import Iterator
from typing import NamedTuple

from sitesift.extraction.markup.parts import HEADINGS
from sitesift.extraction.matching.labels import LONGEST_LABEL, label_key
from sitesift.page.parse import Element

_LISTS = ("ul", "ol")


class Group(NamedTuple):
    subheading: Element | None
    items: Element  # the list
    wrapper: Element | None  # of both


def groups_in(holder: Element, heading: str) -> list[Group]:
    """Those that follow the heading with this key, or else those that the holder starts with."""
    children = holder.select(":scope > *")
    if not heading:
        return list(_groups(children, "h1"))
    at = next((at for at, each in enumerate(children) if heading_key(each) == heading), None)
    return [] if at is None else list(_groups(children[at + 1 :], children[at].tag))


def heading_key(element: Element) -> str:
    return label_key(element.text) if element.tag in HEADINGS else ""


def _groups(siblings: list[Element], rank: str) -> Iterator[Group]:
    subheading = None
    for element in siblings:
        if element.tag in _LISTS:
            yield Group(subheading, element, None)
            subheading = None
        elif subheading is None and _is_subheading(element, rank):
            subheading = element
        else:
            inner = element.select(":scope > *")
            if not (1 <= len(inner) <= 2 and inner[-1].tag in _LISTS) or subheading is not None:
                return
            if len(inner) == 2 and not _is_subheading(inner[0], rank):
                return
            yield Group(inner[0] if len(inner) == 2 else None, inner[-1], element)


def _is_subheading(element: Element, rank: str) -> bool:
    if element.tag in HEADINGS:
        return element.tag > rank
    return 0 < len(element.text.strip()) <= LONGEST_LABEL and element.select_one("a,li,img") is None


def join_groups(holder: Element, heading: str) -> None:
    """The first list takes every item, and the subheadings go."""
    groups = groups_in(holder, heading)
    for group in groups:
        if group.subheading is not None:
            group.subheading.extract()
        if group is not groups[0]:
            groups[0].items.extend(group.items.select(":scope > li"))
            (group.items if group.wrapper is None else group.wrapper).extract()
    if groups and (wrapper := groups[0].wrapper) is not None:
        wrapper.unwrap()
