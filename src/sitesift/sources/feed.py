"""RSS 0.9 to 2.0 and Atom."""

import html
import re

from sitesift.sources.listing import MAX_ENTRIES, ListedPage, Listing
from sitesift.sources.xml import XmlElement, elements, local_name, text_of
from sitesift.urls import resolve

_TAG = re.compile(r"<[^<>]*>")
_MAX_TEXT = 1000  # enough to tell what an entry is about
# RFC 5005: the older entries of a paged or archived feed.
_OLDER = ("next", "prev-archive")


def read_feed(url: str, xml: bytes) -> Listing:
    pages: list[ListedPage] = []
    more: list[str] = []
    for element in elements(xml, "item", "entry", "link", keep="link"):
        if local_name(element) != "link":
            if len(pages) == MAX_ENTRIES:
                return Listing(
                    "feed", tuple(pages), problem=f"only its first {MAX_ENTRIES:,} entries were read"
                )
            if target := _page_of(url, element):
                pages.append(ListedPage(target, _about(element)))
        elif element.get("rel") in _OLDER and (older := _target(url, element, element.get("href"))):
            more.append(older)
    return Listing("feed", tuple(pages), tuple(more))


def _page_of(url: str, entry: XmlElement) -> str | None:
    for link in entry.iterfind("{*}link"):
        if link.get("rel", "alternate") == "alternate" and (
            target := _target(url, link, link.get("href") or text_of(link))
        ):
            return target
    guid = entry.find("{*}guid")
    if guid is not None and guid.get("isPermaLink") != "false" and text_of(guid).startswith("http"):
        return resolve(url, text_of(guid))
    return None


def _target(url: str, element: XmlElement, href: str | None) -> str | None:
    base = resolve(url, element.base or "") or url  # xml:base
    return resolve(base, href) if href else None


def _about(entry: XmlElement) -> str:
    parts = (text_of(entry.find(f"{{*}}{name}")) for name in ("title", "summary", "description"))
    return " ".join(html.unescape(_TAG.sub(" ", " ".join(parts))).split())[:_MAX_TEXT]
