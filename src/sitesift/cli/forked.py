"""Workers that start with the library already loaded, where the system allows it.

A fresh interpreter takes as long to start as a thousand pages take to read. Forking is safe only in a process
with no threads and no open database, which a command can promise and a library call cannot.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager

from sitesift.errors import SitesiftError
from sitesift.parallel import running_on, usable_cores

# With more workers than this, the process that gathers their results is the bottleneck.
_MOST_WORKERS = 8


@contextmanager
def forked_workers(cluster: str | None) -> Iterator[None]:
    """Enter it after the imports and before any other work."""
    workers = min(usable_cores(), _MOST_WORKERS) if sys.platform == "linux" else 0
    if cluster or workers < 2 or threading.active_count() > 1:
        yield
        return
    gc.freeze()  # or the collector would touch, and so copy, every object that the workers inherit
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _follow_parent) as pool:
        pool.submit(int)  # the first task forks them all
        try:
            with running_on(pool, workers, local=True):
                yield
        except BrokenProcessPool as error:
            raise SitesiftError(
                "A worker process was killed. Check free memory, and run it again."
            ) from error


def _follow_parent() -> None:
    """Ctrl-C is for the parent to handle, and a worker ends with it even if it is killed."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
