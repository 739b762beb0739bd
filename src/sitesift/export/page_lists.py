"""Pages and failures as lines: for programs, and for reading in a terminal. A URL is never shortened."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields

import orjson

from sitesift.models import FoundBy
from sitesift.store.rows import Failure

_TITLE_WIDTH = 44


@dataclass(frozen=True, slots=True)
class PageText:
    url: str
    title: str
    text: str  # all that is visible
    fetched_at: str
    found_by: FoundBy
    relevance: float | None  # None without a topic
    relevant: bool | None
    content_type: str
    noindex: bool
    markdown: str | None = None  # the page's own content, where it was asked for


def json_lines(items: Iterable[PageText] | Iterable[Failure]) -> Iterator[bytes]:
    for item in items:
        values = {field.name: getattr(item, field.name) for field in fields(item)}
        if values.get("markdown", "") is None:
            del values["markdown"]
        yield orjson.dumps(values, option=orjson.OPT_APPEND_NEWLINE)


def page_table(pages: Iterable[PageText]) -> Iterator[bytes]:
    rows = (
        (page.fetched_at[:10], page.found_by, _figure(page.relevance), page.title, page.url) for page in pages
    )
    return _table({"fetched": 10, "found by": 8, "relevance": 9, "title": _TITLE_WIDTH}, "url", rows)


def failure_table(failures: Iterable[Failure]) -> Iterator[bytes]:
    rows = ((failure.kind, f"{failure.url}  {failure.reason}") for failure in failures)
    return _table({"kind": 16}, "url and reason", rows)


def _figure(relevance: float | None) -> str:
    return "" if relevance is None else f"{relevance:.2f}"


def _table(widths: dict[str, int], last: str, rows: Iterable[tuple[str, ...]]) -> Iterator[bytes]:
    from rich.cells import set_cell_size

    def line(cells: tuple[str, ...]) -> bytes:
        *first, rest = ("".join(filter(str.isprintable, cell)) for cell in cells)
        return ("  ".join([*map(set_cell_size, first, widths.values()), rest]) + "\n").encode()

    for number, row in enumerate(rows):
        if number == 0:
            yield line((*widths, last))
        yield line(row)
