"""What the sites share: a front server that logs each request, and the programs that run behind it."""

import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# Method, target, headers and body, to status, headers and body.
Backend = Callable[[str, str, dict[str, str], bytes], tuple[int, list[tuple[str, str]], bytes]]

# Whatever a program's own settings say, PHP can then call no other host and send no mail.
PHP = [
    *("php", "-d", "allow_url_fopen=0", "-d", "opcache.enable_cli=1", "-d", "sendmail_path=/bin/true", "-d"),
    "disable_functions=fsockopen,pfsockopen,stream_socket_client,curl_exec,curl_multi_exec",
]
_OF_THE_TRANSFER = ("connection", "content-length", "transfer-encoding")


@dataclass(frozen=True)
class Case:
    start: str  # the path that a user would start at
    items: Callable[[], list[dict]]  # from the site's database. The first field tells them apart
    include: str = ""  # the best hand-made pattern, where one applies
    flags: tuple[str, ...] = ()
    state: Callable[[], set] = set  # what a harvest must leave as it was


@dataclass
class Site:
    backend: Backend
    cases: dict[str, Case]
    requests: list[str] = field(default_factory=list)


def need(program: str, advice: str) -> str:
    if not (path := shutil.which(program) or (Path(program).exists() and program)):
        raise SystemExit(f"{program} is missing. Run: {advice}")
    return path


def run(*command: object, **options) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command: list, address: int | Path, log: Path, **environment: str) -> Iterator[None]:
    """From when it listens at `address`, a port or a Unix socket."""
    with log.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=output,
            stderr=output,
            env=os.environ | environment,
            start_new_session=True,
        )
    try:
        while not _listens(address):
            if process.poll() is not None:
                raise SystemExit(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.1)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _listens(address: int | Path) -> bool:
    is_port = isinstance(address, int)
    with socket.socket(socket.AF_INET if is_port else socket.AF_UNIX) as client:
        return client.connect_ex(("127.0.0.1", address) if is_port else str(address)) == 0


def forward_to(port: int) -> Backend:
    def forward(method, target, headers, body):
        connection = HTTPConnection("127.0.0.1", port, timeout=120)
        try:
            connection.request(method, target, body or None, headers)
            response = connection.getresponse()
            return response.status, response.getheaders(), response.read()
        finally:
            connection.close()

    return forward


@contextmanager
def php_server(root: Path, folder: Path, **environment: str) -> Iterator[Backend]:
    port = free_port()
    command = [*PHP, "-S", f"127.0.0.1:{port}", "-t", root]
    with running(command, port, folder / "php.log", PHP_CLI_SERVER_WORKERS="2", **environment):
        yield forward_to(port)


@contextmanager
def front(site: Site, port: int = 0) -> Iterator[str]:
    """Gives the site's origin. The Host header is passed on, so the site's own links lead here."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            site.requests.append(f"{self.command} {self.path}")
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = site.backend(self.command, self.path, dict(self.headers), sent)
            self.send_response_only(status)
            for name, value in headers:
                if name.lower() not in _OF_THE_TRANSFER:
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            with suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(body)

        do_POST = do_GET

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

        def handle_error(self, *_):
            """A crawl that is stopped drops its connections."""

    with Server(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
