"""What a crawl would do with the links of its start pages, and why."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sitesift.actions import is_private, url_acts
from sitesift.crawler.page_facts import PageFacts
from sitesift.crawler.plan.link_choice import LinkChoice, own_links_of
from sitesift.crawler.plan.own_links import OwnLink
from sitesift.crawler.plan.records import ListReader
from sitesift.crawler.plan.url_groups import Grouping, arranges, settings_of
from sitesift.crawler.scope import Scope
from sitesift.urls import host_of, plain_path, url_key, whole_list


class Decision(NamedTuple):
    action: str  # "follow", "try" or "leave"
    why: str


@dataclass(frozen=True, slots=True)
class LinkGroup:
    start: str  # the page that has these links
    pattern: str
    action: str  # "follow"; "try", where the first few decide for the rest; or "leave"
    why: str
    urls: list[str]


_ACTS = Decision("leave", "it would change something on the site")
_REFUSED = {
    "guarded": _ACTS,
    "verb": Decision("leave", "a record's link, but its address is a command"),
    "editor": Decision("leave", "a record's link, but with a login it opens an editor"),
}
_ORDER = ("follow", "try", "leave")


def link_groups(facts: PageFacts, scope: Scope) -> list[LinkGroup]:
    """Those that are followed come first."""
    grouping = Grouping()
    groups: dict[tuple[str, Decision], list[str]] = defaultdict(list)
    for url, decision in _Decisions(facts, scope).all():
        is_inside = scope.has_url(url)
        pattern = (
            str(grouping.group_of(url)).removeprefix(host_of(facts.page.url)) if is_inside else host_of(url)
        )
        groups[pattern, decision].append(url)
    found = (
        LinkGroup(facts.page.url, pattern, *decision, urls) for (pattern, decision), urls in groups.items()
    )
    return sorted(found, key=lambda group: (_ORDER.index(group.action), -len(group.urls)))


class _Decisions:
    def __init__(self, facts: PageFacts, scope: Scope) -> None:
        reader = ListReader({}, logged_in=scope.logged_in)
        choice = LinkChoice(reader, scope, lambda _: None)
        facts = choice.with_all_pagers(facts, "page", is_start=True)
        self._facts, self._scope = facts, scope
        self._is_strict = scope.keeps_to_lists(facts.page.url)
        if self._is_strict:
            chosen = choice.with_login(facts, "page", is_start=True)
        else:
            chosen = own_links_of(reader.lists(facts.page, insist=True))
            doubted = {*facts.misnamed, *filter(url_acts, facts.links)}
            chosen.links.update(choice.despite_words(facts, doubted, is_list=True).links)
        self._roles = {url: role for url, (role, _) in chosen.links.items()}
        self._refused: dict[str, OwnLink] = {own.url: own for own in chosen.refused}

    def all(self) -> Iterator[tuple[str, Decision]]:
        facts = self._facts
        for url in dict.fromkeys([*facts.links, *facts.acting]):
            if url_key(url) != url_key(facts.page.url):
                yield url, self._by_scope(url) or self._by_place(url) or self._by_address(url)

    def _by_scope(self, url: str) -> Decision | None:
        scope = self._scope
        if not (scope.holds(url, url_key(url)) or (url in self._facts.endpoints and scope.has_url(url))):
            return Decision("leave", "it is outside the scope")
        return None if scope.passes(url) else Decision("leave", "--include or --exclude rules it out")

    def _by_place(self, url: str) -> Decision | None:
        if role := self._roles.get(url):
            why = "a record's own link" if role == "item" else "the main navigation, to look for a list"
            return Decision("follow", why)
        if (own := self._refused.get(url)) and own.refusal:
            return _REFUSED[own.refusal]
        is_own_list = whole_list(url) == whole_list(self._facts.page.url)
        if url in self._facts.pagers and (is_own_list or not url_acts(url)):
            return Decision("follow", "the list's pager")
        return None

    def _by_address(self, url: str) -> Decision:
        facts = self._facts
        if url in facts.acting or url_acts(url):
            return _ACTS
        if self._is_strict and is_private(url, facts.links[url]):
            return Decision("leave", "an account, settings or administration")
        if self._is_strict:
            return Decision("leave", "with a login, it needs --include")
        if self._scope.is_named(url):
            return Decision("follow", "--include names it")
        added = settings_of(url) - settings_of(facts.page.url)
        if not added or plain_path(url) != plain_path(facts.page.url):
            return Decision("follow", "it may hold data, or list other items")
        if all(arranges(name) for name, _ in added):
            return Decision("try", "another order of the list: once, unless the list is cut short")
        return Decision("try", "a filter: each value once, and further if it shows new items")
