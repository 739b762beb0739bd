"""Follow a JSON list to a proven end.

An answer is handed on only when the one after it has been tried. So the crawl learns of a next page only
if that has new records or has failed. Where neither a next page nor an end is found, `more` says so.
"""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import orjson

from sitesift.crawler.json_paging import (
    Onward,
    Way,
    has_usual_size,
    is_about_paging,
    looks_full,
    onward_from,
    speaks_of_paging,
)
from sitesift.crawler.scope import Scope
from sitesift.crawler.worker import Task, TaskResult
from sitesift.media.json_answer import JsonAnswer
from sitesift.net.answer import DATA, PAGES, Problem
from sitesift.store import Store
from sitesift.urls import host_of, parameters_of, url_key, with_parameter, without_parameters

# A filtered list may have empty pages in its middle. After this many in a row, it is left.
_MOST_EMPTY = 20
# An answer is kept until the crawl comes to it. A refresh has up to 16 requests to a host under way.
_KEPT_ANSWERS = 24
# A counted list with no total is asked, at this length, for a page that no real list has.
_LONG_LIST, _FAR = 300, 100_000_000
# Some cursors stay the same while the server moves on. Their pages are named `FIRST_URL&_part=2`.
_PART = "_part"
_VALIDATORS = ("etag", "last-modified")


class _Finding(NamedTuple):
    kind: Literal["records", "empty", "same", "failed"]
    url: str  # another than was tried, if pages without new records led on to it
    status: int | None = None


@dataclass(slots=True)
class _Trail:
    """The pages of a list that this run has passed, in a row."""

    pages: set[int] = field(default_factory=set)  # a hash of each one's records
    records: int = 0
    size: int = 0


@dataclass(slots=True)
class _Scroll:
    url: str  # what is sent for every part but the first
    position: int  # of the last part that was asked for


