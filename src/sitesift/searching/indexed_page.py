"""A page as the index holds it."""

import hashlib
import json
import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from sitesift.extraction.page_faults import PageFault, attempt
from sitesift.log import log
from sitesift.models import Page
from sitesift.page.content import SharedText, cut_to_content, flat_text
from sitesift.page.parse import Document, parse
from sitesift.page.pdf import read_pdf
from sitesift.page.sections import Section, split_sections
from sitesift.page.text import HEADINGS, is_pdf, title
from sitesift.page.words import language_of, words
from sitesift.searching.page_terms import PageTerms
from sitesift.searching.schema import pack_text
from sitesift.searching.vocabulary import index_terms, name_of, spellings

# A snippet is cut from one or two stretches, so that a long page costs a query no more than a short one.
_STRETCH = re.compile(r".{1,600}\S*", re.DOTALL)
# Titles carry the site's name or a section's number besides the page's own name.
_TITLE_PARTS = re.compile(r"\s+[-–—|·•»:]+\s+|:\s+")
_NUMBERING = re.compile(r"^(?:\w+\s)?(?:[0-9A-Z]{1,3}\.)+\s")
_LONGEST_TITLE = 300
_DATES = (
    "meta:is([property$=modified_time], [property$=published_time], [itemprop^=date], [name=date i], "
    "[name$='.date' i], [name=last-modified i], [name^=citation_][name$=date])"
)


class PageToIndex(NamedTuple):
    """A page, and what the rest of the collection says of it."""

    page_id: int
    page: Page
    shared: SharedText
    anchors: str  # the text of links to it, a line each
    authority: float
    changed: float  # in seconds since 1970, for a page that gives no date itself


class IndexedPage(NamedTuple):
    page_id: int
    url: str
    title: str
    packed_text: bytes
    packed_sections: bytes  # for each: where it starts in terms and in text, its anchor and its headings
    language: str
    anchors: str
    fingerprint: int  # the same for pages with the same title and content
    distinct_terms: int
    title_terms: str
    body_terms: str
    anchor_terms: str
    names: list[str]
    spellings: set[str]
    record: PageTerms


class _Reading(NamedTuple):
    title: str
    text: str
    sections: tuple[Section, ...] = ()
    headings: tuple[str, ...] = ()
    link_share: float = 0.0
    language: str | None = None
    date: float | None = None


def indexed_pages(sources: list[PageToIndex]) -> list[IndexedPage]:
    return [_indexed_page(source) for source in sources]


def _indexed_page(source: PageToIndex) -> IndexedPage:
    page = source.page
    if isinstance(read := attempt(_read, source), PageFault):
        log.warning("%s is not searched: %s", page.url, read.reason)
        read = _Reading("", "")
    heading = read.title[:_LONGEST_TITLE]
    language = language_of(read.language, f"{heading} {read.text}")
    body: list[str] = []
    stretches = []
    sections, start = [], 0
    for section in read.sections or (Section((), "", read.text),):
        sections.append((len(body), start, section.anchor, section.headings))
        for stretch in _STRETCH.finditer(section.text):
            stretches += [len(body), start + stretch.start()]
            body += index_terms(stretch[0], language)
        start += len(section.text)
    title_terms, anchor_terms = index_terms(heading, language), index_terms(source.anchors, language)
    names = [page.url, *_names((heading, *read.headings[:1]))]
    # No page is newer than its last change, whatever it says.
    date = min(read.date or source.changed, source.changed)
    zones = (title_terms, index_terms(" ".join(read.headings), language), body, anchor_terms, names)
    digest = hashlib.blake2b(f"{heading}\n{''.join(read.text.split())}".encode(), digest_size=7).digest()
    return IndexedPage(
        page_id=source.page_id,
        url=page.url,
        title=heading,
        packed_text=pack_text(read.text),
        packed_sections=pack_text(json.dumps(sections)),
        language=language,
        anchors=source.anchors,
        fingerprint=int.from_bytes(digest),
        distinct_terms=len(set(body).union(title_terms)),
        title_terms=" ".join(title_terms),
        body_terms=" ".join(body),
        anchor_terms=" ".join(anchor_terms),
        names=names,
        spellings=spellings(f"{heading} {read.text}", language),
        record=PageTerms.of(zones, stretches, source.authority, read.link_share, date),
    )


def _read(source: PageToIndex) -> _Reading:
    page = source.page
    return _Reading(*read_pdf(page.body)) if is_pdf(page) else _read_html(parse(page), source.shared)


def _read_html(document: Document, shared: SharedText) -> _Reading:
    root = document.root
    name, date = title(document), _declared_date(document)
    content = cut_to_content(document, shared)
    headings = tuple(heading.text for heading in content.iter_elements(HEADINGS))
    linked = sum(len(link.text.strip()) for link in content.select("a[href]"))
    sections = split_sections(content, flat_text)
    text = "".join(section.text for section in sections)
    language = (root.attr("lang") or root.attr("xml:lang")) if root else None
    return _Reading(name, text, sections, headings, min(1.0, linked / (len(text) or 1)), language, date)


def _declared_date(document: Document) -> float | None:
    dates = []
    for meta in document.select(_DATES):
        with suppress(ValueError):
            day = datetime.fromisoformat((meta.attr("content") or "")[:10].replace("/", "-"))
            dates.append((day.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds())
    return max(dates, default=None)


def _names(titles: tuple[str, ...]) -> list[str]:
    """What someone who knows the page would call it."""
    whole = [" ".join(text[:_LONGEST_TITLE].split()) for text in titles]
    parts = {part for text in whole for part in (text, *_TITLE_PARTS.split(_NUMBERING.sub("", text)))}
    return sorted({name_of(found) for part in parts if (found := words(part))})
