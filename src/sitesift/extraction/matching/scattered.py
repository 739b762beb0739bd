"""Records that share no parent or heading: a manual's entries, say, under sections nested to any depth."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from sitesift.extraction.markup.features import class_features, form_of
from sitesift.extraction.markup.furniture import heads_other_things, is_furniture_element
from sitesift.extraction.markup.outline import strings_in
from sitesift.extraction.markup.parts import above, text_of
from sitesift.extraction.matching.layout import Slot
from sitesift.page.parse import Element

_HEADINGS = "h2,h3,h4,h5,h6"
_MOST_WRAPPERS = 4  # around a heading
_BESIDE_A_HEADING = 3  # pieces of text in those, as in "[ edit ]"


def find_scattered(slot: Slot, body: Element) -> Iterator[tuple[Element | None, list[Element]]]:
    """The records, in runs under their heading or caption.

    The same markup in other surroundings, such as a box of related items, is not among them.
    """
    form, *header = slot.profile
    forms, usual = {form, *slot.variants}, {*slot.members, *slot.variants, form}
    like = (e for e in body.select(slot.token) if form_of(e) in forms and header_of(e) == header)
    records = {element for element in like if surroundings(element) <= usual}
    headed = _with_headings(body.select(f"{slot.token},{_HEADINGS}") if records else (), records)
    for heading, run in groupby(headed, key=lambda pair: pair[0]):
        if heading is None or not heads_other_things(heading.text):
            yield heading, [record for _, record in run]


def _with_headings(
    elements: Sequence[Element], records: set[Element]
) -> Iterator[tuple[Element | None, Element]]:
    holders = {each for record in records for each in above(record)}
    latest: dict[Element, Element] = {}
    for element in elements:
        if element in records:
            over = (latest[each] for each in above(element) if each in latest)
            caption = element.select_one(":scope > caption") if element.tag == "table" else None
            yield (next(over, None) if caption is None else caption), element
        elif element.matches(_HEADINGS) and (holder := _divided_by(element, holders, records)) is not None:
            latest[holder] = element


def _divided_by(heading: Element, holders: set[Element], records: set[Element]) -> Element | None:
    """The holder of records that it is a heading in; None if it belongs to a record or to another box."""
    most = strings_in(heading, 20) + _BESIDE_A_HEADING
    for each in islice(above(heading), _MOST_WRAPPERS + 1):
        if each in records:
            break
        if each in holders:
            return each
        if strings_in(each, most + 1) > most or is_furniture_element(each):
            break
    return None


def header_of(element: Element) -> list[str]:
    row = element.select_one("tr") if element.tag == "table" else None
    return [text_of(cell) for cell in row.select("th")] if row and row.select_one("th + th") else []


def surroundings(element: Element) -> frozenset[str]:
    around = list(above(element))[:-2]  # below `body`
    marked = (e for e in around if class_features(e.attr("class") or "") or is_furniture_element(e))
    return frozenset(map(form_of, marked))
