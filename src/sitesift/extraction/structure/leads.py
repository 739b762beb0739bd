"""Finding the words that might be labels among an element's children, grouped by their markup."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.outline import strings_in
from sitesift.extraction.markup.parts import (
    HEADINGS,
    INLINE,
    UNSEEN,
    Part,
    Run,
    has_words,
    is_blank,
    raw_text,
)
from sitesift.extraction.matching.labels import (
    IN_TEXT,
    Lead,
    is_fact_length,
    is_strong,
    lead_at,
    lead_of,
    next_in_row,
    wrapper_form,
)
from sitesift.page.parse import Element

_CHILDREN_READ = 400
_MOST_WORDS, _MOST_WORDS_IN_TEXT = 7, 4
_PARAGRAPH = 150  # characters
_PROSE_SHARE = 0.3  # of the text, in paragraphs
# A label among siblings that are not labels must be on this share of the pages.
_OFTEN = 0.4
_VERSION = re.compile(r"\d\.\d+$")


class Sighting(NamedTuple):
    lead: Lead
    parent: int
    owner: int
    element: Part  # the label itself, or its wrapper

    @property
    def value(self) -> Part:
        return next((part for part in self.lead.rest if not is_blank(part)), "")


@dataclass
class Leads:
    """Leads of one form, in wrappers of one form or in none."""

    wrapper: str
    form: str
    owners: int  # pages or records in all
    siblings: int = 0  # children of that form, leads or not
    seen: list[Sighting] = field(default_factory=list)

    @property
    def tag(self) -> str:
        return self.form.partition(".")[0]

    @cached_property
    def holders(self) -> Counter[str]:
        """How many owners have each key."""
        return Counter(key for key, _ in {(each.lead.key, each.owner) for each in self.seen})

    def recurring(self, share: float = 0) -> set[str]:
        return {key for key, count in self.holders.items() if count >= max(2, share * self.owners)}

    @property
    def often(self) -> set[str]:
        return self.recurring(_OFTEN)

    def share_of(self, keys: set[str], *, among_siblings: bool = True) -> float:
        total = max(len(self.seen), self.siblings * among_siblings)
        return sum(each.lead.key in keys for each in self.seen) / total

    @property
    def several(self) -> bool:
        """Labels come in numbers: whether parents commonly have more than one."""
        return len(self.seen) >= 1.3 * len({each.parent for each in self.seen})


def find_leads(levels: Sequence[list[Part]], owners: Sequence[int]) -> list[Leads]:
    """`levels` holds the children of like elements, and `owners` the page or record of each."""
    levels = [parts[:_CHILDREN_READ] for parts in levels]
    groups: dict[tuple[str, str], list[Sighting]] = defaultdict(list)
    for parent, (parts, owner) in enumerate(zip(levels, owners, strict=True)):
        for wrapper, lead, part in _leads_among(parts):
            groups[wrapper, lead.form].append(Sighting(lead, parent, owner, part))
    if not groups:
        return []
    filled = [part for parts in levels for part in parts if not is_blank(part)]
    siblings = Counter(map(form_of_part, filled))
    pairs = Counter(form_of_part(part) for part in filled if strings_in(part, 2) > 1)
    wrapped = {each.lead.key for (wrapper, _), seen in groups.items() if wrapper for each in seen}
    amid_prose, count = _is_mostly_prose(filled), len(set(owners))
    found = []
    for (wrapper, form), seen in groups.items():
        leads = Leads(wrapper, form, count, pairs[wrapper] if wrapper else siblings[form], seen)
        keys = set(leads.holders)
        if not wrapper and leads.tag in ("p", "div", "li"):
            keys -= (
                wrapped  # its own element can hold its value. That is empty here, and the next is another's
            )
        if amid_prose and (wrapper or leads.tag not in HEADINGS):
            # A caption or a bold opening belongs to the writing. A rare fact among usual ones does not.
            facts = {each.lead.key for each in seen if is_fact_length(Run(each.lead.rest[:4]))}
            keys &= leads.often | (facts if leads.often else set())
        if kept := [each for each in seen if each.lead.key in keys]:
            found.append(Leads(wrapper, form, count, leads.siblings, kept))
    return found


def form_of_part(part: Part) -> str:
    return IN_TEXT if isinstance(part, str) else form_of(part)


def _leads_among(parts: list[Part]) -> Iterator[tuple[str, Lead, Part]]:
    for place, part in enumerate(parts):
        if is_blank(part):
            continue
        if isinstance(part, Element):
            if part.matches(UNSEEN) and strings_in(part) < 2:
                continue
            lead = lead_of(part) if part.tag != "dl" else None
            if lead and _may_label(lead):
                wrapper = wrapper_form(part, lead)
                while lead:
                    yield wrapper, lead, part
                    lead = next_in_row(lead, set())[1]
                continue
        lead = lead_at(parts, place)
        if lead and _may_label(lead) and (is_strong(lead) or not _is_mid_sentence(parts, place)):
            yield "", lead, part


def _may_label(lead: Lead) -> bool:
    most_words = _MOST_WORDS if lead.element else _MOST_WORDS_IN_TEXT
    if lead.key.count(" ") >= most_words or not lead.key or _VERSION.search(lead.key):
        return False
    if not any(isinstance(part, Element) or not is_blank(part) for part in lead.rest[:3]):
        return False
    if lead.element is None:
        return True
    code = lead.element.select_one("code,tt,kbd,var")
    if lead.element.tag == "option" or (code and 2 * len(code.text) > len(lead.key)):
        return False  # a choice, or the name of a command's option or parameter
    if lead.element.matches(UNSEEN) and not is_strong(lead):
        return False
    pieces = sum(map(has_words, lead.element.stripped_strings))
    return pieces <= 1 + (is_strong(lead) or lead.element.tag in HEADINGS)


def _is_mid_sentence(parts: list[Part], place: int) -> bool:
    part, before = parts[place], parts[place - 1] if place else None
    return isinstance(part, Element) and part.tag in INLINE and isinstance(before, str) and has_words(before)


def _is_mostly_prose(parts: Sequence[Part]) -> bool:
    lengths = [(len(raw_text(part)), isinstance(part, str) or part.tag in ("p", "pre")) for part in parts]
    prose = sum(length for length, plain in lengths if plain and length > _PARAGRAPH)
    return prose > _PROSE_SHARE * sum(length for length, _ in lengths)
