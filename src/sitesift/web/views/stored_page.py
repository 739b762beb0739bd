"""Where a cell came from: the stored page, with its values outlined."""

from collections.abc import Mapping

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from sitesift.api.collection import Cell
from sitesift.errors import SitesiftError
from sitesift.extraction.schema import Location
from sitesift.models import Page, RawCell
from sitesift.page.parse import parse
from sitesift.page.text import is_pdf, read_text, title
from sitesift.store import Store
from sitesift.store.rows import StoredPage
from sitesift.tables.query import row_with_key
from sitesift.tables.update.assembly import LIST_PAGE
from sitesift.tables.update.joins import LISTED
from sitesift.web.marked_page import Mark, marked_page, plain_page
from sitesift.web.rendering import link, number_in, render, see, table_of, takes_form, workspace_of

# No script runs in the frame. The page around it may look in, and our own names lead to their columns.
_SANDBOX = "allow-same-origin allow-top-navigation-by-user-activation"
_FRAME_POLICY = (
    f"sandbox {_SANDBOX}; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)
_NO_ROW = "none"


def cell(request: Request) -> Response:
    """From a table's cell to its place in a page."""
    table, workspace, asked = table_of(request), workspace_of(request), request.query_params
    row, column = (
        row_with_key(table, asked.get("key", ""), number_in(request, "row")),
        asked.get("column", ""),
    )
    if row is None or column not in row:
        raise HTTPException(404, "That cell is no longer in the table. Open the table again.")
    blank = next((each.name for each in table.columns if each.id == column and not row[column]), None)
    with Store.open(workspace.folder) as store:
        stored = store.page_at(str(row[LIST_PAGE.id if column.startswith(LISTED) else "_page"]))
    if stored is None:
        raise HTTPException(404, "This row did not come from a stored page.")
    record = _record_of(row, workspace.collection().locate(stored.url))
    # Where the item's own page was not fetched, its list gives the value under another id.
    holders = sorted(
        (each for each in record if each.location.value == row[column]),
        key=lambda each: each.column.id != column.removeprefix(LISTED),
    )
    place = _key(holders[0].location) if holders else _row(record[0].location) if record else _NO_ROW
    return see(link("/pages/", stored.id, cell=place, blank=blank))


def _record_of(row: Mapping[str, RawCell], cells: list[Cell]) -> list[Cell]:
    """The page's cells that make this row. None do where the item has left the page."""
    records: dict[str, list[Cell]] = {}
    for each in cells:
        records.setdefault(_row(each.location), []).append(each)

    def agreement(record: list[Cell]) -> int:
        return sum(each.location.value in row.values() for each in record)

    row = {LISTED + key: each for key, each in row.items()} | dict(row)
    # A joined row has the key of the item's own page, so in the list it is known by all that it says.
    alike = (
        record
        for record in records.values()
        if (shared := [each for each in record if LISTED + each.column.id in row])
        and all(each.location.value == row[LISTED + each.column.id] for each in shared)
    )
    return max(alike, key=agreement, default=[])


def inspect(request: Request) -> Response:
    return _inspect(request, None)


def _inspect(request: Request, error: str | None) -> Response:
    stored, page, cells = _located(request)
    chosen = next((c for c in cells if _key(c.location) == request.query_params.get("cell")), None)
    row = _row_asked_for(request, cells)
    return render(
        request,
        "stored_page.html",
        400 if error else 200,
        stored=stored,
        title=read_text(page)[0] if is_pdf(page) else title(parse(page)),
        chosen=chosen,
        row=row,
        has_values=bool(cells),
        key=_key,
        sandbox=_SANDBOX,
        error=error,
    )


def frame(request: Request) -> Response:
    stored, page, cells = _located(request)
    chosen, plain = request.query_params.get("cell"), request.query_params.get("plain")
    row = {_key(each.location) for each in _row_asked_for(request, cells)}
    marks = [
        Mark(
            c.location,
            c.column.name,
            link("/pages/", stored.id, cell=_key(c.location), plain=plain),
            "chosen" if _key(c.location) == chosen else "hidden" if c.column.hidden else "shown",
            _key(c.location) in row,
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


def _row_asked_for(request: Request, cells: list[Cell]) -> list[Cell]:
    """`cell` names a cell or just a row. Without it, the first row."""
    asked = request.query_params.get("cell") or (_row(cells[0].location) if cells else "")
    return [each for each in cells if f"{asked}.".startswith(f"{_row(each.location)}.")]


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
