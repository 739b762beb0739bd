"""The one `map` through which all parallel work goes."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Starting worker processes costs about as much as this many batches take.
_FEWEST_BATCHES = 4
# Batches waiting for each worker: enough to keep it busy, few enough that memory stays flat.
_AHEAD = 3

_chosen: ContextVar[tuple[Executor, int] | None] = ContextVar("executor", default=None)


@contextmanager
def running_on(executor: Executor, workers: int) -> Iterator[None]:
    """Send every `parallel_map` inside the block to this executor, such as a Dask cluster's."""
    token = _chosen.set((executor, workers))
    try:
        yield
    finally:
        _chosen.reset(token)


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


def parallel_map(work: Callable[[T], R], batches: Iterable[T]) -> Iterator[R]:
    """Yield `work(batch)` for each batch, in order. Both must pickle. A small job runs in this process."""
    stream = iter(batches)
    if (chosen := _chosen.get()) is None:
        head = list(islice(stream, _FEWEST_BATCHES))
        stream = chain(head, stream)
        if len(head) < _FEWEST_BATCHES or os.cpu_count() == 1:
            yield from map(work, stream)
            return
        chosen = _local_workers()
    executor, workers = chosen
    pending: deque[Future[R]] = deque()
    try:
        for batch in stream:
            pending.append(executor.submit(work, batch))
            if len(pending) >= workers * _AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _local_workers() -> tuple[Executor, int]:
    # loky, because a standard `spawn` pool breaks in a script with no `__main__` guard.
    import loky

    workers = loky.cpu_count()
    return loky.get_reusable_executor(max_workers=workers), workers
