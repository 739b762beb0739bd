"""The real `sitesift serve`, for tests."""

import http.client
import re
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlencode


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


class Server:
    def __init__(self, address):
        self.address = address  # as printed, with the token
        self.origin = re.match(r"http://[\d.:]+", address)[0]
        self.cookie = None
        self.cookie = self.ask(address.removeprefix(self.origin)).headers["Set-Cookie"].partition(";")[0]

    def ask(self, path, form=None, **headers):
        """A GET, or with a form a POST, from the page itself. A header given as None is left out."""
        body = None if form is None else urlencode(form, doseq=True)
        headers = {"Origin": self.origin, "Cookie": self.cookie} | headers
        with closing(http.client.HTTPConnection(self.origin.removeprefix("http://"))) as connection:
            method = "GET" if form is None else "POST"
            connection.request(method, path, body, {name: value for name, value in headers.items() if value})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode(errors="replace"))

    def follow(self, path, form=None):
        answer = self.ask(path, form)
        return self.follow(answer.headers["Location"]) if answer.status == 303 else answer

    def run(self, path, form):
        """Start a harvest, and give the page that shows once it has ended."""
        assert self.ask(path, form).status == 303
        while self.ask("/progress").status != 204:
            time.sleep(0.05)
        return self.follow("/").text


@contextmanager
def served(folder, **options):
    command = [sys.executable, "-m", "sitesift", "serve", str(folder), "--port", "0"]
    options = {"stdin": subprocess.DEVNULL} | options
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as server:
        try:
            yield Server(re.search(r"http://\S+", server.stderr.readline())[0])
        finally:
            server.send_signal(signal.SIGTERM)
            complaints = server.communicate()[1]
    assert "Traceback" not in complaints, complaints
