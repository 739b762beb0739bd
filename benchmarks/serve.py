"""A fast web server on loopback, in a process of its own, so that a benchmark measures the crawler."""

import asyncio
import mimetypes
import multiprocessing
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from urllib.parse import unquote

# From the address that was called and the request's path, to a whole HTTP response.
Site = Callable[[str, str], bytes | Awaitable[bytes]]


def response(
    body: bytes, status: int = 200, content_type: str = "text/html; charset=utf-8", more: str = ""
) -> bytes:
    head = f"HTTP/1.1 {status} -\r\nContent-Type: {content_type}\r\nContent-Length: {len(body)}\r\n{more}\r\n"
    return head.encode() + body


NOT_FOUND = response(b"Not found", 404)


def folder_site(folder: Path) -> Site:
    """A folder's files, from memory."""
    files = {}
    for path in folder.rglob("*"):
        if path.is_file():
            media = mimetypes.guess_type(path)[0] or "application/octet-stream"
            files[f"/{path.relative_to(folder).as_posix()}"] = response(path.read_bytes(), content_type=media)

    def answer(_: str, target: str) -> bytes:
        path = unquote(target.partition("?")[0])
        return files.get(f"{path}index.html" if path.endswith("/") else path, NOT_FOUND)

    return answer


@contextmanager
def serving(make_site: Callable[[], Site], hosts: Sequence[str] = ("127.0.0.1",)) -> Iterator[list[str]]:
    """Yields an origin for each host. `make_site` must pickle."""
    here, there = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_serve, args=(make_site, hosts, there), daemon=True)
    process.start()
    there.close()
    try:
        yield here.recv()
    finally:
        process.terminate()
        process.join()


@contextmanager
def serving_folder(folder: Path) -> Iterator[str]:
    with serving(partial(folder_site, folder)) as (origin,):
        yield origin


def _serve(make_site: Callable[[], Site], hosts: Sequence[str], pipe: Connection) -> None:
    site = make_site()

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host = writer.get_extra_info("sockname")[0]
        try:
            while True:
                answer = site(host, (await reader.readuntil(b"\r\n\r\n")).split(b" ", 2)[1].decode())
                writer.write(answer if isinstance(answer, bytes) else await answer)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def listen() -> None:
        servers = [await asyncio.start_server(talk, host, 0, backlog=256) for host in hosts]
        pipe.send(["http://{}:{}".format(*server.sockets[0].getsockname()) for server in servers])
        await asyncio.Event().wait()

    asyncio.run(listen())
