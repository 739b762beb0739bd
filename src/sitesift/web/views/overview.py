"""Starting, watching, stopping and resuming a harvest."""

from dataclasses import dataclass, field
from typing import Any

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sitesift.crawler.options import CrawlOptions
from sitesift.errors import SitesiftError
from sitesift.store import Store, overview
from sitesift.urls import typed_url
from sitesift.web.rendering import render, see, takes_form, workspace_of
from sitesift.web.workspace import Workspace

_PLOT_POINTS = 80
_NOT_ERRORS = ("repeat", "trap")  # the crawl left these out by choice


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

    @property
    def budget_spent(self) -> bool:
        budget = CrawlOptions(**self.options).budget
        return budget is not None and self.pages >= budget


def _status(workspace: Workspace) -> Status:
    if not workspace.exists:
        return Status()
    with Store.open(workspace.folder) as store:
        runs = store.runs()
        return Status(
            store.page_count(),
            overview.queued(store),
            {kind: n for kind, n in overview.failure_kinds(store).items() if kind not in _NOT_ERRORS},
            overview.relevance_over_time(store, _PLOT_POINTS),
            store.setting("starts", []),
            store.setting("options", {}),
            bool(store.setting("logged_in")),
            runs[-1].started_at if runs else None,
        )


def home(request: Request) -> Response:
    workspace = workspace_of(request)
    running = workspace.busy  # asked first, so that a finished harvest is never shown with older figures
    status = _status(workspace)
    if running or status.pages or status.queued:
        return render(request, "overview.html", status=status, running=running)
    job = workspace.job
    entered = {"url": job.urls[0], **job.options} if job and job.urls else {}
    reasons = " ".join(job.result.notes) if job and job.result else ""
    error = job and (job.error or f"No page could be stored. {reasons}")
    return render(request, "start.html", entered=entered, error=error)


def progress(request: Request) -> Response:
    """The live part of the overview; or nothing once the harvest has ended."""
    workspace = workspace_of(request)
    if not workspace.busy:
        return Response(status_code=204)
    return render(request, "progress.html", status=_status(workspace), running=True, tables={})


def new_harvest(request: Request) -> Response:
    return render(request, "start.html", entered={}, error=None)


def start(request: Request, form: QueryParams) -> Response:
    try:
        url, like = form.get("url", "").strip(), form.get("like", "").strip()
        options: dict[str, Any] = {"topic": form.get("topic", "").strip(), "max_pages": _page_limit(form)}
        if like:
            options["like"] = typed_url(like)
        workspace_of(request).start([typed_url(url or like)], options)
    except SitesiftError as error:
        return render(request, "start.html", 400, entered=form, error=str(error))
    return see("/")


def go_on(request: Request, form: QueryParams) -> Response:
    """Run the last harvest again: to resume it, to refresh it, or to make tables of imported pages."""
    workspace = workspace_of(request)
    status = _status(workspace)
    if status.logged_in:
        raise SitesiftError(
            "This site needs a login, which is not saved. Run sitesift harvest with it again."
        )
    options = dict(status.options)
    if "max_pages" in form:
        options["max_pages"] = _page_limit(form)
    if "refresh" in form:
        options["refresh"] = True
    workspace.start(status.starts, options)
    return see("/")


def stop(request: Request) -> Response:
    if job := workspace_of(request).job:
        job.stop.set()
    return see("/")


def _page_limit(form: QueryParams) -> int | None:
    text = form.get("max_pages", "").strip()
    if text and not (text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise SitesiftError(
            "The page limit must be a whole number, 1 or more. Leave it blank for the default."
        )
    return int(text) if text else None


routes = [
    Route("/", home),
    Route("/progress", progress),
    Route("/harvest", new_harvest),
    Route("/harvest", takes_form(start), methods=["POST"]),
    Route("/resume", takes_form(go_on), methods=["POST"]),
    Route("/stop", stop, methods=["POST"]),
]
