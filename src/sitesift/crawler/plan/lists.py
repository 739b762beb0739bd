"""Which lists go on past their first page: those that the user started at, and those that show new items."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from sitesift.actions import is_identifier
from sitesift.crawler.plan.records import ListReader, PageList, Record
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.url_groups import (
    Group,
    arranges,
    is_side_of,
    may_be_category,
    route_of,
    section_of,
    settings_of,
    telling_ids,
)
from sitesift.store.addresses import Address
from sitesift.urls import split_paging, url_key

# Of a long file of start URLs, only the first few of a site are searched for lists.
_MOST_STARTS = 8
# So few categories are read to their ends, which tells each item's category.
_FEW_CATEGORIES = 8
_REMEMBERED_PAGES = 256
_FEWEST_OF_A_ROUTE = 3
_POST_ID = re.compile(r"\?(?:post|comment|reply|msg|message)(?:_?id)?=\d+$", re.IGNORECASE)


class Lists:
    """Those of one site. They are read only when something waits on the answer."""

    def __init__(self, trail: Trail, reader: ListReader) -> None:
        self._trail, self._reader = trail, reader
        self.on = lru_cache(maxsize=_REMEMBERED_PAGES)(self._read)
        self.is_behind = True  # pages may have come since their records were last counted
        self.starts: list[int] = []
        self.going_on: dict[int, None] = {}  # heads, in the order that they were judged
        self.with_new_items: set[int] = set()  # the others go on because no list was found on them
        self.views: dict[int, None] = {}  # heads whose first page showed only known items
        self.held: dict[int, list[int]] = defaultdict(list)  # later parts, by head
        self.first_parts: list[tuple[int, int]] = []  # heads, and their links to themselves as `?page=1`
        self.items: set[int] = set()  # the ids that the records of those going on lead to
        self._unjudged: dict[int, None] = {}
        self._counted: set[int] = set()  # pages whose records are among the known
        self._marks: set[int] = set()
        self._item_routes: set[str] = set()
        self._named: dict[str, Address] = {}  # items, by any long id in their URLs
        self._started_at: set[int] = set()  # the items of the start pages' lists
        self._by_route: dict[str, list[PageList]] = {}
        self._wanted: set[int] = set()
        self._fruitful: set[Group] = set()

    def note_start(self, page_id: int) -> None:
        if len(self.starts) < _MOST_STARTS and page_id not in self.going_on:
            self.starts.append(page_id)
            self.is_behind = True
            self.going_on[page_id] = None
            self.with_new_items.add(page_id)

    def note_list(self, page_id: int) -> None:
        """A page that may be a list is to be judged, once nothing else waits."""
        if page_id not in self.going_on and page_id not in self.views:
            self._unjudged[page_id] = None

    def holds(self, part: Address) -> bool:
        head = self._trail.heads[part.id]
        if head in self.going_on or head in self._trail.starts:
            return False
        self.note_list(head)
        named = split_paging(part.url)
        is_way_back = self._trail.sources.get(part.id) != head and not split_paging(self._url(head))
        if named and named.number in (0, 1) and (is_way_back or self._trail.anchor_of(part.id) == "1"):
            self.first_parts.append((head, part.id))
        else:
            self.held[head].append(part.id)
        return True

    def is_item(self, address: Address) -> bool:
        self.catch_up()
        return address.id in self.items or route_of(address.url) in self._item_routes

    def carries_an_items_id(self, address: Address) -> bool:
        if not (
            values := {value for _, value in settings_of(address.url)}.intersection(telling_ids(address.url))
        ):
            return False
        self.catch_up()
        return any(value in self._named for value in values) and not self.is_wanted(address.id)

    def on_route_of(self, address: Address) -> list[PageList]:
        """The main list of the first page of its route that was asked about, found afresh."""
        if (route := route_of(address.url)) not in self._by_route:
            page = self._trail.page(address.id)
            self._by_route[route] = self._reader.index_on(page) if page else []
        return self._by_route[route]

    def is_wanted(self, url_id: int) -> bool:
        """Whether it is the own link of a record, in a list that goes on."""
        self.catch_up()
        return url_id in self._wanted and not self.points_at_item(self._trail.addresses.get(url_id))

    def read_starts(self) -> None:
        """So that the reader knows their lists' markup."""
        for start in self.starts:
            self.on(start)

    def lists_items(self, page_id: int) -> bool:
        """Whether it has a list in the markup of one that a list page has."""
        self.read_starts()
        return any(self._reader.is_kept(self._url(page_id), each.layout) for each in self.on(page_id))

    def has_main_items(self, page_id: int) -> bool:
        """Whether it lists what the start page does. Any list may, if the start page has no long one."""
        paged = [start for start in self.starts if start in self._trail.parts]
        layouts = [found[0].layout for start in paged if (found := self.on(start))]
        return not layouts or any(each.layout in layouts for each in self.on(page_id))

    def are_listed_at_start(self, url_ids: set[int]) -> bool:
        if not all(self._trail.is_in_start_list(self._trail.sources.get(each, 0)) for each in url_ids):
            return False
        self.catch_up()
        return url_ids <= self._started_at

    def records(self, page_id: int) -> list[Record]:
        return [record for each in self.on(page_id) for record in each.records]

    def pages_of(self, head: int) -> list[int]:
        """Those that are stored."""
        ids = (head, *self._trail.parts.get(head, ()))
        return [each for each in ids if (page := self._trail.store.page(each)) and not page.gone]

    def catch_up(self) -> None:
        if self.is_behind:
            self.is_behind = False
            for head in list(self.going_on):
                if head not in self._counted or not self._counted.issuperset(self._trail.parts.get(head, ())):
                    self._count_list(head)

    def settle(self) -> list[int]:
        """Judge the lists that wait, and return the parts that may now be fetched."""
        released = [part for head in list(self.held) for part in self._release_if_adopted(head)]
        while self._unjudged and not released:
            released = self._judge_one_sort()
        return released

    def _judge_one_sort(self) -> list[int]:
        """Lists of one sort go first, such as the categories. Tags of those items then show nothing new."""
        self.catch_up()
        released = []
        first_sorts: dict[str, tuple[object, ...]] = {}  # by the selector of their records
        for head in sorted(self._unjudged, key=lambda each: _rank(self._url(each))):
            url = self._url(head)
            if not (lists := self.on(head)):
                released += self.go_on(head)
            elif not (head in self._wanted or (self._shows_new(head) and not self._points_into_pages(head))):
                del self._unjudged[head]
                self.views[head] = None
            elif first_sorts.setdefault(lists[0].layout.finder["selector"], _sort_of(url)) == _sort_of(url):
                self._fruitful.add(_group(url))
                released += self.go_on(head)
        return released

    def look_further(self, spare: int) -> list[int]:
        """Later parts of lists whose first page showed only known items, as far as they are worth it."""
        heads = [head for head in self.held if not _is_only_sorted(self._url(head), self._start_urls())]
        heads = [head for head in heads if not self._points_into_pages(head)]
        groups = defaultdict(list)
        for head in self.views:
            groups[_group(self._url(head))].append(head)
        released = []
        for head in heads:
            url = self._url(head)
            is_one_of_few = may_be_category(url) and len(groups[_group(url)]) <= _FEW_CATEGORIES
            if _group(url) in self._fruitful or any(map(self._shows_new, self.pages_of(head)[1:])):
                released += self.go_on(head)
            elif is_one_of_few:
                released += self.held.pop(head)
        if released:
            return released
        for head in sorted(heads, key=lambda each: not may_be_category(self._url(each))):
            if len(released) + len(self.held[head]) <= spare:
                released += self.held.pop(head)
        return released

    def _points_into_pages(self, head: int) -> bool:
        """A member's posts each lead into a topic that other lists name: `/topic/lamps-3?post=7`."""
        owns = [self._own(record) for record in self.records(head)]
        posts = [own for own in owns if own and _POST_ID.search(own.key)]
        return len(posts) == len(owns) and 2 * sum(bool(self._bare_twin(own)) for own in posts) > len(posts)

    def _bare_twin(self, link: Address) -> Address | None:
        has_only_ids = all(is_identifier(name) for name, _ in settings_of(link.url))
        if "?" in link.key and has_only_ids and route_of(link.url).endswith("*"):
            return self._trail.addresses.find(link.key.partition("?")[0])
        return None

    def is_bare_twin_again(self, page_id: int) -> bool:
        """`/topic/lamps?post=7` has just the records of `/topic/lamps`, or of one of its later parts."""
        if not (bare := self._bare_twin(self._trail.addresses.get(page_id))):
            return False
        own = [record.text for record in self.records(page_id)]
        return any(own == [record.text for record in self.records(part)] for part in self.pages_of(bare.id))

    def has_only_known(self, head: int) -> bool:
        return head in self.views and not any(map(self._shows_new, self.pages_of(head)[1:]))

    def _read(self, page_id: int) -> list[PageList]:
        if not (page := self._trail.page(page_id)):
            return []
        if (
            not self._trail.store.link_targets(page_id)
            and page_id not in self.starts
            and self._is_closed(page_id)
        ):
            return []
        head = self._trail.heads.get(page_id, page_id)
        if head != page_id:
            self.on(head)
        return self._reader.lists(page, insist=page_id in self.starts, is_paged=page_id in self._trail.parts)

    def _is_closed(self, page_id: int) -> bool:
        """An editor or a login form says `noindex, nofollow`."""
        return bool((stored := self._trail.store.page(page_id)) and stored.noindex)

    def _count_list(self, head: int) -> None:
        for page_id in self.pages_of(head):
            if page_id not in self._counted:
                self._counted.add(page_id)
                for found in self.on(page_id):
                    is_index = found.layout.is_index and not self._is_under_item(head)
                    self._count_records(found.records, is_start=head in self.starts, is_index=is_index)

    def _count_records(self, records: list[Record], *, is_start: bool, is_index: bool) -> None:
        self._marks.update(map(_mark, records))
        owns = [own for own in map(self._own, records) if own]
        self.items.update(url_id for own in owns for url_id in (own.id, own.same_as or own.id))
        if not is_start and (not is_index or any(map(self.points_at_item, owns))):
            return
        self._wanted.update(own.id for own in owns)
        self._started_at.update(own.id for own in owns if is_start)
        routes = Counter(route_of(own.url) for own in owns)
        self._item_routes.update(route for route, count in routes.items() if count >= _FEWEST_OF_A_ROUTE)
        for own in owns:
            for telling_id in telling_ids(own.url):
                known = self._named.get(telling_id)
                # Of `/topic/lamps-3` and `/topic/lamps-3?post=7`, the first is the item.
                if known is None or own.key == known.key.partition("?")[0]:
                    self._named[telling_id] = own

    def _is_under_item(self, head: int) -> bool:
        """An item's reviews have links of their own, which only show them again."""
        source = self._trail.source_of(head)
        is_item = source and source.id in self._wanted and not self._trail.is_paged(source.id)
        return bool(source and is_item and is_side_of(self._url(head), source.url))

    def points_at_item(self, link: Address) -> bool:
        """Whether it is another way to a known item: `/topic/lamps-3?post=7`, or `/sale/p/lamp-1041`."""
        if link.id in self._started_at:
            return False
        if not all(is_identifier(name) for name, _ in settings_of(link.url)):
            return False  # `?colour=red` may be a variant
        bare = self._bare_twin(link)
        if bare and (bare.id in self.items or (bare.state == "stored" and telling_ids(bare.url))):
            return True
        ids = telling_ids(link.url)
        item = self._named.get(ids[-1]) if ids else None
        return item is not None and section_of(item.url) != section_of(link.url)

    def _own(self, record: Record) -> Address | None:
        return self._trail.addresses.find(url_key(record.own.url)) if record.own else None

    def _is_known(self, record: Record) -> bool:
        """A link may carry the view along, as `/p/7?sort=name` does. Then the record's text tells."""
        if _mark(record) in self._marks:
            return True
        own = self._own(record)
        return own is not None and ((own.same_as or own.id) in self.items or self.points_at_item(own))

    def _shows_new(self, page_id: int) -> bool:
        records = self.records(page_id)
        if not all(map(self._is_known, records)):
            return True
        # The list that was read may be a strip of favourites, beside the page's own list in other markup.
        listed = {url_key(url) for record in records for url in record.links}
        return any(
            route_of(link.url) in self._item_routes
            and link.key not in listed
            and link.state == "stored"
            and link.id not in self.items
            and not self._trail.is_paged(link.id)
            and not settings_of(link.url) - {pair for pair in settings_of(link.url) if pair[1].isdecimal()}
            for link in self._links_beyond_start(page_id)
        )

    def _links_beyond_start(self, page_id: int) -> Iterator[Address]:
        store = self._trail.store
        menu = {target for start in self.starts for target in store.link_targets(start)}
        return map(self._trail.addresses.get, set(store.link_targets(page_id)) - menu - {page_id})

    def go_on(self, head: int) -> list[int]:
        self._unjudged.pop(head, None)
        self.views.pop(head, None)
        self.going_on[head] = None
        self.is_behind = True
        self.with_new_items.update([head] if self.lists_items(head) else ())
        return self.held.pop(head, [])

    def _release_if_adopted(self, head: int) -> list[int]:
        """Parts that a start page has named since."""
        adopted = [part for part in self.held[head] if self._trail.is_in_start_list(part)]
        self.held[head] = [part for part in self.held[head] if part not in adopted]
        if not self.held[head]:
            del self.held[head]
        return adopted

    def _url(self, url_id: int) -> str:
        return self._trail.addresses.get(url_id).url

    def _start_urls(self) -> list[str]:
        return [*map(self._url, self.starts)]


def _mark(record: Record) -> int:
    return hash((record.text, record.own and record.own.name))


def _group(url: str) -> Group:
    return Group(route_of(url), frozenset(name for name, _ in settings_of(url)))


def _rank(url: str) -> tuple[bool, int]:
    """Categories go before tags and filters, and a list before those below it."""
    return not may_be_category(url), section_of(url).count("/")


def _sort_of(url: str) -> tuple[object, ...]:
    return section_of(url), _group(url).names


def _is_only_sorted(url: str, starts: list[str]) -> bool:
    added = settings_of(url).difference(*map(settings_of, starts))
    return bool(added) and all(arranges(name) for name, _ in added)
