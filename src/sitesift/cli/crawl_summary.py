"""A crawl's result, in words."""

from collections.abc import Iterator

from sitesift.crawler.result import CrawlResult
from sitesift.page.links import MOST_LINKS
from sitesift.wording import counted, listed

_MOST_NAMED = 5
_TOPIC_WORDS = 8
_ENDINGS = {
    "frontier empty": "Finished: frontier empty.",
    "interrupted": "Stopped: interrupted.",
    "robots.txt": "Stopped: robots.txt forbids the rest.",
    "blocked": "Stopped: blocked by the site. sitesift does not evade blocks.",
    "errors": "Stopped: errors.",
}


def crawl_summary(result: CrawlResult) -> Iterator[str]:
    yield _headline(result)
    yield _ending(result)
    for lines in (_scope, _topic, _left_out, _manners):
        yield from lines(result)


def _headline(result: CrawlResult) -> str:
    counts = {
        "new": result.new,
        "changed": result.changed,
        "unchanged": result.unchanged,
        "gone": result.gone,
    }
    parts = [f"{count:,} {name}" for name, count in counts.items() if count] or ["none new"]
    detail = "" if result.new == result.pages else f" ({', '.join(parts)})"
    return f"Crawled for {result.seconds:,.1f} s: {counted(result.pages, 'page')} in {result.folder}{detail}."


def _ending(result: CrawlResult) -> str:
    left = f"{counted(result.left, 'URL')} left"
    if result.ending == "budget":
        budget = counted(result.budget or 0, "page")
        return f"Stopped: the budget of {budget} is spent, with {left}. A larger --max-pages continues."
    if result.ending == "no more alike":
        return f"Stopped: no more pages like the example turned up, with {left}. Without --like it goes on."
    return _ENDINGS[result.ending] + ("" if result.complete else f" {left}; the same command resumes.")


def _scope(result: CrawlResult) -> Iterator[str]:
    yield f"Scope: {result.scope} {listed(result.places, _MOST_NAMED)}".rstrip() + "."
    if result.outside_folder:
        yield f"  Left out {counted(result.outside_folder, 'link')} outside it (--scope host adds them)."
    if result.siblings:
        yield f"  Left out sibling hosts: {listed(result.siblings, _MOST_NAMED)} (--scope domain adds them)."
    if result.filtered:
        yield f"  Left out {counted(result.filtered, 'link')} by pattern."
    if result.acting:
        yield f"  Left alone {counted(result.acting, 'link')} that would change something on the site."
    if result.risky:
        yield (
            f"  Left alone {counted(result.risky, 'link')}: with a login, only lists and their items are "
            "followed. --dry-run shows them, and --include says what to follow instead."
        )


def _topic(result: CrawlResult) -> Iterator[str]:
    if result.like:
        yield f"Like the example: {result.relevant:,} of {counted(result.pages, 'page')}."
    elif result.topic:
        yield f"Topic: {result.topic}. {result.relevant:,} of {counted(result.pages, 'page')} relevant."
    if weights := list(result.weight_table.items())[:_TOPIC_WORDS]:
        yield "  Weights: " + ", ".join(f"{word} {weight:.2f}" for word, weight in weights) + "."


def _left_out(result: CrawlResult) -> Iterator[str]:
    if result.failures:
        kinds = ", ".join(f"{kind} ({count:,})" for kind, count in result.failures.items())
        yield f"Not stored: {kinds}. For the list: sitesift pages {result.folder} --failed"
    if result.repeats:
        yield f"Repeats: {counted(result.repeats, 'URL')} showed a stored page again."
    if result.views:
        named = listed((f"{group} ({count:,})" for group, count in result.views.items()), _MOST_NAMED)
        left = counted(sum(result.views.values()), "URL")
        yield f"Views: left {left} that sort, export, combine filters or go on with known items: {named}."
    if result.without_data:
        named = listed((f"{group} ({count:,})" for group, count in result.without_data.items()), _MOST_NAMED)
        found = "were not like the example" if result.like else "held no data of their own"
        yield f"Left {counted(sum(result.without_data.values()), 'URL')} whose samples {found}: {named}."
    if result.elsewhere:
        named = listed((f"{group} ({count:,})" for group, count in result.elsewhere.items()), _MOST_NAMED)
        left = counted(sum(result.elsewhere.values()), "URL")
        yield f"Left {left} away from this list's items: {named}."
        yield "  sitesift crawl fetches them, and so does a harvest of the home page."
    if result.views or result.without_data:
        yield "  An --include that spells out the parameter or folder fetches them."
    for reason, count in list(result.traps.items())[:_MOST_NAMED]:
        yield f"Trap: {reason}; dropped {counted(count, 'URL')}."
    for url, sign in list(result.more.items())[:_MOST_NAMED]:
        advice = " Try --render, or --form for a search." if "button" in sign and not result.rendered else ""
        yield f"More: {url} {sign}.{advice}"
    if result.overfull:
        yield f"Links: only the first {MOST_LINKS:,} were read on {counted(result.overfull, 'page')}."
    if result.shells:
        advice = ", even in the browser" if result.rendered else ". Try --render"
        yield f"JavaScript: {counted(result.shells, 'page')} came as an empty shell{advice}."
    for caveat, count in list(result.caveats.items())[:_MOST_NAMED]:
        yield f"Rendering: on {counted(count, 'page')}, {caveat}."
    for origin, reason in list(result.given_up.items())[:_MOST_NAMED]:
        yield f"Gave up on {origin}: {reason}."
    if len(result.given_up) > _MOST_NAMED:
        yield f"Gave up on {counted(len(result.given_up) - _MOST_NAMED, 'more host')}."


def _manners(result: CrawlResult) -> Iterator[str]:
    if result.crawl_delays:
        delays = [f"{seconds:g} s on {origin}" for origin, seconds in result.crawl_delays.items()]
        yield f"Crawl-delay: kept to {listed(delays, _MOST_NAMED)}."
    if result.nofollow:
        yield f"nofollow: the links of {counted(result.nofollow, 'page')} were not followed."
    if result.closed_starts:
        yield "  The start page is one of them. Start from a page that lists the items, or from a sitemap."
    if result.noindex:
        yield f"noindex: {counted(result.noindex, 'page')} stored, but left out of search."
