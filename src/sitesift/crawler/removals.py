"""Tell a page that is gone from one that merely failed. A removal needs evidence."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from sitesift.crawler.run_setup import RunSetup
from sitesift.store import Store
from sitesift.store.addresses import Address, Addresses
from sitesift.store.writer import RunWriter
from sitesift.urls import folder_of

PERMANENT_REDIRECTS = (301, 308)
# Up to this share of a site may look gone, on weak evidence, and be believed.
_FEW = 0.05
_FEWEST_TO_DOUBT = 4


class Removals(NamedTuple):
    gone: int
    held: int  # pages that look gone, but so many at once that a later refresh must agree


def is_above(url: str, target: str) -> bool:
    """Whether a redirect leads up to a home or section page, as sites do with what they no longer have."""
    plain = re.sub(r"(?:index|default)\.\w+$", "", target.partition("?")[0])
    return folder_of(url).startswith(plain.rstrip("/") + "/")


def remove_the_gone(
    store: Store, addresses: Addresses, run: RunWriter, setup: RunSetup, is_searched: Callable[[str], bool]
) -> Removals:
    """At the end of a run. `is_searched` tells the URLs of the posted searches that it has made again."""
    answered = addresses.pages_seen_since(setup.revisit_since)
    missing, doubtful = addresses.live_in_state("missing"), addresses.live_in_state("doubtful")
    arrivals = Counter(page.same_as for page in doubtful)
    moved = {
        page for page in doubtful if (page.same_as or 0) > setup.last_url_id and arrivals[page.same_as] == 1
    } - {page for page in doubtful if page.kind == "notice"}
    # These redirect home, repeat another page, or answer as a URL that cannot exist does. So may an outage.
    weak = {page for page in doubtful if page.kind != "notice"} - moved
    gone = {*missing, *(weak if len(weak) <= max(1, _FEW * answered) else ())}
    doubted = set(store.setting("doubted", [])) if setup.revisit_since else set()
    failed = addresses.live_in_state("deferred")
    may_be_orphans = setup.revisit_since and (doubtful or failed or addresses.has_pagers())
    if may_be_orphans and (named := _named(store, addresses)):
        gone |= {page for page in failed if page.found_by == "link" and page.id not in named}
        unnamed = (page for page in doubtful if page.id not in named)
        gone |= {page for page in unnamed if page.found_by == "link" or (page in weak and page.id in doubted)}
        moved |= {page for page in _parts(addresses, setup, is_searched) if page.id not in named}
    gone -= moved
    is_sudden = len(gone) >= _FEWEST_TO_DOUBT and len(gone) > answered
    held = {page for page in gone if page.id not in doubted} if is_sudden else set()
    gone = (gone - held) | moved if answered else set()
    for page in (*missing, *doubtful):
        addresses.mark(page.id, "deferred")
    for page in gone:
        run.mark_gone(page.id)
        addresses.mark(page.id, "moved" if page.kind is None and page.same_as else "skipped")
    if setup.revisit_since:
        store.set_setting("doubted", sorted(page.id for page in {*missing, *doubtful} - gone))
    return Removals(len(gone), len(held))


def _named(store: Store, addresses: Addresses) -> set[int]:
    """The URLs that the site still leads to. Empty if a page on the way failed, since it may hide others."""
    waiting = addresses.roots()
    named = set(waiting)
    while waiting:
        address = addresses.get(waiting.pop())
        if address.state in ("deferred", "queued", "taken") or address.kind == "notice":
            return set()
        targets = store.link_targets(address.id) if address.state == "stored" else [address.same_as or 0]
        waiting += (fresh := set(targets) - named - {0})
        named |= fresh
    return named


def _parts(addresses: Addresses, setup: RunSetup, is_searched: Callable[[str], bool]) -> list[Address]:
    """Later parts of lists count only while something leads to them: an old cursor may answer for ever."""
    visited = (*addresses.live_in_state("stored"), *addresses.live_in_state("deferred"))
    parts = [page for page in visited if page.is_pager and (page.run or 0) >= setup.revisit_since]
    posted = (page for page in addresses.live_in_state("parked") if page.role == "post")
    return parts + [page for page in posted if is_searched(page.url)]
