"""The pages in whatever the user names: saved pages, folders, WARC files and collections."""

import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from sitesift.media.kinds import MAX_BYTES, SNIFF_BYTES, Kind, declared_kind, kind_of, true_type
from sitesift.models import Page
from sitesift.sources.files import File, FileRef, list_files
from sitesift.sources.found import Found, PackedRef, PageRef, Skipped

if TYPE_CHECKING:
    from sitesift.sources.warc import WarcReader

__all__ = ["PageRef", "Skipped", "find_pages", "list_inputs", "read_inputs"]

Paths: TypeAlias = Iterable[str | os.PathLike[str]]

_HTML_NAME = re.compile(r"\.[sx]?html?(?:\.gz)?$", re.IGNORECASE)
_WARC_NAME = re.compile(r"\.warc(?:\.gz)?$", re.IGNORECASE)
# Other files that may start with a tag.
_OTHER_NAME = re.compile(r"\.(?:svg|xml|xslt?|md|rst|txt|jsonl?|jsx?|vue|css|csv)(?:\.gz)?$", re.IGNORECASE)
_WHOLE_PAGE = re.compile(rb"\s*(?:<\?[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)


def find_pages(paths: Paths, on_problem: Callable[[Skipped], object] = lambda _: None) -> Iterator[PageRef]:
    """Each HTML page once. A missing path raises; a bad file goes to `on_problem`, and the rest are read."""
    for item in read_inputs(list_inputs(paths), {"html"}):
        if isinstance(item, Found):
            yield item.ref
        elif not item.routine:
            on_problem(item)


def list_inputs(paths: Paths) -> Iterator[File | Path]:
    """Raises at once for a path that is missing, though folders are walked only as needed."""
    return chain.from_iterable([list_files(os.fspath(path)) for path in paths])


def read_inputs(
    files: Iterable[File | Path], wanted: set[Kind], earlier: Callable[[str], Page | None] = lambda _: None
) -> Iterator[Found | Skipped]:
    """`earlier` gives the page at a URL, for a revisit record whose original is in none of these files."""
    seen: set[str] = set()
    with ExitStack() as stack:
        warcs: list[WarcReader] = []

        def warc_reader() -> "WarcReader":
            if not warcs:
                from sitesift.sources.warc import WarcReader

                warcs.append(stack.enter_context(WarcReader(wanted)))
            return warcs[0]

        for file in files:
            location = file.location if isinstance(file, File) else str(file.resolve())
            if location not in seen:
                seen.add(location)
                if isinstance(file, File):
                    yield from _read_file(file, wanted, warc_reader)
                else:
                    yield from _read_collection(file, wanted)
        for reader in warcs:
            yield from reader.late_revisits(earlier)


def _read_collection(folder: Path, wanted: set[Kind]) -> Iterator[Found]:
    from sitesift.store.store import Store

    with Store.open(folder) as store:
        for stored in store.pages():
            if "pdf" in wanted or declared_kind(stored.content_type) != "pdf":
                yield Found(
                    store.ref(stored), datetime.fromisoformat(stored.fetched_at), *store.response(stored)
                )


def _read_file(
    file: File, wanted: set[Kind], warc_reader: Callable[[], "WarcReader"]
) -> Iterator[Found | Skipped]:
    try:
        with file.open() as opened:
            stream, plain = _unzipped(opened)
            head = stream.peek(SNIFF_BYTES)[:SNIFF_BYTES]
            if head.lstrip().startswith(b"WARC/"):
                yield from warc_reader().read(file, stream)
            elif item := _read_page(file, head, None if plain else stream, wanted):
                yield item
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "its compression is damaged"
        yield Skipped(file.name, file.url, "unreadable", f"cannot be read: {reason}")


def _unzipped(opened: IO[bytes]) -> tuple[Any, bool]:
    """The content as a stream with `peek`, and whether opening the file again gives the same bytes."""
    stream = opened if isinstance(opened, io.BufferedReader) else io.BufferedReader(opened)  # type: ignore[type-var]
    if not stream.peek(2).startswith(b"\x1f\x8b"):
        return stream, stream.seekable()
    import gzip

    return gzip.GzipFile(fileobj=stream), False


def _read_page(
    file: File, head: bytes, stream: IO[bytes] | None, wanted: set[Kind]
) -> Found | Skipped | None:
    """Without a `stream`, the page is left in its file until it is needed."""
    named_as_page = bool(_HTML_NAME.search(file.name))
    expected = file.named or named_as_page or bool(_WARC_NAME.search(file.name))
    kind = kind_of("text/html" if named_as_page else "", head)
    if not expected and (
        kind not in wanted
        or (_OTHER_NAME.search(file.name) and kind == "html" and not _WHOLE_PAGE.match(head))
    ):
        return None  # folders hold images, styles and notes too
    if len(head) < SNIFF_BYTES and not head.removeprefix(b"\xef\xbb\xbf").strip():
        return Skipped(file.name, file.url, "empty", "the file is empty")
    if kind not in wanted:
        what = {"pdf": "a PDF", "xml": "a sitemap or feed", "text": "plain text"}.get(kind, "binary data")
        return Skipped(file.name, file.url, "not a page", f"the file holds {what}, not HTML or WARC records")
    size, date = file.size_and_date()
    ref: PageRef = FileRef(file, file.url, true_type("", kind))
    if stream:
        body = stream.read(MAX_BYTES[kind] + 1)
        size, ref = len(body), PackedRef.of(Page(ref.url, body, true_type("", kind), file.name))
    if size > MAX_BYTES[kind]:
        return Skipped(
            file.name, ref.url, "too large", f"larger than the limit of {MAX_BYTES[kind] >> 20} MiB"
        )
    return Found(ref, date)
