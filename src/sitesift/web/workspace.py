"""The folder that the page serves, and the work under way on it."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sitesift.api.collection import Collection
from sitesift.errors import BusyError
from sitesift.models import OnProgress, Progress
from sitesift.store import is_collection
from sitesift.store.database import refuse_foreign
from sitesift.tables.table import Table
from sitesift.web.job import Job
from sitesift.web.map_data import MapCache

# At exit a harvest gets this long to wind up. Cut short, it resumes like any other.
_WIND_UP_SECONDS = 3


class Workspace:
    def __init__(self, folder: Path) -> None:
        refuse_foreign(folder)
        self.folder = folder.resolve()
        self.job: Job | None = None
        self.saving: Progress | None = None  # how far a correction has come
        self.maps = MapCache(self.folder)
        self._starting = threading.Lock()
        if self.exists:
            self.maps.get()  # a large site's map takes seconds, so it is begun now

    @property
    def exists(self) -> bool:
        return is_collection(self.folder)

    @property
    def busy(self) -> bool:
        return self.job is not None and self.job.running

    def collection(self) -> Collection:
        return Collection(self.folder)

    def tables(self) -> dict[str, Table]:
        return self.collection().tables if self.exists else {}

    def start(
        self, urls: Sequence[str], options: dict[str, Any], form: Mapping[str, str] | None = None
    ) -> None:
        with self._starting:
            if not (self.job and self.job.running):
                self.job = Job(self.folder, urls, options, form or {})
            elif (self.job.urls, self.job.options) != (urls, options):  # the same again is a double click
                raise BusyError("A harvest is already running. Stop it first, or wait for it to end.")

    @contextmanager
    def correcting(self) -> Iterator[OnProgress]:
        def note(step: Progress) -> None:
            self.saving = step

        try:
            yield note
        finally:
            self.saving = None

    def close(self) -> None:
        self.maps.close()
        if self.job:
            self.job.stop.set()
            self.job.wait(_WIND_UP_SECONDS)
