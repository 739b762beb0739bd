"""Recognise a sitemap, a feed or an OAI-PMH repository by its answer."""

from sitesift.media.body import BadBody, BodyReader
from sitesift.sources.feed import read_feed
from sitesift.sources.listing import Listing
from sitesift.sources.oai import read_oai
from sitesift.sources.sitemap import read_sitemap, read_text_sitemap
from sitesift.sources.xml import as_utf8, repaired, root_name

_READERS = {
    "urlset": read_sitemap,
    "sitemapindex": read_sitemap,
    "rss": read_feed,
    "rdf": read_feed,
    "feed": read_feed,
    "oai-pmh": read_oai,
}


def read_listing(url: str, body: bytes) -> Listing | None:
    """None for anything else, such as an HTML page in a sitemap's place. Its URLs are absolute http(s)."""
    if body.startswith(b"\x1f\x8b"):
        try:
            reader = BodyReader("application/xml", "gzip", {"xml", "text"})
            reader.feed(body)
            _, body = reader.finish()
        except BadBody as bad:
            return None if bad.kind == "not a page" else Listing("sitemap", problem=str(bad))
    body = as_utf8(body)
    if listing := read_text_sitemap(url, body):
        return listing
    xml = repaired(body)
    read = _READERS.get(root_name(xml))
    return read(url, xml) if read else None
