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
from sitesift.tables.reading import EXTRACTING


@contextmanager
def indexing_meanwhile(folder: Path, on_progress: OnProgress) -> Iterator[OnProgress]:
    """Gives the block its own `on_progress`, by which indexing starts when extraction does.

    Until then the workers have enough to do. After it come stretches with work for only one core.
    """
    started, awaited, abandoned = threading.Event(), threading.Event(), threading.Event()

    def watch(progress: Progress) -> None:
        if progress.stage == EXTRACTING:
            started.set()
        on_progress(progress)

    def report(progress: Progress) -> None:
        if abandoned.is_set():
            raise CancelledError
        if awaited.is_set():
            on_progress(progress)

    def index() -> None:
        started.wait()
        if not abandoned.is_set():
            with Store.open(folder) as store:
                update_index(store, report)

    with ThreadPoolExecutor(1, "index") as pool:
        job = pool.submit(contextvars.copy_context().run, index)
        try:
            yield watch
            awaited.set()
            started.set()
            job.result()
        finally:
            abandoned.set()
            started.set()
