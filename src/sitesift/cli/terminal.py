"""Messages and progress on stderr. Text from pages never reaches the terminal as control codes."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from sitesift.models import OnProgress, no_progress

# C0 and C1 controls but tab and newline, and the marks that reverse the direction of text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def say(message: str = "") -> None:
    print(printable(message), file=sys.stderr)


@contextmanager
def progress_display(*, shown: bool = True) -> Iterator[OnProgress]:
    """A live line for each stage, where stderr is a terminal. A job that is over at once draws none."""
    if not shown or not sys.stderr.isatty():
        yield no_progress
        return
    from sitesift.cli.progress_bars import ProgressBars

    with ProgressBars() as bars:
        yield bars.show
