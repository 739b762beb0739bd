"""Values that every layer shares."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias, TypeVar

T = TypeVar("T")
_REPORT_EVERY = 20  # items

FoundBy: TypeAlias = Literal["start", "link", "ascent", "sitemap", "feed", "oai", "import"]

# Displayed text with white space collapsed; a list where the cell holds several values.
RawCell: TypeAlias = str | list[str] | None


@dataclass(frozen=True, slots=True)
class Page:
    """A page's bytes, from wherever they came."""

    url: str
    body: bytes
    content_type: str = "text/html"  # the whole header, with any charset
    path: str | None = None  # a saved page's path, as the user gave it

    @property
    def name(self) -> str:
        """What the user calls this page: the `_page` of its rows."""
        return self.path.encode(errors="backslashreplace").decode() if self.path else self.url


@dataclass(frozen=True, slots=True)
class Progress:
    """How far one stage of a job has come."""

    stage: str  # for people: "Crawling", "Learning"
    done: int
    total: int | None = None
    note: str = ""


OnProgress: TypeAlias = Callable[[Progress], None]


def no_progress(_: Progress) -> None:
    """The default `OnProgress`."""


def reporting(
    items: Iterable[T], stage: str, on_progress: OnProgress, total: int | None = None
) -> Iterator[T]:
    """The same items, counted as they are taken."""
    for done, item in enumerate(items):
        if done % _REPORT_EVERY == 0:
            on_progress(Progress(stage, done, total))
        yield item
