"""Progress bars on a terminal. Loading rich takes a quarter as long as a small job, so it waits."""

import threading
from typing import TYPE_CHECKING, Self

from sitesift.cli.terminal import printable
from sitesift.models import Progress

if TYPE_CHECKING:
    import rich.progress

_SECONDS_UNSHOWN = 0.3


class ProgressBars:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._timer = threading.Timer(_SECONDS_UNSHOWN, self._start)
        self._waiting: dict[str, Progress] = {}
        self._live: rich.progress.Progress | None = None
        self._tasks: dict[str, rich.progress.TaskID] = {}

    def __enter__(self) -> Self:
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._timer.join()
        if self._live:
            self._live.stop()

    def show(self, step: Progress) -> None:
        with self._lock:
            self._waiting[step.stage] = step
            self._draw()

    def _start(self) -> None:
        from rich import progress as bars
        from rich.console import Console

        live = bars.Progress(
            bars.SpinnerColumn(),
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeElapsedColumn(),
            bars.TextColumn("{task.fields[note]}", markup=False),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        with self._lock:
            self._live = live
            self._draw()
            live.start()

    def _draw(self) -> None:
        if self._live is None:
            return
        for stage, step in self._waiting.items():
            if stage not in self._tasks:
                self._tasks[stage] = self._live.add_task(printable(stage), total=None, note="")
            note = printable(step.note)
            self._live.update(self._tasks[stage], completed=step.done, total=step.total, note=note)
        self._waiting.clear()
