"""Whether a list has reached a proven end: its stated total is met, or no part of it failed."""

from collections import Counter

from sitesift.crawler.plan.gaps import Gaps, page_number
from sitesift.crawler.plan.lists import Lists
from sitesift.crawler.plan.records import PageList
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.url_groups import route_of
from sitesift.media.kinds import declared_kind
from sitesift.page.parse import parse
from sitesift.page.totals import Total, stated_total
from sitesift.store.addresses import GONE_STATUSES, Address
from sitesift.urls import plain_path

# These leave a part of a list out for good reason.
_NO_FAULTS = (None, "repeat", "view", "trap", "not a page")


class ListEnds:
    def __init__(self, trail: Trail, lists: Lists, more: dict[str, str]) -> None:
        """`more` holds the signs of more that pages gave, by URL."""
        self._trail, self._lists, self._more = trail, lists, more
        self._gaps = Gaps(trail, lists)
        self._totals: dict[int, Total | None] = {}
        self._is_short: dict[tuple[int, int], bool] = {}

    def is_short(self, head: int) -> bool:
        """Whether it is known to have more than it and its filters have shown."""
        state = head, len(self._lists.going_on)
        if state not in self._is_short:
            urls = (self._trail.addresses.get(page).url for page in self._lists.pages_of(head))
            has_sign = any(url in self._more for url in urls)
            self._is_short[state] = not self.is_met(head) and (has_sign or bool(self._shortfall(head)))
        return self._is_short[state]

    def is_met(self, head: int) -> bool:
        """Whether it states a total, and has shown as many."""
        total = self._total(head)
        return total is not None and self._shown(head, total.items) >= total.items

    def why_open(self, head: int) -> tuple[str, str] | None:
        """The URL and the reason, where the list has no proven end. Not while a part may yet load."""
        named = self._named_parts(head)
        parts = list(named.values())
        if any(part.state in ("deferred", "doubtful", "queued", "taken") for part in parts):
            return None
        if any(
            part.kind == "view" and part.status is None and page_number(part) not in (0, 1) for part in parts
        ):
            return None  # it was left on purpose
        failed = [part for part in parts if part.role == "pager" and part.kind not in _NO_FAULTS]
        failed = [part for part in failed if not self._is_past_the_end(head, part, parts)]
        total = self._total(head) if failed else None
        if failed and not (total and self._count(self._lists.pages_of(head), head) >= total.items):
            return failed[0].url, f"was named as a part of a list, but gave no page ({failed[0].kind})"
        if (gap := self._gaps.first_in(head, named)) and not self.is_met(head):
            return gap
        if not (sign := self._shortfall(head)):
            return None
        return self._trail.addresses.get(head).url, sign

    def _shortfall(self, head: int) -> str | None:
        if not (total := self._total(head)):
            return None
        shown = self._shown(head, total.items)
        if not 0 < shown < total.items:
            return None
        # Items come and go while a list is read, so its last page has the last word.
        last = self._total(self._lists.pages_of(head)[-1])
        if last and last.items <= shown:
            return None
        return f'says "{total.words}", but showed {shown:,}'

    def _total(self, page_id: int) -> Total | None:
        if page_id not in self._totals:
            page = self._trail.page(page_id)
            is_html = page and declared_kind(page.content_type) == "html"
            total = stated_total(parse(page)) if page and is_html else None
            self._totals[page_id] = total if total and self._is_about_its_list(page_id, total) else None
        return self._totals[page_id]

    def _is_about_its_list(self, page_id: int, total: Total) -> bool:
        """A range such as "1–20 of 480" is, beside 20 records. "480 results" is, on a list page."""
        if not (found := self._longest(page_id)):
            return False
        count = len(found.records)
        if total.on_page:
            return 2 * count >= total.on_page
        return total.items >= count and (self._trail.is_paged(page_id) or found.layout.is_list_page)

    def _shown(self, head: int, enough: int) -> int:
        lists, get = self._lists, self._trail.addresses.get
        if (shown := self._count(lists.pages_of(head), head)) >= enough:
            return shown
        # Its filters may have shown the rest, and so may any list of the items of a start page.
        path = plain_path(get(head).url)
        kin = (
            each
            for each in lists.with_new_items
            if head in self._trail.starts or plain_path(get(each).url) == path
        )
        return self._count([page for each in {head, *kin} for page in lists.pages_of(each)], head)

    def _count(self, page_ids: list[int], head: int) -> int:
        """The distinct records on these pages, of the list that `head` has."""
        if not (main := self._longest(head)):
            return 0
        pages = {
            page: each.records
            for page in page_ids
            for each in self._lists.on(page)
            if each.layout == main.layout
        }
        marks: set[object] = set()
        for records in pages.values():
            seen: Counter[int] = Counter()  # equal rows on one page are two
            for record in records:
                seen[record.text] += 1
                marks.add((record.text, record.own and record.own.name, seen[record.text]))
        if not main.layout.slot:  # and so are those on two pages of one list
            return max(len(marks), sum(len(pages.get(page, ())) for page in self._lists.pages_of(head)))
        # A featured record may have markup of its own, but its link is like the others'.
        routes = {route_of(record.own.url) for records in pages.values() for record in records if record.own}
        targets = {target for page in page_ids for target in self._trail.store.link_targets(page)}
        if not self._trail.is_paged(head) or any("*" not in route for route in routes):
            return len(marks)
        linked = (self._trail.addresses.get(target) for target in targets - self._on_every_page(page_ids))
        return max(len(marks), sum(route_of(each.url) in routes and "?" not in each.key for each in linked))

    def _on_every_page(self, page_ids: list[int]) -> set[int]:
        return set.intersection(*(set(self._trail.store.link_targets(page)) for page in page_ids))

    def _longest(self, page_id: int) -> PageList | None:
        return max(self._lists.on(page_id), key=lambda each: len(each.records), default=None)

    def _named_parts(self, head: int) -> dict[int, Address]:
        """Where each led, by its id. Only those named now: a list that has shrunk drops its last page."""
        trail = self._trail
        parts, waiting = {}, [head]
        while waiting:
            for target in trail.store.link_targets(waiting.pop()):
                if trail.heads.get(target) == head and target not in parts:
                    parts[target] = part = trail.addresses.get(target)
                    if part.state == "moved" and part.same_as:
                        parts[target] = part = trail.addresses.get(part.same_as)._replace(role=part.role)
                    waiting += [part.id] * (part.state == "stored")
        return parts

    def _is_past_the_end(self, head: int, part: Address, parts: list[Address]) -> bool:
        """Some lists always say "Next". After a page that is not full, "not found" is their end."""
        if part.status not in GONE_STATUSES and part.kind != "soft 404":
            return False
        if any(page_number(other) > page_number(part) for other in parts):
            return False
        pages = self._lists.pages_of(head)
        last = self._trail.sources.get(part.id, head)
        counts = [len(self._lists.records(page)) for page in (head, pages[-1], last)]
        return not counts[0] or min(counts[1:]) < counts[0]
