"""Tell an endless chain of pages that differ only in their numbers from one that is merely long.

The pages cannot tell, so the site is asked for one that lies far ahead.
"""

import asyncio
import re
from collections.abc import Callable, Coroutine
from typing import Any

from sitesift.crawler.page_facts import PageFacts
from sitesift.crawler.worker import Task, TaskResult
from sitesift.net.answer import PAGES
from sitesift.page.parse import parse
from sitesift.page.text import visible_text
from sitesift.urls import origin_of, paging_number, url_shape

# Chains are not tracked above this depth, where nearly all pages lie.
SHALLOW = 6
# Links followed before an endless chain is cut: a pager of the same content, and any other.
_LONGEST_PAGER = 8
_LONGEST_CHAIN = 500
# A site may refuse the far page and still never end, as a calendar refuses the year 1,000,000.
_LONGEST_FINITE_CHAIN = 5000
_FAR = 1_000_000
# A pager shows numbers this close to its own, as in "Showing 101-200".
_NEAR = 200
_LAST_NUMBER = re.compile(r"()(\d{1,9})\D*$")  # with groups like those of `paging_number`


class EndlessChains:
    def __init__(self, ask: Callable[[Task], Coroutine[Any, Any, TaskResult]]) -> None:
        self._ask = ask
        self._first_depths: dict[int, int] = {}  # by wording
        self._probes: dict[int, asyncio.Task[TaskResult]] = {}  # by wording

    async def is_endless(self, facts: PageFacts, depth: int) -> bool:
        url, wording = facts.page.url, facts.fingerprint.wording
        length = depth - self._first_depths.setdefault(wording, depth)
        if length <= _LONGEST_PAGER:
            return False
        is_long = length > _LONGEST_CHAIN
        start = len(origin_of(url))
        if not (number := paging_number(url) or (is_long and _LAST_NUMBER.search(url, start))):
            return is_long
        if wording not in self._probes:
            far_url = f"{url[: number.start(2)]}{_FAR}{url[number.end(2) :]}"
            self._probes[wording] = asyncio.create_task(self._ask(Task(far_url, PAGES)))
        far = (await self._probes[wording]).facts
        if not far or not _leads_on(far):
            return length > _LONGEST_FINITE_CHAIN
        return is_long or (far.fingerprint.wording == wording and _adds_nothing(far, facts))


def _leads_on(far: PageFacts) -> bool:
    return any(_FAR < number < 2 * _FAR for link in far.links for number in _numbers(link))


def _adds_nothing(far: PageFacts, near: PageFacts) -> bool:
    """Whether its links and numbers are those of the near page, but for the pager's own."""
    shape = url_shape(far.page.url)
    if any(link not in near.links and url_shape(link) != shape for link in far.links):
        return False
    far_numbers, near_numbers = (_numbers(visible_text(parse(each.page))) for each in (far, near))
    return all(abs(number - _FAR) <= _NEAR for number in far_numbers - near_numbers)


def _numbers(text: str) -> set[int]:
    return set(map(int, re.findall(r"\d{1,18}", text)))
