"""Renaming, hiding, reordering, typing, splitting and merging a table's columns."""

from difflib import SequenceMatcher
from typing import Any

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sitesift.api.columns import Merge, Split, edit_columns, list_columns, preview_reshape
from sitesift.cells.types import USER_TYPES
from sitesift.errors import SitesiftError
from sitesift.tables.extras import EXTRAS
from sitesift.tables.query import Query, find_rows
from sitesift.tables.table import Table
from sitesift.web.rendering import link, names_in, render, see, table_of, takes_form, view_of, workspace_of

_EXAMPLE_ROWS = 200


def editor(request: Request, form: QueryParams | None = None, error: str = "") -> Response:
    """With a form that was refused, it is shown again as it was filled in."""
    table = table_of(request)
    cells = find_rows(table, Query(), 0, _EXAMPLE_ROWS).cells
    examples = {key: next(filter(None, column), None) for key, column in cells.items()}
    own = {column.id: column for column in table.columns if not column.id.startswith("_")}
    columns = [own[key] for key in (form.getlist("column") if form else own) if key in own]
    listed = list_columns(workspace_of(request).folder, table.id)[table.name]
    return render(
        request,
        "columns.html",
        400 if error else 200,
        form=form or {},
        error=error,
        table=table,
        columns=columns,
        extras=[column for column in table.columns if column.id in EXTRAS],
        added={column.name for column in listed if column.added},
        examples=examples,
        types=USER_TYPES,
    )


def preview(request: Request) -> Response:
    """What the form's split or merge would give. Its parts need no names yet."""
    table, asked = table_of(request), dict(request.query_params)
    asked["parts"] = asked["parts"] if len(names_in(asked.get("parts", ""))) > 1 else "part_1, part_2"
    asked["merged"] = asked.get("merged", "").strip() or "merged"
    changes = _reshaping(QueryParams(asked))
    reshaped, error = None, ""
    try:
        for change in changes.values():
            reshaped = preview_reshape(workspace_of(request).folder, table.id, change)
    except SitesiftError as refusal:
        error = str(refusal)
    taken = 2 if "merge" in changes else 1
    return render(request, "reshaped.html", reshaped=reshaped, taken=taken, error=error, tables={})


def save(request: Request, form: QueryParams) -> Response:
    table, workspace = table_of(request), workspace_of(request)
    try:
        if "split" in (changes := _reshaping(form)):
            preview_reshape(workspace.folder, table.id, changes["split"])  # refuses one that splits nothing
        with workspace.correcting() as on_progress:
            name = edit_columns(
                workspace.folder, table.id, **_edits(table, form), **changes, on_progress=on_progress
            )
    except SitesiftError as error:
        return editor(request, form, str(error))
    return see(link("/tables/", name, **view_of(request)))


def _edits(table: Table, form: QueryParams) -> dict[str, Any]:
    """Only what differs from the form as it was loaded, so that an older tab undoes nothing."""
    removed = [column.id for column in table.columns if f"remove:{column.id}" in form]
    kept = [column.id for column in table.columns if column.id not in removed]
    present = [key for key in kept if not key.startswith("_")]

    def changed(field: str) -> dict[str, str]:
        pairs = ((key, form.get(f"{field}:{key}", "").strip()) for key in kept)
        return {key: value for key, value in pairs if value != form.get(f"was {field}:{key}", "")}

    order = with_moves(present, form.getlist("was column"), form.getlist("column"))
    return {
        "remove": removed,
        "rename": changed("name"),
        "hide": [key for key, ticked in changed("shown").items() if not ticked],
        "show": [key for key, ticked in changed("shown").items() if ticked],
        "types": {key: kind or None for key, kind in changed("type").items()},
        "order": order if order != present else [],
        "name": form.get("table") if form.get("table") != form.get("was table") else None,
    }


def with_moves(present: list[str], before: list[str], after: list[str]) -> list[str]:
    """`present`, with the moves that turned `before` into `after`."""
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    moved = set(after).difference(*(after[start : start + size] for _, start, size in blocks))
    order, place = [key for key in present if key not in moved], 0
    for key in after:
        if key in moved and key in present:
            order.insert(place, key)
        place = order.index(key) + 1 if key in order else place
    return order


def _reshaping(form: QueryParams) -> dict[str, Any]:
    edits: dict[str, Any] = {}
    if column := form.get("split"):
        edits["split"] = Split(column, form.get("separator") or " ", names_in(form.get("parts", "")))
    if columns := list(filter(None, (form.get("first"), form.get("second")))):
        edits["merge"] = Merge(columns, form.get("merged", "").strip())
    return edits


routes = [
    Route("/reshaped/{name:path}", preview),
    Route("/columns/{name:path}", editor),
    Route("/columns/{name:path}", takes_form(save), methods=["POST"]),
]
