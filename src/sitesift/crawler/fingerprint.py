"""Hashes under which a page that says nothing new equals the page that it repeats."""

import re
from collections.abc import Collection
from hashlib import sha256
from typing import NamedTuple

from sitesift.crawler.url_text import without_url_text
from sitesift.models import Page
from sitesift.page.parse import Document
from sitesift.urls import host_of

# Below this many characters a page may be about its pictures or frames, so their addresses count as text.
_SHORT_TEXT = 1000
# Looking for echoes is slow, and a trap's pages and soft 404s are not this long.
_LONGEST_ECHO = 30_000
_DATA_IN_SCRIPT = re.compile(r"""\[\s*\{|\\?["']\s*:""")
_BLANKS = b" \t\r\n"


class Fingerprint(NamedTuple):
    text: int  # of all that the page says
    echo: int | None  # of that, less what only echoes its URL
    wording: int  # of its words alone, without numbers
    length: int  # of its text, less white space


def fingerprint_of_bytes(page: Page) -> Fingerprint:
    digest = _hash(_site(page.url) + page.body)
    return Fingerprint(digest, None, digest, len(page.body))


def fingerprint(document: Document, url: str, links: Collection[str]) -> Fingerprint:
    """Changes the document: its scripts and styles are emptied, for one."""
    code = [*document.find_all("script"), *document.find_all("style")]
    # Tokens and timers in scripts change with every request, but records in a script are content.
    beside = [
        script
        for element in code
        if element.tag == "script" and _DATA_IN_SCRIPT.search(script := element.text)
    ]
    for element in code:
        element.clear()
    spaced = document.text
    text = (encoded := spaced.encode()).translate(None, _BLANKS)
    length = len(spaced) - (len(encoded) - len(text))
    if length < _SHORT_TEXT:
        shown = document.iter_elements(("img", "frame", "iframe", "video", "audio", "source"))
        beside += [(element.attr("src") or "").partition("?")[0] for element in shown]
    extra = "".join(beside).encode() + _site(url)
    whole = _hash(text + extra)
    if length > _LONGEST_ECHO:
        return Fingerprint(whole, None, whole, length)
    echoless = without_url_text(document, url, links)
    return Fingerprint(
        whole,
        None if echoless is None else _hash(echoless.encode() + extra),
        _hash(text.translate(None, b"0123456789")),
        length,
    )


def _site(url: str) -> bytes:
    """Part of every hash: the same text on another site is that site's own page."""
    return host_of(url).removeprefix("www.").encode()


def _hash(data: bytes) -> int:
    return int.from_bytes(sha256(data).digest()[:8], signed=True)  # SQLite's integers are signed
