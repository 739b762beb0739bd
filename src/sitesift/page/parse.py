"""Bytes to a document, as a browser would read them."""

import codecs
import re
from collections.abc import Callable
from typing import cast

import turbohtml
from turbohtml import Axis, Document, Element, Node, Text, XPath

from sitesift.media.kinds import kind_of
from sitesift.models import Page
from sitesift.page.shadow_roots import flatten, opened

__all__ = [
    "CHILDREN",
    "Document",
    "Element",
    "Node",
    "Text",
    "base_url",
    "is_fragment",
    "is_json_answer",
    "parse",
    "path_finder",
    "source_text",
]

CHILDREN = Axis.CHILDREN
_CHARSET = re.compile(r"""charset\s*=\s*["']?([^\s"';]+)""", re.IGNORECASE)
# A browser reads XHTML as XML, where `<title/>` is empty. In HTML it would swallow the page.
_SELF_CLOSED = re.compile(rb"<(?!br\b)(\w{1,20}+)(\s[^<>]{0,2000}?)?/>")
_MAY_BE_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*[\[{]")
_JSON_PAGE = b'<script type="application/json" id="json" data-answer>%s</script>'
_WHOLE_PAGE = re.compile(rb"<(?:!doctype|html|head|title|meta|body)\b", re.IGNORECASE)
_LOOSE_ROWS = re.compile(rb"\s*<(?:tr|tbody|td)[\s>]", re.IGNORECASE)
_SAVED_FROM = re.compile(rb"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(\S+)")


def parse(page: Page) -> Document:
    """A JSON answer becomes a page whose one script holds it, and loose table rows get their table."""
    label = _CHARSET.search(page.content_type)
    if _MAY_BE_JSON.match(page.body) and kind_of(page.content_type, page.body) == "json":
        data = page.body.removeprefix(codecs.BOM_UTF8).replace(b"<", b"\\u003c")
        return parse(
            Page(page.url, _JSON_PAGE % data, "text/html; charset=" + (label[1] if label else "utf-8"))
        )
    body = _SELF_CLOSED.sub(rb"<\1\2></\1>", page.body) if "xhtml" in page.content_type else page.body
    body = b"<table>" + body if _LOOSE_ROWS.match(body) else body
    document = _parse(body, label[1] if label else None, shadow_roots=False)
    if document.find("template") is not None and (with_roots := opened(body)):
        document = _parse(with_roots, label[1] if label else None, shadow_roots=True)
        flatten(document)
    return document


def _parse(body: bytes, label: str | None, *, shadow_roots: bool) -> Document:
    try:
        return turbohtml.parse(
            body,
            encoding=label,
            detect_encoding=True,
            positions=False,
            allow_declarative_shadow_roots=shadow_roots,
        )
    except LookupError:  # browsers ignore a label that names no encoding
        return _parse(body, None, shadow_roots=shadow_roots)


def path_finder(xpath: str) -> Callable[[Element], list[Element]]:
    """An XPath to elements, compiled. Unlike a selector, it visits only the nodes on its way."""
    return cast("Callable[[Element], list[Element]]", XPath(xpath))


def source_text(page: Page) -> str:
    """The markup as it was written, in the encoding that a browser would choose."""
    import turbohtml.detect  # noqa: F401 (it registers the parser's decoders as `whatwg-*` codecs)

    return page.body.decode(f"whatwg-{parse(page).encoding}").removeprefix("\ufeff")


def base_url(document: Document, page: Page) -> str:
    """What the page's relative links start from."""
    if (head := document.find("head")) is None:
        return page.url
    url = _web_address(head, page) if page.url.startswith("file:") else page.url
    return document.base_url(url) if head.select_one("base[href]") else url


def _web_address(head: Element, page: Page) -> str:
    """Where a saved page says that it came from."""
    saved = _SAVED_FROM.search(page.body, 0, 2000)
    said = [saved[1].decode("latin-1")] if saved else []
    for named in head.select("head > :is(link[rel=canonical i], meta[property='og:url'])"):
        said.append(named.attr("href") or named.attr("content") or "")
    return next((url.strip() for url in said if url.strip().startswith(("http://", "https://"))), page.url)


def is_fragment(page: Page) -> bool:
    """Markup that is meant to be put into another page."""
    return _WHOLE_PAGE.search(page.body, 0, 2000) is None


def is_json_answer(document: Document) -> bool:
    return document.select_one("head > script[data-answer]") is not None
