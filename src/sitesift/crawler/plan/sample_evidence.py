"""What the samples of a group of URLs show it to be: pages with data, lists, tags or hubs."""

from collections.abc import Callable, Sequence

from sitesift.crawler.plan.lists import Lists
from sitesift.crawler.plan.own_text import AMPLE_PHRASES, OwnText
from sitesift.crawler.plan.permalinks import Permalinks
from sitesift.crawler.plan.sides import Sides
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.url_groups import is_side_of, may_be_category
from sitesift.store.addresses import Address
from sitesift.urls import url_key

SAMPLES = 3
# An error says nothing of a group, so it is sampled for this long before it is left.
MOST_ERRORS = 12
# With this many phrases of its own, it does not matter what a page is to an item.
_PLAINLY_CONTENT = 100
_NO_ERRORS = ("repeat", "login", "not a page", "out of scope", "robots.txt", "view")


class SampleEvidence:
    """`tried` are the ids of a group's URLs that were asked for."""

    def __init__(
        self,
        trail: Trail,
        lists: Lists,
        own_text: OwnText,
        sides: Sides,
        permalinks: Permalinks,
        is_alike: Callable[[int], bool] | None,
    ) -> None:
        self._trail, self._lists, self._own_text, self._is_alike = trail, lists, own_text, is_alike
        self._sides, self._permalinks = sides, permalinks

    def pages(self, tried: Sequence[int]) -> list[int]:
        """What its samples added: themselves, or what they redirected to if nothing else had named that."""
        trail, pages = self._trail, []
        for sample in map(trail.addresses.get, tried[: 2 * MOST_ERRORS]):
            if sample.state == "stored":
                pages.append(sample.id)
            elif sample.state == "moved" and (target := sample.same_as or 0) > sample.id:
                is_its_own = trail.sources.get(target) == trail.sources.get(sample.id)
                pages += [target] * (is_its_own and trail.addresses.get(target).state == "stored")
        return list(dict.fromkeys(pages))

    def holds_data(self, tried: Sequence[int]) -> bool:
        pages = self.pages(tried)
        if self._is_alike and not self.are_sides(pages):
            return any(map(self._is_alike, pages))
        pages = [page for page in pages if not self._permalinks.came_before_its_original(page)]
        if self._own_text.differ_plainly([page for page in pages if self._is_plain(page)]):
            return True
        with_data = 0
        for page in pages:
            phrases = self._own_text.of(page, pages)
            is_far = len(phrases) < _PLAINLY_CONTENT and self._sides.depth(page) > 1
            if phrases and is_far:
                phrases = self._own_text.of(page, pages, items=self._item_pages())
            if len(phrases) >= AMPLE_PHRASES and len(pages) > 1:
                return True
            with_data += not is_far and (bool(phrases) or self._is_variant(page))
        answers = sum(not is_error(each) for each in map(self._trail.addresses.get, tried))
        return 2 * with_data > answers

    def are_sides(self, pages: list[int]) -> bool:
        """Of pages like the example. Its review form may be like it too, and its reviews are not."""
        is_alike, sources = self._is_alike, self._trail.sources
        return bool(
            is_alike
            and pages
            and all(is_alike(sources.get(page, 0)) and self._sides.depth(page) for page in pages)
        )

    def _is_plain(self, page_id: int) -> bool:
        """Its address has no query, and nothing of the page that led to it."""
        url, source = self._trail.addresses.get(page_id).url, self._trail.source_of(page_id)
        return "?" not in url and not (
            source and source.id not in self._trail.starts and is_side_of(url, source.url)
        )

    def _is_variant(self, page_id: int) -> bool:
        page, source = self._trail.store.page(page_id), self._trail.source_of(page_id)
        if not (page and source) or page.noindex or not is_side_of(page.url, source.url):
            return False
        return self._own_text.is_variant(page_id, source.id)

    def are_lists(self, tried: Sequence[int]) -> bool:
        """A list for each item, as the log that starts at each commit, is no category."""
        pages = [page for page in self.pages(tried) if not self._sides.is_side(page)]
        pages = [page for page in pages if not self._lists.is_bare_twin_again(page)]
        if self._is_alike:
            is_alike, trail = self._is_alike, self._trail
            links = (record.own.url for page in pages for record in self._lists.records(page) if record.own)
            found = filter(None, (trail.addresses.find(url_key(url)) for url in links))
            return any(is_alike(each.same_as or each.id) for each in found)
        copies = sum(each.kind == "repeat" for each in map(self._trail.addresses.get, tried))
        is_permalink = copies >= len(pages) and any(
            "?" in self._trail.addresses.get(each).key for each in tried
        )
        return not is_permalink and any(map(self._lists.lists_items, pages))

    def are_tags(self, tried: Sequence[int]) -> bool:
        """A tag's page seems to hold data where it was the first to lead to its items."""
        pages = [*map(self._trail.addresses.get, self.pages(tried))]
        may_be_more = any(may_be_category(page.url) or self._sides.is_item_page(page) for page in pages)
        return not (self._is_alike or may_be_more) and self.are_lists(tried)

    def are_hubs(self, tried: Sequence[int]) -> bool:
        """Most of its samples were the first to lead to pages with data."""
        trail, pages = self._trail, [page for page in self.pages(tried) if self._sides.depth(page) < 2]
        leads = [
            [each for each in trail.store.link_targets(page) if trail.sources.get(each) == page]
            for page in pages
        ]
        firsts = [each[0] for each in leads if each]
        with_data = [
            any(
                self._is_alike(each) if self._is_alike else self._own_text.of(each, firsts)
                for each in its[:SAMPLES]
            )
            for its in leads
            if len(firsts) > 1
        ]
        return 2 * sum(with_data) > len(pages)

    def _item_pages(self) -> list[int]:
        self._lists.catch_up()
        return [
            each
            for each in sorted(self._lists.items)
            if self._lists.is_wanted(each) and self._trail.store.page(each)
        ]


def is_error(address: Address) -> bool:
    return address.kind is not None and address.kind not in _NO_ERRORS
