"""A harvest that runs in the background while the page watches."""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sitesift.api.harvest import HarvestResult, harvest
from sitesift.errors import SitesiftError
from sitesift.models import Progress


class Job:
    def __init__(
        self, folder: Path, urls: Sequence[str], options: dict[str, Any], form: Mapping[str, str]
    ) -> None:
        self.urls, self.options = urls, options
        self.form = form  # as it was filled in, to show again should the harvest fail
        self.progress = Progress("Starting", 0)
        self.result: HarvestResult | None = None
        self.error = ""
        self.stop = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(folder,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _run(self, folder: Path) -> None:
        try:
            self.result = harvest(self.urls, folder, on_progress=self._note, stop=self.stop, **self.options)
        except (SitesiftError, OSError) as error:
            self.error = str(error)
        finally:
            if self.result is None and not self.error:
                self.error = "The harvest broke off. The terminal that runs sitesift serve has the details."

    def _note(self, progress: Progress) -> None:
        self.progress = progress
