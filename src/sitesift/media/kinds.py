"""Tell pages from everything else, by the declared type and the first bytes."""

import re
from functools import lru_cache
from typing import Literal, TypeAlias

BodyKind: TypeAlias = Literal["html", "json", "pdf", "xml", "gzip", "text", "other"]

SNIFF_BYTES = 1024
_MIB = 1024 * 1024
# Decoded sizes. The sitemap protocol allows 50 MiB, in any of its three forms.
MAX_BYTES: dict[BodyKind, int] = {
    "html": 20 * _MIB,
    "json": 50 * _MIB,
    "pdf": 100 * _MIB,
    "xml": 50 * _MIB,
    "gzip": 50 * _MIB,
    "text": 50 * _MIB,
    "other": 20 * _MIB,
}

_UNDECLARED = {"", "*/*", "application/octet-stream", "binary/octet-stream", "application/unknown"}
_MEDIA_SIGNATURES = (b"\x89PNG", b"GIF8", b"\xff\xd8\xff", b"PK\x03\x04", b"RIFF", b"OggS", b"\x7fELF")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# Pages hold stray control bytes; in compressed or random data they are one byte in ten.
_BINARY_SHARE = 0.05
_FIRST_TAG = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--.*?-->)*+<(?:!doctype\s+)?(?:[\w.-]+:)?([a-z][\w.-]*)",
    re.IGNORECASE | re.DOTALL,
)
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)*\{\s*"[^"\n]*"\s*:')
_URL_LINE = re.compile(rb"(?:\xef\xbb\xbf)?\s*https?://[^\s<>]+[ \t]*(?:[\r\n][^<]*)?", re.IGNORECASE)
_XML_ROOTS = {b"urlset", b"sitemapindex", b"rss", b"feed", b"rdf", b"oai-pmh"}


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


@lru_cache(maxsize=256)
def declared_kind(content_type: str) -> BodyKind | None:
    """None where the header says nothing useful."""
    name = media_type(content_type)
    if name in _UNDECLARED or "/" not in name:
        return None
    if "html" in name:
        return "html"
    if name.endswith("pdf"):
        return "pdf"
    if name.endswith(("/xml", "+xml")) and not name.startswith("image/"):
        return "xml"
    if name.endswith(("/json", "+json")):
        return "json"
    if name.endswith("gzip"):
        return "gzip"
    return "text" if name == "text/plain" else "other"


def is_media(content_type: str) -> bool:
    """Whether the header alone rules out a page. Labels such as `application/force-download` do not."""
    name = media_type(content_type)
    return name.startswith(("image/", "video/", "audio/", "font/")) or name.endswith(("/css", "script"))


def kind_of(content_type: str, body: bytes) -> BodyKind:
    """Servers mislabel files, so clear signs in the first `SNIFF_BYTES` of the body win over the header."""
    declared = declared_kind(content_type)
    head = body[:SNIFF_BYTES]
    if is_media(content_type):
        return "other"
    if head.lstrip().startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(b"\x1f\x8b"):
        return "gzip"
    if head.startswith(_UTF16_MARKS):
        head = head.decode("utf-16", "ignore").encode()
    elif "utf-16" in content_type.lower() or head.startswith((b"<\0", b"\0<")):
        head = head.replace(b"\0", b"")
    if tag := _FIRST_TAG.match(head):
        root = tag[1].lower()
        if root in _XML_ROOTS:
            return "xml"
        if declared in ("text", "other") or (declared == "xml" and root != b"html"):
            return declared
        return "html"
    if _JSON_START.match(head) and declared != "other":
        return "json"
    if _URL_LINE.fullmatch(head):  # a text sitemap
        return "text"
    if head.startswith(_MEDIA_SIGNATURES) or len(_CONTROLS.findall(head)) > len(head) * _BINARY_SHARE:
        return "pdf" if declared == "pdf" else "other"
    return declared or "text"


def is_feed(head: bytes) -> bool:
    """Whether XML that starts so is RSS or Atom."""
    tag = _FIRST_TAG.match(
        head.decode("utf-16", "ignore").encode() if head.startswith(_UTF16_MARKS) else head
    )
    return bool(tag and tag[1].lower() in (b"rss", b"feed", b"rdf"))


def true_type(content_type: str, kind: BodyKind) -> str:
    """The Content-Type under which to keep a body, so that its readers need not sniff again."""
    if declared_kind(content_type) == kind:
        return content_type
    if kind in ("pdf", "json"):
        return f"application/{kind}"
    _, separator, parameters = content_type.partition(";")
    return f"text/html{separator}{parameters}"
