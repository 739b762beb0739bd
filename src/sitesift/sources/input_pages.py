"""What reading the user's files gives: pages that can be loaded later, and things that are not pages."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from sitesift.models import Page
from sitesift.zstd import zstd

_LOSSES = ("broken archive", "broken WARC", "damaged", "truncated", "unreadable", "too large", "no body")


class PageRef(Protocol):
    """It pickles, so that a worker process can load the page itself."""

    @property
    def url(self) -> str: ...

    def load(self) -> Page: ...


class InputPage(NamedTuple):
    ref: PageRef
    fetched_at: datetime | None = None
    status: int = 200
    headers: Sequence[tuple[str, str]] = ()
    is_data: bool = False  # JSON or a feed that the user did not name, which counts only where no page does
    has_rows: bool = False  # captured JSON that is a table, and so counts beside pages too
    file_url: str = ""  # of an MHTML file, whose page goes by the web address that it was saved from


class Skipped(NamedTuple):
    name: str  # the path as given, or the URL
    url: str
    kind: str  # groups like cases: "empty", "HTTP 404"
    reason: str
    status: int | None = None
    routine: bool = False  # every archive holds images and 404s; they need no warning

    @property
    def is_loss(self) -> bool:
        """Whether pages that the input was meant to hold are missing for it."""
        return self.kind in _LOSSES

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


class PackedRef(NamedTuple):
    """A page that cannot be read again where it lay, carried compressed."""

    url: str
    content_type: str
    packed: bytes
    path: str | None = None

    @classmethod
    def of(cls, page: Page) -> "PackedRef":
        from sitesift.store.bodies import pack

        return cls(page.url, page.content_type, pack(page.body).packed, page.path)

    def load(self) -> Page:
        return Page(self.url, zstd.decompress(self.packed), self.content_type, self.path)
