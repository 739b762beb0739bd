"""Where a cell came from: the stored page, with its values outlined."""

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from sitesift.api.collection import Cell
from sitesift.errors import SitesiftError
from sitesift.extraction.schema import Location
from sitesift.models import Page
from sitesift.page.parse import parse
from sitesift.page.text import is_pdf, read_text, title
from sitesift.store import Store
from sitesift.store.rows import StoredPage
from sitesift.tables.query import Query, find_rows
from sitesift.web.marked_page import CHOSEN_ID, Mark, marked_page, plain_page
from sitesift.web.rendering import link, number_in, render, see, table_of, takes_form, workspace_of

# Following one of our own names to its column is all that the frame may do.
_SANDBOX = "allow-top-navigation-by-user-activation"
_FRAME_POLICY = (
    f"sandbox {_SANDBOX}; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


def cell(request: Request) -> Response:
    """From a table's cell to its place in a page."""
    table, workspace = table_of(request), workspace_of(request)
    found = find_rows(table, Query(), number_in(request, "row"), 1)
    column = request.query_params.get("column", "")
    if not found.numbers or column not in found.cells:
        raise HTTPException(404, "That cell is no longer in the table. Open the table again.")
    row = {key: cells[0] for key, cells in found.cells.items()}
    url, location = workspace.collection().origin(row, column)
    with Store.open(workspace.folder) as store:
        stored = store.page_at(url)
    if stored is None:
        raise HTTPException(404, "This row did not come from a stored page.")
    blank = next((c.name for c in table.columns if c.id == column and not row[column]), None)
    return see(link("/pages/", stored.id, cell=location and _key(location), blank=blank))


def inspect(request: Request) -> Response:
    return _inspect(request, None)


def _inspect(request: Request, error: str | None) -> Response:
    stored, page, cells = _located(request)
    chosen = next((c for c in cells if _key(c.location) == request.query_params.get("cell")), None)
    first = chosen or next(iter(cells), None)
    row = [c for c in cells if first and _row(c.location) == _row(first.location)]
    return render(
        request,
        "stored_page.html",
        400 if error else 200,
        stored=stored,
        title=read_text(page)[0] if is_pdf(page) else title(parse(page)),
        chosen=chosen,
        row=row,
        key=_key,
        sandbox=_SANDBOX,
        anchor=CHOSEN_ID,
        error=error,
    )


def frame(request: Request) -> Response:
    stored, page, cells = _located(request)
    chosen, plain = request.query_params.get("cell"), request.query_params.get("plain")
    marks = [
        Mark(
            c.location,
            c.column.name,
            link("/pages/", stored.id, cell=_key(c.location), plain=plain),
            "chosen" if _key(c.location) == chosen else "hidden" if c.column.hidden else "shown",
        )
        for c in cells
    ]
    html = plain_page(read_text(page)[1]) if is_pdf(page) else marked_page(parse(page), marks, not plain)
    return HTMLResponse(html, headers={"Content-Security-Policy": _FRAME_POLICY})


def name_column(request: Request, form: QueryParams) -> Response:
    """Rename the chosen cell's column, and show or hide it."""
    column, name = form.get("column", ""), form.get("name", "").strip()
    edit = {"hide": [column]} if "hide" in form else {"rename": {column: name}, "show": [column]}
    try:
        workspace_of(request).collection().edit_columns(form.get("table", ""), **edit)
    except SitesiftError as error:
        return _inspect(request, str(error))
    return see(link("/pages/", request.path_params["id"], **dict(request.query_params) | {"saved": 1}))


def _located(request: Request) -> tuple[StoredPage, Page, list[Cell]]:
    workspace = workspace_of(request)
    with Store.open(workspace.folder) as store:
        if (stored := store.page(min(request.path_params["id"], 2**62))) is None:
            raise HTTPException(404, "There is no such page in this collection.")
        page = store.load(stored)
    return stored, page, workspace.collection().locate(stored.url)


def _row(location: Location) -> str:
    return f"{location.table}.{location.row}"


def _key(location: Location) -> str:
    return f"{_row(location)}.{location.column}"


routes = [
    Route("/cell/{name:path}", cell),
    Route("/pages/{id:int}", inspect),
    Route("/pages/{id:int}", takes_form(name_column), methods=["POST"]),
    Route("/pages/{id:int}/frame", frame),
]
