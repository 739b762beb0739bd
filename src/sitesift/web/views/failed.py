"""The URLs that gave no page, with the reasons."""

from itertools import islice

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sitesift.store import Store
from sitesift.store.overview import failure_kinds
from sitesift.web.rendering import Pager, number_in, render, workspace_of

_FAILURES_A_PAGE = 50
_BY_CHOICE = ("repeat", "view", "trap")  # the crawl left these out, and nothing failed


def errors_by_kind(store: Store) -> dict[str, int]:
    return {kind: count for kind, count in failure_kinds(store).items() if kind not in _BY_CHOICE}


def failures(request: Request) -> Response:
    workspace, kind = workspace_of(request), request.query_params.get("kind") or None
    with Store.open(workspace.folder) as store:
        kinds, errors = failure_kinds(store), errors_by_kind(store)
        total = kinds.get(kind, 0) if kind else sum(errors.values())
        pager = Pager(number_in(request, "page", 1), _FAILURES_A_PAGE, total)
        listed = (failure for failure in store.failures(kind) if kind or failure.kind in errors)
        shown = list(islice(listed, pager.offset, pager.offset + pager.size))
        site, _ = workspace.maps.get()
        referrers = site.referrers if site else {}
        rows = [(failure, store.page(referrers.get(failure.url, 0))) for failure in shown]
    return render(request, "failed.html", kinds=kinds, errors=errors, kind=kind, rows=rows, pager=pager)


routes = [Route("/failed", failures)]
