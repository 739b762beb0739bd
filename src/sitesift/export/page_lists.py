"""Pages and failures as lines: for programs, and for reading in a terminal. A URL is never shortened."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import orjson

from sitesift.errors import InputError
from sitesift.models import FoundBy
from sitesift.page.passages import Passage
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


def json_lines(items: Iterable[PageText | Passage | Failure]) -> Iterator[bytes]:
    for item in items:
        values = {field.name: getattr(item, field.name) for field in fields(item)}
        if values.get("markdown", "") is None:
            del values["markdown"]
        yield orjson.dumps(values, option=orjson.OPT_APPEND_NEWLINE)


def changed_lines(lines: Iterable[bytes], key: str, earlier: Iterable[Path]) -> Iterator[bytes]:
    """The lines that are new or changed since the `earlier` exports, and then one for each that went."""
    known: dict[str, tuple[int, str]] = {}
    for path in earlier:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, text in enumerate(file, 1):
                try:
                    if not text.strip():
                        continue
                    if (item := orjson.loads(text)).get("removed"):
                        known.pop(item[key], None)
                    elif ("id" in item) == (key == "id"):
                        known[item[key]] = (_fingerprint(item), item["url"])
                    else:
                        raise ValueError
                except (ValueError, KeyError, TypeError, AttributeError):
                    raise InputError(
                        f"Line {number:,} of {path} is not from an export in this format, in UTF-8. "
                        "Give --since a file that the same command wrote."
                    ) from None

    def changed() -> Iterator[bytes]:
        for line in lines:
            item = orjson.loads(line)
            if known.pop(item[key], (None,))[0] != _fingerprint(item):
                yield line
        for name, (_, url) in known.items():
            yield orjson.dumps({key: name, "url": url, "removed": True}, option=orjson.OPT_APPEND_NEWLINE)

    return changed()


def _fingerprint(item: dict[str, Any]) -> int:
    """A page that was only fetched again is the same."""
    return hash(orjson.dumps(item | {"fetched_at": None}, option=orjson.OPT_SORT_KEYS))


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