class JsonLists:
    def __init__(self, run: Callable[[Task], Coroutine[Any, Any, TaskResult]], scope: Scope) -> None:
        self._run = run
        self._scope = scope
        self._kept: dict[str, asyncio.Task[TaskResult]] = {}  # by URL key, the oldest first
        self._trails: dict[str, _Trail] = {}  # by the key of the page that comes next
        self._scrolls: dict[str, _Scroll] = {}  # by the URL of the first part
        self._scrolling = asyncio.Lock()
        self._asking: dict[str, asyncio.Event] = {}  # by URL, set once it is settled

    async def ask(self, task: Task) -> TaskResult:
        if not task.wanted >= DATA:
            return await self._run(task)
        done = self._asking[task.url] = asyncio.Event()
        try:
            return await self._settle(task)
        finally:
            done.set()
            self._asking.pop(task.url, None)

    async def _settle(self, task: Task) -> TaskResult:
        outcome = await (self._run(task) if task.post else self._fetch(task))
        if not (outcome.facts and outcome.facts.is_json):
            self._kept.pop(url_key(task.url), None)  # so that it can be tried again
        if not (facts := outcome.facts) or not (answer := _answer_of(outcome)):
            return outcome
        onward = onward_from(answer)
        if task.post:
            return _settled(outcome, None, onward.promise and f"{onward.promise}, in answer to a form")
        was_named = url_key(task.url) in self._trails
        trail = self._trails.pop(url_key(task.url), None) or _Trail()
        trail.pages.add(hash(_identities(answer)))
        trail.records += answer.count
        trail.size = max(trail.size, answer.count)
        if was_named:
            outcome = outcome._replace(facts=facts._replace(is_empty=False))
        if onward.ways and (number := _part_number(task.url)):
            onward = Onward([Way(with_parameter(task.url, _PART, str(number + 1)), "cursor", True)])
        url, more = await self._next(answer, onward, trail)
        if url:
            self._trails[url_key(url)] = trail
        # "Not modified" will not tell what follows a page, unless the page itself does.
        speaks_for_itself = not more and (
            url in facts.pagers if url else not any(w.is_sure for w in onward.ways)
        )
        return _settled(outcome, url, more, keeps_validators=speaks_for_itself)

    async def _next(self, answer: JsonAnswer, onward: Onward, trail: _Trail) -> tuple[str | None, str | None]:
        """The next page, or else why the list has no proven end. Neither, at its end."""
        meets_total = len(trail.pages) > 1 and trail.records == answer.total
        if not onward.ways or (meets_total and not onward.promise):
            return None, None
        findings = []
        for way in onward.ways:
            if not self._may_try(way.url, answer):
                is_outside = host_of(way.url) != host_of(answer.url) and not self._scope.has_host(
                    host_of(way.url)
                )
                return way.url, f"names a next page on {host_of(way.url)}" if is_outside else None
            finding = await self._try(answer, way, trail)
            if finding.kind == "records":
                return await self._go_on(answer, onward, way, finding.url, trail)
            if finding.url != way.url and finding.kind != "failed":
                is_whole = 0 < answer.total <= trail.records
                return None, None if is_whole else "keeps naming next pages that have no new records"
            if finding.kind == "empty" and (way.is_sure or way.by == "cursor" or not onward.promise):
                return None, None
            if finding.kind == "failed" and way.is_sure:
                is_end = not onward.promise and _is_past_the_end(answer, finding, trail)
                return None if is_end else finding.url, None
            findings.append(finding)
        if onward.promise:
            return None, f"{onward.promise}, but no way to ask for the rest was found"
        has_paged = len(trail.pages) > 1 or (onward.ways[0].is_sure and not _is_first(answer))
        is_limited = answer.count == answer.size or speaks_of_paging(answer)
        is_limited |= has_usual_size(answer) or any(each.kind == "failed" for each in findings)
        if is_limited and looks_full(answer) and not has_paged and answer.total != answer.count:
            return None, f"has a full page of {answer.count:,} records, and no way to ask for more was found"
        return None, None

    def _may_try(self, url: str, answer: JsonAnswer) -> bool:
        return host_of(url) == host_of(answer.url) and self._scope.passes(url)

    async def _try(self, answer: JsonAnswer, way: Way, trail: _Trail) -> _Finding:
        """Pages without new records are passed over, for as long as they name another."""
        url, own = way.url, _identities(answer)
        kind: Literal["empty", "same"] = "same"
        for _ in range(_MOST_EMPTY):
            outcome = await self._fetch(Task(url, PAGES | DATA))
            if not (after := _answer_of(outcome)):
                is_page = not outcome.problem and way.is_sure  # a redirect, markup, or "not modified"
                return _Finding("records" if is_page else "failed", url, outcome.fetch.status)
            found = _identities(after) if after.records is not None or answer.records is None else frozenset()
            # A parameter that was ignored may still give a new record or two, on a busy list.
            fewest = 1 if way.is_sure else max(1, len(found) / 2)
            if len(found - own) >= fewest and hash(found) not in trail.pages:
                return _Finding("records", url)
            if way.by != "count" and way.is_sure and found == own and _other_lists_differ(answer, after):
                return _Finding("records", url)
            kind = "same" if found else "empty"
            onward = [each for each in onward_from(after).ways if each.is_sure and each.by != "count"]
            if not onward or onward[0].url == url or (found and not way.is_sure) or _part_number(url):
                return _Finding(kind, way.url)
            if not self._may_try(url := onward[0].url, answer):
                break
        return _Finding(kind, url)

    async def _go_on(
        self, answer: JsonAnswer, onward: Onward, way: Way, url: str, trail: _Trail
    ) -> tuple[str | None, str | None]:
        """`url` has new records. That may yet be chance, or a list without end."""
        if way.by == "count" and not onward.promise and len(trail.pages) == 1 and _is_first(answer):
            again = _answer_of(await self._run(Task(answer.url, DATA)))
            if again and not _identities(again) & _identities(answer):
                return None, "gives other records each time that it is asked"
        if len(trail.pages) == _LONG_LIST and not answer.total and await self._is_endless(answer):
            return None, "has new records on any page, however far"
        after = _answer_of(await self._fetch(Task(url, PAGES | DATA)))
        ways = onward_from(after).ways if after and way.by != "count" else []
        if ways and url_key(ways[0].url) == url_key(url) and len(trail.pages) == 1:
            self._scrolls[answer.url] = _Scroll(url, 2)
            part = with_parameter(answer.url, _PART, "2")
            self._kept[url_key(part)] = asyncio.create_task(_renamed(self._kept.pop(url_key(url)), part))
            return part, None
        return url, None

    async def _is_endless(self, answer: JsonAnswer) -> bool:
        if not (counter := answer.asked("page") or answer.asked("offset")):
            return False
        urls = (with_parameter(answer.url, counter[0], str(number)) for number in (_FAR, 2 * _FAR))
        far, further = [_answer_of(await self._run(Task(url, DATA))) for url in urls]
        if not (far and further and far.count and further.count):
            return False
        return _identities(far) != _identities(further)  # some servers give the last page for any beyond it

    async def _fetch(self, task: Task) -> TaskResult:
        """An answer that was tried is not asked for again when the crawl comes to it."""
        key = url_key(task.url)
        if (kept := self._kept.get(key)) is None:
            work = self._scroll(task.url) if _part_number(task.url) else self._run(task)
            kept = self._kept[key] = asyncio.create_task(work)
            if len(self._kept) > _KEPT_ANSWERS:
                del self._kept[next(iter(self._kept))]
        return await kept

    async def _scroll(self, url: str) -> TaskResult:
        """Only the server knows where a scroll stands, so one that was cut off starts again."""
        first, number = without_parameters(url, [_PART]), _part_number(url)
        if first in self._asking:  # which moves the scroll too
            await self._asking[first].wait()
        async with self._scrolling:
            scroll = self._scrolls.get(first)
            if not scroll or scroll.position >= number:
                outcome = await self._run(Task(first, DATA))
                if not (answer := _answer_of(outcome)) or not (ways := onward_from(answer).ways):
                    problem = outcome.problem or Problem("error answer", "its list has no such part", True)
                    return TaskResult(outcome.fetch._replace(url=url), problem)
                scroll = self._scrolls[first] = _Scroll(ways[0].url, 1)
            while True:
                scroll.position += 1
                step = self._run(Task(scroll.url, DATA))
                if scroll.position == number:
                    return await _renamed(step, url)
                await step


