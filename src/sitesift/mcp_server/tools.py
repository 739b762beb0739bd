"""The tools. Their signatures and docstrings are what the agent is told."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import anyio
from mcp.server.mcpserver import Context
from pydantic import Field

import sitesift
from sitesift.api.fields import blank_field, list_fields, pin_field, unpin_field
from sitesift.cells.types import USER_TYPES
from sitesift.crawler.starts import default_folder
from sitesift.errors import InputError, NoDataError
from sitesift.extraction.edits import find
from sitesift.mcp_server.answers import items_from, rows_of, shortened, text_from
from sitesift.mcp_server.columns import columns_of, field_of, fields_of
from sitesift.mcp_server.filters import condition_of
from sitesift.mcp_server.workspace import Workspace
from sitesift.models import Progress
from sitesift.tables.fields.doubts import doubt_of, doubtful_first
from sitesift.tables.query import Condition, Query, find_rows
from sitesift.tables.table import Table
from sitesift.wording import counted, listed, without_flag_advice

DEFAULT_PAGES = 100
_MOST_ROWS = 1000
_PROGRESS_SECONDS = 0.5

Answer: TypeAlias = dict[str, Any]
Url: TypeAlias = Annotated[str, Field(description="An http(s) URL, or a saved page in the server's folder")]
Offset: TypeAlias = Annotated[int, Field(ge=0, description="Where to go on from, as the last answer said")]
Links: TypeAlias = Annotated[bool, Field(description="False leaves out addresses and pictures: often half")]
Limit: TypeAlias = Annotated[int, Field(ge=1, description="At most this many; fewer if they do not fit")]
Columns: TypeAlias = Annotated[Sequence[str], Field(description="Only these columns")]
Fields: TypeAlias = Annotated[Sequence[str], Field(description='The columns you want, as ["title", "price"]')]
TableName: TypeAlias = Annotated[str, Field(description="By default, the main table")]
Names: TypeAlias = dict[str, str] | None
Filters: TypeAlias = Annotated[
    Sequence[str],
    Field(description='All must hold: ["price < 50", "metal != iron", "title contains lamp", "sku != \'\'"]'),
]
Examples: TypeAlias = Annotated[
    dict[str, str] | None, Field(description='Column names with a value from a page, as {"price": "£51.77"}')
]


class Tools:
    def __init__(self, workspace: Workspace, *, public_only: bool) -> None:
        self._workspace, self._public_only = workspace, public_only
        # A cancelled harvest takes a moment to wind up, and the next call waits for that.
        self._writing: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)
        self._recent: Callable[[str], list[Any]] = lru_cache(maxsize=8)(lambda _: [])

    def read(self, url: Url, offset: Offset = 0, links: Links = True) -> str:
        """One page or PDF as Markdown, without its menus."""
        source = self._workspace.source(url)
        page = self._continued(
            partial(sitesift.read, source, links=links, public_only=self._public_only), offset
        )
        return text_from(
            "\n\n".join(filter(None, (page.markdown, page.warning and f"[{page.warning}]"))), offset
        )

    def extract(
        self,
        url: Url,
        fields: Fields = (),
        examples: Examples = None,
        table: str = "",
        columns: Columns = (),
        offset: Offset = 0,
        limit: Limit = 50,
    ) -> Answer:
        """The rows of one page's list, table or grid, with no selectors. For many pages, use harvest."""
        options: dict[str, Any] = {"fields": fields, "examples": examples, "public_only": self._public_only}
        result = self._continued(partial(sitesift.extract, self._workspace.source(url), **options), offset)
        chosen = _table(result.tables, table)
        answer = rows_of(
            chosen,
            islice(chosen, offset, offset + min(limit, _MOST_ROWS)),
            offset,
            limit,
            len(chosen),
            columns,
        )
        return answer | {"tables": _sizes(result.tables), "notes": _notes(result.notes)}

    async def harvest(
        self,
        context: Context[Any, Any],
        url: Annotated[str | list[str], Field(description="Where to start; none to resume or refresh")] = "",
        collection: Annotated[str, Field(description="Its name; by default, after the site")] = "",
        max_pages: Annotated[int, Field(ge=1, description="In all, counting earlier calls")] = DEFAULT_PAGES,
        topic: Annotated[str | None, Field(description="A few words; pages about this come first")] = None,
        include: Annotated[Sequence[str], Field(description="Only URLs that match these regexes")] = (),
        fields: Fields = (),
        examples: Examples = None,
        refresh: Annotated[bool, Field(description="Visit stored pages again, and list changes")] = False,
    ) -> Answer:
        """Crawl a site into a collection, with tables for `rows` and an index for `search`."""
        given = [url] if isinstance(url, str) else url
        sources = [self._workspace.source(each) for each in given if each]
        urls = [source for source in sources if isinstance(source, str)]
        name = collection or (default_folder(urls[0]).name if urls else "pages")
        stop, steps, last = threading.Event(), 0, 0.0
        token = anyio.lowlevel.current_token()

        def report(step: Progress) -> None:
            nonlocal steps, last
            if time.monotonic() - last >= _PROGRESS_SECONDS and not stop.is_set():
                steps, last = steps + 1, time.monotonic()  # a stage counts from 0, and progress must rise
                message = f"{step.stage}: {step.done}" + (f" of {step.total}" if step.total else "")
                with suppress(anyio.RunFinishedError):
                    anyio.from_thread.run(context.report_progress, steps, None, message, token=token)

        folder = self._workspace.collection(name, new=bool(sources))
        harvest = partial(
            sitesift.harvest,
            sources,
            folder,
            topic=topic,
            include=include,
            fields=fields,
            examples=examples,
            refresh=refresh,
            max_pages=max_pages,
            public_only=self._public_only,
            on_progress=report,
            stop=stop,
        )

        def run() -> sitesift.HarvestResult:
            with self._writing[folder]:
                return harvest()

        try:
            result = await anyio.to_thread.run_sync(run, abandon_on_cancel=True)
        finally:
            stop.set()
        answer: Answer = {"collection": name} | shortened(result.summary())
        answer["notes"] = _notes(result.notes)
        if doubts := sum(bool(doubt_of(each)) for site in result.sites for each in site.fields):
            answer["doubts"] = f"{counted(doubts, 'field')} may be wrong or missing. Call columns."
        if result.verdict.left:
            answer["more"] = "Pages are left. Call again with this collection and a larger max_pages."
        return answer

    def search(self, collection: str, query: str, offset: Offset = 0, limit: Limit = 5) -> Answer:
        """A collection's best passages, for plain words or with AND, OR, NOT, "phrases" and title:."""
        results = sitesift.search(self._workspace.collection(collection), query, limit=limit, offset=offset)
        hits = (
            shortened({"url": hit.passage_url or hit.url, "title": hit.title, "headings": hit.headings}, 500)
            | {"passage": shortened(hit.passage or hit.snippet, 2000)}
            for hit in results
        )
        return items_from("hits", hits, offset, results.total) | {"note": shortened(results.note)}

    def rows(
        self,
        collection: str,
        table: TableName = "",
        filters: Filters = (),
        filter: Annotated[str, Field(description="Text in any cell, or in filter_column")] = "",
        filter_column: str = "",
        sort: Annotated[str, Field(description="A column")] = "",
        descending: bool = False,
        columns: Columns = (),
        offset: Offset = 0,
        limit: Limit = 50,
    ) -> Answer:
        """Page through, filter or sort a collection's table."""
        tables = sitesift.Collection(self._workspace.collection(collection)).tables
        chosen = _table(tables, table)
        within, by = (name and find(chosen.shown, name, "column").id for name in (filter_column, sort))
        conditions = [condition_of(each, chosen) for each in filters]
        conditions += [Condition(filter, within)] if filter.strip() else []
        found = find_rows(chosen, Query(conditions, by, descending), offset, min(limit, _MOST_ROWS))
        rows = replace(chosen, source=lambda: iter([found.cells]))
        return rows_of(chosen, rows, offset, limit, found.total, columns) | {"tables": _sizes(tables)}

    def columns(
        self,
        collection: str,
        table: TableName = "",
        site: Annotated[str, Field(description="Of the fields table: this one, with all candidates")] = "",
        offset: Offset = 0,
    ) -> Answer:
        """A table's columns with samples and doubts. For fields, each site's choice and its rivals."""
        folder = self._workspace.collection(collection)
        chosen = _table(sitesift.Collection(folder).tables, table)
        if not (sites := list_fields(folder) if chosen.id == "fields" else []):
            every = list(columns_of(chosen, folder))
            return {"table": chosen.name} | items_from("columns", every[offset:], offset, len(every))
        if site and not (sites := [each for each in sites if each.site == site]):
            raise InputError(f"There is no site {site!r}. Leave it out to see them all.")
        described = (fields_of(each, with_others=bool(site)) for each in doubtful_first(sites)[offset:])
        types = {column.name: column.type.name for column in chosen.shown if not column.id.startswith("_")}
        return {"table": chosen.name, "types": types} | items_from("sites", described, offset, len(sites))

    def correct(
        self,
        collection: str,
        site: Annotated[str, Field(description="For pin, select, blank and unpin")] = "",
        pin: Annotated[Names, Field(description="Field: the site's column to take")] = None,
        select: Annotated[Names, Field(description="Field: a CSS selector")] = None,
        blank: Annotated[Sequence[str], Field(description="Fields that the site lacks")] = (),
        unpin: Sequence[str] = (),
        table: TableName = "",
        types: Annotated[Names, Field(description=f"Column: one of {', '.join(USER_TYPES)}")] = None,
        rename: Names = None,
        hide: Sequence[str] = (),
        show: Sequence[str] = (),
        examples: Examples = None,
    ) -> Answer:
        """Pin or blank a site's fields; or type, rename, hide or add columns. Later runs keep it."""
        folder, fields, notes = self._workspace.collection(collection), [], list[str]()
        for_site, for_table = pin or select or blank or unpin, types or rename or hide or show or examples
        if not (for_site or for_table):
            raise InputError("Give something to correct, such as pin, blank or types.")
        with self._writing[folder]:
            if for_site and not site and len(sites := list_fields(folder)) == 1:
                site = sites[0].site
            fields += [pin_field(folder, site, name, column=column) for name, column in (pin or {}).items()]
            fields += [pin_field(folder, site, name, selector=css) for name, css in (select or {}).items()]
            fields += [blank_field(folder, site, name) for name in blank]
            fields += [unpin_field(folder, site, name) for name in unpin]
            answer: Answer = {"fields": {field.name: field_of(field) for field in fields}} if fields else {}
            if not for_table:
                return answer
            is_fields = next(iter(sitesift.Collection(folder).tables), "") == "fields" and not examples
            name = sitesift.edit_columns(
                folder,
                table or ("fields" if is_fields else None),
                types=types,
                rename=rename,
                hide=hide,
                show=show,
                examples=examples,
                on_note=notes.append,
            )
        named = {*(types or ()), *(rename or {}).values(), *hide, *show, *(examples or ())}
        changed = (
            each
            for each in columns_of(sitesift.Collection(folder).tables[name], folder)
            if each["name"] in named
        )
        return answer | {"table": name, "columns": list(changed), "notes": _notes(notes)}

    def _continued(self, call: "partial[Any]", offset: int) -> Any:
        """The rest of an answer comes from the same fetch as its beginning."""
        held = self._recent(repr(call))
        if not (offset and held):
            held[:] = [call()]
        return held[0]


def _table(tables: dict[str, Table], name: str) -> Table:
    if not tables:
        raise NoDataError("These pages gave no table. Use read or search for their text.")
    return find(list(tables.values()), name or next(iter(tables)), "table")


def _notes(notes: Sequence[str]) -> list[str]:
    return [*shortened([without_flag_advice(note) for note in notes])]


def _sizes(tables: dict[str, Table]) -> str:
    return listed((f"{name} ({counted(len(table), 'row')})" for name, table in tables.items()), 30)
