"""The real `sitesift serve`, for tests."""

import http.client
import re
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlencode


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


@contextmanager
def served(folder, **options):
    command = [sys.executable, "-m", "sitesift", "serve", str(folder), "--port", "0"]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options
    ) as server:
        try:
            yield re.search(r"http://[\d.:]+", server.stderr.readline())[0]
        finally:
            server.send_signal(signal.SIGTERM)
            complaints = server.communicate()[1]
    assert "Traceback" not in complaints, complaints


def ask(origin, path, form=None, **headers):
    """A GET, or with a form a POST from the page itself. A header given as None is left out."""
    body = None if form is None else urlencode(form, doseq=True)
    headers = {name: value for name, value in ({"Origin": origin} | headers).items() if value}
    with closing(http.client.HTTPConnection(origin.removeprefix("http://"))) as connection:
        connection.request("GET" if form is None else "POST", path, body, headers)
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read().decode(errors="replace"))
