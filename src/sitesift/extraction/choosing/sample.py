"""A page to learn from, parsed once."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from sitesift.extraction.markup.metadata import read_metadata
from sitesift.extraction.markup.parts import shown_body
from sitesift.models import Page
from sitesift.page.main_content import MainContent
from sitesift.page.parse import Document, Element, base_url
from sitesift.page.subject import Subject, subject_of
from sitesift.page.text import title

CRUMBS = "[class*=crumb i],[id*=crumb i],[aria-label*=crumb i]"
FRAMES = (
    "nav,footer,aside,header,[role=navigation],[role=dialog],"
    "[class*=menu i],[class*=footer i],[class*=sidebar i]"
)


@dataclass(eq=False)
class SamplePage:
    document: Document
    base_url: str
    title: str
    metadata: dict[str, list[str]]
    body: Element

    @classmethod
    def of(cls, page: Page, document: Document) -> "SamplePage":
        """This takes the scripts out of the document."""
        base = base_url(document, page)
        return cls(document, base, title(document), read_metadata(document, base), shown_body(document))

    @cached_property
    def content(self) -> MainContent:
        return MainContent(self.document)

    @cached_property
    def subject(self) -> Subject:
        return subject_of(self.document)

    @cached_property
    def length(self) -> int:
        return sum(map(len, self.body.stripped_strings))

    @cached_property
    def texts(self) -> Counter[str]:
        return Counter(self.body.stripped_strings)


def frame_around(element: Element) -> Element | None:
    """The menu, footer or side column that it is in. What wraps most of a page is none, whatever its name."""
    frame = element.closest(FRAMES)
    body = frame and frame.closest("body")
    return frame if frame and body and 2 * len(frame.text) < len(body.text) else None
