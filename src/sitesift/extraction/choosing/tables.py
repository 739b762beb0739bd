"""Which tables a template gives, and which of them is the main one."""

import re
from collections import Counter
from collections.abc import Sequence

from sitesift.extraction.choosing.candidates import Candidate, candidates_for, is_section
from sitesift.extraction.choosing.columns import choose_columns
from sitesift.extraction.choosing.drafts import LONG_CELL, Draft, make_draft, record_lists
from sitesift.extraction.choosing.naming import THINGS, own_name, snake_case
from sitesift.extraction.choosing.titles import find_title
from sitesift.extraction.markup.fields import Field, Trail
from sitesift.extraction.markup.furniture import BREADCRUMB, is_aside, is_fact, words_of
from sitesift.extraction.matching.reader import Found

_MOST_LISTS = 3
# A list beside the main table needs this weight, and this share of the main table's. Else it gives arrays.
_LEAST_WEIGHT, _LEAST_SHARE = 80, 0.25
_DEEPEST_ARRAY = 2
_NEARLY_ALL = 0.8
_UNNAMED_FACTS = 5  # more than these are likelier a ticker or a widget than facts about the subject
_ASIDE_WEIGHT, _REMARKS_WEIGHT = 0.1, 0.3
_REMARKS = re.compile("(?<!p)review|comment", re.IGNORECASE)  # about the page's subject, so second to it


def choose_tables(fields: Sequence[Field], pages: Sequence[Found], page_titles: Sequence[str]) -> list[Draft]:
    """With their columns chosen. The main table comes first."""
    page = make_draft([[]], fields, pages)
    title = find_title(page.candidates, page_titles)
    lists = record_lists(fields, pages)
    content = title.field.trail if title else max(lists, key=_weight).trail[:-2] if lists else ()
    lists = _likely_lists(lists, content, has_title=title is not None, alone=len(pages) == 1)
    own = [c for c in page.texts() if is_fact(c.field.trail) or not is_aside(c.field.trail, content)]
    page.weight = page.weigh(own, len(pages))
    main = lists[0] if lists and _is_listing(lists[0], page, own, title) else page
    least = max(_LEAST_WEIGHT, _LEAST_SHARE * main.weight)
    others = [
        draft for draft in lists if draft is not main and len(draft.texts()) > 1 and draft.weight >= least
    ]
    drafts = list(dict.fromkeys([main, page, *others]))
    for draft in drafts:
        candidates = list(candidates_for(_fields_for(draft, drafts, fields), draft.paths, draft.rows))
        draft.candidates = choose_columns(
            candidates, draft.rows, page_titles if draft is page else None, content
        )
    worthy = sum(
        c.field.is_text and not c.hidden and c.score > 2 and c.variety > 0.3 for c in page.candidates
    )
    page.hidden = main is not page and worthy < (3 if title else 6)
    return [
        d for d in drafts if any(not c.hidden for c in d.candidates) and (len(pages) > 1 or d is not page)
    ]


def _weight(draft: Draft) -> float:
    return draft.weight


def _likely_lists(lists: list[Draft], content: Trail, *, has_title: bool, alone: bool) -> list[Draft]:
    for draft in lists:
        if is_aside(draft.trail, content):
            draft.weight *= _ASIDE_WEIGHT
        elif has_title and any(_REMARKS.search(f"{step.key} {step.label}") for step in draft.trail[-4:]):
            draft.weight *= _REMARKS_WEIGHT
    likely = (draft for draft in lists if not alone or _stands_alone(draft))
    return sorted(likely, key=_weight, reverse=True)[:_MOST_LISTS]


def _stands_alone(records: Draft) -> bool:
    """With no other page to compare, a menu or a table of facts must not pass for a list of records."""
    texts = records.texts()
    labels = any(step.tag == "th" for step in texts[0].steps) or texts[0].filled[0].endswith(":")
    menu = is_aside(records.trail, records.trail[:-3]) or any(
        step.tag in ("nav", "header", "footer") for step in records.trail
    )
    menu = menu or any(BREADCRUMB.search(step.key) for step in records.trail)
    return not (menu or (labels and len(texts) == 2)) and records.count * len(texts) >= 4


def _is_listing(records: Draft, page: Draft, own: Sequence[Candidate], title: Candidate | None) -> bool:
    """Whether the pages are there to show this list, rather than a subject with a list beside it."""
    if not own or records.pages < 0.6 * page.pages:
        return not own
    if (title is None or title.variety < 0.5) and sum(bool(c.label) and c.fill > 0.5 for c in own) < 4:
        return records.weight > 0.5 * page.weight
    short = [c for c in own if c.fill > 0.5 and c.length < LONG_CELL]
    named = sum(bool(c.label) or own_name(c)[1] for c in short)
    facts = min(len(short), named + _UNNAMED_FACTS)
    pictured = any(c.field.reads == "@src" and c.fill > 0.7 for c in records.candidates)
    if pictured and facts >= 4 and any(c.shape == "price" and c.fill > 0.5 for c in own):
        return False  # an offer, with others beside it
    sections = sum(bool(c.label) and c.length > LONG_CELL for c in own)
    is_in_sections = sections > 2 and (records.is_scattered or any(step.label for step in records.trail))
    # The more facts a page gives about its own subject, the further a list must outweigh them.
    return records.weight > page.weight * (0.6 + facts / 10 + is_in_sections)


def _fields_for(draft: Draft, drafts: Sequence[Draft], fields: Sequence[Field]) -> list[Field]:
    """A list that is a table of its own is not also a column of arrays."""
    others = (other for other in drafts if other is not draft)
    apart = {path[-1] for other in others for path in (*other.paths, *other.covers) if path}
    deepest = len(draft.paths[0]) + _DEEPEST_ARRAY
    usable = (field for field in fields if field.is_scattered == draft.is_scattered)
    return [field for field in usable if apart.isdisjoint(field.lists) and len(field.lists) <= deepest]


def list_name(draft: Draft) -> str:
    """What the page calls its records: the heading over them, or their class."""
    for section in filter(is_section, draft.candidates):
        ((heading, rows),) = Counter(section.filled).most_common(1)
        if rows > _NEARLY_ALL * len(section.cells) and len(name := snake_case(heading)) > 2:
            return name
    for step in draft.trail[::-1][:4]:
        if len(name := snake_case(step.label)) > 2:
            return name
        words = (word.removesuffix("s") for feature in step.features for word in words_of(feature))
        if thing := next((word for word in words if word in THINGS), None):
            return f"{thing}s"
    return "records"
