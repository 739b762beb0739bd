"""Renaming, hiding and reordering a table's columns."""

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sitesift.errors import SitesiftError
from sitesift.tables.query import Query, find_rows
from sitesift.tables.table import Table
from sitesift.web.rendering import link, render, see, table_of, takes_form, workspace_of

_EXAMPLE_ROWS = 200


def editor(request: Request) -> Response:
    return _editor(request, table_of(request), None)


def _editor(request: Request, table: Table, error: str | None) -> Response:
    cells = find_rows(table, Query(), 0, _EXAMPLE_ROWS).cells
    examples = {key: next(filter(None, column), None) for key, column in cells.items()}
    return render(
        request,
        "columns.html",
        400 if error else 200,
        table=table,
        examples=examples,
        error=error,
    )


def save(request: Request, form: QueryParams) -> Response:
    table = table_of(request)
    before = {column.id: column for column in table.columns}
    names = {key: form.get(f"name:{key}", "").strip() for key in form.getlist("column") if key in before}
    shown = set(form.getlist("shown"))
    try:
        edited = (
            workspace_of(request)
            .collection()
            .edit_columns(
                table.name,
                rename={key: name for key, name in names.items() if name != before[key].name},
                hide=[key for key in names if key not in shown and not before[key].hidden],
                show=[key for key in names if key in shown and before[key].hidden],
                order=list(names) if list(names) != [key for key in before if key in names] else [],
                name=None if form.get("table", table.name) == table.name else form["table"].strip(),
            )
        )
    except SitesiftError as error:
        entered = table.relabelled((key, name, key not in shown) for key, name in names.items())
        return _editor(request, entered, str(error))
    return see(link("/tables/", edited.name))


routes = [
    Route("/columns/{name:path}", editor),
    Route("/columns/{name:path}", takes_form(save), methods=["POST"]),
]
