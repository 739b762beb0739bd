"""Which of a page's lists is the one that a user came for."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sitesift.extraction.choosing.judgements import Features, models_of
from sitesift.extraction.choosing.list_features import content_likelihood, list_features
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.markup.features import form_of
from sitesift.extraction.markup.outline import outline, overlap, spread
from sitesift.extraction.markup.parts import Item, above, parts_of, raw_text, strings_of
from sitesift.extraction.matching.grid import rows_of
from sitesift.extraction.structure.list_finding import Listing, find_lists
from sitesift.page.parse import Element
from sitesift.trees import Trees

_MOST_JUDGED = 28  # of the ways to read a page as a list, those with most text
_LONG_RECORD, _LEAST_WEIGHT = 1000, 0.1
_BUILT_ALIKE, _BUILT_UNLIKE = 0.6, 0.4  # how far two records' outlines overlap
_FEWEST_TO_COMPARE = 3  # pages
_FEWEST_TURNS = 6


class Ranked(NamedTuple):
    listing: Listing
    score: float  # about 1 for the records that a user came for, and 0 for any others
    features: Features

    @property
    def is_facts(self) -> bool:
        """Labels with their values, or headed sections, which the pages share."""
        its = self.features
        is_labelled = its["leads_marked"] > 0.6 or its["strings"] <= 2
        are_posts = its["date"] > 0.8 and its["strings"] > 2  # whose authors come back, as labels do
        return its["leads_recur"] > 0.6 and its["values_differ"] > 0.25 and is_labelled and not are_posts


def _are_cells(listing: Listing) -> bool:
    """Under a row of headers, the records are the rows."""
    cell = listing.records[0]
    table = cell.closest("table") if isinstance(cell, Element) and cell.tag == "td" else None
    row = next(iter(rows_of(table)), ()) if table else ()
    return sum(header[0] != "#" for header, _ in row) > 1


def _are_pairs(listing: Listing) -> bool:
    """A few labels that take turns: each is a field of a longer record."""
    records = max(listing.pages, key=len)[:30]
    leads = [each[0] for each in map(strings_of, records) if each]
    return 1 < len(set(leads)) <= len(leads) / 3 and all(lead.endswith((":", "：")) for lead in leads)


def _are_paragraphs(listing: Listing) -> bool:
    """Plain sentences, one after another, are a text."""

    def is_sentence(record: Item) -> bool:
        if not (isinstance(record, Element) and record.tag == "p") or record.select_one("br,img"):
            return False
        opening = parts_of(record)[0]
        has_own_words = isinstance(opening, str) and opening.lstrip()[:1].isalpha() and ":" not in opening
        return has_own_words and record.text.rstrip().endswith((".", "!", "?", "。"))

    sample = spread(listing.records, 8)
    return sum(map(is_sentence, sample)) > 0.7 * len(sample)


def _records_in_pieces(listing: Listing) -> set[Element]:
    """Those with a part that counts as a record too, as a class for layout such as `row` would have it.

    A reply within a post is no such part, since it is built as the post is. Empty if they are few.
    """
    if listing.finder.extent != "element" or listing.tops.isdisjoint(listing.holders):
        return set()

    def built_of(element: Element) -> set[str]:
        return {form_of(child) for child in element.select(":scope > *")}

    pairs = ((each, next(filter(listing.tops.__contains__, above(each)), None)) for each in listing.tops)
    found = {outer for inner, outer in pairs if outer and built_of(outer).isdisjoint(built_of(inner))}
    return found if 4 * len(found) >= len(listing.tops) else set()


def _adds_its_like(wider: Listing, best: Listing) -> bool:
    """It has the same records and more that are built alike.

    They are a few, such as a thread's opening post, or they only lack a value that the others were found by.
    """
    if wider.finder.extent != "element" or ":nth" in wider.finder.selector or not best.tops < wider.tops:
        return False
    extra = wider.tops - best.tops
    if best.finder.extent != "element":
        return False
    if len({each.text for each in extra}) < len(extra) or any(each.tag == "tr" for each in extra):
        return False  # a header
    usual = list(map(outline, spread(best.records, 4)))
    if len(extra) > 0.25 * len(best.tops) and not _only_lack_a_value(extra, best):
        return False
    return all(max(overlap(outline(each), one) for one in usual) > _BUILT_ALIKE for each in extra)


def _only_lack_a_value(extra: set[Element], best: Listing) -> bool:
    """They stand among its records, in the same wrapper, and have no markup of their own."""
    wrappers = {(top.parent, form_of(top)) for top in best.tops}
    if not best.finder.up or any((each.parent, form_of(each)) not in wrappers for each in extra):
        return False
    known = frozenset[str]().union(*map(outline, spread(best.records, 12)))
    return all(outline(each) <= known for each in extra)


def _records_of_their_own(listing: Listing) -> Listing | None:
    """Without what every page says alike and is built otherwise, as a dialog is. None if it has no such."""
    if len(listing.pages) < _FEWEST_TO_COMPARE:
        return None
    shared = set.intersection(*(set(map(raw_text, page)) for page in listing.pages))
    if not (frame := [each for each in listing.pages[0] if raw_text(each) in shared]):
        return None
    pages = [[each for each in page if raw_text(each) not in shared] for page in listing.pages]
    own = Listing(listing.finder, pages)
    usual = list(map(outline, spread(own.records, 4)))
    is_alike = any(overlap(outline(each), one) > _BUILT_ALIKE for each in frame for one in usual)
    return own if usual and not is_alike else None


def _finds_the_same(one: Listing, other: Listing) -> bool:
    """Record for record, with as much around each or more."""
    is_as_long = list(map(len, one.pages)) == list(map(len, other.pages))
    return is_as_long and one.share_within(other) == 1


def _take_turns_in(listing: Listing, other: Listing) -> bool:
    """Each of the other's records holds the same few of these, and no two neighbours are built alike."""
    each_has = len(listing.records) // len(other.records)
    counts = zip(listing.pages, other.pages, strict=True)
    if each_has < 2 or any(len(own) != each_has * len(others) for own, others in counts):
        return False
    if len(other.records) < _FEWEST_TURNS or listing.share_within(other) < 1:
        return False
    outlines = list(map(outline, listing.records[: each_has * _FEWEST_TURNS]))
    is_cycle = all(overlap(*pair) > _BUILT_ALIKE for pair in zip(outlines, outlines[each_has:], strict=False))
    return is_cycle and all(overlap(*pair) < _BUILT_UNLIKE for pair in pairwise(outlines))


