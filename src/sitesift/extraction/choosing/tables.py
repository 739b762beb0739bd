"""Which tables a kind of page gives, and which of them comes first."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import Literal, TypeAlias

from sitesift.extraction.choosing.candidates import Candidate
from sitesift.extraction.choosing.drafts import RECORDS_READ, Draft, list_draft, page_draft
from sitesift.extraction.choosing.list_page import list_page_likelihood, subject_of_pages
from sitesift.extraction.choosing.list_ranking import Ranked, rank_lists
from sitesift.extraction.choosing.other_things import are_cards, are_posts, other_things, without_mixtures
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import Item, above, elements_of, first
from sitesift.extraction.matching.records import Records, headings_over
from sitesift.page.parse import Element

# Of the tables that pages may give: every one; only the main one; that only if it is a list; or the
# pages' own rows, unless they are surely there for a list.
Wanted: TypeAlias = Literal["all", "main", "list", "rows"]

_PAGES_SEARCHED, _TEXT_SEARCHED = 6, 30_000  # for lists; all the pages then give their records
_GIANT = 3  # times the usual text
_MOST_LISTS = 3
_RECORDS_IF_HIDDEN = 16  # few users ask for a hidden table, so it is learned quickly
_TIDY = 0.7  # of its records' likeness, and of how full they are
_SHOWN, _KEPT = 0.3, 0.1  # a list's scores: to be shown beside the main list, and to be kept at all
# How likely it is that pages are there for their list. In doubt, both tables are shown.
_DOUBT = 0.15
_SURE = 0.98
_NO_SUBJECT = 0.7  # a lone page is a row, unless it is so likely to be a form or a notice
_LONGEST_SHELL = 1000  # of text: a page with less may leave its content to scripts
_LONGEST_NAME = 3  # words
_WORD = re.compile(r"[^\W\d_]+")
_FEWEST_BESIDE = 3  # so many values outside the list make a list page a row too


def choose_tables(pages: Sequence[SamplePage], *, lone: bool = False, wanted: Wanted = "all") -> list[Draft]:
    """The main table first. With `lone`, a page is a row whatever it is about."""
    some = searched(pages)
    subject = subject_of_pages(some)
    needs_lists = wanted in ("all", "list") or len(pages) > 1 or subject.lists > 1 - _SURE
    ranked = _facts_last(without_mixtures(rank_lists(some))) if needs_lists else []
    lists = _apart([each for each in ranked if each.score >= _KEPT or each is ranked[0]])
    if items := next(filter(None, (_item_pages(each.listing.finder, pages) for each in lists)), None):
        return choose_tables(items, lone=lone, wanted=wanted)
    for_list = list_page_likelihood(lists[0], some) if lists and not lists[0].is_facts else 0
    if wanted == "list" and lists and min(lists[0].score, lists[0].features["text_share"]) > 0.5:
        for_list = 1  # a glossary: it can be no row, and it is mostly one good list
    if wanted == "rows" and for_list < _SURE:
        return [replace(page_draft(pages, other_things(pages, ranked)), is_subject=True)]
    drafts = _list_drafts(lists, pages, for_list) if for_list > 0.5 or wanted == "all" else []
    is_list = for_list > 0.5 and any(not draft.hidden for draft in drafts)
    if len(pages) == 1:
        is_row = lone or not (is_list or wanted == "list" or subject.neither > _NO_SUBJECT)
    else:
        is_row = lone or not is_list or for_list < _SURE or subject.thread > 0.5
    if (
        is_row
        and (own := page_draft(pages, other_things(pages, ranked) | _records_of(lists, for_list))).shown
    ):
        if is_list:
            _keep_to_what_is_beside(own, lists[0], is_wanted=lone or for_list < 1 - _DOUBT)
        own.is_subject = not is_list and subject.item > 1 - _DOUBT and pages[0].length > _LONGEST_SHELL
        drafts.insert(len(drafts) if is_list else 0, own)
    return sorted(drafts, key=lambda draft: draft.hidden)


def _records_of(lists: Sequence[Ranked], for_list: float) -> set[Element]:
    """Those of the main list, if it is shown. They give the page's own row no columns."""
    is_shown = (
        bool(lists) and _may_be_main(lists[0], for_list) and lists[0].listing.finder.extent == "element"
    )
    return lists[0].listing.tops if is_shown and not lists[0].features["page_heading"] else set()


def _keep_to_what_is_beside(own: Draft, main: Ranked, *, is_wanted: bool) -> None:
    """A list's pages are rows too, if they have values of their own: a thread's title, forum and tags."""
    beside = _beside(main, own)
    own.hidden = (
        not is_wanted
        and sum(c.score > _DOUBT or (bool(c.label) and c.varies) for c in beside) < _FEWEST_BESIDE
    )
    for column in own.shown if beside else ():
        column.hidden = column.source == "text" and column not in beside


def _facts_last(ranked: Sequence[Ranked]) -> list[Ranked]:
    """Where a sheet of facts is the best list, no other way to cut it up is a list."""
    if ranked and (best := ranked[0]).is_facts:
        ranked = [each for each in ranked if each is best or not each.listing.tops <= best.listing.tops]
    return sorted(ranked, key=lambda each: each.is_facts)


