"""A crawl's requests, fetched and parsed by workers in batches. The frontier and the collection stay here.

A host has one batch out at a time. Its robots.txt, pace and cookies go out with the batch and come back
with the answers, so workers keep nothing, and a batch that is lost can simply be run again.
"""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Self

import distributed

from sitesift.cluster.connection import Cluster
from sitesift.crawler.worker import LocalWorker, Task, TaskResult, WorkerSettings
from sitesift.net.cookies import CookieLog, SentCookie
from sitesift.net.fetcher import HostNotes
from sitesift.url_secrets import Secrets
from sitesift.urls import host_of, origin_of

_BATCH = 32
_TASKS_PER_WORKER = 128
# A batch starts no request after this long, so that a slow host's pages come back and are stored.
_BATCH_SECONDS = 2.0
# Seconds for the crawl to fill the places that the last batch freed, so that batches are few and full.
_GATHERING = 0.01


@dataclass(frozen=True, slots=True)
class _Memory:
    """What one batch leaves for the next."""

    hosts: dict[str, HostNotes] = field(default_factory=dict)  # by origin
    cookies: list[SentCookie] = field(default_factory=list)
    secrets: Secrets | None = None  # of addresses, with those that the host has given out


@dataclass(slots=True)
class _Line:
    """The requests that wait for one host."""

    waiting: deque[tuple[Task, "asyncio.Future[TaskResult]"]] = field(default_factory=deque)
    hosts: dict[str, HostNotes] = field(default_factory=dict)
    secrets: Secrets | None = None
    sender: "asyncio.Task[None] | None" = None


class ClusterWorker:
    def __init__(self, cluster: Cluster, settings: WorkerSettings) -> None:
        self.most_in_flight = _TASKS_PER_WORKER * cluster.workers
        self._cluster = cluster
        self._settings = settings
        self._lines: dict[str, _Line] = {}
        self._cookies = CookieLog()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for line in self._lines.values():
            if line.sender:
                line.sender.cancel()

    def slots(self, origin: str) -> int:
        return 2 * _BATCH  # one batch out, and the next one ready

    async def run(self, task: Task) -> TaskResult:
        line = self._lines.setdefault(host_of(task.url), _Line())
        outcome: asyncio.Future[TaskResult] = asyncio.get_running_loop().create_future()
        line.waiting.append((task, outcome))
        if line.sender is None or line.sender.done():
            line.sender = asyncio.create_task(self._send(host_of(task.url), line))
        either: list[asyncio.Future[Any]] = [outcome, line.sender]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not outcome.done():
            line.sender.result()  # raises what stopped it
        return outcome.result()

    async def _send(self, host: str, line: _Line) -> None:
        while line.waiting:
            await asyncio.sleep(_GATHERING)
            tasks = [task for task, _ in islice(line.waiting, _BATCH)]
            memory = _Memory(line.hosts, self._cookies.for_host(host), line.secrets)
            sent = self._cluster.submit_in_turn(fetch_batch, self._settings_for(host), memory, tasks)
            outcomes, memory = await asyncio.wrap_future(sent)
            line.hosts, line.secrets = memory.hosts, memory.secrets
            self._cookies.add(memory.cookies)
            for outcome in outcomes:
                line.waiting.popleft()[1].set_result(outcome)

    def _settings_for(self, host: str) -> WorkerSettings:
        """Without what concerns other hosts, which would grow with their number. A browser needs it all."""
        if self._settings.render:
            return self._settings
        return replace(self._settings, access=self._settings.access.only(host), in_scope=bool, excluded=bool)


def fetch_batch(
    settings: WorkerSettings, memory: _Memory, tasks: list[Task]
) -> tuple[list[TaskResult], _Memory]:
    """On a worker. Gives the outcomes of the first tasks: as many as it had time for."""
    # It mostly waits, so it gives up its thread to other hosts.
    distributed.secede()  # type: ignore[no-untyped-call]
    return asyncio.run(_fetch_batch(settings, memory, tasks))


async def _fetch_batch(
    settings: WorkerSettings, memory: _Memory, tasks: list[Task]
) -> tuple[list[TaskResult], _Memory]:
    outcomes: dict[int, TaskResult] = {}
    numbered = enumerate(tasks)

    async def take_turns() -> None:
        for number, task in numbered:
            outcomes[number] = await worker.run(task)
            if time.monotonic() > ends_at:
                return

    access = replace(settings.access, secrets=memory.secrets or settings.access.secrets)
    async with LocalWorker(replace(settings, access=access)) as worker:
        fetcher = worker.fetcher
        fetcher.take_over(memory.hosts)
        received = fetcher.client.take_over(memory.cookies)
        ends_at = time.monotonic() + _BATCH_SECONDS
        await asyncio.gather(*(take_turns() for _ in range(worker.slots(origin_of(tasks[0].url)))))
        memory = _Memory(fetcher.hand_over(), received, access.secrets)
        return [outcomes[number] for number in range(len(outcomes))], memory
