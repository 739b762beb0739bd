"""The one `map` through which all parallel work goes."""

import math
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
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


class Workers(NamedTuple):
    executor: "Executor"
    size: int


_remote: ContextVar[Workers | None] = ContextVar("remote", default=None)
_local: ContextVar[Callable[[], Workers | None] | None] = ContextVar("local", default=None)


def running_on(executor: "Executor", workers: int) -> AbstractContextManager[None]:
    """Send every `parallel_map` inside the block to this executor, such as a Dask cluster's."""
    return _setting(_remote, Workers(executor, workers))


def running_locally(workers: Callable[[], Workers | None]) -> AbstractContextManager[None]:
    """Ask for these once a job has proved long. Where it gives none, new interpreters are started."""
    return _setting(_local, workers)


@contextmanager
def _setting(variable: ContextVar[T | None], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def parallel_map(work: Callable[[T], R], batches: Iterable[T], *, long: bool = False) -> Iterator[R]:
    """Yield `work(batch)` for each batch, in order. Both must pickle.

    This process starts alone, unless each batch is known to be `long`. Workers join it only if as much
    is left as it has done by then.
    """
    stream, workers, local = iter(batches), _remote.get(), _local.get()
    if workers is None:
        left = _SECONDS_ALONE + _SECONDS_TO_START * (local is None)
        left = math.inf if usable_cores() == 1 else 0 if long else left
        done = 0
        while left > 0 and (taken := list(islice(stream, 1))):
            began, worked = time.perf_counter(), time.thread_time()
            result = work(taken[0])
            left -= max(time.thread_time() - worked, _WAITING_COUNTS * (time.perf_counter() - began))
            done += 1
            yield result
        enough = max(2, done)
        if len(ahead := list(islice(stream, enough))) < enough:
            yield from map(work, ahead)
            return
        stream = chain(ahead, stream)
    executor, size = workers or (local and local()) or _new_interpreters()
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


def _new_interpreters() -> Workers:
    # loky, because a standard `spawn` pool breaks in a script with no `__main__` guard.
    import loky

    workers = loky.cpu_count()
    return Workers(loky.get_reusable_executor(max_workers=workers), workers)