def with_the_true_records(best: Listing, others: Sequence[Ranked]) -> Ranked | None:
    """Where the best list has more than records, or has them in pieces."""
    own, pieced = _records_of_their_own(best), _records_in_pieces(best)
    for each in others:
        listing = each.listing
        is_whole = (pieced and listing.tops == pieced) or _take_turns_in(best, listing)
        if is_whole or (own and _finds_the_same(own, listing)):
            return each
    return None


def possible_lists(pages: Sequence[SamplePage]) -> list[Listing]:
    found = find_lists([page.body for page in pages])
    found = [each for each in found if not (_are_cells(each) or _are_pairs(each) or _are_paragraphs(each))]
    largest = set(sorted(found, key=lambda each: _bulk(each, pages))[-_MOST_JUDGED:])
    return [each for each in found if each in largest or each.finder.extent == "grid"]


def _bulk(listing: Listing, pages: Sequence[SamplePage]) -> float:
    """Its text, of which main content counts most. No record counts for more than a long card."""
    count = len(listing.records)
    weight = max(content_likelihood(listing, pages), _LEAST_WEIGHT)
    return min(listing.length, _LONG_RECORD * count) * math.log(count) * weight


def judge_lists(models: Mapping[str, Trees], features: Sequence[Features]) -> list[tuple[float, float]]:
    """Each list's merit, which orders them, and its score when judged alone."""
    scores = models["alone"].sums_by_name(features).clip(min=0.01)
    odds = models["beside_rivals"].sums_by_name(features)
    merits = scores * np.exp((odds - odds.max()) / 2)
    # A run that starts in the middle of a record gives each row its neighbour's cells.
    merits /= [1 + 2 * each["is_shifted"] for each in features]
    return list(zip(merits.tolist(), scores.tolist(), strict=True))


def rank_lists(pages: Sequence[SamplePage]) -> list[Ranked]:
    """The best first."""
    if not (listings := possible_lists(pages)):
        return []
    features = list_features(listings, pages)
    judged = zip(judge_lists(models_of("main_list"), features), listings, features, strict=True)
    by_merit = sorted(judged, key=lambda each: -each[0][0])
    ordered = [Ranked(listing, score, its) for (_, score), listing, its in by_merit]
    if truer := with_the_true_records(ordered[0].listing, ordered[1:]):
        ordered = [truer, *(each for each in ordered if each is not truer)]
    if wider := next(
        (each for each in ordered[1:] if _adds_its_like(each.listing, ordered[0].listing)), None
    ):
        ordered.remove(wider)
        ordered[0] = ordered[0]._replace(listing=wider.listing)
    return ordered