def _list_drafts(lists: Sequence[Ranked], pages: Sequence[SamplePage], for_list: float) -> list[Draft]:
    drafts: list[Draft] = []
    for each in lists:
        is_main = each is lists[0] and _may_be_main(each, for_list)
        if not is_main and (each.is_facts or each.features["slot_fill"] <= _TIDY):
            continue
        is_rival = for_list > 0.5 and _is_a_rival(each, lists[0])
        may_show = is_main or is_rival or (for_list < _SURE and _belongs_to_the_subject(each))
        if not may_show and any(draft.hidden for draft in drafts):
            continue  # one hidden list is on offer. `--example` finds any other
        draft = list_draft(each.listing.finder, pages, most=RECORDS_READ if may_show else _RECORDS_IF_HIDDEN)
        draft.hidden = not (is_main or (may_show and _has_several_values(draft)))
        if for_list <= 0.5:
            draft.name = _heading_over(each, pages) or ("comments" if are_posts(each) else "")
        elif are_posts(each) and subject_of_pages(searched(pages)).thread > _DOUBT:
            draft.name = "posts"
        if len(draft.pages) == 1 or any(column.varies for column in draft.shown):
            drafts.append(draft)
    return drafts


def _heading_over(inner: Ranked, pages: Sequence[SamplePage]) -> str:
    """The few words over a list on most pages that have it, such as "Reviews (12)"."""
    listed = [
        (page, records) for page, records in zip(searched(pages), inner.listing.pages, strict=True) if records
    ]
    headings = (headings_over(records, page.body)[0] for page, records in listed)
    names = Counter(
        tuple(_WORD.findall(each.text.casefold())) for each in headings if each and each.tag != "h1"
    )
    words, count = next(iter(names.most_common(1)), ((), 0))
    return "_".join(words) if 2 * count > len(listed) and len(words) <= _LONGEST_NAME else ""


def _may_be_main(best: Ranked, for_list: float) -> bool:
    """A menu, a pair of boxes or a poor list gets no benefit of the doubt."""
    is_slight = _is_navigation(best) or best.features["count"] < 3 or best.score < _SHOWN / 2
    return for_list > (0.5 if is_slight else _DOUBT)


def _is_navigation(ranked: Ranked) -> bool:
    its = ranked.features
    return its["beside"] > 0.5 or (its["link_text"] > _TIDY and not are_cards(ranked))


def _is_a_rival(other: Ranked, main: Ranked) -> bool:
    return other.score >= min(_SHOWN, 0.6 * main.score)


def _belongs_to_the_subject(inner: Ranked) -> bool:
    """Its comments, its reviews, its variants or a table in its text. Not the cards of other things."""
    its = inner.features
    is_the_page_again = its["count"] <= 1.2 and its["pages_with"] == 1
    if is_the_page_again or its["alike"] <= _TIDY or its["leads_recur"] >= 0.3 or _is_navigation(inner):
        return False
    if are_posts(inner) and its["link_text"] < 0.3:
        return True
    is_a_sheet = its["leads_marked"] > 0.6 and its["strings"] <= 2
    return its["content"] > 0.3 and not (are_cards(inner) or is_a_sheet or _are_sections(inner))


def _are_sections(inner: Ranked) -> bool:
    """They go on from the paragraphs before them, and each has a heading or opens with a listing of code."""
    record = inner.listing.records[0]
    start = next(iter(elements_of(record)), None)
    if start is None or inner.features["price"] > 0.5 or inner.features["grid"]:
        return False
    return start.tag in ("pre", "p") or (start.matches("p ~ *") and first(record, "h2,h3,h4") is not None)


def _has_several_values(draft: Draft) -> bool:
    """And few columns that most rows leave blank, as the sections of a text would."""
    texts = sum(c.source == "text" and 2 * len(c.values) > len(draft.pages) for c in draft.shown)
    return texts >= 2 and len(draft.shown) <= 2 * texts + 6


def searched(pages: Sequence[SamplePage]) -> list[SamplePage]:
    """The pages to look for lists in: the fuller ones, since a list may be empty."""
    usual = median(page.length for page in pages)
    count = max(3, min(_PAGES_SEARCHED, int(_TEXT_SEARCHED / (usual + 1))))
    # A giant among them would be slow to search, and is seldom like the rest.
    giant = max(_GIANT * usual, _TEXT_SEARCHED)
    fullest = sorted(pages, key=lambda page: page.length if page.length < giant else 0, reverse=True)
    return [fullest[0], *spread(fullest[1 : max(count, len(pages) // 2)], count - 1)]


def _item_pages(finder: Records, pages: Sequence[SamplePage]) -> list[SamplePage]:
    """Where most pages show one record, with their heading in it, those pages.

    The others are lists of them, as on a blog whose posts and archives share one `article` markup.
    """
    if finder.extent != "element" or len(pages) < 3:
        return []
    found = {page: finder.find(page.body) for page in pages}
    items = [page for page, records in found.items() if len(records) == 1 and first(records[0], "h1")]
    return items if len(pages) / 2 <= len(items) < len(pages) else []


def _apart(ranked: Sequence[Ranked]) -> list[Ranked]:
    """The best of the ways to read each part of the page."""
    taken: list[Ranked] = []
    for each in ranked:
        shares = (
            max(each.listing.share_within(t.listing), t.listing.share_within(each.listing)) for t in taken
        )
        if len(taken) < _MOST_LISTS and max(shares, default=0) <= 0.2:
            taken.append(each)
    return taken


def _beside(main: Ranked, own: Draft) -> list[Candidate]:
    """The values that the pages show outside their list."""

    def is_outside(items: Sequence[Item]) -> bool:
        start = next(iter(elements_of(items[0])), None)
        around = {start, *above(start)} if start else set()
        if start and main.listing.finder.extent == "grid" and start.closest("table") in main.listing.holders:
            return False
        return start not in main.listing.holders and around.isdisjoint(main.listing.tops)

    return [
        c for c in own.shown if c.node and c.source == "text" and all(map(is_outside, c.node.items.values()))
    ]
