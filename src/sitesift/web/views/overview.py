"""Watching, stopping, resuming and refreshing a harvest."""

from dataclasses import asdict, dataclass, field
from typing import Any

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sitesift.errors import LoginError
from sitesift.store import Store, overview
from sitesift.store.verdict import Verdict, last_verdict
from sitesift.tables.fields.doubts import doubt_of
from sitesift.tables.fields.saved import saved_sites
from sitesift.web.rendering import render, see, takes_form, workspace_of
from sitesift.web.views.failed import errors_by_kind
from sitesift.web.views.start import page_limit, start_form
from sitesift.web.workspace import Workspace

_PLOT_POINTS = 80


@dataclass(frozen=True, slots=True)
class Status:
    pages: int = 0
    queued: int = 0
    failures: dict[str, int] = field(default_factory=dict)
    relevance: list[overview.Stretch] = field(default_factory=list)
    starts: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    logged_in: bool = False  # the crawl needs headers or cookies, which are never saved
    last_run: str | None = None
    verdict: Verdict | None = None
    doubts: int = 0  # of the sites' fields


def _status(workspace: Workspace) -> Status:
    if not workspace.exists:
        return Status()
    with Store.open(workspace.folder) as store:
        runs = store.runs()
        return Status(
            store.page_count(),
            overview.queued(store),
            errors_by_kind(store),
            overview.relevance_over_time(store, _PLOT_POINTS),
            store.setting("starts", []),
            store.setting("options", {}),
            bool(store.setting("logged_in")),
            runs[-1].started_at if runs else None,
            last_verdict(store),
            sum(bool(doubt_of(each)) for site in saved_sites(store) for each in site.fields),
        )


def home(request: Request) -> Response:
    workspace = workspace_of(request)
    running = workspace.busy  # asked first, so that a finished harvest is never shown with older figures
    status = _status(workspace)
    job, started = workspace.job, status.pages or status.queued
    if job and job.form and not running and (job.error or not started):
        workspace.job = None  # told once, after which the overview is as it was
        return start_form(request, job.form, job.error or f"No page could be stored. {status.verdict or ''}")
    if running or started:
        return render(request, "overview.html", status=status, running=running)
    return start_form(request)


def progress(request: Request) -> Response:
    """The live part of the overview; or nothing once the harvest has ended."""
    workspace = workspace_of(request)
    if not workspace.busy:
        return Response(status_code=204)
    return render(request, "progress.html", status=_status(workspace), running=True, tables={})


def saving(request: Request) -> Response:
    step = workspace_of(request).saving
    return JSONResponse(asdict(step) if step else None)


def go_on(request: Request, form: QueryParams) -> Response:
    """Run the last harvest again: to resume it, to refresh it, or to make tables of imported pages."""
    workspace = workspace_of(request)
    status = _status(workspace)
    if "tables" in form:
        workspace.start((), {})
    elif status.logged_in:
        raise LoginError("This site needs a login, which is not saved. Run sitesift harvest with it again.")
    else:
        limit = {"max_pages": page_limit(form)} if "max_pages" in form else {}
        if "refresh" in form:
            workspace.start((), {"refresh": True, **limit})
        else:
            workspace.start(status.starts, status.options | limit)
    return see("/")


def stop(request: Request) -> Response:
    if job := workspace_of(request).job:
        job.stop.set()
    return see("/")


routes = [
    Route("/", home),
    Route("/progress", progress),
    Route("/saving", saving),
    Route("/resume", takes_form(go_on), methods=["POST"]),
    Route("/stop", stop, methods=["POST"]),
]
