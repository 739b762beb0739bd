"""Tell a page that is gone from one that changed, and from one that merely failed."""

import re
import secrets
from dataclasses import replace

from sitesift.crawl.reading import Reading, read_page
from sitesift.store.addresses import Addresses
from sitesift.store.writer import RunWriter
from sitesift.urls import folder_of, origin_of, path_of

GONE_STATUSES = (404, 410)
PERMANENT_REDIRECTS = (301, 308)


def is_transformed(old: Reading, new: Reading) -> bool:
    """Whether a page changed so much that it may be another page altogether."""
    return old.heading != new.heading or new.fingerprint.length < old.fingerprint.length / 2


def missing_sibling(url: str) -> str:
    """A URL like this one that cannot exist, to see what the site answers for those."""
    address, mark, query = url.partition("?")
    token = str(10**12 + secrets.randbelow(10**12))
    if query:
        return address + mark + re.sub(r"(?<==)[^&]*", token, query)
    folder, _, name = path_of(url).rstrip("/").rpartition("/")
    ending = "/" if url.endswith("/") else "".join(re.findall(r"\.[a-z]+$", name))
    # A number in a folder's name may be what the site goes by, as in `/item/17/any-words`.
    return f"{origin_of(url)}{re.sub(r'(?<=/)[0-9]+(?=/|$)', token, folder)}/{token}{ending}"


def answers_alike(reading: Reading, probe: Reading) -> bool:
    """Whether a page says what its missing sibling does, apart from the name that each was asked by."""
    name = path_of(reading.page.url).rstrip("/").rpartition("/")[2].partition(".")[0]
    nameless = read_page(replace(reading.page, body=reading.page.body.replace(name.encode(), b"")), {})
    return probe.fingerprint.gist in (reading.fingerprint.gist, nameless.fingerprint.gist)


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
