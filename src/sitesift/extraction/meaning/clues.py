"""The words around a value that may say what it is."""

import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import islice

from sitesift.extraction.markup.metadata import LD
from sitesift.extraction.matching.grid import header_of
from sitesift.extraction.meaning.spots import LONGEST_LABEL, Record, Spot
from sitesift.extraction.meaning.surroundings import WITHIN, Box
from sitesift.page.parse import Element

_LETTER = re.compile(r"[^\W\d_]")
_SAID_BY_TAGS = {"struck-out": "struck", "datetime": "time"}
_NEAR_BOXES, _LABEL_WORDS = 2, 4
NO_LABEL = 9  # levels


@dataclass(slots=True)
class Clues:
    label: str = ""  # the words before it, its column's header, or its key
    after: str = ""
    own: str = ""  # the marks of the boxes that hold nothing else
    near: str = ""  # those of the next few
    heading: str = ""
    label_levels: int = NO_LABEL  # how many boxes up it shares one with its label
    label_company: int = 0  # the other texts in that box
    after_levels: int = NO_LABEL
    is_marked: bool = False  # the label has a colon, or is a header or a term


def clues_of(spot: Spot, values: Container[str] = ()) -> Clues:
    """A text that is known to be one of the `values` is no label."""
    if spot.box is None:
        return _declared(spot.source)
    record, box = spot.record, spot.box
    wrappers = [each for each in islice(box.upwards(), 6) if (each.start, each.end) == (box.start, box.end)]
    outer = wrappers[-1]
    own = [each.marks for each in wrappers] + [outer.icon]
    own += [word for word, tag in _SAID_BY_TAGS.items() if box.within & WITHIN[tag]]
    if spot.source:
        own += [spot.source, box.element.attr("name") or ""]
    clues = Clues(
        own=" ".join(filter(None, own)),
        near=" ".join(each.marks for each in islice(outer.upwards(), 1, 1 + _NEAR_BOXES)),
    )
    if box.heading and len(heading := record.text_of(box.heading)) <= LONGEST_LABEL:
        clues.heading = heading
    _add_label(clues, spot, box)
    if _LETTER.search(spot.after):
        clues.after, clues.after_levels = " ".join(spot.after.split()[:2]), 0
    elif (at := _next_words(record, box.end, 1)) is not None:
        clues.after, clues.after_levels = " ".join(record.texts[at].split()[:2]), box.levels_to(at)
        if record.texts[at] in values:
            clues.after, clues.after_levels = "", NO_LABEL
    if clues.label in values and not clues.is_marked:
        clues.label, clues.label_levels = "", NO_LABEL
    return clues


def _declared(key: str) -> Clues:
    """`ld:Product.brand.name` is labelled "brand name", within a product."""
    kind, _, path = key.removeprefix(LD).partition(".") if key.startswith(LD) else ("", "", key)
    steps = re.split("[.:]", path)
    return Clues(label=" ".join(steps[-2:]), own=steps[-1], near=kind, label_levels=0, is_marked=True)


def _add_label(clues: Clues, spot: Spot, box: Box) -> None:
    record = spot.record
    if _LETTER.search(spot.before):
        clues.label, clues.label_levels = " ".join(spot.before.split()[-_LABEL_WORDS:]), 0
    elif box.within & WITHIN["cell"] and (header := _header_over(box.element, record)):
        clues.label, clues.label_levels, clues.is_marked = header, 1, True
    elif (at := _next_words(record, box.start - 1, -1)) is not None:
        clues.label, clues.label_levels = record.texts[at], box.levels_to(at)
        shared = next(islice(box.upwards(), clues.label_levels, None))
        clues.label_company = (shared.end - shared.start) - (box.end - box.start) - 1
        is_term = bool(record.owners[at].within & WITHIN["term"])
        clues.is_marked = is_term or record.texts[max(0, box.start - 1)] == ":"
    clues.is_marked |= clues.label.endswith((":", "：", "#"))


def _next_words(record: Record, at: int, step: int) -> int | None:
    """The place of the nearest text in that direction that is more than punctuation, if it is short."""
    for each in (at, at + step):
        if 0 <= each < len(record.texts) and any(map(str.isalnum, text := record.texts[each])):
            return each if len(text) <= LONGEST_LABEL else None
    return None


def _header_over(element: Element, record: Record) -> str:
    cell = element.closest("td")
    table = cell and cell.closest("table")
    if cell is None or table is None:
        return ""
    if table not in record.headers:
        record.headers[table] = header_of(table)
    place = sum(type(each) is Element for each in cell.previous_siblings)
    headers = record.headers[table]
    return headers[place] if place < len(headers) and headers[place][0] != "#" else ""
