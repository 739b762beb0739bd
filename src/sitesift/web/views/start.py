"""The form that starts a harvest."""

import re
from collections.abc import Mapping
from typing import Any

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sitesift.errors import InputError, SitesiftError
from sitesift.urls import typed_url
from sitesift.web.rendering import names_in, render, see, takes_form, workspace_of

# What the form calls the flags that the library's messages name.
_LABELS = {
    "--like": "Example page",
    "--topic": "Topic",
    "--max-pages": "Page limit",
    "--fields": "Columns you want",
    "--example": "Example values",
    "--form": "Search form values",
}


def start_form(request: Request, entered: Mapping[str, str] | None = None, error: str = "") -> Response:
    error = re.sub(
        r"--[\w-]+", lambda flag: f"“{_LABELS[flag[0]]}”" if flag[0] in _LABELS else flag[0], error
    )
    code = 400 if request.method == "POST" else 200
    return render(request, "start.html", code, entered=entered or {}, error=error)


def start(request: Request, form: QueryParams) -> Response:
    try:
        url, like = form.get("url", "").strip(), form.get("like", "").strip()
        options: dict[str, Any] = {"topic": form.get("topic", "").strip(), "max_pages": page_limit(form)}
        if like:
            options["like"] = typed_url(like)
        if fields := names_in(form.get("fields", "")):
            options["fields"] = fields
        if values := _pairs(form, "form"):
            options["form"] = [f"{name}={value}" for name, value in values]
        for name, value in _pairs(form, "examples"):
            options.setdefault("examples", {}).setdefault(name, []).append(value)
        workspace_of(request).start([typed_url(url or like)], options, form)
    except SitesiftError as error:
        return start_form(request, form, str(error))
    return see("/")


def page_limit(form: QueryParams) -> int | None:
    text = form.get("max_pages", "").strip()
    if text and not (text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise InputError("The page limit must be a whole number, 1 or more. Leave it blank for the default.")
    return int(text) if text else None


def _pairs(form: QueryParams, field: str) -> list[tuple[str, str]]:
    """From a NAME=VALUE on each line."""
    lines = [line.partition("=") for line in form.get(field, "").splitlines() if line.strip()]
    if odd := [name for name, equals, _ in lines if not (equals and name.strip())]:
        raise InputError(f"Write each line as name=value. '{odd[0]}' is not.")
    return [(name.strip(), value.strip()) for name, _, value in lines]


routes = [Route("/harvest", start_form), Route("/harvest", takes_form(start), methods=["POST"])]
