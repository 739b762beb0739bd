"""What each site gives for each of the fields that were asked for, and correcting that."""

from dataclasses import replace

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sitesift.api.fields import blank_field, list_fields, pin_field, unpin_field
from sitesift.errors import SitesiftError
from sitesift.store import Store
from sitesift.tables.fields.doubts import doubt_of, doubtful_first
from sitesift.web.rendering import Pager, link, number_in, render, see, takes_form, workspace_of

_SITES_A_PAGE = 50
_MOST_CARDS = 6


def fields(request: Request, error: str = "") -> Response:
    """Each doubtful field gets a card with its candidates, and so does the one that was clicked."""
    workspace, asked = workspace_of(request), request.query_params
    sites = doubtful_first(list_fields(workspace.folder)) if "fields" in _table_ids(request) else []
    pager = replace(Pager(number_in(request, "page", 1), _SITES_A_PAGE), total=len(sites))
    every = [(site, field) for site in sites for field in site.fields]
    chosen = [
        pair for pair in every if (pair[0].site, pair[1].name) == (asked.get("site"), asked.get("field"))
    ]
    # A wrong value does more harm than a blank.
    doubtful = sorted((pair for pair in every if doubt_of(pair[1])), key=lambda pair: not pair[1].column)
    cards = chosen or doubtful[:_MOST_CARDS]
    with Store.open(workspace.folder) as store:
        pages = {site.site: store.page_at(site.page) for site, _ in cards}
    return render(
        request,
        "fields.html",
        400 if error else 200,
        sites=sites[pager.offset : pager.offset + pager.size],
        pager=pager,
        cards=cards,
        is_chosen=bool(chosen),
        doubts=len(doubtful),
        doubt_of=doubt_of,
        pages=pages,
        error=error,
    )


def correct(request: Request, form: QueryParams) -> Response:
    workspace = workspace_of(request)
    where = workspace.folder, form.get("site", ""), form.get("field", "")
    try:
        with workspace.correcting() as on_progress:
            if "blank" in form:
                blank_field(*where, on_progress=on_progress)
            elif "unpin" in form:
                unpin_field(*where, on_progress=on_progress)
            else:
                pin_field(*where, column=form.get("column", ""), on_progress=on_progress)
    except SitesiftError as error:
        return fields(request, str(error))
    return see(link("/fields", saved=f"{where[2]} of {where[1]}"))


def _table_ids(request: Request) -> list[str]:
    return [table.id for table in workspace_of(request).tables().values()]


routes = [Route("/fields", fields), Route("/fields", takes_form(correct), methods=["POST"])]
