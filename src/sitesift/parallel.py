"""The one `map` through which all parallel work goes."""

import math
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")
R = TypeVar("R")

# Local workers must load and warm up what this process has ready, so a job this short is not worth sharing.
_SECONDS_ALONE = 1.0
_SECONDS_TO_START = 1.0  # more, where they are new interpreters
_WAITING_COUNTS = 0.25  # workers help with a slow disk, but not on a machine that is busy
# Batches waiting for each worker: enough to keep it busy, few enough that memory stays flat.
_AHEAD = 3


class _Workers(NamedTuple):
    executor: "Executor"
    size: int
    local: bool = True


_chosen: ContextVar[_Workers | None] = ContextVar("workers", default=None)


@contextmanager
def running_on(executor: "Executor", workers: int, *, local: bool = False) -> Iterator[None]:
    """Send every `parallel_map` inside the block to this executor, such as a Dask cluster's."""
    token = _chosen.set(_Workers(executor, workers, local))
    try:
        yield
    finally:
        _chosen.reset(token)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def parallel_map(work: Callable[[T], R], batches: Iterable[T], *, long: bool = False) -> Iterator[R]:
    """Yield `work(batch)` for each batch, in order. Both must pickle.

    This process starts alone, and so does all of a small job, unless each batch is known to be `long`.
    """
    stream, workers = iter(batches), _chosen.get()
    if workers is None or workers.local:
        left = _SECONDS_ALONE + _SECONDS_TO_START * (workers is None)
        left = math.inf if usable_cores() == 1 else 0 if long else left
        while left > 0 and (taken := list(islice(stream, 1))):
            began, worked = time.perf_counter(), time.thread_time()
            result = work(taken[0])
            left -= max(time.thread_time() - worked, _WAITING_COUNTS * (time.perf_counter() - began))
            yield result
        ahead = list(islice(stream, 2))
        if len(ahead) < 2:
            yield from map(work, ahead)
            return
        stream = chain(ahead, stream)
    executor, size, _ = workers or _local_workers()
    pending: deque[Future[R]] = deque()
    try:
        for batch in stream:
            pending.append(executor.submit(work, batch))
            if len(pending) >= size * _AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _local_workers() -> _Workers:
    # loky, because a standard `spawn` pool breaks in a script with no `__main__` guard.
    import loky

    workers = loky.cpu_count()
    return _Workers(loky.get_reusable_executor(max_workers=workers), workers)
