"""Items that the site has withdrawn: nothing leads to the page, and it says "discontinued" or the like."""

from sitesift.tables.matching import is_price
from sitesift.tables.update.crawl_state import CrawlState
from sitesift.tables.update.draft import Draft
from sitesift.tables.update.ledger import PageVersion
from sitesift.tables.update.listed_pages import listed_pages
from sitesift.tables.update.readings import Readings

WITHDRAWN = "no longer listed, and its page no longer shows the item"


def withdrawn_pages(draft: Draft, crawl: CrawlState) -> set[str]:
    """Their URLs."""
    old, current, former, readings, copies = (
        draft.old,
        draft.current,
        draft.former,
        draft.readings,
        draft.copies,
    )
    before = {was.url: was.body_hash for was in old if was.reason == WITHDRAWN and was.url in current}
    still = {
        url for url, body in before.items() if body == current[url].body_hash or readings.drift(current[url])
    }
    emptied = [url for url, was in former.items() if _has_lost_its_item(was, current[url], readings)]
    if not (still or emptied):
        return set()
    listed = listed_pages(current.values(), readings, copies)
    still -= listed
    was_listed = listed_pages(former.values(), readings, copies)
    left = {
        url
        for url in emptied
        if url not in listed
        if (url in was_listed and not readings.fits(current[url]))
        or (not crawl.is_linked(url) and (url in was_listed or crawl.was_found_by_a_link(url)))
    }
    # A list that answers with a notice leads nowhere either, so every other page must be in order.
    broken = (
        url
        for url, was in former.items()
        if url not in left and was.body_hash != current[url].body_hash and crawl.is_linked(url)
        if listed_pages([was], readings, copies) and not listed_pages([current[url]], readings, copies)
    )
    return still if crawl.is_cut_short or any(broken) else still | left


def _has_lost_its_item(was: PageVersion, now: PageVersion, readings: Readings) -> bool:
    """Whether it no longer fits, or has lost its price or most of its cells."""
    spec = was.kind and was.kind.main
    if not spec or spec.per != "page" or not readings.drift(now) or now.kind is not was.kind:
        return False
    filled = [column for column in spec.shown if column.id in readings.filled(was)]
    lost = [column for column in filled if column.id not in readings.filled(now)]
    return 2 * len(lost) >= len(filled) or any(map(is_price, lost))
