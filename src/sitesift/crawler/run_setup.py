"""Bring a collection's frontier in line with the command that is about to run on it."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sitesift.crawler.options import CrawlOptions
from sitesift.crawler.requeue import Requeue, idle_pages
from sitesift.crawler.scope import Scope
from sitesift.store import Store
from sitesift.store.addresses import Addresses
from sitesift.urls import host_of, typed_url, url_key, without_userinfo

# The options that decide which pages are wanted, and how they are judged.
_RULES = (
    "topic",
    "like",
    "strategy",
    "max_level",
    "scope",
    "include",
    "exclude",
    "documents",
    "render",
    "fields",
    "form",
)
# Headers and cookies are secret, so they are never saved.
_SAVED = (*_RULES, "max_pages", "delay", "per_host")
SETTINGS = (
    "options",
    "starts",
    "last_starts",
    "queued_for",
    "patterns",
    "logged_in",
    "refresh",
    "unfinished",
)
# An unfinished refresh that is older than this starts afresh, since what it saw is stale by now.
_REFRESH_RESUMES_FOR = 20 * 60 * 60


@dataclass(frozen=True, slots=True)
class RunSetup:
    starts: dict[str, str]  # URLs by key
    stored: int  # live pages in scope
    has_history: bool
    rules_changed: bool  # and so stored pages must be read again
    revisit_since: int  # the run that began the refresh now under way, or 0
    conditional: bool  # whether a revisit may ask "only if changed"
    last_complete: int  # the latest run that got to its end, or 0
    last_url_id: int  # of those known before this run
    had_login: bool
    unfinished: dict[str, int]  # how many URLs wait, by the start URL of an earlier command


def last_starts(store: Store) -> list[str]:
    """Those of the last command that gave any."""
    return list(store.setting("last_starts") or store.setting("starts", []))


def with_remembered(options: CrawlOptions, store: Store, *, all_options: bool) -> CrawlOptions:
    """A topic stays until another is given. A refresh, or a crawl with no URL, keeps `all_options`."""
    last, silent = store.setting("options", {}), CrawlOptions()
    names = (name for name in (_SAVED if all_options else ("topic",)) if name in last)
    return replace(
        options, **{name: last[name] for name in names if _plain(options, name) == _plain(silent, name)}
    )


def set_up_run(
    store: Store,
    run: int,
    addresses: Addresses,
    starts: Sequence[str],
    options: CrawlOptions,
    scope: Scope,
    *,
    logged_in: bool,
    goes_on: bool,
    for_tables: bool,
) -> RunSetup:
    """Also settles the scope, by where the start URLs led before. `goes_on` if no URL was given."""
    by_key = {url_key(url): url for url in map(without_userinfo, starts)}
    chosen = {name: _plain(options, name) for name in _SAVED}
    chosen["like"] = [without_userinfo(typed_url(url)) for url in options.like]
    last = store.setting("options", {})
    *earlier, _ = store.runs()
    had_login = bool(store.setting("logged_in"))
    # Collections from before links were checked for acting have no "last_starts".
    vets_links = bool(last) and (store.setting("last_starts") is None or logged_in > had_login)
    # With a login, what was let in by other rules waits too.
    # Collections from before these rules have no "lists".
    is_newly_strict = (
        logged_in > had_login or store.setting("lists") is None or last.get("include") != chosen["include"]
    )
    vets_pages = bool(last) and logged_in and not options.include and is_newly_strict
    vets_links |= vets_pages
    rules_changed = bool(earlier) and (
        earlier[-1].kind == "import"
        or vets_links
        or logged_in != had_login
        or store.setting("replan", False)
        or store.setting("for_tables", for_tables) > for_tables
        or any(last.get(name, _plain(CrawlOptions(), name)) != chosen[name] for name in _RULES)
        or store.setting("queued_for") != [*by_key.values()]
    )
    # Through a browser or a login every page may read otherwise, so all are fetched again.
    sees_more = bool(last) and (options.render > last["render"] or logged_in > had_login)
    refresh = store.setting("refresh")
    if refresh and time.time() - refresh["began"] > _REFRESH_RESUMES_FOR:
        refresh = None
    if begins_refresh := sees_more or (options.refresh and not refresh):
        refresh = {"run": run, "began": time.time(), "conditional": not sees_more}
    patterns = store.setting("patterns", {})
    latest = last_starts(store) if goes_on else [*by_key.values()]
    patterns |= {host_of(url): [chosen["include"], chosen["exclude"]] for url in latest}
    scope.keep_patterns(patterns)
    for key, url in by_key.items():
        _recall_start(addresses, scope, key, url)
    dead = _forget_dead_starts(store, addresses, by_key)
    requeue = Requeue(
        addresses=addresses,
        scope=scope,
        starts=by_key,
        begins_refresh=begins_refresh,
        rules_changed=rules_changed,
        resumes=bool(earlier and not earlier[-1].complete),
        vets_links=vets_links,
        vets_pages=vets_pages,
        idle_pages=idle_pages(store) if for_tables and begins_refresh and not rules_changed else set(),
        submits_forms=bool(options.form),
    )
    stored, set_aside = requeue.apply({page.id for page in store.pages()})
    unfinished = {
        url: n for url, n in _unfinished(store, scope, by_key, set_aside).items() if url not in dead
    }
    # The results of a form are no site to crawl, so another command does not take them along.
    kept = [url for url in store.setting("starts", []) if not (last.get("form") or options.form)]
    every_start = {url_key(url): url for url in kept if url not in dead} | by_key
    values = (
        chosen,
        [*every_start.values()],
        latest,
        [*by_key.values()],
        patterns,
        logged_in,
        refresh,
        unfinished,
    )
    for name, value in (*zip(SETTINGS, values, strict=True), ("replan", rules_changed)):
        store.set_setting(name, value)
    store.set_setting("for_tables", for_tables)
    conditional = not options.render and (not refresh or refresh["conditional"])
    revisit_since = refresh["run"] if refresh else 0
    last_complete = max((past.id for past in earlier if past.complete), default=0)
    return RunSetup(
        by_key,
        stored,
        bool(earlier),
        rules_changed,
        revisit_since,
        conditional,
        last_complete,
        addresses.last_id,
        had_login,
        unfinished,
    )


def _forget_dead_starts(store: Store, addresses: Addresses, starts: dict[str, str]) -> set[str]:
    """Earlier start URLs that never gave anything, and that this command does not repeat."""
    dead = set()
    for url in store.setting("starts", []):
        start = None if url_key(url) in starts else addresses.find(url_key(url))
        landed = start and addresses.get(start.same_as or start.id)
        if start and landed and landed.kind and landed.state != "read" and not store.page(landed.id):
            dead.add(url)
            for address in {start, landed}:
                addresses.rewrite(address._replace(state="parked", found_by="link"))
    return dead


def _unfinished(
    store: Store, scope: Scope, starts: dict[str, str], set_aside: Counter[str]
) -> dict[str, int]:
    """The sites of earlier commands that had URLs waiting, when this one turned elsewhere."""
    waiting: dict[str, int] = store.setting("unfinished", {})
    for url in store.setting("queued_for", []):
        if url_key(url) not in starts and (count := set_aside.pop(host_of(url), 0)):
            waiting[url] = count
    return {url: count for url, count in waiting.items() if not scope.holds(url, url_key(url))}


def _plain(options: CrawlOptions, name: str) -> Any:
    value = getattr(options, name)
    return list(value) if isinstance(value, tuple) else value


def _recall_start(addresses: Addresses, scope: Scope, key: str, url: str) -> None:
    known = addresses.find(key)
    if known and known.same_as and known.kind is None:
        known = addresses.get(known.same_as)
    landed = known.url if known and known.run else None
    scope.add_start(url, landed, listing=bool(known and known.is_listing))
