"""Parts of a list that answered with no error, and yet gave none of the records that were promised."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

from sitesift.crawler.plan.lists import Lists
from sitesift.crawler.plan.trail import Trail
from sitesift.page.parse import is_fragment
from sitesift.pager_labels import NEXT
from sitesift.store.addresses import Address
from sitesift.urls import split_paging

_FEWEST_RECORDS = 3
_END_OF_PAGE, _TAIL = b"</html>", 2000  # bytes


class Gaps:
    def __init__(self, trail: Trail, lists: Lists) -> None:
        self._trail, self._lists = trail, lists

    def first_in(self, head: int, parts: Mapping[int, Address]) -> tuple[str, str] | None:
        """Its URL, and what is wrong. `parts` gives the page that each named part led to, by its id."""
        last = max(map(page_number, parts.values()), default=0)
        full = self._plainly_full(head, parts) if last > 2 else set()
        # Finding lists is slow, and a manual's chain of "Next" links has no part that could be missed.
        doubted = [
            part
            for part in map(self._trail.addresses.get, parts)
            if part.role == "pager"
            and (
                part.state != "stored"
                or (1 < page_number(part) < last and part.id not in full)
                or self._ends_early(head, part, parts)
            )
        ]
        if not doubted or len(self._lists.records(head)) < _FEWEST_RECORDS:
            return None
        for part in doubted:
            if why := self._why(head, part, parts):
                return part.url, f"was named as a part of a list, but {why}"
        return None

    def _plainly_full(self, head: int, parts: Mapping[int, Address]) -> set[int]:
        """The parts that link to as many pages of their own as any other does, and so are not empty."""
        links = {page: set(self._trail.store.link_targets(page)).difference(parts) for page in {head, *parts}}
        times = Counter(target for targets in links.values() for target in targets)
        own = {page: sum(times[target] == 1 for target in links[page]) for page in parts}
        most = max(_FEWEST_RECORDS, *own.values())
        return {page for page, count in own.items() if count == most}

    def _why(self, head: int, part: Address, parts: Mapping[int, Address]) -> str | None:
        records, landed = partial(self._records_like, head), parts[part.id]
        if part.state == "stored":
            later = (each for each in parts.values() if page_number(each) > page_number(part) > 1)
            if not records(part.id) and any(records(each.id) for each in later):
                return "is empty, and a later one is not"
            return "is cut off" if self._ends_early(head, part, parts) else None
        if not self._was_promised(head, part):
            return None
        if head in (landed.id, landed.same_as):
            return "gave the first part again"
        if part.kind == "repeat" and part.same_as == self._trail.sources.get(part.id):
            is_clamped = any(self._trail.sources.get(each) == part.id for each in self._trail.parts[head])
            return None if is_clamped else "gave the one before it again"
        if part.state == "moved" and landed.state == "stored" and not records(landed.id):
            return f"redirects to {landed.url}"
        return "gave a blank page" if (part.kind, part.status) == ("not a page", 200) else None

    def _records_like(self, head: int, page_id: int) -> int:
        """How many it has in the head's markup. On an empty page, the best list is the pager."""
        layouts = [each.layout for each in self._lists.on(head)]
        return sum(len(each.records) for each in self._lists.on(page_id) if each.layout in layouts)

    def _was_promised(self, head: int, part: Address) -> bool:
        """By its number, or by "Next" on a full page. Some lists say "Next" on their last page too."""
        source, anchor = self._trail.sources.get(part.id, head), self._trail.anchor_of(part.id)
        if (named := split_paging(part.url)) and named.number in (0, 1):
            return False
        if anchor.isdecimal():
            return anchor != "1"
        is_full = self._records_like(head, source) >= self._records_like(head, head)
        page = self._trail.page(source)
        return is_full and bool(NEXT.fullmatch(anchor)) and page is not None and not is_fragment(page)

    def _ends_early(self, head: int, part: Address, parts: Mapping[int, Address]) -> bool:
        is_last = not any(target in parts for target in self._trail.store.link_targets(part.id))
        return is_last and self._is_cut_off(part.id, head)

    def _is_cut_off(self, part: int, head: int) -> bool:
        """A server that fails halfway through a page has already sent its status."""
        page, first = self._trail.page(part), self._trail.page(head)
        if not (page and first) or page.content_type != first.content_type or is_fragment(page):
            return False
        return _END_OF_PAGE in first.body[-_TAIL:].lower() and _END_OF_PAGE not in page.body.lower()


def page_number(part: Address) -> int:
    return (found.number or 0) if (found := split_paging(part.url)) else 0
