"""The pages in whatever the user names: saved pages, folders, WARC files and collections."""

import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO, TypeAlias

from sitesift.media.kinds import MAX_BYTES, SNIFF_BYTES, BodyKind, declared_kind, kind_of, true_type
from sitesift.models import Page
from sitesift.parallel import batched, parallel_map
from sitesift.sources.captures import Capture, Revisit, settle
from sitesift.sources.files import File, FileRef, is_remote, list_files
from sitesift.sources.found import InputPage, PackedRef, PageRef, Skipped
from sitesift.sources.gzipped import content_of

__all__ = ["PageRef", "Skipped", "find_pages", "list_inputs", "read_inputs"]

Paths: TypeAlias = Iterable[str | os.PathLike[str]]
_Scanned: TypeAlias = InputPage | Skipped | Capture | Revisit

_REMOTE_BATCH = 100
_HTML_NAME = re.compile(r"\.[sx]?html?(?:\.gz)?$", re.IGNORECASE)
_WARC_NAME = re.compile(r"\.warc(?:\.gz)?$", re.IGNORECASE)
# Other files that may start with a tag.
_OTHER_NAME = re.compile(r"\.(?:svg|xml|xslt?|md|rst|txt|jsonl?|jsx?|vue|css|csv)(?:\.gz)?$", re.IGNORECASE)
_WHOLE_PAGE = re.compile(rb"\s*(?:<\?[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)


def find_pages(
    paths: Paths, on_problem: Callable[[Skipped], object] = lambda _: None, *, pdf: bool = False
) -> Iterator[PageRef]:
    """Each HTML page once. A missing path raises; a bad file goes to `on_problem`, and the rest are read."""
    for item in read_inputs(list_inputs(paths), {"html", "pdf"} if pdf else {"html"}):
        if isinstance(item, InputPage):
            yield item.ref
        elif not item.routine:
            on_problem(item)


def list_inputs(paths: Paths) -> Iterator[File | Path]:
    """Raises at once for a path that is missing, though folders are walked only as needed."""
    return chain.from_iterable([list_files(os.fspath(path)) for path in paths])


def read_inputs(
    files: Iterable[File | Path],
    wanted: set[BodyKind],
    earlier: Callable[[str], Page | None] = lambda _: None,
) -> Iterator[InputPage | Skipped]:
    """`earlier` gives the page at a URL, for a revisit record whose original is in none of these files."""
    return settle(_scan_all(_each_once(files), wanted), earlier)


def _each_once(files: Iterable[File | Path]) -> Iterator[File | Path]:
    seen: set[str] = set()
    for file in files:
        if (location := file.location if isinstance(file, File) else str(file.resolve())) not in seen:
            seen.add(location)
            yield file


def _scan_all(files: Iterable[File | Path], wanted: set[BodyKind]) -> Iterator[_Scanned]:
    """Workers take what is slow to look through. A saved page on this machine is quicker to do here."""
    for batch_size, run in groupby(files, _batch_size):
        head = list(islice(run, 2))
        if batch_size and len(head) > 1:
            batches = batched(chain(head, run), batch_size)  # noqa: B031
            yield from chain.from_iterable(parallel_map(partial(_scan_batch, wanted), batches))
        else:
            for file in chain(head, run):
                yield from _scan(file, wanted)


def _batch_size(file: File | Path) -> int:
    if isinstance(file, Path):
        return 0
    return 1 if _WARC_NAME.search(file.name) else _REMOTE_BATCH if is_remote(file.location) else 0


def _scan_batch(wanted: set[BodyKind], files: list[File | Path]) -> list[_Scanned]:
    return [item for file in files for item in _scan(file, wanted)]


def _scan(file: File | Path, wanted: set[BodyKind]) -> Iterator[_Scanned]:
    return _read_file(file, wanted) if isinstance(file, File) else _read_collection(file, wanted)


def _read_collection(folder: Path, wanted: set[BodyKind]) -> Iterator[InputPage]:
    from sitesift.store.store import Store

    with Store.open(folder) as store:
        for stored in store.pages():
            if "pdf" in wanted or declared_kind(stored.content_type) != "pdf":
                yield InputPage(
                    store.ref(stored), datetime.fromisoformat(stored.fetched_at), *store.response(stored)
                )


def _read_file(file: File, wanted: set[BodyKind]) -> Iterator[_Scanned]:
    try:
        with file.open() as opened:
            content, unzipped = content_of(opened)
            head = content.peek(SNIFF_BYTES)[:SNIFF_BYTES]
            if head.lstrip().startswith(b"WARC/"):
                from sitesift.sources.warc import scan_warc

                yield from scan_warc(file, content, unzipped, opened.seekable(), wanted)
            elif item := _read_page(
                file, head, content if unzipped or not opened.seekable() else None, wanted
            ):
                yield item
    except (OSError, EOFError, zlib.error) as error:
        reason = error.strerror or repr(error) if isinstance(error, OSError) else "its compression is damaged"
        yield Skipped(file.name, file.url, "unreadable", f"cannot be read: {reason}")


def _read_page(
    file: File, head: bytes, stream: IO[bytes] | None, wanted: set[BodyKind]
) -> InputPage | Skipped | None:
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
    return InputPage(ref, date)
