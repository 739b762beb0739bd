"""Labels: the words that say what the value after them is. A label beats position."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.parts import HEADINGS, INLINE, Item, Part, Run, is_blank, parts_of, raw_text
from sitesift.page.parse import CHILDREN, Element

LONGEST_LABEL = 60
_REACH = 1000  # parts after a label that may be its value; a heading has no limit
_ROWS_READ = 5
IN_TEXT = "text:"  # the form of a label that shares its text with its value: `Colour: red`
_BEFORE_COLON = re.compile(
    r"\s*([^\W\d_](?:\w{0,5}\.)?[^:：.!?]{0,39}\.?)(?::(?!//|:|\d\d\b(?<=\d:\d\d))|：)"
)
_LETTER = re.compile(r"[^\W\d_]")
_PLURAL = re.compile(r"(?<=\w{3}[^\Ws])(?:\(s\)|s)$")
_TRIMMINGS = re.compile(r"^[\W_]+(?=[^\W_])|(?<=[^\s:：*¶#?.])[\s:：*¶#?.]+$")


class Labelled(NamedTuple):
    key: str
    label: str  # as the page spells it
    form: str
    value: Item


class Lead(NamedTuple):
    """What may be a label, and the parts after it."""

    key: str
    text: str
    form: str
    rest: list[Part]
    element: Element | None = None

    @property
    def spelling(self) -> str:
        """The same words in another tag may well be a value."""
        return f"{self.form.partition('.')[0]} {self.key}"


@lru_cache(maxsize=4096)
def label_key(text: str) -> str:
    """Case, spacing, a plural and a closing colon do not make a new label. Empty if this cannot be one."""
    key = _PLURAL.sub("", _TRIMMINGS.sub("", " ".join(text.split())).casefold())
    return key if len(key) <= LONGEST_LABEL and _LETTER.search(key) else ""


def lead_at(parts: list[Part], place: int) -> Lead | None:
    part = parts[place]
    if isinstance(part, str):
        if found := _BEFORE_COLON.match(part):
            return Lead(
                label_key(found[1]),
                found[0],
                IN_TEXT,
                [part[found.end() :], *parts[place + 1 : place + _REACH]],
            )
        return None
    text = part.text
    if len(text) > 8 * LONGEST_LABEL or text.endswith("::") or not (key := label_key(text)):
        return None
    return Lead(
        key, text, form_of(part), parts[place + 1 : None if part.tag in HEADINGS else place + _REACH], part
    )


def lead_of(wrapper: Element) -> Lead | None:
    """The first thing in a row or section, looking through elements that only wrap another."""
    while True:
        parts = parts_of(wrapper)
        filled = list(islice((place for place, part in enumerate(parts) if not is_blank(part)), 2))
        if not filled:
            return None
        first = parts[filled[0]]
        if len(filled) > 1 or isinstance(first, str):
            return lead_at(parts, filled[0])
        if any(_is_empty_cell(part, first) for part in parts[filled[0] + 1 :]):
            return lead_at(parts, filled[0])
        if first.tag == "dl" and len(first.find_all(axis=CHILDREN)) > 2:
            return None  # a list of its own
        wrapper = first


def _is_empty_cell(part: Part, label: Element) -> bool:
    return isinstance(part, Element) and (part.tag in ("td", "dd") or label.text.rstrip().endswith(":"))


@dataclass(slots=True)
class Labels:
    """The labels among one element's children."""

    known: set[str] = field(default_factory=set)
    tags: set[str] = field(default_factory=set)  # of labels that stand beside their values
    wrappers: set[str] = field(default_factory=set)  # tags of the elements that hold a label and its value
    forms: set[str] = field(default_factory=set)  # any lead with one is a label; some need their colon
    turns: set[str] = field(default_factory=set)  # forms that labels and values share

    def split(self, parts: list[Part]) -> list[Part | Labelled]:
        """The parts, with each label and its value as one."""
        out: list[Part | Labelled] = []
        place = 0
        while place < len(parts):
            part = parts[place]
            tag = IN_TEXT if isinstance(part, str) else part.tag
            if tag in self.tags and (lead := self._beside(parts, place)):
                taken = self._reach(part, lead.rest)
                out.append(_labelled(lead, lead.rest[:taken]))
                place += taken + (lead.form != IN_TEXT)
                continue
            if tag in self.wrappers and isinstance(part, Element) and (pairs := self._inside(part)):
                out += pairs
            else:
                out.append(part)
            place += 1
        return out

    def _beside(self, parts: list[Part], place: int) -> Lead | None:
        part = parts[place]
        if (IN_TEXT if isinstance(part, str) else part.tag) not in self.tags:
            return None
        lead = lead_at(parts, place)
        if lead is None or lead.spelling in self.known or self._has_form(lead.form, lead):
            return lead
        return lead if lead.form in self.turns and stands_first(lead) else None

    def _has_form(self, form: str, lead: Lead) -> bool:
        return bool(lead.key) and (form in self.forms or (f"{form}:" in self.forms and is_strong(lead)))

    def _inside(self, wrapper: Element) -> list[Labelled]:
        if wrapper.tag == "tr" and len(cells := wrapper.find_all(axis=CHILDREN)) == 2:
            # The commonest form, made quick: a row has no text of its own.
            tag, text = cells[0].tag, cells[0].text
            if len(text) <= LONGEST_LABEL and f"{tag} {(key := label_key(text))}" in self.known:
                return [Labelled(key, text, tag, cells[1])]
        return list(self._pairs(wrapper))

    def _pairs(self, wrapper: Element) -> Iterator[Labelled]:
        lead = lead_of(wrapper)
        if lead is None or not (
            lead.spelling in self.known or self._has_form(f"{wrapper_form(wrapper, lead)} {lead.form}", lead)
        ):
            return
        if lead.element is not None and lead.element.tag == "caption":
            yield _labelled(lead, [wrapper])  # its rows need their table, to be read by its headers
            return
        while lead:
            taken, following = next_in_row(lead, self.known)
            yield _labelled(lead, lead.rest[:taken])
            lead = following

    def _reach(self, label: Part, rest: list[Part]) -> int:
        """How many of the parts after a label are its value."""
        tag = IN_TEXT if isinstance(label, str) else label.tag
        if tag in HEADINGS:
            ends = (
                i for i, p in enumerate(rest) if isinstance(p, Element) and p.tag in HEADINGS and p.tag <= tag
            )
            return next(ends, len(rest))
        inline = tag == IN_TEXT or tag in INLINE
        last: Part | None = None  # the latest part of the value
        breaks, own_line = 0, False  # a label on a line of its own heads the lines up to a blank one
        for place, part in enumerate(rest):
            if type(part) is str and part.isspace():
                continue
            if (place or isinstance(part, Element)) and self._beside(rest, place):
                return place
            if _is_break(part):
                breaks += 1
                own_line = own_line or last is None
                if breaks > 1 or not own_line:
                    return place
            elif isinstance(part, Element) and _ends_value(tag, last, part):
                return place
            # After a block, an empty cell is the value, and the next one is a neighbour's.
            elif raw_text(part).strip() not in ("", ":") or (isinstance(part, Element) and not inline):
                last, breaks = part, 0
        return len(rest)


