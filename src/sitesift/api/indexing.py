"""Indexing a collection while other work goes on."""

import contextvars
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from sitesift.models import OnProgress, Progress
from sitesift.searching.indexing import update_index
from sitesift.store import Store


@contextmanager
def indexing_meanwhile(folder: Path, on_progress: OnProgress) -> Iterator[None]:
    """Making tables has stretches with work for only one core. Progress shows once the block is done."""
    awaited, abandoned = threading.Event(), threading.Event()

    def report(progress: Progress) -> None:
        if abandoned.is_set():
            raise CancelledError
        if awaited.is_set():
            on_progress(progress)

    def index() -> None:
        with Store.open(folder) as store:
            update_index(store, report)

    with ThreadPoolExecutor(1, "index") as pool:
        job = pool.submit(contextvars.copy_context().run, index)
        try:
            yield
            awaited.set()
            job.result()
        finally:
            abandoned.set()
