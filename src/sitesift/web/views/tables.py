"""A table's rows, and downloads."""

import tempfile
from dataclasses import replace
from importlib.util import find_spec
from itertools import zip_longest
from pathlib import Path

from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from sitesift.cells.values import read_cells
from sitesift.errors import InputError, SitesiftError
from sitesift.export.files import file_name
from sitesift.export.formats import write
from sitesift.tables.query import RELATIONS, Condition, Query, find_rows, queried
from sitesift.tables.table import Field, RawBatch, Table, TableColumn
from sitesift.web.rendering import Pager, number_in, render, table_of, workspace_of

_ROWS_A_PAGE = 50
_CELL_CHARACTERS = 200
_MEDIA_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl",
    "parquet": "application/vnd.apache.parquet",
    "sqlite": "application/vnd.sqlite3",
}


def rows(request: Request) -> Response:
    table, query = table_of(request), _query(request)
    pager, problem = Pager(number_in(request, "page", 1), _ROWS_A_PAGE), None
    try:
        found = find_rows(table, query, pager.offset, pager.size)
    except SitesiftError as error:
        found, problem = find_rows(table, replace(query, conditions=()), pager.offset, pager.size), str(error)
    cells = zip(*(_displayed(column, found.cells) for column in table.shown), strict=True)
    return render(
        request,
        "table.html",
        table=table,
        query=query,
        rows=list(zip(found.numbers, found.cells["_key"], cells, strict=False)),
        pager=replace(pager, total=found.total),
        problem=problem,
        relations=RELATIONS,
        has_parquet=find_spec("pyarrow") is not None,
    )


def _query(request: Request) -> Query:
    """Each condition is a `q`, an `in` and an `is`. The blank form's is left out."""
    asked = request.query_params
    given = zip_longest(asked.getlist("q"), asked.getlist("in"), asked.getlist("is"), fillvalue="")
    conditions = [
        Condition(value, column, relation or "contains")
        for value, column, relation in given
        if value.strip() or (column and relation in ("is", "is not"))
    ]
    return Query(conditions, asked.get("sort", ""), "down" in asked)


def _displayed(column: TableColumn, batch: RawBatch) -> list[tuple[str, object]]:
    """Each cell's text, and its currency or unit. One with wording, as in "From €5", is as written."""
    cells, *beside = read_cells(batch[column.id], column.type)
    companions, blanks = dict(zip(column.type.companions, beside, strict=True)), [None] * len(cells)
    texts = map(Field(column.name, column.type.kind, column).display, cells)
    units = companions.get("_currency") or companions.get("_unit") or blanks
    parts = zip(texts, units, companions.get("_text", blanks), strict=True)
    return [(str(worded or text)[:_CELL_CHARACTERS], not worded and unit) for text, unit, worded in parts]


def download_table(request: Request) -> Response:
    table = queried(table_of(request), _query(request))
    return download([table], table.name, request.query_params.get("format", "csv"))


def download_workbook(request: Request) -> Response:
    workspace = workspace_of(request)
    if not (tables := workspace.tables()):
        raise HTTPException(404, "There are no tables yet. Harvest a site first.")
    return download(list(tables.values()), workspace.folder.name, "xlsx")


def download(tables: list[Table], name: str, format: str) -> Response:
    if format not in _MEDIA_TYPES:
        raise InputError(f"There is no format '{format}'. Choose from {', '.join(_MEDIA_TYPES)}.")
    scratch = tempfile.TemporaryDirectory()  # also removed when collected, should the browser hang up
    path = Path(scratch.name, f"download.{format}")
    write(tables, path, format)
    return FileResponse(
        path,
        media_type=_MEDIA_TYPES[format],
        filename=f"{file_name(name)}.{format}",
        background=BackgroundTask(scratch.cleanup),
    )


routes = [
    Route("/tables/{name:path}", rows),
    Route("/download", download_workbook),
    Route("/download/{name:path}", download_table),
]
