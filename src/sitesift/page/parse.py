"""Bytes to a document, as a browser would read them."""

import re

import turbohtml
from turbohtml import Axis, Document, Element, Node, Text

from sitesift.models import Page

__all__ = ["CHILDREN", "Document", "Element", "Node", "Text", "base_url", "parse", "source_text"]

CHILDREN = Axis.CHILDREN
_CHARSET = re.compile(r"""charset\s*=\s*["']?([^\s"';]+)""", re.IGNORECASE)
# A browser reads XHTML as XML, where `<title/>` is empty. In HTML it would swallow the page.
_SELF_CLOSED = re.compile(rb"<(?!br\b)(\w{1,20}+)(\s[^<>]{0,2000}?)?/>")


def parse(page: Page) -> Document:
    label = _CHARSET.search(page.content_type)
    body = _SELF_CLOSED.sub(rb"<\1\2></\1>", page.body) if "xhtml" in page.content_type else page.body
    try:
        return turbohtml.parse(body, encoding=label and label[1], detect_encoding=True, positions=False)
    except LookupError:  # browsers ignore a label that names no encoding
        return turbohtml.parse(body, detect_encoding=True, positions=False)


def source_text(page: Page) -> str:
    """The markup as it was written, in the encoding that a browser would choose."""
    import turbohtml.detect  # noqa: F401 (it registers the parser's decoders as `whatwg-*` codecs)

    return page.body.decode(f"whatwg-{parse(page).encoding}").removeprefix("\ufeff")


def base_url(document: Document, page: Page) -> str:
    """What the page's relative links start from."""
    head = document.select_one("head")
    return document.base_url(page.url) if head and head.select_one("base[href]") else page.url
