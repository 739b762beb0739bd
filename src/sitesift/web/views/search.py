"""Search, with snippets."""

from dataclasses import replace

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sitesift.api.search import search
from sitesift.web.rendering import Pager, number_in, render, workspace_of

_HITS_A_PAGE = 10


def results(request: Request) -> Response:
    query = request.query_params.get("q", "").strip()
    pager, found = Pager(number_in(request, "page", 1), _HITS_A_PAGE), None
    if query:
        found = search(workspace_of(request).folder, query, limit=pager.size, offset=pager.offset)
        pager = replace(pager, total=found.total)
    return render(request, "search.html", query=query, found=found, pager=pager)


routes = [Route("/search", results)]
