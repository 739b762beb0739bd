"""The app, and the server that runs it on loopback."""

import secrets
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from sitesift.errors import SitesiftError
from sitesift.web.guard import Guard
from sitesift.web.rendering import show_error
from sitesift.web.views import (
    changes,
    columns,
    failed,
    fields,
    overview,
    search,
    site_map,
    start,
    stored_page,
    tables,
)
from sitesift.web.workspace import Workspace

_ADDRESS = "127.0.0.1"
_USUAL_PORT = 8377
_VIEWS = (start, overview, tables, columns, fields, stored_page, changes, search, site_map, failed)


def make_app(workspace: Workspace, token: str) -> Starlette:
    static = Mount("/static", StaticFiles(packages=[("sitesift.web", "static")]))
    app = Starlette(
        routes=[static, *(route for view in _VIEWS for route in view.routes)],
        middleware=[Middleware(Guard, token)],
        exception_handlers={SitesiftError: show_error, HTTPException: show_error, OSError: show_error},
    )
    app.state.workspace = workspace
    return app


def serve(folder: Path, port: int | None, on_ready: Callable[[str], None]) -> None:
    """Run until Ctrl-C. `on_ready` gets the page's address, with its token, once the port is open."""
    token = secrets.token_hex(24)
    with _listen(port) as listener, closing(Workspace(folder)) as workspace:
        config = uvicorn.Config(
            make_app(workspace, token),
            log_level="warning",
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=2,
        )
        on_ready(f"http://{_ADDRESS}:{listener.getsockname()[1]}/?token={token}")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((_ADDRESS, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is not None:
            raise SitesiftError(
                f"Port {port} is in use or not allowed. Choose another with --port."
            ) from error
        listener = socket.create_server((_ADDRESS, 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
