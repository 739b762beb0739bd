"""Markup that shows one thing and says another, put right before a page is learned from or read.

`finding.py` decides from the sample which repairs a template needs, so other templates pay nothing for them.
"""

from dataclasses import dataclass, field

from sitesift.cells.availability import find_availability
from sitesift.extraction.repairs.ages import join_ages
from sitesift.extraction.repairs.grouped_lists import join_groups
from sitesift.extraction.repairs.icon_labels import label_by_icons
from sitesift.extraction.repairs.inline import join_labels, mark_struck_dates, spell_out
from sitesift.extraction.repairs.sign_cells import join_signs
from sitesift.page.parse import Element


@dataclass(slots=True)
class Repairs:
    spelling: bool = False  # of ruby, stacked fractions and disguised e-mail addresses
    unshown: dict[str, list[str]] = field(default_factory=dict)  # by selector, stock wording that is hidden
    struck: str = ""  # a selector for what is struck out, where dates are read
    labels: list[str] = field(default_factory=list)  # that some pages split over several elements
    icons: list[str] = field(default_factory=list)  # selectors for items that an icon labels
    ages: str = ""  # a selector for spans of time whose "ago" stands outside them
    signs: bool = False  # have table cells of their own
    lists: dict[str, str] = field(
        default_factory=dict
    )  # where one comes in groups: a selector, and its heading

    @property
    def selectors(self) -> list[str]:
        return [*self.unshown, *self.icons, *self.lists, *filter(None, [self.struck, self.ages])]

    def apply(self, body: Element) -> Element:
        if self.spelling:
            spell_out(body)
        for selector, wordings in self.unshown.items():
            for element in body.select(selector):
                if " ".join(element.text.split()) in wordings:
                    _switch_off(element)
        if self.struck:
            mark_struck_dates(body, self.struck)
        if self.labels:
            join_labels(body, self.labels)
        for selector in self.icons:
            label_by_icons(body, selector)
        if self.ages:
            join_ages(body, self.ages)
        if self.signs:
            join_signs(body)
        for selector, heading in self.lists.items():
            for holder in body.select(selector):
                join_groups(holder, heading)
        return body


def _switch_off(element: Element) -> None:
    """Where "In stock" and "Sold out" take turns, the one that shows gets a class, and so one slot."""
    siblings = element.parent.select(":scope > *") if isinstance(element.parent, Element) else []
    shown = [each for each in siblings if each != element and find_availability(each.text.strip())]
    if find_availability(element.text.strip()) and len(shown) == 1 and shown[0].tag == element.tag:
        shown[0].add_class("availability")
        element.extract()
    else:
        element.clear()
