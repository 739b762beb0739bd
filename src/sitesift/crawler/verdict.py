"""Whether a crawl was complete, partial or failed."""

from dataclasses import replace

from sitesift.crawler.result import CrawlResult
from sitesift.errors import SitesiftError
from sitesift.store import Store
from sitesift.store.verdict import Verdict
from sitesift.wording import counted, listed

_MOST_CAUSES = 3
_STOPS = {
    "budget": "The page limit was reached.",
    "no more alike": "No more pages like the example turned up.",
    "interrupted": "The run was stopped.",
    "robots.txt": "robots.txt forbids the rest.",
    "blocked": "The site blocked the rest.",
    "errors": "The site gave errors.",
}


def judge_crawl(
    store: Store, result: CrawlResult, *, refresh: bool, failure: SitesiftError | None = None
) -> Verdict:
    """Call it when the run has ended. `failure` is the error that the crawl is about to raise."""
    failed = _failed(store) or (result.failures if result.ending in ("errors", "robots.txt") else {})
    states = dict(store.db.execute("SELECT state, count(*) FROM urls JOIN pages USING (id) GROUP BY 1"))
    checked = states.get("stored", 0) + result.gone
    causes = listed((f"{cause} ({count:,})" for cause, count in failed.items()), _MOST_CAUSES)
    reasons = [_STOPS.get(result.ending, "")]
    if failed:
        reasons.append(f"{counted(sum(failed.values()), 'page')} could not be checked: {causes}.")
    if result.more:
        url, sign = next(iter(result.more.items()))
        others = (
            f" So it is with {counted(len(result.more) - 1, 'more list')}." if len(result.more) > 1 else ""
        )
        reasons.append(f"There is more than was fetched: {url} {sign}.{others}")
    if result.closed_starts and result.pages <= len(result.closed_starts):
        reasons.append("The start page asks that its links not be followed.")
    if result.lacks_list:
        reasons.append(
            "With a login only lists and their items are followed, and no list was found. Give --include."
        )
    for url, count in list(result.unfinished.items())[:_MOST_CAUSES]:
        reasons.append(f"{url} has {counted(count, 'URL')} waiting; a run without a URL takes them up.")
    reason = " ".join(filter(None, reasons))
    is_whole = not (reason or result.left)
    left = result.left + sum(result.unfinished.values())
    verdict = Verdict(
        "complete" if is_whole else "partial", result.ending, reason, refresh, checked, failed, left
    )
    if failure:
        return verdict.failing(result.ending, str(failure))
    if result.held:
        held = (
            f"{counted(result.held, 'page')} vanished at once, and stay until another refresh finds the same."
        )
        return verdict.failing("vanished", f"{held} {reason}")
    stopped_short = result.left if result.ending in ("errors", "blocked") else 0
    if refresh and result.ending != "interrupted" and sum(failed.values()) + stopped_short > checked:
        return replace(verdict, state="failed", reason=f"Most pages failed to load. {reason}")
    return verdict


def _failed(store: Store) -> dict[str, int]:
    """URLs that the next run asks for again, by cause. A broken link is not among them."""
    query = """SELECT coalesce(kind, 'moved'), count(*) FROM urls
        WHERE state IN ('deferred', 'missing', 'doubtful') AND role NOT IN ('guess', 'robots')
        GROUP BY 1 ORDER BY 2 DESC, 1"""
    return dict(store.db.execute(query))
