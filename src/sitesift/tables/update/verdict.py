"""The crawl's verdict, with what only the tables can show."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sitesift.extraction.misfits import Pages
from sitesift.extraction.page_faults import CANNOT_BE_READ
from sitesift.store.verdict import Verdict
from sitesift.tables.update.comparison import Comparison
from sitesift.tables.update.ledger import PageVersion
from sitesift.wording import counted


def judge(
    verdict: Verdict, comparisons: Sequence[Comparison], pages: Iterable[PageVersion]
) -> tuple[Verdict, list[str]]:
    """And notes that name the pages."""
    faulty = {page.url for page in pages if (page.reason or "").startswith(CANNOT_BE_READ)}
    unreadable, unloaded, notes = set[str](), set[str](), []
    for comparison in comparisons:
        name, urls = comparison.rows.spec.name, comparison.unreadable()
        if (vanished := comparison.vanished) and verdict.state != "failed":
            verdict = verdict.failing(
                "vanished",
                f"{counted(vanished, 'row')} of {name} vanished at once, "
                "and stay until another refresh finds the same.",
            )
        if urls - unreadable:
            notes.append(f"{name}: {Pages.of(sorted(urls))} no longer fit, so their last rows stay.")
        unreadable |= urls
        if comparison.held and comparison.rows.is_list and verdict.complete:
            unloaded.update(comparison.unchecked_lists)
    causes = {
        CANNOT_BE_READ: faulty,
        "no longer shows the data": unreadable - faulty,
        "list not loaded": unloaded - unreadable - faulty,
    }
    for cause, urls in causes.items():
        if urls:
            reason = f"{verdict.reason} {counted(len(urls), 'page')} could not be checked: {cause}."
            verdict = replace(
                verdict,
                state="partial" if verdict.complete else verdict.state,
                reason=reason.lstrip(),
                checked=max(0, verdict.checked - len(urls & (unreadable | faulty))),
                failed=verdict.failed | {cause: len(urls)},
            )
    if unreadable and verdict.state != "failed" and sum(verdict.failed.values()) > verdict.checked:
        verdict = verdict.failing("unreadable", verdict.reason)
    return verdict, notes
