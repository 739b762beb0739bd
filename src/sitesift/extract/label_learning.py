"""Telling labels from values: a label comes back from page to page, while what follows it changes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sitesift.extract.features import class_features, form_of
from sitesift.extract.labels import IN_TEXT, Labels, Lead, is_strong, lead_at, lead_of, next_in_row, stands_first
from sitesift.extract.outline import likeness, strings_in
from sitesift.extract.parts import HEADINGS, INLINE, UNSEEN, Part, Run, has_words, is_blank, raw_text
from sitesift.page.parse import Element

# Where this share of like candidates come back, all are labels, the rare ones too.
_MOSTLY = 0.5
# A label among siblings that are not labels must be on this share of the pages.
_OFTEN = 0.4
_SECTION_LENGTH = 100  # the characters under a lone heading that make it a section's label
_PARAGRAPH = 150
_EXPLANATION = 60
_MOST_WORDS = 7
_NEVER_LABELS = ("code", "var", "kbd", "tt", "em", "i", "time", "button")
_CHILDREN_READ = 400
_LETTER = re.compile(r"[^\W\d_]")
_LABEL_CLASS = re.compile(r"label|(?<![a-z])(?:key|term)(?![a-z])", re.IGNORECASE)


class _Candidate(NamedTuple):
    lead: Lead
    parent: int
    owner: int
    element: Part  # the label itself, or its wrapper


def learn_labels(levels: Sequence[list[Part]], owners: Sequence[int]) -> Labels | None:
    """`levels` holds the children of like elements, and `owners` the page or record of each."""
    count = len(set(owners))
    beside: dict[str, list[_Candidate]] = defaultdict(list)
    inside: dict[str, list[_Candidate]] = defaultdict(list)
    totals: Counter[str] = Counter()
    parents = sum(any(map(_is_words, parts)) for parts in levels)
    holds_value: set[str] = set()
    text = paragraphs = 0
    for parent, (parts, owner) in enumerate(zip(levels, owners, strict=True)):
        parts = parts[:_CHILDREN_READ]
        for place, part in enumerate(parts):
            if is_blank(part):
                continue
            length = len(raw_text(part))
            text += length
            paragraphs += length * (
                length > _PARAGRAPH and (isinstance(part, str) or part.tag in ("p", "pre"))
            )
            totals[IN_TEXT if isinstance(part, str) else form_of(part)] += 1
            wrapped = lead_of(part) if isinstance(part, Element) and part.tag != "dl" else None
            if wrapped and _follows(wrapped):
                holds_value.add(wrapped.key)
            if isinstance(part, Element) and part.matches(UNSEEN) and strings_in(part) < 2:
                continue
            if isinstance(part, Element) and wrapped and _may_label(wrapped):
                group = inside[f"{form_of(part)} {wrapped.form}"]
                group += (_Candidate(lead, parent, owner, part) for lead in _row(wrapped))
            elif (lead := lead_at(parts, place)) and _may_label(lead):
                if is_strong(lead) or not _is_mid_sentence(parts, place):
                    beside[lead.form].append(_Candidate(lead, parent, owner, part))
    for form, group in beside.items():
        if form.partition(".")[0] in ("p", "div", "li"):
            # Where a label's own element can hold its value, that value is empty here. The next is another's.
            group[:] = (candidate for candidate in group if candidate.lead.key not in holds_value)
    if paragraphs > 0.3 * text:
        # Amid prose, a caption or a bold opening belongs to the writing, unless it keeps coming back.
        for groups in (inside, beside):
            for form in [form for form in groups if form.partition(".")[0] not in HEADINGS or " " in form]:
                holders = Counter(key for key, _ in {(c.lead.key, c.owner) for c in groups[form]})
                groups[form] = [c for c in groups[form] if holders[c.lead.key] >= _OFTEN * count]
    labels = Labels()
    for form, group in inside.items():
        if group and (keys := _judge(group, totals[form.partition(" ")[0]], parents, count, labels, form)):
            labels.known |= {c.lead.spelling for c in group if c.lead.key in keys}
            labels.wrappers.add(form.partition(" ")[0].partition(".")[0])
    for form, group in beside.items():
        if group and (keys := _judge(group, totals[form], parents, count, labels, form)):
            labels.known |= {c.lead.spelling for c in group if c.lead.key in keys}
            labels.tags.add(form.partition(".")[0])
    return labels if labels.known else None


def _follows(lead: Lead) -> bool:
    return any(isinstance(part, Element) or not is_blank(part) for part in lead.rest[:3])


def _may_label(lead: Lead) -> bool:
    if lead.element is not None and lead.element.matches(f"{UNSEEN},option"):
        return False
    if lead.pieces > 1 + (is_strong(lead) or lead.form[:2] in HEADINGS):
        return False
    return _follows(lead) and lead.key.count(" ") < _MOST_WORDS and _LETTER.search(lead.key) is not None


def _is_mid_sentence(parts: list[Part], place: int) -> bool:
    part = parts[place]
    return isinstance(part, Element) and part.tag in INLINE and place > 0 and _is_words(parts[place - 1])


def _is_words(part: Part) -> bool:
    return isinstance(part, str) and has_words(part)


def _row(lead: Lead | None) -> Iterator[Lead]:
    while lead:
        yield lead
        lead = next_in_row(lead, set())[1]


def _value(lead: Lead) -> Part:
    return next((part for part in lead.rest if not is_blank(part)), "")


def _judge(group: list[_Candidate], siblings: int, parents: int, owners: int, labels: Labels, form: str) -> set[str]:
    """Which of these like candidates are labels. Notes the form in `labels` if all of them are."""
    holders: dict[str, set[int]] = defaultdict(set)
    for candidate in group:
        holders[candidate.lead.key].add(candidate.owner)
    recurring = {key for key, seen in holders.items() if len(seen) > 1}
    places = {(candidate.parent, candidate.lead.key) for candidate in group}
    if len(places) < 0.8 * len(group):  # the same words over and over in one parent: records, not labels
        return set()
    wrapped = " " in form
    several = len(group) > len({candidate.parent for candidate in group})
    strong = {c.lead.key for c in group if is_strong(c.lead) or _LABEL_CLASS.search(c.lead.form)}
    often = {key for key in recurring if len(holders[key]) >= _OFTEN * owners}
    if owners == 1 and several and form.endswith(" th") and len(strong) == len(holders):
        labels.forms.add(form)
        return strong
    if not recurring and not (several and _end_in_colons(group)):
        return set()
    share = sum(candidate.lead.key in recurring for candidate in group) / max(len(group), siblings)
    if _is_a_glossary(group, len(holders), owners):
        return set()
    if len(strong) > _MOSTLY * len(holders):
        if _is_title_with_colon(group):
            return set()
        if form == IN_TEXT and share < _MOSTLY and siblings <= 1.2 * parents:
            return set()  # one text, which now and then has a colon in it
        own_share = sum(candidate.lead.key in recurring for candidate in group) / len(group)
        if own_share >= _MOSTLY or _end_in_colons(group):
            if form != IN_TEXT or share >= _MOSTLY:
                labels.forms.add(form)
            return set(holders) if form in labels.forms else recurring
        return set() if form.endswith("dt") or form.endswith("th") else often
    if not several:
        return often & strong or (often if _heads_prose(group) and not wrapped else set())
    # Nothing marks these as labels, so they must be single phrases, and come back more than by chance.
    recurring = {key for key in recurring if len(holders[key]) >= 0.2 * owners}
    share = sum(candidate.lead.key in recurring for candidate in group) / max(len(group), siblings)
    if group[0].lead.form.partition(".")[0] in _NEVER_LABELS or _are_records(group, recurring):
        return often & strong
    if not wrapped and form.partition(".")[0] not in HEADINGS and _value_has_form(group, form):
        if keys := _alternate(group, recurring):
            labels.turns.add(form)
        return keys
    strangers = {candidate.owner for candidate in group if candidate.lead.key not in recurring}
    if share >= _MOSTLY and owners > 2 and len(strangers) > 0.7 * owners and group[0].lead.form[:2] in HEADINGS:
        return recurring  # nearly every page has a heading of its own, which is no rare label
    if share >= _MOSTLY:
        labels.forms.add(form)
        return set(holders)
    unlike = wrapped and likeness([candidate.element for candidate in group]) < _MOSTLY
    return often if unlike or _heads_prose(group) else often & strong


def _is_a_glossary(group: list[_Candidate], terms: int, owners: int) -> bool:
    """Terms that are explained at length, and of which each page has its own choice."""
    if group[0].lead.form[:2] in HEADINGS or terms < 8 or terms < 2 * len(group) / len({c.owner for c in group}):
        return False
    lengths = sorted(len(raw_text(_value(candidate.lead))) for candidate in group)
    return owners > 1 and lengths[len(lengths) // 2] > _EXPLANATION


def _end_in_colons(group: list[_Candidate]) -> bool:
    """Short, and each with a colon: labels, though none has come back yet."""
    leads = [candidate.lead for candidate in group]
    ends = (lead.text.rstrip().endswith((":", "：")) and lead.key.count(" ") < 4 for lead in leads)
    return leads[0].form not in (IN_TEXT, "p") and all(ends)


def _is_title_with_colon(group: list[_Candidate]) -> bool:
    """`Star Wars: A New Hope` in a heading or a link is one value."""
    element, lead = group[0].element, group[0].lead
    if lead.form != IN_TEXT or isinstance(element, str):
        return False
    titles = [element, *element.select("h1,h2,h3,a")]
    return any(title.tag in ("h1", "h2", "h3", "a") and lead.text.strip() in title.text for title in titles)


def _heads_prose(group: list[_Candidate]) -> bool:
    if group[0].lead.form.partition(".")[0] not in HEADINGS - {"h1"}:
        return False
    values = [_value(candidate.lead) for candidate in group]
    plain = [v for v in values if isinstance(v, str) or v.tag in ("p", "pre") or _is_bare_list(v)]
    length = sum(len(raw_text(Run(candidate.lead.rest[:6]))) for candidate in group) / len(group)
    return len(plain) >= _MOSTLY * len(values) and length >= _SECTION_LENGTH


def _is_bare_list(element: Element) -> bool:
    return element.tag in ("ul", "ol") and not class_features(element.attr("class") or "")


def _are_records(group: list[_Candidate], recurring: set[str]) -> bool:
    """The same records can stand on several pages. Their titles are not labels."""
    values: dict[str, set[str]] = defaultdict(set)
    for candidate in group:
        if candidate.lead.key in recurring:
            values[candidate.lead.key].add(raw_text(_value(candidate.lead))[:200])
    if sum(len(seen) > 1 for seen in values.values()) < 0.2 * len(values):
        return True
    if sum(_is_link(candidate) for candidate in group) > _MOSTLY * len(group):
        return True
    wrapped = " " in group[0].lead.form or group[0].lead.form != _own_form(group[0].element)
    rests = [Run(c.lead.rest) if wrapped else _value(c.lead) for c in group]
    rich = sum(_is_structured(rest) for rest in rests) > 0.8 * len(rests)
    return rich and likeness(rests) >= 0.8


def _own_form(part: Part) -> str:
    return IN_TEXT if isinstance(part, str) else form_of(part)


def _is_structured(item: Run | Part) -> bool:
    parts = item if isinstance(item, Run) else [item]
    classed = {form_of(p) for p in parts if isinstance(p, Element) and p.attr("class") and not is_blank(p)}
    if len(classed) > 1 or strings_in(item) < 3:
        return len(classed) > 1
    blocks = "div[class],span[class],p[class],td[class]"
    return any(isinstance(p, Element) and (p.matches(blocks) or p.select_one(blocks)) for p in parts)


def _is_link(candidate: _Candidate) -> bool:
    element, key = candidate.element, candidate.lead.text.strip()
    if isinstance(element, str):
        return False
    link = element if element.tag == "a" else element.select_one("a[href]")
    return link is not None and link.text.strip() == key and not (link.attr("href") or "#").startswith("#")


def _value_has_form(group: list[_Candidate], form: str) -> bool:
    return sum(_own_form(_value(candidate.lead)) == form for candidate in group) > _MOSTLY * len(group)


def _alternate(group: list[_Candidate], recurring: set[str]) -> set[str]:
    """Labels and values in the same markup take turns, so the labels stand at even distances from the end."""
    turns: dict[str, set[bool]] = defaultdict(set)
    for candidate in group:
        turns[candidate.lead.key].add(stands_first(candidate.lead))
    keys = {key for key, seen in turns.items() if seen == {True}}
    steady = sum(candidate.lead.key in keys & recurring for candidate in group)
    everyone = sum(True in turns[candidate.lead.key] for candidate in group)
    return keys if len(keys & recurring) > 1 and steady >= 0.8 * everyone else set()
