"""What a page shows beside its subject: menus, cards of other things, tables and comments.

The third card's price or the second comment's date is no value of the page's own.
"""

from collections.abc import Iterator, Sequence
from itertools import filterfalse, islice

from sitesift.extraction.choosing.list_ranking import Ranked
from sitesift.extraction.choosing.sample import CRUMBS, FRAMES, SamplePage
from sitesift.page.parse import Element

_FEWEST_LINKS = 12  # an article's footer or a box of facts has fewer
_FEWEST_ROWS = 3
_MOSTLY, _PAGES_READ = 0.7, 2


def other_things(pages: Sequence[SamplePage], ranked: Sequence[Ranked]) -> set[Element]:
    """Those of the pages that were searched stand for their like on the others."""
    found = {menu for page in pages[:_PAGES_READ] for menu in _menus(page)}
    for each in ranked:
        if each.listing.finder.extent == "element" and (are_cards(each) or are_posts(each)):
            found.update(filterfalse(_holds_facts, each.listing.tops))
        elif each.listing.finder.extent == "grid":
            found |= _long_tables(each)
    return found


def without_mixtures(ranked: Sequence[Ranked]) -> list[Ranked]:
    """A loose selector finds a page's reviews and its cards of other things as one list. They are two."""
    cards = [each.listing.tops for each in ranked if are_cards(each)]
    posts = [each.listing.tops for each in ranked if are_posts(each) and not are_cards(each)]
    mixtures = [one | other for one in cards for other in posts if _parents(one).isdisjoint(_parents(other))]
    return [each for each in ranked if not any(both <= each.listing.tops for both in mixtures)]


def _parents(records: set[Element]) -> set[object]:
    return {record.parent for record in records}


def are_cards(ranked: Ranked) -> bool:
    """Each leads to another page, and shows a picture or a price of what is there."""
    its = ranked.features
    leads_away = its["link"] > _MOSTLY and its["distinct_links"] > _MOSTLY
    return _are_records(ranked) and leads_away and max(its["picture"], its["price"]) > _MOSTLY


def are_posts(ranked: Ranked) -> bool:
    its = ranked.features
    return _are_records(ranked) and its["date"] > 0.5 and its["strings"] >= 3 and its["mean_length"] > 60


def _are_records(ranked: Ranked) -> bool:
    """Not the page's own tabs, sections or facts, which start with the same words on every page."""
    its = ranked.features
    is_own = its["page_heading"] > 0 or its["leads_recur"] * its["values_differ"] > 0.3
    is_tidy = its["fields"] >= 1 and min(its["alike"], its["slot_fill"]) > _MOSTLY
    return is_tidy and not is_own and its["count"] >= 2 * its["pages_with"]


def _holds_facts(record: Element) -> bool:
    """As <li><b>Type:</b> Film <b>Aired:</b> 2 May 2017</li> does, beside its likes that are cards."""
    return sum(text.endswith((":", "：")) for text in islice(record.stripped_strings, 40)) > 2


def _long_tables(ranked: Ranked) -> set[Element]:
    """A table under a row of headers is a table of its own. With a row or two, it is a sheet of facts."""
    its = ranked.features
    if its["count"] < _FEWEST_ROWS * its["pages_with"] or ranked.is_facts:
        return set()
    tables = (cell.closest("table") for cell in ranked.listing.tops)
    return {table for table in set(tables) if table and not table.select_one("h1")}


def _menus(page: SamplePage) -> Iterator[Element]:
    for frame in page.body.select(FRAMES):
        links = frame.select("a[href]")
        if len(links) >= _FEWEST_LINKS and not frame.select_one(f"h1,{CRUMBS}") and not frame.matches(CRUMBS):
            linked = sum(len(text) for link in links for text in link.stripped_strings)
            if linked > _MOSTLY * sum(map(len, frame.stripped_strings)):
                yield frame
