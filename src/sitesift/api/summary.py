"""A run's summary as plain values: what `--json` prints."""

from collections.abc import Iterable
from typing import Any

from sitesift.crawler.result import CrawlResult
from sitesift.store.verdict import Verdict

_CRAWL_COUNTS = ("pages", "new", "changed", "unchanged", "gone")


def run_summary(
    verdict: Verdict, crawl: CrawlResult | None = None, notes: Iterable[str] = ()
) -> dict[str, Any]:
    """`HarvestResult.summary` fills in the tables and the changes."""
    counts = {"checked": verdict.checked, "failed": sum(verdict.failed.values()), "left": verdict.left}
    return {
        "verdict": verdict.state,
        "ending": verdict.ending,
        "complete": verdict.complete,
        "reason": verdict.reason,
        "tables_up_to_date": verdict.tables_up_to_date,
        "counts": counts | {name: getattr(crawl, name) for name in _CRAWL_COUNTS if crawl},
        "failures": verdict.failed,
        "tables": [],
        "changes": None,
        "notes": list(notes),
    }
