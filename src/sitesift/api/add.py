"""Import saved pages, folders, archives and other collections."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sitesift.errors import NoDataError
from sitesift.log import log
from sitesift.models import OnProgress, Page, Progress, no_progress
from sitesift.parallel import batched, parallel_map
from sitesift.sources.files import without_login
from sitesift.sources.imported_page import ImportedPage, read_for_import
from sitesift.sources.input_pages import InputPage, Skipped
from sitesift.sources.inputs import Paths, list_inputs, read_inputs
from sitesift.store.imported_links import ImportedLinks
from sitesift.store.rows import timestamp
from sitesift.store.store import Store
from sitesift.store.verdict import Verdict, save_verdict

_BATCH = 128


@dataclass(slots=True)
class AddResult:
    folder: Path
    added: int = 0  # pages read, whether or not the collection had them already
    total: int = 0  # pages now in the collection
    skipped: Counter[str] = field(default_factory=Counter)  # by kind; `failed_pages` lists them
    problems: list[Skipped] = field(default_factory=list)  # those that the user should hear of
    verdict: Verdict | None = None  # where an input was damaged or cut short


def add(
    paths: str | os.PathLike[str] | Paths, folder: str | Path, *, on_progress: OnProgress = no_progress
) -> AddResult:
    """A page takes the place of any earlier one with its URL. A saved page's URL is its `file:` URL."""
    paths = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    list_inputs(paths)  # a mistyped path should not leave an empty collection behind
    with Store.open(folder, write=True) as store:
        result = add_into(store, paths, on_progress)
    if not result.added:
        cause = (
            result.problems[0]
            if result.problems
            else f"there are none in {', '.join(map(without_login, paths))}"
        )
        raise NoDataError(f"No pages were added: {cause}. Give saved HTML pages, PDFs or archives of them.")
    return result


def add_into(store: Store, paths: Paths, on_progress: OnProgress = no_progress) -> AddResult:
    result = AddResult(store.folder)
    with store.run("import") as run:
        links = ImportedLinks(store.db)
        for batch in parallel_map(read_for_import, batched(_inputs(store, paths), _BATCH)):
            for item in batch:
                if isinstance(item, Skipped):
                    store.add_failure(item.url, item.kind, item.reason, item.status)
                    result.skipped[item.kind] += 1
                    result.problems += [] if item.routine else [item]
                else:
                    result.added += 1
                    if not _has_newer(store, item.found):
                        links.add(_put(store, item), item.anchors)
            on_progress(Progress("Importing", result.added))
        links.settle(run)
    result.total = store.page_count()
    for problem in result.problems:
        log.warning("%s", problem)
    log.info("Imported %d pages", result.added)
    if losses := [problem for problem in result.problems if problem.is_loss]:
        others = f" So it is with {len(losses) - 1:,} more." if len(losses) > 1 else ""
        reason = f"Not all could be read. {losses[0]}.{others}"
        ending = "cut short" if any(loss.kind.startswith("broken") for loss in losses) else "imported"
        result.verdict = Verdict("partial", ending, reason, checked=result.added)
        save_verdict(store, result.verdict)
    return result


def _inputs(store: Store, paths: Paths) -> Iterator[InputPage | Skipped]:
    def earlier(url: str) -> Page | None:
        stored = store.page_at(url)
        return store.load(stored) if stored else None

    # The collection may lie inside a folder that is being added to it.
    files = (
        file for file in list_inputs(paths) if not (isinstance(file, Path) and file.samefile(store.folder))
    )
    return read_inputs(files, {"html", "pdf"}, earlier)


def _has_newer(store: Store, item: InputPage) -> bool:
    """Archives come in any order. A file on disk is always its own latest version."""
    if item.fetched_at is None or item.ref.url.startswith("file:"):
        return False
    stored = store.page_at(item.ref.url)
    return stored is not None and stored.fetched_at > timestamp(item.fetched_at)


def _put(store: Store, item: ImportedPage) -> int:
    return store.add_page(
        item.found.ref.load(),
        fetched_at=item.found.fetched_at,
        status=item.found.status,
        headers=item.found.headers,
        noindex=item.noindex,
        wall=item.wall,
    )
