"""What each refresh changed."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sitesift.tables.update.changes import ChangeList
from sitesift.web.rendering import Pager, number_in, render, workspace_of
from sitesift.web.views.tables import download

_CHANGES_A_PAGE = 50


def changes(request: Request) -> Response:
    lists = workspace_of(request).collection().changes()
    chosen = _chosen(request, lists)
    pager = Pager(number_in(request, "page", 1), _CHANGES_A_PAGE, chosen.count() if chosen is not None else 0)
    rows = chosen.read(pager.offset, pager.size) if chosen is not None else []
    return render(request, "changes.html", lists=lists, chosen=chosen, rows=rows, pager=pager)


def download_changes(request: Request) -> Response:
    if (chosen := _chosen(request, workspace_of(request).collection().changes())) is None:
        raise HTTPException(404, "There is no list of changes yet. Refresh the harvest first.")
    return download([chosen.table], f"changes {chosen.path.stem}", "csv")


def _chosen(request: Request, lists: list[ChangeList]) -> ChangeList | None:
    number = number_in(request, "list")
    return next((each for each in lists if number in (0, each.number)), None)


routes = [Route("/changes", changes), Route("/changes/download", download_changes)]
