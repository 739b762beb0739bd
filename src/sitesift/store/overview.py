"""Counts and samples of a collection, cheap enough to ask for every second while a crawl writes to it."""

from dataclasses import dataclass

from sitesift.store.store import Store


@dataclass(frozen=True, slots=True)
class Stretch:
    """Pages that were fetched one after another."""

    pages: int
    relevance: float  # their mean
    relevant: int
    fetched_at: str  # of the last


def queued(store: Store) -> int:
    return int(store.db.execute("SELECT count(*) FROM urls WHERE state IN ('queued', 'taken')").fetchone()[0])


def failure_kinds(store: Store) -> dict[str, int]:
    """How many URLs failed in each way, the commonest first."""
    return dict(
        store.db.execute("SELECT kind, count(*) FROM urls WHERE kind IS NOT NULL GROUP BY 1 ORDER BY 2 DESC")
    )


def relevance_over_time(store: Store, stretches: int) -> list[Stretch]:
    """The judged pages in the order of fetching, in at most so many stretches. Empty without a topic."""
    rows = store.db.execute(
        """SELECT count(*), avg(relevance), total(relevant), max(fetched_at) FROM pages
        WHERE relevance IS NOT NULL AND NOT gone
        GROUP BY fetch * ?1 / (SELECT max(id) + 1 FROM fetches) ORDER BY min(fetch)""",
        (stretches,),
    )
    return [Stretch(pages, relevance, int(relevant), when) for pages, relevance, relevant, when in rows]
