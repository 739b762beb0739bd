"""Workers that start with the library already loaded, where the system allows it.

A fresh interpreter takes as long to start as a thousand pages take to read. Forking is safe only in a process
with no threads and no open database, which a command can promise and a library call cannot.
"""

import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial

from sitesift.errors import SitesiftError
from sitesift.parallel import Workers, running_locally, usable_cores

# With more workers than this, the process that gathers their results is the bottleneck.
_MOST_WORKERS = 8


@contextmanager
def forked_workers(cluster: str | None, *, at_once: bool = True) -> Iterator[None]:
    """Enter it after the imports and before any other work.

    A job that will start no thread and open no database need not fork `at_once`. If it is short it then
    forks none, and otherwise its workers get the template as it has been compiled so far.
    """
    if cluster or sys.platform != "linux" or usable_cores() < 2:
        yield
        return
    with ExitStack() as stack:
        workers = cache(partial(_fork, stack))
        if at_once:
            workers()
        with running_locally(workers):
            yield


def _fork(stack: ExitStack) -> Workers | None:
    """None where that is not safe."""
    if threading.active_count() > 1 or _has_connection():
        return None
    import multiprocessing
    from concurrent.futures.process import ProcessPoolExecutor

    count = min(usable_cores(), _MOST_WORKERS)
    gc.freeze()  # or the collector would touch, and so copy, every object that the workers inherit
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _follow_parent)
    stack.enter_context(pool)
    stack.enter_context(_reporting_killed_workers())
    pool.submit(int)  # the first task forks them all
    return Workers(pool, count)


def _has_connection() -> bool:
    sqlite = sys.modules.get("sqlite3")
    return sqlite is not None and sqlite.Connection in map(type, gc.get_objects())


@contextmanager
def _reporting_killed_workers() -> Iterator[None]:
    from concurrent.futures import BrokenExecutor

    try:
        yield
    except BrokenExecutor as error:
        raise SitesiftError("A worker process was killed. Check free memory, and run it again.") from error


def _follow_parent() -> None:
    """Ctrl-C is for the parent to handle, and a worker ends with it even if it is killed."""
    import multiprocessing
    import signal

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
