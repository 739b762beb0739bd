"""What the crawl loop tells an order, and what it asks of one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from sitesift.models import FoundBy, Page
from sitesift.page.parse import Document, Element

Outcome: TypeAlias = Literal["waiting", "stored", "missed"]


class Lead(NamedTuple):
    """A URL in scope, and what is known of it before it is fetched."""

    url: str
    key: str  # its identity in the frontier
    found_by: FoundBy
    depth: int  # links followed from a start page
    text: str = ""  # anchor text, a feed entry's title, or an OAI record's metadata
    element: Element | None = None  # the link itself, while its page is being visited
    guessed: bool = False  # nothing named it: /sitemap.xml, tried in case it exists


class Visit(NamedTuple):
    """A page about to be stored."""

    lead: Lead
    page: Page  # its URL is the one after redirects
    document: Document | None  # None for a PDF
    links: Sequence[Lead]  # all that may be followed, seen before or not; needed only if `reads_pages`
    fresh: int  # how many of its links are new to the frontier


@dataclass(frozen=True, slots=True)
class Rating:
    relevance: float | None = None  # 0 to 1
    relevant: bool | None = None
    link_scores: Sequence[float] | None = None  # 0 to 1, one for each of the visit's links


NO_RATING = Rating()


class Order:
    """Breadth-first, and the interface of every other order.

    The frontier serves the highest priority first, and equals in the order they came. An order that
    changes its mind keeps a bounded head of the frontier itself, and offers it through `choices`.
    An order saves nothing: a resumed crawl rebuilds it through `recall` and `visit`.
    """

    reads_pages = False  # whether `visit` needs the links, and so whether a resumed crawl revisits pages
    discovers = False  # whether to look for sitemaps and feeds that the user did not name

    def admit(self, leads: Sequence[Lead]) -> list[float]:
        """The priorities of URLs that are new to the frontier."""
        return [-lead.depth for lead in leads]

    def visit(self, visit: Visit) -> Rating:
        """Learn from a page, before its links are admitted."""
        return NO_RATING

    def missed(self, lead: Lead) -> None:
        """A lead ended without a stored page, for whatever reason."""

    def ascents(self) -> list[str]:
        """URLs that no link names, to add to the frontier now: folders, or a search. Each is given once."""
        return []

    def choices(self) -> Sequence[str]:
        """Keys to fetch ahead of the frontier's own order, best first."""
        return ()

    def taken(self, key: str) -> None:
        """A URL is no longer waiting."""

    def window(self) -> int | None:
        """How many URLs may be taken and not yet visited or missed. None for no limit."""
        return None

    def finished(self) -> bool:
        """Whether what still waits is not worth fetching."""
        return False

    def recall(self, known: Iterable[tuple[Lead, Outcome]]) -> None:
        """Take up an earlier run, from every URL of its frontier in the order they came."""

    def relevance_of(self, text: str) -> float | None:
        """The relevance of an OAI record, by its metadata."""
        return None

    def weight_table(self) -> dict[str, float]:
        """The topic's words and their weights, heaviest first."""
        return {}
