"""Links judged by their place on the page: all of them with a login, and otherwise those that seem to act."""

import re
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from sitesift.actions import is_also_a_name, is_command, is_guarded, is_private, url_acts
from sitesift.crawler.page_facts import PageFacts
from sitesift.crawler.plan.own_links import OwnLink
from sitesift.crawler.plan.records import ListReader, PageList
from sitesift.crawler.plan.unnamed_pagers import unnamed_pagers
from sitesift.crawler.plan.url_groups import route_of, section_of, settings_of
from sitesift.crawler.scope import Scope
from sitesift.page.links import read_head, read_links
from sitesift.page.parse import Element, parse
from sitesift.pager_labels import is_onward
from sitesift.store.addresses import Role
from sitesift.urls import host_of, origin_of, parameters_of, path_of, url_key

_MENUS = (
    "nav, [role=navigation], [role=menubar]",
    "header, [class*=nav i], [id*=nav i], [class*=menu i], [id*=menu i], .tabs",
)
_ASIDE = (
    "footer, [class*=footer i], [class*=account i], [class*=user i]:not(body, html), [class*=profile i], "
    "[class*=lang i]:not(body, html), [id*=user i], [id*=account i], [id*=personal i], [id*=admin i]"
)
_FEWEST_SIBLINGS, _MOST_DOUBTS = 2, 3
_LOGS_OUT = re.compile(r"(?:log|sign)[-_]?(?:out|off)\b", re.IGNORECASE)
_ID = re.compile(r"\d")


class Choice(NamedTuple):
    links: dict[str, tuple[Role, str]]  # the role and anchor of each link to follow
    refused: list[OwnLink]  # records' own links that may not be followed
    has_list: bool = False


class LinkChoice:
    def __init__(self, reader: ListReader, scope: Scope, read_start_lists: Callable[[str], None]) -> None:
        """`read_start_lists` has the reader learn the lists on the start pages of a URL's site."""
        self._read_start_lists = read_start_lists
        self._doubts: Counter[str] = Counter()
        self._reader, self._scope = reader, scope

    def with_login(self, facts: PageFacts, role: Role, *, is_start: bool) -> Choice:
        """The own links of its lists. A start page that has none leads on through the main navigation."""
        page = facts.page
        if facts.nofollow or facts.is_json:
            return Choice({}, [], facts.is_json)
        if is_start or role in ("menu", "form", "post"):
            lists = self._reader.lists(page, insist=is_start or self._reader.may_search(page.url))
        elif role in ("pager", "probe"):
            lists = self._reader.known_lists(page)
        else:  # a forum's board is a record of the index, and a list of topics
            lists = self._reader.index_on(page) if self._reader.may_be_index(page.url) else []
        lists = [each for each in lists if not _is_menu(each)]
        choice = own_links_of(lists)
        if is_start and not lists:
            return Choice({url: ("menu", anchor) for url, anchor in self._navigation(facts).items()}, [])
        return choice

    def with_all_pagers(self, facts: PageFacts, role: Role, *, is_start: bool) -> PageFacts:
        """Some pagers are known only by where the page stands in the crawl."""
        is_first, is_part = is_start or role == "menu", role in ("pager", "probe")
        if facts.pagers and not is_part:
            return facts
        found = unnamed_pagers(facts, is_start=is_first, is_part=is_part)
        # With a login nothing else would follow "Next", wherever it leads.
        if (
            (is_first or is_part)
            and not (found or facts.pagers)
            and self._scope.keeps_to_lists(facts.page.url)
        ):
            found = self._onward_from_list(facts)
        return facts._replace(pagers=facts.pagers | found) if found else facts

    def _onward_from_list(self, facts: PageFacts) -> set[str]:
        onward = {
            url for url, anchor in facts.links.items() if is_onward(anchor) and self._scope.has_url(url)
        }
        lists = self._reader.lists(facts.page, is_paged=True) if onward else []
        listed = {url for each in lists for record in each.records for url in record.links}
        return onward - listed if any(not _is_menu(each) for each in lists) else set()

    def despite_words(self, facts: PageFacts, doubted: set[str], *, is_list: bool) -> Choice:
        """Which of the `doubted` links only seem to act: a product named Toggle, or Delhi as `?city=DEL`."""
        if not (doubted := set(filterfalse(_is_surely_a_command, doubted))):
            return Choice({}, [])
        host = host_of(facts.page.url)
        anchors = {url: facts.links[url] for url in doubted & facts.links.keys()}
        anchors.update(facts.misnamed)
        links: dict[str, tuple[Role, str]] = {
            url: ("item", anchor)
            for url, anchor in anchors.items()
            if url in doubted and _is_view_of(url, facts.page.url) and not is_command(anchor)
        }
        sections = Counter(section_of(url) for url in {*facts.links, *facts.acting} if host_of(url) == host)
        lone = set(filter(self._may_be_lone_item, doubted - links.keys()))
        doubted = lone | {url for url in doubted - links.keys() if sections[section_of(url)] > 2}
        if not doubted or not (lone or is_list or self._reader.may_be_index(facts.page.url)):
            return Choice(links, [])
        if lone:
            self._read_start_lists(facts.page.url)
        if is_list or lone:
            lists = self._reader.lists(facts.page, is_paged=is_list)
        else:
            lists = self._reader.index_on(facts.page)
        own = own_links_of(lists)
        links |= {url: link for url, link in own.links.items() if url in doubted}
        in_records = {
            url
            for each in lists
            if not each.layout.is_menu_like
            for record in each.records
            for url in record.links
        }
        named = {url for url, anchor in anchors.items() if is_also_a_name(anchor) or _ends_in_a_name(url)}
        for url in doubted.intersection(named) - in_records:
            siblings = sum(_shape(other) == _shape(url) for other in facts.links if other not in doubted)
            if (
                not is_guarded(url, {})
                and siblings >= _FEWEST_SIBLINGS
                and not _ID.search(url.partition(host)[2])
                and not self._scope.logged_in
            ):
                links[url] = "item", anchors[url]
        return Choice(links, own.refused, own.has_list)

    def _may_be_lone_item(self, url: str) -> bool:
        """A category may list one product, named Toggle. "Log out" is on every page, and soon ignored."""
        steps = path_of(url).strip("/").split("/")
        if "?" in url or len(steps) < 2 or any(map(str.isdecimal, steps)) or is_private(url, ""):
            return False
        self._doubts[url] += 1
        return is_command(steps[-1]) and self._doubts[url] <= _MOST_DOUBTS

    def _navigation(self, facts: PageFacts) -> dict[str, str]:
        document = parse(facts.page)
        links = list(read_links(document, read_head(document, facts.page.url), repeats=True))
        # The box that holds "Log out" is the user's own menu, unless it is the only one.
        exits = {_box(link.element) for link in links if link.url in facts.acting or url_acts(link.url)}
        safe = [
            link
            for link in links
            if link.url in facts.links
            and link.url not in facts.risky
            and url_key(link.url) != url_key(facts.page.url)
            and self._scope.has_url(link.url)
            and self._scope.is_safe(link.url)
            and not is_private(link.url, link.anchor)
            and not link.element.closest(_ASIDE)
        ]
        for menus in _MENUS:
            inside = [link for link in safe if link.element.closest(menus)]
            if main := [link for link in inside if _box(link.element) not in exits] or inside:
                return {link.url: link.anchor for link in main}
        return {}


