"""Views of a list that were fetched, and turned out to add nothing. They are not kept."""

import re
from collections.abc import Callable

from sitesift.crawler.plan.lists import Lists
from sitesift.crawler.plan.own_text import AMPLE_PHRASES, OwnText
from sitesift.crawler.plan.trail import Trail
from sitesift.crawler.plan.url_groups import (
    may_be_category,
    settings_of,
)
from sitesift.page.parse import parse
from sitesift.store.addresses import Address
from sitesift.urls import plain_path

_DIGIT = re.compile(r"\d")
_AMOUNT = re.compile(r"\d[.,]\d\d ")


class IdleViews:
    def __init__(
        self, trail: Trail, lists: Lists, own_text: OwnText, is_spelt_out: Callable[[Address], bool]
    ) -> None:
        self._trail, self._lists, self._own_text, self._is_spelt_out = trail, lists, own_text, is_spelt_out

    def shows_only_known(self, head: int) -> bool:
        """A filter, a tag or a month, with only known items and nothing of its own. A category is kept."""
        trail, address = self._trail, self._trail.addresses.get(head)
        if (
            self._is_spelt_out(address)
            or may_be_category(address.url)
            or self._lists.is_wanted(head)
            or not self._lists.has_only_known(head)
        ):
            return False
        bases = [base for base in trail.addresses.stored_at(plain_path(address.url), 1) if base != head]
        lists = [page for start in (*bases, *self._lists.starts) for page in self._lists.pages_of(start)[:12]]
        phrases = self._own_text.of(head, beside=lists)
        if len(phrases) >= AMPLE_PHRASES or any(map(_AMOUNT.search, phrases)):
            return False
        return not (settings_of(address.url) and bases and self._may_be_variant(head, bases[0]))

    def is_empty(self, view: int) -> bool:
        """A filter that says "No products found", and leads nowhere new but to more filters."""
        trail, address = self._trail, self._trail.addresses.get(view)
        if address.state != "stored" or trail.is_paged(view) or self._lists.lists_items(view):
            return False
        base = next(iter(trail.addresses.stored_at(plain_path(address.url), 1)), view)
        led_to = (each for each in trail.store.link_targets(view) if trail.sources.get(each) == view)
        if (
            base == view
            or self._lists.is_wanted(view)
            or any(map(trail.store.page, led_to))
            or not self._lists.lists_items(base)
        ):
            return False
        phrases = self._own_text.of(view, beside=[base])
        return len(phrases) < AMPLE_PHRASES and all(
            each == " 0 " or not _DIGIT.search(each) for each in phrases
        )

    def _may_be_variant(self, page_id: int, base: int) -> bool:
        """`/p/7?colour=red` may list the same reviews or related items as `/p/7`."""
        from sitesift.page.subject import subject_of

        if self._lists.records(page_id) == self._lists.records(base):
            return self._own_text.is_variant(page_id, base)
        page = self._trail.page(base)
        return page is not None and not self._trail.is_paged(base) and subject_of(parse(page)).kind == "item"
