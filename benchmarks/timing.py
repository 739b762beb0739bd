"""Time whole commands, and print the figures as Markdown."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

SITESIFT = [sys.executable, "-m", "sitesift"]
# With these a command would compile its libraries on every run, or write each line by itself.
_SLOWING = ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    status: int


def time_command(command: Sequence[object], cwd: str | Path | None = None, *, check: bool = True) -> Timing:
    """Needs a Unix system, for the child's own use of CPU and memory."""
    environment = {name: value for name, value in os.environ.items() if name not in _SLOWING}
    with tempfile.TemporaryFile() as errors:
        began = time.perf_counter()
        process = subprocess.Popen(
            [*map(str, command)], cwd=cwd, env=environment, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if check and process.returncode:
            errors.seek(0)
            raise SystemExit(f"{command} failed:\n{errors.read().decode(errors='replace')[-2000:]}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Timing(seconds, usage.ru_utime + usage.ru_stime, peak, process.returncode)


def median(timings: Sequence[Timing]) -> Timing:
    return sorted(timings, key=lambda timing: timing.cpu_seconds)[len(timings) // 2]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
