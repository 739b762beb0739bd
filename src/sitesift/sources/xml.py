"""XML as servers really send it, read as a stream and with no entity ever expanded."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html.entities import html5
from typing import Any, TypeAlias

from lxml import etree

from sitesift.media.charsets import decode, guess_encoding

XmlElement: TypeAlias = Any

_PIECE = 64 * 1024
_DOCTYPE = re.compile(rb"<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>", re.DOTALL | re.IGNORECASE)
_PROLOGUE_BYTES = 64 * 1024
_SPECIAL = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#\d+;|#x[\da-fA-F]+;)(\w{1,32};)?|<(?=[\s\d=])", re.DOTALL
)
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_DECLARATION = re.compile(rb"\A<\?xml[^>]*>")
_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w-]+)""")


def as_utf8(body: bytes) -> bytes:
    """libxml2 ends a document, with no word, at the first character that its declared charset lacks."""
    if body.startswith((b"\xff\xfe", b"<\0", b"\xfe\xff", b"\0<")):
        return decode(body, "utf-16le" if body[0] in b"\xff<" else "utf-16be").encode()
    label = declared[1].decode().lower() if (declared := _ENCODING.match(body)) else "utf-8"
    if label.startswith("utf"):  # a declaration that reads as ASCII is not in UTF-16
        label = "utf-8"
    return decode(body, guess_encoding(body) if label.endswith("ascii") else label).encode()


def repaired(body: bytes) -> bytes:
    """Mends common faults in UTF-8. Entities become numbers: after a fault, libxml2 drops even `&amp;`."""
    body = _DECLARATION.sub(b"", body[max(body.find(b"<"), 0) :]).translate(None, _CONTROLS)
    if doctype := _DOCTYPE.match(body, max(body.find(b"<!DOCTYPE", 0, 1024), 0), _PROLOGUE_BYTES):
        body = body[: doctype.start()] + body[doctype.end() :]
    return _SPECIAL.sub(_escaped, body)


def _escaped(found: re.Match[bytes]) -> bytes:
    if cdata := found[1]:
        return cdata
    if found[2] and (text := html5.get(found[2].decode())):
        return b"".join(b"&#%d;" % ord(character) for character in text)
    return b"&#%d;" % found[0][0] + found[0][1:]


def root_name(body: bytes) -> str:
    """Of a `repaired` document, in lower case. Empty if it is not XML."""
    for element in _events(body, "start", None):
        return local_name(element).lower()
    return ""


def elements(body: bytes, *names: str, keep: str = "") -> Iterator[XmlElement]:
    """Those of a `repaired` document with these local names.

    Each is freed once the next is asked for, except those named `keep`, which may be part of a later one.
    """
    for element in _events(body, "end", [f"{{*}}{name}" for name in names]):
        yield element
        if local_name(element) == keep:
            continue
        element.clear()
        while element.getprevious() is not None and element.getparent() is not None:
            del element.getparent()[0]


def local_name(element: XmlElement) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def text_of(element: XmlElement | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _events(body: bytes, event: str, tags: list[str] | None) -> Iterator[XmlElement]:
    parser = etree.XMLPullParser(
        (event,), tag=tags, recover=True, resolve_entities=False, no_network=True, remove_comments=True
    )
    # The parser is never closed: that would finish a truncated element, and half a URL would pass as whole.
    with suppress(etree.XMLSyntaxError):
        for start in range(0, len(body), _PIECE):
            parser.feed(body[start : start + _PIECE])
            for _, element in parser.read_events():
                yield element
