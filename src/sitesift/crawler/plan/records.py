"""The records that a page lists. The extractor searches a few pages, and its selector reads the rest."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from statistics import median, mode
from typing import TYPE_CHECKING, Any, NamedTuple

from sitesift.crawler.plan.own_links import OwnLink, are_titles, as_own_links, is_heading, own_slot, slots_of
from sitesift.crawler.plan.url_groups import route_of, section_of
from sitesift.media.kinds import declared_kind
from sitesift.models import Page
from sitesift.page.links import Link, read_head, read_links
from sitesift.page.parse import Document, Element, is_fragment, parse
from sitesift.urls import host_of, path_of, plain_path, url_key

if TYPE_CHECKING:
    from sitesift.extraction.markup.parts import Item

# A search costs as much as fetching a hundred pages from a quick host, so few pages get one.
_SEARCHES_A_ROUTE, _SEARCHES_A_HOST = 2, 24
# The extractor's score for a page's best list, and for any further one.
_LEAST_BEST, _LEAST_OTHER = 0.15, 0.5
_MOST_TRIED = 6
# Two boxes side by side are a list only on a page that is there for it.
_FEWEST_RECORDS = 3
# A title is at least this share of its record's text. An author's name over a comment is not.
_TITLE_SHARE = 0.2
_TITLE_WORDS = 3  # nor has it this many words
_ONLY_A_LINK = 0.95
_MENUS = "nav, [role=navigation], [role=menu], body > header, body > footer"


class Record(NamedTuple):
    text: int  # a hash
    own: OwnLink | None
    links: frozenset[str]


@dataclass(frozen=True, slots=True)
class Layout:
    """How one list is read."""

    finder: dict[str, Any]  # the fields of the extractor's `Records`
    slot: str | None  # where each record has its own link
    is_list_page: bool  # its page is there for the list
    is_index: bool  # and its records are titles that lead elsewhere
    is_menu_like: bool  # its records are nothing but links
    section: str = ""  # where their own links lead


class PageList(NamedTuple):
    layout: Layout
    records: list[Record]


class ListReader:
    def __init__(self, saved: dict[str, list[dict[str, Any]]], *, logged_in: bool) -> None:
        self._logged_in = logged_in
        self._layouts: dict[str, list[Layout]] = defaultdict(list)  # by host
        self._searches: Counter[str] = Counter()  # by route, and by host
        self._menus: dict[str, set[str]] = defaultdict(set)  # the start pages' links outside their lists
        self._index_routes: set[str] = set()
        for host, layouts in saved.items():
            self._layouts[host] = [Layout(**each) for each in layouts]

    def saved(self) -> dict[str, list[dict[str, Any]]]:
        return {host: [*map(asdict, layouts)] for host, layouts in self._layouts.items() if layouts}

    def known_lists(self, page: Page) -> list[PageList]:
        """Those in the markup of a list of items that was read before."""
        if not self._layouts[host_of(page.url)] or declared_kind(page.content_type) != "html":
            return []
        return _Reading(page, self._logged_in).lists(self._layouts[host_of(page.url)])

    def lists(self, page: Page, *, insist: bool = False, is_paged: bool = False) -> list[PageList]:
        """The best first. With `insist` it is searched, and all its lists are kept, as a start page's are."""
        if declared_kind(page.content_type) != "html":
            return []
        host = host_of(page.url)
        reading = _Reading(page, self._logged_in)
        if not insist and ((known := reading.lists(self._layouts[host])) or not self.may_search(page.url)):
            return known
        self._searches.update([host, route_of(page.url) + "?"])
        found = reading.search()
        if insist:
            listed = {url for each in found for record in each.records for url in record.links}
            self._menus[host] |= reading.urls - listed
        else:
            found = [each for each in found if not self._is_menu(host, each)]
        self._keep(
            page.url, found if insist else [each for each in found[:1] if is_paged or each.layout.is_index]
        )
        return found or reading.lists(self._layouts[host])

    def is_kept(self, url: str, layout: Layout) -> bool:
        return layout in self._layouts[host_of(url)]

    def index_on(self, page: Page) -> list[PageList]:
        """Its main list, if the page is there for that and its records are titles."""
        route = route_of(page.url)
        if route in self._index_routes:
            return self.lists(page)
        if not self.may_search(page.url) or declared_kind(page.content_type) != "html":
            return []
        self._searches.update([host_of(page.url), route + "?"])
        from sitesift.page.subject import subject_of

        if subject_of(parse(page)).kind != "listing":
            return []
        found = [each for each in _Reading(page, self._logged_in).search()[:1] if each.layout.is_index]
        self._keep(page.url, found)
        self._index_routes.update([route] if found else ())
        return found

    def may_be_index(self, url: str) -> bool:
        return route_of(url) in self._index_routes or self.may_search(url)

    def _is_menu(self, host: str, found: PageList) -> bool:
        """On a page without items, the best list is the menu that the start page has too."""
        owns = [record.own.url for record in found.records if record.own]
        return bool(owns) and self._menus[host].issuperset(owns)

    def _keep(self, url: str, found: list[PageList]) -> None:
        known = self._layouts[host_of(url)]
        known += [each.layout for each in found if each.layout not in known]

    def may_search(self, url: str) -> bool:
        searches = self._searches
        return searches[route_of(url) + "?"] < _SEARCHES_A_ROUTE and searches[host_of(url)] < _SEARCHES_A_HOST


