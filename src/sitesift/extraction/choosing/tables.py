"""Which tables a kind of page gives, and which of them comes first."""

from collections.abc import Sequence
from statistics import median

from sitesift.extraction.choosing.candidates import Candidate, letters_of
from sitesift.extraction.choosing.drafts import Draft, list_draft, page_draft
from sitesift.extraction.choosing.list_ranking import Ranked, rank_lists
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.markup.outline import spread
from sitesift.extraction.markup.parts import Item, above, elements_of, first
from sitesift.extraction.matching.records import Records

_PAGES_SEARCHED, _TEXT_SEARCHED = 8, 40_000  # for lists; all the pages then give their records
_MOST_LISTS = 3
_FEWEST_BESIDE, _LIKELY = 3, 0.15  # so many values, so likely to be wanted, make a list page a row too
_SHOWN, _KEPT = 0.3, 0.06  # scores: to be shown beside the main list, and to be kept at all
# How likely it is that pages are there for their list. Near the middle both tables are shown.
_BOTH, _ONLY_A_LIST = 0.15, 0.97


def choose_tables(pages: Sequence[SamplePage], lone: bool) -> list[Draft]:
    """The main table first. With `lone`, even a single page is a row."""
    ranked = _facts_last(rank_lists(searched(pages)))
    if ranked and (items := _item_pages(ranked[0].listing.finder, pages)):
        return choose_tables(items, lone)
    lists = _apart([each for each in ranked if each.score >= _KEPT or each is ranked[0]])
    if len(pages) == 1 and not lone:
        return _list_drafts(lists, pages, 1) if lists and _is_worth_a_table(lists[0]) else []
    for_list = _for_the_list(lists[0], pages) if lists else 0
    own = page_draft(pages) if for_list < _ONLY_A_LIST or lone else None
    beside = _beside(lists[0], own) if own and lists else []
    if (
        len(pages) > 1
        and for_list > _BOTH
        and len(beside) < 2
        and lists[0].score > 0.5
        and lists[0].features["count"] >= 3
    ):
        for_list = 1  # a heading and a list
    drafts = _list_drafts(lists, pages, for_list)
    if own and own.shown:
        is_list = bool(drafts) and for_list > (0.5 if lists[0].score > _SHOWN + 0.05 else 0.7)
        likely = sum(1 if c.score > _LIKELY or for_list < 1 - _BOTH else 0.3 for c in beside)
        own.hidden = is_list and not lone and likely < _FEWEST_BESIDE
        for column in own.shown if is_list and for_list > 0.7 and beside else ():
            column.hidden = column.source == "text" and column not in beside  # the list has it
        drafts.insert(len(drafts) if is_list else 0, own)
    return sorted(drafts, key=lambda draft: draft.hidden)


def _facts_last(ranked: Sequence[Ranked]) -> list[Ranked]:
    """Where a sheet of facts is the best list, no other way to cut it up is a list."""
    if ranked and (best := ranked[0]).is_facts:
        ranked = [each for each in ranked if each is best or not each.listing.tops <= best.listing.tops]
    return sorted(ranked, key=lambda each: each.is_facts)


def _for_the_list(main: Ranked, pages: Sequence[SamplePage]) -> float:
    """How likely the pages are there for their list.

    Pages that are each about one thing differ in their titles.
    """
    if len(pages) == 1:
        is_list = _is_worth_a_table(main) and main.score > (0.7 if main.features["about_one_thing"] else 0.25)
        return 0.6 if is_list else 0.3
    titles = {
        letters_of(page.title + "".join(h.text for h in page.body.select("h1"))).strip("0123456789")
        for page in pages
    }
    is_untitled = len(titles) == 1 and titles != {""} and main.features["count"] >= 3 and main.score > 0.5
    likely = main.list_page
    if is_untitled and likely:
        return 1 if likely > 0.7 else max(0.6, likely)
    return likely


def _list_drafts(lists: Sequence[Ranked], pages: Sequence[SamplePage], for_list: float) -> list[Draft]:
    drafts = []
    for each in lists:
        is_main = each is lists[0] and for_list > (_BOTH if each.score > 2 * _KEPT else 0.5)
        if is_main or (not each.is_facts and each.features["slot_fill"] > 0.7):
            draft = list_draft(each.listing.finder, pages)
            draft.hidden = not (is_main or _is_shown_too(each, lists[0], draft, for_list > 0.5))
            drafts += [draft] * any(c.varies or len(draft.pages) == 1 for c in draft.shown)
    return drafts


def searched(pages: Sequence[SamplePage]) -> Sequence[SamplePage]:
    usual = median(page.length for page in spread(pages, _PAGES_SEARCHED))
    return spread(pages, max(3, min(_PAGES_SEARCHED, int(_TEXT_SEARCHED / (usual + 1)))))


def _item_pages(finder: Records, pages: Sequence[SamplePage]) -> list[SamplePage]:
    """Where most pages show one record, with their heading in it, those pages.

    The others are lists of them.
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


def _is_worth_a_table(best: Ranked) -> bool:
    """On a lone page: records of several values, or many that are alike. Not a menu, nor a sheet of facts."""
    count, fields = best.features["count"], best.features["fields"]
    is_sheet = best.features["leads_marked"] > 0.6 and best.features["strings"] <= 2 and count < 4
    is_content = best.features["beside"] < 1 or best.score > 0.5 or fields >= 2
    return is_content and not is_sheet and (count >= 4 or (fields >= 2 and best.features["alike"] > 0.6))


def _is_shown_too(each: Ranked, main: Ranked, draft: Draft, on_list_page: bool) -> bool:
    """Another list of the page's content, such as its comments, that has several values to a record."""
    texts = sum(
        column.source == "text" and 2 * len(column.values) > len(draft.pages) for column in draft.shown
    )
    if on_list_page:
        return texts >= 2 and each.score >= min(_SHOWN, 0.6 * main.score)
    is_tidy = each.features["alike"] > 0.7 and len(draft.shown) <= 2 * texts + 4
    is_inner = each.features["count"] > 1.2 or each.features["pages_with"] < 1  # else it is the page again
    return (
        texts >= 2
        and is_tidy
        and is_inner
        and each.features["content"] > 0.3
        and each.features["leads_recur"] < 0.3
    )
