"""`sitesift serve`, for the benchmarks of the web page."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from timing import SITESIFT


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """Gives the page's address, with its token."""
    command = [*SITESIFT, "serve", folder, "--port", "0"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.terminate()
