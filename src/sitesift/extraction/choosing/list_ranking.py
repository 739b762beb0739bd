"""Which of a page's lists is the one that a user came for."""

from collections.abc import Sequence
from typing import NamedTuple

from sitesift.extraction.choosing.list_features import Features, list_features
from sitesift.extraction.choosing.model import estimate, likelihood, shares_of_best
from sitesift.extraction.choosing.sample import SamplePage
from sitesift.extraction.markup.outline import outline, overlap, spread
from sitesift.extraction.markup.parts import strings_of
from sitesift.extraction.matching.grid import rows_of
from sitesift.extraction.structure.list_finding import Listing, find_lists
from sitesift.page.parse import Element


class Ranked(NamedTuple):
    listing: Listing
    score: float  # about 1 for the records that a user came for, and 0 for any others
    features: Features

    @property
    def is_facts(self) -> bool:
        """Labels with their values, or headed sections, which the pages share."""
        its = self.features
        is_labelled = its["leads_marked"] > 0.6 or its["strings"] <= 2
        return its["leads_recur"] > 0.6 and its["values_differ"] > 0.25 and is_labelled

    @property
    def list_page(self) -> float:
        """How likely its pages are there for the list, and are not each about one thing."""
        if self.is_facts or (self.features["count"] < 3 and self.features["fields"] < 2):
            return 0
        return likelihood("list_page", self.features | {"score": self.score})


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


def _adds_its_like(wider: Listing, best: Listing) -> bool:
    """It has the same records and a few more that are built alike, such as a thread's opening post."""
    if wider.finder.extent != "element" or ":nth" in wider.finder.selector or not best.tops < wider.tops:
        return False
    extra = wider.tops - best.tops
    if best.finder.extent != "element" or len(extra) > 0.25 * len(best.tops):
        return False
    if len({each.text for each in extra}) < len(extra) or any(each.tag == "tr" for each in extra):
        return False  # a header
    usual = list(map(outline, spread(best.records, 4)))
    return all(max(overlap(outline(each), one) for one in usual) > 0.6 for each in extra)


def rank_lists(pages: Sequence[SamplePage]) -> list[Ranked]:
    """The best first, by two models: trees judge each list alone, and weights judge it beside its rivals."""
    listings = [
        each
        for each in find_lists([page.body for page in pages])
        if not (_are_cells(each) or _are_pairs(each))
    ]
    features = list_features(listings, pages)
    ranked = []
    for listing, its, share in zip(listings, features, shares_of_best("rival_lists", features), strict=True):
        # A box of records is no record, and nor is a run that starts in the middle of one.
        score = max(0.01, estimate("main_list", its)) / (1 + its["is_box"] + 2 * its["is_shifted"])
        if listing.finder.up and any(
            overlap(listing.tops, each.tops) > 0.8 for each in listings if not each.finder.up
        ):
            share *= 0.3  # a selector of the records themselves holds better on other pages
        ranked.append((score * share, Ranked(listing, score, its)))
    ordered = [each for _, each in sorted(ranked, key=lambda pair: -pair[0])]
    if wider := next(
        (each for each in ordered[1:] if _adds_its_like(each.listing, ordered[0].listing)), None
    ):
        ordered.remove(wider)
        ordered[0] = ordered[0]._replace(listing=wider.listing)
    return ordered
