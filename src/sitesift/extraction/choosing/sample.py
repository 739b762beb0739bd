"""A page to learn from, parsed once."""

from dataclasses import dataclass
from functools import cached_property

from sitesift.extraction.markup.metadata import read_metadata
from sitesift.extraction.markup.parts import shown_body
from sitesift.models import Page
from sitesift.page.content import MainContent
from sitesift.page.parse import Document, Element, base_url
from sitesift.page.text import title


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
    def length(self) -> int:
        return sum(map(len, self.body.stripped_strings))
