"""The pages of a collection, and the URLs that gave none."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from sitesift.errors import SitesiftError
from sitesift.export import page_lists
from sitesift.export.files import output
from sitesift.export.page_lists import PageText
from sitesift.models import Page
from sitesift.page.content import Frame
from sitesift.page.markdown import file_name, markdown_file, to_markdown
from sitesift.page.text import read_text
from sitesift.parallel import batched, parallel_map
from sitesift.searching.frames import SiteFrames
from sitesift.store.rows import Failure, StoredPage, StoredRef
from sitesift.store.store import Store

_SUFFIXES = {".txt": "table", ".jsonl": "jsonl", ".md": "markdown", ".warc": "warc"}
_BATCH = 128


@dataclass(frozen=True, slots=True)
class _Job:
    stored: StoredPage
    ref: StoredRef
    frame: Frame | None  # the site's menus and footers, where Markdown is wanted


def pages(folder: str | Path, *, relevant: bool | None = None, markdown: bool = False) -> Iterator[PageText]:
    """Each stored page once. With `relevant`, only those that the topic judged so, best first."""
    with Store.open(folder) as store:
        yield from chain.from_iterable(parallel_map(_texts, _batches(store, relevant, markdown)))


def failed_pages(folder: str | Path) -> Iterator[Failure]:
    with Store.open(folder) as store:
        yield from store.failures()


def export_pages(
    folder: str | Path,
    path: str | Path | None = None,
    format: str | None = None,
    *,
    relevant: bool | None = None,
    failed: bool = False,
    markdown: bool = False,
    warc_version: str = "1.0",
) -> None:
    """Write to `path`, or to standard output. Markdown goes to a folder, as a file for each page."""
    target = None if path is None else Path(path)
    format = _choose_format(target, format)
    if failed:
        if format not in ("table", "jsonl") or relevant is not None or markdown:
            raise SitesiftError("A failed URL has no page, so --failed takes only --format table or jsonl.")
        failure_lines = page_lists.json_lines if format == "jsonl" else page_lists.failure_table
        _write(failure_lines(failed_pages(folder)), target)
    elif format == "markdown":
        _write_markdown(folder, target, relevant)
    elif format == "warc":
        _write_warc(folder, target, relevant, warc_version)
    else:
        page_lines = page_lists.json_lines if format == "jsonl" else page_lists.page_table
        _write(page_lines(pages(folder, relevant=relevant, markdown=markdown)), target)


def _choose_format(path: Path | None, format: str | None) -> str:
    if format is None:
        if path is None:
            return "table"
        format = _SUFFIXES.get(Path(path.name.lower().removesuffix(".gz")).suffix)
    if format not in _SUFFIXES.values():
        raise SitesiftError(f"Choose a format with --format: {', '.join(_SUFFIXES.values())}.")
    if path and format != "markdown" and path.is_dir():
        raise SitesiftError(f"{path} is a folder. Name a file, or use --format markdown.")
    if path and format != "warc" and path.suffix.lower() == ".gz":
        raise SitesiftError(f"Only WARC files are written compressed. Drop the .gz from {path}.")
    return str(format)


def _chosen(store: Store, relevant: bool | None) -> Iterable[StoredPage]:
    if relevant is None:
        return store.pages()
    if store.page_count() and all(stored.relevant is None for stored in store.pages()):
        raise SitesiftError(f"{store.folder} has no topic to judge its pages by. Crawl with --topic WORDS.")
    return sorted(store.pages(relevant=relevant), key=lambda stored: -(stored.relevance or 0))


def _batches(store: Store, relevant: bool | None, framed: bool) -> Iterator[list[_Job]]:
    frames = SiteFrames(store) if framed else None
    jobs = (
        _Job(stored, store.ref(stored), frames.of(stored.url) if frames else None)
        for stored in _chosen(store, relevant)
    )
    return batched(jobs, _BATCH)


def _texts(batch: list[_Job]) -> list[PageText]:
    return [_text(job.stored, job.ref.load(), job.frame) for job in batch]


def _text(stored: StoredPage, page: Page, frame: Frame | None) -> PageText:
    return PageText(
        page.url,
        *read_text(page),
        fetched_at=stored.fetched_at,
        found_by=stored.found_by,
        relevance=stored.relevance,
        relevant=stored.relevant,
        content_type=stored.content_type,
        noindex=stored.noindex,
        markdown=None if frame is None else to_markdown(page, frame),
    )


def _markdown_files(batch: list[_Job]) -> list[tuple[str, bytes]]:
    return [
        (file_name(job.stored.url), markdown_file(job.ref.load(), job.frame, job.stored.fetched_at).encode())
        for job in batch
        if job.frame is not None
    ]


def _write(lines: Iterable[bytes], path: Path | None) -> None:
    with output(path) as stream:
        stream.writelines(lines)


def _write_markdown(folder: str | Path, path: Path | None, relevant: bool | None) -> None:
    with Store.open(folder) as store:
        files = chain.from_iterable(parallel_map(_markdown_files, _batches(store, relevant, framed=True)))
        if path is None or (path.suffix.lower() == ".md" and not path.is_dir()):
            _write((text + b"\n" for _, text in files), path)
            return
        path.mkdir(parents=True, exist_ok=True)
        for name, text in files:
            (path / name).write_bytes(text)


def _write_warc(folder: str | Path, path: Path | None, relevant: bool | None, version: str) -> None:
    from sitesift.export.warc import WarcExport

    with Store.open(folder) as store, output(path) as stream:
        chosen = _chosen(store, relevant)
        if not store.page_count() and path is None:
            return
        archive = WarcExport(stream, version=version, gzip=path is not None and path.suffix.lower() == ".gz")
        for stored in chosen:
            archive.write(store.load(stored), stored.fetched_at, *store.response(stored))
