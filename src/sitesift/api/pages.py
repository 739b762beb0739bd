"""The pages of a collection, and the URLs that gave none."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from sitesift.errors import InputError
from sitesift.export import page_lists
from sitesift.export.files import output
from sitesift.export.markdown_folder import FolderChanges, file_name, markdown_file, write_folder
from sitesift.export.overwriting import check_output
from sitesift.export.page_lists import PageText
from sitesift.models import OnProgress, Page, no_progress, reporting
from sitesift.page.content import NOTHING_SHARED, SharedText
from sitesift.page.markdown import MarkdownPage, to_markdown
from sitesift.page.passages import DEFAULT_SIZE, Passage, check_size
from sitesift.page.text import read_text
from sitesift.parallel import batched, parallel_map
from sitesift.searching.shared_text import SharedTexts
from sitesift.store.rows import Failure, StoredPage, StoredRef
from sitesift.store.store import Store

_SUFFIXES = {".txt": "table", ".jsonl": "jsonl", ".md": "markdown", ".warc": "warc"}
_FORMATS = (*_SUFFIXES.values(), "chunks")
_EXPORTING = "Exporting"  # the stage
_BATCH = 128


class _Job(NamedTuple):
    stored: StoredPage
    ref: StoredRef
    shared: SharedText
    links: bool

    def as_markdown(self, page: Page) -> MarkdownPage:
        return to_markdown(page, self.shared, links=self.links)


def pages(
    folder: str | Path, *, relevant: bool | None = None, markdown: bool = False, links: bool = True
) -> Iterator[PageText]:
    """Each stored page once. With `relevant`, only those that the topic judged so, best first.

    Without `links`, the Markdown has no addresses and no pictures.
    """
    with Store.open(folder) as store:
        yield from chain.from_iterable(
            parallel_map(partial(_texts, markdown), _batches(store, relevant, links, markdown))
        )


def passages(
    folder: str | Path, *, size: int = DEFAULT_SIZE, relevant: bool | None = None, links: bool = True
) -> Iterator[Passage]:
    """Markdown, cut by headings to at most `size` characters. Rows and code blocks stay whole."""
    check_size(size)
    with Store.open(folder) as store:
        yield from chain.from_iterable(
            parallel_map(partial(_passages, size), _batches(store, relevant, links))
        )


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
    links: bool = True,
    warc_version: str = "1.0",
    size: int | None = None,
    since: str | Path | Sequence[str | Path] = (),
    force: bool = False,
    on_progress: OnProgress = no_progress,
) -> FolderChanges | None:
    """Write to `path`, or to standard output. Markdown goes to a folder, whose changes are returned.

    With `since`, one or more earlier exports, JSONL and chunks hold only what changed after them.
    """
    earlier = [Path(each) for each in ([since] if isinstance(since, str | Path) else since)]
    check_output(path, earlier, force=force)
    target = None if path is None else Path(path)
    format = _choose_format(target, format)
    if size is not None and format != "chunks":
        raise InputError("Only passages have a size. Add --format chunks, or leave out --size.")
    if not (links or markdown or format in ("markdown", "chunks")):
        raise InputError("--no-links is for Markdown. Add --format markdown, --format chunks or --markdown.")
    if earlier and (failed or format not in ("jsonl", "chunks")):
        raise InputError("--since takes --format jsonl or chunks. A folder of Markdown keeps up by itself.")
    if failed:
        if format not in ("table", "jsonl") or relevant is not None or markdown:
            raise InputError("A failed URL has no page, so --failed takes only --format table or jsonl.")
        failure_lines = page_lists.json_lines if format == "jsonl" else page_lists.failure_table
        _write(failure_lines(failed_pages(folder)), target)
    elif format == "markdown":
        return _write_markdown(folder, target, relevant, links, force, on_progress)
    elif format == "warc":
        _write_warc(folder, target, relevant, warc_version, on_progress)
    elif format == "table":
        listed = reporting(pages(folder, relevant=relevant), _EXPORTING, on_progress)
        _write(page_lists.page_table(listed), target)
    else:
        lines = page_lists.json_lines(
            passages(folder, size=DEFAULT_SIZE if size is None else size, relevant=relevant, links=links)
            if format == "chunks"
            else pages(folder, relevant=relevant, markdown=markdown, links=links)
        )
        lines = reporting(lines, _EXPORTING, on_progress)
        key = "id" if format == "chunks" else "url"
        _write(page_lists.changed_lines(lines, key, earlier) if earlier else lines, target)
    return None


def _choose_format(path: Path | None, format: str | None) -> str:
    if format is None:
        if path is None:
            return "table"
        format = _SUFFIXES.get(Path(path.name.lower().removesuffix(".gz")).suffix)
    if format not in _FORMATS:
        raise InputError(f"Choose a format with --format: {', '.join(_FORMATS)}.")
    if path and format != "markdown" and path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, or use --format markdown.")
    if path and format != "warc" and path.suffix.lower() == ".gz":
        raise InputError(f"Only WARC files are written compressed. Drop the .gz from {path}.")
    return str(format)


def _chosen(store: Store, relevant: bool | None) -> Iterable[StoredPage]:
    if relevant is None:
        return store.pages()
    if store.page_count() and all(stored.relevant is None for stored in store.pages()):
        raise InputError(f"{store.folder} has no topic to judge its pages by. Crawl with --topic WORDS.")
    return sorted(store.pages(relevant=relevant), key=lambda stored: -(stored.relevance or 0))


def _batches(
    store: Store, relevant: bool | None, links: bool, with_shared: bool = True
) -> Iterator[list[_Job]]:
    sites = SharedTexts(store) if with_shared else None
    jobs = (
        _Job(stored, store.ref(stored), sites.of(stored.url) if sites else NOTHING_SHARED, links)
        for stored in _chosen(store, relevant)
    )
    return batched(jobs, _BATCH)


def _texts(markdown: bool, batch: list[_Job]) -> list[PageText]:
    return [_text(job, markdown) for job in batch]


def _text(job: _Job, markdown: bool) -> PageText:
    stored, page = job.stored, job.ref.load()
    return PageText(
        page.url,
        *read_text(page),
        fetched_at=stored.fetched_at,
        found_by=stored.found_by,
        relevance=stored.relevance,
        relevant=stored.relevant,
        content_type=stored.content_type,
        noindex=stored.noindex,
        markdown=job.as_markdown(page).markdown if markdown else None,
    )


def _passages(size: int, batch: list[_Job]) -> list[Passage]:
    return [passage for job in batch for passage in job.as_markdown(job.ref.load()).passages(size)]


def _markdown_files(batch: list[_Job]) -> list[tuple[str, bytes]]:
    return [
        (
            file_name(job.stored.url),
            markdown_file(job.as_markdown(job.ref.load()), job.stored.fetched_at),
        )
        for job in batch
    ]


def _write(lines: Iterable[bytes], path: Path | None) -> None:
    with output(path) as stream:
        stream.writelines(lines)


def _write_markdown(
    folder: str | Path,
    path: Path | None,
    relevant: bool | None,
    links: bool,
    force: bool,
    on_progress: OnProgress,
) -> FolderChanges | None:
    with Store.open(folder) as store:
        made = chain.from_iterable(parallel_map(_markdown_files, _batches(store, relevant, links)))
        files = reporting(made, _EXPORTING, on_progress, store.page_count() if relevant is None else None)
        if path and (path.suffix.lower() != ".md" or path.is_dir()):
            return write_folder(store, path, files, force)
        _write((text + b"\n" for _, text in files), path)
    return None


def _write_warc(
    folder: str | Path, path: Path | None, relevant: bool | None, version: str, on_progress: OnProgress
) -> None:
    from sitesift.export.warc import WarcExport

    with Store.open(folder) as store, output(path) as stream:
        chosen = reporting(_chosen(store, relevant), _EXPORTING, on_progress)
        if not store.page_count() and path is None:
            return
        archive = WarcExport(stream, version=version, gzip=path is not None and path.suffix.lower() == ".gz")
        for stored in chosen:
            archive.write(store.load(stored), stored.fetched_at, *store.response(stored))
