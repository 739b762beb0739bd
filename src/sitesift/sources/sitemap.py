"""Sitemaps (sitemaps.org): a set of URLs, an index of other sitemaps, or plain text."""

import io
from collections.abc import Iterator
from itertools import islice

from sitesift.sources.listing import MAX_ENTRIES, ListedPage, Listing
from sitesift.sources.xml import elements, local_name, text_of
from sitesift.urls import resolve


def read_sitemap(url: str, xml: bytes) -> Listing:
    return _listing(_xml_entries(url, xml))


def read_text_sitemap(url: str, body: bytes) -> Listing | None:
    """None unless the text starts with a URL."""
    lines = filter(None, map(str.strip, io.TextIOWrapper(io.BytesIO(body), "utf-8-sig", "replace")))
    if not body.lstrip(b"\xef\xbb\xbf \t\r\n")[:8].lower().startswith((b"http://", b"https://")):
        return None
    targets = (resolve(url, line) for line in lines if line.lower().startswith(("http://", "https://")))
    return _listing((False, ListedPage(target)) for target in targets if target)


def _xml_entries(url: str, xml: bytes) -> Iterator[tuple[bool, ListedPage]]:
    for element in elements(xml, "url", "sitemap"):
        location = text_of(element.find("{*}loc"))
        if location and (target := resolve(url, location)):
            # News, image and video sitemaps carry titles.
            titles = " ".join(map(text_of, element.iter("{*}title")))
            yield local_name(element) == "sitemap", ListedPage(target, titles)


def _listing(entries: Iterator[tuple[bool, ListedPage]]) -> Listing:
    kept = list(islice(entries, MAX_ENTRIES))
    return Listing(
        "sitemap",
        pages=tuple(entry for is_sitemap, entry in kept if not is_sitemap),
        more=tuple(entry.url for is_sitemap, entry in kept if is_sitemap),
        problem=f"only its first {MAX_ENTRIES:,} URLs were read" if next(entries, None) else "",
    )
