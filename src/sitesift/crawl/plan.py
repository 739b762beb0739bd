"""Bring a collection's frontier in line with the command that is about to run on it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sitesift.crawl.frontier import REVISIT, START
from sitesift.crawl.options import CrawlOptions
from sitesift.crawl.refresh import GONE_STATUSES
from sitesift.crawl.scope import Scope
from sitesift.store import Store
from sitesift.store.addresses import Address, Addresses
from sitesift.urls import origin_of, url_key, without_userinfo

# What a refresh takes over from the last crawl, where its own command is silent.
_KEPT = (
    "topic",
    "like",
    "strategy",
    "max_pages",
    "max_level",
    "scope",
    "include",
    "exclude",
    "documents",
    "render",
)
# An unfinished refresh that is older than this starts afresh, since what it saw is stale by now.
_REFRESH_RESUMES_FOR = 20 * 60 * 60


@dataclass(frozen=True, slots=True)
class Plan:
    starts: dict[str, str]  # URLs by key
    stored: int  # live pages in scope
    has_history: bool
    rules_changed: bool  # and so stored pages must be read again
    revisit_since: int  # the run that began the refresh now under way, or 0
    conditional: bool  # whether a revisit may ask "only if changed"


def with_remembered(options: CrawlOptions, store: Store, *, all_options: bool) -> CrawlOptions:
    """A topic stays until another is given. A refresh, or a crawl with no URL, keeps `all_options`."""
    last, silent = store.setting("options", {}), CrawlOptions()
    names = (name for name in (_KEPT if all_options else ("topic",)) if name in last)
    return replace(
        options, **{name: last[name] for name in names if _plain(options, name) == _plain(silent, name)}
    )


def make_plan(
    store: Store,
    run: int,
    addresses: Addresses,
    starts: Sequence[str],
    options: CrawlOptions,
    scope: Scope,
    *,
    logged_in: bool,
) -> Plan:
    """Also settles the scope, by where the start URLs led before."""
    by_key = {url_key(url): url for url in map(without_userinfo, starts)}
    chosen = {name: _plain(options, name) for name in _KEPT} | {
        "like": [*map(without_userinfo, options.like)]
    }
    last = store.setting("options", {})
    *earlier, _ = store.runs()
    rules_changed = bool(earlier) and (
        earlier[-1].kind == "import"
        or store.setting("replan", False)
        or last | {"max_pages": None} != chosen | {"max_pages": None}
        or store.setting("starts") != [*by_key.values()]
    )
    # Through a browser or a login every page may read otherwise, so all are fetched again.
    sees_more = bool(last) and (options.render > last["render"] or logged_in > store.setting("logged_in"))
    refresh = store.setting("refresh")
    if refresh and time.time() - refresh["began"] > _REFRESH_RESUMES_FOR:
        refresh = None
    if begins_refresh := sees_more or (options.refresh and not refresh):
        refresh = {"run": run, "began": time.time(), "conditional": not sees_more}
    for key, url in by_key.items():
        _recall_start(addresses, scope, key, url)
    sweep = _Sweep(
        store, scope, by_key, begins_refresh, rules_changed, bool(earlier and not earlier[-1].complete)
    )
    stored = sum(sweep.apply(addresses))
    settings = {"options": chosen, "starts": [*by_key.values()], "logged_in": logged_in, "refresh": refresh}
    for name, value in (settings | {"replan": rules_changed}).items():
        store.set_setting(name, value)
    conditional = not options.render and (not refresh or refresh["conditional"])
    return Plan(by_key, stored, bool(earlier), rules_changed, refresh["run"] if refresh else 0, conditional)


def _plain(options: CrawlOptions, name: str) -> Any:
    value = getattr(options, name)
    return list(value) if isinstance(value, tuple) else value


def _recall_start(addresses: Addresses, scope: Scope, key: str, url: str) -> None:
    known = addresses.find(key)
    if known and known.same_as and known.kind is None:
        known = addresses.get(known.same_as)
    scope.add_start(
        url, known.url if known and known.run else None, listing=bool(known and known.role == "listing")
    )


@dataclass(frozen=True, slots=True)
class _Sweep:
    store: Store
    scope: Scope
    starts: dict[str, str]
    begins_refresh: bool
    rules_changed: bool
    resumes: bool

    def apply(self, addresses: Addresses) -> Iterator[bool]:
        """Queue or park each known URL as it now should be. Yields whether each is a live page in scope."""
        live = {page.id for page in self.store.pages()}
        for address in addresses:
            is_live = address.id in live
            inside = self._is_inside(address)
            yield is_live and inside
            if not inside:
                if address.state in ("queued", "taken"):
                    addresses.mark(address.id, "stored" if is_live else "parked")
            elif (
                address.role in ("listing", "guess", "robots")
                and address.found_by != "start"
                and self._rereads()
            ):
                # What named it will name it again, if it still holds: a resumption token will not.
                addresses.rewrite(address._replace(state="parked"))
            elif self._is_due(address, addresses):
                addresses.rewrite(self._queued(address, is_live))

    def _rereads(self) -> bool:
        return self.begins_refresh or self.rules_changed

    def _is_inside(self, address: Address) -> bool:
        if address.key in self.starts:
            return True
        if not address.url.startswith(("http://", "https://")):
            return False
        if address.role != "page":
            return (not self.scope.excludes(address.url) and address.found_by != "start") or self._holds(
                address
            )
        return self._holds(address) and (address.found_by == "start" or self.scope.passes(address.url))

    def _holds(self, address: Address) -> bool:
        return self.scope.holds(address.url, address.key)

    def _is_due(self, address: Address, addresses: Addresses) -> bool:
        if self.begins_refresh or address.state in ("taken", "deferred"):
            return True
        if address.key in self.starts:
            landed = (
                addresses.get(address.same_as) if address.state == "moved" and address.same_as else address
            )
            return (
                landed.state != "stored"
                and (landed.state != "read" or self.rules_changed)
                and (landed.kind != "repeat")
            )
        if address.state == "parked":
            return address.role == "page"
        if address.kind == "trap" or (address.kind == "not a page" and address.status is None):
            return self.resumes or self.rules_changed  # held on evidence that was not saved
        is_refusal = address.kind not in (None, "repeat") and address.status not in GONE_STATUSES
        return self.rules_changed and address.state == "skipped" and is_refusal

    def _queued(self, address: Address, is_live: bool) -> Address:
        url, priority = (
            address.url,
            min(address.priority, 0) if address.priority >= START else address.priority,
        )
        if is_live:
            priority = REVISIT
        elif address.key in self.starts:
            url, priority = self.starts[address.key], START
            address = address._replace(found_by="start", depth=0)
        return address._replace(url=url, origin=origin_of(url), priority=priority, state="queued")
