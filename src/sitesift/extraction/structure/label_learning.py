"""Telling labels from values: a label comes back from page to page, while what follows it changes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sitesift.extraction.markup.features import class_features, form_of
from sitesift.extraction.markup.outline import likeness, strings_in
from sitesift.extraction.markup.parts import HEADINGS, Part, Run, as_parts, is_blank, raw_text
from sitesift.extraction.matching.labels import IN_TEXT, Labels, has_colon, is_strong, stands_first
from sitesift.extraction.structure.leads import Leads, Sighting, find_leads, form_of_part
from sitesift.page.parse import Element

# Where this share of like leads come back, all are labels, the rare ones too.
_MOSTLY = 0.5
# Words that nothing marks as a label must be on this share of the pages, to rule out chance.
_BEYOND_CHANCE = 0.2
_SECTION_LENGTH = 100  # with only two pages to go by, a lone heading needs this much under it
_EXPLANATION_LENGTH = 60
_NEVER_LABELS = ("a", "code", "var", "kbd", "tt", "em", "i", "time", "button")
_LABEL_CLASS = re.compile(r"label|(?<![a-z])(?:key|term)(?![a-z])", re.IGNORECASE)


class _Verdict(NamedTuple):
    keys: set[str]
    every: bool = False  # whatever has this form is a label, even one that learning never met
    in_turns: bool = False


def learn_labels(levels: Sequence[list[Part]], owners: Sequence[int]) -> Labels | None:
    """`levels` holds the children of like elements, and `owners` the page or record of each."""
    labels = Labels()
    values: set[Part] = set()
    for leads in find_leads(levels, owners):
        if not leads.wrapper and sum(each.element in values for each in leads.seen) > _MOSTLY * len(
            leads.seen
        ):
            continue  # values from a short list come back too, but these follow a label
        verdict = _judge(leads, len(levels))
        if not verdict.keys:
            continue
        values.update(
            each.value for each in leads.seen if each.lead.key in verdict.keys and each.lead.element
        )
        labels.known |= {each.lead.spelling for each in leads.seen if each.lead.key in verdict.keys}
        if leads.wrapper:
            labels.wrappers.add(leads.wrapper.partition(".")[0])
        else:
            labels.tags.add(leads.tag)
        if verdict.every:
            colon = ":" * all(is_strong(each.lead) for each in leads.seen)
            labels.forms.add(f"{leads.wrapper} {leads.form}{colon}".lstrip())
        if verdict.in_turns:
            labels.turns.add(leads.form)
    return labels if labels.known else None


def _judge(leads: Leads, parents: int) -> _Verdict:
    distinct = 0.6 if leads.tag == "th" else 0.8
    if len({(each.parent, each.lead.key) for each in leads.seen}) < distinct * len(leads.seen):
        return _Verdict(set())  # the same words over and over in one parent: records, not labels
    if leads.owners == 1 and leads.several and leads.wrapper and leads.tag == "th":
        return _Verdict(set(leads.holders), every=True)
    if not (
        leads.recurring() or ((leads.several or leads.wrapper) and _end_in_colons(leads))
    ) or _is_a_glossary(leads):
        return _Verdict(set())
    marked = {each.lead.key for each in leads.seen if is_strong(each.lead) or _LABEL_CLASS.search(leads.form)}
    if len(marked) > _MOSTLY * len(leads.holders):
        return _judge_marked(leads, parents)
    verdict = _judge_unmarked(leads)
    return verdict._replace(keys=verdict.keys | (leads.often & marked))


def _judge_marked(leads: Leads, parents: int) -> _Verdict:
    """Leads with a colon, or in an element made for labels."""
    recurring = leads.recurring()
    stray_text = leads.form == IN_TEXT and not leads.wrapper and leads.share_of(recurring) < _MOSTLY
    if _is_title_with_colon(leads.seen[0]) or (stray_text and leads.siblings <= 1.2 * parents):
        return _Verdict(set())
    if leads.tag == "dt" and not leads.wrapper and len(leads.seen) < _MOSTLY * leads.siblings:
        return _Verdict(set())  # most of the terms cannot be labels, so these few are not either
    if leads.share_of(recurring, among_siblings=False) >= _MOSTLY or _end_in_colons(leads):
        return _Verdict(recurring) if stray_text else _Verdict(set(leads.holders), every=True)
    return _Verdict(set() if leads.tag in ("dt", "th") else leads.often)


def _judge_unmarked(leads: Leads) -> _Verdict:
    if not leads.several:
        return _Verdict(leads.often if not leads.wrapper and _heads_prose(leads) else set())
    recurring = leads.recurring(_BEYOND_CHANCE)
    if leads.tag in _NEVER_LABELS or _are_records(leads, recurring):
        return _Verdict(set())
    like_values = sum(form_of_part(each.value) == leads.form for each in leads.seen)
    if not leads.wrapper and leads.tag not in HEADINGS and like_values > _MOSTLY * len(leads.seen):
        return _Verdict(_taking_turns(leads, recurring), in_turns=True)
    if leads.share_of(recurring) < _MOSTLY:
        unlike = leads.wrapper and likeness([each.element for each in leads.seen]) < _MOSTLY
        return _Verdict(leads.often if unlike or _heads_prose(leads) else set())
    strangers = {each.owner for each in leads.seen if each.lead.key not in recurring}
    if leads.tag in HEADINGS and len(strangers) > max(2, 0.7 * leads.owners):
        return _Verdict(recurring)  # nearly every page has a heading of its own, which is no rare label
    return _Verdict(set(leads.holders), every=True)


def _is_a_glossary(leads: Leads) -> bool:
    """Terms that are explained at length, and of which each page has its own choice."""
    on_a_page = len(leads.seen) / len({each.owner for each in leads.seen})
    if leads.tag in HEADINGS or len(leads.holders) < max(8, 2 * on_a_page):
        return False
    lengths = sorted(len(raw_text(each.value)) for each in leads.seen)
    return lengths[len(lengths) // 2] > _EXPLANATION_LENGTH


def _end_in_colons(leads: Leads) -> bool:
    """Short, and each with a colon: labels, though none has come back yet."""
    texts = (each.lead.text.strip() for each in leads.seen)
    short = all(has_colon(text) and len(text.split()) <= 4 for text in texts)
    return short and leads.form not in (IN_TEXT, "p")


def _is_title_with_colon(sighting: Sighting) -> bool:
    """`Star Wars: A New Hope` in a heading or a link is one value."""
    element, lead = sighting.element, sighting.lead
    if lead.form != IN_TEXT or isinstance(element, str):
        return False
    titles = [element, *element.select("h1,h2,h3,a")]
    return any(title.tag in ("h1", "h2", "h3", "a") and lead.text.strip() in title.text for title in titles)


def _heads_prose(leads: Leads) -> bool:
    if leads.tag not in HEADINGS - {"h1"}:
        return False
    plain = sum(_is_plain(each.value) for each in leads.seen)
    length = sum(len(raw_text(Run(each.lead.rest[:6]))) for each in leads.seen)
    sure = leads.owners > 2 or length >= _SECTION_LENGTH * len(leads.seen)
    return sure and plain >= _MOSTLY * len(leads.seen)


def _is_plain(part: Part) -> bool:
    if isinstance(part, str) or part.tag in ("p", "pre"):
        return True
    return part.tag in ("ul", "ol") and not class_features(part.attr("class") or "")


def _are_records(leads: Leads, recurring: set[str]) -> bool:
    """The same records can stand on several pages. Their titles are not labels."""
    values: dict[str, set[str]] = defaultdict(set)
    for each in leads.seen:
        if each.lead.key in recurring:
            values[each.lead.key].add(raw_text(each.value)[:200])
    unchanging = sum(len(seen) > 1 for seen in values.values()) < 0.2 * len(values)
    if unchanging or sum(map(_is_link, leads.seen)) > _MOSTLY * len(leads.seen):
        return True
    rests = [Run(each.lead.rest) if leads.wrapper else each.value for each in leads.seen]
    if leads.wrapper and leads.tag not in HEADINGS and all(map(_has_unlike_parts, rests)):
        return True  # a label has one value
    return sum(map(_has_fields, rests)) > 0.8 * len(rests) and likeness(rests) >= 0.8


def _has_unlike_parts(item: Run | Part) -> bool:
    return len({part.tag for part in as_parts(item) if isinstance(part, Element) and not is_blank(part)}) > 1


def _has_fields(item: Run | Part) -> bool:
    elements = [part for part in as_parts(item) if isinstance(part, Element) and not is_blank(part)]
    if len({form_of(element) for element in elements if element.attr("class")}) > 1:
        return True
    classed = "div[class],span[class],p[class],td[class]"
    return strings_in(item) >= 3 and any(e.matches(classed) or e.select_one(classed) for e in elements)


def _is_link(sighting: Sighting) -> bool:
    element = sighting.lead.element
    link = element if element is None or element.tag == "a" else element.select_one("a[href]")
    return link is not None and not (link.attr("href") or "#").startswith("#") and not is_blank(link)


def _taking_turns(leads: Leads, recurring: set[str]) -> set[str]:
    """Labels and values in the same markup take turns, so a label always has an odd number after it."""
    firsts = [each.lead.key for each in leads.seen if stands_first(each.lead)]
    keys = set(firsts) - {each.lead.key for each in leads.seen if not stands_first(each.lead)}
    steady = keys & recurring
    return keys if len(steady) > 1 and sum(key in steady for key in firsts) >= 0.8 * len(firsts) else set()
