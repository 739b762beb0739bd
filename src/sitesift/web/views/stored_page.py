"""Where a cell came from: the stored page, with its values outlined; and columns made from its text."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from sitesift.api.collection import Cell
from sitesift.api.columns import RenameError, edit_columns, preview_column
from sitesift.errors import SitesiftError
from sitesift.extraction.schema import Location
from sitesift.models import Page
from sitesift.page.parse import parse
from sitesift.page.text import is_pdf, read_text, title
from sitesift.store import Store
from sitesift.store.rows import StoredPage
from sitesift.tables.query import row_with_key
from sitesift.tables.table import Table
from sitesift.web.marked_page import Mark, marked_page, path_of_element, plain_page
from sitesift.web.rendering import link, number_in, render, see, table_of, takes_form, workspace_of
from sitesift.web.row_in_page import find_row, page_of

# No script runs in the frame. The page around it may look in, and our own names lead to their columns.
_SANDBOX = "allow-same-origin allow-top-navigation-by-user-activation"
_FRAME_POLICY = (
    f"sandbox {_SANDBOX}; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)
_NO_ROW = "none"
_UNNAMED = "selected text"  # a preview comes before the user has chosen a name


def cell(request: Request) -> Response:
    """From a table's cell to its place in a page."""
    table, workspace, asked = table_of(request), workspace_of(request), request.query_params
    row = row_with_key(table, asked.get("key", ""), number_in(request, "row"))
    column = asked.get("column", "")
    if row is None or column not in row:
        raise HTTPException(404, "That cell is no longer in the table. Open the table again.")
    blank = next((each.name for each in table.columns if each.id == column and not row[column]), None)
    with Store.open(workspace.folder) as store:
        stored = store.page_at(page_of(row, column))
    if stored is None:
        raise HTTPException(404, "This row did not come from a stored page.")
    record, holder = find_row(row, column, workspace.collection().locate(stored.url))
    place = _key(holder.location) if holder else _row(record[0].location) if record else _NO_ROW
    return see(link("/pages/", stored.id, cell=place, blank=blank))


def inspect(
    request: Request, error: str = "", new_column: Mapping[str, str] | None = None, question: str = ""
) -> Response:
    stored, page, cells = _located(request)
    chosen = next((c for c in cells if _key(c.location) == request.query_params.get("cell")), None)
    tables = workspace_of(request).tables()
    row = _in_table_order(_row_asked_for(request, cells), tables)
    return render(
        request,
        "stored_page.html",
        400 if error else 200,
        stored=stored,
        title=read_text(page)[0] if is_pdf(page) else title(parse(page)),
        chosen=chosen,
        row=row,
        tables=tables,
        has_values=bool(cells),
        key=_key,
        sandbox=_SANDBOX,
        error=error,
        question=question,
        new_column=new_column or {},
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


def preview(request: Request) -> Response:
    """What a column of the selected text would hold. The page's script puts this beside the frame."""
    where = _where(request, request.query_params)
    try:
        example = request.query_params.get("example", "")
        column = preview_column(workspace_of(request).folder, _UNNAMED, example=example, **where)
    except SitesiftError as error:
        return render(request, "preview.html", 400, column=None, error=str(error), tables={})
    return render(request, "preview.html", column=column, url=where["page"], error="", tables={})


def save_column(request: Request, form: QueryParams) -> Response:
    """Make a column of the selected text; or rename the chosen cell's column, and show or hide it."""
    workspace, column = workspace_of(request), form.get("column", "")
    try:
        with workspace.correcting() as on_progress:
            edit = partial(edit_columns, workspace.folder, on_progress=on_progress)
            if "example" in form:
                name, field = form.get("new", "").strip(), request.query_params.get("field")
                may_rename = "rename" in form or name == field
                table = edit(examples={name: form["example"]}, may_rename=may_rename, **_where(request, form))
                return see("/fields" if name == field else link("/tables/", table, new=name))
            if "hide" in form:
                edit(form.get("table"), hide=[column])
            else:
                edit(form.get("table"), rename={column: form.get("name", "")}, show=[column])
    except RenameError as question:
        return inspect(request, "", form, str(question))
    except SitesiftError as error:
        return inspect(request, str(error), form if "example" in form else None)
    return see(link("/pages/", request.path_params["id"], **dict(request.query_params) | {"saved": 1}))


def _where(request: Request, form: QueryParams) -> dict[str, Any]:
    """The page and the place meant, since a page may show the same text twice.

    A selection is `ELEMENT:TIMES_BEFORE`. Anything else is a place that a preview offered.
    """
    (stored, page), at = _stored(request), form.get("at", "")
    if selection := re.fullmatch(r"(\d{1,9})(?::(\d{1,6}))?", at):
        path = path_of_element(parse(page), int(selection[1]))
        at = f"{path}::text({selection[2]})" if path and selection[2] else path
    return {"page": stored.url, "at": at}


def _stored(request: Request) -> tuple[StoredPage, Page]:
    with Store.open(workspace_of(request).folder) as store:
        if (stored := store.page(min(request.path_params["id"], 2**62))) is None:
            raise HTTPException(404, "There is no such page in this collection.")
        return stored, store.load(stored)


def _located(request: Request) -> tuple[StoredPage, Page, list[Cell]]:
    stored, page = _stored(request)
    return stored, page, workspace_of(request).collection().locate(stored.url)


def _row_asked_for(request: Request, cells: list[Cell]) -> list[Cell]:
    """`cell` names a cell or just a row. Without it, the first row."""
    asked = request.query_params.get("cell") or (_row(cells[0].location) if cells else "")
    return [each for each in cells if f"{asked}.".startswith(f"{_row(each.location)}.")]


def _in_table_order(row: list[Cell], tables: Mapping[str, Table]) -> list[Cell]:
    table = tables.get(row[0].table) if row else None
    places = {column.name: place for place, column in enumerate(table.columns if table else ())}
    return sorted(row, key=lambda cell: places.get(cell.column.name, len(places)))


def _row(location: Location) -> str:
    return f"{location.table}.{location.row}"


def _key(location: Location) -> str:
    return f"{_row(location)}.{location.column}"


routes = [
    Route("/cell/{name:path}", cell),
    Route("/pages/{id:int}", inspect),
    Route("/pages/{id:int}", takes_form(save_column), methods=["POST"]),
    Route("/pages/{id:int}/frame", frame),
    Route("/pages/{id:int}/preview", preview),
]
