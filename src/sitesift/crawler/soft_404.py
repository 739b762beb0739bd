"""Recognise a stored page that has gone, on a site that answers 200 for everything."""

import asyncio
import re
import secrets
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any

from sitesift.actions import is_identifier
from sitesift.crawler.page_facts import PageFacts, read_page
from sitesift.crawler.worker import Task, TaskResult
from sitesift.net.answer import PAGES
from sitesift.urls import origin_of, parameters_of, path_of, url_key, url_shape

# A run asks for at most this many URLs that cannot exist, one for each shape of URL.
_MOST_PROBES = 32


class Soft404s:
    def __init__(self, ask: Callable[[Task], Coroutine[Any, Any, TaskResult]]) -> None:
        self._ask = ask
        self._probes: dict[str, asyncio.Task[TaskResult]] = {}

    async def has_vanished(self, old: PageFacts, new: PageFacts, *, is_start: bool) -> bool:
        if old.heading == new.heading and new.fingerprint.length >= old.fingerprint.length / 2:
            return False
        if new.says_missing and not old.says_missing:
            return True
        if new.is_json:
            return False
        if is_start and len(new.links) > len(old.links) / 2:
            return False  # many sites answer every unknown URL with their home page
        shape = url_shape(sibling := _missing_sibling(new.page.url))
        if shape not in self._probes:
            if len(self._probes) == _MOST_PROBES:
                return False
            self._probes[shape] = asyncio.create_task(self._ask(Task(sibling, PAGES)))
        return _answers_alike(new, await self._probes[shape])

    def is_known(self, facts: PageFacts) -> bool:
        """Whether it says what one of the URLs that cannot exist has said."""
        return any(_answers_alike(facts, probe.result()) for probe in self._probes.values() if probe.done())


def _missing_sibling(url: str) -> str:
    address, mark, query = url.partition("?")
    token = str(10**12 + secrets.randbelow(10**12))
    # `/p/33?ref=list` is picked by its path, and would answer the same to any other query.
    is_picked_by_path = re.search(r"\d|\w-\w", path_of(url)) and not any(
        is_identifier(name) for name, _ in parameters_of(url)
    )
    if "?" in url_key(url) and not is_picked_by_path:
        return address + mark + re.sub(r"(?<==)[^&]*", token, query)
    folder, _, name = path_of(url).rstrip("/").rpartition("/")
    ending = "/" if address.endswith("/") else "".join(re.findall(r"\.[a-z]+$", name))
    # A number in a folder's name may be what the site goes by, as in `/item/17/any-words`.
    return f"{origin_of(url)}{re.sub(r'(?<=/)[0-9]+(?=/|$)', token, folder)}/{token}{ending}"


def _answers_alike(facts: PageFacts, probe: TaskResult) -> bool:
    """Apart from the name that each was asked by."""
    if not probe.facts:
        return False
    name = path_of(facts.page.url).rstrip("/").rpartition("/")[2].partition(".")[0]
    nameless = read_page(replace(facts.page, body=facts.page.body.replace(name.encode(), b"")), {})
    return probe.facts.fingerprint.wording in (facts.fingerprint.wording, nameless.fingerprint.wording)
