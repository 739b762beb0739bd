"""The URLs that gave no page, with the reasons."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sitesift.store import Store
from sitesift.store.overview import failure_kinds
from sitesift.web.rendering import Pager, number_in, render, workspace_of

_FAILURES_A_PAGE = 50


def failures(request: Request) -> Response:
    kind = request.query_params.get("kind")
    with Store.open(workspace_of(request).folder) as store:
        kinds = failure_kinds(store)
        total = kinds.get(kind, 0) if kind else sum(kinds.values())
        pager = Pager(number_in(request, "page", 1), _FAILURES_A_PAGE, total)
        shown = list(store.failures(kind or None, pager.offset, pager.size))
    return render(request, "failed.html", kinds=kinds, kind=kind, failures=shown, pager=pager)


routes = [Route("/failed", failures)]