def _ends_value(label_tag: str, last: Part | None, part: Element) -> bool:
    if label_tag == "dt":
        return part.tag != "dd"
    if last is None:
        return part.tag in HEADINGS
    if isinstance(last, str) or last.tag in INLINE:
        return part.tag not in INLINE
    return part.tag == label_tag or form_of(part) != form_of(last)


def next_in_row(lead: Lead, known: set[str]) -> tuple[int, Lead | None]:
    """A row may hold more pairs than one. Where this value ends, and the next label."""
    seen_value = False
    for place, part in enumerate(lead.rest):
        if isinstance(part, str):
            like = lead.form == IN_TEXT and place > 0 and _is_break(lead.rest[place - 1])
        else:
            like = seen_value and form_of(part) == lead.form
        following = lead_at(lead.rest, place) if like else None
        if following and (following.spelling in known or is_strong(following) or lead.form[:2] in HEADINGS):
            return place, following
        seen_value = seen_value or isinstance(part, Element) or not is_blank(part)
    return len(lead.rest), None


def _is_break(part: Part) -> bool:
    return isinstance(part, Element) and part.tag == "br"


def stands_first(lead: Lead) -> bool:
    """Where labels and values in the same markup take turns, a label has an odd number of them after it."""
    return sum(isinstance(part, Element) and form_of(part) == lead.form for part in lead.rest) % 2 == 1


def is_fact_length(value: Item) -> bool:
    return len(raw_text(value).strip()) <= LONGEST_LABEL


def is_table_of_facts(element: Element) -> bool:
    """A table, or its wrapper, whose rows are each a marked label and a value."""
    rows = [row.find_all(axis=CHILDREN) for row in islice(element.iter_elements("tr"), _ROWS_READ)]
    return bool(rows) and all(
        len(cells) == 2 and cells[1].tag == "td" and (cells[0].tag == "th" or has_colon(cells[0].text))
        for cells in rows
    )


def has_colon(text: str) -> bool:
    return text.rstrip().endswith((":", "："))


def marked_label(item: Item) -> str:
    """The label that a short element starts with, if it has an element of its own and a colon."""
    lead = lead_of(item) if isinstance(item, Element) and len(item.text) < 2 * LONGEST_LABEL else None
    return (
        lead.text
        if lead and lead.element and lead.key and is_strong(lead) and lead.key.count(" ") < 4
        else ""
    )


def wrapper_form(wrapper: Element, lead: Lead) -> str:
    """Around a plain label the row's classes matter. Around a marked one they do not."""
    return wrapper.tag if is_strong(lead) else form_of(wrapper)


def is_strong(lead: Lead) -> bool:
    """Marked up or punctuated as a label."""
    if has_colon(lead.text) or lead.form.partition(".")[0] in ("th", "dt", "label"):
        return True
    return bool(lead.rest) and isinstance(lead.rest[0], str) and lead.rest[0].lstrip()[:2].strip() == ":"


def _labelled(lead: Lead, value: list[Part]) -> Labelled:
    if value and isinstance(value[0], str):
        value[0] = value[0].lstrip().lstrip(":：")
    solid = [part for part in value if type(part) is not str or not is_blank(part)]
    return Labelled(lead.key, lead.text, lead.form, solid[0] if len(solid) == 1 else Run(value))