def short_lists(store: Store, starts: Iterable[str]) -> dict[str, str]:
    """By start URL, the stored JSON lists that have fewer records than they say."""
    short = {}
    for start in starts:
        ids: set[Any] = set()
        others, totals, seen = 0, list[int](), set[int]()
        page = store.page_at(start)
        while page and page.id not in seen and "json" in page.content_type:
            headers = {name.lower(): value for name, value in store.response(page)[1]}
            answer = JsonAnswer.read(page.url, store.load(page).body, headers)
            if not seen and not (answer.total and _is_first(answer)):
                break
            seen.add(page.id)
            ids.update(answer.ids)
            others += 0 if answer.ids else answer.count
            totals += [answer.total] if answer.total else []
            named = [way.url for way in onward_from(answer).ways if way.is_sure]
            page = store.page_at(named[0]) if named else None
        # Records come and go while a list is read, so the least of its totals is the one to meet.
        if (found := len(ids) + others) < min(totals, default=0):
            short[start] = f"says that there are {min(totals):,} records, and {found:,} came"
    return short


def _answer_of(outcome: TaskResult) -> JsonAnswer | None:
    if not (outcome.facts and outcome.facts.is_json):
        return None
    return _read(outcome.facts.page.url, outcome.facts.page.body, outcome.fetch.headers)


@lru_cache(maxsize=1)  # a page is read when it is tried, and again when the crawl comes to it
def _read(url: str, body: bytes, headers: tuple[tuple[str, str], ...]) -> JsonAnswer:
    return JsonAnswer.read(url, body, {name.lower(): value for name, value in headers})


def _identities(answer: JsonAnswer) -> frozenset[Any]:
    """An answer without a list is one record itself."""
    records = answer.records
    if records is None and isinstance(answer.data, dict):
        records = [{key: value for key, value in answer.data.items() if not is_about_paging(key)}]
    return frozenset(answer.ids or (hash(orjson.dumps(record)) for record in records or ()))


def _other_lists_differ(answer: JsonAnswer, after: JsonAnswer) -> bool:
    """The list that was taken for the records may be the categories beside them."""
    return any(
        items and (key, items) not in answer.lists for key, items in after.lists if items is not after.records
    )


def _is_first(answer: JsonAnswer) -> bool:
    """As against a page in the middle of a list, where a user may choose to start."""
    page, offset = answer.asked("page"), answer.asked("offset")
    cursors = (value for name, value in parameters_of(answer.url) if is_about_paging(name))
    return (
        (not page or page[1] <= 1)
        and (not offset or offset[1] == 0)
        and all(value in ("", "*", "0", "1") for value in cursors)
    )


def _is_past_the_end(answer: JsonAnswer, failure: _Finding, trail: _Trail) -> bool:
    """Many servers refuse a page after the last. After a full page, only "not found" means that."""
    if failure.status not in (200, 400, 404, 416, 422):
        return False
    size, page = answer.size or trail.size, answer.asked("page")
    meets_total = bool(page and 0 < answer.total <= (page[1] + 1) * size)
    return failure.status == 404 or answer.count < size or not looks_full(answer) or meets_total


def _part_number(url: str) -> int:
    number = dict(parameters_of(url)).get(_PART, "")
    return int(number) if number.isdecimal() else 0


async def _renamed(
    answer: "asyncio.Task[TaskResult] | Coroutine[Any, Any, TaskResult]", url: str
) -> TaskResult:
    outcome = await answer
    facts = outcome.facts and outcome.facts._replace(page=replace(outcome.facts.page, url=url))
    return outcome._replace(fetch=outcome.fetch._replace(url=url), facts=facts)


def _settled(
    outcome: TaskResult, url: str | None, more: str | None, *, keeps_validators: bool = False
) -> TaskResult:
    """The next page is kept as a header, so that the stored page still leads on."""
    assert outcome.facts
    headers = [pair for pair in outcome.fetch.headers if keeps_validators or pair[0] not in _VALIDATORS]
    onward = {url} if url else set()
    if url and url not in outcome.facts.pagers:
        headers.append(("link", f'<{url}>; rel="next"'))
    facts = outcome.facts._replace(
        links=dict.fromkeys(onward, ""), pagers=onward, endpoints=onward, more=more
    )
    return outcome._replace(fetch=outcome.fetch._replace(headers=tuple(headers)), facts=facts)
