"""What a sitemap, a feed or an OAI-PMH answer lists."""

from dataclasses import dataclass
from typing import Literal

# The sitemap protocol's limit, which feeds and OAI-PMH answers get too.
MAX_ENTRIES = 50_000


@dataclass(frozen=True, slots=True)
class ListedPage:
    url: str
    text: str = ""  # a title and summary, to judge the page by before it is fetched


@dataclass(frozen=True, slots=True)
class OaiRecord:
    identifier: str
    datestamp: str
    fields: dict[str, list[str]]  # Dublin Core
    landing_url: str | None

    @property
    def text(self) -> str:
        """What the record is about."""
        parts = (self.fields.get(name, []) for name in ("title", "subject", "description"))
        return "\n".join(value for values in parts for value in values)


@dataclass(frozen=True, slots=True)
class Listing:
    kind: Literal["sitemap", "feed", "oai"]
    pages: tuple[ListedPage, ...] = ()
    # Listings to read next. One may come up again, in a cycle: read each URL once.
    more: tuple[str, ...] = ()
    records: tuple[OaiRecord, ...] = ()
    deleted: tuple[str, ...] = ()  # the identifiers of OAI records
    repository: str = ""  # the OAI base URL
    problem: str = ""  # why it is incomplete
