"""Which words among like parents' children are labels: they come once in each, before a value."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from statistics import median
from typing import NamedTuple

from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.parts import HEADINGS, INLINE, Part, is_blank, raw_text
from sitesift.extraction.markup.shapes import shape_of
from sitesift.extraction.matching.labels import LABEL_TAGS, LONGEST_LABEL, Lead, lead_at, opened
from sitesift.page.parse import Element

_IN_ROW = ">"  # starts the form of a label that shares a row with its value
_EDIT_LINK = re.compile(r"\s*(?:\[\s*\w+\s*\]|[¶#§])\s*")  # beside a heading, and no value
_MOST_WORDS = 6
_MOST_PARTS = 400  # of one parent, that are looked at
_MOST_IN_A_ROW = 8
_RECURRING = 0.5  # of one form's leads: fewer come back in a glossary, or in titles that have a colon
_USUAL = 0.5  # of the parents: an unmarked label must be in so many


class _Sighting(NamedTuple):
    parent: int
    lead: Lead
    following: list[Part]

    @property
    def value(self) -> str:
        """Its start."""
        return " ".join((self.lead.rest + "".join(map(raw_text, self.following[:2])))[:400].split())

    @property
    def colon(self) -> bool:
        return self.lead.marked and (self.lead.tag not in LABEL_TAGS or self.lead.text.endswith((":", "：")))


def learn_labels(parents: Sequence[list[Part]]) -> dict[str, bool]:
    """The keys of the labels, each with whether it shares a row with its value."""
    forms: dict[str, list[_Sighting]] = defaultdict(list)
    for number, parts in enumerate(parents):
        for form, lead, value in _leads(parts[:_MOST_PARTS]):
            if _may_be_label(lead.key, lead.text):
                forms[form].append(_Sighting(number, lead, value))
    labels: dict[str, bool] = {}
    for form in sorted(forms, key=lambda form: form.startswith(_IN_ROW)):
        labels |= dict.fromkeys(
            sorted(_labels_among(forms[form], form, len(parents))), form.startswith(_IN_ROW)
        )
    return labels


@lru_cache(maxsize=4096)
def _may_be_label(key: str, text: str) -> bool:
    return len(key.encode()) > 1 and key.count(" ") < _MOST_WORDS and not shape_of(text.rstrip(":"))


def _leads(parts: list[Part]) -> Iterator[tuple[str, Lead, list[Part]]]:
    """Each possible label, with its form and the parts of its value."""
    solid = [place for place, part in enumerate(parts) if not is_blank(part)]
    for turn, place in enumerate(solid):
        part = parts[place]
        after = parts[solid[turn + 1]] if turn + 1 < len(solid) else ""
        inner = [] if isinstance(part, str) else opened(part)
        lead = lead_at(inner, 0) if inner else None
        rest = [each for each in inner[1:] if not is_blank(each)] if lead else []
        if (
            lead
            and isinstance(part, Element)
            and (rest or lead.rest.strip() or (lead.tag and len(inner) > 1))
            and not _EDIT_LINK.fullmatch("".join(map(raw_text, rest)))
        ):
            is_line = len(rest) <= 1 or all(isinstance(each, str) or each.tag in INLINE for each in rest)
            if lead.tag in HEADINGS or (
                len(rest) < _MOST_IN_A_ROW if lead.marked else is_line and len(rest) < 3
            ):
                wrapper = part.tag if lead.marked else form_of(part)
                yield f"{_IN_ROW}{wrapper} {_form(lead, inner[0])}", lead, rest
                continue
        if (lead := lead_at(parts, place)) and (after or lead.rest.strip()):
            same = (
                isinstance(after, Element) and isinstance(part, Element) and form_of(after) == form_of(part)
            )
            # Where labels and values in the same markup take turns, the labels come first.
            if (
                lead.marked
                or lead.tag in HEADINGS
                or not same
                or _form(lead, part)[-1] == "*"
                or (len(solid) - turn) % 2 == 0
            ):
                yield _form(lead, part), lead, [after]


def _form(lead: Lead, part: Part) -> str:
    if lead.marked or lead.tag in HEADINGS or isinstance(part, str):
        return f"{lead.tag}:"
    if part.matches("a,button") or part.select_one("a[href],button") is not None:
        return "link"
    return form_of(part) + "*" * (part.select_one("b,strong") is not None)


def _labels_among(seen: list[_Sighting], form: str, parents: int) -> set[str]:
    holders = Counter(key for key, _ in {(each.lead.key, each.parent) for each in seen})
    counts = Counter(each.lead.key for each in seen)
    once = {
        key for key, count in counts.items() if count <= 1.25 * holders[key]
    }  # more often, it is a list's
    lead = seen[0].lead
    if form.endswith("link") or lead.tag == "h1" or not once:
        return set()
    if parents == 1:
        return once if lead.marked else set()
    recurring = {key for key in once if holders[key] > 1}
    share = sum(counts[key] for key in recurring) / len(seen)
    # With an element and a colon of its own, a label is one even if it comes only once.
    plain = (
        {
            each.lead.key
            for each in seen
            if each.lead.tag and each.colon and (len(each.value) <= LONGEST_LABEL or 2 * len(seen) > parents)
        }
        & once
        if len(holders) < 4 or share > _RECURRING
        else set()
    )
    if len(seen) < 1.5 * len({each.parent for each in seen}):
        # One to a parent: a label says the same in each, where a name or "Cup S2: Final" only comes back.
        least = max(0.3 * len(seen), min(0.3 * parents, 15)) if not lead.tag else 0.85 * len(seen)
        is_marked = lead.marked or lead.tag in HEADINGS
        return plain | {key for key in recurring if is_marked and holders[key] >= least}
    if lead.tag in HEADINGS and not lead.marked:
        return {key for key in recurring if holders[key] >= (0.1 if share >= _RECURRING else 0.4) * parents}
    usual = {key for key in recurring if holders[key] >= _USUAL * parents}
    if lead.marked:
        steady = sum(count for count in holders.values() if count >= 0.8 * parents)
        is_glossary = (
            lead.tag == "dt"
            and 2 * steady < len(seen)
            and median(len(each.value) for each in seen) > LONGEST_LABEL
        )
        is_sheet = share >= _RECURRING and not is_glossary
        return (
            once
            if is_sheet
            else plain | {k for k in usual if holders[k] >= 0.8 * parents and lead.tag != "dt"}
        )
    together = Counter(each.parent for each in seen if each.lead.key in usual)
    if max(together.values(), default=0) < 2 or share < _RECURRING:
        return set()
    if len({(each.lead.key, each.value) for each in seen if each.lead.key in usual}) == len(usual):
        return set()  # no value ever differs
    if sum(holders[key] for key in usual) < 0.6 * len(seen):
        return usual  # among reviewers, some come back
    return once if form.startswith(_IN_ROW) or "." in form or share > 0.9 else recurring