class _Reading:
    """One page. The extractor is imported only here, since most crawls never need it."""

    def __init__(self, page: Page, logged_in: bool) -> None:
        from sitesift.extraction.markup.parts import shown_body

        self._page, self._logged_in = page, logged_in
        document: Document = parse(page)
        host = host_of(page.url)
        links = read_links(document, read_head(document, page.url), repeats=True)
        self._links = {
            link.element: link
            for link in links
            if host_of(link.url) == host and not _stays_on(link.url, page.url)
        }
        self.urls = {link.url for link in self._links.values()}
        self._body = shown_body(document)
        self._document = document

    def lists(self, layouts: list[Layout]) -> list[PageList]:
        from sitesift.extraction.matching.records import Records

        found: list[PageList] = []
        for layout in layouts:
            finder = Records(**layout.finder)
            items = finder.find(self._body)
            if not items and is_fragment(self._page):
                items = finder.find_in_fragment(self._body)
            records = self._records(self._outside_menus(items), layout.slot, layout.section)
            if records and (
                layout.slot is None or 2 * sum(bool(each.own) for each in records) >= len(records)
            ):
                found.append(PageList(layout, records))
        return found

    def search(self) -> list[PageList]:
        from sitesift.extraction.choosing.list_page import list_page_likelihood
        from sitesift.extraction.choosing.list_ranking import rank_lists
        from sitesift.extraction.choosing.sample import SamplePage, frame_around

        sample = SamplePage.of(self._page, self._document)
        found: list[PageList] = []
        taken: set[str] = set()
        for ranked in rank_lists([sample])[:_MOST_TRIED]:
            items = self._outside_menus(ranked.listing.records)
            if len(items) < 2 or ranked.score < (_LEAST_OTHER if found else _LEAST_BEST) or ranked.is_facts:
                continue
            is_list_page = list_page_likelihood(ranked, [sample]) >= 0.5
            if frame_around(_around_all(items)) or (len(items) < _FEWEST_RECORDS and not is_list_page):
                continue
            layout = self._layout(asdict(ranked.listing.finder), items, is_list_page)
            records = self._records(items, layout.slot)
            owns = {record.own.url for record in records if record.own}
            if not found or (owns and taken.isdisjoint(owns)):
                found.append(PageList(layout, records))
                taken.update(url for record in records for url in record.links)
        return found

    def _layout(self, finder: dict[str, Any], items: "list[Item]", is_list_page: bool) -> Layout:
        from sitesift.extraction.markup.parts import raw_text

        slots = [slots_of(self._links_in(item)) for item in items]
        slot = own_slot(slots, logged_in=self._logged_in)
        if not (owns := [each[slot] for each in slots if slot in each]):
            return Layout(finder, None, is_list_page, is_index=False, is_menu_like=False)
        lengths = [len(" ".join(raw_text(item).split())) for item in items]
        share = median(len(link.anchor) for link in owns) / max(median(lengths), 1)
        is_headed = owns[0].element.closest("h1, h2, h3, h4") is not None and any(map(is_heading, owns))
        is_wordy = median(len(link.anchor.split()) for link in owns) >= _TITLE_WORDS
        is_titled = are_titles(owns)
        return Layout(
            *(finder, slot, is_list_page),
            is_index=is_list_page and is_titled and (share >= _TITLE_SHARE or is_headed or is_wordy),
            is_menu_like=share > _ONLY_A_LINK,
            section=mode(section_of(link.url) for link in owns) if is_titled else "",
        )

    def _outside_menus(self, items: "list[Item]") -> "list[Item]":
        """A record may have a pager of its own, but a box around the site's menus has little else."""
        from sitesift.extraction.markup.parts import elements_of, raw_text, select

        def is_outside(item: "Item") -> bool:
            if not (elements := elements_of(item)) or elements[0].closest(_MENUS):
                return False
            in_menus = sum(len(menu.text.strip()) for menu in select(item, _MENUS))
            return len(raw_text(item).strip()) > 2 * in_menus

        return [*filter(is_outside, items)]

    def _links_in(self, item: "Item") -> list[Link]:
        from sitesift.extraction.markup.parts import elements_of, select

        around: Element | None = elements_of(item)[0].closest("a")
        elements = dict.fromkeys([*([around] if around else ()), *select(item, "a[href]")])
        return [self._links[element] for element in elements if element in self._links]

    def _records(self, items: "list[Item]", slot: str | None, section: str = "") -> list[Record]:
        from sitesift.extraction.markup.parts import raw_text

        slots = [slots_of(self._links_in(item)) for item in items]
        routes = {route_of(each[slot].url) for each in slots if slot in each}
        # A record that is marked up otherwise, as a pinned or a closed one is, still links to that route.
        links = [
            each.get(slot or "") or next((link for link in each.values() if _is_title(link, routes)), None)
            for each in slots
        ]
        owns = iter(as_own_links([*filter(None, links)], logged_in=self._logged_in, section=section))
        return [
            Record(
                hash("".join(raw_text(item).split())),
                next(owns) if link else None,
                frozenset(other.url for other in each.values()),
            )
            for item, link, each in zip(items, links, slots, strict=True)
        ]


def _around_all(items: "list[Item]") -> Element:
    """The nearest element that holds them. A record's own class, such as `has-menu`, makes it no menu."""
    from sitesift.extraction.markup.parts import above, elements_of

    first, last = (elements_of(item)[0] for item in (items[0], items[-1]))
    around_last = set(above(last))
    return next((each for each in above(first) if each in around_last), first)


def _stays_on(url: str, page_url: str) -> bool:
    """A post's `?post=7` on `/topic/lamps-3` only points into that page."""
    if "?" not in url or plain_path(url) != plain_path(page_url):
        return url_key(url) == url_key(page_url)
    return any(map(str.isdigit, path_of(url))) or url_key(url) == url_key(page_url)


def _is_title(link: Link, routes: set[str]) -> bool:
    return route_of(link.url) in routes and are_titles([link])
