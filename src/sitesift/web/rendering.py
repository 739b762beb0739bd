"""What every view needs: the workspace, the request's parameters, and a page to answer with."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from sitesift.errors import SitesiftError
from sitesift.tables.table import Table, as_text
from sitesift.urls import host_of
from sitesift.web.workspace import Workspace
from sitesift.wording import counted, without_flag_advice

_LARGEST_FORM = 1 << 20
_OF_THE_VIEW = ("q", "in", "is", "sort", "down")
# `user@` or `user:password@` in an address as it was typed, where the password may hold any character.
_LOGIN = re.compile(r"^\s*(\w+:/+)?+(?:[^/:]*:(?!\d+/).*|[^/]*)@")


@dataclass(frozen=True, slots=True)
class Pager:
    """One page of a long list. Pages count from 1."""

    number: int
    size: int
    total: int = 0

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    @property
    def last(self) -> int:
        return max(1, -(-self.total // self.size))


def link(path: str, name: object = "", /, **parameters: object) -> str:
    """An address in this app. Parameters that are None or blank are left out, and a list is repeated."""
    query = urlencode(
        {key: value for key, value in parameters.items() if value not in (None, "")}, doseq=True
    )
    # A browser takes ".." for the folder above, however it is escaped. No table's name starts with "_".
    step = f"_{name}" if name in (".", "..") else str(name)
    return path + quote(step, safe="") + (f"?{query}" if query else "")


def _count(number: int, noun: str = "") -> str:
    return counted(number, noun) if noun else f"{number:,}"


def _share(part: int, whole: int) -> str:
    """Rounded, but never to all or nothing."""
    return f"{100 * (part > 0) if part in (0, whole) else min(max(round(100 * part / whole), 1), 99)}%"


def _local_time(moment: str, pattern: str = "%d %b %Y, %H:%M") -> str:
    return datetime.fromisoformat(moment).astimezone().strftime(pattern)


_TEMPLATES = Environment(
    loader=PackageLoader("sitesift.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.tests["own"] = lambda column: not column.id.startswith("_")  # not bookkeeping, such as `_page`
_TEMPLATES.filters["without_flag_advice"] = without_flag_advice
_TEMPLATES.globals["link"] = link
_TEMPLATES.filters["without_login"] = lambda address: _LOGIN.sub(r"\1", address)
_TEMPLATES.filters.update(host=host_of, counted=_count, share=_share, local_time=_local_time, text=as_text)


def workspace_of(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


def table_of(request: Request) -> Table:
    """By the `id` in the address, which outlasts a renaming, or else by name."""
    tables, name = workspace_of(request).tables(), request.path_params["name"].removeprefix("_")
    by_id = {table.id: table for table in tables.values()}
    if (table := by_id.get(request.query_params.get("id", ""), tables.get(name))) is None:
        raise HTTPException(404, f"There is no table '{name}'. It may have been renamed.")
    return table


def all_asked(request: Request) -> dict[str, list[str]]:
    return {name: request.query_params.getlist(name) for name in request.query_params}


def view_of(request: Request) -> dict[str, list[str]]:
    """A table's filter and sort, which go along to its columns and its downloads, and back."""
    return {name: values for name, values in all_asked(request).items() if name in _OF_THE_VIEW}


def number_in(request: Request, name: str, least: int = 0) -> int:
    text = request.query_params.get(name, "")
    return max(int(text), least) if text.isdecimal() and len(text) < 10 else least


def names_in(text: str) -> list[str]:
    """Those that commas part."""
    return list(filter(None, map(str.strip, text.split(","))))


def render(request: Request, template: str, code: int = 200, /, **values: Any) -> HTMLResponse:
    def here(**changes: object) -> str:
        return link(quote(request.scope["path"]), **(all_asked(request) | changes))

    workspace = workspace_of(request)
    frame = {
        "workspace": workspace,
        "asked": request.query_params,
        "here": here,
        "table_view": view_of(request),
    }
    if "tables" not in values:
        values["tables"] = workspace.tables()
    return HTMLResponse(_TEMPLATES.get_template(template).render(frame | values), code)


def see(address: str) -> Response:
    return RedirectResponse(address, 303)


def show_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    else:
        status, message = 400 if isinstance(error, SitesiftError) else 500, str(error)
    try:
        return render(request, "error.html", status, message=message)
    except SitesiftError:  # the tables themselves are what is damaged
        return render(request, "error.html", status, message=message, tables={})


def takes_form(view: Callable[[Request, QueryParams], Response]) -> Callable[[Request], Awaitable[Response]]:
    """Read the posted form, then run the view off the event loop."""

    async def endpoint(request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_FORM:
                raise HTTPException(413, "That form is over 1 MB. Shorten what you entered.")
        form = QueryParams(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
        return await run_in_threadpool(view, request, form)

    return endpoint
