"""A real web server on loopback, and the real command, for tests."""

import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl


def sitesift(*args, **options):
    command = [sys.executable, "-m", "sitesift", *map(str, args)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        site.requests.append(self.path)
        answer = site.pages.get(self.path) or site.pages.get(self.path.partition("?")[0]) or site.otherwise
        if callable(answer):
            answer = answer(self)
        if answer is not None:
            self.answer(*(answer if isinstance(answer, tuple) else (200, answer)))

    def do_POST(self):
        body = self.server.site.last_body = self.rfile.read(int(self.headers["Content-Length"]))
        self.form = dict(parse_qsl(body.decode(errors="replace")))
        self.do_GET()

    def answer(self, status, body="", headers=None):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        defaults = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
        for name, value in (defaults | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Site:
    """`pages` maps a path to a body, to `(status, body, headers)`, or to a function of the request.

    Such a function returns one of the other two, or None once it has answered by itself.
    """

    def __init__(self, pages=None, host="127.0.0.1"):
        self.pages = dict(pages or {})
        self.otherwise = (404, "Not found")
        self.requests = []
        self.last_body = None  # of a POST
        self.server = Server((host, 0), Handler)
        self.server.site = self
        self.url = f"http://{host}:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()