def own_links_of(lists: list[PageList]) -> Choice:
    owns = [record.own for each in lists for record in each.records if record.own]
    links: dict[str, tuple[Role, str]] = {own.url: ("item", own.anchor) for own in owns if not own.refusal}
    return Choice(links, [own for own in owns if own.refusal], bool(lists))


def _is_menu(found: PageList) -> bool:
    """Items' links are of one kind, and do not lead into an account. Bare links must show it most clearly."""
    owns = [record.own for record in found.records if record.own]
    if not owns:
        return not found.layout.is_list_page
    depths = Counter(route_of(own.url).count("/") for own in owns)
    if 2 * max(depths.values()) <= len(owns):
        return True
    if all(_ID.search(own.name) for own in owns if own.name):
        return False
    if not found.layout.is_menu_like:  # a course on management is no administration, but `/account/pause` is
        return all(is_private(own.url.replace(own.name, ""), "") for own in owns)
    are_named_pages = all("*" not in route_of(own.url) and "?" not in own.url for own in owns)
    return are_named_pages or 3 * sum(is_private(own.url, own.anchor) for own in owns) >= len(owns)


@lru_cache(maxsize=256)
def _is_surely_a_command(url: str) -> bool:
    """`?add-to-cart=7` and `/logout` are on every page, and none need be searched for their sake."""
    return any(is_command(name) for name, _ in parameters_of(url)) or bool(_LOGS_OUT.search(url))


def _is_view_of(url: str, page_url: str) -> bool:
    """`/p/remove?colour=red` on `/p/remove`, where only the path that they share looks like a command."""
    address, mark, query = url.partition("?")
    is_same_path = address == page_url.partition("?")[0]
    return is_same_path and url_acts(address) and not url_acts(f"{origin_of(url)}/{mark}{query}")


def _ends_in_a_name(url: str) -> bool:
    return is_also_a_name(re.split("[/=]", url.rstrip("/"))[-1])


def _shape(url: str) -> tuple[str, frozenset[str]]:
    return route_of(url), frozenset(name for name, _ in settings_of(url))


def _box(link: Element) -> Element | None:
    return link.closest("ul, menu, nav, [class*=dropdown]")
