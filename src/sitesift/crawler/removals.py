"""Tell a page that is gone from one that merely failed."""

import re

from sitesift.store.addresses import Addresses
from sitesift.store.writer import RunWriter
from sitesift.urls import folder_of

GONE_STATUSES = (404, 410)
PERMANENT_REDIRECTS = (301, 308)


def is_above(url: str, target: str) -> bool:
    """Whether a redirect leads up to a home or section page, as sites do with what they no longer have."""
    plain = re.sub(r"(?:index|default)\.\w+$", "", target.partition("?")[0])
    return folder_of(url).startswith(plain.rstrip("/") + "/")


def remove_the_gone(addresses: Addresses, run: RunWriter, *, answered: int) -> int:
    """At the end of a refresh in which this many pages came as usual. Returns how many pages it removed.

    An outage or a lapsed login makes every page look gone at once, so a site must show signs of health.
    """
    missing, doubtful = addresses.in_state("missing"), addresses.in_state("doubtful")
    gone = (missing if answered else []) + (doubtful if len(doubtful) <= 3 * answered else [])
    for url_id in (*missing, *doubtful):
        addresses.mark(url_id, "deferred")
    for url_id in gone:
        run.mark_gone(url_id)
        addresses.mark(url_id, "moved" if addresses.get(url_id).kind is None else "skipped")
    return len(gone)
